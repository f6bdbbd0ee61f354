//! The runtime through its public API. `oracle` is the slow twin that the rest is compared with.

mod agreement;
mod baked;
mod changes;
mod facts;
mod frames;
mod laziness;
mod machines;
mod many_goals;
mod model;
mod nested_plans;
mod oracle;
mod planning;
mod queries;
mod rooms;
mod saves;
mod trees;
mod turns;
mod witnesses;
