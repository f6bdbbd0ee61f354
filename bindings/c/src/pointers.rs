//! A host's pointers. Only a host can make one of these, and it promises that each is null or as its type says, for the
//! length of the call. Null is checked for.

use std::ffi::{CStr, c_char};

use crate::status::{Failure, Outcome, bad_argument, fk_status};

/// Room for one value.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// One value that is read and then written.
#[repr(transparent)]
pub struct InOut<T>(*mut T);

/// Room for as many values as the next argument says.
#[repr(transparent)]
pub struct Buffer<T>(*mut T);

/// As many values as the next argument says, or else one.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A text that ends in a zero byte.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(pub(crate) *const c_char);

fn null(name: &str) -> Failure {
    bad_argument(format!("`{name}` is null"))
}

impl<T> Out<T> {
    /// Refuses null before any work is done, and gives the way to store the result.
    pub(crate) fn ready(self, name: &str) -> Outcome<impl FnOnce(T)> {
        // SAFETY: it is not null, and the host has promised room.
        if self.0.is_null() { Err(null(name)) } else { Ok(move |value| unsafe { self.0.write(value) }) }
    }

    pub(crate) fn put(self, name: &str, value: T) -> Outcome {
        self.ready(name).map(|store| store(value))
    }

    /// For a result that the host may do without.
    pub(crate) fn offer(self, value: T) {
        if let Ok(store) = self.ready("") {
            store(value);
        }
    }
}

impl<T: Copy> InOut<T> {
    /// What the host has put there, if it gave a place.
    pub(crate) fn get(&self) -> Option<T> {
        // SAFETY: the host has promised a value there, unless it is null.
        unsafe { self.0.as_ref().copied() }
    }

    pub(crate) fn set(self, value: T) {
        Out(self.0).offer(value);
    }
}

impl<T: Copy> Buffer<T> {
    /// Copies `items` if they fit. `length` gets their number either way, so null and 0 ask for that alone.
    pub(crate) fn fill(self, capacity: usize, length: Out<usize>, items: &[T]) -> Outcome {
        length.offer(items.len());
        if items.len() > capacity {
            return Err(Failure(fk_status::FK_TOO_SMALL, format!("the buffer needs room for {}", items.len())));
        } else if !items.is_empty() {
            if self.0.is_null() {
                return Err(null("buffer"));
            }
            // SAFETY: it is not null, and the host has promised room for `capacity`.
            unsafe { self.0.copy_from(items.as_ptr(), items.len()) };
        }
        Ok(())
    }
}

impl Buffer<c_char> {
    /// The length counts the zero byte.
    pub(crate) fn write(self, capacity: usize, length: Out<usize>, text: &str) -> Outcome {
        Buffer(self.0.cast::<u8>()).fill(capacity, length, crate::status::c_text(text).as_bytes_with_nul())
    }
}

impl<T> In<T> {
    pub(crate) fn slice(&self, name: &str, count: usize) -> Outcome<&[T]> {
        match count {
            0 => Ok(&[]),
            _ if self.0.is_null() => Err(null(name)),
            _ if count > isize::MAX as usize / size_of::<T>() => {
                Err(bad_argument(format!("`{name}` cannot be that long")))
            }
            // SAFETY: it is not null, and the host has promised so many values.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, count) }),
        }
    }

    pub(crate) fn one(&self, name: &str) -> Outcome<&T> {
        self.slice(name, 1).map(|slice| &slice[0])
    }
}

impl Text {
    pub(crate) fn optional(&self, name: &str) -> Outcome<Option<&str>> {
        // SAFETY: it is not null, and the host has promised a zero byte at its end.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_str());
        text.transpose().map_err(|_| bad_argument(format!("`{name}` is not UTF-8")))
    }

    pub(crate) fn get(&self, name: &str) -> Outcome<&str> {
        self.optional(name)?.ok_or_else(|| null(name))
    }
}
