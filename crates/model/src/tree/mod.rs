//! Behaviour trees: BehaviorTree.CPP's XML, and the rules file beside it.
//!
//! Any well-formed file can be described, converted and drawn. What keeps it from being compiled is held back until
//! it is to be run, baked or checked.

mod arguments;
mod board;
mod catalogue;
mod compiler;
mod condition;
mod contract;
mod explanation;
mod indirect;
mod library;
mod mould;
mod names;
mod neighbours;
mod outline;
mod palette;
mod part;
mod playback;
mod ports;
mod project;
mod refinement;
mod refusals;
mod scenario;
mod script;
mod sketch;
mod spelling;
mod surgery;
mod terms;
mod translation;
mod values;
mod version;
mod writer;
mod xml;

use std::path::Path;
use std::sync::Arc;

use foreknow_runtime::tree::inner::{DEEPEST, Kind, LARGEST, NodePlan};
use foreknow_runtime::tree::{Status, Tree};
use foreknow_source::{Place, Source, conclude, did_you_mean};

use crate::behaviour::{Behaviour, Converted, Summary};
use crate::rules::{Errors, Rulebook, Table};
use crate::{Diagnostic, Error, LoadOptions, Model, Severity, Spec};
use board::{Board, PortUse};
use compiler::Compiler;
pub use contract::Clause;
pub use explanation::{RecordingQuery, Visit, explain, recording_of, visits};
use library::Library;
pub use mould::TreeContext;
use names::Names;
pub use names::{Input, NodeEvent};
pub(crate) use neighbours::Search;
pub use outline::{Role, Row, baked_rows, text as outline_text};
pub use palette::Stencil;
pub use part::Parts;
pub use playback::Played;
use project::Project;
pub use scenario::Scenario;
pub use sketch::Sketch;
pub use surgery::{Operation, operate};
use terms::Terms;

const NOUN: &str = "a behaviour tree";

#[derive(Debug)]
pub struct TreeFile {
    source: Arc<Source>,
    project: Project,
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
    port_uses: Vec<PortUse>,
    names: Names,
}

pub(crate) type Read = (TreeFile, Vec<Spec>, Vec<Diagnostic>);

/// Whether a file is to be read as a tree, by its extension or else by its text.
pub(crate) fn is_tree(source: &Source) -> bool {
    match Path::new(&source.name).extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "xml" | "btproj" => true,
        "smv" | "json" | "toml" => false,
        _ => source.text.trim_start().starts_with('<'),
    }
}

fn rules_of(source: &Source, companions: &LoadOptions) -> Result<Option<Arc<Table>>, Diagnostic> {
    let beside = crate::folder::rules_beside(Path::new(&source.name));
    let rules = match &companions.rules {
        Some(path) => Some(Source::read(path)),
        // It is asked for even if it is not there, so that a watcher sees it come.
        None => Some(Source::read(&beside)).filter(|read| read.is_ok() || beside.symlink_metadata().is_ok()),
    };
    rules.map(|rules| Table::read(&rules?).map(Arc::new)).transpose()
}

impl TreeFile {
    pub(crate) fn read(source: &Arc<Source>, companions: &LoadOptions) -> Result<Read, Error> {
        LoadOptions { tree: None, tick_once: None, search: Search::default(), ..companions.clone() }
            .refuse(source, NOUN, true)?;
        let rules = companions.read_rules.clone().map_or_else(|| rules_of(source, companions), Ok);
        let sound_rules = rules.clone().ok().flatten();
        let mut warnings = Vec::new();
        let project = Project::read(source, &companions.search, &mut warnings)?;
        let library = project.library();
        library.warn_of_overrides(&mut warnings);
        version::warn_of_guesses(&library, &mut warnings);
        version::warn_of_mixing(&library, &mut warnings);
        let (mut specs, mut errors) = (Vec::new(), Vec::new());
        let compiled =
            rules.and_then(|rules| compile(&library, rules.as_deref(), companions, source, &mut specs, &mut errors));
        let compiled = match compiled.map_err(|error| errors.push(error)) {
            Ok(Some(compiled)) => conclude(errors).map(|mut found| warnings.append(&mut found)).map(|()| compiled),
            _ => Err(conclude(errors).err().unwrap_or_else(|| {
                let message = format!("a script or a condition is over {DEEPEST} operators deep or {LARGEST} long");
                Diagnostic::error("too-large", message).at(project.place()).into()
            })),
        };
        specs.retain(|_| compiled.is_ok());
        Ok((Self { source: source.clone(), project, rules: sound_rules, compiled }, specs, warnings))
    }

    /// The model, where only a behaviour tree will do.
    pub fn of(model: &Model) -> Result<&Self, Diagnostic> {
        let refusal =
            || Diagnostic::error("usage", "that is for a behaviour tree, and this is not one").at(model.place());
        model.behaviour().and_then(|behaviour| behaviour.downcast()).ok_or_else(refusal)
    }

    pub fn compiled(&self) -> Result<&Compiled, Error> {
        self.compiled.as_ref().map_err(Clone::clone)
    }

    /// The file as it is to be saved at `output`, in its own version unless another is given. The warnings say
    /// what that changes, and what BehaviorTree.CPP would refuse.
    pub fn to_xml(&self, version: Option<u8>, output: &Path) -> (String, Vec<Diagnostic>) {
        let library = self.project.library();
        let (document, mut warnings) = writer::write(&library, self.rules.as_deref(), version, output);
        let version = version.unwrap_or(self.project.files[0].version);
        warnings.extend(refusals::of(&document, version, &library));
        if let Ok(compiled) = &self.compiled {
            warnings.extend(refusals::of_types(&compiled.port_uses, &compiled.tree, version));
        }
        (document.to_document(), warnings)
    }

    pub fn rows(&self) -> Vec<Row> {
        let library = self.project.library();
        let nodes = self.compiled.iter().flat_map(|compiled| &compiled.tree.program().plan.nodes);
        let tests = nodes.filter(|node| node.contract.succeeds_if.is_some() && node.contract.on_success.is_none());
        let tests: rustc_hash::FxHashSet<&str> =
            tests.filter(|node| node.contract.results & Status::Running.bit() == 0).map(|node| &*node.name).collect();
        outline::rows(&library, &|node| library.conditions.contains(node.id()) || tests.contains(node.label()))
    }
}

impl Compiled {
    /// What each input of a rule's expressions stands for.
    pub fn inputs(&self) -> &[Input] {
        &self.names.inputs
    }
}

/// `None` if there are `errors`, or the runtime refuses the blueprint.
fn compile(
    library: &Library<'_>,
    rules: Option<&Table>,
    companions: &LoadOptions,
    source: &Arc<Source>,
    specs: &mut Vec<Spec>,
    errors: &mut Errors,
) -> Result<Option<Compiled>, Diagnostic> {
    let (mut board, mut names) = (Board::new(), Names::default());
    spelling::check(library, errors);
    let terms = rules.map(|rules| Terms::read(rules, &mut board, &mut names, errors)).unwrap_or_default();
    let root = library.project.place();
    let chosen = companions.tree.as_deref();
    let main = library.main(chosen.map(|id| (id, &root)).or(terms.main.as_ref().map(|(id, at)| (&**id, at))))?;
    board.plan.tick_once = companions.tick_once.unwrap_or(terms.tick_once);
    let mut compiler = Compiler::new(library, &terms, board, errors);
    compiler.main(main)?;
    let Compiler { mut board, places, .. } = compiler;
    board.make_room();
    // Where nothing can wake the tree up, both kinds of tick are the same.
    board.plan.tick_once &= board.plan.nodes.iter().any(|node| node.kind.wakes_up());
    let own_entries = board.own_entries();
    let leaves = || {
        board
            .plan
            .nodes
            .iter()
            .filter(|node| node.kind == Kind::Leaf || node.kind == Kind::Test)
            .flat_map(|node| [&*node.name, &*node.id])
    };
    // One that the file has a model of is no slip of the pen.
    let is_unknown = |name: &str| !library.models.contains_key(name) && leaves().all(|known| known != name);
    for unused in terms.leaves.iter().filter(|leaf| is_unknown(&leaf.name)) {
        let message = format!("the tree has no leaf `{}`, so nothing ever happens to it", unused.name);
        let warning = Diagnostic::warning("unused-contract", message).at(unused.place.clone());
        errors.push(warning.with_hint(did_you_mean(&unused.name, leaves())));
    }
    let failed = |errors: &Errors| errors.iter().any(|error| error.severity() == Severity::Error);
    if failed(errors) {
        return Ok(None);
    }
    names.learn(&board.plan, terms.leaves.iter().map(|leaf| &*leaf.name));
    names.allow_absent(library.models.keys().copied().chain(catalogue::BUILTINS.iter().map(|builtin| builtin.id)));
    let mut rulebook = Rulebook::default();
    specs.extend(rules.into_iter().flat_map(|rules| rulebook.read(rules, source, &mut names, errors)));
    let (checked_once, clauses) = contract::by_node(&terms.leaves, &board.plan.nodes, errors);
    let stand_in = |node: &NodePlan| terms.like(&node.id).filter(|_| node.kind != Kind::SubTree);
    let stand_ins = board.plan.nodes.iter().map(stand_in).collect();
    let conditions = board.plan.nodes.iter().map(|node| library.conditions.contains(&*node.id)).collect();
    let (id, entry_places) = (main.id.to_owned(), board.places);
    Ok(Tree::from_blueprint(board.plan).map(|tree| Compiled {
        tree,
        id,
        places,
        entry_places,
        rulebook,
        checked_once,
        conditions,
        clauses,
        stand_ins,
        own_entries,
        port_uses: board.port_uses,
        names,
    }))
}

impl Behaviour for TreeFile {
    fn noun(&self) -> &'static str {
        NOUN
    }

    fn rulebook(&self) -> Result<&Rulebook, Error> {
        Ok(&self.compiled()?.rulebook)
    }

    fn place(&self) -> Place {
        self.project.place()
    }

    fn parse_spec(&mut self, text: &Place) -> Result<Spec, Error> {
        let Compiled { rulebook, names, .. } = self.compiled.as_mut().map_err(|error| error.clone())?;
        rulebook.parse_spec(text, &self.source, names)
    }

    fn start_from(&mut self, text: &Place) -> Result<(), Error> {
        let Compiled { rulebook, names, .. } = self.compiled.as_mut().map_err(|error| error.clone())?;
        rulebook.start_from(text, names)
    }

    fn summary(&self, relations: bool) -> Result<Summary, Error> {
        if relations {
            return Err(Diagnostic::error("usage", "only a machine has relations").at(self.place()).into());
        }
        let (file, mut summary) = (&self.project.files[0], Summary::default());
        summary.add("kind", "tree");
        summary.add("format", file.version);
        summary.add("behavior_trees", file.root().tagged("BehaviorTree").count());
        summary.add("nodes", file.nodes().count());
        summary.list("includes", file.root().tagged("include").filter_map(|include| include.get("path")));
        summary.data.insert("runs".into(), self.compiled.is_ok().into());
        match &self.compiled {
            Ok(Compiled { tree, id, .. }) => {
                summary.add("main_tree", id.as_str());
                summary.list("leaves", tree.actions());
                summary.list("blackboard", tree.keys().map(|key| key.1));
                summary.add("bytes_per_agent", tree.bytes_per_agent());
            }
            Err(error) => {
                let errors = error.diagnostics().iter().filter(|each| each.severity() == Severity::Error);
                let mut causes = Vec::from_iter(errors.map(Diagnostic::message));
                let mut seen = std::collections::BTreeSet::new();
                causes.retain(|cause| seen.insert(cause.clone()));
                causes.iter().take(10).for_each(|cause| summary.line("cannot_run", cause));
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
