//! The scripted hunters. They know the maze and which gates are open, and the runners only by sight and sound.
//!
//! All of them keep a guess of where each runner is, go for the nearer, and walk from gate to gate while they have
//! none. They differ in what they count as a good step.

use std::cell::OnceCell;

use super::Hunter;
use super::maze::Maze;
use super::rules::{HUNTER_START, hunter_steps};
use super::threat::Threat;
use crate::world::{Distances, Layer, Rng, Tile};

/// How many steps ahead of its prey the warden wants to be in the race to a gate.
const LEAD: u16 = 2;
/// How many tiles of a prey's room a gate counts for.
const GATE_ROOM: usize = 30;

/// What the hunter can tell of one runner in a tick.
#[derive(Clone, Copy)]
pub(super) enum Perception {
    At(Tile),
    Nothing,
    /// Shot or escaped.
    Gone,
}

pub(super) struct HunterController {
    kind: Hunter,
    maze: Maze,
    rng: Rng,
    /// From each tile, worked out when first needed.
    distances: Layer<OnceCell<Distances>>,
    threats: Layer<OnceCell<Threat>>,
    /// Where it takes each runner to be.
    guesses: [Option<Tile>; 2],
    /// The gate that it walks to while it has no guess.
    post: Option<Tile>,
    came_from: Tile,
    /// Whether it has seen or heard a runner in this tick.
    sensed: bool,
}

impl HunterController {
    pub(super) fn new(kind: Hunter, maze: Maze, rng: Rng) -> Self {
        let distances = maze.grid.layer(OnceCell::new());
        let threats = maze.grid.layer(OnceCell::new());
        Self {
            kind,
            maze,
            rng,
            distances,
            threats,
            guesses: [None; 2],
            post: None,
            came_from: HUNTER_START,
            sensed: false,
        }
    }

    /// Brings its guesses up to date. It is called in every tick, also while reloading.
    pub(super) fn notice(&mut self, here: Tile, perceptions: [Perception; 2]) {
        self.sensed = perceptions.iter().any(|perception| matches!(perception, Perception::At(_)));
        self.guesses = [0, 1].map(|runner| match perceptions[runner] {
            Perception::At(tile) => Some(tile),
            Perception::Nothing => self.guesses[runner].and_then(|guess| self.predict(here, guess)),
            Perception::Gone => None,
        });
    }

    pub(super) fn guesses(&self) -> [Option<Tile>; 2] {
        self.guesses
    }

    /// Where to be in the next tick.
    pub(super) fn step(&mut self, here: Tile) -> Tile {
        if self.post.is_none_or(|post| post == here) {
            self.post = self.rng.pick(self.maze.open_gates().filter(|&gate| gate != here));
        }
        let prey = self.guesses.into_iter().flatten().min_by_key(|&guess| self.steps(here, guess));
        let cost = |next: Tile| match (prey, self.kind) {
            (None, _) => self.post.map_or(0, |post| self.steps(next, post)),
            (Some(prey), Hunter::Chaser) => self.steps(next, prey),
            (Some(prey), Hunter::Stalker) => self.room(next, prey) + 5 * self.steps(next, prey),
            (Some(prey), Hunter::Warden) => {
                100 * self.lag(next, prey) + self.ground(next, prey) + self.room(next, prey)
            }
        };
        let next = hunter_steps(&self.maze.grid, here, self.came_from, self.sensed).min_by_key(|&next| cost(next));
        self.came_from = here;
        next.unwrap_or(here)
    }

    /// A runner that is not in sight has probably gone on toward its nearest open gate, by a way that is not.
    fn predict(&self, here: Tile, guess: Tile) -> Option<Tile> {
        let grid = &self.maze.grid;
        let out = self.to(self.nearest_gate(guess));
        let hidden = grid.moves(guess).filter(|&tile| !grid.in_sight(here, tile));
        hidden.min_by_key(|&tile| out.at(tile)).filter(|&tile| out.at(tile) > 0)
    }

    /// How many steps a hunter on `place` is short of its lead in the race to the prey's nearest open gate.
    fn lag(&self, place: Tile, prey: Tile) -> usize {
        let out = self.to(self.nearest_gate(prey));
        (out.at(place) + LEAD).saturating_sub(out.at(prey)).into()
    }

    /// How many tiles the prey is nearer to than a hunter on `place` is.
    fn ground(&self, place: Tile, prey: Tile) -> usize {
        let hunter = self.to(place);
        let runner = self.to(prey);
        self.maze.grid.floors().filter(|&tile| runner.at(tile) < hunter.at(tile)).count()
    }

    /// How many tiles the prey can get to before a hunter on `place` can fire on them.
    fn room(&self, place: Tile, prey: Tile) -> usize {
        let grid = &self.maze.grid;
        let threat = self.threats[place].get_or_init(|| Threat::new(grid, place));
        let run = self.to(prey);
        let mut met = grid.layer(false);
        let mut pending = vec![prey];
        let mut room = 0;
        while let Some(tile) = pending.pop() {
            for next in grid.neighbours(tile) {
                if !met[next] && run.at(next) <= threat.fire[next] {
                    met[next] = true;
                    room += if self.maze.gates.contains(&next) { GATE_ROOM } else { 1 };
                    pending.push(next);
                }
            }
        }
        room
    }

    fn steps(&self, from: Tile, to: Tile) -> usize {
        self.to(to).at(from).into()
    }

    fn nearest_gate(&self, tile: Tile) -> Tile {
        self.maze.open_gates().min_by_key(|&gate| self.to(gate).at(tile)).unwrap_or(tile)
    }

    fn to(&self, tile: Tile) -> &Distances {
        self.distances[tile].get_or_init(|| Distances::new(&self.maze.grid, [tile]))
    }
}
