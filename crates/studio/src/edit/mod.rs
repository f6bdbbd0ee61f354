//! Changes to a text that are asked for by what they mean. Each gives a new text, and the page saves that.

mod comments;
mod json;
mod outline;
mod spelling;
mod toml;

use foreknow_model::formats::btcpp::{self, Edit, XmlNode};
use foreknow_model::{Diagnostic, Error};
use foreknow_source::FileSystem;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, usage_error};
use crate::files::{Name, load};

/// One step of the way to a value.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub(crate) enum Step {
    Index(usize),
    Key(String),
}

/// A change to TOML or JSON.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Change {
    /// `null` removes the value. Missing tables on the way are made.
    Set(Vec<Step>, Value),
    /// Adds an object with these keys to the end of a list, which is made if it is missing.
    Append(Vec<Step>, Vec<(String, Value)>),
    /// Gives a table another key, or another parent.
    Move(Vec<Step>, Vec<Step>),
    /// Swaps two items of a list.
    Swap(Vec<Step>, usize, usize),
}

/// A change to the node of this number in a tree file. A new node is written as XML.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum TreeChange {
    Insert(usize, usize, String),
    Remove(usize),
    Move(usize, usize, usize),
    Wrap(usize, String),
    Unwrap(usize),
    Retag(usize, String),
    Set(usize, String, Option<String>),
}

#[derive(Deserialize)]
pub(crate) struct Request {
    path: Name,
    text: String,
    changes: Vec<Value>,
    /// If given, the change is refused where it would break this model.
    model: Option<Name>,
}

pub(crate) fn absent() -> Diagnostic {
    usage_error("the file no longer has what was to be changed")
}

/// The values in a TOML or JSON file.
pub(crate) fn data(name: &Name, text: &str) -> Option<Value> {
    match &*name.extension() {
        "toml" => toml::data(text),
        "json" => serde_json::from_str(text).ok(),
        _ => None,
    }
}

pub(crate) fn change_toml(text: &str, changes: &[Change]) -> Result<String, Diagnostic> {
    toml::apply(text, changes)
}

/// Refuses a `text` for the file `path` if `model` has no error now, and would have one then.
pub(crate) fn refuse_if_it_breaks(disk: &FileSystem, model: &Name, path: &Name, text: &str) -> Result<(), Error> {
    let compile = |disk: &FileSystem| match load(disk, model)?.behaviour() {
        Some(behaviour) => behaviour.rulebook().map(drop),
        None => Ok(()),
    };
    if compile(disk).is_ok() { compile(&disk.clone().with_text(path.path(), text)) } else { Ok(()) }
}

impl Request {
    pub(crate) fn answer(self, disk: &FileSystem) -> Reply {
        fn parsed<T: serde::de::DeserializeOwned>(changes: Vec<Value>) -> Result<Vec<T>, Diagnostic> {
            serde_json::from_value(changes.into()).map_err(|error| usage_error(error.to_string()))
        }
        let (text, node) = match &*self.path.extension() {
            "toml" => (toml::apply(&self.text, &parsed(self.changes)?)?, None),
            "json" => (parsed(self.changes)?.iter().try_fold(self.text, json::apply)?, None),
            _ => parsed(self.changes)?.into_iter().try_fold((self.text, None), |(text, _), change| {
                let (node, edit) = match change {
                    TreeChange::Insert(node, at, new) => (node, Edit::Insert(at, XmlNode::parse(&new)?)),
                    TreeChange::Remove(node) => (node, Edit::Remove),
                    TreeChange::Move(node, parent, at) => (node, Edit::Move(parent, at)),
                    TreeChange::Wrap(node, new) => (node, Edit::Wrap(XmlNode::parse(&new)?)),
                    TreeChange::Unwrap(node) => (node, Edit::Unwrap),
                    TreeChange::Retag(node, id) => (node, Edit::Retag(id)),
                    TreeChange::Set(node, key, value) => (node, Edit::Set(key, value)),
                };
                btcpp::edit(self.path.text(), &text, node, &edit)
            })?,
        };
        if let Some(model) = &self.model {
            refuse_if_it_breaks(disk, model, &self.path, &text)?;
        }
        Ok(json!({ "text": text, "node": node.map(|node| node.to_string()) }))
    }
}
