//! The body of a baked machine: the fields of a [`Chart`], in order. A number that may be absent is stored plus one.
//! Version 2 goes on with what statecharts, scores and real time add.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use super::chart::{Chart, Clock, Code, Effect, History, LEAF, Layout, ROOT, Slot, State, Transition, Wait};
use crate::baked::file::{Kind, Reader, Writer};
use crate::{LoadError, Operation};

const CONSTANT: u32 = u32::MAX;
const SLOT: u32 = u32::MAX - 1;

type Read<T> = Result<T, LoadError>;

fn plus_one(number: Option<usize>) -> u32 {
    number.map_or(0, |number| number as u32 + 1)
}

fn write_effect(writer: &mut Writer, effect: &Effect) {
    writer.words(&match *effect {
        Effect::Command(command) => [0, command as u32],
        Effect::Set { slot, value } => [plus_one(Some(slot)), value as u32],
    });
}

fn index(reader: &mut Reader<'_>) -> Read<usize> {
    Ok(reader.word()? as usize)
}

fn optional(reader: &mut Reader<'_>) -> Read<Option<usize>> {
    Ok(index(reader)?.checked_sub(1))
}

fn number(reader: &mut Reader<'_>) -> Read<f64> {
    reader.long().map(f64::from_bits)
}

fn name(reader: &mut Reader<'_>) -> Read<String> {
    Ok(reader.text()?.to_owned())
}

fn effect(reader: &mut Reader<'_>) -> Read<Effect> {
    let slot = optional(reader)?;
    let value = index(reader)?;
    Ok(slot.map_or(Effect::Command(value), |slot| Effect::Set { slot, value }))
}

fn code(reader: &mut Reader<'_>) -> Read<Code> {
    Ok(match reader.word()? {
        CONSTANT => Code::Constant(number(reader)?),
        SLOT => Code::Slot(reader.word()?),
        code => {
            let operation = Operation::of_code(code).ok_or(LoadError::Damaged)?;
            Code::Apply { operation, count: reader.word()?, end: reader.word()? }
        }
    })
}

impl Chart {
    /// The earliest version of the format that can hold it.
    pub fn version(&self) -> u32 {
        let is_new = self.layout.controls > 0
            || self.transitions.iter().any(|transition| transition.score.is_some())
            || self.states.iter().any(|state| state.hysteresis != 0.0);
        if is_new { 2 } else { 1 }
    }

    /// The baked file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::of_version(Kind::Machine, self.version());
        let Layout { timers, variables, facts, events, attributes, .. } = self.layout;
        writer.words(&[timers, variables, facts, events, attributes].map(|count| count as u32));
        writer.list(&self.slots, |writer, slot| {
            writer.text(&slot.name);
            for number in [slot.min, slot.max, slot.start] {
                writer.long(number.to_bits());
            }
            writer.words(&[slot.is_whole.into(), slot.is_upper_end.into()]);
            writer.list(&slot.members, |writer, member| writer.text(member));
        });
        writer.list(&self.code, |writer, code| match *code {
            Code::Constant(value) => {
                writer.word(CONSTANT);
                writer.long(value.to_bits());
            }
            Code::Slot(slot) => writer.words(&[SLOT, slot]),
            Code::Apply { operation, count, end } => writer.words(&[operation as u32, count, end]),
        });
        writer.list(&self.states, |writer, state| {
            writer.text(&state.name);
            writer.words(&[state.parent as u32, plus_one(state.initial), state.longest]);
            writer.list(&state.enter, write_effect);
            writer.list(&state.exit, write_effect);
        });
        writer.list(&self.transitions, |writer, each| {
            writer.words(&[each.source as u32, plus_one(each.target), each.priority as u32]);
            writer.words(&[each.guard as u32, plus_one(each.weight)]);
            writer.list(&each.effects, write_effect);
        });
        writer.list(&self.commands, |writer, command| writer.text(command));
        writer.list(&self.relations, |writer, (name, condition)| {
            writer.text(name);
            writer.count(*condition);
        });
        writer.list(&self.npcs, |writer, (name, attributes)| {
            writer.text(name);
            writer.list(attributes, |writer, value| writer.long(value.to_bits()));
        });
        if self.version() >= 2 {
            self.write_statechart(&mut writer);
        }
        writer.finish()
    }

    fn write_statechart(&self, writer: &mut Writer) {
        writer.count(self.layout.controls);
        writer.words(&[self.clock.map(|clock| clock.dt), self.clock.map(|clock| clock.carried)].map(plus_one));
        for state in &self.states {
            writer.words(&[state.timer as u32, state.is_parallel.into(), plus_one(state.region)]);
            writer.words(&[state.history as u32, plus_one(state.last_child)]);
            writer.long(state.hysteresis.to_bits());
            writer.list(&state.waits, |writer, wait| {
                writer.text(&wait.name);
                writer.words(&[
                    wait.slot as u32,
                    plus_one(wait.event),
                    wait.least,
                    wait.most,
                    wait.is_real_time.into(),
                ]);
            });
        }
        for transition in &self.transitions {
            writer.words(&[transition.score, transition.delay].map(plus_one));
        }
    }

    fn read_statechart(&mut self, reader: &mut Reader<'_>) -> Read<()> {
        self.layout.controls = index(reader)?;
        self.clock = optional(reader)?.zip(optional(reader)?).map(|(dt, carried)| Clock { dt, carried });
        for state in &mut self.states {
            state.timer = index(reader)?;
            state.is_parallel = reader.word()? != 0;
            state.region = optional(reader)?;
            let histories = [History::None, History::Shallow, History::Deep];
            state.history = *histories.get(index(reader)?).ok_or(LoadError::Damaged)?;
            state.last_child = optional(reader)?;
            state.hysteresis = number(reader)?;
            state.waits = reader.list(|reader| {
                Ok(Wait {
                    name: name(reader)?,
                    slot: index(reader)?,
                    event: optional(reader)?,
                    least: reader.word()?,
                    most: reader.word()?,
                    is_real_time: reader.word()? != 0,
                })
            })?;
        }
        for transition in &mut self.transitions {
            transition.score = optional(reader)?;
            transition.delay = optional(reader)?;
        }
        Ok(())
    }

    /// In version 1 the states of one depth share a timer.
    fn give_timers_by_depth(&mut self) {
        for state in 0..self.states.len() {
            let parent = self.states[..state].get(self.states[state].parent).filter(|_| state != ROOT);
            self.states[state].timer = parent.map_or(LEAF + 1, |parent| parent.timer + 1);
        }
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Read<Self> {
        let mut reader = Reader::open(bytes, Kind::Machine)?;
        let mut chart = Self {
            layout: Layout {
                timers: index(&mut reader)?,
                controls: 0,
                variables: index(&mut reader)?,
                facts: index(&mut reader)?,
                events: index(&mut reader)?,
                attributes: index(&mut reader)?,
            },
            slots: reader.list(|reader| {
                Ok(Slot {
                    name: name(reader)?,
                    min: number(reader)?,
                    max: number(reader)?,
                    start: number(reader)?,
                    is_whole: reader.word()? != 0,
                    is_upper_end: reader.word()? != 0,
                    members: reader.list(name)?,
                })
            })?,
            code: reader.list(code)?,
            states: reader.list(|reader| {
                Ok(State {
                    name: name(reader)?,
                    parent: index(reader)?,
                    initial: optional(reader)?,
                    longest: reader.word()?,
                    enter: reader.list(effect)?,
                    exit: reader.list(effect)?,
                    ..State::default()
                })
            })?,
            transitions: reader.list(|reader| {
                Ok(Transition {
                    source: index(reader)?,
                    target: optional(reader)?,
                    priority: reader.word()? as i32,
                    guard: index(reader)?,
                    weight: optional(reader)?,
                    effects: reader.list(effect)?,
                    score: None,
                    delay: None,
                })
            })?,
            commands: reader.list(name)?,
            relations: reader.list(|reader| Ok((name(reader)?, index(reader)?)))?,
            npcs: reader.list(|reader| Ok((name(reader)?, reader.list(number)?)))?,
            clock: None,
        };
        match reader.version() {
            1 => chart.give_timers_by_depth(),
            _ => chart.read_statechart(&mut reader)?,
        }
        reader.finish()?;
        Ok(chart)
    }
}
