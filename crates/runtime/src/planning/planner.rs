//! Chooses a goal and an action for an agent, with the solver.

use alloc::vec::Vec;
use core::fmt;

use super::agent::Progress;
use super::domain::{deadline_of, for_solver};
use super::view::WAIT;
use super::world::{Trouble, ViewedState, World, action_number};
use super::{Agent, Domain};
use crate::tree::Value;
use crate::{Budget, Capacity, Goal, Guidance, Plan, Policy, Reason, SetupError, Solver, Verdict};

/// Plans for any number of the agents of one [`Domain`]. What it has found for one, it knows for all.
///
/// A plan for a nested goal is the cheapest as a whole, and not only leg by leg.
///
/// Changed facts need no notice, as they are part of the states that it searches. When its capacity is used up it
/// forgets what it has found, and goes on. [`choose`](Self::choose) and [`pursue`](Self::pursue) never allocate.
pub struct Planner {
    pub(super) solver: Solver<World>,
    goals: Vec<Goal>,
    /// That of each goal, or 0.
    deadlines: Vec<u32>,
    pub(super) plan: Plan<ViewedState, u32>,
    /// Whether a search has ended since the solver was cleared, so that clearing it would make room for another.
    has_leftovers: bool,
}

/// What an agent is to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    verdict: Verdict,
    goal: Option<usize>,
    /// It may be [`WAIT`].
    step: Option<u32>,
    /// How far the agent has got once it has taken the step.
    pub(super) progress: Option<Progress>,
}

impl Choice {
    const NONE: Self = Self { verdict: Verdict::False, goal: None, step: None, progress: None };

    /// True if there is a plan or none is needed, and false if no goal is both wanted and within reach.
    ///
    /// With [`Reason::Budget`], ask again and the search resumes. [`Reason::Memory`] says that the capacity is too small
    /// for this search, and [`Reason::Unloaded`] that it met a state in which an SMV model is undefined.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The goal that it serves. There is none if the verdict is false.
    pub fn goal(&self) -> Option<usize> {
        self.goal
    }

    /// The action to take, as a place in [`Domain::actions`]. While the verdict is unknown it is only a guess.
    ///
    /// With a true verdict and no action, the goal [is met](Self::is_met), or the agent can only wait for the player.
    pub fn action(&self) -> Option<usize> {
        self.step.filter(|&step| step != WAIT).map(|step| step as usize)
    }

    /// Whether the goal asks nothing more of the agent.
    pub fn is_met(&self) -> bool {
        self.verdict == Verdict::True && self.step.is_none()
    }
}

/// A whole plan. It is empty unless its verdict is true.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    verdict: Verdict,
    plan: Option<&'a Plan<ViewedState, u32>>,
    world: &'a World,
}

impl<'a> Steps<'a> {
    /// As [`Choice::verdict`].
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The action of each step, as a place in [`Domain::actions`]. It is `None` where the agent can only wait.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = Option<usize>> + 'a {
        let steps = self.plan.map_or(&[][..], Plan::actions).iter().map(|&step| action_number(step));
        steps.map(|step| (step != WAIT).then_some(step as usize))
    }

    /// The sum of the actions' costs.
    pub fn cost(&self) -> u64 {
        self.plan.map_or(0, Plan::cost)
    }

    /// For a plan that goes on for ever, the step that follows the last.
    pub fn loop_from(&self) -> Option<usize> {
        self.plan?.loop_from()
    }

    /// What the plan expects a key to be after so many steps. It is unset past the end, and for a key that has no bearing
    /// on the goal.
    pub fn value(&self, steps: usize, key: usize) -> Value<'a> {
        let variables = &self.world.domain.0.definition.variables;
        self.number(steps, key).map_or(Value::Unset, |number| variables[key].value(number))
    }

    #[doc(hidden)]
    pub fn number(&self, steps: usize, key: usize) -> Option<i64> {
        number_in(self.world, self.plan?.states().get(steps)?, key)
    }
}

fn number_in(world: &World, state: &ViewedState, key: usize) -> Option<i64> {
    let variable = world.domain.0.definition.variables.get(key)?;
    let is_relevant = world.domain.0.views.get(state.view as usize).is_none_or(|view| view.cone.is_relevant[key]);
    is_relevant.then(|| variable.field.read(world.table.state(&state.key)))
}

/// One line of a policy.
#[allow(missing_docs, reason = "hidden, and plain")]
pub struct Reaction {
    /// The number of each key that bears on the goal.
    pub state: Vec<Option<i64>>,
    pub part: Goal,
    /// Of the goal's deadline, before the action.
    pub steps_left: u32,
    /// `None` is to wait.
    pub action: Option<usize>,
    pub then: Goal,
}

impl Planner {
    /// A planner with room for so many states. A search for a goal of a dozen steps stores a few hundred.
    ///
    /// # Errors
    /// If that much cannot be allocated, or a nested goal looks over 1,000 steps ahead.
    pub fn new(domain: &Domain, capacity: Capacity) -> Result<Self, SetupError> {
        let world = World::new(domain, capacity.states)?;
        let mut solver = Solver::new(world, capacity)?.with_guidance(Guidance::CheapestInAll);
        let definition = domain.definition();
        let mut goals = Vec::new();
        for goal in &definition.goals {
            goals.push(solver.goal(&for_solver(&goal.formula, definition.rules().is_some()))?);
        }
        let deadlines = definition.goals.iter().map(|goal| deadline_of(&goal.formula).unwrap_or(0)).collect();
        Ok(Self { solver, goals, deadlines, plan: Plan::with_capacity(64), has_leftovers: false })
    }

    /// The domain that it plans in.
    pub fn domain(&self) -> &Domain {
        &self.solver.system().domain
    }

    /// The next action for the most wanted goal that calls for one. Goals are passed over if their `when` is false, if
    /// they are out of reach, or if they are met. If that leaves none, the choice is for the first that is met.
    ///
    /// A goal whose verdict is unknown is not passed over.
    pub fn choose(&mut self, agent: &Agent, budget: &mut Budget) -> Choice {
        self.choose_among(&mut (0..self.goals.len()), agent, budget)
    }

    pub(crate) fn choose_among(
        &mut self,
        goals: &mut dyn Iterator<Item = usize>,
        agent: &Agent,
        budget: &mut Budget,
    ) -> Choice {
        let mut first_met = None;
        for goal in goals {
            let choice = self.pursue(goal, agent, budget);
            if choice.is_met() {
                first_met.get_or_insert(choice);
            } else if choice.verdict != Verdict::False {
                return choice;
            }
        }
        first_met.unwrap_or(Choice::NONE)
    }

    /// The next action for one goal. Its verdict is false if the goal's `when` is.
    pub fn pursue(&mut self, goal: usize, agent: &Agent, budget: &mut Budget) -> Choice {
        let mut choice = Choice::NONE;
        let verdict = self.ask(goal, agent, &mut |planner, part, state| {
            let decision = planner.solver.decide(part, &state, budget);
            choice.step = decision.action().map(action_number);
            let left = Progress { goal, part: decision.then(), steps_left: state.steps_left.saturating_sub(1) };
            choice.progress = match planner.deadlines[goal] {
                0 => Some(left).filter(|left| left.part != planner.goals[goal]),
                _ => choice.step.map(|_| Progress { part: planner.goals[goal], ..left }),
            };
            decision.verdict()
        });
        match verdict {
            Verdict::True => Choice { verdict, goal: Some(goal), ..choice },
            Verdict::False => Choice::NONE,
            // A guess may not be a step of any plan, so it is no progress.
            Verdict::Unknown(_) => Choice { verdict, goal: Some(goal), progress: agent.progress, ..choice },
        }
    }

    /// As [`pursue`](Self::pursue), but gives the whole plan. Where actions have several outcomes, that is one way for it
    /// to go. It allocates only for a plan of over 64 steps.
    pub fn plan(&mut self, goal: usize, agent: &Agent, budget: &mut Budget) -> Steps<'_> {
        let verdict = self
            .ask(goal, agent, &mut |planner, part, state| planner.solver.plan(part, &state, budget, &mut planner.plan));
        Steps { verdict, plan: Some(&self.plan).filter(|_| verdict == Verdict::True), world: self.solver.system() }
    }

    /// Whether a goal holds, which can take less work to learn than its cheapest plan.
    #[doc(hidden)]
    pub fn check(&mut self, goal: usize, agent: &Agent, budget: &mut Budget) -> Verdict {
        self.ask(goal, agent, &mut |planner, part, state| planner.solver.check(part, &state, budget))
    }

    /// An action for every state that can come about.
    #[doc(hidden)]
    pub fn policy(&mut self, goal: usize, agent: &Agent, budget: &mut Budget) -> (Verdict, Vec<Reaction>) {
        let mut policy = Policy::default();
        let verdict =
            self.ask(goal, agent, &mut |planner, part, state| planner.solver.policy(part, &state, budget, &mut policy));
        let world = self.solver.system();
        let reactions = policy.rules().iter().filter(|_| verdict == Verdict::True).map(|rule| Reaction {
            state: (0..agent.domain.keys().len()).map(|key| number_in(world, &rule.state, key)).collect(),
            part: rule.goal,
            steps_left: rule.state.steps_left,
            action: Some(action_number(rule.action)).filter(|&step| step != WAIT).map(|step| step as usize),
            then: rule.then,
        });
        (verdict, reactions.collect())
    }

    /// Forgets all that it has found. What it then answers, and the work that this takes, depend on the question alone.
    pub fn clear(&mut self) {
        self.solver.system_mut().clear();
        self.has_leftovers = false;
    }

    /// How many states it has listed the successors of, since it was made.
    pub fn expanded(&self) -> u64 {
        self.solver.expanded()
    }

    /// Whether the goal's `when` holds.
    pub(super) fn is_wanted(&self, goal: usize, agent: &Agent) -> bool {
        let loaded = &*self.domain().0;
        let condition = loaded.definition.goals[goal].when.and_then(|atom| loaded.moves.atoms.get(atom.index()));
        condition.is_none_or(|condition| condition.holds(&loaded.definition.variables, &agent.state))
    }

    /// Puts `question` about what is left of a goal. If that has become impossible, the goal starts again.
    pub(super) fn ask(&mut self, goal: usize, agent: &Agent, question: &mut Question<'_>) -> Verdict {
        let Some(&whole) = self.goals.get(goal).filter(|_| agent.domain == *self.domain()) else {
            return Verdict::Unknown(Reason::ForeignGoal);
        };
        if !self.is_wanted(goal, agent) {
            return Verdict::False;
        }
        let left = agent.progress.filter(|progress| progress.goal == goal);
        match left.map(|left| self.ask_with_room(left, agent, question)) {
            None | Some(Verdict::False) => {
                self.ask_with_room(Progress { goal, part: whole, steps_left: self.deadlines[goal] }, agent, question)
            }
            Some(verdict) => verdict,
        }
    }

    fn ask_with_room(&mut self, left: Progress, agent: &Agent, question: &mut Question<'_>) -> Verdict {
        const FULL: Verdict = Verdict::Unknown(Reason::Memory);
        let Progress { goal, part, steps_left } = left;
        let view = self.domain().0.goal_views[goal];
        loop {
            let state = self.solver.system_scratch().locate(view, steps_left, &agent.state);
            let verdict = state.map_or(FULL, |state| question(self, part, state));
            let verdict = match self.solver.system().trouble {
                Some(Trouble::TableIsFull) => FULL,
                // The labels of that state mean nothing, and the solver may have drawn conclusions from them.
                Some(Trouble::Undefined) => Verdict::Unknown(Reason::Unloaded),
                None => verdict,
            };
            match verdict {
                Verdict::True | Verdict::False => self.has_leftovers = true,
                Verdict::Unknown(Reason::Budget) => {}
                Verdict::Unknown(_) => {
                    let may_fit_alone = verdict == FULL && self.has_leftovers;
                    self.clear();
                    if may_fit_alone {
                        continue;
                    }
                }
            }
            return verdict;
        }
    }

    /// How many numbers [`Self::stage_after`] can give.
    #[doc(hidden)]
    pub fn stage_count(&self) -> u64 {
        1 + self.goals.len() as u64 * self.stages_per_goal()
    }

    /// A goal with a deadline has one for each number of steps that can be left, and any other one for each part.
    fn stages_per_goal(&self) -> u64 {
        self.deadlines.iter().fold(self.solver.part_count(), |most, &deadline| most.max(deadline)).into()
    }

    /// An agent's progress after a choice, as a number. It is 0 if there is none.
    pub(crate) fn stage_after(&self, choice: &Choice) -> u64 {
        choice.progress.map_or(0, |Progress { goal, part, steps_left }| {
            let own = if self.deadlines[goal] == 0 { self.solver.part_number(part) } else { steps_left };
            1 + goal as u64 * self.stages_per_goal() + u64::from(own)
        })
    }

    /// Gives an agent the progress that has this number.
    pub(crate) fn set_stage(&self, agent: &mut Agent, stage: u64) {
        agent.progress = stage.checked_sub(1).and_then(|number| {
            let goal = number.checked_div(self.stages_per_goal())? as usize;
            let own = (number % self.stages_per_goal()) as u32;
            Some(match self.deadlines.get(goal)? {
                0 => Progress { goal, part: self.solver.part_numbered(own)?, steps_left: 0 },
                _ => Progress { goal, part: self.goals[goal], steps_left: own },
            })
        });
    }
}

/// Asks the solver about a part of a goal in a state.
pub(super) type Question<'a> = dyn FnMut(&mut Planner, Goal, ViewedState) -> Verdict + 'a;

impl fmt::Debug for Planner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planner").field("stored", &self.solver.stored()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Steps<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Steps").field("verdict", &self.verdict).field("plan", &self.plan).finish_non_exhaustive()
    }
}
