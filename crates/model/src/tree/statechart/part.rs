//! The nodes that a machine or a framework adds to its trees. Their names say what they are, so a baked file or a recording does too.

/// What the name of each such node starts with, and that of each entry that only the machine has a use for.
pub(crate) const HIDDEN: &str = "#";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// It is ticked as its state is entered.
    Entry,
    Exit,
    /// It is ticked as its transition fires.
    Transition,
    /// The wait of an `after` or a `delay`.
    Timer,
    /// The selector among transitions that have a weight or a score.
    Choice,
    /// A child of that, which notes its transition.
    Outcome,
    /// What holds a state's tree, or a scene's agent.
    Tree,
    /// The root of a machine in a scene.
    Machine,
    /// The leaf whose answers say what an unknown control node does.
    Decision,
    /// What a framework needs around a node, or a timer of that.
    Helper,
    /// It is ticked as its decorator aborts a branch.
    Abort,
    /// The leaf in which the game writes the keys that it shares with the tree.
    Game,
    /// The last child of a `PursueGoal` node.
    Planner,
}

const WORDS: [(Part, &str); 13] = [
    (Part::Entry, "enters"),
    (Part::Exit, "leaves"),
    (Part::Transition, "fires"),
    (Part::Timer, "timer"),
    (Part::Choice, "choice"),
    (Part::Outcome, "option"),
    (Part::Tree, "tree of"),
    (Part::Machine, "machine"),
    (Part::Decision, "decision of"),
    (Part::Helper, "part of"),
    (Part::Abort, "abort by"),
    (Part::Game, "game"),
    (Part::Planner, "planner of"),
];

impl Part {
    /// What the node of this name is, and the state or the transition that it is for.
    pub fn of(name: &str) -> Option<(Self, &str)> {
        let rest = name.strip_prefix(HIDDEN)?;
        WORDS.into_iter().find_map(|(part, word)| Some((part, rest.strip_prefix(word)?.strip_prefix(' ')?)))
    }

    pub(in crate::tree) fn name(self, subject: &str) -> String {
        format!("{HIDDEN}{} {subject}", WORDS[self as usize].1)
    }

    pub fn is_of_state(self) -> bool {
        matches!(self, Self::Entry | Self::Exit)
    }

    pub fn is_of_framework(self) -> bool {
        matches!(self, Self::Helper | Self::Abort | Self::Game)
    }

    /// What it did, where a node of a tree would be said to do `words`.
    pub fn describe(self, subject: &str, words: &str) -> String {
        let word = WORDS[self as usize].1;
        match self {
            Self::Entry | Self::Exit | Self::Transition => format!("{word} {subject}"),
            Self::Abort => format!("{subject} aborts"),
            _ => format!("{word} {subject}: {words}"),
        }
    }
}
