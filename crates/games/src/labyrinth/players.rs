//! The kinds of player, and their names on the command line.

use std::fmt;
use std::str::FromStr;

use super::PlayError;

/// How both runners decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Runners {
    /// By model checking, with `foreknow-runtime`.
    #[default]
    Foreknow,
    /// By a flee-and-seek state machine.
    Scripted,
    /// By the shortest way to a gate, heedless of the hunter.
    ShortestPath,
    /// By a random turn at each junction.
    Random,
}

/// How the hunter decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hunter {
    /// Keeps ahead of a runner in the race to its nearest open gate, and hems it in.
    #[default]
    Warden,
    /// Drives a runner into a corner.
    Stalker,
    /// Takes the shortest way to where a runner should be by now.
    Chaser,
}

impl Runners {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Foreknow, Self::Scripted, Self::ShortestPath, Self::Random];

    /// The name that it is parsed from and displayed as.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Foreknow => "foreknow",
            Self::Scripted => "scripted",
            Self::ShortestPath => "shortest-path",
            Self::Random => "random",
        }
    }
}

impl Hunter {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Warden, Self::Stalker, Self::Chaser];

    /// The name that it is parsed from and displayed as.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Warden => "warden",
            Self::Stalker => "stalker",
            Self::Chaser => "chaser",
        }
    }
}

impl FromStr for Runners {
    type Err = PlayError;

    fn from_str(name: &str) -> Result<Self, PlayError> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| PlayError::UnknownRunners(name.into()))
    }
}

impl FromStr for Hunter {
    type Err = PlayError;

    fn from_str(name: &str) -> Result<Self, PlayError> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| PlayError::UnknownHunter(name.into()))
    }
}

impl fmt::Display for Runners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Hunter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
