//! Shortest ways at any angle. They bend only at the corners of obstacles, so a table of the distances from each tile
//! to each corner answers any query with one short scan.

use super::vector::Vector;
use crate::world::{Grid, Layer, Tile};

/// Distances are in tenths of a metre. Two of this still add up without overflow.
const FAR: u16 = u16::MAX / 2;

pub(super) struct Routes {
    corners: Vec<Tile>,
    /// The other corners that are in sight of each tile, and how far they are.
    in_sight: Layer<Vec<(u16, u16)>>,
    /// The length of the shortest way from each corner to each tile.
    lengths: Layer<Vec<u16>>,
}

impl Routes {
    pub(super) fn new(grid: &Grid, size: Tile) -> Self {
        let is_corner = |tile: &Tile| {
            let is_floor = |x, y| grid.is_floor(Tile::new(tile.x + x, tile.y + y));
            [(-1, -1), (-1, 1), (1, -1), (1, 1)]
                .into_iter()
                .any(|(x, y)| !is_floor(x, y) && is_floor(x, 0) && is_floor(0, y))
        };
        let corners = Vec::from_iter(grid.floors().filter(is_corner));
        let mut in_sight = Layer::new(size.x, size.y, Vec::new());
        let mut lengths = grid.layer(Vec::new());
        for tile in grid.floors() {
            let seen = corners.iter().zip(0..).filter(|(corner, _)| **corner != tile && grid.in_sight(tile, **corner));
            let length =
                |corner: Tile| ((Vector::centre_of(corner) - Vector::centre_of(tile)).length() / 10.0).ceil() as u16;
            in_sight[tile] = seen.map(|(&corner, number)| (number, length(corner))).collect();
        }
        // Floyd and Warshall.
        let mut between = vec![vec![FAR; corners.len()]; corners.len()];
        for (from, &corner) in corners.iter().enumerate() {
            between[from][from] = 0;
            for &(to, length) in &in_sight[corner] {
                between[from][usize::from(to)] = length;
            }
        }
        let shorten = |row: &mut [u16], first: u16, onward: &[u16]| {
            for (known, rest) in row.iter_mut().zip(onward) {
                *known = (*known).min(first + rest);
            }
        };
        for via in 0..corners.len() {
            let onward = between[via].clone();
            for row in &mut between {
                let first = row[via];
                shorten(row, first, &onward);
            }
        }
        for tile in grid.floors() {
            lengths[tile] = vec![FAR; corners.len()];
            for &(via, first) in &in_sight[tile] {
                shorten(&mut lengths[tile], first, &between[usize::from(via)]);
            }
        }
        Self { corners, in_sight, lengths }
    }

    /// The tile to walk straight to, on a shortest way between two floor tiles.
    pub(super) fn aim(&self, grid: &Grid, from: Tile, to: Tile) -> Tile {
        if grid.in_sight(from, to) {
            return to;
        }
        let lengths = &self.lengths[to];
        // With the length above the corner in one number, finding the shortest takes no branch.
        let ways = self.in_sight[from]
            .iter()
            .map(|&(corner, first)| u32::from(first + lengths[usize::from(corner)]) << 16 | u32::from(corner));
        ways.min().map_or(to, |way| self.corners[way as usize & 0xffff])
    }
}
