//! How the value of a port is written: as a literal, or as the name of an entry. And the types that ports declare.

use foreknow_runtime::tree::inner::{EntryType, Hook};

use super::xml::{Attribute, Element};
use crate::Diagnostic;

/// The attributes that let a subtree see its parent's entries: version 4's, and those of version 3's two nodes.
pub(super) const SHARING: [&str; 3] = ["_autoremap", "__autoremap", "__shared_blackboard"];

/// The C++ type of a port.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PortType {
    /// Empty unless it is one of the language's or the library's own types.
    pub(super) name: &'static str,
    pub(super) entry_type: EntryType,
}

impl PortType {
    pub(super) const NONE: Self = Self { name: "", entry_type: EntryType::Untyped };
    pub(super) const OPAQUE: Self = Self { name: "", entry_type: EntryType::Opaque };
    pub(super) const STATUS: Self = Self { name: "BT::NodeStatus", entry_type: EntryType::Opaque };
    pub(super) const INT: Self = Self { name: "int", entry_type: EntryType::Int };
    pub(super) const UNSIGNED: Self = Self { name: "unsigned int", entry_type: EntryType::Int };
    pub(super) const DOUBLE: Self = Self { name: "double", entry_type: EntryType::Double };
    pub(super) const BOOL: Self = Self { name: "bool", entry_type: EntryType::Bool };
    pub(super) const TEXT: Self = Self { name: "std::string", entry_type: EntryType::Text };

    /// The type of a port in a `TreeNodesModel`, as a compiler or a person spells it.
    pub(super) fn declared(port: &Element) -> Self {
        const INTEGER_WORDS: [&str; 7] = ["signed", "unsigned", "char", "short", "long", "int", "__int64"];
        let name = port.get("type").unwrap_or_default().trim().trim_start_matches("std::");
        let is_sized = |name: &str| {
            let bits = name.trim_start_matches('u').strip_prefix("int").map(|rest| rest.trim_end_matches("_t"));
            matches!(bits, Some("" | "8" | "16" | "32" | "64")) || name == "size_t"
        };
        match name {
            "" | "BT::Any" | "BT::AnyTypeAllowed" | "AnyTypeAllowed" => Self::NONE,
            "int" | "int32_t" => Self::INT,
            "unsigned" | "unsigned int" | "uint32_t" => Self::UNSIGNED,
            "double" => Self::DOUBLE,
            "float" => Self { name: "float", entry_type: EntryType::Float },
            "bool" => Self::BOOL,
            "string" => Self::TEXT,
            "BT::NodeStatus" | "NodeStatus" => Self::STATUS,
            _ if is_sized(name) || name.split(' ').all(|word| INTEGER_WORDS.contains(&word)) => {
                Self { name: "", entry_type: EntryType::Int }
            }
            _ => Self::OPAQUE,
        }
    }

    /// In version 3 an entry without a type never gains one.
    pub(super) fn in_version(self, version: u8) -> Self {
        if version == 3 && self == Self::NONE { Self::OPAQUE } else { self }
    }
}

/// The entry that a port names in braces. Version 3 also takes `${entry}`, and version 4 spaces around the braces.
pub(super) fn braced(port: &Attribute, version: u8) -> Option<&str> {
    let value = if version == 3 { port.value.strip_prefix('$').unwrap_or(&port.value) } else { port.value.trim() };
    let inner = value.strip_prefix('{')?.strip_suffix('}')?;
    Some(if inner == "=" { &port.name } else { inner }).filter(|name| !name.is_empty())
}

/// The entry that a port names: in braces, or by `=` if it has the port's own name.
pub(super) fn pointer(port: &Attribute, version: u8) -> Option<&str> {
    if port.value == "=" { Some(&port.name) } else { braced(port, version) }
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
    match port.value.trim() {
        "true" | "True" | "TRUE" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "0" => Ok(false),
        _ => Err(wrong(port, "true or false")),
    }
}

pub(super) fn wrong(port: &Attribute, wanted: &str) -> Diagnostic {
    Diagnostic::error("wrong-value", format!("`{}` must be {wanted}, not `{}`", port.name, port.value))
        .at(port.place.clone())
}
