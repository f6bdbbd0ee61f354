//! Expands the states of a compiled system many at a time. That needs nothing shared, so any thread can do it.

use std::collections::VecDeque;

use super::workers::{Closer, Workers};
use super::{Explorer, Halt, TransitionSystem};
use crate::compile::{Machine, Program, Run};

/// The most words of successors that a batch holds.
pub(crate) const ROOM: usize = 1 << 17;
/// Transitions to find before threads are worth starting.
const THREADS_AFTER: usize = 100_000;
/// Past this, numbering states is the bottleneck.
const MOST_THREADS: usize = 8;
/// When a limit is reached, this many words of the states still waiting are labelled.
const LAST_LOOK: usize = 100_000;

#[derive(Default)]
pub(super) struct Batch {
    /// The packed states to expand.
    states: Vec<u64>,
    records: Vec<u64>,
    /// For each state that was expanded, how many records there are up to its last.
    ends: Vec<u32>,
    labels: Vec<u64>,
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
                self.records.truncate(before);
                return;
            }
            // Most records are one word, which spares a division.
            let words = self.records.len() as u32;
            self.ends.push(if program.record_words == 1 { words } else { words / program.record_words as u32 });
            // There are too few words for a call of `memcpy` to pay.
            for &word in machine.labels() {
                self.labels.push(word);
            }
        }
    }
}

struct BatchSearch<'s, 'e, 'p, S> {
    system: &'s mut S,
    explorer: &'s mut Explorer<'e>,
    program: &'p Program,
    machine: Machine<'p>,
    /// How many states make a batch of a good size.
    batch_states: usize,
    /// How many states have been put in batches.
    handed: usize,
}

/// Expands every state, with more threads once the graph has proved large.
pub(super) fn expand_all(
    system: &mut impl TransitionSystem,
    program: &Program,
    explorer: &mut Explorer<'_>,
) -> Result<(), Halt> {
    let machine = Machine::new(program);
    let mut search = BatchSearch { system, explorer, program, machine, batch_states: 16, handed: 0 };
    let workers = Workers::default();
    std::thread::scope(|scope| {
        let _closer = Closer(&workers);
        // If a thread cannot be started, the others do its share.
        let add_worker = || drop(std::thread::Builder::new().spawn_scoped(scope, || workers.serve(program)));
        search.run(&workers, &add_worker)
    })
}

/// Labels the first of the states that a limit has left waiting, in case one breaks an invariant.
pub(super) fn label_waiting_states(program: &Program, explorer: &mut Explorer<'_>) {
    // A state with a fault must not be given a verdict, and these have not been searched for faults.
    if !program.step_hazards.is_empty() {
        return;
    }
    let mut machine = Machine::new(program);
    let waiting = explorer.edges.expanded()..explorer.states.len() as u32;
    for state in waiting.take(LAST_LOOK / program.layout.words) {
        machine.load(explorer.states.state(state));
        machine.start(program.labels);
        machine.run(&mut Vec::new(), 0);
        explorer.label(state, machine.labels());
    }
}

impl<S: TransitionSystem> BatchSearch<'_, '_, '_, S> {
    fn run(&mut self, workers: &Workers, add_worker: &dyn Fn()) -> Result<(), Halt> {
        let mut spare: Vec<Batch> = Vec::new();
        let mut threads = None;
        // Each batch that is out, by its first state, which is also its serial number.
        let mut out = VecDeque::new();
        loop {
            if threads.is_none() && self.is_worth_threads() {
                let available = || std::thread::available_parallelism().map_or(1, usize::from);
                let count = self.explorer.meter.options.threads.unwrap_or_else(available).min(MOST_THREADS);
                for _ in 1..count {
                    add_worker();
                }
                threads = Some(count);
            }
            let depth = threads.filter(|&count| count > 1).map_or(0, |count| 3 * count);
            while out.len() < depth && self.waiting() > self.batch_states / 4 {
                let serial = self.handed;
                out.push_back(serial);
                workers.submit(serial, self.fill(spare.pop().unwrap_or_default()));
            }
            let batch = match out.pop_front() {
                Some(serial) => workers.collect(serial, self.program, &mut self.machine),
                None if self.waiting() == 0 => return Ok(()),
                None => {
                    let mut batch = self.fill(spare.pop().unwrap_or_default());
                    batch.expand(self.program, &mut self.machine);
                    batch
                }
            };
            spare.push(self.absorb(batch)?);
        }
    }

    /// The states that are in no batch yet.
    fn waiting(&self) -> usize {
        self.explorer.states.len() - self.handed
    }

    fn is_worth_threads(&self) -> bool {
        // While engines take turns, work must be counted exactly, and so on one thread.
        !self.explorer.meter.is_racing()
            && self.explorer.edges.count() > THREADS_AFTER
            && self.waiting() > 2 * self.batch_states
    }

    fn fill(&mut self, mut batch: Batch) -> Batch {
        let end = self.explorer.states.len().min(self.handed + self.batch_states);
        batch.states.clear();
        batch.states.extend_from_slice(self.explorer.states.run(self.handed..end));
        self.handed = end;
        batch
    }

    /// Adds an expanded batch to the graph, finishing it here if its worker did not.
    fn absorb(&mut self, mut batch: Batch) -> Result<Batch, Halt> {
        let words = self.program.layout.words;
        let stride = self.program.record_words;
        loop {
            let explorer = &mut *self.explorer;
            explorer.unmetered += batch.ends.len();
            explorer.number(&batch.records, self.machine.take_work(), false)?;
            let mut start = 0;
            for (index, end) in batch.ends.iter().map(|&end| end as usize).enumerate() {
                explorer.label(explorer.edges.expanded(), &batch.labels[index * self.program.label_words..]);
                explorer.edges.add(&explorer.numbers[start..end], &batch.records[start * stride..end * stride]);
                explorer.edges.close_state();
                start = end;
            }
            explorer.stop_if_enough()?;
            let done = batch.ends.len() * words;
            if done == batch.states.len() {
                // Aim at an eighth of the room, which stays in the cache.
                let per_state = batch.records.len() / batch.ends.len().max(1) + words;
                self.batch_states = (ROOM / 8 / per_state).clamp(1, (self.batch_states * 2).min(2048));
                return Ok(batch);
            }
            // The next state needs care, which is the system's to give.
            self.batch_states = self.batch_states.div_ceil(2);
            self.system.successors(&batch.states[done..done + words], explorer)?;
            explorer.edges.close_state();
            batch.states.drain(..done + words);
            batch.expand(self.program, &mut self.machine);
        }
    }
}
