//! The part of Foreknow that a game ships. It needs `alloc` and nothing else.
//!
//! A [`Formula`] is a CTL formula over numbered [`Atom`]s. What an atom means is up to the model.
//!
//! ```
//! use foreknow_runtime::{Atom, Formula};
//!
//! let (key, exit) = (Formula::atom(Atom::new(0)), Formula::atom(Atom::new(1)));
//! let goal = key.and(exit.ef()).ef(); // EF (key & EF exit)
//! assert_eq!(goal.nodes().len(), 5);
//! ```

#![no_std]

extern crate alloc;

mod formula;

pub use formula::{Atom, Formula, FormulaBuilder, Node, NodeId, Quantifier, Window};
