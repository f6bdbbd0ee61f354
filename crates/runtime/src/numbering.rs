//! States, numbered in the order that they are met. No number depends on a hash.

use alloc::vec::Vec;
use core::hash::Hash;

use crate::SetupError;
use crate::budget::{filled, reserved};
use crate::hash::slot;

/// The step between probes. Neighbouring states that collide together stay together; it is odd so that
/// it reaches every slot.
const STRIDE: usize = 17;

/// With fewer states than this to look up, there are too few waits for memory to overlap.
const FEWEST_TO_PREFETCH: usize = 16;

pub(crate) struct Numbering<State> {
    states: Vec<State>,
    room: usize,
    /// Open addressing. A slot holds a state's number plus `first_serial`, and is empty if it holds less. So raising
    /// that empties them all.
    slots: Vec<u32>,
    first_serial: u32,
}

impl<State: Eq + Hash> Numbering<State> {
    pub(crate) fn new(room: usize) -> Result<Self, SetupError> {
        let slots = filled(0, (3 * room).next_power_of_two().max(16))?;
        Ok(Self { states: reserved(room)?, room, slots, first_serial: 1 })
    }

    #[inline]
    pub(crate) fn states(&self) -> &[State] {
        &self.states
    }

    /// The state's number, if it has one.
    pub(crate) fn find(&self, state: &State) -> Option<u32> {
        let place = slot(state, self.slots.len().trailing_zeros());
        probe(&self.slots, self.first_serial, &self.states, state, place).ok()
    }

    /// The state's number, or `None` if it is new and there is no room.
    #[inline]
    pub(crate) fn number(&mut self, state: State) -> Option<u32> {
        let place = slot(&state, self.slots.len().trailing_zeros());
        insert(&mut self.slots, self.first_serial, &mut self.states, self.room, state, place)
    }

    /// Empties `batch`, and adds the number of each of its states to `numbers`. `None` if there is no room for one.
    #[inline(always)]
    pub(crate) fn number_all<T>(&mut self, batch: &mut Vec<(T, State)>, numbers: &mut Vec<u32>) -> Option<()> {
        let start = numbers.len();
        let bits = self.slots.len().trailing_zeros();
        // Each number's place first holds the slot to start at.
        numbers.extend(batch.iter().map(|(_, state)| slot(state, bits)));
        let numbers = &mut numbers[start..];
        if numbers.len() >= FEWEST_TO_PREFETCH {
            // A large search mostly waits for slots to come from memory. Reading them all first overlaps the waits.
            core::hint::black_box(numbers.iter().fold(0, |all, &place| all | self.slots[place as usize]));
        }
        insert_all(&mut self.slots, self.first_serial, &mut self.states, self.room, batch, numbers)
    }

    /// Forgets all states. The slots are wiped only when the serial numbers run out, once in billions of states.
    pub(crate) fn clear(&mut self) {
        self.first_serial += self.states.len() as u32;
        if self.first_serial.checked_add(self.room as u32).is_none() {
            self.slots.fill(0);
            self.first_serial = 1;
        }
        self.states.clear();
    }
}

/// The lists are separate arguments, which tells the compiler that a write to one leaves the others as they are.
#[inline]
fn insert_all<T, State: Eq>(
    slots: &mut [u32],
    first_serial: u32,
    states: &mut Vec<State>,
    room: usize,
    batch: &mut Vec<(T, State)>,
    numbers: &mut [u32],
) -> Option<()> {
    for (number, (_, state)) in numbers.iter_mut().zip(batch.drain(..)) {
        *number = insert(slots, first_serial, states, room, state, *number)?;
    }
    Some(())
}

#[inline(always)]
fn insert<State: Eq>(
    slots: &mut [u32],
    first_serial: u32,
    states: &mut Vec<State>,
    room: usize,
    state: State,
    place: u32,
) -> Option<u32> {
    match probe(slots, first_serial, states, &state, place) {
        Ok(number) => Some(number),
        Err(_) if states.len() == room => None,
        Err(empty) => {
            let number = states.len() as u32;
            slots[empty] = first_serial + number;
            states.push(state);
            Some(number)
        }
    }
}

/// The state's number, or else the empty slot where it belongs.
#[inline(always)]
fn probe<State: Eq>(
    slots: &[u32],
    first_serial: u32,
    states: &[State],
    state: &State,
    place: u32,
) -> Result<u32, usize> {
    let mut place = place as usize;
    loop {
        // An empty slot wraps round to a number that no state has.
        let number = slots[place].wrapping_sub(first_serial);
        match states.get(number as usize) {
            Some(stored) if stored == state => return Ok(number),
            Some(_) => place = (place + STRIDE) & (slots.len() - 1),
            None => return Err(place),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_state_outlives_a_clearing_when_the_serial_numbers_run_out() {
        let mut numbering = Numbering::new(3).unwrap();
        numbering.first_serial = u32::MAX - 10;
        for round in 0..8 {
            assert!((0..12).all(|state| numbering.find(&state).is_none()));
            let numbers = [round + 2, round, round + 2, round + 1, round + 3].map(|state| numbering.number(state));
            assert_eq!(numbers, [Some(0), Some(1), Some(0), Some(2), None]);
            numbering.clear();
        }
        assert!(numbering.first_serial < 30);
    }
}
