//! Under `Guidance::CheapestInAll` a nested plan is the cheapest as a whole.

use std::collections::BTreeMap;

use foreknow_runtime::{Budget, Capacity, Formula, Guidance, Paths, Solver};

use crate::model::{Model, Random, Transition, atom};
use crate::queries::{Question, guide, plan, worst_cost};

/// A goal, and the least cost of its whole plan from each state where it holds.
struct Costed {
    formula: Formula,
    costs: Vec<Option<u64>>,
}

/// The least cost of one step and what follows it. If `forced`, the world picks the worst outcome.
fn after_a_step(model: &Model, state: usize, costs: &[Option<u64>], forced: bool) -> Option<u64> {
    let moves = model.moves(state);
    let through = |step: &Transition| Some(costs[step.to]? + u64::from(step.cost));
    let worst = |step: &Transition| {
        let mut outcomes = moves.iter().filter(|other| other.action == step.action);
        outcomes.try_fold(0, |worst, outcome| Some(through(outcome)?.max(worst)))
    };
    moves.iter().filter_map(|step| if forced { worst(step) } else { through(step) }).min()
}

fn cheaper(left: Option<u64>, right: Option<u64>) -> Option<u64> {
    left.into_iter().chain(right).min()
}

impl Costed {
    fn fact(model: &Model, index: usize) -> Self {
        Self {
            formula: atom(index as u32),
            costs: model.labels.iter().map(|labels| labels[index].then_some(0)).collect(),
        }
    }

    fn and(self, other: Self) -> Self {
        // A conjunction acts for its first part that calls for an action.
        let first = |(left, right): (&Option<u64>, Option<u64>)| {
            left.zip(right).map(|(left, right)| if left > 0 { left } else { right })
        };
        Self {
            costs: self.costs.iter().zip(other.costs).map(first).collect(),
            formula: self.formula.and(other.formula),
        }
    }

    fn or(self, other: Self) -> Self {
        let costs = self.costs.iter().zip(other.costs).map(|(&left, right)| cheaper(left, right)).collect();
        Self { costs, formula: self.formula.or(other.formula) }
    }

    fn next(self, model: &Model, forced: bool) -> Self {
        let costs = (0..model.size()).map(|state| after_a_step(model, state, &self.costs, forced)).collect();
        Self { costs, formula: if forced { self.formula.force_next() } else { self.formula.ex() } }
    }

    /// `atom(hold) U self`, or `F self`.
    fn until(self, model: &Model, hold: Option<usize>, forced: bool) -> Self {
        let mut costs = self.costs;
        for _ in 0..model.size() {
            for state in (0..model.size()).filter(|&state| hold.is_none_or(|hold| model.labels[state][hold])) {
                costs[state] = cheaper(costs[state], after_a_step(model, state, &costs, forced));
            }
        }
        let hold = hold.map_or(Formula::constant(true), |hold| atom(hold as u32));
        Self { costs, formula: if forced { hold.force_until(self.formula) } else { hold.eu(self.formula) } }
    }

    fn random(model: &Model, depth: usize, forced: bool, random: &mut Random) -> Self {
        if depth == 0 {
            return Self::fact(model, random.pick(&[0, 0, 2]));
        }
        let rest = Self::random(model, depth - 1, forced, random);
        let other = Self::random(model, random.below(depth), forced, random);
        match random.below(8) {
            0 => rest.or(other),
            1 => rest.and(other),
            2 => rest.next(model, forced),
            _ => other.and(rest).until(model, random.pick(&[None, Some(1), Some(1), Some(2)]), forced),
        }
    }
}

/// A guided model with no dead end, as a plan does not count the loop of one.
fn endless_model(random: &mut Random) -> Model {
    let size = random.pick(&[3, 8, 13, 21, 34]);
    let mut model = Model::random_of_size(random, Paths::Looping, size);
    for transitions in &mut model.transitions {
        transitions.push(Transition { action: 3, to: random.below(size), cost: random.pick(&[1, 2, 9, 9, u32::MAX]) });
    }
    guide(std::slice::from_mut(&mut model), random);
    model
}

#[test]
fn a_nested_plan_or_policy_is_the_cheapest_in_all() {
    for seed in 0..1200 {
        let random = &mut Random(seed);
        let model = endless_model(random);
        let forced = seed % 3 == 0;
        let Costed { formula, costs } = Costed::random(&model, 2 + random.below(3), forced, random);
        let mut solver = model.solver().with_guidance(Guidance::CheapestInAll);
        let goal = solver.goal(&formula).unwrap();
        for _ in 0..model.size() {
            let elsewhere = random.below(model.size());
            match random.below(8) {
                0 => solver.clear(),
                1 => drop(solver.check(goal, &elsewhere, &mut Budget::unlimited())),
                2..5 => drop(solver.decide(goal, &elsewhere, &mut Budget::new(random.below(80) as u64))),
                _ => {}
            }
            let state = random.below(model.size());
            let cost = if forced {
                worst_cost(&mut solver, goal, state, random, &mut BTreeMap::new())
            } else {
                plan(&mut solver, goal, state, random).map(|plan| plan.cost())
            };
            assert_eq!(cost, costs[state], "seed {seed}");
        }
    }
}

#[test]
fn a_baked_policy_is_the_cheapest_in_all_too() {
    for seed in 0..400 {
        let random = &mut Random(seed);
        let model = endless_model(random);
        let Costed { formula, costs } = Costed::random(&model, 3, true, random);
        let mut solver = model.solver().with_guidance(Guidance::CheapestInAll);
        let goal = solver.goal(&formula).unwrap();
        let baked = crate::baked::bake_and_load(&mut solver, &[("goal", goal)]);
        let worst = |state| {
            let mut plays = BTreeMap::from([((baked.goal("goal").unwrap(), state), 0)]);
            let mut worst = 0;
            while let Some(((goal, state), cost)) = plays.pop_first() {
                let decision = baked.decide(goal, state).filter(|decision| decision.holds())?;
                worst = worst.max(cost);
                let action = decision.action().map(|action| baked.actions()[action].parse().unwrap());
                for step in action.map_or(Vec::new(), |action| model.outcomes(state, Some(action))) {
                    let dearest = plays.entry((decision.then(), step.to)).or_insert(0);
                    *dearest = u64::max(*dearest, cost + u64::from(step.cost));
                }
            }
            Some(worst)
        };
        assert_eq!(Vec::from_iter((0..model.size()).map(worst)), costs, "seed {seed}");
    }
}

#[test]
fn no_verdict_changes_and_any_plan_is_a_path() {
    for seed in 0..1000 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        let question = Question::Any(model.random_formula(random, 4));
        let truth = question.truth(&model);
        let mut solver = model.solver();
        let goal = solver.goal(&question.formula()).unwrap();
        let mut solver = solver.with_guidance(Guidance::CheapestInAll);
        for _ in 0..model.size() {
            truth.compare(&mut solver, goal, true, random, seed);
        }
    }
}

#[test]
fn a_farther_key_is_fetched_if_the_way_out_from_it_is_shorter() {
    let edges = [(0, 0, 1, 1), (1, 0, 3, 9), (0, 1, 2, 3), (2, 0, 3, 1)];
    let model = Model::new(&edges, &[&[1, 2], &[3]]);
    for (guidance, path) in [(Guidance::Cheapest, [0, 1, 3]), (Guidance::CheapestInAll, [0, 2, 3])] {
        let mut solver = Solver::new(model.clone(), Capacity::states(4)).unwrap().with_guidance(guidance);
        let goal = solver.goal(&atom(0).and(atom(1).ef()).ef()).unwrap();
        assert_eq!(plan(&mut solver, goal, 0, &mut Random(0)).unwrap().states(), path);
    }
}
