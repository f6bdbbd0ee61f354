//! `ticks`: what a tick of a behaviour tree costs, beside the same logic written by hand.

mod small;
mod stealth;

use crate::Outcome;
use crate::figures::Figures;

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    small::run(figures)?;
    stealth::run(figures)
}
