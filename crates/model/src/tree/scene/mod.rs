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
use super::{Compiled, baked_rows, outline_text};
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
        let rows = baked_rows(&self.compiled.tree);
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
