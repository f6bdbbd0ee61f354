//! State machines as components.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use foreknow_runtime::machine::{Agent, Command};

/// An entity that a state machine drives. It dereferences to its [`Agent`], for facts, events and snapshots.
#[derive(Component, Clone, Debug)]
pub struct Mind(pub Agent);

impl Deref for Mind {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.0
    }
}

impl DerefMut for Mind {
    fn deref_mut(&mut self) -> &mut Agent {
        &mut self.0
    }
}

/// Something that a [`Mind`] tells the game to do.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MachineCommand {
    /// Who.
    pub entity: Entity,
    /// What.
    pub command: Command,
}

pub(crate) fn step(mut minds: Query<(Entity, &mut Mind)>, mut commands: MessageWriter<MachineCommand>) {
    for (entity, mut mind) in &mut minds {
        mind.step(|command| _ = commands.write(MachineCommand { entity, command }));
    }
}
