//! Bodies that move freely, sorted into square cells so that each finds its neighbours in constant time.

/// A place or a velocity, in 256ths of a metre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    pub(crate) x: i32,
    pub(crate) y: i32,
}

pub(crate) const METRE: i32 = 256;

impl Point {
    pub(crate) fn to(self, other: Self) -> Self {
        Self { x: other.x - self.x, y: other.y - self.y }
    }

    pub(crate) fn length_squared(self) -> i64 {
        i64::from(self.x).pow(2) + i64::from(self.y).pow(2)
    }

    /// The same direction at this length. No direction becomes east.
    pub(crate) fn scaled_to(self, length: i32) -> Self {
        let part = |side: i32| (i64::from(side) * i64::from(length)).checked_div(self.length_squared().isqrt());
        Self { x: part(self.x).map_or(length, |x| x as i32), y: part(self.y).map_or(0, |y| y as i32) }
    }
}

pub(crate) struct SpatialGrid {
    reach: i32,
    rows: usize,
    /// Where each cell's bodies start, column by column, and then where the last one's end.
    starts: Vec<u32>,
    bodies: Vec<(usize, Point)>,
}

impl SpatialGrid {
    /// For places from the origin to `size`, and neighbours up to `reach` away.
    pub(crate) fn new(size: Point, reach: i32) -> Self {
        let [columns, rows] = [size.x, size.y].map(|side| (side / reach) as usize + 3);
        Self { reach, rows, starts: vec![0; columns * rows + 2], bodies: Vec::new() }
    }

    /// There is a border of empty cells, so each cell in use has all eight around it.
    fn cell(&self, place: Point) -> usize {
        (place.x / self.reach + 1) as usize * self.rows + (place.y / self.reach + 1) as usize
    }

    /// Puts the bodies in their cells, by a counting sort.
    pub(crate) fn sort(&mut self, places: impl ExactSizeIterator<Item = Point> + Clone) {
        // A cell is counted two places on. The sums then put its start one place on, and filling it moves that to its end.
        self.starts.fill(0);
        for place in places.clone() {
            let cell = self.cell(place);
            self.starts[cell + 2] += 1;
        }
        for cell in 2..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.bodies.resize(places.len(), Default::default());
        for (number, place) in places.enumerate() {
            let cell = self.cell(place);
            self.bodies[self.starts[cell + 1] as usize] = (number, place);
            self.starts[cell + 1] += 1;
        }
    }

    /// Each body within reach of `place`, and the square of its distance.
    pub(crate) fn around(&self, place: Point) -> impl Iterator<Item = (usize, i64)> {
        let middle = self.cell(place);
        let column = |cell: usize| &self.bodies[self.starts[cell - 1] as usize..self.starts[cell + 2] as usize];
        let bodies = [middle - self.rows, middle, middle + self.rows].into_iter().flat_map(column);
        let measured = bodies.map(move |&(number, other)| (number, place.to(other).length_squared()));
        measured.filter(|&(_, squared)| squared <= i64::from(self.reach).pow(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Rng;

    #[test]
    fn neighbours_are_those_that_a_scan_of_everyone_finds() {
        let mut rng = Rng::new(1, 1);
        let mut neighbours = SpatialGrid::new(Point { x: 900, y: 250 }, 100);
        let places = Vec::from_iter((0..300).map(|_| Point { x: rng.below(901) as i32, y: rng.below(251) as i32 }));
        neighbours.sort(places.iter().copied());
        for &place in &places {
            let mut found = Vec::from_iter(neighbours.around(place).map(|(number, _)| number));
            found.sort_unstable();
            assert_eq!(
                found,
                Vec::from_iter((0..300).filter(|&other| place.to(places[other]).length_squared() <= 10_000))
            );
        }
    }
}
