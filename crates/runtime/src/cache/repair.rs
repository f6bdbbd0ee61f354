//! Keeps the table of an `E [hold U target]` through a local change.
//!
//! This is Multipath Generalized Adaptive A* (Hernández, Asín and Baier). Each search leaves a lower bound in the
//! states that it met, and no expanded state's bound exceeds an edge's cost plus the bound at its end. So a plan is the
//! cheapest while it is unbroken and its cost is still such a bound. A change can break a plan or undercut a bound.
//! Either is passed on to the predecessors, whose results are withdrawn; a new search then finds them again.
//!
//! As in D* Lite (Koenig and Likhachev), repairs are made cheapest first and only as far as a query needs. One that
//! lies behind an NPC is never made.

use super::Cache;
use super::entries::{Bound, Entry, Mark};
use super::tables::TableId;
use crate::budget::afford;
use crate::graph::NONE;
use crate::{Budget, Reason, System};

/// The bound of a state that has no way to the target.
pub(super) const ENDLESS: u64 = u64::MAX;

impl<S: System> Cache<S> {
    /// Makes the queued repairs until plans of up to `cost` can be trusted. Bare verdicts need them all.
    #[inline]
    pub(crate) fn repair_up_to(&mut self, table: TableId, cost: u64, budget: &mut Budget) -> Result<(), Reason> {
        let cost = if self.tables[table].has_bare_verdicts { u64::MAX } else { cost };
        while self.tables[table].trusted_cost < cost {
            self.repair_next(table, budget)?;
        }
        Ok(())
    }

    /// Makes the queued repairs until the result in `state`, if it has one, is trusted or withdrawn.
    #[inline]
    pub(crate) fn repair_at(&mut self, table: TableId, state: u32, budget: &mut Budget) -> Result<(), Reason> {
        while self.tables[table].trusted_cost != u64::MAX {
            let cost = self.stored_bound(table, state).unwrap_or(u64::MAX);
            if self.tables[table].trusted_cost >= cost && !self.tables[table].has_bare_verdicts {
                break;
            }
            self.repair_next(table, budget)?;
        }
        Ok(())
    }

    /// Tells one more predecessor of the first state in the queue.
    #[inline(never)]
    fn repair_next(&mut self, table: TableId, budget: &mut Budget) -> Result<(), Reason> {
        self.graph.index_predecessors(budget)?;
        afford(budget)?;
        let state = self.tables.first_repair(table);
        let edge = self.tables[table].repair_edge.unwrap_or_else(|| self.graph.first_arrival(state));
        if edge == NONE {
            self.tables.pop_repair(table);
        } else {
            let arrival = self.graph.arrival(edge);
            self.tables[table].repair_edge = Some(arrival.next);
            if self.graph.leaves(edge, arrival.source) {
                self.tell_predecessor(table, arrival.source, edge, budget);
            }
        }
        budget.spend(1);
        Ok(())
    }

    fn tell_predecessor(&mut self, table: TableId, source: u32, edge: u32, budget: &mut Budget) {
        let step = self.graph.edge(edge);
        let entry = self.tables.stored_entry(table, source);
        if let Some(bound) = self.expanded_bound(table, source) {
            let through = self.stored_bound(table, step.target).unwrap_or(0).saturating_add(step.cost.into());
            if through < bound {
                return self.withdraw(table, source, Some(Bound::new(through, true)));
            }
        }
        if entry.choice == NONE || self.chosen_edge(source, entry.choice) != edge {
            return;
        }
        match entry.mark {
            Mark::Planned if !self.continues_plan(table, source, edge) => self.choose_again(table, source, budget),
            Mark::True if matches!(self.tables.stored_entry(table, step.target).mark, Mark::Unknown | Mark::False) => {
                self.withdraw(table, source, self.tables.bound(table, source));
            }
            _ => {}
        }
    }

    /// What the table takes as the least cost from `state`, whether or not that is trusted.
    pub(super) fn stored_bound(&self, table: TableId, state: u32) -> Option<u64> {
        match self.tables.stored_entry(table, state).mark {
            Mark::False => Some(ENDLESS),
            Mark::Planned => Some(self.tables.distance(table, state)),
            Mark::True | Mark::Unknown => self.tables.bound(table, state).map(|bound| bound.cost.into()),
        }
    }

    /// The same, only if it rests on the state's successors.
    pub(super) fn expanded_bound(&self, table: TableId, state: u32) -> Option<u64> {
        let entry = self.tables.stored_entry(table, state);
        let is_expanded = match entry.mark {
            Mark::False | Mark::Planned => entry.choice != NONE,
            Mark::True | Mark::Unknown => self.tables.bound(table, state).is_some_and(|bound| bound.is_expanded),
        };
        if is_expanded { self.stored_bound(table, state) } else { None }
    }

    fn continues_plan(&self, table: TableId, state: u32, edge: u32) -> bool {
        let step = self.graph.edge(edge);
        self.tables.stored_entry(table, step.target).mark == Mark::Planned
            && self.tables.distance(table, step.target) + u64::from(step.cost) <= self.tables.distance(table, state)
    }

    /// Keeps the plan of `state` if any of its edges leads to the rest of one that is as cheap.
    pub(super) fn choose_again(&mut self, table: TableId, state: u32, budget: &mut Budget) {
        let edges = self.graph.span(state).unwrap_or_default();
        budget.spend(edges.len());
        match edges.into_iter().position(|edge| self.continues_plan(table, state, edge)) {
            Some(choice) => self.tables.set_entry(table, state, Entry { mark: Mark::Planned, choice: choice as u32 }),
            None => self.withdraw(table, state, Some(Bound::new(self.tables.distance(table, state), true))),
        }
    }

    /// Takes back the result in `state`, leaves it `bound`, and queues it for its predecessors.
    pub(super) fn withdraw(&mut self, table: TableId, state: u32, bound: Option<Bound>) {
        let before = self.stored_bound(table, state).unwrap_or(ENDLESS);
        let after = bound.map_or(ENDLESS, |bound| bound.cost.into());
        if self.tables.stored_entry(table, state) != Entry::UNKNOWN {
            self.tables.set_entry(table, state, Entry::UNKNOWN);
        }
        self.tables.set_bound(table, state, bound);
        self.tables.queue_repair(table, state, Bound::new(before.min(after), false).cost);
    }
}
