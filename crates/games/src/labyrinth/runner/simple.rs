//! The two runners that pay no heed to the hunter.

use super::{Compass, Intent, Mind};
use crate::labyrinth::knowledge::Knowledge;
use crate::world::{Rng, Tile};

/// Takes the shortest way to a gate, and plans anew whenever it learns something.
pub(super) struct ShortestPath(pub(super) Compass);

impl Mind for ShortestPath {
    fn decide(&mut self, knowledge: &Knowledge) -> Intent {
        let bearing = self.0.bearing(knowledge, u32::MAX);
        Intent::new(bearing.goal, bearing.distances.path(&knowledge.map, knowledge.here))
    }
}

/// Takes a random way at each junction, turns back only at a dead end, and leaves by any open gate that it passes.
pub(super) struct Random {
    dice: Rng,
    came_from: Option<Tile>,
}

impl Random {
    pub(super) fn new(dice: Rng) -> Self {
        Self { dice, came_from: None }
    }
}

impl Mind for Random {
    fn decide(&mut self, knowledge: &Knowledge) -> Intent {
        let back = self.came_from.replace(knowledge.here);
        let onward = knowledge.map.neighbours(knowledge.here).filter(|&tile| Some(tile) != back);
        let gate = onward.clone().find(|tile| knowledge.gates.contains(tile));
        Intent::new("Wander", gate.or_else(|| self.dice.pick(onward)).or(back))
    }
}
