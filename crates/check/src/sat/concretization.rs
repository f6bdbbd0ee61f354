//! Has the runtime make a run that an abstract path suggests.
//!
//! One abstract step may stand for many ticks: it supposes that a timer runs out, or that a count gets to the next
//! threshold. So the path is a plan. The game waits as its [schedule](super::schedule) says, and wherever the runtime goes
//! another way, a new plan is made from there. Plans are kept by abstract state, so a long count costs only its ticks.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::aig::{Lit, Valuation};
use super::bmc::{Bmc, Query};
use super::circuit::{Circuit, Owner, State, Step, Unit};
use super::differences::Bound;
use super::ic3::Reach;
use super::problem::{Problem, RealState};
use super::runtime::{Doubt, RealRun, Runtime, Stretch};
use super::schedule::{self, Timing};
use super::search;
use super::solver::{Solver, evaluation_work};
use crate::Limit;
use crate::meter::Meter;

/// The most steps of a cycle in which the game waits.
const LONGEST_WAIT_CYCLE: usize = 4;
/// By how many steps a new plan may be longer than the first.
const LONGEST_DETOUR: usize = 8;
/// The most plans that one run follows. Far fewer if one has had no schedule, as the path is then likely spurious.
const MOST_PLANS: usize = 100_000;
const MOST_PLANS_AFTER_CONFLICT: usize = 300;
/// The most times that a loop is gone through until the memory repeats.
const MOST_LAPS: usize = 2_000;
/// How many memories of a failed run are kept to refine the abstraction with.
const KEPT_MEMORIES: usize = 256;
/// The work of a real tick, in evaluations of the circuit.
const TICK_WORK: u64 = 2;

#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// The monitor accepts.
    Acceptance,
    /// A state meets this.
    State(Lit),
}

pub(super) enum Concretized<A> {
    Real(RealRun<A>),
    /// The timers cannot run out so, as these show.
    Mistimed(Vec<Bound>, Doubt),
    Failed(Doubt),
}

struct PlannedStep<A> {
    step: Step,
    values: Valuation,
    answers: A,
    next: State,
}

type Plan<A> = Rc<[PlannedStep<A>]>;
/// A state, and what is known of the first step from it.
type PlanStart = (State, Vec<Lit>);

/// How a step is to be made.
struct Scheduled<A> {
    /// The cycle to wait in first, if there is to be a wait.
    wait: Option<Plan<A>>,
    ticks: Timing,
    milliseconds: Timing,
}

/// Why a plan was not followed to its end.
#[derive(Clone, Copy, PartialEq)]
enum Interruption {
    GoalIsMet,
    /// The runtime has gone another way.
    Deviated,
    /// There is no way on.
    Stuck,
    Limit(Limit),
}

impl From<Limit> for Interruption {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(super) struct Concretizer<'a, R: Runtime> {
    problem: &'a mut Problem,
    runtime: &'a mut R,
    meter: &'a Meter<'a>,
    bmc: Bmc,
    plans: FxHashMap<PlanStart, Option<Plan<R::Answers>>>,
    wait_cycles: FxHashMap<State, Option<Plan<R::Answers>>>,
    goal: Goal,
    now: RealState,
    run: RealRun<R::Answers>,
    /// While a loop is played, the memory after each of its ticks. The monitor must stay in its `EG` throughout.
    lap: Option<Vec<Vec<u64>>>,
    conflict: Option<Vec<Bound>>,
    doubt: Doubt,
}

/// The same states, with inputs of the game that change as seldom as they can.
fn smoothed(circuit: &Circuit, mut path: Vec<Step>, query: Query<'_>, meter: &Meter<'_>) -> Result<Vec<Step>, Limit> {
    let mut solver = Solver::new();
    let frame = solver.add_frame(None);
    solver.assert(circuit, frame, query.constraint);
    for at in 1..path.len() {
        let mut fixed = circuit.cube_of(&path[at].state);
        match path.get(at + 1) {
            Some(next) => fixed.extend(circuit.cube_of(&next.state).into_iter().map(|lit| circuit.next_of(lit))),
            None => fixed.push(query.target),
        }
        let assumptions = solver.encode_all(circuit, frame, &fixed);
        let unchanged = solver.encode_all(circuit, frame, &circuit.literals_of(&path[at - 1].inputs, Owner::Game));
        // The abstraction's inputs carry the timing, so they stay as they are if they can.
        let own = solver.encode_all(circuit, frame, &circuit.literals_of(&path[at].inputs, Owner::Abstraction));
        if solver.solve_preferring(&assumptions, [own, unchanged].concat(), meter)? {
            path[at].inputs = solver.step(circuit, frame).inputs;
        }
    }
    Ok(path)
}

impl<'a, R: Runtime> Concretizer<'a, R> {
    pub(super) fn new(problem: &'a mut Problem, runtime: &'a mut R, start: &RealState, meter: &'a Meter<'a>) -> Self {
        Self {
            problem,
            runtime,
            meter,
            bmc: Bmc::tidy(),
            plans: FxHashMap::default(),
            wait_cycles: FxHashMap::default(),
            goal: Goal::State(Lit::FALSE),
            now: start.clone(),
            run: RealRun::of_no_ticks(&start.memory),
            lap: None,
            conflict: None,
            doubt: Doubt::default(),
        }
    }

    /// A run to `goal`, by way of a `path` from the start whose last step meets it.
    pub(super) fn reach(mut self, goal: Goal, path: Vec<Step>) -> Result<Concretized<R::Answers>, Limit> {
        let Err(end) = self.pursue(goal, path);
        self.conclude(end)
    }

    /// A run that goes through a fair `cycle` for ever, after `stem`.
    pub(super) fn lasso(mut self, stem: Vec<Step>, cycle: Vec<Step>) -> Result<Concretized<R::Answers>, Limit> {
        // A timer that is started in one lap may be supposed to run out in the next.
        self.conflict = self.find_conflict(&[&stem[..], &cycle, &cycle].concat())?;
        let head = self.problem.circuit.cube_of(self.problem.discrete(&cycle[0].state));
        let at_head = self.problem.circuit.aig.all(head);
        let Err(mut end) = self.pursue(Goal::State(at_head), [&stem[..], &cycle[..1]].concat());
        if end == Interruption::GoalIsMet {
            let Err(end_of_laps) = self.go_round(cycle);
            end = end_of_laps;
        }
        self.conclude(end)
    }

    /// Bounds that show that a path from the start has no schedule, if so.
    pub(super) fn find_conflict(&mut self, path: &[Step]) -> Result<Option<Vec<Bound>>, Limit> {
        let plan = self.plan_of(path.to_vec());
        Ok(self.schedule(&plan)?.err())
    }

    /// The same, if it has none even though the game could wait anywhere.
    pub(super) fn find_race(&mut self, path: &[Step]) -> Result<Option<Vec<Bound>>, Limit> {
        let circuit = &self.problem.circuit;
        self.meter.spend(path.len() as u64 * evaluation_work(circuit))?;
        let values = Vec::from_iter(path.iter().map(|step| circuit.evaluate(step)));
        let steps = Vec::from_iter(&values);
        let left = self.problem.time_left(&self.now, self.runtime);
        let solve =
            |unit| schedule::solve(circuit, unit, circuit.elapsed(unit), &steps, &left, &vec![true; path.len()]);
        Ok(solve(Unit::Ticks).and(solve(Unit::Milliseconds)).err())
    }

    fn conclude(self, end: Interruption) -> Result<Concretized<R::Answers>, Limit> {
        match (end, self.conflict) {
            (Interruption::GoalIsMet, _) => Ok(Concretized::Real(self.run)),
            (Interruption::Limit(limit), _) => Err(limit),
            (_, Some(bounds)) => Ok(Concretized::Mistimed(bounds, self.doubt)),
            (_, None) => Ok(Concretized::Failed(self.doubt)),
        }
    }

    fn plan_of(&self, path: Vec<Step>) -> Plan<R::Answers> {
        let planned = |step: Step| {
            let values = self.problem.circuit.evaluate(&step);
            let next = self.problem.circuit.state_after(&values);
            PlannedStep { answers: self.runtime.answers(&values), next, values, step }
        };
        path.into_iter().map(planned).collect()
    }

    fn target(&self) -> Lit {
        match self.goal {
            Goal::Acceptance => self.problem.signals.accepts,
            Goal::State(condition) => condition,
        }
    }

    fn plan_to_goal(&self, path: Vec<Step>, query: Query<'_>) -> Result<Plan<R::Answers>, Limit> {
        let mut path = smoothed(&self.problem.circuit, path, query, self.meter)?;
        // The last step only leaves the state that is wanted.
        if let Goal::State(_) = self.goal {
            path.pop();
        }
        Ok(self.plan_of(path))
    }

    fn abstract_state(&self) -> Result<State, Interruption> {
        self.problem.abstract_state(&self.now, self.runtime).ok_or(Interruption::Stuck)
    }

    fn check_goal(&self, state: &State) -> Result<(), Interruption> {
        match self.goal {
            Goal::State(condition) if self.problem.circuit.aig.evaluate(state, &[]).holds(condition) => {
                Err(Interruption::GoalIsMet)
            }
            _ => Ok(()),
        }
    }

    fn pursue(&mut self, goal: Goal, mut path: Vec<Step>) -> Result<std::convert::Infallible, Interruption> {
        self.goal = goal;
        let start = path[0].state.clone();
        self.check_goal(&start)?;
        let query = Query::new(&start, self.problem.circuit.playable_constraint(), self.target());
        let circuit = &self.problem.circuit;
        if !path.iter().all(|step| circuit.evaluate(step).holds(circuit.is_playable)) {
            let Reach::Path(playable) = search::reach(circuit, &mut self.bmc, query, self.meter)? else {
                self.conflict = self.find_conflict(&path)?;
                return Err(Interruption::Stuck);
            };
            path = playable;
        }
        let longest = path.len() + LONGEST_DETOUR;
        let first = self.plan_to_goal(path, query)?;
        match self.schedule(&first)? {
            Ok(schedule) => self.follow(&first, &schedule)?,
            Err(bounds) => self.conflict = Some(bounds),
        }
        let mut seen = FxHashSet::default();
        while seen.insert(self.now.clone()) {
            if seen.len() > if self.conflict.is_some() { MOST_PLANS_AFTER_CONFLICT } else { MOST_PLANS } {
                break;
            }
            self.meter.allow_memory(seen.len() * (1024 + 64 * self.problem.circuit.latches.len()))?;
            let state = self.abstract_state()?;
            self.check_goal(&state)?;
            let plan = self.replan(state, longest)?.ok_or(Interruption::Stuck)?;
            match self.schedule(&plan)? {
                Ok(schedule) => self.follow(&plan, &schedule)?,
                Err(_) => self.make_first_step(&plan[0])?,
            }
        }
        Err(Interruption::Stuck)
    }

    /// A plan in whose first step just those timers run out that really do in a longest tick.
    fn replan(&mut self, state: State, longest: usize) -> Result<Option<Plan<R::Answers>>, Limit> {
        let constraint = self.problem.circuit.playable_constraint();
        let circuit = &self.problem.circuit;
        let left = self.problem.time_left(&self.now, self.runtime);
        let running = Vec::from_iter(circuit.timers.iter().zip(left).filter(|&(_, left)| left > 0));
        let first = running.iter().map(|&(timer, left)| timer.expires.is(left <= circuit.elapsed(timer.unit).1));
        let key = (state, Vec::from_iter(first));
        if let Some(known) = self.plans.get(&key) {
            return Ok(known.clone());
        }
        // A plan that starts a timer anew loses the time that it has waited.
        let preferred = Vec::from_iter(running.iter().map(|(timer, _)| !timer.starts));
        let query = Query { first: &key.1, preferred: &preferred, ..Query::new(&key.0, constraint, self.target()) };
        let path = self.bmc.shortest(circuit, query, longest, self.meter)?;
        let plan = path.map(|path| self.plan_to_goal(path, query)).transpose()?;
        self.plans.insert(key, plan.clone());
        Ok(plan)
    }

    /// Steps that lead from `state` back to it, in which its timers go on and no other starts.
    fn wait_cycle(&mut self, state: &State) -> Result<Option<Plan<R::Answers>>, Limit> {
        let mut unbounded = self.problem.discrete(state).to_vec();
        let circuit = &mut self.problem.circuit;
        let cube = circuit.cube_of(&unbounded);
        unbounded.resize(state.len(), false);
        if let Some(known) = self.wait_cycles.get(&unbounded) {
            return Ok(known.clone());
        }
        let returns = circuit.enters(&cube);
        let mut waits = circuit.playable_constraint();
        for timer in &circuit.timers {
            let is_undisturbed = circuit.aig.ite(timer.runs, timer.goes_on, !timer.starts);
            waits = circuit.aig.and(waits, is_undisturbed);
        }
        let preferred = Vec::from_iter(circuit.progress.iter().map(|&moves| !moves));
        let query = Query { preferred: &preferred, ..Query::new(&unbounded, waits, returns) };
        let cycle = self.bmc.shortest(circuit, query, LONGEST_WAIT_CYCLE, self.meter)?.map(|path| self.plan_of(path));
        self.wait_cycles.insert(unbounded, cycle.clone());
        Ok(cycle)
    }

    /// How to make the steps of a plan from here, or else bounds that show that there is no way.
    #[allow(clippy::type_complexity, reason = "a limit, a conflict or a schedule")]
    fn schedule(&mut self, plan: &Plan<R::Answers>) -> Result<Result<Vec<Scheduled<R::Answers>>, Vec<Bound>>, Limit> {
        let left = self.problem.time_left(&self.now, self.runtime);
        let steps = Vec::from_iter(plan.iter().map(|planned| &planned.values));
        // A conflict that does not rest on where the game can wait gives bounds that hold of more paths.
        let mut may_wait = vec![true; plan.len()];
        loop {
            let circuit = &self.problem.circuit;
            self.meter.spend((plan.len() * circuit.timers.len()) as u64)?;
            let solve = |unit, elapsed| schedule::solve(circuit, unit, elapsed, &steps, &left, &may_wait);
            // The longest ticks make the shortest run.
            let (least, most) = circuit.step_lengths;
            let in_milliseconds =
                solve(Unit::Milliseconds, (most, most)).or_else(|_| solve(Unit::Milliseconds, (least, most)));
            let timings = match (solve(Unit::Ticks, (1, 1)), in_milliseconds) {
                (Ok(ticks), Ok(milliseconds)) => ticks.into_iter().zip(milliseconds),
                (Err(bounds), _) | (_, Err(bounds)) => return Ok(Err(bounds)),
            };
            let mut schedule = Vec::new();
            for (at, (ticks, milliseconds)) in timings.enumerate() {
                let waits = ticks.wait > 0 || milliseconds.wait > 0;
                let wait = if waits { self.wait_cycle(&plan[at].step.state)? } else { None };
                if waits && wait.is_none() {
                    may_wait[at] = false;
                    break;
                }
                schedule.push(Scheduled { wait, ticks, milliseconds });
            }
            if schedule.len() == plan.len() {
                return Ok(Ok(schedule));
            }
        }
    }

    /// Follows a plan until the runtime goes another way.
    fn follow(&mut self, plan: &Plan<R::Answers>, schedule: &[Scheduled<R::Answers>]) -> Result<(), Interruption> {
        match plan.iter().zip(schedule).try_for_each(|(planned, scheduled)| self.make_step(planned, scheduled)) {
            Err(Interruption::Deviated) => Ok(()),
            result => result,
        }
    }

    fn make_step(
        &mut self,
        planned: &PlannedStep<R::Answers>,
        scheduled: &Scheduled<R::Answers>,
    ) -> Result<(), Interruption> {
        if let Some(cycle) = &scheduled.wait {
            self.wait(cycle, scheduled.ticks.wait, scheduled.milliseconds.wait)?;
        }
        let mut answers = self.timed(planned, scheduled.milliseconds.length);
        let started = scheduled.ticks.started.iter().chain(&scheduled.milliseconds.started);
        for &(timer, length) in started.filter(|&&(timer, _)| timer < self.problem.model_timers) {
            self.runtime.set_timer_length(&mut answers, timer, length);
        }
        self.tick(planned, &answers)?;
        self.compare_with(&planned.next)
    }

    /// Makes the first step of a plan that has no schedule. If that changes nothing, it is made until a timer is due.
    fn make_first_step(&mut self, planned: &PlannedStep<R::Answers>) -> Result<(), Interruption> {
        let answers = self.timed(planned, self.problem.circuit.step_lengths.1);
        self.tick(planned, &answers)?;
        if self.problem.discrete(&planned.next) != self.problem.discrete(&planned.step.state) {
            return Ok(());
        }
        let circuit = &self.problem.circuit;
        let running = circuit.timers.iter().zip(self.problem.time_left(&self.now, self.runtime));
        let spare = running.filter_map(|(timer, left)| Some(left.checked_sub(1)? / circuit.elapsed(timer.unit).1));
        match self.repeat(planned, &answers, spare.min().unwrap_or(0).into()) {
            Err(Interruption::Deviated) => Ok(()),
            result => result,
        }
    }

    /// A step's answers for a tick of this length. While no timer counts milliseconds, the step's own length stands.
    fn timed(&self, planned: &PlannedStep<R::Answers>, milliseconds: u32) -> R::Answers {
        let mut answers = planned.answers.clone();
        let mut timers = self.problem.circuit.timers.iter();
        if timers.any(|timer| timer.unit == Unit::Milliseconds && planned.values.holds(timer.runs)) {
            self.runtime.set_tick_length(&mut answers, milliseconds);
        }
        answers
    }

    /// Lets at least so many ticks pass, and as nearly so many milliseconds as they can take.
    fn wait(&mut self, cycle: &Plan<R::Answers>, ticks: u64, milliseconds: u64) -> Result<(), Interruption> {
        let (least, most) = self.problem.circuit.step_lengths;
        let ticks = ticks.max(milliseconds.div_ceil(most.into()));
        let shorter = (milliseconds / ticks) as u32;
        let longer_ticks = milliseconds % ticks;
        let mut steps = cycle.iter().cycle();
        for (count, length) in [(longer_ticks, shorter + 1), (ticks - longer_ticks, shorter)] {
            let length = length.clamp(least, most);
            if let [idle] = &cycle[..] {
                self.repeat(idle, &self.timed(idle, length), count)?;
                continue;
            }
            for planned in steps.by_ref().take(count as usize) {
                self.tick(planned, &self.timed(planned, length))?;
                self.compare_with(&planned.next)?;
            }
        }
        if ticks.is_multiple_of(cycle.len() as u64) { Ok(()) } else { Err(Interruption::Deviated) }
    }

    /// Makes a step that leads back to its own state, `count` times.
    fn repeat(
        &mut self,
        planned: &PlannedStep<R::Answers>,
        answers: &R::Answers,
        mut count: u64,
    ) -> Result<(), Interruption> {
        let mut recent = vec![self.now.clone()];
        while count > 0 {
            self.tick(planned, answers)?;
            self.compare_with(&planned.next)?;
            count -= 1;
            recent.push(self.now.clone());
            if let [first, second, _] = &recent[..] {
                let skipped = self.skip_idle_ticks(first, second, count);
                count -= skipped;
                recent = vec![self.now.clone()];
            }
        }
        Ok(())
    }

    /// Skips up to `most` more ticks like the last two, if those have only counted timers down. Returns how many.
    ///
    /// A tick only asks whether a timer has run out. So the same answers do the same until one is about to. A timer
    /// that has fallen by as much twice has not been set anew, as the same tick would set it to the same length.
    fn skip_idle_ticks(&mut self, first: &RealState, second: &RealState, most: u64) -> u64 {
        let own_timers = self.problem.model_timers;
        let [(first, first_left), (second, second_left), (mut third, mut left)] =
            [first, second, &self.now].map(|real| {
                let mut untimed = RealState { windows: Vec::new(), ..real.clone() };
                let mut left = Vec::from_iter((0..own_timers).map(|timer| self.runtime.time_left(&real.memory, timer)));
                left.extend(&real.windows);
                for timer in 0..own_timers {
                    self.runtime.set_time_left(&mut untimed.memory, timer, 0);
                }
                (untimed, left)
            });
        if first != second || second != third {
            return 0;
        }
        let mut skipped = most;
        for ((&first, &second), &left) in first_left.iter().zip(&second_left).zip(&left) {
            match second.checked_sub(left).filter(|&fall| first.checked_sub(second) == Some(fall)) {
                None => return 0,
                Some(0) => {}
                Some(fall) => skipped = skipped.min((left.saturating_sub(1) / fall).into()),
            }
        }
        for (left, second) in left.iter_mut().zip(second_left) {
            *left -= (u64::from(second - *left) * skipped) as u32;
        }
        third.windows = left.split_off(own_timers);
        for (timer, left) in left.into_iter().enumerate() {
            self.runtime.set_time_left(&mut third.memory, timer, left);
        }
        self.now = third;
        if let Some(last) = self.run.stretches.last_mut() {
            last.ticks += skipped;
            last.end.clone_from(&self.now.memory);
        }
        skipped
    }

    fn tick(&mut self, planned: &PlannedStep<R::Answers>, answers: &R::Answers) -> Result<(), Interruption> {
        self.meter.spend(TICK_WORK * evaluation_work(&self.problem.circuit))?;
        self.meter.allow_memory(self.run.stretches.len() * 16 * self.problem.circuit.inputs.len())?;
        let memory = self.runtime.tick(&self.now.memory, answers).ok_or(Interruption::Stuck)?;
        self.run.stretches.push(Stretch { answers: answers.clone(), ticks: 1, end: memory.clone() });
        if self.doubt.memories.len() < KEPT_MEMORIES {
            self.doubt.memories.push(memory.clone());
        }
        let monitor = &self.problem.monitor;
        let choices = self.problem.monitor_inputs(&planned.step);
        let (mut next, mut signals) = monitor.advance(&self.now, memory, choices, self.runtime);
        // The plan may have had it take a way that the real tick does not allow. It then stays where it is, if it can.
        if !next.monitor.contains(&true) && !signals.holds(monitor.signals.accepts) {
            (next, signals) = monitor.advance(&self.now, next.memory, &vec![false; choices.len()], self.runtime);
        }
        self.now = next;
        match (&mut self.lap, self.goal) {
            (Some(lap), _) if signals.holds(monitor.signals.stays) => lap.push(self.now.memory.clone()),
            (Some(_), _) => return Err(Interruption::Stuck),
            (None, Goal::Acceptance) if signals.holds(monitor.signals.accepts) => return Err(Interruption::GoalIsMet),
            (None, _) => {}
        }
        Ok(())
    }

    /// Ends the plan unless the runtime is in the state that it expects.
    fn compare_with(&mut self, expected: &State) -> Result<(), Interruption> {
        let state = self.abstract_state()?;
        if self.problem.covers(expected, &state) {
            return self.check_goal(expected);
        }
        for latch in (0..self.problem.model_latches).filter(|&latch| state[latch] != expected[latch]) {
            if !self.doubt.latches.contains(&latch) {
                self.doubt.latches.push(latch);
            }
        }
        let is_on_course = self.problem.discrete(&state) == self.problem.discrete(expected);
        if is_on_course { Ok(()) } else { Err(Interruption::Deviated) }
    }

    /// Goes through a cycle until the runtime ends a lap as it has ended an earlier one.
    fn go_round(&mut self, cycle: Vec<Step>) -> Result<std::convert::Infallible, Interruption> {
        self.goal = Goal::State(Lit::FALSE);
        self.lap = Some(Vec::new());
        let cycle = self.plan_of(cycle);
        // By the state that a lap began in, the ticks and the memories that came before it.
        let mut laps = FxHashMap::default();
        let mut ticks = self.run.ticks();
        while laps.len() < MOST_LAPS {
            let memories = self.lap.as_deref().unwrap_or_default();
            if let Some((ticks_before, memories_before)) = laps.insert(self.now.clone(), (ticks, memories.len())) {
                self.run.loop_from = Some(ticks_before);
                let is_fair = self.runtime.is_fair(&memories[memories_before..]);
                return Err(if is_fair { Interruption::GoalIsMet } else { Interruption::Stuck });
            }
            let stretches = self.run.stretches.len();
            match self.schedule(&cycle)? {
                Ok(schedule) => self.follow(&cycle, &schedule)?,
                Err(_) => cycle.iter().try_for_each(|planned| self.tick(planned, &planned.answers))?,
            }
            ticks += self.run.stretches[stretches..].iter().map(|stretch| stretch.ticks).sum::<u64>();
        }
        Err(Interruption::Stuck)
    }
}
