//! The instructions of the successor machine.
//!
//! Register `n` holds slot `n` of the model. The others hold constants and the values of expressions.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Op;

pub type Register = u32;
/// A place in the code. Until the code is finished, a jump's target is a label's number.
pub type Address = u32;

/// Where a failed test jumps: both the first address and the first label.
pub const FAIL: Address = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// Goes back to the newest choice point, or ends the run.
    Fail,
    /// Gives out the packed successor, then fails.
    Emit,
    Move {
        to: Register,
        from: Register,
    },
    Add {
        to: Register,
        a: Register,
        b: Register,
    },
    Apply {
        op: Op,
        to: Register,
        a: Register,
        b: Register,
    },
    Wrap {
        to: Register,
        from: Register,
        width: u8,
        signed: bool,
    },
    /// `to` is 1 if `from` is in `low..=low + span`, and 0 otherwise.
    Within {
        to: Register,
        from: Register,
        low: i64,
        span: u64,
    },
    /// The place of `from` in one of [`Code::lists`].
    Rank {
        to: Register,
        from: Register,
        list: u32,
    },
    Jump(Address),
    /// Each `If` jumps when its test gives `sense`.
    IfWithin {
        sense: bool,
        a: Register,
        low: i64,
        span: u64,
        target: Address,
    },
    IfMasked {
        sense: bool,
        a: Register,
        low: i64,
        mask: u64,
        target: Address,
    },
    IfAmong {
        sense: bool,
        a: Register,
        set: u32,
        target: Address,
    },
    IfEqual {
        sense: bool,
        a: Register,
        b: Register,
        target: Address,
    },
    IfLess {
        sense: bool,
        a: Register,
        b: Register,
        target: Address,
    },
    IfBound {
        slot: Register,
        target: Address,
    },
    /// Jumps through `length` entries of [`Code::tables`], or falls through if `a` has none.
    Switch {
        a: Register,
        low: i64,
        start: u32,
        length: u32,
    },
    /// Jumps by the sorted ranges `start..end` of [`Code::arms`], or falls through.
    Search {
        a: Register,
        start: u32,
        end: u32,
    },
    /// Runs a subroutine, unless its result is still good: for this state, or until the next backtrack.
    Call {
        stamp: Register,
        whole_state: bool,
        target: Address,
    },
    Return,
    /// Copies a register, and packs it into the output. If `trailed`, notes that slot `to` is now bound.
    Store {
        trailed: bool,
        to: Register,
        from: Register,
        word: u32,
        shift: u8,
        mask: u64,
        base: i64,
    },
    /// A choice point that resumes at the address.
    Fork(Address),
    /// Tries each value from `low` to `high`. It resumes at the `Recount` that follows it.
    Count {
        to: Register,
        low: Register,
        high: Register,
    },
    Recount {
        to: Register,
        high: Register,
    },
    /// Tries each value of [`Code::ranges`] from `start` up to `end`. It resumes at the `Repick` that follows it.
    Pick {
        to: Register,
        cursor: Register,
        start: u32,
    },
    Repick {
        to: Register,
        cursor: Register,
        end: u32,
    },
}

impl Instruction {
    pub fn target(&mut self) -> Option<&mut Address> {
        match self {
            Self::Jump(target)
            | Self::Fork(target)
            | Self::IfWithin { target, .. }
            | Self::IfMasked { target, .. }
            | Self::IfAmong { target, .. }
            | Self::IfEqual { target, .. }
            | Self::IfLess { target, .. }
            | Self::IfBound { target, .. }
            | Self::Call { target, .. } => Some(target),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// The first value of each register.
    pub registers: Vec<i64>,
    pub slots: usize,
    /// Each as sorted ranges.
    pub sets: Vec<Box<[(i64, i64)]>>,
    pub lists: Vec<Box<[i64]>>,
    pub ranges: Vec<(i64, i64)>,
    pub tables: Vec<Address>,
    /// The first and the last value of each, and where it jumps.
    pub arms: Vec<(i64, i64, Address)>,
}
