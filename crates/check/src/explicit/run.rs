//! A path of a machine's or a tree's graph, made ready to be run again from the start.

use rustc_hash::FxHashMap;

use super::{Exploration, Justice, TransitionSystem};
use crate::ctl::Path;
use crate::ltl::holds_on_lasso;
use crate::replay::Broken;
use crate::trace_text::{Replayed, TickSummary};

pub(crate) struct Run<'a> {
    /// From an initial state to the end of the path, and once more the first state of its loop.
    pub(crate) states: Vec<&'a [u64]>,
    /// How many of them come before the path. That is 0 unless formulas are asked from later states than the first.
    before: usize,
    loop_from: Option<usize>,
}

impl<'a> Run<'a> {
    pub(crate) fn along(found: &'a Exploration, path: &Path) -> Self {
        let mut numbers = found.path_to(path.states[0]);
        let before = numbers.len() - 1;
        numbers.extend(&path.states[1..]);
        numbers.extend(path.loop_from.map(|start| path.states[start]));
        let states = numbers.into_iter().map(|state| found.states.state(state)).collect();
        Self { states, before, loop_from: path.loop_from }
    }

    /// As [`Self::along`], unless `path` is a lasso that is unfair or does not show what is `broken`.
    pub(crate) fn if_fair(
        system: &impl TransitionSystem,
        found: &'a Exploration,
        path: &Path,
        broken: Broken<'_>,
    ) -> Option<Self> {
        let Some(start) = path.loop_from else { return Some(Self::along(found, path)) };
        let looping = || path.states[start..].iter().map(|&state| found.states.state(state));
        for (constraint, &justice) in system.justice().iter().enumerate() {
            // Only an exact graph waives this constraint just where the game cannot meet it.
            let is_waived = justice == Justice::MayGetStuck && !found.fidelity.adds_runs;
            let is_met = looping().any(|state| system.is_just(state, constraint))
                || looping().all(|state| system.is_waiting(state, constraint));
            if !is_waived && !is_met {
                return None;
            }
        }
        if let Broken::Ltl(formula) = broken {
            let atoms = FxHashMap::from_iter(formula.atoms().into_iter().map(|atom| (atom, system.atom(found, atom))));
            let mut holds = |atom, step: usize| atoms[&atom].contains(path.states[step]);
            if holds_on_lasso(formula, path.states.len(), start, &mut holds) {
                return None;
            }
        }
        Some(Self::along(found, path))
    }

    /// The trace of the path, given what happened on the way to each of the run's states.
    pub(crate) fn told(&self, mut ticks: Vec<TickSummary>, script: Option<String>) -> Replayed {
        Replayed::of_ticks(ticks.split_off(self.before), self.loop_from, script)
    }
}
