//! Behaviour trees, in any format: from the [`syntax`] tree and the rules file beside it to the tree that a game ticks.
//!
//! Any file that can be read can be described, converted and drawn. What keeps it from being compiled is held back
//! until it is to be run, baked or checked.

mod arguments;
mod builder;
mod cast;
pub(crate) mod catalogue;
mod compilation;
mod compiler;
mod condition;
mod contract;
mod custom;
mod explanation;
pub mod framework;
mod indirect;
mod names;
mod opaque;
mod outline;
mod playback;
mod port;
mod port_names;
pub(crate) mod pursuit;
mod refinement;
mod rules_file;
mod scenario;
pub(crate) mod scene;
mod scores;
pub(crate) mod script;
pub(crate) mod statechart;
mod steps;
pub mod syntax;
#[cfg(test)]
mod tests;
mod timer;
mod undeclared_leaves;
mod unknown;
mod values;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foreknow_runtime::tree::inner::NodePlan;
use foreknow_runtime::tree::{Key, Status, Tree};
use foreknow_source::{Place, Source, conclude};
use rustc_hash::FxHashSet;

use crate::behaviour::{Behaviour, Converted, Summary};
use crate::formats::toml::rules_beside;
use crate::machine::MachineFile;
use crate::model::Body;
use crate::options::Setting;
use crate::rules::{Expression, Pace, Rulebook, Table};
use crate::{Diagnostic, Error, LoadOptions, Model, Severity, Spec};
pub(crate) use arguments::{loops_agree, parallels_agree};
pub(crate) use builder::PortUse;
use compilation::compile;
pub use contract::Clause;
pub(crate) use explanation::unreadable_recording;
pub use explanation::{Recording, RecordingQuery, Visit, explain, recording_of, visits};
use names::Names;
pub use names::{Input, NodeEvent, Operand};
pub use outline::{Role, Row, baked_rows, text as outline_text};
pub use playback::Played;
pub use scenario::Scenario;
pub use scene::SceneFile;
pub use statechart::{Part, Trees};
use syntax::Document;

const NOUN: &str = "a behaviour tree";

#[derive(Debug)]
pub struct TreeFile {
    document: Document,
    rules: Option<Arc<Table>>,
    compiled: Result<Compiled, Error>,
}

/// A tree that can run, and what its rules say of it.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub tree: Tree,
    /// The ID of the main tree.
    pub id: String,
    /// Of each node.
    pub places: Vec<Place>,
    pub entry_places: Vec<Place>,
    pub rulebook: Rulebook,
    /// The conditions that are meant to be tested only once.
    pub checked_once: Vec<usize>,
    /// For each node, whether the file calls it a `Condition`.
    pub conditions: Vec<bool>,
    /// By node, the condition that it tests, as that is written.
    pub condition_texts: BTreeMap<usize, String>,
    /// For each node, the keys of its contract as they are written.
    pub clauses: Vec<Vec<Clause>>,
    /// By node, how one of the game's own controls is taken to behave, as in "like `Sequence`".
    pub stand_ins: BTreeMap<usize, String>,
    /// By node, why a control that nothing defines cannot be run. A check lets it do anything.
    pub unknown_nodes: BTreeMap<usize, Diagnostic>,
    /// By node, what a trace calls each of a framework's built-in tasks.
    pub captions: BTreeMap<usize, String>,
    /// By node, its scores, or its weights if those are expressions.
    pub degrees: BTreeMap<usize, Vec<Expression>>,
    /// For each entry, whether the tree gives it a value of its own accord, and not only if the game names it.
    pub own_entries: Vec<bool>,
    /// The entries in which a machine keeps its states.
    pub control_entries: Vec<Key>,
    /// In a tree [for a check](Self::for_check): by `PursueGoal` node, why it may choose any action there.
    pub abstract_planners: BTreeMap<usize, String>,
    /// In the same, what was noticed while the planners' choices were listed.
    pub planner_warnings: Vec<Diagnostic>,
    pub(crate) port_uses: Vec<PortUse>,
    names: Names,
    /// If the tree plans, what a check is given in its place.
    twin: OnceLock<Result<Box<Self>, Diagnostic>>,
}

/// The syntax tree of a behaviour tree, or of each file whose trees a machine or a scene runs.
pub fn documents(model: &Model) -> impl Iterator<Item = &Document> {
    let trees = MachineFile::of(model).and_then(|machine| machine.trees.as_ref());
    let of_scene = SceneFile::of(model).into_iter().flat_map(|scene| &scene.documents);
    trees
        .into_iter()
        .flat_map(|trees| &trees.documents)
        .chain(of_scene)
        .chain(TreeFile::of(model).ok().map(TreeFile::document))
}

/// The rules that the options give, or else those beside the tree at `path`.
fn rules_of(path: &Path, options: &LoadOptions) -> Result<Option<Arc<Table>>, Diagnostic> {
    if let Some(rules) = &options.read_rules {
        return Ok(rules.clone());
    }
    let file = options.rules.clone().unwrap_or_else(|| rules_beside(path));
    if options.rules.is_none() && !options.files.exists(&file) {
        // A watcher is to see it come.
        options.files.record(&file);
        return Ok(None);
    }
    Ok(Some(Arc::new(Table::open(&options.files, &file)?)))
}

impl TreeFile {
    /// The model of the file at `path`, whose syntax tree `read` gives.
    pub(crate) fn load(
        path: &Path,
        options: &LoadOptions,
        read: impl FnOnce() -> Result<Document, Diagnostic>,
    ) -> Result<Model, Error> {
        options.refuse(&path.to_string_lossy(), NOUN, &[Setting::Roster, Setting::Attributes])?;
        // The rules come first, so that they are watched even while the tree cannot be parsed.
        let rules = rules_of(path, options);
        let mut document = read()?;
        let mut warnings = std::mem::take(&mut document.warnings);
        let mut specs = Vec::new();
        let compiled = match &rules {
            Ok(rules) => compile(&document, rules.as_deref(), options).map(|compilation| {
                specs = compilation.specs;
                warnings.extend(compilation.warnings);
                compilation.compiled
            }),
            Err(error) => Err(error.clone().into()),
        };
        let source = document.place.source.clone();
        let file = Self { document, rules: rules.ok().flatten(), compiled };
        Ok(Model::new(source, Body::Behaviour(Box::new(file)), specs, warnings))
    }

    /// The model, where only a behaviour tree will do.
    pub fn of(model: &Model) -> Result<&Self, Diagnostic> {
        let not_a_tree =
            || Diagnostic::error("usage", "that is for a behaviour tree, and this is not one").at(model.place());
        model.behaviour().and_then(|behaviour| behaviour.downcast()).ok_or_else(not_a_tree)
    }

    /// The tree, if it can be run.
    pub fn compiled(&self) -> Result<&Compiled, Error> {
        self.as_written()?.runnable()
    }

    fn as_written(&self) -> Result<&Compiled, Error> {
        self.compiled.as_ref().map_err(Clone::clone)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The IDs of the file's trees that run by themselves, but for the one that has been compiled.
    pub fn other_trees(&self) -> impl Iterator<Item = &str> {
        let is_other = |id: &&str| self.compiled.as_ref().is_ok_and(|compiled| compiled.id != *id);
        self.document.separate_trees.iter().map(String::as_str).filter(is_other)
    }

    /// Its rules file, if it has one that could be parsed.
    pub(crate) fn rules(&self) -> Option<&Table> {
        self.rules.as_deref()
    }

    /// Where each of its [`rows`](Self::rows) is written.
    pub fn row_places(&self) -> Vec<&Place> {
        let mut places = Vec::new();
        for tree in &self.document.trees {
            places.push(&tree.place);
            let mut pending = Vec::from_iter(tree.roots.iter().rev());
            while let Some(node) = pending.pop() {
                places.push(&node.place);
                pending.extend(node.children.iter().rev());
            }
        }
        places
    }

    pub fn rows(&self) -> Vec<Row> {
        let nodes = self.compiled.iter().flat_map(|compiled| &compiled.tree.program().plan.nodes);
        let only_tests = |node: &&NodePlan| {
            let contract = &node.contract;
            contract.succeeds_if.is_some()
                && contract.on_success.is_none()
                && contract.results & Status::Running.bit() == 0
        };
        let tests = FxHashSet::from_iter(nodes.filter(only_tests).map(|node| &*node.name));
        outline::rows(&self.document, &|node| node.is_condition || tests.contains(node.label()))
    }
}

impl Compiled {
    /// The tree that a game ticks for a model, which is a behaviour tree, a machine that runs some, or a scene.
    pub fn of(model: &Model) -> Result<&Self, Error> {
        Self::as_written(model)?.runnable()
    }

    /// The same, even if it has control nodes that nothing defines. One that plans has tests in place of its planners.
    pub fn for_check(model: &Model) -> Result<&Self, Error> {
        let written = Self::as_written(model)?;
        if written.tree.program().plan.pursuits.is_empty() {
            return Ok(written);
        }
        let twin = written.twin.get_or_init(|| written.without_planning().map(Box::new));
        Ok(twin.as_deref().map_err(Clone::clone)?)
    }

    /// As [`Self::for_check`], if that has just the runs that the game's tree has.
    pub fn for_exact_check(model: &Model) -> Result<&Self, Error> {
        let compiled = Self::for_check(model)?.runnable()?;
        let Some((&node, cause)) = compiled.abstract_planners.first_key_value() else { return Ok(compiled) };
        let message = format!("the choices of `{}` cannot be listed, as {cause}", compiled.own_name(node));
        Err(Diagnostic::error("too-large", message).at(compiled.places[node].clone()).into())
    }

    fn as_written(model: &Model) -> Result<&Self, Error> {
        let of_machine = MachineFile::of(model).and_then(|machine| machine.trees.as_ref()).map(|trees| &trees.compiled);
        match of_machine.or(SceneFile::of(model).map(|scene| &scene.compiled)) {
            Some(compiled) => Ok(compiled),
            None => TreeFile::of(model)?.as_written(),
        }
    }

    pub(crate) fn runnable(&self) -> Result<&Self, Error> {
        conclude(self.unknown_nodes.values().cloned().collect()).map(|_| self)
    }

    /// The agents of a scene, in the order of their turns.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.names.cast.names()
    }

    /// Whether a node is part of an agent that is not the first of its kind.
    pub fn is_in_copy(&self, node: usize) -> bool {
        self.names.cast.owner_of(node).is_some_and(|agent| !self.names.cast.is_first_of_group(agent))
    }

    pub fn agent_of(&self, node: usize) -> Option<&str> {
        self.names.cast.owner_of(node).map(|agent| self.names.cast.name(agent))
    }

    /// A node's name in its own file. In a scene its whole name starts with that of its agent.
    pub fn own_name(&self, node: usize) -> &str {
        let name = &self.tree.program().plan.nodes[node].name;
        self.agent_of(node).and_then(|agent| name.strip_prefix(agent)?.strip_prefix('.')).unwrap_or(name)
    }

    /// What a trace or a warning calls a node.
    pub fn caption(&self, node: usize) -> &str {
        self.captions.get(&node).unwrap_or(&self.tree.program().plan.nodes[node].name)
    }

    /// The facts that choose among the readings of what an engine leaves open.
    pub fn readings(&self) -> impl Iterator<Item = Key> {
        // Any other tree is free to give such a name to a fact of its own.
        let has_framework = self.has_framework();
        let entries = self.tree.program().plan.entries.iter().enumerate().filter(move |_| has_framework);
        // In a scene the agent's name comes first.
        let is_reading = |name: &str| name.rsplit('.').next().is_some_and(framework::is_reading);
        entries.filter(move |(_, entry)| entry.fact && is_reading(&entry.name)).map(|(index, _)| Key::new(index))
    }

    /// Whether it is an engine's tree, or a scene with one.
    pub fn has_framework(&self) -> bool {
        // The root of such a tree is a helper, and in a scene that is not the first node.
        self.is_helper(0)
            || self.agents().next().is_some() && (0..self.tree.node_count()).any(|node| self.is_helper(node))
    }

    /// Whether a node is one that a framework adds, and the user did not write.
    pub fn is_helper(&self, node: usize) -> bool {
        Part::of(&self.tree.program().plan.nodes[node].name).is_some_and(|(part, _)| part.is_of_framework())
    }

    /// Whether a node is a decorator or a service that Unreal shows on another node, or the like.
    pub fn is_attached(&self, node: usize) -> bool {
        let nodes = &self.tree.program().nodes;
        let parent = nodes[node].parent as usize;
        node > 0 && self.is_helper(parent) && nodes[node].end != nodes[parent].end
    }

    /// Whether a node is one of the actions of a `PursueGoal` node, or the part that stands for its planner.
    pub fn is_planned(&self, node: usize) -> bool {
        let program = self.tree.program();
        let parent = program.nodes[node].parent;
        let last = program.nodes[parent as usize].end as usize - 1;
        let is_planner = matches!(Part::of(&program.plan.nodes[last].name), Some((Part::Planner, _)));
        node > 0 && is_planner && program.nodes[last].parent == parent
    }

    pub fn pace(&self) -> Pace {
        self.names.pace
    }

    /// Whether only the machine has a use for an entry of this name, which is then not shown.
    pub fn is_hidden(name: &str) -> bool {
        name.starts_with(statechart::HIDDEN)
    }

    /// `conditions`, and those that their stopwatches and their calls with ports ask.
    pub fn with_inner_conditions<'a>(&'a self, mut conditions: Vec<&'a Expression>) -> Vec<&'a Expression> {
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&condition) = conditions.get(next) {
            condition.inputs(&mut |input| match &self.inputs()[input as usize] {
                Input::Call(_, _, inner) if seen.insert(input) => conditions.push(inner),
                Input::Stopwatch(number, _) if seen.insert(input) => {
                    conditions.extend(self.rulebook.stopwatches[*number].conditions());
                }
                _ => {}
            });
            next += 1;
        }
        conditions
    }

    pub(crate) fn parse_spec(&mut self, text: &Place, model: &Arc<Source>) -> Result<Spec, Error> {
        self.twin.take();
        self.rulebook.parse_spec(text, model, &mut self.names)
    }

    pub(crate) fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        self.twin.take();
        self.rulebook.start_from(text, &mut self.names)
    }

    /// What each input of a rule's expressions stands for.
    pub fn inputs(&self) -> &[Input] {
        &self.names.inputs
    }
}

impl Behaviour for TreeFile {
    fn noun(&self) -> &'static str {
        NOUN
    }

    fn rulebook(&self) -> Result<&Rulebook, Error> {
        Ok(&self.as_written()?.rulebook)
    }

    fn rulebook_mut(&mut self) -> Option<&mut Rulebook> {
        self.compiled.as_mut().ok().map(|compiled| &mut compiled.rulebook)
    }

    fn place(&self) -> Place {
        self.document.place.clone()
    }

    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error> {
        self.compiled.as_mut().map_err(|error| error.clone())?.parse_spec(text, &self.document.place.source)
    }

    fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        self.compiled.as_mut().map_err(|error| error.clone())?.start_from(text)
    }

    fn summary(&self, relations: bool) -> Result<Summary, Error> {
        if relations {
            return Err(Diagnostic::error("usage", "only a machine has relations").at(self.place()).into());
        }
        let mut summary = Summary::default();
        summary.add("kind", "tree");
        if let Some(original) = &self.document.original {
            original.describe(&mut summary);
        }
        summary.data.insert("runs".into(), self.compiled().is_ok().into());
        match self.compiled() {
            Ok(compiled @ Compiled { tree, id, .. }) => {
                summary.add("main_tree", id.as_str());
                summary.list("leaves", tree.actions());
                summary.list("blackboard", tree.keys().map(|(_, name)| name).filter(|name| !Compiled::is_hidden(name)));
                summary.add("bytes_per_agent", tree.bytes_per_agent());
                compiled.describe_undeclared_leaves(&mut summary);
            }
            Err(error) => {
                let errors = error.diagnostics().iter().filter(|each| each.severity() == Severity::Error);
                let mut causes = Vec::from_iter(errors.map(Diagnostic::message));
                let mut seen = std::collections::BTreeSet::new();
                causes.retain(|cause| seen.insert(cause.clone()));
                for cause in causes.iter().take(10) {
                    summary.line("cannot_run", cause);
                }
                summary.data.insert("cannot_run".into(), causes.into());
            }
        }
        summary.text.extend(["\n", &outline::text(&self.rows())]);
        Ok(summary)
    }

    fn convert(&self, extension: &str, _: &[Spec]) -> Result<(Converted, Vec<Diagnostic>), Error> {
        match extension {
            "svg" | "dot" => Ok((Converted::Outline(self.rows()), Vec::new())),
            "txt" => Ok((Converted::Text(outline::text(&self.rows())), Vec::new())),
            _ => {
                let error = Diagnostic::error("unsupported", format!("{NOUN} cannot be written as .{extension}"));
                Err(error.at(self.place()).with_hint("write it as .xml, .smv, .svg, .dot or .txt".to_owned()).into())
            }
        }
    }

    fn bake(&self) -> Result<Vec<u8>, Error> {
        Ok(self.compiled()?.tree.to_bytes())
    }
}
