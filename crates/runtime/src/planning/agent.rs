//! What a planner knows of one NPC.

use alloc::vec::Vec;

use super::definition::Variable;
use super::{Choice, Domain};
use crate::bindings::Declared;
use crate::tree::Value;
use crate::{Goal, ValueError};

/// One NPC's facts and variables, and how far it has got with a goal of several parts. [`Domain::agent`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub(super) domain: Domain,
    pub(super) state: Vec<u64>,
    pub(super) progress: Option<Progress>,
}

/// What is left to do of a nested or a bounded goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Progress {
    pub(super) goal: usize,
    pub(super) part: Goal,
    /// Of the goal's deadline, if it has one.
    pub(super) steps_left: u32,
}

impl Agent {
    /// The domain that it is of.
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// Sets a fact or a variable: to a bool, a whole number, or the name of a member of its list.
    ///
    /// # Errors
    /// If there is no such key, or it cannot hold the value. It is then left as it was.
    pub fn set<'v>(&mut self, key: usize, value: impl Into<Value<'v>>) -> Result<(), ValueError> {
        self.set_value(key, &value.into())
    }

    fn set_value(&mut self, key: usize, value: &Value<'_>) -> Result<(), ValueError> {
        let variables = &self.domain.0.definition.variables;
        let variable = variables.get(key).ok_or_else(|| ValueError::not_found("there is no such fact or variable"))?;
        let number =
            variable.number(value).ok_or_else(|| ValueError::misfit(&variable.name, &declared(variable), value))?;
        variable.field.write(&mut self.state, number);
        Ok(())
    }

    /// Reads a fact or a variable. It is unset if there is no such key.
    pub fn get(&self, key: usize) -> Value<'_> {
        let variable = self.domain.0.definition.variables.get(key);
        variable.map_or(Value::Unset, |variable| variable.value(variable.field.read(&self.state)))
    }

    /// A key as its number: a truth is 0 or 1, and a member is its position.
    #[doc(hidden)]
    pub fn number(&self, key: usize) -> i64 {
        self.domain.0.definition.variables[key].field.read(&self.state)
    }

    #[doc(hidden)]
    pub fn set_number(&mut self, key: usize, number: i64) {
        self.domain.0.definition.variables[key].field.write(&mut self.state, number);
    }

    /// Its values, packed.
    #[doc(hidden)]
    pub fn words(&self) -> &[u64] {
        &self.state
    }

    pub(crate) fn set_words(&mut self, words: &[u64]) {
        self.state.copy_from_slice(words);
    }

    /// Says that the chosen action has succeeded. This makes the changes in its `set`, and moves on to what is left of the
    /// goal. Call it before setting the facts that have followed, such as those of an outcome.
    ///
    /// After a failure, call nothing: set the facts, and choose again. Of an SMV model the game sets every variable.
    pub fn finish(&mut self, choice: &Choice) {
        let loaded = &*self.domain.0;
        if let Some(action) = choice.action().and_then(|action| loaded.moves.actions.get(action)) {
            // A second copy of the state is kept at its end for the time being.
            let words = self.state.len();
            self.state.extend_from_within(..);
            let (after, before) = self.state.split_at_mut(words);
            action.set.apply(&loaded.definition.variables, before, after);
            self.state.truncate(words);
        }
        self.progress = choice.progress;
    }

    /// Keeps only what [`finish`](Self::finish) notes of the goal.
    #[doc(hidden)]
    pub fn note_progress(&mut self, choice: &Choice) {
        self.progress = choice.progress;
    }

    /// Forgets how far it has got, so that a goal of several parts starts from its first.
    pub fn restart_goal(&mut self) {
        self.progress = None;
    }
}

fn declared(variable: &Variable) -> Declared<'_> {
    let (min, max) = variable.bounds();
    match &variable.members[..] {
        [] if variable.is_bool => Declared::Bool,
        [] => Declared::Int { min, max },
        members => Declared::List(members.iter().map(|(name, _)| &**name).collect()),
    }
}
