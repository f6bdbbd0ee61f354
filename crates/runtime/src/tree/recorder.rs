//! A flight recorder: the latest ticks, kept in a fixed space, and the file that they are saved as.
//!
//! A frame is one tick of one agent, in 32-bit words: the frame's length, the agent, the tick, whether it was a tick
//! or a halt from outside, the agent's memory before it, and two words for each event.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::leaves::Observation;
use super::{Agents, Call, Event, Fault, Hook, Key, Leaves, Remark, Status, Tree};
use crate::LoadError;
use crate::baked::file::{Kind as Contents, Reader, Writer, require};

const HEAD: usize = 4;

/// Keeps the latest ticks, for `foreknow why` to explain.
#[derive(Clone, Debug)]
pub struct Recorder {
    tree: Tree,
    words: VecDeque<u32>,
    room: usize,
    /// The length of the frame being written, unless it did not fit.
    open: Option<usize>,
    /// The ticks seen of each agent.
    ticks: Vec<u32>,
}

impl Recorder {
    /// A recorder that takes `bytes` of memory, and drops the oldest ticks to stay within it.
    ///
    /// Make a new one after a reload. It allocates in a tick only for an agent that was added since it was made.
    pub fn new(agents: &Agents, bytes: usize) -> Self {
        let room = bytes / 4;
        let ticks = alloc::vec![0; agents.len()];
        Self { tree: agents.tree().clone(), words: VecDeque::with_capacity(room), room, open: None, ticks }
    }

    /// `leaves`, recorded. Pass the result to the ticks of the agents that are of interest.
    pub fn record<'a, L: Leaves + ?Sized>(&'a mut self, leaves: &'a mut L) -> impl Leaves + 'a {
        Recorded { recorder: self, leaves }
    }

    /// The recording as a file. It holds the tree too.
    pub fn to_bytes(&self) -> Vec<u8> {
        let plan = &self.tree.program().plan;
        let mut writer = Writer::of_version(Contents::TreeRecording, plan.version());
        plan.write(&mut writer);
        for &word in self.words.range(..self.words.len() - self.open.unwrap_or(0)) {
            writer.word(word);
        }
        writer.finish()
    }

    fn push(&mut self, word: u32) {
        let Some(open) = self.open else { return };
        if self.words.len() == self.room {
            // The oldest frame makes room. If this frame fills the whole buffer by itself, it is dropped.
            let oldest = if open == self.room { open } else { self.words[0] as usize };
            self.words.drain(..oldest);
            if open == self.room {
                self.open = None;
                return;
            }
        }
        self.words.push_back(word);
        self.open = Some(open + 1);
    }

    fn observe(&mut self, agent: usize, memory: &[u64], observation: Observation) {
        let (node, code) = match observation {
            Observation::Begins { tick } => {
                self.words.truncate(self.words.len() - self.open.unwrap_or(0));
                self.ticks.resize(self.ticks.len().max(agent + 1), 0);
                self.ticks[agent] = self.ticks[agent].wrapping_add(tick.into());
                self.open = (memory.len() == self.tree.program().initial.len()).then_some(0);
                let halves = memory.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
                let head: [u32; HEAD] = [0, agent as u32, self.ticks[agent], tick.into()];
                for word in head.into_iter().chain(halves) {
                    self.push(word);
                }
                return;
            }
            Observation::Ends => {
                if let Some(length) = self.open.take() {
                    let start = self.words.len() - length;
                    self.words[start] = length as u32;
                }
                return;
            }
            Observation::BrokenPromise(_) => return,
            Observation::Event(node, event) => (node, encode(Ok(event))),
            Observation::Fault(node, fault) => (node, encode(Err(fault))),
        };
        self.push(node as u32);
        self.push(code);
    }
}

fn encode(event: Result<Event, Fault>) -> u32 {
    let (tag, detail) = match event {
        Ok(Event::Started) => (0, 0),
        Ok(Event::Resumed) => (1, 0),
        Ok(Event::Returned(status)) => (2, status as u32),
        Ok(Event::Halted) => (3, 0),
        Ok(Event::Blocked(hook)) => (4, hook as u32),
        Ok(Event::Noted(remark)) => (5, remark as u32),
        Err(Fault::Unset(key)) => (6, key.index),
        Err(Fault::WrongType(key)) => (7, key.index),
        Err(Fault::OutOfRange(key)) => (8, key.index),
        Err(Fault::NoRoom) => (9, 0),
        Err(Fault::SkippedCondition) => (10, 0),
        Err(Fault::BadOperand | Fault::NotFound) => (11, 0),
        Err(Fault::Endless) => (12, 0),
        Err(Fault::Unforeseen(key)) => (13, key.index),
    };
    detail << 8 | tag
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

struct Recorded<'a, L: ?Sized> {
    recorder: &'a mut Recorder,
    leaves: &'a mut L,
}

impl<L: Leaves + ?Sized> Leaves for Recorded<'_, L> {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.leaves.start(call)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.leaves.tick(call)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.leaves.halt(call);
    }

    fn observes_nodes(&self) -> bool {
        true
    }

    fn observe(&mut self, agent: usize, words: &[u64], observation: Observation) {
        self.recorder.observe(agent, words, observation);
        self.leaves.observe(agent, words, observation);
    }

    fn pick(&mut self, node: usize) -> Option<usize> {
        self.leaves.pick(node)
    }
}

/// One recorded tick.
#[derive(Clone, Debug)]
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

/// Whether a baked file that starts with these bytes says that it is a recording.
pub fn is_recording(head: &[u8]) -> bool {
    head.get(12) == Some(&(Contents::TreeRecording as u8))
}

/// Reads what [`Recorder::to_bytes`] wrote.
pub fn read_recording(bytes: &[u8]) -> Result<(Tree, Vec<Frame>), LoadError> {
    let mut reader = Reader::open(bytes, Contents::TreeRecording)?;
    let tree = Tree::read(&mut reader)?;
    let (words, rest) = reader.rest().as_chunks::<4>();
    require(rest.is_empty())?;
    let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    let mut left = &words[..];
    let mut frames = Vec::new();
    while !left.is_empty() {
        frames.push(read_frame(&tree, &mut left).ok_or(LoadError::Damaged)?);
    }
    Ok((tree, frames))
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
