//! The system, its explored graph, and what is known for good about each term in each state.
//!
//! Only final results are written here. What a search merely assumes stays in the search, so one can be dropped at
//! any point, and goals and NPCs can share all of this.

mod change;
mod entries;
mod estimate;
mod nested;
mod pages;
mod reexamine;
mod repair;
mod repair_queue;
mod tables;

use core::ops::Range;

pub(crate) use entries::{Bound, Entry, Mark};
pub(crate) use tables::{Demand, OUTSIDE_PIN, TableId};

use crate::goal::{Literal, Operator, Terms};
use crate::graph::{Graph, NONE};
use crate::{Budget, Capacity, Guidance, Paths, Reason, SetupError, System};
use tables::Tables;

/// A term to be solved in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) term: usize,
    /// 0 if the term takes none.
    pub(crate) parameter: u64,
    /// The state; for a fair lasso, see [`Cache::vertex`].
    pub(crate) vertex: u32,
    /// Whether the term needs its cheapest plan, and not just a verdict.
    pub(crate) cheapest: bool,
}

/// Why a search stopped short. It can be run again from where it stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pause {
    Needs(Task),
    Limit(Reason),
}

impl From<Task> for Pause {
    fn from(task: Task) -> Self {
        Self::Needs(task)
    }
}

impl From<Reason> for Pause {
    fn from(reason: Reason) -> Self {
        Self::Limit(reason)
    }
}

pub(crate) struct Cache<S: System> {
    pub(crate) system: S,
    pub(crate) graph: Graph<S::State, S::Action>,
    pub(crate) terms: Terms,
    pub(crate) tables: Tables,
    pub(crate) guidance: Guidance,
    /// The parameter of the goal that is being read or searched for. All its parts share it.
    pub(crate) parameter: u64,
    justice: u32,
}

impl<S: System> Cache<S> {
    pub(crate) fn new(system: S, capacity: Capacity) -> Result<Self, SetupError> {
        let paths = system.paths();
        let (loops, justice) = match paths {
            Paths::Looping => (true, 0),
            Paths::Infinite { justice: justice @ ..=64 } => (false, justice),
            Paths::Infinite { .. } => return Err(SetupError::TooMuchJustice),
        };
        if capacity.states.saturating_mul(justice as usize) >= u32::MAX as usize {
            return Err(SetupError::OutOfMemory);
        }
        let graph = Graph::new(capacity, loops)?;
        let terms = Terms::new(paths);
        let tables = Tables::new(capacity);
        Ok(Self { system, graph, terms, tables, guidance: Guidance::Cheapest, parameter: 0, justice })
    }

    /// Reserves the tables of the terms so far, so that a goal that demands `largest` never lacks room.
    pub(crate) fn reserve(&mut self, largest: Demand) -> Result<(), SetupError> {
        // A plan that is the cheapest in all keeps a cost, of two words, in every kind of table.
        let cost_arrays = if self.guidance == Guidance::CheapestInAll { 2 } else { 0 };
        let with_costs =
            |demand: Demand| demand.plus(Demand { tables: 0, arrays: demand.tables.saturating_mul(cost_arrays) });
        self.tables.reserve(self.terms.all().len(), with_costs(largest), self.terms.total_demand().map(with_costs))
    }

    pub(crate) fn clear(&mut self) {
        self.tables.clear();
        self.graph.clear();
    }

    #[inline]
    pub(crate) fn task(&self, term: usize, vertex: u32, cheapest: bool) -> Task {
        Task { term, parameter: self.terms.parameter_of(term, self.parameter), vertex, cheapest }
    }

    #[inline]
    pub(crate) fn table(&mut self, term: usize) -> Option<TableId> {
        self.tables.find(term, self.terms.parameter_of(term, self.parameter))
    }

    #[inline]
    pub(crate) fn entry(&mut self, term: usize, vertex: u32) -> Entry {
        self.table(term).map_or(Entry::UNKNOWN, |table| self.tables.recall(table, vertex))
    }

    /// The edge that an entry's `choice` stands for, or `NONE`.
    #[inline]
    pub(crate) fn chosen_edge(&self, state: u32, choice: u32) -> u32 {
        if choice == NONE { NONE } else { self.graph.first_edge(state).wrapping_add(choice) }
    }

    fn choice_of(&self, state: u32, edge: u32) -> u32 {
        if edge == NONE { NONE } else { edge - self.graph.first_edge(state) }
    }

    /// Records the edge to take, unless another search has. Its plan is whole, and one that mixed the two may not be.
    pub(crate) fn plan(&mut self, table: TableId, vertex: u32, edge: u32) {
        if self.tables.mark(table, vertex) != Mark::Planned {
            let choice = self.choice_of(self.split(vertex).0, edge);
            self.tables.set_entry(table, vertex, Entry { mark: Mark::Planned, choice });
        }
    }

    /// Records the edge to take and the plan's cost, unless a plan that is no dearer is there. Returns the cost that
    /// stands. So costs only fall, and always fall along a plan, which therefore cannot circle.
    pub(crate) fn plan_at_cost(&mut self, table: TableId, state: u32, edge: u32, distance: u64) -> u64 {
        if self.tables.mark(table, state) == Mark::Planned && self.tables.distance(table, state) <= distance {
            return self.tables.distance(table, state);
        }
        self.tables.set_entry(table, state, Entry { mark: Mark::Planned, choice: self.choice_of(state, edge) });
        self.tables.set_distance(table, state, distance);
        distance
    }

    /// Records that an until is true by way of `edge`, at whatever cost.
    pub(crate) fn prove(&mut self, table: TableId, state: u32, edge: u32) {
        self.tables[table].has_bare_verdicts = true;
        self.tables.settle_as(table, state, Entry { mark: Mark::True, choice: self.choice_of(state, edge) });
    }

    /// Whether `literal` holds in `state`, or the task that would tell.
    #[inline]
    pub(crate) fn value(&mut self, literal: Literal, state: u32) -> Result<bool, Task> {
        let holds = match self.terms.operator(literal) {
            Operator::True => true,
            Operator::Atom(atom) => self.system.holds(&self.graph.states()[state as usize], atom),
            _ => self.compound_value(literal.term(), state).ok_or_else(|| self.task(literal.term(), state, false))?,
        };
        Ok(holds != literal.is_negated())
    }

    #[inline(never)]
    fn compound_value(&mut self, term: usize, state: u32) -> Option<bool> {
        let found = &self.terms.all()[term];
        match found.operator {
            Operator::AtomWith(atom) => {
                Some(self.system.holds_with(&self.graph.states()[state as usize], atom, self.parameter))
            }
            Operator::And(p, q) if found.is_inline() => {
                Some(self.value(p, state) == Ok(true) && self.value(q, state) == Ok(true))
            }
            _ => match self.entry(term, state).mark {
                Mark::Unknown => None,
                mark => Some(mark != Mark::False),
            },
        }
    }

    /// The same for an operand of the term of `table`, whose results then rest on `state`.
    pub(crate) fn operand(&mut self, table: TableId, literal: Literal, state: u32) -> Result<bool, Task> {
        self.tables.touch(table, state);
        self.value(literal, state)
    }

    /// The state's edges. The first call for a state asks the system, and pays for that.
    #[inline]
    pub(crate) fn expand(&mut self, state: u32, budget: &mut Budget) -> Result<Range<u32>, Reason> {
        if let Some(span) = self.graph.span(state) {
            return Ok(span);
        }
        self.graph.expand(&mut self.system, &[state], budget)?;
        Ok(self.graph.span(state).unwrap_or_default())
    }

    /// How many vertices a lasso has: a copy of the states for each justice constraint that it may be heading for.
    pub(crate) fn vertices(&self) -> usize {
        self.graph.capacity().states * self.justice.max(1) as usize
    }

    /// Lap 0 comes first, so that there a vertex is its state.
    pub(crate) fn vertex(&self, state: u32, lap: u32) -> u32 {
        lap * self.graph.capacity().states as u32 + state
    }

    /// The state and lap of a vertex.
    pub(crate) fn split(&self, vertex: u32) -> (u32, u32) {
        let states = self.graph.capacity().states as u32;
        if vertex < states { (vertex, 0) } else { (vertex % states, vertex / states) }
    }

    /// The vertex that `edge` leads to, and whether it completes a round of all justice constraints.
    pub(crate) fn follow(&mut self, vertex: u32, edge: u32) -> (u32, bool) {
        let edge = self.graph.edge(edge);
        let Some(action) = edge.action.filter(|_| self.justice > 0) else { return (edge.target, true) };
        let (state, lap) = self.split(vertex);
        let states = self.graph.states();
        let met = self.system.justice(&states[state as usize], action, &states[edge.target as usize]);
        let lap = lap + (met >> lap).trailing_ones();
        if lap >= self.justice { (edge.target, true) } else { (self.vertex(edge.target, lap), false) }
    }
}
