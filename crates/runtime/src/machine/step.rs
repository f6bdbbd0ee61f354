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
const HEAVIEST: f64 = 1e30;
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
        chart.is_sound().then_some(())?;
        let states = 0..chart.states.len();
        let depths: Vec<usize> = states.clone().map(|state| chart.lineage(state).count() - 1).collect();
        let leaves: Vec<usize> = states.filter(|&state| chart.states[state].initial.is_none()).collect();
        let (mut choices, mut draws) = (Vec::<Vec<usize>>::new(), BTreeMap::new());
        for (number, transition) in chart.transitions.iter().enumerate() {
            let (key, fresh) = ((transition.source, transition.priority), choices.len());
            match if transition.weight.is_some() { *draws.entry(key).or_insert(fresh) } else { fresh } {
                choice if choice == fresh => choices.push(vec![number]),
                choice => choices[choice].push(number),
            }
        }
        let first = |choice: &[usize]| &chart.transitions[choice[0]];
        choices.sort_by_key(|choice| Reverse((first(choice).priority, depths[first(choice).source])));
        let mut own = vec![Vec::new(); chart.states.len()];
        choices.iter().zip(0..).for_each(|(choice, number)| own[first(choice).source].push(number));
        let (mut agendas, mut room) = (Vec::new(), MOST_PAIRS);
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
        transition.weight.map_or(1.0, |weight| self.value(weight, read).clamp(0.0, HEAVIEST))
    }

    /// Forgets all, and enters the initial state.
    pub fn start(&self, world: &mut impl World) {
        self.chart.layout.memory().for_each(|slot| world.write(slot, self.chart.slots[slot].start));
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
        let (mut total, mut last) = (0.0, None);
        for &transition in choice {
            let weight = self.weight(transition, &mut |slot| world.read(slot));
            if weight > 0.0 {
                (total, last) = (total + weight, Some(transition));
            }
        }
        let last = last?;
        let earlier = choice.iter().copied().take_while(|&transition| transition != last).find(|&transition| {
            let weight = self.weight(transition, &mut |slot| world.read(slot));
            let rest = total - weight;
            weight > 0.0 && world.takes(weight, core::mem::replace(&mut total, rest))
        });
        earlier.or(Some(last))
    }

    /// Visits the stages of a transition from the leaf at this position, and returns the position of the next leaf.
    pub fn route(&self, leaf: usize, transition: usize, visit: &mut impl FnMut(Stage)) -> usize {
        let (chart, source) = (&self.chart, self.chart.transitions[transition].source);
        let Some(target) = chart.transitions[transition].target else {
            visit(Stage::Take(transition));
            return leaf;
        };
        let holds_target = |&state: &usize| chart.is_within(chart.states[target].parent, state);
        let kept = chart.lineage(source).find(holds_target).unwrap_or(ROOT);
        chart.lineage(self.leaves[leaf]).take_while(|&state| state != kept).for_each(|state| visit(Stage::Exit(state)));
        visit(Stage::Take(transition));
        for up in (0..self.depths[target] - self.depths[kept]).rev() {
            chart.lineage(target).nth(up).into_iter().for_each(|state| visit(Stage::Enter(state)));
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

    fn pass(&self, stage: Stage, world: &mut impl World) {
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
