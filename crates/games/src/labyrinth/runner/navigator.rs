//! Where a runner is heading. All kinds but the random one share this, and differ only in how they get there.
//!
//! It heads for any gate that may be open. When it has come no nearer for a while, the hunter is barring the
//! way, so it makes for a random cell to draw the hunter off.

use crate::labyrinth::knowledge::Knowledge;
use crate::labyrinth::maze::cells;
use crate::world::{Distances, Rng, Tile};

pub(super) struct Navigator {
    number: usize,
    rng: Rng,
    detour: Option<Tile>,
    /// Each with the cost of ending there, in steps.
    targets: Vec<(Tile, u16)>,
    distances: Option<Distances>,
    /// The least distance so far, and the ticks since then.
    nearest: u16,
    stalled: u32,
}

impl Navigator {
    pub(super) fn new(number: usize, rng: Rng) -> Self {
        Self { number, rng, detour: None, targets: Vec::new(), distances: None, nearest: u16::MAX, stalled: 0 }
    }

    /// Called once in each tick. After `patience` ticks without progress it picks a detour.
    pub(super) fn destination(&mut self, knowledge: &Knowledge, patience: u32) -> Destination<'_> {
        let here = knowledge.here;
        let mut detour = self.detour;
        if self.stalled > patience {
            detour = self.rng.pick(cells(&knowledge.map));
            self.stalled = 0;
        }
        detour = detour.filter(|&cell| cell != here);
        if detour != self.detour || knowledge.learned {
            self.detour = detour;
            self.distances = None;
            self.nearest = u16::MAX;
        }
        let distances = self.distances.get_or_insert_with(|| {
            let gates = knowledge.possible_exits().map(|gate| (gate, gate_cost(knowledge, self.number, gate)));
            self.targets = detour.map_or_else(|| gates.collect(), |cell| vec![(cell, 0)]);
            Distances::weighted(&knowledge.map, self.targets.iter().copied(), |_| 1)
        });
        self.stalled = if distances.at(here) < self.nearest { 0 } else { self.stalled + 1 };
        self.nearest = self.nearest.min(distances.at(here));
        let goal = match detour {
            Some(_) => "Draw the hunter off",
            None if knowledge.exits().next().is_some() => "Reach an open gate",
            None => "Find an open gate",
        };
        Destination { goal, targets: &self.targets, distances }
    }
}

/// The cost of heading for `gate`, in steps. A gate that is known to be open comes first. Among the others each runner
/// prefers its own side of the diagonal, so that the two split up.
fn gate_cost(knowledge: &Knowledge, number: usize, gate: Tile) -> u16 {
    match (knowledge.seen[gate], (gate.x > gate.y) == (number == 0)) {
        (true, _) => 0,
        (false, true) => 15,
        (false, false) => 25,
    }
}

pub(super) struct Destination<'a> {
    pub(super) goal: &'static str,
    /// Each with the cost of ending there.
    pub(super) targets: &'a [(Tile, u16)],
    /// The cost of the cheapest target, with no thought of the hunter.
    pub(super) distances: &'a Distances,
}
