//! The planning step of a `PursueGoal` node, and the planners that it needs.
//!
//! Each search starts from an empty cache and has a fixed budget. So the choice follows from the agent's entries alone,
//! which is what snapshots, recordings and proofs rely on. Choices are remembered, but that only saves making them again.

use alloc::vec;
use alloc::vec::Vec;

use super::{Key, Program, TreePlan};
use crate::baked::file::{Reader, Writer};
use crate::planning::{Agent, Domain, Planner};
use crate::{Budget, Capacity, LoadError, SetupError, Verdict, splitmix};

/// The largest budget of one search. A planner's memory grows with it.
pub const MOST_BUDGET: u32 = 4_000_000;
/// How many choices are remembered for all agents, beside each agent's latest.
const SHARED_CHOICES: usize = 1024;

/// What the entry of a choice holds: one of these, or [`FIRST_ACTION`] plus the place of a child.
pub const NO_PLAN: u32 = 0;
pub const GOAL_MET: u32 = 1;
pub const WAITING: u32 = 2;
pub const FIRST_ACTION: u32 = 3;

/// An action file, and the work that one search in it may take.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannerPlan {
    pub domain: Domain,
    pub budget: u32,
}

/// What one [`Plan`](super::Action::Plan) step reads and writes.
#[derive(Clone, Debug, PartialEq)]
pub struct Pursuit {
    /// A place in [`TreePlan::planners`].
    pub planner: u32,
    /// The most wanted first.
    pub goals: Vec<u32>,
    /// Each of the domain's keys that bears on those goals, with its entry.
    pub inputs: Vec<(u32, Key)>,
    /// The action of each child, in order.
    pub actions: Vec<u32>,
    pub choice: Key,
    /// Only if a goal has several parts.
    pub stages: Option<Stages>,
}

/// The entries that say how far an agent has got with its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stages {
    pub present: Key,
    /// Once the chosen action has succeeded.
    pub next: Key,
}

/// What a planning step writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Planned {
    pub choice: u32,
    pub next_stage: u32,
}

/// A planner, and an agent to hold what it is asked about.
#[derive(Debug)]
pub struct ColdPlanner {
    planner: Planner,
    pub agent: Agent,
    budget: u32,
}

impl ColdPlanner {
    pub fn new(plan: &PlannerPlan) -> Result<Self, SetupError> {
        // Storing a state takes several units, and a transition two or more.
        let budget = plan.budget as usize;
        let planner = Planner::new(&plan.domain, Capacity::states(budget / 4 + 64).transitions(budget / 2 + 256))?;
        Ok(Self { planner, agent: plan.domain.agent(), budget: plan.budget })
    }

    pub fn stage_count(&self) -> u64 {
        self.planner.stage_count()
    }

    /// The choice for [`Self::agent`] at `stage`, which is `None` if the search is given up, and the work that it took.
    pub fn plan(&mut self, pursuit: &Pursuit, stage: u32) -> (Option<Planned>, u64) {
        let Self { planner, agent, .. } = self;
        let mut budget = Budget::new(self.budget.into());
        planner.clear();
        planner.set_stage(agent, stage.into());
        let chosen = planner.choose_among(&mut pursuit.goals.iter().map(|&goal| goal as usize), agent, &mut budget);
        let choice = match (chosen.verdict(), chosen.action()) {
            (Verdict::Unknown(_), _) => return (None, budget.spent()),
            (Verdict::False, _) => NO_PLAN,
            (Verdict::True, None) if chosen.is_met() => GOAL_MET,
            (Verdict::True, None) => WAITING,
            (Verdict::True, Some(action)) => {
                pursuit.actions.binary_search(&(action as u32)).map_or(NO_PLAN, |child| FIRST_ACTION + child as u32)
            }
        };
        let goes_on = choice >= WAITING && pursuit.stages.is_some();
        let next_stage = if goes_on { planner.stage_after(&chosen) as u32 } else { 0 };
        (Some(Planned { choice, next_stage }), budget.spent())
    }
}

/// The choices of one pursuit: [`SHARED_CHOICES`] by hash, and then each agent's latest.
#[derive(Debug)]
struct Memo {
    /// For each choice: its stage plus one, or 0 if it is empty, and then its packed inputs.
    questions: Vec<u64>,
    answers: Vec<Planned>,
    /// The question in hand.
    question: Vec<u64>,
}

impl Memo {
    fn get(&self, slot: usize) -> Option<Planned> {
        let width = self.question.len();
        self.answers.get(slot).copied().filter(|_| self.questions[slot * width..][..width] == self.question)
    }

    fn put(&mut self, slot: usize, answer: Planned) {
        let width = self.question.len();
        if let Some(known) = self.answers.get_mut(slot) {
            *known = answer;
            self.questions[slot * width..][..width].copy_from_slice(&self.question);
        }
    }
}

/// All that the agents of one tree need to plan. It is empty for a tree with no `PursueGoal` node.
#[derive(Debug, Default)]
pub(super) struct Planners {
    /// `None` if there was no memory for one. It then finds no plan.
    planners: Vec<Option<ColdPlanner>>,
    memos: Vec<Memo>,
}

impl Planners {
    pub(super) fn new(plan: &TreePlan, agents: usize) -> Self {
        let memo = |pursuit: &Pursuit| {
            let words = plan.planners[pursuit.planner as usize].domain.definition().words();
            Memo { questions: Vec::new(), answers: Vec::new(), question: vec![0; 1 + words] }
        };
        let planners = plan.planners.iter().map(|each| ColdPlanner::new(each).ok()).collect();
        let mut new = Self { planners, memos: plan.pursuits.iter().map(memo).collect() };
        new.make_room(agents);
        new
    }

    pub(super) fn make_room(&mut self, agents: usize) {
        for memo in &mut self.memos {
            memo.answers.resize(SHARED_CHOICES + agents, Planned::default());
            memo.questions.resize(memo.answers.len() * memo.question.len(), 0);
        }
    }

    /// Takes the planning step with this number, for the agent whose memory is `words`.
    #[inline(never)]
    pub(super) fn plan(&mut self, program: &Program, number: usize, agent: usize, words: &mut [u64]) {
        let pursuit = &program.plan.pursuits[number];
        let field = |key: Key| program.cells[key.index()].code;
        let stage = pursuit.stages.map_or(0, |stages| field(stages.present).get(words));
        let mut planned = Planned::default();
        if let Some(cold) = &mut self.planners[pursuit.planner as usize] {
            let variables = &program.plan.planners[pursuit.planner as usize].domain.definition().variables;
            let memo = &mut self.memos[number];
            let (head, packed) = memo.question.split_at_mut(1);
            head[0] = u64::from(stage) + 1;
            packed.fill(0);
            for &(variable, entry) in &pursuit.inputs {
                // An entry and its variable both hold the distance from their least value.
                let place = &variables[variable as usize].field;
                packed[place.word as usize] |= (u64::from(field(entry).get(words)) & place.mask) << place.shift;
            }
            let own = SHARED_CHOICES + agent;
            planned = memo.get(own).unwrap_or_else(|| {
                let shared = splitmix::of_words(0, &memo.question) as usize % SHARED_CHOICES;
                let answer = memo.get(shared).unwrap_or_else(|| {
                    cold.agent.set_words(&memo.question[1..]);
                    cold.plan(pursuit, stage).0.unwrap_or_default()
                });
                memo.put(shared, answer);
                memo.put(own, answer);
                answer
            });
        }
        field(pursuit.choice).set(words, planned.choice);
        if let Some(stages) = pursuit.stages {
            field(stages.next).set(words, planned.next_stage);
        }
    }
}

impl TreePlan {
    pub(super) fn has_sound_pursuits(&self) -> bool {
        let is_counted = |key: &Key| self.entries.get(key.index()).is_some_and(|entry| entry.domain.count().is_some());
        let is_sound = |pursuit: &Pursuit| {
            let Some(planner) = self.planners.get(pursuit.planner as usize) else { return false };
            let definition = planner.domain.definition();
            pursuit.goals.iter().all(|&goal| (goal as usize) < definition.goals.len())
                && pursuit
                    .inputs
                    .iter()
                    .all(|(key, entry)| (*key as usize) < definition.variables.len() && is_counted(entry))
                && is_counted(&pursuit.choice)
                && pursuit.stages.is_none_or(|stages| is_counted(&stages.present) && is_counted(&stages.next))
        };
        let is_usable =
            |planner: &PlannerPlan| planner.budget <= MOST_BUDGET && planner.domain.definition().rules().is_some();
        self.planners.iter().all(is_usable) && self.pursuits.iter().all(is_sound)
    }

    pub(super) fn write_pursuits(&self, writer: &mut Writer) {
        writer.list(&self.planners, |writer, planner| {
            planner.domain.write(writer);
            writer.word(planner.budget);
        });
        writer.list(&self.pursuits, |writer, pursuit| {
            writer.words(&[pursuit.planner, pursuit.choice.index]);
            writer.list(&pursuit.goals, |writer, &goal| writer.word(goal));
            writer.list(&pursuit.inputs, |writer, &(key, entry)| writer.words(&[key, entry.index]));
            writer.list(&pursuit.actions, |writer, &action| writer.word(action));
            writer.list(pursuit.stages.as_slice(), |writer, stages| {
                writer.words(&[stages.present.index, stages.next.index])
            });
        });
    }

    pub(super) fn read_pursuits(&mut self, reader: &mut Reader<'_>) -> Result<(), LoadError> {
        let entry = |reader: &mut Reader<'_>| reader.word().map(Key::numbered);
        self.planners =
            reader.list(|reader| Ok(PlannerPlan { domain: Domain::read(reader)?, budget: reader.word()? }))?;
        self.pursuits = reader.list(|reader| {
            Ok(Pursuit {
                planner: reader.word()?,
                choice: entry(reader)?,
                goals: reader.list(Reader::word)?,
                inputs: reader.list(|reader| Ok((reader.word()?, entry(reader)?)))?,
                actions: reader.list(Reader::word)?,
                stages: reader.list(|reader| Ok(Stages { present: entry(reader)?, next: entry(reader)? }))?.pop(),
            })
        })?;
        Ok(())
    }
}
