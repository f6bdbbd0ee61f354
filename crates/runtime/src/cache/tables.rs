//! One table for each term and parameter that has been searched for, made when the first search starts.
//!
//! All tables share one pool, which is reserved as goals are added. It holds the goals that are being searched for
//! in every state, so a search never runs out of it. When it is full, other tables are evicted.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::entries::Entry;
use super::pages::{PAGE_BYTES, PAGES_FOR_A_WRITE, Pool, SparseArray, WORDS, pages_for, words_beside};
use crate::budget::{filled, grow_to};
use crate::graph::NONE;
use crate::search::LANES;
use crate::{Capacity, SetupError};

/// One pin for each lane, and one for work outside a search.
const PINS: usize = LANES + 1;
pub(crate) const OUTSIDE_PIN: usize = LANES;

/// With parameters there is no telling how many tables are wanted, so there is one for so many pages.
const PAGES_FOR_A_TABLE: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TableId(u32);

/// A table's arrays. [`entries`](super::entries) says what their words mean.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Marks,
    LowDistances,
    HighDistances,
    Footprint,
    Repairs,
}

/// What terms need at most.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Demand {
    pub(crate) tables: usize,
    /// In arrays of one word for each state.
    pub(crate) arrays: usize,
}

impl Demand {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self { tables: self.tables.saturating_add(other.tables), arrays: self.arrays.saturating_add(other.arrays) }
    }

    pub(crate) fn combine(self, other: Self, pick: fn(usize, usize) -> usize) -> Self {
        Self { tables: pick(self.tables, other.tables), arrays: pick(self.arrays, other.arrays) }
    }
}

#[derive(Default)]
pub(crate) struct Table {
    /// `NONE` if the table is free.
    pub(super) term: u32,
    pub(super) parameter: u64,
    /// The next table in its bucket, or the next free one.
    next: u32,
    pub(super) columns: [SparseArray; 5],
    /// Plans of at most this cost stand, whatever the queued repairs do. `u64::MAX` if there are none.
    pub(crate) trusted_cost: u64,
    /// The last result that was read, and its vertex.
    pub(super) last_read: Option<(u32, Entry)>,
    pub(super) repair_count: u32,
    /// The edge at which the first repair stopped, if it has begun.
    pub(super) repair_edge: Option<u32>,
    /// Whether it has every state that its results rest on. If not, any change drops it.
    pub(super) has_footprint: bool,
    /// Whether it has a result with no cost, which any queued repair may overturn.
    pub(crate) has_bare_verdicts: bool,
    /// Whether it has a plan that costs more than a bound can hold.
    pub(super) has_huge_costs: bool,
    /// While a change is made: whether it has met a changed state, and whether it must go.
    pub(super) is_touched: bool,
    pub(super) is_stale: bool,
    /// The expanded states that have no plan, and how often one was expanded again since the last backward search.
    pub(crate) unplanned: u32,
    pub(crate) repeats: u32,
    /// How many times the hand has passed it since it was last used.
    age: u8,
    /// The count of evictions when it was made.
    made_at: u64,
    /// For each pin, its serial number when it last opened the table.
    pinned_at: [u64; PINS],
}

pub(crate) struct Tables {
    pub(super) pool: Pool,
    tables: Vec<Table>,
    room: usize,
    /// The first table of each chain. Clearing leaves them, so one counts only if that table is in this bucket.
    buckets: Vec<u32>,
    first_free: u32,
    /// The next table that eviction looks at.
    hand: usize,
    evictions: u64,
    /// For each term, the count of evictions when a table of it was last evicted.
    evicted_at: Vec<u64>,
    serials: [u64; PINS],
    /// How many words an array of the states can hold.
    pub(super) array_words: usize,
    array_pages: usize,
    wanted_pages: usize,
}

impl Tables {
    pub(crate) fn new(capacity: Capacity) -> Self {
        Self {
            pool: Pool::default(),
            tables: Vec::new(),
            room: 0,
            buckets: Vec::new(),
            first_free: NONE,
            hand: 0,
            evictions: 0,
            evicted_at: Vec::new(),
            serials: [1; PINS],
            array_words: words_beside(capacity.states),
            array_pages: pages_for(capacity.states),
            wanted_pages: capacity.cache_bytes / PAGE_BYTES,
        }
    }

    /// Makes room for the `largest` goal under each pin, and beyond that for as much of `total` as is wanted.
    /// There is no total if a goal takes a parameter.
    pub(crate) fn reserve(&mut self, terms: usize, largest: Demand, total: Option<Demand>) -> Result<(), SetupError> {
        let pinned_pages = largest.arrays.saturating_mul(self.array_pages).saturating_mul(PINS);
        let most_pages = pinned_pages.max(self.wanted_pages);
        let pages = total.map_or(most_pages, |total| total.arrays.saturating_mul(self.array_pages).min(most_pages));
        let pages = pages.saturating_add(PAGES_FOR_A_WRITE);
        if pages > self.pool.room() {
            // The old pool is freed only after the new one is had. Long strides keep it a small part of the peak.
            let stride = if 8 * pages > most_pages && self.pool.room() > PAGES_FOR_A_WRITE {
                most_pages
            } else {
                2 * self.pool.room()
            };
            self.pool.grow(pages.max(stride.min(most_pages) + PAGES_FOR_A_WRITE))?;
        }
        grow_to(&mut self.evicted_at, terms, 0)?;
        let unbounded = terms + largest.tables.saturating_mul(PINS) + self.wanted_pages / PAGES_FOR_A_TABLE;
        self.reserve_tables(total.map_or(unbounded, |total| total.tables))
    }

    fn reserve_tables(&mut self, room: usize) -> Result<(), SetupError> {
        if room <= self.room {
            return Ok(());
        }
        if room >= NONE as usize / 2 {
            return Err(SetupError::OutOfMemory);
        }
        self.tables.try_reserve(room - self.tables.len()).map_err(|_| SetupError::OutOfMemory)?;
        if room > self.buckets.len() {
            self.buckets = filled(NONE, room.next_power_of_two())?;
            for id in 0..self.tables.len() {
                if self.tables[id].term != NONE {
                    self.add_to_bucket(id);
                }
            }
        }
        self.room = room;
        Ok(())
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.pool.clear();
        self.tables.clear();
        self.first_free = NONE;
        self.hand = 0;
    }

    #[inline]
    fn bucket(&self, term: u32, parameter: u64) -> usize {
        let scattered = (parameter ^ parameter >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (term ^ scattered as u32) as usize & self.buckets.len().wrapping_sub(1)
    }

    /// The table, if there is one. This counts as a use of it.
    #[inline]
    pub(crate) fn find(&mut self, term: usize, parameter: u64) -> Option<TableId> {
        let id = self.peek(term, parameter)?;
        self[id].age = 0;
        Some(id)
    }

    #[inline]
    pub(super) fn peek(&self, term: usize, parameter: u64) -> Option<TableId> {
        // A bucket from before a clearing leads into another chain, where nothing matches.
        let mut id = *self.buckets.get(self.bucket(term as u32, parameter))?;
        loop {
            let table = self.tables.get(id as usize)?;
            if table.term == term as u32 && table.parameter == parameter {
                return Some(TableId(id));
            }
            id = table.next;
        }
    }

    /// Finds or makes the table, and keeps it from eviction until `pin` is released.
    pub(crate) fn open(&mut self, term: usize, parameter: u64, pin: usize) -> TableId {
        let id = self.find(term, parameter).unwrap_or_else(|| self.add(term, parameter));
        self.pin(id, pin);
        id
    }

    pub(crate) fn pin(&mut self, id: TableId, pin: usize) {
        self[id].pinned_at[pin] = self.serials[pin];
    }

    pub(crate) fn release_pin(&mut self, pin: usize) {
        self.serials[pin] += 1;
    }

    fn add(&mut self, term: usize, parameter: u64) -> TableId {
        while self.first_free == NONE && self.tables.len() == self.room {
            self.evict_next();
        }
        let table = Table {
            term: term as u32,
            parameter,
            trusted_cost: u64::MAX,
            has_footprint: true,
            made_at: self.evictions,
            ..Table::default()
        };
        let id = match self.tables.get_mut(self.first_free as usize) {
            Some(free) => {
                let next_free = core::mem::replace(free, table).next;
                core::mem::replace(&mut self.first_free, next_free) as usize
            }
            None => {
                self.tables.push(table);
                self.tables.len() - 1
            }
        };
        self.add_to_bucket(id);
        TableId(id as u32)
    }

    fn add_to_bucket(&mut self, id: usize) {
        let bucket = self.bucket(self.tables[id].term, self.tables[id].parameter);
        let first = self.buckets[bucket];
        let is_here = |table: &Table| table.term != NONE && self.bucket(table.term, table.parameter) == bucket;
        let is_chain = first as usize != id && self.tables.get(first as usize).is_some_and(is_here);
        self.tables[id].next = if is_chain { first } else { NONE };
        self.buckets[bucket] = id as u32;
    }

    pub(crate) fn remove(&mut self, id: TableId) {
        self.release_columns(id);
        let Table { term, parameter, next, .. } = self[id];
        let bucket = self.bucket(term, parameter);
        let mut link = &mut self.buckets[bucket];
        while *link != id.0 {
            let earlier = *link as usize;
            link = &mut self.tables[earlier].next;
        }
        *link = next;
        self[id].term = NONE;
        self[id].next = core::mem::replace(&mut self.first_free, id.0);
    }

    pub(super) fn release_columns(&mut self, id: TableId) {
        self[id].last_read = None;
        for column in &mut self.tables[id.0 as usize].columns {
            self.pool.release(column);
        }
    }

    pub(super) fn release_column(&mut self, id: TableId, column: Column) {
        self.pool.release(&mut self.tables[id.0 as usize].columns[column as usize]);
    }

    /// Frees the footprint. The results stay until anything changes.
    pub(crate) fn forget_footprint(&mut self, id: TableId) {
        self.release_column(id, Column::Footprint);
        self[id].has_footprint = false;
    }

    /// One step of Corbató's clock algorithm. A footprint goes a round before the results, as plans are worth more.
    #[cold]
    fn evict_next(&mut self) {
        self.hand = (self.hand + 1) % self.tables.len();
        let id = TableId(self.hand as u32);
        let table = &mut self.tables[self.hand];
        if table.term == NONE || table.pinned_at.iter().zip(self.serials).any(|(&at, serial)| at == serial) {
            return;
        }
        table.age += 1;
        // Queued repairs need the footprint.
        if table.age == 2 && table.repair_count == 0 {
            self.forget_footprint(id);
        } else if table.age >= 2 {
            self.evictions += 1;
            self.evicted_at[table.term as usize] = self.evictions;
            self.remove(id);
        }
    }

    /// Whether a table of `term` may have been evicted after `reader` read from it.
    pub(super) fn was_evicted_since(&self, term: usize, reader: TableId) -> bool {
        self.evicted_at[term] > self[reader].made_at
    }

    /// How many ids there are, of tables and of free places.
    pub(crate) fn id_count(&self) -> u32 {
        self.tables.len() as u32
    }

    #[inline]
    pub(crate) fn live(&self, id: u32) -> Option<TableId> {
        (self.tables[id as usize].term != NONE).then_some(TableId(id))
    }

    #[inline]
    pub(super) fn get(&self, id: TableId, column: Column, index: u32) -> u32 {
        self.pool.get(self[id].columns[column as usize], index)
    }

    /// The table must be pinned, so that making room for the page does not evict it.
    fn leaf_mut(&mut self, id: TableId, column: Column, index: u32) -> &mut [u32; WORDS] {
        while self.pool.spare() < PAGES_FOR_A_WRITE {
            self.evict_next();
        }
        self.pool.leaf_mut(&mut self.tables[id.0 as usize].columns[column as usize], index)
    }

    /// A word of a pinned table, to write it.
    #[inline]
    pub(super) fn word_mut(&mut self, id: TableId, column: Column, index: u32) -> &mut u32 {
        &mut self.leaf_mut(id, column, index)[index as usize % WORDS]
    }

    /// Replaces the words at `indices` by `update` of their position in that list and their value.
    #[inline]
    pub(super) fn update_words(
        &mut self,
        id: TableId,
        column: Column,
        indices: &[u32],
        mut update: impl FnMut(usize, u32) -> u32,
    ) {
        let mut position = 0;
        // States that a search has met together mostly have their numbers together, and so share a page.
        while let Some(&first) = indices.get(position) {
            let leaf = self.leaf_mut(id, column, first);
            while let Some(&index) = indices.get(position).filter(|&&index| (index ^ first) < WORDS as u32) {
                let word = &mut leaf[index as usize % WORDS];
                *word = update(position, *word);
                position += 1;
            }
        }
    }
}

impl Index<TableId> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self.tables[id.0 as usize]
    }
}

impl IndexMut<TableId> for Tables {
    #[inline]
    fn index_mut(&mut self, id: TableId) -> &mut Table {
        &mut self.tables[id.0 as usize]
    }
}
