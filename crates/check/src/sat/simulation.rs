//! Random runs of a circuit, 64 at a time. They show cheaply what is easy to reach.

use super::aig::{Gate, Lit};
use super::circuit::{Circuit, State};
use super::solver::evaluation_work;
use crate::Limit;
use crate::meter::Meter;

const ROUNDS: u32 = 6;
const STEPS: u32 = 24;

/// SplitMix64 (Steele, Lea and Flood).
struct Rng(u64);

impl Rng {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A word in which each bit is set once in 2 to the power of `rarity`.
    fn sparse_word(&mut self, rarity: u32) -> u64 {
        (0..rarity).fold(u64::MAX, |word, _| word & self.word())
    }
}

/// For each of `conditions`, whether it held in a step of some random run from `start`. The inputs `unset` stay false.
pub(super) fn seen(
    circuit: &Circuit,
    start: &State,
    constraint: Lit,
    unset: &[Lit],
    conditions: &[Lit],
    meter: &Meter<'_>,
) -> Result<Vec<bool>, Limit> {
    let mut rng = Rng(0);
    let mut is_seen = vec![false; conditions.len()];
    let mut values = vec![0_u64; circuit.aig.gates().len()];
    let value_of = |values: &[u64], lit: Lit| if lit.is_negated() { !values[lit.gate()] } else { values[lit.gate()] };
    for round in 0..ROUNDS {
        let mut state = Vec::from_iter(start.iter().map(|&value| if value { u64::MAX } else { 0 }));
        let mut inputs = Vec::from_iter(circuit.inputs.iter().map(|_| rng.sparse_word(1 + round % 3)));
        for _ in 0..STEPS {
            meter.spend(2 * evaluation_work(circuit))?;
            for &input in unset {
                inputs[circuit.number_of(input)] = 0;
            }
            for (number, &gate) in circuit.aig.gates().iter().enumerate() {
                values[number] = match gate {
                    Gate::False => 0,
                    Gate::Latch(latch) => state[latch as usize],
                    Gate::Input(input) => inputs[input as usize],
                    Gate::And(a, b) => value_of(&values, a) & value_of(&values, b),
                };
            }
            // A run whose step breaks the constraint stays where it is.
            let moves = value_of(&values, constraint);
            for (is_seen, &condition) in is_seen.iter_mut().zip(conditions) {
                *is_seen |= value_of(&values, condition) & moves != 0;
            }
            for (held, latch) in state.iter_mut().zip(&circuit.latches) {
                *held = value_of(&values, latch.next) & moves | *held & !moves;
            }
            // Half the rounds keep most inputs from step to step, so that a branch is not left as soon as it is entered.
            for input in &mut inputs {
                let changes = rng.sparse_word(if round < ROUNDS / 2 { 0 } else { 2 });
                *input = *input & !changes | rng.sparse_word(1 + round % 3) & changes;
            }
        }
    }
    Ok(is_seen)
}
