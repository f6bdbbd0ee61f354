//! Asks the symbolic engine about a machine or a tree that has been lowered to the IR.
//!
//! The lowering is a second statement of the model's meaning, so no counterexample is shown until the runtime has run it.

use foreknow_ir::{ExprId, Lowered, Question};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::{Atom, Formula};

use crate::job::{Job, NoReport};
use crate::meter::Meter;
use crate::symbolic::{self, Request, Waiver};
use crate::trace_text::Replayed;
use crate::{Limit, Outcome, Report, Trace, Verdict, warnings};

/// The automatic checks may take this much work, or as much as the rules took. It is about a second.
const LEAST_AUDIT_WORK: u64 = 4_000_000;

/// A trace of a lowered system.
#[derive(Clone)]
pub(crate) struct LoweredRun {
    /// The values of all slots at each step. In a lasso, the last is the state that the loop comes back to.
    pub(crate) steps: Vec<Vec<i64>>,
    pub(crate) loop_from: Option<usize>,
}

/// Why an engine has no answer on a lowered system.
pub(crate) enum Unanswered {
    Limit(Limit),
    NoReport(NoReport),
}

impl From<Limit> for Unanswered {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self::NoReport(error.into())
    }
}

/// What the automatic warnings ask of a lowered system. The atoms of the formulas are expressions.
pub(crate) trait Queries {
    /// For each condition, whether a reachable state meets it, or a step from one.
    fn reachable(&self, lowered: &mut Lowered, conditions: &[ExprId]) -> Result<Vec<bool>, Unanswered>;

    /// For each formula, whether it holds in some initial state.
    fn possible(&self, lowered: &Lowered, formulas: Vec<Formula>) -> Result<Vec<bool>, Unanswered>;

    /// For each formula, a run to a state in which it holds, if there is one.
    fn runs_to(&self, lowered: &Lowered, goals: Vec<Formula>) -> Result<Vec<Option<LoweredRun>>, Unanswered>;
}

pub(crate) struct LoweredChecker<'a> {
    pub(crate) model: &'a Model,
    pub(crate) meter: &'a Meter<'a>,
}

/// A condition on a state of a lowered system, as a formula.
pub(crate) fn holds(condition: ExprId) -> Formula {
    Formula::atom(Atom::new(condition.0))
}

impl LoweredChecker<'_> {
    /// A report on `job`, from the verdicts on its rules and then the `audit`, which gets only so much work.
    pub(crate) fn report(
        &self,
        job: Job<'_>,
        verdicts: Result<Report, Unanswered>,
        audit: impl FnOnce() -> Result<Vec<Diagnostic>, Unanswered>,
    ) -> Result<Report, NoReport> {
        let mut report = match verdicts {
            Ok(report) => report,
            Err(Unanswered::Limit(limit)) => return Ok(self.cut_short(job, limit)),
            Err(Unanswered::NoReport(cause)) => return Err(cause),
        };
        if !job.wants_audit || report.is_cut_short {
            return Ok(report);
        }
        if !job.specs.is_empty() {
            let done = self.meter.work_done();
            self.meter.limit_work(Some(done + done.max(LEAST_AUDIT_WORK)));
        }
        match audit() {
            Ok(warnings) => report.audit = Some(warnings),
            Err(Unanswered::Limit(limit)) if job.specs.is_empty() => return Ok(self.cut_short(job, limit)),
            Err(Unanswered::NoReport(cause)) if job.specs.is_empty() || matches!(cause, NoReport::Failed(_)) => {
                return Err(cause);
            }
            Err(_) => {}
        }
        Ok(report)
    }

    fn cut_short(&self, job: Job<'_>, limit: Limit) -> Report {
        let warning = warnings::of_limit(limit, "in the symbolic search", self.model.place(), self.meter.options);
        Report { warnings: vec![warning], ..Report::unknown(job.specs.len(), limit) }
    }

    /// The verdict on each of the model's `specs`. `replay` runs a counterexample on the runtime.
    pub(crate) fn verdicts(
        &self,
        lowered: &Lowered,
        waivers: &[Waiver],
        specs: &[Spec],
        mut replay: impl FnMut(&LoweredRun) -> Result<Option<Replayed>, Limit>,
    ) -> Result<Report, Error> {
        if specs.is_empty() {
            return Ok(Report::default());
        }
        let asked = Vec::from_iter(specs.iter().map(|spec| spec.with_question(lowered.question(spec.question()))));
        let request = Request { waivers, ..Request::new(self.model, &lowered.system) };
        let mut report = symbolic::check(request, &asked, self.meter)?;
        report.reachable_states = None;
        for (spec, outcome) in specs.iter().zip(&mut report.outcomes) {
            let Some(trace) = outcome.trace.take() else { continue };
            match replay(&run_of(lowered, &trace)) {
                Ok(replayed) => outcome.attach(replayed.ok_or_else(|| warnings::unreplayable(spec))?),
                Err(limit) => report.warnings.push(warnings::of_lost_trace(limit, spec, self.meter.options)),
            }
        }
        Ok(report)
    }

    /// Asks `questions` of all paths, fair or not.
    fn ask(&self, lowered: &Lowered, questions: Vec<Question>, traces: bool) -> Result<Vec<Outcome>, Unanswered> {
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        let specs = Vec::from_iter(questions.into_iter().map(|question| self.model.spec_of(question)));
        let request = Request { is_fair: false, traces, ..Request::new(self.model, &lowered.system) };
        let outcomes = symbolic::check(request, &specs, self.meter)?.outcomes;
        for outcome in &outcomes {
            if let Verdict::Unknown(limit) = outcome.verdict {
                return Err(limit.into());
            }
        }
        Ok(outcomes)
    }
}

impl Queries for LoweredChecker<'_> {
    fn reachable(&self, lowered: &mut Lowered, conditions: &[ExprId]) -> Result<Vec<bool>, Unanswered> {
        let exprs = &mut lowered.system.exprs;
        let never = |&condition: &ExprId| {
            // Some steps are ruled out by contracts, so even a condition on the state is asked of its steps.
            Question::Invariant { holds: exprs.not(condition), on_steps: true, premise: None }
        };
        let questions = conditions.iter().map(never).collect();
        Ok(self.ask(lowered, questions, false)?.iter().map(|outcome| outcome.verdict == Verdict::False).collect())
    }

    fn possible(&self, lowered: &Lowered, formulas: Vec<Formula>) -> Result<Vec<bool>, Unanswered> {
        let questions = formulas.into_iter().map(|formula| Question::Ctl(!formula, Vec::new())).collect();
        Ok(self.ask(lowered, questions, false)?.iter().map(|outcome| outcome.verdict == Verdict::False).collect())
    }

    fn runs_to(&self, lowered: &Lowered, goals: Vec<Formula>) -> Result<Vec<Option<LoweredRun>>, Unanswered> {
        let questions = goals.into_iter().map(|goal| Question::Ctl(!goal.ef(), Vec::new())).collect();
        let run = |outcome: Outcome| match (outcome.verdict, outcome.trace) {
            (_, Some(trace)) => Ok(Some(run_of(lowered, &trace))),
            // A limit was reached while the trace was built.
            (Verdict::False, None) => Err(Limit::Budget.into()),
            (_, None) => Ok(None),
        };
        self.ask(lowered, questions, true)?.into_iter().map(run).collect()
    }
}

/// A trace names the variables in the order of the system, so their values can be put back by position.
fn run_of(lowered: &Lowered, trace: &Trace) -> LoweredRun {
    let exprs = &lowered.system.exprs;
    let mut steps = Vec::new();
    for step in (0..trace.states.len()).chain(trace.loop_from) {
        let mut state = trace.states[step].values();
        let mut inputs = trace.actions.get(step).into_iter().flat_map(|action| action.inputs());
        let mut slots = vec![0; exprs.slot_count()];
        for (id, variable) in exprs.variables() {
            let named = if variable.input { inputs.next() } else { state.next() };
            slots[id.now().index()] = named.and_then(|(_, value)| lowered.number(value)).unwrap_or_default();
        }
        steps.push(slots);
    }
    LoweredRun { steps, loop_from: trace.loop_from }
}
