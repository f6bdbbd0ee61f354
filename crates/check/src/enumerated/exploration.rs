//! Builds the graph of an enumerated model, breadth first.

use std::ops::Range;

use super::{Enumerable, Fidelity, Justice, fairness};
use crate::bits::Bits;
use crate::ctl::MustSteps;
use crate::explore::{Halt, StateTable};
use crate::graph::{Graph, Rows};
use crate::meter::Meter;
use crate::{Limit, Progress, Verdict};

/// The work between two looks at the limits.
const SLICE: u64 = 1 << 12;
/// What checking takes for each state, beside the graph.
const CHECKING_BYTES: usize = 32;

/// What was found of a model.
pub(crate) struct Enumeration {
    pub(crate) states: StateTable,
    /// The initial states are the first this many.
    pub(crate) initial: usize,
    /// The first this many have all their edges.
    pub(crate) expanded: usize,
    /// After a `limit`, some states lack some or all of their edges.
    pub(crate) graph: Graph,
    pub(crate) must: Option<MustSteps>,
    pub(crate) fidelity: Fidelity,
    /// Each justice constraint whose action can come to run for ever with no way to finish, and the first such state.
    pub(crate) stuck: Vec<(usize, u32)>,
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
    /// A row for each case that has been closed.
    must: Rows,
    /// For each state, one more than the last case that has a step to it.
    linked_by_case: Vec<u32>,
    work: u64,
    other_bytes: usize,
    model_bytes: usize,
}

impl Found<'_> {
    pub(crate) fn add(&mut self, state: &[u64]) -> Result<(), Limit> {
        self.link(state);
        self.work(1)
    }

    /// Adds a successor that every real state of the case in hand can step to.
    pub(crate) fn add_must_step(&mut self, state: &[u64]) -> Result<(), Limit> {
        let number = self.link(state);
        let stamp = self.must.starts.len() as u32;
        self.linked_by_case.resize(self.parents.len(), 0);
        if std::mem::replace(&mut self.linked_by_case[number as usize], stamp) != stamp {
            self.must.targets.push(number);
        }
        self.work(1)
    }

    /// Ends the must-steps of one case. Between them, the cases of a state must cover all its real states.
    pub(crate) fn close_case(&mut self) {
        self.must.starts.push(self.must.targets.len() as u32);
    }

    fn link(&mut self, state: &[u64]) -> u32 {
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
        number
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
        let must = 4 * (self.must.targets.len() + self.must.starts.len()) + 12 * self.linked_by_case.len();
        let bytes = (tables + must + states * CHECKING_BYTES + edges * 12) as u64;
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
            must: Rows { starts: vec![0], targets: Vec::new() },
            linked_by_case: Vec::new(),
            work: 0,
            other_bytes: 0,
            model_bytes: 0,
        };
        let started = model.initial(&mut found);
        let initial = found.states.len();
        let has_all_starts = started.is_ok();
        let mut cases = Vec::new();
        let limit = match started.and_then(|()| expand(model, &mut found, &mut cases)) {
            Ok(()) => None,
            Err(Halt::Fault(error)) => return Err(error),
            Err(Halt::Limit(limit)) => Some(limit),
            Err(Halt::Seen) => Some(Limit::Size),
        };
        meter.finish_exploring();
        let Found { states, parents, mut rows, must, .. } = found;
        // The state in hand keeps the edges that it has so far, and those after it have none.
        let expanded = rows.starts.len() - 1;
        rows.starts.resize(states.len() + 1, rows.targets.len() as u32);
        let mut graph = Graph::new(rows, model.justice().len());
        let stuck = fairness::mark_edges(model, &states, &mut graph, expanded);

        let mut fidelity = model.fidelity();
        fidelity.drops_runs |= limit.is_some();
        fidelity.has_inexact_start |= !has_all_starts;
        let must = (model.lists_must_steps() && fidelity.adds_runs && !fidelity.drops_runs).then(|| {
            let timers = (0..graph.justice).filter(|&timer| model.justice()[timer] == Justice::RunsOut);
            let lingering =
                |timer| -> Bits { graph.states().map(|state| !model.is_just(states.state(state), timer)).collect() };
            MustSteps { cases, steps: must, lingering: timers.map(lingering).collect() }
        });
        Ok(Self { states, initial, expanded, graph, must, fidelity, stuck, parents, limit })
    }

    /// The verdict on what this graph cannot settle.
    pub(crate) fn undecided(&self) -> Verdict {
        Verdict::Unknown(self.limit.unwrap_or(Limit::Abstraction))
    }

    /// A shortest path from an initial state.
    pub(crate) fn path_to(&self, state: u32) -> Vec<u32> {
        let earlier = |&at: &u32| Some(self.parents[at as usize]).filter(|&parent| parent != at);
        let mut path = Vec::from_iter(std::iter::successors(Some(state), earlier));
        path.reverse();
        path
    }
}

/// The edges and the cases of the first state with some memory.
struct Known {
    edges: Range<usize>,
    cases: Range<u32>,
}

/// Lists the successors of each state in turn, and if the model has must-steps, each state's `cases`.
///
/// States with the same memory differ only in what the last tick did. No later tick reads that, so they share edges.
fn expand(model: &mut impl Enumerable, found: &mut Found<'_>, cases: &mut Vec<Range<u32>>) -> Result<(), Halt> {
    let memory = model.memory_words().max(1);
    let mut memories = StateTable::new(memory, memory * 64);
    let mut known: Vec<Known> = Vec::new();
    let mut state = Vec::new();
    // The number of the state's memory, unless a state is nothing more than that.
    let mut number = Vec::new();
    let mut from = 0;
    while (from as usize) < found.states.len() {
        found.states.state(from).clone_into(&mut state);
        found.from = Some(from);
        number.clear();
        if memory < found.words {
            memories.number(&state[..memory], memory, &mut number);
            found.other_bytes = memories.state_bytes() + memories.index_bytes(1) + known.len() * size_of::<Known>();
        }
        let own_cases = if let Some(known) = number.first().and_then(|&number| known.get(number as usize)) {
            found.rows.targets.extend_from_within(known.edges.clone());
            found.work(known.edges.len() as u64)?;
            known.cases.clone()
        } else {
            let first_edge = found.rows.targets.len();
            let first_case = found.must.starts.len() as u32 - 1;
            model.successors(&state, found)?;
            let own_cases = first_case..found.must.starts.len() as u32 - 1;
            if !number.is_empty() {
                known.push(Known { edges: first_edge..found.rows.targets.len(), cases: own_cases.clone() });
            }
            own_cases
        };
        if model.lists_must_steps() {
            cases.push(own_cases);
        }
        found.rows.starts.push(found.rows.targets.len() as u32);
        from += 1;
    }
    Ok(())
}
