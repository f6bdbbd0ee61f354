//! Writes a tree file again, in either version, with its comments and with a model of each node that it uses.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::{Library, TreeElement};
use super::ports::pointer;
use super::project::included;
use super::refusals::refusal;
use super::translation::translate;
use super::xml::{Content, Element};
use crate::Diagnostic;
use crate::rules::{Errors, Table};
use crate::tree::catalogue::Origin;

/// The project's first file in `version`, to be saved as `output`, and what is changed on the way.
pub(super) fn write(
    library: &Library<'_>,
    rules: Option<&Table>,
    version: Option<u8>,
    output: &Path,
) -> (Element, Errors) {
    let file = &library.project.files[0];
    let to = version.unwrap_or(file.version);
    let mut warnings = Vec::new();
    let mut document = file.document.clone();
    for root in document.children_mut() {
        // A version that was only guessed is not written down unless it is asked for.
        if version.is_some() {
            root.set("BTCPP_format", &to.to_string());
        }
        add_models(root, library);
        for child in root.children_mut() {
            match &*child.tag {
                "include" => redirect(child, library, output),
                "BehaviorTree" => {
                    let tree = TreeElement { id: child.tree_id(), element: child, version: file.version };
                    *child = translate(library, rules, tree, to, &mut warnings);
                    if to == 4 {
                        make_loadable(child, library, &mut warnings);
                    }
                }
                _ => {}
            }
        }
        include_neighbours(root, library, output);
    }
    if to != file.version {
        warn_of_overrides(library, to, &mut warnings);
    }
    let others =
        library.project.files[1..].iter().filter(|other| other.version != to && other.trees().next().is_some());
    for other in others.filter(|_| to != file.version) {
        let name = other.root().place.file();
        let message = format!("`{name}` is still in version {}, and one library reads both files", other.version);
        let warning = Diagnostic::warning("not-converted", message).at(other.root().place.clone());
        warnings.push(warning.with_hint("convert it too".to_owned()));
    }
    (document, warnings)
}

/// Warns of each ID with different trees, as the versions take different ones.
fn warn_of_overrides(library: &Library<'_>, to: u8, warnings: &mut Errors) {
    let mut seen = FxHashSet::default();
    for tree in library.trees.iter().filter(|tree| library.is_defined_twice(tree.id) && seen.insert(tree.id)) {
        let why = "of two trees with one ID, version 3 takes the first and version 4 the last";
        let message = format!("`{}` may not do the same in version {to}: {why}", tree.id);
        warnings.push(Diagnostic::warning("changed-meaning", message).at(tree.element.place.clone()));
    }
}

/// Respells what version 4 refuses for its spelling alone.
fn make_loadable(element: &mut Element, library: &Library<'_>, warnings: &mut Errors) {
    // A tree may go without an ID only if it is alone in its file, and now it has a `TreeNodesModel` beside it.
    if element.tag == "BehaviorTree" && element.given("ID").is_none() {
        element.set("ID", "BehaviorTree");
    }
    let is_reactive = element.id() == "ReactiveSequence";
    for child in element.children_mut() {
        if is_reactive && child.is_categorised() && !child.is_subtree() && child.given("ID").is_some() {
            let id = child.id().to_owned();
            let why = format!("a child of a `ReactiveSequence` cannot be spelt `<{} ID=\"{id}\">`", child.tag);
            let mut warning = refusal(4, &why, &child.place);
            let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            let is_tag = id.starts_with(|c: char| c.is_alphabetic() || c == '_') && id.chars().all(is_name);
            if is_tag && !super::element::is_category(&id) && library.tree(&id).is_none() {
                child.attributes.retain(|attribute| attribute.name != "ID");
                warning = warning.with_hint(format!("it is written as `<{id}>`"));
                child.tag = id;
            }
            warnings.push(warning);
        }
        make_loadable(child, library, warnings);
    }
}

/// Includes each file that a subtree was found in, unless it will lie beside `output` and be found again.
fn include_neighbours(root: &mut Element, library: &Library<'_>, output: &Path) {
    let files = library.project.files.iter().enumerate().skip(1);
    for (_, neighbour) in files.filter(|(place, file)| file.reached_from == *place) {
        let place = &neighbour.root().place;
        let name = Path::new(place.file()).file_name().unwrap_or_default().to_string_lossy();
        let mut include = Element::new("include", place);
        include.set("path", &name);
        redirect(&mut include, library, output);
        if include.get("path") != Some(&name) {
            root.content.insert(0, Content::Element(include));
        }
    }
}

/// Makes an include lead to the same file from the folder of `output`.
fn redirect(include: &mut Element, library: &Library<'_>, output: &Path) {
    let folder = |file: &Path| library.project.file_system.real_path(&Path::new(".").join(file.parent()?)).ok();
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
    let mut models: Vec<Element> = Vec::new();
    let mut places: FxHashMap<&str, usize> = FxHashMap::default();
    for node in file.nodes().filter(|node| !library.is_reference(node, file.version) && node.tag != "remap") {
        if node.is_categorised() && node.given("ID").is_none() {
            continue;
        }
        let builtin = library.builtin(node, file.version);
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
        let used = used.map(|port| (&*port.name, builtin.is_none() && pointer(port, file.version).is_some()));
        for (name, written) in builtin.iter().flat_map(|builtin| builtin.ports).map(|&name| (name, false)).chain(used) {
            if model.children().all(|port| port.get("name") != Some(name)) {
                let mut port = Element::new("input_port", &node.place);
                port.set("name", name);
                model.content.push(Content::Element(port));
            }
            let ports = model.children_mut().filter(|port| written && port.get("name") == Some(name));
            for port in ports {
                port.tag = "inout_port".into();
            }
        }
    }
    // The defaults of a subtree's ports may come from a palette too.
    models.extend(library.project.palette.iter().filter(|model| model.is_subtree()).cloned());
    if root.tagged("TreeNodesModel").next().is_none() {
        root.content.push(Content::Element(Element::new("TreeNodesModel", &root.place)));
    }
    // The library takes only one list.
    let mut declared = Vec::new();
    for list in root.children_mut().filter(|child| child.tag == "TreeNodesModel") {
        declared.append(&mut list.content);
    }
    declared.extend(models.into_iter().map(Content::Element));
    let mut declared = Some(declared);
    root.content.retain_mut(|content| match content {
        Content::Element(list) if list.tag == "TreeNodesModel" => {
            declared.take().map(|all| list.content = all).is_some()
        }
        _ => true,
    });
}
