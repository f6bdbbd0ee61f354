//! Predicates on the differences of timers, as latches. A latch that is set says that its bound surely holds.
//!
//! Two timers that both go on keep their difference however long they run, so what such a bound costs does not depend
//! on their lengths. Each rule here is true of every real step, so any set of bounds loses no run.

use super::aig::{Aig, Lit};
use super::circuit::{Circuit, Timer};

/// A timer that is no longer than this gets every bound from the outset, which makes it exact.
const LONGEST_EXACT: u32 = 8;

/// That what is left of one timer, less what is left of another, is at most so much. Both run. `None` stands for 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bound {
    pub(super) minuend: Option<usize>,
    pub(super) subtrahend: Option<usize>,
    pub(super) most: i64,
}

/// A limit on what is left of a timer, and where it is known.
#[derive(Clone, Copy)]
struct Known {
    limit: i64,
    when: Lit,
}

#[derive(Clone, Default)]
struct Limits {
    lower: Vec<Known>,
    upper: Vec<Known>,
}

impl Bound {
    /// `left` has what is left of each timer.
    pub(super) fn holds(self, left: &[u32]) -> bool {
        let value = |timer: Option<usize>| timer.map_or(0, |timer| i64::from(left[timer]));
        let both_run = [self.minuend, self.subtrahend].into_iter().flatten().all(|timer| left[timer] > 0);
        both_run && value(self.minuend) - value(self.subtrahend) <= self.most
    }
}

/// The bounds to begin with: that a timer has only just started, and so cannot run out yet.
pub(super) fn first_bounds(circuit: &Circuit) -> Vec<Bound> {
    let mut bounds = Vec::new();
    for (number, timer) in circuit.timers.iter().enumerate().filter(|(_, timer)| timer.runs != Lit::FALSE) {
        let at_least = |least: u32| Bound { minuend: None, subtrahend: Some(number), most: -i64::from(least) };
        let at_most = |most: u32| Bound { minuend: Some(number), subtrahend: None, most: most.into() };
        if timer.longest <= LONGEST_EXACT {
            bounds.extend((2..=timer.longest).map(at_least).chain((1..timer.longest).map(at_most)));
        } else if timer.shortest > circuit.elapsed(timer.unit).1 {
            bounds.push(at_least(timer.shortest));
        }
    }
    bounds
}

/// What is known of each timer once the time of a step has passed. One that has run out is taken to be 0 or less.
fn after_delay(circuit: &mut Circuit, bounds: &[(Bound, Lit)]) -> Vec<Limits> {
    let mut limits = vec![Limits::default(); circuit.timers.len()];
    let timers = circuit.timers.clone();
    let elapsed = Vec::from_iter(timers.iter().map(|timer| circuit.elapsed(timer.unit)));
    let aig = &mut circuit.aig;
    for ((timer, own), &(least, most)) in timers.iter().zip(&mut limits).zip(&elapsed) {
        own.lower.push(Known { limit: 1 - i64::from(most), when: timer.runs });
        own.lower.push(Known { limit: 1, when: aig.and(timer.runs, !timer.expires) });
        own.upper.push(Known { limit: 0, when: aig.and(timer.runs, timer.expires) });
        own.upper.push(Known { limit: i64::from(timer.longest) - i64::from(least), when: timer.runs });
    }
    for &(bound, when) in bounds {
        match (bound.minuend, bound.subtrahend) {
            (Some(a), None) => limits[a].upper.push(Known { limit: bound.most - i64::from(elapsed[a].0), when }),
            (None, Some(b)) => limits[b].lower.push(Known { limit: -bound.most - i64::from(elapsed[b].1), when }),
            _ => {}
        }
    }
    let direct = limits.clone();
    for &(bound, holds) in bounds {
        let Some((a, b)) = bound.minuend.zip(bound.subtrahend) else { continue };
        for known in &direct[b].upper {
            limits[a].upper.push(Known { limit: known.limit + bound.most, when: aig.and(holds, known.when) });
        }
        for known in &direct[a].lower {
            limits[b].lower.push(Known { limit: known.limit - bound.most, when: aig.and(holds, known.when) });
        }
    }
    limits
}

/// The same at the end of the step, if it runs then.
fn at_end(aig: &mut Aig, timer: &Timer, delayed: &Limits) -> Limits {
    let mut carry_over = |known: &[Known], fresh: u32| {
        let kept = known.iter().map(|known| Known { when: aig.and(known.when, timer.goes_on), ..*known });
        kept.chain([Known { limit: fresh.into(), when: timer.starts }]).collect()
    };
    Limits { lower: carry_over(&delayed.lower, timer.shortest), upper: carry_over(&delayed.upper, timer.longest) }
}

/// Where it is known that one number, less another, is at most `most`.
fn is_at_most(aig: &mut Aig, upper: &[Known], lower: &[Known], most: i64) -> Lit {
    let mut is_known = Lit::FALSE;
    for upper in upper {
        let high_enough =
            aig.any(lower.iter().filter(|lower| upper.limit - lower.limit <= most).map(|lower| lower.when));
        let both = aig.and(upper.when, high_enough);
        is_known = aig.or(is_known, both);
    }
    is_known
}

/// Adds a latch for each bound, in order, and rules out the steps in which timers run out against them.
pub(super) fn add_to(circuit: &mut Circuit, bounds: &[Bound]) {
    let bounds = Vec::from_iter(bounds.iter().map(|&bound| (bound, circuit.add_latch())));
    let delayed = after_delay(circuit, &bounds);
    let timers = circuit.timers.clone();
    let ends = Vec::from_iter(timers.iter().zip(&delayed).map(|(timer, own)| at_end(&mut circuit.aig, timer, own)));
    for own in &delayed {
        let is_empty = is_at_most(&mut circuit.aig, &own.upper, &own.lower, -1);
        circuit.is_consistent = circuit.aig.and(circuit.is_consistent, !is_empty);
    }
    let zero = [Known { limit: 0, when: Lit::TRUE }];
    for &(bound, latch) in &bounds {
        let aig = &mut circuit.aig;
        let upper = bound.minuend.map_or(&zero[..], |timer| &ends[timer].upper);
        let lower = bound.subtrahend.map_or(&zero[..], |timer| &ends[timer].lower);
        let mut next = is_at_most(aig, upper, lower, bound.most);
        if let Some((a, b)) = bound.minuend.zip(bound.subtrahend) {
            let implies_it = |other: &Bound| *other == Bound { most: other.most.min(bound.most), ..bound };
            let held = aig.any(bounds.iter().filter(|(other, _)| implies_it(other)).map(|&(_, latch)| latch));
            let is_kept = aig.all([held, timers[a].goes_on, timers[b].goes_on]);
            next = aig.or(next, is_kept);
        }
        circuit.assign(latch, next);
        // A bound is only ever set together with its timers.
        for timer in [bound.minuend, bound.subtrahend].into_iter().flatten() {
            let invariant = circuit.aig.or(!latch, timers[timer].runs);
            circuit.invariants.push(invariant);
        }
    }
}
