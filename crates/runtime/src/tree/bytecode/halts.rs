//! Halts a flattened subtree all at once, where the interpreter goes down it node by node.

use alloc::vec::Vec;

use super::Compiler;
use crate::tree::{Field, Kind};

/// What a halt does to a subtree whose running bits are all in one word, and whose places are all in one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Halt {
    /// The running bits of its leaves, which the game is told of.
    pub(super) leaves: u64,
    pub(super) running: u64,
    pub(super) places_word: u32,
    pub(super) places: u64,
}

impl Compiler<'_> {
    /// By node.
    pub(super) fn halts(&self) -> Vec<Option<Halt>> {
        (0..self.program.nodes.len()).map(|root| self.halt(root)).collect()
    }

    fn halt(&self, root: usize) -> Option<Halt> {
        let mut halt = Halt { leaves: 0, running: 0, places_word: 0, places: 0 };
        for index in root..self.program.nodes[root].end as usize {
            let node = &self.program.nodes[index];
            let running = Field::running(index);
            if !self.code.is_flattened[index] || running.word() != Field::running(root).word() {
                return None;
            }
            halt.running |= running.in_place(1);
            if node.kind == Kind::Leaf {
                halt.leaves |= running.in_place(1);
            }
            if node.state.exists() {
                if halt.places != 0 && halt.places_word != node.state.word() {
                    return None;
                }
                halt.places_word = node.state.word();
                halt.places |= node.state.in_place(u32::MAX);
            }
        }
        Some(halt)
    }
}
