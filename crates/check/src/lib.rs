//! Checks the specs of a model, and finds plans that meet a goal.
//!
//! ```
//! use foreknow_check::{Options, Verdict, check, plan};
//! use foreknow_model::Model;
//!
//! let mut model = Model::parse("guard.smv", "
//!     MODULE main
//!     VAR mode : {patrol, chase, stuck};
//!     ASSIGN
//!       init(mode) := patrol;
//!       next(mode) := case mode = patrol : chase; mode = chase : {patrol, stuck}; TRUE : stuck; esac;
//!     SPEC AG EF mode = patrol")?;
//!
//! let report = check(&model, model.specs(), &Options::new())?;
//! let outcome = &report.outcomes()[0];
//! assert_eq!(outcome.verdict(), Verdict::False);
//! assert_eq!(outcome.trace().unwrap().to_string(), "0  mode = patrol\n1  mode = chase\n2  mode = stuck\n");
//!
//! let goal = model.parse_spec("goal", "EG mode != stuck")?;
//! assert_eq!(plan(&model, &goal, &Options::new())?.trace().unwrap().loop_from(), Some(0));
//! # Ok::<(), foreknow_model::Error>(())
//! ```

mod assumption;
mod atlas;
mod behaviours;
mod bits;
mod checker;
mod compile;
#[doc(hidden)]
pub mod conversion;
mod ctl;
mod enumerated;
mod explore;
mod exported;
mod graph;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod json;
mod lazy;
mod ltl;
mod machine;
mod meter;
mod options;
mod policy;
mod race;
mod replay;
mod report;
mod space;
mod symbolic;
mod trace;
mod tree;
mod vacuity;
mod warnings;

pub use assumption::{Assumption, AssumptionKind};
pub use atlas::{ExplicitSystem, ExplicitSystem as Atlas};
pub use checker::check;
pub use lazy::{bake, plan};
pub use options::{Engine, Limit, Options, Progress};
pub use policy::{Policy, Reaction};
pub use report::{Count, Outcome, Plan, Report, RuleStatus, Verdict};
pub use trace::{Action, State, Trace};
#[doc(hidden)]
pub use {
    trace::Course,
    tree::{RuleFilter, Tally, acts_alike, never_ticked},
};
