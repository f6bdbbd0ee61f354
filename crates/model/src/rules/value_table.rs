//! Scores in the IR, which has no fractions. A score has finitely many values, so each is listed with its condition, and
//! scores are compared by their ranks among all those values.

use std::collections::BTreeMap;

use foreknow_ir::{ExprId, Exprs};
use foreknow_runtime::Operation;

/// The most combinations of the operands' values in one operation.
const MOST_ROWS: usize = 60_000;

/// Distinct values, rising. Their conditions exclude each other, and where none holds the score is 0.
#[derive(Clone, Debug)]
pub struct ValueTable(Vec<(f64, ExprId)>);

impl ValueTable {
    pub fn new(exprs: &mut Exprs, mut rows: Vec<(f64, ExprId)>) -> Self {
        rows.retain(|&(_, when)| when != ExprId::FALSE);
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let merged =
            |alike: &[(f64, ExprId)]| (alike[0].0, exprs.or(&Vec::from_iter(alike.iter().map(|&(_, when)| when))));
        Self(rows.chunk_by(|a, b| a.0 == b.0).map(merged).collect())
    }

    /// The rows of a whole number that lies within these bounds. `None` if they are too many.
    pub fn rows_of_whole(exprs: &mut Exprs, term: ExprId, (least, most): (f64, f64)) -> Option<Vec<(f64, ExprId)>> {
        let possible = exprs.possible(term).into_owned();
        let values = possible.ranges().iter().flat_map(|&(low, high)| low.max(least as i64)..=high.min(most as i64));
        let values = Vec::from_iter(values.take(MOST_ROWS + 1));
        (values.len() <= MOST_ROWS)
            .then(|| values.into_iter().map(|value| (value as f64, exprs.is(term, value))).collect())
    }

    pub fn choose(exprs: &mut Exprs, test: ExprId, then: &Self, otherwise: &Self) -> Self {
        let mut rows = Vec::from_iter(then.0.iter().map(|&(value, when)| (value, exprs.and(&[test, when]))));
        rows.extend(otherwise.0.iter().map(|&(value, when)| (value, exprs.without(when, test))));
        Self::new(exprs, rows)
    }

    /// `None` if there are too many combinations.
    pub fn apply(exprs: &mut Exprs, operation: Operation, operands: &[Self]) -> Option<Self> {
        let count = operands.iter().try_fold(1_usize, |count, operand| count.checked_mul(operand.0.len()))?;
        if count > MOST_ROWS {
            return None;
        }
        let row = |mut number: usize| {
            let mut parts = Vec::new();
            for operand in operands {
                parts.push(operand.0[number % operand.0.len()]);
                number /= operand.0.len();
            }
            let mut values = parts.iter().map(|&(value, _)| value);
            let value = operation.apply(parts.len(), |_| values.next().unwrap_or(0.0));
            (value, exprs.and(&Vec::from_iter(parts.iter().map(|&(_, when)| when))))
        };
        let rows = (0..count).map(row).collect();
        Some(Self::new(exprs, rows))
    }

    /// It with `hysteresis` added to each value above 0, where `applies` holds.
    pub fn with_hysteresis(&self, exprs: &mut Exprs, applies: ExprId, hysteresis: f64) -> Self {
        let raised = self.0.iter().map(|&(value, when)| (if value > 0.0 { value + hysteresis } else { value }, when));
        let raised = Self::new(exprs, raised.collect());
        Self::choose(exprs, applies, &raised, self)
    }

    /// For each score, a whole number that compares with the others as that does, and is 0 unless that is above 0.
    pub fn ranks(exprs: &mut Exprs, scores: &[Self]) -> Vec<ExprId> {
        // Floats above 0 are in the order of their bits.
        let positive =
            |score: &Self| Vec::from_iter(score.0.iter().filter(|row| row.0 > 0.0).map(|row| (row.0.to_bits(), row.1)));
        let mut ranks = BTreeMap::from_iter(scores.iter().flat_map(positive).map(|(bits, _)| (bits, 0)));
        for (rank, held) in (1..).zip(ranks.values_mut()) {
            *held = rank;
        }
        let zero = exprs.constant(0);
        let rank = |score: &Self| {
            let branches =
                Vec::from_iter(positive(score).into_iter().map(|(bits, when)| (when, exprs.constant(ranks[&bits]))));
            exprs.case(&branches, zero)
        };
        scores.iter().map(rank).collect()
    }

    /// That the score at `place` comes before the one at `other`. If those are the same, that it is above 0.
    pub fn beats(exprs: &mut Exprs, ranks: &[ExprId], place: usize, other: usize) -> ExprId {
        match place.cmp(&other) {
            std::cmp::Ordering::Less => exprs.at_most(ranks[other], ranks[place]),
            std::cmp::Ordering::Greater => exprs.less(ranks[other], ranks[place]),
            std::cmp::Ordering::Equal => {
                let zero = exprs.constant(0);
                exprs.less(zero, ranks[place])
            }
        }
    }
}
