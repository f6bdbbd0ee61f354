//! Reads frames, and makes their ticks again.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::{END, Filter, Frame, HALTED, PICKED, WROTE};
use crate::ring::{Changes, Parser, apply};
use crate::tree::leaves::{Live, Observation};
use crate::tree::pursuit::Planners;
use crate::tree::{Call, Event, Fault, Leaves, Program, Status, Tree};

enum Answer {
    /// A leaf's status, or else its halt, and what it wrote.
    Call(Option<Status>, Option<Changes>),
    Pick {
        node: usize,
        place: usize,
    },
}

impl Parser<'_> {
    fn answers(&mut self) -> Option<Vec<Answer>> {
        let mut answers = Vec::new();
        loop {
            answers.push(match self.byte()? {
                END => return Some(answers),
                PICKED => Answer::Pick { node: self.number()? as usize, place: self.number()? as usize },
                byte if byte & !WROTE <= HALTED => {
                    let changes = if byte & WROTE == 0 { None } else { Some(self.changes()?) };
                    Answer::Call(Status::ALL.get(usize::from(byte & !WROTE)).copied(), changes)
                }
                _ => return None,
            });
        }
    }
}

/// Stands in for the game in one tick.
struct Player<'a> {
    answers: &'a [Answer],
    /// The memory as the recorder last knew it.
    known: Vec<u64>,
    entry_bits: &'a [u64],
    events: Vec<(usize, Result<Event, Fault>)>,
    /// Whether the tick has asked for anything but the next answer.
    has_strayed: bool,
}

impl Player<'_> {
    fn answer(&mut self, call: &mut Call<'_>) -> Option<Status> {
        let Some(Answer::Call(status, changes)) = self.answers.split_off_first() else {
            self.has_strayed = true;
            return None;
        };
        if let Some(changes) = changes {
            apply(changes, &mut self.known);
            // In the middle of a tick the bytecode and the interpreter agree on the entries, but not on the nodes' bits.
            for ((word, known), mask) in call.words.iter_mut().zip(&self.known).zip(self.entry_bits) {
                *word = *word & !mask | known & mask;
            }
        }
        *status
    }
}

impl Leaves for Player<'_> {
    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        let status = self.answer(call);
        self.has_strayed |= status.is_none();
        status.unwrap_or(Status::Running)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.has_strayed |= self.answer(call).is_some();
    }

    fn observes_nodes(&self) -> bool {
        true
    }

    fn observe(&mut self, _: usize, _: &[u64], observation: Observation) {
        match observation {
            Observation::Event(node, event) => self.events.push((node, Ok(event))),
            Observation::Fault(node, fault) => self.events.push((node, Err(fault))),
            _ => {}
        }
    }

    fn pick(&mut self, asking: usize) -> Option<usize> {
        let (&Answer::Pick { node, place }, rest) = self.answers.split_first()? else { return None };
        if node != asking {
            return None;
        }
        self.answers = rest;
        Some(place)
    }
}

/// The bits of a memory that a write to an entry can change.
fn entry_bits(program: &Program) -> Vec<u64> {
    let mut bits = vec![0; program.initial.len()];
    for cell in &program.cells {
        bits[cell.data.clone()].fill(u64::MAX);
        for field in cell.watchers.iter().chain([&cell.code, &cell.entry_type]) {
            field.set(&mut bits, u32::MAX);
        }
    }
    bits
}

pub(super) fn read(tree: &Tree, body: &[u8], keeps: &mut Filter<'_>) -> Option<Vec<Frame>> {
    let program = tree.program();
    let mut parser = Parser::new(body, program.initial.len());
    // Of the agents that are wanted: the number of the last tick, and the memory after it.
    let mut agents: BTreeMap<u32, (u32, Vec<u64>)> = BTreeMap::new();
    let entry_bits = entry_bits(program);
    let mut planners = Planners::new(&program.plan, 0);
    let mut agent = 0_u32;
    let mut frames = Vec::new();
    while !parser.rest.is_empty() {
        let Some(head) = parser.number()?.checked_sub(1) else {
            parser.begin_segment();
            agent = 0;
            continue;
        };
        agent = agent.wrapping_add((head / 4) as u32);
        let is_tick = head & 1 == 0;
        let first_tick = if head & 2 == 0 { None } else { Some(parser.number()? as u32) };
        let changes = parser.changes()?;
        let answers = parser.answers()?;
        if !keeps(agent as usize, is_tick) {
            continue;
        }

        let (tick, mut memory) = match first_tick {
            Some(tick) => (tick, program.initial.clone()),
            None => agents.remove(&agent).map(|(tick, memory)| (tick.wrapping_add(is_tick.into()), memory))?,
        };
        apply(&changes, &mut memory);
        let before = memory.clone();
        let mut player = Player {
            answers: &answers,
            known: memory.clone(),
            entry_bits: &entry_bits,
            events: Vec::new(),
            has_strayed: false,
        };
        let live = &mut Live::<dyn Leaves>::new(program, &mut memory, agent as usize, &mut player);
        live.planners = Some(&mut planners);
        if is_tick {
            program.step(live);
        } else {
            program.reset(live, 0);
        }
        if player.has_strayed || !player.answers.is_empty() {
            return None;
        }
        frames.push(Frame { agent: agent as usize, tick, is_tick, memory: before, events: player.events });
        agents.insert(agent, (tick, memory));
    }
    Some(frames)
}
