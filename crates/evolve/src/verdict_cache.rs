//! Compiles and model checks the trees of one population, and remembers what it found.
//!
//! Every answer depends on the tree alone, so neither the cache nor the order of threads can change a run.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foreknow_check::{Options, Outcome, RuleFilter, RuleStatus, check};
use foreknow_model::tree::TreeFile;
use foreknow_model::{Error, Model, Spec};
use foreknow_source::printable;
use rustc_hash::FxHashMap;

use crate::arena::{CompiledCandidate, Xml};
use crate::experiment::Population;
use crate::genome::Genome;
use crate::{Candidate, RuleResult};

/// The cache starts afresh when it has this many trees.
const MOST_CACHED: usize = 20_000;
/// How many times the search's budget the full check of a tree may take.
const FULL_CHECK: u64 = 20;

pub(crate) struct VerdictCache {
    pub(crate) filter: RuleFilter,
    cache: Mutex<FxHashMap<Genome, Cached>>,
}

#[derive(Clone)]
enum Cached {
    /// It compiles, and keeps this many rules.
    Keeps(usize, Candidate),
    /// It keeps fewer than this many.
    Under(usize),
}

pub(crate) fn candidate(population: &Population, tree: &Genome, model: &Model) -> Result<Candidate, Error> {
    Ok(Candidate(Arc::new(CompiledCandidate {
        population: population.name.clone(),
        xml: Xml::OnDemand { genome: tree.clone(), context: population.context.clone(), text: OnceLock::new() },
        tree: TreeFile::of(model)?.compiled()?.tree.clone(),
        size: tree.size(),
    })))
}

impl VerdictCache {
    pub(crate) fn new(population: &Population) -> Self {
        Self { filter: RuleFilter::new(population.verify_budget), cache: Mutex::default() }
    }

    fn cache(&self) -> MutexGuard<'_, FxHashMap<Genome, Cached>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of rules that a tree keeps, and the tree compiled, if it compiles and keeps `least`.
    pub(crate) fn admit(&self, population: &Population, tree: &Genome, least: usize) -> Option<(usize, Candidate)> {
        let known =
            self.cache().get(tree).filter(|known| !matches!(known, Cached::Under(bar) if *bar > least)).cloned();
        let cached = known.unwrap_or_else(|| {
            let cached = self.check(population, tree, least);
            let mut cache = self.cache();
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            cache.insert(tree.clone(), cached.clone());
            cached
        });
        match cached {
            Cached::Keeps(kept, candidate) if kept >= least => Some((kept, candidate)),
            _ => None,
        }
    }

    fn check(&self, population: &Population, tree: &Genome, least: usize) -> Cached {
        let Ok(model) = population.compile(tree, population.rules > 0) else { return Cached::Under(0) };
        let kept = if population.rules > 0 { self.filter.kept(&model, least) } else { Some(Vec::new()) };
        match kept.zip(candidate(population, tree, &model).ok()) {
            Some((kept, candidate)) => Cached::Keeps(kept.into_iter().filter(|&kept| kept).count(), candidate),
            None => Cached::Under(least),
        }
    }
}

/// What `foreknow check` says of each rule in the population's file, whether or not its trees are held to them.
pub(crate) fn rule_results(population: &Population, tree: &Genome) -> Vec<RuleResult> {
    let failure = |error: Error| {
        let trace_text = Some(Vec::from_iter(error.diagnostics().iter().map(|each| each.message())).join("\n"));
        vec![RuleResult { name: "the rules apply to this tree".into(), verdict: "broken", trace_text }]
    };
    let model = match population.compile_file(tree, true) {
        Ok(model) => model,
        Err(error) => return failure(error),
    };
    let options = Options::new().jobs(1).budget(FULL_CHECK * population.verify_budget);
    match check(&model, model.specs(), &options) {
        Ok(report) => {
            model.specs().iter().zip(report.outcomes()).map(|(spec, outcome)| rule_result(spec, outcome)).collect()
        }
        Err(error) => failure(error),
    }
}

fn rule_result(spec: &Spec, outcome: &Outcome) -> RuleResult {
    let (verdict, trace_text) = match outcome.status() {
        RuleStatus::Unknown => ("unknown", outcome.reason()),
        RuleStatus::Failed => ("broken", outcome.trace_text()),
        RuleStatus::Passed if outcome.is_vacuous() => {
            ("vacuous", Some("Its premise never holds, or a declared range decides it."))
        }
        RuleStatus::Passed => ("kept", None),
    };
    let name = printable(spec.name().or(spec.sentence()).unwrap_or(spec.text()));
    RuleResult { name, verdict, trace_text: trace_text.map(str::to_owned) }
}
