//! What the explorer found of a system.

use super::{Fidelity, StateTable};
use crate::bits::Bits;
use crate::compile::Watch;
use crate::ctl::{MustSteps, Path};
use crate::graph::Graph;
use crate::{Limit, Verdict};

pub(crate) struct Exploration {
    pub(crate) states: StateTable,
    /// The search began with the first this many.
    pub(crate) initial: usize,
    /// The first this many have all their edges. Unless that is all of them, the others lack some or all.
    pub(crate) expanded: usize,
    pub(crate) graph: Graph,
    /// Whether every reachable state has all its edges.
    pub(crate) is_complete: bool,
    /// What ended the search. One that is incomplete without a limit had seen all that it was looking for.
    pub(crate) limit: Option<Limit>,
    pub(crate) fidelity: Fidelity,
    pub(crate) must: Option<MustSteps>,
    /// Each justice constraint whose action can come to run for ever with no way to finish, and the first such state.
    pub(crate) stuck: Vec<(usize, u32)>,
    /// The states in which each label holds.
    pub(crate) labels: Vec<Bits>,
    /// The edges that have each of the marks that tell edges apart.
    pub(crate) edge_labels: Vec<Bits>,
    /// The first state with each label.
    pub(super) first_labelled: Vec<Option<u32>>,
    /// The two ends of the first transition with each mark.
    pub(super) first_marked: Vec<Option<(u32, u32)>>,
}

impl Exploration {
    /// The verdict on what this graph cannot settle.
    pub(crate) fn undecided(&self) -> Verdict {
        Verdict::Unknown(self.limit.unwrap_or(Limit::Abstraction))
    }

    /// The states that pass `test`.
    pub(crate) fn select(&self, test: impl Fn(&[u64]) -> bool) -> Bits {
        self.graph.states().map(|state| test(self.states.state(state))).collect()
    }

    /// The states that are known to have no successor.
    pub(crate) fn dead_ends(&self) -> impl Iterator<Item = u32> {
        (0..self.expanded as u32).filter(|&state| self.graph.forward.of(state).is_empty())
    }

    pub(crate) fn saw(&self, watch: Watch) -> bool {
        match watch {
            Watch::Label(index) => self.first_labelled[index].is_some(),
            Watch::Mark(index) => self.first_marked[index].is_some(),
        }
    }

    /// A shortest path from one of the states that the search began with.
    pub(crate) fn path_to(&self, last: u32) -> Vec<u32> {
        if (last as usize) < self.initial {
            return vec![last];
        }
        // The search was breadth first, so the first state with an edge to another is one step nearer the start.
        let mut parents = vec![u32::MAX; last as usize + 1];
        for from in (0..last.min(self.graph.len() as u32)).rev() {
            for &to in self.graph.forward.of(from).iter().filter(|&&to| to <= last) {
                parents[to as usize] = from;
            }
        }
        let mut path = vec![last];
        let mut state = last;
        while state as usize >= self.initial {
            state = parents[state as usize];
            path.push(state);
        }
        path.reverse();
        path
    }

    /// A shortest path to the first state, or across the first transition, that `watch` saw.
    pub(crate) fn path_to_first(&self, watch: Watch) -> Option<Path> {
        match watch {
            Watch::Label(label) => Some(Path { states: self.path_to(self.first_labelled[label]?), ..Path::default() }),
            Watch::Mark(mark) => {
                let (from, to) = self.first_marked[mark]?;
                let mut states = self.path_to(from);
                let duties = vec![(states.len() - 1, mark)];
                states.push(to);
                Some(Path { states, duties, ..Path::default() })
            }
        }
    }
}
