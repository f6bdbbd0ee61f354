//! The successors of a run of states. Working them out needs nothing shared, so any thread can.

use crate::compile::{Machine, Program, Run};

/// The most words of successors that a batch holds.
pub(super) const ROOM: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Batch {
    /// The packed states to expand.
    pub(super) states: Vec<u64>,
    pub(super) records: Vec<u64>,
    /// For each state that was expanded, how many records there are up to its last.
    pub(super) ends: Vec<u32>,
    pub(super) labels: Vec<u64>,
}

impl Batch {
    /// Expands states in order, up to the first that needs care: it is slow, has no room, or meets a hazard.
    pub(super) fn expand(&mut self, program: &Program, machine: &mut Machine<'_>) {
        self.records.clear();
        self.ends.clear();
        self.labels.clear();
        for state in self.states.chunks_exact(program.layout.words) {
            let before = self.records.len();
            machine.load(state);
            let mut finishes = |entry, room| {
                machine.start(entry);
                machine.run(&mut self.records, room) == Run::Finished
            };
            if !(program.step_hazards.iter().all(|hazard| finishes(hazard.0, 0)) && finishes(program.step, ROOM)) {
                return self.records.truncate(before);
            }
            let words = self.records.len() as u32;
            self.ends.push(if program.record_words == 1 { words } else { words / program.record_words as u32 });
            machine.labels().iter().for_each(|&word| self.labels.push(word));
        }
    }
}
