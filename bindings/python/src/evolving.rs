//! Experiments, runs and games. Trials and measures cross in the shapes of the protocol.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use foreknow_check::json::Envelope;
use foreknow_evolve::outside::{game_of, portable, protocol};
use foreknow_evolve::{
    self as evolve, Arena, ArenaError, EvolutionResult, Measures, Progress, Run, Trial, Winner, on_threads,
};
use foreknow_games::{arena_of, arena_of_game};
use foreknow_model::{Diagnostic, Error};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::raised;
use crate::waiting::{Caller, wait};

#[pyclass(frozen)]
pub(crate) struct Experiment(evolve::Experiment);

/// Plays by a Python function if there is one, and else in the experiment's own game.
struct PythonArena<'a> {
    caller: Caller<'a>,
    player: Option<&'a Py<PyAny>>,
    own: Option<&'a (dyn Arena + Send)>,
}

/// A list in which each trial is a text, so that Python can pass it on unread.
fn write_trials(trials: &[Trial]) -> String {
    Value::from_iter(trials.iter().map(|trial| protocol::write_trial(trial).to_string())).to_string()
}

fn read_results(results: &str, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, Diagnostic> {
    let results = serde_json::from_str(results).map_err(|_| "a measure is not a finite number".to_owned());
    let results = results.and_then(|results| protocol::read_results(&results, trials));
    results.map_err(|cause| Diagnostic::error("game-failed", format!("the arena's measures cannot be used: {cause}")))
}

impl Arena for PythonArena<'_> {
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
        self.play_all(std::slice::from_ref(trial)).map(|mut results| results.remove(0))
    }

    fn play_all(&self, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, ArenaError> {
        match self.player {
            Some(player) => {
                Ok(read_results(&self.caller.call(player, write_trials(trials)).ok_or("it was interrupted")?, trials)?)
            }
            None => self.own.ok_or("there is no game")?.play_all(trials),
        }
    }

    fn measures(&self) -> Option<Vec<String>> {
        self.own?.measures()
    }

    fn replay(&self, trial: &Trial) -> Option<String> {
        self.own?.replay(trial)
    }
}

fn progress_json(progress: &Progress) -> String {
    let Progress { run, runs, generation, generations, best, mean, rules_kept, rules, .. } = *progress;
    let stage = format!("{:?}", progress.stage).to_lowercase();
    let figures = json!({
        "stage": stage, "run": run, "runs": runs, "generation": generation, "generations": generations, "best": best,
        "mean": mean, "rules_kept": rules_kept, "rules": rules,
    });
    figures.to_string()
}

fn result_json(result: &EvolutionResult) -> String {
    let winner = |winner: &Winner| {
        let mut object = winner.to_json();
        object["xml"] = winner.xml().into();
        object["baked"] = winner.tree().to_bytes().into();
        object
    };
    let trees = json!({
        "best": result.best().map(winner),
        "start": winner(result.start()),
        "winners": Vec::from_iter(result.winners().map(winner)),
        "closest": Vec::from_iter(result.closest().map(winner)),
    });
    json!(Envelope::new(trees, result.warnings())).to_string()
}

impl Experiment {
    fn in_arena<'a, T: Send>(
        py: Python<'_>,
        (player, own): (Option<&'a Py<PyAny>>, Option<&'a (dyn Arena + Send)>),
        work: impl FnOnce(&PythonArena<'a>, &AtomicBool) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let is_stopped = AtomicBool::new(false);
        let stop = || {
            is_stopped.store(true, Ordering::Relaxed);
            if let Some(own) = own {
                own.interrupt();
            }
        };
        wait(py, stop, |caller| work(&PythonArena { caller, player, own }, &is_stopped))
    }

    fn own_game(&self, is_used: bool) -> PyResult<Option<Box<dyn Arena + Send>>> {
        is_used.then(|| arena_of(&self.0)).transpose().map_err(raised)
    }
}

#[pymethods]
impl Experiment {
    #[new]
    fn new(py: Python<'_>, path: PathBuf, changes: Vec<String>) -> PyResult<Self> {
        py.detach(|| evolve::Experiment::read(path)?.set_all(&changes)).map(Self).map_err(raised)
    }

    #[staticmethod]
    fn begun_with(folder: PathBuf) -> Option<(u64, usize)> {
        Run::begun_with(&folder)
    }

    /// What a [`Game`] is made from.
    fn game(&self) -> PyResult<String> {
        portable(&self.0).map_err(raised)
    }

    fn evolve(
        &self,
        py: Python<'_>,
        out: PathBuf,
        resume: bool,
        players: Players,
        watcher: Option<Py<PyAny>>,
    ) -> PyResult<Option<String>> {
        let own = self.own_game(players.is_own_game)?;
        Self::in_arena(py, (players.function.as_ref(), own.as_deref()), |arena, is_stopped| {
            let mut run = Run::new(&self.0, out).resume(resume).on_progress(|progress| {
                let is_heard = watcher
                    .as_ref()
                    .is_none_or(|watcher| arena.caller.call(watcher, progress_json(progress)).is_some());
                if is_heard && !is_stopped.load(Ordering::Relaxed) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if let Some(jobs) = players.jobs {
                run = run.jobs(jobs);
            }
            Ok(run.play(arena)?.as_ref().map(result_json))
        })
    }

    fn score(&self, py: Python<'_>, tree: PathBuf, seed: u64, trials: usize, players: Players) -> PyResult<String> {
        let own = self.own_game(players.is_own_game)?;
        Self::in_arena(py, (players.function.as_ref(), own.as_deref()), |arena, is_stopped| {
            let stoppable = Stoppable { arena, is_stopped };
            on_threads(players.jobs, || evolve::score(&self.0, tree, &stoppable, seed, trials))
                .map(|score| score.to_json().to_string())
        })
    }
}

/// Who plays the trials.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Players {
    /// A Python function that plays a round.
    function: Option<Py<PyAny>>,
    /// Whether the experiment's own game is the one played, here or on a cluster.
    is_own_game: bool,
    jobs: Option<usize>,
}

/// A score has no watcher to stop it, so its arena refuses the next batch instead.
struct Stoppable<'a> {
    arena: &'a dyn Arena,
    is_stopped: &'a AtomicBool,
}

impl Arena for Stoppable<'_> {
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
        self.arena.play(trial)
    }

    fn play_all(&self, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, ArenaError> {
        if self.is_stopped.load(Ordering::Relaxed) {
            Err("it was interrupted".into())
        } else {
            self.arena.play_all(trials)
        }
    }

    fn measures(&self) -> Option<Vec<String>> {
        self.arena.measures()
    }
}

#[pyclass]
pub(crate) struct Evolution(evolve::Evolution);

#[pymethods]
impl Evolution {
    #[new]
    fn new(experiment: &Experiment, checkpoint: Option<&str>) -> PyResult<Self> {
        let resume = |checkpoint| evolve::Evolution::resume(&experiment.0, checkpoint);
        checkpoint.map_or_else(|| evolve::Evolution::new(&experiment.0), resume).map(Self).map_err(raised)
    }

    fn ask(&mut self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.0.ask().map(write_trials)).map_err(raised)
    }

    fn tell(&mut self, py: Python<'_>, results: &str) -> PyResult<()> {
        py.detach(|| {
            self.0.ask().and_then(|trials| Ok(read_results(results, trials)?)).and_then(|results| self.0.tell(results))
        })
        .map_err(raised)
    }

    fn progress(&self) -> String {
        progress_json(&self.0.progress())
    }

    fn checkpoint(&self) -> String {
        self.0.checkpoint()
    }

    fn result(&self, py: Python<'_>, out: Option<PathBuf>) -> PyResult<String> {
        let finish = || {
            let result = self.0.result()?;
            if let Some(folder) = out {
                result.save(folder)?;
            }
            Ok::<_, Error>(result_json(&result))
        };
        py.detach(finish).map_err(raised)
    }
}

/// An experiment's game on a worker. Its processes end when it is dropped.
#[pyclass(frozen)]
pub(crate) struct Game(Box<dyn Arena + Send>);

#[pymethods]
impl Game {
    #[new]
    fn new(description: &str) -> PyResult<Self> {
        arena_of_game(&game_of(description).map_err(raised)?).map(Self).map_err(raised)
    }

    fn play(&self, py: Python<'_>, trial: &str) -> PyResult<String> {
        let play = || {
            let trial = protocol::read_trial(&serde_json::from_str(trial)?)
                .ok_or("the worker's Foreknow cannot read this trial")?;
            Ok::<_, ArenaError>(protocol::write_measures(&self.0.play(&trial)?).to_string())
        };
        py.detach(play).map_err(|error| {
            raised(
                error
                    .downcast()
                    .map_or_else(|error| Diagnostic::error("game-failed", error.to_string()), |known| *known),
            )
        })
    }
}
