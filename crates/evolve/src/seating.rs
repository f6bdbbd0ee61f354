//! Deals trees to the agents of worlds, and gathers each tree's results.

use foreknow_model::Diagnostic;

use crate::dice::Purpose;
use crate::{Candidate, Experiment, Measures, Rng, Trial};

/// A population, and one of its contestants.
type Seat = (usize, usize);

/// Trials, and whose result each agent's is.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) trials: Vec<Trial>,
    seats: Vec<Vec<Option<Seat>>>,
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

    fn add<'a>(&mut self, seed: u64, agents: impl Iterator<Item = (&'a Candidate, Option<Seat>)>) {
        let (mut trial, mut seats) = (Trial { seed, trees: Vec::new(), agents: Vec::new() }, Vec::new());
        let mut places = rustc_hash::FxHashMap::default();
        for (tree, seat) in agents {
            trial.agents.push(
                *places.entry((tree.population(), tree.tree().fingerprint(), tree.size())).or_insert_with(|| {
                    trial.trees.push(tree.clone());
                    trial.trees.len() - 1
                }),
            );
            seats.push(seat);
        }
        self.trials.push(trial);
        self.seats.push(seats);
    }

    /// All populations share each world. One that has more trees than seats there takes several worlds of that seed.
    pub(crate) fn shared(experiment: &Experiment, contestants: &[Vec<Candidate>], seeds: &[u64]) -> Self {
        let (mut round, populations) = (Self::among(contestants), &experiment.populations);
        let sittings = populations.iter().zip(contestants).map(|(each, trees)| trees.len().div_ceil(each.agents)).max();
        for &seed in seeds {
            let mut orders = Vec::from_iter(contestants.iter().map(|trees| Vec::from_iter(0..trees.len())));
            let mut dice = Rng::for_purpose(seed, Purpose::Seating, &[]);
            orders.iter_mut().for_each(|order| dice.shuffle(order));
            for sitting in 0..sittings.unwrap_or(0) {
                let agents = populations.iter().zip(&orders).enumerate().flat_map(|(number, (population, order))| {
                    let trees = (0..population.agents)
                        .map(move |seat| order[(sitting * population.agents + seat) % order.len()]);
                    trees.map(move |tree| (&contestants[number][tree], Some((number, tree))))
                });
                round.add(seed, agents);
            }
        }
        round
    }

    /// Each contestant takes all the seats of its population, and the other populations' go to their `champions`.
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
                    let agent = if other == own { (tree, Some((own, number))) } else { (&champions[other], None) };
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
        let miscount = |noun: &str, given: usize, wanted: usize| match given == wanted {
            true => Ok(()),
            false => Err(Diagnostic::error(
                "game-failed",
                format!("the game gave measures for {given} {noun}, and not {wanted}"),
            )),
        };
        miscount("trials", results.len(), self.trials.len())?;
        let mut records = Vec::from_iter(self.contestants.iter().map(|&count| vec![Record::default(); count]));
        for ((trial, seats), agents) in self.trials.iter().zip(&self.seats).zip(results) {
            miscount("agents", agents.len(), seats.len())?;
            let mut sums = std::collections::BTreeMap::<Seat, (f64, Measures, f64)>::new();
            for ((seat, &tree), mut measures) in seats.iter().zip(&trial.agents).zip(agents) {
                let Some(seat) = *seat else { continue };
                let sum = sums.entry(seat).or_default();
                sum.0 += experiment.populations[seat.0].fitness.of(&mut measures, trial.trees[tree].size())?;
                sum.1.add_all(&measures, 1.0);
                sum.2 += 1.0;
            }
            for ((population, tree), (fitness, measures, count)) in sums {
                records[population][tree].fitness.push(fitness / count);
                records[population][tree].measures.add_all(&measures, 1.0 / count);
            }
        }
        Ok(records)
    }
}
