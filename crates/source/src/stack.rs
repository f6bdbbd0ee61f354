//! Room for recursion, so that no depth of nesting overflows the stack.

/// Runs `step`, on a new piece of stack if this one is nearly full. Wrap each recursive function in it.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
