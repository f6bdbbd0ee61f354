//! Says which of its rules each of many like trees keeps, as fast as that can be done soundly.
//!
//! A rule is kept if it is proved to come out as expected, and not merely for want of a premise or by a declared range.
//! "Unknown" is not kept. Counterexamples from earlier trees only spare work: no answer depends on which are known.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use foreknow_model::tree::Compiled;
use foreknow_model::{Model, Spec};

use super::abstraction::Precision;
use super::refinement::{Refined, refine, shape_of, system_for};
use super::rerun::{Rerun, WorldScript};
use super::system::TreeSystem;
use crate::ctl::Path;
use crate::explicit::{ExplicitChecker, Finding, Run};
use crate::meter::Meter;
use crate::{Limit, Options, Verdict, vacuity};

/// The most ticks that a counterexample is followed for.
const LONGEST_RERUN: u64 = 150;

/// Sorts trees that have the same rules file.
#[derive(Debug)]
pub struct RuleFilter {
    options: Options,
    /// The latest counterexample to each rule.
    scripts: Mutex<BTreeMap<usize, Arc<WorldScript>>>,
    refuted: AtomicU64,
    explored: AtomicU64,
}

/// How a [`RuleFilter`] came by its answers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Trees that an earlier counterexample settled.
    pub refuted: u64,
    /// Trees that had to be explored.
    pub explored: u64,
}

fn is_kept(spec: &Spec, finding: &Finding) -> bool {
    !finding.is_vacuous && finding.verdict == if spec.expected() { Verdict::True } else { Verdict::False }
}

impl RuleFilter {
    /// One that gives up on a look at a tree after `budget` runs of its ticks.
    pub fn new(budget: u64) -> Self {
        let (scripts, refuted, explored) = Default::default();
        Self { options: Options::new().budget(budget), scripts, refuted, explored }
    }

    /// The work so far.
    pub fn tally(&self) -> Tally {
        Tally { refuted: self.refuted.load(Relaxed), explored: self.explored.load(Relaxed) }
    }

    /// For each rule, whether the tree keeps it. `None` if it is plain without that that fewer than `least` are kept.
    pub fn kept(&self, model: &Model, least: usize) -> Option<Vec<bool>> {
        let compiled = Compiled::for_exact_check(model).ok()?;
        let specs = model.specs();
        let mut broken = vec![false; specs.len()];
        let scripts = Vec::from_iter(self.scripts.lock().unwrap_or_else(PoisonError::into_inner).values().cloned());
        if least > 0 && rerun_scripts(model, compiled, &scripts, &mut broken, specs.len().saturating_sub(least)) {
            self.refuted.fetch_add(1, Relaxed);
            return None;
        }
        self.explored.fetch_add(1, Relaxed);
        let meter = Meter::start(&self.options);
        let coarse = system_for(compiled, specs, Precision::Coarse, self.options.thresholds);
        let mut checker = ExplicitChecker::new(model, coarse, &meter).ok()?;
        let mut kept = Vec::new();
        let mut open = Vec::new();
        for (rule, (spec, finding)) in specs.iter().zip(checker.findings(specs)).enumerate() {
            kept.push(is_kept(spec, &finding));
            if finding.verdict == Verdict::Unknown(Limit::Abstraction) {
                open.push(rule);
            }
            let is_new = least > 0 && !kept[rule] && !broken[rule] && is_refutable(spec);
            if let Some(script) = finding.path.filter(|_| is_new).and_then(|path| script(&mut checker, &path, &meter)) {
                rerun_scripts(model, compiled, std::slice::from_ref(&script), &mut broken, specs.len());
                self.scripts.lock().unwrap_or_else(PoisonError::into_inner).insert(rule, script);
            }
        }
        // Each is asked alone, so that its budget does not depend on which others a counterexample settled.
        open.retain(|&rule| !broken[rule]);
        let mut most_kept = kept.iter().filter(|&&kept| kept).count() + open.len();
        for rule in open {
            if most_kept < least {
                return None;
            }
            let ask = |checker: &mut ExplicitChecker<'_, TreeSystem<'_>>| {
                let finding = checker.findings(&specs[rule..=rule]).remove(0);
                Ok((is_kept(&specs[rule], &finding), finding.verdict))
            };
            kept[rule] =
                matches!(refine(model, &checker.system, &specs[rule], &meter, ask), Ok(Refined::Settled(true)));
            most_kept -= usize::from(!kept[rule]);
        }
        for (spec, kept) in specs.iter().zip(&mut kept).filter(|(_, kept)| **kept) {
            *kept = vacuity::warning(spec, &compiled.rulebook, &|input| super::declared(compiled, input)).is_none();
        }
        Some(kept)
    }
}

/// Whether one run can show that a rule is not kept.
fn is_refutable(spec: &Spec) -> bool {
    spec.expected() && shape_of(spec).is_universal
}

fn script(
    checker: &mut ExplicitChecker<'_, TreeSystem<'_>>,
    path: &Path,
    meter: &Meter<'_>,
) -> Option<Arc<WorldScript>> {
    let states = Run::along(&checker.found, path).states;
    let ticks = checker.system.ticks_along(&states, &[], false, meter).ok()??;
    let looping = path.loop_from.map(|start| path.states.len() - start);
    Some(Arc::new(WorldScript::of(checker.system.compiled, &ticks, looping)))
}

/// Marks the rules that `scripts` show to be broken, and says whether they are more than `allowed`.
fn rerun_scripts(
    model: &Model,
    compiled: &Compiled,
    scripts: &[Arc<WorldScript>],
    broken: &mut [bool],
    allowed: usize,
) -> bool {
    let refutable = model.specs().iter().enumerate().filter(|(_, spec)| is_refutable(spec));
    let (rules, specs): (Vec<usize>, Vec<Spec>) = refutable.map(|(rule, spec)| (rule, spec.clone())).unzip();
    if scripts.is_empty() || specs.is_empty() {
        return false;
    }
    let options = Options::new().budget(LONGEST_RERUN);
    let meter = Meter::start(&options);
    let mut system = system_for(compiled, &specs, Precision::Concrete, options.thresholds);
    let Some(start) = system.initial_states(&meter).ok().and_then(|starts| starts.into_iter().next()) else {
        return false;
    };
    scripts.iter().any(|script| {
        let checker = ExplicitChecker::new(model, Rerun::new(&mut system, script, &start), &meter);
        let findings = checker.map(|mut checker| checker.findings(&specs)).unwrap_or_default();
        for (&rule, finding) in rules.iter().zip(findings) {
            broken[rule] |= finding.verdict == Verdict::False;
        }
        broken.iter().filter(|&&broken| broken).count() > allowed
    })
}
