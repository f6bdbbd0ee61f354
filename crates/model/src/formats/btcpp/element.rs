//! What an XML element means in a tree file: its ID, its ports, and whether it is built in.

use foreknow_runtime::tree::inner::Kind;

use super::xml::Element;
use crate::tree::catalogue::{self, Builtin, Origin};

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

    /// The built-in node that it is. A game's own leaf may have the name of one that BehaviorTree.CPP lacks.
    pub(super) fn builtin(&self) -> Option<&'static Builtin> {
        let builtin = catalogue::by_id(self.id()).filter(|_| !self.is_subtree())?;
        let has = |port: &str| self.attribute(port).is_some();
        let is_builtin = if builtin.kind == Kind::Wait {
            // Many games have a leaf of this name that takes `seconds`. The compiler tells those apart, by the rules.
            has(builtin.ports[0]) || has("ticks")
        } else {
            builtin.origin != Origin::Foreknow || self.children().next().is_some() || has("ticks")
        };
        is_builtin.then_some(builtin)
    }

    /// The ID of a `<BehaviorTree>`.
    pub(super) fn tree_id(&self) -> &str {
        self.get("ID").unwrap_or("BehaviorTree")
    }

    /// Whether two trees or two models are the same, but for comments, descriptions and the numbering of an export.
    pub(super) fn means_the_same(&self, other: &Self) -> bool {
        fn meant(element: &Element) -> Vec<(&str, &str)> {
            const IGNORED: [&str; 5] = ["_uid", "_fullpath", "_description", "description", "editable"];
            let kept = element.attributes.iter().filter(|each| !IGNORED.contains(&&*each.name));
            let mut pairs = Vec::from_iter(kept.map(|each| (&*each.name, &*each.value)));
            pairs.sort_unstable();
            pairs
        }
        self.tag == other.tag
            && meant(self) == meant(other)
            && self.children().count() == other.children().count()
            && self.children().zip(other.children()).all(|(own, others)| own.means_the_same(others))
    }

    /// A node's `name`, else its ID.
    pub(super) fn label(&self) -> &str {
        self.get("name").unwrap_or(self.id())
    }

    /// Whether one of its attributes is a port.
    pub(super) fn is_port(&self, name: &str) -> bool {
        !name.starts_with('_') && name != "name" && (name != "ID" || !self.is_categorised())
    }

    /// The port of this name in a node's model.
    pub(super) fn declared_port(&self, name: &str) -> Option<&Self> {
        self.children().find(|port| port.get("name") == Some(name))
    }

    pub(super) fn tagged<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children().filter(move |child| child.tag == tag)
    }
}
