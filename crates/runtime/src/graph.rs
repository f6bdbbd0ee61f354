//! The explored part of a system: states numbered as they are met, and the transitions of those expanded.
//!
//! Nothing here allocates after `new`. The transitions of a state are adjacent and sorted by action, so an action's
//! outcomes are a range. No number depends on a hash.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::ops::Range;

use crate::budget::{filled, reserved};
use crate::{Capacity, Reason, SetupError, System};

/// Stands for no state, edge or list entry.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge<Action> {
    pub(crate) target: u32,
    /// At least 1, so that the distance to a goal falls strictly along a plan.
    pub(crate) cost: u32,
    /// `None` on the loop that is given to a dead end.
    pub(crate) action: Option<Action>,
}

pub(crate) struct Graph<State, Action> {
    states: Vec<State>,
    /// Each state's first edge and the one after its last; `NONE` until it is expanded.
    spans: Vec<(u32, u32)>,
    edges: Vec<Edge<Action>>,
    /// Open addressing. 0 is empty; otherwise a state's number plus 1, with hash bits above `slots.len()`.
    slots: Vec<u32>,
    capacity: Capacity,
}

/// Takes the transitions out of one state. See [`System::successors`].
pub struct Successors<'a, State, Action> {
    graph: &'a mut Graph<State, Action>,
    failure: Option<Reason>,
}

impl<State: Eq + Hash, Action> Successors<'_, State, Action> {
    /// Adds `next` as an outcome of `action`, at a cost of 1.
    #[inline]
    pub fn add(&mut self, action: Action, next: State) {
        self.add_with_cost(action, next, 1);
    }

    /// Adds `next` as an outcome of `action`. Nothing is free: a cost of 0 counts as 1.
    #[inline]
    pub fn add_with_cost(&mut self, action: Action, next: State, cost: u32) {
        let added = self.graph.number(next).and_then(|target| self.graph.connect(target, cost.max(1), Some(action)));
        if added.is_none() {
            self.failure = Some(Reason::Memory);
        }
    }

    /// Says that this state's successors cannot be told now. A search that expands it answers unknown.
    pub fn unloaded(&mut self) {
        self.failure = Some(Reason::Unloaded);
    }

    /// Whether further transitions would be thrown away. A system with very many can stop early.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }
}

impl<State: Eq + Hash, Action> Graph<State, Action> {
    pub(crate) fn new(capacity: Capacity) -> Result<Self, SetupError> {
        if capacity.states > 1 << 30 || capacity.transitions >= NONE as usize {
            return Err(SetupError::OutOfMemory);
        }
        Ok(Self {
            states: reserved(capacity.states)?,
            spans: reserved(capacity.states)?,
            edges: reserved(capacity.transitions)?,
            slots: filled(0, (2 * capacity.states).next_power_of_two())?,
            capacity,
        })
    }

    pub(crate) fn capacity(&self) -> Capacity {
        self.capacity
    }

    pub(crate) fn states(&self) -> &[State] {
        &self.states
    }

    /// The state's number, or `None` if it is new and there is no room.
    #[inline]
    pub(crate) fn number(&mut self, state: State) -> Option<u32> {
        let mask = self.slots.len() - 1;
        let hash = hash(&state);
        let tag = (hash >> 32) as u32 & !(mask as u32);
        let mut place = hash as usize & mask;
        while self.slots[place] != 0 {
            let id = (self.slots[place] ^ tag).wrapping_sub(1);
            if self.states.get(id as usize) == Some(&state) {
                return Some(id);
            }
            place = (place + 1) & mask;
        }
        if self.states.len() == self.capacity.states {
            return None;
        }
        let id = self.states.len() as u32;
        self.slots[place] = tag | (id + 1);
        self.states.push(state);
        self.spans.push((NONE, NONE));
        Some(id)
    }

    #[inline]
    fn connect(&mut self, target: u32, cost: u32, action: Option<Action>) -> Option<()> {
        (self.edges.len() < self.capacity.transitions).then(|| self.edges.push(Edge { target, cost, action }))
    }

    /// Forgets everything, in time that follows what was stored and not the capacity.
    pub(crate) fn clear(&mut self) {
        let mask = self.slots.len() - 1;
        if self.states.len() > mask / 32 {
            self.slots.fill(0);
        } else {
            // A state lies in the run of slots that starts at its hash, and runs are only ever emptied to their end.
            for state in &self.states {
                let mut place = hash(state) as usize & mask;
                while core::mem::take(&mut self.slots[place]) != 0 {
                    place = (place + 1) & mask;
                }
            }
        }
        self.states.clear();
        self.spans.clear();
        self.edges.clear();
    }
}

impl<State: Clone + Eq + Hash, Action: Copy + Ord> Graph<State, Action> {
    /// The state's edges, if it has been expanded.
    #[inline]
    pub(crate) fn span(&self, state: u32) -> Option<Range<u32>> {
        let (start, end) = self.spans[state as usize];
        (start != NONE).then_some(start..end)
    }

    #[inline]
    pub(crate) fn edge(&self, edge: u32) -> Edge<Action> {
        self.edges[edge as usize]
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

    /// Splits a state's edges into the NPC's options. See [`Self::outcomes`].
    pub(crate) fn options(&self, mut span: Range<u32>, forced: bool) -> impl Iterator<Item = Range<u32>> {
        core::iter::from_fn(move || {
            let option = (!span.is_empty()).then(|| self.outcomes(span.start, span.end, forced))?;
            span.start = option.end;
            Some(option)
        })
    }

    /// Asks the system for the state's transitions. On failure the state stays unexpanded.
    #[inline]
    pub(crate) fn expand<S>(&mut self, system: &mut S, state: u32, loops: bool) -> Result<Range<u32>, Reason>
    where
        S: System<State = State, Action = Action>,
    {
        let start = self.edges.len();
        let from = self.states[state as usize].clone();
        let mut out = Successors { graph: self, failure: None };
        system.successors(&from, &mut out);
        let mut failure = out.failure;
        if failure.is_none() && loops && self.edges.len() == start && self.connect(state, 1, None).is_none() {
            failure = Some(Reason::Memory);
        }
        if let Some(reason) = failure {
            self.edges.truncate(start);
            return Err(reason);
        }
        if !self.edges[start..].is_sorted_by_key(|edge| edge.action) {
            sort_by_action(&mut self.edges[start..]);
        }
        let span = start as u32..self.edges.len() as u32;
        self.spans[state as usize] = (span.start, span.end);
        Ok(span)
    }
}

/// A merge sort in place. The library's stable sort allocates, and an unstable one would reorder an action's outcomes.
fn sort_by_action<Action: Ord>(edges: &mut [Edge<Action>]) {
    let middle = edges.len() / 2;
    if middle > 0 {
        sort_by_action(&mut edges[..middle]);
        sort_by_action(&mut edges[middle..]);
        merge(edges, middle);
    }
}

/// Merges the sorted runs on either side of `middle`: halves the longer, and swaps the two pieces that are out of place.
fn merge<Action: Ord>(edges: &mut [Edge<Action>], middle: usize) {
    let (left, right) = edges.split_at(middle);
    if left.last().zip(right.first()).is_none_or(|(last, first)| last.action <= first.action) {
        return;
    }
    let (kept, moved) = if left.len() > right.len() {
        (middle / 2, right.partition_point(|edge| edge.action < left[middle / 2].action))
    } else {
        let moved = right.len().div_ceil(2);
        (left.partition_point(|edge| edge.action <= right[moved - 1].action), moved)
    };
    edges[kept..middle + moved].rotate_right(moved);
    let (low, high) = edges.split_at_mut(kept + moved);
    merge(low, kept);
    merge(high, middle - kept);
}

#[inline]
pub(crate) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = FoldHasher(0x243f_6a88_85a3_08d3);
    value.hash(&mut hasher);
    hasher.finish()
}

/// One folded multiplication a word, so that both halves of the hash depend on every bit of the state.
struct FoldHasher(u64);

impl Hasher for FoldHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_by_action_keeps_each_actions_outcomes_in_order() {
        for (length, actions) in (0..200).flat_map(|length| [(length, 3), (length, 40)]) {
            let edge = |target| Edge { target, cost: 1, action: Some(hash(&(length, target)) % actions) };
            let mut edges: Vec<_> = (0..length).map(edge).collect();
            sort_by_action(&mut edges);
            assert!(edges.is_sorted_by(|left, right| (left.action, left.target) < (right.action, right.target)));
        }
    }
}
