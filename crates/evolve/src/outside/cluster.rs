//! Trials on a Dask cluster, for the command line. A Python process holds the client, and takes a round at a time.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use foreknow_model::rules::{Content, Item, Table};
use foreknow_model::{Diagnostic, Error};
use serde_json::{Value, json};

use super::command::{GRACE, GameFailure, failure, folder_of};
use super::process::{Process, WaitLimits};
use super::protocol::{read_results, write_trial};
use crate::experiment::canonical;
use crate::{Arena, ArenaError, Experiment, Measures, Trial};

static NEVER: AtomicBool = AtomicBool::new(false);
/// The workers time their own games, and Dask waits for a worker that is lost.
static NO_LIMITS: WaitLimits<'static> = WaitLimits { timeout: None, is_interrupted: &NEVER };

/// An experiment's `[game]`, as a text from which another process can make it.
pub fn portable(experiment: &Experiment) -> Result<String, Diagnostic> {
    let game = experiment.game()?;
    let command = if let Content::Table(table) = &game.content { table.get("command") } else { None };
    let file = folder_of(&command.unwrap_or(game).place).join("[game]");
    Ok(json!({ "file": file.to_string_lossy(), "toml": format!("game = {}", canonical(&game.content)) }).to_string())
}

/// The `[game]` that [`portable`] wrote.
pub fn game_of(portable: &str) -> Result<Item, Diagnostic> {
    let given: Value = serde_json::from_str(portable).unwrap_or_default();
    let table = Table::of_text(given["file"].as_str().unwrap_or_default(), given["toml"].as_str().unwrap_or_default())?;
    table.get("game").cloned().ok_or_else(|| Diagnostic::error("usage", "this does not describe a game"))
}

pub struct Cluster {
    relay: Mutex<Process>,
    game: String,
    /// The same game here, for its names and its replay.
    local: Box<dyn Arena + Send>,
}

impl Cluster {
    /// `FOREKNOW_PYTHON` names the Python that has `foreknow[dask]`, unless that is `python3`.
    pub fn connect(scheduler: &str, experiment: &Experiment, local: Box<dyn Arena + Send>) -> Result<Self, Error> {
        let python = std::env::var("FOREKNOW_PYTHON").unwrap_or("python3".into());
        let refusal = |failed| {
            let hint =
                format!("see that a scheduler is there, and that `{python}` or FOREKNOW_PYTHON has `foreknow[dask]`");
            failure(&format!("cannot use the Dask scheduler at `{scheduler}`"), failed).with_hint(hint)
        };
        let words = [&*python, "-m", "foreknow._cluster", scheduler].map(String::from);
        let mut relay = Process::start(&words, ".".as_ref())
            .map_err(|error| refusal(GameFailure { cause: error.to_string(), log: Vec::new() }))?;
        relay
            .receive("it had connected", NO_LIMITS)
            .map_err(|cause| refusal(GameFailure { cause, log: relay.log() }))?;
        Ok(Self { relay: relay.into(), game: portable(experiment)?, local })
    }
}

impl Arena for Cluster {
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
        self.play_all(std::slice::from_ref(trial)).map(|mut results| results.remove(0))
    }

    fn play_all(&self, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, ArenaError> {
        let request = json!({ "game": self.game, "trials": Vec::from_iter(trials.iter().map(|trial| write_trial(trial).to_string())) });
        let answer = self.relay.lock().unwrap_or_else(PoisonError::into_inner).ask(request, NO_LIMITS);
        Ok(answer.and_then(|answer| read_results(&answer["results"], trials)).map_err(|cause| {
            let mut lines = cause.lines();
            let error =
                Diagnostic::error("game-failed", format!("the cluster failed: {}", lines.next().unwrap_or_default()));
            lines.fold(error, Diagnostic::with_note)
        })?)
    }

    fn measures(&self) -> Option<Vec<String>> {
        self.local.measures()
    }

    fn replay(&self, trial: &Trial) -> Option<String> {
        self.local.replay(trial)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let relay = self.relay.get_mut().unwrap_or_else(PoisonError::into_inner);
        relay.close_input();
        relay.ends_by(std::time::Instant::now() + 5 * GRACE);
    }
}
