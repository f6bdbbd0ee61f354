//! Many goals in one solver: parameters, the memory that they share, eviction, and goals that many ask about.

use foreknow_runtime::{Atom, Budget, Capacity, Formula, Guidance, Paths, Plan, Solver, Successors, System, Verdict};

use crate::model::{Model, Random, atom};
use crate::queries::{Modelled, Question, guide};
use crate::rooms::{Cell, Floor, number, reach, work};

/// A model in which atom 0, with a parameter, holds in the states that the parameter's bits name.
struct Marked(Model);

impl Marked {
    fn is_marked(state: usize, parameter: u64) -> bool {
        parameter >> (state % 64) & 1 == 1
    }

    /// The model in which atom 0 means that with no parameter.
    fn with(&self, parameter: u64) -> Model {
        let mut model = self.0.clone();
        for (state, labels) in model.labels.iter_mut().enumerate() {
            labels[0] = Self::is_marked(state, parameter);
        }
        model
    }
}

impl Modelled for Marked {
    fn model(&self) -> &Model {
        &self.0
    }
}

impl System for Marked {
    type State = usize;
    type Action = u8;

    fn successors(&mut self, state: &usize, out: &mut Successors<'_, usize, u8>) {
        self.0.successors(state, out);
    }

    fn holds(&mut self, state: &usize, atom: Atom) -> bool {
        self.0.holds(state, atom)
    }

    fn holds_with(&mut self, &state: &usize, atom: Atom, parameter: u64) -> bool {
        assert_eq!(atom, Atom::new(0), "no other atom takes the parameter");
        Self::is_marked(state, parameter)
    }

    fn paths(&self) -> Paths {
        self.0.paths
    }

    fn justice(&mut self, from: &usize, action: u8, to: &usize) -> u64 {
        self.0.justice(from, action, to)
    }
}

#[test]
fn a_goal_with_a_parameter_agrees_with_the_full_check_through_evictions_and_changes() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let size = random.pick(&[2, 5, 13, 21, 34]);
        let justice = random.pick(&[0, 2]);
        let paths = random.pick(&[Paths::Looping, Paths::Looping, Paths::Infinite { justice }]);
        let model = Model::random_of_size(random, paths, size);
        let questions = Question::some(&model, random);
        let capacity = Capacity::states(size).cache_bytes(random.pick(&[0, 0, 1 << 20]));
        let guidance = random.pick(&[Guidance::Cheapest, Guidance::CheapestInAll]);
        let mut solver = Solver::new(Marked(model), capacity).unwrap();
        let with_parameter =
            |question: &Question| solver.goal_with_parameter(&question.formula(), &[Atom::new(0)]).unwrap();
        let goals = Vec::from_iter(questions.iter().map(with_parameter));
        let mut solver = solver.with_guidance(guidance);
        let parameters = [(); 12].map(|()| 1 << random.below(size) | 1 << random.below(64));
        for _ in 0..60 {
            let which = random.below(goals.len());
            let parameter = random.pick(&parameters);
            let truth = questions[which].truth(&solver.system().with(parameter));
            for _ in 0..random.pick(&[1, 1, 8]) {
                truth.compare(&mut solver, goals[which].with(parameter), true, random, seed);
            }
            if random.below(5) == 0 {
                let state = random.below(size);
                let other = Model::random_of_size(random, paths, size).transitions.swap_remove(state);
                solver.change(&[state], &[], |marked| marked.0.transitions[state] = other);
            }
        }
    }
}

#[test]
fn goals_that_outgrow_the_cache_agree_with_the_full_check() {
    for seed in 0..100 {
        let random = &mut Random(seed);
        let mut model = Model::random_of_size(random, Paths::Looping, 60);
        guide(std::slice::from_mut(&mut model), random);
        let mut questions = Question::some(&model, random);
        questions.extend((0..60).map(|_| Question::Any(model.random_formula(random, 2))));
        let mut solver = Solver::new(model.clone(), Capacity::states(60).cache_bytes(0)).unwrap();
        let ready = |question: &Question| (solver.goal(&question.formula()).unwrap(), question.truth(&model));
        let goals = Vec::from_iter(questions.iter().map(ready));
        for _ in 0..600 {
            let (goal, truth) = &goals[random.below(goals.len())];
            truth.compare(&mut solver, *goal, true, random, seed);
        }
    }
}

#[test]
fn a_goal_that_many_share_gives_each_the_cheapest_plan() {
    for seed in 0..150 {
        let random = &mut Random(seed);
        let mut model = Model::random_of_size(random, Paths::Looping, 150);
        for (state, labels) in model.labels.iter_mut().enumerate() {
            *labels = [state % 70 == 0, random.below(30) > 0, false];
        }
        guide(std::slice::from_mut(&mut model), random);
        let question = Question::Until { forced: seed % 4 == 1 };
        let truth = question.truth(&model);
        let mut solver = model.solver();
        let goal = solver.goal(&question.formula()).unwrap();
        for _ in 0..150 {
            truth.compare(&mut solver, goal, true, random, seed);
        }
    }
}

/// `count` cells all over the floor, and in no wall.
fn scattered(count: usize, side: u8, random: &mut Random) -> Vec<Cell> {
    let mut indoors = || (random.below(usize::from(side / 8)) * 8 + random.below(7)) as u8;
    (0..count).map(|_| (indoors(), indoors())).collect()
}

#[test]
fn all_who_share_a_goal_take_a_few_passes_over_the_map_between_them() {
    for (forced, estimates) in [(false, true), (false, false), (true, true)] {
        let mut solver = Floor { estimates, ..Floor::rooms(64) }.solver();
        let exit = Formula::atom(Atom::new(number((3, 3))));
        let goal = solver.goal(&if forced { exit.force_eventually() } else { exit.ef() }).unwrap();
        let nowhere = solver
            .goal(&if forced { Formula::constant(false).force_eventually() } else { Formula::constant(false).ef() })
            .unwrap();
        let mut one_pass = Budget::unlimited();
        solver.decide(nowhere, &(0, 0), &mut one_pass);
        solver.clear();
        let cells = scattered(1000, 64, &mut Random(1));
        let total: u64 = cells.into_iter().map(|cell| work(&mut solver, goal, cell)).sum();
        assert!(total < 10 * one_pass.spent(), "{total} against {}", one_pass.spent());
    }
}

#[test]
fn memory_does_not_grow_with_goals_times_capacity() {
    let counted = allocation_counter::measure(|| {
        let mut solver = Solver::new(Floor::rooms(128), Capacity::states(200_000)).unwrap();
        for cell in scattered(1000, 128, &mut Random(1)) {
            solver.goal(&reach(cell)).unwrap();
        }
    });
    assert!(counted.bytes_max < 100_000_000, "{} bytes", counted.bytes_max);
}

#[test]
fn any_number_of_places_take_no_allocation_and_a_goal_in_use_is_not_evicted() {
    let mut solver = Solver::new(Floor::rooms(32), Capacity::states(1024).cache_bytes(100_000)).unwrap();
    let go = solver.goal_with_parameter(&atom(0).ef(), &[Atom::new(0)]).unwrap();
    let places = scattered(500, 32, &mut Random(1));
    let home = go.with(number((30, 30)).into());
    let once = go.with(number((0, 30)).into());
    let counted = allocation_counter::measure(|| {
        assert!(work(&mut solver, home, (0, 0)) > 0 && work(&mut solver, once, (0, 0)) > 0);
        for &place in places.iter().filter(|&&place| place != (0, 30)) {
            work(&mut solver, go.with(number(place).into()), (16, 16));
            assert_eq!(work(&mut solver, home, (0, 0)), 0);
        }
        assert!(work(&mut solver, once, (0, 0)) > 0);
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn what_is_left_of_a_goal_keeps_its_parameter_and_a_part_without_it_is_solved_once() {
    let key = Atom::new(number((20, 4)));
    let mut solver = Floor::rooms(32).solver();
    let deliver = solver.goal_with_parameter(&Formula::atom(key).and(atom(0).ef()).ef(), &[Atom::new(0)]).unwrap();
    let mut plan = Plan::default();
    for place in [(3, 28), (28, 28)] {
        let goal = deliver.with(number(place).into());
        assert_eq!(solver.plan(goal, &(0, 0), &mut Budget::unlimited(), &mut plan), Verdict::True);
        assert!(plan.states().contains(&(20, 4)) && plan.states().ends_with(&[place]));
        let then = solver.decide(goal, &(20, 4), &mut Budget::new(0)).then();
        assert!(then != goal && then.parameter() == goal.parameter());
    }

    let fetch = solver.goal_with_parameter(&atom(0).and(Formula::atom(key).ef()), &[Atom::new(0)]).unwrap();
    assert!(work(&mut solver, fetch.with(number((0, 0)).into()), (0, 0)) > 100);
    assert_eq!(work(&mut solver, fetch.with(number(plan.states()[1]).into()), plan.states()[1]), 1);
}

#[test]
fn a_goal_is_baked_for_each_of_its_parameters() {
    let mut solver = Solver::new(Floor::rooms(8), Capacity::states(64).cache_bytes(0)).unwrap();
    let go = solver.goal_with_parameter(&atom(0).ef(), &[Atom::new(0)]).unwrap();
    let names = Vec::from_iter((1..7).flat_map(|y| [format!("south {y}"), format!("east {y}")]));
    let places = (1..7).flat_map(|far| [(0, far), (far, 0)]);
    let goals = Vec::from_iter(names.iter().zip(places).map(|(name, place)| (&**name, go.with(number(place).into()))));
    let baking = solver.bake(&[(0, 0)], &goals).unwrap();
    let baked = baking.finish(baking.actions().iter().map(|cell| format!("{cell:?}")).collect(), None).unwrap();
    for name in &names {
        let action = baked.decide(baked.goal(name).unwrap(), 0).unwrap().action().unwrap();
        assert_eq!(baked.actions()[action], if name.starts_with("south") { "(0, 1)" } else { "(1, 0)" });
    }
}

#[test]
fn after_clearing_a_query_and_its_work_depend_on_nothing_before() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let model = Model::random_of_any_kind(random);
        let questions = Question::some(&model, random);
        let [mut used, mut fresh] = [(); 2].map(|()| model.solver());
        let goals = Vec::from_iter(questions.iter().map(|question| {
            fresh.goal(&question.formula()).unwrap();
            used.goal(&question.formula()).unwrap()
        }));
        let queries = [(); 80].map(|()| (random.pick(&goals), random.below(model.size()), random.below(200) as u64));
        for &(goal, state, units) in &queries[..40] {
            used.decide(goal, &state, &mut Budget::new(units));
            used.change(&[random.below(model.size())], &[], |_| ());
        }
        used.clear();
        for &(goal, state, units) in &queries[40..] {
            let ask = |solver: &mut Solver<Model>| {
                let mut budget = Budget::new(units);
                (solver.decide(goal, &state, &mut budget), budget)
            };
            assert_eq!(ask(&mut used), ask(&mut fresh), "seed {seed}");
        }
    }
}
