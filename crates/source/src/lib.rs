//! Files, places in them, and what is said about those places.
//!
//! This crate serves Foreknow's others. Only what `foreknow-model` exports again is a stable interface.
//!
//! ```
//! use foreknow_source::{Diagnostic, Place, Source};
//!
//! let source = Source::new("guard.smv", "VAR\n  mode : patrl;".into())?;
//! let error = Diagnostic::error("undeclared", "`patrl` is not declared").at(Place::within(&source, 13..18));
//! assert_eq!(error.position(), Some((2, 10)));
//! # Ok::<(), Diagnostic>(())
//! ```
#![allow(missing_docs, reason = "it is not a stable interface")]

pub mod binary;
mod diagnostic;
pub mod encoding;
mod fence;
mod resaving;
mod saving;
mod scoped;
mod source;
mod stack;
mod suggestion;

pub use diagnostic::{Diagnostic, Error, Severity, conclude, printable};
pub use encoding::TextFile;
pub use encoding_rs::Encoding;
pub use fence::{fence, permit};
pub use saving::{UNFINISHED, make_folder, save};
pub use source::{LARGEST_INPUT, Place, Source, Sources, Span, files_read_by, note_asked_for, read_bytes, with_files};
pub use stack::deeper;
pub use suggestion::{did_you_mean, nearest};
