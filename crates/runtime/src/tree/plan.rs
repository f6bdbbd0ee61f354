//! A tree as the compiler hands it over and as a baked file stores it: subtrees expanded, names resolved.

use alloc::string::String;
use alloc::vec::Vec;

use super::{EntryType, Expr, ExprId, Key, Kind, PlannerPlan, Pursuit, Step};

/// Declares an enum whose members a baked file stores by position. New members go at the end.
macro_rules! numbered {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $member:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$doc])* $member,)* }

        impl $name {
            pub const ALL: [Self; [$(Self::$member,)*].len()] = [$(Self::$member,)*];

            pub(crate) fn numbered(number: u32) -> Option<Self> {
                Self::ALL.get(number as usize).copied()
            }
        }
    };
}
pub(super) use numbered;

numbered! {
    /// A script that any node may carry. The first four are tested in this order.
    Hook {
        FailureIf,
        SuccessIf,
        SkipIf,
        While,
        OnSuccess,
        OnFailure,
        Post,
        OnHalted,
    }
}

impl Hook {
    pub fn attribute(self) -> &'static str {
        ["_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure", "_post", "_onHalted"]
            [self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreePlan {
    /// In document order, the root first.
    pub nodes: Vec<NodePlan>,
    pub entries: Vec<Entry>,
    /// Each after its operands.
    pub exprs: Vec<Expr>,
    /// Distinct.
    pub texts: Vec<String>,
    /// The names that stand for numbers where a text is compared with one.
    pub enums: Vec<Enum>,
    /// Whether a tick is BehaviorTree.CPP's `tickOnce`, and not a single pass.
    pub tick_once: bool,
    /// The fact that holds the length of a tick in milliseconds, if time is counted so.
    pub dt: Option<Key>,
    /// The facts that hold for one tick, and are then false again.
    pub events: Vec<Key>,
    /// Whether the root is a state machine, and the other nodes are its commands, its timers and its states' trees.
    pub is_machine: bool,
    pub planners: Vec<PlannerPlan>,
    /// One for each `PursueGoal` node.
    pub pursuits: Vec<Pursuit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: String,
    pub number: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodePlan {
    pub kind: Kind,
    pub id: String,
    /// Its `name`, else its ID.
    pub name: String,
    pub children: u32,
    pub args: Vec<ExprId>,
    pub hooks: [Option<ExprId>; 8],
    /// A leaf's attributes: each an entry or a text.
    pub ports: Vec<(String, ExprId)>,
    pub contract: Contract,
    pub timing: Timing,
    /// What a [`Kind::Table`] does.
    pub steps: Vec<Step>,
}

/// How a node's timer counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timing {
    /// Whether its length is in milliseconds of the game's `dt`, and not in ticks.
    pub is_real_time: bool,
    /// Each time that it starts, up to this much is added to its length or taken from it.
    pub deviation: u32,
    /// A cooldown ends once a tick has passed without this node, which is itself or one above it.
    pub branch: Option<u32>,
}

impl NodePlan {
    /// One with no children, arguments, hooks or ports.
    pub fn new(kind: Kind, id: &str, name: &str) -> Self {
        Self {
            kind,
            id: id.into(),
            name: name.into(),
            children: 0,
            args: Vec::new(),
            hooks: [None; 8],
            ports: Vec::new(),
            contract: Contract::default(),
            timing: Timing::default(),
            steps: Vec::new(),
        }
    }
}

/// What a leaf promises. Proofs rely on it, and a monitor checks it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contract {
    /// A bit for each status that it may return.
    pub results: u8,
    pub finishes: bool,
    pub succeeds_if: Option<ExprId>,
    pub succeeds_only_if: Option<ExprId>,
    pub fails_if: Option<ExprId>,
    /// Holds at the start of the tick after a success.
    pub ensures: Option<ExprId>,
    /// Effects. The runtime applies them itself.
    pub on_success: Option<ExprId>,
    pub on_failure: Option<ExprId>,
    /// The entries that it may write.
    pub writes: Vec<Key>,
}

/// One entry of the blackboard.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub domain: Domain,
    /// Set by the game between ticks, and by nothing within one.
    pub fact: bool,
    /// Whether it has room for a text that the tree does not spell out.
    pub roomy: bool,
    /// A literal.
    pub initial: Option<ExprId>,
    /// The type that it starts with, if it is undeclared and keeps one.
    pub first_type: Option<EntryType>,
}

/// The values that an entry may hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Not declared: it keeps the type of its first value.
    Any,
    Bool,
    Int(i64, i64),
    /// Never NaN.
    Real(f64, f64),
    /// Indices of texts.
    Symbols(Vec<u32>),
    /// Any text of 1 to so many bytes, or none.
    Text(u32),
    /// Three floats, or none.
    Vec3,
    /// The game's handle of 64 bits, or none.
    Entity,
}
