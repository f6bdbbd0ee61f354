//! Which bytes a file has, and in which encoding the page was given them.
//!
//! A file that states no code page gets one from the files that it is read with. The page opens each file by itself,
//! but must show the names that the checker sees. So the encoding that a model's files got is remembered for them.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foreknow_model::ir::{Encoding, TextFile, encodings_used_by, files_read_by};

use crate::api::locked;
use crate::files::tidy;

/// Each save adds an entry. Those that matter come back when the model is next read.
const MOST_REMEMBERED: usize = 10_000;

/// By a file's name and the hash of its bytes.
static ENCODINGS: Mutex<BTreeMap<(String, u64), &'static Encoding>> = Mutex::new(BTreeMap::new());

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

/// Runs `read`, lists the files that it asked for, and remembers their encodings.
pub(crate) fn read_files<T>(read: impl Fn() -> T) -> (T, Vec<PathBuf>) {
    let ((result, files), paths) = files_read_by(|| encodings_used_by(read));
    for (path, file) in files {
        remember(&path, &file);
    }
    (result, paths)
}

/// This also keeps a file in its code page while an edit leaves it nothing but ASCII.
pub(crate) fn remember(path: &Path, file: &TextFile) {
    if !file.is_guessed() {
        return;
    }
    let mut encodings = locked(&ENCODINGS);
    if encodings.len() >= MOST_REMEMBERED {
        encodings.clear();
    }
    encodings.insert((tidy(path), hash(file.bytes())), file.encoding());
}

/// The file at `path`, which holds `bytes`, in the encoding that it last had.
pub(crate) fn open(path: &Path, bytes: Vec<u8>) -> TextFile {
    let remembered = locked(&ENCODINGS).get(&(tidy(path), hash(&bytes))).copied();
    match remembered {
        Some(encoding) => TextFile::with_encoding(bytes, encoding),
        None => TextFile::new(bytes),
    }
}
