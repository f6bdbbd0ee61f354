//! The hash of a state. It decides only where a state is stored, so it reaches no result.

use core::hash::{Hash, Hasher};

#[inline]
pub(crate) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = NearHasher { mixed: 0x243f_6a88_85a3_08d3, low: 0 };
    value.hash(&mut hasher);
    hasher.finish()
}

/// One folded multiplication a word, except that the lowest four bits of the last word are only added. States are
/// often numbers or coordinates, and this puts sixteen neighbours in about one cache line of slots.
struct NearHasher {
    mixed: u64,
    low: u64,
}

impl Hasher for NearHasher {
    #[inline]
    fn finish(&self) -> u64 {
        self.mixed ^ self.low
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.mixed ^ (word & !15 | self.low)) * 0x9e37_79b9_7f4a_7c15;
        self.mixed = product as u64 ^ (product >> 64) as u64;
        self.low = word & 15;
    }
}
