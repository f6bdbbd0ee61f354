//! One NPC's memory, facts and RNG. Every slot always holds a value that its declaration allows.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::chart::ROOT;
use super::regions::{Silently, Stage};
use super::step::World;
use super::{Command, Event, Fact, Machine, StateId, Variable};
use crate::baked::file::{Kind, Reader, Writer, require};
use crate::{LoadError, ValueError, splitmix, time};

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

/// Is told what a step does. A closure that takes a command is one.
#[doc(hidden)]
pub trait Observer {
    fn command(&mut self, command: Command);

    /// The outcome of a draw, where the RNG has given `drawn`.
    #[inline]
    fn draws(&mut self, drawn: bool) -> bool {
        drawn
    }

    /// A stage is about to be passed, with these slots.
    #[inline]
    fn passes(&mut self, _: Stage, _slots: &[f64]) {}

    /// The agent has been started, if it needed that, and the tick itself begins.
    #[inline]
    fn begins(&mut self) {}

    /// The tick has ended. Its events still hold.
    #[inline]
    fn ends(&mut self, _slots: &[f64]) {}
}

impl<Act: FnMut(Command)> Observer for Act {
    #[inline]
    fn command(&mut self, command: Command) {
        self(command);
    }
}

pub(super) struct Game<'a, O: ?Sized> {
    pub(super) slots: &'a mut [f64],
    pub(super) rng: &'a mut u64,
    pub(super) observer: &'a mut O,
}

impl<O: Observer + ?Sized> World for Game<'_, O> {
    #[inline]
    fn read(&mut self, slot: usize) -> f64 {
        self.slots[slot]
    }

    #[inline]
    fn write(&mut self, slot: usize, value: f64) {
        self.slots[slot] = value;
    }

    fn takes(&mut self, weight: f64, total: f64) -> bool {
        self.observer.draws((splitmix::next(self.rng) >> 11) as f64 / (1_u64 << 53) as f64 * total < weight)
    }

    fn command(&mut self, command: usize) {
        self.observer.command(Command(command));
    }

    #[inline]
    fn passes(&mut self, stage: Stage) {
        self.observer.passes(stage, self.slots);
    }
}

impl Agent {
    pub(super) fn new(machine: Machine, attributes: &[f64], mut seed: u64) -> Self {
        let chart = machine.chart();
        let rng = splitmix::next(&mut seed);
        let mut slots: Box<[f64]> = chart.slots.iter().map(|slot| slot.start).collect();
        machine.program.route_in(&mut Silently(&mut slots));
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

    /// Sends an event, which holds for the next step only. Of several that exclude each other, the one that the file lists
    /// first counts.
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
    pub fn start(&mut self, mut act: impl FnMut(Command)) {
        self.start_observed(&mut act);
    }

    #[doc(hidden)]
    pub fn start_observed<O: Observer + ?Sized>(&mut self, observer: &mut O) {
        self.machine.program.start(&mut Game { slots: &mut self.slots, rng: &mut self.rng, observer });
        self.has_started = true;
    }

    /// Says how long the next tick is, to a machine whose file has `dt`. Any other machine counts ticks.
    ///
    /// Call it once before each step: time passes in whole milliseconds, and the rest is carried over. A length outside the
    /// declared range counts as the nearest end.
    pub fn set_dt(&mut self, dt: Duration) {
        let chart = self.machine.chart();
        let Some(clock) = chart.clock else { return };
        let mut carried = self.slots[clock.carried] as u32;
        let milliseconds = time::whole_milliseconds(dt, &mut carried);
        self.slots[clock.carried] = chart.slots[clock.carried].fit(carried.into());
        self.slots[clock.dt] = chart.slots[clock.dt].fit(milliseconds.into());
    }

    /// [`set_dt`](Self::set_dt), and then [`step`](Self::step).
    pub fn step_dt(&mut self, dt: Duration, act: impl FnMut(Command)) {
        self.set_dt(dt);
        self.step(act);
    }

    /// Runs one tick, and gives each command to `act` in order. It starts the agent first if need be.
    pub fn step(&mut self, act: impl FnMut(Command)) {
        self.fire(act);
    }

    /// As [`step`](Self::step), and says which transition fired first.
    #[doc(hidden)]
    pub fn fire(&mut self, mut act: impl FnMut(Command)) -> Option<usize> {
        self.step_observed(&mut act)
    }

    #[doc(hidden)]
    #[inline]
    pub fn step_observed<O: Observer + ?Sized>(&mut self, observer: &mut O) -> Option<usize> {
        let program = &self.machine.program;
        let game = &mut Game { slots: &mut self.slots, rng: &mut self.rng, observer };
        if !core::mem::replace(&mut self.has_started, true) {
            program.start(game);
        }
        game.observer.begins();
        let fired = program.step(game);
        game.observer.ends(game.slots);
        self.slots[program.chart().layout.events()].fill(0.0);
        fired
    }

    /// The innermost state that it is in. With parallel regions, that is the first of [`states`](Self::states).
    #[inline]
    pub fn state(&self) -> StateId {
        self.states().next().unwrap_or(StateId(ROOT))
    }

    /// The innermost state of each region that is active.
    #[inline]
    pub fn states(&self) -> impl Iterator<Item = StateId> {
        self.machine.program.innermost(&self.slots).map(StateId)
    }

    /// Whether it is in `state`, or in a state inside it.
    pub fn is_in(&self, state: StateId) -> bool {
        state.0 < self.machine.chart().states.len()
            && self.machine.program.is_active(state.0, &mut |slot| self.slots[slot])
    }

    #[doc(hidden)]
    pub fn slots(&self) -> &[f64] {
        &self.slots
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
