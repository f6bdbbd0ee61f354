//! Runs state machines that `foreknow bake` has compiled.
//!
//! A [`Machine`] is shared, and each NPC has a small [`Agent`]. At each tick the game sets facts, sends events, and
//! calls [`Agent::step`], which allocates nothing. `foreknow check` runs that same step in every possible world.
//!
//! ```
//! use foreknow_runtime::machine::Machine;
//!
//! # let bytes = include_bytes!("../../tests/runtime/fixtures/sentry.v1.fkb");
//! let machine = Machine::from_bytes(bytes)?;
//! let sees_player = machine.fact("sees_player").unwrap();
//! let health = machine.fact("health").unwrap();
//! let mut sentry = machine.agent(&[], 7);
//! sentry.set(health, 100);
//! sentry.start(|_| {});
//!
//! sentry.set(sees_player, true);
//! sentry.step(|command| assert_eq!(machine.command_name(command), "run_at_player"));
//! assert_eq!(machine.state_name(sentry.state()), "Chase");
//! # Ok::<(), foreknow_runtime::LoadError>(())
//! ```

#[allow(missing_docs, reason = "its trait is hidden")]
mod agent;
#[doc(hidden)]
pub mod chart;
mod file;
mod recording;
#[doc(hidden)]
pub mod regions;
mod save;
#[doc(hidden)]
pub mod step;
#[allow(missing_docs, unreachable_pub, reason = "a sealed trait")]
mod typed;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use crate::LoadError;
pub use agent::Agent;
#[doc(hidden)]
pub use agent::Observer;
use chart::Chart;
pub use recording::Recorder;
#[doc(hidden)]
pub use recording::{Frame, Tracer, read_recording};
use step::Program;
pub use typed::{SlotValue, TypedEvent, TypedFact, TypedVariable};

/// A state machine, with its relations and its roster. A clone shares it.
#[derive(Clone, Debug)]
pub struct Machine {
    program: Arc<Program>,
    /// The checksum of its baked file, by which a snapshot knows it.
    checksum: u32,
}

/// Something that the game tells an agent, and that holds until it is set again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fact(usize);

/// Something that the game sends to an agent, and that holds for one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event(usize);

/// Something that an agent remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(usize);

/// A state of a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(usize);

/// Something that an agent tells the game to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Command(usize);

/// A condition on the attributes of two NPCs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(usize);

impl Command {
    /// Its position in [`Machine::commands`], for use in a table of the game's own.
    pub fn index(self) -> usize {
        self.0
    }
}

impl Machine {
    /// Checks and loads a baked machine.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let program = Program::new(Chart::from_bytes(bytes)?).ok_or(LoadError::Damaged)?;
        let checksum = bytes.last_chunk().map_or(0, |&last| u32::from_le_bytes(last));
        Ok(Self { program: Arc::new(program), checksum })
    }

    /// A new NPC, whose random choices all follow from `seed`.
    ///
    /// `attributes` are those of one of [`Self::npcs`], or any others in the order that [`Self::attribute`] gives.
    /// A machine without attributes takes `&[]`.
    pub fn agent(&self, attributes: &[f64], seed: u64) -> Agent {
        Agent::new(self.clone(), attributes, seed)
    }

    #[doc(hidden)]
    #[inline]
    pub fn chart(&self) -> &Chart {
        self.program.chart()
    }

    #[doc(hidden)]
    pub fn program(&self) -> &Program {
        &self.program
    }

    fn slot(&self, mut among: Range<usize>, name: &str) -> Option<usize> {
        among.find(|&slot| self.chart().slots[slot].name == name)
    }

    /// The fact of this name.
    pub fn fact(&self, name: &str) -> Option<Fact> {
        self.slot(self.chart().layout.facts(), name).map(Fact)
    }

    /// The names of the facts that the game must set.
    pub fn facts(&self) -> impl Iterator<Item = &str> {
        self.chart().slots[self.chart().layout.facts()].iter().map(|slot| slot.name.as_str())
    }

    /// The event of this name.
    pub fn event(&self, name: &str) -> Option<Event> {
        self.slot(self.chart().layout.events(), name).map(Event)
    }

    /// The variable of this name.
    pub fn variable(&self, name: &str) -> Option<Variable> {
        self.slot(self.chart().layout.variables(), name).map(Variable)
    }

    /// Where this attribute stands among an NPC's. The ends of a range are named as in `depth.min` and `depth.max`.
    pub fn attribute(&self, name: &str) -> Option<usize> {
        let own = self.chart().layout.own();
        Some(self.slot(own.clone(), name)? - own.start)
    }

    /// The values of a fact, variable or attribute that was declared as a list. Each is held as its position here.
    pub fn members(&self, name: &str) -> impl Iterator<Item = &str> {
        let slot = self.chart().slots.iter().find(|slot| slot.name == name);
        slot.into_iter().flat_map(|slot| &slot.members).map(String::as_str)
    }

    /// The state of this name.
    pub fn state(&self, name: &str) -> Option<StateId> {
        (1..self.chart().states.len()).find(|&state| self.chart().states[state].name == name).map(StateId)
    }

    /// The name of one of this machine's states.
    pub fn state_name(&self, state: StateId) -> &str {
        self.chart().states.get(state.0).map_or("", |state| &state.name)
    }

    /// The command of this name.
    pub fn command(&self, name: &str) -> Option<Command> {
        self.commands().position(|command| command == name).map(Command)
    }

    /// The names of the commands that the game must carry out.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.chart().commands.iter().map(String::as_str)
    }

    /// The name of one of this machine's commands.
    pub fn command_name(&self, command: Command) -> &str {
        self.chart().commands.get(command.0).map_or("", String::as_str)
    }

    /// The relation of this name.
    pub fn relation(&self, name: &str) -> Option<Relation> {
        self.chart().relations.iter().position(|(known, _)| known == name).map(Relation)
    }

    /// Whether an NPC with the attributes `own` stands in `relation` to one with `other`.
    #[inline]
    pub fn relates(&self, relation: Relation, own: &[f64], other: &[f64]) -> bool {
        let slots = self.chart().layout.own();
        let mut read = |slot: usize| {
            let value =
                if slot < slots.end { own.get(slot.wrapping_sub(slots.start)) } else { other.get(slot - slots.end) };
            value.copied().unwrap_or(0.0)
        };
        self.chart()
            .relations
            .get(relation.0)
            .is_some_and(|&(_, condition)| self.program.value(condition, &mut read) != 0.0)
    }

    /// The roster: each NPC's name and attributes.
    pub fn npcs(&self) -> impl Iterator<Item = (&str, &[f64])> {
        self.chart().npcs.iter().map(|(name, attributes): &(String, Vec<f64>)| (name.as_str(), &attributes[..]))
    }
}
