//! Answers specs and goals on an enumerated model. No trace is shown until the model has replayed it.

use std::time::Duration;

use foreknow_ir::Question;
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::{Atom, Formula};

use super::labelled::{Answer, Labelled};
use super::{Enumerable, Enumeration, Justice, story};
use crate::checker::refuted;
use crate::ctl::Path;
use crate::ltl::holds_on_lasso;
use crate::meter::Meter;
use crate::{Limit, Options, Outcome, Plan, Report, Trace, Verdict, warnings};

/// The least time that is left for looking at what was found, once exploring has used up the time limit.
const LEAST_GRACE: Duration = Duration::from_millis(100);

pub(crate) struct ExplicitChecker<'a, M> {
    pub(crate) subject: M,
    pub(crate) found: Enumeration,
    pub(crate) warnings: Vec<Diagnostic>,
    meter: &'a Meter<'a>,
    /// What picks the states to start from, if not the initial ones.
    start: Option<Atom>,
}

/// A verdict with no story.
pub(crate) struct Finding {
    pub(crate) verdict: Verdict,
    /// Whether it holds only for want of a premise.
    pub(crate) is_vacuous: bool,
    /// A counterexample. If the verdict is unknown, it is one of the abstraction's.
    pub(crate) path: Option<Path>,
}

impl<'a, M: Enumerable> ExplicitChecker<'a, M> {
    /// Explores `subject`, which is `model` made ready to run.
    pub(crate) fn new(model: &Model, mut subject: M, meter: &'a Meter<'a>) -> Result<Self, Error> {
        let found = Enumeration::new(&mut subject, meter)?;
        let when = format!("after finding {} states", found.states.len());
        let warnings =
            Vec::from_iter(found.limit.map(|limit| warnings::of_limit(limit, &when, model.place(), meter.options)));
        let start = model.behaviour().and_then(|behaviour| behaviour.rulebook().ok()?.start.as_ref());
        if let Some((atom, place)) = start.filter(|_| !found.fidelity.drops_runs)
            && !found.graph.states().any(|state| subject.holds(found.states.state(state), *atom))
        {
            let error = Diagnostic::error("unknown-state", "no reachable state meets this");
            return Err(error.at(place.clone()).into());
        }
        Ok(Self { subject, found, warnings, meter, start: start.map(|start| start.0) })
    }

    pub(crate) fn into_subject(self) -> M {
        self.subject
    }

    pub(crate) fn report(self, outcomes: Vec<Outcome>) -> Report {
        let reachable_states = self.found.limit.is_none().then(|| (self.found.states.len() as u128).into());
        Report { outcomes, reachable_states, warnings: self.warnings }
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

    fn labelled<T>(&mut self, meter: &Meter<'_>, work: impl FnOnce(&mut Labelled<'_>) -> T) -> T {
        let Enumeration { states, graph, .. } = &self.found;
        let atoms = |atom: Atom| graph.states().map(|state| self.subject.holds(states.state(state), atom)).collect();
        let mut labelled = Labelled::new(&self.found, self.start, &atoms, meter);
        let result = work(&mut labelled);
        self.warnings.append(&mut labelled.warnings);
        result
    }

    /// One for each spec. One that holds against its author's expectation gets a run that shows it holding.
    pub(crate) fn outcomes(&mut self, specs: &[Spec]) -> Result<Vec<Outcome>, Error> {
        let (options, earlier_limit) = (self.meter.options, self.found.limit);
        let answer = |labelled: &mut Labelled<'_>, spec: &Spec| {
            labelled.ask(spec).unwrap_or_else(|limit| {
                match (limit, earlier_limit) {
                    (Limit::Unsupported, _) => labelled.warnings.push(warnings::of_unsupported(spec)),
                    (_, Some(earlier)) => return Answer::bare(Verdict::Unknown(earlier)),
                    _ => labelled.warnings.push(warnings::of_limit(
                        limit,
                        "while checking this rule",
                        spec.place(),
                        options,
                    )),
                }
                Answer::bare(Verdict::Unknown(limit))
            })
        };
        self.afterwards(|inquiry, meter| {
            let answers =
                inquiry.labelled(meter, |labelled| Vec::from_iter(specs.iter().map(|spec| answer(labelled, spec))));
            specs.iter().zip(answers).map(|(spec, answer)| inquiry.outcome(answer, spec, meter)).collect()
        })
    }

    /// What the graph alone says of each spec.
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

    /// The states from an initial one to the end of `path`, and once more the first of its loop.
    pub(crate) fn states_along(&self, path: &Path) -> Vec<u32> {
        let mut numbers = self.found.path_to(path.states[0]);
        numbers.extend(path.states[1..].iter().copied().chain(path.loop_from.map(|start| path.states[start])));
        numbers
    }

    /// The story of a shortest run to `state`, if that is a run of the game.
    pub(crate) fn story_of_way_to(&mut self, state: u32) -> Option<String> {
        let path = Path { states: self.found.path_to(state), ..Path::default() };
        let replayed = self.replay(&path, &Question::Unanswerable, self.meter);
        self.subject.take_script();
        replayed.ok().flatten().map(|(_, story)| story)
    }

    /// Replays an answer's path. A limit reached here costs the trace, and the verdict only if that rests on it.
    fn outcome(&mut self, answer: Answer, spec: &Spec, meter: &Meter<'_>) -> Result<Outcome, Error> {
        let Some(path) = answer.path else { return Ok(Outcome::bare(answer.verdict)) };
        match path.and_then(|path| self.replay(&path, spec.question(), meter)) {
            Ok(Some((trace, story))) => {
                let script = self.subject.take_script();
                Ok(Outcome { trace: Some(trace), story: Some(story), script, ..Outcome::bare(answer.verdict) })
            }
            Ok(None) if !self.found.fidelity.adds_runs => Err(refuted(spec)),
            Ok(None) => Ok(Outcome::bare(if answer.needs_real_path { self.found.undecided() } else { answer.verdict })),
            Err(limit) => {
                self.warnings.push(warnings::of_limit(
                    limit,
                    "while building this trace",
                    spec.place(),
                    self.meter.options,
                ));
                Ok(Outcome::bare(if answer.needs_real_path { Verdict::Unknown(limit) } else { answer.verdict }))
            }
        }
    }

    /// `None` if it is not a run of the game, or not a fair one.
    fn replay(
        &mut self,
        path: &Path,
        question: &Question,
        meter: &Meter<'_>,
    ) -> Result<Option<(Trace, String)>, Limit> {
        let numbers = self.states_along(path);
        let before = numbers.len() - path.states.len() - usize::from(path.loop_from.is_some());
        let all = Vec::from_iter(numbers.iter().map(|&state| self.found.states.state(state)));
        if let Some(start) = path.loop_from {
            let (states, subject) = (&all[before..all.len() - 1], &self.subject);
            let is_met = |(constraint, &justice): (usize, &Justice)| {
                // Only an exact graph waives this constraint just where the game cannot meet it.
                let is_waived = justice == Justice::MayGetStuck && !self.found.fidelity.adds_runs;
                is_waived
                    || states[start..].iter().any(|state| subject.is_just(state, constraint))
                    || states[start..].iter().all(|state| subject.is_waiting(state, constraint))
            };
            let holds = |formula| {
                holds_on_lasso(formula, states.len(), start, &mut |atom, step| subject.holds(states[step], atom))
            };
            let is_fair = subject.justice().iter().enumerate().all(is_met);
            if !is_fair || matches!(question, Question::Ltl(formula) if holds(formula)) {
                return Ok(None);
            }
        }
        let moments = self.subject.replay(&all, meter)?;
        Ok(moments.map(|mut moments| story::tell(moments.split_off(before), path.loop_from)))
    }

    /// The shortest run that meets `goal`, if it can be met from every initial state.
    pub(crate) fn plan(&mut self, goal: &Spec, formula: &Formula) -> Result<Plan, Error> {
        let outcome = self.afterwards(|inquiry, meter| {
            let answer = inquiry.labelled(meter, |labelled| labelled.plan(goal, formula)).unwrap_or_else(|limit| {
                let when = "before the goal was settled";
                inquiry.warnings.push(warnings::of_limit(limit, when, goal.place(), inquiry.meter.options));
                Answer::bare(Verdict::Unknown(limit))
            });
            inquiry.outcome(answer, goal, meter)
        })?;
        let Outcome { verdict, trace, story, .. } = outcome;
        let expanded = self.found.expanded as u64;
        Ok(Plan { trace, story, expanded, warnings: std::mem::take(&mut self.warnings), ..Plan::bare(verdict) })
    }
}
