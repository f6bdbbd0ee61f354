//! [`Code`] in a baked file. Whatever is read from one can be run without a panic, and comes to its next backtrack.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::mem::discriminant;

use super::{Address, Code, FAIL, Instruction, Op, Register};
use crate::LoadError;
use crate::baked::file::{Reader, Writer, require};

/// One of each instruction, at the place that is its number in a file. New ones go at the end.
const BLANKS: [Instruction; 25] = [
    Instruction::Fail,
    Instruction::Emit,
    Instruction::Move { to: 0, from: 0 },
    Instruction::Add { to: 0, a: 0, b: 0 },
    Instruction::Apply { op: Op::Add, to: 0, a: 0, b: 0 },
    Instruction::Wrap { to: 0, from: 0, width: 0, signed: false },
    Instruction::Within { to: 0, from: 0, low: 0, span: 0 },
    Instruction::Rank { to: 0, from: 0, list: 0 },
    Instruction::Jump(0),
    Instruction::IfWithin { sense: false, a: 0, low: 0, span: 0, target: 0 },
    Instruction::IfMasked { sense: false, a: 0, low: 0, mask: 0, target: 0 },
    Instruction::IfAmong { sense: false, a: 0, set: 0, target: 0 },
    Instruction::IfEqual { sense: false, a: 0, b: 0, target: 0 },
    Instruction::IfLess { sense: false, a: 0, b: 0, target: 0 },
    Instruction::IfBound { slot: 0, target: 0 },
    Instruction::Switch { a: 0, low: 0, start: 0, length: 0 },
    Instruction::Search { a: 0, start: 0, end: 0 },
    Instruction::Call { stamp: 0, whole_state: false, target: 0 },
    Instruction::Return,
    Instruction::Store { trailed: false, to: 0, from: 0, word: 0, shift: 0, mask: 0, base: 0 },
    Instruction::Fork(0),
    Instruction::Count { to: 0, low: 0, high: 0 },
    Instruction::Recount { to: 0, high: 0 },
    Instruction::Pick { to: 0, cursor: 0, start: 0 },
    Instruction::Repick { to: 0, cursor: 0, end: 0 },
];

/// A field of an instruction.
enum Operand<'a> {
    Read(&'a mut Register),
    Written(&'a mut Register),
    /// An address, or a place in one of the code's lists.
    Number(&'a mut u32),
    Signed(&'a mut i64),
    Unsigned(&'a mut u64),
    Byte(&'a mut u8),
    Flag(&'a mut bool),
    Operation(&'a mut Op),
}

impl Instruction {
    /// Its fields, in the order of a file.
    fn operands(&mut self) -> Vec<Operand<'_>> {
        use Operand::{Byte, Flag, Number, Operation, Read, Signed, Unsigned, Written};
        match self {
            Self::Fail | Self::Emit | Self::Return => Vec::new(),
            Self::Move { to, from } | Self::Recount { to, high: from } => vec![Written(to), Read(from)],
            Self::Add { to, a, b } | Self::Count { to, low: a, high: b } => vec![Written(to), Read(a), Read(b)],
            Self::Apply { op, to, a, b } => vec![Operation(op), Written(to), Read(a), Read(b)],
            Self::Wrap { to, from, width, signed } => vec![Written(to), Read(from), Byte(width), Flag(signed)],
            Self::Within { to, from, low, span } => vec![Written(to), Read(from), Signed(low), Unsigned(span)],
            Self::Rank { to, from, list } => vec![Written(to), Read(from), Number(list)],
            Self::Jump(target) | Self::Fork(target) => vec![Number(target)],
            Self::IfWithin { sense, a, low, span: bits, target }
            | Self::IfMasked { sense, a, low, mask: bits, target } => {
                vec![Flag(sense), Read(a), Signed(low), Unsigned(bits), Number(target)]
            }
            Self::IfAmong { sense, a, set, target } => vec![Flag(sense), Read(a), Number(set), Number(target)],
            Self::IfEqual { sense, a, b, target } | Self::IfLess { sense, a, b, target } => {
                vec![Flag(sense), Read(a), Read(b), Number(target)]
            }
            Self::IfBound { slot, target } => vec![Read(slot), Number(target)],
            Self::Switch { a, low, start, length } => vec![Read(a), Signed(low), Number(start), Number(length)],
            Self::Search { a, start, end } => vec![Read(a), Number(start), Number(end)],
            Self::Call { stamp, whole_state, target } => vec![Read(stamp), Flag(whole_state), Number(target)],
            Self::Store { trailed, to, from, word, shift, mask, base } => {
                vec![Flag(trailed), Written(to), Read(from), Number(word), Byte(shift), Unsigned(mask), Signed(base)]
            }
            Self::Pick { to, cursor, start: place } | Self::Repick { to, cursor, end: place } => {
                vec![Written(to), Written(cursor), Number(place)]
            }
        }
    }

    fn write(mut self, writer: &mut Writer) {
        writer.count(BLANKS.iter().position(|blank| discriminant(blank) == discriminant(&self)).unwrap_or(0));
        for operand in self.operands() {
            match operand {
                Operand::Read(number) | Operand::Written(number) | Operand::Number(number) => writer.word(*number),
                Operand::Signed(number) => writer.long(*number as u64),
                Operand::Unsigned(number) => writer.long(*number),
                Operand::Byte(number) => writer.word((*number).into()),
                Operand::Flag(truth) => writer.word((*truth).into()),
                Operand::Operation(op) => writer.word(*op as u32),
            }
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, LoadError> {
        let mut instruction = *BLANKS.get(reader.word()? as usize).ok_or(LoadError::Damaged)?;
        for operand in instruction.operands() {
            match operand {
                Operand::Read(number) | Operand::Written(number) | Operand::Number(number) => {
                    *number = reader.word()?
                }
                Operand::Signed(number) => *number = reader.long()? as i64,
                Operand::Unsigned(number) => *number = reader.long()?,
                Operand::Byte(number) => *number = reader.word()?.try_into().map_err(|_| LoadError::Damaged)?,
                Operand::Flag(truth) => *truth = reader.word()? != 0,
                Operand::Operation(op) => *op = *Op::ALL.get(reader.word()? as usize).ok_or(LoadError::Damaged)?,
            }
        }
        Ok(instruction)
    }
}

impl Code {
    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.list(&self.instructions, |writer, instruction| instruction.write(writer));
        writer.integers(&self.registers);
        writer.count(self.slots);
        writer.list(&self.sets, |writer, set| writer.ranges(set));
        writer.list(&self.lists, |writer, list| writer.integers(list));
        writer.ranges(&self.ranges);
        writer.list(&self.tables, |writer, &target| writer.word(target));
        writer.list(&self.arms, |writer, &(first, last, target)| {
            writer.long(first as u64);
            writer.long(last as u64);
            writer.word(target);
        });
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, LoadError> {
        Ok(Self {
            instructions: reader.list(Instruction::read)?,
            registers: reader.integers()?,
            slots: reader.word()? as usize,
            sets: reader.list(|reader| reader.ranges().map(Box::from))?,
            lists: reader.list(|reader| reader.integers().map(Box::from))?,
            ranges: reader.ranges()?,
            tables: reader.list(Reader::word)?,
            arms: reader.list(|reader| Ok((reader.long()? as i64, reader.long()? as i64, reader.word()?)))?,
        })
    }

    /// Checks that each number points at what it should, if the output has so many `words`.
    pub(crate) fn check(&self, words: usize) -> Result<(), LoadError> {
        require(self.slots <= self.registers.len() && self.instructions.first() == Some(&Instruction::Fail))?;
        let last = self.instructions.last();
        require(matches!(
            last,
            Some(Instruction::Fail | Instruction::Emit | Instruction::Return | Instruction::Jump(_))
        ))?;
        let mut is_written = vec![false; self.registers.len()];
        is_written[..self.slots].fill(true);
        for mut instruction in self.instructions.iter().copied() {
            for operand in instruction.operands() {
                match operand {
                    Operand::Read(register) => require((*register as usize) < self.registers.len())?,
                    Operand::Written(register) => {
                        *is_written.get_mut(*register as usize).ok_or(LoadError::Damaged)? = true
                    }
                    _ => {}
                }
            }
        }
        require((0..self.instructions.len()).all(|at| self.is_sound(at, words, &is_written)))
    }

    fn is_sound(&self, at: usize, words: usize, is_written: &[bool]) -> bool {
        let is_ahead =
            |target: Address| target == FAIL || (at + 1..self.instructions.len()).contains(&(target as usize));
        let mut instruction = self.instructions[at];
        let has_sound_fields = match instruction {
            // Only a call may go back. Its stamp then lets it run once until the next backtrack, if nothing else sets that.
            Instruction::Call { stamp, target, .. } => {
                return !is_written[stamp as usize] && (target as usize) < self.instructions.len();
            }
            Instruction::Wrap { width, .. } => (1..=64).contains(&width),
            Instruction::Rank { list, .. } => (list as usize) < self.lists.len(),
            Instruction::IfAmong { set, .. } => (set as usize) < self.sets.len(),
            Instruction::IfBound { slot, .. } => (slot as usize) < self.slots,
            Instruction::Switch { start, length, .. } => {
                let table = self.tables.get(start as usize..).and_then(|rest| rest.get(..length as usize));
                table.is_some_and(|table| table.iter().copied().all(is_ahead))
            }
            Instruction::Search { start, end, .. } => {
                let arms = self.arms.get(start as usize..end as usize);
                arms.is_some_and(|arms| arms.iter().all(|&(.., target)| is_ahead(target)))
            }
            Instruction::Store { trailed, to, word, shift, .. } => {
                (word as usize) < words && shift < 64 && (!trailed || (to as usize) < self.slots)
            }
            Instruction::Count { .. } => matches!(self.instructions.get(at + 1), Some(Instruction::Recount { .. })),
            Instruction::Pick { start, .. } => {
                (start as usize) < self.ranges.len()
                    && matches!(self.instructions.get(at + 1), Some(Instruction::Repick { .. }))
            }
            Instruction::Repick { end, .. } => (1..=self.ranges.len()).contains(&(end as usize)),
            _ => true,
        };
        has_sound_fields && instruction.target().is_none_or(|target| is_ahead(*target))
    }
}
