//! The part of Foreknow that a game ships. It needs `alloc` and nothing else.
//!
//! Describe the world as a [`System`], state a goal as a [`Formula`] over numbered [`Atom`]s, and ask a [`Solver`]
//! each frame what to do. Or load a baked [`machine`], and step it.
//!
//! ```
//! use foreknow_runtime::{Atom, Budget, Capacity, Formula, Solver, Successors, System, Verdict};
//!
//! /// A corridor without end, and a door at 3.
//! struct Corridor;
//!
//! impl System for Corridor {
//!     type State = i64;
//!     type Action = i8;
//!
//!     fn successors(&mut self, &place: &i64, out: &mut Successors<'_, i64, i8>) {
//!         out.add(-1, place - 1);
//!         out.add(1, place + 1);
//!     }
//!
//!     fn holds(&mut self, &place: &i64, _at_door: Atom) -> bool {
//!         place == 3
//!     }
//! }
//!
//! let mut solver = Solver::new(Corridor, Capacity::states(1000))?;
//! let leave = solver.goal(&Formula::atom(Atom::new(0)).ef())?;
//! let decision = solver.decide(leave, &0, &mut Budget::new(100));
//! assert_eq!((decision.verdict(), decision.action()), (Verdict::True, Some(1)));
//! assert_eq!(solver.expanded(), 5);
//! # Ok::<(), foreknow_runtime::SetupError>(())
//! ```

#![no_std]

extern crate alloc;

mod baked;
mod bindings;
mod budget;
mod cache;
mod decision;
mod edges;
mod facts;
mod formula;
mod goal;
mod graph;
mod hash;
mod load_report;
pub mod machine;
mod numbering;
mod operation;
pub mod planning;
mod predecessors;
mod ring;
mod search;
mod solver;
#[doc(hidden)]
pub mod splitmix;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod successor_code;
mod system;
#[doc(hidden)]
pub mod time;
pub mod tree;

#[doc(hidden)]
pub use baked::file::Kind as BakedKind;
pub use baked::file::LoadError;
pub use baked::{Baked, BakedDecision, BakedGoal};
#[doc(hidden)]
pub use bindings::ValueType;
pub use bindings::{BindError, Named, ValueError};
pub use budget::{Budget, Capacity};
pub use decision::{Decision, Reason, SetupError, Verdict};
pub use facts::{Facts, FactsError, Value};
pub use formula::{Atom, Formula, FormulaBuilder, Node, NodeId, Quantifier, Window};
pub use goal::Goal;
pub use graph::Successors;
pub use load_report::{LoadItem, LoadOutcome, LoadReport, LoadSubject};
#[doc(hidden)]
pub use operation::Operation;
pub use solver::{BakeError, Baking, Guidance, Plan, Policy, Rule, Solver};
pub use system::{Paths, System};
