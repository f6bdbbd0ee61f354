//! Where a variable is in a packed state, which is some 64-bit words.

use alloc::boxed::Box;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub word: u32,
    pub shift: u8,
    /// Ones in as many low bits as the field has.
    pub mask: u64,
    /// The value that is stored as 0.
    pub base: i64,
    /// For a domain with wide gaps: its values in order, and a value's place here is what is stored.
    pub listed: Option<Box<[i64]>>,
}

impl Field {
    pub fn bit(index: usize) -> Self {
        Self { word: (index / 64) as u32, shift: (index % 64) as u8, mask: 1, base: 0, listed: None }
    }

    /// A field for the codes from 0 to `largest`, after the `bits` that are in use and within one word.
    pub fn after(bits: &mut usize, largest: u64, base: i64) -> Self {
        let width = 64 - largest.leading_zeros() as usize;
        if *bits % 64 + width > 64 {
            *bits = bits.next_multiple_of(64);
        }
        // A field of no bits after a full word would otherwise name a word that is not there.
        let start = Self::bit(if width == 0 { 0 } else { *bits });
        *bits += width;
        Self { mask: u64::MAX.unbounded_shr(64 - width as u32), base, ..start }
    }

    #[inline]
    pub fn read(&self, state: &[u64]) -> i64 {
        let code = state[self.word as usize] >> self.shift & self.mask;
        match &self.listed {
            None => self.base.wrapping_add(code as i64),
            Some(values) => values.get(code as usize).copied().unwrap_or(self.base),
        }
    }

    /// Its word, if it holds `value` and all else is 0.
    #[inline]
    pub fn in_place(&self, value: i64) -> u64 {
        let code = match &self.listed {
            None => value.wrapping_sub(self.base) as u64,
            Some(values) => values.partition_point(|&listed| listed < value) as u64,
        };
        (code & self.mask) << self.shift
    }

    /// Its bits in its word.
    #[inline]
    pub fn bits(&self) -> u64 {
        self.mask << self.shift
    }

    #[inline]
    pub fn write(&self, state: &mut [u64], value: i64) {
        let word = &mut state[self.word as usize];
        *word = *word & !self.bits() | self.in_place(value);
    }
}
