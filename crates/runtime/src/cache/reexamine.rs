//! The first step of a [repair](super::repair), which is taken as the change is made: each changed state is judged
//! again, and compared with its new successors. What that withdraws is queued for later queries.

use core::ops::Range;

use super::Cache;
use super::entries::{Bound, Entry, Mark};
use super::repair::ENDLESS;
use super::tables::TableId;
use crate::goal::Literal;
use crate::graph::NONE;
use crate::{Budget, Reason, System};

/// How many states may be expanded for one changed state. No budget pays for them, so they are few.
const LOOK_AHEAD: u32 = 16;

/// The table of an `E [hold U target]` whose operands are inline.
#[derive(Clone, Copy)]
pub(super) struct Repairing {
    pub(super) table: TableId,
    pub(super) hold: Literal,
    pub(super) target: Literal,
}

impl<S: System> Cache<S> {
    /// Brings a state that the table has met up to date with the changed world.
    pub(super) fn reexamine(&mut self, repairing: Repairing, state: u32) -> Result<(), Reason> {
        let Repairing { table, target, .. } = repairing;
        let entry = self.tables.stored_entry(table, state);
        let decided = self.decided_by_operands(repairing, state);
        if decided != Entry::UNKNOWN || (entry.choice == NONE && entry != Entry::UNKNOWN) {
            if decided != entry {
                let bound = (decided == Entry::UNKNOWN).then(|| self.first_bound(target, state));
                // A state that becomes a target can shorten any plan.
                let cost = if decided.mark == Mark::Planned { Some(Bound::new(0, false)) } else { bound };
                self.withdraw(table, state, cost);
                self.tables.set_bound(table, state, bound);
                self.set_decided(table, state, decided);
            }
            return Ok(());
        }
        if entry.mark == Mark::True {
            // With no costs to go by, choosing another edge could close a cycle.
            self.withdraw(table, state, self.tables.bound(table, state));
        }
        let Some(bound) = self.expanded_bound(table, state) else { return Ok(()) };
        let budget = &mut Budget::unlimited();
        let edges = self.expand(state, budget)?;
        let least = self.least_through(repairing, edges, bound, &mut { LOOK_AHEAD });
        if least < bound {
            self.withdraw(table, state, Some(Bound::new(least, true)));
        } else if entry.mark == Mark::Planned {
            self.choose_again(table, state, budget);
        }
        Ok(())
    }

    /// The least cost through any of `edges`, by the bounds at their ends.
    ///
    /// A new edge mostly undercuts a bound only because little is known beyond it. So where it falls short of `wanted`,
    /// up to `fuel` states are expanded depth first, to raise their bounds and spare the predecessors a repair.
    fn least_through(&mut self, repairing: Repairing, edges: Range<u32>, wanted: u64, fuel: &mut u32) -> u64 {
        let mut least = ENDLESS;
        for edge in edges {
            let step = self.graph.edge(edge);
            let wanted = wanted.saturating_sub(step.cost.into());
            let mut bound = self.meet(repairing, step.target);
            if bound < wanted && *fuel > 0 {
                *fuel -= 1;
                let is_open = self.tables.stored_entry(repairing.table, step.target) == Entry::UNKNOWN;
                if is_open && let Ok(edges) = self.expand(step.target, &mut Budget::unlimited()) {
                    let raised = Bound::new(self.least_through(repairing, edges, wanted, fuel).max(bound), true);
                    self.tables.set_bound(repairing.table, step.target, Some(raised));
                    bound = raised.cost.into();
                }
                if bound < wanted {
                    // The repair is needed whatever the other edges do.
                    *fuel = 0;
                }
            }
            least = least.min(bound.saturating_add(step.cost.into()));
        }
        least
    }

    /// The result in a state that is a target or breaks `hold`.
    fn decided_by_operands(&mut self, repairing: Repairing, state: u32) -> Entry {
        if self.value(repairing.target, state) == Ok(true) {
            Entry { mark: Mark::Planned, choice: NONE }
        } else if self.value(repairing.hold, state) == Ok(false) {
            Entry { mark: Mark::False, choice: NONE }
        } else {
            Entry::UNKNOWN
        }
    }

    fn set_decided(&mut self, table: TableId, state: u32, decided: Entry) {
        self.tables.set_entry(table, state, decided);
        if decided.mark == Mark::Planned {
            self.tables.set_distance(table, state, 0);
        }
    }

    fn first_bound(&mut self, target: Literal, state: u32) -> Bound {
        Bound::new(self.estimate(target, state).max(1).into(), false)
    }

    /// The bound of a successor, which is judged as a search would if it is new to the table.
    fn meet(&mut self, repairing: Repairing, state: u32) -> u64 {
        let Repairing { table, target, .. } = repairing;
        if self.stored_bound(table, state).is_none() {
            let decided = self.decided_by_operands(repairing, state);
            if decided == Entry::UNKNOWN {
                let bound = self.first_bound(target, state);
                self.tables.set_bound(table, state, Some(bound));
            } else if self.tables.stored_entry(table, state) == Entry::UNKNOWN {
                self.set_decided(table, state, decided);
            }
        }
        // Only a changed state that is yet to be examined has none. It will tell its predecessors.
        self.stored_bound(table, state).unwrap_or(ENDLESS)
    }
}
