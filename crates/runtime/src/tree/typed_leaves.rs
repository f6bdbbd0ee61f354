//! A tree's leaves as an enum of the game's, and their ports with types.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Agents, Call, Command, CommandAgents, EntryValue, Fault, Tree};
use crate::{BindError, Named};

/// Says which variant of the game's enum each leaf is. It goes by IDs, so it stays right after a reload.
#[derive(Clone, Debug)]
pub struct LeafTable<T> {
    tree: Tree,
    /// One for each of that tree's actions.
    variants: Vec<T>,
}

impl<T: Named> LeafTable<T> {
    /// # Errors
    /// If the tree has a leaf that the enum lacks.
    pub fn new(tree: &Tree) -> Result<Self, BindError> {
        BindError::unless_known("leaf", tree.actions(), T::NAMES)?;
        Ok(Self { tree: tree.clone(), variants: tree.actions().filter_map(T::from_name).collect() })
    }

    /// The leaf that is being called. Only a tree other than the table's own can have one that the enum lacks.
    #[inline]
    pub fn of_call(&self, call: &Call<'_>) -> Option<T> {
        if core::ptr::eq(call.program, self.tree.program()) {
            self.variants.get(call.action()).copied()
        } else {
            T::from_name(call.id())
        }
    }

    /// The leaf that a command is for.
    pub fn of_command(&self, agents: &CommandAgents, command: &Command) -> Option<T> {
        T::from_name(agents.actions().get(command.action)?)
    }
}

/// A leaf's port that holds a `T`.
#[derive(Clone, Copy, Debug)]
pub struct Port<T> {
    name: &'static str,
    holds: PhantomData<T>,
}

impl<T> Port<T> {
    /// The port with this name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, holds: PhantomData }
    }
}

impl<'a, T: EntryValue<'a>> Port<T> {
    /// Its value in a call, unless the leaf leaves it out or it has none of this type.
    pub fn input(self, call: &Call<'a>) -> Option<T> {
        T::of_value(call.input(self.name))
    }

    /// The same for an agent and a node, such as those of a [`Command`].
    pub fn of_node(self, agents: &'a Agents, agent: usize, node: usize) -> Option<T> {
        T::of_value(agents.port(agent, node, self.name))
    }

    /// Writes the entry that it names.
    ///
    /// # Errors
    /// As [`Call::output`].
    pub fn output(self, call: &mut Call<'_>, value: T) -> Result<(), Fault> {
        call.output(self.name, value.to_value())
    }
}
