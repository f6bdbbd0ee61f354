//! The forward half of A* (Hart, Nilsson and Raphael), which both kinds of until share.
//!
//! States that arrive in order of priority wait in a plain line, and only the others go into a heap. With equal
//! costs and no heuristic the heap stays empty, and the search costs what a breadth-first one does.

use alloc::vec::Vec;
use core::ops::Range;

use super::roll::Roll;
use crate::budget::reserved;
use crate::cache::{Cache, Mark, Task};
use crate::goal::Literal;
use crate::graph::NONE;
use crate::{SetupError, System};

const IN_LINE: u32 = u32::MAX;
const CLOSED: u32 = u32::MAX - 1;

/// A task of the form `hold U target`.
#[derive(Clone, Copy)]
pub(super) struct Until {
    pub(super) task: Task,
    pub(super) hold: Literal,
    pub(super) target: Literal,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Lost,
    /// The target is this far off. When only a verdict is wanted, the distance may be left at 0.
    Won(u64),
    Open,
}

impl Until {
    /// What the cache says of `state`.
    #[inline]
    pub(super) fn known<S: System>(self, cache: &Cache<S>, state: u32) -> Standing {
        match cache.mark(self.task.term, state) {
            Mark::False => Standing::Lost,
            Mark::Planned => Standing::Won(cache.tables[self.task.term].distances[state as usize]),
            Mark::True if !self.task.cheapest => Standing::Won(0),
            Mark::True | Mark::Unknown => Standing::Open,
        }
    }

    /// What the cache and the operands say of `state`. A state is judged when it is met, not when it is expanded,
    /// which saves the search its whole last layer.
    #[inline]
    pub(super) fn judge<S: System>(self, cache: &mut Cache<S>, state: u32) -> Result<Standing, Task> {
        Ok(match self.known(cache, state) {
            Standing::Open if cache.value(self.target, state)? => {
                cache.plan_until(self.task.term, state, NONE, 0);
                Standing::Won(0)
            }
            Standing::Open if !cache.value(self.hold, state)? => {
                cache.settle(self.task.term, state, false);
                Standing::Lost
            }
            standing => standing,
        })
    }
}

/// The cheapest known way from the root to a state.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) cost: u64,
    pub(super) parent: u32,
    pub(super) edge: u32,
    /// The option that it starts with.
    pub(super) opening: u32,
}

impl Route {
    pub(super) const ROOT: Self = Self { cost: 0, parent: NONE, edge: NONE, opening: NONE };
}

/// A [`Route`], unpacked so that the whole fits in 32 bytes.
struct Visit {
    cost: u64,
    parent: u32,
    edge: u32,
    opening: u32,
    estimate: u32,
    /// `IN_LINE`, `CLOSED`, or a position in the heap.
    slot: u32,
}

pub(super) struct Frontier {
    visits: Roll<Visit>,
    line: Range<u32>,
    /// The priority with which the last visit joined the line.
    last_in_line: (u64, u32),
    heap: Vec<u32>,
}

impl Frontier {
    pub(super) fn new(states: usize) -> Result<Self, SetupError> {
        Ok(Self { visits: Roll::new(states)?, line: 0..0, last_in_line: (0, 0), heap: reserved(states)? })
    }

    pub(super) fn clear(&mut self) {
        self.visits.clear();
        self.line = 0..0;
        self.heap.clear();
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.visits.len()
    }

    #[inline]
    pub(super) fn find(&self, state: u32) -> Option<u32> {
        self.visits.find(state)
    }

    #[inline]
    pub(super) fn state(&self, place: u32) -> u32 {
        self.visits.vertex(place)
    }

    #[inline]
    pub(super) fn route(&self, place: u32) -> Route {
        let Visit { cost, parent, edge, opening, .. } = self.visits[place];
        Route { cost, parent, edge, opening }
    }

    /// Adds a state that is neither won nor lost. It is at least one step from the target.
    #[inline]
    pub(super) fn open(&mut self, state: u32, route: Route, estimate: u32) -> u32 {
        let Route { cost, parent, edge, opening } = route;
        let estimate = estimate.max(1);
        let place = self.visits.push(state, Visit { cost, parent, edge, opening, estimate, slot: IN_LINE });
        let priority = (cost + u64::from(estimate), estimate);
        if self.line.is_empty() {
            (self.line, self.last_in_line) = (place..place + 1, priority);
        } else if self.line.end == place && priority >= self.last_in_line {
            (self.line.end, self.last_in_line) = (place + 1, priority);
        } else {
            self.rise(place);
        }
        place
    }

    /// Takes `route` to a state that was met before, if it is cheaper.
    #[inline]
    pub(super) fn relax(&mut self, place: u32, route: Route) {
        let visit = &mut self.visits[place];
        if route.cost < visit.cost {
            (visit.cost, visit.parent, visit.edge, visit.opening) =
                (route.cost, route.parent, route.edge, route.opening);
            if visit.slot == CLOSED {
                // An inconsistent heuristic closed it early. Its successors must hear before the search may stop.
                visit.estimate = 0;
            }
            self.rise(place);
        }
    }

    /// The most promising open state, and the least that a plan through any open state can cost.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<(u32, u64)> {
        while !self.line.is_empty() && self.visits[self.line.start].slot != IN_LINE {
            self.line.start += 1;
        }
        let place = match (self.line.clone().next(), self.heap.first()) {
            (Some(lined), Some(&heaped)) if self.priority(heaped) < self.priority(lined) => heaped,
            (Some(lined), _) => lined,
            (None, heaped) => *heaped?,
        };
        Some((place, self.priority(place).0))
    }

    /// Closes the state that [`Self::peek`] gave.
    #[inline]
    pub(super) fn close(&mut self, place: u32) {
        if core::mem::replace(&mut self.visits[place].slot, CLOSED) == IN_LINE {
            self.line.start += 1;
        } else if let Some(last) = self.heap.pop().filter(|&last| last != place) {
            self.sink(last);
        }
    }

    /// Among equal totals the state nearer the target goes first, and then the one met first.
    #[inline]
    fn priority(&self, place: u32) -> (u64, u32, u32) {
        let visit = &self.visits[place];
        (visit.cost + u64::from(visit.estimate), visit.estimate, place)
    }

    fn seat(&mut self, slot: usize, place: u32) {
        self.heap[slot] = place;
        self.visits[place].slot = slot as u32;
    }

    /// Moves a visit up the heap, from the bottom if it is not there yet.
    fn rise(&mut self, place: u32) {
        let mut slot = self.visits[place].slot as usize;
        if slot >= CLOSED as usize {
            slot = self.heap.len();
            self.heap.push(place);
        }
        let priority = self.priority(place);
        while slot > 0 && priority < self.priority(self.heap[(slot - 1) / 2]) {
            self.seat(slot, self.heap[(slot - 1) / 2]);
            slot = (slot - 1) / 2;
        }
        self.seat(slot, place);
    }

    /// Fills the vacant top of the heap.
    fn sink(&mut self, place: u32) {
        let priority = self.priority(place);
        let mut slot = 0;
        loop {
            let children = 2 * slot + 1..self.heap.len().min(2 * slot + 3);
            match children.map(|child| (self.priority(self.heap[child]), child)).min() {
                Some((least, child)) if least < priority => {
                    self.seat(slot, self.heap[child]);
                    slot = child;
                }
                _ => return self.seat(slot, place),
            }
        }
    }
}
