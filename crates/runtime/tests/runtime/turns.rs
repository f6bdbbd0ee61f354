//! Searches take turns: a long one neither starves the others nor is starved by them.

use foreknow_runtime::{Atom, Budget, Capacity, Goal, Solver, Successors, System, Verdict};

use crate::model::{Model, Random, atom};
use crate::queries::{NOT_YET, Question, guide};

/// Separate corridors. A state is a corridor and the steps to its door.
struct Corridors;

impl System for Corridors {
    type State = (usize, u32);
    type Action = ();

    fn successors(&mut self, &(corridor, left): &(usize, u32), out: &mut Successors<'_, (usize, u32), ()>) {
        out.add((), (corridor, left.saturating_sub(1)));
    }

    fn holds(&mut self, &(_, left): &(usize, u32), _: Atom) -> bool {
        left == 0
    }
}

fn corridors() -> (Solver<Corridors>, Goal) {
    let mut solver = Solver::new(Corridors, Capacity::states(1_000_000)).unwrap();
    let goal = solver.goal(&atom(0).ef()).unwrap();
    (solver, goal)
}

/// The frame in which each NPC gets its answer, if they ask in the same order in every frame and pass one budget on.
fn frames_to_answer(lengths: &[u32], units: u64) -> Vec<usize> {
    let (mut solver, goal) = corridors();
    let mut answered = vec![None; lengths.len()];
    for frame in 0..2000 {
        let mut budget = Budget::new(units);
        for (npc, &length) in lengths.iter().enumerate() {
            if solver.decide(goal, &(npc, length), &mut budget).verdict() == Verdict::True {
                answered[npc].get_or_insert(frame);
            }
        }
        assert!(budget.spent() <= units + 2);
    }
    answered.into_iter().map(|frame| frame.expect("all are answered in the end")).collect()
}

#[test]
fn a_long_search_that_asks_first_leaves_budget_for_the_rest() {
    let frames = frames_to_answer(&[[100_000].as_slice(), &[20; 20]].concat(), 1000);
    assert!(frames[0] > 400 && frames[1..].iter().all(|&frame| frame <= 5), "{frames:?}");
}

#[test]
fn short_searches_pass_several_long_ones() {
    let frames = frames_to_answer(&[200_000, 200_000, 200_000, 20, 20, 20], 10_000);
    let first_long = frames[..3].iter().min().unwrap();
    assert!(frames[3..].iter().all(|frame| 4 * frame < *first_long), "{frames:?}");
}

#[test]
fn with_a_budget_of_its_own_a_short_search_does_not_wait_at_all() {
    let (mut solver, goal) = corridors();
    for npc in 1..50 {
        assert_eq!(solver.decide(goal, &(0, 100_000), &mut Budget::new(200)).verdict(), NOT_YET);
        assert_eq!(solver.decide(goal, &(npc, 20), &mut Budget::new(200)).verdict(), Verdict::True);
    }
}

#[test]
fn an_npc_that_follows_its_guesses_gets_an_answer_though_it_never_asks_from_one_state_twice() {
    for units in [500, 50_000] {
        let (mut solver, goal) = corridors();
        let mut verdicts =
            (0..2500).map(|step| solver.decide(goal, &(0, 100_000 - step), &mut Budget::new(units)).verdict());
        assert!(verdicts.any(|verdict| verdict == Verdict::True), "{units} units");
    }
}

#[test]
fn searches_that_take_turns_all_end_with_the_cheapest_plans() {
    for seed in 0..300 {
        let random = &mut Random(seed);
        let mut model = Model::random_of_any_kind(random);
        guide(std::slice::from_mut(&mut model), random);
        let mut solver = model.solver();
        let questions = Question::some(&model, random);
        let ready = |question: &Question| (solver.goal(&question.formula()).unwrap(), question.truth(&model));
        let goals = Vec::from_iter(questions.iter().map(ready));
        // Few goals, so that two searches for one are often unfinished together.
        let few = [(); 2].map(|()| &goals[random.below(goals.len())]);
        let mut npcs = Vec::from_iter((0..12).map(|_| (random.pick(&few), random.below(model.size()))));
        for _ in 0..100_000 {
            npcs.retain(|((goal, truth), state)| {
                let verdict = solver.decide(*goal, state, &mut Budget::new(random.below(6) as u64)).verdict();
                assert!([NOT_YET, truth.holds[*state].into()].contains(&verdict), "seed {seed}");
                verdict == NOT_YET
            });
        }
        assert!(npcs.is_empty(), "seed {seed}");
        for _ in 0..2 * model.size() {
            let (goal, truth) = random.pick(&few);
            truth.compare(&mut solver, *goal, true, random, seed);
        }
    }
}
