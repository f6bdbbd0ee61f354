//! The hash of a state. It decides only where a state is stored, so it reaches no result.

use core::hash::{Hash, Hasher};

/// 2^64 over the golden ratio.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash whose bits are all well mixed.
pub(crate) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = NearHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Where `value` belongs in a table of 2^`bits` slots, which are at least 16.
#[inline]
pub(crate) fn slot(value: &impl Hash, bits: u32) -> u32 {
    let mut hasher = NearHasher::default();
    value.hash(&mut hasher);
    (hasher.mixed >> (u64::BITS - bits) ^ hasher.low) as u32
}

/// Knuth's multiplicative hashing, except that the lowest four bits of the last word are left as they are. States are
/// often numbers or coordinates: this puts sixteen neighbours in one cache line of slots, and spreads the lines evenly.
#[derive(Default)]
struct NearHasher {
    mixed: u64,
    low: u64,
}

impl Hasher for NearHasher {
    #[inline]
    fn finish(&self) -> u64 {
        crate::splitmix::mix(self.mixed ^ self.low)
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
        // A product is well mixed only in its high bits, so those come down before the next word.
        let earlier = self.mixed.rotate_left(26) ^ self.low << 40;
        self.mixed = (earlier ^ word >> 4).wrapping_mul(GOLDEN);
        self.low = word & 15;
    }
}
