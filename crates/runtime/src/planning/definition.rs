//! A domain as the compiler hands it over and as a baked file stores it: parameters expanded, names resolved.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::term::Term;
use crate::successor_code::{Address, Code, Field, contains};
use crate::tree::Value;
use crate::{Atom, Formula};

/// The solver is told of an action and of the justice constraints that it meets in one word, half for each.
pub const MOST_ACTIONS: usize = u16::MAX as usize;
pub const MOST_JUSTICE: u32 = u16::BITS;

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub variables: Vec<Variable>,
    pub actions: Vec<Action>,
    /// The most wanted first.
    pub goals: Vec<GoalDefinition>,
    pub dynamics: Dynamics,
}

/// A fact or a variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub field: Field,
    pub is_bool: bool,
    /// The numbers that it can hold, as sorted ranges. Those of its members are among them.
    pub ranges: Vec<(i64, i64)>,
    /// The numbers that have a name.
    pub members: Vec<(String, i64)>,
    pub initial: i64,
}

/// Something that the NPC can do. An action with parameters is one of these for each choice of their values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    name: String,
    pub(super) id: String,
    pub(super) arguments: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GoalDefinition {
    pub name: String,
    /// It is passed over unless this holds.
    pub when: Option<Atom>,
    pub formula: Formula,
}

/// How one state leads to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Dynamics {
    Rules(ActionRules),
    Program(Program),
}

/// Those of an action file. A step is one of the NPC's actions, one of its outcomes, and then at most one of the player's
/// moves. The NPC waits if it can do nothing, and may always wait if the player has moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActionRules {
    /// One for each of the definition's actions.
    pub actions: Vec<Rule>,
    pub player_moves: Vec<(Action, Rule)>,
    pub atoms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub when: Term,
    /// Below `least_cost` it counts as that.
    pub cost: Term,
    pub least_cost: u32,
    /// What it does unless one of `outcomes` applies.
    pub set: Vec<Assignment>,
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub when: Term,
    /// All that the action then does.
    pub set: Vec<Assignment>,
}

/// Each value of a list of these is worked out from the state before any is made. A list has no variable twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub variable: u32,
    pub value: Term,
}

/// The code of an SMV model. An atom's number is that of a label.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub code: Code,
    /// The slot of each variable.
    pub slots: Vec<u32>,
    /// Those whose values make up the number of an action, the most significant first.
    pub inputs: Vec<Input>,
    pub label_count: u32,
    pub justice: u32,
    /// Whether every state is sure to have a successor.
    pub is_total: bool,
    pub step: Address,
    pub labels: Address,
    /// Each emits if the model is undefined in the loaded state, as by a division by zero.
    pub hazards: Vec<Address>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub slot: u32,
    /// In order.
    pub values: Vec<i64>,
}

impl Definition {
    /// The length of a packed state.
    pub fn words(&self) -> usize {
        self.variables.iter().map(|variable| variable.field.word as usize + 1).max().unwrap_or(1)
    }

    pub fn rules(&self) -> Option<&ActionRules> {
        if let Dynamics::Rules(rules) = &self.dynamics { Some(rules) } else { None }
    }
}

impl Variable {
    /// The least and the greatest number that it can hold.
    pub fn bounds(&self) -> (i64, i64) {
        (self.ranges.first().map_or(0, |range| range.0), self.ranges.last().map_or(0, |range| range.1))
    }

    /// What a number stands for.
    pub fn value(&self, number: i64) -> Value<'_> {
        match self.members.iter().find(|&&(_, known)| known == number) {
            Some((name, _)) => name.as_str().into(),
            None if self.is_bool => Value::Bool(number != 0),
            None => Value::Int(number),
        }
    }

    /// The inverse of [`Self::value`]. `None` for a value that it cannot hold.
    pub fn number(&self, value: &Value<'_>) -> Option<i64> {
        if let Some(text) = value.as_str() {
            return self.members.iter().find(|(name, _)| name == text).map(|&(_, number)| number);
        }
        let is_named = |number: i64| self.members.iter().any(|&(_, known)| known == number);
        value.to_i64().filter(|&number| contains(&self.ranges, number) && !is_named(number))
    }
}

impl Rule {
    /// Each thing that it can do.
    pub fn effects(&self) -> impl Iterator<Item = &[Assignment]> {
        self.outcomes.iter().map(|outcome| &outcome.set[..]).chain([&self.set[..]])
    }
}

impl Program {
    pub(super) fn record_words(&self, state_words: usize) -> usize {
        state_words + usize::from(self.justice > 0)
    }

    pub(super) fn label_words(&self) -> usize {
        (self.label_count as usize).div_ceil(64)
    }
}

impl Action {
    #[doc(hidden)]
    pub fn new(id: String, arguments: Vec<(String, String)>) -> Self {
        let mut name = id.clone();
        for (place, (_, value)) in arguments.iter().enumerate() {
            let _ = write!(name, "{}{value}", if place == 0 { "(" } else { ", " });
        }
        if !arguments.is_empty() {
            name.push(')');
        }
        Self { name, id, arguments }
    }

    /// Its ID with its arguments, as in `Go(yard)`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name in the file, as in `Go`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Each parameter and its value, in the order of the file.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.arguments.iter().map(|(parameter, value)| (&**parameter, &**value))
    }

    /// The value of one parameter.
    pub fn argument(&self, parameter: &str) -> Option<&str> {
        self.arguments().find(|&(known, _)| known == parameter).map(|(_, value)| value)
    }
}
