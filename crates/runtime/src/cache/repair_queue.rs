//! The states of a table whose predecessors have not yet heard of a change, as a binary heap by cost.
//!
//! It lies in one of the table's arrays, two words to an entry, so that it lasts between queries.

use super::tables::{Column, TableId, Tables};

#[derive(Clone, Copy)]
struct Repair {
    cost: u32,
    state: u32,
}

impl Tables {
    fn repair(&self, id: TableId, place: u32) -> Repair {
        Repair { cost: self.get(id, Column::Repairs, 2 * place), state: self.get(id, Column::Repairs, 2 * place + 1) }
    }

    fn put_repair(&mut self, id: TableId, place: u32, repair: Repair) {
        *self.word_mut(id, Column::Repairs, 2 * place) = repair.cost;
        *self.word_mut(id, Column::Repairs, 2 * place + 1) = repair.state;
        if place == 0 {
            self[id].trusted_cost = repair.cost.into();
            self[id].repair_edge = None;
        }
    }

    /// The state of the cheapest repair. The queue must not be empty.
    pub(super) fn first_repair(&self, id: TableId) -> u32 {
        self.repair(id, 0).state
    }

    /// Queues `state`, on which only plans that cost more than `cost` can rest.
    ///
    /// If the queue is full, so much has changed that the table is emptied instead.
    pub(super) fn queue_repair(&mut self, id: TableId, state: u32, cost: u32) {
        let mut place = self[id].repair_count;
        if 2 * place as usize == self.array_words {
            self.release_columns(id);
            self.forget_footprint(id);
            return self.end_repairs(id);
        }
        self[id].repair_count += 1;
        self[id].last_read = None;
        while place > 0 {
            let parent = self.repair(id, (place - 1) / 2);
            if parent.cost <= cost {
                break;
            }
            self.put_repair(id, place, parent);
            place = (place - 1) / 2;
        }
        self.put_repair(id, place, Repair { cost, state });
    }

    pub(super) fn pop_repair(&mut self, id: TableId) {
        let count = self[id].repair_count - 1;
        if count == 0 {
            return self.end_repairs(id);
        }
        self[id].repair_count = count;
        let last = self.repair(id, count);
        let mut place = 0;
        while 2 * place + 1 < count {
            let mut child_place = 2 * place + 1;
            let mut child = self.repair(id, child_place);
            // Past the end lies `last` itself, which the test below stops at.
            let right = self.repair(id, child_place + 1);
            if right.cost < child.cost {
                child_place += 1;
                child = right;
            }
            if last.cost <= child.cost {
                break;
            }
            self.put_repair(id, place, child);
            place = child_place;
        }
        self.put_repair(id, place, last);
    }

    fn end_repairs(&mut self, id: TableId) {
        self.release_column(id, Column::Repairs);
        self[id].repair_count = 0;
        self[id].trusted_cost = u64::MAX;
    }
}
