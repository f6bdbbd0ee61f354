//! A scene: several trees and machines, any number of each, that share variables and events.
//!
//! Each kind of agent is compiled by itself, with the scene's declarations [laid over](overlay) its own. A copy for each
//! agent is then [linked](linker) into one tree, whose [root] ticks them in turn. So a scene runs, saves and is checked as
//! any tree is.

mod linker;
mod overlay;
mod reader;
mod root;

use foreknow_source::Place;

use super::syntax::Document;
use super::{Compiled, Part, Role, Row, baked_rows, outline_text};
use crate::behaviour::{Behaviour, Converted, Summary};
use crate::rules::Rulebook;
use crate::{Diagnostic, Error, Model, Spec};
pub(crate) use overlay::Overlay;
pub(crate) use reader::{is_scene, read};

const NOUN: &str = "a scene";

#[derive(Debug)]
pub struct SceneFile {
    pub(super) compiled: Compiled,
    /// Those of its agents.
    pub(super) documents: Vec<Document>,
    place: Place,
}

impl SceneFile {
    pub fn of(model: &Model) -> Option<&Self> {
        model.behaviour()?.downcast()
    }

    /// Each agent with its tree. Of a machine there are its states and its trees.
    fn rows(&self) -> Vec<Row> {
        let program = self.compiled.tree.program();
        let mut rows = Vec::new();
        // The end of the latest branch that is left out.
        let mut hidden_until = 0;
        for (node, mut row) in baked_rows(&self.compiled.tree).into_iter().enumerate() {
            let plan = &program.plan.nodes[node];
            let own_name = self.compiled.own_name(node);
            row.title = match Part::of(&plan.name) {
                _ if node < hidden_until => continue,
                Some((Part::Tree, subject)) => subject.to_owned(),
                Some((Part::Machine, _)) => plan.id.clone(),
                Some((Part::Entry, state)) => {
                    row.role = Role::Action;
                    format!("state {state}")
                }
                Some(_) => {
                    hidden_until = program.nodes[node].end as usize;
                    continue;
                }
                None if own_name == plan.id => plan.id.clone(),
                None => format!("{} \"{own_name}\"", plan.id),
            };
            row.details.extend(self.compiled.condition_texts.get(&node).cloned());
            rows.push(row);
        }
        rows
    }
}

impl Behaviour for SceneFile {
    fn noun(&self) -> &'static str {
        NOUN
    }

    fn rulebook(&self) -> Result<&Rulebook, Error> {
        Ok(&self.compiled.rulebook)
    }

    fn rulebook_mut(&mut self) -> Option<&mut Rulebook> {
        Some(&mut self.compiled.rulebook)
    }

    fn place(&self) -> Place {
        self.place.clone()
    }

    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error> {
        self.compiled.parse_spec(text, &self.place.source)
    }

    fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        self.compiled.start_from(text)
    }

    fn summary(&self, relations: bool) -> Result<Summary, Error> {
        if relations {
            return Err(Diagnostic::error("usage", "only a machine has relations").at(self.place()).into());
        }
        let tree = &self.compiled.tree;
        let mut summary = Summary::default();
        summary.add("kind", "scene");
        summary.list("agents", self.compiled.agents());
        summary.add("nodes", tree.node_count());
        summary.list("blackboard", tree.keys().map(|(_, name)| name).filter(|name| !Compiled::is_hidden(name)));
        Ok(summary)
    }

    fn convert(&self, extension: &str, _: &[Spec]) -> Result<(Converted, Vec<Diagnostic>), Error> {
        let rows = self.rows();
        match extension {
            "svg" | "dot" => Ok((Converted::Outline(rows), Vec::new())),
            "txt" => Ok((Converted::Text(outline_text(&rows)), Vec::new())),
            _ => {
                let error = Diagnostic::error("unsupported", format!("{NOUN} cannot be written as .{extension}"));
                Err(error.at(self.place()).with_hint("write it as .smv, .svg, .dot or .txt".to_owned()).into())
            }
        }
    }

    fn bake(&self) -> Result<Vec<u8>, Error> {
        Ok(self.compiled.runnable()?.tree.to_bytes())
    }
}
