//! Any program as the arena. Each thread that plays a trial takes an idle copy of it, or starts one.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use foreknow_model::Diagnostic;
use foreknow_model::rules::{Errors, Table};
use foreknow_source::Place;
use serde::Deserialize;

use super::process::{Process, WaitLimits};
use super::protocol::{read_measures, write_trial};
use crate::experiment::Section;
use crate::{Arena, ArenaError, Measures, Trial};

/// How long a game may take to end once its input is closed.
pub(super) const GRACE: Duration = Duration::from_secs(2);

pub struct CommandArena {
    words: Vec<String>,
    folder: PathBuf,
    timeout: Duration,
    retries: usize,
    pub(super) place: Place,
    idle: Mutex<Vec<Process>>,
    /// The measures that its first copy named.
    measures: OnceLock<Option<Vec<String>>>,
    is_interrupted: AtomicBool,
}

pub(super) struct GameFailure {
    pub(super) cause: String,
    /// The game's last output.
    pub(super) log: Vec<String>,
}

/// The folder of the file that `command` is written in.
pub(super) fn folder_of(place: &Place) -> PathBuf {
    let folder = foreknow_source::folder_of(Path::new(place.file()));
    std::path::absolute(folder).unwrap_or(folder.into())
}

pub(super) fn failure(what: &str, GameFailure { cause, log }: GameFailure) -> Diagnostic {
    let error = Diagnostic::error("game-failed", format!("{what}: {cause}"));
    let heading = if log.is_empty() { "it printed nothing" } else { "its last output was:" };
    log.into_iter().fold(error.with_note(heading), |error, line| error.with_note(format!("| {line}")))
}

impl CommandArena {
    /// Of a `[game]` that has a `command`. Nothing is started yet.
    pub fn read(game: &Table, errors: &mut Errors) -> Option<Self> {
        game.allow(&["command", "timeout", "retries"], "a `[game]` with a command", errors);
        let command = game.get("command")?;
        let words = match &command.content {
            foreknow_model::rules::Content::List(words) if !words.is_empty() => {
                words.iter().map(|word| word.text(errors).map(str::to_owned))
            }
            _ => return command.refuse("a list of the program and its arguments, as no shell is used", errors),
        };
        let words = words.collect::<Option<_>>()?;
        let timeout = game.get("timeout").and_then(|item| item.number(0.01, 1e6, errors)).unwrap_or(120.0);
        Some(Self {
            words,
            folder: folder_of(&command.place),
            timeout: Duration::from_secs_f64(timeout),
            retries: Section::whole(game, errors).count("retries", 2, 0, 100),
            place: command.place.clone(),
            idle: Mutex::default(),
            measures: OnceLock::new(),
            is_interrupted: AtomicBool::new(false),
        })
    }

    /// Where the program is started.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The program and its arguments.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    fn limits(&self) -> WaitLimits<'_> {
        WaitLimits { timeout: Some(self.timeout), is_interrupted: &self.is_interrupted }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new copy that has said that it is ready.
    pub(super) fn start(&self) -> Result<Process, GameFailure> {
        let started = Process::start(&self.words, &self.folder);
        let mut copy = started.map_err(|error| GameFailure {
            cause: format!("`{}` cannot be started: {error}", self.words[0]),
            log: Vec::new(),
        })?;
        let named = copy.receive("its first message, {\"foreknow\": 1}", self.limits()).and_then(|hello| {
            Option::deserialize(&hello["measures"])
                .map_err(|_| "`measures` in its first message is not a list of names".to_owned())
        });
        let named = named.map_err(|cause| GameFailure { cause, log: copy.log() })?;
        self.measures.get_or_init(|| named);
        Ok(copy)
    }

    pub(super) fn play_on(&self, copy: &mut Process, trial: &Trial) -> Result<Vec<Measures>, GameFailure> {
        let answer = copy.ask(write_trial(trial), self.limits());
        answer
            .and_then(|answer| read_measures(&answer["agents"], trial.agents().len()))
            .map_err(|cause| GameFailure { cause, log: copy.log() })
    }
}

impl Arena for CommandArena {
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
        let mut tries = 0;
        loop {
            tries += 1;
            let waiting = if tries == 1 { self.idle().pop() } else { None };
            let played = waiting
                .map_or_else(|| self.start(), Ok)
                .and_then(|mut copy| Ok((self.play_on(&mut copy, trial)?, copy)));
            match played {
                Ok((measures, copy)) => {
                    self.idle().push(copy);
                    return Ok(measures);
                }
                Err(failed) if tries > self.retries || self.is_interrupted.load(Ordering::Relaxed) => {
                    let times = if tries == 1 { String::new() } else { format!(" {tries} times in a row") };
                    return Err(failure(&format!("the game failed{times} on seed {}", trial.seed()), failed)
                        .at(self.place.clone())
                        .into());
                }
                Err(_) => {}
            }
        }
    }

    /// It knows none until a copy has started.
    fn measures(&self) -> Option<Vec<String>> {
        self.measures.get().cloned().flatten()
    }

    fn interrupt(&self) {
        self.is_interrupted.store(true, Ordering::Relaxed);
    }
}

impl Drop for CommandArena {
    fn drop(&mut self) {
        let mut copies = self.idle();
        let deadline = Instant::now() + GRACE;
        // All are told first, so that they end side by side.
        for copy in copies.iter_mut() {
            copy.close_input();
        }
        for copy in copies.iter_mut() {
            let _ = copy.ends_by(deadline);
        }
    }
}
