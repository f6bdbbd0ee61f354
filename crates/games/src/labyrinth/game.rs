//! One match, tick by tick.
//!
//! In a tick each runner looks and takes a step. Then the hunter fires if it can; if not, it takes a step and
//! fires if it now can. A shot never misses.

use super::hunter::{HunterController, Perception};
use super::knowledge::Knowledge;
use super::maze::Maze;
use super::rules::{HUNTER_START, LISTEN_EVERY, RELOAD, RUNNERS_START, TIME_LIMIT, in_line_of_fire};
use super::runner::{self, Controller, Intent};
use super::{Hunter, PlayError, Runners};
use crate::world::{Rng, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Inside,
    Escaped,
    Shot,
}

pub(super) struct Runner {
    pub(super) tile: Tile,
    pub(super) fate: Fate,
    pub(super) knowledge: Knowledge,
    /// What it meant by its last step.
    pub(super) intent: Intent,
    controller: Box<dyn Controller>,
}

pub(super) struct Game {
    pub(super) maze: Maze,
    pub(super) tick: u32,
    pub(super) runners: [Runner; 2],
    pub(super) hunter: Tile,
    /// The ticks until the hunter can act again.
    pub(super) reloading: u32,
    hunter_controller: HunterController,
}

impl Game {
    /// The maze depends on the seed alone, so that all kinds of player can be compared on the same ones.
    pub(super) fn new(seed: u64, runners: Runners, hunter: Hunter) -> Result<Self, PlayError> {
        let maze = Maze::new(&mut Rng::new(seed, 0));
        let hunter_controller = HunterController::new(hunter, maze.clone(), Rng::new(seed, 1));
        let runner = |number: usize| {
            let knowledge = Knowledge::new(maze.gates);
            let controller = runner::controller(runners, number, Rng::new(seed, 2 + number as u64), &knowledge)?;
            Ok(Runner { tile: RUNNERS_START, fate: Fate::Inside, knowledge, intent: Intent::default(), controller })
        };
        let runners = [runner(0)?, runner(1)?];
        Ok(Self { maze, tick: 0, runners, hunter: HUNTER_START, reloading: 0, hunter_controller })
    }

    pub(super) fn is_over(&self) -> bool {
        self.tick >= TIME_LIMIT || self.runners.iter().all(|runner| runner.fate != Fate::Inside)
    }

    pub(super) fn step(&mut self) {
        self.step_with(None);
    }

    /// As [`Self::step`], where the hunter's step is `chosen` for it.
    pub(super) fn step_with(&mut self, chosen: Option<Tile>) {
        for runner in self.runners.iter_mut().filter(|runner| runner.fate == Fate::Inside) {
            runner.knowledge.look(&self.maze, runner.tile, self.hunter);
            runner.intent = runner.controller.decide(&runner.knowledge);
            runner.tile = runner.intent.path.first().copied().unwrap_or(runner.tile);
            if self.maze.gates.contains(&runner.tile) {
                runner.fate = Fate::Escaped;
            }
        }
        self.hunter_controller.notice(self.hunter, self.runners.each_ref().map(|runner| self.perception(runner)));
        if self.reloading > 0 {
            self.reloading -= 1;
        } else if !self.fire() {
            self.hunter = chosen.unwrap_or_else(|| self.hunter_controller.step(self.hunter));
            self.fire();
        }
        self.tick += 1;
    }

    /// Where the hunter takes each runner to be.
    pub(super) fn guesses(&self) -> [Option<Tile>; 2] {
        self.hunter_controller.guesses()
    }

    fn perception(&self, runner: &Runner) -> Perception {
        let is_heard = self.tick.is_multiple_of(LISTEN_EVERY);
        match runner.fate {
            Fate::Inside if is_heard || self.maze.grid.in_sight(self.hunter, runner.tile) => {
                Perception::At(runner.tile)
            }
            Fate::Inside => Perception::Nothing,
            Fate::Escaped | Fate::Shot => Perception::Gone,
        }
    }

    /// Shoots the nearest runner in the line of fire, and says whether there was one.
    fn fire(&mut self) -> bool {
        let grid = &self.maze.grid;
        let hunter = self.hunter;
        let inside = self.runners.iter_mut().filter(|runner| runner.fate == Fate::Inside);
        let exposed = inside.filter(|runner| in_line_of_fire(grid, hunter, runner.tile));
        let Some(nearest) = exposed.min_by_key(|runner| runner.tile.steps_to(hunter)) else { return false };
        nearest.fate = Fate::Shot;
        self.reloading = RELOAD;
        true
    }
}
