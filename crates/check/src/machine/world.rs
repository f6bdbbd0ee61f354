//! The world in which the verifier steps a machine. It settles a fact only when the step asks for it.

use std::ops::Range;

use foreknow_model::machine::{MachineFile, Observation};
use foreknow_model::rules::{Expression, Watched};
use foreknow_runtime::machine::chart::Effect;
use foreknow_runtime::machine::step::{Choice, Program, Stage, World};

use super::inputs::Inputs;
use super::npc::Npc;
use super::pairings::Pairing;
use crate::Limit;
use crate::choices::ChoiceEnumerator;
use crate::ranking::{Order, Score, Values, Variable, class_of};

static NO_SCORE: Expression = Expression::Constant(0.0);

pub(super) struct MachineWorld<'a> {
    file: &'a MachineFile,
    inputs: &'a Inputs<'a>,
    pub(super) pairing: &'a Pairing,
    pub(super) choices: ChoiceEnumerator,
    pub(super) values: Vec<f64>,
    /// What each of the [`Inputs::stopwatches`] holds, and its readings.
    pub(super) stopwatches: Vec<u32>,
    readings: Vec<[bool; 3]>,
    /// For each fact and event: which of its samples is settled on, and which is tried first.
    picks: Vec<Pick>,
    /// The same for the NPC that it faces.
    other: Pick,
    /// How the scores of this tick have come out, and what they read. A later choice must agree with those.
    orders: Vec<Order<'a>>,
    scored: Vec<Variable<'a>>,
    pub(super) stages: Vec<Stage>,
    pub(super) draws: Vec<bool>,
    /// The memory as the guards saw it.
    pub(super) guarded: Vec<f64>,
    /// Once this is set, its runs mean nothing.
    pub(super) limit: Option<Limit>,
}

#[derive(Clone, Copy, Default)]
struct Pick {
    settled: Option<usize>,
    first: usize,
}

impl Pick {
    fn settle(&mut self, count: usize, choices: &mut ChoiceEnumerator) -> usize {
        *self.settled.get_or_insert_with(|| (self.first + choices.choose(count)) % count)
    }

    /// Settles only the class. A score may later move it to another sample in that.
    fn settle_class(&mut self, classes: &[Range<usize>], choices: &mut ChoiceEnumerator) -> usize {
        *self.settled.get_or_insert_with(|| match choices.choose(classes.len()) {
            0 => self.first,
            further => {
                classes[(classes.partition_point(|class| class.end <= self.first) + further) % classes.len()].start
            }
        })
    }

    fn current(self) -> usize {
        self.settled.unwrap_or(self.first)
    }
}

impl<'a> MachineWorld<'a> {
    pub(super) fn new(file: &'a MachineFile, inputs: &'a Inputs<'a>, pairing: &'a Pairing) -> Self {
        let layout = file.chart().layout;
        Self {
            file,
            inputs,
            pairing,
            choices: ChoiceEnumerator::default(),
            values: vec![0.0; layout.memory().len()],
            picks: vec![Pick::default(); layout.own().start],
            other: Pick::default(),
            stages: Vec::new(),
            draws: Vec::new(),
            guarded: Vec::new(),
            stopwatches: vec![0; inputs.stopwatches.len()],
            readings: vec![[false; 3]; inputs.stopwatches.len()],
            orders: Vec::new(),
            scored: Vec::new(),
            limit: None,
        }
    }

    fn forget(&mut self) {
        for pick in self.picks.iter_mut().chain([&mut self.other]) {
            pick.settled = None;
        }
        self.stages.clear();
        self.draws.clear();
        self.orders.clear();
        self.scored.clear();
    }

    pub(super) fn start(&mut self) {
        self.forget();
        for event in self.picks[self.file.chart().layout.events()].iter_mut() {
            event.settled = Some(0);
        }
        self.file.program.start(self);
        self.stopwatches.fill(0);
        self.update_stopwatches(true);
    }

    /// `memory` has the slots, and then the stopwatches.
    pub(super) fn step(&mut self, mut memory: impl Iterator<Item = f64>) {
        self.forget();
        for (slot, value) in self.values.iter_mut().zip(&mut memory) {
            *slot = value;
        }
        for (held, value) in self.stopwatches.iter_mut().zip(memory) {
            *held = value as u32;
        }
        self.file.program.step(self);
        self.update_stopwatches(false);
    }

    fn update_stopwatches(&mut self, is_start: bool) {
        let file = self.file;
        for (place, &number) in self.inputs.stopwatches.iter().enumerate() {
            let before = self.stopwatches[place];
            let dt = file.chart().clock.filter(|_| before > 0).map_or(0.0, |clock| self.read(clock.dt));
            let left = before.saturating_sub(dt as u32);
            (self.stopwatches[place], self.readings[place]) =
                file.book.stopwatches[number].update(before, left, is_start, self);
        }
    }

    /// The transitions that fired, in order.
    pub(super) fn fired(&self) -> impl Iterator<Item = usize> {
        self.stages
            .iter()
            .filter_map(|&stage| if let Stage::Take(transition) = stage { Some(transition) } else { None })
    }

    /// Settles an input of a score as far as other expressions can tell, and leaves the rest to the ranking.
    fn add_scored(&mut self, input: u32) {
        if self.scored.iter().any(|known| known.input == input) {
            return;
        }
        let slot = input as usize;
        let value = self.read(slot);
        let classes = &self.inputs.classes[slot];
        let values = match classes.is_empty() {
            true => Values::Between(value, value),
            false => Values::Free(&self.inputs.samples[slot], class_of(classes, self.picks[slot].current())),
        };
        self.scored.push(Variable { input, values });
    }

    /// Has later runs try this one's facts first, so that a trace changes as little as it can.
    pub(super) fn prefer_these(&mut self) {
        let facts = &mut self.picks[self.file.chart().layout.facts()];
        for pick in facts.iter_mut().chain([&mut self.other]) {
            pick.first = pick.current();
        }
    }

    /// The value of a fact or an event, and whether it mattered.
    pub(super) fn fact_or_event(&self, slot: usize) -> (f64, bool) {
        (self.inputs.samples[slot][self.picks[slot].current()], self.picks[slot].settled.is_some())
    }

    /// The NPC that it faces, and whether that mattered.
    pub(super) fn faces(&self) -> (&'a Npc, bool) {
        (&self.pairing.others[self.other.current()], self.other.settled.is_some())
    }

    fn settle_other(&mut self) -> &'a Npc {
        &self.pairing.others[self.other.settle(self.pairing.others.len(), &mut self.choices)]
    }

    /// The value of a slot, or of what only a rule can observe.
    pub(super) fn input(&mut self, input: u32) -> f64 {
        let Some(at) = (input as usize).checked_sub(self.file.chart().slots.len()) else {
            return self.read(input as usize);
        };
        let gives = |command, &stage: &Stage| self.file.program.effects(stage).contains(&Effect::Command(command));
        match self.file.observations()[at] {
            Observation::Entered(state) => self.stages.contains(&Stage::Enter(state)).into(),
            Observation::Exited(state) => self.stages.contains(&Stage::Exit(state)).into(),
            Observation::Did(command) => self.stages.iter().any(|stage| gives(command, stage)).into(),
            Observation::Own => self.pairing.own.number as f64,
            Observation::Other => self.settle_other().number as f64,
            Observation::Stopwatch(number, reading) => {
                let place = self.inputs.stopwatches.binary_search(&number);
                place.is_ok_and(|place| self.readings[place][reading as usize]).into()
            }
        }
    }

    /// Whether `transition` could have been ready beside the one that fired, given what has been settled.
    pub(super) fn might_be_ready<E>(
        &mut self,
        transition: usize,
        mut work: impl FnMut() -> Result<(), E>,
    ) -> Result<bool, E> {
        let file = self.file;
        let choices = std::mem::take(&mut self.choices);
        let other = self.other;
        std::mem::swap(&mut self.values, &mut self.guarded);
        let mut opened = Vec::new();
        let mut is_ready = Ok(false);
        while let Ok(false) = is_ready {
            let weight = file.program.weight(transition, &mut |slot| {
                if self.picks.get(slot).is_some_and(|pick| pick.settled.is_none()) {
                    opened.push(slot);
                }
                self.read(slot)
            });
            for slot in opened.drain(..) {
                self.picks[slot].settled = None;
            }
            self.other = other;
            is_ready = work().map(|()| weight > 0.0);
            if !self.choices.advance() {
                break;
            }
        }
        std::mem::swap(&mut self.values, &mut self.guarded);
        self.choices = choices;
        is_ready
    }
}

impl World for MachineWorld<'_> {
    fn read(&mut self, slot: usize) -> f64 {
        let own = self.picks.len();
        match slot {
            _ if slot < self.values.len() => self.values[slot],
            _ if slot < own => {
                let samples = &self.inputs.samples[slot];
                samples[match &self.inputs.classes[slot][..] {
                    [] => self.picks[slot].settle(samples.len(), &mut self.choices),
                    classes => self.picks[slot].settle_class(classes, &mut self.choices),
                }]
            }
            _ => match (slot - own).checked_sub(self.pairing.own.attributes.len()) {
                None => self.pairing.own.attributes[slot - own],
                Some(at) => self.settle_other().attributes[at],
            },
        }
    }

    fn write(&mut self, slot: usize, value: f64) {
        self.values[slot] = value;
    }

    fn takes(&mut self, _weight: f64, _total: f64) -> bool {
        let is_taken = self.choices.choose(2) == 0;
        self.draws.push(is_taken);
        is_taken
    }

    fn best(&mut self, program: &Program, choice: &Choice) -> Option<usize> {
        let inputs = self.inputs;
        let mut scores = Vec::new();
        for &transition in &choice.transitions {
            let is_ready = program.weight(transition, &mut |slot| self.read(slot)) > 0.0;
            let expression = inputs.scores[transition].as_ref().filter(|_| is_ready).unwrap_or(&NO_SCORE);
            expression.inputs(&mut |input| self.add_scored(input));
            let stays = program.stays(transition, &mut |slot| self.read(slot));
            let hysteresis = if stays { program.chart().states[choice.source].hysteresis } else { 0.0 };
            scores.push(Score { expression, hysteresis });
        }
        self.orders.push(Order { scores, best: Vec::new() });
        let mut ranker = inputs.ranker.borrow_mut();
        let held = ranker.bytes;
        let mut pace = |bytes: usize| {
            self.limit = self
                .limit
                .or_else(|| inputs.meter.spend(1).and_then(|()| inputs.meter.allow_memory(held + bytes)).err());
            self.limit.is_none()
        };
        let continuations = ranker.continuations(&mut self.orders, &self.scored, &mut pace);
        let chosen = continuations.get(self.choices.choose(continuations.len()))?;
        for (variable, &sample) in self.scored.iter().zip(&chosen.samples) {
            if let Values::Free(..) = variable.values {
                self.picks[variable.input as usize].settled = Some(sample);
            }
        }
        self.orders.last_mut()?.best.push(chosen.next);
        chosen.next.map(|place| choice.transitions[place])
    }

    fn command(&mut self, _command: usize) {}

    fn passes(&mut self, stage: Stage) {
        if self.stages.is_empty() {
            self.guarded.clone_from(&self.values);
        }
        self.stages.push(stage);
    }
}

impl Watched for MachineWorld<'_> {
    fn holds(&mut self, condition: &Expression) -> bool {
        condition.holds(&mut |input| self.input(input))
    }

    fn restarts(&mut self) -> bool {
        self.choices.choose(2) == 0
    }
}
