//! Puts instructions, registers and labels together, and picks the cheapest instruction for a set of values.

use foreknow_ir::{Exprs, Slot, Values};
use foreknow_runtime::successor_code::{Address, Code, FAIL, Field, Instruction, Register};
use rustc_hash::FxHashMap;

pub(super) struct Assembler {
    code: Code,
    /// The address of each label, once it is placed.
    labels: Vec<Address>,
    constants: FxHashMap<i64, Register>,
    /// For a slot whose field is listed, the number of its list in the code.
    lists: FxHashMap<Register, u32>,
    /// By slot: whether some instruction asks if it is bound.
    asked: Vec<bool>,
}

impl Assembler {
    pub(super) fn new(exprs: &Exprs) -> Self {
        let slots = exprs.slot_count();
        // An input that no constraint reads keeps this value, which is as good as any.
        let registers = (0..slots as u32).map(|slot| exprs.domain(Slot(slot)).bounds().low).collect();
        let code = Code { instructions: vec![Instruction::Fail], registers, slots, ..Code::default() };
        Self {
            code,
            labels: vec![FAIL],
            constants: FxHashMap::default(),
            lists: FxHashMap::default(),
            asked: vec![false; slots],
        }
    }

    pub(super) fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    pub(super) fn push(&mut self, instruction: Instruction) {
        self.code.instructions.push(instruction);
    }

    pub(super) fn label(&mut self) -> Address {
        self.labels.push(FAIL);
        self.labels.len() as Address - 1
    }

    pub(super) fn place(&mut self, label: Address) {
        self.labels[label as usize] = self.here();
    }

    pub(super) fn register(&mut self) -> Register {
        self.code.registers.push(0);
        self.code.registers.len() as Register - 1
    }

    pub(super) fn constant(&mut self, value: i64) -> Register {
        *self.constants.entry(value).or_insert_with(|| {
            self.code.registers.push(value);
            self.code.registers.len() as Register - 1
        })
    }

    pub(super) fn if_bound(&mut self, slot: Slot, target: Address) {
        self.asked[slot.index()] = true;
        self.push(Instruction::IfBound { slot: slot.0, target });
    }

    pub(super) fn if_among(&mut self, sense: bool, a: Register, values: &Values, target: Address) {
        let bounds = values.bounds();
        let low = bounds.low;
        let span = bounds.high.abs_diff(low);
        let instruction = if values.ranges().len() == 1 {
            Instruction::IfWithin { sense, a, low, span, target }
        } else if span < 64 {
            Instruction::IfMasked { sense, a, low, mask: values.iter().map(|value| 1 << (value - low)).sum(), target }
        } else {
            self.code.sets.push(values.ranges().into());
            Instruction::IfAmong { sense, a, set: self.code.sets.len() as u32 - 1, target }
        };
        self.push(instruction);
    }

    /// Jumps to the label of the arm that holds `a`, or to `otherwise`.
    pub(super) fn switch<'a>(
        &mut self,
        a: Register,
        arms: impl Iterator<Item = (&'a Values, Address)>,
        otherwise: Address,
    ) {
        let mut ranges: Vec<(i64, i64, Address)> = arms
            .flat_map(|(values, label)| values.ranges().iter().map(move |&(low, high)| (low, high, label)))
            .collect();
        ranges.sort_unstable();
        if let (Some(&(low, ..)), Some(&(_, high, _))) = (ranges.first(), ranges.last()) {
            // A table has an entry for each value, so arms that are wide or far apart are searched instead.
            if high.abs_diff(low) < 256 + 8 * ranges.len() as u64 {
                let start = self.code.tables.len();
                let length = (high - low + 1) as usize;
                self.code.tables.resize(start + length, otherwise);
                for (first, last, label) in ranges {
                    self.code.tables[start..][(first - low) as usize..=(last - low) as usize].fill(label);
                }
                self.push(Instruction::Switch { a, low, start: start as u32, length: length as u32 });
            } else {
                let start = self.code.arms.len() as u32;
                self.code.arms.extend(ranges);
                self.push(Instruction::Search { a, start, end: self.code.arms.len() as u32 });
            }
        }
        self.push(Instruction::Jump(otherwise));
    }

    /// Tries each value from register `low` to register `high`, in the register returned.
    pub(super) fn count(&mut self, low: Register, high: Register) -> Register {
        let to = self.register();
        self.push(Instruction::Count { to, low, high });
        self.push(Instruction::Recount { to, high });
        to
    }

    /// Tries each of `values`, which has at least one, in the register returned.
    pub(super) fn choose(&mut self, values: &Values) -> Register {
        if let [(low, high)] = *values.ranges() {
            let low = self.constant(low);
            let high = self.constant(high);
            return if low == high { low } else { self.count(low, high) };
        }
        let to = self.register();
        let cursor = self.register();
        let start = self.code.ranges.len() as u32;
        self.code.ranges.extend(values.ranges());
        self.push(Instruction::Pick { to, cursor, start });
        self.push(Instruction::Repick { to, cursor, end: self.code.ranges.len() as u32 });
        to
    }

    /// Copies a register, and packs its value into `field` of the output.
    pub(super) fn store(&mut self, to: Register, from: Register, field: &Field) {
        let &Field { word, shift, mask, base, ref listed } = field;
        let Some(values) = listed else {
            return self.push(Instruction::Store { trailed: false, to, from, word, shift, mask, base });
        };
        let list = *self.lists.entry(to).or_insert_with(|| {
            self.code.lists.push(values.clone());
            self.code.lists.len() as u32 - 1
        });
        // The register gets the value, by a store that packs nothing, and the output gets its rank.
        let rank = self.register();
        self.push(Instruction::Store { trailed: false, to, from, word, shift, mask: 0, base });
        self.push(Instruction::Rank { to: rank, from, list });
        self.push(Instruction::Store { trailed: false, to: rank, from: rank, word, shift, mask, base: 0 });
    }

    /// Turns labels into addresses, and shortens jumps.
    pub(super) fn finish(mut self) -> Code {
        let code = &mut self.code;
        // Only now is it known which slots are ever asked about. Binding the others needs no entry on the trail.
        for instruction in &mut code.instructions {
            if let Instruction::Store { trailed, to, .. } = instruction {
                *trailed = self.asked.get(*to as usize) == Some(&true);
            }
        }
        let targets = code.instructions.iter_mut().filter_map(Instruction::target);
        for target in targets.chain(&mut code.tables).chain(code.arms.iter_mut().map(|(_, _, target)| target)) {
            *target = self.labels[*target as usize];
        }
        // Jumps go forwards, so one pass from the end shortens every chain of them.
        for at in (0..code.instructions.len()).rev() {
            let mut instruction = code.instructions[at];
            if let Some(target) = instruction.target()
                && let Instruction::Jump(further) = code.instructions[*target as usize]
            {
                *target = further;
            }
            if let Instruction::Jump(target) = instruction
                && let end @ (Instruction::Emit | Instruction::Fail | Instruction::Return) =
                    code.instructions[target as usize]
            {
                instruction = end;
            }
            code.instructions[at] = instruction;
        }
        self.code
    }
}
