//! The formats that Foreknow reads and writes: a folder for each, and the only table of them.
//!
//! Loading a model, checking a folder, `--watch`, `convert` and the studio all go by [`FORMATS`].

mod asset;
pub mod baked;
pub mod btcpp;
pub(crate) mod csv;
pub mod findme;
pub(crate) mod godot;
mod kind;
pub(crate) mod smv;
#[cfg(test)]
mod tests;
pub(crate) mod toml;
mod unreal;

use std::path::Path;
use std::sync::Arc;

use foreknow_source::{FileSystem, Source};

use crate::tree::syntax::Document;
use crate::{Diagnostic, Error, LoadOptions, Model};
pub(crate) use kind::kind_by_start;
pub use kind::{FileKind, kind_of};
pub use smv::write::with_rules as write_smv;

/// In the order in which they are offered a text whose extension does not tell.
pub static FORMATS: &[Format] = &[
    Format {
        name: btcpp::NAME,
        extensions: &["xml", "btproj"],
        is_text: true,
        recognise: Some(btcpp::recognise),
        sniffer: Some(btcpp::SNIFFER),
        reader: Some(Reader::Tree(btcpp::read)),
        writer: Some(Writer::Direct(btcpp::write)),
    },
    Format {
        name: "FindMe",
        extensions: &["json"],
        is_text: true,
        recognise: Some(findme::recognition::recognise),
        sniffer: Some(findme::recognition::SNIFFER),
        reader: Some(Reader::Model(findme::read)),
        writer: Some(Writer::FindMe),
    },
    // Machines, action files, rules, rosters and experiments.
    Format {
        name: "TOML",
        extensions: &["toml"],
        is_text: true,
        recognise: Some(toml::recognise),
        sniffer: Some(toml::SNIFFER),
        reader: Some(Reader::Model(toml::read)),
        writer: None,
    },
    Format {
        name: "CSV",
        extensions: &["csv", "tsv"],
        is_text: true,
        recognise: Some(|_, _| FileKind::Companion),
        sniffer: None,
        reader: None,
        writer: None,
    },
    Format {
        name: "SMV",
        extensions: &["smv"],
        is_text: true,
        recognise: Some(|_, _| FileKind::Smv),
        sniffer: Some(smv::file::SNIFFER),
        reader: Some(Reader::Model(smv::file::read)),
        writer: Some(Writer::Smv),
    },
    Format {
        name: "Unreal",
        extensions: &["uasset"],
        is_text: false,
        recognise: Some(unreal::recognise),
        sniffer: None,
        reader: Some(Reader::Tree(unreal::read)),
        writer: None,
    },
    Format {
        name: "Godot",
        extensions: &["tres", "tscn"],
        is_text: true,
        recognise: Some(godot::recognise),
        sniffer: None,
        reader: Some(Reader::Tree(godot::read)),
        writer: None,
    },
    // Its reader only says that these cannot be read.
    Format {
        name: "binary Godot",
        extensions: &["res", "scn"],
        is_text: false,
        recognise: Some(godot::recognise_binary),
        sniffer: None,
        reader: Some(Reader::Tree(godot::read_binary)),
        writer: None,
    },
    // The runtime reads and writes these.
    Format {
        name: baked::NAME,
        extensions: &["fkb"],
        is_text: false,
        recognise: None,
        sniffer: None,
        reader: None,
        writer: None,
    },
];

/// One row of [`FORMATS`].
pub struct Format {
    pub name: &'static str,
    /// In lower case.
    pub extensions: &'static [&'static str],
    /// Whether people edit it as text.
    pub is_text: bool,
    /// What a file with one of its extensions holds. Without this, a check of a folder takes no notice of them.
    recognise: Option<fn(&FileSystem, &Path) -> FileKind>,
    sniffer: Option<Sniffer>,
    /// `None` if no file of it is a model.
    reader: Option<Reader>,
    pub writer: Option<Writer>,
}

/// Recognises a format's text in a file with another extension.
pub(crate) struct Sniffer {
    /// Whether to read a file that the user names as this format. It is lenient, so that errors are told in its terms.
    claims: fn(&str) -> bool,
    /// What the start of a file that only lies in a folder shows it to be.
    kind_by_start: fn(&str) -> FileKind,
    /// Whether more of that file could yet show it, as after a long comment.
    needs_more: fn(&str) -> bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// It gives only the syntax tree. The rules beside the file, and compiling, are the same for every such format.
    Tree(fn(&Input<'_>) -> Result<Document, Diagnostic>),
    Model(fn(&Input<'_>) -> Result<Model, Error>),
}

/// How a model is written in a format.
#[derive(Clone, Copy)]
pub enum Writer {
    Direct(fn(&Model, &Output<'_>) -> Result<Written, Error>),
    /// By `foreknow-check`, which may have to explore the model first.
    Smv,
    /// Likewise.
    FindMe,
}

/// A file to be read.
pub(crate) struct Input<'a> {
    pub(crate) path: &'a Path,
    pub(crate) options: &'a LoadOptions,
    /// Its text, if that was given or has been read. A pipe can be read only once.
    pub(crate) text: Option<Arc<Source>>,
}

/// A file to be written.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub path: &'a Path,
    /// Which version of the format. `None` keeps the model's own.
    pub version: Option<u8>,
}

/// A model's text in some format.
pub struct Written {
    pub text: String,
    /// What the format cannot hold, or would change.
    pub warnings: Vec<Diagnostic>,
}

impl Format {
    /// The format that has the extension of `path`.
    pub fn of(path: &Path) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.extensions.iter().any(|extension| has_extension(path, extension)))
    }

    /// Whether its files are a game engine's, which Foreknow never writes.
    pub fn is_of_engine(&self) -> bool {
        self.reader.is_some_and(Reader::is_for_trees) && self.writer.is_none()
    }
}

impl Input<'_> {
    pub(crate) fn text(&self) -> Result<Arc<Source>, Diagnostic> {
        match &self.text {
            Some(text) => Ok(text.clone()),
            None => self.options.files.read_text(self.path),
        }
    }
}

impl Reader {
    pub(crate) fn by_extension(path: &Path) -> Option<Self> {
        Format::of(path)?.reader
    }

    /// A text that no other format claims is read as SMV.
    pub(crate) fn by_text(text: &str) -> Self {
        let claims = |format: &&Format| format.sniffer.as_ref().is_some_and(|sniffer| (sniffer.claims)(text));
        FORMATS.iter().find(claims).and_then(|format| format.reader).unwrap_or(Self::Model(smv::file::read))
    }

    pub(crate) fn is_for_trees(self) -> bool {
        matches!(self, Self::Tree(_))
    }
}

pub(crate) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether [`kind_of`] has an answer for a file of this name.
pub fn has_known_extension(path: &Path) -> bool {
    Format::of(path).is_some_and(|format| format.recognise.is_some())
}
