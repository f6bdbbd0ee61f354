//! The bits of each variable. They hold the place of its value within its type, least significant first.

use std::ops::Range;

use foreknow_ir::{Exprs, Slot, Values, VarId};

use super::bdd::Var;

pub(super) struct Encoding {
    /// Where each variable's bits start, and then where the last one's end.
    starts: Vec<u32>,
}

/// One range of a type. Its values have the codes from `first_code` on.
#[derive(Default)]
pub(super) struct CodedRange {
    pub(super) first_code: u64,
    pub(super) low: i64,
    pub(super) high: i64,
}

impl CodedRange {
    pub(super) fn code_of(&self, value: i64) -> u64 {
        self.first_code + value.abs_diff(self.low)
    }
}

pub(super) fn coded_ranges(domain: &Values) -> impl Iterator<Item = CodedRange> {
    let mut next_code = 0_u64;
    domain.ranges().iter().map(move |&(low, high)| {
        let first_code = next_code;
        // A word of 64 bits uses every code.
        next_code = first_code.wrapping_add(high.abs_diff(low)).wrapping_add(1);
        CodedRange { first_code, low, high }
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
        let range =
            coded_ranges(exprs.domain(slot)).take_while(|range| range.first_code <= code).last().unwrap_or_default();
        // Bits that nothing constrains may hold a code that no value has.
        range.low.saturating_add_unsigned(code - range.first_code).min(range.high)
    }
}
