//! The in-frame query: ask about a goal from a state, within a budget.

mod bake;
mod plan;
mod witness;

pub use bake::{BakeError, Baking};
pub use plan::{Plan, Policy, Rule};

use crate::cache::{Cache, Demand, Task};
use crate::goal::Literal;
use crate::search::Turns;
use crate::{Atom, Budget, Capacity, Decision, Formula, Goal, Reason, SetupError, System, Verdict};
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
    /// Like `Cheapest`, but the plan for a nested goal is the cheapest as a whole, and not only leg by leg.
    ///
    /// That also picks the cheaper side of an `|`, and the cheapest way through a bounded operator. It takes more
    /// search, as the rest of the goal is planned from each state where a leg could well end.
    CheapestInAll,
}

/// Answers CTL and forcing goals about a [`System`], exploring only what each answer needs.
///
/// [`new`](Self::new) and [`goal`](Self::goal) allocate; [`decide`](Self::decide), [`check`](Self::check),
/// [`choose`](Self::choose) and [`change`](Self::change) never do. Final results are cached for all goals and all who
/// ask, in one pool of memory.
///
/// Two searches can be unfinished at a time, so short ones pass a long one. A query that needs a third first works on
/// those two. If other queries find the budget spent, an unfinished search takes only half of the next one that it is
/// given. So NPCs that take turns all get their answers.
pub struct Solver<S: System> {
    cache: Cache<S>,
    turns: Turns,
    witness: Witness,
    /// The most that any one goal needs of the cache.
    largest_goal: Demand,
    is_full: bool,
    /// Whether the memory that the guidance needs could not be had. Then no query can be answered.
    lacks_memory: bool,
}

impl<S: System> Solver<S> {
    /// A solver with no goals yet.
    pub fn new(system: S, capacity: Capacity) -> Result<Self, SetupError> {
        Ok(Self {
            cache: Cache::new(system, capacity)?,
            turns: Turns::default(),
            witness: Witness::default(),
            largest_goal: Demand::default(),
            is_full: false,
            lacks_memory: false,
        })
    }

    /// Sets how searches are ordered, and drops the cache.
    pub fn with_guidance(mut self, guidance: Guidance) -> Self {
        self.clear();
        self.cache.guidance = guidance;
        self.lacks_memory = self.cache.reserve(self.largest_goal).is_err();
        self
    }

    /// Allocates what it takes to answer `formula`. Goals share their common sub-formulas, and outlive the cache.
    pub fn goal(&mut self, formula: &Formula) -> Result<Goal, SetupError> {
        self.goal_with_parameter(formula, &[])
    }

    /// Like [`Self::goal`], but `atoms` take a parameter, such as a place. [`Goal::with`] sets it, and the system is
    /// asked about them through [`System::holds_with`] and [`System::estimate_with`].
    ///
    /// So one goal serves any number of places. Its sub-formulas without those atoms are solved once for all.
    pub fn goal_with_parameter(&mut self, formula: &Formula, atoms: &[Atom]) -> Result<Goal, SetupError> {
        let before = self.cache.terms.all().len();
        self.add_goal(formula, atoms).inspect_err(|_| {
            self.cache.terms.truncate(before);
            self.turns.truncate(before);
        })
    }

    fn add_goal(&mut self, formula: &Formula, with_parameter: &[Atom]) -> Result<Goal, SetupError> {
        let literal = self.cache.terms.lower(formula, with_parameter)?;
        let largest_goal = self.largest_goal.combine(self.cache.terms.demand(literal), usize::max);
        self.witness.prepare(self.cache.terms.all().len())?;
        self.turns.prepare(&self.cache, largest_goal.tables)?;
        self.cache.reserve(largest_goal)?;
        self.largest_goal = largest_goal;
        self.lacks_memory = false;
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
        match self.answer(goal, goal, state, budget) {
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
                let guess = self.witness.guess(&mut self.cache, &self.turns, goal, state);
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
            self.solve(goal, budget, |solver| solver.cache.value(goal.literal, solver.cache.vertex(state, goal.lap)))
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
    /// memory. It takes constant time, but for dropping states that own heap memory.
    pub fn clear(&mut self) {
        self.turns.clear();
        self.cache.clear();
        self.is_full = false;
    }

    /// Changes the system through `edit`, and keeps what does not depend on the change.
    ///
    /// `states` must have each state whose transitions differ afterwards, or in which an atom differs. An atom that may
    /// differ in any state goes in `atoms` instead, and so does one whose estimates were too high for the new world.
    ///
    /// Searching is left to later queries. This takes time for each state named and each goal that has results, and
    /// asks the system about those states again.
    pub fn change<T>(&mut self, states: &[S::State], atoms: &[Atom], edit: impl FnOnce(&mut S) -> T) -> T {
        self.turns.finish_recording(&mut self.cache);
        let result = edit(&mut self.cache.system);
        self.apply_change(states, atoms);
        result
    }

    fn apply_change(&mut self, states: &[S::State], atoms: &[Atom]) {
        if self.cache.flag_changes(states, atoms) {
            self.turns.clear();
        }
        self.turns.drop_affected(&self.cache, states);
        self.cache.tables.drop_stale();
        self.is_full = false;
    }

    /// Drops the unfinished searches, and keeps the cache.
    pub fn cancel(&mut self) {
        self.turns.finish_recording(&mut self.cache);
        self.turns.clear();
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
    /// no justice constraints. The goal's parameter is left out.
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
        if self.lacks_memory {
            return Err(Reason::Memory);
        }
        self.cache.graph.number(state.clone()).ok_or(Reason::Memory)
    }

    /// The answer for `part`, which is the goal that was asked about or what is left of it.
    fn answer(&mut self, goal: Goal, part: Goal, state: u32, budget: &mut Budget) -> Result<Answer, Reason> {
        self.solve(goal, budget, |solver| solver.witness.answer(&mut solver.cache, part, state))
    }

    /// Solves the tasks that `read` asks for, on behalf of `goal`, until it finds its result in the cache.
    fn solve<T>(
        &mut self,
        goal: Goal,
        budget: &mut Budget,
        mut read: impl FnMut(&mut Self) -> Result<T, Task>,
    ) -> Result<T, Reason> {
        self.cache.parameter = goal.parameter;
        loop {
            let task = match read(self) {
                Ok(result) => return Ok(result),
                Err(task) => task,
            };
            if self.is_full {
                return Err(Reason::Memory);
            }
            let worked = self.turns.work(task, goal, &mut self.cache, budget);
            self.is_full = worked == Err(Reason::Memory);
            worked?;
        }
    }
}
