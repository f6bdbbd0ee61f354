//! Kim, Jeong, Hur and Kim's virtual ocean, in which one state machine drives every fish.

mod bindings;
mod fish;
mod replay;
mod sea;

use std::fmt;

use foreknow_runtime::machine::Machine;

use bindings::Bindings;
use sea::{Sea, TICKS_PER_SECOND};

const MOST_FISH: usize = 1_000_000;
const MOST_SECONDS: u32 = 86_400;

/// An ocean to play. By default it starts with 120 fish and lasts 60 seconds, from seed 0.
#[derive(Clone, Debug)]
#[must_use]
pub struct Ocean {
    bindings: Bindings,
    seed: u64,
    fish: usize,
    seconds: u32,
}

/// What the fish did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Fish alive at the end.
    pub alive: u64,
    /// Times that one swam off at its top speed.
    pub flights: u64,
    /// Times that one hid.
    pub hidings: u64,
    /// Times that one changed colour.
    pub colour_changes: u64,
    /// Times that one courted another.
    pub courtships: u64,
    /// Fish born.
    pub births: u64,
    /// Times that one grew by a grade.
    pub growths: u64,
    /// Fish that died of old age.
    pub deaths: u64,
    /// For each species, the lowest and the highest depth grade that any of it was seen at. Grade 5 is the surface.
    pub depths: std::collections::BTreeMap<String, (u8, u8)>,
}

/// Why an ocean cannot be played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OceanError {
    /// The machine does not fit the game, for this reason.
    Machine(String),
    /// This number of fish is 0, or more than a million.
    Fish(usize),
    /// This number of seconds is 0, or more than a day.
    Seconds(u32),
}

impl fmt::Display for OceanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Machine(reason) => write!(f, "this machine cannot drive a fish: {reason}"),
            Self::Fish(count) => write!(f, "cannot start with {count} fish; choose from 1 to {MOST_FISH}"),
            Self::Seconds(count) => write!(f, "cannot play for {count} seconds; choose from 1 to {MOST_SECONDS}"),
        }
    }
}

impl std::error::Error for OceanError {}

impl Ocean {
    /// An ocean that is stocked with copies of the NPCs of `machine`'s roster, in turn.
    ///
    /// # Errors
    /// If the machine has no roster, lacks an attribute that the game needs, or has a fact or a command that the game
    /// does not know.
    pub fn new(machine: &Machine) -> Result<Self, OceanError> {
        Ok(Self { bindings: Bindings::new(machine).map_err(OceanError::Machine)?, seed: 0, fish: 120, seconds: 60 })
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of fish at the start. The ocean is as wide as gives each the same room.
    pub fn fish(self, fish: usize) -> Self {
        Self { fish, ..self }
    }

    /// Sets how long it lasts, in seconds of the game.
    pub fn seconds(self, seconds: u32) -> Self {
        Self { seconds, ..self }
    }

    fn sea(&self) -> Result<Sea<'_>, OceanError> {
        if !(1..=MOST_FISH).contains(&self.fish) {
            return Err(OceanError::Fish(self.fish));
        }
        if !(1..=MOST_SECONDS).contains(&self.seconds) {
            return Err(OceanError::Seconds(self.seconds));
        }
        Ok(Sea::new(&self.bindings, self.fish, self.seed))
    }

    /// Plays it on one thread.
    ///
    /// # Errors
    /// If the number of fish or of seconds is out of range.
    pub fn play(&self) -> Result<Census, OceanError> {
        let mut sea = self.sea()?;
        for _ in 0..self.seconds * TICKS_PER_SECOND {
            sea.step();
        }
        Ok(sea.census())
    }

    /// Its first 60 metres and five minutes, as one HTML page that needs no other file and no network.
    ///
    /// # Errors
    /// As for [`Self::play`].
    pub fn replay(&self) -> Result<String, OceanError> {
        Ok(replay::page(self.sea()?, self.seed, self.seconds))
    }
}
