//! Why matches could not be played.

use std::fmt;

use foreknow_runtime::SetupError;

use super::{Hunter, MOST_MATCHES, Runners};

/// Why matches could not be played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayError {
    /// No kind of [`Runners`] has this name.
    UnknownRunners(String),
    /// No kind of [`Hunter`] has this name.
    UnknownHunter(String),
    /// This number of matches is 0, or more than 100,000.
    Matches(u64),
    /// A runner's solver could not be set up.
    Solver(SetupError),
}

impl fmt::Display for PlayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownRunners(name) => {
                let names: Vec<_> = Runners::ALL.iter().map(|kind| kind.name()).collect();
                write!(f, "`{name}` is not a kind of runners; choose one of {}", names.join(", "))
            }
            Self::UnknownHunter(name) => {
                let names: Vec<_> = Hunter::ALL.iter().map(|kind| kind.name()).collect();
                write!(f, "`{name}` is not a kind of hunter; choose one of {}", names.join(", "))
            }
            Self::Matches(count) => write!(f, "cannot play {count} matches; choose from 1 to {MOST_MATCHES}"),
            Self::Solver(error) => write!(f, "cannot set up a runner: {error}"),
        }
    }
}

impl std::error::Error for PlayError {}
