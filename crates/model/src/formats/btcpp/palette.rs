//! What an editor needs to know of a tree file: each node as it is written, and the kinds of node that could be added.
//!
//! Both are empty for a tree that was not read from XML.

use std::collections::BTreeMap;

use foreknow_source::Place;

use super::XmlNode;
use super::project::{File, Project};
use crate::tree::TreeFile;
use crate::tree::catalogue::{BUILTINS, Builtin, Origin};

/// A kind of node.
#[derive(Clone, Debug, Default)]
pub struct PaletteEntry {
    /// `Control`, `Decorator`, `Leaf` or `SubTree`.
    pub group: &'static str,
    pub ports: Vec<String>,
}

fn entry_of(builtin: &Builtin) -> PaletteEntry {
    let group = match builtin.children.end() {
        0 => "Leaf",
        1 => "Decorator",
        _ => "Control",
    };
    PaletteEntry { group, ports: builtin.ports.iter().map(|&port| port.to_owned()).collect() }
}

/// Each of the file's [`rows`](TreeFile::rows), without its children, and where that is written.
pub fn written_nodes(file: &TreeFile) -> Vec<(XmlNode, Place)> {
    let trees = Project::of(file).into_iter().flat_map(|project| &project.files).flat_map(File::trees);
    let elements = trees.flat_map(|tree| std::iter::once(tree).chain(tree.descendants()));
    elements.map(|element| (XmlNode::without_children(element), element.place.clone())).collect()
}

/// By ID: the built-in nodes of the file's version, and those that it declares or uses.
pub fn palette(file: &TreeFile) -> BTreeMap<String, PaletteEntry> {
    let Some(project) = Project::of(file) else { return BTreeMap::new() };
    let library = project.library();
    let other_version = if project.files[0].version == 3 { Origin::Version4 } else { Origin::Version3 };
    let builtins = BUILTINS.iter().filter(|builtin| builtin.origin != other_version);
    let mut palette = BTreeMap::from_iter(builtins.map(|builtin| (builtin.id.to_owned(), entry_of(builtin))));
    for (&id, model) in &library.models {
        let group = ["Control", "Decorator"].into_iter().find(|&group| group == model.tag).unwrap_or("Leaf");
        let ports = model.children().filter_map(|port| port.get("name")).map(str::to_owned).collect();
        palette.entry(id.to_owned()).or_insert(PaletteEntry { group, ports });
    }
    for node in project.files.iter().flat_map(File::nodes) {
        let group = if node.children().next().is_some() { "Control" } else { "Leaf" };
        let entry = node.builtin().map_or(PaletteEntry { group, ports: Vec::new() }, entry_of);
        palette.entry(node.id().to_owned()).or_insert(entry);
    }
    for tree in &library.trees {
        palette.entry(tree.id.to_owned()).or_default().group = "SubTree";
    }
    palette
}
