//! What `hold U target` comes to in one state, for both kinds of until.

use crate::System;
use crate::cache::{Cache, Mark, TableId, Task};
use crate::goal::Literal;
use crate::graph::NONE;

/// A task of the form `hold U target`.
pub(super) struct Until {
    pub(super) task: Task,
    pub(super) table: TableId,
    pub(super) hold: Literal,
    pub(super) target: Literal,
    pub(super) forced: bool,
    /// Whether the plan goes on after the target, and that counts towards its cost.
    pub(super) has_sequel: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Lost,
    /// The target is this far off. When only a verdict is wanted, the distance may be left at 0.
    Won(u64),
    Open,
}

/// What a plan can do in an open state.
pub(super) struct Ways {
    /// What the sequel costs, if the target holds here.
    pub(super) stop: Option<u64>,
    pub(super) can_go_on: bool,
}

impl Until {
    /// Whether the first target may not be the best, so that a state where it holds is open like any other.
    #[inline]
    pub(super) fn compares_targets(&self) -> bool {
        self.has_sequel && self.task.cheapest
    }

    /// What the cache says of `state`.
    #[inline(always)]
    pub(super) fn known<S: System>(&self, cache: &Cache<S>, state: u32) -> Standing {
        match cache.tables.mark(self.table, state) {
            Mark::False => Standing::Lost,
            Mark::Planned => Standing::Won(cache.tables.distance(self.table, state)),
            Mark::True if !self.task.cheapest => Standing::Won(0),
            Mark::True | Mark::Unknown => Standing::Open,
        }
    }

    /// What the cache and the operands say of `state`. A state is judged when it is met, not when it is expanded,
    /// which saves the search its whole last layer.
    #[inline(always)]
    pub(super) fn judge<S: System>(&self, cache: &mut Cache<S>, state: u32) -> Result<Standing, Task> {
        let known = self.known(cache, state);
        if known != Standing::Open {
            return Ok(known);
        }
        if self.has_sequel {
            return self.judge_with_sequel(cache, state);
        }
        Ok(if cache.value(self.target, state)? {
            Standing::Won(cache.plan_at_cost(self.table, state, NONE, 0))
        } else if cache.value(self.hold, state)? {
            Standing::Open
        } else {
            cache.tables.settle(self.table, state, false);
            Standing::Lost
        })
    }

    /// Whether a search is needed from the task's own state.
    #[inline(never)]
    pub(super) fn is_open<S: System>(&self, cache: &mut Cache<S>) -> Result<bool, Task> {
        Ok(self.judge(cache, self.task.vertex)? == Standing::Open)
    }

    /// Trying the target takes a search, so where targets are compared that waits for the state's turn.
    #[inline(never)]
    fn judge_with_sequel<S: System>(&self, cache: &mut Cache<S>, state: u32) -> Result<Standing, Task> {
        if !self.task.cheapest && cache.value(self.target, state)? {
            cache.tables.settle(self.table, state, true);
            return Ok(Standing::Won(0));
        }
        if cache.value(self.hold, state)? || cache.value(self.target, state)? {
            return Ok(Standing::Open);
        }
        cache.tables.settle(self.table, state, false);
        Ok(Standing::Lost)
    }

    /// What can be done in an open state whose turn has come, where targets are compared.
    #[inline(never)]
    pub(super) fn ways<S: System>(&self, cache: &mut Cache<S>, state: u32) -> Result<Ways, Task> {
        if !cache.value(self.target, state)? {
            return Ok(Ways { stop: None, can_go_on: true });
        }
        let cost = cache.plan_cost(self.target, state)?;
        let is_best = cost == 0 || cache.terms.stops_at_first_target(self.hold, self.target, self.forced);
        Ok(Ways { stop: Some(cost), can_go_on: !is_best && cache.value(self.hold, state)? })
    }

    /// The least that an open state can cost, when nothing is known of it.
    #[inline]
    pub(super) fn least_cost(&self) -> u32 {
        u32::from(!self.compares_targets())
    }

    /// A lower bound on the cost from an open state: what earlier searches have learnt, or else the system's.
    #[inline(always)]
    pub(super) fn estimate<S: System>(&self, cache: &mut Cache<S>, state: u32) -> u32 {
        let estimate = match cache.tables.bound(self.table, state).filter(|bound| bound.cost > 0) {
            // A queued repair can lower a learnt bound, though not below its own cost.
            Some(bound) if bound.is_expanded => cache.tables[self.table].trusted_cost.min(bound.cost.into()) as u32,
            Some(bound) => bound.cost,
            None => cache.estimate(self.target, state),
        };
        estimate.max(self.least_cost())
    }
}
