//! A thread-local's value for the length of one call.

use std::cell::RefCell;
use std::thread::LocalKey;

/// Puts the outer value back when it is dropped. That also happens on a panic, after which the studio and the
/// bindings use the thread again.
pub(crate) struct Scoped<T: 'static> {
    key: &'static LocalKey<RefCell<T>>,
    outer: Option<T>,
}

impl<T: Default> Scoped<T> {
    pub(crate) fn set(key: &'static LocalKey<RefCell<T>>, value: T) -> Self {
        Self { key, outer: Some(key.replace(value)) }
    }

    /// Ends the scope, and gives what its value has become.
    pub(crate) fn finish(self) -> T {
        self.key.take()
    }
}

impl<T> Drop for Scoped<T> {
    fn drop(&mut self) {
        if let Some(outer) = self.outer.take() {
            self.key.set(outer);
        }
    }
}
