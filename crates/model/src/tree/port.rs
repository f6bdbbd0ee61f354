//! A node's ports: each a literal or the name of an entry.

use foreknow_runtime::tree::inner::EntryType;
use foreknow_source::Place;

use super::syntax::Dialect;
use crate::Diagnostic;

#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    /// Its value as it is written.
    pub text: String,
    /// The entry that it names. Without one, its text is a literal.
    pub entry: Option<String>,
    pub direction: Direction,
    pub declared_type: PortType,
    /// The name of that type, if it is one of the game's own.
    pub game_type: Option<String>,
    /// Whether it comes from the node's model, and the node itself leaves it out.
    pub is_default: bool,
    /// To be given if it is compiled as it was read, and not replaced by a constant.
    pub warning: Option<Diagnostic>,
    /// Of its value.
    pub place: Place,
}

/// What a leaf is declared to do with a port's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undeclared,
    Input,
    Output,
    InOut,
}

/// The C++ type of a port.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PortType {
    /// Empty unless it is one of the language's or the library's own types.
    pub name: &'static str,
    pub entry_type: EntryType,
}

impl PortType {
    pub const NONE: Self = Self { name: "", entry_type: EntryType::Untyped };
    pub const OPAQUE: Self = Self { name: "", entry_type: EntryType::Opaque };
    pub const STATUS: Self = Self { name: "BT::NodeStatus", entry_type: EntryType::Opaque };
    pub const INT: Self = Self { name: "int", entry_type: EntryType::Int };
    pub const UNSIGNED: Self = Self { name: "unsigned int", entry_type: EntryType::Int };
    pub const DOUBLE: Self = Self { name: "double", entry_type: EntryType::Double };
    pub const BOOL: Self = Self { name: "bool", entry_type: EntryType::Bool };
    pub const TEXT: Self = Self { name: "std::string", entry_type: EntryType::Text };

    /// In version 3 an entry without a type never gains one.
    pub(super) fn in_dialect(self, dialect: Dialect) -> Self {
        if dialect == Dialect::Btcpp3 && self == Self::NONE { Self::OPAQUE } else { self }
    }
}

impl Dialect {
    /// The entry that the port `name` has in braces. Version 3 also takes `${entry}`, and version 4 spaces around them.
    pub(crate) fn braced<'a>(self, name: &'a str, text: &'a str) -> Option<&'a str> {
        let text = match self {
            Self::Btcpp3 => text.strip_prefix('$').unwrap_or(text),
            Self::Btcpp4 => text.trim(),
        };
        match text.strip_prefix('{')?.strip_suffix('}')? {
            "" => None,
            "=" => Some(name),
            entry => Some(entry),
        }
    }

    /// The entry that the port `name` names: in braces, or by `=` if it has the port's own name.
    pub(crate) fn entry<'a>(self, name: &'a str, text: &'a str) -> Option<&'a str> {
        if text == "=" { Some(name) } else { self.braced(name, text) }
    }
}

impl Port {
    pub fn literal(name: &str, text: &str, place: Place) -> Self {
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            entry: None,
            direction: Direction::Undeclared,
            declared_type: PortType::NONE,
            game_type: None,
            is_default: false,
            warning: None,
            place,
        }
    }

    pub fn of_entry(name: &str, entry: &str, place: Place) -> Self {
        Self { entry: Some(entry.to_owned()), ..Self::literal(name, entry, place) }
    }

    /// One that is written as in a rules file or in BehaviorTree.CPP: `{target}` for an entry, and else a literal.
    pub fn parse(name: &str, text: &str, place: Place, dialect: Dialect) -> Self {
        let mut port = Self::literal(name, text, place);
        port.entry = dialect.entry(name, text).map(str::to_owned);
        let (version, other) = match dialect {
            Dialect::Btcpp3 => (3, Dialect::Btcpp4),
            Dialect::Btcpp4 => (4, Dialect::Btcpp3),
        };
        if port.entry.is_none()
            && let Some(meant) = other.braced(name, text)
        {
            let message = format!("in version {version} `{text}` is a text, and not an entry");
            let warning = Diagnostic::warning("other-version", message).at(port.place.clone());
            port.warning = Some(warning.with_hint(format!("write `{{{meant}}}`")));
        }
        port
    }

    /// Its literal, as a truth value.
    pub(crate) fn truth(&self) -> Result<bool, Diagnostic> {
        match self.text.trim() {
            "true" | "True" | "TRUE" | "1" => Ok(true),
            "false" | "False" | "FALSE" | "0" => Ok(false),
            _ => Err(self.must_be("true or false")),
        }
    }

    pub(super) fn must_be(&self, wanted: &str) -> Diagnostic {
        Diagnostic::error("wrong-value", format!("`{}` must be {wanted}, not `{}`", self.name, self.text))
            .at(self.place.clone())
    }
}
