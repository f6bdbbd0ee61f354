//! Builds the graph of reachable states, breadth first.
//!
//! Workers work out successors, and one thread numbers them in order. So the graph is the same at any number
//! of threads, and a state's number never falls as its distance from the start grows.

mod batch;
mod edges;
pub(crate) mod hazards;
mod pipeline;
mod table;

use std::collections::VecDeque;

use foreknow_ir::System;
use foreknow_model::Diagnostic;

use crate::bits::Bits;
use crate::compile::{Machine, Observed, Program, Run, Watch};
use crate::graph::Graph;
use crate::meter::Meter;
use crate::{Limit, Progress};
use batch::{Batch, ROOM};
use edges::Edges;
use pipeline::{Closer, Pipeline};
pub(crate) use table::StateTable;

/// Transitions to find before threads are worth starting.
const THREADS_AFTER: usize = 100_000;
/// Past this, numbering states is the bottleneck.
const MOST_THREADS: usize = 8;
/// When a limit is reached, this many of the states still waiting are labelled, in case one breaks an invariant.
const LAST_LOOK: usize = 100_000;

/// What was found of a state graph.
pub(crate) struct Exploration {
    pub(crate) states: StateTable,
    /// The initial states are the first this many.
    pub(crate) initial: usize,
    pub(crate) graph: Graph,
    /// The states in which each label holds.
    pub(crate) labels: Vec<Bits>,
    /// The edges that have each of the marks that tell edges apart.
    pub(crate) edge_labels: Vec<Bits>,
    /// The first state with each label, and the first transition with each mark.
    pub(crate) first_labelled: Vec<Option<u32>>,
    pub(crate) first_marked: Vec<Option<(u32, u32)>>,
    pub(crate) complete: bool,
    pub(crate) limit: Option<Limit>,
}

impl Exploration {
    pub(crate) fn saw(&self, watch: Watch) -> bool {
        match watch {
            Watch::Label(index) => self.first_labelled[index].is_some(),
            Watch::Mark(index) => self.first_marked[index].is_some(),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Halt {
    /// Everything that was watched for has been seen.
    Seen,
    Limit(Limit),
    Fault(Diagnostic),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

struct Explorer<'a> {
    system: &'a System,
    program: &'a Program,
    meter: &'a Meter<'a>,
    machine: Machine<'a>,
    states: StateTable,
    initial: usize,
    edges: Edges,
    labels: Vec<Bits>,
    first_labelled: Vec<Option<u32>>,
    numbers: Vec<u32>,
    enough: Option<&'a [Watch]>,
    /// How many states make a batch of a good size.
    batch_states: usize,
    /// States and transitions since the limits were last looked at.
    unmetered: usize,
}

/// Explores until the graph is whole, a limit is reached, or all of `enough` has been seen.
pub(crate) fn explore(
    system: &System,
    program: &Program,
    observed: &Observed,
    enough: Option<&[Watch]>,
    meter: &Meter<'_>,
) -> Result<Exploration, Diagnostic> {
    let mut explorer = Explorer {
        system,
        program,
        meter,
        machine: Machine::new(program),
        states: StateTable::new(program.layout.words, program.layout.bits),
        initial: 0,
        edges: Edges::new(program, system.justice.len(), observed),
        labels: vec![Bits::default(); observed.labels.len()],
        first_labelled: vec![None; observed.labels.len()],
        numbers: Vec::new(),
        enough,
        batch_states: 16,
        unmetered: 0,
    };
    let pipeline = Pipeline::default();
    let outcome = explorer.start().and_then(|()| {
        std::thread::scope(|scope| {
            let _closer = Closer(&pipeline);
            // If a thread cannot be started, the others do its share.
            explorer.search(&pipeline, &|| {
                drop(std::thread::Builder::new().spawn_scoped(scope, || pipeline.serve(program)))
            })
        })
    });
    let (complete, limit) = match outcome {
        Ok(()) => (true, None),
        Err(Halt::Seen) => (false, None),
        Err(Halt::Limit(limit)) => (false, Some(limit)),
        Err(Halt::Fault(error)) => return Err(error),
    };
    if limit.is_some() && system.hazards.is_empty() {
        explorer.last_look();
    }
    meter.finish_exploring();
    let Explorer { mut states, initial, edges, labels, first_labelled, .. } = explorer;
    states.close();
    let (graph, edge_labels, first_marked) = edges.finish(complete);
    Ok(Exploration { states, initial, graph, labels, edge_labels, first_labelled, first_marked, complete, limit })
}

impl<'a> Explorer<'a> {
    fn start(&mut self) -> Result<(), Halt> {
        hazards::look_for(self.system, &self.program.initial_hazards, true, &mut self.machine, self.meter)?;
        self.machine.start(self.program.initial);
        let mut records = Vec::new();
        loop {
            records.clear();
            let run = self.machine.run(&mut records, ROOM);
            self.number(&records, true)?;
            self.initial = self.states.len();
            if run == Run::Finished {
                return Ok(());
            }
        }
    }

    fn search(&mut self, pipeline: &Pipeline, add_worker: &dyn Fn()) -> Result<(), Halt> {
        let (mut spare, mut threads): (Vec<Batch>, Option<usize>) = (Vec::new(), None);
        // Each batch that is out, by its first state, which is also its serial number.
        let (mut out, mut handed) = (VecDeque::new(), 0);
        loop {
            if threads.is_none()
                && !self.meter.is_racing()
                && self.edges.count() > THREADS_AFTER
                && self.states.len() - handed > 2 * self.batch_states
            {
                let available = || std::thread::available_parallelism().map_or(1, usize::from);
                let count = self.meter.options.threads.unwrap_or_else(available).min(MOST_THREADS);
                (1..count).for_each(|_| add_worker());
                threads = Some(count);
            }
            let depth = threads.filter(|&count| count > 1).map_or(0, |count| 3 * count);
            while out.len() < depth && self.states.len() - handed > self.batch_states / 4 {
                out.push_back(handed);
                pipeline.submit(handed, self.fill(spare.pop().unwrap_or_default(), &mut handed));
            }
            let batch = match out.pop_front() {
                Some(serial) => pipeline.collect(serial, self.program, &mut self.machine),
                None if handed == self.states.len() => return Ok(()),
                None => {
                    let mut batch = self.fill(spare.pop().unwrap_or_default(), &mut handed);
                    batch.expand(self.program, &mut self.machine);
                    batch
                }
            };
            spare.push(self.absorb(batch)?);
        }
    }

    fn fill(&self, mut batch: Batch, handed: &mut usize) -> Batch {
        let end = self.states.len().min(*handed + self.batch_states);
        batch.states.clear();
        batch.states.extend_from_slice(self.states.run(*handed..end));
        *handed = end;
        batch
    }

    /// Adds an expanded batch to the graph, finishing it here if its worker did not.
    fn absorb(&mut self, mut batch: Batch) -> Result<Batch, Halt> {
        let (words, stride) = (self.program.layout.words, self.program.record_words);
        loop {
            self.unmetered += batch.ends.len();
            self.number(&batch.records, false)?;
            let mut start = 0;
            for (index, end) in batch.ends.iter().map(|&end| end as usize).enumerate() {
                let labels = &batch.labels[index * self.program.label_words..];
                Self::label(&mut self.labels, &mut self.first_labelled, self.edges.expanded(), labels);
                self.edges.add(&self.numbers[start..end], &batch.records[start * stride..end * stride]);
                self.edges.close_state();
                start = end;
            }
            self.stop_if_enough()?;
            if batch.ends.len() * words == batch.states.len() {
                // Aim at an eighth of the room, which stays in the cache.
                let per_state = batch.records.len() / batch.ends.len().max(1) + words;
                self.batch_states = (ROOM / 8 / per_state).clamp(1, (self.batch_states * 2).min(2048));
                return Ok(batch);
            }
            self.batch_states = self.batch_states.div_ceil(2);
            batch.states.drain(..(batch.ends.len() + 1) * words);
            self.expand_with_care(&mut batch.records)?;
            batch.expand(self.program, &mut self.machine);
        }
    }

    /// Expands the next state a little at a time.
    fn expand_with_care(&mut self, records: &mut Vec<u64>) -> Result<(), Halt> {
        self.machine.load(self.states.state(self.edges.expanded()));
        hazards::look_for(self.system, &self.program.step_hazards, false, &mut self.machine, self.meter)?;
        self.label_loaded(self.edges.expanded());
        self.machine.start(self.program.step);
        loop {
            self.stop_if_enough()?;
            records.clear();
            let run = self.machine.run(records, ROOM);
            self.number(records, true)?;
            self.edges.add(&self.numbers, records);
            if run == Run::Finished {
                self.edges.close_state();
                return Ok(());
            }
        }
    }

    fn label_loaded(&mut self, state: u32) {
        self.machine.start(self.program.labels);
        self.machine.run(&mut Vec::new(), 0);
        Self::label(&mut self.labels, &mut self.first_labelled, state, self.machine.labels());
    }

    #[inline]
    fn label(labels: &mut [Bits], first: &mut [Option<u32>], state: u32, words: &[u64]) {
        for (index, (label, first)) in labels.iter_mut().zip(first).enumerate() {
            let holds = words[index / 64] >> (index % 64) & 1 == 1;
            label.push(holds);
            if first.is_none() && holds {
                *first = Some(state);
            }
        }
    }

    /// Puts the numbers of the records' states in `self.numbers`, if the limits allow.
    fn number(&mut self, records: &[u64], slow: bool) -> Result<(), Limit> {
        let more = records.len() / self.program.record_words;
        self.unmetered += more;
        self.meter.look_ahead(self.states.len(), self.edges.expanded() as usize);
        self.meter.spend(std::mem::take(&mut self.machine.executed) / 12 + (records.len() + more) as u64 / 4)?;
        if slow || self.unmetered > 1024 {
            self.unmetered = 0;
            let (states, transitions) = (self.states.len() + more, self.edges.count() + more);
            if states >= 1 << 31 || transitions >= u32::MAX as usize {
                return Err(Limit::Size);
            }
            // The index is freed before the reverse graph and the fixpoints' arrays are made.
            let checking = if self.enough.is_some() { states * 4 } else { transitions * 4 + states * 20 };
            let graph = self.states.state_bytes() + self.edges.bytes() + states * self.labels.len() / 8;
            let bytes = (graph + checking.max(self.states.index_bytes(more))) as u64;
            self.meter.record(Progress {
                states: self.states.len() as u64,
                transitions: self.edges.count() as u64,
                bytes,
                exploring: true,
                ..Progress::default()
            })?;
        }
        self.numbers.clear();
        self.states.number(records, self.program.record_words, &mut self.numbers);
        Ok(())
    }

    fn stop_if_enough(&self) -> Result<(), Halt> {
        let seen = |watch: &Watch| match *watch {
            Watch::Label(index) => self.first_labelled[index].is_some(),
            Watch::Mark(index) => self.edges.first_marked[index].is_some(),
        };
        if self.enough.is_some_and(|watches| watches.iter().all(seen)) { Err(Halt::Seen) } else { Ok(()) }
    }

    fn last_look(&mut self) {
        let first = self.edges.expanded();
        for state in (first..self.states.len() as u32).take(LAST_LOOK / self.program.layout.words) {
            self.machine.load(self.states.state(state));
            self.label_loaded(state);
        }
    }
}
