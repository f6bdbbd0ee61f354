//! Compiles and model checks the trees of one population, and remembers what it found.
//!
//! Every answer depends on the tree alone, so neither the cache nor the order of threads can change a run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foreknow_check::{Engine, Options, Sieve, Verdict, check};
use foreknow_model::ir::{TreeFile, printable};
use foreknow_model::{Error, Model};
use rustc_hash::FxHashMap;

use crate::arena::Cast;
use crate::experiment::Population;
use crate::genome::Genome;
use crate::{Candidate, Ruling};

/// The cache starts afresh when it has this many trees.
const MOST_CACHED: usize = 20_000;

pub(crate) struct Assay {
    pub(crate) sieve: Sieve,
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

impl Assay {
    pub(crate) fn new(population: &Population) -> Self {
        Self { sieve: Sieve::new(population.verify_budget), cache: Mutex::default() }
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
pub(crate) fn rulings(population: &Population, tree: &Genome) -> Vec<Ruling> {
    let failure = |error: Error| {
        let story = Some(Vec::from_iter(error.diagnostics().iter().map(|each| each.message())).join("\n"));
        vec![Ruling { name: "the rules apply to this tree".into(), verdict: "broken", is_model_only: false, story }]
    };
    let model = match population.cast(tree, true) {
        Ok(model) => model,
        Err(error) => return failure(error),
    };
    let options = Options::new().engine(Engine::Explicit).jobs(1).budget(100 * population.verify_budget);
    let ruling = |spec: &foreknow_model::Spec| {
        let report = check(&model, std::slice::from_ref(spec), &options)?;
        let (outcome, mut warnings) = (&report.outcomes()[0], report.warnings().iter());
        let doubt = warnings.find(|warning| matches!(warning.code(), "vacuous" | "no-fair-path"));
        let verdict = match outcome.verdict() {
            Verdict::Unknown(_) => "unknown",
            verdict if (verdict == Verdict::True) != spec.expected() => "broken",
            _ if doubt.is_some() => "vacuous",
            _ => "kept",
        };
        let story =
            doubt.map(|doubt| doubt.message()).or(outcome.story().map(str::to_owned)).filter(|_| verdict != "kept");
        let name = printable(spec.name().or(spec.sentence()).unwrap_or(spec.text()));
        Ok(Ruling { name, verdict, is_model_only: outcome.is_model_only(), story })
    };
    model.specs().iter().map(ruling).collect::<Result<_, Error>>().unwrap_or_else(failure)
}
