//! The bits of each variable. They hold the place of its value within its type, least significant first.

use std::ops::Range;

use foreknow_ir::{Exprs, Slot, Values, VarId};

use super::bdd::Var;

pub(super) struct Encoding {
    /// Where each variable's bits start, and then where the last one's end.
    starts: Vec<u32>,
}

/// Each range of a type, after the code of its first value.
pub(super) fn coded_ranges(domain: &Values) -> impl Iterator<Item = (u64, (i64, i64))> {
    domain.ranges().iter().scan(0_u64, |code, &(low, high)| {
        let next = code.wrapping_add(high.abs_diff(low)).wrapping_add(1);
        Some((std::mem::replace(code, next), (low, high)))
    })
}

impl Encoding {
    pub(super) fn new(exprs: &Exprs, has_bits: impl Fn(VarId) -> bool) -> Self {
        let mut starts = vec![0];
        for (id, variable) in exprs.variables() {
            let width = u128::BITS - variable.domain.count().saturating_sub(1).leading_zeros();
            starts.push(starts[id.index()] + if has_bits(id) { width } else { 0 });
        }
        Self { starts }
    }

    pub(super) fn bits(&self, id: VarId) -> Range<u32> {
        self.starts[id.index()]..self.starts[id.index() + 1]
    }

    pub(super) fn vars(&self, slot: Slot) -> impl DoubleEndedIterator<Item = Var> + use<> {
        self.bits(slot.variable()).map(move |bit| 2 * bit + Var::from(slot.is_next()))
    }

    /// The value of `slot`, given one for each variable of the diagrams.
    pub(super) fn decode(&self, exprs: &Exprs, slot: Slot, values: &[bool]) -> i64 {
        let code = self.vars(slot).rev().fold(0, |code, var| code << 1 | u64::from(values[var as usize]));
        let (first, (low, high)) =
            coded_ranges(exprs.domain(slot)).take_while(|range| range.0 <= code).last().unwrap_or_default();
        low.saturating_add_unsigned(code - first).min(high)
    }
}
