//! Line of sight, by the grid traversal of Amanatides and Woo in whole numbers.
//!
//! A line that only grazes a wall's corner is blocked. So sight is mutual, and never slips between two
//! walls that meet at a corner.

use std::cmp::Ordering;

use super::{Grid, Tile};

impl Grid {
    /// Whether the straight line between the tiles' centres touches no wall.
    pub(crate) fn in_sight(&self, from: Tile, to: Tile) -> bool {
        let across = i32::from(to.x - from.x).abs();
        let down = i32::from(to.y - from.y).abs();
        let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
        // Positive when the line meets the next column before the next row.
        let mut lead = across - down;
        let mut at = from;
        while self.is_floor(at) {
            if at == to {
                return true;
            }
            let beside = Tile::new(at.x + dx, at.y);
            let below = Tile::new(at.x, at.y + dy);
            (at, lead) = match lead.cmp(&0) {
                Ordering::Greater => (beside, lead - 2 * down),
                Ordering::Less => (below, lead + 2 * across),
                Ordering::Equal if self.is_floor(beside) && self.is_floor(below) => {
                    (Tile::new(beside.x, below.y), 2 * (across - down))
                }
                Ordering::Equal => break,
            };
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rng;

    /// The separating axis test of a segment against a square.
    fn touches(from: Tile, to: Tile, wall: Tile) -> bool {
        let between = |a: i16, b: i16, c| (a.min(b)..=a.max(b)).contains(&c);
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let offset = dx * (wall.y - from.y) - dy * (wall.x - from.x);
        between(from.x, to.x, wall.x) && between(from.y, to.y, wall.y) && 2 * offset.abs() <= dx.abs() + dy.abs()
    }

    #[test]
    fn sight_is_blocked_exactly_when_the_line_touches_a_wall() {
        for seed in 0..20 {
            let mut grid = Grid::new(8, 7, true);
            let mut rng = Rng::new(seed, 0);
            for tile in grid.tiles() {
                grid[tile] = rng.chance(85);
            }
            for (from, to) in grid.tiles().flat_map(|from| grid.tiles().map(move |to| (from, to))) {
                let blocked = grid.tiles().any(|wall| !grid[wall] && touches(from, to, wall));
                assert_eq!(grid.in_sight(from, to), !blocked, "seed {seed}, {from:?} to {to:?}");
            }
        }
    }
}
