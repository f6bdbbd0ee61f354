//! Hands each kind of [`Behaviour`] to the code that runs it.

use foreknow_model::ir::{Behaviour, Compiled, Design, TreeFile};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;

use crate::enumerated::{Inquiry, atoms_of};
use crate::meter::Meter;
use crate::race::race;
use crate::symbolic::Watcher;
use crate::{Engine, Limit, Outcome, Plan, Report, Verdict, lazy, machine, tree};

/// Only the explicit engine makes the automatic checks, so it works alone for some seconds.
const HEAD_START: u64 = 20_000_000;

#[derive(Clone, Copy)]
enum Kind<'a> {
    Machine(&'a Design),
    Tree(&'a Compiled),
}

impl<'a> Kind<'a> {
    fn of(model: &Model, behaviour: &'a dyn Behaviour) -> Result<Self, Error> {
        match behaviour.downcast::<TreeFile>() {
            Some(file) => file.compiled().map(Self::Tree),
            None => Ok(Self::Machine(behaviour.downcast().ok_or_else(|| unsupported(model, behaviour, "be checked"))?)),
        }
    }
}

pub(crate) fn check(
    model: &Model,
    behaviour: &dyn Behaviour,
    specs: &[Spec],
    meter: &Meter<'_>,
) -> Result<Report, Error> {
    specs.iter().try_for_each(|spec| admit(model, behaviour, spec))?;
    let (kind, options, started) = (Kind::of(model, behaviour)?, meter.options, meter.started);
    let explicitly = |meter: &Meter<'_>| match kind {
        Kind::Machine(design) => machine::check(model, design, specs, meter),
        Kind::Tree(compiled) => tree::check(model, compiled, specs, meter),
    };
    let symbolically = |pacer: Watcher<'_>| match kind {
        Kind::Machine(design) => {
            machine::check_symbolically(model, design, specs, &Meter::since(options, started, None), pacer)
        }
        Kind::Tree(compiled) => {
            tree::check_symbolically(model, compiled, specs, &Meter::since(options, started, None), pacer)
        }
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
    match Kind::of(model, behaviour)? {
        Kind::Machine(design) => {
            let subject = machine::Subject::new(design, atoms_of(std::slice::from_ref(goal), &design.book), meter)?;
            Inquiry::new(model, subject, meter)?.plan(goal, formula)
        }
        Kind::Tree(compiled) => tree::plan(model, compiled, goal, formula, meter),
    }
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
