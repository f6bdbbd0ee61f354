//! The two runners that pay no heed to the hunter.

use super::{Controller, Intent, Navigator};
use crate::labyrinth::knowledge::Knowledge;
use crate::world::{Rng, Tile};

/// Takes the shortest way to a gate, and plans anew whenever it learns something.
pub(super) struct ShortestPath(pub(super) Navigator);

impl Controller for ShortestPath {
    fn decide(&mut self, knowledge: &Knowledge) -> Intent {
        let destination = self.0.destination(knowledge, u32::MAX);
        Intent::new(destination.goal, destination.distances.path(&knowledge.map, knowledge.here))
    }
}

/// Takes a random way at each junction, turns back only at a dead end, and leaves by any open gate that it passes.
pub(super) struct Random {
    rng: Rng,
    came_from: Option<Tile>,
}

impl Random {
    pub(super) fn new(rng: Rng) -> Self {
        Self { rng, came_from: None }
    }
}

impl Controller for Random {
    fn decide(&mut self, knowledge: &Knowledge) -> Intent {
        let back = self.came_from.replace(knowledge.here);
        let onward = knowledge.map.neighbours(knowledge.here).filter(|&tile| Some(tile) != back);
        let gate = onward.clone().find(|tile| knowledge.gates.contains(tile));
        Intent::new("Wander", gate.or_else(|| self.rng.pick(onward)).or(back))
    }
}
