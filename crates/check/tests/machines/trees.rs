//! A machine that runs trees is compiled in another way than one that runs none. These hold the two to one meaning.

use std::time::Duration;

use foreknow_check::{Engine, Options, Verdict, check};
use foreknow_model::{LoadOptions, Model};
use foreknow_runtime::machine::Machine;
use foreknow_runtime::tree::{Agents, Call, Status, Tree};
use foreknow_source::FileSystem;
use rand::Rng;
use rand_pcg::Pcg64;

use crate::generator::Generator;
use crate::peer;

const TREE: &str = "<root BTCPP_format='4'><BehaviorTree ID='T'><Work/></BehaviorTree></root>";

/// The machine with a tree in each of these states.
fn with_trees(text: &str, states: &[usize]) -> Model {
    let text = states.iter().fold(text.to_owned(), |text, state| {
        text.replacen(&format!("S{state}]\n"), &format!("S{state}]\ntree = 't.xml'\n"), 1)
    });
    let files = FileSystem::in_memory().with_text("t.xml", TREE);
    Model::parse_with("m.toml", &text, &LoadOptions::new().file_system(&files))
        .unwrap_or_else(|error| panic!("{text}{error}"))
}

fn determined(seed: u64) -> (String, Pcg64) {
    let mut generator = Generator::new(seed | 1);
    generator.is_determined = true;
    (generator.machine(), generator.rng)
}

/// Sets random facts and events, and returns them.
fn sense(agents: &mut Agents, rng: &mut Pcg64) -> [(&'static str, f64); 8] {
    let mut draw = |least: i32, most: i32| f64::from(rng.random_range(least..=most));
    let facts = [
        ("seen", draw(0, 1)),
        ("health", draw(0, 12)),
        ("level", draw(-1, 2)),
        ("range", draw(-4, 16) / 4.0),
        ("weather", draw(0, 2)),
        ("dt_msec", draw(3, 5)),
        ("bang", draw(-2, 1).max(0.0)),
        ("call", draw(-2, 1).max(0.0)),
    ];
    for (name, value) in facts {
        let key = agents.tree().key(name).unwrap();
        match name {
            "weather" => agents.set(0, key, ["sun", "rain", "snow"][value as usize]).unwrap(),
            "dt_msec" => agents.set_dt(0, Duration::from_millis(value as u64)).unwrap(),
            _ => agents.set(0, key, value).unwrap(),
        }
    }
    facts
}

/// The leaf of each region, as the entries of a machine that runs trees have them.
fn leaves(agents: &Agents) -> Vec<String> {
    let regions = agents.tree().keys().filter(|(_, name)| name.ends_with("state"));
    regions.map(|(key, _)| agents.get(0, key).to_string()).collect()
}

#[test]
fn a_tree_changes_nothing_of_what_its_machine_does() {
    let mut moves = 0;
    for seed in peer::seeds(400) {
        // The timers of the first states start a tick later with trees, so both begin in a state that has none.
        let (text, mut rng) = determined(2 * seed);
        let (top, rest) = text.split_once("events =").unwrap();
        let top = top.split(['\n']).take(3).collect::<Vec<_>>().join("\n");
        let rest = rest.replacen("[states.S0]", "[states.First]\ntransitions = { to = 'S0' }\n[states.S0]", 1);
        let text = format!("{top}\ntransitions = {{ on = 'call', when = 'level = 2', to = 'S1' }}\nevents ={rest}");
        let machine = Machine::from_bytes(&Model::parse("m.toml", &text).unwrap().bake().unwrap()).unwrap();
        let tree = Tree::from_bytes(&with_trees(&text, &[0, 2, 3]).bake().unwrap()).unwrap();
        let mut agent = machine.agent(&[], 0);
        let mut agents = Agents::new(&tree, 1, 0);
        for tick in 0..60 {
            for (name, value) in sense(&mut agents, &mut rng) {
                match machine.fact(name) {
                    Some(fact) => agent.set(fact, value),
                    None if value == 1.0 => agent.send(machine.event(name).unwrap()),
                    None => {}
                }
            }
            let mut expected = 0;
            moves += usize::from(agent.fire(|_| expected += 1).is_some());
            let mut waves = 0;
            let mut works = 0;
            let mut game = |call: &mut Call<'_>| {
                *(if call.id() == "wave" { &mut waves } else { &mut works }) += 1;
                Status::ALL[tick % 3]
            };
            assert_eq!(agents.tick(0, &mut game), Ok(Status::Running));
            let slots = &machine.chart().slots;
            let regions = machine.program().regions.iter();
            let states = Vec::from_iter(
                regions.map(|region| slots[region.slot].members[agent.slots()[region.slot] as usize].clone()),
            );
            let active_trees =
                ["S0", "S2", "S3"].iter().filter(|name| agent.is_in(machine.state(name).unwrap())).count();
            let count = agents.get(0, tree.key("count").unwrap()).to_i64().unwrap() as i32;
            assert_eq!(
                (leaves(&agents), waves, works, count),
                (states, expected, active_trees, agent.get(machine.variable("count").unwrap())),
                "tick {tick} of seed {seed}\n{text}"
            );
        }
    }
    assert!(moves > 5000, "{moves}");
}

#[test]
fn both_engines_give_a_machine_that_runs_trees_the_same_verdicts() {
    let mut tally = [0, 0, 0];
    for seed in peer::seeds(40) {
        let (text, _) = determined(2 * seed);
        let text = text
            .replace("after = '7ms'", "after = '7ms', deviation = '1ms'")
            .replace("score = 0.5", "weight = 'level'");
        let text =
            text.replace("hysteresis = 0.25\n", if text.contains("weight") { "" } else { "hysteresis = 0.25\n" });
        let model = with_trees(&text, &[1]);
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            let options = Options::new().engine(engine).budget(1_000_000);
            check(&model, model.specs(), &options).unwrap_or_else(|error| panic!("{text}{error}"))
        });
        for ((spec, ours), theirs) in model.specs().iter().zip(explicit.outcomes()).zip(symbolic.outcomes()) {
            if [ours, theirs].iter().any(|outcome| matches!(outcome.verdict(), Verdict::Unknown(_))) {
                tally[2] += 1;
                continue;
            }
            assert_eq!(ours.verdict(), theirs.verdict(), "seed {seed}\n{text}{}", spec.text());
            tally[usize::from(ours.verdict() == Verdict::True)] += 1;
        }
    }
    assert!(tally[0] > 30 && tally[1] > 30 && tally[2] * 4 < tally[0] + tally[1], "{tally:?}");
}

#[test]
fn a_save_loads_into_any_other_machine_that_runs_trees_and_the_next_tick_makes_it_consistent() {
    let mut game = |_: &mut Call<'_>| Status::Running;
    for seed in peer::seeds(200) {
        let (text, mut rng) = determined(2 * seed);
        let (edited, _) = determined(2 * seed + 1000);
        let [old, new] =
            [&text, &edited].map(|text| Tree::from_bytes(&with_trees(text, &[0, 1, 2, 3]).bake().unwrap()).unwrap());
        let mut saved = Agents::new(&old, 1, seed);
        for _ in 0..15 {
            sense(&mut saved, &mut rng);
            saved.tick(0, &mut game).unwrap();
        }
        let mut same = Agents::new(&old, 0, 0);
        assert!(same.load(&saved.save(), &[]).unwrap().is_whole(), "{text}");
        assert_eq!(same.snapshot(), saved.snapshot(), "{text}");

        let mut loaded = Agents::new(&new, 0, 0);
        loaded.load(&saved.save(), &[]).unwrap();
        let shape = Machine::from_bytes(&Model::parse("m.toml", &edited).unwrap().bake().unwrap()).unwrap();
        let program = shape.program();
        for _ in 0..5 {
            sense(&mut loaded, &mut rng);
            loaded.tick(0, &mut game).unwrap();
            let mut slots = vec![0.0; shape.chart().slots.len()];
            for (region, leaf) in program.regions.iter().zip(leaves(&loaded)) {
                slots[region.slot] =
                    shape.chart().slots[region.slot].members.iter().position(|name| *name == leaf).unwrap() as f64;
            }
            let is_active = |state: usize| program.is_active(state, &mut |slot| slots[slot]);
            for region in &program.regions[1..] {
                assert_eq!(
                    is_active(region.root),
                    is_active(shape.chart().states[region.root].parent),
                    "{text}{edited}"
                );
            }
            for (number, state) in shape.chart().states.iter().enumerate() {
                let is_own = |node: &usize| new.node_name(*node) == Some(&format!("#tree of {}", state.name));
                if let Some(holder) = (0..new.node_count()).find(is_own) {
                    assert_eq!(loaded.is_running(0, holder), is_active(number), "{}\n{text}{edited}", state.name);
                }
            }
        }
    }
}
