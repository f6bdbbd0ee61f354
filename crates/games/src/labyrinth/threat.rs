//! How soon a hunter on a given tile can get to each other tile, and how soon it can fire on it.

use super::rules::{RANGE, SIDE};
use crate::world::{Distances, Grid, Layer, Tile};

/// The labyrinth is worked on as one array with a frame of wall, which the compiler can sweep with vector instructions.
const STRIDE: usize = SIDE as usize + 2;
const FRAMED: usize = STRIDE * STRIDE;

#[derive(Clone)]
pub(super) struct Threat {
    pub(super) walk: Distances,
    /// The steps to the nearest place with a line of fire on the tile.
    pub(super) fire: Layer<u16>,
}

impl Threat {
    pub(super) fn new(grid: &Grid, hunter: Tile) -> Self {
        let walk = Distances::new(grid, [hunter]);
        let place = |tile: Tile| (tile.y as usize + 1) * STRIDE + tile.x as usize + 1;
        let mut steps = [Distances::UNREACHABLE; FRAMED];
        for tile in grid.tiles() {
            steps[place(tile)] = walk.at(tile);
        }
        let along_rows = least_in_range(&steps, 1);
        let along_columns = least_in_range(&steps, STRIDE);
        let mut fire = grid.layer(Distances::UNREACHABLE);
        for tile in grid.tiles() {
            fire[tile] = along_rows[place(tile)].min(along_columns[place(tile)]);
        }
        Self { walk, fire }
    }
}

/// For each tile, the least of `steps` within range along its passage, whose tiles are `gap` apart in the array.
fn least_in_range(steps: &[u16; FRAMED], gap: usize) -> [u16; FRAMED] {
    let mut least = *steps;
    for _ in 0..RANGE {
        let last = least;
        let nearby = last.iter().zip(&last[gap..]).zip(&last[2 * gap..]);
        for (least, ((&before, &here), &after)) in least[gap..].iter_mut().zip(nearby) {
            *least = if here == Distances::UNREACHABLE { here } else { here.min(before).min(after) };
        }
    }
    least
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labyrinth::maze::Maze;
    use crate::labyrinth::rules::*;
    use crate::world::Rng;

    #[test]
    fn the_steps_to_a_shot_are_those_to_the_nearest_tile_in_sight_and_range() {
        for seed in 0..5 {
            let grid = Maze::new(&mut Rng::new(seed, 0)).grid;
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
