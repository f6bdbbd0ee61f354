//! A flight recorder for machines: the latest steps, kept in a fixed space, and the file that they are saved as.
//!
//! Only what the game set and what the RNG drew is recorded, and the reader makes each step again. After the baked
//! machine, a file holds the frames of a [ring](crate::ring).
//!
//! | Part of a frame | Is |
//! | --- | --- |
//! | Head | 1 + 4 × the agent's number, + 2 for its first frame in the segment, + 1 if it has not started |
//! | Tick | Its number, only in an agent's first frame |
//! | Changes | To the slots, from those after the agent's last frame, or else from all zeros |
//! | Draws | A 0 or a 1 for each, and then [`END`] |

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::agent::Observer;
use super::regions::Stage;
use super::{Agent, Command, Machine};
use crate::LoadError;
use crate::baked::file::{Kind, Reader, Writer};
use crate::ring::{Parser, Ring};

const END: u8 = 2;

/// Keeps the latest steps of some agents, for `foreknow why` to explain.
#[derive(Clone, Debug)]
pub struct Recorder {
    machine: Machine,
    ring: Ring,
    tracks: BTreeMap<u32, Track>,
}

#[derive(Clone, Debug)]
struct Track {
    /// The bits of its slots, as a reader will know them.
    known: Vec<u64>,
    ticks: u32,
    /// The segment of its last frame.
    segment: u64,
}

impl Recorder {
    /// A recorder that keeps `bytes` of steps, and drops the oldest to stay within that. Make a new one after a reload.
    pub fn new(machine: &Machine, bytes: usize) -> Self {
        Self { machine: machine.clone(), ring: Ring::new(bytes, machine.chart().slots.len()), tracks: BTreeMap::new() }
    }

    /// [`Agent::step`], recorded under the game's own `number` for that agent. Step the others as usual.
    ///
    /// It allocates only when it first meets a number. An agent of another machine is stepped, and not recorded.
    pub fn step(&mut self, number: u32, agent: &mut Agent, mut act: impl FnMut(Command)) {
        self.step_observed(number, agent, &mut act);
    }

    #[doc(hidden)]
    pub fn step_observed(&mut self, number: u32, agent: &mut Agent, observer: &mut dyn Observer) {
        if agent.machine.checksum != self.machine.checksum {
            agent.step_observed(observer);
            return;
        }
        let ring = &mut self.ring;
        let new_track = || Track { known: vec![0; agent.slots.len()], ticks: 0, segment: 0 };
        let track = self.tracks.entry(number).or_insert_with(new_track);
        ring.begin_frame();
        let is_first = core::mem::replace(&mut track.segment, ring.segment) != ring.segment;
        track.ticks = track.ticks.wrapping_add(1);
        ring.push_number(1 + 4 * u64::from(number) + 2 * u64::from(is_first) + u64::from(!agent.has_started));
        if is_first {
            ring.push_number(track.ticks.into());
            track.known.fill(0);
        }
        ring.push_changes(&mut track.known, agent.slots.iter().map(|slot| slot.to_bits()));
        agent.step_observed(&mut Recorded { ring, observer } as &mut dyn Observer);
        for (known, slot) in track.known.iter_mut().zip(&agent.slots) {
            *known = slot.to_bits();
        }
        ring.push(END);
        ring.end_frame();
    }

    /// The recording as a file. It holds the machine too.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(Kind::MachineRecording);
        let baked = self.machine.chart().to_bytes();
        writer.count(baked.len());
        writer.bytes(baked.into_iter().chain(self.ring.whole_frames()));
        writer.finish()
    }
}

struct Recorded<'a> {
    ring: &'a mut Ring,
    observer: &'a mut dyn Observer,
}

impl Observer for Recorded<'_> {
    fn command(&mut self, command: Command) {
        self.observer.command(command);
    }

    fn draws(&mut self, drawn: bool) -> bool {
        let outcome = self.observer.draws(drawn);
        self.ring.push(outcome.into());
        outcome
    }

    fn passes(&mut self, stage: Stage, slots: &[f64]) {
        self.observer.passes(stage, slots);
    }

    fn begins(&mut self) {
        self.observer.begins();
    }

    fn ends(&mut self, slots: &[f64]) {
        self.observer.ends(slots);
    }
}

/// One step of an agent.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub struct Frame {
    pub agent: usize,
    /// From 1.
    pub tick: u32,
    /// The way into the initial states, if this step started the agent.
    pub start: Vec<Stage>,
    pub stages: Vec<Stage>,
    /// The slots as the guards saw them, and at the end.
    pub guarded: Vec<f64>,
    pub after: Vec<f64>,
}

/// Fills in a [`Frame`], and has the draws fall as it is told.
#[derive(Debug)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub struct Tracer<Draws> {
    pub frame: Frame,
    /// Once these have run out, the RNG decides.
    pub draws: Draws,
}

impl<Draws: Iterator<Item = bool>> Observer for Tracer<Draws> {
    fn command(&mut self, _: Command) {}

    fn draws(&mut self, drawn: bool) -> bool {
        self.draws.next().unwrap_or(drawn)
    }

    fn passes(&mut self, stage: Stage, slots: &[f64]) {
        if self.frame.stages.is_empty() {
            self.frame.guarded = slots.to_vec();
        }
        self.frame.stages.push(stage);
    }

    fn begins(&mut self) {
        self.frame.start = core::mem::take(&mut self.frame.stages);
    }

    fn ends(&mut self, slots: &[f64]) {
        self.frame.after = slots.to_vec();
        if self.frame.stages.is_empty() {
            self.frame.guarded = slots.to_vec();
        }
    }
}

/// Reads what [`Recorder::to_bytes`] wrote. `keeps` is told of each frame's agent, and says whether it is wanted.
///
/// # Errors
/// If the bytes are not a whole recording of a machine.
pub fn read_recording(bytes: &[u8], keeps: &mut dyn FnMut(usize) -> bool) -> Result<(Machine, Vec<Frame>), LoadError> {
    let mut reader = Reader::open(bytes, Kind::MachineRecording)?;
    let length = reader.word()? as usize;
    let (baked, body) = reader.rest().split_at_checked(length).ok_or(LoadError::Damaged)?;
    let machine = Machine::from_bytes(baked).or(Err(LoadError::Damaged))?;
    let frames = replay(&machine, body, keeps).ok_or(LoadError::Damaged)?;
    Ok((machine, frames))
}

fn replay(machine: &Machine, body: &[u8], keeps: &mut dyn FnMut(usize) -> bool) -> Option<Vec<Frame>> {
    let declared = &machine.chart().slots;
    let mut parser = Parser::new(body, declared.len());
    let mut agent = machine.agent(&[], 0);
    // Of the agents that are wanted: the number of the last tick, and the slots after it.
    let mut known: BTreeMap<usize, (u32, Vec<u64>)> = BTreeMap::new();
    let mut frames = Vec::new();
    while !parser.rest.is_empty() {
        let Some(head) = parser.number()?.checked_sub(1) else {
            parser.begin_segment();
            continue;
        };
        let number = usize::try_from(head / 4).ok()?;
        let first_tick = if head & 2 == 0 { None } else { Some(parser.number()? as u32) };
        let changes = parser.changes()?;
        let draws = parser.rest.split_off(..parser.rest.iter().position(|&byte| byte == END)?)?;
        parser.byte()?;
        if !keeps(number) {
            continue;
        }

        let (tick, mut bits) = match first_tick {
            Some(tick) => (tick, vec![0; declared.len()]),
            None => known.remove(&number).map(|(tick, bits)| (tick.wrapping_add(1), bits))?,
        };
        crate::ring::apply(&changes, &mut bits);
        for ((held, bits), slot) in agent.slots.iter_mut().zip(bits).zip(declared) {
            *held = Some(f64::from_bits(bits)).filter(|&value| slot.fit(value) == value)?;
        }
        agent.has_started = head & 1 == 0;
        let frame = Frame { agent: number, tick, ..Frame::default() };
        let mut tracer = Tracer { frame, draws: draws.iter().map(|&draw| draw == 1) };
        agent.step_observed(&mut tracer);
        known.insert(number, (tick, agent.slots.iter().map(|slot| slot.to_bits()).collect()));
        frames.push(tracer.frame);
    }
    Some(frames)
}
