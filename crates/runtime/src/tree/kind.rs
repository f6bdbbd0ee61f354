//! The kinds of node, and the one table of what each is like.
//!
//! The tick dispatches on a [`Kind`]. All other code, here and in the verifier, asks for its [`Traits`], so a new kind
//! does not compile until it has a row in [`Kind::row`].

use super::plan::numbered;
use super::utility::MOST_SCORED;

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
        /// A weight for each child. They are all whole literals, or else none is.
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
        /// Its length.
        Timeout,
        /// Its length.
        Delay,
        /// Its length, whether a failure starts it, whether a halt starts it.
        Cooldown,
        /// Its length.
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
        /// A score for each child, and then the hysteresis.
        Utility,
        /// The length of its timer, or 0. Then the conditions and the scripts of its steps.
        Table,
    }
}

/// What a kind of node is like, apart from the status that it returns.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub(super) children: Children,
    pub(super) args: Args,
    /// How many of its first arguments are scripts. The others are ports.
    pub(super) scripts: u8,
    pub reads: Reads,
    /// Whether it writes the items of a list to the entry in argument 3. No other write may bypass the expressions.
    pub stores_items: bool,
    pub state: State,
    pub(super) flag: Flag,
    pub(super) timer: Timer,
    pub(super) remembers: Remembers,
    pub(super) child_roles: ChildRoles,
    /// Whether it may return "skipped" though no child does.
    pub(super) skips_itself: bool,
    pub after_skip: AfterSkip,
    pub on_halt: OnHalt,
    pub yields: Yields,
    /// Whether it may tick a child more than once in a tick.
    pub repeats: bool,
    /// Whether it tests the guards among its children again while a later child runs.
    pub(super) watches_guards: bool,
    /// Whether it needs every child to succeed, and does not go back to one that has.
    pub is_sequence: bool,
    pub reads_on_halt: bool,
    pub ticks_on_halt: bool,
}

/// How many children it takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Children {
    Between(u8, u8),
    AtLeast(u8),
}

/// How many arguments it takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Args {
    Between(u8, u8),
    /// One for each child, and so many more.
    PerChild(u8),
    AtLeastOne,
    /// This many, counting its children too.
    WithChildren(u8),
}

/// What it needs of the values of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// No particular type.
    Anything,
    /// This argument, if it is there, is a condition.
    Truth(u8),
    Numbers,
    /// The first is compared with each of the others.
    Cases,
    /// The first is a list, as a text.
    List,
}

/// What its `state` field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// A number up to this, which is 0 if it has no such field.
    UpTo(u16),
    /// The current child, as a distance from the first.
    CurrentChild,
    /// The same plus one, and 0 before any is chosen.
    ChosenChild,
    /// The rounds made so far, of the count in argument 0.
    Rounds,
    /// The step that it goes on with.
    Step,
}

/// When it has a `flag` field.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flag {
    Never,
    Always,
    IfEveryChildMaySkip,
    IfItEnsures,
    IfItHasBranch,
    IfItSkipsAsRunning,
}

/// Its `timer` field, whose length is argument 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timer {
    None,
    Quiet,
    /// It wakes the tree up as it runs out.
    Waking,
    /// It is quiet. If it counts ticks, it counts the one that starts it too.
    OneLonger,
}

/// The children whose results it keeps until they are reset.
#[derive(Clone, Copy, Debug)]
pub(super) enum Remembers {
    None,
    All,
    /// The first, if that has a precondition.
    FirstWithPrecondition,
}

/// What a child's place says about its job. A hot reload keeps a child only in the same job.
#[derive(Clone, Copy, Debug)]
pub(super) enum ChildRoles {
    Alike,
    ByPlace,
    LastDiffers,
}

/// Whether it counts as running after it has returned "skipped". Most of BehaviorTree.CPP's nodes do.
#[derive(Clone, Copy, Debug)]
pub enum AfterSkip {
    Running,
    /// Only if it was running before.
    AsBefore,
    /// Until its `state` holds a result.
    RunningUntilDone,
    /// If it has set its `flag` to say so.
    AsFlagged,
    Idle,
}

/// Which of its own fields a halt clears.
#[derive(Clone, Copy, Debug)]
pub enum OnHalt {
    ClearsAll,
    ClearsFlag,
    ClearsState,
    ClearsNothing,
    /// Its timer. Its table says what becomes of its `state`.
    FollowsTable,
}

/// When it returns "running" only to ask for another pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Never,
    BetweenChildren,
    BetweenRounds,
}

/// One child, no arguments and no memory.
const DECORATOR: Traits = Traits {
    children: Children::Between(1, 1),
    args: exactly(0),
    scripts: 0,
    reads: Reads::Anything,
    stores_items: false,
    state: State::UpTo(0),
    flag: Flag::Never,
    timer: Timer::None,
    remembers: Remembers::None,
    child_roles: ChildRoles::Alike,
    skips_itself: false,
    after_skip: AfterSkip::Running,
    on_halt: OnHalt::ClearsAll,
    yields: Yields::Never,
    repeats: false,
    watches_guards: false,
    is_sequence: false,
    reads_on_halt: false,
    ticks_on_halt: false,
};
const LEAF: Traits = Traits { children: Children::Between(0, 0), ..DECORATOR };
const CONTROL: Traits = Traits { children: Children::AtLeast(1), ..DECORATOR };
const IN_TURN: Traits = Traits { state: State::CurrentChild, flag: Flag::IfEveryChildMaySkip, ..CONTROL };
const SEQUENCE: Traits = Traits { is_sequence: true, ..IN_TURN };
const FALLBACK: Traits = Traits { watches_guards: true, ..IN_TURN };
const PARALLEL: Traits = Traits { reads: Reads::Numbers, remembers: Remembers::All, ..CONTROL };
const BRANCH: Traits = Traits { children: Children::Between(2, 3), child_roles: ChildRoles::ByPlace, ..DECORATOR };
const CHOICE: Traits = Traits { args: Args::PerChild(0), state: State::ChosenChild, ..CONTROL };
const COUNTED: Traits = Traits { reads: Reads::Numbers, state: State::Rounds, repeats: true, ..DECORATOR };
const TIMED: Traits = Traits { args: exactly(1), reads: Reads::Numbers, timer: Timer::Waking, ..DECORATOR };

const fn exactly(args: u8) -> Args {
    Args::Between(args, args)
}

/// [`Kind::row`] of each kind, so that a tick looks one up without a branch.
static TABLE: [Traits; Kind::ALL.len()] = {
    let mut table = [DECORATOR; Kind::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = Kind::ALL[index].row();
        index += 1;
    }
    table
};

impl Kind {
    const fn row(self) -> Traits {
        match self {
            Self::Leaf => Traits { flag: Flag::IfItEnsures, after_skip: AfterSkip::AsBefore, ..LEAF },
            Self::Sequence | Self::SequenceStar => SEQUENCE,
            Self::AsyncSequence => Traits { yields: Yields::BetweenChildren, ..SEQUENCE },
            Self::SequenceWithMemory => {
                Traits { yields: Yields::BetweenChildren, on_halt: OnHalt::ClearsFlag, ..SEQUENCE }
            }
            Self::Fallback => FALLBACK,
            Self::AsyncFallback => Traits { yields: Yields::BetweenChildren, ..FALLBACK },
            Self::ReactiveSequence | Self::ReactiveFallback => CONTROL,
            Self::Parallel | Self::OrderedParallel => Traits { args: exactly(2), ..PARALLEL },
            Self::ParallelAll => Traits { args: exactly(1), ..PARALLEL },
            Self::IfThenElse => Traits { state: State::CurrentChild, ..BRANCH },
            Self::WhileDoElse => Traits { remembers: Remembers::FirstWithPrecondition, ..BRANCH },
            Self::TryCatch => Traits {
                children: Children::AtLeast(2),
                args: exactly(1),
                reads: Reads::Truth(0),
                state: State::CurrentChild,
                flag: Flag::Always,
                child_roles: ChildRoles::LastDiffers,
                repeats: true,
                reads_on_halt: true,
                ticks_on_halt: true,
                ..CONTROL
            },
            Self::Switch => Traits { reads: Reads::Cases, after_skip: AfterSkip::AsBefore, ..CHOICE },
            Self::Random => Traits { remembers: Remembers::All, after_skip: AfterSkip::Idle, ..CHOICE },
            Self::Utility => Traits {
                children: Children::Between(1, MOST_SCORED as u8),
                args: Args::PerChild(1),
                after_skip: AfterSkip::Idle,
                ..CHOICE
            },
            // Whether it ticks a child twice depends on its steps: see `Program::most_ticks`.
            Self::Table => Traits {
                args: Args::AtLeastOne,
                state: State::Step,
                flag: Flag::IfItSkipsAsRunning,
                timer: Timer::Quiet,
                remembers: Remembers::All,
                skips_itself: true,
                after_skip: AfterSkip::AsFlagged,
                on_halt: OnHalt::FollowsTable,
                ..CONTROL
            },
            Self::Service => Traits {
                children: Children::AtLeast(2),
                timer: Timer::Quiet,
                child_roles: ChildRoles::LastDiffers,
                after_skip: AfterSkip::Idle,
                ..TIMED
            },
            Self::Guard => Traits {
                children: Children::Between(1, 2),
                args: Args::WithChildren(4),
                scripts: 3,
                reads: Reads::Truth(2),
                state: State::UpTo(2),
                child_roles: ChildRoles::LastDiffers,
                after_skip: AfterSkip::Idle,
                // Its memory is its parent's to clear.
                on_halt: OnHalt::ClearsNothing,
                ..DECORATOR
            },
            Self::SubTree
            | Self::Inverter
            | Self::ForceSuccess
            | Self::ForceFailure
            | Self::KeepRunningUntilFailure => DECORATOR,
            Self::Repeat | Self::Retry => {
                Traits { args: Args::Between(1, 2), yields: Yields::BetweenRounds, ..COUNTED }
            }
            Self::RepeatAtOnce | Self::RetryAtOnce => Traits { args: exactly(2), ..COUNTED },
            Self::RunOnce => Traits {
                args: exactly(1),
                reads: Reads::Truth(0),
                state: State::UpTo(2),
                skips_itself: true,
                after_skip: AfterSkip::RunningUntilDone,
                on_halt: OnHalt::ClearsNothing,
                ..DECORATOR
            },
            Self::Precondition => Traits {
                args: exactly(2),
                scripts: 1,
                reads: Reads::Truth(0),
                flag: Flag::Always,
                skips_itself: true,
                after_skip: AfterSkip::AsBefore,
                on_halt: OnHalt::ClearsNothing,
                ..DECORATOR
            },
            Self::Check => Traits { args: exactly(2), skips_itself: true, after_skip: AfterSkip::Idle, ..DECORATOR },
            // It takes one item a tick, so it does not repeat within one.
            Self::Loop => Traits {
                args: Args::Between(3, 5),
                reads: Reads::List,
                stores_items: true,
                state: State::UpTo(u16::MAX),
                flag: Flag::Always,
                skips_itself: true,
                after_skip: AfterSkip::AsBefore,
                ..DECORATOR
            },
            Self::Updated => Traits {
                children: Children::Between(0, 1),
                args: exactly(2),
                state: State::UpTo(1),
                flag: Flag::Always,
                skips_itself: true,
                after_skip: AfterSkip::AsBefore,
                on_halt: OnHalt::ClearsState,
                ..DECORATOR
            },
            Self::Timeout => Traits { flag: Flag::Always, ..TIMED },
            Self::Delay => TIMED,
            Self::Wait => Traits { children: LEAF.children, ..TIMED },
            Self::Cooldown => Traits {
                args: exactly(3),
                flag: Flag::IfItHasBranch,
                timer: Timer::OneLonger,
                after_skip: AfterSkip::Idle,
                on_halt: OnHalt::ClearsNothing,
                reads_on_halt: true,
                ..TIMED
            },
            Self::Script => Traits { args: exactly(1), scripts: 1, ..LEAF },
            Self::Test => Traits { args: exactly(1), scripts: 1, reads: Reads::Truth(0), ..LEAF },
        }
    }

    #[inline]
    pub fn traits(self) -> &'static Traits {
        &TABLE[self as usize]
    }

    /// Whether a node of this kind can have so many children and arguments.
    pub(super) fn fits(self, children: usize, args: usize) -> bool {
        let traits = self.traits();
        let children_fit = match traits.children {
            Children::Between(least, most) => (least.into()..=most.into()).contains(&children),
            Children::AtLeast(least) => children >= least.into(),
        };
        children_fit
            && match traits.args {
                Args::Between(least, most) => (least.into()..=most.into()).contains(&args),
                Args::PerChild(more) => args == children + usize::from(more),
                Args::AtLeastOne => args >= 1,
                Args::WithChildren(total) => children + args == total.into(),
            }
    }

    /// Whether a node of this kind can ask for another pass, by yielding or because its time has come.
    pub fn wakes_up(self) -> bool {
        self.traits().yields != Yields::Never || self.traits().timer == Timer::Waking
    }
}
