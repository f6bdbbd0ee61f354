//! Proves as many of some guessed invariants as are inductive together (Flanagan and Leino's Houdini).
//!
//! The guesses say how a tree's nodes run inside each other. With them, most rules need no more than one step of induction.

use super::aig::Lit;
use super::circuit::{Circuit, State};
use super::simulation;
use super::solver::Solver;
use crate::Limit;
use crate::meter::Meter;

/// How many are asked about in one call. Each call first assumes them all, which is what one at a time would cost most.
const BATCH: usize = 64;

/// Adds to the circuit's invariants those of `guesses` that it can prove for the runs from `starts`.
pub(super) fn prove(
    circuit: &mut Circuit,
    starts: &[State],
    mut guesses: Vec<Lit>,
    meter: &Meter<'_>,
) -> Result<(), Limit> {
    guesses.sort_unstable();
    guesses.dedup();
    guesses.retain(|&guess| guess != Lit::TRUE);
    for start in starts {
        let values = circuit.aig.evaluate(start, &[]);
        guesses.retain(|&guess| values.holds(guess));
    }
    let Some(start) = starts.first().filter(|_| !guesses.is_empty()) else { return Ok(()) };
    let constraint = circuit.constraint();
    let denials = Vec::from_iter(guesses.iter().map(|&guess| !guess));
    let mut is_broken = simulation::seen(circuit, start, constraint, &[], &denials, meter)?.into_iter();
    guesses.retain(|_| is_broken.next() == Some(false));

    let (mut solver, before) = Solver::for_step(circuit);
    solver.assert(circuit, before, constraint);
    let after = solver.add_frame(Some(before));
    let assumed = solver.encode_all(circuit, before, &guesses);
    let kept = solver.encode_all(circuit, after, &guesses);
    let mut left = Vec::from_iter(0..guesses.len());
    loop {
        let count = left.len();
        for mut batch in Vec::from_iter(left.chunks(BATCH).map(<[usize]>::to_vec)) {
            loop {
                batch.retain(|guess| left.binary_search(guess).is_ok());
                let breaks_one = solver.fresh();
                solver.add_clause(batch.iter().map(|&guess| !kept[guess]).chain([!breaks_one]));
                let assumptions = Vec::from_iter(left.iter().map(|&guess| assumed[guess]).chain([breaks_one]));
                let is_broken = solver.solve(&assumptions, meter)?;
                if is_broken {
                    left.retain(|&guess| solver.is_true(kept[guess]));
                }
                solver.add_clause([!breaks_one]);
                if !is_broken {
                    break;
                }
            }
        }
        // The proofs so far may have rested on a guess that was dropped later.
        if left.len() == count {
            circuit.invariants.extend(left.into_iter().map(|guess| guesses[guess]));
            return Ok(());
        }
    }
}
