//! The typed model that engines read. It is shared between Foreknow's crates and is not a stable interface.
//!
//! Every value is an `i64`: a boolean is 0 or 1, a symbol is [`FIRST_SYMBOL`] plus its number, and a word
//! is its signed or unsigned value (the bits of it, for an unsigned word of 64). Evaluation is total. What
//! SMV leaves undefined, such as division by zero, is refused when the model is read, or is a hazard.
//!
//! An SMV file is read into a [`System`]. Machines, trees and FindMe models are [`Lowered`] to one.
//!
//! ```
//! use foreknow_ir::{Lowered, Sort, Values, smv};
//!
//! let mut lamp = Lowered::default();
//! let lit = lamp.add_state("lit", Sort::Boolean, Values::range(0, 1));
//! let was_lit = lamp.system.exprs.read(lit.now());
//! let toggled = lamp.system.exprs.not(was_lit);
//! lamp.assign_next(lit, toggled);
//! let printed = smv::print(&lamp, &[], &|_| true).unwrap();
//! assert!(printed.text.contains("next(lit) := !lit;"));
//! ```
#![allow(missing_docs, reason = "it is not a stable interface")]

mod evaluation;
mod expression;
mod lowered;
mod ltl;
mod question;
mod satisfaction;
pub mod smv;
mod system;
mod value;
mod values;

pub use evaluation::Evaluator;
pub use expression::{Expr, ExprId, Exprs, Slot, VarId};
pub use foreknow_runtime::successor_code::{Bounds, Op, wrap};
pub use lowered::{Definition, Lowered};
pub use ltl::{Ltl, LtlId, LtlNode};
pub use question::{Premise, Question, atoms_in};
pub use satisfaction::{Finding, Search};
pub use system::{Assigned, FIRST_SYMBOL, Initial, Site, Sort, System, Variable};
pub use value::Value;
pub use values::Values;
