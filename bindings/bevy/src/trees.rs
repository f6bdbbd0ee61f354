//! Behaviour trees as components. The agents of one tree lie side by side in a resource, and a component names its seat.

use std::ops::{Index, IndexMut};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use foreknow_runtime::tree::{BreachKind, CommandKind, Fault, TickError, Tree, Troupe, Value};

/// One of the [`Trees`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TreeId(usize);

/// An entity that a behaviour tree drives. [`Trees::brain`] makes one. When it is removed, its actions are halted.
#[derive(Component, Debug)]
#[component(immutable, on_insert = seat, on_discard = unseat)]
pub struct Brain {
    tree: TreeId,
    agent: usize,
}

impl Brain {
    /// The tree that it runs.
    pub fn tree(&self) -> TreeId {
        self.tree
    }

    /// Its number in that tree's [`Troupe`].
    pub fn agent(&self) -> usize {
        self.agent
    }
}

/// Something that a [`Brain`] tells the game to do.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeafCommand {
    /// Who. After a halt it may be gone.
    pub entity: Entity,
    /// The tree that `action` and `node` are of.
    pub tree: TreeId,
    /// What, as [`Troupe::action`] numbers it.
    pub action: usize,
    /// The leaf, for its ports.
    pub node: usize,
    /// Whether to start it, halt it, or do it at once.
    pub kind: CommandKind,
}

/// A leaf broke its contract. These come after [`Troupe::watch`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alarm {
    /// Who.
    pub entity: Entity,
    /// The leaf.
    pub node: usize,
    /// What it did.
    pub kind: BreachKind,
}

/// A node had a fault, and failed.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TickFault {
    /// Who.
    pub entity: Entity,
    /// Where and why.
    pub error: TickError,
}

#[derive(Debug)]
struct Stage {
    troupe: Troupe,
    /// The entity of each agent.
    seats: Vec<Option<Entity>>,
    free: Vec<usize>,
}

/// The trees and their agents. Indexing gives a tree's [`Troupe`], for its names, snapshots, recording and alarms.
#[derive(Resource, Debug, Default)]
pub struct Trees {
    stages: Vec<Stage>,
    /// The halts of reloads and removals, which go out with the next tick's commands.
    waiting: Vec<LeafCommand>,
}

impl Stage {
    fn commands(&self, tree: TreeId) -> impl Iterator<Item = LeafCommand> {
        self.troupe.commands().iter().filter_map(move |command| {
            let entity = (*self.seats.get(command.agent)?)?;
            Some(LeafCommand { entity, tree, action: command.action, node: command.node, kind: command.kind })
        })
    }
}

impl Trees {
    /// Adds a tree. The seed decides its agents' random choices.
    pub fn add(&mut self, tree: &Tree, seed: u64) -> TreeId {
        self.stages.push(Stage { troupe: Troupe::new(tree, 0, seed), seats: Vec::new(), free: Vec::new() });
        TreeId(self.stages.len() - 1)
    }

    /// A new agent, to be put on an entity.
    pub fn brain(&mut self, tree: TreeId) -> Brain {
        let Stage { troupe, seats, free } = &mut self.stages[tree.0];
        let agent = free.pop().unwrap_or(seats.len());
        seats.resize(seats.len().max(agent + 1), None);
        // A snapshot may have brought more agents, or fewer.
        while troupe.reset(agent).is_err() {
            troupe.add();
        }
        Brain { tree, agent }
    }

    /// Sets a fact. `key` is from [`Troupe::key`].
    ///
    /// # Errors
    /// If the value does not fit the entry.
    pub fn set<'v>(&mut self, brain: &Brain, key: usize, value: impl Into<Value<'v>>) -> Result<(), Fault> {
        self[brain.tree].set(brain.agent, key, value)
    }

    /// Reports that an action has ended. Says whether it was running.
    pub fn finish(&mut self, brain: &Brain, action: usize, succeeded: bool) -> bool {
        self[brain.tree].finish(brain.agent, action, None, succeeded)
    }

    /// Moves a tree's agents to an edited tree. What no longer fits is halted.
    pub fn reload(&mut self, id: TreeId, tree: &Tree) {
        self.stages[id.0].troupe.reload(tree);
        self.waiting.extend(self.stages[id.0].commands(id));
    }
}

impl Index<TreeId> for Trees {
    type Output = Troupe;

    fn index(&self, tree: TreeId) -> &Troupe {
        &self.stages[tree.0].troupe
    }
}

impl IndexMut<TreeId> for Trees {
    fn index_mut(&mut self, tree: TreeId) -> &mut Troupe {
        &mut self.stages[tree.0].troupe
    }
}

fn with_seat(
    mut world: DeferredWorld<'_>,
    entity: Entity,
    work: impl FnOnce(&mut Stage, &mut Vec<LeafCommand>, Brain),
) {
    let brain = world.get::<Brain>(entity).map(|brain| Brain { ..*brain });
    if let (Some(brain), Some(trees)) = (brain, world.get_resource_mut::<Trees>().map(Mut::into_inner))
        && let Some(stage) = trees.stages.get_mut(brain.tree.0).filter(|stage| brain.agent < stage.seats.len())
    {
        work(stage, &mut trees.waiting, brain);
    }
}

fn seat(world: DeferredWorld<'_>, context: HookContext) {
    with_seat(world, context.entity, |stage, _, brain| {
        stage.seats[brain.agent] = Some(context.entity);
        // It may have been taken from another entity.
        stage.free.retain(|&agent| agent != brain.agent);
    });
}

fn unseat(world: DeferredWorld<'_>, context: HookContext) {
    with_seat(world, context.entity, |stage, waiting, brain| {
        // A fault in a halt's script has no one left to be told of.
        let _ = stage.troupe.halt(brain.agent);
        waiting.extend(stage.commands(brain.tree));
        stage.seats[brain.agent] = None;
        stage.free.push(brain.agent);
    });
}

pub(crate) fn tick(
    mut trees: ResMut<Trees>,
    mut commands: MessageWriter<LeafCommand>,
    mut alarms: MessageWriter<Alarm>,
    mut faults: MessageWriter<TickFault>,
) {
    commands.write_batch(trees.waiting.drain(..));
    for (tree, stage) in trees.stages.iter_mut().enumerate() {
        for agent in 0..stage.seats.len() {
            let Some(entity) = stage.seats[agent] else { continue };
            if let Err(error) = stage.troupe.tick(agent) {
                faults.write(TickFault { entity, error });
            }
            stage.commands(TreeId(tree)).for_each(|command| _ = commands.write(command));
            stage
                .troupe
                .alarms()
                .iter()
                .for_each(|breach| _ = alarms.write(Alarm { entity, node: breach.node, kind: breach.kind }));
        }
    }
}
