//! Gives each packed state a key of one word, which is what the solver stores.
//!
//! A state of one word is its own key. Longer ones are numbered as they are met, in memory that is allocated once.

use alloc::vec::Vec;

use crate::SetupError;
use crate::budget::{filled, reserved};
use crate::splitmix;

pub(super) struct StateTable {
    words: usize,
    room: usize,
    states: Vec<u64>,
    /// Open addressing, with the number of a state in each slot.
    slots: Vec<u32>,
    /// The slot of each state. A slot counts only if this agrees, so clearing the table need not touch the slots.
    homes: Vec<u32>,
}

impl StateTable {
    pub(super) fn new(words: usize, room: usize) -> Result<Self, SetupError> {
        let room = if words == 1 { 0 } else { room };
        if room > 1 << 29 {
            return Err(SetupError::OutOfMemory);
        }
        let states = reserved(room.saturating_mul(words))?;
        Ok(Self { words, room, states, slots: filled(0, (2 * room).next_power_of_two())?, homes: reserved(room)? })
    }

    pub(super) fn clear(&mut self) {
        self.states.clear();
        self.homes.clear();
    }

    /// `None` if the state is new and there is no room.
    #[inline]
    pub(super) fn key(&mut self, state: &[u64]) -> Option<u64> {
        if let [word] = *state { Some(word) } else { self.number(state).map(u64::from) }
    }

    fn number(&mut self, state: &[u64]) -> Option<u32> {
        let mask = self.slots.len() - 1;
        let mut slot = splitmix::of_words(0, state) as usize & mask;
        while self.homes.get(self.slots[slot] as usize) == Some(&(slot as u32)) {
            if self.state(&self.slots[slot].into()) == state {
                return Some(self.slots[slot]);
            }
            slot = (slot + 1) & mask;
        }
        if self.homes.len() == self.room {
            return None;
        }
        self.slots[slot] = self.homes.len() as u32;
        self.homes.push(slot as u32);
        self.states.extend_from_slice(state);
        Some(self.slots[slot])
    }

    /// The state of a key that has been given out since the table was last cleared.
    #[inline]
    pub(super) fn state<'a>(&'a self, key: &'a u64) -> &'a [u64] {
        if self.words == 1 {
            core::slice::from_ref(key)
        } else {
            &self.states[*key as usize * self.words..][..self.words]
        }
    }
}
