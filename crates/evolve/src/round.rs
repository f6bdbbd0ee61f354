//! One round of trials: assigns trees to the agents of worlds, and gathers each tree's results.

use foreknow_model::Diagnostic;

use crate::rng::Purpose;
use crate::{Candidate, Experiment, Measures, Rng, Trial};

/// One tree of one population.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Contestant {
    population: usize,
    tree: usize,
}

/// The sums over the agents of one contestant in one trial.
#[derive(Default)]
struct Sums {
    fitness: f64,
    measures: Measures,
    agents: f64,
}

/// Trials, and whose result each agent's is.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) trials: Vec<Trial>,
    owners: Vec<Vec<Option<Contestant>>>,
    contestants: Vec<usize>,
}

/// How one contestant did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// The mean fitness of its agents in each trial that it was in.
    pub(crate) fitness: Vec<f64>,
    /// The sum over those trials of its agents' mean measures.
    pub(crate) measures: Measures,
}

impl Record {
    pub(crate) fn mean(&self) -> f64 {
        self.fitness.iter().sum::<f64>() / self.fitness.len() as f64
    }
}

impl Round {
    fn among(contestants: &[Vec<Candidate>]) -> Self {
        Self { contestants: contestants.iter().map(Vec::len).collect(), ..Self::default() }
    }

    fn add<'a>(&mut self, seed: u64, agents: impl Iterator<Item = (&'a Candidate, Option<Contestant>)>) {
        let mut trial = Trial { seed, trees: Vec::new(), agents: Vec::new() };
        let mut owners = Vec::new();
        let mut places = rustc_hash::FxHashMap::default();
        for (tree, owner) in agents {
            trial.agents.push(
                *places.entry((tree.population(), tree.tree().fingerprint(), tree.size())).or_insert_with(|| {
                    trial.trees.push(tree.clone());
                    trial.trees.len() - 1
                }),
            );
            owners.push(owner);
        }
        self.trials.push(trial);
        self.owners.push(owners);
    }

    /// All populations share each world. One that has more trees than agents there takes several worlds of that seed.
    pub(crate) fn shared(experiment: &Experiment, contestants: &[Vec<Candidate>], seeds: &[u64]) -> Self {
        let mut round = Self::among(contestants);
        let populations = &experiment.populations;
        let worlds_per_seed =
            populations.iter().zip(contestants).map(|(each, trees)| trees.len().div_ceil(each.agents)).max();
        for &seed in seeds {
            let mut orders = Vec::from_iter(contestants.iter().map(|trees| Vec::from_iter(0..trees.len())));
            let mut rng = Rng::for_purpose(seed, Purpose::Assignment, &[]);
            for order in orders.iter_mut() {
                rng.shuffle(order);
            }
            for world in 0..worlds_per_seed.unwrap_or(0) {
                let agents = populations.iter().zip(&orders).enumerate().flat_map(|(number, (population, order))| {
                    let trees = (0..population.agents)
                        .map(move |agent| order[(world * population.agents + agent) % order.len()]);
                    trees.map(move |tree| (&contestants[number][tree], Some(Contestant { population: number, tree })))
                });
                round.add(seed, agents);
            }
        }
        round
    }

    /// Each contestant takes all the agents of its population, and the other populations' go to their `champions`.
    pub(crate) fn teams(
        experiment: &Experiment,
        contestants: &[Vec<Candidate>],
        champions: &[Candidate],
        seeds: &[u64],
    ) -> Self {
        let mut round = Self::among(contestants);
        for (own, trees) in contestants.iter().enumerate() {
            for ((number, tree), &seed) in
                trees.iter().enumerate().flat_map(|tree| seeds.iter().map(move |seed| (tree, seed)))
            {
                let agents = experiment.populations.iter().enumerate().flat_map(|(other, population)| {
                    let agent = if other == own {
                        (tree, Some(Contestant { population: own, tree: number }))
                    } else {
                        (&champions[other], None)
                    };
                    std::iter::repeat_n(agent, population.agents)
                });
                round.add(seed, agents);
            }
        }
        round
    }

    /// The record of each contestant of each population.
    pub(crate) fn tally(
        &self,
        experiment: &Experiment,
        results: Vec<Vec<Measures>>,
    ) -> Result<Vec<Vec<Record>>, Diagnostic> {
        let miscount = |noun: &str, given: usize, wanted: usize| {
            if given == wanted {
                Ok(())
            } else {
                Err(Diagnostic::error(
                    "game-failed",
                    format!("the game gave measures for {given} {noun}, and not {wanted}"),
                ))
            }
        };
        miscount("trials", results.len(), self.trials.len())?;
        let mut records = Vec::from_iter(self.contestants.iter().map(|&count| vec![Record::default(); count]));
        for ((trial, owners), agents) in self.trials.iter().zip(&self.owners).zip(results) {
            miscount("agents", agents.len(), owners.len())?;
            let mut sums = std::collections::BTreeMap::<Contestant, Sums>::new();
            for ((owner, &tree), mut measures) in owners.iter().zip(&trial.agents).zip(agents) {
                let Some(owner) = *owner else { continue };
                let sum = sums.entry(owner).or_default();
                sum.fitness +=
                    experiment.populations[owner.population].fitness.of(&mut measures, trial.trees[tree].size())?;
                sum.measures.add_all(&measures, 1.0);
                sum.agents += 1.0;
            }
            for (Contestant { population, tree }, Sums { fitness, measures, agents: count }) in sums {
                records[population][tree].fitness.push(fitness / count);
                records[population][tree].measures.add_all(&measures, 1.0 / count);
            }
        }
        Ok(records)
    }
}
