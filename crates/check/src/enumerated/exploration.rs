//! Builds the graph of an enumerated model, breadth first.

use std::ops::Range;

use super::Enumerable;
use crate::explore::{Halt, StateTable};
use crate::graph::{Graph, Rows};
use crate::meter::Meter;
use crate::{Limit, Progress};

/// The work between two looks at the limits.
const SLICE: u64 = 1 << 12;
/// What checking takes for each state, beside the graph.
const CHECKING_BYTES: usize = 32;

/// What was found of a model.
pub(crate) struct Enumeration {
    pub(crate) states: StateTable,
    /// The initial states are the first this many.
    pub(crate) initial: usize,
    /// Of use only if there is no `limit`.
    pub(crate) graph: Graph,
    /// The state from which each was first reached. An initial state is its own.
    parents: Vec<u32>,
    pub(crate) limit: Option<Limit>,
}

/// Takes the states that a model lists.
pub(crate) struct Found<'a> {
    meter: &'a Meter<'a>,
    states: StateTable,
    words: usize,
    parents: Vec<u32>,
    /// For each state, one more than the last state that has an edge to it.
    linked: Vec<u32>,
    from: Option<u32>,
    rows: Rows,
    work: u64,
    other_bytes: usize,
    model_bytes: usize,
}

impl Found<'_> {
    pub(crate) fn add(&mut self, state: &[u64]) -> Result<(), Limit> {
        self.states.number(state, self.words, &mut self.rows.targets);
        let number = self.rows.targets[self.rows.targets.len() - 1];
        if number as usize == self.parents.len() {
            self.parents.push(self.from.unwrap_or(number));
            self.linked.push(0);
        }
        let stamp = self.from.map_or(0, |from| from + 1);
        if std::mem::replace(&mut self.linked[number as usize], stamp) == stamp {
            self.rows.targets.pop();
        }
        self.work(1)
    }

    /// Notes the memory that the model itself holds.
    pub(crate) fn hold(&mut self, bytes: usize) {
        self.model_bytes = bytes;
    }

    /// Counts work, and now and then looks at the limits.
    pub(crate) fn work(&mut self, units: u64) -> Result<(), Limit> {
        let before = self.work;
        self.work += units;
        if self.meter.options.budget.is_some_and(|budget| self.work > budget) {
            return Err(Limit::Budget);
        }
        if before / SLICE == self.work / SLICE {
            return Ok(());
        }
        let (states, edges) = (self.states.len(), self.rows.targets.len());
        self.meter.spend(SLICE)?;
        if states >= 1 << 31 || edges >= u32::MAX as usize / 2 {
            return Err(Limit::Size);
        }
        let tables =
            self.states.state_bytes() + self.states.index_bytes(SLICE as usize) + self.other_bytes + self.model_bytes;
        let bytes = (tables + states * CHECKING_BYTES + edges * 12) as u64;
        self.meter.record(Progress {
            states: states as u64,
            transitions: edges as u64,
            bytes,
            exploring: true,
            ..Progress::default()
        })
    }
}

impl Enumeration {
    /// Finds every reachable state, or as many as the limits allow.
    pub(crate) fn new(model: &mut impl Enumerable, meter: &Meter<'_>) -> Result<Self, foreknow_model::Diagnostic> {
        let words = model.words();
        let mut found = Found {
            meter,
            states: StateTable::new(words, words * 64),
            words,
            parents: Vec::new(),
            linked: Vec::new(),
            from: None,
            rows: Rows { starts: vec![0], targets: Vec::new() },
            work: 0,
            other_bytes: 0,
            model_bytes: 0,
        };
        let started = model.initial(&mut found);
        let initial = found.states.len();
        let limit = match started.and_then(|()| expand(model, &mut found)) {
            Ok(()) => None,
            Err(Halt::Fault(error)) => return Err(error),
            Err(Halt::Limit(limit)) => Some(limit),
            Err(Halt::Seen) => Some(Limit::Size),
        };
        meter.finish_exploring();
        let Found { states, parents, rows, .. } = found;
        let mut graph = Graph::new(rows, model.justice());
        if limit.is_none() && graph.justice > 0 {
            let width = graph.justice.div_ceil(8);
            let mut marks = vec![0_u8; states.len() * width];
            for (state, marks) in marks.chunks_exact_mut(width).enumerate() {
                let met = (0..graph.justice).filter(|&index| model.is_just(states.state(state as u32), index));
                met.for_each(|index| marks[index / 8] |= 1 << (index % 8));
            }
            graph.marks =
                graph.forward.targets.iter().flat_map(|&to| &marks[to as usize * width..][..width]).copied().collect();
        }
        Ok(Self { states, initial, graph, parents, limit })
    }

    /// A shortest path from an initial state.
    pub(crate) fn path_to(&self, state: u32) -> Vec<u32> {
        let earlier = |&at: &u32| Some(self.parents[at as usize]).filter(|&parent| parent != at);
        let mut path = Vec::from_iter(std::iter::successors(Some(state), earlier));
        path.reverse();
        path
    }
}

fn expand(model: &mut impl Enumerable, found: &mut Found<'_>) -> Result<(), Halt> {
    let memory = model.memory_words().max(1);
    let mut memories = StateTable::new(memory, memory * 64);
    let (mut known_rows, mut state, mut number) = (Vec::<Range<usize>>::new(), Vec::new(), Vec::new());
    let mut from = 0;
    while (from as usize) < found.states.len() {
        found.states.state(from).clone_into(&mut state);
        found.from = Some(from);
        number.clear();
        if memory < found.words {
            memories.number(&state[..memory], memory, &mut number);
            found.other_bytes = memories.state_bytes() + memories.index_bytes(1) + known_rows.len() * 16;
        }
        let start = found.rows.targets.len();
        if let Some(row) = number.first().and_then(|&number| known_rows.get(number as usize)) {
            found.rows.targets.extend_from_within(row.clone());
            found.work(row.len() as u64)?;
        } else {
            model.successors(&state, found)?;
            known_rows.extend(number.first().map(|_| start..found.rows.targets.len()));
        }
        if found.rows.targets.len() == start {
            found.rows.targets.push(from);
        }
        found.rows.starts.push(found.rows.targets.len() as u32);
        from += 1;
    }
    Ok(())
}
