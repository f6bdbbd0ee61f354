//! What the whole plan for a goal costs, under [`Guidance::CheapestInAll`].
//!
//! The cost is that of the actions which the witness takes, so it is 0 exactly where the goal calls for none.

use super::entries::{Entry, Mark};
use super::tables::TableId;
use super::{Cache, Task};
use crate::goal::{Literal, Operator};
use crate::graph::NONE;
use crate::{Guidance, System};

/// What a part that goes on for ever counts as. It is the same everywhere, so only the way to it is compared.
const ENDLESS_PART: u64 = 1;

impl<S: System> Cache<S> {
    /// Whether what a plan does after it reaches `target` counts towards its cost.
    #[inline]
    pub(crate) fn counts_plan_for(&self, target: Literal) -> bool {
        self.guidance == Guidance::CheapestInAll && self.terms.acts(target)
    }

    /// What the plan for `literal`, which holds in `state`, adds to the cost of getting there.
    pub(crate) fn plan_cost(&mut self, literal: Literal, state: u32) -> Result<u64, Task> {
        if !self.counts_plan_for(literal) {
            return Ok(0);
        }
        if matches!(self.terms.operator(literal), Operator::Lasso { .. } | Operator::Safety { .. }) {
            return Ok(ENDLESS_PART);
        }
        let (table, _) = self.costed(literal, state)?;
        Ok(self.tables.distance(table, state))
    }

    /// The table and the choice of a term whose cost in `state` is known.
    fn costed(&mut self, literal: Literal, state: u32) -> Result<(TableId, u32), Task> {
        let task = self.task(literal.term(), state, true);
        let table = self.table(literal.term()).ok_or(task)?;
        let entry = self.tables.entry(table, state);
        let is_costed = match self.terms.operator(literal) {
            Operator::And(..) => entry.choice != NONE,
            _ => entry.mark == Mark::Planned,
        };
        if is_costed { Ok((table, entry.choice)) } else { Err(task) }
    }

    /// The side of a disjunction that its plan serves. `literal` is the negation of `left & right`, and holds.
    pub(crate) fn side_to_serve(
        &mut self,
        literal: Literal,
        (left, right): (Literal, Literal),
        state: u32,
    ) -> Result<Literal, Task> {
        let (first, second) = self.terms.cheaper_first(left, right);
        let is_second =
            if self.counts_plan_for(literal) { self.costed(literal, state)?.1 == 1 } else { self.value(first, state)? };
        Ok(if is_second { !second } else { !first })
    }

    /// Records the cost of `left & right` if it `holds`, and otherwise that of the cheaper side of its negation.
    pub(crate) fn record_cost_of_and(
        &mut self,
        table: TableId,
        (left, right): (Literal, Literal),
        state: u32,
        holds: bool,
    ) -> Result<(), Task> {
        let mut best = None;
        if holds {
            let cost = self.plan_cost(left, state)?;
            best = Some((if cost == 0 { self.plan_cost(right, state)? } else { cost }, 0));
        } else {
            let (first, second) = self.terms.cheaper_first(left, right);
            for (side, operand) in [(0, first), (1, second)] {
                if best.is_none_or(|(cost, _)| cost > 0) && !self.value(operand, state)? {
                    let found = (self.plan_cost(!operand, state)?, side);
                    best = Some(best.map_or(found, |best| found.min(best)));
                }
            }
        }
        let (cost, choice) = best.unwrap_or_default();
        self.tables.set_entry(table, state, Entry { mark: if holds { Mark::True } else { Mark::False }, choice });
        self.tables.set_distance(table, state, cost);
        Ok(())
    }
}
