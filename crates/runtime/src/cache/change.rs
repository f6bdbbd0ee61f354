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
    pub(crate) fn flag_changes(&mut self, states: &[S::State], atoms: &[Atom]) {
        // All edges are forgotten first, so that no table is examined against a part of the old world.
        for state in states {
            if let Some(state) = self.graph.find(state) {
                self.graph.forget_edges(state);
            }
        }
        self.tables.flag_unrepairable(&mut self.terms, atoms, !states.is_empty());
        for state in states {
            let Some(state) = self.graph.find(state) else { continue };
            for id in 0..self.tables.id_count() {
                if let Some(table) = self.tables.live(id).filter(|&table| self.tables.has_met(table, state)) {
                    self.apply_change(table, state);
                }
            }
        }
        self.tables.flag_dependants(&self.terms, !states.is_empty());
    }

    fn apply_change(&mut self, table: TableId, state: u32) {
        let header = &mut self.tables[table];
        header.is_touched = true;
        // Searches that follow a change repeat the last ones, which is no sign that many share the goal.
        header.repeats /= 2;
        let is_inline = |literal| self.terms.term(literal).is_inline();
        match self.terms.all()[header.term as usize].operator {
            Operator::Until { hold, target, forced: false }
                if is_inline(hold) && is_inline(target) && header.has_footprint && !header.has_huge_costs =>
            {
                if header.is_stale {
                    return;
                }
                self.parameter = header.parameter;
                self.tables.release_pin(OUTSIDE_PIN);
                self.tables.pin(table, OUTSIDE_PIN);
                let mut result = self.reexamine(Repairing { table, hold, target }, state);
                if result == Err(Reason::Memory) && self.compact() {
                    result = self.reexamine(Repairing { table, hold, target }, state);
                }
                self.tables[table].is_stale = result.is_err();
            }
            _ => header.is_stale = true,
        }
    }

    /// Closes the gaps that changes have left among the edges. Returns whether there were any; if so, no unfinished
    /// search may go on.
    pub(crate) fn compact(&mut self) -> bool {
        let had_gaps = self.graph.compact();
        if had_gaps {
            self.tables.flag_moved_edges();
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
            table.is_revised = false;
            table.is_stale = is_mentioned || (states_changed && !table.has_footprint);
        }
    }

    fn flag_moved_edges(&mut self) {
        for id in 0..self.id_count() {
            let Some(table) = self.live(id) else { continue };
            self[table].is_touched = true;
            self[table].repair_edge = None;
        }
    }

    /// Flags the tables that have read results which no longer stand, or of which nothing can be told any more.
    fn flag_dependants(&mut self, terms: &Terms, states_changed: bool) {
        if !states_changed {
            return;
        }
        let mut order = core::mem::take(&mut self.order);
        for id in 0..self.id_count() {
            let Some(table) = self.live(id) else { continue };
            // Making room for a repair can have cost a table its footprint before it was examined.
            self[table].is_stale |= !self[table].has_footprint;
            let term = self[table].term;
            if terms.searched_operands(term as usize).next().is_some() {
                order.push(u64::from(term) << 32 | u64::from(id));
            }
        }
        // Operands have lower numbers than their terms.
        order.sort_unstable();
        for key in order.drain(..) {
            let Some(table) = self.live(key as u32) else { continue };
            for operand in terms.searched_operands(self[table].term as usize) {
                let found = self.peek(operand, terms.parameter_of(operand, self[table].parameter));
                let has_changed = found.is_some_and(|found| self[found].is_revised || self[found].is_stale);
                self[table].is_stale |= has_changed || self.was_evicted_since(operand, table);
            }
        }
        self.order = order;
    }

    /// Whether an unfinished search for the table must start again after the change.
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
