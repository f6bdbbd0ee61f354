//! The virtual machine that runs a compiled program, with choice points and a trail as in Warren's machine for Prolog.
//!
//! A run can pause and go on, so no state has too many successors to be stopped.

use alloc::vec;
use alloc::vec::Vec;

use super::{Address, Code, FAIL, Instruction, wrap};

/// Backtracks between pauses, at which the caller can look at the clock.
const FUEL: u32 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    Finished,
    Paused,
}

/// All that changes while some [`Code`] runs.
pub struct Vm {
    registers: Vec<i64>,
    slots: usize,
    /// The length of what is emitted for each successor: its packed state, then one bit for each mark.
    record_words: usize,
    /// The successor being built, its marks, and the labels of the loaded state.
    packed: Vec<u64>,
    bound: Vec<bool>,
    /// The slots in `bound`, newest last.
    trail: Vec<u32>,
    /// Where to resume, and the length of the trail there.
    choices: Vec<(Address, u32)>,
    returns: Vec<Address>,
    /// Counts loads and backtracks, and so dates the results of subroutines.
    clock: i64,
    loaded_at: i64,
    /// The instructions run since this was last taken: a measure of work that is the same on every machine.
    pub executed: u64,
}

impl Vm {
    /// So many take about as long as one transition of a search.
    pub(crate) const INSTRUCTIONS_PER_UNIT: u64 = 12;

    pub fn new(code: &Code, record_words: usize, label_words: usize) -> Self {
        Self {
            registers: code.registers.clone(),
            slots: code.slots,
            record_words,
            packed: vec![0; record_words + label_words],
            bound: vec![false; code.slots],
            trail: Vec::new(),
            choices: Vec::new(),
            returns: Vec::new(),
            clock: 1,
            loaded_at: 1,
            executed: 0,
        }
    }

    /// Sets aside room for the deepest run of `code`, so that none allocates. Code only jumps forwards, so each
    /// instruction has at most one entry on each stack.
    pub fn reserve(&mut self, code: &Code) {
        self.trail.reserve(code.instructions.len());
        self.choices.reserve(code.instructions.len());
        self.returns.reserve(code.instructions.len());
    }

    /// Gives each slot of the present state its value. Labels and successors are then worked out for that state.
    #[inline]
    pub fn load(&mut self, values: impl Iterator<Item = (usize, i64)>) {
        for (slot, value) in values {
            self.registers[slot] = value;
        }
        self.clock += 1;
        self.loaded_at = self.clock;
    }

    /// Drops any run in progress, and gets ready to run from `entry`.
    #[inline]
    pub fn start(&mut self, entry: Address) {
        self.choices.clear();
        self.choices.push((entry, 0));
    }

    /// The value of each slot. Just after a record is emitted, they are those of its transition.
    pub fn slots(&self) -> &[i64] {
        &self.registers[..self.slots]
    }

    /// The work since this was last asked, in units of about one transition.
    pub fn take_work(&mut self) -> u64 {
        core::mem::take(&mut self.executed) / Self::INSTRUCTIONS_PER_UNIT
    }

    #[inline]
    pub fn labels(&self) -> &[u64] {
        &self.packed[self.record_words..]
    }

    /// Appends records to `out` until there are no more, `out` is `room` words long, or some time has passed.
    pub fn run(&mut self, code: &Code, out: &mut Vec<u64>, room: usize) -> Run {
        let Self { registers, packed, bound, trail, choices, returns, clock, loaded_at, executed, .. } = self;
        // As slices, their addresses and lengths stay in the processor's registers.
        let registers = &mut registers[..];
        let packed = &mut packed[..];
        let instructions = &code.instructions[..];
        // A run begins, and goes on after a pause, by backtracking to the newest choice point.
        let mut at = FAIL;
        let mut fuel = FUEL;
        let mut count = 0;
        macro_rules! end {
            ($run:expr) => {{
                *executed += count;
                return $run;
            }};
        }
        macro_rules! r {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    at = $target;
                }
            };
        }
        macro_rules! backtrack {
            () => {{
                fuel -= 1;
                if fuel == 0 {
                    end!(Run::Paused);
                }
                let Some((resume, kept)) = choices.pop() else { end!(Run::Finished) };
                while trail.len() > kept as usize {
                    if let Some(slot) = trail.pop() {
                        bound[slot as usize] = false;
                    }
                }
                *clock += 1;
                at = resume;
            }};
        }
        loop {
            let instruction = &instructions[at as usize];
            at += 1;
            count += 1;
            match *instruction {
                Instruction::Fail => backtrack!(),
                Instruction::Emit => {
                    // A copy of a known length needs no call.
                    match self.record_words {
                        1 => out.push(packed[0]),
                        2 => out.extend_from_slice(&packed[..2]),
                        words => out.extend_from_slice(&packed[..words]),
                    }
                    if out.len() >= room {
                        end!(Run::Paused);
                    }
                    backtrack!();
                }
                Instruction::Move { to, from } => r!(to) = r!(from),
                Instruction::Add { to, a, b } => r!(to) = r!(a).wrapping_add(r!(b)),
                Instruction::Apply { op, to, a, b } => r!(to) = op.apply(r!(a), r!(b)),
                Instruction::Wrap { to, from, width, signed } => r!(to) = wrap(r!(from), width, signed),
                Instruction::Within { to, from, low, span } => {
                    r!(to) = i64::from(r!(from).wrapping_sub(low) as u64 <= span)
                }
                Instruction::Rank { to, from, list } => {
                    r!(to) = code.lists[list as usize].partition_point(|&value| value < r!(from)) as i64;
                }
                Instruction::Jump(target) => at = target,
                Instruction::IfWithin { sense, a, low, span, target } => {
                    jump_if!((r!(a).wrapping_sub(low) as u64 <= span) == sense, target);
                }
                Instruction::IfMasked { sense, a, low, mask, target } => {
                    let offset = r!(a).wrapping_sub(low) as u64;
                    jump_if!((offset < 64 && mask >> offset & 1 == 1) == sense, target);
                }
                Instruction::IfAmong { sense, a, set, target } => {
                    jump_if!(contains(&code.sets[set as usize], r!(a)) == sense, target)
                }
                Instruction::IfEqual { sense, a, b, target } => jump_if!((r!(a) == r!(b)) == sense, target),
                Instruction::IfLess { sense, a, b, target } => jump_if!((r!(a) < r!(b)) == sense, target),
                Instruction::IfBound { slot, target } => jump_if!(bound[slot as usize], target),
                Instruction::Switch { a, low, start, length } => {
                    let offset = r!(a).wrapping_sub(low) as u64;
                    jump_if!(offset < u64::from(length), code.tables[start as usize + offset as usize]);
                }
                Instruction::Search { a, start, end } => {
                    let arms = &code.arms[start as usize..end as usize];
                    if let Some(&(low, _, target)) = arms.get(arms.partition_point(|&(_, high, _)| high < r!(a))) {
                        jump_if!(low <= r!(a), target);
                    }
                }
                Instruction::Call { stamp, whole_state, target } => {
                    // The stamp is the time of the last call, and the result is stale if something changed since.
                    if r!(stamp) < if whole_state { *loaded_at } else { *clock } {
                        r!(stamp) = *clock;
                        returns.push(at);
                        at = target;
                    }
                }
                Instruction::Return => at = returns.pop().unwrap_or(FAIL),
                Instruction::Store { trailed, to, from, word, shift, mask, base } => {
                    let value = r!(from);
                    let word = &mut packed[word as usize];
                    r!(to) = value;
                    *word = *word & !(mask << shift) | (value.wrapping_sub(base) as u64 & mask) << shift;
                    if trailed {
                        bound[to as usize] = true;
                        trail.push(to);
                    }
                }
                Instruction::Fork(target) => choices.push((target, trail.len() as u32)),
                Instruction::Count { to, low, high } => {
                    r!(to) = r!(low);
                    if r!(low) < r!(high) {
                        choices.push((at, trail.len() as u32));
                    }
                    at = if r!(low) > r!(high) { FAIL } else { at + 1 };
                }
                Instruction::Recount { to, high } => {
                    r!(to) = r!(to).wrapping_add(1);
                    if r!(to) < r!(high) {
                        choices.push((at - 1, trail.len() as u32));
                    }
                }
                Instruction::Pick { to, cursor, start } => {
                    r!(cursor) = i64::from(start);
                    r!(to) = code.ranges[start as usize].0;
                    choices.push((at, trail.len() as u32));
                    at += 1;
                }
                Instruction::Repick { to, cursor, end } => {
                    // Only in a damaged file can the cursor point at no range.
                    let Some([(_, last), later @ ..]) = code.ranges.get(r!(cursor) as usize..) else {
                        at = FAIL;
                        continue;
                    };
                    if r!(to) < *last {
                        r!(to) += 1;
                    } else {
                        r!(cursor) += 1;
                        r!(to) = later.first().map_or(i64::MAX, |&(first, _)| first);
                    }
                    if r!(to) < code.ranges[end as usize - 1].1 {
                        choices.push((at - 1, trail.len() as u32));
                    }
                }
            }
        }
    }
}

/// Whether `value` is in one of some sorted ranges.
pub(crate) fn contains(ranges: &[(i64, i64)], value: i64) -> bool {
    ranges.get(ranges.partition_point(|&(_, last)| last < value)).is_some_and(|&(first, _)| first <= value)
}
