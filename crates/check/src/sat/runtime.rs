//! What the engine needs of the real system that a circuit stands for, and what it finds out about that.

use foreknow_runtime::Atom;

use super::aig::Valuation;
use super::circuit::State;

/// A memory is a state of the real system. Its timers and its latches are numbered as the circuit's.
pub(crate) trait Runtime {
    /// All that the game and the RNG do in one tick.
    type Answers: Clone;

    /// Those of a playable step. They must also serve a tick that goes another way than the step does.
    fn answers(&self, step: &Valuation) -> Self::Answers;

    /// Makes the tick take so many milliseconds.
    fn set_tick_length(&self, answers: &mut Self::Answers, milliseconds: u32);

    /// Gives a timer that the tick starts this length, if the RNG can.
    fn set_timer_length(&self, answers: &mut Self::Answers, timer: usize, length: u32);

    /// The memory after a tick, unless the answers break a contract.
    fn tick(&mut self, memory: &[u64], answers: &Self::Answers) -> Option<Vec<u64>>;

    fn holds(&self, memory: &[u64], atom: Atom) -> bool;

    /// A state of the circuit that stands for this memory, if there is one.
    fn latches(&self, memory: &[u64]) -> Option<State>;

    fn time_left(&self, memory: &[u64], timer: usize) -> u32;

    fn set_time_left(&self, memory: &mut [u64], timer: usize, left: u32);

    /// Whether a run that goes through these memories for ever keeps the contracts.
    fn is_fair(&self, cycle: &[Vec<u64>]) -> bool;
}

/// Ticks in a row with the same answers.
#[derive(Clone)]
pub(crate) struct Stretch<A> {
    pub(crate) answers: A,
    /// If they are several, they only count timers down.
    pub(crate) ticks: u64,
    /// The memory after them.
    pub(crate) end: Vec<u64>,
}

/// A run that the runtime has made.
#[derive(Clone)]
pub(crate) struct RealRun<A> {
    pub(crate) start: Vec<u64>,
    pub(crate) stretches: Vec<Stretch<A>>,
    /// If it goes on for ever, the number of ticks after which it has the memory that it ends with.
    pub(crate) loop_from: Option<u64>,
}

impl<A> RealRun<A> {
    pub(crate) fn of_no_ticks(start: &[u64]) -> Self {
        Self { start: start.to_vec(), stretches: Vec::new(), loop_from: None }
    }

    pub(crate) fn ticks(&self) -> u64 {
        self.stretches.iter().map(|stretch| stretch.ticks).sum()
    }
}

/// Where the abstraction was too coarse, as far as is known.
#[derive(Clone, Default)]
pub(crate) struct Doubt {
    /// The latches that the runtime gave other values than an abstract path did.
    pub(crate) latches: Vec<usize>,
    /// The first memories of a real run that failed to follow such a path.
    pub(crate) memories: Vec<Vec<u64>>,
}

/// Whether the game has some run.
#[derive(Clone)]
pub(crate) enum Finding<A> {
    Run(RealRun<A>),
    NoRun,
    Open(Doubt),
}
