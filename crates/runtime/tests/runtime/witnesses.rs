//! Plans and policies are replayed against the model.

use std::collections::{BTreeMap, BTreeSet};

use foreknow_runtime::{Budget, Formula, Goal, Guidance, Paths, Plan, Policy, Reason, Solver, Verdict};

use crate::model::{Model, Random, Transition, atom};
use crate::oracle::{distances, satisfying};

fn plan(solver: &mut Solver<Model>, goal: Goal, state: usize) -> Option<Plan<usize, u8>> {
    let mut plan = Plan::default();
    let verdict = solver.plan(goal, &state, &mut Budget::unlimited(), &mut plan);
    if verdict == Verdict::False {
        assert!(plan.states().is_empty());
        return None;
    }
    assert_eq!((verdict, plan.states()[0]), (Verdict::True, state));
    let model = solver.system();
    let last = plan.states().len() - 1;
    let path: Vec<usize> = plan.states().iter().copied().chain(plan.loop_from().map(|at| plan.states()[at])).collect();
    for (pair, &action) in path.windows(2).zip(plan.actions()) {
        assert!(model.outcomes(pair[0], Some(action)).iter().any(|step| step.to == pair[1]), "{plan:?}");
    }
    let rests = plan.loop_from() == Some(last) && model.transitions[path[last]].is_empty();
    assert_eq!(plan.actions().len() + usize::from(rests), path.len() - 1, "{plan:?}");
    Some(plan)
}

fn policy(solver: &mut Solver<Model>, goal: Goal, state: usize) -> Option<BTreeMap<usize, u8>> {
    let mut policy = Policy::default();
    let verdict = solver.policy(goal, &state, &mut Budget::unlimited(), &mut policy);
    assert!(policy.rules().iter().all(|rule| (rule.goal, rule.then) == (goal, goal)));
    (verdict == Verdict::True).then(|| policy.rules().iter().map(|rule| (rule.state, rule.action)).collect())
}

/// The dearest play of a policy for `atom(1) U atom(0)`. It fails if a play breaks the goal or circles.
pub(crate) fn worst_play(model: &Model, state: usize, policy: &impl Fn(usize) -> Option<u8>) -> u64 {
    let mut plays = BTreeMap::from([(state, 0)]);
    let mut worst = 0;
    for _ in 0..=model.size() {
        for (state, cost) in std::mem::take(&mut plays) {
            worst = worst.max(cost);
            if !model.labels[state][0] {
                assert!(model.labels[state][1], "the policy leaves the safe states");
                for step in model.outcomes(state, policy(state)) {
                    let dearest = plays.entry(step.to).or_insert(0);
                    *dearest = u64::max(*dearest, cost + u64::from(step.cost));
                }
            }
        }
    }
    assert!(plays.is_empty(), "the policy can circle for ever");
    worst
}

/// A looping model whose estimates for atom 0 are admissible, and mostly not consistent.
fn guided_model(random: &mut Random, forced: bool) -> Model {
    let mut model = Model::random(random, Paths::Looping);
    for (state, distance) in distances(&model, &atom(1), &atom(0), forced).into_iter().enumerate() {
        let distance = distance.unwrap_or(40) as usize;
        let some = random.below(distance + 1);
        model.estimates[state][0] = random.pick(&[0, some, distance]) as u32;
    }
    model
}

/// Every state twice over, with the cache sometimes dropped and sometimes filled with bare verdicts.
fn visit_in_any_order(
    random: &mut Random,
    model: &Model,
    formula: &Formula,
    mut visit: impl FnMut(&mut Solver<Model>, Goal, usize),
) {
    let mut solver = model.solver();
    let goal = solver.goal(formula).unwrap();
    for _ in 0..2 * model.size() {
        match random.below(6) {
            0 => solver.clear(),
            1 => drop(solver.check(goal, &random.below(model.size()), &mut Budget::unlimited())),
            2 => {
                solver.decide(goal, &random.below(model.size()), &mut Budget::new(random.below(100) as u64));
                solver.cancel();
            }
            _ => {}
        }
        visit(&mut solver, goal, random.below(model.size()));
    }
}

#[test]
fn a_plan_to_reach_a_target_is_the_cheapest() {
    for seed in 0..2000 {
        let random = &mut Random(seed);
        let model = guided_model(random, false);
        let least = distances(&model, &atom(1), &atom(0), false);
        visit_in_any_order(random, &model, &atom(1).eu(atom(0)), |solver, goal, state| {
            let plan = plan(solver, goal, state);
            assert_eq!(plan.as_ref().map(Plan::cost), least[state], "seed {seed}");
            if let Some((&last, before)) = plan.as_ref().and_then(|plan| plan.states().split_last()) {
                assert!(model.labels[last][0] && before.iter().all(|&state| model.labels[state][1]), "seed {seed}");
            }
        });
    }
}

#[test]
fn a_policy_forces_the_target_at_the_least_worst_cost() {
    for seed in 0..2000 {
        let random = &mut Random(seed);
        let model = guided_model(random, true);
        let least = distances(&model, &atom(1), &atom(0), true);
        visit_in_any_order(random, &model, &atom(1).force_until(atom(0)), |solver, goal, state| {
            let worst =
                policy(solver, goal, state).map(|rules| worst_play(&model, state, &|at| rules.get(&at).copied()));
            assert_eq!(worst, least[state], "seed {seed}");
        });
    }
}

/// Large enough for states to be expanded ahead of their turn, and for one state's successors to fill a batch.
#[test]
fn long_searches_in_slices_are_the_cheapest_too() {
    for seed in 0..24 {
        let random = &mut Random(seed);
        let mut model = Model::random_of_size(random, Paths::Looping, 4000);
        for (state, transitions) in model.transitions.iter_mut().enumerate() {
            for _ in 0..if state % 1000 == 7 { 300 } else { 2 } {
                transitions.push(Transition { action: 3 + random.below(100) as u8, to: random.below(4000), cost: 1 });
            }
            model.labels[state][0] = state == 0;
        }
        for (formula, forced) in [(atom(1).eu(atom(0)), false), (atom(1).force_until(atom(0)), true)] {
            let least = distances(&model, &atom(1), &atom(0), forced);
            let mut solver = model.solver();
            let goal = solver.goal(&formula).unwrap();
            for state in [(); 6].map(|()| random.below(4000)) {
                if random.below(2) == 0 {
                    solver.clear();
                }
                while let Verdict::Unknown(reason) = solver.decide(goal, &state, &mut Budget::new(50)).verdict() {
                    assert_eq!(reason, Reason::Budget);
                }
                let cost = match forced {
                    true => policy(&mut solver, goal, state)
                        .map(|rules| worst_play(&model, state, &|at| rules.get(&at).copied())),
                    false => plan(&mut solver, goal, state).map(|plan| plan.cost()),
                };
                assert_eq!(cost, least[state], "seed {seed}");
            }
        }
    }
}

#[test]
fn a_misleading_heuristic_still_gives_plans_and_policies_that_end() {
    for seed in 0..1000 {
        let random = &mut Random(seed);
        let mut model = Model::random(random, Paths::Looping);
        model.estimates.fill_with(|| [random.below(100) as u32; 3]);
        visit_in_any_order(random, &model, &atom(1).force_until(atom(0)), |solver, goal, state| {
            if let Some(rules) = policy(solver, goal, state) {
                worst_play(&model, state, &|at| rules.get(&at).copied());
            }
        });
        visit_in_any_order(random, &model, &atom(0).ef(), |solver, goal, state| {
            assert!(plan(solver, goal, state).is_none_or(|plan| plan.loop_from().is_none()), "seed {seed}");
        });
    }
}

#[test]
fn a_safety_policy_stays_safe_whatever_the_world_does() {
    for seed in 0..2000 {
        let random = &mut Random(seed);
        let paths = random.pick(&[Paths::Looping, Paths::Infinite { justice: 0 }]);
        let model = Model::random(random, paths);
        visit_in_any_order(random, &model, &atom(1).force_always(), |solver, goal, state| {
            let Some(rules) = policy(solver, goal, state) else { return };
            let mut seen = BTreeSet::from([state]);
            let mut pending = vec![state];
            while let Some(state) = pending.pop() {
                assert!(model.labels[state][1], "seed {seed}");
                let outcomes = model.outcomes(state, rules.get(&state).copied());
                pending.extend(outcomes.iter().map(|step| step.to).filter(|&next| seen.insert(next)));
            }
        });
    }
}

#[test]
fn a_lasso_stays_safe_and_meets_every_justice_constraint_in_its_loop() {
    for seed in 0..3000 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        visit_in_any_order(random, &model, &atom(1).eg(), |solver, goal, state| {
            let Some(plan) = plan(solver, goal, state) else { return };
            assert!(plan.states().iter().all(|&state| model.labels[state][1]), "seed {seed}");
            let cycle = plan.states().iter().zip(plan.actions()).skip(plan.loop_from().unwrap());
            let met = cycle.fold(0, |met, (&state, &action)| met | model.justice[state][usize::from(action)]);
            assert!(met.trailing_ones() >= model.constraints(), "seed {seed}");
        });
    }
}

#[test]
fn a_plan_for_a_nested_goal_passes_its_targets_in_order_and_can_go_on() {
    for seed in 0..1000 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        let goes_on = satisfying(&model, &Formula::constant(true).eg());
        visit_in_any_order(random, &model, &atom(0).and(atom(2).ef().ex()).ef(), |solver, goal, state| {
            let Some(plan) = plan(solver, goal, state) else { return };
            let (&last, before) = plan.states().split_last().unwrap();
            let before = if plan.loop_from().is_some() { plan.states() } else { before };
            assert!(before.iter().any(|&state| model.labels[state][0]), "seed {seed}");
            assert!(model.labels[last][2] && goes_on[last], "seed {seed}");
        });
    }
}

#[test]
fn the_plan_of_any_goal_is_a_path_of_the_model() {
    for seed in 0..2000 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        let formula = model.random_formula(random, 3);
        let truth = satisfying(&model, &formula);
        visit_in_any_order(random, &model, &formula, |solver, goal, state| {
            assert_eq!(plan(solver, goal, state).is_some(), truth[state], "seed {seed}");
        });
    }
}

/// A hall at 0, with the exit at 1 and the key at 2.
pub(crate) fn key_and_exit() -> (Model, Formula) {
    let model = Model::new(&[(0, 0, 1, 1), (0, 1, 2, 1), (2, 0, 0, 1)], &[&[2], &[1]]);
    (model, atom(0).and(atom(1).force_eventually()).force_eventually())
}

#[test]
fn a_nested_policy_acts_differently_in_one_state_once_a_part_is_done() {
    let (model, formula) = key_and_exit();
    let mut solver = model.solver();
    let goal = solver.goal(&formula).unwrap();
    let leave = solver.goal(&atom(1).force_eventually()).unwrap();
    let mut policy = Policy::default();
    assert_eq!(solver.policy(goal, &0, &mut Budget::unlimited(), &mut policy), Verdict::True);
    let rules: Vec<_> = policy.rules().iter().map(|rule| (rule.state, rule.goal, rule.action, rule.then)).collect();
    assert_eq!(rules, [(0, goal, 1, goal), (2, goal, 0, leave), (0, leave, 0, leave)]);
}

#[test]
fn a_conjunction_acts_for_its_first_part_that_is_not_yet_met() {
    let mut solver = key_and_exit().0.solver();
    let goal = solver.goal(&atom(0).ef().and(atom(1).ef())).unwrap();
    assert_eq!(plan(&mut solver, goal, 0).unwrap().states(), [0, 2]);
    assert_eq!(plan(&mut solver, goal, 2).unwrap().states(), [2, 0, 1]);
}

#[test]
fn a_universal_goal_has_no_action_and_its_negation_gives_the_counterexample() {
    let mut solver = key_and_exit().0.solver();
    let holds = atom(0).or(atom(1)).af();
    let fails = (!atom(0)).ag();
    let holds = solver.goal(&holds).unwrap();
    let refuted = solver.goal(&!fails).unwrap();
    let decision = solver.decide(holds, &0, &mut Budget::unlimited());
    assert_eq!((decision.verdict(), decision.action()), (Verdict::True, None));
    assert_eq!(plan(&mut solver, refuted, 0).unwrap().states(), [0, 2]);
}

#[test]
fn the_next_step_is_the_cheapest_that_serves() {
    let mut solver = Model::new(&[(0, 0, 1, 9), (0, 1, 1, 2), (0, 1, 2, 1), (0, 2, 1, 4)], &[&[1]]).solver();
    for (formula, action) in [(atom(0).ex(), 1), (atom(0).force_next(), 2)] {
        let goal = solver.goal(&formula).unwrap();
        assert_eq!(solver.decide(goal, &0, &mut Budget::unlimited()).action(), Some(action));
    }
}

#[test]
fn counting_unmet_sub_formulas_can_miss_the_shortest_plan() {
    let edges = [(0, 0, 1, 1), (1, 0, 4, 1), (0, 1, 2, 1), (2, 0, 3, 1), (3, 0, 4, 1)];
    let model = Model::new(&edges, &[&[2, 3, 4], &[2, 3, 4], &[4]]);
    for (guidance, path) in [(Guidance::Cheapest, &[0, 1, 4][..]), (Guidance::UnmetSubformulas, &[0, 2, 3, 4])] {
        let mut solver = model.solver().with_guidance(guidance);
        let goal = solver.goal(&atom(0).and(atom(1)).and(atom(2)).ef()).unwrap();
        assert_eq!(plan(&mut solver, goal, 0).unwrap().states(), path);
    }
}
