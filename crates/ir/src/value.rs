//! The value of a variable, as shown in a trace.

use std::fmt;
use std::sync::Arc;

use foreknow_runtime::tree;

use crate::wrap;

/// The value of a variable or of a FindMe property. Its `Display` form is SMV's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `TRUE` or `FALSE`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A number with a fraction.
    Real(f64),
    /// A member of an enumeration, or a string.
    Symbol(Arc<str>),
    /// A word of 1 to 64 bits.
    Word {
        /// Whether the highest bit is a sign.
        signed: bool,
        /// The number of bits.
        width: u8,
        /// The bits, with zeros above them.
        bits: u64,
    },
}

impl Value {
    /// What an entry holds, unless it is unset or unknown.
    #[doc(hidden)]
    pub fn of_entry(value: &tree::Value<'_>) -> Option<Self> {
        Some(match *value {
            tree::Value::Bool(truth) => Self::Bool(truth),
            tree::Value::Int(number) => Self::Int(number),
            tree::Value::Real(number) => Self::Real(number),
            tree::Value::Vec3(_) => Self::Symbol(value.to_string().into()),
            _ => Self::Symbol(value.as_str()?.into()),
        })
    }

    /// The value as a tree's entry takes it.
    #[doc(hidden)]
    pub fn to_entry(&self) -> tree::Value<'_> {
        match self {
            &Self::Bool(truth) => truth.into(),
            &Self::Int(number) => number.into(),
            &Self::Real(number) => number.into(),
            Self::Symbol(text) => (**text).into(),
            &Self::Word { bits, .. } => (bits as i64).into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => f.write_str(if value { "TRUE" } else { "FALSE" }),
            Self::Int(value) => write!(f, "{value}"),
            Self::Real(value) => write!(f, "{value:?}"),
            Self::Symbol(ref name) => f.write_str(name),
            Self::Word { signed: false, width, bits } => write!(f, "0ud{width}_{bits}"),
            Self::Word { signed: true, width, bits } => {
                let value = wrap(bits as i64, width.clamp(1, 64), true);
                write!(f, "{}0sd{width}_{}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
            }
        }
    }
}
