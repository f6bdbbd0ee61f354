//! Builds the graph of reachable states, breadth first.
//!
//! One thread numbers the states, in order, whoever works out their successors. So the graph is the same at any number
//! of threads, and a state's number never falls as its distance from the start grows.

use std::ops::Range;

use foreknow_model::Diagnostic;

use super::edges::Edges;
use super::{Exploration, Format, Justice, Semantics, StateTable, TransitionSystem, batch, fairness};
use crate::bits::Bits;
use crate::compile::Watch;
use crate::ctl::MustSteps;
use crate::graph::Rows;
use crate::meter::Meter;
use crate::{Limit, Progress};

/// The work between two looks at the limits, where states come one by one.
const SLICE: u64 = 1 << 12;

/// Why a search ends early.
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

/// Takes the states that a system lists: one by one, or many at once as *records*, each a state and then its marks.
///
/// They are successors of the first state that is not yet expanded, except while the initial ones are listed.
pub(crate) struct Explorer<'a> {
    pub(crate) meter: &'a Meter<'a>,
    format: Format,
    pub(super) states: StateTable,
    pub(super) edges: Edges,
    is_listing_initial: bool,
    labels: Vec<Bits>,
    first_labelled: Vec<Option<u32>>,
    /// The numbers of the states that were last taken.
    pub(super) numbers: Vec<u32>,
    /// For each state, one more than the last state that has an edge to it.
    linked: Vec<u32>,
    /// A row of must-steps for each case that has been closed.
    must: Rows,
    /// For each state, one more than the last case that has a step to it.
    linked_by_case: Vec<u32>,
    /// For each expanded state, its rows of `must`.
    cases: Vec<Range<u32>>,
    /// The units of [`Self::work`] so far.
    work: u64,
    /// Records and states since the limits were last looked at.
    pub(super) unmetered: usize,
    memo_bytes: usize,
    system_bytes: usize,
}

/// The edges and the cases of the first state with some memory.
struct Expansion {
    edges: Range<usize>,
    cases: Range<u32>,
}

/// Explores until the graph is whole, a limit is reached, or [enough](Format::enough) has been seen.
pub(crate) fn explore(system: &mut impl TransitionSystem, meter: &Meter<'_>) -> Result<Exploration, Diagnostic> {
    let mut explorer = Explorer::new(system.format(), meter);
    let mut outcome = system.initial(&mut explorer);
    let has_all_starts = outcome.is_ok();
    let initial = explorer.states.len();
    explorer.is_listing_initial = false;

    let program = system.program();
    if outcome.is_ok() {
        outcome = match &program {
            Some(program) => batch::expand_all(system, program, &mut explorer),
            None => explorer.expand_all(system),
        };
    }
    let is_complete = outcome.is_ok();
    let limit = match outcome {
        Ok(()) | Err(Halt::Seen) => None,
        Err(Halt::Limit(limit)) => Some(limit),
        Err(Halt::Fault(error)) => return Err(error),
    };
    if let (Some(program), Some(_)) = (&program, limit) {
        batch::label_waiting_states(program, &mut explorer);
    }
    meter.finish_exploring();
    Ok(explorer.finish(system, Ending { initial, has_all_starts, is_complete, limit }))
}

/// How a search went.
struct Ending {
    initial: usize,
    has_all_starts: bool,
    is_complete: bool,
    limit: Option<Limit>,
}

impl<'a> Explorer<'a> {
    fn new(format: Format, meter: &'a Meter<'a>) -> Self {
        Self {
            meter,
            states: StateTable::new(format.words, format.bits),
            edges: Edges::new(&format),
            is_listing_initial: true,
            labels: vec![Bits::default(); format.labels],
            first_labelled: vec![None; format.labels],
            numbers: Vec::new(),
            linked: Vec::new(),
            must: Rows { starts: vec![0], targets: Vec::new() },
            linked_by_case: Vec::new(),
            cases: Vec::new(),
            work: 0,
            unmetered: 0,
            memo_bytes: 0,
            system_bytes: 0,
            format,
        }
    }

    pub(crate) fn add(&mut self, state: &[u64]) -> Result<(), Limit> {
        self.link(state);
        self.work(1)
    }

    /// Adds a successor that every real state of the case in hand can step to.
    pub(crate) fn add_must_step(&mut self, state: &[u64]) -> Result<(), Limit> {
        let number = self.link(state);
        let stamp = self.must.starts.len() as u32;
        self.linked_by_case.resize(self.states.len(), 0);
        if std::mem::replace(&mut self.linked_by_case[number as usize], stamp) != stamp {
            self.must.targets.push(number);
        }
        self.work(1)
    }

    /// Ends the must-steps of one case. Between them, the cases of a state must cover all its real states.
    pub(crate) fn close_case(&mut self) {
        self.must.starts.push(self.must.targets.len() as u32);
    }

    /// Numbers a state, and gives it an edge unless it has one from the state in hand.
    fn link(&mut self, state: &[u64]) -> u32 {
        self.numbers.clear();
        self.states.number(state, self.format.words, &mut self.numbers);
        let number = self.numbers[0];
        if number as usize == self.linked.len() {
            self.linked.push(0);
        }
        let stamp = self.edges.expanded() + 1;
        if !self.is_listing_initial && std::mem::replace(&mut self.linked[number as usize], stamp) != stamp {
            self.edges.add_distinct(number);
        }
        number
    }

    /// Adds the states of `records`, which took `units` of work to list.
    pub(crate) fn add_records(&mut self, records: &[u64], units: u64) -> Result<(), Halt> {
        self.number(records, units, true)?;
        if !self.is_listing_initial {
            self.edges.add(&self.numbers, records);
        }
        Ok(())
    }

    /// Puts the numbers of the records' states in `self.numbers`, if the limits allow.
    pub(super) fn number(&mut self, records: &[u64], units: u64, is_slow: bool) -> Result<(), Limit> {
        let stride = self.format.words + self.format.marks.div_ceil(64);
        let more = records.len() / stride;
        self.unmetered += more;
        self.meter.look_ahead(self.states.len(), self.edges.expanded() as usize);
        self.meter.spend(units + (records.len() + more) as u64 / 4)?;
        if is_slow || self.unmetered > 1024 {
            self.unmetered = 0;
            self.check_room(more)?;
        }
        self.numbers.clear();
        self.states.number(records, stride, &mut self.numbers);
        Ok(())
    }

    /// Records the labels of the state in hand.
    pub(crate) fn add_labels(&mut self, words: &[u64]) {
        self.label(self.edges.expanded(), words);
    }

    /// States must be labelled in order.
    #[inline]
    pub(super) fn label(&mut self, state: u32, words: &[u64]) {
        for (index, (label, first)) in self.labels.iter_mut().zip(&mut self.first_labelled).enumerate() {
            let holds = words[index / 64] >> (index % 64) & 1 == 1;
            label.push(holds);
            if first.is_none() && holds {
                *first = Some(state);
            }
        }
    }

    pub(crate) fn stop_if_enough(&self) -> Result<(), Halt> {
        let is_seen = |watch: &Watch| match *watch {
            Watch::Label(index) => self.first_labelled[index].is_some(),
            Watch::Mark(index) => self.edges.first_marked[index].is_some(),
        };
        match &self.format.enough {
            Some(watches) if watches.iter().all(is_seen) => Err(Halt::Seen),
            _ => Ok(()),
        }
    }

    /// Notes the memory that the system itself holds.
    pub(crate) fn hold(&mut self, bytes: usize) {
        self.system_bytes = bytes;
    }

    /// Counts work against the budget, and now and then looks at the other limits.
    pub(crate) fn work(&mut self, units: u64) -> Result<(), Limit> {
        let before = self.work;
        self.work += units;
        if self.meter.options.budget.is_some_and(|budget| self.work > budget) && self.format.has_budget {
            return Err(Limit::Budget);
        }
        if before / SLICE == self.work / SLICE {
            return Ok(());
        }
        self.meter.spend(SLICE)?;
        self.check_room(SLICE as usize)
    }

    /// Checks that there is room for `more` transitions to new states, and then for checking the graph.
    fn check_room(&self, more: usize) -> Result<(), Limit> {
        let states = self.states.len() + more;
        let transitions = self.edges.count() + more;
        if states >= 1 << 31 || transitions >= u32::MAX as usize {
            return Err(Limit::Size);
        }
        let must = 4 * (self.must.targets.len() + self.must.starts.len()) + 12 * self.linked_by_case.len();
        let labels = states * self.labels.len() / 8;
        let graph = self.states.state_bytes() + self.edges.bytes() + labels + must + self.system_bytes;
        // The tables of the search are freed before the reverse graph and the fixpoints' arrays are made.
        let searching = self.states.index_bytes(more) + 4 * self.linked.len() + self.memo_bytes;
        let checking = if self.format.enough.is_some() { states * 4 } else { transitions * 4 + states * 20 };
        self.meter.record(Progress {
            states: self.states.len() as u64,
            transitions: self.edges.count() as u64,
            bytes: (graph + searching.max(checking)) as u64,
            exploring: true,
            ..Progress::default()
        })
    }

    /// Asks for the successors of each state in turn.
    ///
    /// States with the same memory differ only in what the last step did. No later step reads that, so they share edges.
    fn expand_all(&mut self, system: &mut impl TransitionSystem) -> Result<(), Halt> {
        let memory = self.format.memory_words.max(1);
        let shares_edges = memory < self.format.words;
        let mut memories = StateTable::new(memory, memory * 64);
        let mut expansions: Vec<Expansion> = Vec::new();
        let mut state = Vec::new();
        let mut memory_number = Vec::new();
        while (self.edges.expanded() as usize) < self.states.len() {
            self.states.state(self.edges.expanded()).clone_into(&mut state);
            memory_number.clear();
            if shares_edges {
                memories.number(&state[..memory], memory, &mut memory_number);
                let table = memories.state_bytes() + memories.index_bytes(1);
                self.memo_bytes = table + expansions.len() * size_of::<Expansion>();
            }
            let cases = if let Some(earlier) = memory_number.first().and_then(|&at| expansions.get(at as usize)) {
                self.edges.repeat(earlier.edges.clone());
                self.work(earlier.edges.len() as u64)?;
                earlier.cases.clone()
            } else {
                let first_edge = self.edges.count();
                let first_case = self.must.starts.len() as u32 - 1;
                system.successors(&state, self)?;
                let cases = first_case..self.must.starts.len() as u32 - 1;
                if shares_edges {
                    expansions.push(Expansion { edges: first_edge..self.edges.count(), cases: cases.clone() });
                }
                cases
            };
            if system.lists_must_steps() {
                self.cases.push(cases);
            }
            self.edges.close_state();
        }
        Ok(())
    }

    fn finish(self, system: &impl TransitionSystem, ending: Ending) -> Exploration {
        let Ending { initial, has_all_starts, is_complete, limit } = ending;
        let Self { mut states, edges, labels, first_labelled, must, cases, .. } = self;
        states.close();
        let expanded = edges.expanded() as usize;
        let (mut graph, edge_labels, first_marked) = edges.finish(is_complete);

        let mut stuck = Vec::new();
        if system.semantics() == Semantics::AllRuns {
            // Formulas are asked of a part of such a graph too, so each state needs a row, if only an empty one.
            graph.forward.starts.resize(states.len() + 1, graph.forward.targets.len() as u32);
            graph.justice = system.justice().len();
            stuck = fairness::mark_edges(system, &states, &mut graph, expanded);
        }
        let mut fidelity = system.fidelity();
        fidelity.drops_runs |= !is_complete;
        fidelity.has_inexact_start |= !has_all_starts;

        let mut found = Exploration {
            states,
            initial,
            expanded,
            graph,
            is_complete,
            limit,
            fidelity,
            must: None,
            stuck,
            labels,
            edge_labels,
            first_labelled,
            first_marked,
        };
        if system.lists_must_steps() && fidelity.adds_runs && !fidelity.drops_runs {
            let timers = (0..found.graph.justice).filter(|&timer| system.justice()[timer] == Justice::RunsOut);
            let lingering = timers.map(|timer| found.select(|state| !system.is_just(state, timer))).collect();
            found.must = Some(MustSteps { cases, steps: must, lingering });
        }
        found
    }
}
