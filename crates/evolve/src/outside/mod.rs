//! Games that run in other processes, and the JSON Lines protocol that they speak. `docs/your-game.md` defines it.

mod adapter_test;
mod cluster;
mod command;
mod process;
pub mod protocol;

pub use adapter_test::test_adapter;
pub use cluster::{Cluster, game_of, portable};
pub use command::CommandArena;
