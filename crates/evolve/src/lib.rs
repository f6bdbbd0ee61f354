//! Evolves behaviour trees by genetic programming, without breaking the designer's rules.
//!
//! An [`Experiment`] says what to evolve, and an [`Arena`] is the game that the trees are tried in. A [`Run`] keeps its
//! checkpoints and results in a folder. A game that has its own main loop drives an [`Evolution`] instead.
//!
//! ```
//! use foreknow_evolve::{ArenaError, Evolution, Experiment, Measures, Trial};
//! use foreknow_runtime::tree::{Agents, Call, Status};
//!
//! let experiment = Experiment::parse("miner.toml", r#"
//!     format = 1
//!     population = 12
//!     generations = 10
//!     max_nodes = 4
//!     library.tasks = ["<Dig/>", "<Nap/>"]
//!     fitness.weights = { Gold = 1, ChromosomeSize = -0.5 }
//!     final = { finalists = 4, polish = 1 }
//! "#)?;
//!
//! // The game: each agent is ticked ten times, and earns gold whenever it digs.
//! let mine = |trial: &Trial| -> Result<Vec<Measures>, ArenaError> {
//!     trial.agents().iter().map(|&tree| {
//!         let mut miner = Agents::new(trial.trees()[tree].tree(), 1, trial.seed());
//!         let mut measures = Measures::new();
//!         for _ in 0..10 {
//!             miner.tick(0, &mut |call: &mut Call<'_>| {
//!                 measures.add("Gold", f64::from(call.id() == "Dig"));
//!                 Status::Running
//!             })?;
//!         }
//!         Ok(measures)
//!     }).collect()
//! };
//!
//! let result = Evolution::new(&experiment)?.finish(&mine)?;
//! assert!(result.best().unwrap().xml().contains("<Dig/>"));
//! assert_eq!(result.best().unwrap().score().mean(), 9.5);
//! # Ok::<(), foreknow_model::Error>(())
//! ```

mod arena;
mod crossover;
mod evolution;
mod experiment;
mod genome;
mod mutation;
#[doc(hidden)]
#[allow(missing_docs, reason = "hidden")]
pub mod outside;
mod pruning;
mod report;
mod result;
#[allow(missing_docs, reason = "hidden, and plain")]
mod rng;
mod round;
mod run;
#[allow(missing_docs, reason = "hidden")]
mod run_summary;
mod score;
mod selection;
mod study;
mod table;
mod verdict_cache;

pub use arena::{Arena, ArenaError, Candidate, Measures, Trial};
pub use evolution::{Evolution, Progress, Stage};
pub use experiment::Experiment;
pub use result::{EvolutionResult, EvolutionResult as Harvest, RuleResult, RuleResult as Ruling, Winner};
#[doc(hidden)]
pub use rng::Rng;
pub use run::Run;
pub use score::{Score, score};
#[doc(hidden)]
pub use study::{Finding, Study};
#[doc(hidden)]
pub use {
    run::on_threads,
    run_summary::{PopulationSummary, RunSummary, TreeSummary},
    score::rate,
};
