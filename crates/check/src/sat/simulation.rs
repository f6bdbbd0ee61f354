//! Random runs of a circuit, 64 at a time. They show cheaply what is easy to reach.
//!
//! They are guided by coverage: a step that shows something new is kept, and later runs begin there with a few inputs
//! changed. So they get down a tree's lower branches, which fresh random inputs seldom do.

use super::aig::{Gate, Lit};
use super::circuit::{Circuit, State, Step};
use super::solver::evaluation_work;
use crate::Limit;
use crate::meter::Meter;

const LANES: usize = 64;
const STEPS_A_ROUND: u32 = 6;
/// The rounds end once so many in a row have shown nothing new.
pub(super) const PATIENT: u32 = 16;
pub(super) const BRIEF: u32 = 2;
/// Half the runs begin at one of the latest so many steps that were kept.
const RECENT: usize = 24;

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

pub(super) struct Simulation<'a> {
    circuit: &'a Circuit,
    constraint: Lit,
    /// Whether no timer is let run out.
    holds_timers: bool,
    rng: Rng,
    /// The steps that runs begin with.
    kept: Vec<Step>,
    /// By gate, latch and input, a bit for each run.
    values: Vec<u64>,
    state: Vec<u64>,
    inputs: Vec<u64>,
}

fn lane(words: &[u64], lane: u32) -> Vec<bool> {
    words.iter().map(|word| word >> lane & 1 == 1).collect()
}

impl<'a> Simulation<'a> {
    pub(super) fn new(circuit: &'a Circuit, kept: Vec<Step>, constraint: Lit, holds_timers: bool) -> Self {
        Self {
            circuit,
            constraint,
            holds_timers,
            rng: Rng(0),
            kept,
            values: vec![0; circuit.aig.gates().len()],
            state: vec![0; circuit.latches.len()],
            inputs: vec![0; circuit.inputs.len()],
        }
    }

    pub(super) fn from_state(circuit: &'a Circuit, start: &State, constraint: Lit, holds_timers: bool) -> Self {
        Self::new(circuit, vec![Step { state: start.clone(), inputs: Vec::new() }], constraint, holds_timers)
    }

    /// In each run.
    pub(super) fn value(&self, lit: Lit) -> u64 {
        if lit.is_negated() { !self.values[lit.gate()] } else { self.values[lit.gate()] }
    }

    fn begin_round(&mut self) {
        self.state.fill(0);
        self.inputs.fill(0);
        for lane in 0..LANES {
            let among = if lane % 2 == 0 { self.kept.len() } else { self.kept.len().min(RECENT) };
            let step = &self.kept[self.kept.len() - 1 - self.rng.word() as usize % among];
            for (words, values) in [(&mut self.state, &step.state), (&mut self.inputs, &step.inputs)] {
                for (word, &value) in words.iter_mut().zip(values) {
                    *word |= u64::from(value) << lane;
                }
            }
        }
    }

    /// Changes each input once in 2 to the power of `rarity`, and works out the gates. Returns the runs that have a step.
    fn evaluate(&mut self, rarity: u32) -> u64 {
        for input in &mut self.inputs {
            *input ^= self.rng.sparse_word(rarity);
        }
        for timer in self.circuit.timers.iter().filter(|_| self.holds_timers) {
            self.inputs[self.circuit.number_of(timer.expires)] = 0;
        }
        self.evaluate_gates();
        self.value(self.constraint)
    }

    /// Puts the runs in the states after the steps that have been kept, evenly from the first to the latest.
    pub(super) fn spread_over_kept(&mut self) {
        self.state.fill(0);
        for lane in 0..LANES {
            let values = self.circuit.evaluate(&self.kept[lane * self.kept.len() / LANES]);
            for (word, value) in self.state.iter_mut().zip(self.circuit.state_after(&values)) {
                *word |= u64::from(value) << lane;
            }
        }
    }

    /// Works out the gates with the same inputs in every run.
    pub(super) fn evaluate_with(&mut self, inputs: &[bool]) {
        for (word, &value) in self.inputs.iter_mut().zip(inputs) {
            *word = if value { u64::MAX } else { 0 };
        }
        self.evaluate_gates();
    }

    fn evaluate_gates(&mut self) {
        for (number, &gate) in self.circuit.aig.gates().iter().enumerate() {
            self.values[number] = match gate {
                Gate::False => 0,
                Gate::Latch(latch) => self.state[latch as usize],
                Gate::Input(input) => self.inputs[input as usize],
                Gate::And(a, b) => self.value(a) & self.value(b),
            };
        }
    }

    /// For each of `conditions`, whether it held in a step of some run. `patience` is in rounds.
    pub(super) fn seen(&mut self, conditions: &[Lit], patience: u32, meter: &Meter<'_>) -> Result<Vec<bool>, Limit> {
        let mut unseen = Vec::from_iter((0..conditions.len()).filter(|&number| conditions[number] != Lit::FALSE));
        let mut is_seen = vec![false; conditions.len()];
        let mut last_news = 0;
        for round in 0.. {
            if unseen.is_empty() || round >= last_news + patience {
                break;
            }
            meter.spend(u64::from(2 * STEPS_A_ROUND + 2) * evaluation_work(self.circuit))?;
            meter.allow_memory(self.kept.len() * (self.state.len() + self.inputs.len()))?;
            self.begin_round();
            for _ in 0..STEPS_A_ROUND {
                let moves = self.evaluate(1 + round % 4);
                let mut novel = 0;
                unseen.retain(|&number| {
                    let meets = self.value(conditions[number]) & moves;
                    // One run that shows it is enough to keep.
                    novel |= if meets & novel == 0 { meets & meets.wrapping_neg() } else { 0 };
                    is_seen[number] = meets != 0;
                    meets == 0
                });
                for run in (0..LANES as u32).filter(|run| novel >> run & 1 == 1) {
                    self.kept.push(Step { state: lane(&self.state, run), inputs: lane(&self.inputs, run) });
                    last_news = round + 1;
                }
                // A run whose step breaks the constraint stays where it is.
                for (number, latch) in self.circuit.latches.iter().enumerate() {
                    self.state[number] = self.value(latch.next) & moves | self.state[number] & !moves;
                }
            }
        }
        Ok(is_seen)
    }
}
