//! Asks the runtime's planner within the limits of a run. One that fills up is replaced by a larger one.

use foreknow_runtime::planning::inner::Reaction;
use foreknow_runtime::planning::{Agent, Choice, Domain, Planner};
use foreknow_runtime::{Budget, Capacity, Reason, Verdict};

use crate::meter::Meter;
use crate::{Limit, Progress};

/// The work between two looks at the clock.
const SLICE: u64 = 1 << 18;
/// The work that goes into an explanation. What it asks has mostly been found by then.
const EXPLAINING: u64 = 2_000_000;
const FIRST_STATES: usize = 1 << 12;
/// Each planner is this much larger than the last, so the work that is done again is a small part of the whole.
const GROWTH: usize = 8;
const TRANSITIONS_PER_STATE: usize = 16;
/// An upper estimate of a planner's memory for each state and its transitions, beside the packed state.
const STATE_BYTES: usize = 768;

pub(super) struct Search<'a> {
    domain: &'a Domain,
    meter: &'a Meter<'a>,
    planner: Option<Planner>,
    states: usize,
    work_left: u64,
}

/// A plan, in terms of the keys that bear on its goal.
#[derive(Default)]
pub(super) struct Path {
    /// `None` is to wait.
    pub(super) actions: Vec<Option<usize>>,
    /// For each step, the value of each such key after it.
    pub(super) values: Vec<Vec<Option<i64>>>,
    pub(super) loop_from: Option<usize>,
    pub(super) cost: u64,
}

impl<'a> Search<'a> {
    /// All its questions together may take `budget` units.
    pub(super) fn new(domain: &'a Domain, meter: &'a Meter<'a>, budget: Option<u64>) -> Self {
        Self { domain, meter, planner: None, states: FIRST_STATES, work_left: budget.unwrap_or(u64::MAX) }
    }

    fn state_bytes(&self) -> usize {
        STATE_BYTES + 16 * self.domain.definition().words()
    }

    fn planner(&mut self) -> Result<&mut Planner, Limit> {
        let planner = match self.planner.take() {
            Some(planner) => planner,
            None => {
                let capacity = Capacity::states(self.states).transitions(self.states * TRANSITIONS_PER_STATE);
                Planner::new(self.domain, capacity).map_err(|_| Limit::Memory)?
            }
        };
        Ok(self.planner.insert(planner))
    }

    fn grow(&mut self) -> Result<(), Limit> {
        let allowed = self.meter.options.megabytes.saturating_mul(1 << 20) / 16 * 15 / self.state_bytes() as u64;
        let states = (self.states * GROWTH).min(allowed as usize);
        if states < self.states + self.states / 4 {
            return Err(Limit::Memory);
        }
        self.states = states;
        self.planner = None;
        Ok(())
    }

    /// Repeats `question` with fresh slices of the budget until it has an answer.
    fn settle(&mut self, question: &mut dyn FnMut(&mut Planner, &mut Budget) -> Verdict) -> Result<bool, Limit> {
        loop {
            let mut budget = Budget::new(self.work_left.min(SLICE));
            let verdict = question(self.planner()?, &mut budget);
            // An answer that was known takes no work, and there may be ever so many questions.
            self.work_left = self.work_left.saturating_sub(budget.spent().max(1));
            match verdict {
                Verdict::Unknown(Reason::Budget) if self.work_left == 0 => return Err(Limit::Budget),
                Verdict::Unknown(Reason::Budget) => {}
                Verdict::Unknown(_) => self.grow()?,
                // The caller would go on for ever if it had no end of questions.
                _ if self.work_left == 0 && budget.spent() == 0 => return Err(Limit::Budget),
                _ => return self.meter.allow(0).map(|()| verdict == Verdict::True),
            }
            let bytes = (self.states * self.state_bytes()) as u64;
            self.meter.record(Progress { states: self.expanded(), bytes, exploring: true, ..Progress::default() })?;
        }
    }

    pub(super) fn expanded(&self) -> u64 {
        self.planner.as_ref().map_or(0, Planner::expanded)
    }

    pub(super) fn holds(&mut self, goal: usize, agent: &Agent) -> Result<bool, Limit> {
        self.settle(&mut |planner, budget| planner.check(goal, agent, budget))
    }

    pub(super) fn choose(&mut self, agent: &Agent) -> Result<Choice, Limit> {
        self.choice(&mut |planner, budget| planner.choose(agent, budget))
    }

    pub(super) fn pursue(&mut self, goal: usize, agent: &Agent) -> Result<Choice, Limit> {
        self.choice(&mut |planner, budget| planner.pursue(goal, agent, budget))
    }

    fn choice(&mut self, question: &mut dyn FnMut(&mut Planner, &mut Budget) -> Choice) -> Result<Choice, Limit> {
        let mut choice = None;
        self.settle(&mut |planner, budget| choice.insert(question(planner, budget)).verdict())?;
        choice.ok_or(Limit::Budget)
    }

    /// The most promising action so far.
    pub(super) fn guess(&mut self, goal: usize, agent: &Agent) -> Option<usize> {
        self.planner.as_mut()?.pursue(goal, agent, &mut Budget::new(0)).action()
    }

    /// `None` if the goal is out of reach.
    pub(super) fn path(&mut self, goal: usize, agent: &Agent) -> Result<Option<Path>, Limit> {
        let keys = self.domain.keys().len();
        let mut path = Path::default();
        let holds = self.settle(&mut |planner, budget| {
            let steps = planner.plan(goal, agent, budget);
            let count = steps.actions().len();
            // The last step of a lasso leads back to the start of the loop.
            let after = (1..=count).map(|step| steps.loop_from().filter(|_| step == count).unwrap_or(step));
            path = Path {
                actions: steps.actions().collect(),
                values: after.map(|step| (0..keys).map(|key| steps.number(step, key)).collect()).collect(),
                loop_from: steps.loop_from(),
                cost: steps.cost(),
            };
            steps.verdict()
        })?;
        Ok(holds.then_some(path))
    }

    pub(super) fn policy(&mut self, goal: usize, agent: &Agent) -> Result<Vec<Reaction>, Limit> {
        let mut reactions = Vec::new();
        self.settle(&mut |planner, budget| {
            let (verdict, found) = planner.policy(goal, agent, budget);
            reactions = found;
            verdict
        })?;
        Ok(reactions)
    }

    /// Why the planner does what it does for a goal, or for all the goals.
    pub(super) fn explain(&mut self, goal: Option<usize>, agent: &Agent) -> Option<String> {
        let planner = self.planner().ok()?;
        let budget = &mut Budget::new(EXPLAINING);
        Some(match goal {
            Some(goal) => planner.explain_goal(goal, agent, budget),
            None => planner.explain(agent, budget),
        })
    }
}
