//! The handle of a blackboard entry.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

/// An entry of the blackboard of the [`Tree`](super::Tree) that returned it.
///
/// It never stands for an entry of another name. With another tree, or after a reload that has moved its entry, using it
/// is a [`Fault::NotFound`](super::Fault::NotFound). Keys are compared by their place alone.
#[derive(Clone, Copy)]
pub struct Key {
    pub(super) index: u32,
    /// Of the entry's name. It is 0 in the keys that a tree holds for itself.
    pub(super) name_hash: u32,
}

impl Key {
    #[doc(hidden)]
    #[inline]
    pub fn new(index: usize) -> Self {
        Self::numbered(index as u32)
    }

    #[inline]
    pub(super) fn numbered(index: u32) -> Self {
        Self { index, name_hash: 0 }
    }

    /// Its place in [`Tree::keys`](super::Tree::keys).
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Key {}

impl PartialOrd for Key {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Key {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.index.cmp(&other.index)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({})", self.index)
    }
}
