//! What a check or a search for a plan found.

use foreknow_model::{Diagnostic, Spec};

use crate::{Action, Limit, Policy, Trace};

/// The answer to a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds in every initial state.
    True,
    /// It fails in some initial state.
    False,
    /// The run ended at this limit with no answer.
    Unknown(Limit),
    /// The answer to a `COMPUTE`.
    Steps(u64),
    /// A `COMPUTE` whose end is never reached (`MIN`), or may never be (`MAX`).
    Infinite,
    /// A `COMPUTE MAX` whose start or end holds in no reachable state.
    Undefined,
}

/// The verdict on one spec, and its evidence.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) verdict: Verdict,
    pub(crate) trace: Option<Trace>,
    pub(crate) satisfying: Option<Vec<i64>>,
    pub(crate) story: Option<String>,
    pub(crate) script: Option<String>,
    pub(crate) model_only: bool,
}

impl Outcome {
    pub(crate) fn bare(verdict: Verdict) -> Self {
        Self { verdict, trace: None, satisfying: None, story: None, script: None, model_only: false }
    }

    /// True, false or unknown.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether it came out as the author of `spec` expects. `None` if it is unknown.
    #[doc(hidden)]
    pub fn is_as_expected(&self, spec: &Spec) -> Option<bool> {
        match self.verdict {
            Verdict::True | Verdict::False => Some((self.verdict == Verdict::True) == spec.expected()),
            Verdict::Unknown(_) => None,
            Verdict::Steps(_) | Verdict::Infinite | Verdict::Undefined => Some(true),
        }
    }

    /// For a false spec, a counterexample, unless building it reached a limit.
    ///
    /// Where no one path can show the failure, as for `EF p`, it ends in a state in which the spec's part fails.
    /// A rule that holds although it is expected to fail has a run that shows it holding, if one can.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_ref()
    }

    /// For a machine or a tree, the trace as people read it: a line for each tick, in the designer's own names.
    pub fn story(&self) -> Option<&str> {
        self.story.as_deref()
    }

    /// For a tree, the trace as the JSON that `foreknow run` plays. There is none if it passes through an abstraction.
    pub fn script(&self) -> Option<&str> {
        self.script.as_deref()
    }

    /// Whether the verdict rests on an abstraction, and so is known of the model only and not of the game.
    pub fn is_model_only(&self) -> bool {
        self.model_only
    }

    /// With [`Options::satisfying`](crate::Options::satisfying), the sorted ids of the states in which it holds.
    pub fn satisfying(&self) -> Option<&[i64]> {
        self.satisfying.as_deref()
    }
}

/// A number of states, which may need any number of bits. Its `Display` form is decimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count(pub(crate) num_bigint::BigUint);

impl Count {
    /// Its value, if that fits.
    pub fn to_u128(&self) -> Option<u128> {
        (&self.0).try_into().ok()
    }
}

impl From<u128> for Count {
    fn from(count: u128) -> Self {
        Self(count.into())
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// The result of [`check`](crate::check).
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) reachable_states: Option<Count>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Report {
    /// One for each spec, in order.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The number of reachable states, if they were all found. [`Options::count_states`](crate::Options::count_states)
    /// asks for that.
    pub fn reachable_states(&self) -> Option<Count> {
        self.reachable_states.clone()
    }

    /// Dead ends, limits reached, and verdicts that hold for a doubtful reason.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// The result of [`plan`](crate::plan).
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) verdict: Verdict,
    pub(crate) trace: Option<Trace>,
    pub(crate) story: Option<String>,
    pub(crate) policy: Option<Policy>,
    pub(crate) best_effort: Option<Action>,
    pub(crate) expanded: u64,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Plan {
    pub(crate) fn bare(verdict: Verdict) -> Self {
        Self { verdict, trace: None, story: None, policy: None, best_effort: None, expanded: 0, warnings: Vec::new() }
    }

    /// Whether the goal can be met from every initial state.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The steps that meet a true goal. A forcing goal has none, nor has one that speaks only of all paths.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_ref()
    }

    /// For a machine or a tree, the steps as people read them.
    pub fn story(&self) -> Option<&str> {
        self.story.as_deref()
    }

    /// For a true forcing goal, what to do in each state that can come about.
    pub fn policy(&self) -> Option<&Policy> {
        self.policy.as_ref()
    }

    /// When a limit left the verdict unknown, the most promising first action so far. Nothing is proven of it.
    pub fn best_effort(&self) -> Option<&Action> {
        self.best_effort.as_ref()
    }

    /// The number of states whose successors were asked for.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// Dead ends, limits reached, and parts of the goal that the steps do not show.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
