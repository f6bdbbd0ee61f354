//! The explored part of a system: states numbered as they are met, and the transitions of those expanded.
//!
//! Nothing here allocates after `new`. The transitions of a state are adjacent and sorted by action, so an action's
//! outcomes are a range.

use alloc::vec::Vec;
use core::hash::Hash;
use core::ops::Range;

use crate::budget::reserved;
use crate::edges::{Edge, Edges};
use crate::numbering::Numbering;
use crate::predecessors::{Arrival, Predecessors};
use crate::{Budget, Capacity, Reason, SetupError, System};

/// Stands for no state, edge or list entry.
pub(crate) const NONE: u32 = u32::MAX;

const UNEXPANDED: (u32, u32) = (NONE, NONE);

/// The most edges that one state can have, as a choice among them shares its word in the cache with a mark.
const MOST_EDGES: usize = (1 << 30) - 2;

/// How many successors are looked up together.
const BATCH: usize = 256;

pub(crate) struct Graph<State, Action> {
    numbering: Numbering<State>,
    /// Each state's first edge and the one after its last; `NONE` until it is expanded.
    spans: Vec<(u32, u32)>,
    edges: Edges<Action>,
    /// How many of the edges changes have replaced.
    gaps: usize,
    predecessors: Predecessors,
    /// The transitions that follow `edges`, until their targets are numbered.
    batch: Vec<(Action, State)>,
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
        if self.graph.batch.len() == self.graph.batch.capacity() && self.graph.add_batch().is_none() {
            self.failure = Some(Reason::Memory);
            return;
        }
        if cost > 1 {
            self.graph.edges.set_cost_ahead(self.graph.edge_count(), cost);
        }
        self.graph.batch.push((action, next));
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
            numbering: Numbering::new(capacity.states)?,
            spans: reserved(capacity.states)?,
            edges: Edges::new(capacity.transitions)?,
            gaps: 0,
            predecessors: Predecessors::new(capacity)?,
            batch: reserved(BATCH)?,
            capacity,
            loops,
            expanded: 0,
        })
    }

    pub(crate) fn capacity(&self) -> Capacity {
        self.capacity
    }

    #[inline]
    pub(crate) fn states(&self) -> &[State] {
        self.numbering.states()
    }

    /// The state's number, or `None` if it is new and there is no room.
    #[inline]
    pub(crate) fn number(&mut self, state: State) -> Option<u32> {
        let number = self.numbering.number(state)?;
        if number as usize == self.spans.len() {
            self.spans.push(UNEXPANDED);
        }
        Some(number)
    }

    /// The state's number, if it has one.
    pub(crate) fn find(&self, state: &State) -> Option<u32> {
        self.numbering.find(state)
    }

    /// How many edges there are, with those in the batch.
    #[inline]
    fn edge_count(&self) -> usize {
        self.edges.len() + self.batch.len()
    }

    /// Makes edges of the batch. `None` if there is no room, and then the caller must take back the last edges.
    #[inline(never)]
    fn add_batch(&mut self) -> Option<()> {
        let targets = self.edges.add(self.batch.iter().map(|&(action, _)| Some(action)))?;
        let added = self.numbering.number_all(&mut self.batch, targets);
        self.spans.resize(self.numbering.states().len(), UNEXPANDED);
        added
    }

    /// Forgets everything, in constant time.
    pub(crate) fn clear(&mut self) {
        self.numbering.clear();
        self.spans.clear();
        self.edges.truncate(0);
        self.gaps = 0;
        self.predecessors.clear();
    }

    /// Makes a state unexpanded again. Its edges stay as a gap until [`Self::compact`].
    pub(crate) fn forget_edges(&mut self, state: u32) {
        let (start, end) = core::mem::replace(&mut self.spans[state as usize], UNEXPANDED);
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
        self.predecessors.update(&self.spans, self.edges.targets(), budget)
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
    pub(crate) fn target(&self, edge: u32) -> u32 {
        self.edges.target(edge)
    }

    #[inline]
    pub(crate) fn cost(&self, edge: u32) -> u32 {
        self.edges.cost(edge)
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
        result.and_then(|()| self.add_batch().ok_or(Reason::Memory)).inspect_err(|_| {
            self.batch.clear();
            self.edges.truncate(start);
            for &state in states {
                self.spans[state as usize] = UNEXPANDED;
            }
        })
    }

    /// Adds one state's edges, and returns the work that this took. Their targets may still be in the batch.
    #[inline]
    fn generate<S>(&mut self, system: &mut S, state: u32) -> Result<usize, Reason>
    where
        S: System<State = State, Action = Action>,
    {
        let start = self.edge_count();
        let from = self.states()[state as usize].clone();
        self.expanded += 1;
        let mut out = Successors { graph: self, failure: None, last_action: None, is_sorted: true, extra_work: 0 };
        system.successors(&from, &mut out);
        let Successors { failure, is_sorted, extra_work, .. } = out;
        if let Some(reason) = failure {
            return Err(reason);
        }
        if self.edge_count() - start > MOST_EDGES {
            return Err(Reason::Memory);
        }
        if self.edge_count() == start && self.loops {
            self.add_batch().and_then(|()| self.edges.add([None].into_iter())).ok_or(Reason::Memory)?.push(state);
        } else if !is_sorted {
            self.add_batch().ok_or(Reason::Memory)?;
            self.edges.sort_by_action(start..self.edges.len());
        }
        self.spans[state as usize] = (start as u32, self.edge_count() as u32);
        self.predecessors.note_expanded(state);
        Ok((self.edge_count() - start).saturating_add(extra_work))
    }
}
