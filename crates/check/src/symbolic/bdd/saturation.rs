//! The closure of a set under events that each touch few levels: saturation (Ciardo, Lüttgen and Siminiceanu),
//! kept within a second set as Zhao and Ciardo do.
//!
//! Each node is closed under the events that start at its level or below before any event above it fires.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::apply::Levels;
use super::store::{Edge, FALSE, Halt, Store, TRUE};

/// An [`Image`](super::Image), in terms of the present edges and levels.
pub(super) struct Firing {
    pub(super) top: u32,
    pub(super) raised: Option<Rc<Levels>>,
    pub(super) stages: Vec<(Edge, Rc<Levels>)>,
}

pub(super) struct Saturation<'s, 'a> {
    store: &'s mut Store<'a>,
    /// Sorted by their top level.
    events: &'s [Firing],
    closed: FxHashMap<(Edge, Edge, u32), Edge>,
    /// Once this is set, every call returns what it has, which lies between its set and the closure.
    halted: bool,
}

impl Firing {
    fn fire(&self, store: &mut Store<'_>, set: Edge) -> Result<Edge, Halt> {
        let start = self.raised.as_ref().map_or(Ok(set), |levels| store.raise(set, levels))?;
        self.stages.iter().try_fold(start, |set, (part, levels)| store.product(set, *part, levels))
    }
}

impl<'s, 'a> Saturation<'s, 'a> {
    /// The closure of `set`, or as an error the part of it that was found before a halt.
    pub(super) fn run(store: &'s mut Store<'a>, events: &'s [Firing], set: Edge, within: Edge) -> Result<Edge, Edge> {
        let mut saturation = Self { store, events, closed: FxHashMap::default(), halted: false };
        let result = saturation.close(set, within, 0);
        if saturation.halted { Err(result) } else { Ok(result) }
    }

    /// Closes `set`, which is part of `within`, under the events from number `first` on.
    fn close(&mut self, set: Edge, within: Edge, first: usize) -> Edge {
        if set == FALSE || set == TRUE || set == within || first == self.events.len() || self.halted {
            return set;
        }
        if let Some(&known) = self.closed.get(&(set, within, first as u32)) {
            return known;
        }
        let (level, top) = (self.store.level(set).min(self.store.level(within)), self.events[first].top);
        let mut result = set;
        if self.store.step().is_err() {
            self.halted = true;
        } else if level < top {
            let ((low, high), (within0, within1)) = (self.store.split(set, level), self.store.split(within, level));
            let (low, high) = (self.close(low, within0, first), self.close(high, within1, first));
            result = self.store.node(level, low, high);
        } else {
            let end = first + self.events[first..].partition_point(|event| event.top == top);
            self.halted |= self.fire_all(&mut result, within, first, end).is_err();
        }
        self.closed.extend([set, result].map(|set| ((set, within, first as u32), result)));
        result
    }

    /// Where any one of the events leads from `set`.
    pub(super) fn one_step(store: &'s mut Store<'a>, events: &'s [Firing], set: Edge) -> Result<Edge, Halt> {
        Self { store, events, closed: FxHashMap::default(), halted: false }.fire_once(set, 0)
    }

    /// The levels above an event are gone through once for all the events below them.
    fn fire_once(&mut self, set: Edge, first: usize) -> Result<Edge, Halt> {
        if set == FALSE || first == self.events.len() {
            return Ok(FALSE);
        }
        if let Some(&known) = self.closed.get(&(set, TRUE, first as u32)) {
            return Ok(known);
        }
        self.store.step()?;
        let ((level, low, high), top) = (self.store.open(set), self.events[first].top);
        let result = if level < top {
            let (low, high) = (self.fire_once(low, first)?, self.fire_once(high, first)?);
            self.store.node(level, low, high)
        } else {
            let end = first + self.events[first..].partition_point(|event| event.top == top);
            let below = self.fire_once(set, end)?;
            self.events[first..end].iter().try_fold(below, |all, event| {
                let moved = event.fire(self.store, set)?;
                self.store.or(all, moved)
            })?
        };
        self.closed.insert((set, TRUE, first as u32), result);
        Ok(result)
    }

    fn fire_all(&mut self, set: &mut Edge, within: Edge, first: usize, end: usize) -> Result<(), Halt> {
        loop {
            *set = self.close(*set, within, end);
            let before = *set;
            for event in self.events[first..end].iter().take_while(|_| !self.halted) {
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
