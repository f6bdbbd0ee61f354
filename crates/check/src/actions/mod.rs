//! Checks an action file, and plans in it.
//!
//! A rule on paths goes to the engines, as a spec of the file's lowering. Plans, and the rules that ask what the NPC can
//! force, come from the planner that games ship. Every trace is replayed by the file's plain steps.

mod audit;
mod closed_loop;
mod naming;
mod plans;
mod search;

use foreknow_model::actions::{ActionFile, agent_with, lower};
use foreknow_model::{Error, Spec};
use foreknow_runtime::Formula;

use crate::job::Job;
use crate::meter::Meter;
use crate::vacuity::Declared;
use crate::{Assumption, AssumptionKind, Limit, Outcome, Report, Verdict, lazy, warnings};
pub(crate) use plans::{choose, plan};
use search::Search;

/// `check_paths` answers specs that speak of paths alone.
pub(crate) fn check(
    job: Job<'_>,
    file: &ActionFile,
    meter: &Meter<'_>,
    check_paths: impl Fn(Job<'_>, &Meter<'_>) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let lowered = lower(file).lowered;
    let on_paths = job.specs.iter().filter(|spec| !lazy::forces(spec));
    let asked = Vec::from_iter(on_paths.map(|spec| spec.with_question(lowered.question(spec.question()))));
    let mut report = Report::default();
    if !asked.is_empty() || meter.options.count_states {
        let model = job.model.lowered_as(lowered.system);
        report = check_paths(Job { model: &model, specs: &asked, wants_audit: false, ..job }, meter)?;
    }
    for (spec, outcome) in asked.iter().zip(&mut report.outcomes) {
        if let Some(trace) = &outcome.trace {
            outcome.trace = Some(naming::of_lowered(file, trace).ok_or_else(|| warnings::unreplayable(spec))?);
        }
    }
    for (position, spec) in job.specs.iter().enumerate().filter(|(_, spec)| lazy::forces(spec)) {
        let outcome = match check_forcing(file, spec, meter)? {
            Ok(outcome) => outcome,
            Err(limit) => {
                report.warnings.push(warnings::of_limit(
                    limit,
                    "while checking this rule",
                    spec.place(),
                    meter.options,
                ));
                Outcome::bare(Verdict::Unknown(limit))
            }
        };
        report.outcomes.insert(position, outcome);
    }
    if job.wants_audit {
        report.audit = Some(audit::warnings(job.model, file, lower(file), meter)?);
    }
    Ok(report)
}

/// Asks the planner about each start.
fn check_forcing(file: &ActionFile, spec: &Spec, meter: &Meter<'_>) -> Result<Result<Outcome, Limit>, Error> {
    const RULE: usize = 0;
    const NEGATION: usize = 1;
    let formula: &Formula = lazy::formula_of(spec)?;
    let domain = file.domain_for(&[formula.clone(), !formula.clone()])?;
    let mut search = Search::new(&domain, meter, meter.options.budget);
    for start in file.starts(&domain.keys_read_by(&[RULE])) {
        let agent = agent_with(&domain, &start);
        match search.holds(RULE, &agent) {
            Ok(true) => continue,
            Ok(false) => {}
            Err(limit) => return Ok(Err(limit)),
        }
        // A plan for the negation leads to where the rule fails. Without one the start must do.
        let path = search.path(NEGATION, &agent).ok().flatten().unwrap_or_default();
        let trace = naming::of_path(file, &start, &path).ok_or_else(|| warnings::unreplayable(spec))?;
        return Ok(Ok(Outcome { trace: Some(trace), ..Outcome::bare(Verdict::False) }));
    }
    Ok(Ok(Outcome::bare(Verdict::True)))
}

pub(crate) fn assumptions(file: &ActionFile) -> Vec<Assumption> {
    let Some(fact) = file.keys.iter().find(|key| key.is_fact) else { return Vec::new() };
    let message = "the facts change only as the actions and the player's moves say".to_owned();
    vec![Assumption::new(AssumptionKind::Changes, "facts", message, &fact.declaration.place)]
}

/// What the file declares of an input of a rule.
pub(crate) fn declared(file: &ActionFile, input: u32) -> Declared {
    let declaration = file.keys.get(input as usize).map(|key| &key.declaration);
    declaration.map_or(Declared::Unknown, |each| Declared::Value(each.name.to_string(), each.domain.clone()))
}

/// The names that a `[[warning]]` can be `of`.
pub(crate) fn subjects(file: &ActionFile) -> Vec<&str> {
    let player_moves = file.rules().player_moves.iter().map(|(name, _)| name);
    let moves = file.domain.actions().iter().chain(player_moves).map(|each| each.id());
    moves.chain(file.goals.iter().map(|goal| &*goal.id)).chain(file.domain.goals()).collect()
}
