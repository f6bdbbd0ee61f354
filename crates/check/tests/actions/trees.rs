//! A tree that plans, beside the twin that a check is given and beside the verdicts on that.

use foreknow_check::{Engine, Options, Verdict, check};
use foreknow_model::tree::Compiled;
use foreknow_model::{LoadOptions, Model};
use foreknow_runtime::tree::{Agents, Call, Leaves, Status, Tree, Value};
use foreknow_source::FileSystem;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::for_each_sketch;
use crate::generator::{Sketch, Type};
use crate::naive::Formula;

/// Answers at random, and notes every call.
struct Game {
    rng: Pcg32,
    log: Vec<String>,
}

impl Leaves for Game {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.log.push(format!("start {}", call.name()));
        self.tick(call)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        let status = [Status::Success, Status::Success, Status::Running, Status::Failure][self.rng.random_range(0..4)];
        self.log.push(format!("{}: {status:?}", call.name()));
        status
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.log.push(format!("halt {}", call.name()));
    }
}

fn random_tree(rng: &mut Pcg32, sketch: &Sketch, text: &str) -> (Model, String) {
    let mut actions = text.to_owned();
    for number in 0..2 {
        let formula = Formula::random_goal(rng, sketch, 1 + number).as_goal(sketch);
        let plain = sketch.show(&sketch.condition(rng, 1));
        let form = if rng.random() { formula } else { format!("possible = \"{plain}\"") };
        actions += &format!("[goals.G{number}]\n{form}\n");
    }
    let ports = ["", "goal=\"G0\"", "goal=\"G1;G0\" max_failures=\"2\"", "budget=\"150\""];
    let [first, second] = [(); 2].map(|()| format!("<PursueGoal {}/>", ports[rng.random_range(0..ports.len())]));
    let body = match rng.random_range(0..4) {
        0 => first,
        1 => format!("<ReactiveFallback><Other/>{first}</ReactiveFallback>"),
        2 => format!("<Sequence>{first}{second}</Sequence>"),
        _ => format!("<RetryUntilSuccessful num_attempts=\"2\">{first}</RetryUntilSuccessful>"),
    };
    let xml = format!("<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\">{body}</BehaviorTree></root>");
    let files = FileSystem::in_memory().with_text("a.toml", actions.clone());
    let files = files.with_text("t.rules.toml", "format = 1\naction_file = \"a.toml\"");
    let model = Model::parse_with("t.xml", xml.as_str(), &LoadOptions::new().file_system(&files));
    let text = format!("{actions}{xml}\n");
    (model.unwrap_or_else(|error| panic!("{text}{error}")), text)
}

/// All that a game sees of some ticks, and the values of the keys after each.
fn play(tree: &Tree, sketch: &Sketch, seed: u64) -> (Vec<String>, Vec<Vec<i64>>) {
    let mut agents = Agents::new(tree, 1, 0);
    let mut game = Game { rng: Pcg32::seed_from_u64(seed), log: Vec::new() };
    let keys = Vec::from_iter(
        sketch.keys.iter().enumerate().map(|(number, key)| (tree.key(&format!("k{number}")).unwrap(), key)),
    );
    let value = |of_type: Type, number: i64| match of_type {
        Type::Bool => Value::Bool(number == 1),
        Type::Number => Value::Int(number),
        Type::List => Value::from(["red", "green", "blue"][number as usize]),
    };
    let mut states = Vec::new();
    for _ in 0..60 {
        for &(entry, key) in keys.iter().filter(|(_, key)| key.is_fact) {
            if game.rng.random_ratio(1, 3) {
                agents.set(0, entry, value(key.of_type, game.rng.random_range(key.of_type.values()))).unwrap();
            }
        }
        let status = agents.tick(0, &mut game).unwrap();
        game.log.push(format!("{status:?}"));
        let held = keys.iter().map(|&(entry, key)| {
            key.of_type.values().find(|&number| agents.get(0, entry) == value(key.of_type, number))
        });
        states.push(held.map(Option::unwrap).collect());
        if game.rng.random_ratio(1, 10) {
            let save = agents.save();
            agents = Agents::new(tree, 0, 0);
            assert!(agents.load(&save, &[]).unwrap().is_whole());
        }
    }
    (game.log, states)
}

#[test]
fn a_tree_that_plans_does_what_its_twin_does() {
    let mut starts = 0;
    let mut halts = 0;
    for_each_sketch(4000..4600, |rng, sketch, _, text| {
        let (model, text) = random_tree(rng, sketch, text);
        let tree = Tree::from_bytes(&model.bake().unwrap()).unwrap();
        let twin = &Compiled::for_exact_check(&model).unwrap().tree;
        let seed = rng.random();
        let played = play(&tree, sketch, seed);
        assert_eq!(played, play(twin, sketch, seed), "{text}");
        starts += played.0.iter().filter(|line| line.starts_with("start A")).count();
        halts += played.0.iter().filter(|line| line.starts_with("halt A")).count();
    });
    assert!(starts > 1000 && halts > 50, "too tame: {starts}, {halts}");
}

#[test]
fn what_is_proved_of_a_tree_that_plans_holds_as_it_runs_and_the_engines_agree() {
    let mut tally = [0, 0];
    for_each_sketch(5000..5080, |rng, sketch, _, text| {
        let (mut model, text) = random_tree(rng, sketch, text);
        let conditions = Vec::from_iter((0..4).map(|_| sketch.condition(rng, 2)));
        let specs =
            conditions.iter().map(|condition| model.parse_spec("spec", &format!("AX AG !{}", sketch.show(condition))));
        let specs = specs.collect::<Result<Vec<_>, _>>().unwrap();
        let [explicit, symbolic, sat] = [Engine::Explicit, Engine::Symbolic, Engine::Sat].map(|engine| {
            let options = Options::new().engine(engine).automatic_warnings(engine == Engine::Sat);
            check(&model, &specs, &options).unwrap_or_else(|error| panic!("{text}{error}"))
        });
        let (_, states) = play(&Compiled::of(&model).unwrap().tree, sketch, rng.random());
        for (rule, condition) in conditions.iter().enumerate() {
            let verdict = symbolic.outcomes()[rule].verdict();
            for other in [&explicit, &sat].map(|report| report.outcomes()[rule].verdict()) {
                assert!(other == verdict || matches!(other, Verdict::Unknown(_)), "{text}{}", specs[rule].text());
            }
            let is_broken = states.iter().any(|state| condition.holds(state));
            assert!(
                verdict == Verdict::False || verdict == Verdict::True && !is_broken,
                "{text}{}",
                specs[rule].text()
            );
            tally[usize::from(verdict == Verdict::True)] += 1;
        }
    });
    assert!(tally[0] > 30 && tally[1] > 30, "too tame: {tally:?}");
}
