//! The stored edges by their targets, for the searches that run backwards.
//!
//! The index is brought up to date only when one of them needs it, so a solver that runs none never touches it.

use alloc::vec::Vec;
use core::ops::Range;

use crate::budget::{afford, reserved};
use crate::graph::NONE;
use crate::{Budget, Capacity, Reason, SetupError};

/// How many entries are made ready for one unit of work.
const ENTRIES_FOR_A_UNIT: usize = 32;

/// An edge, seen from its target.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) source: u32,
    /// The next edge with the same target, or `NONE`.
    pub(crate) next: u32,
}

const UNLISTED: Arrival = Arrival { source: NONE, next: NONE };

/// An edge that a change has replaced stays listed, so a reader checks that it still leaves its source.
pub(crate) struct Predecessors {
    /// For each state, the first edge of its list.
    firsts: Vec<u32>,
    arrivals: Vec<Arrival>,
    /// The edges of the states below this are listed, but for those of `late`, which were expanded afterwards.
    scanned: u32,
    late: Vec<u32>,
}

impl Predecessors {
    pub(crate) fn new(capacity: Capacity) -> Result<Self, SetupError> {
        Ok(Self {
            firsts: reserved(capacity.states)?,
            arrivals: reserved(capacity.transitions)?,
            scanned: 0,
            late: reserved(capacity.states)?,
        })
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.firsts.clear();
        self.arrivals.clear();
        self.scanned = 0;
        self.late.clear();
    }

    #[inline]
    pub(crate) fn first(&self, state: u32) -> u32 {
        self.firsts.get(state as usize).copied().unwrap_or(NONE)
    }

    #[inline]
    pub(crate) fn arrival(&self, edge: u32) -> Arrival {
        self.arrivals[edge as usize]
    }

    #[inline]
    pub(crate) fn note_expanded(&mut self, state: u32) {
        if state >= self.scanned {
            return;
        }
        if self.late.len() < self.late.capacity() {
            self.late.push(state);
        } else {
            // Changes have had the same states expanded again and again. A new scan finds them all.
            self.late.clear();
            self.scanned = 0;
        }
    }

    /// Lists the edges that are not listed yet. `spans` gives each state's, and `targets` where they lead.
    pub(crate) fn update(&mut self, spans: &[(u32, u32)], targets: &[u32], budget: &mut Budget) -> Result<(), Reason> {
        while (self.scanned as usize) < spans.len() || !self.late.is_empty() {
            afford(budget)?;
            budget.spend(1);
            if self.firsts.len() < spans.len() {
                self.firsts.resize(spans.len().min(self.firsts.len() + ENTRIES_FOR_A_UNIT), NONE);
            } else if self.arrivals.len() < targets.len() {
                self.arrivals.resize(targets.len().min(self.arrivals.len() + ENTRIES_FOR_A_UNIT), UNLISTED);
            } else {
                let source = self.late.pop().unwrap_or_else(|| {
                    self.scanned += 1;
                    self.scanned - 1
                });
                let (start, end) = spans[source as usize];
                budget.spend((start..end).len().saturating_sub(1));
                self.list(source, start..end, targets);
            }
        }
        Ok(())
    }

    fn list(&mut self, source: u32, edges: Range<u32>, targets: &[u32]) {
        for edge in edges {
            // Listing an edge twice would close its list into a cycle.
            if self.arrivals[edge as usize].source == NONE {
                let next = core::mem::replace(&mut self.firsts[targets[edge as usize] as usize], edge);
                self.arrivals[edge as usize] = Arrival { source, next };
            }
        }
    }

    /// Empties the index, and uses its memory to give the states that have edges in the order of those.
    pub(crate) fn drain_by_first_edge(
        &mut self,
        spans: &[(u32, u32)],
        edges: usize,
    ) -> impl Iterator<Item = u32> + use<'_> {
        self.clear();
        self.arrivals.resize(edges, UNLISTED);
        for (state, &(start, end)) in (0..).zip(spans) {
            if start < end {
                self.arrivals[start as usize].source = state;
            }
        }
        self.arrivals.drain(..).map(|arrival| arrival.source).filter(|&source| source != NONE)
    }
}
