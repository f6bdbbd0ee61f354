//! The zombie game of EvolvingBehavior. Each zombie runs a behaviour tree, and stand-in humans run from them.
//!
//! Lengths are in centimetres. `docs/zombies.md` lists the leaves, the facts and the measures.

mod human;
mod leaves;
mod map;
mod measures;
mod replay;
mod routes;
mod simulation;
mod tasks;
#[cfg(test)]
mod tests;
mod vector;
mod zombie;

use foreknow_evolve::{Arena, ArenaError, Measures, Trial};

pub use map::Map;
use simulation::Simulation;

const TICKS_PER_SECOND: u32 = 10;
/// In seconds.
const TICK: f32 = 1.0 / TICKS_PER_SECOND as f32;
#[doc(hidden)]
pub const MOST_HUMANS: usize = 1000;
#[doc(hidden)]
pub const MOST_SECONDS: usize = 3600;

const fn ticks(seconds: f32) -> u32 {
    (seconds * TICKS_PER_SECOND as f32 + 0.5) as u32
}

/// The game, as an [`Arena`]. A trial has as many zombies as it has agents.
#[derive(Clone, Debug)]
pub struct Zombies {
    map: Map,
    humans: usize,
    seconds: usize,
}

impl Default for Zombies {
    fn default() -> Self {
        Self { map: Map::Medium, humans: 6, seconds: 90 }
    }
}

impl Zombies {
    /// The medium map, with 6 humans, for 90 s.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plays on this map.
    pub fn map(self, map: Map) -> Self {
        Self { map, ..self }
    }

    /// Has this many humans, up to 1,000.
    pub fn humans(self, humans: usize) -> Self {
        Self { humans: humans.min(MOST_HUMANS), ..self }
    }

    /// Plays for this long in the game's time, up to an hour.
    pub fn seconds(self, seconds: usize) -> Self {
        Self { seconds: seconds.min(MOST_SECONDS), ..self }
    }

    fn simulation(&self, trial: &Trial) -> Result<Simulation, String> {
        Simulation::new(self.map.terrain(), self.humans, trial)
    }
}

impl Arena for Zombies {
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
        let mut simulation = self.simulation(trial)?;
        for _ in 0..self.seconds as u32 * TICKS_PER_SECOND {
            simulation.step();
        }
        Ok(simulation.zombies.iter().map(|zombie| zombie.stats.measures()).collect())
    }

    fn measures(&self) -> Option<Vec<String>> {
        Some(measures::MEASURES.map(String::from).to_vec())
    }

    fn replay(&self, trial: &Trial) -> Option<String> {
        self.simulation(trial).ok().map(|simulation| replay::page(simulation, self, trial.seed()))
    }
}
