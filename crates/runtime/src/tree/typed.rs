//! Entries that keep their C++ type beside their value, as BehaviorTree.CPP's do.
//!
//! There an entry exists before it has a value, and its type decides what a text becomes when it is stored. Most
//! entries never meet a case where that matters, and the compiler gives a type only to those that may.

use super::conversion::{leading_integer, leading_real, port_bool};
use super::plan::numbered;
use super::tick::guess_among;
use super::{Domain, Driver, Expr, ExprId, Fault, Key, Program, Use, Value};

numbered! {
    /// The type of an entry, which its first port or its first writer gives it.
    EntryType {
        /// The entry does not exist.
        Missing,
        /// It takes the type of the first value that the game or a loop writes.
        Untyped,
        /// It stays without a type that a text could be parsed as: a game's own type, or none in version 3.
        Opaque,
        Int,
        Double,
        Float,
        Bool,
        Text,
        /// Any of the above, of an entry that exists. Only the verifier makes one.
        Unknown,
    }
}

impl EntryType {
    const KNOWN: [Self; 7] =
        [Self::Untyped, Self::Opaque, Self::Int, Self::Double, Self::Float, Self::Bool, Self::Text];

    /// Whether a text that is stored in such an entry is parsed.
    pub fn parses(self) -> bool {
        matches!(self, Self::Int | Self::Double | Self::Float | Self::Bool)
    }

    fn of(value: &Value<'_>) -> Self {
        match value {
            Value::Unset => Self::Missing,
            Value::Bool(_) => Self::Bool,
            Value::Int(_) => Self::Int,
            Value::Real(_) => Self::Double,
            Value::Text(_) => Self::Text,
            Value::Vec3(_) => Self::Opaque,
            Value::Unknown => Self::Unknown,
        }
    }
}

fn is_number(value: &Value<'_>) -> bool {
    matches!(value, Value::Bool(_) | Value::Int(_) | Value::Real(_))
}

impl Program {
    #[inline]
    pub(super) fn is_typed(&self, key: Key) -> bool {
        self.cells[key.index()].entry_type.exists()
    }

    /// The type that an entry has now. One that keeps none has that of its declaration.
    fn stored_type(&self, words: &[u64], key: Key) -> EntryType {
        if self.is_typed(key) {
            return EntryType::numbered(self.cells[key.index()].entry_type.get(words)).unwrap_or(EntryType::Unknown);
        }
        match self.plan.entries[key.index()].domain {
            Domain::Any => EntryType::Untyped,
            Domain::Bool => EntryType::Bool,
            Domain::Int(..) => EntryType::Int,
            Domain::Real(..) => EntryType::Double,
            Domain::Symbols(_) | Domain::Text(_) => EntryType::Text,
            Domain::Vec3 | Domain::Entity => EntryType::Opaque,
        }
    }

    pub(super) fn entry_type<D: Driver>(&self, driver: &mut D, key: Key) -> EntryType {
        driver.reading(key);
        match self.stored_type(driver.words(), key) {
            EntryType::Unknown => guess_among(driver, EntryType::KNOWN),
            known => known,
        }
    }

    fn set_type(&self, words: &mut [u64], key: Key, entry_type: EntryType) {
        self.cells[key.index()].entry_type.set(words, entry_type as u32);
    }

    /// What an entry holds. A write depends only on its sort, so one value of each stands for an unknown one.
    pub(super) fn held<D: Driver>(&self, driver: &mut D, key: Key) -> Value<'_> {
        let mut held = self.read(driver, key);
        if !D::HAS_UNKNOWNS || held != Value::Unknown {
            return held;
        }
        for sample in [false.into(), 0.into(), 0.0.into(), "".into()] {
            if !driver.may_hold(key, &sample) {
                continue;
            }
            // There is nothing to guess while only one sort is possible.
            if held != Value::Unknown && driver.guess() {
                break;
            }
            held = sample;
        }
        held
    }

    /// A C++ `bool`. It differs from a script's `true` only when it is joined to a text, where it is spelt `1`.
    fn cpp_bool<'a>(&self, truth: bool) -> Value<'a> {
        if self.joins_texts { Value::Int(truth.into()) } else { Value::Bool(truth) }
    }

    /// `value`, parsed if it is a text and the type is a number's.
    fn parsed<'a>(&self, key: Key, entry_type: EntryType, value: &Value<'a>) -> Result<Value<'a>, Fault> {
        let Some(text) = value.as_str() else { return Ok(*value) };
        let parsed = match entry_type {
            EntryType::Int => leading_integer(text).map(Value::Int),
            EntryType::Double => leading_real(text).map(Value::Real),
            EntryType::Float => leading_real(text).map(|number| Value::from(number as f32)),
            EntryType::Bool => port_bool(value).map(|truth| self.cpp_bool(truth)),
            _ => Some(*value),
        };
        parsed.ok_or(Fault::WrongType(key))
    }

    /// What C++'s `setOutput` does to an entry with this type and this value.
    fn output(
        &self,
        words: &mut [u64],
        key: Key,
        entry_type: EntryType,
        held: &Value<'_>,
        value: &Value<'_>,
    ) -> Result<(), Fault> {
        let given_type = EntryType::of(value);
        let value = match *value {
            Value::Bool(truth) => self.cpp_bool(truth),
            other => other,
        };
        let (new_type, stored) = match (entry_type, value) {
            (_, Value::Unset) => (EntryType::Missing, value),
            // A text may yet be meant as a number, so it does not settle the type of a new entry.
            (EntryType::Missing, Value::Text(_)) => (EntryType::Untyped, value),
            (EntryType::Missing | EntryType::Untyped, _) => (given_type, value),
            (EntryType::Opaque | EntryType::Unknown, _) => (entry_type, value),
            // A text that was copied in as it is does not change what the type takes.
            (_, value) if entry_type.parses() && held.as_str().is_some() => {
                (entry_type, self.parsed(key, entry_type, &value)?)
            }
            _ => (entry_type, self.like(held, key, &self.parsed(key, entry_type, &value)?)?),
        };
        self.store_as_is(words, key, &stored)?;
        self.set_type(words, key, new_type);
        Ok(())
    }

    /// A write by the game.
    pub(super) fn store_typed(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), Fault> {
        let entry_type = self.stored_type(words, key);
        let held = self.load(words, key);
        self.output(words, key, entry_type, &held, value)
    }

    /// A write by a loop, or the removal of the entry.
    pub(super) fn write_typed<D: Driver>(&self, driver: &mut D, key: Key, value: &Value<'_>) -> Result<(), Fault> {
        match value {
            Value::Unknown | Value::Unset => self.store_typed(driver.words(), key, value),
            _ => {
                let entry_type = self.entry_type(driver, key);
                let held = self.held(driver, key);
                self.output(driver.words(), key, entry_type, &held, value)
            }
        }
    }

    /// A script's `:=` or `=`.
    pub(super) fn assign_typed<D: Driver>(&self, driver: &mut D, key: Key, value: &Value<'_>) -> Result<(), Fault> {
        let stored = match value {
            Value::Unknown if driver.faults(Use::Store(key)) => return Err(Fault::WrongType(key)),
            Value::Unknown => Value::Unknown,
            Value::Text(_) => match (self.held(driver, key), self.entry_type(driver, key)) {
                (Value::Text(_), _) | (_, EntryType::Text) => *value,
                (_, entry_type) if entry_type.parses() => self.parsed(key, entry_type, value)?,
                (Value::Unset, _) => *value,
                _ => Value::Real(self.script_number(value).ok_or(Fault::WrongType(key))?),
            },
            _ => self.like(&self.held(driver, key), key, value)?,
        };
        driver.reading(key);
        if self.stored_type(driver.words(), key) == EntryType::Missing {
            self.set_type(driver.words(), key, EntryType::Untyped);
        }
        self.replace(driver, key, &stored)
    }

    /// Stores a value whatever the entry held before. The compiler has made room in it for any text that can get here.
    pub(super) fn replace<D: Driver>(&self, driver: &mut D, key: Key, value: &Value<'_>) -> Result<(), Fault> {
        if self.plan.entries[key.index()].domain != Domain::Any {
            return self.write(driver, key, value);
        }
        self.store_as_is(driver.words(), key, value)?;
        driver.written(key);
        Ok(())
    }

    /// What a `SetBlackboard` is given, and its type if it comes from an entry. It may be empty, but must exist.
    fn source<D: Driver>(&self, driver: &mut D, expr: ExprId) -> Result<(Value<'_>, Option<EntryType>), Fault> {
        let Expr::Entry(key) = self.plan.exprs[expr as usize] else { return Ok((self.evaluate(driver, expr)?, None)) };
        let value = self.read(driver, key);
        match self.entry_type(driver, key) {
            EntryType::Missing => Err(Fault::Unset(key)),
            entry_type => Ok((value, Some(entry_type))),
        }
    }

    /// The type of an entry, which is made with `first_type` if it does not exist.
    fn ensure_exists<D: Driver>(&self, driver: &mut D, key: Key, first_type: EntryType) -> EntryType {
        match self.entry_type(driver, key) {
            EntryType::Missing => {
                self.set_type(driver.words(), key, first_type);
                first_type
            }
            entry_type => entry_type,
        }
    }

    /// Version 4's `SetBlackboard`. Says whether there was a value to store.
    pub(super) fn put<D: Driver>(&self, driver: &mut D, key: Key, source: ExprId) -> Result<bool, Fault> {
        let (value, source_type) = self.source(driver, source)?;
        let entry_type = self.ensure_exists(driver, key, source_type.unwrap_or(EntryType::Text));
        let stored = match (value, entry_type) {
            (Value::Unset, _) => return Ok(false),
            (Value::Unknown, _) if entry_type.parses() && driver.faults(Use::Store(key)) => {
                return Err(Fault::WrongType(key));
            }
            // The library means to convert the text, finds no way to, and loses it. Here a number stays a number.
            (Value::Text(_), EntryType::Untyped | EntryType::Opaque) => {
                let held = self.held(driver, key);
                self.like(&held, key, &value).ok().filter(|_| is_number(&held)).unwrap_or(value)
            }
            _ => self.parsed(key, entry_type, &value)?,
        };
        self.replace(driver, key, &stored)?;
        Ok(true)
    }

    /// Version 3's `SetBlackboard`. It parses a literal, and copies another entry as it is, even if that is empty.
    pub(super) fn overwrite<D: Driver>(&self, driver: &mut D, key: Key, source: ExprId) -> Result<(), Fault> {
        let (value, source_type) = self.source(driver, source)?;
        let entry_type = self.ensure_exists(driver, key, source_type.unwrap_or(EntryType::Opaque));
        let stored = if source_type.is_some() { value } else { self.parsed(key, entry_type, &value)? };
        self.replace(driver, key, &stored)
    }

    /// What `setOutput` does from a subtree to an outer entry: the value is not converted, and settles no type.
    pub(super) fn output_remapped<D: Driver>(&self, driver: &mut D, key: Key, value: &Value<'_>) -> Result<(), Fault> {
        if self.entry_type(driver, key) == EntryType::Missing {
            return self.write(driver, key, value);
        }
        match *value {
            Value::Bool(truth) => self.replace(driver, key, &self.cpp_bool(truth)),
            _ => self.replace(driver, key, value),
        }
    }
}
