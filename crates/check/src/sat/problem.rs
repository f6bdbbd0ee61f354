//! A model's circuit together with one monitor, sliced to what that needs, and with the bounds on timers learnt so far.

use std::collections::BTreeMap;

use foreknow_runtime::Atom;

use super::aig::{Lit, Valuation};
use super::circuit::{Circuit, State, Step};
use super::differences::{self, Bound};
use super::ic3::{Ic3, Reach};
use super::invariants::{self, Guess};
use super::monitor::{Monitor, Signals};
use super::runtime::Runtime;
use crate::Limit;
use crate::meter::Meter;

/// The most choices of a monitor. All their values are tried in the first state.
pub(super) const MOST_CHOICES: usize = 10;
/// A path through a loop that cannot wait may yield new bounds for as long as the timer is.
const MOST_BOUNDS: usize = 1_000;

/// The circuit of a machine or a tree.
pub(crate) struct AbstractModel {
    pub(crate) circuit: Circuit,
    /// Where each holds after a step.
    pub(crate) atoms: BTreeMap<Atom, Lit>,
    /// Those that have not yet been tried.
    pub(crate) guesses: Vec<Guess>,
    /// Whether it has every run of the game. Otherwise it can only find runs.
    pub(crate) has_all_runs: bool,
}

impl AbstractModel {
    /// Proves what it can of its guesses, which speeds up all later proofs.
    pub(crate) fn prove_invariants(&mut self, starts: &[State], meter: &Meter<'_>) -> Result<(), Limit> {
        invariants::prove(&mut self.circuit, starts, std::mem::take(&mut self.guesses), meter)
    }

    /// Whether a run from `starts` may come to a step that meets `condition`, if its timers run out at any time.
    pub(crate) fn may_reach(&mut self, starts: &[State], condition: Lit, meter: &Meter<'_>) -> Result<bool, Limit> {
        if condition == Lit::FALSE {
            return Ok(false);
        }
        let constraint = self.circuit.constraint();
        for start in starts {
            let mut ic3 = Ic3::new(&self.circuit, start.clone(), constraint);
            if let Reach::Path(_) = ic3.reach(&self.circuit, condition, meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A state of the runtime and of the monitor.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RealState {
    pub(super) memory: Vec<u64>,
    pub(super) monitor: State,
    /// What is left of each of the monitor's timers.
    pub(super) windows: Vec<u32>,
}

/// The latches, inputs and timers of its circuit are the model's, and then the monitor's. The latches of the bounds come
/// last.
pub(super) struct Problem {
    pub(super) circuit: Circuit,
    /// The same without the bounds. Its literals stay valid when those change.
    base: Circuit,
    bounds: Vec<Bound>,
    pub(super) monitor: Monitor,
    pub(super) signals: Signals,
    pub(super) model_latches: usize,
    model_inputs: usize,
    pub(super) model_timers: usize,
}

impl Monitor {
    /// Reads the atoms of `memory`, with the choices among `inputs`. Returns the state and what the step signals.
    pub(super) fn advance(
        &self,
        before: &RealState,
        memory: Vec<u64>,
        inputs: &[bool],
        runtime: &impl Runtime,
    ) -> (RealState, Valuation) {
        let mut step = Step { state: before.monitor.clone(), inputs: inputs.to_vec() };
        self.read(&mut step, |atom| runtime.holds(&memory, atom));
        for (timer, &left) in self.circuit.timers.iter().zip(&before.windows) {
            step.inputs[self.circuit.number_of(timer.expires)] = left == 1;
        }
        let values = self.circuit.evaluate(&step);
        let windows = self.circuit.timers.iter().zip(&before.windows).map(|(timer, &left)| match timer {
            _ if values.holds(timer.starts) => timer.longest,
            _ if values.holds(timer.goes_on) => left - 1,
            _ => 0,
        });
        (RealState { memory, monitor: self.circuit.state_after(&values), windows: windows.collect() }, values)
    }

    /// The states that it can be in once it has read the start, or `None` if it can accept there.
    pub(super) fn starts(&self, memory: &[u64], runtime: &impl Runtime) -> Option<Vec<RealState>> {
        let windows = vec![0; self.circuit.timers.len()];
        let before = RealState { memory: Vec::new(), monitor: self.first_state(), windows };
        let choices = self.choices();
        let mut starts = Vec::new();
        for chosen in 0..1_usize << choices.len() {
            let mut inputs = vec![false; self.circuit.inputs.len()];
            for (bit, &input) in choices.iter().enumerate() {
                inputs[input] = chosen >> bit & 1 == 1;
            }
            let (start, values) = self.advance(&before, memory.to_vec(), &inputs, runtime);
            if values.holds(self.signals.accepts) {
                return None;
            }
            if start.monitor.contains(&true) && !starts.contains(&start) {
                starts.push(start);
            }
        }
        Some(starts)
    }
}

impl Problem {
    /// It keeps what the monitor and `events` depend on. `starts` are all the memories that it will be asked about.
    pub(super) fn new(
        model: &AbstractModel,
        monitor: Monitor,
        events: &[Lit],
        starts: &[Vec<u64>],
        runtime: &impl Runtime,
        meter: &Meter<'_>,
    ) -> Result<Self, Limit> {
        let mut base = model.circuit.clone();
        let (signals, guesses) = monitor.add_to(&mut base, |atom| model.atoms[&atom]);
        let monitor_latches = Vec::from_iter(base.latches[model.circuit.latches.len()..].iter().map(|latch| latch.now));
        base.slice(events.iter().copied().chain(monitor_latches).chain([signals.accepts, signals.refutes_tail]));
        let mut problem = Self {
            circuit: Circuit::default(),
            base,
            bounds: Vec::new(),
            monitor,
            signals,
            model_latches: model.circuit.latches.len(),
            model_inputs: model.circuit.inputs.len(),
            model_timers: model.circuit.timers.len(),
        };
        let real_starts = starts.iter().flat_map(|memory| problem.monitor.starts(memory, runtime).unwrap_or_default());
        let mut states = Vec::from_iter(real_starts.filter_map(|start| problem.abstract_state(&start, runtime)));
        states.sort_unstable();
        states.dedup();
        invariants::prove(&mut problem.base, &states, guesses.into_iter().map(Guess::from).collect(), meter)?;
        problem.bounds = differences::first_bounds(&problem.base);
        problem.build();
        Ok(problem)
    }

    fn build(&mut self) {
        self.circuit = self.base.clone();
        differences::add_to(&mut self.circuit, &self.bounds);
    }

    /// Makes the circuit anew with these bounds too. Says whether any was new.
    pub(super) fn refine(&mut self, bounds: Vec<Bound>) -> bool {
        let count = self.bounds.len();
        for bound in bounds {
            if !self.bounds.contains(&bound) && self.bounds.len() < MOST_BOUNDS {
                self.bounds.push(bound);
            }
        }
        if self.bounds.len() > count {
            self.build();
        }
        self.bounds.len() > count
    }

    /// A state without its bounds.
    pub(super) fn discrete<'s>(&self, state: &'s [bool]) -> &'s [bool] {
        &state[..self.base.latches.len()]
    }

    pub(super) fn monitor_inputs<'s>(&self, step: &'s Step) -> &'s [bool] {
        &step.inputs[self.model_inputs..]
    }

    /// What is left of each timer. One that is sliced away has nothing.
    pub(super) fn time_left(&self, real: &RealState, runtime: &impl Runtime) -> Vec<u32> {
        let own = (0..self.model_timers).map(|timer| runtime.time_left(&real.memory, timer));
        let all = own.chain(real.windows.iter().copied()).zip(&self.base.timers);
        all.map(|(left, timer)| if timer.runs == Lit::FALSE { 0 } else { left }).collect()
    }

    /// The state that stands for `real`, with every bound that holds of it.
    pub(super) fn abstract_state(&self, real: &RealState, runtime: &impl Runtime) -> Option<State> {
        let mut state = runtime.latches(&real.memory)?;
        for (value, latch) in state.iter_mut().zip(&self.base.latches) {
            *value &= !latch.is_dropped;
        }
        state.extend(&real.monitor);
        let left = self.time_left(real, runtime);
        state.extend(self.bounds.iter().map(|bound| bound.holds(&left)));
        Some(state)
    }

    /// Whether `state` stands for every real state that `tightest` does. It may know fewer bounds.
    pub(super) fn covers(&self, state: &[bool], tightest: &[bool]) -> bool {
        self.discrete(state) == self.discrete(tightest)
            && state.iter().zip(tightest).all(|(&own, &other)| !own || other)
    }
}
