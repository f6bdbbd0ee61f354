//! How a state is packed: each variable has the fewest bits for its domain, within one 64-bit word.

use foreknow_ir::{Exprs, VarId};
use foreknow_runtime::successor_code::Field;

#[derive(Debug)]
pub(crate) struct Layout {
    /// In the order of the variables. Inputs have none.
    pub(crate) fields: Vec<(VarId, Field)>,
    pub(crate) words: usize,
    /// The number of bits up to the last one in use.
    pub(crate) bits: usize,
}

impl Layout {
    pub(super) fn new(exprs: &Exprs) -> Self {
        let width_for = |largest: u64| 64 - largest.leading_zeros() as usize;
        let mut fields = Vec::new();
        let mut bits = 0;
        for (id, variable) in exprs.variables().filter(|(_, variable)| !variable.input) {
            let bounds = variable.domain.bounds();
            let last_rank = (variable.domain.count() - 1) as u64;
            let last_offset = bounds.high.abs_diff(bounds.low);
            // A rank takes a search to find, which is worth it only if it saves more than a bit.
            let listed = (width_for(last_offset) > width_for(last_rank) + 1).then(|| variable.domain.iter().collect());
            let largest = if listed.is_some() { last_rank } else { last_offset };
            fields.push((id, Field { listed, ..Field::after(&mut bits, largest, bounds.low) }));
        }
        Self { fields, words: bits.div_ceil(64).max(1), bits }
    }

    pub(super) fn field(&self, id: VarId) -> Option<&Field> {
        let at = self.fields.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        let (_, field) = &self.fields[at];
        Some(field)
    }

    /// Each variable of a packed state, with its value.
    #[inline]
    pub(crate) fn unpack(&self, state: &[u64]) -> impl Iterator<Item = (VarId, i64)> {
        self.fields.iter().map(|(id, field)| (*id, field.read(state)))
    }
}
