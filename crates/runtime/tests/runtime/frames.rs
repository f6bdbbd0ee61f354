//! The solver as a game loop sees it: budgets, guesses, a changing world, and mistakes in setup.

use foreknow_runtime::{
    Atom, Budget, Capacity, Formula, FormulaBuilder, Node, Paths, Plan, Quantifier, Reason, SetupError, Solver,
    Successors, System, Verdict, Window,
};

use crate::model::{Model, Random, atom};

/// A corridor without end. Atom 0 holds at the door.
struct Corridor {
    door: i32,
}

impl System for Corridor {
    type State = i32;
    type Action = i32;

    fn successors(&mut self, &place: &i32, out: &mut Successors<'_, i32, i32>) {
        out.add(-1, place - 1);
        out.add(1, place + 1);
    }

    fn holds(&mut self, &place: &i32, _: Atom) -> bool {
        place == self.door
    }

    fn estimate(&mut self, &place: &i32, _: Atom) -> u32 {
        place.abs_diff(self.door)
    }
}

fn corridor(door: i32, states: usize) -> Solver<Corridor> {
    Solver::new(Corridor { door }, Capacity::states(states)).unwrap()
}

#[test]
fn before_the_answer_there_is_a_best_effort_action() {
    for formula in [atom(0).ef(), atom(0).force_eventually(), (!atom(0)).and(atom(0).ef())] {
        let mut solver = corridor(200, 1000);
        let goal = solver.goal(&formula).unwrap();
        let mut frames = 0;
        let proven = loop {
            let decision = solver.decide(goal, &0, &mut Budget::new(1));
            if decision.verdict() == Verdict::True {
                break decision;
            }
            assert_eq!((decision.action(), decision.is_best_effort()), (Some(1), true));
            frames += 1;
        };
        assert_eq!((proven.action(), proven.is_best_effort()), (Some(1), false));
        assert!(frames > 200);
    }
}

#[test]
fn a_query_overdraws_its_budget_by_the_transitions_of_two_states_at_most() {
    for seed in 0..1000 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        let widest = (0..model.size()).map(|state| model.moves(state).len() as u64).max().unwrap();
        let mut solver = model.solver();
        let goal = solver.goal(&model.random_formula(random, 3)).unwrap();
        for _ in 0..100 {
            let limit = random.below(8) as u64;
            let mut budget = Budget::new(limit);
            solver.decide(goal, &random.below(model.size()), &mut budget);
            assert!(budget.spent() <= if limit == 0 { 0 } else { limit + 2 * widest }, "seed {seed}");
        }
    }
}

#[test]
fn no_query_allocates() {
    for seed in 0..1000 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        let mut solver = model.solver();
        let goals = [1, 2, 4].map(|depth| solver.goal(&model.random_formula(random, depth)).unwrap());
        let mut plan = Plan::with_capacity(1000);
        let counted = allocation_counter::measure(|| {
            for state in 0..model.size() {
                solver.choose(&goals, &state, &mut Budget::new(20));
                solver.plan(random.pick(&goals), &state, &mut Budget::unlimited(), &mut plan);
                if random.below(4) == 0 {
                    solver.clear();
                }
            }
        });
        assert_eq!(counted.count_total, 0, "seed {seed}");
    }
}

#[test]
fn npcs_that_take_turns_with_small_budgets_all_get_their_answers() {
    let mut solver = corridor(0, 1000);
    let goal = solver.goal(&atom(0).ef()).unwrap();
    let mut frame = || [-100, 100, 50].map(|place| solver.decide(goal, &place, &mut Budget::new(10)));
    let decisions = (0..100).map(|_| frame()).find(|all| all.iter().all(|one| one.verdict() == Verdict::True));
    assert_eq!(decisions.unwrap().map(|decision| decision.action()), [Some(1), Some(-1), Some(-1)]);
}

#[test]
fn following_a_plan_costs_nothing_more() {
    let mut solver = corridor(50, 1000);
    let goal = solver.goal(&atom(0).ef()).unwrap();
    assert_eq!(solver.decide(goal, &0, &mut Budget::unlimited()).verdict(), Verdict::True);
    let mut plan = Plan::default();
    assert_eq!(solver.plan(goal, &20, &mut Budget::new(0), &mut plan), Verdict::True);
    assert_eq!(plan.actions(), [1; 30]);
}

#[test]
fn changing_the_world_drops_the_answers() {
    let mut solver = corridor(5, 100_000);
    let goal = solver.goal(&atom(0).ef()).unwrap();
    for door in [5, -700, 300, -5] {
        solver.system_mut().door = door;
        assert_eq!(solver.stored(), 0);
        assert_eq!(solver.decide(goal, &0, &mut Budget::unlimited()).action(), Some(door.signum()));
        assert_eq!(solver.stored(), door.unsigned_abs() as usize + 2);
    }
}

#[test]
fn running_out_of_memory_is_an_answer_with_a_guess_and_clearing_recovers() {
    let mut solver = corridor(0, 100);
    let goal = solver.goal(&atom(0).ef()).unwrap();
    assert_eq!(solver.decide(goal, &5, &mut Budget::unlimited()).verdict(), Verdict::True);
    let far = solver.decide(goal, &-500, &mut Budget::unlimited());
    assert_eq!((far.verdict(), far.action(), far.is_best_effort()), (Verdict::Unknown(Reason::Memory), Some(1), true));
    assert_eq!(solver.decide(goal, &4, &mut Budget::new(0)).verdict(), Verdict::True);
    solver.clear();
    assert_eq!(solver.decide(goal, &-50, &mut Budget::unlimited()).verdict(), Verdict::True);
}

#[test]
fn an_unloaded_state_matters_only_if_the_answer_needs_it() {
    // A binary tree, searched breadth first. The target is a child of 2000.
    let edges: Vec<_> = (1..5000).map(|node| ((node - 1) / 2, (node % 2) as u8 ^ 1, node, 1)).collect();
    let tree = Model::new(&edges, &[&[4001]]);
    for (unloaded, verdict) in [(1999, Verdict::Unknown(Reason::Unloaded)), (2001, Verdict::True)] {
        let mut solver = Model { unloaded: Some(unloaded), ..tree.clone() }.solver();
        let goal = solver.goal(&atom(0).ef()).unwrap();
        assert_eq!(solver.check(goal, &0, &mut Budget::unlimited()), verdict);
    }
}

#[test]
fn a_dead_end_loops_in_a_game_and_is_ignored_or_loses_in_smv() {
    let mut model = Model::new(&[(0, 0, 1, 1)], &[&[1], &[0, 1]]);
    let formulas = [atom(0).ef(), atom(1).eg(), (!atom(0)).ag(), atom(1).force_always(), atom(0).force_eventually()];
    let smv = Paths::Infinite { justice: 0 };
    for (paths, expected) in
        [(Paths::Looping, [true, true, false, true, true]), (smv, [false, false, true, false, true])]
    {
        model.paths = paths;
        let mut solver = model.solver();
        let goals = formulas.each_ref().map(|formula| solver.goal(formula).unwrap());
        assert_eq!(goals.map(|goal| solver.check(goal, &0, &mut Budget::unlimited())), expected.map(Verdict::from));
    }
}

#[test]
fn a_very_deep_or_much_shared_formula_is_answered() {
    let mut builder = FormulaBuilder::new();
    let mut node = builder.add(Node::Atom(Atom::new(0)));
    for level in 0..30_000 {
        node =
            builder.add(if level % 100 == 99 { Node::Next(Quantifier::Exists, node) } else { Node::And(node, node) });
    }
    let mut solver = Model::new(&[(0, 0, 1, 1), (1, 0, 0, 1)], &[&[0]]).solver();
    let goal = solver.goal(&builder.formula(node)).unwrap();
    let mut plan = Plan::default();
    assert_eq!(solver.plan(goal, &0, &mut Budget::unlimited(), &mut plan), Verdict::True);
    assert_eq!(plan.actions().len(), 300);
}

#[test]
fn a_goal_from_another_solver_is_refused() {
    let mut ours = corridor(1, 10);
    let mut theirs = corridor(1, 10);
    ours.goal(&atom(0).eg()).unwrap();
    for formula in [atom(0).ef(), atom(0).ef().ag().ex()] {
        let foreign = theirs.goal(&formula).unwrap();
        assert_eq!(ours.decide(foreign, &0, &mut Budget::unlimited()).verdict(), Verdict::Unknown(Reason::ForeignGoal));
    }
}

#[test]
fn a_setup_that_cannot_work_is_an_error_and_leaves_the_solver_usable() {
    let model = |justice| Model { paths: Paths::Infinite { justice }, ..Model::new(&[(0, 0, 0, 1)], &[]) };
    assert_eq!(Solver::new(model(0), Capacity::states(usize::MAX)).err(), Some(SetupError::OutOfMemory));
    assert_eq!(Solver::new(model(65), Capacity::states(1)).err(), Some(SetupError::TooMuchJustice));

    let mut solver = Model { justice: vec![[u64::MAX; 3]], ..model(64) }.solver();
    assert_eq!(solver.goal(&atom(0).ef().force_next()), Err(SetupError::ForcingUnderFairness));
    let mut builder = FormulaBuilder::new();
    let target = builder.add(Node::Constant(true));
    let root = builder.add(Node::Eventually(Quantifier::Exists, Window::new(0, u32::MAX), target));
    assert_eq!(solver.goal(&builder.formula(root)), Err(SetupError::WindowTooLong));
    let goal = solver.goal(&Formula::constant(true).eg().and(!atom(0).ef())).unwrap();
    assert_eq!(solver.check(goal, &0, &mut Budget::unlimited()), Verdict::True);
}
