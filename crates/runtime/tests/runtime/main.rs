//! The runtime through its public API. `oracle` is the slow twin that the rest is compared with.

mod agreement;
mod baked;
mod facts;
mod frames;
mod laziness;
mod machines;
mod model;
mod oracle;
mod saves;
mod trees;
mod witnesses;
