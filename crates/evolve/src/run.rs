//! An experiment's runs in a folder of their own: checkpoints, resuming, repeats and the grid.

use std::fs::File;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foreknow_model::{Diagnostic, Error};
use foreknow_source::{TextFile, UNFINISHED, make_folder, permit, save};

use crate::evolution::state::State;
use crate::sheet::rounded;
use crate::{Arena, Evolution, EvolutionResult, Experiment, Progress};

const CHECKPOINT: &str = "checkpoint.json";
const LOCK: &str = ".lock";
/// The least time between two checkpoints. A clock decides only when they are written, never what is in them.
const PATIENCE: Duration = Duration::from_millis(250);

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
fn contents(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.filter(|name| name != LOCK && !name.starts_with(UNFINISHED)).collect()
}

/// Takes a folder for one process, until the returned file is dropped. Unless `is_ours` it must be empty.
pub(crate) fn claim(folder: &Path, resume: bool, is_ours: impl Fn(&str) -> bool) -> Result<File, Diagnostic> {
    let refuse_if_taken = || {
        let names = contents(folder);
        let (message, hint) = match names.iter().any(|name| is_ours(name)) {
            _ if names.is_empty() => return Ok(()),
            true if resume => return Ok(()),
            true => ("holds a run already", "go on with it by `--resume`, or name another folder"),
            false => ("is not empty, and holds no such run to resume", "name a new folder"),
        };
        Err(about(folder, "file-exists", message).with_hint(hint.to_owned()))
    };
    refuse_if_taken()?;
    make_folder(folder)?;
    let lock =
        permit(&folder.join(LOCK)).and_then(|()| File::options().create(true).append(true).open(folder.join(LOCK)));
    let lock = lock.map_err(|error| about(folder, "unwritable-file", &format!("cannot be written in: {error}")))?;
    if matches!(fs4::FileExt::try_lock(&lock), Err(fs4::TryLockError::WouldBlock)) {
        return Err(about(folder, "file-exists", "is in use by a run that is still going"));
    }
    refuse_if_taken().map(|()| lock)
}

/// Removes the files that a kill cut short.
fn sweep(folder: &Path) {
    let folders = [folder.to_owned(), folder.join("top")].into_iter().filter(|folder| permit(folder).is_ok());
    let entries = folders.flat_map(|folder| folder.read_dir()).flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(UNFINISHED)) {
        let _ = std::fs::remove_file(entry.path());
    }
}

pub(crate) fn saved(folder: &Path) -> Result<Option<State>, Diagnostic> {
    let path = folder.join(CHECKPOINT);
    match permit(&path).and_then(|()| std::fs::read(&path)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(about(&path, "unreadable-file", &format!("cannot be read: {error}"))),
        Ok(bytes) => State::read(&TextFile::new(bytes).text().unwrap_or_default())
            .map(Some)
            .map_err(|error| error.in_file(&path.to_string_lossy())),
    }
}

/// Saves a harvest in place of an earlier one of the same run, which may have had other files.
fn deliver(harvest: &EvolutionResult, folder: &Path) -> Result<(), Error> {
    sweep(folder);
    harvest.save(folder)?;
    for population in harvest.winners().map(|winner| winner.population()) {
        let is_first = population == harvest.start().population();
        let stems = [format!("closest-{population}")].into_iter().chain(is_first.then(|| "closest".to_owned()));
        let names = stems.flat_map(|stem| [format!("{stem}.xml"), format!("{stem}.rules.toml")]);
        names.for_each(|name| _ = std::fs::remove_file(folder.join(name)));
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
        let state = saved(folder).ok()?.or_else(|| saved(&folder.join("run-1")).ok()?)?;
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
        let _lock =
            claim(&self.folder, self.resume, |name| name == if runs.len() == 1 { CHECKPOINT } else { "run-1" })?;
        if let [(experiment, _)] = &runs[..] {
            return self.one(experiment, &self.folder, (1, 1), arena);
        }
        let keys = runs[0].1.iter().map(|axis| axis.0.clone());
        let mut table = vec![Vec::from_iter(
            ["run", "seed"]
                .map(String::from)
                .into_iter()
                .chain(keys)
                .chain(["mean", "ci95", "nodes"].map(String::from)),
        )];
        let mut best: Option<EvolutionResult> = None;
        for ((experiment, point), number) in runs.iter().zip(1..) {
            let (name, merit) =
                (format!("run-{number}"), |run: &EvolutionResult| run.best().map(|best| best.score().mean()));
            let Some(harvest) = self.one(experiment, &self.folder.join(&name), (number, runs.len()), arena)? else {
                return Ok(None);
            };
            let figures =
                harvest.best().map(|best| [Some(best.score().mean()), best.score().ci95(), Some(best.nodes() as f64)]);
            let figures = figures.unwrap_or_default().map(|figure| figure.map(rounded).unwrap_or_default());
            table.push(
                [name, experiment.seed.to_string()]
                    .into_iter()
                    .chain(point.iter().map(|axis| axis.1.clone()))
                    .chain(figures)
                    .collect(),
            );
            best = best.filter(|best| merit(best) >= merit(&harvest)).or(Some(harvest));
        }
        best.iter_mut().for_each(|best| best.runs = table.clone());
        best.iter().try_for_each(|best| deliver(best, &self.folder))?;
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
        let mut state = saved(folder)?.unwrap_or_else(|| State::new(experiment));
        state.fit(experiment).map_err(|error| error.in_file(&path.to_string_lossy()))?;
        let mut evolution = Evolution::of(experiment, state)?;
        make_folder(folder)?;
        sweep(folder);
        let mut due = Instant::now();
        let mut outcome = Ok(ControlFlow::Continue(true));
        loop {
            if !matches!(outcome, Ok(ControlFlow::Continue(true))) || Instant::now() >= due {
                let started = Instant::now();
                save(&path, evolution.checkpoint().as_bytes())?;
                // A long history takes long to write, and must not come to take most of the time.
                due = Instant::now() + PATIENCE.max(30 * started.elapsed());
            }
            match outcome? {
                ControlFlow::Break(()) => return Ok(None),
                ControlFlow::Continue(false) => break,
                ControlFlow::Continue(true) => {}
            }
            let watch = |is_busy, evolution: &Evolution| match is_busy {
                true => (self.watcher)(&Progress { run, runs, ..evolution.progress() }).map_continue(|()| true),
                false => ControlFlow::Continue(false),
            };
            outcome = evolution.step(arena).map(|is_busy| watch(is_busy, &evolution));
        }
        let harvest = evolution.finish(arena)?;
        deliver(&harvest, folder).map(|()| Some(harvest))
    }
}
