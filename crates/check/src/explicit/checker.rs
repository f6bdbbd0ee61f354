//! Answers specs and goals: explores once, then labels the graph for each. No trace is shown until it is replayed.

use std::time::Duration;

use foreknow_ir::Question;
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::{Atom, Formula};

use super::labelled::{Answer, Labelled};
use super::{Exploration, Semantics, TransitionSystem, explore};
use crate::bits::Bits;
use crate::compile::Condition;
use crate::ctl::Path;
use crate::meter::Meter;
use crate::replay::Broken;
use crate::{Limit, Options, Outcome, Plan, Report, Verdict, warnings};

/// The least time that is left for looking at what was found, once exploring has used up the time limit.
const LEAST_GRACE: Duration = Duration::from_millis(100);

pub(crate) struct ExplicitChecker<'a, S> {
    pub(crate) system: S,
    pub(crate) found: Exploration,
    pub(crate) warnings: Vec<Diagnostic>,
    model: &'a Model,
    meter: &'a Meter<'a>,
    /// The states from each of which a formula must hold, if not the initial ones.
    starts: Option<Bits>,
}

/// A verdict with no trace.
pub(crate) struct Finding {
    pub(crate) verdict: Verdict,
    /// Whether it holds only for want of a premise.
    pub(crate) is_vacuous: bool,
    /// A counterexample. If the verdict is unknown, it is one of the abstraction's.
    pub(crate) path: Option<Path>,
}

fn is_invariant(spec: &Spec) -> bool {
    matches!(spec.question(), Question::Invariant { .. })
}

impl<'a, S: TransitionSystem> ExplicitChecker<'a, S> {
    /// Explores `system`, which is `model` made ready to run.
    pub(crate) fn new(model: &'a Model, mut system: S, meter: &'a Meter<'a>) -> Result<Self, Error> {
        let mut found = explore(&mut system, meter)?;
        let mut warnings = system.warnings(model, &found);
        if let Some(limit) = found.limit {
            let when = format!("after finding {}", warnings::states(found.states.len()));
            warnings.push(warnings::of_limit(limit, &when, model.place(), meter.options));
        }
        let mut starts = system.starts(&found);
        if let Some((atom, place)) = model.behaviour().and_then(|behaviour| behaviour.rulebook().ok()?.start.as_ref()) {
            let picked = system.atom(&found, *atom);
            if picked.is_empty() && !found.fidelity.drops_runs {
                let error = Diagnostic::error("unknown-state", "no reachable state meets this");
                return Err(error.at(place.clone()).into());
            }
            // These are picked among all reachable states, so they are only as exact as the whole graph.
            found.fidelity.has_inexact_start |= found.fidelity.adds_runs || found.fidelity.drops_runs;
            starts = Some(picked);
        }
        Ok(Self { system, found, warnings, model, meter, starts })
    }

    /// Lets go of the graph.
    pub(crate) fn into_system(self) -> S {
        self.system
    }

    pub(crate) fn report(self, outcomes: Vec<Outcome>) -> Report {
        let is_cut_short = self.found.limit.is_some();
        let mut report = Report { outcomes, warnings: self.warnings, is_cut_short, ..Report::default() };
        if self.found.is_complete {
            let count = self.system.reachable(&self.found).map_or(self.found.states.len(), |states| states.count());
            report.reachable_states = Some((count as u128).into());
        }
        report
    }

    /// Runs `work` with a meter for what comes after exploring.
    ///
    /// A part of the graph can still break a rule. If the time or the memory ran out while it was found, `work` gets a
    /// quarter of the time again, and the memory that was set aside for it.
    fn afterwards<T>(&mut self, work: impl FnOnce(&mut Self, &Meter<'_>) -> T) -> T {
        let Meter { options, started, .. } = *self.meter;
        let is_late = options.timeout.is_some_and(|timeout| started.elapsed() > timeout);
        match self.found.limit {
            // Another engine has the answers, or the caller asked to stop.
            Some(Limit::Time) if !is_late => work(self, self.meter),
            Some(_) => {
                let timeout = options.timeout.map(|timeout| timeout.saturating_add(LEAST_GRACE.max(timeout / 4)));
                work(self, &Meter::since(&Options { timeout, ..options.clone() }, started, None))
            }
            None => work(self, self.meter),
        }
    }

    /// Whether a temporal formula can be asked of the graph at all.
    fn can_be_labelled(&self) -> bool {
        self.found.is_complete || self.system.semantics() == Semantics::AllRuns
    }

    fn labelled<T>(&mut self, meter: &Meter<'_>, work: impl FnOnce(&mut Labelled<'_>) -> T) -> T {
        let atoms = |atom: Atom| self.system.atom(&self.found, atom);
        let mut labelled = Labelled::new(self.model, &self.system, &self.found, self.starts.clone(), &atoms, meter);
        let result = work(&mut labelled);
        self.warnings.append(&mut labelled.warnings);
        result
    }

    /// One for each spec. One that holds against its author's expectation gets a run that shows it holding.
    pub(crate) fn outcomes(&mut self, specs: &[Spec]) -> Result<Vec<Outcome>, Error> {
        self.afterwards(|checker, meter| {
            let mut temporal_answers = checker.temporal_answers(specs, meter).into_iter();
            let mut outcomes = Vec::with_capacity(specs.len());
            for spec in specs {
                let answer = if is_invariant(spec) { checker.invariant(spec) } else { temporal_answers.next() };
                let answer = answer.unwrap_or(Answer::bare(checker.found.undecided()));
                outcomes.push(checker.outcome(answer, spec, meter)?);
            }
            Ok(outcomes)
        })
    }

    /// One for each spec that is no invariant, or none if the graph cannot be labelled.
    fn temporal_answers(&mut self, specs: &[Spec], meter: &Meter<'_>) -> Vec<Answer> {
        // Finding the fair states takes time, which invariants can do without.
        if specs.iter().all(is_invariant) || !self.can_be_labelled() {
            return Vec::new();
        }
        let options = self.meter.options;
        let earlier_limit = self.found.limit;
        let when =
            if self.model.behaviour().is_some() { "while checking this rule" } else { "while checking this formula" };
        self.labelled(meter, |labelled| {
            let mut answers = Vec::new();
            for spec in specs.iter().filter(|spec| !is_invariant(spec)) {
                answers.push(match (labelled.ask(spec), earlier_limit) {
                    (Ok(answer), _) => answer,
                    (Err(Limit::Unsupported), _) => {
                        labelled.warnings.push(warnings::of_unsupported(spec));
                        Answer::bare(Verdict::Unknown(Limit::Unsupported))
                    }
                    (Err(_), Some(earlier)) => Answer::bare(Verdict::Unknown(earlier)),
                    (Err(limit), None) => {
                        labelled.warnings.push(warnings::of_limit(limit, when, spec.place(), options));
                        Answer::bare(Verdict::Unknown(limit))
                    }
                });
            }
            answers
        })
    }

    /// The explorer has watched for the violation, so this needs no labelling. `None` if the graph leaves it open.
    fn invariant(&mut self, spec: &Spec) -> Option<Answer> {
        let &Question::Invariant { holds, on_steps, ref premise } = spec.question() else { return None };
        let violation = self.system.watch(Condition { expr: holds, sense: false, on_steps })?;
        if let Some(path) = self.found.path_to_first(violation) {
            return Some(Answer::with_path(Verdict::False, Ok(path)));
        }
        if !self.found.is_complete {
            return None;
        }
        if let Some((condition, place, text)) = premise
            && let Some(met) = self.system.watch(Condition { expr: *condition, sense: true, on_steps })
            && self.found.initial > 0
            && !self.found.saw(met)
        {
            self.warnings.push(warnings::of_premise(place, text, false));
        }
        Some(Answer::bare(Verdict::True))
    }

    /// What the graph alone says of each temporal spec.
    pub(crate) fn findings(&mut self, specs: &[Spec]) -> Vec<Finding> {
        let undecided = self.found.undecided();
        self.labelled(self.meter, |labelled| {
            let finding = |spec: &Spec| {
                let answer = labelled.ask(spec).unwrap_or_else(|limit| Answer::bare(Verdict::Unknown(limit)));
                Finding {
                    verdict: if answer.needs_real_path { undecided } else { answer.verdict },
                    is_vacuous: !std::mem::take(&mut labelled.warnings).is_empty(),
                    path: answer.path.and_then(Result::ok),
                }
            };
            specs.iter().map(finding).collect()
        })
    }

    /// The text of a shortest run to `state`, if that is a run of the game.
    pub(crate) fn text_of_run_to(&mut self, state: u32) -> Option<String> {
        let path = Path { states: self.found.path_to(state), ..Path::default() };
        self.system.replay(&self.found, &path, Broken::Nothing, self.meter).ok()??.text
    }

    /// Replays an answer's path. A limit reached here costs the trace, and the verdict only if that rests on it.
    fn outcome(&mut self, answer: Answer, spec: &Spec, meter: &Meter<'_>) -> Result<Outcome, Error> {
        let Answer { verdict, path, needs_real_path, satisfying } = answer;
        let mut outcome = Outcome::bare(verdict);
        if let Some(states) = satisfying {
            let mut ids = Vec::from_iter(states.iter().filter_map(|state| self.system.id(state)));
            ids.sort_unstable();
            outcome.satisfying = Some(ids);
        }
        let Some(path) = path else { return Ok(outcome) };
        let broken = match spec.question() {
            Question::Ltl(formula) => Broken::Ltl(formula),
            &Question::Invariant { holds, on_steps, .. } => {
                Broken::Invariant(Condition { expr: holds, sense: false, on_steps })
            }
            Question::Ctl(..) | Question::Compute { .. } | Question::Unanswerable => Broken::Nothing,
        };
        match path.and_then(|path| self.system.replay(&self.found, &path, broken, meter)) {
            Ok(Some(replayed)) => outcome.attach(replayed),
            Ok(None) if !self.found.fidelity.adds_runs => return Err(warnings::unreplayable(spec).into()),
            Ok(None) if needs_real_path => outcome.verdict = self.found.undecided(),
            Ok(None) => {}
            Err(limit) => {
                self.warnings.push(warnings::of_lost_trace(limit, spec, self.meter.options));
                if needs_real_path {
                    outcome.verdict = Verdict::Unknown(limit);
                }
            }
        }
        Ok(outcome)
    }

    /// The shortest run that meets `goal`, if it can be met from every initial state.
    pub(crate) fn plan(&mut self, goal: &Spec, formula: &Formula) -> Result<Plan, Error> {
        let outcome = self.afterwards(|checker, meter| {
            if !checker.can_be_labelled() {
                return Ok(Outcome::bare(checker.found.undecided()));
            }
            let answer = checker.labelled(meter, |labelled| labelled.plan(goal, formula)).unwrap_or_else(|limit| {
                checker.warnings.push(match limit {
                    Limit::Unsupported => warnings::of_unsupported(goal),
                    _ => warnings::of_limit(limit, "before the goal was settled", goal.place(), checker.meter.options),
                });
                Answer::bare(Verdict::Unknown(limit))
            });
            checker.outcome(answer, goal, meter)
        })?;
        Ok(Plan {
            trace: outcome.trace,
            trace_text: outcome.trace_text,
            expanded: self.found.expanded as u64,
            warnings: std::mem::take(&mut self.warnings),
            ..Plan::bare(outcome.verdict)
        })
    }
}
