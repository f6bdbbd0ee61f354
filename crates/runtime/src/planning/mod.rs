//! Goal-oriented action planning from a baked action file, or from an SMV model that was baked as code.
//!
//! A [`Domain`] is the file. Each NPC is an [`Agent`], which holds its facts and variables. One [`Planner`] serves any
//! number of them. It searches only the states that an answer needs, and calls nothing back.
//!
//! ```
//! use foreknow_runtime::planning::{Domain, Planner};
//! use foreknow_runtime::{Budget, Capacity};
//!
//! # let bytes = include_bytes!("../../tests/runtime/fixtures/soldier.v1.fkb");
//! let domain = Domain::from_bytes(bytes)?;
//! let mut planner = Planner::new(&domain, Capacity::states(10_000))?;
//! let mut soldier = domain.agent();
//! soldier.set(domain.key("door_open").unwrap(), true)?;
//! soldier.set(domain.key("target_seen").unwrap(), true)?;
//!
//! let choice = planner.choose(&soldier, &mut Budget::new(20_000));
//! assert_eq!(domain.actions()[choice.action().unwrap()].name(), "go_armoury");
//!
//! // Once the game has carried it out:
//! soldier.finish(&choice);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
#[allow(missing_docs, reason = "its public items are for `inner`, which is hidden")]
mod definition;
mod domain;
mod explanation;
mod file;
mod landmark_cut;
mod moves;
mod planner;
mod relaxation;
mod state_table;
#[allow(missing_docs, reason = "as above")]
mod term;
mod view;
mod world;

pub use agent::Agent;
pub use definition::Action;
pub use domain::Domain;
pub use planner::{Choice, Planner, Steps};

/// What the compiler and the checker share with the runtime. It may change in any release.
#[doc(hidden)]
pub mod inner {
    pub use super::definition::{
        ActionRules, Assignment, Definition, Dynamics, GoalDefinition, Input, MOST_ACTIONS, MOST_JUSTICE, Outcome,
        Program, Rule, Variable,
    };
    pub use super::planner::Reaction;
    pub use super::term::{DEEPEST_TERM, Term};
}
