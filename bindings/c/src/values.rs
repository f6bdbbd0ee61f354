//! The values of blackboards, ports and states' properties.

use std::cell::RefCell;
use std::ffi::CString;

use foreknow_runtime::{self as runtime, tree};

use crate::pointers::Text;
use crate::status::{Outcome, bad_argument, c_text};

/// There is no value.
pub const FK_UNSET: i32 = 0;
/// `integer` is 0 or 1.
pub const FK_BOOL: i32 = 1;
/// `integer` is the value.
pub const FK_INT: i32 = 2;
/// `real` is the value.
pub const FK_REAL: i32 = 3;
/// `text` is the value.
pub const FK_TEXT: i32 = 4;

/// A value of any type. In one that is returned, a number is in both `integer` and `real`, and `text` lasts until this
/// thread asks for another value.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fk_value {
    /// FK_UNSET, FK_BOOL, FK_INT, FK_REAL or FK_TEXT.
    pub kind: i32,
    /// A truth or a whole number.
    pub integer: i64,
    /// A real number.
    pub real: f64,
    /// A text, or the name of a symbol.
    pub text: Text,
}

thread_local! {
    static RETURNED: RefCell<CString> = RefCell::default();
}

impl fk_value {
    pub(crate) fn property(&self) -> Outcome<runtime::Value<'_>> {
        Ok(match self.kind {
            FK_UNSET => runtime::Value::Absent,
            FK_BOOL => runtime::Value::Bool(self.integer != 0),
            FK_INT => runtime::Value::Int(self.integer),
            FK_REAL => runtime::Value::Real(self.real),
            FK_TEXT => runtime::Value::Text(self.text.get("text")?),
            kind => return Err(bad_argument(format!("{kind} is not a kind of value"))),
        })
    }

    pub(crate) fn entry(&self) -> Outcome<tree::Value<'_>> {
        Ok(match self.property()? {
            runtime::Value::Bool(truth) => truth.into(),
            runtime::Value::Int(number) => number.into(),
            runtime::Value::Real(number) => number.into(),
            runtime::Value::Text(text) => text.into(),
            _ => tree::Value::Unset,
        })
    }

    /// A text that spells a number, as a port's may, comes with that number. A `vec3` comes as the text `x;y;z`.
    pub(crate) fn of_entry(value: &tree::Value<'_>) -> Self {
        if let tree::Value::Vec3(_) = value {
            return Self::of_entry(&value.to_string().as_str().into());
        }
        let kind = match value {
            tree::Value::Bool(_) => FK_BOOL,
            tree::Value::Int(_) => FK_INT,
            tree::Value::Real(_) => FK_REAL,
            tree::Value::Text(_) => FK_TEXT,
            _ => FK_UNSET,
        };
        let keep = |text: &str| {
            RETURNED.with_borrow_mut(|kept| {
                *kept = c_text(text);
                kept.as_ptr()
            })
        };
        let real = value.to_f64().unwrap_or(0.0);
        Self {
            kind,
            integer: value.to_i64().unwrap_or(real as i64),
            real,
            text: Text(value.as_str().map_or(c"".as_ptr(), keep)),
        }
    }

    pub(crate) fn of_property(value: runtime::Value<'_>) -> Self {
        Self::of_entry(&match value {
            runtime::Value::Bool(truth) => truth.into(),
            runtime::Value::Int(number) => number.into(),
            runtime::Value::Real(number) => number.into(),
            runtime::Value::Text(text) => text.into(),
            _ => tree::Value::Unset,
        })
    }
}
