//! The local server and the page behind `foreknow studio`. It is part of that command, and not a stable interface.
//!
//! The page holds the texts, the undo history and what is selected. The server reads and saves files, and turns them
//! into pictures, verdicts and frames. The folder is the only truth that the two share.
//!
//! ```no_run
//! let studio = foreknow_studio::Studio::bind("npcs".as_ref(), 0)?;
//! println!("{}", studio.address());
//! studio.serve()?;
//! # Ok::<(), foreknow_model::Diagnostic>(())
//! ```

mod api;
mod assets;
mod edit;
mod evolution;
mod files;
mod frames;
mod games;
mod guard;
mod npcs;
mod picture;
mod server;
mod stepping;
mod verdicts;
mod versions;
mod view;

#[doc(hidden)]
pub use server::Studio;
