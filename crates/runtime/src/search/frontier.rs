//! The forward half of A* (Hart, Nilsson and Raphael), which both kinds of until share.
//!
//! States that arrive in order of priority wait in a plain line, and only the others go into a heap. With equal
//! costs and no heuristic the heap stays empty, and the search costs what a breadth-first one does. With a good
//! heuristic most states come next as soon as they are met, and those wait on a short stack.

use alloc::vec::Vec;
use core::ops::Range;

use super::sparse_map::SparseMap;
use crate::budget::reserved;
use crate::cache::Cache;
use crate::graph::NONE;
use crate::{Budget, Reason, SetupError, System};

/// After how many visits a search expands states ahead of their turn, and how many at a time.
const LONG_SEARCH: u32 = 1024;
const AHEAD: usize = 32;

const UNREACHED: u64 = u64::MAX;

const IN_LINE: u32 = u32::MAX;
const ON_STACK: u32 = u32::MAX - 1;
const CLOSED: u32 = u32::MAX - 2;

/// How many states the stack holds. The rest go into the heap.
const STACK_ROOM: usize = 256;

/// The cheapest known way from the root to a state.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) cost: u64,
    pub(super) parent: u32,
    /// The option that it starts with.
    pub(super) opening: u32,
}

impl Route {
    pub(super) const ROOT: Self = Self { cost: 0, parent: NONE, opening: NONE };
}

/// A [`Route`], unpacked so that the whole fits in 24 bytes.
struct Visit {
    cost: u64,
    parent: u32,
    opening: u32,
    estimate: u32,
    /// `IN_LINE`, `ON_STACK`, `CLOSED`, or a position in the heap.
    slot: u32,
}

/// The least goes first: by total cost, then the state nearer the target, then the one met first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Priority(u128);

impl Priority {
    const NONE: Self = Self(u128::MAX);

    #[inline]
    fn new(cost: u64, estimate: u32, place: u32) -> Self {
        Self(u128::from(cost + u64::from(estimate)) << 64 | u128::from(estimate) << 32 | u128::from(place))
    }

    #[inline]
    fn total(self) -> u64 {
        (self.0 >> 64) as u64
    }

    #[inline]
    fn place(self) -> u32 {
        self.0 as u32
    }
}

pub(super) struct Frontier {
    visits: SparseMap<Visit>,
    line: Range<u32>,
    /// The priority with which the last visit joined the line.
    last_in_line: Priority,
    /// From the greatest to the least. Like the line, it keeps a visit that has moved to the heap until its turn.
    stack: Vec<Priority>,
    heap: Vec<Priority>,
    /// The total cost of the visit that was closed last.
    last_total: u64,
    /// No visit's route costs more, so a longer one improves on none.
    highest_cost: u64,
}

impl Frontier {
    pub(super) fn new(states: usize) -> Result<Self, SetupError> {
        Ok(Self {
            visits: SparseMap::new(states)?,
            line: 0..0,
            last_in_line: Priority::default(),
            stack: reserved(STACK_ROOM.min(states))?,
            heap: reserved(states)?,
            last_total: 0,
            highest_cost: 0,
        })
    }

    pub(super) fn clear(&mut self) {
        self.visits.clear();
        self.line = 0..0;
        self.stack.clear();
        self.heap.clear();
        self.last_total = 0;
        self.highest_cost = 0;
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

    pub(super) fn states(&self, places: Range<u32>) -> &[u32] {
        &self.visits.vertices()[places.start as usize..places.end as usize]
    }

    #[inline]
    pub(super) fn route(&self, place: u32) -> Route {
        let Visit { cost, parent, opening, .. } = self.visits[place];
        Route { cost, parent, opening }
    }

    #[inline]
    pub(super) fn estimate(&self, place: u32) -> u32 {
        self.visits[place].estimate
    }

    /// The cost of a visit that has had its turn, and is not waiting for another.
    #[inline]
    pub(super) fn final_cost(&self, place: u32) -> Option<u64> {
        let visit = &self.visits[place];
        (visit.slot == CLOSED && visit.cost != UNREACHED).then_some(visit.cost)
    }

    /// Adds a state that waits for an [`offer`](Self::offer).
    pub(super) fn add_unreached(&mut self, state: u32) {
        self.visits.push(state, Visit { cost: UNREACHED, parent: NONE, opening: NONE, estimate: 0, slot: CLOSED });
    }

    /// Takes `opening` if it is cheaper, or as cheap and comes first. So the order of the offers does not matter.
    pub(super) fn offer(&mut self, place: u32, cost: u64, opening: u32) {
        let visit = &mut self.visits[place];
        if cost == visit.cost {
            visit.opening = visit.opening.min(opening);
        }
        self.relax(place, Route { cost, parent: NONE, opening });
    }

    /// Adds a state that is neither won nor lost.
    #[inline(always)]
    pub(super) fn open(&mut self, state: u32, route: Route, estimate: u32) -> u32 {
        let Route { cost, parent, opening } = route;
        self.highest_cost = self.highest_cost.max(cost);
        let place = self.visits.push(state, Visit { cost, parent, opening, estimate, slot: IN_LINE });
        let priority = Priority::new(cost, estimate, place);
        if self.line.is_empty() {
            self.line = place..place + 1;
            self.last_in_line = priority;
        } else if self.line.end == place && priority >= self.last_in_line {
            self.line.end = place + 1;
            self.last_in_line = priority;
        } else if priority.total() <= self.last_total && self.stack.len() < self.stack.capacity() {
            self.put_on_stack(priority);
        } else {
            self.sift_up(place);
        }
        place
    }

    fn put_on_stack(&mut self, priority: Priority) {
        self.visits[priority.place()].slot = ON_STACK;
        let mut position = self.stack.len();
        self.stack.push(priority);
        while position > 0 && self.stack[position - 1] < priority {
            self.stack.swap(position - 1, position);
            position -= 1;
        }
    }

    /// Whether a step out of a state that costs `cost` could be a cheaper route to any visit.
    #[inline(always)]
    pub(super) fn can_improve_after(&self, cost: u64) -> bool {
        cost + 1 < self.highest_cost
    }

    /// Takes `route` to a state that was met before, if it is cheaper.
    #[inline]
    pub(super) fn relax(&mut self, place: u32, route: Route) {
        if route.cost < self.visits[place].cost {
            let visit = &mut self.visits[place];
            visit.cost = route.cost;
            visit.parent = route.parent;
            visit.opening = route.opening;
            if visit.slot == CLOSED {
                // An inconsistent heuristic closed it early. Its successors must hear before the search may stop.
                visit.estimate = 0;
            }
            self.sift_up(place);
        }
    }

    /// The most promising open state, and the least that a plan through any open state can cost.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Option<(u32, u64)> {
        while !self.line.is_empty() && self.visits[self.line.start].slot != IN_LINE {
            self.line.start += 1;
        }
        while self.stack.last().is_some_and(|last| self.visits[last.place()].slot != ON_STACK) {
            self.stack.pop();
        }
        let mut first = self.line.clone().next().map_or(Priority::NONE, |place| self.priority(place));
        if let Some(&stacked) = self.stack.last() {
            first = first.min(stacked);
        }
        if let Some(&heaped) = self.heap.first() {
            first = first.min(heaped);
        }
        (first.place() != NONE).then(|| (first.place(), first.total()))
    }

    /// Expands the state at `place`, which [`Self::peek`] gave.
    #[inline(always)]
    pub(super) fn expand<S: System>(
        &self,
        place: u32,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<Range<u32>, Reason> {
        let state = self.state(place);
        if let Some(edges) = cache.graph.span(state) {
            return Ok(edges);
        }
        if place >= LONG_SEARCH && self.heap.is_empty() && self.stack.is_empty() {
            self.expand_ahead(cache, budget);
        }
        cache.expand(state, budget)
    }

    /// A long breadth-first search expands the next few in line at once, since their successors are looked up faster
    /// together. That wastes a few expansions at most, at its end.
    #[inline(never)]
    fn expand_ahead<S: System>(&self, cache: &mut Cache<S>, budget: &mut Budget) {
        let mut states = [NONE; AHEAD];
        let mut count = 0;
        for state in self.line.clone().take(AHEAD).map(|place| self.state(place)) {
            states[count] = state;
            count += usize::from(cache.graph.span(state).is_none());
        }
        // The fault may lie with a state that is never needed. If not, it shows again in that state's turn.
        cache.graph.expand(&mut cache.system, &states[..count], budget).ok();
    }

    /// Closes the state that [`Self::peek`] gave.
    #[inline]
    pub(super) fn close(&mut self, place: u32) {
        self.last_total = self.priority(place).total();
        match core::mem::replace(&mut self.visits[place].slot, CLOSED) {
            IN_LINE => self.line.start += 1,
            ON_STACK => _ = self.stack.pop(),
            _ => {
                if let Some(last) = self.heap.pop().filter(|last| last.place() != place) {
                    self.sift_down(last);
                }
            }
        }
    }

    #[inline]
    fn priority(&self, place: u32) -> Priority {
        let visit = &self.visits[place];
        Priority::new(visit.cost, visit.estimate, place)
    }

    #[inline]
    fn put_in_heap(&mut self, slot: usize, priority: Priority) {
        self.heap[slot] = priority;
        self.visits[priority.place()].slot = slot as u32;
    }

    /// Moves a visit up the heap, from the bottom if it is not there yet.
    fn sift_up(&mut self, place: u32) {
        let priority = self.priority(place);
        let mut slot = self.visits[place].slot as usize;
        if slot >= CLOSED as usize {
            slot = self.heap.len();
            self.heap.push(priority);
        }
        while slot > 0 && priority < self.heap[(slot - 1) / 2] {
            self.put_in_heap(slot, self.heap[(slot - 1) / 2]);
            slot = (slot - 1) / 2;
        }
        self.put_in_heap(slot, priority);
    }

    /// Fills the vacant top of the heap.
    fn sift_down(&mut self, priority: Priority) {
        let mut slot = 0;
        while let Some(&left) = self.heap.get(2 * slot + 1) {
            let child = 2 * slot + 1 + usize::from(self.heap.get(2 * slot + 2).is_some_and(|&right| right < left));
            if priority < self.heap[child] {
                break;
            }
            self.put_in_heap(slot, self.heap[child]);
            slot = child;
        }
        self.put_in_heap(slot, priority);
    }
}
