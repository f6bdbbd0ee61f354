//! A study: several experiments, each run several times under several settings, beside trees written by hand.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foreknow_draw::chart;
use foreknow_model::Error;
use foreknow_model::rules::{Errors, Item, Table};
use foreknow_source::{FileSystem, conclude};
use rayon::prelude::*;

use crate::experiment::{Section, placed};
use crate::report::Page;
use crate::run::claim;
use crate::score::rate;
use crate::table::{csv, rounded};
use crate::{Arena, Experiment, Run, Score};

type ArenaOf = fn(&Experiment) -> Result<Box<dyn Arena + Send>, Error>;

/// The experiments and the settings of a study file.
#[derive(Debug)]
pub struct Study {
    files: FileSystem,
    title: String,
    experiments: Vec<Experiment>,
    /// Each one's name, and each experiment under it.
    settings: Vec<(String, Vec<Experiment>)>,
    trees: Vec<(String, PathBuf)>,
    repeats: usize,
    trials: usize,
}

/// The score of one tree in one experiment.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub struct Finding {
    pub experiment: String,
    /// The settings that it was evolved under, or the name of the tree.
    pub arm: String,
    /// None for a tree that was not evolved.
    pub seed: Option<u64>,
    /// None if no tree that keeps the rules was found.
    pub score: Option<Score>,
    pub nodes: usize,
    pub rules_broken: usize,
    /// The mean fitness of each generation.
    curve: Vec<f64>,
}

/// The value, or else `None` with the errors noted. Those without a place are put at `item`.
fn reported<T>(result: Result<T, Error>, item: &Item, errors: &mut Errors) -> Option<T> {
    result.map_err(|error| errors.extend(error.diagnostics().iter().map(|each| placed(each.clone(), item)))).ok()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Study {
    /// Reads a study file, with `changes` made to every run's experiment as by [`Experiment::set`].
    pub fn read(files: &FileSystem, path: &Path, changes: &[String]) -> Result<Self, Error> {
        let file = Table::open(files, path)?;
        let errors = &mut Vec::new();
        file.allow(&["format", "experiments", "settings", "trees", "repeats", "trials"], "a study", errors);
        file.require("experiments", "a study", errors);
        let read = |item: &Item| reported(Experiment::read_from(files, &item.path(errors)?), item, errors);
        let experiments = Vec::from_iter(file.each("experiments").iter().filter_map(read));
        let mut settings = Vec::new();
        for item in file.section("settings", errors) {
            let layers = Vec::from_iter(item.list().iter().filter_map(|layer| layer.path(errors)));
            let under = |experiment: &Experiment| {
                layers.iter().try_fold(experiment.clone(), |each, layer| each.with(layer))?.set_all(changes)
            };
            settings.extend(
                reported(experiments.iter().map(under).collect(), item, errors).map(|all| (item.key.clone(), all)),
            );
        }
        let trees = file.section("trees", errors).iter().filter_map(|item| {
            let path = item.path(errors)?;
            experiments.iter().try_for_each(|each| reported(each.candidate(&path), item, errors).map(drop))?;
            Some((item.key.clone(), path))
        });
        let trees = trees.collect();
        let mut top = Section::whole(&file, errors);
        let repeats = top.count("repeats", 3, 1, 1000);
        let trials = top.count("trials", 100, 1, 1_000_000);
        conclude(std::mem::take(errors))?;
        let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { files: files.clone(), title, experiments, settings, trees, repeats, trials })
    }

    /// How many trees it evolves or scores.
    pub fn tasks(&self) -> usize {
        self.experiments.len() * (self.settings.len() * self.repeats + self.trees.len())
    }

    /// Runs it all, and writes `study.html` and `study.csv`. `watcher` is told how many tasks are done.
    pub fn play(
        &self,
        folder: &Path,
        resume: bool,
        arena_of: ArenaOf,
        watcher: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Finding>, Error> {
        self.experiments.iter().try_for_each(|experiment| arena_of(experiment).map(drop))?;
        let _lock = claim(&self.files, folder, resume, |name| name == "runs")?;
        self.files.make_folder(&folder.join("runs"))?;
        let each = self.tasks().checked_div(self.experiments.len()).unwrap_or(0);
        let done = AtomicUsize::new(0);
        let task = |task: usize| {
            let finding = self.task(task / each, task % each, folder, arena_of);
            watcher(done.fetch_add(1, Relaxed) + 1);
            finding
        };
        let findings = (0..self.tasks()).into_par_iter().with_max_len(1).map(task).collect::<Result<Vec<_>, _>>()?;
        self.files.save(&folder.join("study.csv"), findings_csv(&findings).as_bytes())?;
        self.files.save(&folder.join("study.html"), self.page(&findings).as_bytes())?;
        Ok(findings)
    }

    fn task(&self, number: usize, task: usize, folder: &Path, arena_of: ArenaOf) -> Result<Finding, Error> {
        let base = &self.experiments[number];
        let experiment = base.title();
        let arena = arena_of(base)?;
        let score = |tree| rate(base, tree, &*arena, 0, self.trials);
        let Some((arm, experiments)) = self.settings.get(task / self.repeats) else {
            let (name, path) = &self.trees[task - self.settings.len() * self.repeats];
            let tree = base.candidate(path)?;
            let nodes = tree.tree().node_count();
            let score = Some(score(tree)?);
            return Ok(Finding {
                experiment,
                arm: name.clone(),
                seed: None,
                score,
                nodes,
                rules_broken: 0,
                curve: Vec::new(),
            });
        };
        let seed = experiments[number].seed.wrapping_add((task % self.repeats) as u64);
        let own = experiments[number].set(&format!("seed = {seed}"))?;
        let plain = |name: &str| name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        let name = format!("{}-{}-{}-{}", number + 1, plain(&experiment), task + 1, plain(arm));
        let run = Run::new(&own, folder.join("runs").join(name)).resume(true);
        let result = run.play_here(&*arena_of(&own)?)?;
        let best = result.as_ref().and_then(|result| result.best());
        Ok(Finding {
            experiment,
            arm: arm.clone(),
            seed: Some(seed),
            score: best.map(|best| score(best.candidate.clone())).transpose()?,
            nodes: best.map_or(0, |best| best.nodes()),
            rules_broken: best
                .iter()
                .flat_map(|best| best.rule_results())
                .filter(|rule_result| !rule_result.is_kept())
                .count(),
            curve: result.iter().flat_map(|result| &result.outcomes[0].history).map(|each| each.mean).collect(),
        })
    }

    fn arms(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().map(|(name, _)| &**name).chain(self.trees.iter().map(|(name, _)| &**name))
    }

    /// The mean score of each arm in each experiment, under a row of headings.
    pub fn table(&self, findings: &[Finding]) -> Vec<Vec<String>> {
        let row = |title: &str, findings: &[Finding]| {
            let of = |arm| findings.iter().filter(move |each| each.arm == arm).filter_map(|each| each.score.as_ref());
            let cells = self.arms().map(|arm| mean(of(arm).map(Score::mean)).map_or("none".into(), rounded));
            Vec::from_iter([title.to_owned()].into_iter().chain(cells))
        };
        let mut rows = vec![Vec::from_iter(["Experiment"].into_iter().chain(self.arms()).map(str::to_owned))];
        rows.extend(self.by_experiment(findings).map(|findings| row(&findings[0].experiment, findings)));
        rows.push(row("Mean", findings));
        let counted = |title: &str, count: &dyn Fn(&[&Finding]) -> String| {
            let of = |arm| Vec::from_iter(findings.iter().filter(|each| each.arm == arm && each.seed.is_some()));
            let cells = self.arms().map(of).map(|runs| if runs.is_empty() { String::new() } else { count(&runs) });
            Vec::from_iter([title.to_owned()].into_iter().chain(cells))
        };
        rows.push(counted("Most nodes", &|runs| runs.iter().map(|run| run.nodes).max().unwrap_or(0).to_string()));
        let breaks_a_rule = |run: &&&Finding| run.rules_broken > 0 || run.score.is_none();
        rows.push(counted("Break a rule", &|runs| {
            format!("{} of {}", runs.iter().filter(breaks_a_rule).count(), runs.len())
        }));
        rows
    }

    fn by_experiment<'a>(&self, findings: &'a [Finding]) -> impl Iterator<Item = &'a [Finding]> + use<'a> {
        findings.chunks((findings.len() / self.experiments.len().max(1)).max(1))
    }

    fn page(&self, findings: &[Finding]) -> String {
        let mut page = Page::new(&format!("Results of {}", self.title));
        let Self { repeats, trials, .. } = self;
        page.text(
            "p class=note",
            &format!(
                "Runs under each of the settings: {repeats}. A score is the mean fitness when every agent runs the tree. \
                 All trees are scored on the same {trials} worlds, which evolution never played."
            ),
        );
        page.table(&self.table(findings));
        for findings in self.by_experiment(findings) {
            let of = |arm| findings.iter().filter(move |each| each.arm == arm);
            let curve = |arm| {
                let length = of(arm).map(|run| run.curve.len()).min().unwrap_or(0);
                Vec::from_iter((0..length).filter_map(|at| mean(of(arm).map(|run| run.curve[at]))))
            };
            let curves = Vec::from_iter(self.settings.iter().map(|(arm, _)| (arm.clone(), curve(&**arm))));
            let worlds = |arm| of(arm).flat_map(|each| &each.score).flat_map(Score::trials).copied().collect();
            let boxes = Vec::from_iter(self.arms().map(|arm| (arm.to_owned(), worlds(arm))));
            page.text("h2", &findings[0].experiment);
            page.within("div class=row", |page| {
                page.markup(&chart::lines("Mean fitness of the population", &curves, (560, 300)));
                page.markup(&chart::boxes("Score of the delivered trees in each world", &boxes, (560, 300)));
            });
        }
        page.finish()
    }
}

fn findings_csv(findings: &[Finding]) -> String {
    let heading = ["experiment", "arm", "seed", "mean", "ci95", "nodes", "rules_broken"].map(String::from).to_vec();
    let row = |Finding { experiment, arm, seed, score, nodes, rules_broken, .. }: &Finding| {
        let score = score.as_ref();
        let broken = seed.map(|_| *rules_broken as f64);
        let figures = [score.map(Score::mean), score.and_then(Score::ci95), Some(*nodes as f64), broken];
        let names = [experiment.clone(), arm.clone(), seed.map(|seed| seed.to_string()).unwrap_or_default()];
        names.into_iter().chain(figures.map(|figure| figure.map(rounded).unwrap_or_default())).collect()
    };
    csv([heading].into_iter().chain(findings.iter().map(row)))
}
