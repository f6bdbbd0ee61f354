//! From TOML text to a [`Table`].

use std::path::Path;
use std::sync::Arc;

use foreknow_source::{FileSystem, Place, Source};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Diagnostic;
use crate::rules::{Content, Item, Table};

impl Table {
    /// Reads one of our own files, and checks its `format`.
    pub fn open(files: &FileSystem, path: &Path) -> Result<Self, Diagnostic> {
        Self::read(&files.read_text(path)?)
    }

    /// Parses any TOML, as if it were the file `name`.
    pub fn of_text(name: &str, text: &str) -> Result<Self, Diagnostic> {
        parse(&Source::new(name, text.to_owned())?)
    }

    /// Parses one of our own files, and checks its `format`.
    pub(crate) fn read(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        parse(source)?.versioned()
    }
}

fn parse(source: &Arc<Source>) -> Result<Table, Diagnostic> {
    let root = DeTable::parse(&source.text).map_err(|error| {
        let at = Place::within(source, error.span().unwrap_or(0..0));
        let hint = likely_fix(&at).map(str::to_owned);
        Diagnostic::error("syntax", error.message().trim_end()).at(at).with_hint(hint)
    })?;
    Ok(table(source, root.into_inner(), Place::within(source, 0..0)))
}

/// For the syntax errors that word processors and other scripts bring, which are hard to see.
fn likely_fix(at: &Place) -> Option<&'static str> {
    let text = at.file_text();
    let line = &text[at.source.lines_around(&at.range)];
    if line.contains(['“', '”', '‘', '’']) {
        Some("write straight quotes")
    } else if line.contains('\u{a0}') {
        Some("the line has a no-break space; write a plain one")
    } else if text[at.range.start..].starts_with(|c: char| c.is_alphanumeric() && !c.is_ascii()) {
        Some("put quotes round a word that is in another script")
    } else {
        None
    }
}

fn table(source: &Arc<Source>, table: DeTable<'_>, place: Place) -> Table {
    let items =
        table.into_iter().map(|(key, value)| item(source, key.get_ref(), Place::within(source, key.span()), value));
    Table { items: items.collect(), place }
}

fn item(source: &Arc<Source>, key: &str, key_place: Place, value: Spanned<DeValue<'_>>) -> Item {
    let place = Place::within(source, value.span());
    let content = match value.into_inner() {
        DeValue::String(text) => Content::Text(text.into_owned()),
        DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
            Ok(number) => Content::Integer(number),
            Err(_) => Content::Other("a number that is too large"),
        },
        DeValue::Float(number) => match number.as_str().parse() {
            Ok(number) if f64::is_finite(number) => Content::Float(number),
            _ => Content::Other("a number that is not finite"),
        },
        DeValue::Boolean(value) => Content::Boolean(value),
        DeValue::Datetime(_) => Content::Other("a date or time"),
        DeValue::Array(list) => {
            Content::List(list.into_iter().map(|each| item(source, key, key_place.clone(), each)).collect())
        }
        DeValue::Table(inner) => Content::Table(table(source, inner, place.clone())),
    };
    Item { key: key.to_owned(), key_place, place, content }
}
