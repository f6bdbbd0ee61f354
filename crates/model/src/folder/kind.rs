//! What a file is, from its extension and from as much of it as can be parsed.
//!
//! A model with a mistake in it must still count as one, so that the mistake is reported. So each format is parsed
//! leniently, and a key counts even if it is misspelt.

use std::io::Read;
use std::path::Path;

use foreknow_source::encoding::TextFile;
use foreknow_source::{LARGEST_INPUT, nearest, read_bytes};

use super::{json, toml, xml};

/// Of a file with another extension, this many bytes are looked at first.
const HEAD: u64 = 4096;
/// With fewer bytes than this in hand, a first statement may have been cut short.
const STATEMENT: usize = 256;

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

/// What a file whose extension is none of ours starts as: a model, rules, or [`FileKind::Other`].
pub(super) fn kind_by_start(path: &Path) -> FileKind {
    let Ok(mut file) = std::fs::File::open(path) else { return FileKind::Other };
    let mut bytes = Vec::new();
    let mut wanted = HEAD;
    loop {
        let Ok(count) = file.by_ref().take(wanted).read_to_end(&mut bytes) else { return FileKind::Other };
        // Keys are ASCII, so of the encoding only a byte order mark matters.
        let (head, ..) = encoding_rs::UTF_8.decode(&bytes);
        if head.contains('\0') {
            return FileKind::Other;
        }
        let kind = kind_of_head(&head);
        let is_all = (count as u64) < wanted || bytes.len() as u64 >= LARGEST_INPUT;
        if kind != FileKind::Other || is_all || !is_undecided(&head) {
            return kind;
        }
        // Doubling keeps the work linear, though each round parses from the start.
        wanted = bytes.len() as u64;
    }
}

fn kind_of_head(head: &str) -> FileKind {
    let kind = match head.trim_start().chars().next() {
        Some('<') => xml::kind(head),
        Some('{') => json::kind(head),
        _ if crate::syntax::starts_with_module(head) => FileKind::Smv,
        _ if toml::starts_with_format(head) => toml::kind(head, false),
        _ => FileKind::Other,
    };
    if kind.is_model() || kind == FileKind::Rules { kind } else { FileKind::Other }
}

/// Whether more of the file could yet show it to be ours, as after a long comment.
fn is_undecided(head: &str) -> bool {
    let mut rest = head.trim_start();
    if rest.starts_with('<') {
        return xml::may_become_tree(rest);
    }
    // The line comments of TOML and of SMV.
    while rest.starts_with('#') || rest.starts_with("--") {
        rest = rest.split_once('\n').unwrap_or_default().1.trim_start();
    }
    rest.len() < STATEMENT || rest.starts_with("/--") || toml::starts_with_format(rest)
}

/// Where a tree's own rules are looked for.
pub(crate) fn rules_beside(tree: &Path) -> std::path::PathBuf {
    tree.with_extension("rules.toml")
}

pub(super) fn is_named_as_rules(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(".rules.toml")
}

/// Whether a part of its name between dots is `rules` or a slip for it, as in `guard.rule.toml` or `guard.rules.txt`.
pub(super) fn is_named_like_rules(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // These are words of their own, and a game may well have files of them.
    let is_other_word = |part: &str| ["roles", "runes"].iter().any(|word| part.eq_ignore_ascii_case(word));
    let is_rules = |part: &str| resembles(part, &["rules"]) || part.eq_ignore_ascii_case("rule");
    name.trim_start_matches('.').split('.').skip(1).any(|part| is_rules(part) && !is_other_word(part))
}

/// Whether `word` is one of `known`, or would be reported as a misspelling of one.
pub(super) fn resembles(word: &str, known: &[&str]) -> bool {
    known.contains(&word) || nearest(word, known.iter().copied()).is_some()
}
