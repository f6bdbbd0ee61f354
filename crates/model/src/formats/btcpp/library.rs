//! A project's trees and node models by ID, and which tree is the main one.

use foreknow_source::Place;
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::{File, Project};
use super::spelling::PORTS;
use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::rules::Errors;
use crate::tree::catalogue::{Builtin, Origin};
use crate::tree::syntax::Original;

#[derive(Clone, Copy)]
pub(super) struct TreeElement<'a> {
    pub(super) id: &'a str,
    pub(super) element: &'a Element,
    pub(super) version: u8,
}

pub(super) struct Library<'a> {
    pub(super) project: &'a Project,
    /// File by file, in the order of each.
    pub(super) trees: Vec<TreeElement<'a>>,
    /// The tree that each ID stands for, and after it those that it overrides.
    by_id: FxHashMap<&'a str, Vec<TreeElement<'a>>>,
    pub(super) models: FxHashMap<&'a str, &'a Element>,
    /// For each subtree, the ports of all its models, in the order in which version 4 reads them.
    subtree_ports: FxHashMap<&'a str, Vec<&'a Element>>,
    /// The leaves that are called a `Condition` anywhere.
    pub(super) conditions: FxHashSet<&'a str>,
}

fn definitions(file: &File) -> impl Iterator<Item = TreeElement<'_>> {
    file.trees().map(|element| TreeElement { id: element.tree_id(), element, version: file.version })
}

impl Project {
    pub(super) fn library(&self) -> Library<'_> {
        let mut by_id: FxHashMap<&str, Vec<TreeElement<'_>>> = FxHashMap::default();
        for file in self.by_precedence() {
            let mut trees = Vec::from_iter(definitions(file));
            if self.files[0].version == 4 {
                trees.reverse();
            }
            for tree in trees {
                by_id.entry(tree.id).or_default().push(tree);
            }
        }
        let declared = || self.files.iter().flat_map(File::models).chain(&self.palette);
        let mut models = FxHashMap::default();
        for model in declared() {
            models.entry(model.id()).or_insert(model);
        }
        let mentions = self.files.iter().flat_map(File::nodes).chain(declared());
        let conditions = mentions.filter(|element| element.tag == "Condition").map(Element::id).collect();
        let trees = self.files.iter().flat_map(definitions).collect();
        Library { project: self, trees, by_id, models, subtree_ports: self.subtree_ports(), conditions }
    }

    fn subtree_ports(&self) -> FxHashMap<&str, Vec<&Element>> {
        let in_files = self.by_precedence().into_iter().rev().flat_map(File::models);
        let mut ports: FxHashMap<&str, Vec<&Element>> = FxHashMap::default();
        for model in self.palette.iter().chain(in_files).filter(|model| model.is_subtree()) {
            let by_direction = PORTS.into_iter().flat_map(|direction| model.tagged(direction));
            ports.entry(model.id()).or_default().extend(by_direction);
        }
        ports
    }
}

impl<'a> Library<'a> {
    pub(super) fn tree(&self, id: &str) -> Option<TreeElement<'a>> {
        self.by_id.get(id).map(|trees| trees[0])
    }

    /// A tree with this ID that is overridden by a different one.
    fn overridden(&self, id: &str) -> Option<TreeElement<'a>> {
        let (taken, others) = self.by_id.get(id)?.split_first()?;
        others.iter().find(|other| !other.element.means_the_same(taken.element)).copied()
    }

    pub(super) fn is_defined_twice(&self, id: &str) -> bool {
        self.overridden(id).is_some()
    }

    pub(super) fn warn_of_overrides(&self, warnings: &mut Errors) {
        for tree in &self.trees {
            let Some(taken) = self.tree(tree.id).filter(|taken| std::ptr::eq(taken.element, tree.element)) else {
                continue;
            };
            if let Some(other) = self.overridden(tree.id).filter(|_| !self.project.clashes.contains_key(tree.id)) {
                let file = taken.element.place.file();
                let line = taken.element.place.position().0;
                let message = format!("this `{}` is never used, as the one at {file}:{line} overrides it", tree.id);
                warnings.push(Diagnostic::warning("duplicate-tree", message).at(other.element.place.clone()));
            }
        }
    }

    /// The ports that a node leaves out and for which its model has a default, as if they were written.
    pub(super) fn defaults(&self, node: &Element) -> Vec<Attribute> {
        let mut declared: Vec<&Element> = Vec::new();
        if node.is_subtree() {
            // The library merges the models of a subtree, and the last to declare a port decides its default.
            for &port in self.subtree_ports.get(node.id()).into_iter().flatten() {
                declared.retain(|earlier| earlier.get("name") != port.get("name"));
                declared.push(port);
            }
        } else if let Some(model) = self.models.get(node.id()) {
            declared.extend(model.children());
        }
        let written = |port: &Element| {
            let name = port.get("name").filter(|name| node.attribute(name).is_none())?;
            Some(Attribute { name: name.to_owned(), ..port.given("default")?.clone() })
        };
        declared.into_iter().filter_map(written).collect()
    }

    /// The built-in node that an element is. In version 3 a game may declare a leaf with a name that version 4 took.
    pub(super) fn builtin(&self, node: &Element, version: u8) -> Option<&'static Builtin> {
        let is_declared = || node.children().next().is_none() && self.models.contains_key(node.id());
        node.builtin().filter(|builtin| !(version == 3 && builtin.origin == Origin::Version4 && is_declared()))
    }

    /// Whether a node stands for another tree. In version 3 a tree's ID may be used as a tag.
    pub(super) fn is_reference(&self, node: &Element, version: u8) -> bool {
        let is_bare = version == 3 && !node.is_categorised() && node.children().next().is_none();
        let is_declared = || self.models.get(node.id()).is_some_and(|model| !model.is_subtree());
        node.is_subtree() || is_bare && self.tree(&node.tag).is_some() && !is_declared()
    }

    /// The trees that the tree `id` calls, directly or by way of others, each once.
    pub(super) fn trees_below(&self, id: &str) -> Vec<TreeElement<'a>> {
        let mut below = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = Vec::from_iter(self.tree(id));
        while let Some(caller) = pending.pop() {
            let calls = caller.element.descendants().filter(|node| self.is_reference(node, caller.version));
            for called in calls.filter_map(|node| self.tree(node.id())).filter(|tree| seen.insert(tree.id)) {
                below.push(called);
                pending.push(called);
            }
        }
        below
    }

    /// The tree that an ID stands for, unless files clash over it.
    pub(super) fn callable(&self, id: &str) -> Option<TreeElement<'a>> {
        self.tree(id).filter(|_| !self.project.clashes.contains_key(id))
    }

    /// The tree that is to be run or checked, or why it cannot be found.
    pub(super) fn find(&self, id: &str, at: &Place) -> Result<TreeElement<'a>, Diagnostic> {
        self.callable(id).ok_or_else(|| self.project.missing_tree(id).at(at.clone()))
    }

    /// The IDs of the first file's trees, and those among them that no tree calls.
    /// A project file has no tree of its own, so all that it includes count.
    pub(super) fn roots(&self) -> (Vec<&'a str>, Vec<&'a str>) {
        let references = |tree: &TreeElement<'a>| {
            let version = tree.version;
            tree.element.descendants().filter(move |node| self.is_reference(node, version)).map(Element::id)
        };
        let used: FxHashSet<&str> = self.trees.iter().flat_map(references).collect();
        let count = Some(self.project.files[0].trees().count()).filter(|&count| count > 0);
        let mut seen = FxHashSet::default();
        let own = self.trees[..count.unwrap_or(self.trees.len())].iter().map(|tree| tree.id);
        let own = Vec::from_iter(own.filter(|id| seen.insert(*id)));
        let unused = own.iter().copied().filter(|id| !used.contains(id)).collect();
        (own, unused)
    }

    /// The tree that is `chosen`, or that the file names, or else the only one that no other uses.
    pub(super) fn main(&self, chosen: Option<(&str, &Place)>) -> Result<TreeElement<'a>, Diagnostic> {
        let named = self.project.files[0].root().given("main_tree_to_execute");
        if let Some((id, at)) = chosen.or(named.map(|main| (&*main.value, &main.place))) {
            return self.find(id, at);
        }
        let (own, unused) = self.roots();
        let (message, hint) = match (&unused[..], &own[..]) {
            (&[id], _) | (_, &[id]) => return self.find(id, &self.project.place()),
            (_, []) if self.project.missing.is_empty() => {
                ("there is no `<BehaviorTree>` here".to_owned(), "open the file that holds the tree".to_owned())
            }
            (_, []) => ("there is no tree".into(), format!("supply {}", self.project.missing.join(", "))),
            (unused, own) => {
                let ids = if unused.is_empty() { own } else { unused };
                let hint = "choose one with `--tree`, or with `main_tree_to_execute` on `<root>`";
                (format!("the main tree could be any of {}", ids.join(", ")), hint.into())
            }
        };
        Err(Diagnostic::error("no-main-tree", message).at(self.project.place()).with_hint(hint))
    }
}
