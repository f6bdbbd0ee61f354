//! Runs of experiments. Those of `a/b.toml` are kept in `a/runs/b-1`, `a/runs/b-2` and so on, as `foreknow evolve` would
//! keep them. So a run outlives the server, and either can go on with the other's.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use foreknow_draw::chart;
use foreknow_evolve::{Contender, Experiment, Lineup, Progress, Run, RunSummary, Stage};
use foreknow_games::{arena_of, outside_game};
use foreknow_model::{Diagnostic, Error};
use foreknow_source::{files_read_by, permit};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, locked, refusal, told};
use crate::files::{Name, tidy};
use crate::games::Games;

#[derive(Deserialize)]
pub(crate) struct Request {
    path: Name,
    /// By default the latest.
    run: Option<usize>,
    wish: Wish,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Wish {
    Look,
    /// An outside command is started only if `approved` is what the server last asked about.
    Start {
        resume: bool,
        approved: Option<Value>,
    },
    Pause,
    Contenders(usize),
    Replay(usize, usize),
}

#[derive(Default)]
struct Signals {
    pause: AtomicBool,
    progress: Mutex<Option<Progress>>,
    /// Why it failed, or its warnings.
    remarks: Mutex<Vec<Diagnostic>>,
}

type Running = (JoinHandle<()>, Arc<Signals>);

/// By folder.
#[derive(Default)]
pub(crate) struct Runs(Mutex<BTreeMap<PathBuf, Running>>);

fn folder(name: &Name, run: usize) -> PathBuf {
    let stem = name.path().file_stem().unwrap_or_default().to_string_lossy();
    name.path().with_file_name("runs").join(format!("{stem}-{run}"))
}

/// Refuses a measure that the game lacks, unless only an outside command could tell.
fn weigh(experiment: &Experiment) -> Result<(), Error> {
    if outside_game(experiment.game()?)?.is_some() {
        Ok(())
    } else {
        experiment.check_measures(&*arena_of(experiment)?)
    }
}

impl Runs {
    /// The numbers of an experiment's runs, in order.
    fn numbers(&self, name: &Name) -> Vec<usize> {
        let all = name.path().with_file_name("runs");
        let stored =
            permit(&all).and_then(|()| all.read_dir()).into_iter().flatten().flatten().map(|entry| entry.path());
        let number = |path: PathBuf| {
            path.to_str()?
                .rsplit_once('-')?
                .1
                .parse::<u32>()
                .ok()
                .map(|run| run as usize)
                .filter(|&run| path == folder(name, run))
        };
        let numbers =
            stored.chain(locked(&self.0).keys().cloned()).filter_map(number).collect::<std::collections::BTreeSet<_>>();
        numbers.into_iter().collect()
    }

    pub(crate) fn answer(&self, Request { path, run, wish }: &Request, games: &Games) -> Reply {
        let numbers = self.numbers(path);
        let run = run.filter(|run| numbers.contains(run)).or(numbers.last().copied());
        let (experiment, reads) = files_read_by(|| Experiment::read(path.path()));
        let place = run.map(|run| folder(path, run));
        match wish {
            Wish::Look => Ok(self.look(&numbers, run, place, &reads, experiment)),
            Wish::Pause => Ok(place
                .and_then(|place| locked(&self.0).get(&place).map(|run| run.1.pause.store(true, Relaxed)))
                .is_some()
                .into()),
            Wish::Start { resume, approved } => {
                let experiment = experiment?;
                let command = outside_game(experiment.game()?)?
                    .map(|game| json!({ "command": game.words(), "folder": game.folder().to_string_lossy() }));
                if command.is_some() && command != *approved {
                    return Ok(json!({ "ask": command }));
                }
                let run = run.filter(|_| *resume).unwrap_or(numbers.last().map_or(1, |last| last + 1));
                self.start(experiment, folder(path, run)).map(|()| json!({ "run": run }))
            }
            &Wish::Contenders(population) => Ok(RunSummary::of(&experiment?, place.as_deref())?
                .contenders(population)?
                .iter()
                .map(contender)
                .collect()),
            &Wish::Replay(population, rank) => {
                let experiment = experiment?;
                games.show(RunSummary::of(&experiment, place.as_deref())?.replay(
                    population,
                    rank,
                    &*arena_of(&experiment)?,
                )?)
            }
        }
    }

    fn start(&self, experiment: Experiment, folder: PathBuf) -> Result<(), Error> {
        let (mut runs, arena, signals) = (locked(&self.0), arena_of(&experiment)?, Arc::<Signals>::default());
        if let Some((busy, _)) = runs.iter().find(|run| !run.1.0.is_finished()) {
            return Err(refusal(format!("pause the run in `{}` first", tidy(busy))).into());
        }
        weigh(&experiment)?;
        foreknow_source::make_folder(&folder)?;
        let (place, own) = (folder.clone(), signals.clone());
        let work = move || {
            let run = Run::new(&experiment, place).resume(true).on_progress(|progress| {
                *locked(&own.progress) = Some(progress.clone());
                if own.pause.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            *locked(&own.remarks) = match run.play(&*arena) {
                Ok(harvest) => harvest.map(|harvest| harvest.warnings().to_vec()).unwrap_or_default(),
                Err(error) => error.diagnostics().to_vec(),
            };
        };
        let thread = std::thread::Builder::new()
            .spawn(work)
            .map_err(|error| refusal(format!("cannot start the run: {error}")))?;
        runs.insert(folder, (thread, signals));
        Ok(())
    }

    fn look(
        &self,
        numbers: &[usize],
        run: Option<usize>,
        place: Option<PathBuf>,
        reads: &[PathBuf],
        experiment: Result<Experiment, Error>,
    ) -> Value {
        let live = place
            .as_ref()
            .and_then(|place| locked(&self.0).get(place).map(|run| (!run.0.is_finished(), run.1.clone())));
        let (is_running, signals) = live.unwrap_or_default();
        let is_done =
            place.iter().any(|place| ["best.xml", "closest.xml"].iter().any(|name| place.join(name).exists()));
        let glance = experiment.as_ref().map_err(Clone::clone).and_then(|experiment| {
            experiment.game()?;
            RunSummary::of(experiment, place.as_deref())
        });
        let (generation, generations) = glance.as_ref().map_or((0, 0), RunSummary::generations);
        let stage = match locked(&signals.progress).as_ref().map_or(Stage::Breeding, |progress| progress.stage) {
            _ if run.is_none() => "new",
            _ if !is_running && is_done && generation >= generations => "done",
            _ if !is_running => "paused",
            _ if signals.pause.load(Relaxed) => "pausing",
            Stage::Breeding => "breeding",
            Stage::Racing => "racing",
            _ => "scoring",
        };
        let mut faults = glance.as_ref().map_or_else(|error| error.diagnostics().to_vec(), RunSummary::faults);
        let misnamed =
            experiment.as_ref().ok().filter(|_| glance.is_ok()).and_then(|experiment| weigh(experiment).err());
        faults.extend(misnamed.iter().flat_map(Error::diagnostics).cloned());
        let repeat = locked(&signals.progress)
            .as_ref()
            .filter(|each| is_running && each.runs > 1)
            .map(|each| [each.run, each.runs]);
        json!({
            "runs": numbers, "run": run, "folder": place.as_ref().map(tidy), "stage": stage, "isRunning": is_running,
            "repeat": repeat, "generation": generation, "generations": generations,
            "misfit": glance.as_ref().ok().and_then(RunSummary::misfit),
            "populations": glance.as_ref().ok().map(|glance| Value::from_iter(glance.lineups().into_iter().map(lineup))),
            "problems": told(faults.iter().chain(&*locked(&signals.remarks))),
            "data": crate::view::data_of(reads),
        })
    }
}

fn lineup(Lineup { name, weights, locked, rules_file, is_verified, best, mean }: Lineup) -> Value {
    let latest = best.last().zip(mean.last()).map(|(best, mean)| json!({ "best": best, "mean": mean }));
    let chart = latest.is_some().then(|| chart::lines("", &[("best".into(), best), ("mean".into(), mean)], (880, 230)));
    json!({
        "name": name, "weights": weights, "locked": locked, "rules": rules_file.map(tidy), "isVerified": is_verified,
        "latest": latest, "chart": chart,
    })
}

fn contender(Contender { xml, rows, marks, nodes, score, rulings }: &Contender) -> Value {
    let picture = crate::picture::of_tree(rows, &[], marks);
    let rules = Value::from_iter(rulings.iter().map(|ruling| ruling.to_json()));
    json!({ "xml": xml, "picture": picture, "nodes": nodes, "score": score.as_ref().map(|score| score.to_json()), "rules": rules })
}
