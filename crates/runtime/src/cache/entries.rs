//! What a table says of one vertex: its result, and whether the results rest on it.
//!
//! The footprint is every state in which a search read an operand or the transitions, beside those that have a
//! result. For an until it also holds a lower bound on each state's cost to the target.

use super::tables::{Column, TableId, Tables};
use crate::graph::NONE;

/// A higher bound is stored as this one.
pub(crate) const HIGHEST_BOUND: u32 = u32::MAX >> 2;

/// The choice of a state that is false because all its successors are, and not because of an operand.
pub(super) const EXHAUSTED: u32 = 0;

const MET: u32 = 1;
const EXPANDED: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Unknown,
    False,
    True,
    /// True, and the edge to take is recorded, here and in every state that it leads to.
    Planned,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) mark: Mark,
    /// The option to take, counted in edges from the state's first, so that edges can be moved. It is `NONE` where
    /// the operands alone decide.
    pub(crate) choice: u32,
}

impl Entry {
    pub(crate) const UNKNOWN: Self = Self { mark: Mark::Unknown, choice: NONE };

    fn pack(self) -> u32 {
        self.choice.wrapping_add(1) << 2 | self.mark as u32
    }
}

/// A state in the footprint.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bound {
    pub(crate) cost: u32,
    /// Whether all its successors are in the footprint too, or have a result.
    pub(crate) is_expanded: bool,
}

impl Bound {
    #[inline]
    pub(crate) fn new(cost: u64, is_expanded: bool) -> Self {
        Self { cost: cost.min(HIGHEST_BOUND.into()) as u32, is_expanded }
    }

    #[inline]
    fn unpack(word: u32) -> Option<Self> {
        (word != 0).then_some(Self { cost: word >> 2, is_expanded: word & EXPANDED != 0 })
    }

    #[inline]
    fn pack(self) -> u32 {
        self.cost << 2 | if self.is_expanded { MET | EXPANDED } else { MET }
    }
}

impl Tables {
    /// The entry as it was written, which a queued repair may yet withdraw.
    #[inline]
    pub(super) fn stored_entry(&self, id: TableId, vertex: u32) -> Entry {
        let word = self.get(id, Column::Marks, vertex);
        let mark = match word & 3 {
            0 => Mark::Unknown,
            1 => Mark::False,
            2 => Mark::True,
            _ => Mark::Planned,
        };
        Entry { mark, choice: (word >> 2).wrapping_sub(1) }
    }

    /// The entry, if it holds in the world as it is now.
    #[inline]
    pub(crate) fn entry(&self, id: TableId, vertex: u32) -> Entry {
        let entry = self.stored_entry(id, vertex);
        // What the operands alone decide is brought up to date as a change is made.
        if entry.choice == NONE || self[id].trusted_cost == u64::MAX {
            return entry;
        }
        if entry.mark == Mark::Planned && self.is_trusted(id, vertex) { entry } else { Entry::UNKNOWN }
    }

    #[inline(never)]
    fn is_trusted(&self, id: TableId, state: u32) -> bool {
        self.distance(id, state) <= self[id].trusted_cost
    }

    /// The same for a query. An NPC asks from one state for many frames, so the table keeps its last result at hand.
    #[inline]
    pub(super) fn recall(&mut self, id: TableId, vertex: u32) -> Entry {
        if let Some((last, entry)) = self[id].last_read
            && last == vertex
        {
            return entry;
        }
        let entry = self.entry(id, vertex);
        if entry != Entry::UNKNOWN {
            self[id].last_read = Some((vertex, entry));
        }
        entry
    }

    #[inline]
    pub(crate) fn mark(&self, id: TableId, vertex: u32) -> Mark {
        self.entry(id, vertex).mark
    }

    pub(crate) fn set_entry(&mut self, id: TableId, vertex: u32, entry: Entry) {
        self[id].last_read = None;
        *self.word_mut(id, Column::Marks, vertex) = entry.pack();
    }

    /// Writes a result unless there is one.
    #[inline]
    pub(super) fn settle_as(&mut self, id: TableId, vertex: u32, entry: Entry) {
        let word = self.word_mut(id, Column::Marks, vertex);
        if *word == 0 {
            *word = entry.pack();
        }
    }

    /// Writes a verdict unless there is one.
    pub(crate) fn settle(&mut self, id: TableId, vertex: u32, holds: bool) {
        self.settle_as(id, vertex, Entry { mark: if holds { Mark::True } else { Mark::False }, choice: NONE });
    }

    /// Writes that an until is false in `states`, whose successors have all been tried.
    pub(crate) fn refute(&mut self, id: TableId, states: &[u32]) {
        self[id].has_bare_verdicts = true;
        let refuted = Entry { mark: Mark::False, choice: EXHAUSTED }.pack();
        self.update_words(id, Column::Marks, states, |_, word| if word == 0 { refuted } else { word });
    }

    /// Where a plan is recorded: its cost, at worst.
    #[inline]
    pub(crate) fn distance(&self, id: TableId, state: u32) -> u64 {
        let low = self.get(id, Column::LowDistances, state);
        let high = self.get(id, Column::HighDistances, state);
        u64::from(high) << 32 | u64::from(low)
    }

    pub(crate) fn set_distance(&mut self, id: TableId, state: u32, distance: u64) {
        *self.word_mut(id, Column::LowDistances, state) = distance as u32;
        self[id].has_huge_costs |= distance > HIGHEST_BOUND.into();
        if self[id].has_huge_costs {
            *self.word_mut(id, Column::HighDistances, state) = (distance >> 32) as u32;
        }
    }

    #[inline]
    pub(crate) fn bound(&self, id: TableId, state: u32) -> Option<Bound> {
        Bound::unpack(self.get(id, Column::Footprint, state))
    }

    /// `None` takes the state out of the footprint.
    pub(super) fn set_bound(&mut self, id: TableId, state: u32, bound: Option<Bound>) {
        *self.word_mut(id, Column::Footprint, state) = bound.map_or(0, Bound::pack);
    }

    /// Puts `states` in the footprint, and keeps for each the stronger of what was known and `bound` of its position.
    #[inline]
    pub(crate) fn learn_all(&mut self, id: TableId, states: &[u32], bound: impl Fn(usize) -> Bound) {
        if !self[id].has_footprint {
            return;
        }
        let mut repeats = 0;
        let mut firsts = 0;
        self.update_words(id, Column::Footprint, states, |position, word| {
            let bound = bound(position);
            let known = Bound::unpack(word).unwrap_or(Bound { cost: 0, is_expanded: false });
            repeats += u32::from(bound.is_expanded & known.is_expanded);
            firsts += u32::from(bound.is_expanded & !known.is_expanded);
            Bound { cost: known.cost.max(bound.cost), is_expanded: known.is_expanded | bound.is_expanded }.pack()
        });
        let table = &mut self[id];
        table.repeats = table.repeats.saturating_add(repeats);
        table.unplanned = table.unplanned.saturating_add(firsts);
    }

    pub(crate) fn learn(&mut self, id: TableId, state: u32, bound: Bound) {
        self.learn_all(id, &[state], |_| bound);
    }

    /// Puts `state` in the footprint.
    pub(crate) fn touch(&mut self, id: TableId, state: u32) {
        self.learn(id, state, Bound { cost: 0, is_expanded: false });
    }

    /// The first state of the footprint from `from` on.
    pub(crate) fn next_in_footprint(&self, id: TableId, from: u32) -> Option<u32> {
        self.pool.next_written(self[id].columns[Column::Footprint as usize], from)
    }

    /// Whether the table's results may rest on `state`.
    #[inline]
    pub(super) fn has_met(&self, id: TableId, state: u32) -> bool {
        self.get(id, Column::Footprint, state) != 0 || self.get(id, Column::Marks, state) != 0
    }
}
