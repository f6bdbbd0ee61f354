//! A compiled machine as plain data, and what must hold of it before it may run.
//!
//! All that an expression can read is a numbered slot, and every value is an `f64`.
#![allow(missing_docs, reason = "hidden, and for the compiler and the verifier only")]

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::Operation;

/// The slot that holds the active leaf of the outermost [region](super::regions), as its position among those.
pub const LEAF: usize = 0;
/// The state that holds all the others. It is never left.
pub const ROOT: usize = 0;
/// States nest no deeper than this.
pub const DEEPEST_STATE: usize = 32;
/// The most regions, counting the outermost.
pub const MOST_REGIONS: usize = 64;
const DEEPEST_CODE: usize = 128;

/// How many slots there are of each kind. After [`LEAF`] they lie in this order, with the attributes twice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    /// The states that cannot be active together share one.
    pub timers: usize,
    /// The rest of what the machine keeps for itself: its regions, histories and waits, and the time left over.
    pub controls: usize,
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
    /// The slot of its timer.
    pub timer: usize,
    /// Whether its children are regions, which are all active with it.
    pub is_parallel: bool,
    /// If it is a region, the slot that holds its active leaf.
    pub region: Option<usize>,
    pub history: History,
    /// The slot that holds the place of the child that it was last in, if some history needs that.
    pub last_child: Option<usize>,
    pub waits: Vec<Wait>,
    /// What is added to the score of a transition of its own whose target is active.
    pub hysteresis: f64,
}

/// How much of where it was a state goes back to, when it is entered and no state inside it is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum History {
    #[default]
    None,
    Shallow,
    Deep,
}

/// A transition's own timer: one that counts milliseconds, deviates, or is started by an event.
///
/// Its slot holds the time that has passed, up to [`due`](Self::due). With an event it holds 1 more, and 0 until that comes.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    /// What a save knows it by, among those of its state.
    pub name: String,
    pub slot: usize,
    /// The condition that starts it. Without one, it starts as its state is entered.
    pub event: Option<usize>,
    /// It ends after any time between these, each as likely as the next.
    pub least: u32,
    pub most: u32,
    pub is_real_time: bool,
}

impl Wait {
    /// What its slot holds once it has ended.
    pub fn due(&self) -> f64 {
        f64::from(self.most) + f64::from(self.event.is_some())
    }
}

/// The slots of a machine that counts real time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// The fact that holds the length of the tick, in milliseconds.
    pub dt: usize,
    /// The nanoseconds that the ticks so far have left over.
    pub carried: usize,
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
    /// Of those with a score, only the highest can fire. It has no weight then.
    pub score: Option<usize>,
    /// The slot of the delay that it uses up.
    pub delay: Option<usize>,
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
    pub clock: Option<Clock>,
}

fn after(earlier: Range<usize>, count: usize) -> Range<usize> {
    earlier.end..earlier.end + count
}

impl Layout {
    pub fn timers(self) -> Range<usize> {
        after(0..LEAF + 1, self.timers)
    }

    pub fn controls(self) -> Range<usize> {
        after(self.timers(), self.controls)
    }

    pub fn variables(self) -> Range<usize> {
        after(self.controls(), self.variables)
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
        let Layout { timers, controls, variables, facts, events, attributes } = self.layout;
        let states = &self.states;
        let is_code = |at: usize| at < self.code.len();
        let are_sound = |effects: &[Effect]| {
            effects.iter().all(|effect| match *effect {
                Effect::Command(command) => command < self.commands.len(),
                Effect::Set { slot, value } => self.layout.variables().contains(&slot) && is_code(value),
            })
        };
        let is_control = |slot: usize| self.layout.controls().contains(&slot);
        let counts_to =
            |slot: usize, most: f64| self.slots.get(slot).is_some_and(|slot| slot.min == 0.0 && slot.max >= most);
        let is_wait = |wait: &Wait| {
            is_control(wait.slot)
                && counts_to(wait.slot, wait.due())
                && wait.event.is_none_or(is_code)
                && (self.clock.is_some() || !wait.is_real_time)
        };
        let is_state = |(number, state): (usize, &State)| {
            let is_child =
                |child: usize| child != ROOT && states.get(child).is_some_and(|child| child.parent == number);
            (if number == ROOT { state.initial.is_some() } else { state.parent < number })
                && (number == ROOT || states[state.parent].initial.is_some())
                && self.lineage(number).count() <= DEEPEST_STATE + 1
                && self.layout.timers().contains(&state.timer)
                && (state.initial.is_some() || !state.is_parallel)
                && state.region.is_some() == (number != ROOT && states[state.parent].is_parallel)
                && state.region.into_iter().chain(state.last_child).all(is_control)
                && (state.longest == 0 || counts_to(state.timer, state.longest.into()))
                && state.waits.iter().all(is_wait)
                && state.initial.is_none_or(is_child)
                && are_sound(&state.enter)
                && are_sound(&state.exit)
        };
        let is_transition = |transition: &Transition| {
            transition.source < states.len()
                && transition.target.is_none_or(|target| (1..states.len()).contains(&target))
                && is_code(transition.guard)
                && transition.weight.is_none_or(is_code)
                && transition.score.is_none_or(|score| is_code(score) && transition.weight.is_none())
                && transition.delay.is_none_or(is_control)
                && are_sound(&transition.effects)
        };
        let counts = [1, timers, controls, variables, facts, events, attributes, attributes];
        counts.into_iter().map(|count| count as u64).sum::<u64>() == self.slots.len() as u64
            && self.clock.is_none_or(|clock| self.layout.facts().contains(&clock.dt) && is_control(clock.carried))
            && self.clock.is_none_or(|clock| self.slots[clock.dt].is_whole && self.slots[clock.dt].min >= 0.0)
            && self.slots.iter().all(|slot| (slot.min..=slot.max).contains(&slot.start))
            && self.slots.iter().all(|slot| [slot.min, slot.max, slot.start].iter().all(|&end| slot.fit(end) == end))
            && self.layout.timers().chain(self.layout.controls()).all(|slot| counts_to(slot, 0.0))
            && self.layout.events().all(|slot| counts_to(slot, 1.0))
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
