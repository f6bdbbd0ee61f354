//! What the code from `foreknow bindings` is built on: enums that stand for names, and the errors of typed access.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::tree::Value;

/// An enum whose variants stand for names, such as a tree's leaves or the members of a list.
pub trait Named: Copy + 'static {
    /// Every variant.
    const ALL: &'static [Self];
    /// The name of each of those.
    const NAMES: &'static [&'static str];

    /// Its place in [`ALL`](Self::ALL).
    fn index(self) -> usize;

    /// Its name in the designer's file.
    fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }

    /// The variant for this name.
    fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
    }
}

/// The game's code and a tree or a machine disagree on a name or on its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindError(String);

impl BindError {
    /// `noun` is as in "fact".
    pub(crate) fn missing(noun: &str, name: &str) -> Self {
        Self(format!("there is no {noun} `{name}`"))
    }

    pub(crate) fn other_type(name: &str, declared: &Declared<'_>, wanted: ValueType<'_>) -> Self {
        Self(format!("`{name}` holds {declared}, and the game takes it for {wanted}"))
    }

    /// Refuses the first of `names` that the game does not know. `noun` is as in "leaf".
    #[doc(hidden)]
    pub fn unless_known<'a>(noun: &str, mut names: impl Iterator<Item = &'a str>, known: &[&str]) -> Result<(), Self> {
        match names.find(|name| !known.contains(name)) {
            Some(name) => Err(Self(format!("the game has no code for the {noun} `{name}`"))),
            None => Ok(()),
        }
    }
}

impl fmt::Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for BindError {}

/// A value was refused, or its key was. The message names the fact or entry, and says what it can hold.
// Boxed, so that a `Result` with it fits a register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueError(Box<Refusal>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    name: Option<String>,
    message: String,
}

impl ValueError {
    #[cold]
    pub(crate) fn misfit(name: &str, declared: &Declared<'_>, value: &dyn fmt::Display) -> Self {
        let message = format!("`{name}` must be {declared}, not {value}");
        Self(Box::new(Refusal { name: Some(name.into()), message }))
    }

    #[cold]
    pub(crate) fn not_found(message: &str) -> Self {
        Self(Box::new(Refusal { name: None, message: message.into() }))
    }

    /// The name of what cannot hold the value. There is none if the key or the agent was at fault.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl core::error::Error for ValueError {}

/// The type that the game gives a name.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType<'a> {
    Any,
    Bool,
    Int,
    Float,
    Vec3,
    Entity,
    Text,
    List(&'a [&'a str]),
}

impl ValueType<'_> {
    /// Whether every language reads the value as this type, with nothing lost.
    pub fn takes(self, value: &Value<'_>) -> bool {
        match self {
            Self::Any => true,
            Self::Bool => matches!(value.to_i64(), Some(0 | 1)),
            Self::Int => value.to_i64().is_some_and(|number| i32::try_from(number).is_ok()),
            Self::Float => value.to_f64().is_some(),
            Self::Vec3 => value.to_vec3().is_some(),
            Self::Entity => value.to_i64().is_some(),
            Self::Text => value.as_str().is_some(),
            Self::List(members) => value.as_str().is_some_and(|text| members.contains(&text)),
        }
    }
}

impl fmt::Display for ValueType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("anything"),
            Self::Bool => f.write_str("a bool"),
            Self::Int => f.write_str("a whole number"),
            Self::Float => f.write_str("a float"),
            Self::Vec3 => f.write_str("a vec3"),
            Self::Entity => f.write_str("an entity"),
            Self::Text => f.write_str("a text"),
            Self::List(members) => write!(f, "one of {}", members.join(", ")),
        }
    }
}

/// What a tree's entry or a machine's fact is declared to hold. Both match and describe types through this.
#[derive(Debug, PartialEq)]
pub(crate) enum Declared<'a> {
    Undeclared,
    Bool,
    Int { min: i64, max: i64 },
    Float { min: f64, max: f64 },
    Vec3,
    Entity,
    Text { length: u32 },
    List(Vec<&'a str>),
}

impl Declared<'_> {
    pub(crate) fn is(&self, wanted: ValueType<'_>) -> bool {
        match (self, wanted) {
            // A member is stored as its position, so the order counts.
            (Self::List(members), ValueType::List(wanted)) => members == wanted,
            (_, ValueType::Any)
            | (Self::Bool, ValueType::Bool)
            | (Self::Int { .. }, ValueType::Int)
            | (Self::Float { .. }, ValueType::Float)
            | (Self::Vec3, ValueType::Vec3)
            | (Self::Entity, ValueType::Entity)
            | (Self::Text { .. }, ValueType::Text) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Declared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Undeclared => f.write_str("a value of the type that it first gets"),
            Self::Bool => f.write_str("true or false"),
            Self::Int { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Float { min, max } => match (min.is_finite(), max.is_finite()) {
                (true, true) => write!(f, "a number from {min} to {max}"),
                (true, false) => write!(f, "a number from {min} up"),
                (false, true) => write!(f, "a number up to {max}"),
                (false, false) => f.write_str("a number"),
            },
            Self::Vec3 => f.write_str("a vec3"),
            Self::Entity => f.write_str("an entity"),
            Self::Text { length } => write!(f, "a text of up to {length} bytes"),
            Self::List(ref members) => ValueType::List(members).fmt(f),
        }
    }
}
