//! The three maps: walls on a grid of metres, and waypoints. Every floor tile can be reached from every other.

use std::sync::OnceLock;

use super::routes::Routes;
use super::vector::Vector;
use crate::world::{Grid, Rng, Tile};

/// A map of the zombie game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Map {
    /// 27 by 28 m, with dense obstacles and 22 waypoints.
    Small,
    /// Four copies of the small one.
    Medium,
    /// 134 by 117 m, with sparse obstacles and 37 waypoints.
    Large,
}

/// The left, top, width and height of an obstacle.
type Block = [i16; 4];

#[rustfmt::skip]
const YARD: [Block; 20] = [
    [2, 2, 4, 2], [9, 2, 1, 5], [13, 3, 5, 1], [21, 2, 3, 3],
    [2, 7, 2, 4], [6, 9, 5, 1], [13, 7, 2, 3], [18, 7, 1, 5], [22, 8, 3, 1],
    [3, 14, 4, 1], [9, 13, 3, 3], [15, 14, 5, 1], [23, 12, 2, 4],
    [2, 18, 1, 5], [6, 19, 3, 2], [12, 19, 1, 6], [16, 18, 3, 3], [22, 19, 3, 1],
    [5, 24, 4, 2], [17, 24, 7, 1],
];

pub(super) struct Terrain {
    /// It has a rim of wall.
    pub(super) grid: Grid,
    pub(super) size: Tile,
    pub(super) blocks: Vec<Block>,
    pub(super) floors: Vec<Tile>,
    pub(super) waypoints: Vec<Vector>,
    pub(super) routes: Routes,
}

impl Map {
    /// Each map.
    pub const ALL: [Self; 3] = [Self::Small, Self::Medium, Self::Large];

    /// Its name in an experiment file.
    pub fn name(self) -> &'static str {
        ["small", "medium", "large"][self as usize]
    }

    /// The number of zombies that the paper puts on it.
    pub fn zombies(self) -> usize {
        [20, 50, 40][self as usize]
    }

    pub(super) fn terrain(self) -> &'static Terrain {
        static TERRAINS: [OnceLock<Terrain>; 3] = [const { OnceLock::new() }; 3];
        TERRAINS[self as usize].get_or_init(|| match self {
            Self::Small => Terrain::new(Tile::new(27, 28), YARD.to_vec(), 22, 1),
            Self::Medium => Terrain::new(Tile::new(27, 28), YARD.to_vec(), 22, 2),
            Self::Large => Terrain::new(Tile::new(134, 117), fields(), 37, 1),
        })
    }
}

/// A hut or a wall in each of thirty fields.
fn fields() -> Vec<Block> {
    let mut rng = Rng::new(0, 0);
    let mut upto = |bound: usize| rng.below(bound) as i16;
    let block = |field: i16| {
        let [width, height] = [[3 + upto(6), 3 + upto(6)], [6 + upto(5), 1], [1, 6 + upto(5)]][upto(3) as usize];
        [field % 6 * 22 + 3 + upto(8), field / 6 * 23 + 3 + upto(9), width, height]
    };
    (0..30).map(block).collect()
}

impl Terrain {
    /// One `part`, laid out `copies` times in each direction.
    fn new(part: Tile, blocks: Vec<Block>, waypoints: usize, copies: i16) -> Self {
        let corners =
            (0..copies * copies).map(|copy| Tile::new(1 + copy % copies * part.x, 1 + copy / copies * part.y));
        let shifted = |by: Tile| blocks.iter().map(move |&[x, y, width, height]| [x + by.x, y + by.y, width, height]);
        let blocks = Vec::from_iter(corners.clone().flat_map(shifted));
        let size = Tile::new(part.x * copies + 2, part.y * copies + 2);
        let mut grid = Grid::new(size.x, size.y, false);
        let covers = |[x, y, width, height]: Block, tile: Tile| {
            (x..x + width).contains(&tile.x) && (y..y + height).contains(&tile.y)
        };
        for tile in grid.tiles() {
            grid[tile] =
                covers([1, 1, size.x - 2, size.y - 2], tile) && !blocks.iter().any(|&block| covers(block, tile));
        }
        let floors = Vec::from_iter(grid.floors());
        let mut rng = Rng::new(0, 1);
        let mut spots: Vec<Tile> = Vec::new();
        let first = Vec::from_iter(floors.iter().filter(|tile| tile.x <= part.x && tile.y <= part.y));
        // Mitchell's best candidate spreads them out.
        while spots.len() < waypoints {
            let room = |tile: &Tile| spots.iter().map(|spot| spot.steps_to(*tile)).min();
            spots.extend((0..10).map(|_| *first[rng.below(first.len())]).max_by_key(room));
        }
        let placed =
            |by: Tile| spots.iter().map(move |spot| Vector::centre_of(Tile::new(spot.x + by.x - 1, spot.y + by.y - 1)));
        Self {
            routes: Routes::new(&grid, size),
            waypoints: corners.flat_map(placed).collect(),
            grid,
            size,
            blocks,
            floors,
        }
    }

    pub(super) fn is_open(&self, place: Vector) -> bool {
        self.grid.is_floor(place.tile())
    }

    pub(super) fn in_sight(&self, from: Vector, to: Vector) -> bool {
        self.grid.in_sight(from.tile(), to.tile())
    }

    pub(super) fn anywhere(&self, rng: &mut Rng) -> Vector {
        Vector::centre_of(self.floors[rng.below(self.floors.len())])
    }

    /// The centre of a floor tile within `radius` of a place on the floor.
    pub(super) fn near(&self, place: Vector, radius: f32, rng: &mut Rng) -> Vector {
        let mut side = || (2.0 * rng.fraction() as f32 - 1.0) * radius;
        let offsets = std::iter::repeat_with(|| Vector { x: side(), y: side() }).take(16);
        let found = offsets
            .filter(|offset| offset.is_within(radius))
            .map(|offset| place + offset)
            .find(|&spot| self.is_open(spot));
        Vector::centre_of(found.unwrap_or(place).tile())
    }

    /// Where a step of at most a tile ends, and whether it met a wall. It then slides along that wall.
    pub(super) fn step(&self, from: Vector, step: Vector, keeps_speed: bool) -> (Vector, bool) {
        if self.is_open(from + step) {
            return (from + step, false);
        }
        let part = |side: f32| if keeps_speed { step.length().copysign(side) } else { side };
        let mut slides = [Vector { x: part(step.x), y: 0.0 }, Vector { x: 0.0, y: part(step.y) }];
        if step.y.abs() > step.x.abs() {
            slides.reverse();
        }
        (slides.into_iter().map(|slide| from + slide).find(|&end| self.is_open(end)).unwrap_or(from), true)
    }
}
