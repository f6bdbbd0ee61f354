//! `EX` and `<<npc>> X`: the cheapest option whose outcomes all satisfy the operand.

use core::ops::Range;

use crate::budget::afford;
use crate::cache::{Cache, Pause, TableId, Task};
use crate::goal::Literal;
use crate::{Budget, Guidance, System};

/// A task of the form `X then`.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) task: Task,
    pub(super) table: TableId,
    pub(super) then: Literal,
    pub(super) forced: bool,
}

/// An option, by its first edge, and its highest cost.
#[derive(Clone, Copy)]
struct Candidate {
    edge: u32,
    cost: u64,
}

#[derive(Default)]
pub(super) struct Next {
    /// The edges of the options not yet begun, once the state is expanded.
    rest: Option<Range<u32>>,
    /// The option being tried, and its outcomes that are still to be checked.
    trial: Option<(Candidate, Range<u32>)>,
    best: Option<Candidate>,
}

impl Next {
    pub(super) fn run<S: System>(
        &mut self,
        step: Step,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Step { task, table, then, forced } = step;
        // What follows the step is costed only when a plan is wanted. Without that the choice is no plan.
        let is_plan = task.cheapest || !cache.counts_plan_for(then);
        let rest = match &mut self.rest {
            Some(rest) => rest,
            None => {
                cache.tables.touch(table, task.vertex);
                self.rest.insert(cache.expand(task.vertex, budget)?)
            }
        };
        loop {
            afford(budget)?;
            if let Some((candidate, unchecked)) = &mut self.trial {
                let outcome = cache.graph.edge(unchecked.start);
                let holds = cache.operand(table, then, outcome.target)?;
                if holds && is_plan {
                    let cost = cache.plan_cost(then, outcome.target)?.saturating_add(outcome.cost.into());
                    candidate.cost = candidate.cost.max(cost);
                }
                unchecked.start += 1;
                budget.spend(1);
                if !holds || self.best.is_some_and(|best| best.cost <= candidate.cost) {
                    self.trial = None;
                } else if unchecked.start == unchecked.end {
                    self.best = Some(*candidate);
                    self.trial = None;
                }
            } else if rest.start < rest.end {
                let option = cache.graph.outcomes(rest.start, rest.end, forced);
                let cost = option.clone().map(|edge| cache.graph.edge(edge).cost).fold(0, u32::max).into();
                rest.start = option.end;
                budget.spend(option.len());
                if self.best.is_none_or(|best| cost < best.cost) {
                    self.trial = Some((Candidate { edge: option.start, cost }, option));
                }
            } else {
                match self.best.filter(|_| is_plan) {
                    Some(best) if cache.guidance == Guidance::CheapestInAll => {
                        cache.plan_at_cost(table, task.vertex, best.edge, best.cost);
                    }
                    Some(best) => cache.plan(table, task.vertex, best.edge),
                    None => cache.tables.settle(table, task.vertex, self.best.is_some()),
                }
                budget.spend(1);
                return Ok(());
            }
        }
    }
}
