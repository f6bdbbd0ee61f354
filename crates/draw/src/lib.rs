//! Pictures for people. A [`Diagram`] is a state graph that can be written as SVG or as Graphviz DOT. An
//! [`Outline`] is the same for a tree. This crate serves the others, and is not a stable interface.
//!
//! ```
//! use foreknow_draw::Diagram;
//!
//! let mut guard = Diagram::new();
//! let patrol = guard.add_state("Patrol\nspeed = 1", true);
//! let chase = guard.add_state("Chase\nspeed = 3", false);
//! guard.add_transition(patrol, chase, "sees_enemy");
//! guard.add_transition(chase, patrol, "distance > 20");
//!
//! assert!(guard.to_dot().contains("s0 -> s1"));
//! assert!(guard.to_svg()?.contains("distance &gt; 20"));
//! # Ok::<(), foreknow_draw::DrawError>(())
//! ```

#[doc(hidden)]
pub mod chart;
mod diagram;
mod error;
mod label;
mod outline;

#[doc(hidden)]
pub use {
    diagram::{Diagram, StateId},
    error::DrawError,
    label::escape_xml,
    outline::{Mark, Outline, Shape},
};
