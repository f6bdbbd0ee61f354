//! A machine as a transition system. It runs the runtime's own step under every choice of facts, events, NPCs and draws.
//!
//! Nothing is abstracted. A fact is tried at one value of each set that no expression can tell apart, and only when it
//! is read; NPCs are merged likewise, in [`pairings`]; and a draw may fall to any transition whose weight is above 0.

use foreknow_model::machine::MachineFile;
use foreknow_model::{Error, Spec};
use foreknow_runtime::Atom;

use super::audit::Firings;
use super::inputs::Inputs;
use super::pairings::{self, Pairing};
use super::trace_text::{self, ScriptWriter};
use super::world::MachineWorld;
use crate::Limit;
use crate::bits::Bits;
use crate::choices::ChoiceEnumerator;
use crate::ctl::Path;
use crate::explicit::{Exploration, Explorer, Format, Halt, Run, TransitionSystem};
use crate::meter::Meter;
use crate::replay::Broken;
use crate::trace_text::Replayed;
use crate::vacuity::atoms_of;

/// A state is the memory slots, the stopwatches and the number of a [`Pairing`], two to a word, and then a bit for each atom.
pub(crate) struct MachineSystem<'a> {
    pub(super) file: &'a MachineFile,
    atoms: Vec<Atom>,
    inputs: Inputs<'a>,
    pub(super) pairings: Vec<Pairing>,
    /// The limit that was reached while listing the pairings.
    halted: Option<Limit>,
    pub(super) firings: Firings,
}

impl<'a> MachineSystem<'a> {
    pub(crate) fn new(file: &'a MachineFile, specs: &[Spec], meter: &'a Meter<'a>) -> Result<Self, Error> {
        let atoms = atoms_of(specs, &file.book);
        let conditions = atoms.iter().map(|atom| file.book.atoms[atom.index()].0.clone()).collect();
        let (inputs, expressions) = Inputs::of(file, conditions, meter)?;
        let listed = pairings::list(file, &expressions, &inputs.samples, meter);
        let halted = listed.as_ref().err().copied();
        Ok(Self { file, atoms, inputs, pairings: listed.unwrap_or_default(), halted, firings: Firings::new(file) })
    }

    fn memory_slots(&self) -> usize {
        self.file.chart().layout.memory().len() + self.inputs.stopwatches.len()
    }

    pub(super) fn field(state: &[u64], at: usize) -> i32 {
        (state[at / 2] >> (at % 2 * 32)) as i32
    }

    pub(super) fn pairing_of(&self, state: &[u64]) -> usize {
        Self::field(state, self.memory_slots()) as usize
    }

    /// Writes the state in which `world` ended. The atoms may ask for facts that the step did not.
    fn pack(&self, world: &mut MachineWorld<'_>, pairing: usize, state: &mut [u64]) {
        state.fill(0);
        let stopwatches = world.stopwatches.iter().map(|&left| left as i32);
        let fields = world.values.iter().map(|&value| value as i32).chain(stopwatches).chain([pairing as i32]);
        for (at, field) in fields.enumerate() {
            state[at / 2] |= u64::from(field as u32) << (at % 2 * 32);
        }
        for (bit, atom) in self.atoms.iter().enumerate() {
            let holds = self.file.book.atoms[atom.index()].0.holds(&mut |input| world.input(input));
            state[self.memory_words() + bit / 64] |= u64::from(holds) << (bit % 64);
        }
    }

    /// Makes every run of one tick from the state `from`, or of the start, until `visit` says `false`.
    fn each_run(
        &self,
        world: &mut MachineWorld<'_>,
        from: Option<&[u64]>,
        pairing: usize,
        mut visit: impl FnMut(&mut MachineWorld<'_>, &[u64]) -> Result<bool, Limit>,
    ) -> Result<(), Limit> {
        let mut state = vec![0; self.words()];
        world.choices = ChoiceEnumerator::default();
        loop {
            match from {
                Some(from) => world.step((0..self.memory_slots()).map(|at| Self::field(from, at).into())),
                None => world.start(),
            }
            self.pack(world, pairing, &mut state);
            if let Some(limit) = world.limit {
                return Err(limit);
            }
            if !visit(world, &state)? || !world.choices.advance() {
                return Ok(());
            }
        }
    }

    fn world(&self, pairing: usize) -> MachineWorld<'_> {
        MachineWorld::new(self.file, &self.inputs, &self.pairings[pairing])
    }

    fn words(&self) -> usize {
        self.memory_words() + self.atoms.len().div_ceil(64)
    }

    fn memory_words(&self) -> usize {
        (self.memory_slots() + 1).div_ceil(2)
    }
}

impl TransitionSystem for MachineSystem<'_> {
    fn format(&self) -> Format {
        Format::of_words(self.words(), self.memory_words())
    }

    fn initial(&mut self, explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        if let Some(limit) = self.halted {
            return Err(limit.into());
        }
        for pairing in 0..self.pairings.len() {
            self.each_run(&mut self.world(pairing), None, pairing, |_, state| explorer.add(state).map(|()| true))?;
        }
        Ok(())
    }

    fn successors(&mut self, state: &[u64], explorer: &mut Explorer<'_>) -> Result<(), Halt> {
        let pairing = self.pairing_of(state);
        let mut firings = std::mem::take(&mut self.firings);
        let listed = self.each_run(&mut self.world(pairing), Some(state), pairing, |world, next| {
            firings.note(self.file, world, explorer)?;
            explorer.add(next).map(|()| true)
        });
        self.firings = firings;
        Ok(listed?)
    }

    fn atom(&self, found: &Exploration, atom: Atom) -> Bits {
        let bit = self.atoms.binary_search(&atom);
        let memory = self.memory_words();
        found.select(|state| bit.is_ok_and(|bit| state[memory + bit / 64] >> (bit % 64) & 1 == 1))
    }

    fn replay(
        &mut self,
        found: &Exploration,
        path: &Path,
        broken: Broken<'_>,
        meter: &Meter<'_>,
    ) -> Result<Option<Replayed>, Limit> {
        let Some(run) = Run::if_fair(self, found, path, broken) else { return Ok(None) };
        let pairing = self.pairing_of(run.states[0]);
        let mut world = self.world(pairing);
        let mut ticks = Vec::new();
        let mut script = ScriptWriter::new(self.file);
        for (tick, &wanted) in run.states.iter().enumerate() {
            let from = tick.checked_sub(1).map(|before| run.states[before]);
            self.each_run(&mut world, from, pairing, |world, state| {
                if state == wanted {
                    ticks.push(trace_text::summary(self.file, world));
                    script.add(world);
                }
                meter.spend(1).map(|()| state != wanted)
            })?;
            if ticks.len() == tick {
                return Ok(None);
            }
            meter.allow_memory(ticks.len() * (512 + world.values.len() * 64))?;
            world.prefer_these();
        }
        Ok(script.finish().map(|script| run.told(ticks, Some(script))))
    }
}
