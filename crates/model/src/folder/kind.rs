//! What a file is, from its extension and from as much of it as can be parsed.
//!
//! A model with a mistake in it must still count as one, so that the mistake is reported. So each format is parsed
//! leniently, and a key counts even if it is misspelt.

use std::io::Read;
use std::path::Path;

use super::{json, toml, xml};
use crate::encoding::TextFile;
use crate::source::{LARGEST_INPUT, read_bytes};
use crate::suggestion::nearest;

/// Of a file with another extension, this many bytes are looked at.
const HEAD: u64 = 4096;

/// What a file in a folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum FileKind {
    Tree,
    Machine,
    FindMe,
    Smv,
    Experiment,
    Rules,
    /// A roster, a study, or settings for an experiment.
    Companion,
    /// It may have been meant as a model, but shows too little of one. This says what is odd about it.
    Unclear(&'static str),
    /// Anything else, such as another program's data.
    Other,
}

impl FileKind {
    /// Whether `check` takes it.
    pub fn is_model(self) -> bool {
        matches!(self, Self::Tree | Self::Machine | Self::FindMe | Self::Smv)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Xml,
    Project,
    Json,
    Toml,
    Smv,
    Sheet,
}

fn syntax_of(path: &Path) -> Option<Syntax> {
    Some(match &*path.extension()?.to_string_lossy().to_lowercase() {
        "xml" => Syntax::Xml,
        "btproj" => Syntax::Project,
        "json" => Syntax::Json,
        "toml" => Syntax::Toml,
        "smv" => Syntax::Smv,
        "csv" | "tsv" => Syntax::Sheet,
        _ => return None,
    })
}

/// Whether [`kind_of`] has an answer for a file of this name.
pub fn has_known_extension(path: &Path) -> bool {
    syntax_of(path).is_some()
}

/// `None` for an extension that is none of ours. A file that cannot be read counts as a model, so that its error is told.
pub fn kind_of(path: &Path) -> Option<FileKind> {
    let syntax = syntax_of(path)?;
    let model = match syntax {
        Syntax::Smv => return Some(FileKind::Smv),
        Syntax::Project => return Some(FileKind::Tree),
        Syntax::Sheet => return Some(FileKind::Companion),
        Syntax::Xml => FileKind::Tree,
        Syntax::Json => FileKind::FindMe,
        Syntax::Toml if is_named_as_rules(path) => FileKind::Rules,
        Syntax::Toml => FileKind::Machine,
    };
    // Whatever it holds, someone has written rules for it.
    if syntax == Syntax::Xml && rules_beside(path).symlink_metadata().is_ok() {
        return Some(FileKind::Tree);
    }
    if path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_INPUT) {
        return Some(FileKind::Unclear("it is larger than the limit of 1 GiB"));
    }
    let Ok(bytes) = read_bytes(path) else { return Some(model) };
    Some(kind_of_bytes(path, bytes))
}

/// As [`kind_of`], of an XML, JSON or TOML file that holds `bytes`.
pub fn kind_of_bytes(path: &Path, bytes: Vec<u8>) -> FileKind {
    let kind_of_text = |text: &str| match syntax_of(path) {
        Some(Syntax::Xml) => xml::kind(text),
        Some(Syntax::Json) => json::kind(text),
        // No TOML starts so, and `check` reads such a file as JSON.
        Some(Syntax::Toml) if text.trim_start().starts_with('{') && json::kind(text).is_model() => FileKind::FindMe,
        Some(Syntax::Toml) => toml::kind(text, is_named_as_rules(path)),
        _ => FileKind::Other,
    };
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

/// Whether a file whose extension is none of ours starts as a model does.
pub(super) fn starts_as_model(path: &Path) -> bool {
    let mut head = Vec::with_capacity(HEAD as usize);
    if std::fs::File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_err() {
        return false;
    }
    // Keys are ASCII, so of the encoding only a byte order mark matters.
    let (head, ..) = encoding_rs::UTF_8.decode(&head);
    match head.trim_start().chars().next() {
        _ if head.contains('\0') => false,
        Some('<') => xml::kind(&head) == FileKind::Tree,
        Some('{') => json::kind(&head) == FileKind::FindMe,
        _ => crate::syntax::starts_with_module(&head) || toml::starts_as_machine(&head),
    }
}

/// Where a tree's own rules are looked for.
pub(super) fn rules_beside(tree: &Path) -> std::path::PathBuf {
    tree.with_extension("rules.toml")
}

pub(super) fn is_named_as_rules(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(".rules.toml")
}

/// Whether `word` is one of `known`, or would be reported as a misspelling of one.
pub(super) fn resembles(word: &str, known: &[&str]) -> bool {
    known.contains(&word) || nearest(word, known.iter().copied()).is_some()
}
