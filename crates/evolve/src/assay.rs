//! Compiles and model checks the trees of one population, and remembers what it found.
//!
//! Every answer depends on the tree alone, so neither the cache nor the order of threads can change a run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foreknow_check::{Options, Outcome, RuleFilter, RuleStatus, check};
use foreknow_model::tree::TreeFile;
use foreknow_model::{Error, Model, Spec};
use foreknow_source::printable;
use rustc_hash::FxHashMap;

use crate::arena::Cast;
use crate::experiment::Population;
use crate::genome::Genome;
use crate::{Candidate, RuleResult};

/// The cache starts afresh when it has this many trees.
const MOST_CACHED: usize = 20_000;
/// How many times the search's budget the full check of a tree may take.
const FULL_CHECK: u64 = 20;

pub(crate) struct VerdictCache {
    pub(crate) sieve: RuleFilter,
    cache: Mutex<FxHashMap<Genome, Finding>>,
}

#[derive(Clone)]
enum Finding {
    /// It compiles, and keeps this many rules.
    Keeps(usize, Candidate),
    /// It keeps fewer than this many.
    Under(usize),
}

pub(crate) fn candidate(population: &Population, tree: &Genome, model: &Model) -> Result<Candidate, Error> {
    let compiled = TreeFile::of(model)?.compiled()?.tree.clone();
    let (population, xml) = (population.name.clone(), model.text().to_owned());
    Ok(Candidate(Arc::new(Cast { population, xml, tree: compiled, size: tree.size() })))
}

impl VerdictCache {
    pub(crate) fn new(population: &Population) -> Self {
        Self { sieve: RuleFilter::new(population.verify_budget), cache: Mutex::default() }
    }

    fn cache(&self) -> MutexGuard<'_, FxHashMap<Genome, Finding>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of rules that a tree keeps, and the tree compiled, if it compiles and keeps `least`.
    pub(crate) fn admit(&self, population: &Population, tree: &Genome, least: usize) -> Option<(usize, Candidate)> {
        let known =
            self.cache().get(tree).filter(|known| !matches!(known, Finding::Under(bar) if *bar > least)).cloned();
        let finding = known.unwrap_or_else(|| {
            let finding = self.examine(population, tree, least);
            let mut cache = self.cache();
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            cache.insert(tree.clone(), finding.clone());
            finding
        });
        match finding {
            Finding::Keeps(kept, candidate) if kept >= least => Some((kept, candidate)),
            _ => None,
        }
    }

    fn examine(&self, population: &Population, tree: &Genome, least: usize) -> Finding {
        let Ok(model) = population.cast(tree, population.rules > 0) else { return Finding::Under(0) };
        let kept = if population.rules > 0 { self.sieve.kept(&model, least) } else { Some(Vec::new()) };
        match kept.zip(candidate(population, tree, &model).ok()) {
            Some((kept, candidate)) => Finding::Keeps(kept.into_iter().filter(|&kept| kept).count(), candidate),
            None => Finding::Under(least),
        }
    }
}

/// What `foreknow check` says of each rule in the population's file, whether or not its trees are held to them.
pub(crate) fn rulings(population: &Population, tree: &Genome) -> Vec<RuleResult> {
    let failure = |error: Error| {
        let story = Some(Vec::from_iter(error.diagnostics().iter().map(|each| each.message())).join("\n"));
        vec![RuleResult { name: "the rules apply to this tree".into(), verdict: "broken", story }]
    };
    let model = match population.cast(tree, true) {
        Ok(model) => model,
        Err(error) => return failure(error),
    };
    let options = Options::new().jobs(1).budget(FULL_CHECK * population.verify_budget);
    match check(&model, model.specs(), &options) {
        Ok(report) => {
            model.specs().iter().zip(report.outcomes()).map(|(spec, outcome)| ruling(spec, outcome)).collect()
        }
        Err(error) => failure(error),
    }
}

fn ruling(spec: &Spec, outcome: &Outcome) -> RuleResult {
    let (verdict, story) = match outcome.status() {
        RuleStatus::Unknown => ("unknown", outcome.reason()),
        RuleStatus::Failed => ("broken", outcome.trace_text()),
        RuleStatus::Passed if outcome.is_vacuous() => {
            ("vacuous", Some("Its premise never holds, or a declared range decides it."))
        }
        RuleStatus::Passed => ("kept", None),
    };
    let name = printable(spec.name().or(spec.sentence()).unwrap_or(spec.text()));
    RuleResult { name, verdict, story: story.map(str::to_owned) }
}
