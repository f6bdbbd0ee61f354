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

mod actions;
mod assumption;
mod bits;
mod choices;
mod compile;
#[doc(hidden)]
pub mod conversion;
mod ctl;
mod engines;
mod explicit;
mod explicit_system;
mod findme;
mod graph;
mod job;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod json;
mod lazy;
mod lowered;
mod ltl;
mod machine;
mod meter;
mod options;
mod pipeline;
mod policy;
mod race;
mod ranking;
mod replay;
mod report;
mod sat;
mod smv;
mod strategy;
mod symbolic;
mod trace;
mod trace_text;
mod tree;
mod vacuity;
mod warning_policy;
mod warnings;

pub use assumption::{Assumption, AssumptionKind};
pub use explicit_system::{ExplicitSystem, ExplicitSystem as Atlas};
pub use options::{Engine, Limit, Options, Progress};
pub use pipeline::{bake, bake_code, check, check_each, plan};
pub use policy::{Policy, Reaction};
pub use report::{Count, Outcome, Plan, Report, RuleStatus, Verdict};
pub use trace::{Action, State, Trace};
#[doc(hidden)]
pub use {
    pipeline::{assumptions_of, choose},
    trace::TickEvents,
    tree::{RuleFilter, Tally, acts_alike, never_ticked},
};
