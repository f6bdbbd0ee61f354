//! Room for recursion, so that no depth of nesting overflows the stack.

use std::cell::Cell;

/// How much stack is used without asking how much is left. On Linux the first such question reads
/// `/proc/self/maps`, which takes longer than checking a small model.
const TRUSTED_BYTES: usize = 48 << 10;

thread_local! {
    static FIRST_FRAME: Cell<usize> = const { Cell::new(0) };
}

/// Runs `step`, on a new piece of stack if this one is nearly full. Wrap each recursive function in it.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    let marker = 0_u8;
    let here = std::ptr::from_ref(&marker).addr();
    if FIRST_FRAME.get() == 0 {
        FIRST_FRAME.set(here);
    }
    if FIRST_FRAME.get().abs_diff(here) < TRUSTED_BYTES {
        step()
    } else {
        stacker::maybe_grow(128 << 10, 4 << 20, step)
    }
}
