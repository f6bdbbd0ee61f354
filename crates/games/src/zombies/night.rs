//! One trial. In each tick the humans move, and then each zombie senses, ticks its tree, walks and bites.

use foreknow_evolve::Trial;
use foreknow_runtime::tree::{Agents, Key};

use super::deeds::{Deeds, Memo};
use super::human::{Human, WAYS};
use super::map::Terrain;
use super::orders::{self, Order};
use super::vector::Vector;
use super::zombie::Zombie;
use crate::world::Rng;

/// The facts that a tree may read.
const FACTS: [&str; 3] = ["has_enemy", "has_last_known", "passive"];

/// A zombie's tree.
pub(super) struct Mind {
    pub(super) agent: Agents,
    tree: usize,
    memos: Vec<Memo>,
    /// The facts as it was last told them.
    told: Option<[bool; 3]>,
}

pub(super) struct Night {
    pub(super) terrain: &'static Terrain,
    pub(super) humans: Vec<Human>,
    pub(super) zombies: Vec<Zombie>,
    pub(super) minds: Vec<Mind>,
    /// For each tree, its leaves and its facts.
    wirings: Vec<(Vec<Order>, [Option<Key>; 3])>,
    ways: [Vector; WAYS],
    now: u32,
}

impl Night {
    pub(super) fn new(terrain: &'static Terrain, humans: usize, trial: &Trial) -> Result<Self, String> {
        let trees = Vec::from_iter(trial.trees().iter().map(|candidate| candidate.tree()));
        let wirings = trees.iter().map(|tree| Ok((orders::of(tree.program())?, FACTS.map(|fact| tree.key(fact)))));
        let dice = |stream: usize| Rng::new(trial.seed(), stream as u64);
        let mind = |(number, &tree): (usize, &usize)| Mind {
            agent: Agents::new(trees[tree], 1, dice(3 * number + 2).seed()),
            tree,
            memos: vec![Memo::default(); trees[tree].node_count()],
            told: None,
        };
        Ok(Self {
            terrain,
            humans: (0..humans).map(|number| Human::new(terrain, dice(3 * number))).collect(),
            zombies: (0..trial.agents().len()).map(|number| Zombie::new(terrain, dice(3 * number + 1))).collect(),
            minds: trial.agents().iter().enumerate().map(mind).collect(),
            wirings: wirings.collect::<Result<_, String>>()?,
            ways: std::array::from_fn(|way| Vector::at_angle(360.0 * way as f32 / WAYS as f32)),
            now: 1,
        })
    }

    pub(super) fn step(&mut self) {
        // A node with a fault fails, which is all that the game needs to know of it.
        self.step_with(|agent, deeds| _ = agent.tick(0, deeds));
    }

    #[inline]
    pub(super) fn step_with(&mut self, mut tick: impl FnMut(&mut Agents, &mut Deeds<'_>)) {
        self.now += 1;
        let Self { terrain, humans, zombies, minds, wirings, ways, now } = self;
        for (human, number) in humans.iter_mut().zip(0..) {
            human.step(*now, number, terrain, zombies, ways);
        }
        for (number, (zombie, Mind { agent, tree, memos, told })) in zombies.iter_mut().zip(minds).enumerate() {
            zombie.sense(number, *now, terrain, humans);
            let ((orders, keys), facts) =
                (&wirings[*tree], [zombie.enemy.is_some(), zombie.last_known.is_some(), false]);
            if told.replace(facts) != Some(facts) {
                keys.iter().zip(facts).for_each(|(key, fact)| _ = key.map(|key| agent.set(0, key, fact)));
            }
            tick(agent, &mut Deeds { orders, memos, zombie, terrain, humans, now: *now });
            let step = zombie.stride(terrain);
            zombie.tally.watch(*now, zombie.place, step, zombie.enemy.is_some(), humans);
            zombie.tally.damage += zombie.bite(humans);
        }
    }
}
