//! Writes a tree file again, in either version, with its comments and with a model of each node that it uses.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::catalogue::{self, Origin, RENAMED_NODES, RENAMED_PORTS};
use super::compiler::{SHARING, maps_bare_names, pointer};
use super::project::{Definition, Library, included};
use super::xml::{Content, Element};
use crate::Diagnostic;
use crate::rules::Errors;
use foreknow_runtime::tree::inner::{Hook, Kind};

struct Translation<'a> {
    library: &'a Library<'a>,
    from: u8,
    to: u8,
    warnings: Errors,
}

/// The project's first file in `version`, to be saved as `output`, and what that version cannot hold.
pub(super) fn write(library: &Library<'_>, version: Option<u8>, output: &Path) -> (String, Errors) {
    let file = &library.project.files[0];
    let mut translation =
        Translation { library, from: file.version, to: version.unwrap_or(file.version), warnings: Vec::new() };
    let mut document = file.document.clone();
    for root in document.children_mut() {
        match translation.to {
            4 => root.set("BTCPP_format", "4"),
            _ => root.attributes.retain(|attribute| attribute.name != "BTCPP_format"),
        }
        add_models(root, library);
        for child in root.children_mut() {
            match &*child.tag {
                "include" => redirect(child, output),
                "BehaviorTree" => child.children_mut().for_each(|node| translation.node(node)),
                _ => {}
            }
        }
    }
    (document.to_document(), translation.warnings)
}

/// A tree's element in version 4.
pub(super) fn modern(library: &Library<'_>, tree: Definition<'_>) -> Element {
    let (mut translation, mut element) =
        (Translation { library, from: tree.version, to: 4, warnings: Vec::new() }, tree.element.clone());
    element.children_mut().for_each(|node| translation.node(node));
    element
}

/// Makes an include lead to the same file from the folder of `output`.
fn redirect(include: &mut Element, output: &Path) {
    let folder = |file: &Path| Path::new(".").join(file.parent()?).canonicalize().ok();
    let given = include.get("path").filter(|path| Path::new(path).is_relative() && include.get("ros_pkg").is_none());
    let (Some(given), Some(from), Some(to)) = (given, folder(Path::new(&include.place.source.name)), folder(output))
    else {
        return;
    };
    if from != to {
        let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        let up = to.components().skip(shared).map(|_| Component::ParentDir);
        let way: PathBuf = up.chain(from.components().skip(shared)).collect();
        include.set("path", &way.join(included("", given)).to_string_lossy().replace('\\', "/"));
    }
}

/// Declares each node that BehaviorTree.CPP lacks and no file declares, so that Groot can edit the tree.
fn add_models(root: &mut Element, library: &Library<'_>) {
    let file = &library.project.files[0];
    let (mut models, mut places): (Vec<Element>, FxHashMap<&str, usize>) = Default::default();
    for node in file.nodes().filter(|node| !library.is_reference(node, file.version) && node.tag != "remap") {
        let builtin = catalogue::of(node);
        let is_own = library
            .models
            .get(node.id())
            .is_some_and(|model| std::sync::Arc::ptr_eq(&model.place.source, &root.place.source));
        if is_own || builtin.is_some_and(|builtin| builtin.origin != Origin::Foreknow) {
            continue;
        }
        let at = *places.entry(node.id()).or_insert_with(|| {
            let category = match builtin.map_or(node.children().count(), |builtin| *builtin.children.end()) {
                _ if matches!(&*node.tag, "Control" | "Decorator") => &node.tag,
                0 if library.conditions.contains(node.id()) => "Condition",
                0 => "Action",
                1 => "Decorator",
                _ => "Control",
            };
            let mut model = Element::new(category, &node.place);
            model.set("ID", node.id());
            models.push(library.models.get(node.id()).map_or(model, |&declared| declared.clone()));
            models.len() - 1
        });
        if library.models.contains_key(node.id()) {
            continue;
        }
        let model = &mut models[at];
        if node.children().count() > 1 {
            model.tag = "Control".into();
        }
        let used = node.attributes.iter().filter(|port| node.is_port(&port.name));
        // Nothing says that a leaf only reads an entry.
        let used = used.map(|port| (&*port.name, builtin.is_none() && pointer(port).is_some()));
        for (name, written) in builtin.iter().flat_map(|builtin| builtin.ports).map(|&name| (name, false)).chain(used) {
            if model.children().all(|port| port.get("name") != Some(name)) {
                let mut port = Element::new("input_port", &node.place);
                port.set("name", name);
                model.content.push(Content::Element(port));
            }
            let ports = model.children_mut().filter(|port| written && port.get("name") == Some(name));
            ports.for_each(|port| port.tag = "inout_port".into());
        }
    }
    if root.tagged("TreeNodesModel").next().is_none() {
        root.content.push(Content::Element(Element::new("TreeNodesModel", &root.place)));
    }
    if let Some(list) = root.children_mut().find(|child| child.tag == "TreeNodesModel") {
        list.content.extend(models.into_iter().map(Content::Element));
    }
}

impl Translation<'_> {
    fn node(&mut self, node: &mut Element) {
        if self.from == self.to {
            return;
        }
        let mut lost = Vec::new();
        if self.library.is_reference(node, self.from) {
            self.subtree(node);
        } else if let Some(builtin) = catalogue::of(node) {
            let old = RENAMED_NODES[..1].iter().find(|names| self.to == 3 && names.1 == builtin.id);
            let id = old.map_or(builtin.id, |names| names.0);
            if node.is_categorised() {
                node.set("ID", id)
            } else {
                node.tag = id.into()
            }
            for port in node.attributes.iter_mut().filter(|_| builtin.kind == Kind::Parallel) {
                let mut changes =
                    RENAMED_PORTS.iter().map(|&(old, new)| if self.to == 4 { (old, new) } else { (new, old) });
                changes.find(|change| change.0 == port.name).into_iter().for_each(|change| port.name = change.1.into());
            }
            if self.to == 3 && builtin.kind == Kind::Parallel && node.given("success_threshold").is_none() {
                node.set("success_threshold", "-1");
            }
            let foreign = if self.to == 3 { Origin::Version4 } else { Origin::Version3 };
            lost.extend((builtin.origin == foreign).then_some(builtin.id));
        }
        lost.extend(
            Hook::ALL.map(Hook::attribute).into_iter().filter(|hook| self.to == 3 && node.given(hook).is_some()),
        );
        if !lost.is_empty() {
            let message = format!("BehaviorTree.CPP {} has no `{}`", self.to, lost.join("` or `"));
            let warning = Diagnostic::warning("not-converted", message).at(node.place.clone());
            self.warnings.push(warning.with_hint("it is kept, and Foreknow still runs it".to_owned()));
        }
        node.children_mut().for_each(|child| self.node(child));
    }

    fn subtree(&mut self, node: &mut Element) {
        let (id, bare) = (node.id().to_owned(), maps_bare_names(node, self.from));
        let remaps = node
            .tagged("remap")
            .filter_map(|remap| Some((remap.get("internal")?.to_owned(), remap.get("external")?.to_owned())));
        Vec::from_iter(remaps).into_iter().for_each(|(name, entry)| node.set(&name, &entry));
        node.content.retain(|content| matches!(content, Content::Comment(_)));
        node.tag = if self.to == 3 { "SubTreePlus" } else { "SubTree" }.into();
        node.set("ID", &id);
        for port in &mut node.attributes {
            if SHARING.contains(&&*port.name) {
                port.name = SHARING[usize::from(self.to == 3)].into();
            } else if bare
                && !matches!(&*port.name, "ID" | "name")
                && !port.name.starts_with('_')
                && pointer(port).is_none()
            {
                port.value = format!("{{{}}}", port.value.trim());
            }
        }
    }
}
