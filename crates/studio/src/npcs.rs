//! A machine's roster: who is in it, who does what to whom, and changes to one of them.

use foreknow_model::Model;
use foreknow_model::behaviour::Behaviour;
use foreknow_model::machine::{Attribute, MachineFile, RosterEdit};
use foreknow_model::rules::Domain;
use foreknow_source::FileSystem;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, usage_error};
use crate::edit::{self, Change, Step};
use crate::files::{Name, load, page_path, stored};
use crate::view::field;

/// The page lists no more.
const MOST_NPCS: usize = 500;

fn require_machine(model: &Model) -> Result<&MachineFile, foreknow_model::Diagnostic> {
    MachineFile::of(model).ok_or_else(|| usage_error("only a machine has a roster"))
}

pub(crate) fn of(disk: &FileSystem, name: &Name) -> Reply {
    let model = load(disk, name)?;
    let machine_file = require_machine(&model)?;
    if machine_file.chart().npcs.len() > MOST_NPCS {
        return Err(
            usage_error(format!("the studio lists a roster of up to {MOST_NPCS} NPCs; edit this one as text")).into()
        );
    }
    let attribute = |attribute: &Attribute| {
        let mut shown = field(&attribute.declaration.name, &attribute.declaration.domain);
        shown["isRange"] = attribute.is_range.into();
        shown["prefix"] = attribute.prefix.as_deref().into();
        shown
    };
    let npcs = machine_file.chart().npcs.iter().map(|(name, numbers)| {
        let value = |attribute: &Attribute| {
            let ends = numbers[attribute.offset..][..attribute.width()].iter();
            let ends = Vec::from_iter(
                ends.map(|&number| json!(foreknow_check::json::Json(&attribute.declaration.domain.value(number)))),
            );
            json!({ "ends": ends, "text": crate::frames::written(&attribute.value(numbers)) })
        };
        json!({ "name": name, "values": Value::from_iter(machine_file.attributes().iter().map(value)) })
    });
    let relations = machine_file
        .uses_roster
        .then(|| machine_file.summary(true))
        .transpose()?
        .map(|summary| summary.data["relations"].clone());
    let attributes = Value::from_iter(machine_file.attributes().iter().map(attribute));
    Ok(json!({ "attributes": attributes, "npcs": Value::from_iter(npcs), "relations": relations }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    /// An attribute, and its value or the two ends of its range.
    Set(String, Vec<Value>),
    Rename(String),
    /// Adds an NPC of this name: a copy, or the first.
    Copy(String),
    Remove,
}

#[derive(Deserialize)]
pub(crate) struct Request {
    path: Name,
    npc: usize,
    action: Action,
}

/// A value as a roster spells it.
fn spelt(attribute: &Attribute, ends: &[Value]) -> Value {
    let prefix = attribute.prefix.as_deref().filter(|_| matches!(attribute.declaration.domain, Domain::Integer { .. }));
    match (ends, prefix.unwrap_or_default()) {
        ([low, high], prefix) if low != high => format!("{prefix}{low}~{prefix}{high}").into(),
        ([only, ..], "") => only.clone(),
        ([only, ..], prefix) => format!("{prefix}{only}").into(),
        _ => Value::Null,
    }
}

impl Request {
    /// The file that holds the roster, and its new text.
    pub(crate) fn answer(&self, disk: &FileSystem) -> Reply {
        let disk = &disk.recording();
        let model = load(disk, &self.path)?;
        // A machine reads its roster last, unless that is in its own file.
        let file = Name::try_from(disk.requested().last().map(page_path).unwrap_or_default()).map_err(usage_error)?;
        let machine_file = require_machine(&model)?;
        let text = stored(disk, &file)?.text.unwrap_or_default();
        let value = |key: &str, ends: &[Value]| {
            let attribute = machine_file.attributes().iter().find(|attribute| *attribute.declaration.name == *key);
            attribute.map(|attribute| spelt(attribute, ends)).ok_or_else(edit::absent)
        };
        let roster_edit = match &self.action {
            Action::Set(key, ends) => value(key, ends).map(|value| {
                RosterEdit::Set(key.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            })?,
            Action::Rename(name) => RosterEdit::Rename(name.clone()),
            Action::Copy(name) => RosterEdit::Copy(name.clone()),
            Action::Remove => RosterEdit::Remove,
        };
        let as_sheet = (file != self.path)
            .then(|| machine_file.edit_roster(file.text(), &text, self.npc, &roster_edit))
            .transpose()?
            .flatten();
        let npc = machine_file.chart().npcs.get(self.npc);
        let at = |keys: &[&str]| Vec::from_iter(["npcs"].iter().chain(keys).map(|&key| Step::Key(key.into())));
        let changes = match (&self.action, npc.map(|(name, _)| &**name)) {
            (Action::Copy(name), _) if machine_file.chart().npcs.iter().any(|(taken, _)| taken == name) => {
                return Err(usage_error("that name is taken").into());
            }
            (Action::Copy(name), _) => {
                let copied = machine_file.attributes().iter().map(|attribute| {
                    let domain = &attribute.declaration.domain;
                    let number = |end: usize| {
                        npc.map_or(0.0_f64.clamp(domain.bounds().0, domain.bounds().1), |(_, numbers)| {
                            numbers[attribute.offset + end]
                        })
                    };
                    let ends = Vec::from_iter(
                        (0..attribute.width()).map(|end| json!(foreknow_check::json::Json(&domain.value(number(end))))),
                    );
                    Change::Set(at(&[name, &attribute.declaration.name]), spelt(attribute, &ends))
                });
                [Change::Set(at(&[name]), json!({}))].into_iter().chain(copied).collect()
            }
            (Action::Set(key, ends), Some(own)) => vec![Change::Set(at(&[own, key]), value(key, ends)?)],
            (Action::Rename(name), Some(own)) => vec![Change::Move(at(&[own]), at(&[name]))],
            (Action::Remove, Some(own)) => vec![Change::Set(at(&[own]), Value::Null)],
            (_, None) => return Err(edit::absent().into()),
        };
        let text = as_sheet.map_or_else(|| edit::change_toml(&text, &changes), Ok)?;
        edit::refuse_if_it_breaks(disk, &self.path, &file, &text)?;
        Ok(json!({ "path": file.text(), "text": text }))
    }
}
