//! Reads the states and transitions of a FindMe file, in either dialect.

use std::borrow::Cow;
use std::sync::Arc;

use foreknow_source::{Source, conclude};
use rustc_hash::FxHashMap;

use super::json::{Document, Json, Object};
use super::{Kind, Kripke, Property, Transition, stored};
use crate::{Diagnostic, Error, Spec};

struct KripkeReader<'a> {
    document: Document<'a>,
    kripke: Kripke,
    states: FxHashMap<i64, u32>,
    properties: FxHashMap<Cow<'a, str>, usize>,
    actions: FxHashMap<Vec<Cow<'a, str>>, u32>,
}

/// The model, its stored formulas and its warnings.
pub(crate) fn read(source: &Arc<Source>) -> Result<(Kripke, Vec<Spec>, Vec<Diagnostic>), Error> {
    let (document, root) = Document::parse(source)?;
    let mut reader = KripkeReader {
        document,
        kripke: Kripke::default(),
        states: FxHashMap::default(),
        properties: FxHashMap::default(),
        actions: FxHashMap::default(),
    };
    let specs = reader.model(root).unwrap_or_default();
    Ok((reader.kripke, specs, conclude(reader.document.diagnostics)?))
}

impl<'a> KripkeReader<'a> {
    fn model(&mut self, root: Json<'a>) -> Option<Vec<Spec>> {
        let model = self.document.object(root, &["states", "transitions", "formulas"])?;
        let listed = self.document.required(&model, "states")?;
        let states = self.document.array(listed)?;
        if states.is_empty() {
            return self.document.error("no-states", listed, "the model has no states".into(), None);
        }
        let whole = states.into_iter().filter(|state| self.state(state).is_none()).count() == 0;
        let transitions = self.document.required(&model, "transitions").and_then(|list| self.document.array(list));
        for transition in transitions.unwrap_or_default() {
            self.transition(transition, whole);
        }
        let formulas = self.document.array(model.get("formulas")?)?;
        Some(stored::read(&mut self.document, &mut self.kripke, &formulas))
    }

    fn state(&mut self, state: Json<'a>) -> Option<()> {
        let object = self.document.object(state, &["id", "properties"])?;
        let written = self.document.required(&object, "id")?;
        let id = self.document.integer(written)?;
        let number = self.kripke.ids.len() as u32;
        if self.states.insert(id, number).is_some() {
            self.document.error::<()>("declared-twice", written, format!("two states have the id {id}"), None);
        }
        self.kripke.ids.push(id);
        self.kripke.places.push(self.document.place(written));
        for member in object.get("properties").and_then(|list| self.document.members(list)).unwrap_or_default() {
            let Some(value) = self.document.scalar(member.value) else { continue };
            let properties = &mut self.kripke.properties;
            let index = *self.properties.entry(member.name).or_insert_with_key(|name| {
                properties.push(Property { name: (**name).into(), values: Vec::new() });
                properties.len() - 1
            });
            let Property { name, values } = &mut properties[index];
            match values.last() {
                Some((last, _)) if *last == number => {
                    self.document.error("declared-twice", member.key, format!("the key `{name}` appears twice"), None)
                }
                Some((last, earlier)) if Kind::of(earlier) != Kind::of(&value) => {
                    let here = Kind::of(&value).noun();
                    let there = Kind::of(earlier).noun();
                    let message =
                        format!("`{name}` is {here} here, but {there} in state {}", self.kripke.ids[*last as usize]);
                    self.document.error("type-mismatch", member.value, message, None)
                }
                _ => {
                    values.push((number, value));
                    Some(())
                }
            };
        }
        Some(())
    }

    /// `whole` says that every state was read, so that an unknown id is a new error.
    fn transition(&mut self, transition: Json<'a>, whole: bool) -> Option<()> {
        let object = self.document.object(transition, &["from", "to", "action", "actions", "cost"])?;
        let [from, to] = ["from", "to"].map(|key| {
            let written = self.document.required(&object, key)?;
            let id = self.document.integer(written)?;
            match self.states.get(&id) {
                None if whole => {
                    self.document.error("unknown-state", written, format!("no state has the id {id}"), None)
                }
                found => found.copied(),
            }
        });
        let action = self.action(&object);
        let cost = match object.get("cost") {
            Some(written) => match self.document.number(written)? {
                cost if cost >= 0.0 => Some(cost),
                _ => return self.document.error("out-of-range", written, "a cost cannot be negative".into(), None),
            },
            None => None,
        };
        self.kripke.transitions.push(Transition { from: from?, to: to?, action: action?, cost });
        Some(())
    }

    fn action(&mut self, object: &Object<'a>) -> Option<u32> {
        let names = match (object.get("action"), object.get("actions")) {
            (Some(_), Some(both)) => {
                return self.document.error(
                    "declared-twice",
                    both,
                    "give `action` or `actions`, not both".into(),
                    None,
                );
            }
            (_, Some(list)) => self.document.array(list)?,
            (one, None) => one.into_iter().collect(),
        };
        let names: Vec<_> = names.into_iter().map(|name| self.document.string(name)).collect::<Option<_>>()?;
        let actions = &mut self.kripke.actions;
        Some(*self.actions.entry(names).or_insert_with_key(|names| {
            actions.push(names.iter().map(|name| (**name).into()).collect());
            actions.len() as u32 - 1
        }))
    }
}
