//! Error codes and their messages. No panic gets past [`guarded`].

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What every function returns. After any but FK_OK, fk_last_error() has the cause.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum fk_status {
    /// It was done.
    FK_OK = 0,
    /// The handle is null, has been freed, or is of another kind.
    FK_BAD_HANDLE = 1,
    /// A pointer is null, a text is not UTF-8, or a number or a value is out of range.
    FK_BAD_ARGUMENT = 2,
    /// A file or a snapshot cannot be read or written, or a text has errors.
    FK_BAD_INPUT = 3,
    /// There is nothing of that name, or no one state with those values.
    FK_NOT_FOUND = 4,
    /// The buffer is too small. The length that it needs has been stored.
    FK_TOO_SMALL = 5,
    /// Another thread is using the handle, or a callback tried to use it.
    FK_BUSY = 6,
    /// A node had a fault. The tick still ran to its end, and its commands are there.
    FK_TICK_FAULT = 7,
    /// The runtime-only library cannot do this.
    #[allow(dead_code, reason = "the full library can do it all")]
    FK_UNSUPPORTED = 8,
    /// A bug in Foreknow. The handles that it was using can only be freed.
    FK_INTERNAL = 9,
}

pub(crate) struct Failure(pub(crate) fk_status, pub(crate) String);
pub(crate) type Outcome<T = ()> = Result<T, Failure>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub(crate) fn bad_argument(message: impl ToString) -> Failure {
    Failure(fk_status::FK_BAD_ARGUMENT, message.to_string())
}

pub(crate) fn bad_input(message: impl ToString) -> Failure {
    Failure(fk_status::FK_BAD_INPUT, message.to_string().trim_end().to_owned())
}

#[cfg(not(feature = "tools"))]
pub(crate) fn unsupported(what: &str) -> Failure {
    Failure(fk_status::FK_UNSUPPORTED, format!("the runtime-only library cannot {what}"))
}

/// The item with this number.
pub(crate) fn numbered<'a, T>(items: &'a [T], number: u32, noun: &str) -> Outcome<&'a T> {
    within(number, items.len(), noun).map(|number| &items[number])
}

pub(crate) fn within(number: impl Into<u64>, count: usize, noun: &str) -> Outcome<usize> {
    match number.into() {
        number if number < count as u64 => Ok(number as usize),
        number => Err(bad_argument(format!("there is no {noun} {number}, as there are {count}"))),
    }
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) fn guarded(work: impl FnOnce() -> Outcome) -> fk_status {
    conclude(catch_unwind(AssertUnwindSafe(work)))
}

fn conclude(outcome: std::thread::Result<Outcome>) -> fk_status {
    let Failure(status, message) = match outcome {
        Ok(Ok(())) => return fk_status::FK_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure(fk_status::FK_INTERNAL, format!("a bug in Foreknow: {}", cause.unwrap_or("unknown")))
        }
    };
    // A thread that is ending has nowhere to keep it.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_text(&message)));
    status
}

/// The cause of this thread's last failure, in UTF-8. It is never null, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn fk_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn fk_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guarded(|| panic!("oh")), fk_status::FK_INTERNAL);
        assert_eq!(LAST_ERROR.take().to_str(), Ok("a bug in Foreknow: oh"));
    }
}
