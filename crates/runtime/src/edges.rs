//! The stored transitions, as parallel lists, so that a search streams through no more memory than it reads.

use alloc::vec::Vec;
use core::ops::Range;

use crate::SetupError;
use crate::budget::reserved;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge<Action> {
    pub(crate) target: u32,
    /// At least 1, so that the distance to a goal falls strictly along a plan.
    pub(crate) cost: u32,
    /// `None` on the loop that is given to a dead end.
    pub(crate) action: Option<Action>,
}

pub(crate) struct Edges<Action> {
    targets: Vec<u32>,
    actions: Vec<Option<Action>>,
    /// It stops at the last edge that costs more than 1.
    costs: Vec<u32>,
    room: usize,
}

impl<Action: Copy + Ord> Edges<Action> {
    pub(crate) fn new(room: usize) -> Result<Self, SetupError> {
        Ok(Self { targets: reserved(room)?, actions: reserved(room)?, costs: reserved(room)?, room })
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.actions.len()
    }

    #[inline]
    pub(crate) fn get(&self, edge: u32) -> Edge<Action> {
        Edge {
            target: self.target(edge),
            cost: self.cost(edge),
            action: self.actions.get(edge as usize).copied().flatten(),
        }
    }

    #[inline]
    pub(crate) fn target(&self, edge: u32) -> u32 {
        self.targets[edge as usize]
    }

    #[inline]
    pub(crate) fn cost(&self, edge: u32) -> u32 {
        self.costs.get(edge as usize).copied().unwrap_or(1)
    }

    pub(crate) fn targets(&self) -> &[u32] {
        &self.targets
    }

    /// Moves `edges` down, so that they start at `start`.
    pub(crate) fn move_down(&mut self, edges: Range<usize>, start: usize) {
        self.targets.copy_within(edges.clone(), start);
        self.actions.copy_within(edges.clone(), start);
        for (to, from) in (start..self.costs.len()).zip(edges) {
            self.costs[to] = self.costs.get(from).copied().unwrap_or(1);
        }
    }

    /// Sets the cost of an edge that is yet to be added, after any earlier ones.
    pub(crate) fn set_cost_ahead(&mut self, edge: usize, cost: u32) {
        if edge < self.room {
            self.costs.resize(edge, 1);
            self.costs.push(cost);
        }
    }

    /// Adds edges with these actions, and returns the list to add their targets to. `None` if there is no room.
    #[inline(always)]
    pub(crate) fn add(&mut self, actions: impl ExactSizeIterator<Item = Option<Action>>) -> Option<&mut Vec<u32>> {
        if actions.len() > self.room - self.len() {
            return None;
        }
        self.actions.extend(actions);
        Some(&mut self.targets)
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.targets.truncate(count);
        self.actions.truncate(count);
        self.costs.truncate(count);
    }

    /// A merge sort in place. The library's stable sort allocates, and an unstable one would reorder outcomes.
    pub(crate) fn sort_by_action(&mut self, Range { start, end }: Range<usize>) {
        if end - start > 1 {
            let middle = start.midpoint(end);
            self.sort_by_action(start..middle);
            self.sort_by_action(middle..end);
            self.merge(start, middle, end);
        }
    }

    /// Merges two sorted runs: halves the longer, and swaps the two pieces that are out of place.
    fn merge(&mut self, start: usize, middle: usize, end: usize) {
        let left = &self.actions[start..middle];
        let right = &self.actions[middle..end];
        if left.last().zip(right.first()).is_none_or(|(last, first)| last <= first) {
            return;
        }
        let (kept, moved) = if left.len() > right.len() {
            (left.len() / 2, right.partition_point(|&action| action < left[left.len() / 2]))
        } else {
            let moved = right.len().div_ceil(2);
            (left.partition_point(|&action| action <= right[moved - 1]), moved)
        };
        let swapped = start + kept..middle + moved;
        self.targets[swapped.clone()].rotate_right(moved);
        self.actions[swapped.clone()].rotate_right(moved);
        if self.costs.len() > swapped.start {
            self.costs.resize(self.costs.len().max(swapped.end), 1);
            self.costs[swapped.clone()].rotate_right(moved);
        }
        self.merge(start, swapped.start, swapped.start + moved);
        self.merge(swapped.start + moved, swapped.end, end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::hash;

    #[test]
    fn sorting_agrees_with_a_stable_sort() {
        for (length, actions) in (0..200).flat_map(|length| [(length, 3), (length, 40)]) {
            let draw =
                |target: u32| (Some(hash(&(target, length)) % actions), target, [1, 1, 7, 1][target as usize % 4]);
            let mut expected: Vec<_> = (0..length).map(draw).collect();
            let mut edges = Edges::new(expected.len()).unwrap();
            for &(action, target, cost) in &expected {
                if cost > 1 {
                    edges.set_cost_ahead(edges.len(), cost);
                }
                edges.add([action].into_iter()).unwrap().push(target);
            }
            edges.sort_by_action(0..expected.len());
            expected.sort_by_key(|&(action, ..)| action);
            assert!(
                (0..length).map(|edge| edges.get(edge)).map(|edge| (edge.action, edge.target, edge.cost)).eq(expected)
            );
        }
    }
}
