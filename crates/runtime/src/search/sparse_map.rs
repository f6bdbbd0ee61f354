//! The vertices that one search has met, in order, each with a record.
//!
//! It is the sparse set of Briggs and Torczon, so emptying it takes no time however large the last search was.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use crate::SetupError;
use crate::budget::{filled, reserved};

pub(super) struct SparseMap<T> {
    /// Where each vertex is in the other lists. It may be stale, so it counts only if `vertices` agrees.
    places: Vec<u32>,
    vertices: Vec<u32>,
    records: Vec<T>,
}

impl<T> SparseMap<T> {
    pub(super) fn new(vertices: usize) -> Result<Self, SetupError> {
        Ok(Self { places: filled(0, vertices)?, vertices: reserved(vertices)?, records: reserved(vertices)? })
    }

    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.vertices.len() as u32
    }

    #[inline]
    pub(super) fn find(&self, vertex: u32) -> Option<u32> {
        let place = self.places[vertex as usize];
        (self.vertices.get(place as usize) == Some(&vertex)).then_some(place)
    }

    #[inline]
    pub(super) fn vertex(&self, place: u32) -> u32 {
        self.vertices[place as usize]
    }

    pub(super) fn first(&self) -> Option<&T> {
        self.records.first()
    }

    /// Adds a vertex that is not yet in the map, and returns its place.
    #[inline]
    pub(super) fn push(&mut self, vertex: u32, record: T) -> u32 {
        let place = self.len();
        self.places[vertex as usize] = place;
        self.vertices.push(vertex);
        self.records.push(record);
        place
    }

    pub(super) fn pop(&mut self) -> Option<(u32, T)> {
        self.vertices.pop().zip(self.records.pop())
    }

    pub(super) fn clear(&mut self) {
        self.vertices.clear();
        self.records.clear();
    }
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
