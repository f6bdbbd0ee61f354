//! The 2D world under every game: walls on a grid, free bodies, paths, line of sight and seeded chance.
//!
//! Time passes in ticks of a fixed length. Everything here is integer arithmetic, so a seed gives the
//! same game on every machine.

mod grid;
mod paths;
mod sight;
mod spatial;

pub(crate) use foreknow_evolve::Rng;
pub(crate) use grid::{Grid, Heading, Layer, Tile};
pub(crate) use paths::Distances;
pub(crate) use spatial::{METRE, Point, SpatialGrid};
