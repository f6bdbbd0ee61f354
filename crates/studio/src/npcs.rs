//! A machine's roster: who is in it, who does what to whom, and changes to one of them.

use foreknow_model::Model;
use foreknow_model::behaviour::Behaviour;
use foreknow_model::machine::{Amendment, Attribute, MachineFile};
use foreknow_model::rules::Domain;
use foreknow_source::files_read_by;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, refusal};
use crate::edit::{self, Change, Step};
use crate::files::{Name, stored, tidy};
use crate::view::{design_of, field};

/// The page lists no more.
const MOST_NPCS: usize = 500;

fn design(model: &Model) -> Result<&MachineFile, foreknow_model::Diagnostic> {
    design_of(model).ok_or_else(|| refusal("only a machine has a roster"))
}

pub(crate) fn of(name: &Name) -> Reply {
    let model = Model::read(name.path())?;
    let design = design(&model)?;
    if design.chart().npcs.len() > MOST_NPCS {
        return Err(
            refusal(format!("the studio lists a roster of up to {MOST_NPCS} NPCs; edit this one as text")).into()
        );
    }
    let attribute = |attribute: &Attribute| {
        let mut shown = field(&attribute.declaration.name, &attribute.declaration.domain);
        (shown["isRange"], shown["prefix"]) = (attribute.is_range.into(), attribute.prefix.as_deref().into());
        shown
    };
    let npcs = design.chart().npcs.iter().map(|(name, numbers)| {
        let value = |attribute: &Attribute| {
            let ends = numbers[attribute.offset..][..attribute.width()].iter();
            let ends = Vec::from_iter(
                ends.map(|&number| json!(foreknow_check::json::Json(&attribute.declaration.domain.value(number)))),
            );
            json!({ "ends": ends, "text": crate::frames::written(&attribute.value(numbers)) })
        };
        json!({ "name": name, "values": Value::from_iter(design.attributes().iter().map(value)) })
    });
    let relations =
        design.uses_roster.then(|| design.summary(true)).transpose()?.map(|summary| summary.data["relations"].clone());
    let attributes = Value::from_iter(design.attributes().iter().map(attribute));
    Ok(json!({ "attributes": attributes, "npcs": Value::from_iter(npcs), "relations": relations }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Wish {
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
    wish: Wish,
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
    pub(crate) fn answer(&self) -> Reply {
        let (model, reads) = files_read_by(|| Model::read(self.path.path()));
        let (model, file) = (model?, Name::try_from(reads.last().map(tidy).unwrap_or_default()).map_err(refusal)?);
        let (design, text) = (design(&model)?, stored(&file)?.text.unwrap_or_default());
        let value = |key: &str, ends: &[Value]| {
            let attribute = design.attributes().iter().find(|attribute| *attribute.declaration.name == *key);
            attribute.map(|attribute| spelt(attribute, ends)).ok_or_else(edit::absent)
        };
        let amendment = match &self.wish {
            Wish::Set(key, ends) => value(key, ends).map(|value| {
                Amendment::Set(key.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            })?,
            Wish::Rename(name) => Amendment::Rename(name.clone()),
            Wish::Copy(name) => Amendment::Copy(name.clone()),
            Wish::Remove => Amendment::Remove,
        };
        let as_sheet =
            (file != self.path).then(|| design.amend(file.text(), &text, self.npc, &amendment)).transpose()?.flatten();
        let npc = design.chart().npcs.get(self.npc);
        let at = |keys: &[&str]| Vec::from_iter(["npcs"].iter().chain(keys).map(|&key| Step::Key(key.into())));
        let changes = match (&self.wish, npc.map(|npc| &*npc.0)) {
            (Wish::Copy(name), _) if design.chart().npcs.iter().any(|npc| npc.0 == *name) => {
                return Err(refusal("that name is taken").into());
            }
            (Wish::Copy(name), _) => {
                let copied = design.attributes().iter().map(|attribute| {
                    let domain = &attribute.declaration.domain;
                    let number = |end: usize| {
                        npc.map_or(0.0_f64.clamp(domain.bounds().0, domain.bounds().1), |npc| {
                            npc.1[attribute.offset + end]
                        })
                    };
                    let ends = Vec::from_iter(
                        (0..attribute.width()).map(|end| json!(foreknow_check::json::Json(&domain.value(number(end))))),
                    );
                    Change::Set(at(&[name, &attribute.declaration.name]), spelt(attribute, &ends))
                });
                [Change::Set(at(&[name]), json!({}))].into_iter().chain(copied).collect()
            }
            (Wish::Set(key, ends), Some(own)) => vec![Change::Set(at(&[own, key]), value(key, ends)?)],
            (Wish::Rename(name), Some(own)) => vec![Change::Move(at(&[own]), at(&[name]))],
            (Wish::Remove, Some(own)) => vec![Change::Set(at(&[own]), Value::Null)],
            (_, None) => return Err(edit::absent().into()),
        };
        let text = as_sheet.map_or_else(|| edit::change_toml(&text, &changes), Ok)?;
        edit::spare(&self.path, &file, &text)?;
        Ok(json!({ "path": file.text(), "text": text }))
    }
}
