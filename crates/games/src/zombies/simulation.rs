//! One trial. In each tick the humans move, and then each zombie senses, ticks its tree, walks and bites.

use foreknow_evolve::Trial;
use foreknow_runtime::tree::{Agents, Key};

use super::human::{Human, WAYS};
use super::leaves::{LeafMemory, ZombieLeaves};
use super::map::Terrain;
use super::tasks::{self, Task};
use super::vector::Vector;
use super::zombie::Zombie;
use crate::world::Rng;

/// The facts that a tree may read.
const FACTS: [&str; 3] = ["has_enemy", "has_last_known", "passive"];

/// A zombie's tree.
pub(super) struct Brain {
    pub(super) agent: Agents,
    tree: usize,
    memories: Vec<LeafMemory>,
    /// The facts as they were last set, since setting them in every tick would be slow.
    facts_set: Option<[bool; 3]>,
}

/// What one tree's leaves and facts are in the game.
struct Bindings {
    /// By node.
    tasks: Vec<Task>,
    /// One for each of [`FACTS`] that the tree reads.
    keys: [Option<Key>; 3],
}

pub(super) struct Simulation {
    pub(super) terrain: &'static Terrain,
    pub(super) humans: Vec<Human>,
    pub(super) zombies: Vec<Zombie>,
    pub(super) brains: Vec<Brain>,
    /// By tree.
    bindings: Vec<Bindings>,
    ways: [Vector; WAYS],
    now: u32,
}

impl Simulation {
    pub(super) fn new(terrain: &'static Terrain, humans: usize, trial: &Trial) -> Result<Self, String> {
        let trees = Vec::from_iter(trial.trees().iter().map(|candidate| candidate.tree()));
        let bindings = trees
            .iter()
            .map(|tree| Ok(Bindings { tasks: tasks::of(tree.program())?, keys: FACTS.map(|fact| tree.key(fact)) }));
        // Each human, zombie and tree has a stream of its own, so more of one kind do not change what the others draw.
        let rng = |stream: usize| Rng::new(trial.seed(), stream as u64);
        let brain = |(number, &tree): (usize, &usize)| Brain {
            agent: Agents::new(trees[tree], 1, rng(3 * number + 2).seed()),
            tree,
            memories: vec![LeafMemory::default(); trees[tree].node_count()],
            facts_set: None,
        };
        Ok(Self {
            terrain,
            humans: (0..humans).map(|number| Human::new(terrain, rng(3 * number))).collect(),
            zombies: (0..trial.agents().len()).map(|number| Zombie::new(terrain, rng(3 * number + 1))).collect(),
            brains: trial.agents().iter().enumerate().map(brain).collect(),
            bindings: bindings.collect::<Result<_, String>>()?,
            ways: std::array::from_fn(|way| Vector::at_angle(360.0 * way as f32 / WAYS as f32)),
            now: 1,
        })
    }

    pub(super) fn step(&mut self) {
        // A node with a fault fails, which is all that the game needs to know of it.
        self.step_with(|agent, leaves| _ = agent.tick(0, leaves));
    }

    #[inline]
    pub(super) fn step_with(&mut self, mut tick: impl FnMut(&mut Agents, &mut ZombieLeaves<'_>)) {
        self.now += 1;
        let Self { terrain, humans, zombies, brains, bindings, ways, now } = self;
        for (human, number) in humans.iter_mut().zip(0..) {
            human.step(*now, number, terrain, zombies, ways);
        }
        for (number, (zombie, Brain { agent, tree, memories, facts_set })) in zombies.iter_mut().zip(brains).enumerate()
        {
            zombie.sense(number, *now, terrain, humans);
            let Bindings { tasks, keys } = &bindings[*tree];
            let facts = [zombie.enemy.is_some(), zombie.last_known.is_some(), false];
            if *facts_set != Some(facts) {
                *facts_set = Some(facts);
                for (key, fact) in keys.iter().zip(facts) {
                    if let Some(key) = *key {
                        _ = agent.set(0, key, fact);
                    }
                }
            }
            tick(agent, &mut ZombieLeaves { tasks, memories, zombie, terrain, humans, now: *now });
            let step = zombie.stride(terrain);
            zombie.stats.watch(*now, zombie.place, step, zombie.enemy.is_some(), humans);
            zombie.stats.damage += zombie.bite(humans);
        }
    }
}
