#![doc = include_str!("../README.md")]

mod domains;
mod goals;
mod machines;
mod trees;

use bevy_app::{App, Plugin, Update};
use bevy_ecs::intern::Interned;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;

pub use domains::{DomainAgent, DomainId, Domains};
pub use foreknow_runtime as runtime;
pub use goals::{BakedIntent, FrameBudget, Intent, Planner, PlannerPlugin};
pub use machines::{MachineAgent, MachineAgent as Mind, MachineCommand, MachineRecorder};
pub use trees::{Alarm, Brain, LeafCommand, TickFault, TreeId, Trees};
#[cfg(feature = "tools")]
pub use {foreknow_check as check, foreknow_evolve as evolve, foreknow_model as model};

/// When the NPCs think. Set facts before it, and read commands after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Think;

/// Ticks each [`Brain`], steps each [`MachineAgent`], and answers each [`DomainAgent`] and [`BakedIntent`], whenever its
/// schedule runs.
#[derive(Debug)]
pub struct ForeknowPlugin {
    schedule: Interned<dyn ScheduleLabel>,
}

impl Default for ForeknowPlugin {
    fn default() -> Self {
        Self::in_schedule(Update)
    }
}

impl ForeknowPlugin {
    /// Thinks in another schedule than `Update`, such as `FixedUpdate`.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

/// How long the next tick is, for the trees and machines that have `dt`. Set it to `Time::delta` before [`Think`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TickLength(pub std::time::Duration);

/// The schedule that [`Think`] is in.
#[derive(Resource)]
struct Timing(Interned<dyn ScheduleLabel>);

impl Plugin for ForeknowPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Timing(self.schedule)).init_resource::<Trees>().init_resource::<FrameBudget>();
        app.init_resource::<Domains>();
        app.add_message::<LeafCommand>()
            .add_message::<Alarm>()
            .add_message::<TickFault>()
            .add_message::<MachineCommand>();
        app.add_systems(self.schedule, (trees::tick, machines::step, domains::choose, goals::look_up).in_set(Think));
    }
}
