//! Keys that know their entry's type and place, for the facts that a game sets in every frame.

use core::marker::PhantomData;

use super::layout::PlainType;
use super::opaque::store_vec3;
use super::{Domain, Fault, Field, Key, Program, Tree, Value};

/// The entries of one agent. It comes from [`Agents::blackboard`](super::Agents::blackboard).
#[derive(Debug)]
pub struct Blackboard<'a> {
    pub(super) program: &'a Program,
    pub(super) fingerprint: u64,
    pub(super) words: &'a mut [u64],
}

/// A declared entry that holds a `T`. It is good for the very tree that returned it, and an error with any other.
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
    code: Field,
    word: u32,
    /// The bits of `code`, in their word.
    mask: u64,
    /// The bits of the ends of its range.
    min: u64,
    max: u64,
}

/// What a [`TypedKey`] can hold: `bool`; `i32` for a whole number; `f32` or `f64` for a float; `i64` for an `entity`; and
/// `[f32; 3]` for a `vec3`.
pub trait EntryValue: Copy + for<'a> Into<Value<'a>> + Sealed {}

pub trait Sealed {
    fn is_held_by(domain: &Domain) -> bool;

    /// Says whether it fits the entry.
    fn store(self, place: &Place, words: &mut [u64]) -> bool;
}

impl<T: Copy + for<'a> Into<Value<'a>> + Sealed> EntryValue for T {}

impl Sealed for bool {
    fn is_held_by(domain: &Domain) -> bool {
        *domain == Domain::Bool
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        let word = &mut words[place.code.word() as usize];
        // The higher of its two bits is only ever set by the verifier.
        let lowest = place.mask & place.mask >> 1;
        *word = *word & !place.mask | lowest & u64::from(self).wrapping_neg();
        true
    }
}

impl Sealed for i32 {
    fn is_held_by(domain: &Domain) -> bool {
        matches!(domain, Domain::Int(..))
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        let code = (self as u64).wrapping_sub(place.min);
        let fits = code <= place.max.wrapping_sub(place.min);
        if fits {
            place.code.set(words, code as u32);
        }
        fits
    }
}

impl Sealed for f64 {
    fn is_held_by(domain: &Domain) -> bool {
        matches!(domain, Domain::Real(..))
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        let fits = (f64::from_bits(place.min)..=f64::from_bits(place.max)).contains(&self);
        if fits {
            words[place.word as usize] = self.to_bits();
        }
        fits
    }
}

impl Sealed for f32 {
    fn is_held_by(domain: &Domain) -> bool {
        f64::is_held_by(domain)
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        f64::from(self).store(place, words)
    }
}

impl Sealed for i64 {
    fn is_held_by(domain: &Domain) -> bool {
        *domain == Domain::Entity
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        words[place.word as usize] = self as u64;
        place.code.set(words, super::blackboard::INT);
        true
    }
}

impl Sealed for [f32; 3] {
    fn is_held_by(domain: &Domain) -> bool {
        *domain == Domain::Vec3
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        let fits = !(self[0] + self[1] + self[2]).is_nan();
        if fits {
            store_vec3(words, place.word as usize, place.code, self);
        }
        fits
    }
}

impl Tree {
    /// The entry with this name, if it is declared to hold a `T`.
    pub fn typed_key<T: EntryValue>(&self, name: &str) -> Option<TypedKey<T>> {
        let key = self.key(name).filter(|key| T::is_held_by(&self.program.plan.entries[key.index()].domain))?;
        let cell = &self.program.cells[key.index()];
        let (min, max) = match cell.plain_type {
            PlainType::Int { min, max } => (min as u64, max as u64),
            PlainType::Real { min, max } => (min.to_bits(), max.to_bits()),
            _ => (0, 0),
        };
        let place = Place {
            key,
            fingerprint: self.fingerprint,
            plain_fingerprint: self.fingerprint ^ u64::from(cell.plain_type == PlainType::None),
            code: cell.code,
            word: cell.data.start as u32,
            mask: cell.code.in_place(u32::MAX),
            min,
            max,
        };
        Some(TypedKey { place, holds: PhantomData })
    }
}

impl<T> TypedKey<T> {
    /// The same entry, to read it or to unset it.
    pub fn key(&self) -> Key {
        self.place.key
    }
}

impl Blackboard<'_> {
    /// Writes an entry.
    ///
    /// # Errors
    /// If the value is not in the entry's range, or the key is another tree's. The entry is then left as it was.
    #[inline(always)]
    pub fn set<T: EntryValue>(&mut self, key: &TypedKey<T>, value: T) -> Result<(), Fault> {
        if key.place.plain_fingerprint == self.fingerprint && value.store(&key.place, self.words) {
            return Ok(());
        }
        set_slowly(self.program, self.fingerprint, self.words, &key.place, value)
    }
}

#[cold]
#[inline(never)]
fn set_slowly<T: EntryValue>(
    program: &Program,
    fingerprint: u64,
    words: &mut [u64],
    place: &Place,
    value: T,
) -> Result<(), Fault> {
    if place.fingerprint != fingerprint {
        return Err(Fault::NotFound);
    }
    program.set(words, place.key, &value.into())
}
