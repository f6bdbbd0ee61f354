//! What `info` says of an SMV or FindMe model.

use foreknow_source::printable;
use serde_json::json;

use crate::behaviour::Summary;
use crate::{Diagnostic, Error, Model, Structure};

impl Model {
    /// What `info` prints.
    #[doc(hidden)]
    pub fn summary(&self, relations: bool) -> Result<Summary, Error> {
        let mut summary = Summary::default();
        match self.structure() {
            Structure::Behaviour(behaviour) => summary = behaviour.summary(relations)?,
            _ if relations => {
                return Err(Diagnostic::error("usage", "only a machine has relations").at(self.place()).into());
            }
            Structure::System(system) => {
                summary.add("kind", "smv");
                for (key, input) in [("variables", false), ("inputs", true)] {
                    let variables = system.exprs.variables().filter(|(_, variable)| variable.input == input);
                    summary.list(key, variables.map(|(_, variable)| &*variable.name));
                }
            }
            Structure::Kripke(kripke) => {
                summary.add("kind", "findme");
                summary.add("states", kripke.ids.len());
                summary.add("transitions", kripke.transitions.len());
                summary.list("properties", kripke.properties.iter().map(|property| &*property.name));
            }
        }
        if self.behaviour().is_none() {
            summary.add("specs", self.specs().len());
        }
        Ok(summary)
    }
}

impl Summary {
    /// Adds a key, and a line that says the same.
    pub(crate) fn add(&mut self, key: &str, value: impl Into<serde_json::Value> + std::fmt::Display) {
        self.line(key, &value.to_string());
        self.data.insert(key.into(), value.into());
    }

    /// Adds a list of names. People are shown the first few, and no line for an empty list.
    pub(crate) fn list<'a>(&mut self, key: &str, names: impl IntoIterator<Item = &'a str>) {
        const SHOWN: usize = 40;
        let names = Vec::from_iter(names);
        match names.len() {
            0 => {}
            1..=SHOWN => self.line(key, &names.join(", ")),
            count => self.line(key, &format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN)),
        }
        self.data.insert(key.into(), json!(names));
    }

    pub(crate) fn line(&mut self, key: &str, text: &str) {
        self.text += &printable(&format!("{:15} {text}", key.replace('_', " ")));
        self.text.push('\n');
    }
}
