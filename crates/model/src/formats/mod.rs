//! The formats that Foreknow reads and writes, one folder for each.

pub mod baked;
pub mod findme;
pub(crate) mod smv;
