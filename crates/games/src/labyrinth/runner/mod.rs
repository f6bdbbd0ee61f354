//! The four kinds of runner. Each turns what it has seen into its next step.

mod duel;
mod foreknow;
mod navigator;
mod route;
mod scripted;
mod simple;

use foreknow_runtime::Verdict;

use super::knowledge::Knowledge;
use super::{PlayError, Runners};
use crate::world::{Rng, Tile};
use navigator::Navigator;

pub(super) trait Controller: Send {
    /// Called once in each tick, after the runner has looked around.
    fn decide(&mut self, knowledge: &Knowledge) -> Intent;
}

/// A runner's next step, and why it takes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Intent {
    pub(super) goal: &'static str,
    /// The tiles that it means to be on, from the next tick. With none it stays where it is.
    pub(super) path: Vec<Tile>,
    /// What it asked the solver, in order.
    pub(super) queries: Vec<Query>,
}

impl Intent {
    fn new(goal: &'static str, path: impl IntoIterator<Item = Tile>) -> Self {
        Self { goal, path: path.into_iter().collect(), queries: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Query {
    pub(super) formula: &'static str,
    /// The step that was supposed to be taken first, if any.
    pub(super) after: Option<Tile>,
    pub(super) verdict: Verdict,
}

/// The controller of runner 0 or 1.
pub(super) fn controller(
    kind: Runners,
    number: usize,
    rng: Rng,
    knowledge: &Knowledge,
) -> Result<Box<dyn Controller>, PlayError> {
    Ok(match kind {
        Runners::Foreknow => {
            Box::new(foreknow::Foreknow::new(Navigator::new(number, rng), knowledge).map_err(PlayError::Solver)?)
        }
        Runners::Scripted => Box::new(scripted::Scripted(Navigator::new(number, rng))),
        Runners::ShortestPath => Box::new(simple::ShortestPath(Navigator::new(number, rng))),
        Runners::Random => Box::new(simple::Random::new(rng)),
    })
}
