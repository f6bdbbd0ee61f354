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
    /// A loop used up the rounds that it may make in one tick, or the tree those of its passes.
    Endless,
    /// A node takes a script or the name of an entry from this entry, and the tree was not compiled for its value.
    Unforeseen(Key),
}

impl Fault {
    /// The fault in words, with the name of its entry.
    pub fn describe(self, tree: &Tree) -> impl fmt::Display {
        Described { fault: self, tree: Some(tree) }
    }
}

struct Described<'a> {
    fault: Fault,
    tree: Option<&'a Tree>,
}

impl fmt::Display for Described<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, cause) = match self.fault {
            Fault::Unset(key) => (key, "has no value yet"),
            Fault::WrongType(key) => (key, "is given a value of another type"),
            Fault::OutOfRange(key) => (key, "is given a value outside its declared range"),
            Fault::Unforeseen(key) => (key, "holds a script or the name of an entry that the tree does not know"),
            Fault::Endless => return f.write_str("a loop keeps going within one tick, and is cut short"),
            Fault::NoRoom => return f.write_str("a text is too long for its entry"),
            Fault::BadOperand => return f.write_str("an operator or a port is given a value that it cannot use"),
            Fault::SkippedCondition => return f.write_str("its condition is skipped, so no branch can be chosen"),
            Fault::NotFound => return f.write_str("there is no such agent, entry or port"),
        };
        match self.tree.and_then(|tree| tree.key_name(key)) {
            Some(name) => write!(f, "`{name}` {cause}"),
            None => write!(f, "entry {} {cause}", key.index()),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Described { fault: *self, tree: None }.fmt(f)
    }
}

impl core::error::Error for Fault {}

/// The first fault of a tick.
///
/// The tick still ran to its end, so the agent can be ticked again: a faulty condition counts as false, and a
/// faulty node fails. A tree that is woken up too often in one tick goes on in the next.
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
