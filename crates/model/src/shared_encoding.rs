//! Keeps a name the same in all the files that spell it with the same bytes.
//!
//! A code page is guessed from a file's few letters outside ASCII. A tree and its rules could each get another guess,
//! and a rule would then no longer name its node. So files that are read together, and have such a word in common, get
//! one guess from all their bytes. Files with no word in common may well be in different code pages, and keep their own.
//!
//! A file in UTF-8 is better evidence still: a roster that Excel saved is in the code page that gives it its machine's words.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{
    BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, WINDOWS_874, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253,
    WINDOWS_1254, WINDOWS_1255, WINDOWS_1256, WINDOWS_1257, WINDOWS_1258,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::encoding::{TextFile, guess, is_valid};
use crate::scoped::Scoped;
use crate::source::{Place, Source};

/// Those in which Windows saves text.
const CODE_PAGES: [&Encoding; 14] = [
    WINDOWS_1252,
    WINDOWS_1250,
    WINDOWS_1251,
    WINDOWS_1253,
    WINDOWS_1254,
    WINDOWS_1255,
    WINDOWS_1256,
    WINDOWS_1257,
    WINDOWS_1258,
    WINDOWS_874,
    SHIFT_JIS,
    GBK,
    EUC_KR,
    BIG5,
];

thread_local! {
    static READING: RefCell<Option<Reading>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Reading {
    /// Each file in the encoding that it has by itself.
    alone: BTreeMap<PathBuf, Arc<Source>>,
    /// Those to which the others give another encoding.
    corrected: BTreeMap<PathBuf, Arc<Source>>,
}

/// Runs `work`, and runs it again if the files that it read turn out to share a code page that some did not get.
///
/// `earlier` are places in files that have been read already, and whose encodings therefore stand. Within another such
/// call, the outer one decides.
pub fn read_together<'a, T>(earlier: impl IntoIterator<Item = &'a Place>, work: impl Fn() -> T) -> T {
    read_and_list(earlier, work).0
}

/// As [`read_together`]. Also gives each file that was not plain UTF-8, in the encoding that it got.
pub fn encodings_used_by<T>(work: impl Fn() -> T) -> (T, Vec<(PathBuf, TextFile)>) {
    let (result, sources) = read_and_list([], work);
    let files = sources.into_iter().filter_map(|(path, source)| Some((path, source.file.clone()?)));
    (result, files.collect())
}

fn read_and_list<'a, T>(
    earlier: impl IntoIterator<Item = &'a Place>,
    work: impl Fn() -> T,
) -> (T, BTreeMap<PathBuf, Arc<Source>>) {
    if READING.with_borrow(Option::is_some) {
        return (work(), BTreeMap::new());
    }
    let mut settled = BTreeMap::new();
    for place in earlier {
        settled.insert(place.file(), &*place.source);
    }
    let settled = Vec::from_iter(settled.into_values());
    let scope = Scoped::set(&READING, Some(Reading::default()));
    loop {
        let result = work();
        // The encodings depend only on which files have been read, so this ends once `work` finds no more of them.
        let has_changed = READING.with_borrow_mut(|reading| reading.as_mut().is_some_and(|it| it.correct(&settled)));
        if !has_changed {
            let Reading { mut alone, corrected } = scope.finish().unwrap_or_default();
            alone.extend(corrected);
            return (result, alone);
        }
    }
}

/// The file, if the work in hand has read it before. It may have been a pipe, which cannot be read twice.
pub(crate) fn recall(path: &Path) -> Option<Arc<Source>> {
    READING.with_borrow(|reading| {
        let reading = reading.as_ref()?;
        reading.corrected.get(path).or(reading.alone.get(path)).cloned()
    })
}

pub(crate) fn remember(path: &Path, source: &Arc<Source>) {
    READING.with_borrow_mut(|reading| {
        if let Some(reading) = reading {
            reading.alone.insert(path.to_owned(), source.clone());
        }
    });
}

/// A file that has a say in its group's encoding.
struct Member<'a> {
    bytes: &'a [u8],
    encoding: &'static Encoding,
    /// The file, unless its encoding is beyond doubt.
    guessed: Option<(&'a Path, &'a Source)>,
}

impl Reading {
    /// Gives each group of files its encoding, and says whether that changed any.
    fn correct(&mut self, settled: &[&Source]) -> bool {
        let mut corrected = BTreeMap::new();
        for group in groups(self.members(settled)) {
            let encoding = match group.iter().find(|member| member.guessed.is_none()) {
                Some(certain) => certain.encoding,
                None => self.likeliest(&Vec::from_iter(group.iter().map(|member| member.bytes)).join(&b'\n'), settled),
            };
            for member in group {
                if let Some((path, source)) = member.guessed
                    && member.encoding != encoding
                    && (encoding == UTF_8 || is_valid(member.bytes, encoding))
                    && let Ok(source) =
                        Source::decode(&source.name, TextFile::with_encoding(member.bytes.into(), encoding))
                {
                    corrected.insert(path.to_owned(), source);
                }
            }
        }
        let texts = |files: &BTreeMap<PathBuf, Arc<Source>>| {
            Vec::from_iter(files.iter().map(|(path, source)| (path.clone(), source.text.clone())))
        };
        let has_changed = texts(&corrected) != texts(&self.corrected);
        self.corrected = corrected;
        has_changed
    }

    /// The guess for `bytes`, unless another code page gives them more of the words of the files that need no guess.
    fn likeliest(&self, bytes: &[u8], settled: &[&Source]) -> &'static Encoding {
        let guess = guess(bytes);
        let certain = self.alone.values().filter(|source| source.file.as_ref().is_none_or(|file| !file.is_guessed()));
        let certain = certain.map(|source| &**source).chain(settled.iter().copied());
        let known = FxHashSet::from_iter(certain.flat_map(|source| words(source.text.as_bytes())));
        if known.is_empty() || guess == UTF_8 {
            return guess;
        }
        let known_words = |encoding: &'static Encoding| {
            let text = encoding.decode_without_bom_handling_and_without_replacement(bytes).unwrap_or_default();
            // A single letter, such as `à`, is a word in too many languages to tell which.
            words(text.as_bytes()).filter(|word| word.len() > 2 && known.contains(word)).count()
        };
        let mut best = guess;
        let mut most = known_words(guess);
        for code_page in CODE_PAGES {
            let count = known_words(code_page);
            if count > most {
                best = code_page;
                most = count;
            }
        }
        best
    }

    fn members<'a>(&'a self, settled: &[&'a Source]) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        for file in settled.iter().filter_map(|source| source.file.as_ref()) {
            members.push(Member { bytes: &file.bytes, encoding: file.encoding, guessed: None });
        }
        for (path, source) in &self.alone {
            if let Some(file) = &source.file {
                let guessed = file.is_guessed().then_some((&**path, &**source));
                members.push(Member { bytes: &file.bytes, encoding: file.encoding, guessed });
            }
        }
        // Only in a code page is a word in doubt, and the bytes of UTF-16 are not words at all.
        members.retain(|member| member.encoding.is_ascii_compatible() && str::from_utf8(member.bytes).is_err());
        if members.is_empty() {
            return members;
        }
        // A short name in a code page can happen to be valid UTF-8, and so then is a file that has no other.
        let known = FxHashSet::from_iter(members.iter().flat_map(|member| words(member.bytes)));
        for (path, source) in &self.alone {
            let bytes = source.text.as_bytes();
            if source.file.is_none() && !bytes.is_ascii() && words(bytes).all(|word| known.contains(word)) {
                members.push(Member { bytes, encoding: UTF_8, guessed: Some((path, source)) });
            }
        }
        members
    }
}

/// The groups that words in common join, directly or through other members.
fn groups(members: Vec<Member<'_>>) -> Vec<Vec<Member<'_>>> {
    // Each member has the number of one member of its group.
    let mut leaders = Vec::from_iter(0..members.len());
    let mut first_with: FxHashMap<&[u8], usize> = FxHashMap::default();
    for (number, member) in members.iter().enumerate() {
        for word in words(member.bytes) {
            let theirs = leaders[*first_with.entry(word).or_insert(number)];
            let own = leaders[number];
            if own != theirs {
                for leader in leaders.iter_mut().filter(|leader| **leader == own) {
                    *leader = theirs;
                }
            }
        }
    }
    let mut groups: BTreeMap<usize, Vec<Member<'_>>> = BTreeMap::new();
    for (member, leader) in members.into_iter().zip(leaders) {
        groups.entry(leader).or_default().push(member);
    }
    groups.into_values().collect()
}

/// The words that are not all ASCII.
fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_ascii())
}
