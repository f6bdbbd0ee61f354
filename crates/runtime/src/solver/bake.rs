//! Solves goals in every state of a system at once. This is done ahead of time, so it allocates freely.

use alloc::borrow::ToOwned;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

use super::Solver;
use super::witness::Answer;
use crate::baked::{MOST_ACTIONS, MOST_ROWS};
use crate::cache::{Demand, OUTSIDE_PIN};
use crate::goal::{Literal, Operator};
use crate::graph::NONE;
use crate::{Baked, BakedDecision, BakedGoal, Budget, Facts, Goal, Reason, System};

/// Why a system could not be baked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BakeError {
    /// The solver could not answer.
    Unsolved(Reason),
    /// No state was given to start from.
    NoStates,
    /// Two goals have this name.
    RepeatedName(String),
    /// There are more than 524,287 actions, or the goals have more than 4,096 parts.
    TooLarge,
    /// There is not one name for each action, or not one row of facts for each state.
    Mismatch,
}

impl From<Reason> for BakeError {
    fn from(reason: Reason) -> Self {
        Self::Unsolved(reason)
    }
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsolved(reason) => write!(f, "the model cannot be baked: {reason}"),
            Self::NoStates => f.write_str("the model has no state to bake from"),
            Self::RepeatedName(name) => write!(f, "two goals are named `{name}`"),
            Self::TooLarge => {
                write!(f, "a baked file holds at most {MOST_ACTIONS} actions and {MOST_ROWS} parts of goals")
            }
            Self::Mismatch => f.write_str("baking needs one name for each action and one row of facts for each state"),
        }
    }
}

impl core::error::Error for BakeError {}

/// A solved system whose states and actions have been numbered, and are yet to be described.
#[derive(Clone, Debug)]
pub struct Baking<State, Action> {
    states: Vec<State>,
    actions: Vec<Action>,
    baked: Baked,
}

impl<State, Action> Baking<State, Action> {
    /// The states by number: the distinct roots in the order given, then the rest breadth first.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The actions by number, which is in their own order.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// Adds a name for each of [`Self::actions`] and, if wanted, a row of facts for each of [`Self::states`].
    pub fn finish(&self, action_names: Vec<String>, facts: Option<Facts>) -> Result<Baked, BakeError> {
        let facts_fit = facts.as_ref().is_none_or(|facts| facts.state_count() == self.states.len());
        if action_names.len() != self.actions.len() || !facts_fit {
            return Err(BakeError::Mismatch);
        }
        Ok(Baked { actions: action_names, facts, ..self.baked.clone() })
    }
}

/// An edge, seen from its target.
#[derive(Clone, Copy, Default)]
struct Arrival {
    source: u32,
    edge: u32,
    /// The first edge of its action.
    action: u32,
}

/// The graph backwards: the arrivals at state `s` are `arrivals[starts[s]..starts[s + 1]]`.
struct Backwards {
    starts: Vec<usize>,
    arrivals: Vec<Arrival>,
}

impl<S: System> Solver<S> {
    /// Solves the named goals in every state that can be reached from `roots`. They must all fit the capacity.
    ///
    /// The cache is dropped first. Baked plans are the cheapest, whatever the guidance.
    pub fn bake(
        &mut self,
        roots: &[S::State],
        goals: &[(&str, Goal)],
    ) -> Result<Baking<S::State, S::Action>, BakeError> {
        let mut names = BTreeSet::new();
        for &(name, goal) in goals {
            if !self.cache.terms.owns(goal) {
                return Err(Reason::ForeignGoal.into());
            } else if !names.insert(name) {
                return Err(BakeError::RepeatedName(name.to_owned()));
            }
        }
        // What is solved here must all stay until the table is written, so it is reserved and pinned as one goal.
        let demands = goals.iter().map(|(_, goal)| self.cache.terms.demand(goal.literal));
        let demand = demands.fold(Demand::default(), Demand::plus).combine(self.largest_goal, usize::max);
        self.cache.reserve(demand).map_err(|_| Reason::Memory)?;
        let actions = self.enumerate(roots)?;
        let backwards = self.reverse();
        self.cache.tables.release_pin(OUTSIDE_PIN);
        let mut solved = BTreeSet::new();
        for &(_, goal) in goals {
            for (term, _) in self.parts(goal).into_iter().enumerate().filter(|&(_, is_used)| is_used) {
                let part = self
                    .cache
                    .terms
                    .goal(Literal::of(term), 0)
                    .with(self.cache.terms.parameter_of(term, goal.parameter));
                if let Operator::Until { hold, target, forced } = self.cache.terms.operator(part.literal)
                    && solved.insert(part)
                {
                    self.solve_everywhere(part, (hold, target), forced, &backwards)?;
                }
            }
        }

        let mut rows = Rows::default();
        let named = goals.iter().map(|&(name, goal)| Ok((name.to_owned(), rows.of(goal)?)));
        let goals = named.collect::<Result<_, BakeError>>()?;
        let states = self.stored();
        let mut table = Vec::new();
        while let Some(&goal) = rows.goals.get(table.len() / states) {
            let here = rows.of(goal)?;
            for state in 0..states as u32 {
                let decision = match self.answer(goal, goal, state, &mut Budget::unlimited())? {
                    Answer::Fails => BakedDecision::new(false, None, here),
                    Answer::Met => BakedDecision::new(true, None, here),
                    Answer::Takes(step) => {
                        let action = self.cache.graph.edge(step.edge).action;
                        let action = action.and_then(|action| actions.binary_search(&action).ok());
                        BakedDecision::new(true, action, rows.of(step.then)?)
                    }
                };
                table.push(decision.0);
            }
        }
        let baked = Baked { states, goals, actions: Vec::new(), table, facts: None };
        Ok(Baking { states: self.cache.graph.states().to_vec(), actions, baked })
    }

    /// Expands all that `roots` can reach, and returns the actions in order.
    fn enumerate(&mut self, roots: &[S::State]) -> Result<Vec<S::Action>, BakeError> {
        if roots.is_empty() {
            return Err(BakeError::NoStates);
        }
        self.clear();
        for root in roots {
            self.cache.graph.number(root.clone()).ok_or(Reason::Memory)?;
        }
        let mut actions = BTreeSet::new();
        let mut state = 0;
        while state < self.stored() {
            let edges = self.cache.expand(state as u32, &mut Budget::unlimited())?;
            actions.extend(edges.filter_map(|edge| self.cache.graph.edge(edge).action));
            state += 1;
        }
        if actions.len() > MOST_ACTIONS { Err(BakeError::TooLarge) } else { Ok(actions.into_iter().collect()) }
    }

    /// For each term up to that of `goal`, whether the goal contains it.
    fn parts(&self, goal: Goal) -> Vec<bool> {
        let terms = &self.cache.terms.all()[..=goal.literal.term()];
        let mut used = vec![false; terms.len()];
        used[goal.literal.term()] = true;
        for (index, term) in terms.iter().enumerate().rev() {
            for operand in term.operator.operands() {
                used[operand.term()] |= used[index];
            }
        }
        used
    }

    fn reverse(&self) -> Backwards {
        let graph = &self.cache.graph;
        let states = self.stored();
        let edges = |state: usize| graph.span(state as u32).unwrap_or_default();
        let mut starts = vec![0; states + 1];
        for edge in (0..states).flat_map(edges) {
            starts[graph.edge(edge).target as usize] += 1;
        }
        // Each count becomes the end of its range, and then its start as the range is filled downwards.
        for state in 0..states {
            starts[state + 1] += starts[state];
        }
        let mut arrivals = vec![Arrival::default(); starts[states]];
        for source in 0..states {
            for outcomes in graph.options(edges(source), true) {
                for edge in outcomes.clone() {
                    let start = &mut starts[graph.edge(edge).target as usize];
                    *start -= 1;
                    arrivals[*start] = Arrival { source: source as u32, edge, action: outcomes.start };
                }
            }
        }
        Backwards { starts, arrivals }
    }

    /// Dijkstra's algorithm backwards from the targets, as Knuth extended it to options with several outcomes.
    fn solve_everywhere(
        &mut self,
        part: Goal,
        (hold, target): (Literal, Literal),
        forced: bool,
        backwards: &Backwards,
    ) -> Result<(), Reason> {
        let states = self.stored();
        // For each state: the least distance so far, and the option that gives it.
        let mut best = vec![(u64::MAX, NONE); states];
        let mut passable = vec![false; states];
        let mut queue = BinaryHeap::new();
        for state in 0..states {
            let budget = &mut Budget::unlimited();
            if self.solve(part, budget, |solver| solver.cache.value(target, state as u32))? {
                best[state].0 = self.solve(part, budget, |solver| solver.cache.plan_cost(target, state as u32))?;
                queue.push(Reverse((best[state].0, state as u32)));
            }
            // A target whose sequel costs something may be worth passing for a better one.
            if best[state].0 > 0 {
                passable[state] = self.solve(part, budget, |solver| solver.cache.value(hold, state as u32))?;
            }
        }
        let graph = &self.cache.graph;
        // For each option, by its first edge: the outcomes not yet won, and the worst distance through the others.
        let mut unwon = vec![(u32::from(!forced), 0); backwards.arrivals.len()];
        for arrival in backwards.arrivals.iter().filter(|_| forced) {
            unwon[arrival.action as usize].0 += 1;
        }
        while let Some(Reverse((distance, state))) = queue.pop() {
            let state = state as usize;
            if distance > best[state].0 {
                continue;
            }
            for arrival in &backwards.arrivals[backwards.starts[state]..backwards.starts[state + 1]] {
                let source = arrival.source as usize;
                let option = if forced { arrival.action } else { arrival.edge };
                let (left, worst) = &mut unwon[option as usize];
                *left -= 1;
                *worst = u64::max(*worst, distance.saturating_add(graph.edge(arrival.edge).cost.into()));
                if *left == 0 && passable[source] && (*worst, option) < best[source] {
                    if *worst < best[source].0 {
                        queue.push(Reverse((*worst, arrival.source)));
                    }
                    best[source] = (*worst, option);
                }
            }
        }
        let table = self.cache.tables.open(part.literal.term(), part.parameter, OUTSIDE_PIN);
        // These results come with no bounds to repair them by.
        self.cache.tables.forget_footprint(table);
        for (state, (distance, choice)) in (0..).zip(best) {
            match distance {
                u64::MAX => self.cache.tables.settle(table, state, false),
                _ => _ = self.cache.plan_at_cost(table, state, choice, distance),
            }
        }
        Ok(())
    }
}

/// Gives each goal a row of the table when it is first named.
#[derive(Default)]
struct Rows {
    goals: Vec<Goal>,
    rows: BTreeMap<Goal, BakedGoal>,
}

impl Rows {
    fn of(&mut self, goal: Goal) -> Result<BakedGoal, BakeError> {
        let row = *self.rows.entry(goal).or_insert_with(|| {
            self.goals.push(goal);
            BakedGoal(self.goals.len() as u32 - 1)
        });
        if self.goals.len() > MOST_ROWS { Err(BakeError::TooLarge) } else { Ok(row) }
    }
}
