//! IC3 (Bradley), in the form of Een, Mishchenko and Brayton: a path to a target, or an inductive invariant that excludes it.
//!
//! Level `i` holds the cubes that no path of up to `i` steps ends in. They do not depend on the target, so one instance
//! answers many targets, each sooner than the last.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::aig::Lit;
use super::circuit::{Circuit, Cube, State, Step};
use super::solver::{Frame, SatLit, Solver, evaluation_work};
use crate::Limit;
use crate::meter::Meter;

/// Each query leaves a dead variable in the solver, which is built anew after so many.
const MOST_DEAD_VARIABLES: usize = 2_000;
/// Generalising a cube ends once so many literals in a row have turned out to be needed.
const MOST_FAILED_DROPS: usize = 8;

pub(super) enum Reach {
    /// Its last step meets the target.
    Path(Vec<Step>),
    /// Outside these cubes lies the start. From there, within the circuit's invariants, no step leads into one or meets
    /// the target.
    Never(Vec<Cube>),
}

/// States that lead to the target.
struct Obligation {
    cube: Cube,
    /// With these, each of them steps into the cube of the next obligation, or meets the target if there is none.
    inputs: Vec<bool>,
    next: Option<usize>,
}

enum Induction {
    /// No step leads into this part of the cube, and it lacks the start.
    Holds(Cube),
    Fails,
}

pub(super) struct Ic3 {
    start: State,
    constraint: Lit,
    /// By level, the cubes that are blocked there and not at the next. Level 0 is the start, and has none.
    levels: Vec<Vec<Cube>>,
    /// Those that are blocked at every level.
    unreachable: Vec<Cube>,
    solver: Solver,
    frame: Frame,
    /// By level, what turns on its cubes and those of the higher levels.
    switches: Vec<SatLit>,
    dead_variables: usize,
    /// Whether some query has been hard, as few are.
    is_hard: bool,
    /// By latch, how often it has been in a blocked cube.
    activity: Vec<u32>,
}

fn is_subset(part: &[Lit], whole: &[Lit]) -> bool {
    part.len() <= whole.len() && part.iter().all(|lit| whole.binary_search(lit).is_ok())
}

impl Ic3 {
    pub(super) fn new(circuit: &Circuit, start: State, constraint: Lit) -> Self {
        let mut solver = Solver::new();
        let frame = solver.add_frame(None);
        Self {
            start,
            constraint,
            levels: vec![Vec::new(); 2],
            unreachable: Vec::new(),
            solver,
            frame,
            switches: Vec::new(),
            // The clauses are added with the first query, which may never come.
            dead_variables: MOST_DEAD_VARIABLES,
            is_hard: false,
            activity: vec![0; circuit.latches.len()],
        }
    }

    pub(super) fn reach(&mut self, circuit: &Circuit, target: Lit, meter: &Meter<'_>) -> Result<Reach, Limit> {
        loop {
            if let Some(reach) = self.advance(circuit, target, meter)? {
                return Ok(reach);
            }
        }
    }

    /// Looks one level further.
    pub(super) fn advance(
        &mut self,
        circuit: &Circuit,
        target: Lit,
        meter: &Meter<'_>,
    ) -> Result<Option<Reach>, Limit> {
        if !self.is_met(circuit, target, None, meter)? {
            return self.certified(circuit, target, meter).map(Some);
        }
        while self.is_met(circuit, target, Some(self.levels.len() - 1), meter)? {
            let last = self.obligation(circuit, vec![target], None, meter)?;
            if let Some(path) = self.block(circuit, last, meter)? {
                return Ok(Some(Reach::Path(path)));
            }
        }
        self.levels.push(Vec::new());
        self.add_switch();
        if self.propagate(circuit, meter)? { self.certified(circuit, target, meter).map(Some) } else { Ok(None) }
    }

    /// `None` the first time that a query turns out to be hard. It must then be put again, to a solver that is fit for that.
    fn solve(&mut self, assumptions: &[SatLit], meter: &Meter<'_>) -> Result<Option<bool>, Limit> {
        let answer = self.solver.solve_within(assumptions, if self.is_hard { u64::MAX } else { 0 }, meter)?;
        if answer.is_none() {
            self.is_hard = true;
            self.dead_variables = MOST_DEAD_VARIABLES;
        }
        Ok(answer)
    }

    /// Whether a step meets `target`, from a state of this level or else from any that may be reachable.
    fn is_met(
        &mut self,
        circuit: &Circuit,
        target: Lit,
        level: Option<usize>,
        meter: &Meter<'_>,
    ) -> Result<bool, Limit> {
        self.refresh(circuit);
        let mut assumptions = Vec::from_iter(level.map(|level| self.switches[level]));
        assumptions.push(self.solver.encode(circuit, self.frame, target));
        self.solve(&assumptions, meter)?.map_or_else(|| self.is_met(circuit, target, level, meter), Ok)
    }

    fn refresh(&mut self, circuit: &Circuit) {
        if self.dead_variables < MOST_DEAD_VARIABLES {
            return;
        }
        self.dead_variables = 0;
        (self.solver, self.frame) = Solver::for_step(circuit);
        self.solver.branches_on_gates = self.is_hard;
        self.solver.assert(circuit, self.frame, self.constraint);
        self.switches.clear();
        for _ in 0..self.levels.len() {
            self.add_switch();
        }
        for lit in circuit.cube_of(&self.start) {
            let holds = self.solver.encode(circuit, self.frame, lit);
            self.solver.add_clause([!self.switches[0], holds]);
        }
        for (level, cubes) in self.levels.clone().iter().enumerate() {
            for cube in cubes {
                self.exclude(circuit, cube, Some(self.switches[level]));
            }
        }
        for cube in &self.unreachable.clone() {
            self.exclude(circuit, cube, None);
        }
    }

    fn add_switch(&mut self) {
        let switch = self.solver.fresh();
        if let Some(&lower) = self.switches.last() {
            self.solver.add_clause([!lower, switch]);
        }
        self.switches.push(switch);
    }

    fn exclude(&mut self, circuit: &Circuit, cube: &[Lit], switch: Option<SatLit>) {
        let literals = self.solver.encode_all(circuit, self.frame, cube);
        self.solver.add_clause(literals.into_iter().chain(switch).map(|lit| !lit));
    }

    /// The states that meet `goals` with the inputs of the solver's last solution, as its own state does.
    fn obligation(
        &self,
        circuit: &Circuit,
        mut goals: Vec<Lit>,
        next: Option<usize>,
        meter: &Meter<'_>,
    ) -> Result<Obligation, Limit> {
        meter.spend(2 * evaluation_work(circuit))?;
        let step = self.solver.step(circuit, self.frame);
        goals.push(self.constraint);
        Ok(Obligation { cube: circuit.aig.justify(&circuit.evaluate(&step), goals), inputs: step.inputs, next })
    }

    /// Whether a step leads into `cube` from a state outside it, of the level below. The cube must lack the start.
    fn induction(
        &mut self,
        circuit: &Circuit,
        cube: &[Lit],
        level: usize,
        meter: &Meter<'_>,
    ) -> Result<Induction, Limit> {
        self.refresh(circuit);
        self.dead_variables += 1;
        let is_outside = self.solver.fresh();
        self.exclude(circuit, cube, Some(is_outside));
        // The core is likely to be among the first assumptions.
        let mut ordered = cube.to_vec();
        ordered.sort_by_key(|&lit| Reverse(self.activity[circuit.number_of(lit)]));
        let next = Vec::from_iter(ordered.iter().map(|&lit| circuit.next_of(lit)));
        let next = self.solver.encode_all(circuit, self.frame, &next);
        let Some(fails) = self.solve(&[&[self.switches[level - 1], is_outside], &next[..]].concat(), meter)? else {
            return self.induction(circuit, cube, level, meter);
        };
        let needed = ordered.iter().zip(next).filter(|&(_, next)| !fails && self.solver.is_in_core(next));
        let mut core = Vec::from_iter(needed.map(|(&lit, _)| lit));
        self.solver.add_clause([!is_outside]);
        if fails {
            return Ok(Induction::Fails);
        }
        if circuit.contains(&core, &self.start) {
            core.extend(ordered.into_iter().find(|&lit| !circuit.contains(&[lit], &self.start)));
        }
        core.sort_unstable();
        Ok(Induction::Holds(core))
    }

    /// Blocks `last` at the highest level, or finds a path through it.
    fn block(&mut self, circuit: &Circuit, last: Obligation, meter: &Meter<'_>) -> Result<Option<Vec<Step>>, Limit> {
        let top = self.levels.len() - 1;
        let mut obligations = vec![last];
        // The lowest level first, and within that the latest obligation.
        let mut queue = BinaryHeap::from([(Reverse(top), 0)]);
        while let Some((Reverse(level), number)) = queue.pop() {
            let cube = obligations[number].cube.clone();
            if circuit.contains(&cube, &self.start) {
                let chain = std::iter::successors(Some(number), |&number| obligations[number].next);
                return Ok(Some(circuit.run(&self.start, chain.map(|number| obligations[number].inputs.clone()))));
            }
            let blocks = |level: &usize| self.levels[*level].iter().any(|blocked| is_subset(blocked, &cube));
            let blocked_at = match (level..=top).rev().find(blocks) {
                Some(level) => level,
                None => match self.induction(circuit, &cube, level, meter)? {
                    Induction::Holds(core) => self.learn(circuit, core, level, meter)?,
                    Induction::Fails => {
                        let goals = cube.iter().map(|&lit| circuit.next_of(lit)).collect();
                        obligations.push(self.obligation(circuit, goals, Some(number), meter)?);
                        meter.allow_memory(obligations.len() * (circuit.inputs.len() + 4 * cube.len()))?;
                        queue.extend([(Reverse(level), number), (Reverse(level - 1), obligations.len() - 1)]);
                        continue;
                    }
                },
            };
            // It still leads to the target, so trying it further out finds paths that are longer than the levels are many.
            if blocked_at < top {
                queue.push((Reverse(blocked_at + 1), number));
            }
        }
        Ok(None)
    }

    /// Generalises a cube that is blocked at `level`, and blocks it as high as it can. Returns that level.
    fn learn(
        &mut self,
        circuit: &Circuit,
        mut cube: Cube,
        mut level: usize,
        meter: &Meter<'_>,
    ) -> Result<usize, Limit> {
        let mut untried = cube.clone();
        untried.sort_by_key(|&lit| self.activity[circuit.number_of(lit)]);
        let mut failed_drops = 0;
        for dropped in untried {
            let smaller = Vec::from_iter(cube.iter().copied().filter(|&lit| lit != dropped));
            if smaller.len() == cube.len() || circuit.contains(&smaller, &self.start) {
                continue;
            }
            match self.induction(circuit, &smaller, level, meter)? {
                Induction::Holds(core) => (cube, failed_drops) = (core, 0),
                Induction::Fails if failed_drops == MOST_FAILED_DROPS => break,
                Induction::Fails => failed_drops += 1,
            }
        }
        while level + 1 < self.levels.len()
            && let Induction::Holds(core) = self.induction(circuit, &cube, level + 1, meter)?
        {
            cube = core;
            level += 1;
        }
        for &lit in &cube {
            self.activity[circuit.number_of(lit)] += 1;
        }
        self.add_blocked(circuit, cube, level);
        Ok(level)
    }

    fn add_blocked(&mut self, circuit: &Circuit, cube: Cube, level: usize) {
        for cubes in &mut self.levels[1..=level] {
            cubes.retain(|known| !is_subset(&cube, known));
        }
        self.exclude(circuit, &cube, Some(self.switches[level]));
        self.levels[level].push(cube);
    }

    /// Moves cubes up. Says whether a level has become equal to the next, which makes it an inductive invariant.
    fn propagate(&mut self, circuit: &Circuit, meter: &Meter<'_>) -> Result<bool, Limit> {
        for level in 1..self.levels.len() - 1 {
            for cube in self.levels[level].clone() {
                if self.levels[level].contains(&cube)
                    && let Induction::Holds(core) = self.induction(circuit, &cube, level + 1, meter)?
                {
                    self.add_blocked(circuit, core, level + 1);
                }
            }
            if self.levels[level].is_empty() {
                self.unreachable.extend(self.levels.drain(level + 1..).flatten());
                self.dead_variables = MOST_DEAD_VARIABLES;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The proof, once another solver has checked it. A wrong one would be a wrong verdict, so it counts as no answer.
    fn certified(&self, circuit: &Circuit, target: Lit, meter: &Meter<'_>) -> Result<Reach, Limit> {
        let (mut solver, frame) = Solver::for_step(circuit);
        solver.assert(circuit, frame, self.constraint);
        let mut failures = vec![solver.encode(circuit, frame, target)];
        for cube in &self.unreachable {
            let literals = solver.encode_all(circuit, frame, cube);
            solver.add_clause(literals.into_iter().map(|lit| !lit));
            let enters = solver.fresh();
            for &lit in cube {
                let next = solver.encode(circuit, frame, circuit.next_of(lit));
                solver.add_clause([!enters, next]);
            }
            failures.push(enters);
        }
        solver.add_clause(failures);
        let start = circuit.aig.evaluate(&self.start, &[]);
        let has_start = circuit.invariants.iter().all(|&invariant| start.holds(invariant))
            && !self.unreachable.iter().any(|cube| circuit.contains(cube, &self.start));
        let is_inductive = !solver.solve(&[], meter)?;
        debug_assert!(is_inductive, "IC3 has found an invariant that is none");
        if has_start && is_inductive { Ok(Reach::Never(self.unreachable.clone())) } else { Err(Limit::Unsupported) }
    }
}
