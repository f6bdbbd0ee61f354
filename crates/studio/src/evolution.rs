//! Runs of experiments. Those of `a/b.toml` are kept in `a/runs/b-1`, `a/runs/b-2` and so on, as `foreknow evolve` would
//! keep them. So a run outlives the server, and either can go on with the other's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use foreknow_draw::chart;
use foreknow_evolve::{Experiment, PopulationSummary, Progress, Run, RunSummary, Stage, TreeSummary};
use foreknow_games::{arena_of, outside_game};
use foreknow_model::{Diagnostic, Error};
use foreknow_source::FileSystem;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, diagnostics_json, locked, usage_error};
use crate::files::{Name, page_path};
use crate::games::Games;

#[derive(Deserialize)]
pub(crate) struct Request {
    path: Name,
    /// By default the latest.
    run: Option<usize>,
    action: Action,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    Look,
    /// An outside command is started only if `approved` is what the server last asked about.
    Start {
        resume: bool,
        approved: Option<Value>,
    },
    Pause,
    /// A population's starting tree and its best few.
    Trees(usize),
    /// A population, and the place of one of its trees.
    Replay(usize, usize),
}

#[derive(Default)]
struct Signals {
    pause: AtomicBool,
    progress: Mutex<Option<Progress>>,
    /// Why it failed, or its warnings.
    diagnostics: Mutex<Vec<Diagnostic>>,
}

struct Running {
    thread: JoinHandle<()>,
    signals: Arc<Signals>,
}

/// By folder.
#[derive(Default)]
pub(crate) struct Runs(Mutex<BTreeMap<PathBuf, Running>>);

fn folder(name: &Name, run: usize) -> PathBuf {
    let stem = name.path().file_stem().unwrap_or_default().to_string_lossy();
    name.path().with_file_name("runs").join(format!("{stem}-{run}"))
}

/// Refuses a measure that the game lacks, unless only an outside command could tell.
fn check_measures(experiment: &Experiment) -> Result<(), Error> {
    if outside_game(experiment.game()?)?.is_some() {
        Ok(())
    } else {
        experiment.check_measures(&*arena_of(experiment)?)
    }
}

impl Runs {
    /// The numbers of an experiment's runs, in order.
    fn numbers(&self, disk: &FileSystem, name: &Name) -> Vec<usize> {
        let number = |path: PathBuf| {
            let (_, suffix) = path.to_str()?.rsplit_once('-')?;
            let run = suffix.parse::<u32>().ok()? as usize;
            (path == folder(name, run)).then_some(run)
        };
        let mut folders = disk.list(&name.path().with_file_name("runs"));
        folders.extend(locked(&self.0).keys().cloned());
        BTreeSet::from_iter(folders.into_iter().filter_map(number)).into_iter().collect()
    }

    pub(crate) fn answer(&self, disk: &FileSystem, Request { path, run, action }: &Request, games: &Games) -> Reply {
        let numbers = self.numbers(disk, path);
        let run = run.filter(|run| numbers.contains(run)).or(numbers.last().copied());
        let recording = disk.recording();
        let experiment = Experiment::read_from(&recording, path.path()).map(|experiment| experiment.file_system(disk));
        let place = run.map(|run| folder(path, run));
        match action {
            Action::Look => Ok(self.look(&recording, &numbers, run, place, experiment)),
            Action::Pause => {
                let runs = locked(&self.0);
                let running = place.and_then(|place| runs.get(&place));
                if let Some(running) = running {
                    running.signals.pause.store(true, Relaxed);
                }
                Ok(running.is_some().into())
            }
            Action::Start { resume, approved } => {
                let experiment = experiment?;
                let command = outside_game(experiment.game()?)?
                    .map(|game| json!({ "command": game.words(), "folder": game.folder().to_string_lossy() }));
                if command.is_some() && command != *approved {
                    return Ok(json!({ "ask": command }));
                }
                let run = run.filter(|_| *resume).unwrap_or(numbers.last().map_or(1, |last| last + 1));
                self.start(disk, experiment, folder(path, run))?;
                Ok(json!({ "run": run }))
            }
            &Action::Trees(population) => {
                let trees = RunSummary::of(&experiment?, place.as_deref())?.tree_summaries(population)?;
                Ok(trees.iter().map(tree_json).collect())
            }
            &Action::Replay(population, rank) => {
                let experiment = experiment?;
                let summary = RunSummary::of(&experiment, place.as_deref())?;
                games.show(summary.replay(population, rank, &*arena_of(&experiment)?)?)
            }
        }
    }

    fn start(&self, disk: &FileSystem, experiment: Experiment, folder: PathBuf) -> Result<(), Error> {
        let mut runs = locked(&self.0);
        let arena = arena_of(&experiment)?;
        if let Some((busy, _)) = runs.iter().find(|(_, run)| !run.thread.is_finished()) {
            return Err(usage_error(format!("pause the run in `{}` first", page_path(busy))).into());
        }
        check_measures(&experiment)?;
        disk.make_folder(&folder)?;
        let signals = Arc::<Signals>::default();
        let place = folder.clone();
        let own = signals.clone();
        let work = move || {
            let run = Run::new(&experiment, place).resume(true).on_progress(|progress| {
                *locked(&own.progress) = Some(progress.clone());
                if own.pause.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            *locked(&own.diagnostics) = match run.play(&*arena) {
                Ok(result) => result.map(|result| result.warnings().to_vec()).unwrap_or_default(),
                Err(error) => error.diagnostics().to_vec(),
            };
        };
        let thread = std::thread::Builder::new()
            .spawn(work)
            .map_err(|error| usage_error(format!("cannot start the run: {error}")))?;
        runs.insert(folder, Running { thread, signals });
        Ok(())
    }

    /// `disk` has recorded the files that `experiment` was read from.
    fn look(
        &self,
        disk: &FileSystem,
        numbers: &[usize],
        run: Option<usize>,
        place: Option<PathBuf>,
        experiment: Result<Experiment, Error>,
    ) -> Value {
        let live = place
            .as_ref()
            .and_then(|place| locked(&self.0).get(place).map(|run| (!run.thread.is_finished(), run.signals.clone())));
        let (is_running, signals) = live.unwrap_or_default();
        let is_done =
            place.iter().any(|place| ["best.xml", "closest.xml"].iter().any(|name| disk.is_file(&place.join(name))));
        let summary = experiment.as_ref().map_err(Clone::clone).and_then(|experiment| {
            experiment.game()?;
            RunSummary::of(experiment, place.as_deref())
        });
        let (generation, generations) = summary.as_ref().map_or((0, 0), RunSummary::generations);
        let stage = match locked(&signals.progress).as_ref().map_or(Stage::Breeding, |progress| progress.stage) {
            _ if run.is_none() => "new",
            _ if !is_running && is_done && generation >= generations => "done",
            _ if !is_running => "paused",
            _ if signals.pause.load(Relaxed) => "pausing",
            Stage::Breeding => "breeding",
            Stage::Racing => "racing",
            _ => "scoring",
        };
        let mut problems = summary.as_ref().map_or_else(|error| error.diagnostics().to_vec(), RunSummary::rule_errors);
        let misnamed = experiment
            .as_ref()
            .ok()
            .filter(|_| summary.is_ok())
            .and_then(|experiment| check_measures(experiment).err());
        problems.extend(misnamed.iter().flat_map(Error::diagnostics).cloned());
        let repeat = locked(&signals.progress)
            .as_ref()
            .filter(|each| is_running && each.runs > 1)
            .map(|each| [each.run, each.runs]);
        json!({
            "runs": numbers, "run": run, "folder": place.as_ref().map(page_path), "stage": stage, "isRunning": is_running,
            "repeat": repeat, "generation": generation, "generations": generations,
            "mismatch": summary.as_ref().ok().and_then(RunSummary::mismatch),
            "populations": summary.as_ref().ok().map(|summary| Value::from_iter(summary.populations().into_iter().map(population_json))),
            "problems": diagnostics_json(problems.iter().chain(&*locked(&signals.diagnostics))),
            "data": crate::view::data_of(disk, &disk.requested()),
        })
    }
}

fn population_json(
    PopulationSummary { name, weights, locked, rules_file, is_verified, best, mean }: PopulationSummary,
) -> Value {
    let latest = best.last().zip(mean.last()).map(|(best, mean)| json!({ "best": best, "mean": mean }));
    let chart = latest.is_some().then(|| chart::lines("", &[("best".into(), best), ("mean".into(), mean)], (880, 230)));
    json!({
        "name": name, "weights": weights, "locked": locked, "rules": rules_file.map(page_path), "isVerified": is_verified,
        "latest": latest, "chart": chart,
    })
}

fn tree_json(TreeSummary { xml, rows, marks, nodes, score, rule_results }: &TreeSummary) -> Value {
    let picture = crate::picture::of_tree(rows, &[], marks);
    let rules = Value::from_iter(rule_results.iter().map(|rule_result| rule_result.to_json()));
    json!({ "xml": xml, "picture": picture, "nodes": nodes, "score": score.as_ref().map(|score| score.to_json()), "rules": rules })
}
