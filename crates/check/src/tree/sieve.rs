//! Says which of its rules each of many like trees keeps, as fast as that can be done soundly.
//!
//! A rule is kept if it comes out as expected, and not merely for want of a premise or of a fair run. "Unknown" is not
//! kept. Counterexamples from earlier trees only spare work: no answer depends on which are known.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use foreknow_model::ir::{Compiled, TreeFile};
use foreknow_model::{Model, Spec};

use super::blur::Precision;
use super::carries_over;
use super::retrial::{Course, Retrial};
use super::subject::Subject;
use crate::ctl::Path;
use crate::enumerated::{Inquiry, atoms_of};
use crate::meter::Meter;
use crate::{Options, Verdict};

/// The most ticks that a counterexample is followed for.
const LONGEST_RETRIAL: u64 = 150;

/// Sorts trees that have the same rules file.
#[derive(Debug)]
pub struct Sieve {
    options: Options,
    /// The latest counterexample to each rule.
    courses: Mutex<BTreeMap<usize, Arc<Course>>>,
    refuted: AtomicU64,
    explored: AtomicU64,
}

/// How a [`Sieve`] came by its answers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Trees that an earlier counterexample settled.
    pub refuted: u64,
    /// Trees that had to be explored.
    pub explored: u64,
}

fn expected(spec: &Spec) -> Verdict {
    if spec.expected() { Verdict::True } else { Verdict::False }
}

fn subject<'a>(compiled: &'a Compiled, specs: &[&Spec], precision: Precision) -> Subject<'a> {
    let specs = Vec::from_iter(specs.iter().copied().cloned());
    Subject::new(compiled, atoms_of(&specs, &compiled.rulebook), precision)
}

impl Sieve {
    /// One that gives up on a look at a tree after `budget` runs of its ticks.
    pub fn new(budget: u64) -> Self {
        let (courses, refuted, explored) = Default::default();
        Self { options: Options::new().budget(budget), courses, refuted, explored }
    }

    /// The work so far.
    pub fn tally(&self) -> Tally {
        Tally { refuted: self.refuted.load(Relaxed), explored: self.explored.load(Relaxed) }
    }

    /// For each rule, whether the tree keeps it. `None` if it is plain without that that fewer than `least` are kept.
    pub fn kept(&self, model: &Model, least: usize) -> Option<Vec<bool>> {
        let (compiled, specs) = (TreeFile::of(model).ok()?.compiled().ok()?, Vec::from_iter(model.specs()));
        let mut broken = vec![false; specs.len()];
        let courses = Vec::from_iter(self.courses.lock().unwrap_or_else(PoisonError::into_inner).values().cloned());
        if least > 0 && retry(model, compiled, &courses, &mut broken, specs.len().saturating_sub(least)) {
            self.refuted.fetch_add(1, Relaxed);
            return None;
        }
        self.explored.fetch_add(1, Relaxed);
        let meter = Meter::start(&self.options);
        let mut inquiry = Inquiry::new(model, subject(compiled, &specs, Precision::Blurred), &meter).ok()?;
        let can_err = inquiry.subject.is_blurred() && inquiry.subject.can_sharpen();
        let (mut kept, mut doubtful) = (Vec::new(), Vec::new());
        for (rule, (verdict, path)) in inquiry.verdicts(&specs).into_iter().enumerate() {
            let spec = specs[rule];
            kept.push(verdict == Some(expected(spec)));
            if let (false, Some(verdict)) = (kept[rule], verdict) {
                let is_news = least > 0 && !broken[rule] && is_refutable(spec);
                let course = path.filter(|_| is_news).and_then(|path| course(&mut inquiry, &path, &meter));
                if let Some(course) = course {
                    retry(model, compiled, std::slice::from_ref(&course), &mut broken, specs.len());
                    self.courses.lock().unwrap_or_else(PoisonError::into_inner).insert(rule, course);
                }
                doubtful.extend((can_err && !carries_over(spec, verdict)).then_some(rule));
            }
        }
        // Each is asked alone, so that its budget does not depend on which others a counterexample settled.
        for rule in doubtful.into_iter().filter(|&rule| !broken[rule]) {
            let (asked, meter) = ([specs[rule]], Meter::start(&self.options));
            let mut inquiry = Inquiry::new(model, subject(compiled, &asked, Precision::Exact), &meter).ok()?;
            kept[rule] = inquiry.verdicts(&asked)[0].0 == Some(expected(asked[0]));
        }
        Some(kept)
    }
}

/// Whether one run can show that a rule is not kept.
fn is_refutable(spec: &Spec) -> bool {
    spec.expected() && carries_over(spec, Verdict::True)
}

fn course(inquiry: &mut Inquiry<'_, Subject<'_>>, path: &Path, meter: &Meter<'_>) -> Option<Arc<Course>> {
    let states = Vec::from_iter(inquiry.states_along(path).iter().map(|&state| inquiry.found.states.state(state)));
    let ticks = inquiry.subject.ticks_along(&states, &[], meter).ok()??;
    let looping = path.loop_from.map(|start| path.states.len() - start);
    Some(Arc::new(Course::of(inquiry.subject.compiled, &ticks, looping)))
}

/// Marks the rules that `courses` show to be broken, and says whether they are more than `allowed`.
fn retry(model: &Model, compiled: &Compiled, courses: &[Arc<Course>], broken: &mut [bool], allowed: usize) -> bool {
    let (rules, specs): (Vec<usize>, Vec<&Spec>) =
        model.specs().iter().enumerate().filter(|(_, spec)| is_refutable(spec)).unzip();
    if courses.is_empty() || specs.is_empty() {
        return false;
    }
    let (mut subject, options) = (subject(compiled, &specs, Precision::Exact), Options::new().budget(LONGEST_RETRIAL));
    let meter = Meter::start(&options);
    let Some(start) = subject.starts(&meter).ok().and_then(|starts| starts.into_iter().next()) else { return false };
    courses.iter().any(|course| {
        let inquiry = Inquiry::new(model, Retrial::new(&mut subject, course, &start), &meter);
        let verdicts = inquiry.map(|mut inquiry| inquiry.verdicts(&specs)).unwrap_or_default();
        for (&rule, (verdict, _)) in rules.iter().zip(verdicts).filter(|_| !subject.is_blurred()) {
            broken[rule] |= verdict == Some(Verdict::False);
        }
        broken.iter().filter(|&&broken| broken).count() > allowed
    })
}
