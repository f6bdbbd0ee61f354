//! Square tiles, each a wall or a floor. All that lies outside a grid counts as wall.

use std::ops::{Index, IndexMut};

/// A column and a row, counted from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tile {
    pub(crate) x: i16,
    pub(crate) y: i16,
}

impl Tile {
    pub(crate) const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    pub(crate) fn step(self, heading: Heading) -> Self {
        let (x, y) = [(-1, 0), (0, -1), (0, 1), (1, 0)][heading as usize];
        Self::new(self.x + x, self.y + y)
    }

    /// The steps to `other` if no wall were in the way.
    pub(crate) fn steps_to(self, other: Self) -> u16 {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y)
    }

    /// Whether the tiles' centres are at most `radius` tiles apart, as the crow flies.
    pub(crate) fn within(self, radius: i16, other: Self) -> bool {
        i32::from(self.x - other.x).pow(2) + i32::from(self.y - other.y).pow(2) <= i32::from(radius).pow(2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    West,
    North,
    South,
    East,
}

impl Heading {
    pub(crate) const ALL: [Self; 4] = [Self::West, Self::North, Self::South, Self::East];
}

/// One value for each tile of a rectangle.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layer<T> {
    width: i16,
    height: i16,
    values: Vec<T>,
}

impl<T> Layer<T> {
    pub(crate) fn new(width: i16, height: i16, value: T) -> Self
    where
        T: Clone,
    {
        Self { width, height, values: vec![value; width as usize * height as usize] }
    }

    /// A layer of the same size, filled with `value`.
    pub(crate) fn layer<U: Clone>(&self, value: U) -> Layer<U> {
        Layer::new(self.width, self.height, value)
    }

    pub(crate) fn contains(&self, tile: Tile) -> bool {
        (0..self.width).contains(&tile.x) && (0..self.height).contains(&tile.y)
    }

    /// The nearest tile that it contains.
    pub(crate) fn clamp(&self, tile: Tile) -> Tile {
        Tile::new(tile.x.min(self.width - 1).max(0), tile.y.min(self.height - 1).max(0))
    }

    pub(crate) fn area(&self) -> usize {
        self.values.len()
    }

    /// Every tile, row by row.
    pub(crate) fn tiles(&self) -> impl Iterator<Item = Tile> + Clone + use<T> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| Tile::new(x, y)))
    }

    fn offset(&self, tile: Tile) -> usize {
        debug_assert!(self.contains(tile));
        tile.y as usize * self.width as usize + tile.x as usize
    }
}

impl<T> Index<Tile> for Layer<T> {
    type Output = T;

    fn index(&self, tile: Tile) -> &T {
        &self.values[self.offset(tile)]
    }
}

impl<T> IndexMut<Tile> for Layer<T> {
    fn index_mut(&mut self, tile: Tile) -> &mut T {
        let offset = self.offset(tile);
        &mut self.values[offset]
    }
}

/// True where there is floor.
pub(crate) type Grid = Layer<bool>;

impl Grid {
    pub(crate) fn is_floor(&self, tile: Tile) -> bool {
        self.contains(tile) && self[tile]
    }

    pub(crate) fn floors(&self) -> impl Iterator<Item = Tile> + Clone {
        self.tiles().filter(|&tile| self[tile])
    }

    /// The floor tiles one step from `tile`.
    pub(crate) fn neighbours(&self, tile: Tile) -> impl Iterator<Item = Tile> + Clone {
        Heading::ALL.into_iter().map(move |heading| tile.step(heading)).filter(|&next| self.is_floor(next))
    }

    /// Where one can be a tick after being on `tile`: a neighbour, or lastly `tile` itself.
    pub(crate) fn moves(&self, tile: Tile) -> impl Iterator<Item = Tile> + Clone {
        self.neighbours(tile).chain([tile])
    }

    /// A grid from rows of text, with `#` for a wall.
    #[cfg(test)]
    pub(crate) fn from_rows(rows: &[&str]) -> Self {
        let values = rows.iter().flat_map(|row| row.bytes()).map(|byte| byte != b'#').collect();
        Self { width: rows[0].len() as i16, height: rows.len() as i16, values }
    }
}
