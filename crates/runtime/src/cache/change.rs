//! Finds what a local change affects, and repairs or drops just that.
//!
//! A table rests on the states of its footprint, on the atoms of its term, and on the tables of its operands. The
//! table of an `E [hold U target]` with inline operands is repaired. Any other is dropped if one of those changed.

use super::Cache;
use super::reexamine::Repairing;
use super::tables::{OUTSIDE_PIN, TableId, Tables};
use crate::goal::{Operator, Terms};
use crate::{Atom, Reason, System};

impl<S: System> Cache<S> {
    /// Flags the tables that the changed `states` and `atoms` affect. [`Tables::drop_stale`] must follow.
    /// Returns whether it had to [compact](Self::compact) the edges.
    pub(crate) fn flag_changes(&mut self, states: &[S::State], atoms: &[Atom]) -> bool {
        // All edges are forgotten first, so that no table is examined against a part of the old world.
        for state in states {
            if let Some(state) = self.graph.find(state) {
                self.graph.forget_edges(state);
            }
        }
        self.tables.flag_unrepairable(&mut self.terms, atoms, !states.is_empty());
        let mut has_compacted = false;
        for state in states {
            let Some(state) = self.graph.find(state) else { continue };
            for id in 0..self.tables.id_count() {
                if let Some(table) = self.tables.live(id).filter(|&table| self.tables.has_met(table, state)) {
                    has_compacted |= self.apply_change(table, state);
                }
            }
        }
        if !states.is_empty() {
            while self.tables.flag_dependants(&self.terms) {}
        }
        has_compacted
    }

    /// Repairs a table that has met `state`, or else flags it as stale. Returns whether it had to compact the edges.
    fn apply_change(&mut self, table: TableId, state: u32) -> bool {
        self.tables[table].is_touched = true;
        // Searches that follow a change repeat the last ones, which is no sign that many share the goal.
        self.tables[table].repeats /= 2;
        let Some(repairing) = self.repairable(table) else {
            self.tables[table].is_stale = true;
            return false;
        };
        self.parameter = self.tables[table].parameter;
        self.tables.release_pin(OUTSIDE_PIN);
        self.tables.pin(table, OUTSIDE_PIN);
        let mut result = self.reexamine(repairing, state);
        let has_compacted = result == Err(Reason::Memory) && self.compact();
        if has_compacted {
            result = self.reexamine(repairing, state);
        }
        self.tables[table].is_stale = result.is_err();
        has_compacted
    }

    fn repairable(&self, table: TableId) -> Option<Repairing> {
        let header = &self.tables[table];
        let Operator::Until { hold, target, forced: false } = self.terms.all()[header.term as usize].operator else {
            return None;
        };
        let is_plain = self.terms.term(hold).is_inline() && self.terms.term(target).is_inline();
        let has_bounds = header.has_footprint && !header.has_huge_costs && !header.is_stale;
        (is_plain && has_bounds).then_some(Repairing { table, hold, target })
    }

    /// Closes the gaps that changes have left among the edges. Returns whether there were any; if so, no unfinished
    /// search may go on.
    pub(crate) fn compact(&mut self) -> bool {
        let had_gaps = self.graph.compact();
        if had_gaps {
            self.tables.restart_repairs();
        }
        had_gaps
    }
}

impl Tables {
    /// Starts a change, and flags the tables that speak of `atoms`.
    fn flag_unrepairable(&mut self, terms: &mut Terms, atoms: &[Atom], states_changed: bool) {
        if !atoms.is_empty() {
            terms.flag_mentions(atoms);
        }
        for id in 0..self.id_count() {
            let Some(table) = self.live(id) else { continue };
            let table = &mut self[table];
            let is_mentioned = !atoms.is_empty() && terms.all()[table.term as usize].is_mentioned;
            table.is_touched = false;
            table.is_stale = is_mentioned || (states_changed && !table.has_footprint);
        }
    }

    /// A repair that has begun holds the number of an edge.
    fn restart_repairs(&mut self) {
        for id in 0..self.id_count() {
            let Some(table) = self.live(id) else { continue };
            self[table].repair_edge = None;
        }
    }

    /// Flags the tables that have read from an affected one, or of which nothing can be told any more.
    /// Returns whether it flagged any, which others may have read in turn.
    fn flag_dependants(&mut self, terms: &Terms) -> bool {
        let mut has_flagged = false;
        // An operand's table is mostly made after its reader's, so going backwards takes few rounds.
        for id in (0..self.id_count()).rev() {
            let Some(table) = self.live(id).filter(|&table| !self[table].is_stale) else { continue };
            let has_changed = |operand| {
                let found = self.peek(operand, terms.parameter_of(operand, self[table].parameter));
                found.is_some_and(|found| self.is_affected(found)) || self.was_evicted_since(operand, table)
            };
            // Making room for a repair can have cost a table its footprint before it was examined.
            if !self[table].has_footprint || terms.searched_operands(self[table].term as usize).any(has_changed) {
                self[table].is_stale = true;
                has_flagged = true;
            }
        }
        has_flagged
    }

    /// Whether the change may overturn what has been read from the table, or what a search for it assumes.
    pub(crate) fn is_affected(&self, table: TableId) -> bool {
        self[table].is_touched || self[table].is_stale
    }

    /// Ends a change.
    pub(crate) fn drop_stale(&mut self) {
        for id in 0..self.id_count() {
            if let Some(table) = self.live(id).filter(|&table| self[table].is_stale) {
                self.remove(table);
            }
        }
    }
}
