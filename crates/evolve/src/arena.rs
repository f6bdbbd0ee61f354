//! What evolution asks of a game: to play trees in a seeded world, and to say how each agent did.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use foreknow_model::Diagnostic;
use foreknow_model::formats::btcpp::TreeContext;
use foreknow_runtime::tree::Tree;
use rayon::prelude::*;

use crate::genome::Genome;

/// Why a game could not play a trial.
pub type ArenaError = Box<dyn std::error::Error + Send + Sync>;

/// A game that trees are tried in. A function from a `&Trial` to its measures is one.
///
/// The same trial must give the same measures, or else a seed will not give the same run.
pub trait Arena: Sync {
    /// Plays one world, and returns the measures of each of its agents, in order.
    ///
    /// # Errors
    /// An error ends the run. It can be resumed.
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError>;

    /// Plays several worlds: unless overridden, in parallel on the run's threads.
    ///
    /// # Errors
    /// As [`play`](Self::play).
    fn play_all(&self, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, ArenaError> {
        trials.par_iter().with_max_len(1).map(|trial| self.play(trial)).collect()
    }

    /// The names of all its measures, if it knows them. A fitness that names another is then refused.
    fn measures(&self) -> Option<Vec<String>> {
        None
    }

    /// Asks it to give up on the trials in hand, from another thread.
    #[doc(hidden)]
    fn interrupt(&self) {}

    /// A self-contained HTML page that shows the trial, for the report.
    fn replay(&self, trial: &Trial) -> Option<String> {
        let _ = trial;
        None
    }
}

impl<F: Fn(&Trial) -> Result<Vec<Measures>, ArenaError> + Sync> Arena for F {
    fn play(&self, trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
        self(trial)
    }
}

pub(crate) fn play(arena: &dyn Arena, trials: &[Trial]) -> Result<Vec<Vec<Measures>>, Diagnostic> {
    arena.play_all(trials).map_err(|error| match error.downcast() {
        Ok(diagnostic) => *diagnostic,
        Err(error) => Diagnostic::error("game-failed", format!("the game could not play a trial: {error}")),
    })
}

/// One world to play: a seed, and a tree for each agent.
#[derive(Clone, Debug)]
pub struct Trial {
    pub(crate) seed: u64,
    pub(crate) trees: Vec<Candidate>,
    pub(crate) agents: Vec<usize>,
}

impl Trial {
    /// A world in which `agents` agents all run one tree.
    pub fn of_one(seed: u64, tree: Candidate, agents: usize) -> Self {
        Self { seed, trees: vec![tree], agents: vec![0; agents] }
    }

    /// The seed of all that is random in the world. Those that evolution gives are below 2³¹.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The distinct trees in this world.
    pub fn trees(&self) -> &[Candidate] {
        &self.trees
    }

    /// For each agent, the place of its tree in [`trees`](Self::trees).
    pub fn agents(&self) -> &[usize] {
        &self.agents
    }
}

/// A tree that is on trial. Clones share it.
#[derive(Clone, Debug)]
pub struct Candidate(pub(crate) Arc<CompiledCandidate>);

#[derive(Debug)]
pub(crate) struct CompiledCandidate {
    pub(crate) population: String,
    pub(crate) xml: Xml,
    pub(crate) tree: Tree,
    pub(crate) size: usize,
}

#[derive(Debug)]
pub(crate) enum Xml {
    Known(String),
    /// It is written when it is first asked for, as by a game in another process.
    OnDemand {
        genome: Genome,
        context: Arc<TreeContext>,
        text: OnceLock<String>,
    },
}

impl Candidate {
    /// It compiled, with the contracts of the experiment's rules file.
    pub fn tree(&self) -> &Tree {
        &self.0.tree
    }

    /// It as a whole BehaviorTree.CPP file.
    pub fn xml(&self) -> &str {
        match &self.0.xml {
            Xml::Known(text) => text,
            Xml::OnDemand { genome, context, text } => text.get_or_init(|| context.to_xml(&genome.0)),
        }
    }

    /// The name of its population: `main`, unless the experiment has several.
    pub fn population(&self) -> &str {
        &self.0.population
    }

    /// Its `ChromosomeSize`: its nodes, with a guard's condition or a service's tasks counted as part of it.
    pub fn size(&self) -> usize {
        self.0.size
    }
}

/// How one agent did, as named numbers. One that was never set is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measures(Vec<(Cow<'static, str>, f64)>);

impl Measures {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    fn entry(&mut self, name: Cow<'static, str>) -> &mut f64 {
        let at = self.0.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.0.push((name, 0.0));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    /// Replaces a measure.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: f64) {
        *self.entry(name.into()) = value;
    }

    /// Adds to a measure.
    pub fn add(&mut self, name: impl Into<Cow<'static, str>>, amount: f64) {
        *self.entry(name.into()) += amount;
    }

    /// The value of a measure.
    pub fn get(&self, name: &str) -> f64 {
        self.0.iter().find(|(known, _)| known == name).map_or(0.0, |&(_, value)| value)
    }

    /// Each that was set, in the order that it first was.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, value)| (&**name, *value))
    }

    pub(crate) fn add_all(&mut self, other: &Self, factor: f64) {
        for (name, value) in &other.0 {
            self.add(name.clone(), value * factor);
        }
    }
}

impl<N: Into<Cow<'static, str>>> FromIterator<(N, f64)> for Measures {
    fn from_iter<I: IntoIterator<Item = (N, f64)>>(pairs: I) -> Self {
        let mut measures = Self::new();
        for (name, value) in pairs {
            measures.add(name, value);
        }
        measures
    }
}
