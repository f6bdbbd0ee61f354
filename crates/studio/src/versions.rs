//! Which bytes a file has, and in which encoding the page was given them.
//!
//! A file keeps that encoding from save to save, even while an edit leaves it nothing but ASCII.

use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use foreknow_source::{Encoding, TextFile};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Version {
    hash: u64,
    pub(crate) encoding: &'static Encoding,
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

impl Version {
    pub(crate) fn of(file: &TextFile) -> Self {
        Self { hash: hash(file.bytes()), encoding: file.encoding() }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (hash, encoding) = text.split_once(' ')?;
        Some(Self { hash: u64::from_str_radix(hash, 16).ok()?, encoding: Encoding::for_label(encoding.as_bytes())? })
    }

    pub(crate) fn is_of(self, bytes: &[u8]) -> bool {
        self.hash == hash(bytes)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x} {}", self.hash, self.encoding.name())
    }
}
