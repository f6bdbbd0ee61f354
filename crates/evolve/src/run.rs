//! An experiment's runs in a folder of their own: checkpoints, resuming, repeats and the grid.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foreknow_model::{Diagnostic, Error};
use foreknow_source::{FileSystem, TextFile, UNFINISHED};

use crate::evolution::state::State;
use crate::table::rounded;
use crate::{Arena, Evolution, EvolutionResult, Experiment, Progress};

const CHECKPOINT: &str = "checkpoint.json";
const LOCK: &str = ".lock";
/// The least time between two checkpoints. A clock decides only when they are written, never what is in them.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(250);

type Watcher<'a> = Box<dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'a>;

/// Runs an experiment, with its repeats and its grid, and keeps checkpoints and results in a folder.
pub struct Run<'a> {
    experiment: Experiment,
    folder: PathBuf,
    jobs: Option<usize>,
    resume: bool,
    watcher: Watcher<'a>,
}

impl std::fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run")
            .field("experiment", &self.experiment)
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

/// Does `work` with this many threads, or one for each core.
#[doc(hidden)]
pub fn on_threads<T: Send>(jobs: Option<usize>, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0)).stack_size(8 << 20).build();
    pool.map_err(|error| Diagnostic::error("usage", format!("cannot start the threads: {error}")))?.install(work)
}

fn about(path: &Path, code: &'static str, message: &str) -> Diagnostic {
    let name = path.to_string_lossy();
    Diagnostic::error(code, format!("`{name}` {message}")).in_file(&name)
}

/// The names in a folder, but for what a run leaves while it works.
fn contents(files: &FileSystem, folder: &Path) -> Vec<String> {
    let names = files.list(folder).into_iter().map(|path| file_name(&path));
    names.filter(|name| name != LOCK && !name.starts_with(UNFINISHED)).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Takes a folder for one process, until the returned file is dropped. Unless `is_ours` it must be empty.
pub(crate) fn claim(
    files: &FileSystem,
    folder: &Path,
    resume: bool,
    is_ours: impl Fn(&str) -> bool,
) -> Result<File, Diagnostic> {
    let refuse_if_taken = || {
        let names = contents(files, folder);
        let holds_run = names.iter().any(|name| is_ours(name));
        if names.is_empty() || holds_run && resume {
            return Ok(());
        }
        let (message, hint) = if holds_run {
            ("holds a run already", "go on with it by `--resume`, or name another folder")
        } else {
            ("is not empty, and holds no such run to resume", "name a new folder")
        };
        Err(about(folder, "file-exists", message).with_hint(hint.to_owned()))
    };
    refuse_if_taken()?;
    files.make_folder(folder)?;
    let lock = files.open_lock(&folder.join(LOCK));
    let lock = lock.map_err(|error| about(folder, "unwritable-file", &format!("cannot be written in: {error}")))?;
    if matches!(fs4::FileExt::try_lock(&lock), Err(fs4::TryLockError::WouldBlock)) {
        return Err(about(folder, "file-exists", "is in use by a run that is still going"));
    }
    refuse_if_taken().map(|()| lock)
}

/// Removes the files that a kill cut short.
fn remove_unfinished(files: &FileSystem, folder: &Path) {
    for path in files.list(folder).into_iter().chain(files.list(&folder.join("top"))) {
        if file_name(&path).starts_with(UNFINISHED) {
            let _ = files.remove(&path);
        }
    }
}

pub(crate) fn read_checkpoint(files: &FileSystem, folder: &Path) -> Result<Option<State>, Diagnostic> {
    let path = folder.join(CHECKPOINT);
    let mut bytes = Vec::new();
    match files.open(&path).and_then(|mut file| file.read_to_end(&mut bytes)) {
        Ok(_) => {}
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(about(&path, "unreadable-file", &format!("cannot be read: {error}"))),
    }
    let text = TextFile::new(bytes).text().unwrap_or_default();
    State::read(&text).map(Some).map_err(|error| error.in_file(&path.to_string_lossy()))
}

/// Saves a result in place of an earlier one of the same run, which may have had other files.
fn deliver(result: &EvolutionResult, folder: &Path) -> Result<(), Error> {
    let files = &result.experiment.files;
    remove_unfinished(files, folder);
    result.save(folder)?;
    for population in result.winners().map(|winner| winner.population()) {
        let mut stems = vec![format!("closest-{population}")];
        if population == result.start().population() {
            stems.push("closest".to_owned());
        }
        for stem in stems {
            let _ = files.remove(&folder.join(format!("{stem}.xml")));
            let _ = files.remove(&folder.join(format!("{stem}.rules.toml")));
        }
    }
    Ok(())
}

impl<'a> Run<'a> {
    /// A run in `folder`, which must be new or empty.
    pub fn new(experiment: &Experiment, folder: impl Into<PathBuf>) -> Self {
        let watcher = Box::new(|_: &Progress| ControlFlow::Continue(()));
        Self { experiment: experiment.clone(), folder: folder.into(), jobs: None, resume: false, watcher }
    }

    /// Uses this many threads, and not one for each core. The results are the same.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: Some(jobs.max(1)), ..self }
    }

    /// Goes on with the run in the folder, if there is one. It may be given more generations.
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Calls `watcher` after each round of trials. If it breaks, the run saves a checkpoint and stops.
    pub fn on_progress(self, watcher: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'a) -> Self {
        Self { watcher: Box::new(watcher), ..self }
    }

    /// The seed and the number of generations of the run in a folder, if there is one.
    #[doc(hidden)]
    pub fn begun_with(folder: &Path) -> Option<(u64, usize)> {
        let read = |folder: &Path| read_checkpoint(&FileSystem::disk(), folder).ok();
        let state = read(folder)?.or_else(|| read(&folder.join("run-1"))?)?;
        Some((state.seed, state.generations))
    }

    /// Plays it to the end in `arena`, and returns what the best run found. `None` if the watcher stopped it.
    ///
    /// # Errors
    /// If the folder holds something else, a file cannot be written, or the game fails. No generation is lost.
    pub fn play(&self, arena: &dyn Arena) -> Result<Option<EvolutionResult>, Error> {
        on_threads(self.jobs, || self.play_here(arena))
    }

    /// As [`play`](Self::play), on the threads of the caller.
    pub(crate) fn play_here(&self, arena: &dyn Arena) -> Result<Option<EvolutionResult>, Error> {
        let runs = self.experiment.runs()?;
        for (experiment, _) in &runs {
            experiment.populations.iter().try_for_each(|population| population.fitness.require())?;
            experiment.check_measures(arena)?;
        }
        let _lock = claim(&self.experiment.files, &self.folder, self.resume, |name| {
            name == if runs.len() == 1 { CHECKPOINT } else { "run-1" }
        })?;
        if let [(experiment, _)] = &runs[..] {
            return self.one(experiment, &self.folder, (1, 1), arena);
        }
        let (_, first_point) = &runs[0];
        let mut headings = vec!["run".to_owned(), "seed".to_owned()];
        headings.extend(first_point.iter().map(|(key, _)| key.clone()));
        headings.extend(["mean", "ci95", "nodes"].map(String::from));
        let mut table = vec![headings];
        let mut best: Option<EvolutionResult> = None;
        for ((experiment, point), number) in runs.iter().zip(1..) {
            let name = format!("run-{number}");
            let mean_score = |run: &EvolutionResult| run.best().map(|best| best.score().mean());
            let Some(result) = self.one(experiment, &self.folder.join(&name), (number, runs.len()), arena)? else {
                return Ok(None);
            };
            let figures =
                result.best().map(|best| [Some(best.score().mean()), best.score().ci95(), Some(best.nodes() as f64)]);
            let figures = figures.unwrap_or_default().map(|figure| figure.map(rounded).unwrap_or_default());
            let mut row = vec![name, experiment.seed.to_string()];
            row.extend(point.iter().map(|(_, value)| value.clone()));
            row.extend(figures);
            table.push(row);
            best = best.filter(|best| mean_score(best) >= mean_score(&result)).or(Some(result));
        }
        if let Some(best) = &mut best {
            best.runs = table;
            deliver(best, &self.folder)?;
        }
        Ok(best)
    }

    fn one(
        &self,
        experiment: &Experiment,
        folder: &Path,
        (run, runs): (usize, usize),
        arena: &dyn Arena,
    ) -> Result<Option<EvolutionResult>, Error> {
        let path = folder.join(CHECKPOINT);
        let files = &experiment.files;
        let mut state = read_checkpoint(files, folder)?.unwrap_or_else(|| State::new(experiment));
        state.fit(experiment).map_err(|error| error.in_file(&path.to_string_lossy()))?;
        let mut evolution = Evolution::of(experiment, state)?;
        files.make_folder(folder)?;
        remove_unfinished(files, folder);
        let mut due = Instant::now();
        let mut outcome = Ok(ControlFlow::Continue(true));
        loop {
            if !matches!(outcome, Ok(ControlFlow::Continue(true))) || Instant::now() >= due {
                let started = Instant::now();
                files.save(&path, evolution.checkpoint().as_bytes())?;
                // A long history takes long to write, and must not come to take most of the time.
                due = Instant::now() + CHECKPOINT_INTERVAL.max(30 * started.elapsed());
            }
            match outcome? {
                ControlFlow::Break(()) => return Ok(None),
                ControlFlow::Continue(false) => break,
                ControlFlow::Continue(true) => {}
            }
            let watch = |is_busy, evolution: &Evolution| {
                if is_busy {
                    (self.watcher)(&Progress { run, runs, ..evolution.progress() }).map_continue(|()| true)
                } else {
                    ControlFlow::Continue(false)
                }
            };
            outcome = evolution.step(arena).map(|is_busy| watch(is_busy, &evolution));
        }
        let result = evolution.finish(arena)?;
        deliver(&result, folder).map(|()| Some(result))
    }
}
