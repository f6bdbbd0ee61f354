//! The value of a variable, as shown in a trace.

use std::fmt;
use std::sync::Arc;

use crate::ir::wrap;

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
