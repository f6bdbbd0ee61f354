//! What a scene adds to the declarations of one kind of agent.

use crate::Diagnostic;
use crate::rules::{Content, Errors, Item, Pace, Table};

/// The sections that give a name its meaning.
const NAMING: [&str; 4] = ["facts", "variables", "constants", "definitions"];
/// Those that an agent's table in a scene may have.
pub(super) const SECTIONS: [&str; 6] = ["facts", "variables", "constants", "definitions", "leaves", "nodes"];
const PACES: [&str; 2] = ["dt", "ticks_per_second"];

#[derive(Debug)]
pub(crate) struct Overlay {
    pub(super) scene: Table,
    /// The scene's table for this kind of agent.
    pub(super) agent: Table,
}

/// The items of a section, which is added if need be. `like` gives it its place.
fn section_mut<'a>(table: &'a mut Table, key: &str, like: &Item) -> Option<&'a mut Vec<Item>> {
    if table.get(key).is_none() {
        let content = Content::Table(Table { items: Vec::new(), place: like.place.clone() });
        table.items.push(Item { key: key.to_owned(), content, ..like.clone() });
    }
    match &mut table.items.iter_mut().find(|section| section.key == key)?.content {
        Content::Table(section) => Some(&mut section.items),
        // Its reader reports that.
        _ => None,
    }
}

fn declares(table: &Table, name: &str) -> bool {
    NAMING.iter().any(|key| table.section(key, &mut Vec::new()).iter().any(|item| item.key == name))
}

impl Overlay {
    /// An agent's file with the scene's length of a tick. An agent must mean in the scene what it means alone.
    pub(crate) fn with_pace(&self, file: &Table, errors: &mut Errors) -> Table {
        let mut file = file.clone();
        match PACES.iter().find_map(|key| file.get(key)) {
            Some(item) if Pace::read(&file, errors) != Pace::read(&self.scene, &mut Vec::new()) => {
                let message = format!("the scene does not have the same `{}` as this agent", item.key);
                let error = Diagnostic::error("wrong-value", message).at(item.key_place.clone());
                errors.push(error.with_hint(format!("write it in `{}` too", self.scene.place.file())));
            }
            Some(_) => {}
            None => file.items.extend(PACES.iter().filter_map(|key| self.scene.get(key)).cloned()),
        }
        file
    }

    /// The rules file of a tree, as it is in the scene.
    pub(crate) fn rules_of_tree(&self, rules: Option<&Table>, errors: &mut Errors) -> Table {
        let none = Table { items: Vec::new(), place: self.agent.place.clone() };
        let mut rules = self.with_pace(rules.unwrap_or(&none), errors);
        if let Some(mode) = rules.get("tick_mode").filter(|mode| mode.text(&mut Vec::new()) == Some("tickOnce")) {
            let message = "a scene ticks each of its agents exactly once";
            errors.push(Diagnostic::error("unsupported", message).at(mode.place.clone()));
        }
        rules.items.retain(|item| item.key != "rule");
        self.add_declarations(&mut rules, errors);
        rules
    }

    /// What the scene says of the agent takes the place of the agent's own words. The scene's names are added.
    pub(crate) fn add_declarations(&self, declarations: &mut Table, errors: &mut Errors) {
        for key in SECTIONS {
            let rivals = if NAMING.contains(&key) { &NAMING[..] } else { &[key] };
            for item in self.agent.section(key, errors) {
                for section in declarations.items.iter_mut().filter(|section| rivals.contains(&&*section.key)) {
                    if let Content::Table(section) = &mut section.content {
                        section.items.retain(|own| own.key != item.key);
                    }
                }
                section_mut(declarations, key, item).into_iter().for_each(|items| items.push(item.clone()));
            }
        }
        // The scene's own reader reports its errors.
        let ignored = &mut Vec::new();
        let mut shared = Vec::new();
        for key in ["facts", "variables", "constants"] {
            shared.extend(self.scene.section(key, ignored).iter().map(|item| (key, item.clone())));
        }
        for event in self.scene.each("events") {
            let name = event.text(ignored).unwrap_or_default().to_owned();
            let content = Content::Text("bool".to_owned());
            shared.push(("facts", Item { key: name, key_place: event.place.clone(), content, ..event.clone() }));
        }
        for (key, item) in shared {
            if !declares(declarations, &item.key) {
                section_mut(declarations, key, &item).into_iter().for_each(|items| items.push(item.clone()));
            }
        }
    }
}
