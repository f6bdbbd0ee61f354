//! A summary of an experiment and at a run of it, finished or not. The experiment may have changed since the run began.

use std::path::Path;

use foreknow_draw::Mark;
use foreknow_model::tree::{Row, TreeFile};
use foreknow_model::{Diagnostic, Error, Severity};
use foreknow_source::FileSystem;

use crate::evolution::state::State;
use crate::experiment::{Population, Weight};
use crate::genome::Genome;
use crate::result::delivered_xml;
use crate::rng::Purpose;
use crate::round::Round;
use crate::run::read_checkpoint;
use crate::verdict_cache::{candidate, rule_results};
use crate::{Arena, Experiment, Rng, RuleResult, Score};

pub struct RunSummary<'a> {
    experiment: &'a Experiment,
    state: Option<State>,
}

/// One population, and its fitness in each generation so far.
#[derive(Debug)]
pub struct PopulationSummary {
    /// `None` for the only one.
    pub name: Option<String>,
    pub weights: Vec<(String, f64)>,
    pub locked: Vec<String>,
    pub rules_file: Option<String>,
    pub is_verified: bool,
    pub best: Vec<f64>,
    pub mean: Vec<f64>,
}

#[derive(Debug)]
pub struct TreeSummary {
    pub xml: String,
    pub rows: Vec<Row>,
    /// How each row differs from the starting tree's.
    pub marks: Vec<Option<Mark>>,
    pub nodes: usize,
    /// Only a finished run has scored its trees.
    pub score: Option<Score>,
    pub rule_results: Vec<RuleResult>,
}

fn mean_score(state: &State) -> Option<f64> {
    Some(state.finals.as_ref().filter(|finals| finals.is_scored)?.contests.first()?.scores.first()?.mean())
}

fn state_in(files: &FileSystem, folder: &Path) -> Result<Option<State>, Diagnostic> {
    if let Some(only) = read_checkpoint(files, folder)? {
        return Ok(Some(only));
    }
    let mut best = None;
    for run in 1.. {
        let Some(next) = read_checkpoint(files, &folder.join(format!("run-{run}")))? else { break };
        // One without a score is unfinished.
        if mean_score(&next).is_none() || best.as_ref().and_then(mean_score) < mean_score(&next) {
            best = Some(next);
        }
    }
    Ok(best)
}

impl<'a> RunSummary<'a> {
    /// Of several runs in a folder, it takes the one that is unfinished, or else the best.
    pub fn of(experiment: &'a Experiment, folder: Option<&Path>) -> Result<Self, Error> {
        let state = match folder {
            Some(folder) => state_in(&experiment.files, folder)?,
            None => None,
        };
        Ok(Self { experiment, state: state.filter(|state| state.lineages.len() == experiment.populations.len()) })
    }

    /// The generations played, and those that the experiment asks for.
    pub fn generations(&self) -> (usize, usize) {
        (self.state.as_ref().map_or(0, |state| state.generation), self.experiment.generations)
    }

    /// Why the run cannot go on under the experiment as it is now.
    pub fn mismatch(&self) -> Option<String> {
        let mut state = self.state.clone()?;
        let experiment = Experiment { seed: state.seed, ..self.experiment.clone() };
        let fitted = state.fit(if self.experiment.repeats > 1 { &experiment } else { self.experiment });
        // Each run of a grid differs from the experiment as it is written.
        if self.experiment.table.get("grid").is_some() { None } else { fitted.err().map(|error| error.message()) }
    }

    /// The errors in rules that no tree is held to, which reading the experiment passes over.
    pub fn rule_errors(&self) -> Vec<Diagnostic> {
        let errors = self
            .experiment
            .populations
            .iter()
            .filter_map(|population| population.compile_file(&population.starts[0], true).err());
        errors
            .flat_map(|error| error.diagnostics().to_vec())
            .filter(|each| each.severity() == Severity::Error)
            .collect()
    }

    pub fn populations(&self) -> Vec<PopulationSummary> {
        let summary = |(number, population): (usize, &Population)| {
            let history = || self.state.iter().flat_map(|state| &state.lineages[number].history);
            PopulationSummary {
                name: self.experiment.table.get("populations").map(|_| population.name.clone()),
                weights: population
                    .fitness
                    .weights
                    .iter()
                    .map(|Weight { measure, factor, .. }| (measure.clone(), *factor))
                    .collect(),
                locked: population.grammar.locked.clone(),
                rules_file: population.context.rules_file().map(str::to_owned),
                is_verified: population.rules > 0,
                best: history().map(|each| each.best).collect(),
                mean: history().map(|each| each.mean).collect(),
            }
        };
        self.experiment.populations.iter().enumerate().map(summary).collect()
    }

    /// A population's starting tree, and then its best few.
    fn trees(&self, number: usize) -> Vec<(&Genome, Option<&Score>)> {
        let Some(population) = self.experiment.populations.get(number) else { return Vec::new() };
        let mut trees = vec![(&population.starts[0], None)];
        let Some(state) = &self.state else { return trees };
        if let Some(contest) =
            state.finals.as_ref().filter(|finals| finals.is_scored).and_then(|finals| finals.contests.get(number))
        {
            trees[0].1 = contest.scores.last().filter(|_| self.mismatch().is_none());
            trees.extend(state.shown(number).into_iter().zip(contest.scores.iter().map(Some)));
            return trees;
        }
        for member in &state.lineages[number].members {
            if trees.len() <= self.experiment.finals.keep && trees[1..].iter().all(|(known, _)| **known != member.tree)
            {
                trees.push((&member.tree, None));
            }
        }
        trees
    }

    /// A population's starting tree, and then its best few, with today's verdicts.
    pub fn tree_summaries(&self, number: usize) -> Result<Vec<TreeSummary>, Error> {
        let mut summaries = Vec::<TreeSummary>::new();
        for (tree, score) in self.trees(number) {
            let population = &self.experiment.populations[number];
            let model = population.compile(tree, false)?;
            let file = TreeFile::of(&model)?;
            let xml = delivered_xml(&model)?;
            let rows = file.rows();
            let [_, marks] = crate::report::changes(summaries.first().map_or(&rows, |start| &start.rows), &rows);
            let nodes = tree.nodes();
            let score = score.cloned();
            let rule_results = rule_results(population, tree);
            summaries.push(TreeSummary { xml, rows, marks, nodes, score, rule_results });
        }
        Ok(summaries)
    }

    /// One of the [`tree_summaries`](Self::tree_summaries) at play, in the same world for each.
    pub fn replay(&self, number: usize, place: usize, arena: &dyn Arena) -> Result<Option<String>, Error> {
        let Some(&(tree, _)) = self.trees(number).get(place) else { return Ok(None) };
        let population = &self.experiment.populations[number];
        let mut trees = self.experiment.starting_trees()?;
        trees[number] = candidate(population, tree, &population.compile(tree, false)?)?;
        let round =
            Round::teams(self.experiment, &[trees[..1].to_vec()], &trees, &[Rng::world(0, Purpose::Report, &[0, 0])]);
        Ok(arena.replay(&round.trials[0]))
    }
}
