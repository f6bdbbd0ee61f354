//! Verifies a behaviour tree by running the runtime's own tick under every answer of its leaves, facts and dice.
//!
//! Each rule gets a graph of its own, which tracks only what that rule names. Long timers and counts are blurred at
//! first. That only adds runs, so it can prove that none does something. Any other verdict is sought again exactly.

mod audit;
mod blur;
mod equivalence;
mod export;
mod footprints;
mod retrial;
mod samples;
mod sieve;
mod subject;
mod telling;
mod walker;

use foreknow_model::ir::{Compiled, Question};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;

use crate::ctl::Claims;
use crate::enumerated::{Enumerable, Inquiry, atoms_of};
use crate::meter::Meter;
use crate::symbolic::Watcher;
use crate::{Options, Outcome, Plan, Report, Verdict};
use blur::Precision;
pub use equivalence::{acts_alike, never_ticked};
pub use sieve::{Sieve, Tally};
use subject::Subject;

/// The work that an exact second look may take: about a second.
const SECOND_LOOK: u64 = 6_000_000;

/// Whether the verdict, found among more runs than the game has, holds among the game's as well.
fn carries_over(spec: &Spec, verdict: Verdict) -> bool {
    let mut claims = Claims::default();
    match (spec.question(), verdict) {
        (_, Verdict::Unknown(_)) => true,
        (Question::Ctl(formula, _), _) => claims.add(formula).is_some_and(|all| {
            let claim = all[formula.root().index()];
            claims.is_monotone(if verdict == Verdict::True { !claim } else { claim })
        }),
        _ => verdict == Verdict::True,
    }
}

/// Asks about `spec` with blurring, and again without if that leaves the answer in doubt. Says if it still is.
fn settle<T>(
    model: &Model,
    compiled: &Compiled,
    spec: &Spec,
    meter: &Meter<'_>,
    ask: impl Fn(Inquiry<'_, Subject<'_>>) -> Result<(T, Verdict), Error>,
) -> Result<(T, bool), Error> {
    let look = |precision, meter: &Meter<'_>| {
        let subject = Subject::new(compiled, atoms_of(std::slice::from_ref(spec), &compiled.rulebook), precision);
        let inquiry = Inquiry::new(model, subject, meter)?;
        let (is_blurred, can_sharpen) = (inquiry.subject.is_blurred(), inquiry.subject.can_sharpen());
        let (answer, verdict) = ask(inquiry)?;
        // Blurring can also add to the situations that `--from` picks, from each of which the spec must hold.
        let carries = carries_over(spec, verdict) && (verdict != Verdict::False || compiled.rulebook.start.is_none());
        Ok::<_, Error>((answer, verdict, is_blurred && !carries, can_sharpen))
    };
    let (answer, _, in_doubt, can_sharpen) = look(Precision::Blurred, meter)?;
    if in_doubt && can_sharpen {
        let options = Options { budget: Some(SECOND_LOOK), ..meter.options.clone() };
        let (exact, verdict, in_doubt, _) = look(Precision::Exact, &Meter::since(&options, meter.started, None))?;
        if !matches!(verdict, Verdict::Unknown(_)) {
            return Ok((exact, in_doubt));
        }
    }
    Ok((answer, in_doubt))
}

pub(crate) fn check(model: &Model, compiled: &Compiled, specs: &[Spec], meter: &Meter<'_>) -> Result<Report, Error> {
    let subject = Subject::new(compiled, atoms_of(&[], &compiled.rulebook), Precision::Blurred);
    let mut inquiry = Inquiry::new(model, subject, meter)?;
    if inquiry.found.limit.is_none() {
        inquiry.warnings.extend(audit::warnings(&inquiry.subject));
    }
    let mut report = inquiry.report(Vec::new());
    for spec in specs {
        let ask = |mut inquiry: Inquiry<'_, Subject<'_>>| {
            let outcome = inquiry.outcomes(std::slice::from_ref(spec))?.remove(0);
            let verdict = outcome.verdict;
            Ok(((outcome, inquiry.warnings), verdict))
        };
        let ((outcome, mut warnings), in_doubt): ((Outcome, Vec<Diagnostic>), bool) =
            settle(model, compiled, spec, meter, ask)?;
        warnings.retain(|new| {
            report.warnings.iter().all(|old| (old.code(), old.position()) != (new.code(), new.position()))
        });
        report.warnings.extend(warnings);
        // A run that the runtime can play is its own proof, if one run is all that it takes.
        let is_shown =
            outcome.script.is_some() && outcome.verdict == Verdict::False && is_broken_by_a_prefix(spec, &outcome);
        report.outcomes.push(Outcome { model_only: in_doubt && !is_shown, ..outcome });
    }
    Ok(report)
}

/// Whether `spec` says that some condition holds at every tick, or at every tick but the start.
fn is_broken_by_a_prefix(spec: &Spec, outcome: &Outcome) -> bool {
    use foreknow_runtime::{Node, Quantifier::All};
    let is_simple =
        |node: &Node| matches!(node, Node::Atom(_) | Node::Implies(..) | Node::Next(All, _) | Node::Always(All, ..));
    let is_finite = outcome.trace.as_ref().is_some_and(|trace| trace.loop_from.is_none());
    is_finite
        && carries_over(spec, Verdict::True)
        && matches!(spec.question(), Question::Ctl(formula, _) if formula.nodes().iter().all(is_simple))
}

pub(crate) fn plan(
    model: &Model,
    compiled: &Compiled,
    goal: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
) -> Result<Plan, Error> {
    let ask = |inquiry: Inquiry<'_, Subject<'_>>| inquiry.plan(goal, formula).map(|plan| (plan.clone(), plan.verdict));
    let (mut plan, in_doubt) = settle(model, compiled, goal, meter, ask)?;
    let warning =
        || Diagnostic::warning("model-only", "this rests on blurred timers or values, so it may not be so in the game");
    plan.warnings.extend(in_doubt.then(|| warning().at(goal.place())));
    Ok(plan)
}

/// The tree and `specs` as SMV.
pub(crate) fn to_smv(compiled: &Compiled, specs: &[Spec], meter: &Meter<'_>) -> Result<String, Diagnostic> {
    export::write(&mut Subject::new(compiled, atoms_of(specs, &compiled.rulebook), Precision::Exact), specs, meter)
}

pub(crate) fn check_symbolically(
    model: &Model,
    compiled: &Compiled,
    specs: &[Spec],
    meter: &Meter<'_>,
    pacer: Watcher<'_>,
) -> Result<Report, Error> {
    let mut subject = Subject::new(compiled, atoms_of(specs, &compiled.rulebook), Precision::Exact);
    let smv = export::write(&mut subject, specs, meter)?;
    crate::exported::check(model, &smv, specs, meter, pacer, |trace, meter| {
        Ok(export::replay(&mut subject, trace, meter)?.map(|moments| (moments, subject.take_script())))
    })
}
