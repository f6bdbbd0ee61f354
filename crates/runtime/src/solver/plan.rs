//! Whole witnesses: a plan is one path, and a policy has an action for every outcome.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use super::Solver;
use super::witness::Answer;
use crate::{Budget, Goal, Reason, System, Verdict};

/// A path that shows a goal. [`Solver::plan`] fills it, and allocates only if it outgrows its room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan<State, Action> {
    states: Vec<State>,
    actions: Vec<Action>,
    loop_from: Option<usize>,
    cost: u64,
    /// For each step while the plan is made: its state, the part of the goal that it serves, and its cost.
    trail: Vec<(u32, Goal, u32)>,
}

impl<State, Action> Default for Plan<State, Action> {
    fn default() -> Self {
        Self { states: Vec::new(), actions: Vec::new(), loop_from: None, cost: 0, trail: Vec::new() }
    }
}

impl<State, Action> Plan<State, Action> {
    /// An empty plan with room for so many steps.
    pub fn with_capacity(steps: usize) -> Self {
        // A loop is noticed before the walk is three times as long as the plan.
        let room = steps.saturating_mul(3).saturating_add(2);
        let states = Vec::with_capacity(room);
        let actions = Vec::with_capacity(room);
        let trail = Vec::with_capacity(room);
        Self { states, actions, loop_from: None, cost: 0, trail }
    }

    /// The states, from the one that was asked about. Empty unless the verdict was true.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// `actions()[k]` is taken in `states()[k]`. The last state has one only if it leads back into the loop.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// For a plan that goes on for ever, the state that follows the last. A dead end follows itself, by no action.
    pub fn loop_from(&self) -> Option<usize> {
        self.loop_from
    }

    /// The sum of the actions' costs.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    fn clear(&mut self) {
        self.states.clear();
        self.actions.clear();
        self.trail.clear();
        self.loop_from = None;
        self.cost = 0;
    }

    /// Brent's cycle detection: compares the latest step with the one at the last power of two, and on a match cuts
    /// the plan back to the first time round.
    fn close_loop(&mut self) -> bool {
        let latest = self.trail.len() - 1;
        let anchor = self.trail.len().next_power_of_two() / 2;
        let Some(anchor) = anchor.checked_sub(1).filter(|&anchor| self.trail[anchor] == self.trail[latest]) else {
            return false;
        };
        let period = latest - anchor;
        let start = (0..anchor).find(|&step| self.trail[step] == self.trail[step + period]).unwrap_or(anchor);
        self.states.truncate(start + period);
        self.actions.truncate(start + period);
        self.trail.truncate(start + period);
        self.loop_from = Some(start);
        true
    }
}

/// One line of a [`Policy`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule<State, Action> {
    /// Where the rule applies.
    pub state: State,
    /// What is still to do there. It is the goal that was asked about, unless that is nested or bounded.
    pub goal: Goal,
    /// What to do.
    pub action: Action,
    /// What is still to do after that.
    pub then: Goal,
}

/// What to do in each state that can come about while following it. [`Solver::policy`] fills it.
///
/// There is no rule where nothing is left to do, or at a dead end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy<State, Action> {
    rules: Vec<Rule<State, Action>>,
}

impl<State, Action> Default for Policy<State, Action> {
    fn default() -> Self {
        Self { rules: Vec::new() }
    }
}

impl<State, Action> Policy<State, Action> {
    /// The rules, breadth first from the state that was asked about. Empty unless the verdict was true.
    pub fn rules(&self) -> &[Rule<State, Action>] {
        &self.rules
    }
}

impl<S: System> Solver<S> {
    /// Like [`Self::decide`], but writes the whole path into `plan`.
    ///
    /// Each leg of a nested goal is the cheapest from where the last one ended, unless the guidance is
    /// [`CheapestInAll`](crate::Guidance::CheapestInAll). For a forcing goal the path is one way that the policy can
    /// play out. The budget pays for searching; copying the plan out is not counted.
    pub fn plan(
        &mut self,
        goal: Goal,
        state: &S::State,
        budget: &mut Budget,
        plan: &mut Plan<S::State, S::Action>,
    ) -> Verdict {
        plan.clear();
        let verdict = self.walk_plan(goal, state, budget, plan).map_or_else(Verdict::Unknown, Verdict::from);
        if verdict == Verdict::True {
            plan.cost = plan.trail.drain(..).map(|(.., cost)| u64::from(cost)).sum();
        } else {
            plan.clear();
        }
        verdict
    }

    fn walk_plan(
        &mut self,
        mut goal: Goal,
        state: &S::State,
        budget: &mut Budget,
        plan: &mut Plan<S::State, S::Action>,
    ) -> Result<bool, Reason> {
        let whole = goal;
        let mut state = self.locate(goal, state)?;
        loop {
            let answer = self.answer(whole, goal, state, budget)?;
            plan.states.push(self.cache.graph.states()[state as usize].clone());
            let Answer::Takes(step) = answer else { return Ok(matches!(answer, Answer::Met)) };
            let edge = self.cache.graph.edge(step.edge);
            let Some(action) = edge.action else {
                plan.loop_from = Some(plan.states.len() - 1);
                return Ok(true);
            };
            plan.actions.push(action);
            plan.trail.push((state, step.part, edge.cost));
            if plan.close_loop() {
                return Ok(true);
            }
            goal = step.then;
            state = edge.target;
        }
    }

    /// Like [`Self::decide`], but lists the action for every state that can follow. This allocates.
    ///
    /// A game does not need the list: after a true verdict, `decide` answers from the cache in each of its states,
    /// until the next leg of a nested goal begins.
    pub fn policy(
        &mut self,
        goal: Goal,
        state: &S::State,
        budget: &mut Budget,
        policy: &mut Policy<S::State, S::Action>,
    ) -> Verdict {
        policy.rules.clear();
        let verdict =
            self.walk_policy(goal, state, budget, &mut policy.rules).map_or_else(Verdict::Unknown, Verdict::from);
        if verdict != Verdict::True {
            policy.rules.clear();
        }
        verdict
    }

    fn walk_policy(
        &mut self,
        goal: Goal,
        state: &S::State,
        budget: &mut Budget,
        rules: &mut Vec<Rule<S::State, S::Action>>,
    ) -> Result<bool, Reason> {
        let mut queue = vec![(self.locate(goal, state)?, goal)];
        let mut seen = BTreeSet::from([queue[0]]);
        let mut done = 0;
        let whole = goal;
        while let Some(&(state, goal)) = queue.get(done) {
            done += 1;
            let step = match self.answer(whole, goal, state, budget)? {
                Answer::Fails => return Ok(false),
                Answer::Met => continue,
                Answer::Takes(step) => step,
            };
            let graph = &self.cache.graph;
            if let Some(action) = graph.edge(step.edge).action {
                rules.push(Rule { state: graph.states()[state as usize].clone(), goal, action, then: step.then });
            }
            let outcomes = graph.option(state, step.edge, step.forced).map(|edge| (graph.edge(edge).target, step.then));
            queue.extend(outcomes.filter(|&outcome| seen.insert(outcome)));
        }
        Ok(true)
    }
}
