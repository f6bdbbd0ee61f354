//! What the blackboard holds. A text is borrowed from the tree or kept in place, so no value needs the heap.

use core::fmt::{self, Write};
use core::ops::Deref;

/// The longest text that is not one of the tree's own, in bytes.
pub(super) const ROOM: usize = 63;

/// The value of a blackboard entry or of a port.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Nothing has been stored.
    Unset,
    /// True or false.
    Bool(bool),
    /// A whole number, or an `entity`: the game's handle, cast to this type.
    Int(i64),
    /// A real number.
    Real(f64),
    /// A string, or the name of a symbol.
    Text(Text<'a>),
    /// Any value at all. Only the verifier makes one.
    #[doc(hidden)]
    Unknown,
    /// A position or a direction. Only an entry that is declared as a `vec3` holds one.
    Vec3([f32; 3]),
}

/// A string on the blackboard. It dereferences to `str`.
#[derive(Clone, Copy)]
pub struct Text<'a>(Storage<'a>);

#[derive(Clone, Copy)]
enum Storage<'a> {
    Borrowed(&'a str),
    /// The last byte is the length.
    Short([u8; ROOM + 1]),
}

impl Text<'_> {
    pub(super) fn short(bytes: [u8; ROOM + 1]) -> Self {
        Self(Storage::Short(bytes))
    }

    /// The parts end to end, if there is room.
    pub(super) fn joined(parts: fmt::Arguments<'_>) -> Option<[u8; ROOM + 1]> {
        struct Buffer([u8; ROOM + 1]);
        impl Write for Buffer {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                let start = usize::from(self.0[ROOM]);
                self.0[..ROOM].get_mut(start..start + text.len()).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
                self.0[ROOM] += text.len() as u8;
                Ok(())
            }
        }
        let mut buffer = Buffer([0; ROOM + 1]);
        buffer.write_fmt(parts).ok().map(|()| buffer.0)
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(Storage::Borrowed(text))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match &self.0 {
            Storage::Borrowed(text) => text,
            Storage::Short(bytes) => core::str::from_utf8(&bytes[..usize::from(bytes[ROOM]).min(ROOM)]).unwrap_or(""),
        }
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Value<'_> {
    /// As a number. True is 1, and a text is read if it spells a number, `true` or `false`.
    #[inline]
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Bool(truth) => Some(f64::from(u8::from(*truth))),
            Self::Int(number) => Some(*number as f64),
            Self::Real(number) => Some(*number),
            Self::Text(text) => parse_number(text),
            Self::Unset | Self::Unknown | Self::Vec3(_) => None,
        }
    }

    /// As a whole number, if it is one exactly.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        let whole = |real: f64| (real as i64 as f64 == real && real < i64::MAX as f64).then_some(real as i64);
        match self {
            Self::Int(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok().or_else(|| whole(self.to_f64()?)),
            _ => whole(self.to_f64()?),
        }
    }

    /// As a truth: any number but 0 is true.
    #[inline]
    pub fn to_bool(&self) -> Option<bool> {
        self.to_f64().map(|number| number != 0.0)
    }

    /// As three floats. A text is read if it spells them, as in `1.5;0;-2`.
    #[inline]
    pub fn to_vec3(&self) -> Option<[f32; 3]> {
        match self {
            Self::Vec3(floats) => Some(*floats),
            Self::Text(text) => parse_vec3(text),
            _ => None,
        }
    }

    /// The same value, with its text copied. `None` if that is over 63 bytes.
    #[doc(hidden)]
    pub fn detached(&self) -> Option<Value<'static>> {
        Some(match *self {
            Self::Unset => Value::Unset,
            Self::Bool(truth) => Value::Bool(truth),
            Self::Int(number) => Value::Int(number),
            Self::Real(number) => Value::Real(number),
            Self::Text(text) => Value::Text(Text::short(Text::joined(format_args!("{}", &*text))?)),
            Self::Unknown => Value::Unknown,
            Self::Vec3(floats) => Value::Vec3(floats),
        })
    }

    /// The text, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => f.write_str("(unset)"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::Unknown => f.write_str("(any)"),
            Self::Vec3([x, y, z]) => write!(f, "{x};{y};{z}"),
        }
    }
}

/// Kept apart, so that reading a number as one needs no call.
#[inline(never)]
fn parse_number(text: &Text<'_>) -> Option<f64> {
    match text.trim() {
        "true" | "True" | "TRUE" => Some(1.0),
        "false" | "False" | "FALSE" => Some(0.0),
        text => text.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

#[inline(never)]
fn parse_vec3(text: &str) -> Option<[f32; 3]> {
    let mut parts = text.split(';');
    // By way of a double, as the parser of those is in a game's library already.
    let mut next = || Some(parts.next()?.trim().parse::<f64>().ok()? as f32);
    let floats = [next()?, next()?, next()?];
    parts.next().is_none().then_some(floats)
}

impl From<[f32; 3]> for Value<'_> {
    #[inline]
    fn from(floats: [f32; 3]) -> Self {
        Self::Vec3(floats)
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<i32> for Value<'_> {
    fn from(number: i32) -> Self {
        Self::Int(number.into())
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Real(number)
    }
}

impl From<f32> for Value<'_> {
    fn from(number: f32) -> Self {
        Self::Real(number.into())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}
