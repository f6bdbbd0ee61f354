//! What the game's writes do with a value that is outside an entry's declaration: refuse it by name, or clamp it.

use super::{Domain, Fault, Key, Program, Value};
use crate::ValueError;
use crate::bindings::Declared;

pub(super) const STALE_KEY: &str = "the key is another tree's, or is from before a reload";

impl Program {
    pub(super) fn declared(&self, key: Key) -> Declared<'_> {
        match self.plan.entries[key.index()].domain {
            Domain::Any => Declared::Undeclared,
            Domain::Bool => Declared::Bool,
            Domain::Int(min, max) => Declared::Int { min, max },
            Domain::Real(min, max) => Declared::Float { min, max },
            Domain::Symbols(ref symbols) => {
                Declared::List(symbols.iter().map(|&symbol| self.plan.texts[symbol as usize].as_str()).collect())
            }
            Domain::Text(length) => Declared::Text { length },
            Domain::Vec3 => Declared::Vec3,
            Domain::Entity => Declared::Entity,
        }
    }

    /// As [`set`](Self::set), with an error that names the entry.
    #[inline(always)]
    pub(super) fn try_set(&self, words: &mut [u64], key: Key, value: &Value<'_>) -> Result<(), ValueError> {
        self.set(words, key, value).map_err(|fault| self.refusal(fault, key, *value))
    }

    #[cold]
    fn refusal(&self, fault: Fault, key: Key, value: Value<'_>) -> ValueError {
        match fault {
            Fault::NotFound => ValueError::not_found(STALE_KEY),
            _ => ValueError::misfit(&self.plan.entries[key.index()].name, &self.declared(key), &value),
        }
    }

    /// The nearest number that the entry can hold, as a machine's fact would take it. All else is left as it is.
    pub(super) fn clamped<'v>(&self, key: Key, value: Value<'v>) -> Value<'v> {
        let (Some(entry), Some(number)) = (self.plan.entries.get(key.index()), value.to_f64()) else { return value };
        let number = if number.is_nan() { 0.0 } else { number };
        match entry.domain {
            Domain::Bool => Value::Bool(number >= 1.0),
            Domain::Int(min, max) => Value::Int((number as i64).max(min).min(max)),
            Domain::Real(min, max) => Value::Real(number.max(min).min(max)),
            _ => value,
        }
    }
}
