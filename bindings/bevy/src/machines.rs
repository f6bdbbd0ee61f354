//! State machines as components.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use foreknow_runtime::machine::{Agent, Command};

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

pub(crate) fn step(mut agents: Query<(Entity, &mut MachineAgent)>, mut commands: MessageWriter<MachineCommand>) {
    for (entity, mut agent) in &mut agents {
        agent.step(|command| _ = commands.write(MachineCommand { entity, command }));
    }
}
