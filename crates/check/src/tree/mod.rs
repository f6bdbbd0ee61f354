//! Verifies a behaviour tree by running the runtime's own tick under every answer of its leaves, facts and RNG.
//!
//! Each rule gets a graph of its own, which tracks only what that rule names. Long timers, long counts and wide entries
//! are abstracted at first. A verdict is given only if it carries over to the game. Otherwise the tree is looked at more
//! closely, then given to the symbolic engine, and if none of that settles the rule it is unknown.

mod abstraction;
pub(crate) mod assumptions;
mod audit;
mod contracts;
mod equivalence;
mod export;
mod footprints;
mod game;
mod marks;
mod promises;
mod ranges;
mod refinement;
mod retrial;
mod rounds;
mod samples;
mod sieve;
mod subject;
mod telling;
mod undeclared;
mod unkeepable;
mod walker;

use foreknow_model::tree::{Compiled, Input};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;
use foreknow_runtime::tree::inner::Domain;

use crate::enumerated::{ExplicitChecker, atoms_of};
use crate::meter::Meter;
use crate::race::within_budget;
use crate::symbolic::Watcher;
use crate::vacuity::Declared;
use crate::{Engine, Limit, Options, Outcome, Plan, Report, Verdict, warnings};
use abstraction::Precision;
pub use equivalence::{acts_alike, never_ticked};
use refinement::{Refined, refine, subject};
pub use sieve::{RuleFilter, Tally};
use subject::Subject;

/// A verdict, and the warnings that go with it.
struct Answer {
    outcome: Outcome,
    warnings: Vec<Diagnostic>,
}

pub(crate) fn check(model: &Model, compiled: &Compiled, specs: &[Spec], meter: &Meter<'_>) -> Result<Report, Error> {
    let mut report = audit::report(model, compiled, meter)?;
    for spec in specs {
        let Answer { outcome, warnings } = answer(model, compiled, spec, meter)?;
        report.add_warnings(warnings);
        report.outcomes.push(outcome);
    }
    Ok(report)
}

/// Whether a closer look could settle what the coarse one did not.
fn is_open(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Unknown(limit) if !matches!(limit, Limit::Time | Limit::Unsupported))
}

fn answer(model: &Model, compiled: &Compiled, spec: &Spec, meter: &Meter<'_>) -> Result<Answer, Error> {
    let (specs, options) = (std::slice::from_ref(spec), meter.options);
    let ask = |inquiry: &mut ExplicitChecker<'_, Subject<'_>>| {
        let outcome = inquiry.outcomes(specs)?.remove(0);
        let verdict = outcome.verdict;
        Ok((Answer { outcome, warnings: std::mem::take(&mut inquiry.warnings) }, verdict))
    };
    let mut inquiry =
        ExplicitChecker::new(model, subject(compiled, specs, Precision::Coarse, options.thresholds), meter)?;
    let (mut first, verdict) = ask(&mut inquiry)?;
    if !is_open(verdict) {
        return Ok(first);
    }
    // The graph is let go of before the next one is built.
    let coarse = inquiry.into_subject();
    let doubt = match refine(model, &coarse, spec, meter, ask)? {
        Refined::Settled(answer) => return Ok(answer),
        Refined::Open(doubt) => doubt,
    };
    // After any other limit it is the race that asks the symbolic engine.
    if verdict != Verdict::Unknown(Limit::Abstraction) {
        return Ok(first);
    }
    let mut symbolic = None;
    let mut is_late = doubt.limit == Some(Limit::Time);
    if options.engine == Engine::Auto && compiled.rulebook.start.is_none() && !is_late {
        let budget = options.budget.unwrap_or(refinement::BUDGET);
        let options = Options { budget: Some(budget), ..options.clone() };
        let meter = Meter::since(&options, meter.started, None);
        match check_symbolically(model, compiled, specs, &meter, &|steps, _| within_budget(&options, steps)) {
            Ok(Report { mut outcomes, mut warnings, .. }) => match outcomes[0].verdict {
                Verdict::Unknown(Limit::Time) => is_late = true,
                Verdict::Unknown(Limit::Budget) => {
                    symbolic =
                        Some("So did the symbolic engine. `--engine symbolic` runs it with no budget.".to_owned());
                }
                Verdict::Unknown(_) => symbolic = Some("The symbolic engine ran out of memory.".to_owned()),
                _ => {
                    warnings.retain(|warning| warning.code() != "not-audited");
                    return Ok(Answer { outcome: outcomes.remove(0), warnings });
                }
            },
            Err(error) if error.diagnostics()[0].code() == "unsupported" => {
                symbolic = Some(format!("The symbolic engine was not asked, as {}.", error.diagnostics()[0].message()));
            }
            Err(error) => return Err(error),
        }
    }
    if is_late {
        first.outcome.verdict = Verdict::Unknown(Limit::Time);
        first.warnings.push(warnings::of_limit(Limit::Time, "while checking this rule", spec.place(), options));
    }
    first.outcome.reason = Some(doubt.reason(&coarse, options, symbolic));
    Ok(first)
}

pub(crate) fn plan(
    model: &Model,
    compiled: &Compiled,
    goal: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
) -> Result<Plan, Error> {
    let ask = |inquiry: &mut ExplicitChecker<'_, Subject<'_>>| {
        let plan = inquiry.plan(goal, formula)?;
        let verdict = plan.verdict;
        Ok((plan, verdict))
    };
    let coarse = subject(compiled, std::slice::from_ref(goal), Precision::Coarse, meter.options.thresholds);
    let mut inquiry = ExplicitChecker::new(model, coarse, meter)?;
    let (mut plan, verdict) = ask(&mut inquiry)?;
    if !is_open(verdict) {
        return Ok(plan);
    }
    let coarse = inquiry.into_subject();
    match refine(model, &coarse, goal, meter, ask)? {
        Refined::Settled(plan) => return Ok(plan),
        Refined::Open(doubt) if verdict == Verdict::Unknown(Limit::Abstraction) => {
            let warning =
                Diagnostic::warning("abstraction", "no plan was found, and none was ruled out").at(goal.place());
            plan.warnings =
                vec![doubt.reason(&coarse, meter.options, None).lines().fold(warning, Diagnostic::with_note)];
        }
        Refined::Open(_) => {}
    }
    Ok(plan)
}

/// What the rules file declares of an input of a rule.
pub(crate) fn declared(compiled: &Compiled, input: u32) -> Declared {
    let Input::Entry(key, domain) = &compiled.inputs()[input as usize] else {
        return Declared::Behaviour(foreknow_model::rules::Domain::Boolean);
    };
    let entry = &compiled.tree.program().plan.entries[key.index()];
    if entry.domain == Domain::Any { Declared::Unknown } else { Declared::Value(entry.name.clone(), domain.clone()) }
}

/// A warning for each node that `spec` names and the tree lacks.
pub(crate) fn absent_nodes(compiled: &Compiled, spec: &Spec) -> Vec<Diagnostic> {
    let mut names = std::collections::BTreeSet::new();
    for atom in atoms_of(std::slice::from_ref(spec), &compiled.rulebook) {
        compiled.rulebook.atoms[atom.index()].0.inputs(&mut |input| {
            if let Input::Absent(name) = &compiled.inputs()[input as usize] {
                names.insert(name);
            }
        });
    }
    let message = |name| format!("the tree has no node `{name}`, so nothing ever happens to it");
    names.into_iter().map(|name| Diagnostic::warning("absent-node", message(name)).at(spec.place())).collect()
}

/// The tree and `specs` as SMV.
pub(crate) fn to_smv(compiled: &Compiled, specs: &[Spec], meter: &Meter<'_>) -> Result<String, Diagnostic> {
    let mut subject = subject(compiled, specs, Precision::Concrete, meter.options.thresholds);
    Ok(export::write(&mut subject, specs, meter)?.text)
}

pub(crate) fn check_symbolically(
    model: &Model,
    compiled: &Compiled,
    specs: &[Spec],
    meter: &Meter<'_>,
    pacer: Watcher<'_>,
) -> Result<Report, Error> {
    let mut subject = subject(compiled, specs, Precision::Concrete, meter.options.thresholds);
    let smv = export::write(&mut subject, specs, meter)?;
    crate::exported::check(model, &smv.text, &smv.waivers, specs, meter, pacer, |trace, meter| {
        let moments = export::replay(&mut subject, trace, meter)?;
        Ok(moments.map(|moments| (moments, crate::enumerated::Enumerable::take_script(&mut subject))))
    })
}
