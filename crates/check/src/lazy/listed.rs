//! A FindMe model as a world for the solver.

use foreknow_model::findme::{Kripke, Transition};
use foreknow_model::{Diagnostic, Model};
use foreknow_runtime::{Atom, Successors, System};

use super::World;
use crate::findme::FindMeSystem;
use crate::{Action, State, Trace};

/// What the dearest transition costs the solver, where costs must be scaled to whole numbers.
const DEAREST: f64 = 1e9;

pub(super) struct Table<'a> {
    system: &'a FindMeSystem<'a>,
    kripke: &'a Kripke,
    starts: Vec<u32>,
    /// What a cost of 1 comes to.
    scale: f64,
}

/// What a cost of 1 in the file comes to for the solver.
pub(crate) fn scale(kripke: &Kripke) -> f64 {
    let costs = kripke.transitions.iter().map(|transition| transition.cost.unwrap_or(1.0));
    let dearest = costs.clone().fold(0.0, f64::max);
    let are_whole = costs.clone().all(|cost| cost >= 1.0 && cost.fract() == 0.0) && dearest <= DEAREST;
    if are_whole || dearest == 0.0 { 1.0 } else { DEAREST / dearest }
}

impl<'a> Table<'a> {
    pub(super) fn new(system: &'a FindMeSystem<'a>) -> Self {
        let kripke = system.kripke;
        Self { system, kripke, starts: vec![kripke.initial], scale: scale(kripke) }
    }

    pub(super) fn starting_anywhere(self) -> Self {
        Self { starts: (0..self.kripke.ids.len() as u32).collect(), ..self }
    }

    fn leaving(&self, from: u32) -> impl Iterator<Item = &'a Transition> + use<'a> {
        self.system.transitions(from)
    }
}

impl System for Table<'_> {
    type State = u32;
    type Action = u32;

    fn successors(&mut self, &state: &u32, out: &mut Successors<'_, u32, u32>) {
        for &Transition { to, action, cost, .. } in self.leaving(state) {
            out.add_with_cost(action, to, (cost.unwrap_or(1.0) * self.scale).round() as u32);
        }
    }

    fn holds(&mut self, &state: &u32, atom: Atom) -> bool {
        self.kripke.atoms[atom.index()].1[state as usize]
    }
}

impl World for Table<'_> {
    fn starts(&self) -> &[u32] {
        &self.starts
    }

    fn state(&self, number: u32) -> State {
        self.system.state(number)
    }

    fn action(&self, action: u32) -> Action {
        Action::named(&self.kripke.actions[action as usize])
    }

    fn trace(&self, states: &[u32], actions: &[u32], loop_from: Option<usize>) -> Option<Trace> {
        let targets = states.iter().skip(1).chain(loop_from.map(|start| &states[start]));
        let named = states.iter().zip(targets).enumerate().map(|(step, (&from, &to))| match actions.get(step) {
            Some(&action) => {
                self.leaving(from).any(|step| (step.to, step.action) == (to, action)).then(|| self.action(action))
            }
            None => (from == to && self.leaving(from).next().is_none()).then(Action::default),
        });
        let actions = named.collect::<Option<_>>().filter(|_| states.first() == Some(&self.kripke.initial))?;
        Some(Trace { states: states.iter().map(|&state| self.state(state)).collect(), actions, loop_from })
    }

    fn warnings(&self, _: &Model) -> Vec<Diagnostic> {
        Vec::from_iter(self.system.dead_end_warning())
    }
}
