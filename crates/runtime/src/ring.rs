//! The fixed space in which a recorder keeps the latest frames, and the way in which it writes what has changed.
//!
//! The space holds *segments*, each of which can be read without those before it, and the oldest is dropped for room. A
//! segment is a 0 and then frames. Numbers have seven bits to a byte.
//!
//! *Changes* to a memory are a number for each word that differs, and then a 0. The number is 2 × the gap to the last such
//! word, + 1 if the same bits flipped as the last time that this word changed in any agent, as happens with a shared fact.
//! Otherwise a byte says which of its bytes differ, and their flipped bits follow.

use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

/// The space is given up in about so many parts. In each, an agent's first frame holds all its memory.
const SEGMENTS: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Ring {
    bytes: VecDeque<u8>,
    room: usize,
    /// The lengths of the whole segments, oldest first.
    lengths: VecDeque<usize>,
    /// The bytes after those, and how many of them are whole frames.
    current: usize,
    whole: usize,
    /// Whether the frame in hand has not fitted.
    has_overflowed: bool,
    /// For each word of a memory, the bits that its last change flipped.
    flips: Vec<u64>,
    /// Counts the segments that have been begun.
    pub(crate) segment: u64,
}

impl Ring {
    /// One of `room` bytes, for memories of so many `words`.
    pub(crate) fn new(room: usize, words: usize) -> Self {
        Self {
            bytes: VecDeque::with_capacity(room),
            room,
            lengths: VecDeque::with_capacity(2 * SEGMENTS),
            current: 0,
            whole: 0,
            has_overflowed: false,
            flips: vec![0; words],
            segment: 0,
        }
    }

    /// Says whether the frame is the first of a new segment.
    pub(crate) fn begin_frame(&mut self) -> bool {
        // What follows a frame that was lost cannot be told as a change from it.
        let needs_segment = self.current == 0
            || self.current != self.whole
            || self.has_overflowed
            || self.current >= self.room / SEGMENTS;
        if needs_segment {
            self.close_segment();
            self.push(0);
            self.segment += 1;
            self.flips.fill(0);
        }
        needs_segment
    }

    pub(crate) fn end_frame(&mut self) {
        if !self.has_overflowed {
            self.whole = self.current;
        }
    }

    pub(crate) fn whole_frames(&self) -> impl Iterator<Item = u8> {
        self.bytes.range(..self.bytes.len() - (self.current - self.whole)).copied()
    }

    #[inline]
    pub(crate) fn push(&mut self, byte: u8) {
        if self.bytes.len() == self.room {
            let Some(oldest) = self.lengths.pop_front() else {
                self.has_overflowed = true;
                return;
            };
            self.bytes.drain(..oldest);
        }
        self.bytes.push_back(byte);
        self.current += 1;
    }

    pub(crate) fn push_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    /// Writes the changes from `known` to `memory`, which `known` then becomes.
    #[inline]
    pub(crate) fn push_changes(&mut self, known: &mut [u64], memory: impl Iterator<Item = u64>) {
        let mut next = 0;
        for (index, (known, word)) in known.iter_mut().zip(memory).enumerate() {
            let flipped = core::mem::replace(known, word) ^ word;
            if flipped == 0 {
                continue;
            }
            let is_as_before = core::mem::replace(&mut self.flips[index], flipped) == flipped;
            self.push_number(2 * (index + 1 - next) as u64 + u64::from(is_as_before));
            next = index + 1;
            if !is_as_before {
                let bytes = flipped.to_le_bytes();
                self.push(bytes.iter().rev().fold(0, |mask, &byte| mask << 1 | u8::from(byte != 0)));
                for byte in bytes.into_iter().filter(|&byte| byte != 0) {
                    self.push(byte);
                }
            }
        }
        self.push(0);
    }

    /// Drops a frame that was left unfinished, and ends the segment.
    fn close_segment(&mut self) {
        self.bytes.truncate(self.bytes.len() - (self.current - self.whole));
        // The list has no room to grow in a tick, so short segments are joined.
        let is_full = self.lengths.len() == self.lengths.capacity();
        match self.lengths.back_mut() {
            Some(last) if is_full => *last += self.whole,
            _ if self.whole > 0 => self.lengths.push_back(self.whole),
            _ => {}
        }
        self.current = 0;
        self.whole = 0;
        self.has_overflowed = false;
    }
}

/// The words that differ, each with its flipped bits.
pub(crate) type Changes = Vec<(usize, u64)>;

pub(crate) fn apply(changes: &Changes, memory: &mut [u64]) {
    for &(word, flipped) in changes {
        memory[word] ^= flipped;
    }
}

/// Reads what a [`Ring`] has kept.
pub(crate) struct Parser<'a> {
    pub(crate) rest: &'a [u8],
    flips: Vec<u64>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(bytes: &'a [u8], words: usize) -> Self {
        Self { rest: bytes, flips: vec![0; words] }
    }

    pub(crate) fn begin_segment(&mut self) {
        self.flips.fill(0);
    }

    pub(crate) fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    pub(crate) fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub(crate) fn changes(&mut self) -> Option<Changes> {
        let mut changes = Vec::new();
        let mut next = 0_usize;
        loop {
            let number = self.number()?;
            if number == 0 {
                return Some(changes);
            }
            let word = next.checked_add(usize::try_from(number / 2).ok()?.checked_sub(1)?)?;
            let mut flipped = *self.flips.get(word)?;
            if number % 2 == 0 {
                let mask = self.byte()?;
                flipped = 0;
                for place in (0..8).filter(|place| mask >> place & 1 == 1) {
                    flipped |= u64::from(self.byte()?) << (8 * place);
                }
            }
            self.flips[word] = flipped;
            changes.push((word, flipped));
            next = word + 1;
        }
    }
}
