//! Proves that something can always still happen: wherever the monitor's tail is asked, the game can refute it.
//!
//! That needs runs that the game can really make. So it is a game between the inputs of the game and those of the
//! abstraction, and a state *wins* if the game gets there whatever the abstraction does. The winning states are gathered
//! as cubes. A cube wins if one choice of inputs takes all its states to the goal or to earlier cubes, or else keeps them
//! in the cube while a timer or a number makes progress, which cannot go on for ever.

use super::aig::Lit;
use super::bmc::{Bmc, Query};
use super::circuit::{Circuit, Cube, Owner, State, Step};
use super::ic3::{Ic3, Reach};
use super::monitor::Signals;
use super::search;
use super::solver::{Frame, Solver, evaluation_work};
use super::synchronizing;
use super::synthesis::Synthesizer;
use crate::Limit;
use crate::meter::Meter;

/// The most times that the inputs of one cube are changed so that they serve more states.
const MOST_WIDENINGS: usize = 6;
/// The most rounds of finding inputs and literals for one cube.
const MOST_ROUNDS: usize = 400;
/// The most states that wait for others to be shown to win.
const MOST_PENDING: usize = 64;
/// The most timers and numbers that are tried as what a state waits for.
const MOST_MEASURES: usize = 3;
/// After so many states that lose and cannot be reached, only reachable ones are looked at.
const MOST_FALSE_ALARMS: usize = 4;
/// How many of the first states to look at are reachable ones, if those are soon found.
const FIRST_REACHABLE: usize = 4;
const FIRST_WORK: u64 = 40_000;

pub(super) enum Recovered {
    Always,
    /// Nothing refutes the tail from the states that meet `is_lost`, and `path` ends in one.
    Lost {
        is_lost: Lit,
        path: Vec<Step>,
    },
    /// The abstraction can keep the game from its goal, as on this path.
    Thwarted(Vec<Step>),
}

/// Why a state was not shown to win.
enum Setback {
    /// It, or one that the abstraction can lead it to, is outside these cubes. From there the goal is out of reach.
    Lost(Vec<Cube>),
    Thwarted,
    Limit(Limit),
}

impl From<Limit> for Setback {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(super) struct Recovery {
    signals: Signals,
    cubes: Vec<Cube>,
    /// That a state is in one of them.
    wins: Lit,
    /// That a step refutes the tail or leads into one of them.
    goal: Lit,
    /// For a step from a state that is in none of them.
    solver: Solver,
    frame: Frame,
    bmc: Bmc,
    /// The inputs of the latest cube. What has served one state often serves the next.
    inputs: Vec<Lit>,
    synchronizing: Option<Vec<Lit>>,
    /// The states that are being shown to win, each waiting for the next, and the steps from the first to the last.
    pending: Vec<State>,
    trail: Vec<Step>,
}

/// That a state is in none of `cubes`.
pub(super) fn outside(circuit: &mut Circuit, cubes: &[Cube]) -> Lit {
    let cubes = Vec::from_iter(cubes.iter().map(|cube| circuit.aig.all(cube.iter().copied())));
    !circuit.aig.any(cubes)
}

/// The steps that arrive, or else stay in `cube` and make `progress`.
fn good_steps(circuit: &mut Circuit, arrives: Lit, progress: Lit, cube: &[Lit]) -> Lit {
    let stays = if progress == Lit::FALSE { Lit::FALSE } else { circuit.enters(cube) };
    let waits = circuit.aig.all([circuit.is_allowed, progress, stays]);
    circuit.aig.or(arrives, waits)
}

impl Recovery {
    pub(super) fn new(circuit: &Circuit, signals: Signals) -> Self {
        let (mut solver, frame) = Solver::for_step(circuit);
        solver.assert(circuit, frame, circuit.is_consistent);
        Self {
            signals,
            cubes: Vec::new(),
            wins: Lit::FALSE,
            goal: signals.refutes_tail,
            solver,
            frame,
            bmc: Bmc::new(),
            inputs: circuit.literals_of(&vec![false; circuit.inputs.len()], Owner::Game),
            synchronizing: None,
            pending: Vec::new(),
            trail: Vec::new(),
        }
    }

    /// Looks at every state that a run from `start` asks the tail of.
    pub(super) fn check(
        &mut self,
        circuit: &mut Circuit,
        start: &State,
        meter: &Meter<'_>,
    ) -> Result<Recovered, Limit> {
        let constraint = circuit.constraint();
        let mut forward = Ic3::new(circuit, start.clone(), constraint);
        let work_before = meter.work_done();
        let mut first_tries = FIRST_REACHABLE;
        let mut false_alarms = 0;
        let mut may_be_reachable = Lit::TRUE;
        loop {
            // Any state that meets the invariants is found at once, and most of those win. A reachable one takes a search,
            // which the first few are given briefly, as most bugs are near the start.
            let is_open = circuit.aig.all([self.signals.is_at_tail, !self.wins, may_be_reachable]);
            let mut reach = None;
            if false_alarms == MOST_FALSE_ALARMS {
                reach = Some(forward.reach(circuit, is_open, meter)?);
            } else if first_tries > 0 {
                let work = FIRST_WORK + 8 * circuit.size() + (meter.work_done() - work_before) / 4;
                reach = meter.within(work, |meter| forward.reach(circuit, is_open, meter))?;
                first_tries = if reach.is_some() { first_tries - 1 } else { 0 };
            }
            let mut path = Vec::new();
            let state = match reach {
                Some(Reach::Never(_)) => return Ok(Recovered::Always),
                Some(Reach::Path(found)) => {
                    path = found;
                    path.pop().map_or_else(|| start.clone(), |last| last.state)
                }
                None => match self.open_state(circuit, start, is_open, false_alarms == 0, meter)? {
                    Some(state) => state,
                    None => return Ok(Recovered::Always),
                },
            };
            self.pending.clear();
            self.trail.clear();
            match self.win_from(circuit, &state, meter) {
                Ok(()) => continue,
                Err(Setback::Limit(limit)) => return Err(limit),
                Err(Setback::Lost(cubes)) => {
                    let is_outside = outside(circuit, &cubes);
                    let is_lost = circuit.aig.and(self.signals.is_at_tail, is_outside);
                    match search::reach(circuit, &mut Bmc::tidy(), Query::new(start, constraint, is_lost), meter)? {
                        Reach::Path(path) => return Ok(Recovered::Lost { is_lost, path }),
                        Reach::Never(unreachable) => {
                            let is_outside = outside(circuit, &unreachable);
                            may_be_reachable = circuit.aig.and(may_be_reachable, is_outside);
                        }
                    }
                }
                Err(Setback::Thwarted) if false_alarms < MOST_FALSE_ALARMS => false_alarms = MOST_FALSE_ALARMS - 1,
                Err(Setback::Thwarted) => {}
            }
            if false_alarms == MOST_FALSE_ALARMS {
                path.append(&mut self.trail);
                return Ok(Recovered::Thwarted(path));
            }
            false_alarms += 1;
        }
    }

    /// A state to look at next, unless none meets `is_open`. If it `synchronizes`, one that those inputs lead to.
    fn open_state(
        &mut self,
        circuit: &mut Circuit,
        start: &State,
        is_open: Lit,
        synchronizes: bool,
        meter: &Meter<'_>,
    ) -> Result<Option<State>, Limit> {
        let Some(open) = self.find(circuit, &[is_open], meter)? else { return Ok(None) };
        if !synchronizes {
            return Ok(Some(open.state));
        }
        let inputs = match &self.synchronizing {
            Some(inputs) => inputs.clone(),
            None => {
                self.synchronizing.insert(synchronizing::inputs(circuit, start, circuit.is_allowed, meter)?).clone()
            }
        };
        let goes_on = circuit.aig.all([is_open, circuit.is_allowed, !self.goal]);
        if let Some(step) = self.find(circuit, &[&inputs[..], &[goes_on]].concat(), meter)? {
            return Ok(Some(circuit.state_after(&circuit.evaluate(&step))));
        }
        self.inputs = inputs;
        Ok(Some(open.state))
    }

    /// A step that meets `conditions`, from a state that is not known to win.
    fn find(&mut self, circuit: &Circuit, conditions: &[Lit], meter: &Meter<'_>) -> Result<Option<Step>, Limit> {
        let assumptions = self.solver.encode_all(circuit, self.frame, conditions);
        Ok(self.solver.solve(&assumptions, meter)?.then(|| self.solver.step(circuit, self.frame)))
    }

    fn is_known_to_win(&self, circuit: &Circuit, state: &State) -> bool {
        self.cubes.iter().any(|cube| circuit.contains(cube, state))
    }

    fn enters_pending(&self, circuit: &mut Circuit) -> Lit {
        let each = Vec::from_iter(self.pending.iter().map(|state| circuit.enters(&circuit.cube_of(state))));
        circuit.aig.any(each)
    }

    /// Plans a way to the goal as if the abstraction helped, and then shows of its states that they win, the last first.
    fn win_from(&mut self, circuit: &mut Circuit, state: &State, meter: &Meter<'_>) -> Result<(), Setback> {
        let constraint = circuit.constraint();
        let mut path = match search::reach(circuit, &mut self.bmc, Query::new(state, constraint, self.goal), meter)? {
            Reach::Path(path) => path,
            Reach::Never(cubes) => return Err(Setback::Lost(cubes)),
        };
        if path.iter().any(|step| self.pending.contains(&step.state)) {
            let returns = self.enters_pending(circuit);
            let elsewhere = Query::new(state, circuit.aig.and(constraint, !returns), self.goal);
            if let Reach::Path(other) = search::reach(circuit, &mut self.bmc, elsewhere, meter)? {
                path = other;
            }
        }
        let before = self.trail.len();
        self.trail.extend_from_slice(&path);
        for step in path.iter().rev() {
            self.trail.pop();
            self.secure(circuit, step, meter)?;
        }
        self.trail.truncate(before);
        Ok(())
    }

    /// Shows that the state of `hoped` wins, given that this step meets the goal.
    fn secure(&mut self, circuit: &mut Circuit, hoped: &Step, meter: &Meter<'_>) -> Result<(), Setback> {
        if self.pending.contains(&hoped.state) || self.pending.len() == MOST_PENDING {
            return Err(Setback::Thwarted);
        }
        let mut planned = circuit.cube_of(&hoped.state);
        planned.extend(circuit.literals_of(&hoped.inputs, Owner::Game));
        self.pending.push(hoped.state.clone());
        while !self.is_known_to_win(circuit, &hoped.state) && !self.add_cube(circuit, hoped, Lit::FALSE, meter)? {
            let misses = [&planned[..], &[circuit.is_allowed, !self.goal]].concat();
            let missed = self.find(circuit, &misses, meter)?.ok_or(Setback::Thwarted)?;
            if self.add_waiting_cube(circuit, hoped, &missed, meter)? {
                break;
            }
            // What else the abstraction can do must be shown to win first.
            let returns = self.enters_pending(circuit);
            let Some(detour) = self.find(circuit, &[&misses[..], &[!returns]].concat(), meter)? else {
                self.trail.push(missed);
                return Err(Setback::Thwarted);
            };
            let next = circuit.state_after(&circuit.evaluate(&detour));
            self.trail.push(detour);
            foreknow_source::deeper(|| self.win_from(circuit, &next, meter))?;
            self.trail.pop();
        }
        self.pending.pop();
        Ok(())
    }

    /// Tries to wait for what has only made progress in the step `missed`, and has come about in `hoped`.
    fn add_waiting_cube(
        &mut self,
        circuit: &mut Circuit,
        hoped: &Step,
        missed: &Step,
        meter: &Meter<'_>,
    ) -> Result<bool, Limit> {
        let hoped_values = circuit.evaluate(hoped);
        let missed_values = circuit.evaluate(missed);
        let measures = circuit.progress.iter().copied().chain(circuit.timers.iter().map(|timer| timer.goes_on));
        let awaited = measures.filter(|&moves| missed_values.holds(moves) && !hoped_values.holds(moves));
        for progress in Vec::from_iter(awaited.take(MOST_MEASURES)) {
            if self.add_cube(circuit, hoped, progress, meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks for inputs and a cube around the state of `hoped` that win, if they may stay in the cube by a step that
    /// makes `progress`. Says whether it has found them.
    fn add_cube(
        &mut self,
        circuit: &mut Circuit,
        hoped: &Step,
        progress: Lit,
        meter: &Meter<'_>,
    ) -> Result<bool, Limit> {
        let state = circuit.cube_of(&hoped.state);
        let mut synthesizer = Synthesizer::new(circuit);
        let mut inputs = self.inputs.clone();
        let arrives = circuit.aig.and(circuit.is_allowed, self.goal);
        let as_hoped = synthesizer.case(circuit, hoped, arrives, meter)?;
        synthesizer.required.push(as_hoped);
        synthesizer.improve(&mut inputs, meter)?;

        let mut cube = Cube::new();
        let mut widenings = 0;
        for _ in 0..MOST_ROUNDS {
            let good = good_steps(circuit, arrives, progress, &cube);
            if let Some(failure) = self.find(circuit, &[&inputs[..], &state, &[!good]].concat(), meter)? {
                let case = synthesizer.case(circuit, &failure, good, meter)?;
                synthesizer.required.push(case);
                while !synthesizer.improve(&mut inputs, meter)? {
                    if synthesizer.welcome.pop().is_none() {
                        return Ok(false);
                    }
                }
                continue;
            }
            let Some(failure) = self.find(circuit, &[&inputs[..], &cube, &[!good]].concat(), meter)? else {
                // A later literal may have made an earlier one needless.
                for dropped in cube.clone() {
                    let smaller = Vec::from_iter(cube.iter().copied().filter(|&lit| lit != dropped));
                    let good = good_steps(circuit, arrives, progress, &smaller);
                    if self.find(circuit, &[&inputs[..], &smaller, &[!good]].concat(), meter)?.is_none() {
                        cube = smaller;
                    }
                }
                self.inputs = inputs;
                self.add_winning(circuit, cube);
                return Ok(true);
            };
            if widenings < MOST_WIDENINGS {
                widenings += 1;
                let case = synthesizer.case(circuit, &failure, good, meter)?;
                synthesizer.welcome.push(case);
                if synthesizer.improve(&mut inputs, meter)? {
                    continue;
                }
                synthesizer.welcome.pop();
            }
            // The latches of a tree come from its root down, so the first that differs leaves out the most.
            meter.spend(2 * evaluation_work(circuit))?;
            let causes = circuit.aig.justify(&circuit.evaluate(&failure), [good, circuit.is_consistent]);
            let Some(cause) = causes.into_iter().find(|&lit| !circuit.contains(&[lit], &hoped.state)) else { break };
            // One literal for the highest branch that is active only in the failure stands for all below that.
            let parents = std::iter::successors(Some(cause), |&lit| circuit.latches[circuit.number_of(lit)].parent);
            let only_in_failure =
                |&lit: &Lit| circuit.contains(&[lit], &failure.state) && !circuit.contains(&[lit], &hoped.state);
            cube.push(!parents.take_while(only_in_failure).last().unwrap_or(cause));
        }
        Ok(false)
    }

    fn add_winning(&mut self, circuit: &mut Circuit, cube: Cube) {
        let is_inside = circuit.aig.all(cube.iter().copied());
        let enters = circuit.enters(&cube);
        self.wins = circuit.aig.or(self.wins, is_inside);
        self.goal = circuit.aig.or(self.goal, enters);
        self.solver.assert(circuit, self.frame, !is_inside);
        self.cubes.push(cube);
    }
}
