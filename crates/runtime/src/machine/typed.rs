//! Facts, variables and events that know their type and their machine.

use alloc::string::String;
use core::marker::PhantomData;

use super::chart::Slot;
use super::{Agent, Event, Fact, Machine, Variable};
use crate::bindings::Declared;
use crate::{BindError, Named, ValueError, ValueType};

/// A fact that holds a `T`. It is good for the very machine that returned it, and an error with any other.
#[derive(Clone, Copy, Debug)]
pub struct TypedFact<T> {
    fact: Fact,
    checksum: u32,
    holds: PhantomData<T>,
}

/// A variable that holds a `T`. It is good for the very machine that returned it, and an error with any other.
#[derive(Clone, Copy, Debug)]
pub struct TypedVariable<T> {
    variable: Variable,
    checksum: u32,
    holds: PhantomData<T>,
}

/// An event. It is good for the very machine that returned it, and an error with any other.
#[derive(Clone, Copy, Debug)]
pub struct TypedEvent {
    event: Event,
    checksum: u32,
}

/// What a [`TypedFact`] or a [`TypedVariable`] can hold: `bool`; `i32` for a whole number; `f64` for a float; and for a
/// list, a [`Named`] enum with the same members in the same order.
pub trait SlotValue: Copy + Sealed {}

pub trait Sealed {
    const TYPE: ValueType<'static>;

    fn to_number(self) -> f64;

    /// The number fits a slot of this type.
    fn of_number(number: f64) -> Self;
}

impl<T: Copy + Sealed> SlotValue for T {}

impl Sealed for bool {
    const TYPE: ValueType<'static> = ValueType::Bool;

    fn to_number(self) -> f64 {
        self.into()
    }

    fn of_number(number: f64) -> Self {
        number != 0.0
    }
}

impl Sealed for i32 {
    const TYPE: ValueType<'static> = ValueType::Int;

    fn to_number(self) -> f64 {
        self.into()
    }

    fn of_number(number: f64) -> Self {
        number as i32
    }
}

impl Sealed for f64 {
    const TYPE: ValueType<'static> = ValueType::Float;

    fn to_number(self) -> f64 {
        self
    }

    fn of_number(number: f64) -> Self {
        number
    }
}

impl<T: Named> Sealed for T {
    const TYPE: ValueType<'static> = ValueType::List(T::NAMES);

    fn to_number(self) -> f64 {
        self.index() as f64
    }

    fn of_number(number: f64) -> Self {
        T::ALL[(number as usize).min(T::ALL.len() - 1)]
    }
}

impl Slot {
    pub(super) fn declared(&self) -> Declared<'_> {
        if !self.members.is_empty() {
            Declared::List(self.members.iter().map(String::as_str).collect())
        } else if self.is_whole {
            Declared::Int { min: self.min as i64, max: self.max as i64 }
        } else {
            Declared::Float { min: self.min, max: self.max }
        }
    }

    fn require_type(&self, wanted: ValueType<'_>) -> Result<(), BindError> {
        let declared = self.declared();
        // A baked machine holds a bool as a whole number.
        let is_bool = wanted == ValueType::Bool && declared == Declared::Int { min: 0, max: 1 };
        if is_bool || declared.is(wanted) { Ok(()) } else { Err(BindError::other_type(&self.name, &declared, wanted)) }
    }
}

impl Machine {
    /// The fact of this name. `foreknow bindings` writes these calls for a whole machine.
    ///
    /// # Errors
    /// If there is none, or it is not declared to hold a `T`.
    pub fn typed_fact<T: SlotValue>(&self, name: &str) -> Result<TypedFact<T>, BindError> {
        let fact = self.fact_of_type(name, T::TYPE)?;
        Ok(TypedFact { fact, checksum: self.checksum, holds: PhantomData })
    }

    /// The variable of this name.
    ///
    /// # Errors
    /// If there is none, or it is not declared to hold a `T`.
    pub fn typed_variable<T: SlotValue>(&self, name: &str) -> Result<TypedVariable<T>, BindError> {
        let variable = self.variable_of_type(name, T::TYPE)?;
        Ok(TypedVariable { variable, checksum: self.checksum, holds: PhantomData })
    }

    /// The event of this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn typed_event(&self, name: &str) -> Result<TypedEvent, BindError> {
        let event = self.event(name).ok_or_else(|| BindError::missing("event", name))?;
        Ok(TypedEvent { event, checksum: self.checksum })
    }

    /// Makes sure that the game knows every command that it can be given.
    ///
    /// # Errors
    /// If the machine has one that `T` lacks.
    pub fn require_commands<T: Named>(&self) -> Result<(), BindError> {
        BindError::unless_known("command", self.commands(), T::NAMES)
    }

    /// Makes sure that [`Named::index`] gives each attribute's place among an NPC's.
    ///
    /// # Errors
    /// If the machine has other attributes than `T`, or has them in another order.
    pub fn require_attributes<T: Named>(&self) -> Result<(), BindError> {
        let attributes = self.chart().slots[self.chart().layout.own()].iter().map(|slot| slot.name.as_str());
        let declared = Declared::List(attributes.collect());
        if declared.is(T::TYPE) { Ok(()) } else { Err(BindError::other_type("[attributes]", &declared, T::TYPE)) }
    }

    #[doc(hidden)]
    pub fn fact_of_type(&self, name: &str, wanted: ValueType<'_>) -> Result<Fact, BindError> {
        let fact = self.fact(name).ok_or_else(|| BindError::missing("fact", name))?;
        self.chart().slots[fact.0].require_type(wanted)?;
        Ok(fact)
    }

    #[doc(hidden)]
    pub fn variable_of_type(&self, name: &str, wanted: ValueType<'_>) -> Result<Variable, BindError> {
        let variable = self.variable(name).ok_or_else(|| BindError::missing("variable", name))?;
        self.chart().slots[variable.0].require_type(wanted)?;
        Ok(variable)
    }
}

impl Agent {
    #[inline]
    fn require_machine(&self, checksum: u32) -> Result<(), ValueError> {
        if checksum == self.machine.checksum {
            return Ok(());
        }
        Err(ValueError::not_found("the key is another machine's, or is from before a reload"))
    }

    /// Sets a fact.
    ///
    /// # Errors
    /// If the value is not in the fact's range, or the fact is another machine's. It is then left as it was.
    pub fn set_typed<T: SlotValue>(&mut self, fact: &TypedFact<T>, value: T) -> Result<(), ValueError> {
        self.require_machine(fact.checksum)?;
        self.try_set(fact.fact, value.to_number())
    }

    /// As [`set_typed`](Self::set_typed), but a number out of range counts as the nearest end, and NaN as the value
    /// nearest to zero.
    pub fn set_clamped<T: SlotValue>(&mut self, fact: &TypedFact<T>, value: T) -> Result<(), ValueError> {
        self.require_machine(fact.checksum)?;
        self.set(fact.fact, value.to_number());
        Ok(())
    }

    /// Sends an event, which holds for the next step only.
    ///
    /// # Errors
    /// If the event is another machine's.
    pub fn send_typed(&mut self, event: &TypedEvent) -> Result<(), ValueError> {
        self.require_machine(event.checksum)?;
        self.send(event.event);
        Ok(())
    }

    /// The value of a variable.
    ///
    /// # Errors
    /// If the variable is another machine's.
    pub fn get_typed<T: SlotValue>(&self, variable: &TypedVariable<T>) -> Result<T, ValueError> {
        self.require_machine(variable.checksum)?;
        Ok(T::of_number(self.get(variable.variable).into()))
    }
}
