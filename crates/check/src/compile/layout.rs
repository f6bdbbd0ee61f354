//! How a state is packed: each variable has the fewest bits for its domain, within one 64-bit word.

use foreknow_ir::{Exprs, VarId};

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub(super) word: u32,
    pub(super) shift: u8,
    /// Ones in as many low bits as the field has.
    pub(super) mask: u64,
    /// The value that is stored as 0.
    pub(super) base: i64,
    /// For a domain with wide gaps: its values in order, and a value's place here is what is stored.
    pub(super) listed: Option<Box<[i64]>>,
}

impl Field {
    pub(super) fn bit(index: usize) -> Self {
        Self { word: (index / 64) as u32, shift: (index % 64) as u8, mask: 1, base: 0, listed: None }
    }

    #[inline]
    fn read(&self, state: &[u64]) -> i64 {
        let code = state[self.word as usize] >> self.shift & self.mask;
        match &self.listed {
            None => self.base.wrapping_add(code as i64),
            Some(values) => values[code as usize],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// In the order of the variables. Inputs have none.
    pub(super) fields: Vec<(VarId, Field)>,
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
            let ranked_width = width_for((variable.domain.count() - 1) as u64);
            let offset_width = width_for(bounds.high.abs_diff(bounds.low));
            // A rank takes a search to find, which is worth it only if it saves more than a bit.
            let listed = (offset_width > ranked_width + 1).then(|| variable.domain.iter().collect());
            let width = if listed.is_some() { ranked_width } else { offset_width };
            if bits % 64 + width > 64 {
                bits = usize::next_multiple_of(bits, 64);
            }
            // A field of no bits after a full word would otherwise name a word that is not there.
            let start = Field::bit(if width == 0 { 0 } else { bits });
            let mask = u64::MAX.unbounded_shr(64 - width as u32);
            fields.push((id, Field { mask, base: bounds.low, listed, ..start }));
            bits += width;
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
