//! The two things that bound a query: work and memory.

use alloc::vec::Vec;

use crate::{Reason, SetupError};

/// An amount of work, to be handed to any number of queries in turn.
///
/// One unit is about one transition generated, followed or propagated along, so a budget buys the same answer on
/// every machine. The transitions of one state are handled together, so a query can overdraw by that many, and by as
/// many again to find a best-effort action. Answers from the cache are free.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    /// A budget of so many units.
    pub const fn new(units: u64) -> Self {
        Self { limit: units, spent: 0 }
    }

    /// A budget that leaves memory as the only bound.
    pub const fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// The work done so far.
    pub const fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether nothing is left.
    #[inline]
    pub const fn is_spent(&self) -> bool {
        self.spent >= self.limit
    }

    #[inline]
    pub(crate) fn spend(&mut self, units: usize) {
        self.spent += units as u64;
    }

    #[inline]
    pub(crate) fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// Lets `work` have no more than `units` of this budget.
    pub(crate) fn lend<T>(&mut self, units: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut part = Self::new(units.min(self.left()));
        let result = work(&mut part);
        self.spent = self.spent.saturating_add(part.spent);
        result
    }
}

/// Pauses if the budget is spent.
#[inline]
pub(crate) fn afford(budget: &Budget) -> Result<(), Reason> {
    if budget.is_spent() { Err(Reason::Budget) } else { Ok(()) }
}

/// How much of a system a solver can hold at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    pub(crate) states: usize,
    pub(crate) transitions: usize,
    pub(crate) cache_bytes: usize,
}

impl Capacity {
    /// Room for so many states, and eight times as many transitions.
    pub const fn states(states: usize) -> Self {
        Self { states, transitions: states.saturating_mul(8), cache_bytes: 32 << 20 }
    }

    /// Sets the room for transitions, over all states.
    pub const fn transitions(self, transitions: usize) -> Self {
        Self { transitions, ..self }
    }

    /// Sets the room for the results of all goals together, which is 32 MiB at first. When it is full, those that have
    /// not been asked for lately are evicted.
    ///
    /// A solver takes less if its goals cannot fill so much, and more if that is what a search for one of them needs.
    pub const fn cache_bytes(self, cache_bytes: usize) -> Self {
        Self { cache_bytes, ..self }
    }
}

/// An empty list that takes `room` items without allocating again.
pub(crate) fn reserved<T>(room: usize) -> Result<Vec<T>, SetupError> {
    let mut items = Vec::new();
    items.try_reserve_exact(room).map_err(|_| SetupError::OutOfMemory)?;
    Ok(items)
}

/// `vec![item; count]`, with an error where that would abort.
pub(crate) fn filled<T: Clone>(item: T, count: usize) -> Result<Vec<T>, SetupError> {
    let mut items = reserved(count)?;
    items.resize(count, item);
    Ok(items)
}

/// Lengthens `items` to `count` if it is shorter, with an error where `resize` would abort.
pub(crate) fn grow_to<T: Clone>(items: &mut Vec<T>, count: usize, item: T) -> Result<(), SetupError> {
    if count > items.len() {
        items.try_reserve(count - items.len()).map_err(|_| SetupError::OutOfMemory)?;
        items.resize(count, item);
    }
    Ok(())
}
