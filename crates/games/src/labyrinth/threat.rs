//! How soon a hunter on a given tile can get to each other tile, and how soon it can fire on it.

use super::rules::{RANGE, SIDE};
use crate::world::{Distances, Grid, Layer, Tile};

#[derive(Clone)]
pub(super) struct Threat {
    pub(super) walk: Distances,
    /// The steps to the nearest place with a line of fire on the tile.
    pub(super) fire: Layer<u16>,
}

impl Threat {
    pub(super) fn new(grid: &Grid, hunter: Tile) -> Self {
        const REACH: usize = RANGE as usize;
        let walk = Distances::new(grid, [hunter]);
        let mut fire = grid.layer(Distances::UNREACHABLE);
        let mut passage: Vec<(Tile, u16)> = Vec::with_capacity(SIDE as usize);
        for line in 0..SIDE {
            for is_row in [true, false] {
                // The last tile is outside the grid, and so ends the last passage.
                for along in 0..=SIDE {
                    let tile = if is_row { Tile::new(along, line) } else { Tile::new(line, along) };
                    if grid.is_floor(tile) {
                        passage.push((tile, walk.at(tile)));
                        continue;
                    }
                    for (place, &(target, _)) in passage.iter().enumerate() {
                        let in_range = passage.iter().take(place + REACH + 1).skip(place.saturating_sub(REACH));
                        fire[target] = in_range.fold(fire[target], |soonest, &(_, steps)| soonest.min(steps));
                    }
                    passage.clear();
                }
            }
        }
        Self { walk, fire }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labyrinth::{maze::Maze, rules::*};
    use crate::world::Dice;

    #[test]
    fn the_steps_to_a_shot_are_those_to_the_nearest_tile_in_sight_and_range() {
        for seed in 0..5 {
            let grid = Maze::new(&mut Dice::new(seed, 0)).grid;
            let threat = Threat::new(&grid, HUNTER_START);
            for tile in grid.floors() {
                let hits = |place: &Tile| place.within(RANGE, tile) && grid.in_sight(*place, tile);
                assert!(grid.floors().all(|place| hits(&place) == in_line_of_fire(&grid, place, tile)));
                assert_eq!(
                    grid.floors().filter(hits).map(|place| threat.walk.at(place)).min(),
                    Some(threat.fire[tile])
                );
            }
        }
    }
}
