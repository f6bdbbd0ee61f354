//! What a file is, from its extension and from as much of it as can be parsed.
//!
//! A model with a mistake in it must still count as one, so that the mistake is reported. So each format is parsed
//! leniently, and a key counts even if it is misspelt.

use std::io::Read;
use std::path::Path;

use foreknow_source::encoding::TextFile;
use foreknow_source::{FileSystem, LARGEST_INPUT, nearest};

use super::{FORMATS, Format};

/// Of a file with another extension, this many bytes are looked at first.
const HEAD: u64 = 4096;
/// With fewer bytes than this in hand, a first statement may have been cut short.
pub(super) const STATEMENT: usize = 256;

/// What a file in a folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum FileKind {
    Tree,
    Machine,
    Scene,
    Actions,
    FindMe,
    Smv,
    Experiment,
    Rules,
    /// A roster, a study, or settings for an experiment.
    Companion,
    /// It may have been meant as a model, but shows too little of one. This says what is odd about it.
    Unclear(&'static str),
    /// One of an engine's files that holds no tree. A project has thousands, so they are not listed.
    OtherAsset,
    /// Anything else, such as another program's data.
    Other,
}

impl FileKind {
    /// Whether `check` takes it.
    pub fn is_model(self) -> bool {
        matches!(self, Self::Tree | Self::Machine | Self::Scene | Self::Actions | Self::FindMe | Self::Smv)
    }
}

/// `None` for an extension that is none of ours.
pub fn kind_of(files: &FileSystem, path: &Path) -> Option<FileKind> {
    Format::of(path)?.recognise.map(|recognise| recognise(files, path))
}

/// What `kind_of_text` makes of a file. One that cannot be read counts as `assumed`, so that its error is told.
pub(super) fn kind_by_text(
    files: &FileSystem,
    path: &Path,
    assumed: FileKind,
    kind_of_text: impl Fn(&str) -> FileKind,
) -> FileKind {
    if files.length(path).is_some_and(|length| length > LARGEST_INPUT) {
        return FileKind::Unclear("it is larger than the limit of 1 GiB");
    }
    let Ok(bytes) = files.read_bytes(path) else { return assumed };
    let file = TextFile::new(bytes);
    if let Some(text) = file.text() {
        return kind_of_text(&text);
    }
    // A model that is cut short, padded with zeros or saved as UTF-32 still shows its keys among its ASCII bytes.
    let ascii = file.bytes.iter().take(1 << 20).filter(|byte| matches!(byte, 1..=0x7f));
    match kind_of_text(&String::from_iter(ascii.map(|&byte| char::from(byte)))) {
        FileKind::Other | FileKind::Unclear(_) => FileKind::Unclear("it is not a text file"),
        kind => kind,
    }
}

/// What a file whose extension is none of ours starts as: a model, rules, or [`FileKind::Other`].
pub(crate) fn kind_by_start(files: &FileSystem, path: &Path) -> FileKind {
    let Ok(mut file) = files.open(path) else { return FileKind::Other };
    let sniffers = || FORMATS.iter().filter_map(|format| format.sniffer.as_ref());
    let mut bytes = Vec::new();
    let mut wanted = HEAD;
    loop {
        // With room for all of it, this is one read and not a series that grows from a few bytes.
        bytes.reserve(wanted as usize);
        let Ok(count) = file.by_ref().take(wanted).read_to_end(&mut bytes) else { return FileKind::Other };
        // Keys are ASCII, so of the encoding only a byte order mark matters.
        let (head, ..) = encoding_rs::UTF_8.decode(&bytes);
        if head.contains('\0') {
            return FileKind::Other;
        }
        let mut kinds = sniffers().map(|sniffer| (sniffer.kind_by_start)(&head));
        if let Some(kind) = kinds.find(|&kind| kind.is_model() || kind == FileKind::Rules) {
            return kind;
        }
        let is_all = (count as u64) < wanted || bytes.len() as u64 >= LARGEST_INPUT;
        if is_all || !sniffers().any(|sniffer| (sniffer.needs_more)(&head)) {
            return FileKind::Other;
        }
        // Doubling keeps the work linear, though each round parses from the start.
        wanted = bytes.len() as u64;
    }
}

/// What follows the line comments, of TOML or of SMV, that a text starts with.
pub(super) fn after_comments(head: &str) -> &str {
    let mut rest = head.trim_start();
    while rest.starts_with('#') || rest.starts_with("--") {
        rest = rest.split_once('\n').unwrap_or_default().1.trim_start();
    }
    rest
}

/// Whether `word` is one of `known`, or would be reported as a misspelling of one.
pub(super) fn resembles(word: &str, known: &[&str]) -> bool {
    known.contains(&word) || nearest(word, known.iter().copied()).is_some()
}
