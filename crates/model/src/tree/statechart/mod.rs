//! Compiles a machine whose states run trees into one tree, so that it runs, saves and is checked as any tree is.
//!
//! The root is a table of [steps](root). Its children are the states' trees, a leaf for each command, and the machine's
//! own [`Part`]s. Which states are active is held in [entries](memory).

mod files;
mod memory;
mod nodes;
mod part;
mod root;

use foreknow_runtime::machine::step::Program;
use foreknow_runtime::tree::inner::{Expr, Kind, NodePlan};

use super::Compiled;
use super::builder::Builder;
use super::compilation::{Nodes, Whole, conclude_with, finish, has_errors};
use super::compiler::Compiler;
use super::names::Names;
use super::pursuit::LinkedActions;
use super::rules_file::RulesFile;
use super::syntax::{Document, Node, NodeType};
use crate::machine::outline::Outline;
use crate::rules::{Errors, Table};
use crate::{Diagnostic, Error, LoadOptions, Spec};
use files::Files;
pub(super) use files::file_and_tree;
use memory::Memory;
pub(crate) use part::HIDDEN;
pub use part::Part;

/// The ID and the name of the root. It is the same for every machine, so a save loads after the file is renamed.
const ROOT_NAME: &str = "machine";

/// A machine without its expressions.
pub(crate) struct Shape<'a> {
    pub(crate) outline: &'a Outline<'a>,
    pub(crate) program: &'a Program,
    /// For each event, those that count in its place if they are sent with it.
    pub(crate) rivals: &'a [Vec<usize>],
}

#[derive(Debug)]
pub struct Trees {
    pub compiled: Compiled,
    pub(crate) documents: Vec<Document>,
}

/// The tree, the `[[rule]]`s of `rules`, and the warnings.
pub(crate) fn compile(
    shape: &Shape<'_>,
    rules: &Table,
    options: &LoadOptions,
    errors: Errors,
) -> Result<(Trees, Vec<Spec>, Vec<Diagnostic>), Error> {
    let mut documents = Vec::new();
    let compilation = conclude_with(&shape.outline.states[0].place, errors, |errors| {
        let files = Files::read(shape.outline, options, errors)?;
        let built = if has_errors(errors) { None } else { build(shape, &files, rules, options, errors)? };
        documents = files.documents;
        Ok(built)
    })?;
    Ok((Trees { compiled: compilation.compiled, documents }, compilation.specs, compilation.warnings))
}

fn build(
    shape: &Shape<'_>,
    files: &Files,
    rules_table: &Table,
    options: &LoadOptions,
    errors: &mut Errors,
) -> Result<Option<(Compiled, Vec<Spec>)>, Diagnostic> {
    let place = &shape.outline.states[0].place;
    let mut builder = Builder::new();
    let mut names = Names::default();
    builder.plan.is_machine = true;
    RulesFile::declare(&files.declarations, &mut builder, &mut names, errors);
    let actions = LinkedActions::read(&files.declarations, options, &mut builder, &mut names, errors)?;
    let memory = Memory::declare(shape, &mut builder, &mut names, errors);
    let mut rules = RulesFile::read(&files.declarations, &mut builder, &mut names, errors);
    rules.actions = actions;
    if has_errors(errors) {
        return Ok(None);
    }

    let first_expr = builder.plan.exprs.len();
    let no_timer = builder.add(Expr::Int(0));
    let root_origin = Node::new(ROOT_NAME, NodeType::Custom, place.clone());
    let origins =
        Vec::from_iter(files.trees.iter().map(|tree| Node::new(&tree.id, NodeType::Custom, tree.place.clone())));
    let no_trees = Document::new(Vec::new(), place.clone());
    let mut compiler = Compiler::new(&no_trees, &rules, builder, &mut names, errors);
    let root = NodePlan::new(Kind::Table, ROOT_NAME, ROOT_NAME);
    compiler.builder.plan.nodes.push(NodePlan { children: files.trees.len() as u32, args: vec![no_timer], ..root });
    compiler.origins.push(&root_origin);
    let mut trees = Vec::new();
    for (tree, origin) in files.trees.iter().zip(&origins) {
        trees.push((tree.state, compiler.builder.plan.nodes.len()));
        let holder = NodePlan::new(Kind::SubTree, &tree.id, &Part::Tree.name(shape.outline.states[tree.state].name));
        compiler.builder.plan.nodes.push(NodePlan { children: 1, ..holder });
        compiler.origins.push(origin);
        compiler.add_tree(&files.documents[tree.document], &tree.id, &tree.place)?;
    }
    compiler.finish()?;
    let mut nodes = Nodes::of(compiler);
    memory.refuse_raw_events(shape, &nodes.builder.plan.exprs[first_expr..], errors);
    let parts = nodes::add(shape, &memory, &trees, &rules, &mut nodes, &mut names, errors);
    if has_errors(errors) {
        return Ok(None);
    }
    root::fill(shape, &memory, &parts, &mut nodes.builder, &names);

    let declared_ids =
        Vec::from_iter(files.documents.iter().flat_map(|document| document.declared_ids.iter().cloned()));
    let whole = Whole { id: ROOT_NAME, place, declared_ids: &declared_ids, table: Some(rules_table), rules: &rules };
    Ok(finish(&whole, nodes, names, errors))
}
