//! Behaviour trees, in any format: from the [`syntax`] tree and the rules file beside it to the tree that a game ticks.
//!
//! Any file that can be read can be described, converted and drawn. What keeps it from being compiled is held back
//! until it is to be run, baked or checked.

mod arguments;
mod builder;
pub(crate) mod catalogue;
mod compiler;
mod condition;
mod contract;
mod explanation;
mod indirect;
mod names;
mod opaque;
mod outline;
mod playback;
mod port;
mod refinement;
mod rules_file;
mod scenario;
pub(crate) mod script;
pub mod syntax;
#[cfg(test)]
mod tests;
mod values;

use std::path::Path;
use std::sync::Arc;

use foreknow_runtime::tree::inner::{DEEPEST, Domain, Kind, LARGEST, NodePlan};
use foreknow_runtime::tree::{Status, Tree};
use foreknow_source::{Place, conclude, did_you_mean};
use rustc_hash::FxHashSet;

use crate::behaviour::{Behaviour, Converted, Summary};
use crate::formats::toml::rules_beside;
use crate::model::Body;
use crate::options::Setting;
use crate::rules::{Errors, Rulebook, Table};
use crate::{Diagnostic, Error, LoadOptions, Model, Severity, Spec};
pub(crate) use arguments::{loops_agree, parallels_agree};
use builder::Builder;
pub(crate) use builder::PortUse;
use compiler::Compiler;
pub use contract::Clause;
pub use explanation::{Recording, RecordingQuery, Visit, explain, recording_of, visits};
use names::Names;
pub use names::{Input, NodeEvent, Operand};
pub use outline::{Role, Row, baked_rows, text as outline_text};
pub use playback::Played;
use rules_file::RulesFile;
pub use scenario::Scenario;
use syntax::Document;

const NOUN: &str = "a behaviour tree";

#[derive(Debug)]
pub struct TreeFile {
    document: Document,
    rules: Option<Arc<Table>>,
    compiled: Result<Compiled, Error>,
}

/// A tree that can run, and what its rules say of it.
#[derive(Debug)]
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
    /// For each node, the keys of its contract as they are written.
    pub clauses: Vec<Vec<Clause>>,
    /// For each node, the built-in node that the rules file says it behaves like.
    pub stand_ins: Vec<Option<&'static str>>,
    /// For each entry, whether the tree gives it a value of its own accord, and not only if the game names it.
    pub own_entries: Vec<bool>,
    pub(crate) port_uses: Vec<PortUse>,
    names: Names,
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

    pub fn compiled(&self) -> Result<&Compiled, Error> {
        self.compiled.as_ref().map_err(Clone::clone)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Its rules file, if it has one that could be parsed.
    pub(crate) fn rules(&self) -> Option<&Table> {
        self.rules.as_deref()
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
    /// What each input of a rule's expressions stands for.
    pub fn inputs(&self) -> &[Input] {
        &self.names.inputs
    }
}

struct Compilation {
    compiled: Compiled,
    specs: Vec<Spec>,
    warnings: Vec<Diagnostic>,
}

fn compile(document: &Document, table: Option<&Table>, options: &LoadOptions) -> Result<Compilation, Error> {
    let mut errors = document.diagnostics.clone();
    let mut specs = Vec::new();
    let compiled = build(document, table, options, &mut specs, &mut errors).unwrap_or_else(|fatal| {
        errors.push(fatal);
        None
    });
    let warnings = conclude(errors)?;
    let compiled = compiled.ok_or_else(|| {
        let message = format!("a script or a condition is over {DEEPEST} operators deep or {LARGEST} long");
        Diagnostic::error("too-large", message).at(document.place.clone())
    })?;
    Ok(Compilation { compiled, specs, warnings })
}

/// `None` if there are `errors`, or the runtime refuses the blueprint.
fn build(
    document: &Document,
    table: Option<&Table>,
    options: &LoadOptions,
    specs: &mut Vec<Spec>,
    errors: &mut Errors,
) -> Result<Option<Compiled>, Diagnostic> {
    let mut builder = Builder::new();
    let mut names = Names::default();
    let rules = table.map(|table| RulesFile::read(table, &mut builder, &mut names, errors)).unwrap_or_default();
    let (id, named_at) = match (&options.tree, &rules.main) {
        (Some(id), _) => (id, &document.place),
        (None, Some((id, place))) => (id, place),
        (None, None) => (document.main.as_ref().map_err(Clone::clone)?, &document.place),
    };
    builder.plan.tick_once = options.tick_once.unwrap_or(rules.tick_once);
    // The contracts may have named more.
    let declared_entries = builder.plan.entries.iter().take_while(|entry| entry.domain != Domain::Any).count();
    let mut compiler = Compiler::new(document, &rules, builder, errors);
    compiler.main(id, named_at)?;
    let Compiler { mut builder, origins, .. } = compiler;
    let places = origins.iter().map(|node| node.place.clone()).collect();
    let conditions = origins.iter().map(|node| node.is_condition).collect();
    builder.make_room();
    // Where nothing can wake the tree up, both kinds of tick are the same.
    builder.plan.tick_once &= builder.plan.nodes.iter().any(|node| node.kind.wakes_up());
    let own_entries = builder.own_entries();
    let nodes = &builder.plan.nodes;
    warn_of_unused_contracts(document, &rules, nodes, errors);
    errors.extend(builder.misspelt_entries(declared_entries, &own_entries));
    for (entry, place) in builder.plan.entries.iter().zip(&builder.places) {
        if names.definitions.contains_key(&entry.name) && names.entry(&entry.name).is_none() {
            let message = format!("`{}` is a definition, which only rules and contracts can use", entry.name);
            let hint = "rename one of the two, or write the expression out here".to_owned();
            errors.push(Diagnostic::error("duplicate-name", message).at(place.clone()).with_hint(hint));
        }
    }
    if errors.iter().any(|error| error.severity() == Severity::Error) {
        return Ok(None);
    }

    names.learn(&builder.plan, rules.leaves.iter().map(|leaf| &*leaf.name));
    names.allow_absent(document.declared_ids.iter().map(String::as_str));
    names.allow_absent(catalogue::BUILTINS.iter().map(|builtin| builtin.id));
    let mut rulebook = Rulebook::default();
    if let Some(table) = table {
        // A definition with an error would be reported again by each rule that uses it.
        if !names.check_definitions(errors) {
            return Ok(None);
        }
        *specs = rulebook.read(table, &document.place.source, &mut names, errors);
    }
    let (checked_once, clauses) = contract::by_node(&rules.leaves, nodes, errors);
    let stand_ins = nodes.iter().map(|node| rules.like(&node.id).filter(|_| node.kind != Kind::SubTree)).collect();
    Ok(Tree::from_blueprint(builder.plan).map(|tree| Compiled {
        tree,
        id: id.clone(),
        places,
        entry_places: builder.places,
        rulebook,
        checked_once,
        conditions,
        clauses,
        stand_ins,
        own_entries,
        port_uses: builder.port_uses,
        names,
    }))
}

fn warn_of_unused_contracts(document: &Document, rules: &RulesFile, nodes: &[NodePlan], warnings: &mut Errors) {
    let leaves = || {
        let leaves = nodes.iter().filter(|node| node.kind == Kind::Leaf || node.kind == Kind::Test);
        leaves.flat_map(|node| [&*node.name, &*node.id])
    };
    for contract in &rules.leaves {
        // A name that the file declares is no typo.
        if leaves().all(|known| known != contract.name) && !document.declared_ids.contains(&contract.name) {
            let message = format!("the tree has no leaf `{}`, so nothing ever happens to it", contract.name);
            let warning = Diagnostic::warning("unused-contract", message).at(contract.place.clone());
            warnings.push(warning.with_hint(did_you_mean(&contract.name, leaves())));
        }
    }
}

impl Behaviour for TreeFile {
    fn noun(&self) -> &'static str {
        NOUN
    }

    fn rulebook(&self) -> Result<&Rulebook, Error> {
        Ok(&self.compiled()?.rulebook)
    }

    fn place(&self) -> Place {
        self.document.place.clone()
    }

    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error> {
        let Compiled { rulebook, names, .. } = self.compiled.as_mut().map_err(|error| error.clone())?;
        rulebook.parse_spec(text, &self.document.place.source, names)
    }

    fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        let Compiled { rulebook, names, .. } = self.compiled.as_mut().map_err(|error| error.clone())?;
        rulebook.start_from(text, names)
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
        summary.data.insert("runs".into(), self.compiled.is_ok().into());
        match &self.compiled {
            Ok(Compiled { tree, id, .. }) => {
                summary.add("main_tree", id.as_str());
                summary.list("leaves", tree.actions());
                summary.list("blackboard", tree.keys().map(|(_, name)| name));
                summary.add("bytes_per_agent", tree.bytes_per_agent());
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
