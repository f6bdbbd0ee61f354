//! Cuts the range of each input at the numbers that it is compared with.
//!
//! Between two cuts no condition changes and no weight turns zero, so one value stands for all of them, and nothing
//! is lost. That does not hold of a float that is compared with another, or with a whole number of very many values.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foreknow_runtime::Operation;

use super::{Domain, Expression};

/// A float can be cut at each value of a whole number that has up to this many.
pub(super) const MOST_CUTS: f64 = 10_000.0;

/// What each input is compared with.
#[derive(Clone, Debug, Default)]
pub struct Thresholds {
    cuts: BTreeMap<u32, Vec<f64>>,
    /// The inputs that are computed with, so that each of their values counts.
    computed: BTreeSet<u32>,
    /// The floats for which no cuts will do.
    uncut: BTreeSet<u32>,
}

impl Thresholds {
    /// Takes in an expression. `domain` gives that of any input in it.
    pub fn add(&mut self, expression: &Expression, domain: &impl Fn(u32) -> Domain) {
        use Operation::{AtMost, Equal, Falling, Less, Rising, Unequal};
        match (expression, expression.operands()) {
            (&Expression::Input(input), _) => {
                self.computed.insert(input);
                // A float is computed with only as a weight, where its sign is all that counts.
                self.cut(input, 0.0);
            }
            (Expression::Apply(Equal | Unequal | Less | AtMost, _), [a, b]) => {
                self.compare(a, b, domain);
                self.compare(b, a, domain);
            }
            (Expression::Apply(operation @ (Rising | Falling), _), [x, low, high]) => {
                self.compare(x, if *operation == Rising { low } else { high }, domain);
                for end in [low, high] {
                    self.add(end, domain);
                }
            }
            (
                Expression::Apply(operation, _),
                &[Expression::Input(input), Expression::Constant(low), Expression::Constant(high)],
            ) if operation.is_stepped() => {
                for edge in operation.step_edges(low, high) {
                    self.cut(input, edge);
                }
            }
            (_, operands) => {
                for operand in operands {
                    self.add(operand, domain);
                }
            }
        }
    }

    fn compare(&mut self, subject: &Expression, other: &Expression, domain: &impl Fn(u32) -> Domain) {
        match (subject, other) {
            (&Expression::Input(input), &Expression::Constant(at)) => self.cut(input, at),
            (&Expression::Input(input), _) if matches!(domain(input), Domain::Float { .. }) => {
                let (least, most) = other.bounds(&|input| domain(input).bounds());
                let is_float =
                    matches!(*other, Expression::Input(other) if matches!(domain(other), Domain::Float { .. }));
                if is_float || most - least > MOST_CUTS {
                    self.uncut.insert(input);
                    return;
                }
                for at in least as i64..=most as i64 {
                    self.cut(input, at as f64);
                }
            }
            _ => self.add(subject, domain),
        }
    }

    /// Notes that `input` is compared with `at`.
    pub fn cut(&mut self, input: u32, at: f64) {
        self.cuts.entry(input).or_default().push(at + 0.0);
    }

    /// The runs of `samples`, which rise, that none of these expressions tells apart. Empty if they tell all apart.
    pub fn classes(&self, input: u32, domain: &Domain, samples: &[f64]) -> Vec<Range<usize>> {
        let can_merge = match domain {
            Domain::Integer { .. } => !self.computed.contains(&input),
            Domain::Float { .. } => !self.uncut.contains(&input),
            Domain::Boolean | Domain::List(_) => !self.cuts.contains_key(&input),
        };
        let mut cuts = self.cuts.get(&input).cloned().unwrap_or_default();
        cuts.sort_by(f64::total_cmp);
        // How many cuts are below a value, and how many are not above it.
        let side = |value: f64| (cuts.partition_point(|&cut| cut < value), cuts.partition_point(|&cut| cut <= value));
        let mut classes: Vec<Range<usize>> = Vec::new();
        for run in samples.chunk_by(|&a, &b| can_merge && side(a) == side(b)) {
            let start = classes.last().map_or(0, |last| last.end);
            classes.push(start..start + run.len());
        }
        if classes.len() == samples.len() { Vec::new() } else { classes }
    }

    /// How many values [`Self::samples`] would give, at most. `usize::MAX` if no samples stand for all values.
    pub fn count(&self, input: u32, domain: &Domain) -> usize {
        match *domain {
            _ if self.uncut.contains(&input) => usize::MAX,
            Domain::Integer { min, max } if self.computed.contains(&input) => min.abs_diff(max) as usize + 1,
            _ => self.samples(input, domain).len(),
        }
    }

    /// Values that stand for all those of `input`, rising.
    pub fn samples(&self, input: u32, domain: &Domain) -> Vec<f64> {
        let (min, max) = domain.bounds();
        let mut cuts = self.cuts.get(&input).cloned().unwrap_or_default();
        let mut samples = match domain {
            Domain::Float { .. } => {
                cuts.extend([min, max].into_iter().filter(|end| end.is_finite()));
                if cuts.is_empty() {
                    cuts.push(0.0);
                }
                cuts.sort_by(f64::total_cmp);
                let first = cuts[0];
                let last = cuts[cuts.len() - 1];
                let outside = [(first - 1.0).min(first.next_down()), (last + 1.0).max(last.next_up())];
                let between = cuts.windows(2).map(|pair| pair[0].midpoint(pair[1]));
                between.chain(outside).chain(cuts.iter().copied()).collect()
            }
            Domain::Integer { .. } if !self.computed.contains(&input) => {
                cuts.iter().flat_map(|cut| [cut.floor(), cut.floor() + 1.0]).chain([min]).collect()
            }
            _ => Vec::from_iter((min as i64..=max as i64).map(|value| value as f64)),
        };
        samples.retain(|sample| (min..=max).contains(sample));
        samples.sort_by(f64::total_cmp);
        samples.dedup();
        samples
    }
}
