//! All that the planner of one `PursueGoal` node can choose, as a reduced decision diagram (Bryant) over its keys.
//!
//! The game's own planner is asked about every value of those keys, at every stage that it can come to.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use foreknow_runtime::tree::inner::{ColdPlanner, MOST_STEPS, Planned, PlannerPlan, Pursuit};
use rustc_hash::FxHashMap;

/// The most questions that are put to the planner, and the most work for all of them. Either is some seconds.
const MOST_QUESTIONS: u64 = 1 << 18;
const MOST_WORK: u64 = 1 << 28;
/// The most branches of a diagram. Each is a step of the node's table.
const MOST_BRANCHES: usize = MOST_STEPS / 4;
/// How many diagrams are kept. Evolution and the studio compile one action file again and again.
const MOST_KEPT: usize = 16;

static KEPT: Mutex<VecDeque<(Subject, Listed)>> = Mutex::new(VecDeque::new());

/// The diagram, or why there is none.
type Listed = Result<Arc<Choices>, String>;

/// All that the choices depend on.
#[derive(PartialEq)]
struct Subject {
    planner: PlannerPlan,
    goals: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Decision {
    Choice(Planned),
    /// Each branch is for the values of the key from its own on, up to that of the next branch.
    Split {
        key: usize,
        branches: Vec<Branch>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    pub(super) from: i64,
    /// A place in [`Choices::decisions`].
    pub(super) decision: usize,
}

#[derive(Default)]
pub(super) struct Choices {
    /// Each after those that it leads to.
    pub(super) decisions: Vec<Decision>,
    /// By stage, the first decision.
    pub(super) roots: BTreeMap<u32, usize>,
    /// Values of the keys for which the search is given up, so that the node fails though there may be a plan.
    pub(super) given_up: Option<String>,
}

struct Lister<'a> {
    planner: ColdPlanner,
    pursuit: &'a Pursuit,
    /// Those that have more than one value, each with its least and its greatest.
    keys: Vec<(usize, i64, i64)>,
    choices: Choices,
    numbers: FxHashMap<Decision, usize>,
    /// Those that some choice leads to.
    stages: Vec<u32>,
    work: u64,
    branches: usize,
}

/// The choices of `pursuit`, or why they cannot be listed.
pub(super) fn of(planner: &PlannerPlan, pursuit: &Pursuit) -> Listed {
    let subject = Subject { planner: planner.clone(), goals: pursuit.goals.clone() };
    // The lock is held meanwhile, as any other thread is likely to want the same diagram.
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, listed)) = kept.iter().find(|(known, _)| *known == subject) {
        return listed.clone();
    }
    let listed = list(planner, pursuit).map(Arc::new);
    kept.truncate(MOST_KEPT - 1);
    kept.push_front((subject, listed.clone()));
    listed
}

/// Whether the search is given up for a new agent.
pub(super) fn gives_up_at_start(planner: &PlannerPlan, pursuit: &Pursuit) -> bool {
    ColdPlanner::new(planner).is_ok_and(|mut cold| cold.plan(pursuit, 0).0.is_none())
}

fn list(plan: &PlannerPlan, pursuit: &Pursuit) -> Result<Choices, String> {
    let mut keys = Vec::new();
    let mut valuations = 1_u64;
    for &(key, _) in &pursuit.inputs {
        let (least, most) = plan.domain.definition().variables[key as usize].bounds();
        valuations = valuations.saturating_mul(most.abs_diff(least) + 1);
        if least < most {
            keys.push((key as usize, least, most));
        }
    }
    let mut lister = Lister {
        planner: ColdPlanner::new(plan).map_err(|error| error.to_string())?,
        pursuit,
        keys,
        choices: Choices::default(),
        numbers: FxHashMap::default(),
        stages: vec![0],
        work: 0,
        branches: 0,
    };
    while let Some(&stage) = lister.stages.get(lister.choices.roots.len()) {
        if valuations.saturating_mul(lister.stages.len() as u64) > MOST_QUESTIONS {
            return Err(format!(
                "the facts and variables that bear on its goal have over {MOST_QUESTIONS} values together"
            ));
        }
        let root = lister.decision(stage, 0)?;
        lister.choices.roots.insert(stage, root);
    }
    Ok(lister.choices)
}

impl Lister<'_> {
    /// The decision on the keys from `level` on, for the values that the planner's agent has for those before.
    fn decision(&mut self, stage: u32, level: usize) -> Result<usize, String> {
        let Some(&(key, least, most)) = self.keys.get(level) else { return self.choice(stage) };
        let mut branches: Vec<Branch> = Vec::new();
        for value in least..=most {
            self.planner.agent.set_number(key, value);
            let decision = self.decision(stage, level + 1)?;
            if branches.last().is_none_or(|last| last.decision != decision) {
                branches.push(Branch { from: value, decision });
            }
        }
        match branches[..] {
            [only] => Ok(only.decision),
            _ => self.add(Decision::Split { key, branches }),
        }
    }

    fn choice(&mut self, stage: u32) -> Result<usize, String> {
        let (planned, work) = self.planner.plan(self.pursuit, stage);
        self.work += work;
        if self.work > MOST_WORK {
            return Err("planning for every value of its facts and variables takes too long".into());
        }
        if planned.is_none() && self.choices.given_up.is_none() {
            let agent = &self.planner.agent;
            let variables = &agent.domain().definition().variables;
            let values = self.keys.iter().map(|&(key, ..)| format!("{} = {}", variables[key].name, agent.get(key)));
            self.choices.given_up = Some(Vec::from_iter(values).join(", "));
        }
        let planned = planned.unwrap_or_default();
        if !self.stages.contains(&planned.next_stage) {
            self.stages.push(planned.next_stage);
        }
        self.add(Decision::Choice(planned))
    }

    fn add(&mut self, decision: Decision) -> Result<usize, String> {
        if let Some(&number) = self.numbers.get(&decision) {
            return Ok(number);
        }
        self.branches += if let Decision::Split { branches, .. } = &decision { branches.len() } else { 2 };
        if self.branches > MOST_BRANCHES {
            return Err(format!("its choices take over {MOST_BRANCHES} tests to tell apart"));
        }
        self.numbers.insert(decision.clone(), self.choices.decisions.len());
        self.choices.decisions.push(decision);
        Ok(self.choices.decisions.len() - 1)
    }
}
