//! Plans, policies and baked tables, from the solver that games ship. It explores only what the answer needs.

mod baking;
mod code;
mod compiled;
mod listed;
mod query;
mod room;

use foreknow_ir::Question;
use foreknow_model::{Diagnostic, Error, Model, Spec, Structure};
use foreknow_runtime::{Baked, Formula, Node, Quantifier, System};

use crate::explicit::Halt;
use crate::findme::FindMeSystem;
use crate::meter::Meter;
use crate::smv::Wanted;
use crate::{Action, Limit, Options, Plan, State, Trace};
pub(crate) use code::bake_code;
use compiled::{Blueprint, Compiled};
use listed::Table;
pub(crate) use listed::scale;
pub(crate) use query::{branches, is_universal};
pub(crate) use room::BEYOND_SOLVER;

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
    pub(crate) nested: bool,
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

/// Whether `spec` asks what the NPC can force, which only the solver answers.
pub(crate) fn forces(spec: &Spec) -> bool {
    formula_of(spec).is_ok_and(|formula| Shape::of(formula).forces)
}

/// A model, made ready for the solver.
enum Prepared<'a> {
    FindMe(FindMeSystem<'a>),
    Smv(Box<Blueprint<'a>>),
}

impl<'a> Prepared<'a> {
    /// To be `baked`, every move needs a name.
    fn new(model: &'a Model, goals: &[Spec], baked: bool, options: &Options) -> Result<Self, Diagnostic> {
        match model.structure() {
            Structure::Kripke(kripke) => {
                refuse_action_for_findme(options)?;
                Ok(Self::FindMe(FindMeSystem::new(kripke)))
            }
            Structure::System(system) => {
                let forcing = goals.iter().find(|goal| forces(goal));
                let blueprint = Blueprint::new(system, &Wanted::of(system, goals, true), forcing, baked, options)?;
                Ok(Self::Smv(Box::new(blueprint)))
            }
            Structure::Behaviour(behaviour) => {
                let message = format!("{} is run, and not planned in", behaviour.noun());
                Err(Diagnostic::error("unsupported", message).at(model.place()))
            }
        }
    }
}

/// Plans for one goal.
pub(crate) struct Planner<'a> {
    model: &'a Model,
    goal: &'a Spec,
    formula: &'a Formula,
    prepared: Prepared<'a>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(model: &'a Model, goal: &'a Spec, options: &Options) -> Result<Self, Error> {
        let formula = formula_of(goal)?;
        Ok(Self { model, goal, formula, prepared: Prepared::new(model, std::slice::from_ref(goal), false, options)? })
    }

    /// Whether labelling the whole graph would be cheap and give a shorter plan, or would be quicker.
    pub(crate) fn is_better_whole(&self) -> bool {
        let is_nested = Shape::of(self.formula).nested;
        match &self.prepared {
            Prepared::FindMe(system) => is_nested && system.kripke.transitions.iter().all(|step| step.cost.is_none()),
            Prepared::Smv(blueprint) => {
                // A universal operator around a search would start that search anew in every state.
                let is_invariant = matches!(self.formula.nodes().last(), Some(Node::Always(Quantifier::All, ..)));
                let is_small = blueprint.program.layout.bits <= SMALL_BITS;
                (is_nested && is_invariant) || (is_small && (is_nested || blueprint.has_many_starts()))
            }
        }
    }

    pub(crate) fn plan(&self, meter: &Meter<'_>) -> Result<Plan, Diagnostic> {
        let Self { model, goal, formula, .. } = *self;
        match &self.prepared {
            Prepared::FindMe(system) => query::ask(model, goal, formula, meter, || Ok(Table::new(system))),
            Prepared::Smv(blueprint) => query::ask(model, goal, formula, meter, || Compiled::new(blueprint, meter)),
        }
    }
}

/// Solves named goals in every state of `model`.
pub(crate) fn bake(model: &Model, goals: &[(&str, &Spec)], meter: &Meter<'_>) -> Result<Baked, Error> {
    let specs = Vec::from_iter(goals.iter().map(|&(_, spec)| spec.clone()));
    let formulas = specs.iter().map(formula_of).collect::<Result<Vec<_>, _>>()?;
    let named = Vec::from_iter(goals.iter().zip(&formulas).map(|(&(name, spec), &formula)| (name, spec, formula)));
    Ok(match Prepared::new(model, &specs, true, meter.options)? {
        Prepared::FindMe(system) => baking::bake(model, &named, meter, || Ok(Table::new(&system).starting_anywhere()))?,
        Prepared::Smv(blueprint) => baking::bake(model, &named, meter, || Compiled::new(&blueprint, meter))?,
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
