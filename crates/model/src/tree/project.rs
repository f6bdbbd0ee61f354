//! A tree file and those that it includes: their trees, what they declare of nodes, and which tree is the main one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::xml::{self, Element};
use crate::Diagnostic;
use crate::rules::Errors;
use crate::source::{Place, Source};
use crate::suggestion::did_you_mean;

const MOST_FILES: usize = 1000;

#[derive(Debug)]
pub(super) struct File {
    pub(super) document: Element,
    pub(super) version: u8,
}

#[derive(Debug)]
pub(super) struct Project {
    /// The one that was asked for comes first.
    pub(super) files: Vec<File>,
    /// The paths of the includes that could not be read.
    pub(super) missing: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Definition<'a> {
    pub(super) id: &'a str,
    pub(super) element: &'a Element,
    pub(super) version: u8,
}

/// A project's trees and node models, by ID.
pub(super) struct Library<'a> {
    pub(super) project: &'a Project,
    pub(super) trees: Vec<Definition<'a>>,
    by_id: FxHashMap<&'a str, usize>,
    pub(super) models: FxHashMap<&'a str, &'a Element>,
    /// The leaves that are called a `Condition` anywhere.
    pub(super) conditions: FxHashSet<&'a str>,
}

pub(super) fn is_category(tag: &str) -> bool {
    matches!(tag, "Action" | "Condition" | "Control" | "Decorator" | "SubTree" | "SubTreePlus")
}

impl Element {
    /// Whether its tag is only a category, as in `<Action ID="Chase"/>`.
    pub(super) fn is_categorised(&self) -> bool {
        is_category(&self.tag)
    }

    pub(super) fn is_subtree(&self) -> bool {
        matches!(&*self.tag, "SubTree" | "SubTreePlus")
    }

    /// The ID of a node, in either spelling.
    pub(super) fn id(&self) -> &str {
        self.get("ID").filter(|_| self.is_categorised()).unwrap_or(&self.tag)
    }

    /// A node's `name`, else its ID.
    pub(super) fn label(&self) -> &str {
        self.get("name").unwrap_or(self.id())
    }

    /// Whether one of its attributes is a port.
    pub(super) fn is_port(&self, name: &str) -> bool {
        !name.starts_with('_') && name != "name" && (name != "ID" || !self.is_categorised())
    }

    pub(super) fn tagged<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children().filter(move |child| child.tag == tag)
    }
}

impl File {
    fn parse(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let document = xml::parse(source)?;
        let refuse = |message: &str, at: &Place| Diagnostic::error("not-a-tree", message).at(at.clone());
        let root = match Vec::from_iter(document.children())[..] {
            [root] if root.tag == "root" => root,
            [_, second, ..] => return Err(refuse("a tree file has one `<root>` and nothing beside it", &second.place)),
            ref other => {
                let hint = "put `<root BTCPP_format=\"4\">` around each `<BehaviorTree ID=\"...\">`".to_owned();
                let at = other.first().map_or(&document.place, |first| &first.place);
                return Err(
                    refuse("this is not a BehaviorTree.CPP file, which starts with `<root>`", at).with_hint(hint)
                );
            }
        };
        let version = match root.given("BTCPP_format").map(|format| (format.value.trim(), &format.place)) {
            None | Some(("3", _)) => 3,
            Some(("4", _)) => 4,
            Some((other, at)) => {
                let message = format!("this file has format {other}, and Foreknow reads formats 3 and 4");
                return Err(Diagnostic::error("format", message).at(at.clone()));
            }
        };
        Ok(Self { document, version })
    }

    pub(super) fn root(&self) -> &Element {
        self.document.children().next().unwrap_or(&self.document)
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Element> {
        self.root().tagged("BehaviorTree").flat_map(Element::descendants)
    }
}

/// Where the `path` of an include in the file `from` leads.
pub(super) fn included(from: &str, path: &str) -> PathBuf {
    Path::new(from).parent().unwrap_or(Path::new("")).join(path.trim().replace('\\', "/").trim_start_matches("./"))
}

impl Project {
    pub(super) fn read(source: &Arc<Source>, warnings: &mut Errors) -> Result<Self, Diagnostic> {
        let (mut files, mut missing) = (vec![File::parse(source)?], Vec::new());
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        while let Some(file) = files.get(next) {
            let mut found = Vec::new();
            for child in file.root().children() {
                match (&*child.tag, child.given("path")) {
                    ("BehaviorTree" | "TreeNodesModel", _) => {}
                    ("include", Some(given)) => {
                        seen.extend(Path::new(&source.name).canonicalize());
                        let path = included(&child.place.source.name, &given.value);
                        if !seen.insert(path.canonicalize().unwrap_or(path.clone())) {
                            continue;
                        }
                        match Source::read(&path) {
                            Ok(source) => found.push(File::parse(&source)?),
                            Err(error) => {
                                let hint = child.get("ros_pkg").map_or(
                                    "put the file there, or correct `path`",
                                    |_| "ROS packages are not looked up, so give a `path` from this file",
                                );
                                let warning = Diagnostic::warning("missing-include", error.message());
                                warnings.push(warning.at(given.place.clone()).with_hint(hint.to_owned()));
                                missing.push(path.to_string_lossy().into_owned());
                            }
                        }
                    }
                    ("include", None) => {
                        return Err(
                            Diagnostic::error("missing-port", "an include needs `path`").at(child.place.clone())
                        );
                    }
                    // A misspelt one is an error once the tree is compiled.
                    (tag, _) if did_you_mean(tag, super::spelling::SECTIONS).is_some() => {}
                    (tag, _) => warnings.push(
                        Diagnostic::warning("unknown-element", format!("`<{tag}>` means nothing here, and is ignored"))
                            .at(child.place.clone()),
                    ),
                }
            }
            files.append(&mut found);
            next += 1;
            if files.len() > MOST_FILES {
                let error = Diagnostic::error("too-large", format!("over {MOST_FILES} files are included"));
                return Err(error.at(files[0].root().place.clone()));
            }
        }
        Ok(Self { files, missing })
    }

    pub(super) fn place(&self) -> Place {
        self.files[0].root().place.clone()
    }

    pub(super) fn library(&self) -> Library<'_> {
        let (by_id, models, conditions) = Default::default();
        let mut library = Library { project: self, trees: Vec::new(), by_id, models, conditions };
        for file in &self.files {
            for element in file.root().tagged("BehaviorTree") {
                let id = element.get("ID").unwrap_or("BehaviorTree");
                library.by_id.entry(id).or_insert(library.trees.len());
                library.trees.push(Definition { id, element, version: file.version });
            }
            let models = || file.root().tagged("TreeNodesModel").flat_map(Element::children);
            models().for_each(|model| _ = library.models.entry(model.id()).or_insert(model));
            let conditions = file.nodes().chain(models()).filter(|element| element.tag == "Condition");
            library.conditions.extend(conditions.map(Element::id));
        }
        library
    }
}

impl<'a> Library<'a> {
    pub(super) fn tree(&self, id: &str) -> Option<Definition<'a>> {
        self.by_id.get(id).map(|&at| self.trees[at])
    }

    /// Whether a node stands for another tree. In version 3 a tree's ID may be used as a tag.
    pub(super) fn is_reference(&self, node: &Element, version: u8) -> bool {
        let is_bare = version == 3 && !node.is_categorised() && node.children().next().is_none();
        let is_declared = || self.models.get(node.id()).is_some_and(|model| !model.is_subtree());
        node.is_subtree() || is_bare && self.tree(&node.tag).is_some() && !is_declared()
    }

    /// The tree that is to be run or checked, or why it cannot be found.
    pub(super) fn find(&self, id: &str, at: &Place) -> Result<Definition<'a>, Diagnostic> {
        let mut named = self.trees.iter().filter(|tree| tree.id == id);
        if let Some(first) = named.next() {
            let Some(second) = named.next() else { return Ok(*first) };
            let error = Diagnostic::error("duplicate-tree", format!("there are two trees with the ID `{id}`"));
            return Err(error.at(second.element.place.clone()).with_hint("give each its own `ID`".to_owned()));
        }
        let hint = match &self.project.missing[..] {
            [] => did_you_mean(id, self.trees.iter().map(|tree| tree.id))
                .unwrap_or("define it here, or add `<include path=\"...\"/>` under `<root>`".into()),
            [path] => format!("it may be in `{path}`, which is missing: put that file there"),
            paths => format!("it may be in a missing include: put these files there: {}", paths.join(", ")),
        };
        Err(Diagnostic::error("missing-tree", format!("there is no tree `{id}`")).at(at.clone()).with_hint(hint))
    }

    /// The tree that is `chosen`, or that the file names, or else the only one that no other uses.
    pub(super) fn main(&self, chosen: Option<(&str, &Place)>) -> Result<Definition<'a>, Diagnostic> {
        let named = |file: &'a File| file.root().given("main_tree_to_execute").map(|main| (&*main.value, &main.place));
        let own = &self.project.files[0];
        if let Some((id, at)) = chosen.or(named(own)) {
            return self.find(id, at);
        }
        let references = |tree: &Definition<'a>| {
            let version = tree.version;
            tree.element.descendants().filter(move |node| self.is_reference(node, version)).map(Element::id)
        };
        let used: FxHashSet<&str> = self.trees.iter().flat_map(references).collect();
        // A project has no tree of its own, so any that it includes may be the one.
        let count = Some(own.root().tagged("BehaviorTree").count()).filter(|&count| count > 0);
        let trees = &self.trees[..count.unwrap_or(self.trees.len())];
        let unused = Vec::from_iter(trees.iter().map(|tree| tree.id).filter(|id| !used.contains(id)));
        let (message, hint) = match (&unused[..], trees) {
            (&[id], _) | (_, &[Definition { id, .. }]) => return self.find(id, &self.project.place()),
            (_, []) if self.project.missing.is_empty() => {
                ("there is no `<BehaviorTree>` here".to_owned(), "open the file that holds the tree".to_owned())
            }
            (_, []) => ("there is no tree".into(), format!("supply {}", self.project.missing.join(", "))),
            (unused, _) => {
                let ids = if unused.is_empty() { trees.iter().map(|tree| tree.id).collect() } else { unused.to_vec() };
                let hint = "choose one with `--tree`, or with `main_tree_to_execute` on `<root>`";
                (format!("the main tree could be any of {}", ids.join(", ")), hint.into())
            }
        };
        Err(Diagnostic::error("no-main-tree", message).at(self.project.place()).with_hint(hint))
    }
}
