//! The system, its explored graph, and what is known for good about each term in each state.
//!
//! Only final results are written here. What a search merely assumes stays in the search, so one can be dropped at
//! any point, and goals and NPCs can share all of this.

use alloc::vec::Vec;
use core::ops::Range;

use crate::budget::filled;
use crate::goal::{LARGEST_INLINE, Literal, Operator, Terms};
use crate::graph::Graph;
use crate::{Budget, Capacity, Guidance, Paths, Reason, SetupError, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Unknown,
    False,
    True,
    /// True, and the edge to take is recorded, here and in every state that it leads to.
    Planned,
}

/// A term to be solved in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) term: usize,
    /// The state; for a fair lasso, see [`Cache::vertex`].
    pub(crate) vertex: u32,
    /// Whether an until needs its cheapest plan, and not just a verdict.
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

/// Pauses if the budget is spent.
#[inline]
pub(crate) fn afford(budget: &Budget) -> Result<(), Reason> {
    if budget.is_spent() { Err(Reason::Budget) } else { Ok(()) }
}

/// One term's results, by vertex. A list that the term has no use for is empty.
pub(crate) struct Table {
    pub(crate) marks: Vec<Mark>,
    /// Where planned: the first edge of the option to take, or `NONE` at the target of an until.
    pub(crate) choices: Vec<u32>,
    /// Where an until is planned: the cost to its target, at worst.
    pub(crate) distances: Vec<u64>,
}

pub(crate) struct Cache<S: System> {
    pub(crate) system: S,
    pub(crate) graph: Graph<S::State, S::Action>,
    pub(crate) terms: Terms,
    pub(crate) tables: Vec<Table>,
    pub(crate) guidance: Guidance,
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
        Ok(Self { system, graph, terms, tables: Vec::new(), guidance: Guidance::Cheapest, justice })
    }

    /// Makes the table of the first term that has none.
    pub(crate) fn add_table(&mut self) -> Result<(), SetupError> {
        let term = self.terms.all()[self.tables.len()];
        let states = self.graph.capacity().states;
        let (marks, choices, distances) = match term.operator {
            _ if term.is_inline() => (0, 0, 0),
            Operator::True | Operator::Atom(_) | Operator::And(..) => (states, 0, 0),
            Operator::Next { .. } | Operator::Safety { .. } => (states, states, 0),
            Operator::Until { .. } => (states, states, states),
            Operator::Lasso { .. } => (self.vertices(), self.vertices(), 0),
        };
        let marks = filled(Mark::Unknown, marks)?;
        self.tables.push(Table { marks, choices: filled(0, choices)?, distances: filled(0, distances)? });
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        let used = self.graph.states().len();
        let room = self.graph.capacity().states;
        for table in &mut self.tables {
            for lap in table.marks.chunks_mut(room.max(1)) {
                lap[..used].fill(Mark::Unknown);
            }
        }
        self.graph.clear();
    }

    #[inline]
    pub(crate) fn mark(&self, term: usize, vertex: u32) -> Mark {
        self.tables[term].marks[vertex as usize]
    }

    #[inline]
    pub(crate) fn settle(&mut self, term: usize, vertex: u32, holds: bool) {
        let mark = &mut self.tables[term].marks[vertex as usize];
        if *mark == Mark::Unknown {
            *mark = if holds { Mark::True } else { Mark::False };
        }
    }

    pub(crate) fn plan(&mut self, term: usize, vertex: u32, choice: u32) {
        self.tables[term].marks[vertex as usize] = Mark::Planned;
        self.tables[term].choices[vertex as usize] = choice;
    }

    pub(crate) fn plan_until(&mut self, term: usize, state: u32, choice: u32, distance: u64) {
        self.plan(term, state, choice);
        self.tables[term].distances[state as usize] = distance;
    }

    /// Whether `literal` holds in `state`, or the task that would tell.
    #[inline(always)]
    pub(crate) fn value(&mut self, literal: Literal, state: u32) -> Result<bool, Task> {
        let term = &self.terms.all()[literal.term()];
        let holds = match term.operator {
            Operator::True => true,
            Operator::Atom(atom) => self.system.holds(&self.graph.states()[state as usize], atom),
            Operator::And(p, q) if term.is_inline() => self.both(p, q, state),
            _ => match self.mark(literal.term(), state) {
                Mark::Unknown => return Err(Task { term: literal.term(), vertex: state, cheapest: false }),
                mark => mark != Mark::False,
            },
        };
        Ok(holds != literal.is_negated())
    }

    #[inline(never)]
    fn both(&mut self, p: Literal, q: Literal, state: u32) -> bool {
        self.value(p, state) == Ok(true) && self.value(q, state) == Ok(true)
    }

    /// The state's edges. The first call for a state asks the system, and pays for that.
    #[inline(always)]
    pub(crate) fn expand(&mut self, state: u32, budget: &mut Budget) -> Result<Range<u32>, Reason> {
        if let Some(span) = self.graph.span(state) {
            return Ok(span);
        }
        self.graph.expand(&mut self.system, &[state], budget)?;
        Ok(self.graph.span(state).unwrap_or_default())
    }

    /// The heuristic: a guess at the cost from `state` to `target`.
    #[inline(always)]
    pub(crate) fn estimate(&mut self, target: Literal, state: u32) -> u32 {
        match (self.terms.operator(target), self.guidance) {
            (Operator::Atom(atom), Guidance::Cheapest) if !target.is_negated() => {
                self.system.estimate(&self.graph.states()[state as usize], atom)
            }
            _ => self.estimate_parts(target, state, &mut { LARGEST_INLINE }),
        }
    }

    /// Looks at no more than `fuel` terms. Those left out count as 0, which keeps a lower bound one.
    fn estimate_parts(&mut self, target: Literal, state: u32, fuel: &mut u32) -> u32 {
        if *fuel == 0 {
            return 0;
        }
        *fuel -= 1;
        let counting = self.guidance == Guidance::UnmetSubformulas;
        match (self.terms.operator(target), target.is_negated()) {
            (Operator::Atom(_), _) if counting => u32::from(self.value(target, state) == Ok(false)),
            (Operator::Atom(atom), false) => self.system.estimate(&self.graph.states()[state as usize], atom),
            (Operator::And(p, q), false) => {
                let left = self.estimate_parts(p, state, fuel);
                let right = self.estimate_parts(q, state, fuel);
                if counting { left + right } else { left.max(right) }
            }
            (Operator::And(p, q), true) => {
                self.estimate_parts(!p, state, fuel).min(self.estimate_parts(!q, state, fuel))
            }
            (Operator::Until { target, .. }, false) if counting => self.estimate_parts(target, state, fuel),
            _ => 0,
        }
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
        (vertex % states, vertex / states)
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
