//! The closure of a set under events that each touch few levels: saturation (Ciardo, Lüttgen and Siminiceanu),
//! kept within a second set as Zhao and Ciardo do.
//!
//! Each node is closed under the events that start at its level or below before any event above it fires.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::apply::Levels;
use super::store::{Edge, FALSE, Interrupted, Store, TRUE};

/// An [`Image`](super::Image), in terms of the present edges and levels.
pub(super) struct Event {
    /// It neither reads nor writes a level above this one.
    pub(super) top: u32,
    pub(super) primed: Option<Rc<Levels>>,
    pub(super) stages: Vec<(Edge, Rc<Levels>)>,
}

/// The closure of a set, or the part of it that was found before an interruption.
pub(super) struct Closure {
    pub(super) found: Edge,
    pub(super) is_complete: bool,
}

pub(super) struct Saturation<'s, 'a> {
    store: &'s mut Store<'a>,
    /// Sorted by their top level.
    events: &'s [Event],
    /// Results by the set, the set to keep within, and the first event.
    results: FxHashMap<(Edge, Edge, u32), Edge>,
    /// Once this is set, every call returns what it has, which lies between its set and the closure.
    interrupted: bool,
}

impl Event {
    fn fire(&self, store: &mut Store<'_>, mut set: Edge) -> Result<Edge, Interrupted> {
        if let Some(levels) = &self.primed {
            set = store.prime(set, levels)?;
        }
        for (part, levels) in &self.stages {
            set = store.and_exists(set, *part, levels)?;
        }
        Ok(set)
    }
}

impl<'s, 'a> Saturation<'s, 'a> {
    /// Closes `set`, which must be part of `within`, under all of `events`.
    pub(super) fn run(store: &'s mut Store<'a>, events: &'s [Event], set: Edge, within: Edge) -> Closure {
        let mut saturation = Self { store, events, results: FxHashMap::default(), interrupted: false };
        let found = saturation.close(set, within, 0);
        Closure { found, is_complete: !saturation.interrupted }
    }

    /// The end of the events that have the same top level as number `first`.
    fn end_of_level(&self, first: usize) -> usize {
        let top = self.events[first].top;
        first + self.events[first..].partition_point(|event| event.top == top)
    }

    /// Closes `set`, which is part of `within`, under the events from number `first` on.
    fn close(&mut self, set: Edge, within: Edge, first: usize) -> Edge {
        if set == FALSE || set == TRUE || set == within || first == self.events.len() || self.interrupted {
            return set;
        }
        if let Some(&known) = self.results.get(&(set, within, first as u32)) {
            return known;
        }
        let level = self.store.level(set).min(self.store.level(within));
        let mut result = set;
        if self.store.step().is_err() {
            self.interrupted = true;
        } else if level < self.events[first].top {
            // No event touches this level, so each cofactor is closed by itself.
            let (low, high) = self.store.split(set, level);
            let (within_low, within_high) = self.store.split(within, level);
            let low = self.close(low, within_low, first);
            let high = self.close(high, within_high, first);
            result = self.store.node(level, low, high);
        } else if self.fire_all(&mut result, within, first, self.end_of_level(first)).is_err() {
            self.interrupted = true;
        }
        self.results.insert((set, within, first as u32), result);
        // A closed set is its own closure.
        self.results.insert((result, within, first as u32), result);
        result
    }

    /// Where any one of the events leads from `set`.
    pub(super) fn one_step(store: &'s mut Store<'a>, events: &'s [Event], set: Edge) -> Result<Edge, Interrupted> {
        Self { store, events, results: FxHashMap::default(), interrupted: false }.fire_once(set, 0)
    }

    /// The levels above an event are gone through once for all the events below them.
    fn fire_once(&mut self, set: Edge, first: usize) -> Result<Edge, Interrupted> {
        if set == FALSE || first == self.events.len() {
            return Ok(FALSE);
        }
        if let Some(&known) = self.results.get(&(set, TRUE, first as u32)) {
            return Ok(known);
        }
        self.store.step()?;
        let (level, low, high) = self.store.open(set);
        let result = if level < self.events[first].top {
            let low = self.fire_once(low, first)?;
            let high = self.fire_once(high, first)?;
            self.store.node(level, low, high)
        } else {
            let end = self.end_of_level(first);
            let mut union = self.fire_once(set, end)?;
            for event in &self.events[first..end] {
                let moved = event.fire(self.store, set)?;
                union = self.store.or(union, moved)?;
            }
            union
        };
        self.results.insert((set, TRUE, first as u32), result);
        Ok(result)
    }

    /// Fires the events `first..end` to a fixpoint, closing `set` under the lower ones before each round.
    fn fire_all(&mut self, set: &mut Edge, within: Edge, first: usize, end: usize) -> Result<(), Interrupted> {
        loop {
            *set = self.close(*set, within, end);
            if self.interrupted {
                return Err(Interrupted);
            }
            let before = *set;
            for event in &self.events[first..end] {
                let moved = event.fire(self.store, *set)?;
                let moved = self.store.and(moved, within)?;
                *set = self.store.or(*set, moved)?;
            }
            if *set == before {
                return Ok(());
            }
        }
    }
}
