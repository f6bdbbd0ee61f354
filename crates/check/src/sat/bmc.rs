//! Bounded model checking (Biere, Cimatti, Clarke and Zhu): the paths of one length, from any state that is given.

use super::aig::Lit;
use super::circuit::{Circuit, Owner, State, Step};
use super::solver::{Frame, SatLit, Solver};
use crate::Limit;
use crate::meter::Meter;

/// A solution gives a value to every frame, so an unrolling that has grown longer than this is not kept for short paths.
const LONGEST_KEPT: usize = 4;

/// What a path must be.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub(super) start: &'a State,
    /// Of each step.
    pub(super) constraint: Lit,
    /// Of the last step.
    pub(super) target: Lit,
    /// Of the first step.
    pub(super) first: &'a [Lit],
    /// What each step should meet if it can.
    pub(super) preferred: &'a [Lit],
}

impl<'a> Query<'a> {
    pub(super) fn new(start: &'a State, constraint: Lit, target: Lit) -> Self {
        Self { start, constraint, target, first: &[], preferred: &[] }
    }
}

pub(super) enum Attempt {
    Path(Vec<Step>),
    NoPath,
    Unfinished,
}

pub(super) struct Bmc {
    solver: Solver,
    frames: Vec<Frame>,
    /// Whether a path should be one that is easy to read and to play.
    tidies: bool,
}

impl Bmc {
    pub(super) fn new() -> Self {
        Self { solver: Solver::new(), frames: Vec::new(), tidies: false }
    }

    /// One whose paths give the game's inputs their first values where they can, and change them seldom.
    pub(super) fn tidy() -> Self {
        Self { tidies: true, ..Self::new() }
    }

    pub(super) fn is_tidy(&self) -> bool {
        self.tidies
    }

    /// A shortest path of at most `most` steps.
    pub(super) fn shortest(
        &mut self,
        circuit: &Circuit,
        query: Query<'_>,
        most: usize,
        meter: &Meter<'_>,
    ) -> Result<Option<Vec<Step>>, Limit> {
        for length in 1..=most {
            if let Attempt::Path(path) = self.path(circuit, query, length, u64::MAX, meter)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Looks for a path of just `length` steps, with about so much work.
    pub(super) fn path(
        &mut self,
        circuit: &Circuit,
        query: Query<'_>,
        length: usize,
        most_work: u64,
        meter: &Meter<'_>,
    ) -> Result<Attempt, Limit> {
        if self.frames.len() > LONGEST_KEPT.max(4 * length) {
            *self = Self { tidies: self.tidies, ..Self::new() };
        }
        while self.frames.len() < length {
            self.frames.push(self.solver.add_frame(self.frames.last().copied()));
        }
        let Self { solver, frames, .. } = self;
        let frames = &frames[..length];
        let mut assumptions = solver.encode_all(circuit, frames[0], &circuit.cube_of(query.start));
        assumptions.extend(solver.encode_all(circuit, frames[0], query.first));
        assumptions.extend(frames.iter().map(|&frame| solver.encode(circuit, frame, query.constraint)));
        assumptions.push(solver.encode(circuit, frames[length - 1], query.target));
        match solver.solve_within(&assumptions, most_work, meter)? {
            Some(true) => {}
            Some(false) => return Ok(Attempt::NoPath),
            None => return Ok(Attempt::Unfinished),
        }
        let mut preferred: Vec<SatLit> = Vec::new();
        for &frame in frames {
            preferred.extend(solver.encode_all(circuit, frame, query.preferred));
        }
        if self.tidies {
            let defaults = circuit.literals_of(&vec![false; circuit.inputs.len()], Owner::Game);
            preferred.extend(frames.iter().flat_map(|&frame| solver.used(frame, defaults.iter().copied())));
        }
        if !preferred.is_empty() {
            solver.solve_preferring(&assumptions, preferred, meter)?;
        }
        Ok(Attempt::Path(circuit.run(query.start, frames.iter().map(|&frame| solver.step(circuit, frame).inputs))))
    }
}
