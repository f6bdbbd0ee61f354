//! The one meaning of a machine. A game steps it in its own [`World`], and the verifier in every possible one.
//!
//! A tick advances the timers and fires at most one transition in each [region](super::regions). Transitions are tried by
//! priority, then from the innermost state outwards, then in the order of the file. The weighted ones of one state and
//! priority are tried together, as one draw, and so are those with a score. All are chosen before any fires.
#![allow(missing_docs, reason = "hidden, and for the compiler and the verifier only")]

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::chart::{Chart, Code, Effect, LEAF, MOST_REGIONS, Wait};
pub use super::regions::Stage;
use super::regions::{self, Position, Region, Router};

/// Weights are cut to this, so that their sum is finite.
const MAX_WEIGHT: f64 = 1e30;
/// The most pairs of a state and a transition that can leave it.
const MOST_PAIRS: usize = 1 << 24;

/// What a step reads, changes and leaves to chance.
pub trait World {
    fn read(&mut self, slot: usize) -> f64;

    fn write(&mut self, slot: usize, value: f64);

    /// Whether a draw falls to an outcome of this weight, and not to the later ones that make up `total`.
    fn takes(&mut self, weight: f64, total: f64) -> bool;

    /// The transition of a choice that has the highest score. The verifier has a quicker way than to try all the facts.
    fn best(&mut self, program: &Program, choice: &Choice) -> Option<usize> {
        program.best(choice, &mut |slot| self.read(slot))
    }

    fn command(&mut self, command: usize);

    fn passes(&mut self, _stage: Stage) {}
}

/// The transitions that are tried together: one, those of a draw, or those with a score.
#[derive(Debug)]
pub struct Choice {
    pub transitions: Vec<usize>,
    pub source: usize,
    pub is_scored: bool,
    /// A bit for each region that all of them act in. Once another transition has taken one, none of them can fire.
    pub common_regions: u64,
}

/// A sound chart, with the tables that a step needs.
#[derive(Debug)]
pub struct Program {
    chart: Chart,
    pub regions: Vec<Region>,
    /// Of each state.
    pub positions: Vec<Position>,
    /// Of each transition, a bit for each region that it acts in. Two that share one do not both fire in a tick.
    pub acts_in: Vec<u64>,
    /// In the order of trial.
    choices: Vec<Choice>,
    /// For each leaf of the outermost region, the choices that can leave it or a state inside it, rising.
    agendas: Vec<Vec<u32>>,
}

/// Takes a way in a world.
struct InWorld<'a, W> {
    program: &'a Program,
    world: &'a mut W,
}

impl<W: World> Router for InWorld<'_, W> {
    #[inline]
    fn branch(&mut self, slot: usize, values: Range<usize>, mut then: impl FnMut(&mut Self, usize)) {
        let value = self.world.read(slot) as usize;
        if values.contains(&value) {
            then(self, value);
        }
    }

    #[inline]
    fn set(&mut self, slot: usize, value: usize) {
        self.world.write(slot, value as f64);
    }

    fn pass(&mut self, stage: Stage) {
        self.program.pass(stage, self.world);
    }
}

impl Program {
    /// `None` if the chart is unsound or too large.
    pub fn new(chart: Chart) -> Option<Self> {
        if !chart.is_sound() {
            return None;
        }
        let (regions, positions) = regions::survey(&chart)?;
        let mut program =
            Self { chart, regions, positions, acts_in: Vec::new(), choices: Vec::new(), agendas: Vec::new() };
        program.acts_in = (0..program.chart.transitions.len()).map(|number| program.regions_of(number)).collect();
        program.choices = program.group_transitions();
        program.agendas = program.list_agendas()?;
        Some(program)
    }

    fn group_transitions(&self) -> Vec<Choice> {
        let mut choices: Vec<Choice> = Vec::new();
        let mut shared = BTreeMap::new();
        for (number, transition) in self.chart.transitions.iter().enumerate() {
            let source = transition.source;
            let is_scored = transition.score.is_some();
            let choice = match transition.weight.or(transition.score) {
                Some(_) => *shared.entry((source, transition.priority, is_scored)).or_insert(choices.len()),
                None => choices.len(),
            };
            if choice == choices.len() {
                choices.push(Choice { transitions: Vec::new(), source, is_scored, common_regions: u64::MAX });
            }
            choices[choice].transitions.push(number);
            choices[choice].common_regions &= self.acts_in[number];
        }
        let priority = |choice: &Choice| self.chart.transitions[choice.transitions[0]].priority;
        choices.sort_by_key(|choice| Reverse((priority(choice), self.positions[choice.source].depth)));
        choices
    }

    fn list_agendas(&self) -> Option<Vec<Vec<u32>>> {
        let mut agendas = vec![Vec::new(); self.leaves().len()];
        let mut room = MOST_PAIRS;
        for (number, choice) in (0..).zip(&self.choices) {
            let outer = self.chart.lineage(choice.source).find(|&state| self.positions[state].region == 0)?;
            let leaves = self.positions[outer].leaves.clone();
            room = room.checked_sub(leaves.len())?;
            for agenda in &mut agendas[leaves] {
                agenda.push(number);
            }
        }
        Some(agendas)
    }

    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// Those of the outermost region.
    pub fn leaves(&self) -> &[usize] {
        &self.regions[0].leaves
    }

    /// The first region that a transition acts in. Those that are chosen fire in the order of this.
    pub fn home(&self, transition: usize) -> usize {
        self.acts_in[transition].trailing_zeros() as usize
    }

    /// Whether two transitions act in the same region.
    pub fn conflict(&self, one: usize, other: usize) -> bool {
        self.acts_in[one] & self.acts_in[other] != 0
    }

    /// Whether the transitions of a choice differ in the regions that they act in.
    pub fn is_mixed(&self, choice: &Choice) -> bool {
        choice.transitions.iter().any(|&transition| self.acts_in[transition] != choice.common_regions)
    }

    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The choices that may be tried while the outermost region is in the leaf at this position, in the order of trial.
    pub fn agenda(&self, leaf: usize) -> impl Iterator<Item = &Choice> {
        self.agenda_numbers(leaf).iter().map(|&choice| &self.choices[choice as usize])
    }

    /// Their places among the [`choices`](Self::choices).
    pub fn agenda_numbers(&self, leaf: usize) -> &[u32] {
        self.agendas.get(leaf).map_or(&[], Vec::as_slice)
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

    /// A transition's score, or 0 if it is not ready. It has no hysteresis yet.
    pub fn score(&self, transition: usize, read: &mut impl FnMut(usize) -> f64) -> f64 {
        let score = self.chart.transitions[transition].score.filter(|_| self.weight(transition, read) > 0.0);
        score.map_or(0.0, |score| self.value(score, read))
    }

    /// Whether a transition with a score leads to where the machine is, so that there is nothing to do if it wins.
    pub fn stays(&self, transition: usize, read: &mut impl FnMut(usize) -> f64) -> bool {
        self.chart.transitions[transition].target.is_some_and(|target| self.is_active(target, read))
    }

    /// The transition with the highest score above 0, and of equals the first.
    pub fn best(&self, choice: &Choice, read: &mut impl FnMut(usize) -> f64) -> Option<usize> {
        let mut best = None;
        let mut highest = 0.0;
        for &transition in &choice.transitions {
            let mut score = self.score(transition, read);
            if score > 0.0 && self.stays(transition, read) {
                score += self.chart.states[choice.source].hysteresis;
            }
            if score > highest {
                best = Some(transition);
                highest = score;
            }
        }
        best
    }

    /// Forgets all, and enters the initial state.
    pub fn start(&self, world: &mut impl World) {
        for slot in self.chart.layout.memory() {
            // What `dt` has left over belongs to the tick that is about to be made.
            if self.chart.clock.is_none_or(|clock| clock.carried != slot) {
                world.write(slot, self.chart.slots[slot].start);
            }
        }
        self.route_in(&mut InWorld { program: self, world });
    }

    /// One tick. Returns the first transition that fired.
    #[inline]
    pub fn step(&self, world: &mut impl World) -> Option<usize> {
        self.pass_time(world);
        let mut agenda = self.agenda(world.read(LEAF) as usize);
        if self.regions.len() > 1 {
            return self.step_regions(agenda, world);
        }
        let fired = agenda.find_map(|choice| self.decide(choice, world))?;
        self.route(fired, &mut InWorld { program: self, world });
        Some(fired)
    }

    #[inline(never)]
    fn step_regions<'a>(&self, agenda: impl Iterator<Item = &'a Choice>, world: &mut impl World) -> Option<usize> {
        let mut chosen = [None; MOST_REGIONS];
        let mut taken = 0;
        for choice in agenda {
            if taken & choice.common_regions == 0
                && self.is_active(choice.source, &mut |slot| world.read(slot))
                && let Some(transition) = self.decide(choice, world)
                && taken & self.acts_in[transition] == 0
            {
                chosen[self.home(transition)] = Some(transition as u32);
                taken |= self.acts_in[transition];
            }
        }
        let chosen = chosen[..self.regions.len()].iter().flatten().map(|&transition| transition as usize);
        for transition in chosen.clone() {
            self.route(transition, &mut InWorld { program: self, world });
        }
        chosen.take(1).next()
    }

    #[inline]
    fn pass_time(&self, world: &mut impl World) {
        for region in &self.regions {
            let Some(&leaf) = region.leaves.get(world.read(region.slot) as usize) else { continue };
            for number in self.chart.lineage(leaf) {
                let state = &self.chart.states[number];
                if state.longest > 0 {
                    let ticks = world.read(state.timer) + 1.0;
                    world.write(state.timer, ticks.min(state.longest.into()));
                }
                for wait in &state.waits {
                    self.advance(wait, world);
                }
                if number == region.root {
                    break;
                }
            }
        }
    }

    #[inline(never)]
    fn advance(&self, wait: &Wait, world: &mut impl World) {
        let held = world.read(wait.slot);
        if let Some(event) = wait.event.filter(|_| held == 0.0) {
            let is_sent = self.value(event, &mut |slot| world.read(slot)) != 0.0;
            return world.write(wait.slot, is_sent.into());
        }
        if held >= wait.due() {
            return;
        }
        let step = self.chart.clock.filter(|_| wait.is_real_time).map_or(1.0, |clock| world.read(clock.dt));
        let before = held - f64::from(wait.event.is_some());
        let now = before + step;
        // Its length is drawn as time goes by: of the lengths that are still open, some have just been passed. So no
        // slot has to hold it.
        let ruled_out = before.max(f64::from(wait.least) - 1.0);
        let most = f64::from(wait.most);
        let has_ended = now >= most || now > ruled_out && world.takes(now - ruled_out, most - ruled_out);
        world.write(wait.slot, if has_ended { wait.due() } else { held + step });
    }

    #[inline]
    fn decide(&self, choice: &Choice, world: &mut impl World) -> Option<usize> {
        if choice.is_scored {
            return world.best(self, choice).filter(|&best| !self.stays(best, &mut |slot| world.read(slot)));
        }
        self.draw(&choice.transitions, world)
    }

    fn draw(&self, choice: &[usize], world: &mut impl World) -> Option<usize> {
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

    pub fn effects(&self, stage: Stage) -> &[Effect] {
        match stage {
            Stage::Exit(state) => &self.chart.states[state].exit,
            Stage::Take(transition) => &self.chart.transitions[transition].effects,
            Stage::Enter(state) => &self.chart.states[state].enter,
        }
    }

    pub(super) fn pass(&self, stage: Stage, world: &mut impl World) {
        world.passes(stage);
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
