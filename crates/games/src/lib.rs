//! Small games that show Foreknow at work, on one deterministic 2D world.
//!
//! In the [`labyrinth`], runners that decide by model checking are measured against scripted ones. In the
//! [`ocean`], a state machine drives every fish. The [`zombies`] are an arena for evolving behaviour trees.
//!
//! ```
//! use foreknow_games::labyrinth::{Labyrinth, Runners};
//!
//! let series = Labyrinth::new().seed(7).matches(10);
//! let careful = series.play()?;
//! let heedless = series.clone().runners(Runners::ShortestPath).play()?;
//! assert!(careful.escape_rate() > heedless.escape_rate());
//! assert!(series.replay()?.starts_with("<!doctype html>"));
//! # Ok::<(), foreknow_games::labyrinth::PlayError>(())
//! ```

mod arenas;
pub mod labyrinth;
pub mod ocean;
mod replay;
#[doc(hidden)]
pub mod samples;
mod world;
pub mod zombies;

pub use arenas::arena_of;
#[doc(hidden)]
pub use arenas::{arena_of_game, outside_game};
