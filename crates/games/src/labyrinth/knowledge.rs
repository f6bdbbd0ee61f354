//! What one runner has seen. Runners are given this and never the maze, so none can cheat.

use super::maze::Maze;
use super::rules::{RUNNERS_START, SIDE, VIEW};
use crate::world::{Grid, Layer, Tile};

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Knowledge {
    pub(super) here: Tile,
    /// The maze as seen. An unseen tile is taken for floor if it could be a passage or an open gate.
    pub(super) map: Grid,
    pub(super) seen: Layer<bool>,
    /// Whether the last look changed the map or showed a gate.
    pub(super) learned: bool,
    pub(super) gates: [Tile; 4],
    /// Where the hunter was last seen, and how many ticks ago.
    sighting: Option<(Tile, u32)>,
}

impl Knowledge {
    /// The outer hedge and the places of the gates show from afar. Whether a gate is open does not.
    pub(super) fn new(gates: [Tile; 4]) -> Self {
        let mut map = Grid::new(SIDE, SIDE, false);
        for tile in map.tiles() {
            let inside = (1..SIDE - 1).contains(&tile.x) && (1..SIDE - 1).contains(&tile.y);
            map[tile] = gates.contains(&tile) || inside && (tile.x % 2 == 1 || tile.y % 2 == 1);
        }
        Self { here: RUNNERS_START, seen: map.layer(false), map, learned: false, gates, sighting: None }
    }

    /// Takes in all that is in view from `here`. It is called once in each tick.
    pub(super) fn look(&mut self, maze: &Maze, here: Tile, hunter: Tile) {
        self.here = here;
        self.learned = false;
        for tile in self.map.tiles() {
            if !self.seen[tile] && here.within(VIEW, tile) {
                self.learned |= self.map[tile] != maze.grid[tile] || self.gates.contains(&tile);
                self.seen[tile] = true;
                self.map[tile] = maze.grid[tile];
            }
        }
        let older = self.sighting.map(|(tile, age)| (tile, age + 1));
        self.sighting = if here.within(VIEW, hunter) { Some((hunter, 0)) } else { older };
    }

    /// Where the hunter was last seen, if that was at most `ticks` ago.
    pub(super) fn hunter(&self, ticks: u32) -> Option<Tile> {
        self.sighting.filter(|&(_, age)| age <= ticks).map(|(tile, _)| tile)
    }

    /// The gates that have not been seen shut.
    pub(super) fn possible_exits(&self) -> impl Iterator<Item = Tile> + Clone {
        self.gates.into_iter().filter(|&gate| self.map[gate])
    }

    /// The gates that have been seen open.
    pub(super) fn exits(&self) -> impl Iterator<Item = Tile> + Clone {
        self.possible_exits().filter(|&gate| self.seen[gate])
    }
}
