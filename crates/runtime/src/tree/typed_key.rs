//! Keys that know their entry's type and place, for the facts that a game sets in every frame.

use core::marker::PhantomData;

use super::declared::STALE_KEY;
use super::layout::PlainType;
use super::{Call, Domain, EntryValue, Fault, Field, Key, Program, Tree, Value};
use crate::{BindError, ValueError, ValueType};

/// The entries of one agent. It comes from [`Agents::blackboard`](super::Agents::blackboard).
#[derive(Debug)]
pub struct Blackboard<'a> {
    pub(super) program: &'a Program,
    pub(super) fingerprint: u64,
    pub(super) words: &'a mut [u64],
}

/// An entry that holds a `T`. It is good for the very tree that returned it, and never stands for another entry.
#[derive(Clone, Copy, Debug)]
pub struct TypedKey<T> {
    place: Place,
    holds: PhantomData<T>,
}

/// Where an entry is stored.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    key: Key,
    /// Of the tree.
    fingerprint: u64,
    /// The same if a write only has to store the value, and otherwise another number.
    plain_fingerprint: u64,
    pub(super) code: Field,
    pub(super) word: u32,
    /// The bits of `code`, in their word.
    pub(super) mask: u64,
    /// The bits of the ends of its range.
    pub(super) min: u64,
    pub(super) max: u64,
}

impl Tree {
    /// The entry with this name. `foreknow bindings` writes these calls for a whole tree.
    ///
    /// # Errors
    /// If there is none, or it is not declared to hold a `T`.
    pub fn typed_key<'v, T: EntryValue<'v>>(&self, name: &str) -> Result<TypedKey<T>, BindError> {
        let key = self.key_of_type(name, T::TYPE)?;
        Ok(TypedKey { place: self.place(key), holds: PhantomData })
    }

    #[doc(hidden)]
    pub fn key_of_type(&self, name: &str, wanted: ValueType<'_>) -> Result<Key, BindError> {
        let key = self.key(name).ok_or_else(|| BindError::missing("entry", name))?;
        let declared = self.program.declared(key);
        if declared.is(wanted) { Ok(key) } else { Err(BindError::other_type(name, &declared, wanted)) }
    }

    fn place(&self, key: Key) -> Place {
        let cell = &self.program.cells[key.index()];
        let (min, max) = match cell.plain_type {
            PlainType::Int { min, max } => (min as u64, max as u64),
            PlainType::Real { min, max } => (min.to_bits(), max.to_bits()),
            _ => (0, 0),
        };
        let is_plain = match self.program.plan.entries[key.index()].domain {
            Domain::Symbols(_) => cell.watchers.is_empty(),
            _ => cell.plain_type != PlainType::None,
        };
        Place {
            key,
            fingerprint: self.fingerprint,
            plain_fingerprint: self.fingerprint ^ u64::from(!is_plain),
            code: cell.code,
            word: cell.data.start as u32,
            mask: cell.code.in_place(u32::MAX),
            min,
            max,
        }
    }
}

impl<T> TypedKey<T> {
    /// The same entry, without its type.
    pub fn key(&self) -> Key {
        self.place.key
    }
}

impl<'a> Blackboard<'a> {
    /// Writes an entry.
    ///
    /// # Errors
    /// If the value is not in the entry's range, or the key is another tree's. The entry is then left as it was.
    #[inline(always)]
    pub fn set<'v, T: EntryValue<'v>>(&mut self, key: &TypedKey<T>, value: T) -> Result<(), ValueError> {
        if key.place.plain_fingerprint == self.fingerprint && value.store(&key.place, self.words) {
            return Ok(());
        }
        set_slowly(self.program, self.fingerprint, self.words, &key.place, value)
    }

    /// As [`set`](Self::set), but a number out of range counts as the nearest end, and NaN as the value nearest to zero.
    #[inline(always)]
    pub fn set_clamped<'v, T: EntryValue<'v>>(&mut self, key: &TypedKey<T>, value: T) -> Result<(), ValueError> {
        if key.place.plain_fingerprint == self.fingerprint && value.store(&key.place, self.words) {
            return Ok(());
        }
        let value = self.program.clamped(key.key(), value.to_value());
        set_slowly(self.program, self.fingerprint, self.words, &key.place, value)
    }

    /// Empties a `vec3`, an `entity`, a text or an undeclared entry.
    ///
    /// # Errors
    /// If the entry always has a value, or the key is another tree's.
    pub fn unset<T>(&mut self, key: &TypedKey<T>) -> Result<(), ValueError> {
        set_slowly(self.program, self.fingerprint, self.words, &key.place, Value::Unset)
    }

    /// Reads an entry.
    ///
    /// # Errors
    /// If it has no value, or the key is another tree's.
    pub fn get<T: EntryValue<'a>>(&self, key: &TypedKey<T>) -> Result<T, Fault> {
        if key.place.fingerprint != self.fingerprint {
            return Err(Fault::NotFound);
        }
        read(self.program, self.words, key.key())
    }
}

impl<'a> Call<'a> {
    /// Reads any entry, as [`Blackboard::get`] does.
    pub fn get_typed<T: EntryValue<'a>>(&self, key: &TypedKey<T>) -> Result<T, Fault> {
        self.program.cell(key.key()).ok_or(Fault::NotFound)?;
        read(self.program, self.words, key.key())
    }

    /// Writes any entry, as [`set`](Self::set) does.
    pub fn set_typed<'v, T: EntryValue<'v>>(&mut self, key: &TypedKey<T>, value: T) -> Result<(), Fault> {
        self.set(key.key(), value.to_value())
    }
}

fn read<'a, T: EntryValue<'a>>(program: &'a Program, words: &[u64], key: Key) -> Result<T, Fault> {
    match program.load(words, key) {
        Value::Unset => Err(Fault::Unset(key)),
        value => T::of_value(value).ok_or(Fault::WrongType(key)),
    }
}

#[cold]
#[inline(never)]
fn set_slowly<'v, T: EntryValue<'v>>(
    program: &Program,
    fingerprint: u64,
    words: &mut [u64],
    place: &Place,
    value: T,
) -> Result<(), ValueError> {
    if place.fingerprint != fingerprint {
        return Err(ValueError::not_found(STALE_KEY));
    }
    program.try_set(words, place.key, &value.to_value())
}
