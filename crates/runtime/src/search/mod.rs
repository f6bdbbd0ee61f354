//! One resumable search for each temporal operator, the stack that nests them, and the turns that stacks take.
//!
//! Every search spends budget only on steps that it will not have to repeat. It writes its results last, and no other
//! search runs while it does, so none meets half a plan.

mod backward;
mod force;
mod frontier;
mod lasso;
mod next;
mod reach;
mod safety;
mod sparse_map;
mod stack;
mod turns;
mod until;

pub(crate) use turns::{LANES, Turns};
