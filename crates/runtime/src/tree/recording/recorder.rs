//! Writes frames into a ring of bytes.

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

use super::{END, HALTED, PICKED, WROTE};
use crate::baked::file::{Kind as Contents, Writer};
use crate::tree::leaves::Observation;
use crate::tree::{Agents, Call, Leaves, Status, Tree};

/// The space is given up in about so many parts. In each, an agent's first frame holds all its memory.
const SEGMENTS: usize = 16;

/// Keeps the latest ticks, for `foreknow why` to explain.
#[derive(Clone, Debug)]
pub struct Recorder {
    tree: Tree,
    ring: Ring,
    /// By agent. `None` for one that is not recorded.
    agents: Vec<Option<Track>>,
    /// Whether an agent that is added later is recorded.
    takes_new_agents: bool,
    /// For each agent that is recorded, its memory as a reader will know it.
    memories: Vec<u64>,
    /// For each word of a memory, the bits that its last change flipped.
    flips: Vec<u64>,
    /// Counts the segments that have been begun.
    segment: u64,
    last_agent: usize,
    /// Where in `memories` the agent of the frame in hand is.
    open: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Track {
    /// Where its memory starts in `memories`.
    start: usize,
    ticks: u32,
    /// The segment of its last frame.
    segment: u64,
}

#[derive(Clone, Debug)]
struct Ring {
    bytes: VecDeque<u8>,
    room: usize,
    /// The lengths of the whole segments, oldest first.
    lengths: VecDeque<usize>,
    /// The bytes after those, and how many of them are whole frames.
    current: usize,
    whole: usize,
    /// Whether the frame in hand has not fitted.
    has_overflowed: bool,
}

impl Ring {
    #[inline]
    fn push(&mut self, byte: u8) {
        if self.bytes.len() == self.room {
            let Some(oldest) = self.lengths.pop_front() else {
                self.has_overflowed = true;
                return;
            };
            self.bytes.drain(..oldest);
        }
        self.bytes.push_back(byte);
        self.current += 1;
    }

    fn push_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    /// Drops a frame that was left unfinished, and ends the segment.
    fn close_segment(&mut self) {
        self.bytes.truncate(self.bytes.len() - (self.current - self.whole));
        // The list has no room to grow in a tick, so short segments are joined.
        let is_full = self.lengths.len() == self.lengths.capacity();
        match self.lengths.back_mut() {
            Some(last) if is_full => *last += self.whole,
            _ if self.whole > 0 => self.lengths.push_back(self.whole),
            _ => {}
        }
        self.current = 0;
        self.whole = 0;
        self.has_overflowed = false;
    }
}

impl Recorder {
    /// A recorder that keeps `bytes` of ticks, and drops the oldest to stay within that. It also holds a copy of the
    /// memory of each agent that it records.
    ///
    /// Make a new one after a reload. It allocates in a tick only for an agent that was added since it was made.
    pub fn new(agents: &Agents, bytes: usize) -> Self {
        Self { takes_new_agents: true, ..Self::of_agents(agents, 0..agents.len(), bytes) }
    }

    /// The same for the `chosen` agents. The ticks of any other pass through it, and take no space.
    pub fn of_agents(agents: &Agents, chosen: impl IntoIterator<Item = usize>, bytes: usize) -> Self {
        let ring = Ring {
            bytes: VecDeque::with_capacity(bytes),
            room: bytes,
            lengths: VecDeque::with_capacity(2 * SEGMENTS),
            current: 0,
            whole: 0,
            has_overflowed: false,
        };
        let mut recorder = Self {
            tree: agents.tree().clone(),
            ring,
            agents: vec![None; agents.len()],
            takes_new_agents: false,
            memories: Vec::new(),
            flips: vec![0; agents.tree().program().initial.len()],
            segment: 0,
            last_agent: 0,
            open: None,
        };
        for agent in chosen.into_iter().filter(|&agent| agent < agents.len()) {
            recorder.choose(agent);
        }
        recorder
    }

    fn choose(&mut self, agent: usize) {
        self.agents.resize(self.agents.len().max(agent + 1), None);
        if self.agents[agent].is_none() {
            self.agents[agent] = Some(Track { start: self.memories.len(), ticks: 0, segment: 0 });
            self.memories.extend(&self.tree.program().initial);
        }
    }

    /// `leaves`, recorded. Pass the result to the ticks.
    pub fn record<'a, L: Leaves + ?Sized>(&'a mut self, leaves: &'a mut L) -> impl Leaves + 'a {
        Recorded { recorder: self, leaves }
    }

    /// The recording as a file. It holds the tree too.
    pub fn to_bytes(&self) -> Vec<u8> {
        let plan = &self.tree.program().plan;
        let mut writer = Writer::of_version(Contents::TreeRecording, plan.version());
        plan.write(&mut writer);
        let Ring { bytes, current, whole, .. } = &self.ring;
        writer.bytes(bytes.range(..bytes.len() - (current - whole)).copied());
        writer.finish()
    }

    fn begin(&mut self, agent: usize, memory: &[u64], is_tick: bool, fingerprint: u64) {
        self.open = None;
        if self.takes_new_agents && self.agents.get(agent).is_none_or(Option::is_none) {
            self.choose(agent);
        }
        // Another tree's ticks could not be made again.
        let Some(Some(track)) = self.agents.get_mut(agent).filter(|_| fingerprint == self.tree.fingerprint()) else {
            return;
        };
        let ring = &mut self.ring;
        // What follows a frame that was lost cannot be told as a change from it.
        if ring.current == 0
            || ring.current != ring.whole
            || ring.has_overflowed
            || ring.current >= ring.room / SEGMENTS
        {
            ring.close_segment();
            ring.push(0);
            self.segment += 1;
            self.last_agent = 0;
            self.flips.fill(0);
        }
        let is_first = core::mem::replace(&mut track.segment, self.segment) != self.segment;
        track.ticks = track.ticks.wrapping_add(is_tick.into());
        let gap = (agent as u32).wrapping_sub(core::mem::replace(&mut self.last_agent, agent) as u32);
        ring.push_number(1 + 4 * u64::from(gap) + 2 * u64::from(is_first) + u64::from(!is_tick));
        if is_first {
            ring.push_number(track.ticks.into());
            self.memories[track.start..][..memory.len()].copy_from_slice(&self.tree.program().initial);
        }
        let start = track.start;
        self.open = Some(start);
        self.push_changes(start, memory);
    }

    fn push_changes(&mut self, start: usize, memory: &[u64]) {
        let mut next = 0;
        for (index, (known, &word)) in self.memories[start..].iter_mut().zip(memory).enumerate() {
            let flipped = core::mem::replace(known, word) ^ word;
            if flipped == 0 {
                continue;
            }
            let is_as_before = core::mem::replace(&mut self.flips[index], flipped) == flipped;
            self.ring.push_number(2 * (index + 1 - next) as u64 + u64::from(is_as_before));
            next = index + 1;
            if !is_as_before {
                let bytes = flipped.to_le_bytes();
                self.ring.push(bytes.iter().rev().fold(0, |mask, &byte| mask << 1 | u8::from(byte != 0)));
                for byte in bytes.into_iter().filter(|&byte| byte != 0) {
                    self.ring.push(byte);
                }
            }
        }
        self.ring.push(0);
    }

    fn answer(&mut self, call: &Call<'_>, answer: u8) {
        let Some(start) = self.open else { return };
        self.ring.push(if call.has_written { answer | WROTE } else { answer });
        if call.has_written {
            self.push_changes(start, call.words);
        }
    }

    fn end(&mut self, memory: &[u64]) {
        let Some(start) = self.open.take() else { return };
        self.memories[start..][..memory.len()].copy_from_slice(memory);
        self.ring.push(END);
        if !self.ring.has_overflowed {
            self.ring.whole = self.ring.current;
        }
    }
}

struct Recorded<'a, L: ?Sized> {
    recorder: &'a mut Recorder,
    leaves: &'a mut L,
}

impl<L: Leaves + ?Sized> Leaves for Recorded<'_, L> {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        let status = self.leaves.start(call);
        self.recorder.answer(call, status as u8);
        status
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        let status = self.leaves.tick(call);
        self.recorder.answer(call, status as u8);
        status
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.leaves.halt(call);
        self.recorder.answer(call, HALTED);
    }

    #[inline]
    fn observes_nodes(&self) -> bool {
        self.leaves.observes_nodes()
    }

    #[inline]
    fn observe(&mut self, agent: usize, words: &[u64], observation: Observation) {
        match observation {
            Observation::Begins { tick, fingerprint } => self.recorder.begin(agent, words, tick, fingerprint),
            Observation::Ends => self.recorder.end(words),
            _ => {}
        }
        self.leaves.observe(agent, words, observation);
    }

    fn pick(&mut self, node: usize) -> Option<usize> {
        let place = self.leaves.pick(node)?;
        if self.recorder.open.is_some() {
            self.recorder.ring.push(PICKED);
            self.recorder.ring.push_number(node as u64);
            self.recorder.ring.push_number(place as u64);
        }
        Some(place)
    }
}
