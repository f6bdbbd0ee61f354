//! All that a run has come to, and the checkpoint that holds it. RNGs are made from the seed as they are needed.

use foreknow_model::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::genome::Genome;
use crate::{Experiment, Score};

const FORMAT: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    format: u64,
    pub(crate) seed: u64,
    /// How many are to be played.
    pub(crate) generations: usize,
    /// How many have been.
    pub(crate) generation: usize,
    /// As [`Experiment::settings`] gives them.
    settings: Vec<(String, String)>,
    /// The measures that the game has reported.
    pub(crate) measures: Vec<String>,
    pub(crate) lineages: Vec<Lineage>,
    /// None until the last generation has been played.
    pub(crate) finals: Option<Finals>,
}

/// One population through the generations.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lineage {
    /// The last generation, the best first.
    pub(crate) members: Vec<Member>,
    pub(crate) history: Vec<Summary>,
    /// The latest distinct trees that led a generation and kept every rule, the latest first.
    pub(crate) hall: Vec<Genome>,
    /// The best trees from before the latest restarts, the latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) veterans: Vec<Genome>,
    /// The highest mean of a generation that such a tree led, and that tree.
    pub(crate) peak: Option<(f64, Genome)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) tree: Genome,
    /// The number of rules that it keeps.
    pub(crate) kept: usize,
}

/// One generation of one population.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// Of the leader, which keeps the most rules and then is the fittest.
    pub(crate) best: f64,
    pub(crate) mean: f64,
    pub(crate) median: f64,
    pub(crate) worst: f64,
    pub(crate) best_size: usize,
    pub(crate) mean_size: f64,
    pub(crate) distinct: usize,
    /// By the leader.
    pub(crate) rules_kept: usize,
    /// The trees that keep every rule.
    #[serde(rename = "lawful")]
    pub(crate) keeping_all_rules: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Finals {
    /// The first is among the finalists, and each later one is between the champion and its neighbours.
    pub(crate) race: usize,
    pub(crate) leg: usize,
    pub(crate) contests: Vec<Contest>,
    pub(crate) is_raced: bool,
    pub(crate) is_scored: bool,
}

/// One population in the finals.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Contest {
    /// Those still in the race, each with the sum of its fitness in the worlds so far.
    pub(crate) field: Vec<(Genome, f64)>,
    /// Those that have dropped out, the best first.
    pub(crate) dropped: Vec<Genome>,
    /// The best trees so far, the champion first. Each has passed the full check.
    pub(crate) podium: Vec<Genome>,
    /// Of the trees that are shown, and lastly of the starting tree.
    pub(crate) scores: Vec<Score>,
}

impl State {
    pub(crate) fn new(experiment: &Experiment) -> Self {
        Self {
            format: FORMAT,
            seed: experiment.seed,
            generations: experiment.generations,
            generation: 0,
            settings: experiment.settings(),
            measures: Vec::new(),
            lineages: vec![Lineage::default(); experiment.populations.len()],
            finals: None,
        }
    }

    /// The trees of a population that are handed over: its podium, or else the one that came closest.
    pub(crate) fn shown(&self, number: usize) -> Vec<&Genome> {
        let podium = self.finals.iter().flat_map(|finals| &finals.contests[number].podium);
        let closest = self.lineages[number].members.first().filter(|_| podium.clone().next().is_none());
        podium.chain(closest.map(|member| &member.tree)).collect()
    }

    pub(crate) fn write(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }

    pub(crate) fn read(text: &str) -> Result<Self, Diagnostic> {
        let damaged = |error: serde_json::Error| {
            Diagnostic::error("damaged-file", format!("the checkpoint is damaged, or is not one: {error}"))
        };
        let file: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
        if let Some(format) = file["format"].as_u64().filter(|&format| format > FORMAT) {
            let message = format!("the checkpoint has format {format}, and this Foreknow reads format {FORMAT}");
            return Err(Diagnostic::error("format", message).with_hint("update Foreknow".to_owned()));
        }
        Self::deserialize(file).map_err(damaged)
    }

    /// Makes it ready to go on with `experiment`, which may ask for more generations and must otherwise be the same.
    pub(crate) fn fit(&mut self, experiment: &Experiment) -> Result<(), Diagnostic> {
        let refuse = |message: String| {
            let hint = "start a new run in another folder, perhaps from this one's best tree".to_owned();
            Err(Diagnostic::error("other-run", message).with_hint(hint))
        };
        let old = &self.settings;
        let new = &experiment.settings();
        if let Some((key, _)) = old.iter().chain(new).find(|setting| !old.contains(setting) || !new.contains(setting)) {
            let key = if key.contains(' ') { key.clone() } else { format!("`{key}`") };
            return refuse(format!("the run began with another experiment, which differs in {key}"));
        } else if self.seed != experiment.seed {
            return refuse(format!("the run began with seed {}, and not {}", self.seed, experiment.seed));
        } else if self.generation > experiment.generations {
            return refuse(format!("the run has played {} generations already", self.generation));
        } else if !self.is_valid(experiment) {
            return Err(Diagnostic::error("damaged-file", "the checkpoint is damaged"));
        }
        if std::mem::replace(&mut self.generations, experiment.generations) != self.generations {
            self.finals = None;
        }
        Ok(())
    }

    fn is_valid(&self, experiment: &Experiment) -> bool {
        let populations = &experiment.populations;
        let is_whole = |(lineage, population): (&Lineage, &crate::experiment::Population)| {
            lineage.members.len() == population.size * self.generation.min(1)
                && lineage.history.len() == self.generation
        };
        let is_staged = |finals: &Finals| {
            let is_scored = |contest: &Contest| contest.scores.len() == contest.podium.len().max(1) + 1;
            self.generation > 0
                && finals.leg < 16
                && finals.contests.len() == populations.len()
                && (!finals.is_scored || finals.contests.iter().all(is_scored))
        };
        self.lineages.len() == populations.len()
            && self.lineages.iter().zip(populations.iter()).all(is_whole)
            && self.finals.iter().all(is_staged)
    }
}
