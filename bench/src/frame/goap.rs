//! Whole plans from an empty cache, against the `dogoap` crate, in action files of 18 to 200 actions.

use std::time::Instant;

use dogoap::prelude::{Action, Compare, Datum, Effect, Goal, LocalState, Mutator, make_plan};
use foreknow_model::Model;
use foreknow_runtime::planning::inner::Variable;
use foreknow_runtime::planning::{Agent, Domain, Planner};
use foreknow_runtime::{Budget, Capacity, Verdict};

use super::strips::{self, Condition, Problem, Solution};
use super::village::{self, Random};
use crate::figures::Figures;
use crate::timing::race;
use crate::{Outcome, or_briefly};

const SOLDIER: &str = include_str!("../../../examples/soldier/soldier.toml");
const VILLAGE_ACTIONS: [usize; 4] = [20, 50, 100, 200];
const STEPS: std::ops::RangeInclusive<usize> = 4..=12;
/// The peer cannot be interrupted, so it gets only what Dijkstra's algorithm solves within so many expansions.
const MOST_EXPANDED: usize = 4_000;
/// How many goals and starts are drawn in the search for a plan of each length.
const DRAWS: usize = 300;
/// About how long the peer may take over all the rounds of one domain.
const PEER_SECONDS: f64 = 1.0;

struct Query {
    goal: usize,
    agent: Agent,
    peer: PeerQuery,
    /// Of the cheapest plan.
    steps: usize,
    cost: u64,
}

/// All that the peer is given. It is built before the clock starts.
struct PeerQuery {
    start: LocalState,
    actions: Vec<Action>,
    goal: Goal,
}

pub(super) fn run(figures: &mut Figures) -> Outcome {
    let mut least = compare("soldier", SOLDIER.into(), figures)?;
    for actions in VILLAGE_ACTIONS {
        least = least.min(compare(&format!("village_{actions}"), village::action_file(actions), figures)?);
    }
    figures.add("least_speedup_over_dogoap", least);
    Ok(())
}

/// Returns how many times as long the peer takes.
fn compare(name: &str, action_file: String, figures: &mut Figures) -> Outcome<f64> {
    let model = Model::parse(&format!("{name}.toml"), action_file)?;
    let domain = Domain::from_bytes(&model.bake()?)?;
    let mut planner = Planner::new(&domain, Capacity::states(10_000))?;
    let queries = draw_queries(&domain)?;
    let longest = queries.iter().map(|query| query.steps).max().ok_or("no plan has a fitting length")?;

    let mut with_planner = || {
        queries.iter().all(|query| {
            planner.clear();
            let plan = planner.plan(query.goal, &query.agent, &mut Budget::unlimited());
            plan.verdict() == Verdict::True && plan.cost() == query.cost
        })
    };
    let mut with_peer = || queries.iter().all(|query| query.peer.cost() == Some(query.cost));
    let start = Instant::now();
    with_peer();
    let rounds = (PEER_SECONDS / start.elapsed().as_secs_f64()).clamp(3.0, 101.0) as usize;
    let [ours, peer] = race(rounds, [&mut with_planner, &mut with_peer])?;

    let plans = queries.len() as f64;
    figures.add(format!("{name}_plans"), plans);
    figures.add(format!("{name}_longest_plan"), longest as f64);
    figures.add(format!("{name}_plan_us"), ours * 1e6 / plans);
    figures.add(format!("{name}_dogoap_us"), peer * 1e6 / plans);
    figures.add(format!("{name}_speedup_over_dogoap"), peer / ours);
    Ok(peer / ours)
}

/// Random goals and starts: the first that is drawn for each length of plan. Neither contender has a say in them.
fn draw_queries(domain: &Domain) -> Outcome<Vec<Query>> {
    let problems: Vec<_> = (0..domain.goals().len()).map(|goal| Problem::new(domain, goal)).collect::<Outcome<_>>()?;
    let random = &mut Random(1);
    let mut queries: Vec<Query> = Vec::new();
    for _ in 0..or_briefly(DRAWS, 100) {
        let goal = random.below(problems.len());
        let start = Vec::from_iter(domain.definition().variables.iter().map(|variable| draw_value(variable, random)));
        let solution = problems[goal].solve(&start, or_briefly(MOST_EXPANDED, 500));
        let Some(Solution { steps, cost }) = solution else { continue };
        if !STEPS.contains(&steps) || queries.iter().any(|query| query.steps == steps) {
            continue;
        }
        let mut agent = domain.agent();
        for (key, &number) in start.iter().enumerate() {
            agent.set_number(key, number);
        }
        queries.push(Query { goal, agent, peer: PeerQuery::new(&problems[goal], &start), steps, cost });
    }
    Ok(queries)
}

/// One flag in eight is set.
fn draw_value(variable: &Variable, random: &mut Random) -> i64 {
    let (_, most) = variable.bounds();
    if variable.is_bool { (random.below(8) == 0).into() } else { random.below(most as usize + 1) as i64 }
}

impl PeerQuery {
    fn new(problem: &Problem, start: &[i64]) -> Self {
        let name = |key: usize| problem.variables[key].name.clone();
        let datum = |key: usize, number: i64| match &problem.variables[key] {
            variable if variable.is_bool => Datum::Bool(number != 0),
            variable if variable.members.is_empty() => Datum::I64(number),
            _ => Datum::Enum(number as usize),
        };
        let comparison = |&condition: &Condition| match condition {
            Condition::Is(key, number) => (name(key), Compare::Equals(datum(key, number))),
            Condition::AtLeast(key, number) => (name(key), Compare::GreaterThanEquals(datum(key, number))),
        };
        let mutator = |&effect: &strips::Effect| match effect {
            strips::Effect::Set(key, number) => Mutator::Set(name(key), datum(key, number)),
            strips::Effect::Subtract(key, number) => Mutator::Decrement(name(key), datum(key, number)),
        };
        let action = |action: &strips::Action| {
            let mutators = action.effects.iter().map(mutator).collect();
            let effect = Effect { mutators, cost: action.cost as usize, ..Effect::new(&action.name) };
            let preconditions = action.conditions.iter().map(comparison).collect();
            Action { key: action.name.clone(), preconditions, effects: vec![effect] }
        };
        Self {
            start: LocalState { data: problem.keys.iter().map(|&key| (name(key), datum(key, start[key]))).collect() },
            actions: problem.actions.iter().map(action).collect(),
            goal: Goal { requirements: problem.goal.iter().map(comparison).collect() },
        }
    }

    fn cost(&self) -> Option<u64> {
        let (_, cost) = make_plan(&self.start, &self.actions, &self.goal)?;
        Some(cost as u64)
    }
}
