//! A FindMe model as a transition system. Every state is listed, reachable or not, and a dead end loops to itself.

use std::cell::OnceCell;

use foreknow_model::findme::{Kripke, Transition};
use foreknow_model::{Diagnostic, Model};
use foreknow_runtime::Atom;

use crate::bits::Bits;
use crate::ctl::Path;
use crate::explicit::{Exploration, Explorer, Format, Halt, Semantics, TransitionSystem};
use crate::graph::Rows;
use crate::meter::Meter;
use crate::replay::Broken;
use crate::trace::Named;
use crate::trace_text::Replayed;
use crate::{Action, Limit, State, Trace, warnings};

/// The most dead ends that a warning names.
const MOST_NAMED: usize = 20;

/// A state is its position in the file, which is also the number that the explorer gives it.
pub(crate) struct FindMeSystem<'a> {
    pub(crate) kripke: &'a Kripke,
    /// The indices of each state's transitions.
    leaving: Rows,
    rows: OnceCell<Vec<Vec<Named>>>,
}

impl<'a> FindMeSystem<'a> {
    pub(crate) fn new(kripke: &'a Kripke) -> Self {
        let leaving = Rows::new(kripke.ids.len(), kripke.transitions.iter().map(|step| step.from).zip(0..));
        Self { kripke, leaving, rows: OnceCell::new() }
    }

    pub(crate) fn transitions(&self, from: u32) -> impl Iterator<Item = &Transition> {
        self.leaving.of(from).iter().map(|&index| &self.kripke.transitions[index as usize])
    }

    pub(crate) fn state(&self, number: u32) -> State {
        let values = self.rows.get_or_init(|| self.kripke.rows())[number as usize].clone();
        State { id: Some(self.kripke.ids[number as usize]), values }
    }

    pub(crate) fn dead_end_warning(&self) -> Option<Diagnostic> {
        let states = 0..self.kripke.ids.len();
        let dead_ends = Vec::from_iter(states.filter(|&state| self.leaving.of(state as u32).is_empty()));
        let place = self.kripke.places[*dead_ends.first()?].clone();
        let ids = Vec::from_iter(dead_ends.iter().take(MOST_NAMED).map(|&state| self.kripke.ids[state].to_string()));
        let more = if dead_ends.len() > ids.len() { ", ..." } else { "" };
        let note = format!("a dead end is taken to loop to itself: {}{more}", ids.join(", "));
        Some(warnings::of_dead_ends(dead_ends.len(), true).at(place).with_note(note))
    }

    fn action(&self, from: u32, to: u32) -> Option<Action> {
        match self.transitions(from).find(|transition| (transition.from, transition.to) == (from, to)) {
            Some(transition) => Some(Action::named(&self.kripke.actions[transition.action as usize])),
            None => (from == to && self.transitions(from).next().is_none()).then(Action::default),
        }
    }
}

impl TransitionSystem for FindMeSystem<'_> {
    fn format(&self) -> Format {
        let bits = (usize::BITS - self.kripke.ids.len().leading_zeros()) as usize;
        Format { bits, has_budget: false, ..Format::of_words(1, 1) }
    }

    /// The search begins with every state, as `--satisfying` speaks of the unreachable ones too.
    fn initial(&mut self, explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        for state in 0..self.kripke.ids.len() as u64 {
            explorer.add(&[state])?;
        }
        Ok(())
    }

    fn successors(&mut self, state: &[u64], explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        let from = state[0] as u32;
        if self.leaving.of(from).is_empty() {
            explorer.add(state)?;
        }
        for transition in self.transitions(from) {
            explorer.add(&[transition.to.into()])?;
        }
        Ok(())
    }

    fn atom(&self, _: &Exploration, atom: Atom) -> Bits {
        let (_, holds) = &self.kripke.atoms[atom.index()];
        holds.iter().copied().collect()
    }

    fn replay(
        &mut self,
        _: &Exploration,
        path: &Path,
        _: Broken<'_>,
        _: &Meter<'_>,
    ) -> Result<Option<Replayed>, Limit> {
        if path.states.first() != Some(&self.kripke.initial) {
            return Ok(None);
        }
        let Some(actions) = path.moves().map(|(from, to)| self.action(from, to)).collect() else { return Ok(None) };
        let states = path.states.iter().map(|&state| self.state(state)).collect();
        Ok(Some(Trace { states, actions, loop_from: path.loop_from }.into()))
    }

    fn semantics(&self) -> Semantics {
        Semantics::InfinitePaths
    }

    fn starts(&self, _: &Exploration) -> Option<Bits> {
        let mut starts = Bits::empty(self.kripke.ids.len());
        starts.insert(self.kripke.initial);
        Some(starts)
    }

    fn reachable(&self, found: &Exploration) -> Option<Bits> {
        let mut reached = self.starts(found)?;
        let mut pending = vec![self.kripke.initial];
        while let Some(state) = pending.pop() {
            pending.extend(found.graph.forward.of(state).iter().filter(|&&next| reached.insert(next)));
        }
        Some(reached)
    }

    fn describe(&self, _: &Exploration, state: u32) -> Option<State> {
        Some(self.state(state))
    }

    fn id(&self, state: u32) -> Option<i64> {
        Some(self.kripke.ids[state as usize])
    }

    fn warnings(&self, _: &Model, _: &Exploration) -> Vec<Diagnostic> {
        Vec::from_iter(self.dead_end_warning())
    }
}
