//! `EX` and `<<npc>> X`: the cheapest option whose outcomes all satisfy the operand.

use core::ops::Range;

use crate::cache::{Cache, Pause, Task, afford};
use crate::goal::Literal;
use crate::{Budget, System};

#[derive(Default)]
pub(super) struct Next {
    /// The edges of the options not yet begun, once the state is expanded.
    rest: Option<Range<u32>>,
    /// The option being tried: its first edge, its highest cost, and the outcomes still to be checked.
    trial: Option<(u32, u32, Range<u32>)>,
    /// The first edge and cost of the best option so far.
    best: Option<(u32, u32)>,
}

impl Next {
    pub(super) fn run<S: System>(
        &mut self,
        task: Task,
        then: Literal,
        forced: bool,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let rest = match &mut self.rest {
            Some(rest) => rest,
            None => self.rest.insert(cache.expand(task.vertex, budget)?),
        };
        loop {
            afford(budget)?;
            if let Some((first, cost, unchecked)) = &mut self.trial {
                let holds = cache.value(then, cache.graph.edge(unchecked.start).target)?;
                unchecked.start += 1;
                budget.spend(1);
                if !holds {
                    self.trial = None;
                } else if unchecked.start == unchecked.end {
                    self.best = Some((*first, *cost));
                    self.trial = None;
                }
            } else if rest.start < rest.end {
                let option = cache.graph.outcomes(rest.start, rest.end, forced);
                let cost = option.clone().map(|edge| cache.graph.edge(edge).cost).fold(0, u32::max);
                rest.start = option.end;
                budget.spend(option.len());
                if self.best.is_none_or(|(_, least)| cost < least) {
                    self.trial = Some((option.start, cost, option));
                }
            } else {
                match self.best {
                    Some((choice, _)) => cache.plan(task.term, task.vertex, choice),
                    None => cache.settle(task.term, task.vertex, false),
                }
                budget.spend(1);
                return Ok(());
            }
        }
    }
}
