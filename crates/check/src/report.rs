//! What a check or a search for a plan found.

use foreknow_model::{Diagnostic, Spec};

use crate::trace_text::Replayed;
use crate::{Action, Assumption, Limit, Policy, Trace};

/// The answer to a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It holds in every initial state.
    True,
    /// It fails in some initial state.
    False,
    /// It was neither proved nor refuted, because of this limit.
    Unknown(Limit),
    /// The answer to a `COMPUTE`.
    Steps(u64),
    /// A `COMPUTE` whose end is never reached (`MIN`), or may never be (`MAX`).
    Infinite,
    /// A `COMPUTE MAX` whose start or end holds in no reachable state.
    Undefined,
}

/// Whether a rule or a spec came out as its author expects.
///
/// They are ordered from best to worst, so the status of several is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleStatus {
    /// It is proved to be true, or to be false if it has `expect = false`. A `COMPUTE` passes if it has an answer.
    Passed,
    /// It was neither proved nor refuted. This is not a pass.
    Unknown,
    /// It is proved to be the opposite of what is expected.
    Failed,
}

/// The verdict on one spec, and its evidence.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) verdict: Verdict,
    pub(crate) trace: Option<Trace>,
    pub(crate) satisfying: Option<Vec<i64>>,
    pub(crate) trace_text: Option<String>,
    pub(crate) script: Option<String>,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) reason: Option<String>,
    pub(crate) is_vacuous: bool,
    /// The verdict that the spec's author expects. Engines leave it true, and [`Report::expecting`] sets it.
    pub(crate) expected: bool,
}

impl Outcome {
    pub(crate) fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            trace: None,
            satisfying: None,
            trace_text: None,
            script: None,
            assumptions: Vec::new(),
            reason: None,
            is_vacuous: false,
            expected: true,
        }
    }

    pub(crate) fn attach(&mut self, replayed: Replayed) {
        self.trace = Some(replayed.trace);
        self.trace_text = replayed.text;
        self.script = replayed.script;
    }

    /// True, false or unknown.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the rule passed. Unlike the [verdict](Self::verdict), this takes a rule's `expect` into account.
    pub fn status(&self) -> RuleStatus {
        match (self.verdict, self.expected) {
            (Verdict::True, true) | (Verdict::False, false) => RuleStatus::Passed,
            (Verdict::True, false) | (Verdict::False, true) => RuleStatus::Failed,
            (Verdict::Unknown(_), _) => RuleStatus::Unknown,
            (Verdict::Steps(_) | Verdict::Infinite | Verdict::Undefined, _) => RuleStatus::Passed,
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
    pub fn trace_text(&self) -> Option<&str> {
        self.trace_text.as_deref()
    }

    /// Another name for [`Self::trace_text`].
    pub fn story(&self) -> Option<&str> {
        self.trace_text()
    }

    /// For a tree, the trace as the JSON that `foreknow run` plays.
    pub fn script(&self) -> Option<&str> {
        self.script.as_deref()
    }

    /// What the verdict takes for granted of the game. A model in SMV or JSON has no assumptions beside its own text.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// For [`Limit::Abstraction`], what was abstracted and what could be declared instead, a line for each.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// For a machine or a tree, whether there is a `vacuous` warning on this spec.
    #[doc(hidden)]
    pub fn is_vacuous(&self) -> bool {
        self.is_vacuous
    }

    /// Always false. A verdict that is known only of an abstraction is [`Verdict::Unknown`].
    pub fn is_model_only(&self) -> bool {
        false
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
    /// The automatic warnings on a machine or a tree, if an engine has worked them out. They join the others in the end.
    pub(crate) audit: Option<Vec<Diagnostic>>,
    /// Whether a limit ended the search, which a warning says.
    pub(crate) is_cut_short: bool,
    pub(crate) has_denied_warning: bool,
}

impl Report {
    /// One that a limit has left with no verdict on any of its `specs`.
    pub(crate) fn unknown(specs: usize, limit: Limit) -> Self {
        Self { outcomes: vec![Outcome::bare(Verdict::Unknown(limit)); specs], is_cut_short: true, ..Self::default() }
    }

    /// Adds the warnings of the solver, which meets the same dead ends for each goal.
    pub(crate) fn add_solver_warnings(&mut self, mut warnings: Vec<Diagnostic>) {
        let is_of_dead_ends = |warning: &Diagnostic| warning.code() == "dead-end";
        if self.warnings.iter().any(is_of_dead_ends) {
            warnings.retain(|warning| !is_of_dead_ends(warning));
        }
        self.warnings.append(&mut warnings);
    }

    /// Takes in a report on the automatic warnings alone. With `is_all_asked`, a limit on those is one on the check.
    pub(crate) fn add_audit(&mut self, other: Self, is_all_asked: bool) {
        if other.audit.is_none() && is_all_asked {
            self.is_cut_short |= other.is_cut_short;
            self.add_warnings(other.warnings);
        }
        self.audit = other.audit;
    }

    /// Adds those that are not yet told of at their place.
    pub(crate) fn add_warnings(&mut self, warnings: Vec<Diagnostic>) {
        for new in warnings {
            let is_same =
                |old: &Diagnostic| (old.code(), old.file(), old.position()) == (new.code(), new.file(), new.position());
            if !self.warnings.iter().any(is_same) {
                self.warnings.push(new);
            }
        }
    }

    /// Tells each outcome what its spec expects. Every report passes through here before it leaves the crate.
    pub(crate) fn expecting(mut self, specs: &[Spec]) -> Self {
        for (outcome, spec) in self.outcomes.iter_mut().zip(specs) {
            outcome.expected = spec.expected();
        }
        self
    }

    /// The worst status of its outcomes: it has passed only if they all have. A warning that is denied fails it.
    pub fn status(&self) -> RuleStatus {
        let denied = self.has_denied_warning.then_some(RuleStatus::Failed);
        self.outcomes.iter().map(Outcome::status).chain(denied).max().unwrap_or(RuleStatus::Passed)
    }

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
    pub(crate) trace_text: Option<String>,
    pub(crate) policy: Option<Policy>,
    pub(crate) best_effort: Option<Action>,
    pub(crate) expanded: u64,
    pub(crate) cost: Option<u64>,
    pub(crate) explanation: Option<String>,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Plan {
    pub(crate) fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            trace: None,
            trace_text: None,
            policy: None,
            best_effort: None,
            expanded: 0,
            cost: None,
            explanation: None,
            assumptions: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Whether the goal can be met from every initial state.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The steps that meet a true goal. A forcing goal has none, nor has one that speaks only of all paths.
    ///
    /// That of an action file has one even so: one of the ways that its policy can go.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_ref()
    }

    /// For a machine or a tree, the steps as people read them.
    pub fn trace_text(&self) -> Option<&str> {
        self.trace_text.as_deref()
    }

    /// Another name for [`Self::trace_text`].
    pub fn story(&self) -> Option<&str> {
        self.trace_text()
    }

    /// For an action file, the sum of the costs of the steps.
    pub fn cost(&self) -> Option<u64> {
        self.cost
    }

    /// For an action file, what the first action is for, or which conditions keep the goal out of reach.
    pub fn explanation(&self) -> Option<&str> {
        self.explanation.as_deref()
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

    /// What the verdict takes for granted of the game.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// Dead ends, limits reached, and parts of the goal that the steps do not show.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
