//! Answers specs and goals: explores once, then labels the graph for each.

use foreknow_ir::{ExprId, Ltl, Premise, Question};
use foreknow_model::{Diagnostic, Error, Model, Spec, Structure};
use foreknow_runtime::{Atom, Formula, Node};

use crate::bits::Bits;
use crate::compile::Condition;
use crate::ctl::{Labeller, Path};
use crate::ltl::Runs;
use crate::meter::Meter;
use crate::race::race;
use crate::replay::Broken;
use crate::space::{Explored, Space, Untraced, Wanted};
use crate::symbolic::{self, Watcher};
use crate::{Engine, Limit, Options, Outcome, Plan, Report, Trace, Verdict, lazy, warnings};

/// About a millisecond, in which most small models are done.
const HEAD_START: u64 = 12_000;

struct Checker<'a> {
    model: &'a Model,
    space: &'a Space<'a>,
    meter: &'a Meter<'a>,
    warnings: Vec<Diagnostic>,
}

/// What every CTL formula is checked with.
struct Ctl<'a> {
    labeller: Labeller<'a>,
    /// The initial states that start a fair path.
    initial: Bits,
    reachable: Bits,
}

/// Checks `specs`, which must have come from `model`.
///
/// # Errors
/// If a reachable state divides by zero or the like, in a way that reading the model could not foresee; and as
/// [`plan`](crate::plan) does for a forcing spec.
pub fn check(model: &Model, specs: &[Spec], options: &Options) -> Result<Report, Error> {
    Ok(verdicts(model, specs, options)?.expecting(specs))
}

fn verdicts(model: &Model, specs: &[Spec], options: &Options) -> Result<Report, Error> {
    if options.satisfying && !matches!(model.structure(), Structure::Kripke(_)) {
        return Err(
            Diagnostic::error("usage", "satisfying states are listed by id, and only a FindMe model has ids").into()
        );
    }
    let meter = Meter::start(options);
    if let Some(behaviour) = model.behaviour() {
        return crate::behaviours::check(model, behaviour, specs, &meter);
    }
    if !specs.iter().any(lazy::forces) {
        return check_paths(model, specs, &meter);
    }
    let others: Vec<Spec> = specs.iter().filter(|spec| !lazy::forces(spec)).cloned().collect();
    let mut report = match others.is_empty() && !options.count_states {
        true => Report { outcomes: Vec::new(), reachable_states: None, warnings: Vec::new() },
        false => check_paths(model, &others, &meter)?,
    };
    for (index, spec) in specs.iter().enumerate().filter(|(_, spec)| lazy::forces(spec)) {
        let (outcome, mut warnings) = lazy::check_forcing(model, spec, &meter)?;
        report.outcomes.insert(index, outcome);
        warnings.retain(|new| new.code() != "dead-end" || report.warnings.iter().all(|old| old.code() != new.code()));
        report.warnings.extend(warnings);
    }
    Ok(report)
}

/// Checks specs that speak of paths alone, whoever chooses them.
fn check_paths(model: &Model, specs: &[Spec], meter: &Meter<'_>) -> Result<Report, Error> {
    let (options, started) = (meter.options, meter.started);
    let Structure::System(system) = model.structure() else {
        let hint = "a FindMe model lists its states, so nothing is gained by it".to_owned();
        let refusal = Diagnostic::error("usage", "the symbolic engine takes no FindMe model").with_hint(hint);
        return if options.engine == Engine::Symbolic {
            Err(refusal.into())
        } else {
            check_explicitly(model, specs, meter)
        };
    };
    wanted(model, specs, false)?;
    let mut warnings = Vec::new();
    let order = options.order.as_ref().map(|order| order.resolve(&system.exprs, &mut warnings)).unwrap_or_default();
    let symbolically = |pacer: Watcher<'_>| {
        symbolic::check(model, system, specs, &order, &[], &Meter::since(options, started, None), pacer)
    };
    let mut report = match options.engine {
        Engine::Auto => race(meter, HEAD_START, |meter| check_explicitly(model, specs, meter), symbolically),
        Engine::Explicit => check_explicitly(model, specs, meter),
        Engine::Symbolic => symbolically(&|_, _| Ok(())),
    }?;
    report.warnings.splice(..0, warnings);
    Ok(report)
}

fn check_explicitly(model: &Model, specs: &[Spec], meter: &Meter<'_>) -> Result<Report, Error> {
    let options = meter.options;
    let space = Space::new(model.structure(), &wanted(model, specs, options.count_states)?, meter)?;
    let atoms = |atom| space.atom(atom);
    let mut checker = Checker { model, space: &space, meter, warnings: warnings::of_graph(model, &space, options) };
    let has_ctl = specs.iter().any(|spec| !matches!(spec.question(), Question::Invariant { .. }));
    let mut ctl = (has_ctl && space.is_complete()).then(|| checker.ctl(&atoms));
    let mut outcomes = Vec::with_capacity(specs.len());
    for spec in specs {
        outcomes.push(match (spec.question(), &mut ctl, &space) {
            (Question::Invariant { .. }, _, Space::Explored(explored)) => {
                checker.invariant(explored, spec).map_err(|_| refuted(spec))?
            }
            (_, Some(ctl), _) => match checker.temporal(ctl, spec) {
                Err(Untraced::Limit(limit)) => Outcome::bare(checker.unknown(limit, spec)),
                outcome => outcome.map_err(|_| refuted(spec))?,
            },
            (_, None, _) => Outcome::bare(checker.unexplored()),
        });
    }
    let reachable_states = space.is_complete().then(|| (space.reachable().count() as u128).into());
    Ok(Report { outcomes, reachable_states, warnings: checker.warnings })
}

/// Plans on the whole graph, so a nested goal gets the path that is shortest in all.
pub(crate) fn plan_whole(model: &Model, goal: &Spec, formula: &Formula, meter: &Meter<'_>) -> Result<Plan, Error> {
    let options = meter.options;
    let space = Space::new(model.structure(), &wanted(model, std::slice::from_ref(goal), true)?, meter)?;
    let atoms = |atom| space.atom(atom);
    let mut checker = Checker { model, space: &space, meter, warnings: warnings::of_graph(model, &space, options) };
    let (verdict, trace) = match space.is_complete().then(|| checker.ctl(&atoms)) {
        None => (checker.unexplored(), None),
        Some(mut ctl) => match checker.goal(&mut ctl, goal, formula) {
            Err(Untraced::Limit(limit)) => (checker.unknown(limit, goal), None),
            found => found.map_err(|_| refuted(goal))?,
        },
    };
    Ok(Plan { trace, expanded: space.graph().len() as u64, warnings: checker.warnings, ..Plan::bare(verdict) })
}

pub(crate) fn atoms(formula: &Formula) -> impl Iterator<Item = Atom> {
    formula.nodes().iter().filter_map(|node| if let Node::Atom(atom) = node { Some(*atom) } else { None })
}

fn compassion(model: &Model) -> &[(ExprId, ExprId)] {
    if let Structure::System(system) = model.structure() { &system.compassion } else { &[] }
}

pub(crate) fn wanted(model: &Model, specs: &[Spec], whole: bool) -> Result<Wanted, Diagnostic> {
    let mut wanted = Wanted { whole, ..Wanted::default() };
    for spec in specs {
        match spec.question() {
            _ if !model.owns(spec) => {
                return Err(Diagnostic::error("usage", "this spec is of another model").at(spec.place()));
            }
            Question::Ctl(formula, _) => {
                wanted.conditions.extend(atoms(formula).map(Condition::atom));
                wanted.whole = true;
            }
            Question::Compute { ends, .. } => {
                wanted.conditions.extend(ends.iter().flat_map(atoms).map(Condition::atom));
                wanted.whole = true;
            }
            Question::Ltl(formula) => {
                wanted.along_paths.extend(formula.atoms().into_iter().map(|atom| Condition::atom(atom).expr));
                wanted.along_paths.extend(compassion(model).iter().flat_map(|&(asked, granted)| [asked, granted]));
                wanted.whole = true;
            }
            &Question::Invariant { holds, on_steps, ref premise } => {
                wanted.violations.push(Condition { expr: holds, sense: false, on_steps });
                wanted.conditions.extend(premise.iter().map(|premise| Condition {
                    expr: premise.0,
                    sense: true,
                    on_steps,
                }));
            }
            Question::Unanswerable => {}
        }
    }
    Ok(wanted)
}

pub(crate) fn refuted(spec: &Spec) -> Error {
    let error = Diagnostic::error("internal", "the trace found for this formula is not a path of the model");
    error.at(spec.place()).with_note("this is a fault in Foreknow, so it gives no verdict; please report it").into()
}

impl<'a> Checker<'a> {
    fn ctl(&mut self, atoms: &'a dyn Fn(foreknow_runtime::Atom) -> Bits) -> Ctl<'a> {
        let (labeller, initial) = (Labeller::new(self.space.graph(), atoms, self.meter), self.space.initial());
        self.warnings.extend(warnings::of_fairness(self.model, self.space, &initial, &labeller.fair));
        Ctl { initial: initial.and(&labeller.fair), reachable: self.space.reachable(), labeller }
    }

    fn unexplored(&self) -> Verdict {
        Verdict::Unknown(self.space.limit().unwrap_or(Limit::Size))
    }

    fn unknown(&mut self, limit: Limit, spec: &Spec) -> Verdict {
        self.warnings.push(match limit {
            Limit::Unsupported => warnings::of_unsupported(spec),
            _ => warnings::of_limit(limit, "while checking this formula", spec.place(), self.meter.options),
        });
        Verdict::Unknown(limit)
    }

    /// A limit reached here costs the trace, and not the verdict.
    fn trace(&mut self, path: Result<Path, Limit>, broken: Broken<'_>, spec: &Spec) -> Result<Option<Trace>, Untraced> {
        match path.map_err(Untraced::Limit).and_then(|path| self.space.trace(&path, broken, self.meter)) {
            Err(Untraced::Limit(limit)) => {
                self.warnings.push(warnings::of_limit(
                    limit,
                    "while building this formula's trace",
                    spec.place(),
                    self.meter.options,
                ));
                Ok(None)
            }
            trace => trace.map(Some),
        }
    }

    fn temporal(&mut self, ctl: &mut Ctl<'_>, spec: &Spec) -> Result<Outcome, Untraced> {
        match spec.question() {
            Question::Ctl(formula, premises) => self.formula(ctl, spec, formula, premises),
            Question::Ltl(formula) => self.linear(ctl, spec, formula),
            Question::Compute { most, ends } => {
                let labeller = &mut ctl.labeller;
                let mut set = |formula: &Formula| {
                    let claim = labeller.claims.add(formula).ok_or(Limit::Unsupported)?[formula.root().index()];
                    labeller.set(claim)
                };
                let (from, to) = (set(&ends[0])?, set(&ends[1])?);
                Ok(Outcome::bare(if *most {
                    labeller.most_steps(&from, &to)
                } else {
                    labeller.fewest_steps(&from, &to)
                }))
            }
            _ => Err(Limit::Unsupported.into()),
        }
    }

    fn linear(&mut self, ctl: &Ctl<'_>, spec: &Spec, formula: &Ltl) -> Result<Outcome, Untraced> {
        let side = |expr: ExprId| self.space.along_paths(Atom::new(expr.0));
        let compassion: Vec<_> = compassion(self.model).iter().map(|pair| (side(pair.0), side(pair.1))).collect();
        let runs = Runs { graph: self.space.graph(), initial: &ctl.initial, compassion: &compassion };
        Ok(match runs.counterexample(formula, &|atom| self.space.along_paths(atom), self.meter)? {
            Some(path) => {
                Outcome { trace: self.trace(Ok(path), Broken::Ltl(formula), spec)?, ..Outcome::bare(Verdict::False) }
            }
            None => Outcome::bare(Verdict::True),
        })
    }

    fn formula(
        &mut self,
        ctl: &mut Ctl<'_>,
        spec: &Spec,
        formula: &Formula,
        premises: &[Premise],
    ) -> Result<Outcome, Untraced> {
        ctl.labeller.trim();
        let claims = ctl.labeller.claims.add(formula).ok_or(Limit::Unsupported)?;
        let claim = claims[formula.root().index()];
        let holds = ctl.labeller.set(claim)?;
        let satisfying = match self.space {
            Space::Listed(listed) if self.meter.options.satisfying => {
                let mut ids: Vec<i64> = holds.iter().map(|state| listed.kripke.ids[state as usize]).collect();
                ids.sort_unstable();
                Some(ids)
            }
            _ => None,
        };
        let failing = ctl.initial.without(&holds);
        if !failing.is_empty() {
            let trace = self.trace(ctl.labeller.witness(&failing, !claim), Broken::Nothing, spec)?;
            return Ok(Outcome { trace, satisfying, ..Outcome::bare(Verdict::False) });
        }
        for premise in premises.iter().filter(|_| !ctl.initial.is_empty()) {
            let met = ctl.labeller.set(claims[premise.node.index()])?;
            let never = met.and(&ctl.reachable).is_empty();
            if never || (premise.initially && met.and(&ctl.initial).is_empty()) {
                self.warnings.push(warnings::of_premise(&premise.place, &premise.text, !never));
            }
        }
        Ok(Outcome { satisfying, ..Outcome::bare(Verdict::True) })
    }

    fn invariant(&mut self, explored: &Explored<'_>, spec: &Spec) -> Result<Outcome, Untraced> {
        let &Question::Invariant { holds, on_steps, ref premise } = spec.question() else {
            return Err(Untraced::Refuted);
        };
        let broken = Condition { expr: holds, sense: false, on_steps };
        if let Some(path) = explored.path_to(explored.observed.watch(broken)) {
            return Ok(Outcome {
                trace: self.trace(Ok(path), Broken::Invariant(broken), spec)?,
                ..Outcome::bare(Verdict::False)
            });
        }
        if !self.space.is_complete() {
            return Ok(Outcome::bare(self.unexplored()));
        }
        if let Some((condition, place, text)) = premise
            && explored.found.initial > 0
            && !explored.found.saw(explored.observed.watch(Condition { expr: *condition, sense: true, on_steps }))
        {
            self.warnings.push(warnings::of_premise(place, text, false));
        }
        Ok(Outcome::bare(Verdict::True))
    }

    fn goal(
        &mut self,
        ctl: &mut Ctl<'_>,
        spec: &Spec,
        formula: &Formula,
    ) -> Result<(Verdict, Option<Trace>), Untraced> {
        let claim = ctl.labeller.claims.add(formula).ok_or(Limit::Unsupported)?[formula.root().index()];
        let starts = ctl.initial.and(&*ctl.labeller.set(claim)?);
        if ctl.initial.is_empty() {
            self.warnings.push(warnings::of_no_start(spec));
        } else if starts != ctl.initial && !starts.is_empty() {
            let message = format!(
                "the goal can be met from only {} of the {} initial states",
                starts.count(),
                ctl.initial.count()
            );
            let example = starts.iter().next().map(|state| format!("one is {}", self.space.state(state)));
            self.warnings.push(
                Diagnostic::warning("some-starts", message).at(spec.place()).with_note(example.unwrap_or_default()),
            );
        }
        if starts.is_empty() || starts != ctl.initial {
            return Ok((Verdict::False, None));
        }
        if ctl.labeller.claims.is_universal(claim) && !ctl.labeller.claims.is_existential(claim) {
            return Ok((Verdict::True, None));
        }
        let path = ctl.labeller.witness(&starts, claim);
        if path.as_ref().is_ok_and(|path| path.partial) {
            self.warnings.push(warnings::of_partial_plan(spec));
        }
        Ok((Verdict::True, self.trace(path, Broken::Nothing, spec)?))
    }
}
