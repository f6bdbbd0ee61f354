//! After any sequence of local changes the solver agrees with a full check, and it keeps what they do not affect.

use foreknow_runtime::{Atom, Budget, Capacity, Formula, Guidance, Paths, Plan, Reason, Solver, Verdict};

use crate::model::{Model, Random, Transition, atom};
use crate::queries::{NOT_YET, Question, guide};
use crate::rooms::{Cell, Floor, neighbours, number, reach, work};

/// Worlds that each differ from the one before in the states and atoms named.
struct History {
    worlds: Vec<Model>,
    changes: Vec<Change>,
}

#[derive(Default)]
struct Change {
    states: Vec<usize>,
    atoms: Vec<Atom>,
}

impl History {
    fn random(first: Model, length: usize, random: &mut Random) -> Self {
        let mut history = Self { worlds: vec![first], changes: vec![Change::default()] };
        for _ in 0..length {
            let mut world = history.worlds[history.worlds.len() - 1].clone();
            let mut change = Change::default();
            for _ in 0..random.pick(&[1, 1, 2, 5]) {
                change.states.push(change_a_state(&mut world, random));
            }
            if random.below(10) == 0 {
                let index = random.below(3);
                for labels in &mut world.labels {
                    labels[index] ^= random.below(12) == 0;
                }
                change.atoms.push(Atom::new(index as u32));
            }
            history.worlds.push(world);
            history.changes.push(change);
        }
        history
    }

    /// Sometimes with not a transition to spare, so that the gaps which changes leave must be closed.
    fn solver(&self, random: &mut Random) -> Solver<Model> {
        let size = self.worlds[0].size();
        let transitions = |world: &Model| (0..size).map(|state| world.moves(state).len()).sum::<usize>();
        let most = self.worlds.iter().map(transitions).max().unwrap();
        let capacity = Capacity::states(size).transitions(most * random.pick(&[1, 3, 3]));
        Solver::new(self.worlds[0].clone(), capacity.cache_bytes(random.pick(&[0, 1 << 20, 1 << 20]))).unwrap()
    }

    fn play(
        &self,
        mut solver: Solver<Model>,
        questions: &[Question],
        is_cheapest: bool,
        random: &mut Random,
        seed: u64,
    ) {
        let goals = Vec::from_iter(questions.iter().map(|question| solver.goal(&question.formula()).unwrap()));
        for (world, change) in self.worlds.iter().zip(&self.changes) {
            solver.change(&change.states, &change.atoms, |system| system.clone_from(world));
            let truths = Vec::from_iter(questions.iter().map(|question| question.truth(world)));
            for _ in 0..random.pick(&[0, 1, 3, 10, 30]) {
                let which = random.below(goals.len());
                truths[which].compare(&mut solver, goals[which], is_cheapest, random, seed);
            }
        }
    }
}

fn change_a_state(world: &mut Model, random: &mut Random) -> usize {
    let size = world.size();
    let state = random.below(size);
    let transitions = &mut world.transitions[state];
    let any = random.below(transitions.len().max(1));
    match random.below(8) {
        0 | 1 if !transitions.is_empty() => drop(transitions.remove(any)),
        2 if !transitions.is_empty() => transitions[any].cost = 1 + random.below(6) as u32,
        3 => world.labels[state][random.below(3)] ^= true,
        4 => world.justice[state][random.below(3)] = random.below(8) as u64,
        _ => {
            let reach = random.pick(&[3, 12, size]);
            let to = (state + random.below(reach)) % size;
            transitions.insert(any, Transition { action: random.below(3) as u8, to, cost: 1 + random.below(3) as u32 });
        }
    }
    state
}

/// A square with few targets, so that plans are long and many are as cheap as each other.
fn maze(random: &mut Random) -> Model {
    let side: usize = random.pick(&[4, 7, 10]);
    let dearest = random.pick(&[1, 1, 1, 4]);
    let unit = random.pick(&[1, 1, 1, 1, 1, 1, 1, 1 << 27]);
    let mut edges = Vec::new();
    for from in 0..side * side {
        let beside =
            (0..side * side).filter(|to| (to / side).abs_diff(from / side) + (to % side).abs_diff(from % side) == 1);
        for (action, to) in (0..).zip(beside) {
            if random.below(8) > 0 {
                edges.push((from, action % 3, to, unit * (1 + random.below(dearest) as u32)));
            }
        }
    }
    edges.push((side * side - 1, 0, 0, 50));
    let safe = Vec::from_iter((0..side * side).filter(|_| random.below(15) > 0));
    Model::new(&edges, &[&[random.below(side * side)], &safe])
}

#[test]
fn after_any_changes_every_goal_agrees_with_the_full_check() {
    for seed in 0..600 {
        let random = &mut Random(seed);
        let size = random.pick(&[1, 2, 5, 13, 21, 34]);
        let justice = random.pick(&[0, 1, 3]);
        let paths = random.pick(&[Paths::Looping, Paths::Looping, Paths::Infinite { justice }]);
        let mut history = History::random(Model::random_of_size(random, paths, size), 12, random);
        guide(&mut history.worlds, random);
        let questions = Question::some(&history.worlds[0], random);
        let solver = history.solver(random).with_guidance(random.pick(&[Guidance::Cheapest, Guidance::CheapestInAll]));
        history.play(solver, &questions, true, random, seed);
    }
}

#[test]
fn after_any_changes_a_repaired_plan_is_the_cheapest() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let mut history = History::random(maze(random), 25, random);
        if random.below(4) > 0 {
            guide(&mut history.worlds, random);
        }
        history.play(history.solver(random), &[Question::Until { forced: false }], true, random, seed);
    }
}

#[test]
fn after_any_changes_a_misleading_heuristic_still_gives_right_verdicts_and_plans_that_end() {
    for seed in 0..400 {
        let random = &mut Random(seed);
        let mut first = if seed % 4 < 2 { maze(random) } else { Model::random_of_size(random, Paths::Looping, 30) };
        first.estimates.fill_with(|| [random.pick(&[0, 1, 3, 5, 9, 50, u32::MAX]); 3]);
        let history = History::random(first, 20, random);
        let questions = [false, false, false, true].map(|forced| Question::Until { forced });
        history.play(history.solver(random), &questions[..random.pick(&[1, 4])], false, random, seed);
    }
}

#[test]
fn neither_a_change_nor_its_repair_allocates() {
    for seed in 0..200 {
        let random = &mut Random(seed);
        let mut history = History::random(maze(random), 20, random);
        let mut solver = history.solver(random);
        let questions = Question::some(&history.worlds[0], random);
        let goals = Vec::from_iter(questions.iter().map(|question| solver.goal(&question.formula()).unwrap()));
        let counted = allocation_counter::measure(|| {
            for (world, change) in history.worlds.iter_mut().zip(&history.changes) {
                solver.change(&change.states, &change.atoms, |system| std::mem::swap(system, world));
                for _ in 0..10 {
                    solver.decide(random.pick(&goals), &random.below(world.size()), &mut Budget::new(500));
                }
            }
        });
        assert_eq!(counted.count_total, 0, "seed {seed}");
    }
}

fn toggle(solver: &mut Solver<Floor>, cell: Cell) {
    solver.change(&neighbours(cell), &[], |floor| floor.blocked.remove(&cell) || floor.blocked.insert(cell));
}

#[test]
fn a_change_elsewhere_keeps_every_kind_of_answer() {
    let near = Formula::atom(Atom::new(number((5, 5))));
    let formulas = [
        near.clone().ef(),
        near.clone().force_eventually(),
        near.clone().and(reach((1, 6))).ef(),
        (!near.clone()).eg(),
        (!near.clone()).force_always(),
        (!near).ex(),
    ];
    let mut solver = Floor::rooms(32).solver();
    let far = solver.goal(&reach((30, 30))).unwrap();
    let goals = formulas.map(|formula| solver.goal(&formula).unwrap());
    assert!(goals.iter().all(|&goal| work(&mut solver, goal, (0, 0)) > 0));
    work(&mut solver, far, (24, 24));

    toggle(&mut solver, (25, 24));
    solver.change(&[], &[Atom::new(number((30, 30)))], |_| ());
    assert_eq!(goals.map(|goal| work(&mut solver, goal, (0, 0))), [0; 6]);
    assert!(work(&mut solver, far, (24, 24)) > 0);
}

#[test]
fn a_plan_that_is_cut_is_kept_beyond_the_cut_and_repaired_before_it() {
    let mut solver = Floor::rooms(64).solver();
    let goal = solver.goal(&reach((60, 3))).unwrap();
    let cold = work(&mut solver, goal, (2, 3));
    let mut plan = Plan::default();
    solver.plan(goal, &(2, 3), &mut Budget::new(0), &mut plan);

    toggle(&mut solver, plan.states()[2]);
    assert_eq!(work(&mut solver, goal, plan.states()[6]), 0);
    let repair = work(&mut solver, goal, (2, 3));
    assert!(repair > 0 && repair < cold, "{repair} against {cold}");
}

#[test]
fn an_unfinished_search_outlasts_a_change_that_it_has_not_met() {
    let mut solver = Floor { estimates: false, ..Floor::rooms(64) }.solver();
    let goal = solver.goal(&reach((30, 30))).unwrap();
    let whole = work(&mut solver, goal, (0, 0));
    solver.clear();
    let mut spent = 0;
    let mut verdict = NOT_YET;
    while verdict == NOT_YET && spent < 2 * whole {
        toggle(&mut solver, (60, 60));
        let mut budget = Budget::new(100);
        verdict = solver.decide(goal, &(0, 0), &mut budget).verdict();
        spent += budget.spent();
    }
    assert!(verdict == Verdict::True && spent <= whole, "{spent} against {whole}");
}

#[test]
fn a_state_that_a_change_unloads_makes_the_plan_through_it_unknown() {
    let mut solver = Model::new(&[(0, 0, 1, 1), (1, 0, 2, 1)], &[&[2]]).solver();
    let goal = solver.goal(&atom(0).ef()).unwrap();
    for (unloaded, verdict) in
        [(None, Verdict::True), (Some(1), Verdict::Unknown(Reason::Unloaded)), (None, Verdict::True)]
    {
        solver.change(&[1, 77], &[], |model| model.unloaded = unloaded);
        assert_eq!(solver.decide(goal, &0, &mut Budget::unlimited()).verdict(), verdict);
    }
}

#[test]
fn a_change_after_baking_is_heeded() {
    let mut solver = Model::new(&[(0, 0, 1, 1), (1, 0, 2, 1)], &[&[2]]).solver();
    let goal = solver.goal(&atom(0).ef()).unwrap();
    solver.bake(&[0], &[("reach", goal)]).unwrap();
    solver.change(&[1], &[], |model| model.transitions[1].clear());
    assert_eq!(solver.check(goal, &0, &mut Budget::unlimited()), Verdict::False);
}
