//! Checks a machine or a tree with the symbolic engine, by way of its SMV form.
//!
//! That form is a second statement of its meaning, so no counterexample is shown until the runtime has run it.

use foreknow_model::{Diagnostic, Error, Model, Severity, Spec, SpecKind, Structure};

use crate::checker::refuted;
use crate::enumerated::{Moment, tell};
use crate::meter::Meter;
use crate::symbolic::{self, Waiver, Watcher};
use crate::{Limit, Options, Outcome, Report, Trace, warnings};

/// What happened at each tick, and the run as a script if there is one.
type Replayed = (Vec<Moment>, Option<String>);

/// `smv` has `specs`, and the variables that `waivers` name.
/// `replay` runs one of its traces, the step that closes a loop included.
pub(crate) fn check(
    model: &Model,
    smv: &str,
    waivers: &[Waiver<String>],
    specs: &[Spec],
    meter: &Meter<'_>,
    pacer: Watcher<'_>,
    mut replay: impl FnMut(&Trace, &Meter<'_>) -> Result<Option<Replayed>, Limit>,
) -> Result<Report, Error> {
    let exported = Model::parse("exported.smv", smv).map_err(|error| unreadable(model, error.diagnostics()))?;
    let system = match exported.structure() {
        Structure::System(system) if exported.specs().len() == specs.len() => system,
        _ => return Err(unreadable(model, &[]).into()),
    };
    let variable = |name: &String| {
        let found = system.exprs.variables().find(|(_, variable)| *variable.name == **name);
        found.map(|(id, _)| id).ok_or_else(|| unreadable(model, &[]))
    };
    let resolve = |waiver: &Waiver<String>| {
        let could_finish = waiver.could_finish.as_ref().map(variable).transpose()?;
        let waits = waiver.waits.as_ref().map(variable).transpose()?;
        Ok(Waiver { justice: waiver.justice, could_finish, waits })
    };
    let waivers = waivers.iter().map(resolve).collect::<Result<Vec<_>, Diagnostic>>()?;
    let options = Options { count_states: false, ..meter.options.clone() };
    let meter = Meter::since(&options, meter.started, None);
    let found = symbolic::check(&exported, system, exported.specs(), &[], &waivers, &meter, pacer)?;

    // An SMV model lists its specs by kind.
    let mut order = Vec::from_iter(0..specs.len());
    order.sort_by_key(|&at| specs[at].kind() == SpecKind::Ltl);
    let mut outcomes = Vec::from_iter(order.iter().copied().zip(found.outcomes));
    outcomes.sort_by_key(|outcome| outcome.0);
    let mut warnings = Vec::new();
    for warning in
        found.warnings.iter().filter(|warning| matches!(warning.code(), "limit-reached" | "vacuous" | "no-fair-path"))
    {
        let line = |spec: &Spec| Diagnostic::warning("", "").at(spec.place()).position().map(|position| position.0);
        let spec = exported.specs().iter().position(|spec| line(spec) == warning.position().map(|position| position.0));
        let place = spec.map_or(model.place(), |at| specs[order[at]].place());
        warnings.push(match warning.code() {
            "vacuous" => {
                Diagnostic::warning("vacuous", "the rule holds, but only because its premise never does").at(place)
            }
            _ => warning.clone().at(place),
        });
    }
    let skipped = Diagnostic::warning(
        "not-audited",
        "the rules were checked symbolically, so the automatic checks were not made",
    );
    warnings
        .push(skipped.at(model.place()).with_hint("`--engine explicit` makes them, if the memory allows".to_owned()));
    let mut told = Vec::new();
    for (at, outcome) in outcomes {
        let mut script = None;
        let (trace, story) = match outcome.trace.as_ref().map(|trace| (replay(trace, &meter), trace.loop_from)) {
            Some((Ok(replayed), loop_from)) => {
                let moments;
                (moments, script) = replayed.ok_or_else(|| refuted(&specs[at]))?;
                Some(tell(moments, loop_from))
            }
            Some((Err(limit), _)) => {
                warnings.push(warnings::of_limit(limit, "while building this trace", specs[at].place(), &options));
                None
            }
            None => None,
        }
        .unzip();
        told.push(Outcome { trace, story, script, ..outcome });
    }
    Ok(Report { outcomes: told, reachable_states: None, warnings })
}

/// The error for an SMV form that cannot be read back. Unless it is only too large, that is a bug in its writer.
fn unreadable(model: &Model, causes: &[Diagnostic]) -> Diagnostic {
    let errors = || causes.iter().filter(|cause| cause.severity() == Severity::Error);
    if let Some(cause) = errors().find(|cause| cause.code() == "too-large") {
        let message = format!("its SMV form is too large: {}", cause.message());
        return Diagnostic::error("unsupported", message).at(model.place());
    }
    let error = Diagnostic::error("internal", "the SMV form of this model cannot be read back").at(model.place());
    errors()
        .fold(error, |error, cause| error.with_note(cause.message()))
        .with_note("this is a bug in Foreknow; please report it, and use `--engine explicit` meanwhile")
}

/// The states of `trace`, and in a lasso the one that it comes back to.
pub(crate) fn unrolled(trace: &Trace) -> impl Iterator<Item = &crate::State> {
    trace.states.iter().chain(trace.loop_from.map(|start| &trace.states[start]))
}
