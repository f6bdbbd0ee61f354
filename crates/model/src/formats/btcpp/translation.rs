//! Respells a tree's nodes for the other version of BehaviorTree.CPP, and warns where the meaning cannot be kept.

use foreknow_runtime::tree::inner::Kind;

use super::library::{Library, TreeElement};
use super::ports::{SHARING, braced, is_hook, maps_bare_names, sharing_attribute, truth};
use super::refusals::is_port_name_in_4;
use super::version::difference;
use super::xml::{Attribute, Content, Element};
use crate::Diagnostic;
use crate::rules::{self, Errors, Table};
use crate::tree::catalogue::{Builtin, RENAMED_PORTS};

struct Translation<'a> {
    library: &'a Library<'a>,
    /// The names that stand for the game's enums.
    enums: Vec<&'a str>,
    from: u8,
    to: u8,
    warnings: &'a mut Errors,
}

/// A tree's element in version `to`.
pub(super) fn translate(
    library: &Library<'_>,
    rules: Option<&Table>,
    tree: TreeElement<'_>,
    to: u8,
    warnings: &mut Errors,
) -> Element {
    let mut element = tree.element.clone();
    if tree.version != to {
        let constants = rules.map(|rules| rules.section("constants", &mut Vec::new())).unwrap_or_default();
        let whole_numbers = constants.iter().filter(|item| matches!(item.content, rules::Content::Integer(_)));
        let enums = whole_numbers.map(|item| &*item.key).collect();
        let mut translation = Translation { library, enums, from: tree.version, to, warnings };
        for node in element.children_mut() {
            translation.node(node);
        }
    }
    element
}

impl Translation<'_> {
    fn node(&mut self, node: &mut Element) {
        if let Some(why) = difference(self.library, node, self.from).or_else(|| self.difference(node)) {
            let message = format!("`{}` may not do the same in version {}: {why}", node.label(), self.to);
            self.warnings.push(Diagnostic::warning("changed-meaning", message).at(node.place.clone()));
        }
        if self.library.is_reference(node, self.from) {
            return self.subtree(node);
        }
        if let Some(builtin) = self.library.builtin(node, self.from) {
            self.builtin(node, builtin);
        }
        for port in node.attributes.iter_mut().filter(|port| port.name != "name" && !port.name.starts_with('_')) {
            self.respell_pointer(port);
        }
        for child in node.children_mut() {
            self.node(child);
        }
    }

    /// What only a conversion changes, as no spelling in the other version means the same.
    fn difference(&self, node: &Element) -> Option<&'static str> {
        let is_reference = self.library.is_reference(node, self.from);
        let is_bare = is_reference && maps_bare_names(node, self.from);
        let is_switch = self.library.builtin(node, self.from).is_some_and(|builtin| builtin.kind == Kind::Switch);
        let is_reserved = |name: &str| {
            is_hook(name)
                || SHARING.contains(&name)
                || ["ID", "name", "_description", "_uid", "_fullpath"].contains(&name)
        };
        for port in node.attributes.iter().filter(|port| !is_reserved(&port.name)) {
            let entry = if is_bare { Some(&*port.value) } else { braced(port, self.from) };
            let names_entry = port.name == "output_key" && node.id() == "SetBlackboard";
            let is_case = is_switch && port.name.starts_with("case_");
            if !is_port_name_in_4(&port.name) && (self.from == 3 || is_reference && entry.is_some()) {
                return Some(
                    "version 4 takes an attribute for a port only if it starts with an ASCII letter, and has no `.` or `:`",
                );
            } else if entry.or(names_entry.then_some(&port.value)).is_some_and(|name| name.starts_with('@')) {
                return Some("only version 4 takes `@` to mean the main tree's blackboard");
            } else if entry.is_none() && node.is_port(&port.name) && braced(port, self.to).is_some() {
                return Some("a text of one of its ports is the name of an entry there");
            } else if is_case && self.enums.contains(&&*port.value) {
                return Some("version 3 compares a case as a text, and version 4 also as the name of an enum");
            } else if is_case && port.value.parse::<f64>().is_ok_and(f64::is_finite) {
                return Some("version 3 compares a case as a text, and version 4 also as a number");
            }
        }
        None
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
            for renamed in RENAMED_PORTS {
                let (from, to) = if self.to == 4 { (renamed.in_3, renamed.in_4) } else { (renamed.in_4, renamed.in_3) };
                if port.name == from {
                    port.name = to.into();
                    break;
                }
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
