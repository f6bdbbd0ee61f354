//! The explored part of a system: states numbered as they are met, and the transitions of those expanded.
//!
//! Nothing here allocates after `new`. The transitions of a state are adjacent and sorted by action, so an action's
//! outcomes are a range. No number depends on a hash.

use alloc::vec::Vec;
use core::hash::Hash;
use core::ops::Range;

use crate::budget::{filled, reserved};
use crate::edges::{Edge, Edges};
use crate::hash::hash;
use crate::predecessors::{Arrival, Predecessors};
use crate::{Budget, Capacity, Reason, SetupError, System};

/// Stands for no state, edge or list entry.
pub(crate) const NONE: u32 = u32::MAX;

/// The most edges that one state can have, as a choice among them shares its word in the cache with a mark.
const MOST_EDGES: usize = (1 << 30) - 2;

/// How many successors are looked up together.
const BATCH: usize = 128;

/// The step between probes. Neighbouring states that collide together stay together; it is odd so that
/// it reaches every slot.
const STRIDE: usize = 17;

pub(crate) struct Graph<State, Action> {
    states: Vec<State>,
    /// Each state's first edge and the one after its last; `NONE` until it is expanded.
    spans: Vec<(u32, u32)>,
    edges: Edges<Action>,
    /// How many of the edges changes have replaced.
    gaps: usize,
    predecessors: Predecessors,
    /// Open addressing. A slot holds a state's number plus `first_serial`, and is empty if it holds less. So raising
    /// that empties them all.
    slots: Vec<u32>,
    first_serial: u32,
    /// The targets of the last edges, with their hashes, until they are numbered.
    batch: Vec<(State, u64)>,
    capacity: Capacity,
    /// Whether a dead end is given a loop.
    loops: bool,
    /// How many times the system has been asked for successors.
    pub(crate) expanded: u64,
}

/// Takes the transitions out of one state. See [`System::successors`].
pub struct Successors<'a, State, Action> {
    graph: &'a mut Graph<State, Action>,
    failure: Option<Reason>,
    last_action: Option<Action>,
    is_sorted: bool,
    /// Work that the system has done beside listing transitions, in the budget's units.
    extra_work: usize,
}

impl<State: Eq + Hash, Action: Copy + Ord> Successors<'_, State, Action> {
    /// Adds `next` as an outcome of `action`, at a cost of 1.
    #[inline]
    pub fn add(&mut self, action: Action, next: State) {
        self.add_with_cost(action, next, 1);
    }

    /// Adds `next` as an outcome of `action`. Nothing is free: a cost of 0 counts as 1.
    #[inline]
    pub fn add_with_cost(&mut self, action: Action, next: State, cost: u32) {
        self.is_sorted &= self.last_action.replace(action) <= Some(action);
        if self.graph.connect_later(next, cost, action).is_none() {
            self.failure = Some(Reason::Memory);
        }
    }

    /// Says that this state's successors cannot be told now. A search that expands it answers unknown.
    pub fn unloaded(&mut self) {
        self.failure = Some(Reason::Unloaded);
    }

    /// Takes `units` from the budget, for work of the system's own, such as a costly [`System::estimate`].
    pub fn charge(&mut self, units: u32) {
        self.extra_work = self.extra_work.saturating_add(units as usize);
    }

    /// Whether further transitions would be thrown away. A system with very many can stop early.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }
}

impl<State: Eq + Hash, Action: Copy + Ord> Graph<State, Action> {
    pub(crate) fn new(capacity: Capacity, loops: bool) -> Result<Self, SetupError> {
        if capacity.states > 1 << 29 || capacity.transitions >= NONE as usize {
            return Err(SetupError::OutOfMemory);
        }
        Ok(Self {
            states: reserved(capacity.states)?,
            spans: reserved(capacity.states)?,
            edges: Edges::new(capacity.transitions)?,
            gaps: 0,
            predecessors: Predecessors::new(capacity)?,
            first_serial: 1,
            slots: filled(0, (3 * capacity.states).next_power_of_two())?,
            batch: reserved(BATCH)?,
            capacity,
            loops,
            expanded: 0,
        })
    }

    pub(crate) fn capacity(&self) -> Capacity {
        self.capacity
    }

    pub(crate) fn states(&self) -> &[State] {
        &self.states
    }

    /// The state's number, or `None` if it is new and there is no room.
    pub(crate) fn number(&mut self, state: State) -> Option<u32> {
        let hash = hash(&state);
        self.number_hashed(state, hash)
    }

    /// The state's number, if it has one.
    pub(crate) fn find(&self, state: &State) -> Option<u32> {
        self.probe(state, hash(state)).ok()
    }

    /// The state's number, or else the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, state: &State, hash: u64) -> Result<u32, usize> {
        let mask = self.slots.len() - 1;
        let mut place = hash as usize & mask;
        loop {
            // An empty slot wraps round to a number that no state has.
            let id = self.slots[place].wrapping_sub(self.first_serial);
            match self.states.get(id as usize) {
                Some(stored) if stored == state => return Ok(id),
                Some(_) => place = (place + STRIDE) & mask,
                None => return Err(place),
            }
        }
    }

    #[inline(always)]
    fn number_hashed(&mut self, state: State, hash: u64) -> Option<u32> {
        let place = match self.probe(&state, hash) {
            Ok(id) => return Some(id),
            Err(place) => place,
        };
        if self.states.len() == self.capacity.states {
            return None;
        }
        let id = self.states.len() as u32;
        self.slots[place] = self.first_serial + id;
        self.states.push(state);
        self.spans.push((NONE, NONE));
        Some(id)
    }

    #[inline(always)]
    fn connect_later(&mut self, target: State, cost: u32, action: Action) -> Option<()> {
        self.edges.begin(Some(action), cost)?;
        let hash = hash(&target);
        self.batch.push((target, hash));
        if self.batch.len() == BATCH { self.number_batch() } else { Some(()) }
    }

    #[inline(never)]
    fn number_batch(&mut self) -> Option<()> {
        // A large search mostly waits for slots to come from memory. Reading them all first makes the waits overlap.
        let mask = self.slots.len() - 1;
        core::hint::black_box(self.batch.iter().fold(0, |all, &(_, hash)| all | self.slots[hash as usize & mask]));
        let mut batch = core::mem::take(&mut self.batch);
        let numbered = batch.drain(..).try_for_each(|(state, hash)| {
            let target = self.number_hashed(state, hash)?;
            self.edges.complete(target);
            Some(())
        });
        self.batch = batch;
        numbered
    }

    /// Forgets everything. The slots are wiped only when the serial numbers run out, once in billions of states.
    pub(crate) fn clear(&mut self) {
        self.first_serial += self.states.len() as u32;
        if self.first_serial.checked_add(self.capacity.states as u32).is_none() {
            self.slots.fill(0);
            self.first_serial = 1;
        }
        self.states.clear();
        self.spans.clear();
        self.edges.truncate(0);
        self.gaps = 0;
        self.predecessors.clear();
    }

    /// Makes a state unexpanded again. Its edges stay as a gap until [`Self::compact`].
    pub(crate) fn forget_edges(&mut self, state: u32) {
        let (start, end) = core::mem::replace(&mut self.spans[state as usize], (NONE, NONE));
        self.gaps += (end - start) as usize;
    }

    /// Closes the gaps, which renumbers the edges. Returns whether there were any.
    pub(crate) fn compact(&mut self) -> bool {
        if core::mem::take(&mut self.gaps) == 0 {
            return false;
        }
        let mut kept = 0;
        for state in self.predecessors.drain_by_first_edge(&self.spans, self.edges.len()) {
            let (start, end) = self.spans[state as usize];
            self.edges.move_down(start as usize..end as usize, kept as usize);
            self.spans[state as usize] = (kept, kept + (end - start));
            kept += end - start;
        }
        self.edges.truncate(kept as usize);
        // The empty span of a dead end may lie past the end now.
        for span in self.spans.iter_mut().filter(|(start, end)| start == end && *start != NONE) {
            *span = (0, 0);
        }
        true
    }

    /// Readies [`Self::first_arrival`] for all the edges so far.
    pub(crate) fn index_predecessors(&mut self, budget: &mut Budget) -> Result<(), Reason> {
        self.predecessors.update(&self.spans, self.edges.all_targets(), budget)
    }

    /// The first edge that leads to `state`, or `NONE`. [`Self::arrival`] gives the next.
    #[inline]
    pub(crate) fn first_arrival(&self, state: u32) -> u32 {
        self.predecessors.first(state)
    }

    #[inline]
    pub(crate) fn arrival(&self, edge: u32) -> Arrival {
        self.predecessors.arrival(edge)
    }

    /// Whether `edge` is one of the edges of `state`, and has not been replaced.
    #[inline]
    pub(crate) fn leaves(&self, edge: u32, state: u32) -> bool {
        let (start, end) = self.spans[state as usize];
        (start..end).contains(&edge)
    }
}

impl<State: Clone + Eq + Hash, Action: Copy + Ord> Graph<State, Action> {
    /// The state's edges, if it has been expanded.
    #[inline]
    pub(crate) fn span(&self, state: u32) -> Option<Range<u32>> {
        let (start, end) = self.spans[state as usize];
        (start != NONE).then_some(start..end)
    }

    /// The first edge of an expanded state.
    #[inline]
    pub(crate) fn first_edge(&self, state: u32) -> u32 {
        self.spans[state as usize].0
    }

    /// The first of the cheapest edges from `source` to `target`.
    pub(crate) fn cheapest_edge(&self, source: u32, target: u32) -> u32 {
        let edges = self.span(source).unwrap_or_default().filter(|&edge| self.edge(edge).target == target);
        edges.min_by_key(|&edge| self.edge(edge).cost).unwrap_or(NONE)
    }

    #[inline]
    pub(crate) fn edge(&self, edge: u32) -> Edge<Action> {
        self.edges.get(edge)
    }

    #[inline]
    pub(crate) fn targets(&self, edges: Range<u32>) -> &[u32] {
        self.edges.targets(edges)
    }

    /// The edges from `first` on that the world chooses among: all of its action if `forced`, else itself alone.
    #[inline]
    pub(crate) fn outcomes(&self, first: u32, end: u32, forced: bool) -> Range<u32> {
        let action = self.edge(first).action;
        first..(first + 1..end).find(|&edge| !forced || self.edge(edge).action != action).unwrap_or(end)
    }

    /// The outcomes of the option that starts at `first`, an edge of `state`.
    pub(crate) fn option(&self, state: u32, first: u32, forced: bool) -> Range<u32> {
        self.outcomes(first, self.spans[state as usize].1, forced)
    }

    /// The outcomes of the option that `edge`, an edge of `state`, is any one of.
    pub(crate) fn option_around(&self, state: u32, edge: u32, forced: bool) -> Range<u32> {
        let is_sibling = |&other: &u32| forced && self.edge(other).action == self.edge(edge).action;
        let first = (self.first_edge(state)..edge).rev().take_while(is_sibling).last().unwrap_or(edge);
        self.option(state, first, forced)
    }

    /// Splits a state's edges into the NPC's options. See [`Self::outcomes`].
    pub(crate) fn options(&self, mut span: Range<u32>, forced: bool) -> impl Iterator<Item = Range<u32>> {
        core::iter::from_fn(move || {
            let option = (!span.is_empty()).then(|| self.outcomes(span.start, span.end, forced))?;
            span.start = option.end;
            Some(option)
        })
    }

    /// Asks the system for the transitions of unexpanded `states`: the first, and more while the budget lasts.
    /// On failure they all stay unexpanded.
    pub(crate) fn expand<S>(&mut self, system: &mut S, states: &[u32], budget: &mut Budget) -> Result<(), Reason>
    where
        S: System<State = State, Action = Action>,
    {
        let start = self.edges.len();
        let mut result = Ok(());
        for &state in states {
            result = self.generate(system, state).map(|count| budget.spend(count));
            if result.is_err() || budget.is_spent() {
                break;
            }
        }
        result.and_then(|()| self.number_batch().ok_or(Reason::Memory)).inspect_err(|_| {
            self.batch.clear();
            self.edges.truncate(start);
            for &state in states {
                self.spans[state as usize] = (NONE, NONE);
            }
        })
    }

    /// Adds one state's edges, and returns the work that this took. Their targets may still be in the batch.
    #[inline]
    fn generate<S>(&mut self, system: &mut S, state: u32) -> Result<usize, Reason>
    where
        S: System<State = State, Action = Action>,
    {
        let start = self.edges.len();
        let from = self.states[state as usize].clone();
        self.expanded += 1;
        let mut out = Successors { graph: self, failure: None, last_action: None, is_sorted: true, extra_work: 0 };
        system.successors(&from, &mut out);
        let Successors { failure, is_sorted, extra_work, .. } = out;
        if let Some(reason) = failure {
            return Err(reason);
        }
        if self.edges.len() - start > MOST_EDGES {
            return Err(Reason::Memory);
        }
        if self.edges.len() == start && self.loops {
            self.number_batch().and_then(|()| self.edges.begin(None, 1)).ok_or(Reason::Memory)?;
            self.edges.complete(state);
        } else if !is_sorted {
            self.number_batch().ok_or(Reason::Memory)?;
            self.edges.sort_by_action(start..self.edges.len());
        }
        self.spans[state as usize] = (start as u32, self.edges.len() as u32);
        self.predecessors.note_expanded(state);
        Ok((self.edges.len() - start).saturating_add(extra_work))
    }
}
