//! SplitMix64 (Steele, Lea and Flood), the RNG of every agent.
//!
//! Its state is one word, which snapshots store. Saved games and fingerprints depend on the exact stream.

/// Advances `state`, and returns the next number.
#[inline]
pub fn next(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    mix(*state)
}

/// The generator's last step: a bijection that spreads each bit of `word` over all of the result.
#[inline]
pub fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// A hash of a baked file, the same on every platform.
pub fn of_bytes(bytes: &[u8]) -> u64 {
    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.chunks(8).fold(0, |hash, chunk| mix(hash ^ word(chunk)))
}

pub(crate) fn of_words(seed: u64, words: &[u64]) -> u64 {
    words.iter().fold(seed, |hash, &word| mix(hash ^ word))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stream_from_zero_is_splitmix64s() {
        let mut state = 0;
        let stream = [(); 3].map(|()| super::next(&mut state));
        assert_eq!(stream, [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
    }
}
