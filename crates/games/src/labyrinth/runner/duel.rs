//! The runner against the hunter as a [`System`]: the runner picks a step, and the hunter any reply.
//!
//! It assumes nothing about how the hunter thinks, and even lets it stop or turn at will. So what the runner can
//! force here it can force against any hunter, provided that its map is right.

use std::cmp::Reverse;

use foreknow_runtime::{Atom, Successors, System};

use crate::labyrinth::knowledge::Knowledge;
use crate::labyrinth::rules::in_line_of_fire;
use crate::world::{Distances, Grid, Tile};

pub(super) const ALIVE: Atom = Atom::new(0);
pub(super) const ESCAPED: Atom = Atom::new(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Position {
    RunnerToMove {
        runner: Tile,
        hunter: Tile,
    },
    /// The runner has made its step. This is how one asks about a step before taking it.
    HunterToMove {
        runner: Tile,
        hunter: Tile,
    },
    Shot,
    Escaped,
}

/// The solver tries actions in their order. Waiting leads to the fewest new states, and after that a step away from
/// the hunter is the likeliest to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    moves: bool,
    gap: Reverse<u16>,
    pub(super) to: Tile,
}

impl Step {
    fn new(from: Tile, to: Tile, hunter: Tile) -> Self {
        Self { moves: to != from, gap: Reverse(to.steps_to(hunter)), to }
    }
}

pub(super) struct Duel {
    map: Grid,
    exits: Vec<Tile>,
    /// If set, the runner only takes steps that lead downhill in this.
    course: Option<Distances>,
}

impl Duel {
    /// A duel in which the runner may go anywhere, or wait.
    pub(super) fn free(knowledge: &Knowledge) -> Self {
        Self { map: knowledge.map.clone(), exits: knowledge.exits().collect(), course: None }
    }

    /// A duel in which the runner runs straight for the nearest open gate. It has far fewer states.
    pub(super) fn dash(knowledge: &Knowledge) -> Self {
        Self { course: Some(Distances::new(&knowledge.map, knowledge.exits())), ..Self::free(knowledge) }
    }

    /// The steps that a dash from `tile` takes.
    pub(super) fn steps_left(&self, tile: Tile) -> u16 {
        self.course.as_ref().map_or(0, |course| course.at(tile))
    }

    fn add_replies(&self, step: Step, hunter: Tile, out: &mut Successors<'_, Position, Step>) {
        let runner = step.to;
        if self.exits.contains(&runner) {
            out.add(step, Position::Escaped);
        } else if self.map.moves(hunter).any(|hunter| in_line_of_fire(&self.map, hunter, runner)) {
            // The hunter's other replies cannot matter.
            out.add(step, Position::Shot);
        } else {
            for hunter in self.map.moves(hunter) {
                out.add(step, Position::RunnerToMove { runner, hunter });
            }
        }
    }
}

impl System for Duel {
    type State = Position;
    type Action = Step;

    fn successors(&mut self, position: &Position, out: &mut Successors<'_, Position, Step>) {
        match *position {
            Position::RunnerToMove { runner, hunter } => {
                let mut steps = [None; 5];
                for (slot, to) in steps.iter_mut().zip(self.map.moves(runner)) {
                    let is_on_course = self.course.as_ref().is_none_or(|course| course.at(to) < course.at(runner));
                    *slot = is_on_course.then(|| Step::new(runner, to, hunter));
                }
                steps.sort_unstable();
                for step in steps.into_iter().flatten() {
                    self.add_replies(step, hunter, out);
                }
            }
            Position::HunterToMove { runner, hunter } => {
                self.add_replies(Step::new(runner, runner, hunter), hunter, out)
            }
            Position::Shot | Position::Escaped => {}
        }
    }

    fn holds(&mut self, position: &Position, atom: Atom) -> bool {
        if atom == ALIVE { *position != Position::Shot } else { *position == Position::Escaped }
    }

    fn estimate(&mut self, position: &Position, atom: Atom) -> u32 {
        match *position {
            Position::RunnerToMove { runner, .. } if atom == ESCAPED => self.steps_left(runner).into(),
            _ => 0,
        }
    }
}
