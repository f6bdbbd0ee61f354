//! The world in which the verifier steps a machine. It settles a fact only when the step asks for it.

use foreknow_model::machine::{MachineFile, Observation};
use foreknow_runtime::machine::chart::Effect;
use foreknow_runtime::machine::step::{Stage, World};

use super::meetings::{Meeting, Npc};
use crate::enumerated::ChoiceEnumerator;

pub(super) struct Trial<'a> {
    design: &'a MachineFile,
    samples: &'a [Vec<f64>],
    pub(super) meeting: &'a Meeting,
    pub(super) odometer: ChoiceEnumerator,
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
    fn settle(&mut self, count: usize, odometer: &mut ChoiceEnumerator) -> usize {
        *self.settled.get_or_insert_with(|| (self.first + odometer.choose(count)) % count)
    }

    fn current(self) -> usize {
        self.settled.unwrap_or(self.first)
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new(design: &'a MachineFile, samples: &'a [Vec<f64>], meeting: &'a Meeting) -> Self {
        let layout = design.chart().layout;
        Self {
            design,
            samples,
            meeting,
            odometer: ChoiceEnumerator::default(),
            values: vec![0.0; layout.memory().len()],
            picks: vec![Pick::default(); layout.own().start],
            other: Pick::default(),
            stages: Vec::new(),
            fired: None,
            guarded: Vec::new(),
        }
    }

    fn forget(&mut self) {
        self.picks.iter_mut().chain([&mut self.other]).for_each(|pick| pick.settled = None);
        self.stages.clear();
        self.fired = None;
    }

    pub(super) fn start(&mut self) {
        self.forget();
        self.picks[self.design.chart().layout.events()].iter_mut().for_each(|event| event.settled = Some(0));
        self.design.program.start(self);
    }

    pub(super) fn step(&mut self, memory: impl Iterator<Item = f64>) {
        self.forget();
        self.values.iter_mut().zip(memory).for_each(|(slot, value)| *slot = value);
        self.fired = self.design.program.step(self);
    }

    /// Has later runs try this one's facts first, so that a story changes as little as it can.
    pub(super) fn prefer_these(&mut self) {
        let facts = &mut self.picks[self.design.chart().layout.facts()];
        facts.iter_mut().chain([&mut self.other]).for_each(|pick| pick.first = pick.current());
    }

    /// The value of a fact or an event, and whether it mattered.
    pub(super) fn sense(&self, slot: usize) -> (f64, bool) {
        (self.samples[slot][self.picks[slot].current()], self.picks[slot].settled.is_some())
    }

    /// The NPC that it faces, and whether that mattered.
    pub(super) fn faces(&self) -> (&'a Npc, bool) {
        (&self.meeting.others[self.other.current()], self.other.settled.is_some())
    }

    fn settle_other(&mut self) -> &'a Npc {
        &self.meeting.others[self.other.settle(self.meeting.others.len(), &mut self.odometer)]
    }

    /// The value of a slot, or of what only a rule can observe.
    pub(super) fn input(&mut self, input: u32) -> f64 {
        let Some(at) = (input as usize).checked_sub(self.design.chart().slots.len()) else {
            return self.read(input as usize);
        };
        let gives = |command, &stage: &Stage| self.design.program.effects(stage).contains(&Effect::Command(command));
        match self.design.observations()[at] {
            Observation::Entered(state) => self.stages.contains(&Stage::Enter(state)).into(),
            Observation::Exited(state) => self.stages.contains(&Stage::Exit(state)).into(),
            Observation::Did(command) => self.stages.iter().any(|stage| gives(command, stage)).into(),
            Observation::Own => self.meeting.own.number as f64,
            Observation::Other => self.settle_other().number as f64,
        }
    }

    /// Whether `transition` could have been ready beside the one that fired, given what has been settled.
    pub(super) fn might_be_ready<E>(
        &mut self,
        transition: usize,
        mut work: impl FnMut() -> Result<(), E>,
    ) -> Result<bool, E> {
        let (design, odometer, other) = (self.design, std::mem::take(&mut self.odometer), self.other);
        std::mem::swap(&mut self.values, &mut self.guarded);
        let (mut opened, mut is_ready) = (Vec::new(), Ok(false));
        while let Ok(false) = is_ready {
            let weight = design.program.weight(transition, &mut |slot| {
                opened.extend(self.picks.get(slot).is_some_and(|pick| pick.settled.is_none()).then_some(slot));
                self.read(slot)
            });
            opened.drain(..).for_each(|slot| self.picks[slot].settled = None);
            self.other = other;
            is_ready = work().map(|()| weight > 0.0);
            if !self.odometer.advance() {
                break;
            }
        }
        std::mem::swap(&mut self.values, &mut self.guarded);
        self.odometer = odometer;
        is_ready
    }
}

impl World for Trial<'_> {
    fn read(&mut self, slot: usize) -> f64 {
        let own = self.picks.len();
        match slot {
            _ if slot < self.values.len() => self.values[slot],
            _ if slot < own => {
                self.samples[slot][self.picks[slot].settle(self.samples[slot].len(), &mut self.odometer)]
            }
            _ => match (slot - own).checked_sub(self.meeting.own.attributes.len()) {
                None => self.meeting.own.attributes[slot - own],
                Some(at) => self.settle_other().attributes[at],
            },
        }
    }

    fn write(&mut self, slot: usize, value: f64) {
        self.values[slot] = value;
    }

    fn takes(&mut self, _weight: f64, _total: f64) -> bool {
        self.odometer.choose(2) == 0
    }

    fn command(&mut self, _command: usize) {}

    fn passes(&mut self, stage: Stage) {
        if self.stages.is_empty() {
            self.guarded.clone_from(&self.values);
        }
        self.stages.push(stage);
    }
}
