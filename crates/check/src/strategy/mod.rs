//! Chooses the engines for a check or a plan, and puts their answers together. Nothing else chooses an engine.
//!
//! 1. A spec that forces goes to the solver. The others of an action file are asked of its lowering, as of an SMV model.
//! 2. The others go to the engine that the caller named. Or else those of a tree or a machine go through [`rounds`].
//! 3. What is left goes to a [race](crate::race) of the explicit and the symbolic engine.
//! 4. A rule that an abstraction has left open then goes to the second of those alone, under a budget.

mod readings;
mod rounds;

use std::fmt::Write;

use foreknow_model::actions::ActionFile;
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_source::printable;

use crate::engines::{CheckEngine, Explicit, ModelKind, Sat, Solver, Symbolic};
use crate::job::{Job, NoReport};
use crate::meter::{Meter, Work};
use crate::race::{Answer, Referee, Results, race};
use crate::{Engine, Limit, Options, Outcome, Plan, Report, Verdict, actions, lazy, machine, tree, warnings};

/// Is told of a verdict that is known before the rest, with the position of its spec.
pub(crate) type Listener<'a> = &'a mut dyn FnMut(usize, &Outcome);

/// The work that goes into a machine's warnings on cycles.
const CYCLES_BUDGET: u64 = 10_000_000;

/// In the order of preference. The first that takes a job leads the race.
const ENGINES: [&dyn CheckEngine; 2] = [&Explicit, &Symbolic];

/// When the lead must share its time, in its own units of work.
#[derive(Clone, Copy)]
struct Handover {
    /// From here on each challenger gets [a small share](EARLY_SHARE), so one that finds the job easy soon wins.
    early: u64,
    /// From here on each does as much work as the lead is sure to need.
    full: u64,
}

const EARLY_SHARE: u64 = 16;
/// About a millisecond, in which most small models are done.
const FOR_SMV: Handover = Handover { early: 12_000, full: 12_000 };
/// Only the explicit engine abstracts, which makes it the better one for most NPCs. These are some 30 ms and 3 s.
const FOR_NPCS: Handover = Handover { early: 200_000, full: 20_000_000 };

struct RaceRules<'a> {
    job: Job<'a>,
    options: &'a Options,
    handover: Handover,
}

fn is_open(outcome: &Outcome) -> bool {
    // What an abstraction leaves open is taken up after the race.
    matches!(outcome.verdict, Verdict::Unknown(limit) if limit != Limit::Abstraction)
}

impl RaceRules<'_> {
    /// Whether it has all that the caller asked for, but perhaps the automatic warnings.
    fn has_verdicts(&self, report: &Report) -> bool {
        // With no specs, the search itself is what was asked for.
        let needs_whole_search = self.options.count_states || (report.outcomes.is_empty() && report.is_cut_short);
        (report.reachable_states.is_some() || !needs_whole_search) && !report.outcomes.iter().any(is_open)
    }

    fn has_audit(&self, report: &Report) -> bool {
        report.audit.is_some() || !self.job.wants_audit
    }

    /// The best report that the answers make up.
    fn combine(&self, results: Results) -> Result<Report, Error> {
        let Results { lead, is_overtaken, challengers } = results;
        let lead = lead?;
        let mut others = Vec::new();
        for answer in challengers {
            match answer {
                Ok(report) => others.push(report),
                Err(NoReport::Declined(_)) => {}
                Err(NoReport::Failed(error)) => return Err(error),
            }
        }
        // An engine that was overtaken has warnings of that, which are of no use.
        let needs_winner = is_overtaken || !self.has_verdicts(&lead) || !self.has_audit(&lead);
        if let Some(winner) = others.iter().position(|report| needs_winner && self.has_verdicts(report)) {
            let winner = others.swap_remove(winner);
            // The lead's automatic warnings are preferred, as they do not depend on who won.
            return Ok(Report { audit: lead.audit.or(winner.audit), ..winner });
        }
        if !needs_winner {
            return Ok(lead);
        }
        Ok(others.into_iter().fold(lead, merge))
    }
}

impl Referee for RaceRules<'_> {
    fn allowance(&self, lead: Work) -> u64 {
        let Handover { early, full } = self.handover;
        lead.done.min(full).saturating_sub(early) / EARLY_SHARE + lead.projected.saturating_sub(full)
    }

    fn is_decisive(&self, answer: &Answer, lead: Option<Work>) -> bool {
        match answer {
            // While the lead has most of the time, it may yet give the automatic warnings that this lacks.
            Ok(report) => {
                let has_lead_had_its_time = lead.is_none_or(|work| work.done >= self.handover.full);
                self.has_verdicts(report) && (self.has_audit(report) || has_lead_had_its_time)
            }
            Err(NoReport::Declined(_)) => false,
            Err(NoReport::Failed(_)) => true,
        }
    }

    fn is_final(&self, answer: &Answer) -> bool {
        answer.as_ref().map_or(true, |report| self.has_verdicts(report) && self.has_audit(report))
    }
}

/// Both ended at a limit, and each may have answers that the other lacks.
fn merge(mut first: Report, second: Report) -> Report {
    for (own, other) in first.outcomes.iter_mut().zip(second.outcomes) {
        if matches!(own.verdict, Verdict::Unknown(_)) && !matches!(other.verdict, Verdict::Unknown(_)) {
            *own = other;
        }
    }
    first.add_warnings(second.warnings);
    Report {
        reachable_states: first.reachable_states.or(second.reachable_states),
        audit: first.audit.or(second.audit),
        ..first
    }
}

/// An outcome for each spec, in order.
pub(crate) fn check(model: &Model, specs: &[Spec], meter: &Meter<'_>, listener: Listener<'_>) -> Result<Report, Error> {
    let wants_audit = model.behaviour().is_some() && meter.options.audits;
    let job = Job { model, specs, wants_audit, accepts_samples: false };
    if let Some(file) = ActionFile::of(model) {
        return actions::check(job, file, meter, check_paths);
    }
    if model.behaviour().is_some() {
        return check_npc(job, meter, listener);
    }
    if !specs.iter().any(lazy::forces) {
        return check_paths(job, meter);
    }
    let (forcing, others): (Vec<Spec>, Vec<Spec>) = specs.iter().cloned().partition(lazy::forces);
    let mut report = if others.is_empty() && !meter.options.count_states {
        Report::default()
    } else {
        check_paths(Job { specs: &others, ..job }, meter)?
    };
    let solved = Solver.check(Job { specs: &forcing, ..job }, meter)?;
    let positions = (0..specs.len()).filter(|&position| lazy::forces(&specs[position]));
    for (position, outcome) in positions.zip(solved.outcomes) {
        report.outcomes.insert(position, outcome);
    }
    report.add_solver_warnings(solved.warnings);
    Ok(report)
}

/// Checks a machine or a tree.
fn check_npc(job: Job<'_>, meter: &Meter<'_>, listener: Listener<'_>) -> Result<Report, Error> {
    let Meter { options, started, .. } = *meter;
    let sat = &Sat::default();
    let is_in_rounds = options.engine == Engine::Auto && sat.refusal(job, options).is_none();
    let ModelKind::Machine(file) = ModelKind::of(job.model)? else {
        if is_in_rounds {
            return rounds::check_tree(job, meter, listener);
        }
        // The explicit engine counts the states of the graph that it makes for the warnings.
        let mut report = readings::check_apart(Job { wants_audit: options.count_states, ..job }, meter, check_paths)?;
        if job.wants_audit {
            report.add_audit(rounds::audit_tree(job, sat, options, started)?, job.specs.is_empty());
        }
        return Ok(report);
    };
    let mut report =
        if is_in_rounds { rounds::check_machine(job, file, meter, listener) } else { check_paths(job, meter) }?;
    let audit_meter = Meter::since(options, started, None);
    if job.wants_audit && options.engine == Engine::Sat {
        audit_meter.limit_work(options.budget);
        report.audit = machine::audit_by_sat(file, &audit_meter).ok();
    }
    if let Some(audit) = report.audit.as_mut().filter(|_| job.wants_audit) {
        audit_meter.limit_work(Some(audit_meter.work_done() + CYCLES_BUDGET));
        audit.extend(machine::warnings_on_cycles(file, audit, &audit_meter));
    }
    Ok(report)
}

/// Checks specs that speak of paths alone, whoever chooses them.
fn check_paths(job: Job<'_>, meter: &Meter<'_>) -> Result<Report, Error> {
    let named: &dyn CheckEngine = match meter.options.engine {
        Engine::Auto => return check_with(&ENGINES, job, meter),
        Engine::Explicit => &Explicit,
        Engine::Symbolic => &Symbolic,
        Engine::Sat => &Sat::default(),
    };
    match named.refusal(job, meter.options) {
        Some(refusal) => Err(refusal.into()),
        None => Ok(named.check(Job { accepts_samples: true, ..job }, meter)?),
    }
}

/// The first of `engines` must take every job.
fn check_with(engines: &[&dyn CheckEngine], job: Job<'_>, meter: &Meter<'_>) -> Result<Report, Error> {
    let options = meter.options;
    let lead = engines[0];
    let others = &engines[1..];
    let challengers = Vec::from_iter(others.iter().copied().filter(|engine| engine.refusal(job, options).is_none()));
    let handover = if job.model.behaviour().is_some() { FOR_NPCS } else { FOR_SMV };
    let rules = RaceRules { job, options, handover };
    let mut report = rules.combine(race(lead, &challengers, job, meter, &rules))?;

    for position in 0..job.specs.len() {
        for &engine in others {
            if report.outcomes[position].verdict == Verdict::Unknown(Limit::Abstraction) {
                let alone = Job { specs: &job.specs[position..=position], wants_audit: false, ..job };
                let warnings = ask_again(engine, alone, &mut report.outcomes[position], meter)?;
                report.add_warnings(warnings);
            }
        }
    }
    Ok(report)
}

/// Asks `engine` about the one rule of `job`, which an abstraction has left open. It gives `outcome` a verdict, or
/// adds to its reason. Returns the warnings.
fn ask_again(
    engine: &dyn CheckEngine,
    job: Job<'_>,
    outcome: &mut Outcome,
    meter: &Meter<'_>,
) -> Result<Vec<Diagnostic>, Error> {
    let budget = Some(meter.options.budget.unwrap_or(tree::REFINEMENT_BUDGET));
    let options = Options { budget, count_states: false, ..meter.options.clone() };
    if engine.refusal(job, &options).is_some() {
        return Ok(Vec::new());
    }
    let name = engine.name();
    let remark = match engine.check(job, &Meter::since(&options, meter.started, None)) {
        Ok(mut report) => match report.outcomes[0].verdict {
            Verdict::Unknown(Limit::Time) => {
                outcome.verdict = Verdict::Unknown(Limit::Time);
                let place = job.specs[0].place();
                return Ok(vec![warnings::of_limit(Limit::Time, "while checking this rule", place, &options)]);
            }
            Verdict::Unknown(Limit::Budget) => {
                format!("So did the {name} engine. `--engine {name}` runs it with no budget.")
            }
            Verdict::Unknown(_) => format!("The {name} engine ran out of memory."),
            _ => {
                *outcome = report.outcomes.remove(0);
                return Ok(report.warnings);
            }
        },
        Err(NoReport::Declined(reason)) => format!("The {name} engine was not asked, as {}.", reason.message()),
        Err(NoReport::Failed(error)) => return Err(error),
    };
    let _ = writeln!(outcome.reason.get_or_insert_default(), "{}", printable(&remark));
    Ok(Vec::new())
}

/// Plans with the solver, which explores only what the answer needs, unless the whole graph gives a better plan.
pub(crate) fn plan(model: &Model, goal: &Spec, meter: &Meter<'_>) -> Result<Plan, Error> {
    let formula = lazy::formula_of(goal)?;
    if let Some(file) = ActionFile::of(model) {
        return actions::plan(file, goal, formula, meter);
    }
    if let Some(options) = readings::options_for(model, goal, meter.options) {
        return Explicit::plan(model, goal, formula, &Meter::since(&options, meter.started, None));
    }
    if model.behaviour().is_some() {
        return Explicit::plan(model, goal, formula, meter);
    }
    let planner = lazy::Planner::new(model, goal, meter.options)?;
    let may_be_whole = !lazy::forces(goal) && meter.options.budget.is_none();
    if may_be_whole && planner.is_better_whole() {
        return Explicit::plan(model, goal, formula, meter);
    }
    match planner.plan(meter) {
        // The labeller has no bound on windows or on justice constraints.
        Err(error) if may_be_whole && error.code() == lazy::BEYOND_SOLVER => {
            Explicit::plan(model, goal, formula, meter)
        }
        result => Ok(result?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Works for so long, and then gives every spec this verdict.
    struct Plodder(u64, Verdict);

    impl CheckEngine for Plodder {
        fn name(&self) -> &'static str {
            "plodding"
        }

        fn check(&self, job: Job<'_>, meter: &Meter<'_>) -> Result<Report, NoReport> {
            let verdict = (0..self.0).try_for_each(|_| meter.spend(1)).map_or_else(Verdict::Unknown, |()| self.1);
            Ok(Report { outcomes: vec![Outcome::bare(verdict); job.specs.len()], ..Report::default() })
        }
    }

    fn winner(engines: &[&dyn CheckEngine]) -> Verdict {
        let model = Model::parse("m.smv", "MODULE main VAR x : boolean; SPEC x").unwrap();
        let job = Job { model: &model, specs: model.specs(), wants_audit: false, accepts_samples: false };
        check_with(engines, job, &Meter::start(&Options::new())).unwrap().outcomes[0].verdict
    }

    #[test]
    fn the_engine_that_needs_the_least_work_wins_wherever_it_stands() {
        let slow = Plodder(u64::MAX, Verdict::False);
        let quick = Plodder(100_000, Verdict::Steps(1));
        let slower = Plodder(1_000_000, Verdict::Steps(2));
        assert_eq!(winner(&[&slow, &slower, &quick]), Verdict::Steps(1));
        assert_eq!(winner(&[&slow, &quick, &slower]), Verdict::Steps(1));
        assert_eq!(winner(&[&quick, &slow, &slower]), Verdict::Steps(1));
    }

    #[test]
    fn the_others_go_on_when_an_engine_gives_up() {
        let hopeless = Plodder(10, Verdict::Unknown(Limit::Memory));
        let slow = Plodder(u64::MAX, Verdict::False);
        let able = Plodder(500_000, Verdict::True);
        assert_eq!(winner(&[&hopeless, &slow, &hopeless, &able]), Verdict::True);
        assert_eq!(winner(&[&hopeless, &hopeless]), Verdict::Unknown(Limit::Memory));
    }
}
