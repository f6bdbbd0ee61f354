//! What the solver answers.

use core::fmt;

use crate::Goal;

/// Whether a goal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// Proven.
    True,
    /// Disproven.
    False,
    /// Neither, for this reason.
    Unknown(Reason),
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// Not yet: the budget ran out. Ask again and the search resumes.
    Budget,
    /// The solver's [`Capacity`](crate::Capacity) is used up. Only cached answers are given until it is cleared.
    Memory,
    /// The search met a state that the system called [`unloaded`](crate::Successors::unloaded).
    Unloaded,
    /// The goal belongs to another solver.
    ForeignGoal,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Budget => "the budget ran out",
            Self::Memory => "the solver has no room for more states or transitions",
            Self::Unloaded => "the successors of a state are not loaded",
            Self::ForeignGoal => "the goal belongs to another solver",
        })
    }
}

/// A verdict, and what to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision<Action> {
    pub(crate) verdict: Verdict,
    pub(crate) action: Option<Action>,
    pub(crate) then: Goal,
}

impl<Action: Copy> Decision<Action> {
    /// Whether the goal holds.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The action to take, which is a guess if [`is_best_effort`](Self::is_best_effort).
    ///
    /// There is none if the goal is false, already met or purely universal, or if the state is a dead end.
    pub fn action(&self) -> Option<Action> {
        self.action
    }

    /// Whether the action is only the most promising so far, since the verdict is unknown.
    pub fn is_best_effort(&self) -> bool {
        self.action.is_some() && self.verdict != Verdict::True
    }

    /// The goal to ask about after the action. For a nested goal it is the part that is still to do.
    pub fn then(&self) -> Goal {
        self.then
    }
}

/// Why a solver or a goal could not be set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetupError {
    /// The capacity cannot be allocated, or cannot be numbered in 32 bits.
    OutOfMemory,
    /// The system has more than 64 justice constraints.
    TooMuchJustice,
    /// A forcing goal was given for a system with justice constraints.
    ForcingUnderFairness,
    /// A bounded operator looks more than 1,000 steps ahead.
    WindowTooLong,
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfMemory => "there is not enough memory for the solver; give it a smaller capacity",
            Self::TooMuchJustice => "the solver takes at most 64 justice constraints",
            Self::ForcingUnderFairness => "a forcing goal cannot be solved under fairness constraints",
            Self::WindowTooLong => "a bounded operator may look at most 1000 steps ahead; use an unbounded one",
        })
    }
}

impl core::error::Error for SetupError {}
