//! Checks a model that is known by running it: a machine's `step`, or a tree's `tick`.
//!
//! Implement [`Enumerable`], then:
//!
//! ```text
//! let mut inquiry = Inquiry::new(model, subject, &meter)?;   // explores, within the limits
//! let outcomes = inquiry.outcomes(specs)?;                   // or `inquiry.plan(goal)`
//! inquiry.warnings.extend(..);                               // its own checks, from `inquiry.found` and `.subject`
//! Ok(inquiry.report(outcomes))
//! ```
//!
//! A state holds what the next step depends on, and then whatever the atoms of the specs need. [`atoms_of`] says which
//! those are, so that no other is tracked. `behaviours.rs` is where each kind of model is handed to this.

mod example;
mod exploration;
mod inquiry;
#[cfg(test)]
mod tests;

use foreknow_model::Spec;
use foreknow_model::ir::Question;
use foreknow_runtime::{Atom, Formula, Node};

use crate::explore::Halt;
use crate::{Limit, Trace};
pub(crate) use exploration::{Enumeration, Found};
pub(crate) use inquiry::Inquiry;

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

    /// Runs the model along `states`, and names what happened. `None` if it does not go that way.
    fn replay(&mut self, states: &[&[u64]], loop_from: Option<usize>) -> Result<Option<Told>, Limit>;

    /// Whether an abstraction keeps the verdict `holds` on `formula` from carrying over to the game.
    fn is_model_only(&self, _formula: &Formula, _holds: bool) -> bool {
        false
    }
}

/// A run, for programs and for people.
pub(crate) struct Told {
    pub(crate) trace: Trace,
    /// Whole lines. Without it, people are shown the trace's `Display` form.
    pub(crate) story: Option<String>,
}

/// The atoms that `specs` use, sorted, each once.
pub(crate) fn atoms_of(specs: &[Spec]) -> Vec<Atom> {
    let nodes = specs.iter().flat_map(|spec| match spec.question() {
        Question::Ctl(formula, _) => formula.nodes(),
        _ => &[],
    });
    let mut atoms =
        Vec::from_iter(nodes.filter_map(|node| if let Node::Atom(atom) = node { Some(*atom) } else { None }));
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}
