//! One NPC's memory, facts and RNG. Every slot always holds a value that its declaration allows.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::chart::LEAF;
use super::step::World;
use super::{Command, Event, Fact, Machine, StateId, Variable};
use crate::baked::file::{Kind, Reader, Writer, require};
use crate::{LoadError, ValueError, splitmix};

/// One NPC that a [`Machine`] drives.
///
/// For rollback, keep a clone and copy with `clone_from`, which does not allocate.
#[derive(Debug)]
pub struct Agent {
    pub(super) machine: Machine,
    pub(super) slots: Box<[f64]>,
    pub(super) rng: u64,
    pub(super) has_started: bool,
}

pub(super) struct Game<'a, Act> {
    pub(super) slots: &'a mut [f64],
    pub(super) rng: &'a mut u64,
    pub(super) act: Act,
}

impl<Act: FnMut(Command)> World for Game<'_, Act> {
    #[inline]
    fn read(&mut self, slot: usize) -> f64 {
        self.slots[slot]
    }

    #[inline]
    fn write(&mut self, slot: usize, value: f64) {
        self.slots[slot] = value;
    }

    fn takes(&mut self, weight: f64, total: f64) -> bool {
        (splitmix::next(self.rng) >> 11) as f64 / (1_u64 << 53) as f64 * total < weight
    }

    fn command(&mut self, command: usize) {
        (self.act)(Command(command));
    }
}

impl Agent {
    pub(super) fn new(machine: Machine, attributes: &[f64], mut seed: u64) -> Self {
        let chart = machine.chart();
        let rng = splitmix::next(&mut seed);
        let mut slots: Box<[f64]> = chart.slots.iter().map(|slot| slot.start).collect();
        slots[LEAF] = machine.program.descend(super::chart::ROOT, &mut |_| {}) as f64;
        let mut agent = Self { machine: machine.clone(), slots, rng, has_started: false };
        agent.fill(chart.layout.own(), attributes);
        // Until it meets someone, it faces an NPC that it was checked against.
        let is_first = machine.npcs().next().is_some_and(|(_, first)| first == attributes);
        let other = machine.npcs().nth(usize::from(is_first));
        agent.meet(other.map_or(attributes, |(_, theirs)| theirs));
        agent
    }

    fn fill(&mut self, slots: Range<usize>, values: &[f64]) {
        let declared = &self.machine.chart().slots[slots.clone()];
        let mut before = f64::NEG_INFINITY;
        for (index, (held, slot)) in self.slots[slots].iter_mut().zip(declared).enumerate() {
            let value = values.get(index).copied().unwrap_or(slot.start);
            *held = slot.fit(if slot.is_upper_end { value.max(before) } else { value });
            before = *held;
        }
    }

    /// Sets a fact to a bool, a number, or a position in [`Machine::members`].
    ///
    /// A number outside the fact's range counts as the nearest end, and NaN as the value nearest to zero.
    #[inline]
    pub fn set(&mut self, fact: Fact, value: impl Into<f64>) {
        let chart = self.machine.chart();
        if chart.layout.facts().contains(&fact.0) {
            self.slots[fact.0] = chart.slots[fact.0].fit(value.into());
        }
    }

    /// As [`set`](Self::set), but it refuses what the fact cannot hold, as a tree's agents do.
    ///
    /// # Errors
    /// If the value is out of range, is NaN, or has a fraction and should be whole. The fact is then left as it was.
    pub fn try_set(&mut self, fact: Fact, value: impl Into<f64>) -> Result<(), ValueError> {
        let chart = self.machine.chart();
        if !chart.layout.facts().contains(&fact.0) {
            return Err(ValueError::not_found("there is no such fact"));
        }
        let slot = &chart.slots[fact.0];
        let value = value.into();
        let fitted = slot.fit(value);
        if fitted != value {
            return Err(ValueError::misfit(&slot.name, &slot.declared(), &value));
        }
        self.slots[fact.0] = fitted;
        Ok(())
    }

    /// Sends an event, which holds for the next step only.
    pub fn send(&mut self, event: Event) {
        if self.machine.chart().layout.events().contains(&event.0) {
            self.slots[event.0] = 1.0;
        }
    }

    /// Makes the NPC with these attributes the machine's `other`, until this is called again.
    pub fn meet(&mut self, attributes: &[f64]) {
        self.fill(self.machine.chart().layout.other(), attributes);
    }

    /// Its own attributes.
    #[inline]
    pub fn attributes(&self) -> &[f64] {
        &self.slots[self.machine.chart().layout.own()]
    }

    /// Gives it other attributes, as when it grows. Its next step starts it afresh, since a machine is checked with
    /// each NPC's attributes fixed.
    pub fn respawn(&mut self, attributes: &[f64]) {
        self.fill(self.machine.chart().layout.own(), attributes);
        self.has_started = false;
    }

    /// Resets its variables and enters the initial state, whose commands go to `act`.
    pub fn start(&mut self, act: impl FnMut(Command)) {
        self.machine.program.start(&mut Game { slots: &mut self.slots, rng: &mut self.rng, act });
        self.has_started = true;
    }

    /// Runs one tick, and gives each command to `act` in order. It starts the agent first if need be.
    pub fn step(&mut self, act: impl FnMut(Command)) {
        self.fire(act);
    }

    /// As [`step`](Self::step), and says which transition fired.
    #[doc(hidden)]
    pub fn fire(&mut self, mut act: impl FnMut(Command)) -> Option<usize> {
        if !self.has_started {
            self.start(&mut act);
        }
        let fired = self.machine.program.step(&mut Game { slots: &mut self.slots, rng: &mut self.rng, act });
        self.slots[self.machine.chart().layout.events()].fill(0.0);
        fired
    }

    /// The innermost state that it is in.
    pub fn state(&self) -> StateId {
        StateId(self.machine.program.leaves()[self.slots[LEAF] as usize])
    }

    /// Whether it is in `state`, or in a state inside it.
    pub fn is_in(&self, state: StateId) -> bool {
        self.machine.chart().is_within(self.state().0, state.0)
    }

    /// The value of a variable: 0 or 1, a whole number, or a position in [`Machine::members`].
    pub fn get(&self, variable: Variable) -> i32 {
        self.slots.get(variable.0).map_or(0, |&value| value as i32)
    }

    /// All that its future depends on, as bytes that are the same on every platform. Only this very machine takes them, so
    /// for a saved game use [`save`](Self::save).
    pub fn snapshot(&self) -> Vec<u8> {
        let mut writer = Writer::new(Kind::MachineSnapshot);
        writer.words(&[self.machine.checksum, self.has_started.into()]);
        writer.long(self.rng);
        for value in &self.slots {
            writer.long(value.to_bits());
        }
        writer.finish()
    }

    /// Goes back to a snapshot of any agent of the same machine, without allocating. On an error nothing changes.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), LoadError> {
        let mut reader = Reader::open(snapshot, Kind::MachineSnapshot)?;
        if reader.word()? != self.machine.checksum {
            return Err(LoadError::OtherMachine);
        }
        let has_started = reader.word()? != 0;
        let rng = reader.long()?;
        // All is checked before anything is stored, so that an error changes nothing.
        let mut trial = reader.clone();
        for slot in &self.machine.chart().slots {
            let value = f64::from_bits(trial.long()?);
            require(slot.fit(value) == value)?;
        }
        trial.finish()?;
        for held in &mut self.slots {
            *held = f64::from_bits(reader.long()?);
        }
        self.has_started = has_started;
        self.rng = rng;
        Ok(())
    }
}

impl Clone for Agent {
    fn clone(&self) -> Self {
        Self { machine: self.machine.clone(), slots: self.slots.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.machine.clone_from(&source.machine);
        self.slots.clone_from(&source.slots);
        self.rng = source.rng;
        self.has_started = source.has_started;
    }
}
