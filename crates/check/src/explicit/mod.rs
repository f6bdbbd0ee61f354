//! The explicit engine: it lists the reachable states of a [`TransitionSystem`], and then labels that graph.
//!
//! It knows no kind of model. SMV models, FindMe models, machines and trees each implement the trait.

mod batch;
mod checker;
mod edges;
mod exploration;
mod explorer;
mod fairness;
mod labelled;
mod run;
mod system;
mod table;
#[cfg(test)]
mod tests;
mod workers;

pub(crate) use batch::ROOM as BATCH_ROOM;
pub(crate) use checker::{ExplicitChecker, Finding};
pub(crate) use exploration::Exploration;
pub(crate) use explorer::{Explorer, Halt, explore};
pub(crate) use run::Run;
pub(crate) use system::{Fidelity, Format, Justice, Semantics, TransitionSystem};
pub(crate) use table::StateTable;
