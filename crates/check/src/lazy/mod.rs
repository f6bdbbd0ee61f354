//! Plans, policies and baked tables, from the solver that games ship. It explores only what the answer needs.

mod baking;
mod compiled;
mod listed;
mod query;
mod room;

use foreknow_ir::Question;
use foreknow_model::{Diagnostic, Error, Model, Spec, Structure};
use foreknow_runtime::{Baked, BakedDecision, Formula, Node, Quantifier, System};

use crate::checker::{plan_whole, wanted};
use crate::explore::Halt;
use crate::meter::Meter;
use crate::space::{Space, Wanted};
use crate::{Action, Limit, Options, Outcome, Plan, State, Trace, Verdict};
use compiled::{Blueprint, Compiled};
use listed::Table;
pub(crate) use listed::scale;

/// A model whose states take no more bits than this is cheap to explore whole.
const SMALL_BITS: usize = 20;

/// A model as the solver sees it, with the way back to the model's own names.
pub(crate) trait World: System<State = u32> {
    /// The initial states.
    fn starts(&self) -> &[u32];

    fn state(&self, number: u32) -> State;

    fn action(&self, action: Self::Action) -> Action;

    /// Replays a path against the model and names it. `None` if it is not a path.
    fn trace(&self, states: &[u32], actions: &[Self::Action], loop_from: Option<usize>) -> Option<Trace>;

    /// The memory that each state takes here, in bytes.
    fn state_bytes(&self) -> usize {
        0
    }

    /// What stopped a state from being expanded. No answer can be trusted after it.
    fn trouble(&self) -> Option<Halt> {
        None
    }

    /// The dead ends that have been met.
    fn warnings(&self, model: &Model) -> Vec<Diagnostic>;
}

/// What decides how a formula is solved.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    forces: bool,
    /// Whether it has more than one temporal operator, or a bounded one.
    nested: bool,
    /// How many tables a solver keeps for it, about.
    tables: usize,
}

impl Shape {
    pub(crate) fn of(formula: &Formula) -> Self {
        let temporal = formula.nodes().iter().filter_map(|&node| match node {
            Node::Next(paths, _) => Some((paths, None)),
            Node::Eventually(paths, window, _) | Node::Always(paths, window, _) | Node::Until(paths, window, ..) => {
                Some((paths, window))
            }
            _ => None,
        });
        let tables = temporal.clone().map(|(_, window)| window.map_or(1, |window| window.last() as usize + 2)).sum();
        Self { forces: temporal.clone().any(|(paths, _)| paths == Quantifier::Force), nested: tables > 1, tables }
    }
}

pub(crate) fn formula_of(goal: &Spec) -> Result<&Formula, Diagnostic> {
    match goal.question() {
        Question::Ctl(formula, _) => Ok(formula),
        _ => Err(Diagnostic::error("usage", "a goal must be a CTL formula").at(goal.place())),
    }
}

fn refuse_action_for_findme(options: &Options) -> Result<(), Diagnostic> {
    let error = |_: &String| {
        let hint = "a FindMe transition names its own action, so leave it out".to_owned();
        Err(Diagnostic::error("usage", "`--action` names an input of an SMV model").with_hint(hint))
    };
    options.action.as_ref().map_or(Ok(()), error)
}

/// Finds the steps that meet a CTL `goal`, or the policy that wins a forcing one. It must have come from `model`.
///
/// The steps are the fewest for `EF`, `EU` and `EX`, or the cheapest if transitions have costs, and a lasso for
/// `EG`. Only the states that the answer needs are explored, and each leg of a nested goal is the shortest from where
/// the last one ended. In a FindMe model without costs, or an SMV model of up to 2^20 valuations, a nested goal with no
/// budget gets the path that is shortest in all.
///
/// # Errors
/// As for [`check`](crate::check); if the goal is not CTL; and for a forcing goal on an SMV model that has fairness
/// constraints or is given no [`Options::action`].
pub fn plan(model: &Model, goal: &Spec, options: &Options) -> Result<Plan, Error> {
    plan_within(model, goal, &Meter::start(options))
}

/// Whether `spec` asks what the NPC can force, which only the solver answers.
pub(crate) fn forces(spec: &Spec) -> bool {
    formula_of(spec).is_ok_and(|formula| Shape::of(formula).forces)
}

/// The outcome of a forcing `spec`, and its warnings. No one path shows that every policy loses, so it has no trace.
pub(crate) fn check_forcing(
    model: &Model,
    spec: &Spec,
    meter: &Meter<'_>,
) -> Result<(Outcome, Vec<Diagnostic>), Error> {
    let plan = plan_within(model, spec, meter)?;
    let mut outcome = Outcome::bare(plan.verdict);
    if let Structure::Kripke(kripke) = model.structure()
        && meter.options.satisfying
        && !matches!(plan.verdict, Verdict::Unknown(_))
    {
        let table = bake(model, &[("spec", spec)], meter.options)?;
        let wins = |state| table.goals().any(|goal| table.decide(goal.1, state).is_some_and(BakedDecision::holds));
        let mut ids: Vec<i64> =
            (0..kripke.ids.len()).filter(|&state| wins(state)).map(|state| kripke.ids[state]).collect();
        ids.sort_unstable();
        outcome.satisfying = Some(ids);
    }
    Ok((outcome, plan.warnings))
}

fn plan_within(model: &Model, goal: &Spec, meter: &Meter<'_>) -> Result<Plan, Error> {
    let formula = formula_of(goal)?;
    let wanted = wanted(model, std::slice::from_ref(goal), true)?;
    let (shape, options) = (Shape::of(formula), meter.options);
    let may_be_whole = !shape.forces && options.budget.is_none();
    // A universal operator around a search would start that search anew in every state.
    let asks_everywhere = shape.nested && matches!(formula.nodes().last(), Some(Node::Always(Quantifier::All, ..)));
    let lazily = match model.structure() {
        Structure::Behaviour(behaviour) => return crate::behaviours::plan(model, behaviour, goal, formula, meter),
        Structure::Kripke(kripke) => {
            refuse_action_for_findme(options)?;
            if may_be_whole && shape.nested && kripke.transitions.iter().all(|transition| transition.cost.is_none()) {
                return plan_whole(model, goal, formula, meter);
            }
            let space = Space::new(model.structure(), &Wanted::default(), meter)?;
            query::ask(model, goal, formula, meter, || Ok(Table::new(&space, kripke, options)))
        }
        Structure::System(system) => {
            let blueprint = Blueprint::new(system, &wanted, shape.forces.then_some(goal), false, options)?;
            let is_small = blueprint.program.layout.bits <= SMALL_BITS;
            if may_be_whole && (asks_everywhere || (is_small && (shape.nested || blueprint.has_many_starts()))) {
                return plan_whole(model, goal, formula, meter);
            }
            query::ask(model, goal, formula, meter, || Compiled::new(&blueprint, meter))
        }
    };
    match lazily {
        // The labeller has no bound on windows or on justice constraints.
        Err(error) if may_be_whole && error.code() == room::BEYOND_SOLVER => plan_whole(model, goal, formula, meter),
        result => Ok(result?),
    }
}

/// Solves named goals in every state of `model`, into a table that a game loads without a parser.
///
/// The states of a FindMe model are numbered in the order of the file. Those of an SMV model are the reachable ones,
/// initial states first. [`Baked::facts`] finds either from its values.
///
/// # Errors
/// As for [`plan`], and with the code `limit-reached` if the model does not fit the limits.
pub fn bake(model: &Model, goals: &[(&str, &Spec)], options: &Options) -> Result<Baked, Error> {
    let specs: Vec<Spec> = goals.iter().map(|goal| goal.1.clone()).collect();
    let wanted = wanted(model, &specs, true)?;
    let formulas = specs.iter().map(formula_of).collect::<Result<Vec<_>, _>>()?;
    let named: Vec<_> = goals.iter().zip(&formulas).map(|(&(name, spec), &formula)| (name, spec, formula)).collect();
    let meter = Meter::start(options);
    Ok(match model.structure() {
        Structure::Behaviour(behaviour) => {
            return Err(crate::behaviours::unsupported(model, behaviour, "be baked with goals").into());
        }
        Structure::Kripke(kripke) => {
            refuse_action_for_findme(options)?;
            let space = Space::new(model.structure(), &Wanted::default(), &meter)?;
            baking::bake(model, &named, &meter, || Ok(Table::new(&space, kripke, options).starting_anywhere()))?
        }
        Structure::System(system) => {
            let forcing = named.iter().find(|goal| Shape::of(goal.2).forces).map(|goal| goal.1);
            let blueprint = Blueprint::new(system, &wanted, forcing, true, options)?;
            baking::bake(model, &named, &meter, || Compiled::new(&blueprint, &meter))?
        }
    })
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self::Fault(error)
    }
}

impl Halt {
    /// The limit that was reached, or the error.
    fn into_limit(self) -> Result<Limit, Diagnostic> {
        match self {
            Self::Limit(limit) => Ok(limit),
            Self::Seen => Ok(Limit::Size),
            Self::Fault(error) => Err(error),
        }
    }
}
