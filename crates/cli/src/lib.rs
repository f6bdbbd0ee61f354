//! Checks, runs and evolves the behaviour trees and state machines of game NPCs.
//!
//! This is the whole toolkit as one dependency. Leave out the default feature, which only builds the `foreknow`
//! command:
//!
//! ```sh
//! cargo add foreknow --no-default-features --path FOREKNOW/crates/cli
//! ```
//!
//! The tutorial below finds a bug in a guard, fixes it, runs the guard, and evolves it. Its files are in this
//! package's `tutorial` folder.
//!
//! # 1. Check a tree
//!
//! `guard.xml` is a behaviour tree in BehaviorTree.CPP's format:
//!
//! ```xml
#![doc = include_str!("../tutorial/guard.xml")]
//! ```
//!
//! `guard.rules.toml`, beside it, says what the game tells the guard, what its leaves do, and what must never happen:
//!
//! ```toml
#![doc = include_str!("../tutorial/guard.rules.toml")]
//! ```
//!
//! [`Model::read`] loads both, and [`check`] tries every answer that the game could give, at every tick. A rule that
//! fails comes with the shortest run that breaks it.
//!
//! ```
//! use foreknow::{Model, Options, RuleStatus, check};
//!
//! let guard = Model::read("tutorial/guard.xml")?;
//! let report = check(&guard, guard.specs(), &Options::new())?;
//! assert_eq!(report.status(), RuleStatus::Failed);
//!
//! let run = report.outcomes()[0].trace_text().unwrap();
//! assert!(run.contains("tick 1  sees_enemy = true: SeeEnemy succeeds, Shoot runs"));
//! assert!(run.contains("tick 2  sees_enemy = false: Shoot runs"));
//! # Ok::<(), foreknow::Error>(())
//! ```
//!
//! # 2. Fix it
//!
//! A `Sequence` resumes at its running child, so the guard never looks again. `fixed.xml` has a `ReactiveSequence` in
//! its place. This is the test to keep in a game's own suite:
//!
//! ```
//! use foreknow::{LoadOptions, Model, Options, RuleStatus, check};
//!
//! let rules = LoadOptions::new().rules("tutorial/guard.rules.toml");
//! let guard = Model::read_with("tutorial/fixed.xml", &rules)?;
//! let report = check(&guard, guard.specs(), &Options::new())?;
//! assert_eq!(report.status(), RuleStatus::Passed);
//! # Ok::<(), foreknow::Error>(())
//! ```
//!
//! Test for [`RuleStatus::Passed`], and not against `Failed`: a check that reaches a limit is [`RuleStatus::Unknown`].
//!
//! # 3. Ask how something can happen
//!
//! [`plan`] finds the ticks that meet a goal. `EF p` is CTL for "some run reaches `p`".
//!
//! ```
//! use foreknow::{LoadOptions, Model, Options, Verdict, plan};
//!
//! let rules = LoadOptions::new().rules("tutorial/guard.rules.toml");
//! let mut guard = Model::read_with("tutorial/fixed.xml", &rules)?;
//! let goal = guard.parse_spec("goal", "EF halted(Shoot)")?;
//! let found = plan(&guard, &goal, &Options::new())?;
//! assert_eq!(found.verdict(), Verdict::True);
//! assert_eq!(found.trace().unwrap().actions().len(), 2);
//! # Ok::<(), foreknow::Error>(())
//! ```
//!
//! # 4. Bake it and run it
//!
//! [`Model::bake`] compiles the tree for the [`runtime`], whose `tick` is the one that was checked. A game that loads
//! baked files needs only that crate, `foreknow-runtime`, which is `no_std` and has no dependencies.
//!
//! ```
//! use foreknow::runtime::tree::{CommandAgents, CommandKind, Tree};
//! use foreknow::{LoadOptions, Model};
//!
//! // In a build step.
//! let rules = LoadOptions::new().rules("tutorial/guard.rules.toml");
//! let baked = Model::read_with("tutorial/fixed.xml", &rules)?.bake()?;
//!
//! // At load: one guard, with the seed 7.
//! let mut guards = CommandAgents::new(&Tree::from_bytes(&baked)?, 1, 7);
//! let sees_enemy = guards.key("sees_enemy").unwrap();
//!
//! // In each frame, facts go in and commands come out.
//! for (sees, expected) in [(true, CommandKind::Start), (false, CommandKind::Halt)] {
//!     guards.set(0, sees_enemy, sees)?;
//!     guards.tick_all()?;
//!     let command = guards.commands()[0];
//!     assert_eq!(guards.actions()[command.action], "Shoot");
//!     assert_eq!(command.kind, expected);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # 5. Evolve it
//!
//! `experiment.toml` starts from the guard with the bug, and rewards it for shooting:
//!
//! ```toml
#![doc = include_str!("../tutorial/experiment.toml")]
//! ```
//!
//! The game is a function from a trial to each agent's measures. A guard that always shoots would score best, but only
//! a tree that is proved to keep the rule can win.
//!
//! ```
//! use foreknow::RuleStatus;
//! use foreknow::evolve::{ArenaError, Evolution, Experiment, Measures, Trial};
//! use foreknow::runtime::tree::{Agents, Call, Status};
//!
//! /// Ten ticks, with an enemy in sight for the first four.
//! fn play(trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
//!     let mut results = Vec::new();
//!     for &candidate in trial.agents() {
//!         let tree = trial.trees()[candidate].tree();
//!         let mut guard = Agents::new(tree, 1, trial.seed());
//!         let mut measures = Measures::new();
//!         for tick in 0..10 {
//!             guard.set(0, tree.key("sees_enemy").ok_or("no such fact")?, tick < 4)?;
//!             guard.tick(0, &mut |call: &mut Call<'_>| {
//!                 if call.id() == "Shoot" {
//!                     measures.add("Shots", 1.0);
//!                 }
//!                 call.contract_status().unwrap_or(Status::Running)
//!             })?;
//!         }
//!         results.push(measures);
//!     }
//!     Ok(results)
//! }
//!
//! let experiment = Experiment::read("tutorial/experiment.toml")?;
//! let result = Evolution::new(&experiment)?.finish(&play)?;
//! let best = result.best().unwrap();
//! assert!(best.xml().contains("<ReactiveSequence>") && best.xml().contains("<Shoot/>"));
//! assert_eq!(best.rule_results()[0].status(), RuleStatus::Passed);
//! # Ok::<(), foreknow::Error>(())
//! ```
//!
//! # Where to go next
//!
//! | To | Use |
//! | --- | --- |
//! | Check a state machine, or a model in SMV or FindMe's JSON | [`Model::read`] and [`check`], as above |
//! | Bound a check's time, memory or work | [`Options`] |
//! | See what a proof takes for granted of the game | [`Outcome::assumptions`] |
//! | Run a state machine | [`runtime::machine`] |
//! | Plan from an action file (GOAP) | [`Model::bake`], and [`runtime::planning`] |
//! | Decide inside a frame | [`runtime::Solver`], or a table from [`bake`] |
//! | Evolve from the game's own loop, or with checkpoints | [`evolve::Evolution`], [`evolve::Run`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `games` | The module `games`: the demo games, and the arena that an experiment's `[game]` names |
//! | `cli`, the default | `games`, and the command with its studio |

// The other files of this folder are the command's, under `main.rs`.

pub use foreknow_check::{
    Action, Assumption, AssumptionKind, Count, Engine, ExplicitSystem, Limit, Options, Outcome, Plan, Policy, Progress,
    Reaction, Report, RuleStatus, State, Trace, Verdict, bake, bake_code, check, check_each, plan,
};
#[doc(inline)]
pub use foreknow_evolve as evolve;
#[cfg(feature = "games")]
#[doc(inline)]
pub use foreknow_games as games;
pub use foreknow_model::{Diagnostic, Error, LoadOptions, Model, Severity, Spec, SpecKind, Value, VariableOrder};
#[doc(inline)]
pub use foreknow_runtime as runtime;
