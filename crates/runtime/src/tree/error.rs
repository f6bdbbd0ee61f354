//! What can go wrong in a tick or on the blackboard.

use core::fmt;

use super::{Key, Tree};

/// Why a script, a built-in node or a write to the blackboard failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// The entry was read, or assigned with `=`, before anything was stored in it.
    Unset(Key),
    /// The value is not of the entry's type.
    WrongType(Key),
    /// The value is outside the entry's declared range or list.
    OutOfRange(Key),
    /// A text that the tree does not spell out is over 63 bytes, or the entry has no room for one.
    NoRoom,
    /// An operator or a node was given a value that it cannot use.
    BadOperand,
    /// The condition of an `IfThenElse` or a `WhileDoElse` was skipped.
    SkippedCondition,
    /// There is no such agent, entry or port.
    NotFound,
}

impl Fault {
    /// The fault in words, with the name of its entry.
    pub fn describe(self, tree: &Tree) -> impl fmt::Display {
        Described(self, Some(tree))
    }
}

struct Described<'a>(Fault, Option<&'a Tree>);

impl fmt::Display for Described<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, cause) = match self.0 {
            Fault::Unset(key) => (key, "has no value yet"),
            Fault::WrongType(key) => (key, "is given a value of another type"),
            Fault::OutOfRange(key) => (key, "is given a value outside its declared range"),
            Fault::NoRoom => return f.write_str("a text is too long for its entry"),
            Fault::BadOperand => return f.write_str("an operator or a port is given a value that it cannot use"),
            Fault::SkippedCondition => return f.write_str("its condition is skipped, so no branch can be chosen"),
            Fault::NotFound => return f.write_str("there is no such agent, entry or port"),
        };
        match self.1.and_then(|tree| tree.key_name(key)) {
            Some(name) => write!(f, "`{name}` {cause}"),
            None => write!(f, "entry {} {cause}", key.index()),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Described(*self, None).fmt(f)
    }
}

impl core::error::Error for Fault {}

/// The first fault of a tick.
///
/// The tick still ran to its end, so the agent can be ticked again: a faulty condition counts as false, and a
/// faulty node fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TickError {
    /// The node at fault, in document order.
    pub node: usize,
    /// What went wrong.
    pub fault: Fault,
}

impl fmt::Display for TickError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in node {}, {}", self.node, self.fault)
    }
}

impl core::error::Error for TickError {}
