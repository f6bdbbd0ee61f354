//! The vertices that one search has met, in order, each with a record.
//!
//! Places are numbered on from one search to the next, so emptying it takes no time however large the last search was.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use crate::SetupError;
use crate::budget::reserved;

/// How many vertices beyond the highest so far are made ready at once.
const MARGIN: usize = 1024;

pub(super) struct SparseMap<T> {
    /// For each vertex, its place plus `first_number`. A lower number is from an earlier search.
    numbers: Vec<u32>,
    first_number: u32,
    vertices: Vec<u32>,
    records: Vec<T>,
}

impl<T> SparseMap<T> {
    pub(super) fn new(vertices: usize) -> Result<Self, SetupError> {
        let numbers = reserved(vertices)?;
        Ok(Self { numbers, first_number: 1, vertices: reserved(vertices)?, records: reserved(vertices)? })
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.vertices.len() as u32
    }

    #[inline]
    pub(super) fn find(&self, vertex: u32) -> Option<u32> {
        self.numbers.get(vertex as usize)?.checked_sub(self.first_number)
    }

    #[inline]
    pub(super) fn vertex(&self, place: u32) -> u32 {
        self.vertices[place as usize]
    }

    #[inline]
    pub(super) fn vertices(&self) -> &[u32] {
        &self.vertices
    }

    pub(super) fn first(&self) -> Option<&T> {
        self.records.first()
    }

    /// Adds a vertex that is not yet in the map, and returns its place.
    #[inline(always)]
    pub(super) fn push(&mut self, vertex: u32, record: T) -> u32 {
        let place = self.len();
        if vertex as usize >= self.numbers.len() {
            cover(&mut self.numbers, vertex);
        }
        self.numbers[vertex as usize] = self.first_number + place;
        self.vertices.push(vertex);
        self.records.push(record);
        place
    }

    pub(super) fn pop(&mut self) -> Option<(u32, T)> {
        let vertex = self.vertices.pop()?;
        self.numbers[vertex as usize] = 0;
        Some((vertex, self.records.pop()?))
    }

    pub(super) fn clear(&mut self) {
        let next_number = u64::from(self.first_number) + u64::from(self.len());
        if next_number + self.numbers.capacity() as u64 > u64::from(u32::MAX) {
            self.numbers.clear();
            self.first_number = 1;
        } else {
            self.first_number = next_number as u32;
        }
        self.vertices.clear();
        self.records.clear();
    }
}

#[cold]
fn cover(numbers: &mut Vec<u32>, vertex: u32) {
    numbers.resize(numbers.capacity().min(vertex as usize + MARGIN), 0);
}

impl<T> Index<u32> for SparseMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, place: u32) -> &T {
        &self.records[place as usize]
    }
}

impl<T> IndexMut<u32> for SparseMap<T> {
    #[inline]
    fn index_mut(&mut self, place: u32) -> &mut T {
        &mut self.records[place as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_found_after_the_numbers_run_out() {
        let mut map = SparseMap::new(4).unwrap();
        map.first_number = u32::MAX - 9;
        for round in 0..8 {
            assert_eq!([0, 1, 2, 3].map(|vertex| map.find(vertex)), [None; 4]);
            map.push(round % 4, ());
            map.push((round + 1) % 4, ());
            assert_eq!(map.find((round + 1) % 4), Some(1));
            map.clear();
        }
        assert!(map.first_number < 20);
    }
}
