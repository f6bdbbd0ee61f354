//! State machines as components.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use foreknow_runtime::machine::{Agent, Command, Recorder};

use crate::TickLength;

/// An entity that a state machine drives. It dereferences to its [`Agent`], for facts, events and snapshots.
#[derive(Component, Clone, Debug)]
pub struct MachineAgent(pub Agent);

impl Deref for MachineAgent {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.0
    }
}

impl DerefMut for MachineAgent {
    fn deref_mut(&mut self) -> &mut Agent {
        &mut self.0
    }
}

/// Something that a [`MachineAgent`] tells the game to do.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MachineCommand {
    /// Who.
    pub entity: Entity,
    /// What.
    pub command: Command,
}

/// Records the steps of the [`MachineAgent`] on its entity, for `foreknow why`.
#[derive(Component, Clone, Debug)]
pub struct MachineRecorder(pub Recorder);

pub(crate) fn step(
    mut agents: Query<(Entity, &mut MachineAgent, Option<&mut MachineRecorder>)>,
    length: Option<Res<TickLength>>,
    mut commands: MessageWriter<MachineCommand>,
) {
    for (entity, mut agent, recorder) in &mut agents {
        if let Some(length) = &length {
            agent.set_dt(length.0);
        }
        let act = |command| _ = commands.write(MachineCommand { entity, command });
        match recorder {
            Some(mut recorder) => recorder.0.step(0, &mut agent, act),
            None => agent.step(act),
        }
    }
}
