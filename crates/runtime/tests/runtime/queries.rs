//! Ways to ask a solver, and what its answers must be, for the tests that drive one through a long history.

use std::collections::BTreeMap;

use foreknow_runtime::{Budget, Formula, Goal, Plan, Reason, Solver, System, Verdict};

use crate::model::{Model, Random, atom};
use crate::oracle::{distances, satisfying};

pub(crate) const NOT_YET: Verdict = Verdict::Unknown(Reason::Budget);

/// A system whose states and transitions are those of a model.
pub(crate) trait Modelled: System<State = usize, Action = u8> {
    fn model(&self) -> &Model;
}

impl Modelled for Model {
    fn model(&self) -> &Model {
        self
    }
}

/// Repeats `query` with small budgets until it has an answer.
pub(crate) fn in_slices(random: &mut Random, mut query: impl FnMut(&mut Budget) -> Verdict) -> Verdict {
    let largest = random.pick(&[2, 10, 100, 100_000]);
    let mut verdicts = (0..1_000_000).map(|_| query(&mut Budget::new(1 + random.below(largest) as u64)));
    verdicts.find(|&verdict| verdict != NOT_YET).expect("every slice makes progress")
}

/// The plan, which must be a path of the model, or `None` if the goal is false.
pub(crate) fn plan<S: Modelled>(
    solver: &mut Solver<S>,
    goal: Goal,
    state: usize,
    random: &mut Random,
) -> Option<Plan<usize, u8>> {
    let mut plan = Plan::default();
    let verdict = in_slices(random, |budget| solver.plan(goal, &state, budget, &mut plan));
    assert!(matches!(verdict, Verdict::True | Verdict::False), "{verdict:?}");
    for (pair, &action) in plan.states().windows(2).zip(plan.actions()) {
        let outcomes = solver.system().model().outcomes(pair[0], Some(action));
        assert!(outcomes.iter().any(|step| step.to == pair[1]), "{plan:?}");
    }
    (verdict == Verdict::True).then_some(plan)
}

/// The dearest play of a forcing goal's decisions, or `None` if the goal is false. It fails if a play can circle.
pub(crate) fn worst_cost<S: Modelled>(
    solver: &mut Solver<S>,
    goal: Goal,
    state: usize,
    random: &mut Random,
    played: &mut BTreeMap<(Goal, usize), Option<u64>>,
) -> Option<u64> {
    if let Some(&cost) = played.get(&(goal, state)) {
        return Some(cost.expect("no play comes back to where it was"));
    }
    played.insert((goal, state), None);
    if in_slices(random, |budget| solver.decide(goal, &state, budget).verdict()) == Verdict::False {
        return None;
    }
    let decision = solver.decide(goal, &state, &mut Budget::new(0));
    assert_eq!(decision.verdict(), Verdict::True);
    let mut worst = 0;
    if let Some(action) = decision.action() {
        for step in solver.system().model().outcomes(state, Some(action)) {
            let rest = worst_cost(solver, decision.then(), step.to, random, played).expect("every outcome is won");
            worst = worst.max(rest + u64::from(step.cost));
        }
    }
    played.insert((goal, state), Some(worst));
    Some(worst)
}

/// A formula, and what can be said of its plans.
#[derive(Clone)]
pub(crate) enum Question {
    /// `atom(1) U atom(0)`, whose plans have a least cost.
    Until {
        forced: bool,
    },
    Any(Formula),
}

/// What the full check says of a question in one world.
pub(crate) struct Truth {
    pub(crate) holds: Vec<bool>,
    pub(crate) costs: Option<Vec<Option<u64>>>,
    forced: bool,
}

impl Question {
    /// Both untils where the model allows, and formulas of any kind.
    pub(crate) fn some(model: &Model, random: &mut Random) -> Vec<Self> {
        let mut questions = Vec::from_iter((1..=3).map(|depth| Self::Any(model.random_formula(random, depth))));
        if model.paths == foreknow_runtime::Paths::Looping {
            questions.extend([false, false, true].map(|forced| Self::Until { forced }));
        }
        questions
    }

    pub(crate) fn formula(&self) -> Formula {
        match self {
            Self::Until { forced: false } => atom(1).eu(atom(0)),
            Self::Until { forced: true } => atom(1).force_until(atom(0)),
            Self::Any(formula) => formula.clone(),
        }
    }

    pub(crate) fn truth(&self, model: &Model) -> Truth {
        match *self {
            Self::Until { forced } => {
                let costs = distances(model, &atom(1), &atom(0), forced);
                Truth { holds: costs.iter().map(Option::is_some).collect(), costs: Some(costs), forced }
            }
            Self::Any(ref formula) => Truth { holds: satisfying(model, formula), costs: None, forced: false },
        }
    }
}

impl Truth {
    /// Asks in one of many ways, some of which leave a search unfinished, and compares. Costs count if `is_cheapest`.
    pub(crate) fn compare<S: Modelled>(
        &self,
        solver: &mut Solver<S>,
        goal: Goal,
        is_cheapest: bool,
        random: &mut Random,
        seed: u64,
    ) {
        let state = random.below(self.holds.len());
        let expected = Verdict::from(self.holds[state]);
        let mut short = Budget::new(random.below(60) as u64);
        match random.below(12) {
            0..4 => {
                assert!([expected, NOT_YET].contains(&solver.decide(goal, &state, &mut short).verdict()), "seed {seed}")
            }
            4 if seed.is_multiple_of(2) => {
                assert!([expected, NOT_YET].contains(&solver.check(goal, &state, &mut short)), "seed {seed}")
            }
            5 if seed.is_multiple_of(2) => {
                assert_eq!(in_slices(random, |budget| solver.check(goal, &state, budget)), expected, "seed {seed}")
            }
            6 if seed.is_multiple_of(3) => solver.cancel(),
            _ => {
                let cost = if self.forced {
                    worst_cost(solver, goal, state, random, &mut BTreeMap::new())
                } else {
                    let plan = plan(solver, goal, state, random);
                    let circles = plan.as_ref().is_some_and(|plan| plan.loop_from().is_some());
                    assert!(self.costs.is_none() || !circles, "seed {seed}");
                    plan.map(|plan| plan.cost())
                };
                assert_eq!(cost.is_some(), self.holds[state], "seed {seed}");
                if let Some(costs) = self.costs.as_ref().filter(|_| is_cheapest) {
                    assert_eq!(cost, costs[state], "seed {seed}");
                }
            }
        }
    }
}

/// Gives every world the same estimates, which are too high in none of them and mostly not consistent.
pub(crate) fn guide(worlds: &mut [Model], random: &mut Random) {
    for index in 0..3 {
        let reach = |world| distances(world, &Formula::constant(true), &atom(index as u32), false);
        let all = Vec::from_iter(worlds.iter().map(reach));
        for state in 0..worlds[0].size() {
            let least = all.iter().filter_map(|costs| costs[state]).min().unwrap_or(40).min(u32::MAX.into());
            let some = random.below(least as usize + 1) as u64;
            let estimate = random.pick(&[0, some, least, least]) as u32;
            for world in worlds.iter_mut() {
                world.estimates[state][index] = estimate;
            }
        }
    }
}
