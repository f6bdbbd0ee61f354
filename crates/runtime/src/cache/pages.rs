//! Sparse arrays of words that share one pool of pages, so that each takes memory only where it was written.
//!
//! An array is a radix tree, as tall as its highest index needs. A word that was never written reads as 0.

use alloc::vec::Vec;

use crate::SetupError;
use crate::budget::reserved;

/// How many bits of an index each level of a tree takes.
const LEVEL_BITS: u32 = 4;
pub(super) const WORDS: usize = 1 << LEVEL_BITS;

pub(super) const PAGE_BYTES: usize = size_of::<Page>();

/// The most pages that one write takes: new roots up to the full height, and a path down again.
pub(super) const PAGES_FOR_A_WRITE: usize = 2 * u32::BITS.div_ceil(LEVEL_BITS) as usize;

/// One cache line: words of the array in a leaf, and page numbers above it.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Page([u32; WORDS]);

#[derive(Clone, Copy, Default)]
pub(super) struct SparseArray {
    /// The top page, or 0 if the array is empty.
    root: u32,
    /// How many bits of an index the levels cover.
    bits: u32,
}

/// Page 0 stays all zeros and stands for every missing page, so a read needs no test for one.
#[derive(Default)]
pub(super) struct Pool {
    pages: Vec<Page>,
    /// The first released page, or 0. Each holds the next in its first word.
    released: u32,
    /// How many pages arrays may hold, and how many they do.
    room: usize,
    used: usize,
}

/// The most pages that an array of so many words takes.
pub(super) fn pages_for(words: usize) -> usize {
    let mut level = words.div_ceil(WORDS).max(1);
    let mut pages = level;
    while level > 1 {
        level = level.div_ceil(WORDS);
        pages += level;
    }
    pages
}

/// How many words an array can hold in the pages that so many need.
pub(super) fn words_beside(words: usize) -> usize {
    words.max(1).next_multiple_of(WORDS)
}

impl Pool {
    pub(super) fn room(&self) -> usize {
        self.room
    }

    #[inline]
    pub(super) fn spare(&self) -> usize {
        self.room - self.used
    }

    /// Makes room for more pages than before, and keeps what is stored.
    pub(super) fn grow(&mut self, room: usize) -> Result<(), SetupError> {
        if room >= u32::MAX as usize {
            return Err(SetupError::OutOfMemory);
        }
        // Reallocating in place could copy the unused pages too, and so make the system provide them.
        let mut pages = reserved(room + 1)?;
        pages.extend_from_slice(&self.pages);
        if pages.is_empty() {
            pages.push(Page::default());
        }
        self.pages = pages;
        self.room = room;
        Ok(())
    }

    /// Releases every array at once.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.pages.truncate(1);
        self.released = 0;
        self.used = 0;
    }

    #[inline]
    pub(super) fn get(&self, array: SparseArray, index: u32) -> u32 {
        if u64::from(index) >> array.bits != 0 {
            return 0;
        }
        let mut word = array.root;
        let mut shift = array.bits;
        while shift > 0 {
            shift -= LEVEL_BITS;
            word = self.pages[word as usize].0[(index >> shift) as usize % WORDS];
        }
        word
    }

    /// The page that holds the word at `index`, to write it. [`PAGES_FOR_A_WRITE`] pages must be spare.
    #[inline]
    pub(super) fn leaf_mut(&mut self, array: &mut SparseArray, index: u32) -> &mut [u32; WORDS] {
        if array.root == 0 || u64::from(index) >> array.bits != 0 {
            self.raise(array, index);
        }
        let mut page = array.root as usize;
        let mut shift = array.bits - LEVEL_BITS;
        while shift > 0 {
            let branch = (index >> shift) as usize % WORDS;
            let mut child = self.pages[page].0[branch];
            if child == 0 {
                child = self.allocate();
                self.pages[page].0[branch] = child;
            }
            page = child as usize;
            shift -= LEVEL_BITS;
        }
        &mut self.pages[page].0
    }

    /// Gives `array` a root that covers `index`.
    fn raise(&mut self, array: &mut SparseArray, index: u32) {
        let bits = (u32::BITS - index.leading_zeros()).max(1).next_multiple_of(LEVEL_BITS);
        if array.root == 0 {
            *array = SparseArray { root: self.allocate(), bits };
        }
        while array.bits < bits {
            let root = self.allocate();
            self.pages[root as usize].0[0] = array.root;
            *array = SparseArray { root, bits: array.bits + LEVEL_BITS };
        }
    }

    fn allocate(&mut self) -> u32 {
        debug_assert!(self.used < self.room, "the caller leaves pages to spare");
        self.used += 1;
        if self.released == 0 {
            self.pages.push(Page::default());
            return self.pages.len() as u32 - 1;
        }
        let page = self.released;
        self.released = core::mem::take(&mut self.pages[page as usize]).0[0];
        page
    }

    /// Empties `array`, and takes its pages back.
    pub(super) fn release(&mut self, array: &mut SparseArray) {
        let SparseArray { root, bits } = core::mem::take(array);
        if root == 0 {
            return;
        }
        if bits > LEVEL_BITS {
            for child in self.pages[root as usize].0 {
                self.release(&mut SparseArray { root: child, bits: bits - LEVEL_BITS });
            }
        }
        self.pages[root as usize].0[0] = core::mem::replace(&mut self.released, root);
        self.used -= 1;
    }

    /// The first index from `from` on whose word is not 0.
    pub(super) fn next_written(&self, array: SparseArray, from: u32) -> Option<u32> {
        let mut index = u64::from(from);
        while index >> array.bits == 0 {
            let mut word = array.root;
            let mut shift = array.bits;
            while word != 0 && shift > 0 {
                shift -= LEVEL_BITS;
                word = self.pages[word as usize].0[(index >> shift) as usize % WORDS];
            }
            if word != 0 {
                return Some(index as u32);
            }
            // Skip all that the missing page would cover.
            index = ((index >> shift) + 1) << shift;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;

    use super::*;
    use crate::hash::hash;

    #[test]
    fn arrays_agree_with_maps_and_give_all_their_pages_back() {
        let mut pool = Pool::default();
        pool.grow(10_000).unwrap();
        let mut arrays = [SparseArray::default(); 3];
        let mut maps = [const { BTreeMap::new() }; 3];
        for step in 0..5000_u32 {
            let draw = |salt: u32| (hash(&(step, salt, 0)) >> 32) as u32;
            let which = draw(0) as usize % 3;
            let index = draw(1) >> (draw(2) % 32);
            if draw(3) % 200 == 0 {
                pool.release(&mut arrays[which]);
                maps[which].clear();
            } else if draw(3) % 2 == 0 {
                pool.leaf_mut(&mut arrays[which], index)[index as usize % WORDS] = step + 1;
                maps[which].insert(index, step + 1);
            }
            assert_eq!(pool.get(arrays[which], index), maps[which].get(&index).copied().unwrap_or(0));
            assert_eq!(pool.next_written(arrays[which], index), maps[which].range(index..).next().map(|(&at, _)| at));
        }
        for array in &mut arrays {
            pool.release(array);
        }
        assert_eq!(pool.spare(), pool.room());
    }

    #[test]
    fn a_full_array_takes_the_pages_that_were_set_aside_for_it() {
        for words in [1, 16, 17, 256, 257, 5000] {
            let mut pool = Pool::default();
            pool.grow(pages_for(words)).unwrap();
            let mut array = SparseArray::default();
            for index in 0..words_beside(words) {
                pool.leaf_mut(&mut array, index as u32)[index % WORDS] = 1;
            }
            assert_eq!(pool.spare(), 0);
        }
    }
}
