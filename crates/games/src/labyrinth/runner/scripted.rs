//! The flee-and-seek machine, which is the baseline to beat.
//!
//! Seeking, it follows the cheapest route, where tiles near the hunter or its lines of fire cost more. Fleeing, it
//! runs for the tile that is farthest from those, among the ones that it gets to before they can come under fire and
//! that are in no dead end. In either state it keeps off tiles that the hunter can fire on after one step.
//!
//! Its numbers were tuned for its own escape rate against the warden.

use std::cmp::Reverse;

use super::{Controller, Intent, Navigator};
use crate::labyrinth::knowledge::Knowledge;
use crate::labyrinth::maze::is_dead_end;
use crate::labyrinth::threat::Threat;
use crate::world::{Distances, Grid, Tile};

/// It flees from a hunter that is at most so many steps away.
const FEAR: u16 = 11;
/// The most steps that it runs to a refuge.
const REFUGE_REACH: u16 = 20;
/// The ticks for which it minds the place where it last saw the hunter.
const MEMORY: u32 = 20;
const PATIENCE: u32 = 12;

pub(super) struct Scripted(pub(super) Navigator);

impl Controller for Scripted {
    fn decide(&mut self, knowledge: &Knowledge) -> Intent {
        let map = &knowledge.map;
        let here = knowledge.here;
        let destination = self.0.destination(knowledge, PATIENCE);
        let Some(hunter) = knowledge.hunter(MEMORY) else {
            return Intent::new(destination.goal, destination.distances.path(map, here));
        };
        let threat = Threat::new(map, hunter);
        let risk = |tile| if knowledge.gates.contains(&tile) { 0 } else { 2_u16.saturating_sub(threat.fire[tile]) };
        let mut cover = map.clone();
        for tile in map.floors() {
            cover[tile] = risk(tile) == 0 || tile == here;
        }

        let afraid = threat.walk.at(here) <= FEAR || threat.fire[here] == 0;
        let refuge = if afraid { refuge(knowledge, &cover, &threat) } else { None };
        let (goal, grid, way) = match refuge {
            Some(refuge) => ("Flee", &cover, Distances::new(&cover, [refuge])),
            None => {
                let targets = destination.targets.iter().copied();
                (destination.goal, map, Distances::weighted(map, targets, |tile| 1 + danger_cost(&threat, tile)))
            }
        };
        let rank = |tile| (risk(tile), tile == here && !afraid, way.at(tile), Reverse(threat.walk.at(tile)));
        let step = map.moves(here).min_by_key(|&tile| rank(tile)).unwrap_or(here);
        Intent::new(goal, [step].into_iter().chain(way.path(grid, step)))
    }
}

/// The steps of a detour that it is worth to keep off `tile`.
fn danger_cost(threat: &Threat, tile: Tile) -> u16 {
    3 * 8_u16.saturating_sub(threat.walk.at(tile)) + 3_u16.saturating_sub(threat.fire[tile])
}

/// The best tile to run to under `cover`. An open gate is better than any other.
fn refuge(knowledge: &Knowledge, cover: &Grid, threat: &Threat) -> Option<Tile> {
    let run = Distances::new(cover, [knowledge.here]);
    let through = without_dead_ends(knowledge);
    let in_time = |&tile: &Tile| run.at(tile) < threat.fire[tile];
    let worth = |&tile: &Tile| u32::from(threat.walk.at(tile)) + 3 * u32::from(threat.fire[tile]);
    let gate = knowledge.exits().filter(in_time).min_by_key(|&gate| run.at(gate));
    gate.or_else(|| through.floors().filter(in_time).filter(|&tile| run.at(tile) <= REFUGE_REACH).max_by_key(worth))
}

fn without_dead_ends(knowledge: &Knowledge) -> Grid {
    let mut grid = knowledge.map.clone();
    for mut tile in knowledge.map.floors() {
        while grid[tile] && !knowledge.gates.contains(&tile) && is_dead_end(&grid, tile) {
            grid[tile] = false;
            let onward = grid.neighbours(tile).next();
            tile = onward.unwrap_or(tile);
        }
    }
    grid
}
