//! Seeded random models and formulas, checked against a naive fixpoint checker that shares no code with Foreknow.

mod formula;
mod model;
mod naive;
mod planning;

use foreknow_check::{Engine, Options, Trace, Verdict, check, plan};
use foreknow_model::Model;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use formula::{Ctl, Tense};
use model::Sketch;
use naive::Naive;

fn for_each_model(seeds: std::ops::Range<u64>, mut test: impl FnMut(&mut Pcg32, &Sketch, &Naive, &mut Model, &str)) {
    for seed in seeds {
        let mut rng = Pcg32::seed_from_u64(seed);
        let sketch = Sketch::random(&mut rng);
        let text = format!("-- seed {seed}\n{sketch}");
        let mut model = Model::parse("random.smv", text.as_str()).unwrap_or_else(|error| panic!("{text}{error}"));
        test(&mut rng, &sketch, &Naive::new(&sketch), &mut model, &text);
    }
}

fn either_engine(rng: &mut Pcg32) -> Options {
    Options::new().engine(if rng.random() { Engine::Explicit } else { Engine::Symbolic })
}

fn verdict(holds: bool) -> Verdict {
    if holds { Verdict::True } else { Verdict::False }
}

#[test]
fn verdicts_agree_with_naive_fixpoints_and_every_counterexample_replays() {
    let mut failures = 0;
    let mut lassos = 0;
    let mut long = 0;
    for_each_model(0..1500, |rng, sketch, naive, model, text| {
        let formulas: Vec<Ctl> = (0..8).map(|index| Ctl::random(rng, sketch, 1 + index % 4)).collect();
        let specs: Vec<_> =
            formulas.iter().map(|formula| model.parse_spec("spec", &formula.to_string()).unwrap()).collect();
        let report = check(model, &specs, &either_engine(rng).count_states(true))
            .unwrap_or_else(|error| panic!("{text}{error}"));
        assert_eq!(
            report.reachable_states().unwrap().to_u128(),
            Some(naive.distances(|_| true).iter().flatten().count() as u128),
            "{text}"
        );
        for (formula, outcome) in formulas.iter().zip(report.outcomes()) {
            assert_eq!(outcome.verdict(), verdict(naive.holds(formula)), "{text}SPEC {formula}");
            if outcome.verdict() == Verdict::False {
                let trace = outcome.trace().unwrap();
                assert!(naive.shows(trace, &Ctl::Not(Box::new(formula.clone()))), "{text}SPEC {formula}\n{trace}");
                failures += 1;
                lassos += usize::from(trace.loop_from().is_some());
                long += usize::from(trace.states().len() > 3);
            }
        }
    });
    assert!(
        failures > 2000 && lassos > 200 && long > 200,
        "too tame: {failures} failures, {lassos} lassos, {long} long"
    );
}

#[test]
fn invariants_fail_by_a_shortest_path() {
    let mut failures = 0;
    for_each_model(2000..3000, |rng, sketch, naive, model, text| {
        let on_steps = rng.random_bool(0.5);
        let holds = sketch.invariant(rng, on_steps);
        let spec = model.parse_spec("spec", &format!("INVARSPEC {holds}")).unwrap();
        let report = check(model, &[spec], &either_engine(rng)).unwrap_or_else(|error| panic!("{text}{error}"));
        let trace = report.outcomes()[0].trace();
        if let Some(trace) = trace {
            naive.replay(trace);
        }
        let nearest = match ["next", "i0", "i1"].iter().any(|word| holds.to_string().contains(word)) {
            true => naive.nearest_step_against(&holds).map(|steps| steps + 1),
            false => naive.nearest_state_against(&holds),
        };
        let steps = trace.map(|trace| trace.actions().len());
        assert_eq!(steps, nearest, "{text}INVARSPEC {holds}");
        assert_eq!(report.outcomes()[0].verdict(), verdict(trace.is_none()));
        failures += usize::from(steps.is_some_and(|steps| steps > 0));
    });
    assert!(failures > 100, "too tame: {failures} failures after the start");
}

#[test]
fn a_nested_goal_gets_the_plan_that_is_shortest_in_all() {
    let mut long = 0;
    for_each_model(4000..5500, |rng, sketch, naive, model, text| {
        let [through, key, exit] = [0; 3].map(|_| Ctl::Atom(sketch.condition(rng)));
        let leave = Ctl::Temporal { all: false, tense: Tense::Eventually, window: None, operands: vec![exit.clone()] };
        let then = Ctl::Join("&", Box::new([key.clone(), leave]));
        let goal =
            Ctl::Temporal { all: false, tense: Tense::Until, window: None, operands: vec![through.clone(), then] };
        let spec = model.parse_spec("goal", &goal.to_string()).unwrap();
        let found = plan(model, &spec, &Options::new()).unwrap();
        assert_eq!(found.verdict(), verdict(naive.holds(&goal) && naive.has_fair_start()), "{text}SPEC {goal}");
        if let Some(trace) = found.trace() {
            assert!(naive.shows(trace, &goal), "{text}SPEC {goal}\n{trace}");
            assert_eq!(
                Some(trace.actions().len()),
                naive.fewest_steps(&through, &key, &exit),
                "{text}SPEC {goal}\n{trace}"
            );
            long += usize::from(trace.actions().len() > 1);
        }
        assert_eq!(found.trace().map(Trace::loop_from), (found.verdict() == Verdict::True).then_some(None));
    });
    assert!(long > 20, "too tame: {long} plans of several steps");
}
