//! The world in which the verifier steps a machine. It settles a fact only when the step asks for it.

use foreknow_model::machine::{MachineFile, Observation};
use foreknow_runtime::machine::chart::Effect;
use foreknow_runtime::machine::step::{Stage, World};

use super::pairings::{Npc, Pairing};
use crate::choices::ChoiceEnumerator;

pub(super) struct MachineWorld<'a> {
    file: &'a MachineFile,
    samples: &'a [Vec<f64>],
    pub(super) pairing: &'a Pairing,
    pub(super) choices: ChoiceEnumerator,
    pub(super) values: Vec<f64>,
    /// For each fact and event: which of its samples is settled on, and which is tried first.
    picks: Vec<Pick>,
    /// The same for the NPC that it faces.
    other: Pick,
    pub(super) stages: Vec<Stage>,
    pub(super) fired: Option<usize>,
    /// The memory as the guards saw it.
    pub(super) guarded: Vec<f64>,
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

    fn current(self) -> usize {
        self.settled.unwrap_or(self.first)
    }
}

impl<'a> MachineWorld<'a> {
    pub(super) fn new(file: &'a MachineFile, samples: &'a [Vec<f64>], pairing: &'a Pairing) -> Self {
        let layout = file.chart().layout;
        Self {
            file,
            samples,
            pairing,
            choices: ChoiceEnumerator::default(),
            values: vec![0.0; layout.memory().len()],
            picks: vec![Pick::default(); layout.own().start],
            other: Pick::default(),
            stages: Vec::new(),
            fired: None,
            guarded: Vec::new(),
        }
    }

    fn forget(&mut self) {
        for pick in self.picks.iter_mut().chain([&mut self.other]) {
            pick.settled = None;
        }
        self.stages.clear();
        self.fired = None;
    }

    pub(super) fn start(&mut self) {
        self.forget();
        for event in self.picks[self.file.chart().layout.events()].iter_mut() {
            event.settled = Some(0);
        }
        self.file.program.start(self);
    }

    pub(super) fn step(&mut self, memory: impl Iterator<Item = f64>) {
        self.forget();
        for (slot, value) in self.values.iter_mut().zip(memory) {
            *slot = value;
        }
        self.fired = self.file.program.step(self);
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
        (self.samples[slot][self.picks[slot].current()], self.picks[slot].settled.is_some())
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
            _ if slot < own => self.samples[slot][self.picks[slot].settle(self.samples[slot].len(), &mut self.choices)],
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
        self.choices.choose(2) == 0
    }

    fn command(&mut self, _command: usize) {}

    fn passes(&mut self, stage: Stage) {
        if self.stages.is_empty() {
            self.guarded.clone_from(&self.values);
        }
        self.stages.push(stage);
    }
}
