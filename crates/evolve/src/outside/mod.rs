//! Games that run in other processes, and the JSON Lines protocol that they speak. `docs/your-game.md` defines it.

mod cluster;
mod command;
mod examination;
mod process;
pub mod protocol;

pub use cluster::{Cluster, game_of, portable};
pub use command::CommandArena;
pub use examination::examine;
