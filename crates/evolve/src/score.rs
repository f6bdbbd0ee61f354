//! Rates a tree on seeds that evolution never plays.

use std::path::Path;

use foreknow_model::{Diagnostic, Error};
use serde::{Deserialize, Serialize};

use crate::experiment::{Population, errors_in};
use crate::genome::Genome;
use crate::rng::Purpose;
use crate::round::{Record, Round};
use crate::verdict_cache::candidate;
use crate::{Arena, Candidate, Experiment, Rng};

/// The worlds that are held in memory at once.
const BATCH: usize = 256;

/// The fitness of a tree when every agent runs it, over several worlds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    trials: Vec<f64>,
    measures: Vec<(String, f64)>,
}

impl Score {
    pub(crate) fn of(record: &Record) -> Self {
        let means = record.measures.iter().map(|(name, sum)| (name.to_owned(), sum / record.fitness.len() as f64));
        let mut measures = Vec::from_iter(means);
        // JSON keeps no order, and a game on another machine must give the same report.
        measures.sort_by(|(a, _), (b, _)| a.cmp(b));
        Self { trials: record.fitness.clone(), measures }
    }

    /// The mean over all agents and worlds.
    pub fn mean(&self) -> f64 {
        self.trials.iter().sum::<f64>() / self.trials.len() as f64
    }

    /// Half the width of the mean's 95% confidence interval, by Student's t over the worlds. One world gives none.
    pub fn ci95(&self) -> Option<f64> {
        let mean = self.mean();
        let count = self.trials.len() as f64;
        let squares: f64 = self.trials.iter().map(|trial| (trial - mean) * (trial - mean)).sum();
        (count > 1.0).then(|| student(self.trials.len() - 1) * (squares / (count - 1.0) / count).sqrt())
    }

    /// The mean fitness in each world.
    pub fn trials(&self) -> &[f64] {
        &self.trials
    }

    /// It as `--json` shows it.
    #[doc(hidden)]
    pub fn to_json(&self) -> serde_json::Value {
        let measures: serde_json::Value = self.measures().collect();
        serde_json::json!({ "mean": self.mean(), "ci95": self.ci95(), "trials": self.trials.len(), "measures": measures })
    }

    /// The mean of each measure, by name.
    pub fn measures(&self) -> impl Iterator<Item = (&str, f64)> {
        self.measures.iter().map(|(name, mean)| (&**name, *mean))
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::table::rounded(self.mean()))?;
        self.ci95().map_or(Ok(()), |half| write!(f, " ± {}", crate::table::rounded(half)))
    }
}

/// The 97.5% point of Student's t. Past the table it is Fisher's expansion, which is then within 0.1%.
fn student(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    let expansion = 1.959_964 + inverse * (2.372_27 + inverse * (2.822_5 + inverse * (2.555_8 + inverse * 1.589_5)));
    [12.706, 4.303, 3.182, 2.776].get(freedom - 1).copied().unwrap_or(expansion)
}

/// Rates the tree in a file over `trials` worlds, whose seeds come from `seed`.
///
/// It takes every agent of the experiment's first population. Any other population plays its first starting tree.
///
/// # Errors
/// If the tree has an error, or the game fails.
pub fn score(
    experiment: &Experiment,
    tree: impl AsRef<Path>,
    arena: &dyn Arena,
    seed: u64,
    trials: usize,
) -> Result<Score, Error> {
    rate(experiment, experiment.candidate(tree)?, arena, seed, trials)
}

/// As [`score`], of a tree that has been read.
pub fn rate(
    experiment: &Experiment,
    tree: Candidate,
    arena: &dyn Arena,
    seed: u64,
    trials: usize,
) -> Result<Score, Error> {
    experiment.populations[0].fitness.require()?;
    experiment.check_measures(arena)?;
    if trials == 0 {
        return Err(Diagnostic::error("usage", "a score needs at least one trial").into());
    }
    let others = experiment.starting_trees()?;
    let contestants = [vec![tree]];
    let mut whole = Record::default();
    for first in (0..trials).step_by(BATCH) {
        let seeds =
            Vec::from_iter((first..trials.min(first + BATCH)).map(|trial| Rng::world(seed, Purpose::Score, &[trial])));
        let round = Round::teams(experiment, &contestants, &others, &seeds);
        let record = round.tally(experiment, crate::arena::play(arena, &round.trials)?)?.remove(0).remove(0);
        whole.fitness.extend(record.fitness);
        whole.measures.add_all(&record.measures, 1.0);
    }
    Ok(Score::of(&whole))
}

pub(crate) fn compiled(population: &Population, tree: &Genome) -> Result<Candidate, Error> {
    candidate(population, tree, &population.compile(tree, false)?)
}

impl crate::Trial {
    /// The first world that a score from `seed` plays.
    #[doc(hidden)]
    pub fn first_scored(seed: u64, tree: Candidate, agents: usize) -> Self {
        Self::of_one(Rng::world(seed, Purpose::Score, &[0]), tree, agents)
    }
}

impl Experiment {
    /// The tree in a file, ready to be played as one of the first population.
    ///
    /// # Errors
    /// Every error in it.
    pub fn candidate(&self, path: impl AsRef<Path>) -> Result<Candidate, Error> {
        let mut population = self.populations[0].clone();
        let mut context = population.context.emptied();
        let root = context.add_file(&self.files, path.as_ref())?;
        population.context = context.into();
        let tree = population.genome(root);
        let model = population.compile_file(&tree, false).map_err(|error| {
            let rules = population.context.rules_file().map(Into::into);
            foreknow_source::conclude(errors_in(&self.files, path.as_ref(), rules)).err().unwrap_or(error)
        })?;
        candidate(&population, &tree, &model)
    }

    /// The first starting tree of each population.
    pub(crate) fn starting_trees(&self) -> Result<Vec<Candidate>, Error> {
        self.populations.iter().map(|population| compiled(population, &population.starts[0])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        let score = Score { trials: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], measures: Vec::new() };
        assert!((score.ci95().unwrap() - 1.9633).abs() < 2e-3 && (student(29) - 2.0452).abs() < 1e-4);
        assert_eq!(Score { trials: vec![1.0], measures: Vec::new() }.ci95(), None);
    }
}
