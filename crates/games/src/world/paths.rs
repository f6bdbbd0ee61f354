//! Shortest ways over a grid, as a field of distances that any number of walkers can follow downhill.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::grid::Heading;
use super::{Grid, Layer, Tile};

/// How far each tile is from the nearest of some targets.
#[derive(Clone)]
pub(crate) struct Distances(Layer<u16>);

impl Distances {
    /// The distance of a tile with no way to a target.
    pub(crate) const UNREACHABLE: u16 = u16::MAX;

    /// Counts steps, breadth first.
    pub(crate) fn new(grid: &Grid, targets: impl IntoIterator<Item = Tile>) -> Self {
        let mut steps = grid.layer(Self::UNREACHABLE);
        let mut queue: Vec<Tile> = targets.into_iter().collect();
        for &target in &queue {
            steps[target] = 0;
        }
        let mut done = 0;
        let mut end = queue.len();
        // Every neighbour is written at `end`, and kept only if it is new, so the queue has one slot to spare.
        queue.resize(end + grid.area() + 1, Tile::default());
        while done < end {
            let tile = queue[done];
            let farther = steps[tile].saturating_add(1);
            done += 1;
            // Where a maze's walls are cannot be predicted, so nothing here branches on them.
            for next in Heading::ALL.map(|heading| grid.clamp(tile.step(heading))) {
                let is_new = grid[next] & (steps[next] == Self::UNREACHABLE);
                steps[next] = std::hint::select_unpredictable(is_new, farther, steps[next]);
                queue[end] = next;
                end += usize::from(is_new);
            }
        }
        Self(steps)
    }

    /// Adds up the `cost` of each tile on the way, which is at least 1, by Dijkstra's algorithm. Each target
    /// comes with the cost of ending there.
    pub(crate) fn weighted(
        grid: &Grid,
        targets: impl IntoIterator<Item = (Tile, u16)>,
        cost: impl Fn(Tile) -> u16,
    ) -> Self {
        let mut totals = grid.layer(Self::UNREACHABLE);
        let mut queue: BinaryHeap<_> = targets.into_iter().map(|(tile, total)| Reverse((total, tile))).collect();
        while let Some(Reverse((total, tile))) = queue.pop() {
            if total < totals[tile] {
                totals[tile] = total;
                let onward = grid.neighbours(tile).filter(|&next| totals[next] == Self::UNREACHABLE);
                queue.extend(onward.map(|next| Reverse((total.saturating_add(cost(next)), next))));
            }
        }
        Self(totals)
    }

    pub(crate) fn at(&self, tile: Tile) -> u16 {
        self.0[tile]
    }

    /// The next tile on a shortest way from `tile`, unless it is a target or cut off from them all.
    pub(crate) fn step(&self, grid: &Grid, tile: Tile) -> Option<Tile> {
        grid.neighbours(tile).min_by_key(|&next| self.at(next)).filter(|&next| self.at(next) < self.at(tile))
    }

    /// A shortest way from `tile`, which is left out, to a target.
    pub(crate) fn path(&self, grid: &Grid, tile: Tile) -> impl Iterator<Item = Tile> {
        std::iter::successors(self.step(grid, tile), move |&next| self.step(grid, next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rng;

    #[test]
    fn a_path_goes_round_walls_and_a_walled_off_tile_has_none() {
        let grid = Grid::from_rows(&[".#.#.", "...#."]);
        let distances = Distances::new(&grid, [Tile::new(2, 0)]);
        let path: Vec<_> = distances.path(&grid, Tile::new(0, 0)).map(|tile| (tile.x, tile.y)).collect();
        assert_eq!(path, [(0, 1), (1, 1), (2, 1), (2, 0)]);
        assert_eq!(distances.at(Tile::new(4, 0)), Distances::UNREACHABLE);
        assert_eq!(distances.step(&grid, Tile::new(4, 0)), None);
    }

    #[test]
    fn a_costly_tile_is_walked_round() {
        let grid = Grid::from_rows(&["...", "..."]);
        let cost = |tile| if tile == Tile::new(1, 0) { 9 } else { 1 };
        let distances = Distances::weighted(&grid, [(Tile::new(2, 0), 0)], cost);
        assert_eq!(distances.path(&grid, Tile::new(0, 0)).count(), 4);
    }

    #[test]
    fn unit_costs_give_the_number_of_steps() {
        for seed in 0..50 {
            let mut grid = Grid::new(9, 7, true);
            let mut rng = Rng::new(seed, 0);
            for tile in grid.tiles().skip(1) {
                grid[tile] = rng.chance(70);
            }
            let target = Tile::new(0, 0);
            assert_eq!(Distances::weighted(&grid, [(target, 0)], |_| 1).0, Distances::new(&grid, [target]).0);
        }
    }
}
