//! Random action files: verdicts, plans and warnings against naive fixpoints, and trees that plan against their twins.

mod generator;
mod naive;
mod trees;

use std::collections::BTreeSet;

use foreknow_check::{Engine, Options, Trace, Verdict, check, plan};
use foreknow_model::Model;
use foreknow_runtime::planning::{Domain, Planner};
use foreknow_runtime::{self as runtime, Budget, Capacity};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use generator::{Sketch, State};
use naive::{Formula, Naive};

fn for_each_sketch(seeds: std::ops::Range<u64>, mut test: impl FnMut(&mut Pcg32, &Sketch, &Naive, &str)) {
    for seed in seeds {
        let mut rng = Pcg32::seed_from_u64(seed);
        let sketch = Sketch::random(&mut rng);
        test(&mut rng, &sketch, &Naive::new(&sketch), &format!("# seed {seed}\n{}", sketch.text()));
    }
}

fn read(text: &str) -> Model {
    Model::parse("random.toml", text).unwrap_or_else(|error| panic!("{text}{error}"))
}

/// The states of a trace, each of whose steps must be one of the sketch's.
fn replay(sketch: &Sketch, naive: &Naive, trace: &Trace) -> Vec<State> {
    let number = |(key, (_, value)): (&generator::Key, (&str, &foreknow_model::Value))| {
        key.of_type.values().find(|&number| key.of_type.text(number).eq_ignore_ascii_case(&value.to_string())).unwrap()
    };
    let states = trace.states().iter().map(|state| sketch.keys.iter().zip(state.values()).map(number).collect());
    let states: Vec<State> = states.collect();
    let targets = states[1..].iter().chain(trace.loop_from().map(|step| &states[step]));
    for ((from, to), action) in states.iter().zip(targets).zip(trace.actions()) {
        let choice = naive.choices[from].iter().find(|choice| action.names().next() == Some(&choice.name));
        assert!(choice.is_some_and(|choice| choice.results.contains(to)), "{}{trace}", sketch.text());
    }
    states
}

#[test]
fn verdicts_agree_with_naive_fixpoints_on_each_engine_and_every_counterexample_replays() {
    let mut tally = [0, 0];
    for_each_sketch(0..400, |rng, sketch, naive, text| {
        let mut model = read(text);
        let formulas = Vec::from_iter((0..8).map(|index| Formula::random(rng, sketch, 1 + index % 3)));
        let specs =
            Vec::from_iter(formulas.iter().map(|formula| model.parse_spec("spec", &formula.text(sketch)).unwrap()));
        let engine = if rng.random() { Engine::Explicit } else { Engine::Symbolic };
        let report = check(&model, &specs, &Options::new().engine(engine).automatic_warnings(false));
        let report = report.unwrap_or_else(|error| panic!("{text}{error}"));
        for (formula, outcome) in formulas.iter().zip(report.outcomes()) {
            let satisfying = naive.label(formula);
            let holds = naive.starts.is_subset(&satisfying);
            let expected = if holds { Verdict::True } else { Verdict::False };
            assert_eq!(outcome.verdict(), expected, "{text}{}", formula.text(sketch));
            if !holds {
                let start = &replay(sketch, naive, outcome.trace().unwrap())[0];
                assert!(naive.starts.contains(start) && !satisfying.contains(start), "{text}{}", formula.text(sketch));
            }
            tally[usize::from(holds)] += 1;
        }
    });
    assert!(tally[0] > 500 && tally[1] > 500, "too tame: {tally:?}");
}

#[test]
fn a_plan_is_a_cheapest_one_and_a_goal_out_of_reach_is_explained() {
    let mut long_plans = 0;
    let mut refusals = 0;
    for_each_sketch(1000..1600, |rng, sketch, naive, text| {
        let mut model = read(text);
        let start = naive.choices.keys().nth(rng.random_range(0..naive.choices.len())).unwrap();
        let values = sketch.keys.iter().zip(start).enumerate();
        let values = values.map(|(number, (key, &value))| format!("k{number} = {}", key.of_type.text(value)));
        model.start_from("start", &Vec::from_iter(values).join(" & ")).unwrap();
        for _ in 0..6 {
            let hold = generator::Condition::Not(Box::new(sketch.condition(rng, 2)));
            let goal = sketch.condition(rng, 2);
            let steps = rng.random_ratio(1, 3).then(|| rng.random_range(0..6));
            let until = steps.map_or("U".to_owned(), |steps| format!("BU 0..{steps}"));
            let formula = format!("E [{} {until} {}]", sketch.show(&hold), sketch.show(&goal));
            let spec = model.parse_spec("goal", &formula).unwrap();
            let found = plan(&model, &spec, &Options::new()).unwrap_or_else(|error| panic!("{text}{formula}\n{error}"));
            assert_eq!(found.cost(), naive.least_cost(start, &hold, &goal, steps), "{text}{formula} from {start:?}");
            match found.trace() {
                Some(trace) => {
                    let states = replay(sketch, naive, trace);
                    let (last, before) = states.split_last().unwrap();
                    assert!(states[0] == *start && goal.holds(last) && before.iter().all(|state| hold.holds(state)));
                    long_plans += usize::from(before.len() > 1);
                }
                None => {
                    assert!(found.explanation().unwrap().contains("is out of reach"), "{text}{formula}");
                    refusals += 1;
                }
            }
        }
    });
    assert!(long_plans > 60 && refusals > 300, "too tame: {long_plans}, {refusals}");
}

#[test]
fn a_baked_file_has_the_naive_verdict_in_every_state_under_any_slicing_of_the_budget() {
    let mut resumed = 0;
    for_each_sketch(2000..2300, |rng, sketch, naive, text| {
        let formulas = Vec::from_iter((0..3).map(|index| Formula::random_goal(rng, sketch, 1 + index % 2)));
        let goals = formulas.iter().enumerate();
        let goals = goals.map(|(number, formula)| format!("[goals.G{number}]\n{}\n", formula.as_goal(sketch)));
        let text = text.to_owned() + &String::from_iter(goals);
        let domain = Domain::from_bytes(&read(&text).bake().unwrap()).unwrap();
        let mut planner = Planner::new(&domain, Capacity::states(2000).transitions(60_000)).unwrap();
        let satisfying = Vec::from_iter(formulas.iter().map(|formula| naive.label(formula)));
        let mut agent = domain.agent();
        for state in naive.choices.keys() {
            for (key, &value) in state.iter().enumerate() {
                agent.set_number(key, value);
            }
            let goal = rng.random_range(0..formulas.len());
            let slices =
                std::iter::repeat_with(|| planner.pursue(goal, &agent, &mut Budget::new(rng.random_range(1..200))));
            let mut slices = slices.take(100_000).enumerate();
            let (count, choice) =
                slices.find(|(_, choice)| !matches!(choice.verdict(), runtime::Verdict::Unknown(_))).unwrap();
            assert_eq!(
                choice.verdict() == runtime::Verdict::True,
                satisfying[goal].contains(state),
                "{text}G{goal} in {state:?}"
            );
            resumed += usize::from(count > 0);
        }
    });
    assert!(resumed > 300, "too tame: {resumed}");
}

#[test]
fn an_action_is_called_dead_exactly_if_no_run_can_take_it() {
    let mut dead = 0;
    for_each_sketch(3000..3300, |_, sketch, naive, text| {
        let report = check(&read(text), &[], &Options::new()).unwrap_or_else(|error| panic!("{text}{error}"));
        let taken =
            naive.reachable().into_iter().flat_map(|state| naive.choices[&state].iter().map(|choice| &choice.name));
        let taken = BTreeSet::from_iter(taken);
        for name in (0..sketch.action_count()).map(|number| format!("A{number}")) {
            let is_told =
                report.warnings().iter().any(|warning| warning.message() == format!("`{name}` can never run"));
            assert_eq!(is_told, !taken.contains(&name), "{text}{name}");
            dead += usize::from(is_told);
        }
    });
    assert!(dead > 100, "too tame: {dead}");
}
