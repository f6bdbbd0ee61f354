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

mod baked;
mod behaviour;
mod diagnostic;
mod encoding;
mod fence;
#[allow(missing_docs, reason = "its public items are for `ir`, which is hidden")]
mod findme;
mod folder;
mod formula;
#[doc(hidden)]
pub mod ir;
mod ltl;
#[allow(missing_docs, reason = "its public items are for `ir`, which is hidden")]
mod machine;
mod model;
mod order;
mod resaving;
#[allow(missing_docs, reason = "as for `machine`")]
mod rules;
mod saving;
mod scoped;
mod smv;
mod source;
mod spec;
mod stack;
mod suggestion;
mod summary;
mod syntax;
#[allow(missing_docs, reason = "as for `machine`")]
mod tree;
mod value;

pub use behaviour::Companions;
pub use diagnostic::{Diagnostic, Error, Severity};
pub use model::Model;
pub use order::VariableOrder;
pub use spec::{Spec, SpecKind};
pub use value::Value;
