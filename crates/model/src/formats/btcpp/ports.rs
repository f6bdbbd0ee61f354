//! How ports, their types and a subtree's sharing of entries are spelt in each version.

use foreknow_runtime::tree::inner::{EntryType, Hook};

use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::tree::syntax::{Dialect, Port, PortType};

/// The attributes that let a subtree see its parent's entries: version 4's, and those of version 3's two nodes.
pub(super) const SHARING: [&str; 3] = ["_autoremap", "__autoremap", "__shared_blackboard"];

/// The type of a port in a `TreeNodesModel`, as a compiler or a person spells it.
pub(super) fn declared_type(port: &Element) -> PortType {
    const INTEGER_WORDS: [&str; 7] = ["signed", "unsigned", "char", "short", "long", "int", "__int64"];
    let name = port.get("type").unwrap_or_default().trim().trim_start_matches("std::");
    let is_sized = |name: &str| {
        let bits = name.trim_start_matches('u').strip_prefix("int").map(|rest| rest.trim_end_matches("_t"));
        matches!(bits, Some("" | "8" | "16" | "32" | "64")) || name == "size_t"
    };
    match name {
        "" | "BT::Any" | "BT::AnyTypeAllowed" | "AnyTypeAllowed" => PortType::NONE,
        "int" | "int32_t" => PortType::INT,
        "unsigned" | "unsigned int" | "uint32_t" => PortType::UNSIGNED,
        "double" => PortType::DOUBLE,
        "float" => PortType { name: "float", entry_type: EntryType::Float },
        "bool" => PortType::BOOL,
        "string" => PortType::TEXT,
        "BT::NodeStatus" | "NodeStatus" => PortType::STATUS,
        _ if is_sized(name) || name.split(' ').all(|word| INTEGER_WORDS.contains(&word)) => {
            PortType { name: "", entry_type: EntryType::Int }
        }
        _ => PortType::OPAQUE,
    }
}

pub(super) fn dialect(version: u8) -> Dialect {
    if version == 3 { Dialect::Btcpp3 } else { Dialect::Btcpp4 }
}

/// The entry that a port names in braces.
pub(super) fn braced(port: &Attribute, version: u8) -> Option<&str> {
    dialect(version).braced(&port.name, &port.value)
}

/// The entry that a port names in any way.
pub(super) fn pointer(port: &Attribute, version: u8) -> Option<&str> {
    dialect(version).entry(&port.name, &port.value)
}

/// The name without braces on a port that its model lets a leaf write. Version 3 writes that entry, and version 4 none.
pub(super) fn bare_output<'a>(port: &'a Attribute, declared: Option<&Element>) -> Option<&'a str> {
    let is_output = declared.is_some_and(|declared| matches!(&*declared.tag, "output_port" | "inout_port"));
    let is_bare = pointer(port, 3).is_none() && !port.value.trim().is_empty();
    (is_output && is_bare).then_some(&port.value)
}

/// Whether a version 3 `<SubTree>` takes each value, just as it is written, as the name of an entry.
pub(super) fn maps_bare_names(node: &Element, version: u8) -> bool {
    version == 3 && node.tag != "SubTreePlus"
}

/// The one of [`SHARING`] that a subtree node heeds.
pub(super) fn sharing_attribute(node: &Element, version: u8) -> &'static str {
    match (version, maps_bare_names(node, version)) {
        (4, _) => SHARING[0],
        (_, false) => SHARING[1],
        (_, true) => SHARING[2],
    }
}

/// Whether a subtree node lets its tree see the parent's entries. A value that is no truth value does not.
pub(super) fn shares_entries(node: &Element, version: u8) -> bool {
    node.given(sharing_attribute(node, version)).is_some_and(|port| truth(port).unwrap_or(false))
}

/// Whether an attribute is `_skipIf`, `_onSuccess` or the like.
pub(super) fn is_hook(name: &str) -> bool {
    Hook::ALL.map(Hook::attribute).contains(&name)
}

pub(super) fn truth(port: &Attribute) -> Result<bool, Diagnostic> {
    Port::literal(&port.name, &port.value, port.place.clone()).truth()
}
