//! Numbers packed states in the order in which they are first seen.
//!
//! The index is an open-addressing table of `hash << 32 | number + 1`. A state of up to 32 bits has a hash of
//! its own, so the states themselves are never compared. Once states fill enough of their space, the index
//! becomes a plain array.

enum Index {
    Hashed(Vec<u64>),
    Direct(Vec<u32>),
}

pub(crate) struct StateTable {
    states: Vec<u64>,
    words: usize,
    bits: usize,
    len: usize,
    index: Index,
    /// A hash shifted right by this much is its first place in the index.
    shift: u32,
}

impl StateTable {
    pub(crate) fn new(words: usize, bits: usize) -> Self {
        let index = if bits <= 12 { Index::Direct(vec![0; 1 << bits]) } else { Index::Hashed(vec![0; 1 << 8]) };
        Self { states: Vec::new(), words, bits, len: 0, index, shift: 32 - 8 }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn state(&self, number: u32) -> &[u64] {
        self.run(number as usize..number as usize + 1)
    }

    pub(super) fn run(&self, numbers: std::ops::Range<usize>) -> &[u64] {
        &self.states[numbers.start * self.words..numbers.end * self.words]
    }

    pub(crate) fn state_bytes(&self) -> usize {
        self.states.len() * 8
    }

    /// The size of the index, with the old one beside it if it must grow to take `more` states.
    pub(crate) fn index_bytes(&self, more: usize) -> usize {
        match &self.index {
            Index::Hashed(slots) if Self::is_crowded(self.len + more, slots.len()) => slots.len() * 24,
            Index::Hashed(slots) => slots.len() * 8,
            Index::Direct(slots) => slots.len() * 4,
        }
    }

    /// Frees the index. No more states can be added.
    pub(super) fn close(&mut self) {
        self.index = Index::Direct(Vec::new());
    }

    fn is_crowded(states: usize, slots: usize) -> bool {
        states * 8 > slots * 5
    }

    #[inline]
    fn hash(&self, state: &[u64]) -> u32 {
        if self.bits <= 32 {
            // Each step can be undone, so no two states share a hash.
            let mixed = (state[0] as u32).wrapping_mul(0x9e37_79b1);
            return (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
        }
        let fold = |hash: u64, &word: &u64| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            (product >> 64) as u64 ^ product as u64
        };
        (state.iter().fold(0x243f_6a88_85a3_08d3, fold).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
    }

    fn grow(&mut self) {
        let Index::Hashed(old) = &self.index else { return };
        if self.bits <= 32 && 1 << self.bits <= old.len() * 4 {
            let mut slots = vec![0; 1 << self.bits];
            for (&state, number) in self.states.iter().zip(1..) {
                slots[state as usize] = number;
            }
            self.index = Index::Direct(slots);
            return;
        }
        self.shift -= 1;
        let mut slots = vec![0; old.len() * 2];
        for &entry in old.iter().filter(|&&entry| entry != 0) {
            let mut at = (entry >> 32 >> self.shift) as usize;
            while slots[at] != 0 {
                at = (at + 1) & (slots.len() - 1);
            }
            slots[at] = entry;
        }
        self.index = Index::Hashed(slots);
    }

    /// Appends the number of the state that starts each record of `stride` words.
    pub(crate) fn number(&mut self, records: &[u64], stride: usize, numbers: &mut Vec<u32>) {
        const GROUP: usize = 64;
        for group in records.chunks(GROUP * stride) {
            if matches!(&self.index, Index::Hashed(slots) if Self::is_crowded(self.len + GROUP, slots.len())) {
                self.grow();
            }
            let states = group.chunks_exact(stride).map(|record| &record[..self.words]);
            let mut hashes = [0; GROUP];
            if let Index::Hashed(slots) = &self.index {
                // Touching every slot first lets the cache misses overlap.
                for (state, hash) in states.clone().zip(&mut hashes) {
                    *hash = self.hash(state);
                }
                let first = hashes[..states.len()].iter().map(|hash| slots[(hash >> self.shift) as usize]);
                std::hint::black_box(first.fold(0, |all, entry| all | entry));
            }
            match &mut self.index {
                Index::Direct(slots) => {
                    std::hint::black_box(states.clone().fold(0, |all, state| all | slots[state[0] as usize]));
                    numbers.extend(states.map(|state| {
                        let slot = &mut slots[state[0] as usize];
                        if *slot == 0 {
                            self.states.push(state[0]);
                            self.len += 1;
                            *slot = self.len as u32;
                        }
                        *slot - 1
                    }));
                }
                Index::Hashed(slots) => numbers.extend(states.zip(hashes).map(|(state, hash)| {
                    let mut at = (hash >> self.shift) as usize;
                    loop {
                        let number = (slots[at] as u32).wrapping_sub(1);
                        if slots[at] == 0 {
                            for &word in state.iter() {
                                self.states.push(word);
                            }
                            self.len += 1;
                            slots[at] = u64::from(hash) << 32 | self.len as u64;
                            return self.len as u32 - 1;
                        }
                        let same =
                            || self.states[number as usize * self.words..].iter().zip(state).all(|(a, b)| a == b);
                        if (slots[at] >> 32) as u32 == hash && (self.bits <= 32 || same()) {
                            return number;
                        }
                        at = (at + 1) & (slots.len() - 1);
                    }
                })),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_keep_their_numbers_as_the_index_grows_and_changes_kind() {
        for (words, bits) in [(1, 10), (1, 16), (1, 32), (1, 50), (2, 100)] {
            let state = |n: u64| {
                [n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48 << (bits.clamp(16, 64) - 16) >> (16 - bits.min(16)), n % 3]
            };
            let records: Vec<u64> = (0..100_000).flat_map(|n| state(n % 70_000)).collect();
            let mut table = StateTable::new(words, bits);
            let mut numbers = Vec::new();
            table.number(&records, 2, &mut numbers);
            let mut plain = std::collections::HashMap::new();
            for (record, number) in records.chunks(2).zip(numbers) {
                let next = plain.len() as u32;
                assert_eq!(number, *plain.entry(&record[..words]).or_insert(next));
                assert_eq!(table.state(number), &record[..words]);
            }
        }
    }
}
