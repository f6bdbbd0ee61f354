//! The Rust types that a typed key or port can hold, and how each is stored.

use super::opaque::store_vec3;
use super::typed_key::Place;
use super::{Text, Value};
use crate::{Named, ValueType};

/// What a [`TypedKey`](super::TypedKey) or a [`Port`](super::Port) can hold.
///
/// | Declared as | Type |
/// | --- | --- |
/// | `bool` | `bool` |
/// | A whole number | `i32` |
/// | `float` | `f64` or `f32` |
/// | A list | A [`Named`] enum with the same members in the same order |
/// | `vec3` | `[f32; 3]` |
/// | `entity` | `i64` |
/// | `text` | [`Text`] |
/// | Any of those, or not at all | [`Value`] |
pub trait EntryValue<'a>: Copy + Sealed<'a> {}

pub trait Sealed<'a>: Sized {
    const TYPE: ValueType<'static>;

    fn to_value(self) -> Value<'a>;

    fn of_value(value: Value<'a>) -> Option<Self>;

    /// Stores it if that takes only a few instructions, and says whether it did.
    #[inline(always)]
    fn store(self, _place: &Place, _words: &mut [u64]) -> bool {
        false
    }
}

impl<'a, T: Copy + Sealed<'a>> EntryValue<'a> for T {}

impl<'a> Sealed<'a> for bool {
    const TYPE: ValueType<'static> = ValueType::Bool;

    fn to_value(self) -> Value<'a> {
        self.into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        value.to_bool()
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

impl<'a> Sealed<'a> for i32 {
    const TYPE: ValueType<'static> = ValueType::Int;

    fn to_value(self) -> Value<'a> {
        self.into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        value.to_i64()?.try_into().ok()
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

impl<'a> Sealed<'a> for f64 {
    const TYPE: ValueType<'static> = ValueType::Float;

    fn to_value(self) -> Value<'a> {
        self.into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        value.to_f64()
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

impl<'a> Sealed<'a> for f32 {
    const TYPE: ValueType<'static> = ValueType::Float;

    fn to_value(self) -> Value<'a> {
        self.into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        value.to_f64().map(|number| number as f32)
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        f64::from(self).store(place, words)
    }
}

impl<'a> Sealed<'a> for i64 {
    const TYPE: ValueType<'static> = ValueType::Entity;

    fn to_value(self) -> Value<'a> {
        self.into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        value.to_i64()
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        words[place.word as usize] = self as u64;
        place.code.set(words, super::blackboard::INT);
        true
    }
}

impl<'a> Sealed<'a> for [f32; 3] {
    const TYPE: ValueType<'static> = ValueType::Vec3;

    fn to_value(self) -> Value<'a> {
        self.into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        value.to_vec3()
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

impl<'a, T: Named> Sealed<'a> for T {
    const TYPE: ValueType<'static> = ValueType::List(T::NAMES);

    fn to_value(self) -> Value<'a> {
        self.name().into()
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        Self::from_name(value.as_str()?)
    }

    #[inline(always)]
    fn store(self, place: &Place, words: &mut [u64]) -> bool {
        let fits = self.index() < T::NAMES.len();
        if fits {
            place.code.set(words, self.index() as u32);
        }
        fits
    }
}

impl<'a> Sealed<'a> for Text<'a> {
    const TYPE: ValueType<'static> = ValueType::Text;

    fn to_value(self) -> Value<'a> {
        Value::Text(self)
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

impl<'a> Sealed<'a> for Value<'a> {
    const TYPE: ValueType<'static> = ValueType::Any;

    fn to_value(self) -> Value<'a> {
        self
    }

    fn of_value(value: Value<'a>) -> Option<Self> {
        (value != Value::Unset).then_some(value)
    }
}
