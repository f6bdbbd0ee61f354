//! One experiment laid over another. Tables are merged key by key, and any other value replaces the one beneath.

use std::path::Path;

use foreknow_model::Diagnostic;
use foreknow_model::rules::{Content, Item, Table};
use foreknow_source::FileSystem;

const MOST_LAYERS: usize = 16;

pub(super) fn merge(under: &mut Table, over: &Table) {
    for item in &over.items {
        match (under.items.iter_mut().find(|old| old.key == item.key), &item.content) {
            (Some(Item { content: Content::Table(old), .. }), Content::Table(new)) => merge(old, new),
            (Some(old), _) => *old = item.clone(),
            (None, _) => under.items.push(item.clone()),
        }
    }
}

pub(super) fn open(files: &FileSystem, path: &Path) -> Result<Table, Diagnostic> {
    extended(files, Table::open(files, path)?)
}

/// `file` over all that it `extends`.
pub(super) fn extended(files: &FileSystem, mut file: Table) -> Result<Table, Diagnostic> {
    for layers in 0.. {
        let Some(at) = file.items.iter().position(|item| item.key == "extends") else { break };
        let item = file.items.remove(at);
        let mut errors = Vec::new();
        if layers == MOST_LAYERS {
            let message = format!("experiments extend each other in a circle, or over {MOST_LAYERS} deep");
            return Err(Diagnostic::error("too-large", message).at(item.place));
        }
        let path = item.path(&mut errors).ok_or_else(|| errors.remove(0))?;
        let mut under = Table::open(files, &path).map_err(|error| placed(error, &item))?;
        merge(&mut under, &file);
        file = Table { items: under.items, place: file.place };
    }
    Ok(file)
}

/// An error about a whole file is put where that file is named.
pub(crate) fn placed(error: Diagnostic, item: &Item) -> Diagnostic {
    if error.position().is_none() { error.at(item.place.clone()) } else { error }
}

/// The table in which the dotted `key` holds `value`.
pub(super) fn nested(key: &str, value: &Item) -> Table {
    let (first, rest) = key.split_once('.').map_or((key, None), |(first, rest)| (first, Some(rest)));
    let content = rest.map_or(value.content.clone(), |rest| Content::Table(nested(rest, value)));
    Table { items: vec![Item { key: first.to_owned(), content, ..value.clone() }], place: value.place.clone() }
}

/// A value as text that is the same however it was laid out.
pub(crate) fn canonical(content: &Content) -> String {
    match content {
        Content::Text(text) => serde_json::Value::from(&**text).to_string(),
        Content::Integer(number) => number.to_string(),
        Content::Float(number) => format!("{number:?}"),
        Content::Boolean(truth) => truth.to_string(),
        Content::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|each| canonical(&each.content))).join(", "))
        }
        Content::Table(table) => {
            let pairs = table.items.iter().map(|item| format!("{} = {}", item.key, canonical(&item.content)));
            format!("{{{}}}", Vec::from_iter(pairs).join(", "))
        }
        Content::Other(noun) => (*noun).to_owned(),
    }
}
