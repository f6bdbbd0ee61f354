//! Entries that are declared as a `vec3`, an `entity` or a text.
//!
//! A tree can only copy them, compare them for equality, and ask whether they are set. None of that has a fault: "unset"
//! is a value like any other, and within a script it is held as `false`.

use super::blackboard::{INT, UNSET};
use super::layout::Cell;
use super::{Domain, Fault, Field, Key, Program, Value};

/// The `code` of a `vec3` holds its third float. This NaN says that it is unset.
pub(super) const UNSET_VEC3: u32 = u32::MAX;

impl Domain {
    /// Whether it is a `vec3`, an `entity` or a declared text.
    #[inline]
    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Vec3 | Self::Entity | Self::Text(_))
    }

    /// `value` as an opaque entry holds it. A text may spell any of them, and an empty one is no value.
    pub fn opaque_value<'a>(&self, key: Key, value: &Value<'a>) -> Result<Value<'a>, Fault> {
        match (self, value.as_str()) {
            _ if matches!(value, Value::Unset) => Ok(Value::Unset),
            (_, Some("")) | (Self::Vec3 | Self::Entity, Some("none")) => Ok(Value::Unset),
            (&Self::Text(length), Some(text)) if text.len() > length as usize => Err(Fault::OutOfRange(key)),
            (Self::Text(_), Some(_)) => Ok(*value),
            (Self::Vec3, _) => match value.to_vec3() {
                Some(floats) if floats.iter().any(|float| float.is_nan()) => Err(Fault::OutOfRange(key)),
                Some(floats) => Ok(Value::Vec3(floats)),
                None => Err(Fault::WrongType(key)),
            },
            (Self::Entity, _) if !matches!(value, Value::Bool(_)) => {
                value.to_i64().map(Value::Int).ok_or(Fault::WrongType(key))
            }
            _ => Err(Fault::WrongType(key)),
        }
    }
}

/// None of the floats may be a NaN.
#[inline(always)]
pub(super) fn store_vec3(words: &mut [u64], word: usize, code: Field, floats: [f32; 3]) {
    // Adding zero turns -0 into 0, so that equal values have equal bits.
    let [x, y, z] = floats.map(|float| (float + 0.0).to_bits());
    words[word] = u64::from(x) | u64::from(y) << 32;
    code.set(words, z);
}

impl Cell {
    #[inline(always)]
    pub(super) fn store_vec3(&self, words: &mut [u64], floats: [f32; 3]) {
        store_vec3(words, self.data.start, self.code, floats);
    }

    #[inline(always)]
    pub(super) fn store_entity(&self, words: &mut [u64], handle: i64) {
        words[self.data.start] = handle as u64;
        self.code.set(words, INT);
    }

    #[inline]
    pub(super) fn load_vec3<'a>(&self, words: &[u64]) -> Value<'a> {
        let word = words[self.data.start];
        match self.code.get(words) {
            UNSET_VEC3 => Value::Unset,
            z => Value::Vec3([word as u32, (word >> 32) as u32, z].map(f32::from_bits)),
        }
    }

    /// The `code` of an opaque entry that has no value.
    pub(super) fn unset_code(&self) -> u32 {
        if self.is_vec3 { UNSET_VEC3 } else { UNSET }
    }
}

impl Program {
    #[inline(never)]
    pub(super) fn store_opaque(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), Fault> {
        let cell = &self.cells[key.index()];
        match self.plan.entries[key.index()].domain.opaque_value(key, value)? {
            Value::Unset => {
                words[cell.data.clone()].fill(0);
                cell.code.set(words, cell.unset_code());
            }
            Value::Vec3(floats) => cell.store_vec3(words, floats),
            other => self.store_as_is(words, key, &other)?,
        }
        // Unsetting it is a write like any other.
        for watcher in &cell.watchers {
            watcher.set(words, 1);
        }
        Ok(())
    }

    /// What a script makes of an entry that has no value.
    pub(super) fn unset_in_script<'a>(&self, key: Key) -> Result<Value<'a>, Fault> {
        if self.cells[key.index()].is_opaque { Ok(Value::Bool(false)) } else { Err(Fault::Unset(key)) }
    }
}

/// Whether two opaque values are equal. A literal `vec3` is a text.
pub(super) fn are_identical(left: &Value<'_>, right: &Value<'_>) -> bool {
    match (left, right) {
        (Value::Vec3(floats), other) | (other, Value::Vec3(floats)) => other.to_vec3() == Some(*floats),
        _ => left == right,
    }
}
