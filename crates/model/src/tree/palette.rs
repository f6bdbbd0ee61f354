//! What an editor needs to know of a tree file: each node as it is written, and the kinds of node that could be added.

use std::collections::BTreeMap;

use foreknow_source::Place;

use super::catalogue::{self, BUILTINS, Builtin, Origin};
use super::{Sketch, TreeFile};

/// A kind of node.
#[derive(Clone, Debug, Default)]
pub struct Stencil {
    /// `Control`, `Decorator`, `Leaf` or `SubTree`.
    pub group: &'static str,
    pub ports: Vec<String>,
}

fn stencil(builtin: &Builtin) -> Stencil {
    let group = ["Leaf", "Decorator", "Control"][2.min(*builtin.children.end())];
    Stencil { group, ports: builtin.ports.iter().map(|&port| port.to_owned()).collect() }
}

impl TreeFile {
    /// Each of its [`rows`](Self::rows), without its children, and where that is written.
    pub fn written(&self) -> Vec<(Sketch, Place)> {
        let trees = self.project.library().trees;
        let nodes = trees.iter().flat_map(|tree| std::iter::once(tree.element).chain(tree.element.descendants()));
        let bare = |node: &super::xml::Element| {
            let attributes = node.attributes.iter().map(|each| (each.name.clone(), each.value.clone())).collect();
            (Sketch { attributes, ..Sketch::new(&node.tag, Vec::new()) }, node.place.clone())
        };
        nodes.map(bare).collect()
    }

    /// By ID: the built-in nodes of its version, and those that it declares or uses.
    pub fn palette(&self) -> BTreeMap<String, Stencil> {
        let (library, foreign) = (
            self.project.library(),
            if self.project.files[0].version == 3 { Origin::Version4 } else { Origin::Version3 },
        );
        let builtins = BUILTINS.iter().filter(|builtin| builtin.origin != foreign);
        let mut palette = BTreeMap::from_iter(builtins.map(|builtin| (builtin.id.to_owned(), stencil(builtin))));
        for (&id, model) in &library.models {
            let group = ["Control", "Decorator"].into_iter().find(|&group| group == model.tag).unwrap_or("Leaf");
            let ports = model.children().filter_map(|port| port.get("name")).map(str::to_owned).collect();
            palette.entry(id.to_owned()).or_insert(Stencil { group, ports });
        }
        for node in self.project.files.iter().flat_map(|file| file.nodes()) {
            let group = if node.children().next().is_some() { "Control" } else { "Leaf" };
            palette
                .entry(node.id().to_owned())
                .or_insert(catalogue::of(node).map_or(Stencil { group, ports: Vec::new() }, stencil));
        }
        library.trees.iter().for_each(|tree| palette.entry(tree.id.to_owned()).or_default().group = "SubTree");
        palette
    }
}
