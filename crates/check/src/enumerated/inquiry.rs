//! Answers specs and goals on an enumerated model. No trace is shown until the model has replayed it.

use foreknow_model::ir::{Ltl, Premise, Question};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::{Atom, Formula, Node, Quantifier};

use super::{Enumerable, Enumeration, example, story};
use crate::bits::Bits;
use crate::checker::refuted;
use crate::ctl::{Labeller, Path};
use crate::graph::Graph;
use crate::ltl::{Holds, Runs, holds_on_lasso};
use crate::meter::Meter;
use crate::{Limit, Outcome, Plan, Report, Trace, Verdict, warnings};

pub(crate) struct Inquiry<'a, M> {
    pub(crate) subject: M,
    pub(crate) found: Enumeration,
    pub(crate) warnings: Vec<Diagnostic>,
    meter: &'a Meter<'a>,
    model: &'a Model,
    /// What picks the states to start from, if not the initial ones.
    start: Option<Atom>,
}

/// A verdict, and the path to show with it.
type Answer = (Verdict, Option<Result<Path, Limit>>);

/// The graph, ready for formulas.
struct Labelled<'a> {
    labeller: Labeller<'a>,
    graph: &'a Graph,
    atoms: &'a dyn Fn(Atom) -> Bits,
    meter: &'a Meter<'a>,
    /// The initial states that start a fair path.
    initial: Bits,
    warnings: Vec<Diagnostic>,
}

impl<'a, M: Enumerable> Inquiry<'a, M> {
    /// Explores `subject`, which is `model` made ready to run.
    pub(crate) fn new(model: &'a Model, mut subject: M, meter: &'a Meter<'a>) -> Result<Self, Error> {
        let found = Enumeration::new(&mut subject, meter)?;
        let when = format!("after finding {} states", found.states.len());
        let warnings =
            Vec::from_iter(found.limit.map(|limit| warnings::of_limit(limit, &when, model.place(), meter.options)));
        let start = model.behaviour().and_then(|behaviour| behaviour.rulebook().ok()?.start.as_ref());
        if let Some((atom, place)) = start.filter(|_| found.limit.is_none())
            && !found.graph.states().any(|state| subject.holds(found.states.state(state), *atom))
        {
            let error = Diagnostic::error("unknown-state", "no situation that can come about meets this");
            return Err(error.at(place.clone()).into());
        }
        Ok(Self { subject, found, warnings, meter, model, start: start.map(|start| start.0) })
    }

    pub(crate) fn report(self, outcomes: Vec<Outcome>) -> Report {
        let reachable_states = self.found.limit.is_none().then(|| (self.found.states.len() as u128).into());
        Report { outcomes, reachable_states, warnings: self.warnings }
    }

    /// Runs `work` on the graph, which must be complete.
    fn labelled<T>(&mut self, work: impl FnOnce(&mut Labelled<'_>) -> T) -> T {
        let Enumeration { states, graph, initial, .. } = &self.found;
        let atoms = |atom: Atom| graph.states().map(|state| self.subject.holds(states.state(state), atom)).collect();
        let labeller = Labeller::new(graph, &atoms, self.meter);
        let all = self.start.map_or_else(|| graph.states().map(|state| (state as usize) < *initial).collect(), atoms);
        let (initial, meter) = (all.and(&labeller.fair), self.meter);
        let mut labelled = Labelled { initial, labeller, graph, atoms: &atoms, meter, warnings: Vec::new() };
        if labelled.initial != all {
            let message = "from some initial states no run keeps the assumptions, so every rule holds there";
            labelled.warnings.push(Diagnostic::warning("no-fair-path", message).at(self.model.place()));
        }
        let result = work(&mut labelled);
        self.warnings.append(&mut labelled.warnings);
        result
    }

    /// One for each spec. One that holds against its author's expectation gets a run that shows it holding.
    pub(crate) fn outcomes(&mut self, specs: &[Spec]) -> Result<Vec<Outcome>, Error> {
        let options = self.meter.options;
        let answers: Vec<Answer> = match self.found.limit {
            Some(limit) => specs.iter().map(|spec| self.answer_in_part(spec, limit)).collect(),
            None => self.labelled(|labelled| {
                let answer = |spec: &Spec| {
                    labelled.ask(spec).unwrap_or_else(|limit| {
                        labelled.warnings.push(match limit {
                            Limit::Unsupported => warnings::of_unsupported(spec),
                            _ => warnings::of_limit(limit, "while checking this rule", spec.place(), options),
                        });
                        (Verdict::Unknown(limit), None)
                    })
                };
                specs.iter().map(answer).collect()
            }),
        };
        let outcome = |(spec, (verdict, path)): (&Spec, Answer)| {
            let (trace, story) = self.tell(path, spec)?.unzip();
            Ok(Outcome { trace, story, script: self.subject.take_script(), ..Outcome::bare(verdict) })
        };
        specs.iter().zip(answers).map(outcome).collect()
    }

    /// The verdict on each spec, with no story. One that holds only for want of a premise or of a fair run has none.
    pub(crate) fn verdicts(&mut self, specs: &[&Spec]) -> Vec<(Option<Verdict>, Option<Path>)> {
        if let Some(limit) = self.found.limit {
            return specs.iter().map(|_| (Some(Verdict::Unknown(limit)), None)).collect();
        }
        self.labelled(|labelled| {
            let is_fair = labelled.warnings.is_empty();
            let verdict = |spec: &&Spec| {
                labelled.warnings.clear();
                let (verdict, path) = labelled.ask(spec).unwrap_or_else(|limit| (Verdict::Unknown(limit), None));
                (Some(verdict).filter(|_| is_fair && labelled.warnings.is_empty()), path.and_then(Result::ok))
            };
            specs.iter().map(verdict).collect()
        })
    }

    /// The states from an initial one to the end of `path`, and once more the first of its loop.
    pub(crate) fn states_along(&self, path: &Path) -> Vec<u32> {
        let mut numbers = self.found.path_to(path.states[0]);
        numbers.extend(path.states[1..].iter().copied().chain(path.loop_from.map(|start| path.states[start])));
        numbers
    }

    /// A part of the graph can still break an invariant, unless assumptions might rule that run out.
    fn answer_in_part(&self, spec: &Spec, limit: Limit) -> Answer {
        let broken = match spec.question() {
            Question::Ctl(formula, _) if self.subject.justice() == 0 && self.start.is_none() => {
                self.first_to_break(formula)
            }
            _ => None,
        };
        match broken {
            Some(state) => (Verdict::False, Some(Ok(Path { states: self.found.path_to(state), ..Path::default() }))),
            None => (Verdict::Unknown(limit), None),
        }
    }

    fn first_to_break(&self, formula: &Formula) -> Option<u32> {
        let (&Node::Always(Quantifier::All, None, root), inner) = formula.nodes().split_last()? else { return None };
        let mut values: Vec<bool> = Vec::new();
        for state in 0..self.found.states.len() as u32 {
            values.clear();
            for &node in inner {
                values.push(match node {
                    Node::Atom(atom) => self.subject.holds(self.found.states.state(state), atom),
                    Node::Implies(p, q) => !values[p.index()] || values[q.index()],
                    _ => return None,
                });
            }
            if !values[root.index()] {
                return Some(state);
            }
        }
        None
    }

    /// Replays a path. A limit reached here costs the trace, and not the verdict.
    fn tell(&mut self, path: Option<Result<Path, Limit>>, spec: &Spec) -> Result<Option<(Trace, String)>, Error> {
        let Some(path) = path else { return Ok(None) };
        match path.and_then(|path| self.replay(&path, spec.question())) {
            Ok(told) => told.map(Some).ok_or_else(|| refuted(spec)),
            Err(limit) => {
                let warning = warnings::of_limit(limit, "while building this trace", spec.place(), self.meter.options);
                self.warnings.push(warning);
                Ok(None)
            }
        }
    }

    /// `None` if it is not a run of the model, or not a fair one.
    fn replay(&mut self, path: &Path, question: &Question) -> Result<Option<(Trace, String)>, Limit> {
        let numbers = self.states_along(path);
        let before = numbers.len() - path.states.len() - usize::from(path.loop_from.is_some());
        let all = Vec::from_iter(numbers.iter().map(|&state| self.found.states.state(state)));
        if let Some(start) = path.loop_from {
            let (states, subject) = (&all[before..all.len() - 1], &self.subject);
            let is_met = |index| states[start..].iter().any(|state| subject.is_just(state, index));
            let holds = |formula| {
                holds_on_lasso(formula, states.len(), start, &mut |atom, step| subject.holds(states[step], atom))
            };
            if !(0..subject.justice()).all(is_met) || matches!(question, Question::Ltl(formula) if holds(formula)) {
                return Ok(None);
            }
        }
        let moments = self.subject.replay(&all, self.meter)?;
        Ok(moments.map(|mut moments| story::tell(moments.split_off(before), path.loop_from)))
    }

    /// The shortest run that meets `goal`, if it can be met from every initial state.
    pub(crate) fn plan(mut self, goal: &Spec, formula: &Formula) -> Result<Plan, Error> {
        let answer = match self.found.limit {
            Some(limit) => Ok((Verdict::Unknown(limit), None)),
            None => self.labelled(|labelled| labelled.plan(goal, formula)),
        };
        let (verdict, path) = answer.unwrap_or_else(|limit| {
            self.warnings.push(warnings::of_limit(
                limit,
                "before the goal was settled",
                goal.place(),
                self.meter.options,
            ));
            (Verdict::Unknown(limit), None)
        });
        let (trace, story) = self.tell(path, goal)?.unzip();
        let expanded = self.found.graph.len() as u64;
        Ok(Plan { trace, story, expanded, warnings: self.warnings, ..Plan::bare(verdict) })
    }
}

impl Labelled<'_> {
    fn ask(&mut self, spec: &Spec) -> Result<Answer, Limit> {
        match spec.question() {
            Question::Ctl(formula, premises) => self.answer(formula, premises, spec.expected()),
            Question::Ltl(formula) => self.linear(formula),
            _ => Err(Limit::Unsupported),
        }
    }

    fn answer(&mut self, formula: &Formula, premises: &[Premise], expected: bool) -> Result<Answer, Limit> {
        self.labeller.trim();
        let claims = self.labeller.claims.add(formula).ok_or(Limit::Unsupported)?;
        let claim = claims[formula.root().index()];
        let failing = self.initial.without(&*self.labeller.set(claim)?);
        if !failing.is_empty() {
            return Ok((Verdict::False, Some(self.labeller.witness(&failing, !claim))));
        }
        for premise in premises.iter().filter(|_| !self.initial.is_empty()) {
            let met = self.labeller.set(claims[premise.node.index()])?;
            if met.is_empty() || (premise.initially && met.and(&self.initial).is_empty()) {
                self.warnings.push(warnings::of_premise(&premise.place, &premise.text, !met.is_empty()));
            }
        }
        if expected {
            return Ok((Verdict::True, None));
        }
        let example = example::of(formula);
        let claim = self.labeller.claims.add(&example).ok_or(Limit::Unsupported)?[example.root().index()];
        let starts = self.initial.and(&*self.labeller.set(claim)?);
        let path = (!starts.is_empty()).then(|| self.labeller.witness(&starts, claim));
        Ok((Verdict::True, path.filter(|path| !path.as_ref().is_ok_and(|path| path.states.len() == 1))))
    }

    fn linear(&mut self, formula: &Ltl) -> Result<Answer, Limit> {
        let runs = Runs { graph: self.graph, initial: &self.initial, compassion: &[] };
        let lasso = runs.counterexample(formula, &|atom| Holds::InStates((self.atoms)(atom)), self.meter)?;
        for (atom, place, text) in formula.premises.iter().filter(|_| lasso.is_none() && !self.initial.is_empty()) {
            if (self.atoms)(*atom).and(&self.labeller.fair).is_empty() {
                self.warnings.push(warnings::of_premise(place, text, false));
            }
        }
        Ok((if lasso.is_some() { Verdict::False } else { Verdict::True }, lasso.map(Ok)))
    }

    fn plan(&mut self, goal: &Spec, formula: &Formula) -> Result<Answer, Limit> {
        let claim = self.labeller.claims.add(formula).ok_or(Limit::Unsupported)?[formula.root().index()];
        let starts = self.initial.and(&*self.labeller.set(claim)?);
        if self.initial.is_empty() {
            self.warnings.push(warnings::of_no_start(goal));
        } else if starts != self.initial && !starts.is_empty() {
            let warning =
                Diagnostic::warning("some-starts", "the goal can be met from only some of the initial states");
            self.warnings.push(warning.at(goal.place()).with_hint("pick among them with `--from`".to_owned()));
        }
        if starts.is_empty() || starts != self.initial {
            return Ok((Verdict::False, None));
        }
        if self.labeller.claims.is_universal(claim) && !self.labeller.claims.is_existential(claim) {
            return Ok((Verdict::True, None));
        }
        let path = self.labeller.witness(&starts, claim);
        self.warnings.extend(path.as_ref().is_ok_and(|path| path.partial).then(|| warnings::of_partial_plan(goal)));
        Ok((Verdict::True, Some(path)))
    }
}
