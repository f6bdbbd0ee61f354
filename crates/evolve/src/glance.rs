//! A look at an experiment and at a run of it, finished or not. The experiment may have changed since the run began.

use std::path::Path;

use foreknow_draw::Mark;
use foreknow_model::tree::{Row, TreeFile};
use foreknow_model::{Diagnostic, Error, Severity};

use crate::assay::{candidate, rulings};
use crate::dice::Purpose;
use crate::evolution::state::State;
use crate::experiment::Population;
use crate::genome::Genome;
use crate::seating::Round;
use crate::{Arena, Experiment, Rng, RuleResult, Score};

pub struct RunSummary<'a> {
    experiment: &'a Experiment,
    state: Option<State>,
}

/// One population, and its fitness in each generation so far.
#[derive(Debug)]
pub struct Lineup {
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
pub struct Contender {
    pub xml: String,
    pub rows: Vec<Row>,
    /// How each row differs from the starting tree's.
    pub marks: Vec<Option<Mark>>,
    pub nodes: usize,
    /// Only a finished run has scored its trees.
    pub score: Option<Score>,
    pub rulings: Vec<RuleResult>,
}

fn merit(state: &State) -> Option<f64> {
    Some(state.finals.as_ref().filter(|finals| finals.is_scored)?.contests.first()?.scores.first()?.mean())
}

impl<'a> RunSummary<'a> {
    /// Of several runs in a folder, it takes the one that is unfinished, or else the best.
    pub fn of(experiment: &'a Experiment, folder: Option<&Path>) -> Result<Self, Error> {
        let mut state = folder.map(crate::run::saved).transpose()?.flatten();
        for folder in folder
            .filter(|_| state.is_none())
            .into_iter()
            .flat_map(|folder| (1..).map(|run| folder.join(format!("run-{run}"))))
        {
            let Some(next) = crate::run::saved(&folder)? else { break };
            state = state
                .filter(|best| merit(&next).is_some_and(|merit_of_next| merit(best) >= Some(merit_of_next)))
                .or(Some(next));
        }
        Ok(Self { experiment, state: state.filter(|state| state.lineages.len() == experiment.populations.len()) })
    }

    /// The generations played, and those that the experiment asks for.
    pub fn generations(&self) -> (usize, usize) {
        (self.state.as_ref().map_or(0, |state| state.generation), self.experiment.generations)
    }

    /// Why the run cannot go on under the experiment as it is now.
    pub fn misfit(&self) -> Option<String> {
        let mut state = self.state.clone()?;
        let experiment = Experiment { seed: state.seed, ..self.experiment.clone() };
        state
            .fit(if self.experiment.repeats > 1 { &experiment } else { self.experiment })
            .err()
            .filter(|_| self.experiment.table.get("grid").is_none())
            .map(|error| error.message())
    }

    /// The errors in rules that no tree is held to, which reading the experiment passes over.
    pub fn faults(&self) -> Vec<Diagnostic> {
        let errors = self
            .experiment
            .populations
            .iter()
            .filter_map(|population| population.cast(&population.starts[0], true).err());
        errors
            .flat_map(|error| error.diagnostics().to_vec())
            .filter(|each| each.severity() == Severity::Error)
            .collect()
    }

    pub fn lineups(&self) -> Vec<Lineup> {
        let lineup = |(number, population): (usize, &Population)| {
            let history = || self.state.iter().flat_map(|state| &state.lineages[number].history);
            Lineup {
                name: self.experiment.table.get("populations").map(|_| population.name.clone()),
                weights: population.fitness.weights.iter().map(|each| (each.0.clone(), each.1)).collect(),
                locked: population.anatomy.locked.clone(),
                rules_file: population.mould.rules_file().map(str::to_owned),
                is_verified: population.rules > 0,
                best: history().map(|each| each.best).collect(),
                mean: history().map(|each| each.mean).collect(),
            }
        };
        self.experiment.populations.iter().enumerate().map(lineup).collect()
    }

    /// A population's starting tree, and then its best few.
    fn trees(&self, number: usize) -> Vec<(&Genome, Option<&Score>)> {
        let Some(population) = self.experiment.populations.get(number) else { return Vec::new() };
        let mut trees = vec![(&population.starts[0], None)];
        let Some(state) = &self.state else { return trees };
        if let Some(contest) =
            state.finals.as_ref().filter(|finals| finals.is_scored).and_then(|finals| finals.contests.get(number))
        {
            trees[0].1 = contest.scores.last().filter(|_| self.misfit().is_none());
            trees.extend(state.shown(number).into_iter().zip(contest.scores.iter().map(Some)));
            return trees;
        }
        for member in &state.lineages[number].members {
            if trees.len() <= self.experiment.finals.keep && trees[1..].iter().all(|known| *known.0 != member.tree) {
                trees.push((&member.tree, None));
            }
        }
        trees
    }

    /// A population's starting tree, and then its best few, with today's verdicts.
    pub fn contenders(&self, number: usize) -> Result<Vec<Contender>, Error> {
        let mut contenders = Vec::<Contender>::new();
        for (tree, score) in self.trees(number) {
            let population = &self.experiment.populations[number];
            let model = population.cast(tree, false)?;
            let file = TreeFile::of(&model)?;
            let (xml, rows) = (file.to_xml(None, Path::new("")).0, file.rows());
            let [_, marks] = crate::report::changes(contenders.first().map_or(&rows, |start| &start.rows), &rows);
            let (nodes, score, rulings) = (tree.nodes(), score.cloned(), rulings(population, tree));
            contenders.push(Contender { xml, rows, marks, nodes, score, rulings });
        }
        Ok(contenders)
    }

    /// One of the [`contenders`](Self::contenders) at play, in the same world for each.
    pub fn replay(&self, number: usize, place: usize, arena: &dyn Arena) -> Result<Option<String>, Error> {
        let Some(&(tree, _)) = self.trees(number).get(place) else { return Ok(None) };
        let (population, mut cast) = (&self.experiment.populations[number], self.experiment.starting_trees()?);
        cast[number] = candidate(population, tree, &population.cast(tree, false)?)?;
        let round =
            Round::teams(self.experiment, &[cast[..1].to_vec()], &cast, &[Rng::world(0, Purpose::Report, &[0, 0])]);
        Ok(arena.replay(&round.trials[0]))
    }
}
