//! Goals that take a parameter, such as a place.

use foreknow_runtime::Atom;

use crate::formulas::{self, fk_term};
use crate::handles::{create, fk_handle};
use crate::pointers::{In, InOut, Out};
use crate::solvers::{Planner, fk_decision, fk_path, planner};
use crate::status::{bad_argument, fk_status};
use crate::worlds::{World, fk_parameter_system, fk_system};

/// As fk_solver_new(), for a game that has atoms which take a parameter. Both structs are copied.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_new_with_parameters(
    system: In<fk_system>,
    parameters: In<fk_parameter_system>,
    states: u32,
    transitions: u32,
    out: Out<fk_handle>,
) -> fk_status {
    create(out, || {
        let parameters = *parameters.one("parameters")?;
        if parameters.holds_with.is_none() {
            return Err(bad_argument("`parameters` needs `holds_with`"));
        }
        Planner::of_game(*system.one("system")?, parameters, states, transitions)
    })
}

/// As fk_solver_goal(), but `atoms` take the parameter that fk_decide_with() or fk_plan_with() is given. So one goal
/// serves any number of places.
#[unsafe(no_mangle)]
pub extern "C" fn fk_solver_goal_with_parameter(
    solver: fk_handle,
    terms: In<fk_term>,
    count: usize,
    atoms: In<u32>,
    atom_count: usize,
    goal: Out<u32>,
) -> fk_status {
    planner(solver, |planner| {
        if !matches!(planner.solver.system(), World::Game(_, fk_parameter_system { holds_with: Some(_), .. }, _)) {
            return Err(bad_argument("the solver has no `holds_with`; make it with fk_solver_new_with_parameters()"));
        }
        let formula = formulas::read(terms.slice("terms", count)?)?;
        let atoms = Vec::from_iter(atoms.slice("atoms", atom_count)?.iter().map(|&atom| Atom::new(atom)));
        let made = planner.solver.goal_with_parameter(&formula, &atoms).map_err(bad_argument)?;
        goal.put("goal", planner.goals.push(made))
    })
}

/// As fk_decide() of a solver, with the goal's parameter. Ask about the decision's `then` with the same one.
#[unsafe(no_mangle)]
pub extern "C" fn fk_decide_with(
    solver: fk_handle,
    goal: u32,
    parameter: u64,
    state: u64,
    budget: InOut<u64>,
    decision: Out<fk_decision>,
) -> fk_status {
    planner(solver, |planner| decision.put("decision", planner.decide(goal, parameter, state, budget)?))
}

/// As fk_plan(), with the goal's parameter.
#[unsafe(no_mangle)]
pub extern "C" fn fk_plan_with(
    solver: fk_handle,
    goal: u32,
    parameter: u64,
    state: u64,
    budget: InOut<u64>,
    path: Out<fk_path>,
) -> fk_status {
    planner(solver, |planner| path.put("path", planner.plan(goal, parameter, state, budget)?))
}
