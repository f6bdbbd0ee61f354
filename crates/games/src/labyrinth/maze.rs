//! Seeded mazes with loops and dead ends.
//!
//! Cells lie on odd columns and rows, and the tile between two cells is a hedge or a passage. A depth-first
//! walk joins all cells into a tree, and cutting some more hedges makes the loops.

use super::rules::{HUNTER_START, SIDE};
use crate::world::{Grid, Heading, Rng, Tile};

/// The chance in 100 that one more hedge of a cell is cut, and the same for a dead end.
const CUT: usize = 85;
const CUT_DEAD_END: usize = 35;
const FEWEST_DEAD_ENDS: usize = 2;

#[derive(Clone)]
pub(super) struct Maze {
    pub(super) grid: Grid,
    /// One in each side of the outer hedge. An open gate is floor, and a shut one is wall.
    pub(super) gates: [Tile; 4],
}

impl Maze {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let mut grid = loop {
            let mut grid = Grid::new(SIDE, SIDE, false);
            carve(&mut grid, rng);
            cut_loops(&mut grid, rng);
            // A cell by the outer hedge does not count, since it may get a gate.
            let inner = |cell: &Tile| (3..SIDE - 3).contains(&cell.x) && (3..SIDE - 3).contains(&cell.y);
            if cells(&grid).filter(inner).filter(|&cell| is_dead_end(&grid, cell)).count() >= FEWEST_DEAD_ENDS {
                break grid;
            }
        };

        // Past the middle of each side, so that no gate is right by the runners.
        let mut along = || SIDE / 2 + 2 * rng.below(SIDE as usize / 4) as i16;
        let far = SIDE - 1;
        let gates = [Tile::new(along(), 0), Tile::new(far, along()), Tile::new(along(), far), Tile::new(0, along())];
        for _ in 0..2 + rng.below(2) {
            if let Some(gate) = rng.pick(gates.into_iter().filter(|&gate| !grid[gate])) {
                grid[gate] = true;
            }
        }
        Self { grid, gates }
    }

    pub(super) fn open_gates(&self) -> impl Iterator<Item = Tile> + Clone {
        self.gates.into_iter().filter(|&gate| self.grid[gate])
    }
}

/// The tiles that are floor in every maze.
pub(super) fn cells(grid: &Grid) -> impl Iterator<Item = Tile> + Clone + use<> {
    grid.tiles().filter(|tile| tile.x % 2 == 1 && tile.y % 2 == 1)
}

pub(super) fn is_dead_end(grid: &Grid, tile: Tile) -> bool {
    grid.neighbours(tile).count() == 1
}

/// The hedges round `cell` that have another cell behind them, each with that cell.
fn hedges(grid: &Grid, cell: Tile) -> impl Iterator<Item = (Tile, Tile)> + Clone {
    let sides = Heading::ALL.into_iter().map(move |heading| (cell.step(heading), cell.step(heading).step(heading)));
    sides.filter(|&(hedge, behind)| grid.contains(behind) && !grid[hedge])
}

fn carve(grid: &mut Grid, rng: &mut Rng) {
    grid[HUNTER_START] = true;
    let mut trail = vec![HUNTER_START];
    while let Some(&cell) = trail.last() {
        if let Some((hedge, behind)) = rng.pick(hedges(grid, cell).filter(|&(_, behind)| !grid[behind])) {
            grid[hedge] = true;
            grid[behind] = true;
            trail.push(behind);
        } else {
            trail.pop();
        }
    }
}

fn cut_loops(grid: &mut Grid, rng: &mut Rng) {
    for cell in cells(grid) {
        if rng.chance(if is_dead_end(grid, cell) { CUT_DEAD_END } else { CUT })
            && let Some((hedge, _)) = rng.pick(hedges(grid, cell))
        {
            grid[hedge] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labyrinth::rules::RUNNERS_START;
    use crate::world::Distances;

    #[test]
    fn every_maze_is_connected_and_has_loops_dead_ends_and_two_or_three_open_gates() {
        let mut by_open_gates = [0; 5];
        for seed in (0..500).chain([u64::MAX]) {
            let maze = Maze::new(&mut Rng::new(seed, 0));
            let grid = &maze.grid;
            let from_start = Distances::new(&maze.grid, [RUNNERS_START]);
            assert!(grid.floors().all(|tile| from_start.at(tile) != Distances::UNREACHABLE), "seed {seed}");
            let links = grid.floors().map(|tile| grid.neighbours(tile).count()).sum::<usize>() / 2;
            assert!(links >= grid.floors().count() + 10, "seed {seed} has few loops");
            assert!(cells(grid).filter(|&cell| is_dead_end(grid, cell)).count() >= 2, "seed {seed}");
            by_open_gates[maze.open_gates().count()] += 1;
        }
        assert!(matches!(by_open_gates, [0, 0, 200..=300, 200..=300, 0]), "{by_open_gates:?}");
    }
}
