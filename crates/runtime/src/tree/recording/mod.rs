//! A flight recorder: the latest ticks, kept in a fixed space, and the file that they are saved as.
//!
//! A tick follows from the agent's memory and from what the game answers. So only what the game did is recorded, and the
//! reader makes each tick again to learn what every node did.
//!
//! After the tree, a file holds the frames of a [ring](crate::ring).
//!
//! | Part of a frame | Is |
//! | --- | --- |
//! | Head | 1 + 4 × the gap to the last frame's agent, + 2 for an agent's first in the segment, + 1 for a halt from outside |
//! | Tick | Its number, only in an agent's first frame |
//! | Changes | From the agent's memory after its last frame, or else from a new agent's |
//! | Answers | A byte for each call of a leaf, and then [`END`]. With [`WROTE`], changes follow, from the memory as it last was |

mod events;
mod recorder;
mod replay;

use alloc::vec::Vec;

pub use recorder::Recorder;

use super::{Event, Fault, Tree};
use crate::LoadError;
use crate::baked::file::{Kind as Contents, Reader};

// An answer below these is the number of a status.
const HALTED: u8 = 4;
/// A random selector was told which child to try, or a timer how long to be. The node and the answer follow.
const PICKED: u8 = 5;
const END: u8 = 6;
const WROTE: u8 = 8;

/// One recorded tick.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub struct Frame {
    pub agent: usize,
    /// From 1. A halt from outside has the number of the tick before it.
    pub tick: u32,
    pub is_tick: bool,
    /// Before the tick.
    pub memory: Vec<u64>,
    pub events: Vec<(usize, Result<Event, Fault>)>,
}

/// Is told of each frame's agent, and whether it is a tick. Says whether that agent's frames are wanted.
type Filter<'a> = dyn FnMut(usize, bool) -> bool + 'a;

/// Whether a baked file that starts with these bytes says that it is a recording.
pub fn is_recording(head: &[u8]) -> bool {
    [Contents::TreeRecording, Contents::TreeEventRecording].iter().any(|&kind| head.get(12) == Some(&(kind as u8)))
}

/// Reads what [`Recorder::to_bytes`] wrote.
pub fn read_recording(bytes: &[u8]) -> Result<(Tree, Vec<Frame>), LoadError> {
    read_recording_where(bytes, &mut |_, _| true)
}

/// The same for some agents. The frames of a large recording take a hundred times its size.
pub fn read_recording_where(bytes: &[u8], keeps: &mut Filter<'_>) -> Result<(Tree, Vec<Frame>), LoadError> {
    let lists_events = bytes.get(12) == Some(&(Contents::TreeEventRecording as u8));
    let mut reader =
        Reader::open(bytes, if lists_events { Contents::TreeEventRecording } else { Contents::TreeRecording })?;
    let tree = Tree::read(&mut reader)?;
    let read = if lists_events { events::read } else { replay::read };
    let frames = read(&tree, reader.rest(), keeps).ok_or(LoadError::Damaged)?;
    Ok((tree, frames))
}
