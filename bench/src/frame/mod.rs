//! What a decision costs inside a frame. `docs/performance.md` explains each figure.

mod crowd;
mod grid;
mod lookup;
mod search;

use crate::Outcome;
use crate::figures::Figures;

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let allocations = lookup::run(figures)? + search::exhaust(figures)? + crowd::run(figures)?;
    figures.add("allocations_after_setup", allocations as f64);
    search::whole_against_lazy(figures)
}

/// How many times `work` allocates.
fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}
