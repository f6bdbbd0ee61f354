//! The search for the reachable states, which can be stopped at any step and taken up again.

use super::bdd::{Bdd, BddResult};
use super::relation::{Relation, Test};

pub(super) struct Reach {
    pub(super) found: Bdd,
    /// The states whose successors may not all have been found.
    frontier: Bdd,
    /// Counts the times that `found` has grown.
    pub(super) growths: u64,
}

impl Reach {
    pub(super) fn new(initial: &Bdd) -> Self {
        Self { found: initial.clone(), frontier: initial.clone(), growths: 0 }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.frontier.is_false()
    }

    /// Goes on to the end, or until a new state passes `watch`.
    pub(super) fn advance(&mut self, relation: &Relation<'_>, watch: Option<&Test>) -> BddResult<()> {
        let bdds = relation.bdds;
        if relation.is_asynchronous() && !self.is_complete() {
            let images = Vec::from_iter(relation.moves.iter().map(|step| &step.forward));
            self.growths += 1;
            bdds.saturate(&mut self.found, &bdds.constant(true), &images)?;
            self.frontier = bdds.constant(false);
        }
        while !self.is_complete() {
            let new = bdds.and_not(&relation.after(&self.frontier, None)?, &self.found)?;
            // Nothing changes until both operations are through, so a stop loses only this step.
            self.found = bdds.or(&self.found, &new)?;
            self.frontier = new;
            self.growths += 1;
            if let Some(test) = watch
                && relation.passes(&self.frontier, test)?
            {
                break;
            }
        }
        Ok(())
    }
}
