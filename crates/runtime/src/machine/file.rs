//! The body of a baked machine: the fields of a [`Chart`], in order. A number that may be absent is stored plus one.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use super::chart::{Chart, Code, Effect, Layout, Slot, State, Transition};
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
    /// The baked file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(Kind::Machine);
        let Layout { timers, variables, facts, events, attributes } = self.layout;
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
        writer.finish()
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Read<Self> {
        let mut reader = Reader::open(bytes, Kind::Machine)?;
        let chart = Self {
            layout: Layout {
                timers: index(&mut reader)?,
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
                })
            })?,
            commands: reader.list(name)?,
            relations: reader.list(|reader| Ok((name(reader)?, index(reader)?)))?,
            npcs: reader.list(|reader| Ok((name(reader)?, reader.list(number)?)))?,
        };
        reader.finish()?;
        Ok(chart)
    }
}
