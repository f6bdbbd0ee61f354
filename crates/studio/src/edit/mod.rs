//! Changes to a text that are asked for by what they mean. Each gives a new text, and the page saves that.

mod comments;
mod json;
mod outline;
mod spelling;
mod toml;

use foreknow_model::tree::{Operation, Sketch, operate};
use foreknow_model::{Diagnostic, Error, Model};
use foreknow_source::with_files;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, refusal};
use crate::files::Name;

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
    refusal("the file no longer has what was to be changed")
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
pub(crate) fn spare(model: &Name, path: &Name, text: &str) -> Result<(), Error> {
    let read = || {
        Model::read(model.path()).and_then(|model| model.behaviour().map_or(Ok(()), |each| each.rulebook().map(drop)))
    };
    if read().is_ok() { with_files(vec![(path.path().into(), text.into())], read) } else { Ok(()) }
}

impl Request {
    pub(crate) fn answer(self) -> Reply {
        fn parsed<T: serde::de::DeserializeOwned>(changes: Vec<Value>) -> Result<Vec<T>, Diagnostic> {
            serde_json::from_value(changes.into()).map_err(|error| refusal(error.to_string()))
        }
        let (text, node) = match &*self.path.extension() {
            "toml" => (toml::apply(&self.text, &parsed(self.changes)?)?, None),
            "json" => (parsed(self.changes)?.iter().try_fold(self.text, json::apply)?, None),
            _ => parsed(self.changes)?.into_iter().try_fold((self.text, None), |(text, _), change| {
                let (node, operation) = match change {
                    TreeChange::Insert(node, at, new) => (node, Operation::Insert(at, Sketch::parse(&new)?)),
                    TreeChange::Remove(node) => (node, Operation::Remove),
                    TreeChange::Move(node, parent, at) => (node, Operation::Move(parent, at)),
                    TreeChange::Wrap(node, new) => (node, Operation::Wrap(Sketch::parse(&new)?)),
                    TreeChange::Unwrap(node) => (node, Operation::Unwrap),
                    TreeChange::Retag(node, id) => (node, Operation::Retag(id)),
                    TreeChange::Set(node, key, value) => (node, Operation::Set(key, value)),
                };
                operate(self.path.text(), &text, node, &operation)
            })?,
        };
        self.model.iter().try_for_each(|model| spare(model, &self.path, &text))?;
        Ok(json!({ "text": text, "node": node.map(|node| node.to_string()) }))
    }
}
