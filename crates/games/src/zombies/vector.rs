//! Places and directions, in centimetres. Only the operations that IEEE 754 defines exactly are used, so every machine
//! gets the same numbers.

use std::ops::{Add, Mul, Sub};

use crate::world::Tile;

/// The side of a tile.
pub(super) const TILE: f32 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vector {
    pub(super) x: f32,
    pub(super) y: f32,
}

impl Vector {
    /// Of length 1, this many degrees from east.
    pub(super) fn at_angle(degrees: f32) -> Self {
        Self { x: libm::cosf(degrees.to_radians()), y: libm::sinf(degrees.to_radians()) }
    }

    pub(super) fn centre_of(tile: Tile) -> Self {
        Self { x: (f32::from(tile.x) + 0.5) * TILE, y: (f32::from(tile.y) + 0.5) * TILE }
    }

    pub(super) fn tile(self) -> Tile {
        Tile::new((self.x * (1.0 / TILE)) as i16, (self.y * (1.0 / TILE)) as i16)
    }

    pub(super) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub(super) fn squared(self) -> f32 {
        self.dot(self)
    }

    pub(super) fn length(self) -> f32 {
        self.squared().sqrt()
    }

    pub(super) fn is_within(self, distance: f32) -> bool {
        self.squared() <= distance * distance
    }

    /// The same direction at length 1, if it has one.
    pub(super) fn unit(self) -> Option<Self> {
        (self.squared() > 1e-6).then(|| self * (1.0 / self.length()))
    }

    /// Whether it points within the angle of this `cosine` of `axis`, whose length is 1.
    pub(super) fn is_in_cone(self, axis: Self, cosine: f32) -> bool {
        self.dot(axis) >= cosine * self.length()
    }

    /// Turned by the angle of `turn`, whose length is 1.
    pub(super) fn turned(self, turn: Self) -> Self {
        Self { x: self.x * turn.x - self.y * turn.y, y: self.x * turn.y + self.y * turn.x }
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
