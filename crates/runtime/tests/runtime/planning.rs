//! The planner on random action files, against Dijkstra's algorithm on their unpacked states.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use foreknow_runtime::planning::inner::{
    ActionRules, Assignment, Definition, Dynamics, GoalDefinition, Outcome, Rule, Term, Variable,
};
use foreknow_runtime::planning::{Action, Agent, Domain, Planner};
use foreknow_runtime::successor_code::Field;
use foreknow_runtime::{Atom, Budget, Capacity, Formula, Operation, Reason, Verdict};

use crate::baked::forged;
use crate::model::Random;

const SOLDIER: &[u8] = include_bytes!("fixtures/soldier.v1.fkb");
/// It holds every state of a random file, as each of its goals sees it.
const AMPLE: Capacity = Capacity::states(4096).transitions(200_000);
const GOALS: usize = 3;

/// The number of each variable.
type State = Vec<i64>;

/// `E [hold U target]`, over the file's atoms. A goal is some of these, each nested in the target of the one before.
#[derive(Clone, Copy)]
struct Leg {
    hold: Option<usize>,
    target: usize,
}

struct Step {
    /// `None` is to wait.
    action: Option<usize>,
    cost: u64,
    next: State,
}

#[derive(Default)]
struct ActionFile {
    variables: Vec<Variable>,
    rules: ActionRules,
    goals: Vec<Vec<Leg>>,
}

fn apply<const N: usize>(operation: Operation, operands: [Term; N]) -> Term {
    Term::Apply(operation, operands.into())
}

fn value(term: &Term, state: &State) -> i64 {
    term.value(&|variable| state[variable as usize])
}

fn action(number: usize) -> Action {
    Action::new(format!("action{number}"), Vec::new())
}

impl ActionFile {
    fn random(random: &mut Random, legs: usize) -> Self {
        let mut file = Self::default();
        // From bit 61 the fields run on into a second word.
        let mut bits = random.pick(&[0, 61]);
        for _ in 0..3 + random.below(4) {
            file.add_variable(random, &mut bits);
        }
        for _ in 0..4 + random.below(12) {
            file.rules.actions.push(file.rule(random));
        }
        for number in 0..random.pick(&[0, 0, 1, 2]) {
            file.rules.player_moves.push((action(number), file.rule(random)));
        }
        for _ in 0..GOALS {
            let goal = (0..legs).map(|_| file.add_leg(random)).collect();
            file.goals.push(goal);
        }
        file
    }

    /// A bool, a list of three names, or an integer from -1 to 2.
    fn add_variable(&mut self, random: &mut Random, bits: &mut usize) {
        let (least, most) = random.pick(&[(0, 1), (0, 1), (0, 1), (0, 2), (-1, 2)]);
        let names: &[&str] = if (least, most) == (0, 2) { &["hall", "yard", "cellar"] } else { &[] };
        self.variables.push(Variable {
            name: format!("variable{}", self.variables.len()),
            field: Field::after(bits, (most - least) as u64, least),
            is_bool: most == 1,
            ranges: vec![(least, most)],
            members: names.iter().map(|name| name.to_string()).zip(0..).collect(),
            initial: 0,
        });
    }

    fn add_leg(&mut self, random: &mut Random) -> Leg {
        let target = self.rules.atoms.len();
        let conditions = 1 + random.below(3);
        self.rules.atoms.push(self.conjunction(random, conditions));
        self.rules.atoms.push(apply(Operation::Not, [self.conjunction(random, 2)]));
        Leg { hold: random.pick(&[None, Some(target + 1)]), target }
    }

    fn number(&self, random: &mut Random, variable: usize) -> i64 {
        let (least, most) = self.variables[variable].bounds();
        least + random.below((most - least + 1) as usize) as i64
    }

    fn any_variable(&self, random: &mut Random) -> Term {
        Term::Variable(random.below(self.variables.len()) as u32)
    }

    fn condition(&self, random: &mut Random) -> Term {
        let variable = random.below(self.variables.len());
        let read = Term::Variable(variable as u32);
        let constant = Term::Constant(self.number(random, variable));
        let comparison = random.pick(&[Operation::Equal, Operation::Equal, Operation::Unequal, Operation::AtMost]);
        match random.below(12) {
            0 => apply(Operation::Or, [self.condition(random), self.conjunction(random, 2)]),
            1 => apply(Operation::Not, [self.conjunction(random, 2)]),
            2 => apply(comparison, [read, self.any_variable(random)]),
            _ if !self.variables[variable].is_bool => apply(comparison, [read, constant]),
            3..=5 => apply(Operation::Not, [read]),
            _ => read,
        }
    }

    fn conjunction(&self, random: &mut Random, conditions: usize) -> Term {
        Term::Apply(Operation::And, (0..conditions).map(|_| self.condition(random)).collect())
    }

    fn assignments(&self, random: &mut Random) -> Vec<Assignment> {
        let variables = BTreeSet::from_iter((0..1 + random.below(2)).map(|_| random.below(self.variables.len())));
        let assignment = |variable: usize| {
            let (least, most) = self.variables[variable].bounds();
            let clamped = |term| {
                apply(Operation::Max, [apply(Operation::Min, [term, Term::Constant(most)]), Term::Constant(least)])
            };
            let change = Term::Constant(random.pick(&[-1, 1]));
            let value = match random.below(6) {
                0 => clamped(self.any_variable(random)),
                1 | 2 => clamped(apply(Operation::Add, [Term::Variable(variable as u32), change])),
                _ => Term::Constant(self.number(random, variable)),
            };
            Assignment { variable: variable as u32, value }
        };
        variables.into_iter().map(assignment).collect()
    }

    fn rule(&self, random: &mut Random) -> Rule {
        let mut least_cost = 1 + random.below(6) as u32;
        let mut cost = Term::Constant(least_cost.into());
        if random.below(4) == 0 {
            let varying = apply(Operation::Multiply, [self.any_variable(random), Term::Constant(3)]);
            cost = apply(Operation::Add, [cost, varying]);
            least_cost = random.pick(&[1, least_cost]);
        }
        let mut outcomes = Vec::new();
        for _ in 0..random.pick(&[0, 0, 0, 1, 2]) {
            outcomes.push(Outcome { when: self.condition(random), set: self.assignments(random) });
        }
        let conditions = random.below(3);
        Rule { when: self.conjunction(random, conditions), cost, least_cost, set: self.assignments(random), outcomes }
    }

    fn domain(&self) -> Domain {
        let goal = |(number, legs): (usize, &Vec<Leg>)| GoalDefinition {
            name: format!("goal{number}"),
            when: None,
            formula: formula(legs),
        };
        let definition = Definition {
            variables: self.variables.clone(),
            actions: (0..self.rules.actions.len()).map(action).collect(),
            goals: self.goals.iter().enumerate().map(goal).collect(),
            dynamics: Dynamics::Rules(self.rules.clone()),
        };
        Domain::new(definition).unwrap()
    }

    /// A goal and a start. The agent is put there.
    fn question(&self, random: &mut Random, agent: &mut Agent) -> (usize, State) {
        let start = Vec::from_iter((0..self.variables.len()).map(|variable| self.number(random, variable)));
        for (key, &number) in start.iter().enumerate() {
            agent.set_number(key, number);
        }
        (random.below(GOALS), start)
    }

    fn steps(&self, state: &State) -> Vec<Step> {
        let mut own_steps = Vec::new();
        for (action, rule) in self.rules.actions.iter().enumerate() {
            let cost = value(&rule.cost, state).max(rule.least_cost.into()) as u64;
            own_steps.extend(results(rule, state).into_iter().map(|next| Step { action: Some(action), cost, next }));
        }
        if own_steps.is_empty() || !self.rules.player_moves.is_empty() {
            own_steps.push(Step { action: None, cost: 1, next: state.clone() });
        }
        let mut steps = Vec::new();
        for step in own_steps {
            for (_, rule) in &self.rules.player_moves {
                steps.extend(results(rule, &step.next).into_iter().map(|next| Step { next, ..step }));
            }
            steps.push(step);
        }
        steps
    }

    /// Dijkstra's algorithm, over pairs of a state and the number of legs that are done.
    fn least_cost(&self, goal: usize, start: &State) -> Option<u64> {
        let mut queue = BinaryHeap::from([Reverse((0, 0, start.clone()))]);
        let mut settled = BTreeSet::new();
        while let Some(Reverse((cost, done, state))) = queue.pop() {
            let Some(leg) = self.goals[goal].get(done) else { return Some(cost) };
            if !settled.insert((done, state.clone())) {
                continue;
            }
            let holds = |atom: usize| value(&self.rules.atoms[atom], &state) != 0;
            if holds(leg.target) {
                queue.push(Reverse((cost, done + 1, state.clone())));
            }
            if leg.hold.is_none_or(holds) {
                queue.extend(self.steps(&state).into_iter().map(|step| Reverse((cost + step.cost, done, step.next))));
            }
        }
        None
    }
}

fn formula(legs: &[Leg]) -> Formula {
    let atom = |number: usize| Formula::atom(Atom::new(number as u32));
    let mut target = atom(legs[0].target);
    if legs.len() > 1 {
        target = target.and(formula(&legs[1..]));
    }
    match legs[0].hold {
        Some(hold) => atom(hold).eu(target),
        None => target.ef(),
    }
}

/// Each state that a rule can lead to.
fn results(rule: &Rule, state: &State) -> Vec<State> {
    if value(&rule.when, state) == 0 {
        return Vec::new();
    }
    let after = |assignments: &[Assignment]| {
        let mut next = state.clone();
        for assignment in assignments {
            next[assignment.variable as usize] = value(&assignment.value, state);
        }
        next
    };
    let outcomes = rule.outcomes.iter().filter(|outcome| value(&outcome.when, state) != 0);
    let results = Vec::from_iter(outcomes.map(|outcome| after(&outcome.set)));
    if results.is_empty() { vec![after(&rule.set)] } else { results }
}

/// The cost of the plan if there is one, asked for with budgets of up to `slice` until the search ends.
fn planned_cost(
    planner: &mut Planner,
    goal: usize,
    agent: &Agent,
    slice: usize,
    random: &mut Random,
) -> Result<Option<u64>, Reason> {
    for _ in 0..1_000_000 {
        let plan = planner.plan(goal, agent, &mut Budget::new(1 + random.below(slice) as u64));
        match plan.verdict() {
            Verdict::True => return Ok(Some(plan.cost())),
            Verdict::False => return Ok(None),
            Verdict::Unknown(Reason::Budget) => {}
            Verdict::Unknown(reason) => return Err(reason),
        }
    }
    Err(Reason::Budget)
}

fn assert_plans_are_cheapest(seeds: u64, legs: usize) {
    let mut unreachable = 0;
    let mut costly = 0;
    for seed in 0..seeds {
        let random = &mut Random(seed);
        let file = ActionFile::random(random, legs);
        let domain = file.domain();
        let mut planner = Planner::new(&domain, AMPLE).unwrap();
        let mut agent = domain.agent();
        for _ in 0..10 {
            if random.below(4) == 0 {
                planner.clear();
            }
            let (goal, start) = file.question(random, &mut agent);
            let slice = random.pick(&[1, 30, 1 << 20]);
            let least = file.least_cost(goal, &start);
            assert_eq!(planned_cost(&mut planner, goal, &agent, slice, random), Ok(least), "seed {seed}");
            unreachable += u64::from(least.is_none());
            costly += u64::from(least > Some(6));
        }
    }
    assert!(unreachable > seeds && costly > seeds / 2, "{unreachable} unreachable and {costly} costly");
}

#[test]
fn a_plan_is_the_cheapest_warm_or_cold_and_in_any_slices() {
    assert_plans_are_cheapest(1000, 1);
}

#[test]
fn a_nested_plan_is_the_cheapest_in_all() {
    assert_plans_are_cheapest(500, 2);
    assert_plans_are_cheapest(200, 3);
}

#[test]
fn the_chosen_action_starts_a_cheapest_plan() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let file = ActionFile::random(random, 1);
        let domain = file.domain();
        let mut planner = Planner::new(&domain, AMPLE).unwrap();
        let mut agent = domain.agent();
        for _ in 0..5 {
            let (goal, start) = file.question(random, &mut agent);
            let mut choices = (0..100_000).map(|_| planner.pursue(goal, &agent, &mut Budget::new(10)));
            let choice = choices.find(|choice| choice.verdict() != Verdict::Unknown(Reason::Budget)).unwrap();
            let least = file.least_cost(goal, &start);
            assert_eq!(choice.verdict(), least.is_some().into(), "seed {seed}");
            assert_eq!(choice.is_met(), least == Some(0), "seed {seed}");
            if least > Some(0) {
                let taken = file.steps(&start).into_iter().filter(|step| step.action == choice.action());
                let through = taken.filter_map(|step| Some(step.cost + file.least_cost(goal, &step.next)?)).min();
                assert_eq!(through, least, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_full_planner_makes_room_for_any_search_that_fits_alone() {
    let mut refused = 0;
    for seed in 0..500 {
        let random = &mut Random(seed);
        let legs = 1 + random.below(2);
        let file = ActionFile::random(random, legs);
        let domain = file.domain();
        let capacity = Capacity::states(1 + random.below(30));
        let mut planner = Planner::new(&domain, capacity).unwrap();
        let mut agent = domain.agent();
        for _ in 0..20 {
            let (goal, start) = file.question(random, &mut agent);
            let slice = random.pick(&[1, 30, 1 << 20]);
            let cost = planned_cost(&mut planner, goal, &agent, slice, random);
            if cost == Err(Reason::Memory) {
                let mut fresh = Planner::new(&domain, capacity).unwrap();
                assert_eq!(planned_cost(&mut fresh, goal, &agent, 1 << 20, random), cost, "seed {seed}");
                refused += 1;
            } else {
                assert_eq!(cost, Ok(file.least_cost(goal, &start)), "seed {seed}");
            }
        }
    }
    assert!((100..5000).contains(&refused), "{refused} refused");
}

#[test]
fn after_clearing_the_plan_and_the_work_depend_on_the_question_alone() {
    for seed in 0..200 {
        let random = &mut Random(seed);
        let legs = 1 + random.below(2);
        let file = ActionFile::random(random, legs);
        let domain = file.domain();
        let mut used = Planner::new(&domain, AMPLE).unwrap();
        let mut agent = domain.agent();
        for _ in 0..5 {
            file.question(random, &mut agent);
            used.choose(&agent, &mut Budget::new(random.below(300) as u64));
        }
        used.clear();
        let (goal, _) = file.question(random, &mut agent);
        let [after_use, when_new] = [used, Planner::new(&domain, AMPLE).unwrap()].map(|mut planner| {
            let mut budget = Budget::unlimited();
            let actions = Vec::from_iter(planner.plan(goal, &agent, &mut budget).actions());
            (actions, budget.spent())
        });
        assert_eq!(after_use, when_new, "seed {seed}");
    }
}

#[test]
fn choosing_and_pursuing_never_allocate() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let legs = 1 + random.below(2);
        let file = ActionFile::random(random, legs);
        let domain = file.domain();
        let mut planner = Planner::new(&domain, random.pick(&[Capacity::states(12), AMPLE])).unwrap();
        let mut agent = domain.agent();
        for _ in 0..20 {
            let (goal, _) = file.question(random, &mut agent);
            let units = random.pick(&[5, 100, u64::MAX]);
            let allocations = allocation_counter::measure(|| {
                planner.pursue(goal, &agent, &mut Budget::new(units));
                let choice = planner.choose(&agent, &mut Budget::new(units));
                agent.finish(&choice);
            });
            assert_eq!(allocations.count_total, 0, "seed {seed}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused() {
    for at in 0..SOLDIER.len() {
        let mut bytes = SOLDIER.to_vec();
        bytes[at] ^= 1 << (at % 8);
        assert!(Domain::from_bytes(&bytes).is_err(), "byte {at}");
        assert!(Domain::from_bytes(&SOLDIER[..at]).is_err(), "cut at {at}");
    }
}

#[test]
fn whatever_loads_under_a_good_checksum_is_safe_to_plan_in() {
    for (at, byte) in (0..SOLDIER.len() - 4).flat_map(|at| [0, 1, 9, 0x40, 0xff].map(|byte| (at, byte))) {
        if SOLDIER[at] == byte {
            continue;
        }
        let Ok(domain) = Domain::from_bytes(&forged(SOLDIER, at, byte)) else { continue };
        let Ok(mut planner) = Planner::new(&domain, Capacity::states(200)) else { continue };
        let mut agent = domain.agent();
        for _ in 0..2 {
            let choice = planner.choose(&agent, &mut Budget::new(4000));
            assert!(choice.action().is_none_or(|action| action < domain.actions().len()));
            agent.finish(&choice);
        }
        for key in 0..domain.keys().len() {
            agent.get(key);
            agent.set(key, true).ok();
        }
        planner.plan(0, &agent, &mut Budget::new(4000));
    }
}
