//! However the solver is driven, it never contradicts the full check.

use foreknow_runtime::{Budget, Capacity, Decision, Goal, Guidance, Plan, Policy, Reason, Solver, Verdict};

use crate::model::{Model, Random};
use crate::oracle::satisfying;

const NOT_YET: Verdict = Verdict::Unknown(Reason::Budget);

/// A model, a solver for it, and four random goals with the states that satisfy them.
struct Case {
    seed: u64,
    random: Random,
    model: Model,
    solver: Solver<Model>,
    goals: Vec<(Goal, Vec<bool>)>,
}

impl Case {
    fn new(seed: u64, solver: impl Fn(&Model, &mut Random) -> Solver<Model>) -> Self {
        let mut random = Random(seed);
        let model = Model::random_of_any_kind(&mut random);
        let mut solver = solver(&model, &mut random);
        let formulas = (1..=4).map(|depth| model.random_formula(&mut random, depth));
        let goals = formulas.map(|formula| (solver.goal(&formula).unwrap(), satisfying(&model, &formula))).collect();
        Self { seed, random, model, solver, goals }
    }

    fn all() -> impl Iterator<Item = Self> {
        (0..1500).map(|seed| Self::new(seed, |model, _| model.solver()))
    }

    /// Every goal in every state, shuffled, with the right verdict.
    fn queries(&mut self) -> Vec<(Goal, usize, Verdict)> {
        let mut queries = Vec::new();
        for (goal, truth) in &self.goals {
            for (state, &holds) in truth.iter().enumerate() {
                queries.insert(self.random.below(queries.len() + 1), (*goal, state, holds.into()));
            }
        }
        queries
    }

    fn decide_in_slices(&mut self, goal: Goal, state: usize, largest: usize) -> Decision<u8> {
        let slices = (0..1_000_000).map(|_| Budget::new(1 + self.random.below(largest) as u64));
        let mut decisions = slices.map(|mut slice| self.solver.decide(goal, &state, &mut slice));
        decisions.find(|decision| decision.verdict() != NOT_YET).expect("every slice makes progress")
    }
}

#[test]
fn a_cold_cache_agrees_with_the_full_check() {
    for mut case in Case::all() {
        for (goal, state, truth) in case.queries() {
            case.solver.clear();
            assert_eq!(case.solver.check(goal, &state, &mut Budget::unlimited()), truth, "seed {}", case.seed);
            case.solver.clear();
            assert_eq!(
                case.solver.decide(goal, &state, &mut Budget::unlimited()).verdict(),
                truth,
                "seed {}",
                case.seed
            );
        }
    }
}

#[test]
fn a_warm_cache_agrees_with_the_full_check_and_expands_no_state_twice() {
    for mut case in Case::all() {
        for (goal, state, truth) in case.queries() {
            let budget = &mut Budget::unlimited();
            let verdict = match case.random.below(4) {
                0 => case.solver.check(goal, &state, budget),
                1 => case.solver.decide(goal, &state, budget).verdict(),
                2 => case.solver.plan(goal, &state, budget, &mut Plan::default()),
                _ => case.solver.policy(goal, &state, budget, &mut Policy::default()),
            };
            assert_eq!(verdict, truth, "seed {}", case.seed);
            assert_eq!(case.solver.check(goal, &state, &mut Budget::new(0)), truth, "seed {}", case.seed);
        }
        assert!(case.solver.expanded() <= case.model.size() as u64, "seed {}", case.seed);
    }
}

#[test]
fn any_slicing_of_the_budget_gives_the_decision_of_an_unlimited_one() {
    for (mut sliced, mut whole) in Case::all().zip(Case::all()) {
        let largest = sliced.random.pick(&[1, 3, 30]);
        for (goal, state, truth) in sliced.queries() {
            let decision = sliced.decide_in_slices(goal, state, largest);
            assert_eq!(decision.verdict(), truth, "seed {}", sliced.seed);
            assert_eq!(decision, whole.solver.decide(goal, &state, &mut Budget::unlimited()), "seed {}", sliced.seed);
        }
    }
}

#[test]
fn interleaved_and_cancelled_searches_leave_nothing_wrong_in_the_cache() {
    for mut case in Case::all() {
        let queries = case.queries();
        for _ in 0..200 {
            let (goal, state, truth) = case.random.pick(&queries);
            let decision = case.solver.decide(goal, &state, &mut Budget::new(case.random.below(40) as u64));
            assert!([truth, NOT_YET].contains(&decision.verdict()), "seed {}", case.seed);
            if let Some(action) = decision.action() {
                assert!(case.model.transitions[state].iter().any(|step| step.action == action), "seed {}", case.seed);
            }
            match case.random.below(40) {
                0 => case.solver.clear(),
                1..10 => case.solver.cancel(),
                _ => {}
            }
        }
        for (goal, state, truth) in queries {
            let verdict = case.solver.plan(goal, &state, &mut Budget::unlimited(), &mut Plan::default());
            assert_eq!(verdict, truth, "seed {}", case.seed);
        }
    }
}

#[test]
fn no_heuristic_changes_a_verdict() {
    for seed in 0..1000 {
        let mut case = Case::new(seed, |model, random| {
            let mut model = model.clone();
            model.estimates.fill_with(|| [(); 3].map(|()| random.pick(&[0, 1, 5, 50, u32::MAX])));
            model.solver().with_guidance(random.pick(&[Guidance::Cheapest, Guidance::UnmetSubformulas]))
        });
        for (goal, state, truth) in case.queries() {
            let verdict = case.solver.policy(goal, &state, &mut Budget::unlimited(), &mut Policy::default());
            assert_eq!(verdict, truth, "seed {seed}");
        }
    }
}

#[test]
fn too_little_memory_or_an_unloaded_state_gives_unknown_and_never_a_wrong_verdict() {
    let mut tally = std::collections::HashSet::new();
    for seed in 0..1500 {
        let mut case = Case::new(seed, |model, random| {
            let size = model.size();
            let capacity = Capacity::states(random.below(2 * size)).transitions(random.below(6 * size));
            Solver::new(Model { unloaded: Some(random.below(2 * size)), ..model.clone() }, capacity).unwrap()
        });
        for (goal, state, truth) in case.queries() {
            let verdict = case.decide_in_slices(goal, state, 50).verdict();
            assert!(verdict == truth || matches!(verdict, Verdict::Unknown(_)), "seed {seed}");
            tally.insert(verdict);
            match case.random.below(6) {
                0 => case.solver.clear(),
                1 => case.solver.cancel(),
                _ => {}
            }
        }
    }
    let unknowns = [Reason::Memory, Reason::Unloaded].map(Verdict::Unknown);
    assert_eq!(tally, unknowns.into_iter().chain([Verdict::True, Verdict::False]).collect());
}

#[test]
fn the_baked_table_agrees_with_the_full_check() {
    for mut case in Case::all() {
        let names = ["a", "b", "c", "d"];
        let goals: Vec<_> = names.into_iter().zip(case.goals.iter().map(|(goal, _)| *goal)).collect();
        let baked = crate::baked::bake_and_load(&mut case.solver, &goals);
        for (name, (_, truth)) in names.into_iter().zip(&case.goals) {
            let goal = baked.goal(name).unwrap();
            let verdicts: Vec<bool> =
                (0..truth.len()).map(|state| baked.decide(goal, state).unwrap().holds()).collect();
            assert_eq!(&verdicts, truth, "seed {}", case.seed);
        }
    }
}

#[test]
fn a_list_of_goals_gives_the_first_that_holds() {
    for mut case in Case::all().take(300) {
        let goals: Vec<Goal> = case.goals.iter().map(|(goal, _)| *goal).collect();
        for state in 0..case.model.size() {
            let choice = loop {
                match case.solver.choose(&goals, &state, &mut Budget::new(5)) {
                    Some((_, decision)) if decision.verdict() == NOT_YET => {}
                    choice => break choice,
                }
            };
            let first = case.goals.iter().position(|(_, truth)| truth[state]);
            let expected = first.map(|first| (first, case.solver.decide(goals[first], &state, &mut Budget::new(0))));
            assert_eq!(choice, expected, "seed {}", case.seed);
        }
    }
}
