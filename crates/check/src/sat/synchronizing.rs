//! Looks for inputs that take many states to few, as an interruption by a tree's highest branch does.
//!
//! If every state that they lead to can get to a goal, so can every state. That leaves far fewer states to look at.

use super::aig::Lit;
use super::circuit::{Circuit, Owner, State};
use super::simulation::{BRIEF, Simulation};
use super::solver::evaluation_work;
use crate::Limit;
use crate::meter::Meter;

/// The most passes of hill climbing through the inputs.
const MOST_PASSES: usize = 3;

/// Inputs of the game, found by hill climbing on the states of some random runs from `start`.
///
/// They keep to `wanted` from as many of those as they can. Nothing is proved of them.
pub(super) fn inputs(circuit: &Circuit, start: &State, wanted: Lit, meter: &Meter<'_>) -> Result<Vec<Lit>, Limit> {
    let mut simulation = Simulation::from_state(circuit, start, circuit.is_allowed, true);
    simulation.seen(&Vec::from_iter(circuit.latches.iter().map(|latch| latch.next)), BRIEF, meter)?;
    simulation.spread_over_kept();
    // First the runs that fail, and then the latches in which the runs differ.
    let mut cost_of = |inputs: &[bool]| {
        meter.spend(evaluation_work(circuit))?;
        simulation.evaluate_with(inputs);
        let next = circuit.latches.iter().map(|latch| simulation.value(latch.next));
        let spread: u32 = next.map(|runs| runs.count_ones().min(runs.count_zeros())).sum();
        Ok::<_, Limit>((simulation.value(wanted).count_zeros(), spread))
    };
    let mut inputs = vec![false; circuit.inputs.len()];
    let mut least = cost_of(&inputs)?;
    for _ in 0..MOST_PASSES {
        let before = least;
        for input in (0..inputs.len()).filter(|&input| circuit.inputs[input].owner == Owner::Game) {
            inputs[input] ^= true;
            match cost_of(&inputs)? {
                // A small gain may come from the few states that were tried.
                cost @ (failures, spread) if (failures, spread + spread / 3) < least => least = cost,
                _ => inputs[input] ^= true,
            }
        }
        if least == before {
            break;
        }
    }
    Ok(circuit.literals_of(&inputs, Owner::Game))
}
