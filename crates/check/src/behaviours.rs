//! Hands each kind of [`Behaviour`] to the code that runs it.

use foreknow_ir::Question;
use foreknow_model::behaviour::Behaviour;
use foreknow_model::machine::MachineFile;
use foreknow_model::tree::{Compiled, TreeFile};
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Formula;
use foreknow_source::Place;

use crate::enumerated::{ExplicitChecker, atoms_of};
use crate::meter::Meter;
use crate::race::{race, within_budget};
use crate::symbolic::Watcher;
use crate::{Assumption, Engine, Limit, Outcome, Plan, Report, Verdict, lazy, machine, tree, vacuity};

/// Only the explicit engine makes the automatic checks, so it works alone for some seconds.
const HEAD_START: u64 = 20_000_000;

#[derive(Clone, Copy)]
enum Kind<'a> {
    Machine(&'a MachineFile),
    Tree(&'a Compiled),
}

impl<'a> Kind<'a> {
    fn of(model: &Model, behaviour: &'a dyn Behaviour) -> Result<Self, Error> {
        match behaviour.downcast::<TreeFile>() {
            Some(file) => file.compiled().map(Self::Tree),
            None => Ok(Self::Machine(behaviour.downcast().ok_or_else(|| unsupported(model, behaviour, "be checked"))?)),
        }
    }

    fn assumptions(self, spec: &Spec) -> Vec<Assumption> {
        match self {
            Self::Machine(design) => machine::assumptions(design),
            Self::Tree(compiled) => tree::assumptions::of(compiled, spec),
        }
    }

    fn vacuity(self, spec: &Spec) -> Option<Diagnostic> {
        match self {
            Self::Machine(design) => vacuity::warning(spec, &design.book, &|input| machine::declared(design, input)),
            Self::Tree(compiled) => {
                vacuity::warning(spec, &compiled.rulebook, &|input| tree::declared(compiled, input))
            }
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
    let symbolically = |pacer: Watcher<'_>| {
        let meter = Meter::since(options, started, None);
        let pacer = |steps, bytes| within_budget(options, steps).and_then(|()| pacer(steps, bytes));
        match kind {
            Kind::Machine(design) => machine::check_symbolically(model, design, specs, &meter, &pacer),
            Kind::Tree(compiled) => tree::check_symbolically(model, compiled, specs, &meter, &pacer),
        }
    };
    let needs_listing = specs.is_empty() || options.count_states || behaviour.rulebook()?.start.is_some();
    let mut report = match options.engine {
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
    }?;
    for (spec, outcome) in specs.iter().zip(&mut report.outcomes) {
        outcome.assumptions = kind.assumptions(spec);
        if let Some(warning) = kind.vacuity(spec) {
            // It says why a premise never holds, which is more than the engine's own warning does.
            report.warnings.retain(|known| !is_vacuity_of(known, spec));
            report.warnings.push(warning);
        }
        outcome.is_vacuous = report.warnings.iter().any(|warning| is_vacuity_of(warning, spec));
        if let Kind::Tree(compiled) = kind {
            report.warnings.extend(tree::absent_nodes(compiled, spec));
        }
    }
    Ok(report)
}

/// Whether a warning says that `spec` holds for want of a premise.
fn is_vacuity_of(warning: &Diagnostic, spec: &Spec) -> bool {
    let mut places = vec![spec.place()];
    match spec.question() {
        Question::Ctl(_, premises) => places.extend(premises.iter().map(|premise| premise.place.clone())),
        Question::Ltl(formula) => places.extend(formula.premises.iter().map(|(_, place, _)| place.clone())),
        _ => {}
    }
    let is_at = |place: &Place| warning.file() == Some(place.file()) && warning.position() == Some(place.position());
    warning.code() == "vacuous" && places.iter().any(is_at)
}

pub(crate) fn plan(
    model: &Model,
    behaviour: &dyn Behaviour,
    goal: &Spec,
    formula: &Formula,
    meter: &Meter<'_>,
) -> Result<Plan, Error> {
    admit(model, behaviour, goal)?;
    let kind = Kind::of(model, behaviour)?;
    let plan = match kind {
        Kind::Machine(design) => {
            let subject = machine::Subject::new(design, atoms_of(std::slice::from_ref(goal), &design.book), meter)?;
            ExplicitChecker::new(model, subject, meter)?.plan(goal, formula)
        }
        Kind::Tree(compiled) => tree::plan(model, compiled, goal, formula, meter),
    }?;
    Ok(Plan { assumptions: kind.assumptions(goal), ..plan })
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
