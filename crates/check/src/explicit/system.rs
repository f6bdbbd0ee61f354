//! What the explicit engine asks of a model.

use std::sync::Arc;

use foreknow_model::{Diagnostic, Model};
use foreknow_runtime::Atom;

use super::{Exploration, Explorer, Halt};
use crate::bits::Bits;
use crate::compile::{Condition, Program, Watch};
use crate::ctl::Path;
use crate::ltl::Holds;
use crate::meter::Meter;
use crate::replay::Broken;
use crate::trace_text::Replayed;
use crate::{Limit, State};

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

/// What a justice constraint on states stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Justice {
    /// An action finishes, which its contract allows from every state.
    Finishes,
    /// An action finishes, but its contract may come to leave it no way to.
    MayGetStuck,
    /// An abstracted timer runs out, as every real one does.
    RunsOut,
}

/// Which paths a formula speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Semantics {
    /// NuSMV's: only infinite fair paths. A part of the graph settles no temporal formula, as its paths may not go on.
    InfinitePaths,
    /// A game's: every finite run goes on fairly. So a part of the graph can already break a rule.
    AllRuns,
}

/// How a system's states are stored, and what the explorer records beside them.
#[derive(Clone, Debug)]
pub(crate) struct Format {
    /// The length of a state, which is at least 1.
    pub(crate) words: usize,
    /// How many of a state's bits can be set, counted from the lowest.
    pub(crate) bits: usize,
    /// Successors depend on only this many leading words, so they are asked for once for each value of those.
    pub(crate) memory_words: usize,
    /// Whether [`Options::budget`](crate::Options::budget) bounds the work.
    pub(crate) has_budget: bool,
    /// The conditions on a state that come with its successors.
    pub(crate) labels: usize,
    /// The conditions on a transition that come with it. The first `justice_marks` are justice constraints, and the
    /// next `distinct_marks` tell edges apart.
    pub(crate) marks: usize,
    pub(crate) justice_marks: usize,
    pub(crate) distinct_marks: usize,
    /// The search may stop once it has seen all of these.
    pub(crate) enough: Option<Vec<Watch>>,
}

impl Format {
    /// For states that hold their own atoms, as those of a machine or a tree do.
    pub(crate) fn of_words(words: usize, memory_words: usize) -> Self {
        Self {
            words,
            bits: 64 * words,
            memory_words,
            has_budget: true,
            labels: 0,
            marks: 0,
            justice_marks: 0,
            distinct_marks: 0,
            enough: None,
        }
    }
}

/// A model whose states are a fixed number of words.
///
/// The first five methods are all that a system must have. Where one takes an [`Exploration`], that is the system's own.
pub(crate) trait TransitionSystem {
    fn format(&self) -> Format;

    /// Adds the states that the search begins with. Repeats do no harm, here or in `successors`.
    fn initial(&mut self, explorer: &mut Explorer<'_>) -> Result<(), Halt>;

    /// Adds every state that one step can lead to. Long work that adds none should call [`Explorer::work`].
    fn successors(&mut self, state: &[u64], explorer: &mut Explorer<'_>) -> Result<(), Halt>;

    /// The states in which an atom holds.
    fn atom(&self, found: &Exploration, atom: Atom) -> Bits;

    /// Follows `path` in the model itself, and names what happened. `None` if the model cannot go that way, if only
    /// an abstraction says that it can, or if the path does not show what is `broken`.
    fn replay(
        &mut self,
        found: &Exploration,
        path: &Path,
        broken: Broken<'_>,
        meter: &Meter<'_>,
    ) -> Result<Option<Replayed>, Limit>;

    fn semantics(&self) -> Semantics {
        Semantics::AllRuns
    }

    /// A program that lists the same successors on any thread. `successors` then gets only the states that need care.
    fn program(&self) -> Option<Arc<Program>> {
        None
    }

    /// The states from which formulas must hold, if not all those that the search began with.
    fn starts(&self, _found: &Exploration) -> Option<Bits> {
        None
    }

    /// The states that are reachable, if the search began with others too.
    fn reachable(&self, _found: &Exploration) -> Option<Bits> {
        None
    }

    /// Where an atom of LTL holds, which may be on transitions.
    fn along_paths(&self, found: &Exploration, atom: Atom) -> Holds {
        Holds::InStates(self.atom(found, atom))
    }

    /// The compassion constraints that bind LTL alone, each as what is asked and what must then be granted.
    fn compassion(&self, _found: &Exploration) -> Vec<(Holds, Holds)> {
        Vec::new()
    }

    /// Where the explorer has recorded a condition of an invariant, if the system has invariants.
    fn watch(&self, _condition: Condition) -> Option<Watch> {
        None
    }

    /// A state in the model's own names, if it can be shown without the run that leads to it.
    fn describe(&self, _found: &Exploration, _state: u32) -> Option<State> {
        None
    }

    /// The id that a state has in the model's file, if states have one.
    fn id(&self, _state: u32) -> Option<i64> {
        None
    }

    /// What to say of the graph as a whole, such as its dead ends.
    fn warnings(&self, _model: &Model, _found: &Exploration) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Of what has been listed so far.
    fn fidelity(&self) -> Fidelity {
        Fidelity::default()
    }

    /// Whether `successors` tells the explorer of cases and must-steps.
    fn lists_must_steps(&self) -> bool {
        false
    }

    /// An endless run counts only if it meets each of these again and again. A finite run always counts.
    fn justice(&self) -> &[Justice] {
        &[]
    }

    /// Whether being in `state` meets one of those constraints.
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
}
