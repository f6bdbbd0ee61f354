//! Which of many atoms can hold after some step, as the automatic warnings need to know. The questions share one IC3.

use foreknow_runtime::{Atom, Formula};

use super::concretization::Concretizer;
use super::ic3::{Ic3, Reach};
use super::monitor::Monitor;
use super::problem::{AbstractModel, Problem, RealState};
use super::runtime::Runtime;
use super::simulation;
use crate::Limit;
use crate::ctl::Claims;
use crate::meter::Meter;

/// A timer that is asked about may yield new bounds with each path. After so many, paths are taken as they come.
const MOST_REFINEMENTS: usize = 40;

/// Those of `atoms` that hold after no step of a run from `start`. Each other does in the abstraction.
pub(crate) fn impossible(
    model: &AbstractModel,
    runtime: &mut impl Runtime,
    start: &[u64],
    mut atoms: Vec<Atom>,
    meter: &Meter<'_>,
) -> Result<Vec<Atom>, Limit> {
    let conditions = |atoms: &[Atom]| Vec::from_iter(atoms.iter().map(|atom| model.atoms[atom]));
    let mut claims = Claims::default();
    let never = claims.add(&Formula::constant(false)).ok_or(Limit::Unsupported)?[0];
    let idle = Monitor::new(&claims, never).ok_or(Limit::Unsupported)?;
    let start =
        RealState { memory: start.to_vec(), monitor: vec![false; idle.circuit.latches.len()], windows: Vec::new() };
    let mut problem = Problem::new(model, idle, &conditions(&atoms), &[], runtime, meter)?;

    // A run in which no timer runs out has no fault of timing that a proof could find.
    let first_state = problem.abstract_state(&start, runtime).ok_or(Limit::Unsupported)?;
    let constraint = problem.circuit.constraint();
    let expiries = Vec::from_iter(problem.circuit.timers.iter().map(|timer| timer.expires));
    let is_seen = simulation::seen(&problem.circuit, &first_state, constraint, &expiries, &conditions(&atoms), meter)?;
    let mut is_seen = is_seen.into_iter();
    atoms.retain(|_| is_seen.next() == Some(false));

    let mut refinements = 0;
    'refined: loop {
        let first_state = problem.abstract_state(&start, runtime).ok_or(Limit::Unsupported)?;
        let constraint = problem.circuit.constraint();
        let mut ic3 = Ic3::new(&problem.circuit, first_state, constraint);
        loop {
            let any = problem.circuit.aig.any(conditions(&atoms));
            let Reach::Path(path) = ic3.reach(&problem.circuit, any, meter)? else { return Ok(atoms) };
            if refinements < MOST_REFINEMENTS
                && let Some(bounds) = Concretizer::new(&mut problem, runtime, &start, meter).find_race(&path)?
                && problem.refine(bounds)
            {
                refinements += 1;
                continue 'refined;
            }
            for step in &path {
                let values = problem.circuit.evaluate(step);
                atoms.retain(|atom| !values.holds(model.atoms[atom]));
            }
        }
    }
}
