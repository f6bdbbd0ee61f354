//! Reads SMV and FindMe models, and says what is wrong with them.
//!
//! ```
//! use foreknow_model::Model;
//!
//! let text = "
//!     MODULE main
//!     VAR mode : {patrol, chase};
//!     ASSIGN init(mode) := patrl;
//!     SPEC AG EF mode = patrol";
//! let error = Model::parse("guard.smv", text).unwrap_err();
//! assert_eq!(error.diagnostics()[0].message(), "`patrl` is not declared; did you mean `patrol`?");
//!
//! let model = Model::parse("guard.smv", text.replace("patrl", "patrol"))?;
//! assert_eq!(model.specs()[0].text(), "AG EF mode = patrol");
//! # Ok::<(), foreknow_model::Error>(())
//! ```

#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod actions;
#[doc(hidden)]
pub mod behaviour;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod folder;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod formats;
mod formula;
mod ltl;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod machine;
mod model;
mod options;
mod order;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod rules;
mod spec;
mod summary;
mod syntax;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod tree;
mod unrelated_extensions;

pub use foreknow_ir::Value;
pub use foreknow_source::{Diagnostic, Error, Severity};
#[doc(hidden)]
pub use formats::findme;
pub use model::Model;
#[doc(hidden)]
pub use model::Structure;
pub use options::{LoadOptions, LoadOptions as Companions};
pub use order::VariableOrder;
pub use spec::{Spec, SpecKind};
