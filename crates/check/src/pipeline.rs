//! The entry points. Each refuses what no engine can answer, asks the [strategy](crate::strategy), and adds what does
//! not depend on the engine: assumptions, vacuity by declaration, and names that the model lacks.

use foreknow_ir::Question;
use foreknow_model::actions::ActionFile;
use foreknow_model::tree::Compiled;
use foreknow_model::{Diagnostic, Error, Model, Spec};
use foreknow_runtime::Baked;
use foreknow_runtime::planning::Domain;
use foreknow_source::Place;

use crate::engines::{ModelKind, unsupported};
use crate::meter::Meter;
use crate::{Assumption, Options, Outcome, Plan, Report, actions, lazy, machine, strategy, tree, vacuity};

/// Checks `specs`, which must have come from `model`.
///
/// # Errors
/// If a reachable state divides by zero or the like, in a way that reading the model could not foresee; and as
/// [`plan`] does for a forcing spec.
pub fn check(model: &Model, specs: &[Spec], options: &Options) -> Result<Report, Error> {
    check_each(model, specs, options, |_, _| {})
}

/// As [`check`], and tells `on_outcome` of each outcome as soon as it is known, with the position of its spec.
///
/// It is told once of each, on the caller's thread. The order is that of the specs, except that one which takes long comes
/// after the others. It is the same on every run.
///
/// # Errors
/// As for [`check`].
pub fn check_each(
    model: &Model,
    specs: &[Spec],
    options: &Options,
    mut on_outcome: impl FnMut(usize, &Outcome),
) -> Result<Report, Error> {
    if options.satisfying && !matches!(model.structure(), foreknow_model::Structure::Kripke(_)) {
        let message = "satisfying states are listed by id, and only a FindMe model has ids";
        return Err(Diagnostic::error("usage", message).into());
    }
    specs.iter().try_for_each(|spec| admit(model, spec))?;
    let kind = ModelKind::of(model)?;
    let mut is_told = vec![false; specs.len()];
    let mut tell_early = |position: usize, outcome: &Outcome| {
        let spec = &specs[position];
        is_told[position] = true;
        let outcome = of_game(kind, spec, outcome.clone());
        on_outcome(position, &Outcome { assumptions: assumptions(kind, spec), expected: spec.expected(), ..outcome });
    };
    let mut report = strategy::check(model, specs, &Meter::start(options), &mut tell_early)?;

    report.outcomes = specs.iter().zip(report.outcomes).map(|(spec, outcome)| of_game(kind, spec, outcome)).collect();

    let mut warnings = Vec::new();
    match kind {
        ModelKind::Smv(system) => drop(options.order.as_ref().map(|order| order.resolve(&system.exprs, &mut warnings))),
        ModelKind::FindMe(_) => {}
        ModelKind::Actions(_) | ModelKind::Machine(_) | ModelKind::Tree(_) => {
            match report.audit.take().filter(|_| options.audits) {
                Some(audit) => warnings = audit,
                None if report.is_cut_short || !options.audits => {}
                None => report.warnings.push(not_audited(model)),
            }
        }
    }
    if let ModelKind::Tree(compiled) = kind
        && options.audits
    {
        tree::planners::amend_audit(compiled, &mut warnings);
    }
    report.warnings.splice(..0, warnings);
    if model.behaviour().is_some() {
        annotate_rules(kind, specs, &mut report);
        crate::warning_policy::apply(model, kind, specs, options, &mut report)?;
    }
    let report = report.expecting(specs);
    for (position, outcome) in report.outcomes.iter().enumerate().filter(|&(position, _)| !is_told[position]) {
        on_outcome(position, outcome);
    }
    Ok(report)
}

/// What an engine's outcome says of the model that a game runs.
fn of_game(kind: ModelKind<'_>, spec: &Spec, outcome: Outcome) -> Outcome {
    if let ModelKind::Tree(compiled) = kind { tree::planners::carry_over(compiled, spec, outcome) } else { outcome }
}

/// What a verdict on `spec` takes for granted, whatever that is.
pub fn assumptions_of(model: &Model, spec: &Spec) -> Vec<Assumption> {
    ModelKind::of(model).map_or(Vec::new(), |kind| assumptions(kind, spec))
}

/// Finds the steps that meet a CTL `goal`, or the policy that wins a forcing one. It must have come from `model`.
///
/// The steps are the fewest for `EF`, `EU` and `EX`, or the cheapest if transitions have costs, and a lasso for
/// `EG`. Only the states that the answer needs are explored. A nested goal gets the plan that is cheapest in all. If
/// that takes too much work, each leg is the cheapest from where the last one ended, and a warning says so.
/// An action file is planned in as a game does, from one start.
///
/// # Errors
/// As for [`check`]; if the goal is not CTL; and for a forcing goal on an SMV model that has fairness
/// constraints or is given no [`Options::action`].
pub fn plan(model: &Model, goal: &Spec, options: &Options) -> Result<Plan, Error> {
    admit(model, goal)?;
    let kind = ModelKind::of(model)?;
    if matches!(kind, ModelKind::Tree(compiled) if !compiled.abstract_planners.is_empty()) {
        Compiled::for_exact_check(model)?;
    }
    let mut plan = strategy::plan(model, goal, &Meter::start(options))?;
    plan.assumptions.splice(..0, assumptions(kind, goal));
    Ok(plan)
}

/// The goal that the NPC of an action file pursues at its start, or else its first, with the plan for that.
///
/// # Errors
/// If it is another kind of model, or has no goal.
pub fn choose(model: &Model, options: &Options) -> Result<(Spec, Plan), Error> {
    let Some(file) = ActionFile::of(model).filter(|file| !file.goals.is_empty()) else {
        let hint = "give one with `--goal`, such as \"EF exit\"".to_owned();
        return Err(Diagnostic::error("usage", "the model has no goal to plan for")
            .at(model.place())
            .with_hint(hint)
            .into());
    };
    let (goal, mut plan) = actions::choose(file, &Meter::start(options))?;
    plan.assumptions.splice(..0, actions::assumptions(file));
    Ok((goal, plan))
}

/// Solves named goals in every state of `model`, into a table that a game loads without a parser.
///
/// The states of a FindMe model are numbered in the order of the file. Those of an SMV model are the reachable ones,
/// initial states first. [`Baked::facts`] finds either from its values.
///
/// # Errors
/// As for [`plan`], and with the code `limit-reached` if the model does not fit the limits.
pub fn bake(model: &Model, goals: &[(&str, &Spec)], options: &Options) -> Result<Baked, Error> {
    if let Some(behaviour) = model.behaviour() {
        return Err(unsupported(model, behaviour, "be baked with goals").into());
    }
    goals.iter().try_for_each(|(_, goal)| admit(model, goal))?;
    lazy::bake(model, goals, &Meter::start(options))
}

/// Compiles an SMV model and named goals to code, which a game searches as it needs. No state is listed.
///
/// The domain's keys are the model's variables. Its actions are the values of [`Options::action`], or else those of all
/// the inputs together. A new agent is in the first initial state.
///
/// # Errors
/// As for [`plan`]; if the model is not in SMV; and if it has over 65,535 actions or 16 justice constraints.
pub fn bake_code(model: &Model, goals: &[(&str, &Spec)], options: &Options) -> Result<Domain, Error> {
    goals.iter().try_for_each(|(_, goal)| admit(model, goal))?;
    Ok(lazy::bake_code(model, goals, &Meter::start(options))?)
}

fn admit(model: &Model, spec: &Spec) -> Result<(), Diagnostic> {
    if !model.owns(spec) {
        return Err(Diagnostic::error("usage", "this spec is of another model").at(spec.place()));
    }
    if let Some(behaviour) = model.behaviour()
        && lazy::forces(spec)
        && ActionFile::of(model).is_none()
    {
        let message = format!("{} makes its own choices, so none is left for `<<npc>>`", behaviour.noun());
        let hint = "ask whether it must happen, with `AF`, or can, with `EF`".to_owned();
        return Err(Diagnostic::error("usage", message).at(spec.place()).with_hint(hint));
    }
    // A stopwatch would carry what happened before those states into the verdict.
    if let Some(book) = model.behaviour().and_then(|behaviour| behaviour.rulebook().ok())
        && book.start.is_some()
        && book.is_timed(spec)
    {
        let error = Diagnostic::error("usage", "a `within` in seconds is checked only from the start").at(spec.place());
        return Err(error.with_hint("leave out `--from`, and put that condition in `whenever`".to_owned()));
    }
    Ok(())
}

fn not_audited(model: &Model) -> Diagnostic {
    Diagnostic::warning("not-audited", "no engine came to the end of the automatic checks")
        .at(model.place())
        .with_hint("the verdicts stand; there may be mistakes that no warning tells of".to_owned())
}

fn assumptions(kind: ModelKind<'_>, spec: &Spec) -> Vec<Assumption> {
    match kind {
        ModelKind::Smv(_) | ModelKind::FindMe(_) => Vec::new(),
        ModelKind::Actions(file) => actions::assumptions(file),
        ModelKind::Machine(file) => machine::assumptions(file),
        ModelKind::Tree(compiled) => tree::assumptions::of(compiled, spec),
    }
}

fn annotate_rules(kind: ModelKind<'_>, specs: &[Spec], report: &mut Report) {
    for (spec, outcome) in specs.iter().zip(&mut report.outcomes) {
        outcome.assumptions = assumptions(kind, spec);
        let vacuity = match kind {
            ModelKind::Smv(_) | ModelKind::FindMe(_) => None,
            ModelKind::Actions(file) => vacuity::warning(spec, &file.book, &|input| actions::declared(file, input)),
            ModelKind::Machine(file) => vacuity::warning(spec, &file.book, &|input| machine::declared(file, input)),
            ModelKind::Tree(compiled) => {
                vacuity::warning(spec, &compiled.rulebook, &|input| tree::declared(compiled, input))
                    .or_else(|| tree::never_running(compiled, spec))
            }
        };
        if let Some(warning) = vacuity {
            // It says why a premise never holds, which is more than the engine's own warning does.
            report.warnings.retain(|known| !is_vacuity_of(known, spec));
            report.warnings.push(warning);
        }
        outcome.is_vacuous = report.warnings.iter().any(|warning| is_vacuity_of(warning, spec));
        if let ModelKind::Tree(compiled) = kind {
            report.warnings.extend(tree::absent_nodes(compiled, spec));
        }
    }
}

/// Whether a warning says that `spec` holds for want of a premise.
fn is_vacuity_of(warning: &Diagnostic, spec: &Spec) -> bool {
    let mut places = vec![spec.place()];
    match spec.question() {
        Question::Ctl(_, premises) => places.extend(premises.iter().map(|premise| premise.place.clone())),
        Question::Ltl(formula) => places.extend(formula.premises.iter().map(|(_, place, _)| place.clone())),
        Question::Invariant { .. } | Question::Compute { .. } | Question::Unanswerable => {}
    }
    let is_at = |place: &Place| warning.file() == Some(place.file()) && warning.position() == Some(place.position());
    warning.code() == "vacuous" && places.iter().any(is_at)
}
