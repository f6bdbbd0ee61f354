//! The in-frame query: ask about a goal from a state, within a budget.

mod bake;
mod plan;
mod witness;

pub use bake::{BakeError, Baking};
pub use plan::{Plan, Policy, Rule};

use crate::cache::{Cache, Task, afford};
use crate::goal::Literal;
use crate::search::Stack;
use crate::{Budget, Capacity, Decision, Formula, Goal, Reason, SetupError, System, Verdict};
use witness::{Answer, Witness};

/// How the search for a target is ordered. Verdicts do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guidance {
    /// A* with [`System::estimate`]. Plans are the cheapest, if the estimate is never too high.
    #[default]
    Cheapest,
    /// FindMe's heuristic: the number of the target's sub-formulas that a state fails. Plans may be more costly.
    UnmetSubformulas,
}

/// Answers CTL and forcing goals about a [`System`], exploring only what each answer needs.
///
/// [`new`](Self::new) and [`goal`](Self::goal) allocate; [`decide`](Self::decide), [`check`](Self::check) and
/// [`choose`](Self::choose) never do. Final results are cached for all goals and all who ask.
///
/// One search runs at a time. A query that cannot be answered from the cache first spends its budget on the
/// unfinished search, if there is one, so NPCs that take turns all get their answers. [`cancel`](Self::cancel) drops
/// that search instead.
pub struct Solver<S: System> {
    cache: Cache<S>,
    stack: Stack,
    witness: Witness,
    is_full: bool,
}

impl<S: System> Solver<S> {
    /// A solver with no goals yet.
    pub fn new(system: S, capacity: Capacity) -> Result<Self, SetupError> {
        Ok(Self {
            cache: Cache::new(system, capacity)?,
            stack: Stack::default(),
            witness: Witness::default(),
            is_full: false,
        })
    }

    /// Sets how searches are ordered, and drops the cache.
    pub fn with_guidance(mut self, guidance: Guidance) -> Self {
        self.clear();
        self.cache.guidance = guidance;
        self
    }

    /// Allocates what it takes to answer `formula`. Goals share their common sub-formulas, and outlive the cache.
    pub fn goal(&mut self, formula: &Formula) -> Result<Goal, SetupError> {
        let before = self.cache.terms.all().len();
        self.add_goal(formula).inspect_err(|_| {
            self.cache.terms.truncate(before);
            self.cache.tables.truncate(before);
        })
    }

    fn add_goal(&mut self, formula: &Formula) -> Result<Goal, SetupError> {
        let literal = self.cache.terms.lower(formula)?;
        let terms = self.cache.terms.all().len();
        if self.cache.tables.len() < terms {
            self.witness = Witness::new(terms)?;
        }
        while self.cache.tables.len() < terms {
            self.cache.add_table()?;
        }
        self.stack.prepare(&self.cache)?;
        Ok(self.cache.terms.goal(literal, 0))
    }

    /// Whether `goal` holds in `state`, and the action that serves it.
    ///
    /// The verdict stays unknown until the action is known to be the cheapest. Of a conjunction, the action serves
    /// the first part that calls for one.
    pub fn decide(&mut self, goal: Goal, state: &S::State, budget: &mut Budget) -> Decision<S::Action> {
        let idle = |verdict| Decision { verdict, action: None, then: goal };
        let state = match self.locate(goal, state) {
            Ok(state) => state,
            Err(reason) => return idle(Verdict::Unknown(reason)),
        };
        let had_budget = !budget.is_spent();
        match self.answer(goal, state, budget) {
            Ok(Answer::Fails) => idle(Verdict::False),
            Ok(Answer::Met) => idle(Verdict::True),
            Ok(Answer::Takes(step)) => {
                Decision { verdict: Verdict::True, action: self.cache.graph.edge(step.edge).action, then: step.then }
            }
            Err(reason) => {
                if had_budget && reason == Reason::Budget && self.cache.terms.acts(goal.literal) {
                    // If this fails there is no guess, and the search will meet the cause itself.
                    self.cache.expand(state, budget).ok();
                }
                let guess = self.witness.guess(&mut self.cache, &self.stack, goal, state);
                Decision {
                    action: guess.and_then(|edge| self.cache.graph.edge(edge).action),
                    ..idle(Verdict::Unknown(reason))
                }
            }
        }
    }

    /// Whether `goal` holds in `state`. It stops at the first proof, so it can be cheaper than [`Self::decide`].
    pub fn check(&mut self, goal: Goal, state: &S::State, budget: &mut Budget) -> Verdict {
        let holds = self.locate(goal, state).and_then(|state| {
            self.solve(budget, |solver| solver.cache.value(goal.literal, solver.cache.vertex(state, goal.lap)))
        });
        holds.map_or_else(Verdict::Unknown, Verdict::from)
    }

    /// The first of `goals` that is not false, as its position and its decision. `None` if all are false.
    ///
    /// A goal that is still unknown is not passed over: it is returned, with its best-effort action.
    pub fn choose(
        &mut self,
        goals: &[Goal],
        state: &S::State,
        budget: &mut Budget,
    ) -> Option<(usize, Decision<S::Action>)> {
        let mut decisions = goals.iter().map(|&goal| self.decide(goal, state, budget)).enumerate();
        decisions.find(|(_, decision)| decision.verdict != Verdict::False)
    }

    /// Says that the world has changed: drops the cache and any unfinished search, and keeps the goals and the
    /// memory. It takes time in proportion to the states stored.
    pub fn clear(&mut self) {
        self.stack.clear();
        self.cache.clear();
        self.is_full = false;
    }

    /// Drops the unfinished search, if there is one, and keeps the cache.
    pub fn cancel(&mut self) {
        self.stack.cancel(&mut self.cache);
        self.is_full = false;
    }

    /// The system.
    pub fn system(&self) -> &S {
        &self.cache.system
    }

    /// The system, to change it. This [clears](Self::clear) the solver, so that no answer outlives its world.
    pub fn system_mut(&mut self) -> &mut S {
        self.clear();
        &mut self.cache.system
    }

    /// The system, for a change that leaves all its answers as they are.
    pub(crate) fn system_scratch(&mut self) -> &mut S {
        &mut self.cache.system
    }

    /// How many times the system has been asked for successors since the solver was made.
    pub fn expanded(&self) -> u64 {
        self.cache.graph.expanded
    }

    /// How many states are stored now.
    pub fn stored(&self) -> usize {
        self.cache.graph.states().len()
    }

    /// How many numbers [`Self::part_number`] can give. It depends only on the goals, in the order of their making.
    pub(crate) fn part_count(&self) -> u32 {
        2 * self.cache.terms.all().len() as u32
    }

    /// A goal, or a part of one that is still to do, as a number that an agent's memory can hold. The system must have
    /// no justice constraints.
    pub(crate) fn part_number(&self, part: Goal) -> u32 {
        part.literal.index() as u32
    }

    /// The inverse of [`Self::part_number`].
    pub(crate) fn part_numbered(&self, number: u32) -> Option<Goal> {
        let term = Literal::of(number as usize / 2);
        let literal = if number.is_multiple_of(2) { term } else { !term };
        (number < self.part_count()).then(|| self.cache.terms.goal(literal, 0))
    }

    fn locate(&mut self, goal: Goal, state: &S::State) -> Result<u32, Reason> {
        if !self.cache.terms.owns(goal) {
            return Err(Reason::ForeignGoal);
        }
        self.cache.graph.number(state.clone()).ok_or(Reason::Memory)
    }

    fn answer(&mut self, goal: Goal, state: u32, budget: &mut Budget) -> Result<Answer, Reason> {
        self.solve(budget, |solver| solver.witness.answer(&mut solver.cache, goal, state))
    }

    /// Solves the tasks that `read` asks for until it finds its result in the cache.
    fn solve<T>(
        &mut self,
        budget: &mut Budget,
        mut read: impl FnMut(&mut Self) -> Result<T, Task>,
    ) -> Result<T, Reason> {
        loop {
            let task = match read(self) {
                Ok(result) => return Ok(result),
                Err(task) => task,
            };
            if self.is_full {
                return Err(Reason::Memory);
            }
            afford(budget)?;
            let pending = self.stack.pending().unwrap_or_else(|| {
                self.stack.push(task);
                task
            });
            match self.stack.run(&mut self.cache, budget) {
                Ok(()) => {}
                Err(Reason::Unloaded) => {
                    self.stack.clear();
                    if pending == task {
                        return Err(Reason::Unloaded);
                    }
                }
                Err(reason) => {
                    self.is_full = reason == Reason::Memory;
                    return Err(reason);
                }
            }
        }
    }
}
