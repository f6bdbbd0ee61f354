//! What the automatic warnings need to know of a node in a tick.

use foreknow_runtime::tree::Status;
use foreknow_runtime::tree::inner::{Event, Remark};

use super::walker::Note;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Observation {
    /// Its parent has ticked it, though a precondition may have answered for it.
    Visited,
    Started,
    Resumed,
    Ran,
    Succeeded,
    Failed,
    Halted,
    Reopened,
    Faulted,
    /// A leaf had no way to keep its contract.
    Unkeepable,
    /// Its [condition](super::conditions) holds at the end of the tick, whether or not that has tested it.
    ConditionHolds,
}

impl Observation {
    /// What a note of the runtime's tick tells, and of which node. A fault may be excused, so that is not among it.
    pub(super) fn of_note(note: &Note<'_>) -> Option<(usize, Self)> {
        match *note {
            Note::Event(node, Event::Started) => Some((node, Self::Started)),
            Note::Event(node, Event::Resumed) => Some((node, Self::Resumed)),
            Note::Event(node, Event::Returned(Status::Running)) => Some((node, Self::Ran)),
            Note::Event(node, Event::Returned(Status::Success)) => Some((node, Self::Succeeded)),
            Note::Event(node, Event::Returned(Status::Failure)) => Some((node, Self::Failed)),
            Note::Event(node, Event::Halted) => Some((node, Self::Halted)),
            Note::Event(node, Event::Noted(Remark::Reopened)) => Some((node, Self::Reopened)),
            Note::Event(node, Event::Blocked(_)) => Some((node, Self::Visited)),
            Note::Unkeepable(node, _) => Some((node, Self::Unkeepable)),
            Note::ConditionHolds(node) => Some((node, Self::ConditionHolds)),
            _ => None,
        }
    }
}
