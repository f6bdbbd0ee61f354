//! A model that was solved ahead of time, so that a decision is one lookup.
//!
//! The table has a row for each goal and for each part of a goal that can be left to do, and a column for each state.

pub(crate) mod file;

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use crate::Facts;
use file::{LoadError, Reader, Writer, require};

const ACTION_BITS: u32 = 19;
pub(crate) const MOST_ACTIONS: usize = (1 << ACTION_BITS) - 1;
pub(crate) const MOST_ROWS: usize = 1 << (31 - ACTION_BITS);

/// Every answer for some goals. [`Solver::bake`](crate::Solver::bake) makes it, and states and actions are numbered
/// as in that [`Baking`](crate::Baking).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baked {
    pub(crate) states: usize,
    pub(crate) goals: Vec<(String, BakedGoal)>,
    pub(crate) actions: Vec<String>,
    pub(crate) table: Vec<u32>,
    pub(crate) facts: Option<Facts>,
}

/// A goal of a [`Baked`] model, or a part of one that is still to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BakedGoal(pub(crate) u32);

/// A baked verdict, and what to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BakedDecision(pub(crate) u32);

impl BakedDecision {
    /// From the lowest bit up: the verdict, the action plus 1, and the next row.
    pub(crate) fn new(holds: bool, action: Option<usize>, then: BakedGoal) -> Self {
        Self(u32::from(holds) | action.map_or(0, |action| action as u32 + 1) << 1 | then.0 << (ACTION_BITS + 1))
    }

    /// Whether the goal holds.
    #[inline]
    pub fn holds(self) -> bool {
        self.0 & 1 == 1
    }

    /// The action to take, as a position in [`Baked::actions`]. See [`Decision::action`](crate::Decision::action).
    #[inline]
    pub fn action(self) -> Option<usize> {
        ((self.0 >> 1) as usize & MOST_ACTIONS).checked_sub(1)
    }

    /// The goal to ask about after the action.
    #[inline]
    pub fn then(self) -> BakedGoal {
        BakedGoal(self.0 >> (ACTION_BITS + 1))
    }
}

impl Baked {
    /// Checks and loads a baked file. Nothing allocates after this.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let mut reader = Reader::open(bytes, file::Kind::SolvedModel)?;
        let states = reader.word()? as usize;
        let rows = reader.word()?;
        let goals = reader.list(|reader| Ok((reader.text()?.to_owned(), BakedGoal(reader.word()?))))?;
        let actions = reader.list(|reader| Ok(reader.text()?.to_owned()))?;
        let table = reader.words(states.saturating_mul(rows as usize))?;
        let facts = match reader.word()? {
            0 => None,
            1 => Some(Facts::read(&mut reader, states)?),
            _ => return Err(LoadError::Damaged),
        };
        reader.finish()?;
        let is_sound =
            |entry: BakedDecision| entry.then().0 < rows && entry.action().is_none_or(|at| at < actions.len());
        require(states > 0 && rows as usize <= MOST_ROWS && goals.iter().all(|(_, goal)| goal.0 < rows))?;
        require(table.iter().copied().map(BakedDecision).all(is_sound))?;
        Ok(Self { states, goals, actions, table, facts })
    }

    /// The baked file. The same model and goals give the same bytes on every machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(file::Kind::SolvedModel);
        writer.count(self.states);
        writer.count(self.table.len() / self.states);
        writer.count(self.goals.len());
        for (name, goal) in &self.goals {
            writer.text(name);
            writer.word(goal.0);
        }
        writer.count(self.actions.len());
        for name in &self.actions {
            writer.text(name);
        }
        writer.words(&self.table);
        writer.word(self.facts.is_some().into());
        if let Some(facts) = &self.facts {
            facts.write(&mut writer);
        }
        writer.finish()
    }

    /// The decision for `goal` in `state`, or `None` if the table has no such state or goal.
    #[inline]
    pub fn decide(&self, goal: BakedGoal, state: usize) -> Option<BakedDecision> {
        if state >= self.states {
            return None;
        }
        let entry = u64::from(goal.0) * self.states as u64 + state as u64;
        self.table.get(usize::try_from(entry).ok()?).copied().map(BakedDecision)
    }

    /// The first of `goals` that holds in `state`, as its position and its decision.
    pub fn choose(&self, goals: &[BakedGoal], state: usize) -> Option<(usize, BakedDecision)> {
        let mut decisions = goals.iter().map_while(|&goal| self.decide(goal, state)).enumerate();
        decisions.find(|(_, decision)| decision.holds())
    }

    /// The goal that was baked under this name.
    pub fn goal(&self, name: &str) -> Option<BakedGoal> {
        self.goals().find(|&(other, _)| other == name).map(|(_, goal)| goal)
    }

    /// The goals and their names, in the order in which they were baked.
    pub fn goals(&self) -> impl Iterator<Item = (&str, BakedGoal)> {
        self.goals.iter().map(|(name, goal)| (name.as_str(), *goal))
    }

    /// The names of the actions.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// How many states there are.
    pub fn state_count(&self) -> usize {
        self.states
    }

    /// The states' properties, if they were baked too.
    pub fn facts(&self) -> Option<&Facts> {
        self.facts.as_ref()
    }
}
