//! Checks a model that is known by running it: a machine's `step`, or a tree's `tick`.
//!
//! A state holds what the next step depends on, and then the atoms that the specs use. The facts that a step read are
//! not kept: no later step depends on them, so states that differ only there are bisimilar.

mod example;
mod exploration;
mod fairness;
mod inquiry;
mod labelled;
mod odometer;
mod story;
#[cfg(test)]
mod tests;

use foreknow_ir::Question;
use foreknow_model::Spec;
use foreknow_model::rules::Rulebook;
use foreknow_runtime::Atom;

use crate::Limit;
use crate::explore::Halt;
use crate::meter::Meter;
pub(crate) use exploration::{Enumeration, Found};
pub(crate) use inquiry::{ExplicitChecker, Finding};
pub(crate) use odometer::ChoiceEnumerator;
pub(crate) use story::{Moment, assignment, tell};

/// How the runs of a graph stand to those of the game. By default they are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fidelity {
    /// Some of its runs may not be the game's. What it proves of all runs still holds.
    pub(crate) adds_runs: bool,
    /// Some of the game's runs may be missing. A run that it shows is still real.
    pub(crate) drops_runs: bool,
    /// Whether that is so of the initial states already.
    pub(crate) has_inexact_start: bool,
}

/// What a justice constraint stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Justice {
    /// An action finishes, which its contract allows from every state.
    Finishes,
    /// An action finishes, but its contract may come to leave it no way to.
    MayGetStuck,
    /// An abstracted timer runs out, as every real one does.
    RunsOut,
}

/// A model whose states are a fixed number of words. Unless it drops runs, each state has a successor.
pub(crate) trait Enumerable {
    /// The length of a state, which is at least 1.
    fn words(&self) -> usize;

    /// Successors depend on only this many leading words, so they are asked for once for each value of those.
    fn memory_words(&self) -> usize {
        self.words()
    }

    /// Adds the initial states. Repeats do no harm, here or in `successors`.
    fn initial(&mut self, found: &mut Found<'_>) -> Result<(), Halt>;

    /// Adds every state that one step can lead to. Long work that adds none should call [`Found::work`].
    fn successors(&mut self, state: &[u64], found: &mut Found<'_>) -> Result<(), Halt>;

    fn holds(&self, state: &[u64], atom: Atom) -> bool;

    /// Of what has been listed so far.
    fn fidelity(&self) -> Fidelity {
        Fidelity::default()
    }

    /// Whether `successors` tells [`Found`] of cases and must-steps.
    fn lists_must_steps(&self) -> bool {
        false
    }

    /// An endless run counts only if it meets each of these again and again. A finite run always counts.
    fn justice(&self) -> &[Justice] {
        &[]
    }

    /// Whether being in `state` meets a justice constraint.
    fn is_just(&self, _state: &[u64], _constraint: usize) -> bool {
        true
    }

    /// Whether the action of a constraint runs, and was not called in the tick that led to `state`.
    ///
    /// It cannot finish then, so a run in which it waits for ever counts too. One in which it only waits now and then
    /// must still meet the constraint.
    fn is_waiting(&self, _state: &[u64], _constraint: usize) -> bool {
        false
    }

    /// For [`Justice::MayGetStuck`]: whether the action had a way to finish in the tick that led to `state`.
    fn could_finish(&self, _state: &[u64], _constraint: usize) -> bool {
        true
    }

    /// Runs the model along `states`, from an initial one, and names what happened. `None` if the game cannot go that
    /// way, or only an abstraction says that it can.
    fn replay(&mut self, states: &[&[u64]], meter: &Meter<'_>) -> Result<Option<Vec<Moment>>, Limit>;

    /// The last run that was replayed, as a script for the runtime.
    fn take_script(&mut self) -> Option<String> {
        None
    }
}

/// The atoms that `specs` and the start condition use, sorted, each once.
pub(crate) fn atoms_of(specs: &[Spec], book: &Rulebook) -> Vec<Atom> {
    let mut atoms = Vec::from_iter(book.start.iter().map(|start| start.0));
    for spec in specs {
        match spec.question() {
            Question::Ctl(formula, _) => atoms.extend(crate::checker::atoms(formula)),
            Question::Ltl(formula) => {
                atoms.extend(formula.atoms().into_iter().chain(formula.premises.iter().map(|premise| premise.0)))
            }
            _ => {}
        }
    }
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}
