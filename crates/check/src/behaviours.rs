//! Hands each kind of [`Behaviour`] to the code that runs it.

use foreknow_model::ir::{Behaviour, Design, TreeFile};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;

use crate::enumerated::{Inquiry, atoms_of};
use crate::meter::Meter;
use crate::race::race;
use crate::symbolic::Watcher;
use crate::{Engine, Limit, Outcome, Plan, Report, Verdict, exported, lazy, machine, tree};

/// Only the explicit engine makes the automatic checks, so it works alone for some seconds.
const HEAD_START: u64 = 40_000_000;

pub(crate) fn check(
    model: &Model,
    behaviour: &dyn Behaviour,
    specs: &[Spec],
    meter: &Meter<'_>,
) -> Result<Report, Error> {
    specs.iter().try_for_each(|spec| admit(model, behaviour, spec))?;
    if let Some(file) = behaviour.downcast::<TreeFile>() {
        return tree::check(model, file.compiled()?, specs, meter);
    }
    let atoms = atoms_of(specs, behaviour.rulebook()?);
    let design = behaviour.downcast::<Design>().ok_or_else(|| unsupported(model, behaviour, "be checked"))?;
    let (options, started) = (meter.options, meter.started);
    let explicitly = |meter: &Meter<'_>| {
        let mut inquiry = Inquiry::new(model, machine::Subject::new(design, atoms.clone(), meter)?, meter)?;
        if inquiry.found.limit.is_none() {
            inquiry.warnings.extend(machine::audit(&inquiry.subject, &inquiry.found));
        }
        let outcomes = inquiry.outcomes(specs)?;
        Ok(inquiry.report(outcomes))
    };
    let symbolically = |pacer: Watcher<'_>| {
        let smv = design.to_smv(specs)?;
        let replay = |trace: &_, meter: &Meter<'_>| machine::replay_exported(design, &smv, &atoms, trace, meter);
        exported::check(model, &smv.text, specs, &Meter::since(options, started, None), pacer, replay)
    };
    let needs_listing = specs.is_empty() || options.count_states || behaviour.rulebook()?.start.is_some();
    match options.engine {
        Engine::Symbolic if needs_listing => {
            let message = format!(
                "on {} the symbolic engine checks rules, without `--from` or `--count-states`",
                behaviour.noun()
            );
            Err(Diagnostic::error("usage", message).at(model.place()).into())
        }
        Engine::Symbolic => symbolically(&|_, _| Ok(())),
        Engine::Auto if !needs_listing => race(meter, HEAD_START, explicitly, |pacer| {
            let unknown = || Report {
                outcomes: vec![Outcome::bare(Verdict::Unknown(Limit::Unsupported)); specs.len()],
                ..Report::default()
            };
            symbolically(pacer)
                .or_else(|error| if error.diagnostics()[0].code() == "internal" { Err(error) } else { Ok(unknown()) })
        }),
        _ => explicitly(meter),
    }
}

pub(crate) fn plan(
    model: &Model,
    behaviour: &dyn Behaviour,
    goal: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
) -> Result<Plan, Error> {
    admit(model, behaviour, goal)?;
    if let Some(file) = behaviour.downcast::<TreeFile>() {
        return tree::plan(model, file.compiled()?, goal, formula, meter);
    }
    let atoms = atoms_of(std::slice::from_ref(goal), behaviour.rulebook()?);
    let design = behaviour.downcast::<Design>().ok_or_else(|| unsupported(model, behaviour, "be planned in"))?;
    Inquiry::new(model, machine::Subject::new(design, atoms, meter)?, meter)?.plan(goal, formula)
}

fn admit(model: &Model, behaviour: &dyn Behaviour, spec: &Spec) -> Result<(), Diagnostic> {
    if !model.owns(spec) {
        return Err(Diagnostic::error("usage", "this spec is of another model").at(spec.place()));
    }
    if lazy::forces(spec) {
        let message = format!("{} makes its own choices, so none is left for `<<npc>>`", behaviour.noun());
        let hint = "ask whether it must happen, with `AF`, or can, with `EF`".to_owned();
        return Err(Diagnostic::error("usage", message).at(spec.place()).with_hint(hint));
    }
    Ok(())
}

pub(crate) fn unsupported(model: &Model, behaviour: &dyn Behaviour, what: &str) -> Diagnostic {
    Diagnostic::error("unsupported", format!("{} cannot {what}", behaviour.noun())).at(model.place())
}
