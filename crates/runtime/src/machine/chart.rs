//! A compiled machine as plain data, and what must hold of it before it may run.
//!
//! All that an expression can read is a numbered slot, and every value is an `f64`.
#![allow(missing_docs, reason = "hidden, and for the compiler and the verifier only")]

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::Operation;

/// The slot that holds the active state, as its position among those that have no states inside them.
pub const LEAF: usize = 0;
/// The state that holds all the others. It is never left.
pub const ROOT: usize = 0;
/// States nest no deeper than this.
pub const DEEPEST_STATE: usize = 32;
const DEEPEST_CODE: usize = 128;

/// How many slots there are of each kind. After [`LEAF`] they lie in this order, with the attributes twice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    /// One for each depth of nesting, from the root's.
    pub timers: usize,
    pub variables: usize,
    pub facts: usize,
    pub events: usize,
    pub attributes: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub name: String,
    pub min: f64,
    pub max: f64,
    pub start: f64,
    pub is_whole: bool,
    /// Whether it is the upper end of a range, and so no lower than the slot before it.
    pub is_upper_end: bool,
    pub members: Vec<String>,
}

/// A node of an expression. Its operands follow it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Code {
    Constant(f64),
    Slot(u32),
    /// `end` is where the last operand ends.
    Apply {
        operation: Operation,
        count: u32,
        end: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Command(usize),
    Set { slot: usize, value: usize },
}

/// Each comes after its parent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub name: String,
    pub parent: usize,
    /// The child that is entered with it, if it has children.
    pub initial: Option<usize>,
    /// Its timer stops at this many ticks, as no transition tells later ones apart.
    pub longest: u32,
    pub enter: Vec<Effect>,
    pub exit: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub source: usize,
    /// Without one, no state is left or entered.
    pub target: Option<usize>,
    pub priority: i32,
    /// It takes in the event and the timer.
    pub guard: usize,
    pub weight: Option<usize>,
    pub effects: Vec<Effect>,
}

/// An expression is known by where it starts in `code`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    pub layout: Layout,
    pub slots: Vec<Slot>,
    pub code: Vec<Code>,
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    pub commands: Vec<String>,
    pub relations: Vec<(String, usize)>,
    pub npcs: Vec<(String, Vec<f64>)>,
}

fn after(earlier: Range<usize>, count: usize) -> Range<usize> {
    earlier.end..earlier.end + count
}

impl Layout {
    pub fn timer(self, depth: usize) -> usize {
        LEAF + 1 + depth
    }

    pub fn variables(self) -> Range<usize> {
        after(0..self.timer(self.timers), self.variables)
    }

    /// The slots that last from one tick to the next.
    pub fn memory(self) -> Range<usize> {
        0..self.variables().end
    }

    pub fn facts(self) -> Range<usize> {
        after(self.variables(), self.facts)
    }

    pub fn events(self) -> Range<usize> {
        after(self.facts(), self.events)
    }

    pub fn own(self) -> Range<usize> {
        after(self.events(), self.attributes)
    }

    pub fn other(self) -> Range<usize> {
        after(self.own(), self.attributes)
    }
}

impl Slot {
    /// The nearest value that it can hold, with any fraction cut from a whole number. NaN gives its first value.
    #[inline]
    pub fn fit(&self, value: f64) -> f64 {
        match value.max(self.min).min(self.max) {
            _ if value.is_nan() => self.start,
            within if self.is_whole => within as i64 as f64,
            within => within,
        }
    }
}

impl Chart {
    /// `state` and those that it is inside, from the innermost.
    pub fn lineage(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        core::iter::successors(Some(state), |&state| (state != ROOT).then(|| self.states[state].parent))
    }

    pub fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.lineage(inner).any(|state| state == outer)
    }

    #[inline]
    pub(super) fn end_of(&self, at: usize) -> usize {
        if let Code::Apply { end, .. } = self.code[at] { end as usize } else { at + 1 }
    }

    /// Whether every number in it points at what it should, so that a step can neither panic nor hang.
    pub(super) fn is_sound(&self) -> bool {
        let Layout { timers, variables, facts, events, attributes } = self.layout;
        let states = &self.states;
        let is_code = |at: usize| at < self.code.len();
        let are_sound = |effects: &[Effect]| {
            effects.iter().all(|effect| match *effect {
                Effect::Command(command) => command < self.commands.len(),
                Effect::Set { slot, value } => self.layout.variables().contains(&slot) && is_code(value),
            })
        };
        let is_state = |(number, state): (usize, &State)| {
            let is_child =
                |child: usize| child != ROOT && states.get(child).is_some_and(|child| child.parent == number);
            (if number == ROOT { state.initial.is_some() } else { state.parent < number })
                && (number == ROOT || states[state.parent].initial.is_some())
                && self.lineage(number).count() <= timers
                && state.initial.is_none_or(is_child)
                && are_sound(&state.enter)
                && are_sound(&state.exit)
        };
        let is_transition = |transition: &Transition| {
            transition.source < states.len()
                && transition.target.is_none_or(|target| (1..states.len()).contains(&target))
                && is_code(transition.guard)
                && transition.weight.is_none_or(is_code)
                && are_sound(&transition.effects)
        };
        let counts = [1, timers, variables, facts, events, attributes, attributes];
        counts.into_iter().map(|count| count as u64).sum::<u64>() == self.slots.len() as u64
            && timers <= DEEPEST_STATE + 1
            && self.slots.iter().all(|slot| (slot.min..=slot.max).contains(&slot.start))
            && self.is_code_sound()
            && !states.is_empty()
            && states.iter().enumerate().all(is_state)
            && self.transitions.iter().all(is_transition)
            && self.relations.iter().all(|&(_, condition)| is_code(condition))
            && self.npcs.iter().all(|(_, values)| values.len() == attributes)
    }

    fn is_code_sound(&self) -> bool {
        let mut at = Some(0);
        while let Some(start) = at.filter(|&start| start < self.code.len()) {
            at = self.checked_end(start, DEEPEST_CODE);
        }
        at.is_some()
    }

    fn checked_end(&self, at: usize, depth: usize) -> Option<usize> {
        match *self.code.get(at)? {
            Code::Constant(_) => Some(at + 1),
            Code::Slot(slot) => ((slot as usize) < self.slots.len()).then_some(at + 1),
            Code::Apply { operation, count, end } => {
                let depth = depth.checked_sub(1).filter(|_| operation.takes(count))?;
                (0..count).try_fold(at + 1, |at, _| self.checked_end(at, depth)).filter(|&at| at == end as usize)
            }
        }
    }
}
