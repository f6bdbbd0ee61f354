//! Verifies a behaviour tree by running the runtime's own tick under every answer of its leaves, facts and RNG.
//!
//! Each rule gets a graph of its own, which tracks only what that rule names. Long timers, long counts and wide entries
//! are abstracted at first. A verdict is given only if it carries over to the game. Otherwise the tree is looked at more
//! closely, and if that does not settle the rule it is unknown to this engine.
//!
//! The symbolic engine works on the tree's [`lowering`] instead, which abstracts nothing. The [SAT engine](sat) works on an
//! abstraction of that, and runs what it finds on the tick.

mod abstraction;
pub(crate) mod assumptions;
mod audit;
mod circuit;
mod conditions;
mod contracts;
pub(crate) mod draft;
mod equivalence;
mod footprints;
mod game;
mod granularity;
mod lowering;
mod marks;
mod observation;
mod opaque;
pub(crate) mod planners;
mod prepared;
mod promises;
mod ranges;
pub(crate) mod readings;
mod refinement;
mod regions;
mod rerun;
mod rounds;
mod rule_filter;
mod samples;
mod sat;
mod sat_audit;
mod scores;
mod stopwatches;
mod suspicions;
mod symbolic;
mod system;
mod trace_text;
mod undeclared;
mod unkeepable;
mod walker;
mod zone;

use foreknow_model::tree::{Compiled, Input, NodeEvent};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;
use foreknow_runtime::tree::inner::Domain;

use crate::explicit::ExplicitChecker;
use crate::job::Job;
use crate::meter::Meter;
use crate::vacuity::{Declared, atoms_of};
use crate::{Limit, Outcome, Plan, Report, Verdict, warnings};
use abstraction::Precision;
pub use equivalence::{acts_alike, never_ticked};
pub(crate) use prepared::SharedInvariants;
pub(crate) use refinement::BUDGET as REFINEMENT_BUDGET;
use refinement::{Refined, refine, system_for};
pub use rule_filter::{RuleFilter, Tally};
pub(crate) use sat::check_by_sat;
pub(crate) use sat_audit::{Audit, audit_by_sat};
pub(crate) use symbolic::{check_symbolically, to_smv};
use system::TreeSystem;

/// A verdict, and the warnings that go with it.
struct Answer {
    outcome: Outcome,
    warnings: Vec<Diagnostic>,
}

pub(crate) fn check(job: Job<'_>, compiled: &Compiled, meter: &Meter<'_>) -> Result<Report, Error> {
    let mut report = if job.wants_audit { audit::report(job.model, compiled, meter)? } else { Report::default() };
    for spec in job.specs {
        let Answer { outcome, warnings } = answer(job.model, compiled, spec, meter)?;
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
    let specs = std::slice::from_ref(spec);
    let options = meter.options;
    let ask = |checker: &mut ExplicitChecker<'_, TreeSystem<'_>>| {
        let outcome = checker.outcomes(specs)?.remove(0);
        let verdict = outcome.verdict;
        Ok((Answer { outcome, warnings: std::mem::take(&mut checker.warnings) }, verdict))
    };
    let mut checker =
        ExplicitChecker::new(model, system_for(compiled, specs, Precision::Coarse, options.thresholds), meter)?;
    let (mut first, verdict) = ask(&mut checker)?;
    if !is_open(verdict) {
        return Ok(first);
    }
    // The graph is let go of before the next one is built.
    let coarse = checker.into_system();
    let unsettled = match refine(model, &coarse, spec, meter, ask)? {
        Refined::Settled(answer) => return Ok(answer),
        Refined::Open(unsettled) => unsettled,
    };
    if verdict == Verdict::Unknown(Limit::Abstraction) {
        if unsettled.limit == Some(Limit::Time) {
            first.outcome.verdict = Verdict::Unknown(Limit::Time);
            first.warnings.push(warnings::of_limit(Limit::Time, "while checking this rule", spec.place(), options));
        }
        first.outcome.reason = Some(unsettled.reason(&coarse, options));
    }
    Ok(first)
}

pub(crate) fn plan(
    model: &Model,
    compiled: &Compiled,
    goal: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
) -> Result<Plan, Error> {
    let ask = |checker: &mut ExplicitChecker<'_, TreeSystem<'_>>| {
        let plan = checker.plan(goal, formula)?;
        let verdict = plan.verdict;
        Ok((plan, verdict))
    };
    let coarse = system_for(compiled, std::slice::from_ref(goal), Precision::Coarse, meter.options.thresholds);
    let mut checker = ExplicitChecker::new(model, coarse, meter)?;
    let (mut plan, verdict) = ask(&mut checker)?;
    if !is_open(verdict) {
        return Ok(plan);
    }
    let coarse = checker.into_system();
    match refine(model, &coarse, goal, meter, ask)? {
        Refined::Settled(plan) => return Ok(plan),
        Refined::Open(unsettled) if verdict == Verdict::Unknown(Limit::Abstraction) => {
            let warning =
                Diagnostic::warning("abstraction", "no plan was found, and none was ruled out").at(goal.place());
            plan.warnings = vec![unsettled.reason(&coarse, meter.options).lines().fold(warning, Diagnostic::with_note)];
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

/// A warning if `spec` asks whether one of Unreal's decorators or services runs or is halted, as none ever does.
pub(crate) fn never_running(compiled: &Compiled, spec: &Spec) -> Option<Diagnostic> {
    let mut found = None;
    for atom in atoms_of(std::slice::from_ref(spec), &compiled.rulebook) {
        compiled.rulebook.atoms[atom.index()].0.inputs(&mut |input| {
            if let Input::Node(NodeEvent::Running | NodeEvent::Halted, nodes) = &compiled.inputs()[input as usize]
                && nodes.iter().all(|&node| compiled.is_attached(node))
            {
                found = found.or(nodes.first().copied());
            }
        });
    }
    let name = compiled.tree.node_name(found?)?;
    let message = format!("`{name}` is only ever tested or called, so it neither runs nor is halted");
    Some(Diagnostic::warning("vacuous", message).at(spec.place()).with_hint("name the node that it is on".to_owned()))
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
