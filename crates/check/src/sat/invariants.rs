//! Proves as many of some guessed invariants as are inductive together (Flanagan and Leino's Houdini).
//!
//! The guesses say how a tree's nodes run inside each other. With them, most rules need no more than one step of induction.

use rustc_hash::FxHashSet;

use super::aig::Lit;
use super::circuit::{Circuit, State};
use super::simulation::{PATIENT, Simulation};
use super::solver::{Solver, evaluation_work};
use crate::Limit;
use crate::meter::Meter;

/// A guess whose proof takes more work than this is left to IC3, which may not need it.
const MOST_WORK: u64 = 100_000;
/// So few are refuted sooner by the solver than by random runs.
const FEW_GUESSES: usize = 24;

/// What is likely to hold of every reachable state.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub(crate) holds: Lit,
    /// The guesses of one family mostly hold or fail together, so one that fails spares the others their queries.
    pub(crate) family: Option<u32>,
}

impl From<Lit> for Guess {
    fn from(holds: Lit) -> Self {
        Self { holds, family: None }
    }
}

/// Those that have not been refuted.
struct Guesses {
    all: Vec<Guess>,
    refuted: FxHashSet<Lit>,
    refuted_families: FxHashSet<u32>,
}

impl Guesses {
    fn stands(&self, guess: &Guess) -> bool {
        !self.refuted.contains(&guess.holds)
            && guess.family.is_none_or(|family| !self.refuted_families.contains(&family))
    }

    fn left(&self) -> Vec<Lit> {
        let mut seen = FxHashSet::default();
        self.all
            .iter()
            .filter(|guess| self.stands(guess) && seen.insert(guess.holds))
            .map(|guess| guess.holds)
            .collect()
    }

    fn refute(&mut self, fails: impl Fn(Lit) -> bool) {
        for guess in &self.all {
            if fails(guess.holds) {
                self.refuted.insert(guess.holds);
                self.refuted_families.extend(guess.family);
            }
        }
    }
}

/// Adds to the circuit's invariants those of `guesses` that it can prove for the runs from `starts`.
pub(super) fn prove(
    circuit: &mut Circuit,
    starts: &[State],
    mut guesses: Vec<Guess>,
    meter: &Meter<'_>,
) -> Result<(), Limit> {
    guesses.retain(|guess| guess.holds != Lit::TRUE);
    let mut guesses = Guesses { all: guesses, refuted: FxHashSet::default(), refuted_families: FxHashSet::default() };
    for start in starts {
        let values = circuit.aig.evaluate(start, &[]);
        guesses.refute(|guess| !values.holds(guess));
    }
    let denials = Vec::from_iter(guesses.left().into_iter().map(|guess| !guess));
    let Some(start) = starts.first().filter(|_| !denials.is_empty()) else { return Ok(()) };
    let constraint = circuit.constraint();
    // Few guesses fail early on, so it is the latches that guide the runs.
    let conditions = Vec::from_iter(denials.iter().copied().chain(circuit.latches.iter().map(|latch| latch.next)));
    let is_worth_it = denials.len() > FEW_GUESSES;
    let mut simulation = Simulation::from_state(circuit, start, constraint, false);
    let is_seen = simulation.seen(&conditions, if is_worth_it { PATIENT } else { 0 }, meter)?;
    let seen = FxHashSet::from_iter(denials.iter().zip(is_seen).filter(|&(_, is_seen)| is_seen).map(|(&lit, _)| lit));
    guesses.refute(|guess| seen.contains(&!guess));
    // The proofs of a pass may rest on a guess that it refutes, so the last pass is one that refutes none.
    loop {
        let assumed = guesses.left();
        refute_by_induction(circuit, constraint, &mut guesses, meter)?;
        if guesses.left().len() == assumed.len() {
            circuit.invariants.extend(assumed);
            return Ok(());
        }
    }
}

/// Refutes the guesses that a step from a state that meets them all can break.
fn refute_by_induction(
    circuit: &Circuit,
    constraint: Lit,
    guesses: &mut Guesses,
    meter: &Meter<'_>,
) -> Result<(), Limit> {
    let (mut solver, before) = Solver::for_step(circuit);
    solver.assert(circuit, before, constraint);
    for guess in guesses.left() {
        solver.assert(circuit, before, guess);
    }
    let after = solver.add_frame(Some(before));
    for number in 0..guesses.all.len() {
        let guess = guesses.all[number];
        if !guesses.stands(&guess) {
            continue;
        }
        let is_kept = solver.encode(circuit, after, guess.holds);
        match solver.solve_within(&[!is_kept], MOST_WORK, meter)? {
            Some(false) => solver.add_clause([is_kept]),
            Some(true) => {
                meter.spend(4 * evaluation_work(circuit))?;
                let next = circuit.state_after(&circuit.evaluate(&solver.step(circuit, before)));
                let values = circuit.aig.evaluate(&next, &[]);
                guesses.refute(|other| other == guess.holds || !values.holds(other));
            }
            None => guesses.refute(|other| other == guess.holds),
        }
    }
    Ok(())
}
