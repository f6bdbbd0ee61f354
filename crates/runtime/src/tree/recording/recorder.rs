//! Writes frames into a ring of bytes.

use alloc::vec;
use alloc::vec::Vec;

use super::{END, HALTED, PICKED, WROTE};
use crate::baked::file::{Kind as Contents, Writer};
use crate::ring::Ring;
use crate::tree::leaves::Observation;
use crate::tree::{Agents, Call, Leaves, Status, Tree};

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
        let mut recorder = Self {
            tree: agents.tree().clone(),
            ring: Ring::new(bytes, agents.tree().program().initial.len()),
            agents: vec![None; agents.len()],
            takes_new_agents: false,
            memories: Vec::new(),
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
        writer.bytes(self.ring.whole_frames());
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
        if ring.begin_frame() {
            self.last_agent = 0;
        }
        let is_first = core::mem::replace(&mut track.segment, ring.segment) != ring.segment;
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
        self.ring.push_changes(&mut self.memories[start..], memory.iter().copied());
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
        self.ring.end_frame();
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
