//! A tree as the compiler hands it over and as a baked file stores it: subtrees expanded, names resolved.

use alloc::string::String;
use alloc::vec::Vec;

use super::{EntryType, Expr, ExprId, Key};

/// Declares an enum whose members a baked file stores by position. New members go at the end.
macro_rules! numbered {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $member:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$doc])* $member,)* }

        impl $name {
            pub(crate) fn numbered(number: u32) -> Option<Self> {
                [$(Self::$member,)*].get(number as usize).copied()
            }
        }
    };
}
pub(super) use numbered;

numbered! {
    /// What a node does. The arguments of each are listed in order.
    Kind {
        /// The game's.
        Leaf,
        Sequence,
        Fallback,
        AsyncSequence,
        AsyncFallback,
        SequenceWithMemory,
        ReactiveSequence,
        ReactiveFallback,
        /// Successes needed, failures needed.
        Parallel,
        /// Failures needed.
        ParallelAll,
        IfThenElse,
        WhileDoElse,
        /// Whether to catch on a halt.
        TryCatch,
        /// The variable, then each case.
        Switch,
        /// A weight for each child.
        Random,
        /// The interval. The last child is the branch, and the others are its services.
        Service,
        /// Whether it aborts itself, whether it aborts lower branches, and a condition unless its first child is one.
        Guard,
        SubTree,
        Inverter,
        ForceSuccess,
        ForceFailure,
        KeepRunningUntilFailure,
        /// The count. If that may change on the way, also the highest that it can be.
        Repeat,
        /// As `Repeat`.
        Retry,
        /// Whether to skip afterwards.
        RunOnce,
        /// The condition, and the status if it is false.
        Precondition,
        /// As `Precondition`, but tested in every tick.
        Check,
        /// The list, the status at its end, and a sample of its items' type. Then perhaps the entry to store them in,
        /// which is an `Overwrite` if it belongs to an outer tree, and a literal if there is none. Then perhaps an
        /// entry for a copy of the list.
        Loop,
        /// The entry, and the status if it has not been written. Without a child it succeeds if it has.
        Updated,
        /// Ticks.
        Timeout,
        /// Ticks.
        Delay,
        /// Ticks, whether a failure starts it, whether a halt starts it.
        Cooldown,
        /// Ticks.
        Wait,
        /// The code. It fails if that gives no value.
        Script,
        /// The condition.
        Test,
        /// Version 3's: it keeps its place after a failure but not after a halt, and never yields.
        SequenceStar,
        /// Version 3's `Parallel`, which counts the ended children only as it gets to them.
        OrderedParallel,
        /// Version 3's `Repeat`, which never yields. The count, and the highest that it can be.
        RepeatAtOnce,
        /// As `RepeatAtOnce`.
        RetryAtOnce,
    }
}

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
    pub const ALL: [Self; 8] = [
        Self::FailureIf,
        Self::SuccessIf,
        Self::SkipIf,
        Self::While,
        Self::OnSuccess,
        Self::OnFailure,
        Self::Post,
        Self::OnHalted,
    ];

    pub fn attribute(self) -> &'static str {
        ["_failureIf", "_successIf", "_skipIf", "_while", "_onSuccess", "_onFailure", "_post", "_onHalted"]
            [self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blueprint {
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
    Text,
}
