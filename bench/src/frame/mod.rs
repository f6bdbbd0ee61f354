//! What a decision costs inside a frame. `docs/performance.md` explains each figure.

mod crowd;
mod goap;
mod grid;
mod lookup;
mod path;
mod search;
mod strips;
mod town;
mod village;

use crate::Outcome;
use crate::figures::Figures;

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let mut allocations = lookup::run(figures)?;
    allocations += search::exhaust(figures)?;
    path::run(figures)?;
    goap::run(figures)?;
    allocations += crowd::shared_goals(figures)?;
    allocations += crowd::own_goals(figures)?;
    figures.add("allocations_after_setup", allocations as f64);
    search::whole_against_lazy(figures)
}

/// How many times `work` allocates.
fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}
