//! Checks a model that is known by running it: a machine's `step`, or a tree's `tick`.
//!
//! A state holds what the next step depends on, and then the atoms that the specs use. The facts that a step read are
//! not kept: no later step depends on them, so states that differ only there are bisimilar.

mod example;
mod exploration;
mod inquiry;
mod odometer;
mod story;
#[cfg(test)]
mod tests;

use foreknow_model::Spec;
use foreknow_model::ir::{Question, Rulebook};
use foreknow_runtime::Atom;

use crate::Limit;
use crate::explore::Halt;
use crate::meter::Meter;
pub(crate) use exploration::{Enumeration, Found};
pub(crate) use inquiry::Inquiry;
pub(crate) use odometer::Odometer;
pub(crate) use story::{Moment, assignment, tell};

/// A model whose states are a fixed number of words. A state without successors loops to itself.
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

    /// The number of assumptions such as "this action finishes". Only runs that meet each again and again count.
    fn justice(&self) -> usize {
        0
    }

    /// Whether being in `state` meets an assumption.
    fn is_just(&self, _state: &[u64], _assumption: usize) -> bool {
        true
    }

    /// Runs the model along `states`, from an initial one, and names what happened. `None` if it does not go that way.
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
