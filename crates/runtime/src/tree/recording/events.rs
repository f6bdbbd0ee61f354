//! Reads the first format of a recording, which lists every event.
//!
//! A frame is in 32-bit words: its length, the agent, the tick, whether it was a tick or a halt from outside, the agent's
//! memory before it, and two words for each event.

use alloc::vec::Vec;

use super::{Filter, Frame};
use crate::tree::{Event, Fault, Hook, Key, Remark, Status, Tree};

const HEAD: usize = 4;

pub(super) fn read(tree: &Tree, body: &[u8], keeps: &mut Filter<'_>) -> Option<Vec<Frame>> {
    let (words, []) = body.as_chunks::<4>() else { return None };
    let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    let mut left = &words[..];
    let mut frames = Vec::new();
    while !left.is_empty() {
        let frame = read_frame(tree, &mut left)?;
        if keeps(frame.agent, frame.is_tick) {
            frames.push(frame);
        }
    }
    Some(frames)
}

/// Takes one frame off the front of `words`.
fn read_frame(tree: &Tree, words: &mut &[u32]) -> Option<Frame> {
    let length = *words.first()? as usize;
    let (&[_, agent, tick, is_tick], body) = words.split_off(..length)?.split_first_chunk::<HEAD>()?;
    let (halves, codes) = body.split_at_checked(2 * tree.program().initial.len())?;
    let memory = halves.as_chunks().0.iter().map(|&[low, high]| u64::from(low) | u64::from(high) << 32).collect();
    let mut events = Vec::new();
    for &[node, code] in codes.as_chunks().0 {
        if node as usize >= tree.node_count() {
            return None;
        }
        events.push((node as usize, decode(code)?));
    }
    Some(Frame { agent: agent as usize, tick, is_tick: is_tick == 1, memory, events })
}

fn decode(code: u32) -> Option<Result<Event, Fault>> {
    let detail = code >> 8;
    Some(match code & 0xff {
        0 => Ok(Event::Started),
        1 => Ok(Event::Resumed),
        2 => Ok(Event::Returned(*Status::ALL.get(detail as usize)?)),
        3 => Ok(Event::Halted),
        4 => Ok(Event::Blocked(Hook::numbered(detail)?)),
        5 => Ok(Event::Noted(Remark::numbered(detail)?)),
        6 => Err(Fault::Unset(Key::numbered(detail))),
        7 => Err(Fault::WrongType(Key::numbered(detail))),
        8 => Err(Fault::OutOfRange(Key::numbered(detail))),
        9 => Err(Fault::NoRoom),
        10 => Err(Fault::SkippedCondition),
        11 => Err(Fault::BadOperand),
        12 => Err(Fault::Endless),
        13 => Err(Fault::Unforeseen(Key::numbered(detail))),
        _ => return None,
    })
}
