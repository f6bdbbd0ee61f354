//! FindMe's labyrinth: two runners look for an open gate, and a hunter with a gun looks for them.

mod error;
mod game;
mod hunter;
mod knowledge;
#[allow(missing_docs, reason = "hidden")]
mod manhunt;
mod maze;
mod players;
mod replay;
mod rules;
mod runner;
mod summary;
#[cfg(test)]
mod tests;
mod threat;

use rayon::prelude::*;

pub use error::PlayError;
pub use players::{Hunter, Runners};
pub use summary::Summary;
#[doc(hidden)]
pub use {manhunt::Manhunt, replay::BOARD};

use game::Game;

const MOST_MATCHES: u64 = 100_000;

/// A series of matches to play. By default it is one match, from seed 0, of the default players.
#[derive(Clone, Debug)]
#[must_use]
pub struct Labyrinth {
    seed: u64,
    matches: u64,
    runners: Runners,
    hunter: Hunter,
}

impl Default for Labyrinth {
    fn default() -> Self {
        Self { seed: 0, matches: 1, runners: Runners::default(), hunter: Hunter::default() }
    }
}

impl Labyrinth {
    /// The default series.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed of the first match. Each later match has the next seed, so it can be played again alone.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of matches.
    pub fn matches(self, matches: u64) -> Self {
        Self { matches, ..self }
    }

    /// Sets how the runners decide.
    pub fn runners(self, runners: Runners) -> Self {
        Self { runners, ..self }
    }

    /// Sets how the hunter decides.
    pub fn hunter(self, hunter: Hunter) -> Self {
        Self { hunter, ..self }
    }

    /// Plays the matches on rayon's thread pool. The result is the same for any number of threads.
    ///
    /// # Errors
    /// If the number of matches is not from 1 to 100,000, or memory runs out.
    pub fn play(&self) -> Result<Summary, PlayError> {
        if !(1..=MOST_MATCHES).contains(&self.matches) {
            return Err(PlayError::Matches(self.matches));
        }
        let play = |number| {
            let mut game = Game::new(self.seed.wrapping_add(number), self.runners, self.hunter)?;
            while !game.is_over() {
                game.step();
            }
            Ok(Summary::of(&game))
        };
        (0..self.matches).into_par_iter().map(play).try_reduce(|| Summary::EMPTY, |a, b| Ok(a.merge(b)))
    }

    /// The first match as one HTML page that needs no other file and no network.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn replay(&self) -> Result<String, PlayError> {
        replay::page(self.seed, self.runners, self.hunter)
    }
}
