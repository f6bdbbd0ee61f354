//! The steps from a rules file and a syntax tree to a [`Compiled`] tree. A machine that runs trees takes the same ones.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foreknow_runtime::tree::Tree;
use foreknow_runtime::tree::inner::{DEEPEST, Kind, LARGEST, NodePlan};
use foreknow_source::{Place, conclude, did_you_mean};

use super::builder::Builder;
use super::compiler::Compiler;
use super::framework::{Renames, declare_keys, ticks_per_second};
use super::names::Names;
use super::pursuit::LinkedActions;
use super::rules_file::RulesFile;
use super::syntax::Document;
use super::{Compiled, catalogue, contract};
use crate::rules::{Errors, Expression, Pace, Rulebook, Table};
use crate::{Diagnostic, Error, LoadOptions, Severity, Spec};

pub(crate) struct Compilation {
    pub(crate) compiled: Compiled,
    pub(crate) specs: Vec<Spec>,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// All the nodes of a tree, before its rules are read.
pub(super) struct Nodes {
    pub(super) builder: Builder,
    /// How many of the first entries the rules file declares.
    pub(super) declared_entries: usize,
    pub(super) places: Vec<Place>,
    pub(super) conditions: Vec<bool>,
    pub(super) condition_texts: BTreeMap<usize, String>,
    pub(super) degrees: BTreeMap<usize, Vec<Expression>>,
    pub(super) stand_ins: BTreeMap<usize, String>,
    pub(super) unknown_nodes: BTreeMap<usize, Diagnostic>,
    pub(super) captions: BTreeMap<usize, String>,
}

/// What is being compiled.
pub(super) struct Whole<'a> {
    pub(super) id: &'a str,
    pub(super) place: &'a Place,
    /// The IDs that the tree files declare.
    pub(super) declared_ids: &'a [String],
    pub(super) table: Option<&'a Table>,
    pub(super) rules: &'a RulesFile,
}

impl Nodes {
    pub(super) fn of(compiler: Compiler<'_>) -> Self {
        let Compiler { builder, origins, degrees, stand_ins, unknown_nodes, captions, declared_entries, .. } = compiler;
        let places = origins.iter().map(|node| node.place.clone()).collect();
        let conditions = origins.iter().map(|node| node.is_condition).collect();
        let mut condition_texts = BTreeMap::new();
        for (index, (node, plan)) in origins.iter().zip(&builder.plan.nodes).enumerate() {
            let port = match plan.kind {
                Kind::Test => node.given("code"),
                Kind::Precondition => node.given("if"),
                _ => None,
            };
            if let Some(port) = port {
                condition_texts.insert(index, Vec::from_iter(port.text.split_whitespace()).join(" "));
            }
        }
        Self {
            builder,
            declared_entries,
            places,
            conditions,
            condition_texts,
            degrees,
            stand_ins,
            unknown_nodes,
            captions,
        }
    }
}

pub(super) fn has_errors(errors: &Errors) -> bool {
    errors.iter().any(|error| error.severity() == Severity::Error)
}

/// Runs `build`, which gives `None` if it has added to the errors or the runtime refuses the blueprint.
pub(super) fn conclude_with(
    place: &Place,
    mut errors: Errors,
    build: impl FnOnce(&mut Errors) -> Result<Option<(Compiled, Vec<Spec>)>, Diagnostic>,
) -> Result<Compilation, Error> {
    let built = build(&mut errors).unwrap_or_else(|fatal| {
        errors.push(fatal);
        None
    });
    let warnings = conclude(errors)?;
    let (compiled, specs) = built.ok_or_else(|| {
        let message = format!("a script or a condition is over {DEEPEST} operators deep or {LARGEST} long");
        let note = "or else the tables of its nodes are too large, or can tick a node too often in one tick";
        Diagnostic::error("too-large", message).at(place.clone()).with_note(note)
    })?;
    Ok(Compilation { compiled, specs, warnings })
}

pub(super) fn compile(document: &Document, table: Option<&Table>, options: &LoadOptions) -> Result<Compilation, Error> {
    conclude_with(&document.place, document.diagnostics.clone(), |errors| {
        let mut builder = Builder::new();
        let mut names = Names::default();
        let in_scene = options.overlay.as_ref().map(|overlay| overlay.rules_of_tree(table, errors));
        let no_rules = Table { items: Vec::new(), place: document.place.clone() };
        let table = in_scene.as_ref().or(table);
        let file = table.unwrap_or(&no_rules);
        RulesFile::declare(file, &mut builder, &mut names, errors);
        let actions = LinkedActions::read(file, options, &mut builder, &mut names, errors)?;
        let named = file.get("tree").and_then(|item| Some((item.text(errors)?, &item.place)));
        let main = match (&options.tree, named) {
            (Some(id), _) => Ok((id.as_str(), &document.place)),
            (None, Some(named)) => Ok(named),
            (None, None) => document.main.as_deref().map(|id| (id, &document.place)),
        };

        // A framework's keys come before the contracts, which may speak of them.
        let in_framework = main.ok().and_then(|(id, _)| document.tree(id)).filter(|tree| tree.framework.is_some());
        let renames = Renames::read(file, &names, errors);
        let keys = in_framework.map_or(&[][..], |tree| &tree.keys);
        let open_keys = declare_keys(keys, &renames, &mut builder, &mut names, errors);
        let assumes_rate = in_framework.is_some() && names.pace == Pace::Unknown;
        if let Some(tree) = in_framework.filter(|_| assumes_rate) {
            names.pace = Pace::Rate(ticks_per_second(tree)?);
        }
        let mut rules = RulesFile::read(file, &mut builder, &mut names, errors);
        rules.renames = renames;
        rules.actions = actions;

        let (id, named_at) = main.map_err(Clone::clone)?;
        builder.plan.tick_once = options.tick_once.unwrap_or(rules.tick_once) && in_framework.is_none();
        let mut compiler = Compiler::new(document, &rules, builder, &mut names, errors);
        compiler.open_keys = open_keys;
        compiler.has_assumed_rate = assumes_rate;
        compiler.main(id, named_at)?;
        let nodes = Nodes::of(compiler);
        let whole = Whole { id, place: &document.place, declared_ids: &document.declared_ids, table, rules: &rules };
        Ok(finish(&whole, nodes, names, errors))
    })
}

/// Reads the rules, and hands the blueprint to the runtime.
pub(super) fn finish(
    whole: &Whole<'_>,
    nodes: Nodes,
    mut names: Names,
    errors: &mut Errors,
) -> Option<(Compiled, Vec<Spec>)> {
    let Nodes {
        mut builder,
        declared_entries,
        places,
        conditions,
        condition_texts,
        degrees,
        stand_ins,
        unknown_nodes,
        captions,
    } = nodes;
    let rules = whole.rules;
    builder.make_room();
    // Where nothing can wake the tree up, both kinds of tick are the same.
    builder.plan.tick_once &= builder.plan.nodes.iter().any(|node| node.kind.wakes_up());
    let own_entries = builder.own_entries();
    let nodes = &builder.plan.nodes;
    warn_of_unused_contracts(whole.declared_ids, rules, nodes, errors);
    errors.extend(builder.misspelt_entries(declared_entries, &own_entries));
    for (entry, place) in builder.plan.entries.iter().zip(&builder.places) {
        if names.definitions.contains_key(&entry.name) && names.entry(&entry.name).is_none() {
            let message = format!("`{}` is a definition, which only rules and contracts can use", entry.name);
            let hint = "rename one of the two, or write the expression out here".to_owned();
            errors.push(Diagnostic::error("duplicate-name", message).at(place.clone()).with_hint(hint));
        }
    }
    if has_errors(errors) {
        return None;
    }

    names.learn(&builder.plan, rules.leaves.iter().map(|leaf| &*leaf.name));
    names.allow_absent(whole.declared_ids.iter().map(String::as_str));
    names.allow_absent(catalogue::BUILTINS.iter().map(|builtin| builtin.id));
    let mut rulebook = Rulebook::default();
    let mut specs = Vec::new();
    if let Some(table) = whole.table {
        // A definition with an error would be reported again by each rule that uses it.
        if !names.check_definitions(errors) {
            return None;
        }
        specs = rulebook.read(table, &whole.place.source, &mut names, errors);
    }
    let (checked_once, clauses) = contract::by_node(&rules.leaves, nodes, errors);
    builder.fix_literals();
    let compiled = Compiled {
        tree: Tree::from_blueprint(builder.plan)?,
        id: whole.id.to_owned(),
        places,
        entry_places: builder.places,
        rulebook,
        checked_once,
        conditions,
        condition_texts,
        clauses,
        stand_ins,
        unknown_nodes,
        captions,
        degrees,
        own_entries,
        control_entries: builder.read_only,
        abstract_planners: BTreeMap::new(),
        planner_warnings: Vec::new(),
        port_uses: builder.port_uses,
        names,
        twin: OnceLock::new(),
    };
    Some((compiled, specs))
}

fn warn_of_unused_contracts(declared_ids: &[String], rules: &RulesFile, nodes: &[NodePlan], warnings: &mut Errors) {
    let leaves = || {
        let leaves = nodes.iter().filter(|node| node.kind == Kind::Leaf || node.kind == Kind::Test);
        leaves.flat_map(|node| [&*node.name, &*node.id])
    };
    for contract in &rules.leaves {
        // A name that the file declares is no typo.
        if leaves().all(|known| known != contract.name) && !declared_ids.contains(&contract.name) {
            let message = format!("the tree has no leaf `{}`, so nothing ever happens to it", contract.name);
            let warning = Diagnostic::warning("unused-contract", message).at(contract.place.clone());
            warnings.push(warning.with_hint(did_you_mean(&contract.name, leaves())));
        }
    }
}
