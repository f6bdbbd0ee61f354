//! Behaviour trees as components. The agents of one tree lie side by side in a resource, and a component names one.

use std::ops::{Index, IndexMut};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use foreknow_runtime::tree::{CommandAgents, CommandKind, Fault, TickError, Tree, Value, ViolationKind};

use crate::TickLength;

/// One of the [`Trees`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TreeId(usize);

/// An entity that a behaviour tree drives. [`Trees::brain`] makes one. When it is removed, its actions are halted.
#[derive(Component, Debug)]
#[component(immutable, on_insert = attach, on_discard = detach)]
pub struct Brain {
    tree: TreeId,
    agent: usize,
}

impl Brain {
    /// The tree that it runs.
    pub fn tree(&self) -> TreeId {
        self.tree
    }

    /// Its number in that tree's [`CommandAgents`].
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
    /// What, as [`CommandAgents::action`] numbers it.
    pub action: usize,
    /// The leaf, for its ports.
    pub node: usize,
    /// Whether to start it, halt it, or do it at once.
    pub kind: CommandKind,
}

/// A leaf broke its contract. These come after [`CommandAgents::watch`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alarm {
    /// Who.
    pub entity: Entity,
    /// The leaf.
    pub node: usize,
    /// What it did.
    pub kind: ViolationKind,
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
struct Pool {
    agents: CommandAgents,
    /// The entity of each agent.
    entities: Vec<Option<Entity>>,
    free: Vec<usize>,
}

/// The trees and their agents. Indexing gives a tree's [`CommandAgents`], for names, snapshots and recording.
#[derive(Resource, Debug, Default)]
pub struct Trees {
    pools: Vec<Pool>,
    /// The halts of reloads and removals, which go out with the next tick's commands.
    waiting: Vec<LeafCommand>,
}

impl Pool {
    fn commands(&self, tree: TreeId) -> impl Iterator<Item = LeafCommand> {
        self.agents.commands().iter().filter_map(move |command| {
            let entity = (*self.entities.get(command.agent)?)?;
            Some(LeafCommand { entity, tree, action: command.action, node: command.node, kind: command.kind })
        })
    }
}

impl Trees {
    /// Adds a tree. The seed decides its agents' random choices.
    pub fn add(&mut self, tree: &Tree, seed: u64) -> TreeId {
        self.pools.push(Pool { agents: CommandAgents::new(tree, 0, seed), entities: Vec::new(), free: Vec::new() });
        TreeId(self.pools.len() - 1)
    }

    /// A new agent, to be put on an entity.
    pub fn brain(&mut self, tree: TreeId) -> Brain {
        let Pool { agents, entities, free } = &mut self.pools[tree.0];
        let agent = free.pop().unwrap_or(entities.len());
        entities.resize(entities.len().max(agent + 1), None);
        // A snapshot may have brought more agents, or fewer.
        while agents.reset(agent).is_err() {
            agents.add();
        }
        Brain { tree, agent }
    }

    /// Sets a fact. `key` is from [`CommandAgents::key`].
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
        self.pools[id.0].agents.reload(tree);
        self.waiting.extend(self.pools[id.0].commands(id));
    }
}

impl Index<TreeId> for Trees {
    type Output = CommandAgents;

    fn index(&self, tree: TreeId) -> &CommandAgents {
        &self.pools[tree.0].agents
    }
}

impl IndexMut<TreeId> for Trees {
    fn index_mut(&mut self, tree: TreeId) -> &mut CommandAgents {
        &mut self.pools[tree.0].agents
    }
}

fn with_pool(mut world: DeferredWorld<'_>, entity: Entity, work: impl FnOnce(&mut Pool, &mut Vec<LeafCommand>, Brain)) {
    let brain = world.get::<Brain>(entity).map(|brain| Brain { ..*brain });
    if let (Some(brain), Some(trees)) = (brain, world.get_resource_mut::<Trees>().map(Mut::into_inner))
        && let Some(pool) = trees.pools.get_mut(brain.tree.0).filter(|pool| brain.agent < pool.entities.len())
    {
        work(pool, &mut trees.waiting, brain);
    }
}

fn attach(world: DeferredWorld<'_>, context: HookContext) {
    with_pool(world, context.entity, |pool, _, brain| {
        pool.entities[brain.agent] = Some(context.entity);
        // It may have been taken from another entity.
        pool.free.retain(|&agent| agent != brain.agent);
    });
}

fn detach(world: DeferredWorld<'_>, context: HookContext) {
    with_pool(world, context.entity, |pool, waiting, brain| {
        // A fault in a halt's script has no one left to be told of.
        let _ = pool.agents.halt(brain.agent);
        waiting.extend(pool.commands(brain.tree));
        pool.entities[brain.agent] = None;
        pool.free.push(brain.agent);
    });
}

pub(crate) fn tick(
    mut trees: ResMut<Trees>,
    length: Option<Res<TickLength>>,
    mut commands: MessageWriter<LeafCommand>,
    mut alarms: MessageWriter<Alarm>,
    mut faults: MessageWriter<TickFault>,
) {
    commands.write_batch(trees.waiting.drain(..));
    for (tree, pool) in trees.pools.iter_mut().enumerate() {
        if let Some(length) = &length {
            pool.agents.set_dt_all(length.0);
        }
        for agent in 0..pool.entities.len() {
            let Some(entity) = pool.entities[agent] else { continue };
            if let Err(error) = pool.agents.tick(agent) {
                faults.write(TickFault { entity, error });
            }
            commands.write_batch(pool.commands(TreeId(tree)));
            for violation in pool.agents.alarms() {
                alarms.write(Alarm { entity, node: violation.node, kind: violation.kind });
            }
        }
    }
}
