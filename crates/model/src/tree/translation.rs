//! Respells a tree's nodes for the other version of BehaviorTree.CPP, and warns where the meaning cannot be kept.

use foreknow_runtime::tree::inner::Kind;

use super::catalogue::{Builtin, RENAMED_PORTS};
use super::library::{Definition, Library};
use super::ports::{SHARING, braced, maps_bare_names, sharing_attribute, truth};
use super::version::difference;
use super::xml::{Attribute, Content, Element};
use crate::Diagnostic;
use crate::rules::Errors;

struct Translation<'a> {
    library: &'a Library<'a>,
    from: u8,
    to: u8,
    warnings: &'a mut Errors,
}

/// A tree's element in version `to`.
pub(super) fn translate(library: &Library<'_>, tree: Definition<'_>, to: u8, warnings: &mut Errors) -> Element {
    let mut element = tree.element.clone();
    if tree.version != to {
        let mut translation = Translation { library, from: tree.version, to, warnings };
        for node in element.children_mut() {
            translation.node(node);
        }
    }
    element
}

impl Translation<'_> {
    fn node(&mut self, node: &mut Element) {
        if let Some(why) = difference(self.library, node, self.from) {
            let message = format!("`{}` may not do the same in version {}: {why}", node.label(), self.to);
            self.warnings.push(Diagnostic::warning("changed-meaning", message).at(node.place.clone()));
        }
        if self.library.is_reference(node, self.from) {
            return self.subtree(node);
        }
        if let Some(builtin) = self.library.builtin(node, self.from) {
            self.builtin(node, builtin);
        }
        for port in node.attributes.iter_mut().filter(|port| !port.name.starts_with('_')) {
            self.respell_pointer(port);
        }
        for child in node.children_mut() {
            self.node(child);
        }
    }

    /// Writes an entry's name in the way that both versions read.
    fn respell_pointer(&self, port: &mut Attribute) {
        if let Some(name) = braced(port, self.from) {
            port.value = format!("{{{name}}}");
        }
    }

    fn builtin(&self, node: &mut Element, builtin: &Builtin) {
        let id = match (builtin.kind, self.to) {
            (Kind::SequenceWithMemory, 3) => "SequenceStar",
            (Kind::SequenceStar, 4) => "SequenceWithMemory",
            _ => builtin.id,
        };
        if node.is_categorised() {
            node.set("ID", id);
        } else {
            node.tag = id.into();
        }
        if builtin.kind != Kind::Parallel {
            return;
        }
        for port in &mut node.attributes {
            let mut changes =
                RENAMED_PORTS.iter().map(|&(old, new)| if self.to == 4 { (old, new) } else { (new, old) });
            if let Some((_, name)) = changes.find(|change| change.0 == port.name) {
                port.name = name.into();
            }
        }
        if self.to == 3 && node.given("success_threshold").is_none() {
            node.set("success_threshold", "-1");
        }
    }

    fn subtree(&self, node: &mut Element) {
        let id = node.id().to_owned();
        let is_bare = maps_bare_names(node, self.from);
        let sharing = node.given(sharing_attribute(node, self.from)).cloned();
        inline_remaps(node);
        node.tag = if self.to == 3 { "SubTreePlus" } else { "SubTree" }.into();
        node.set("ID", &id);
        node.attributes.retain(|attribute| !SHARING.contains(&&*attribute.name));
        let is_port = |port: &Attribute| !matches!(&*port.name, "ID" | "name") && !port.name.starts_with('_');
        // A subtree that has its parent's very blackboard takes no notice of ports.
        if is_bare && sharing.as_ref().is_some_and(|sharing| truth(sharing).unwrap_or(false)) {
            node.attributes.retain(|attribute| !is_port(attribute));
        }
        for port in node.attributes.iter_mut().filter(|port| is_port(port)) {
            if is_bare {
                port.value = format!("{{{}}}", port.value);
            } else {
                self.respell_pointer(port);
            }
        }
        // It comes last, as version 3 would store any literal after it in the parent's blackboard.
        if let Some(sharing) = sharing {
            node.attributes.push(Attribute { name: sharing_attribute(node, self.to).into(), ..sharing });
        }
    }
}

/// Turns each `<remap>` of a subtree into an attribute. All else inside the subtree stays, as does a remap's comment.
fn inline_remaps(node: &mut Element) {
    for content in std::mem::take(&mut node.content) {
        if let Content::Element(remap) = &content
            && remap.tag == "remap"
            && let (Some(name), Some(entry)) = (remap.get("internal"), remap.get("external"))
        {
            node.set(name, entry);
            node.content.extend_from_slice(&remap.content);
        } else {
            node.content.push(content);
        }
    }
}
