//! What an NPC should do in each state, to meet a forcing goal whatever the world does.

use std::fmt;

use crate::{Action, State};

/// An action for every state that can come about while following it.
///
/// There is none where nothing is left to do, or at a dead end. Its `Display` form is one line for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub(crate) reactions: Vec<Reaction>,
    pub(crate) has_stages: bool,
    pub(crate) has_ids: bool,
}

/// One line of a [`Policy`].
#[derive(Clone, Debug, PartialEq)]
pub struct Reaction {
    pub(crate) state: State,
    pub(crate) stage: usize,
    pub(crate) action: Action,
    pub(crate) then: usize,
}

impl Policy {
    /// Breadth first from each initial state.
    pub fn reactions(&self) -> &[Reaction] {
        &self.reactions
    }

    /// Whether the goal is nested or bounded, so that the action depends on the stage as well as the state.
    pub fn has_stages(&self) -> bool {
        self.has_stages
    }

    /// Whether a FindMe state's id alone tells the action.
    #[doc(hidden)]
    pub fn is_by_id(&self) -> bool {
        self.has_ids && !self.has_stages
    }
}

impl Reaction {
    /// Where it applies.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The part of the goal that is still to do there. An NPC starts at stage 0.
    pub fn stage(&self) -> usize {
        self.stage
    }

    /// What to do.
    pub fn action(&self) -> &Action {
        &self.action
    }

    /// The stage after the action.
    pub fn then(&self) -> usize {
        self.then
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Reaction { state, stage, action, then } in &self.reactions {
            if self.has_stages {
                write!(f, "stage {stage}, ")?;
            }
            write!(f, "{state}: [{action}]")?;
            if self.has_stages && then != stage {
                write!(f, ", then stage {then}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
