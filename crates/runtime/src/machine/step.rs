//! The one meaning of a machine. A game steps it in its own [`World`], and the verifier in every possible one.
//!
//! A tick advances the timers and fires at most one transition. Transitions are tried by priority, then from the
//! innermost state outwards, then in the order of the file. The weighted ones of one state and priority are tried
//! together, as one draw.
#![allow(missing_docs, reason = "hidden, and for the compiler and the verifier only")]

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::chart::{Chart, Code, Effect, LEAF, ROOT};

/// Weights are cut to this, so that their sum is finite.
const MAX_WEIGHT: f64 = 1e30;
/// The most pairs of a state and a transition that can leave it.
const MOST_PAIRS: usize = 1 << 24;

/// What a step reads, changes and leaves to chance.
pub trait World {
    fn read(&mut self, slot: usize) -> f64;

    fn write(&mut self, slot: usize, value: f64);

    /// Whether a draw falls to a transition of this weight, and not to the later ones that make up `total`.
    fn takes(&mut self, weight: f64, total: f64) -> bool;

    fn command(&mut self, command: usize);

    fn passes(&mut self, _stage: Stage) {}
}

/// One part of the way from a state to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Exit(usize),
    Take(usize),
    Enter(usize),
}

/// A sound chart, with the tables that a step needs.
#[derive(Debug)]
pub struct Program {
    chart: Chart,
    depths: Vec<usize>,
    /// The states that have none inside them, rising.
    leaves: Vec<usize>,
    /// The transitions that are tried together: one, or those of a draw. They are in the order of trial.
    choices: Vec<Vec<usize>>,
    /// For each leaf, the choices that can leave it, rising.
    agendas: Vec<Vec<u32>>,
}

impl Program {
    /// `None` if the chart is unsound or too large.
    pub fn new(chart: Chart) -> Option<Self> {
        if !chart.is_sound() {
            return None;
        }
        let states = 0..chart.states.len();
        let depths: Vec<usize> = states.clone().map(|state| chart.lineage(state).count() - 1).collect();
        let leaves: Vec<usize> = states.filter(|&state| chart.states[state].initial.is_none()).collect();
        let mut choices: Vec<Vec<usize>> = Vec::new();
        let mut draws = BTreeMap::new();
        for (number, transition) in chart.transitions.iter().enumerate() {
            // The weighted transitions of one state and priority share a choice.
            let choice = match transition.weight {
                Some(_) => *draws.entry((transition.source, transition.priority)).or_insert(choices.len()),
                None => choices.len(),
            };
            if choice == choices.len() {
                choices.push(Vec::new());
            }
            choices[choice].push(number);
        }
        let first = |choice: &[usize]| &chart.transitions[choice[0]];
        choices.sort_by_key(|choice| Reverse((first(choice).priority, depths[first(choice).source])));
        let mut own = vec![Vec::new(); chart.states.len()];
        for (number, choice) in (0..).zip(&choices) {
            own[first(choice).source].push(number);
        }
        let mut agendas = Vec::new();
        let mut room = MOST_PAIRS;
        for &leaf in &leaves {
            let mut agenda: Vec<u32> = chart.lineage(leaf).flat_map(|state| &own[state]).copied().collect();
            agenda.sort_unstable();
            room = room.checked_sub(agenda.len())?;
            agendas.push(agenda);
        }
        let slot = &chart.slots[LEAF];
        let fits = slot.min == 0.0 && slot.max == leaves.len() as f64 - 1.0;
        fits.then_some(Self { chart, depths, leaves, choices, agendas })
    }

    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    pub fn leaves(&self) -> &[usize] {
        &self.leaves
    }

    /// The slot of a state's timer.
    pub fn timer(&self, state: usize) -> usize {
        self.chart.layout.timer(self.depths[state])
    }

    pub fn choices(&self) -> &[Vec<usize>] {
        &self.choices
    }

    /// The choices that can leave the leaf at this position, in the order of trial.
    pub fn agenda(&self, leaf: usize) -> impl Iterator<Item = &[usize]> {
        self.agendas[leaf].iter().map(|&choice| &self.choices[choice as usize][..])
    }

    #[inline(always)]
    pub fn value(&self, at: usize, read: &mut impl FnMut(usize) -> f64) -> f64 {
        match self.chart.code[at] {
            Code::Constant(value) => value,
            Code::Slot(slot) => read(slot as usize),
            Code::Apply { operation, count, .. } => self.apply(operation, count as usize, at + 1, read),
        }
    }

    fn apply(
        &self,
        operation: crate::Operation,
        count: usize,
        mut at: usize,
        read: &mut impl FnMut(usize) -> f64,
    ) -> f64 {
        operation.apply(count, |wanted| {
            let operand = at;
            at = self.chart.end_of(operand);
            if wanted { self.value(operand, read) } else { 0.0 }
        })
    }

    /// Above zero if the transition is ready to fire.
    #[inline]
    pub fn weight(&self, transition: usize, read: &mut impl FnMut(usize) -> f64) -> f64 {
        let transition = &self.chart.transitions[transition];
        if self.value(transition.guard, read) == 0.0 {
            return 0.0;
        }
        transition.weight.map_or(1.0, |weight| self.value(weight, read).clamp(0.0, MAX_WEIGHT))
    }

    /// Forgets all, and enters the initial state.
    pub fn start(&self, world: &mut impl World) {
        for slot in self.chart.layout.memory() {
            world.write(slot, self.chart.slots[slot].start);
        }
        let leaf = self.descend(ROOT, &mut |stage| self.pass(stage, world));
        world.write(LEAF, leaf as f64);
    }

    /// One tick. Returns the transition that fired.
    pub fn step(&self, world: &mut impl World) -> Option<usize> {
        let leaf = world.read(LEAF) as usize;
        for state in self.chart.lineage(self.leaves[leaf]).filter(|&state| self.chart.states[state].longest > 0) {
            let ticks = world.read(self.timer(state)) + 1.0;
            world.write(self.timer(state), ticks.min(self.chart.states[state].longest.into()));
        }
        let fired = self.agenda(leaf).find_map(|choice| self.choose(choice, world))?;
        let leaf = self.route(leaf, fired, &mut |stage| self.pass(stage, world));
        world.write(LEAF, leaf as f64);
        Some(fired)
    }

    fn choose(&self, choice: &[usize], world: &mut impl World) -> Option<usize> {
        let mut total = 0.0;
        let mut last = None;
        for &transition in choice {
            let weight = self.weight(transition, &mut |slot| world.read(slot));
            if weight > 0.0 {
                total += weight;
                last = Some(transition);
            }
        }
        let last = last?;
        // Each in turn is drawn against all that are left, so the last one that is ready needs no draw.
        for &transition in choice.iter().take_while(|&&transition| transition != last) {
            let weight = self.weight(transition, &mut |slot| world.read(slot));
            if weight > 0.0 {
                if world.takes(weight, total) {
                    return Some(transition);
                }
                total -= weight;
            }
        }
        Some(last)
    }

    /// Visits the stages of a transition from the leaf at this position, and returns the position of the next leaf.
    pub fn route(&self, leaf: usize, transition: usize, visit: &mut impl FnMut(Stage)) -> usize {
        let chart = &self.chart;
        let source = self.chart.transitions[transition].source;
        let Some(target) = chart.transitions[transition].target else {
            visit(Stage::Take(transition));
            return leaf;
        };
        // The innermost state around both ends is neither left nor entered.
        let holds_target = |&state: &usize| chart.is_within(chart.states[target].parent, state);
        let kept = chart.lineage(source).find(holds_target).unwrap_or(ROOT);
        for state in chart.lineage(self.leaves[leaf]).take_while(|&state| state != kept) {
            visit(Stage::Exit(state));
        }
        visit(Stage::Take(transition));
        for up in (0..self.depths[target] - self.depths[kept]).rev() {
            if let Some(state) = chart.lineage(target).nth(up) {
                visit(Stage::Enter(state));
            }
        }
        self.descend(target, visit)
    }

    /// Enters the initial states inside `state`, and returns the position of the leaf.
    pub fn descend(&self, mut state: usize, visit: &mut impl FnMut(Stage)) -> usize {
        while let Some(child) = self.chart.states[state].initial {
            visit(Stage::Enter(child));
            state = child;
        }
        self.leaves.partition_point(|&leaf| leaf < state)
    }

    pub fn effects(&self, stage: Stage) -> &[Effect] {
        match stage {
            Stage::Exit(state) => &self.chart.states[state].exit,
            Stage::Take(transition) => &self.chart.transitions[transition].effects,
            Stage::Enter(state) => &self.chart.states[state].enter,
        }
    }

    pub(super) fn pass(&self, stage: Stage, world: &mut impl World) {
        world.passes(stage);
        if let Stage::Exit(state) = stage {
            world.write(self.timer(state), 0.0);
        }
        for &effect in self.effects(stage) {
            match effect {
                Effect::Command(command) => world.command(command),
                Effect::Set { slot, value } => {
                    let value = self.value(value, &mut |slot| world.read(slot));
                    world.write(slot, self.chart.slots[slot].fit(value));
                }
            }
        }
    }
}
