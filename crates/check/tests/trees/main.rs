//! Random trees: the verifier against running agents, and against the tree's SMV form.

mod generator;
mod opaque;
#[path = "../peer/mod.rs"]
mod peer;
mod running;
mod scenes;
mod scripts;

use std::collections::BTreeSet;

use foreknow_check::{Engine, Options, Verdict, check, conversion};
use foreknow_model::Model;
use foreknow_model::tree::Compiled;
use foreknow_runtime::tree::{Agents, Call, Leaves, Monitor, Status, Tree};
use generator::{Generator, model};
use rand::Rng;
use rand_pcg::Pcg64;

#[test]
fn the_engines_and_the_smv_form_give_the_same_verdicts() {
    let mut tally = [0, 0];
    let mut warning_codes = BTreeSet::new();
    let mut printed = 0;
    let mut settled_by_sat = 0;
    let mut dead_nodes = 0;
    for seed in peer::seeds(200) {
        let files = Generator::new(seed, true).files(3 + seed as usize % 12);
        let model = model(&files);
        let text = format!("seed {seed}\n{}\n{}", files.0, files.1);
        let options = Options::new().abstract_beyond(100, 100, 4096);
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            check(&model, model.specs(), &options.clone().engine(engine).automatic_warnings(engine == Engine::Symbolic))
                .unwrap_or_else(|error| panic!("{text}{error}"))
        });
        let mut verdicts = Vec::new();
        for ((spec, ours), theirs) in model.specs().iter().zip(explicit.outcomes()).zip(symbolic.outcomes()) {
            assert_eq!(ours.verdict(), theirs.verdict(), "{text}{}", spec.text());
            tally[usize::from(ours.verdict() == Verdict::True)] += 1;
            verdicts.push((spec.kind() as u8, theirs.verdict()));
        }
        let by_sat =
            check(&model, model.specs(), &options.clone().engine(Engine::Sat).automatic_warnings(false)).unwrap();
        for ((spec, ours), theirs) in model.specs().iter().zip(by_sat.outcomes()).zip(symbolic.outcomes()) {
            let is_settled = !matches!(ours.verdict(), Verdict::Unknown(_));
            assert!(!is_settled || ours.verdict() == theirs.verdict(), "{text}{}", spec.text());
            settled_by_sat += usize::from(is_settled);
        }
        // The warnings come from the SAT engine, so the other two can refute one that says that a node never starts.
        for warning in symbolic.warnings().iter().filter(|warning| warning.code() == "never-ticked") {
            let nodes = &Compiled::of(&model).unwrap().tree.program().plan.nodes;
            let message = warning.message();
            let name = message.split('`').nth(1).unwrap();
            if nodes.iter().filter(|node| node.name == name || node.id == name).count() == 1 {
                let mut copy = self::model(&files);
                let never = [copy.parse_spec("never", &format!("AG !started({name})")).unwrap()];
                let report = check(&copy, &never, &options.clone().engine(Engine::Symbolic).automatic_warnings(false));
                assert_eq!(report.unwrap().outcomes()[0].verdict(), Verdict::True, "{text}{message}");
                dead_nodes += 1;
            }
        }
        warning_codes.extend(symbolic.warnings().iter().map(|warning| warning.code().to_owned()));

        let (smv, _) = conversion::tree_to_smv(&model, &options).unwrap();
        let read = Model::parse("t.smv", &smv).unwrap_or_else(|error| panic!("{smv}\n{error}"));
        // The file says so where SMV's fairness cannot be that of the tree.
        if !smv.contains("its JUSTICE") {
            verdicts.sort_by_key(|&(kind, _)| kind);
            let verdicts = Vec::from_iter(verdicts.into_iter().map(|(_, verdict)| verdict));
            let report = check(&read, read.specs(), &Options::new().engine(Engine::Symbolic)).unwrap();
            assert_eq!(
                Vec::from_iter(report.outcomes().iter().map(|outcome| outcome.verdict())),
                verdicts,
                "{text}{smv}"
            );
            peer::compare(&smv, &verdicts);
            printed += 1;
        }
    }
    assert!(tally[0] > 200 && tally[1] > 200 && printed > 120, "{tally:?} {printed}");
    assert!(settled_by_sat > 300 && dead_nodes > 20, "{settled_by_sat} {dead_nodes}");
    for code in ["never-ticked", "never-finishes", "restarted-action", "tick-fault", "unkeepable-contract", "vacuous"] {
        assert!(warning_codes.contains(code), "{code}");
    }
}

#[test]
fn the_symbolic_engine_takes_trees_whose_values_and_rounds_cannot_all_be_listed() {
    let mut settled = 0;
    let mut asked = 0;
    for seed in peer::seeds(120) {
        let files = Generator::new(seed, false).files(3 + seed as usize % 6);
        let model = model(&files);
        let text = format!("seed {seed}\n{}\n{}", files.0, files.1);
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            let options = Options::new().engine(engine).budget(300_000).automatic_warnings(false);
            check(&model, model.specs(), &options).unwrap_or_else(|error| panic!("{text}{error}"))
        });
        for ((spec, ours), theirs) in model.specs().iter().zip(explicit.outcomes()).zip(symbolic.outcomes()) {
            asked += 1;
            if [ours, theirs].iter().all(|outcome| !matches!(outcome.verdict(), Verdict::Unknown(_))) {
                assert_eq!(ours.verdict(), theirs.verdict(), "{text}{}", spec.text());
                settled += 1;
            }
        }
    }
    assert!(settled * 5 > asked * 4, "{settled} of {asked}");
}

/// Leaves that answer at random, and keep count of what happened.
struct Chance {
    rng: Pcg64,
    happened: Vec<String>,
}

impl Leaves for Chance {
    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        let status = call
            .contract_status()
            .unwrap_or([Status::Success, Status::Failure, Status::Running][self.rng.random_range(0..3)]);
        self.happened.push(format!("{}({})", ["succeeded", "failed", "ticked"][status as usize], call.name()));
        status
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.happened.push(format!("halted({})", call.name()));
    }
}

fn sense(agents: &mut Agents, rng: &mut Pcg64) {
    let key = |name| agents.tree().key(name).unwrap();
    let [seen, health, range, mood] = ["seen", "health", "range", "mood"].map(key);
    agents.set(0, seen, rng.random_bool(0.5)).unwrap();
    agents.set(0, health, rng.random_range(0..=30)).unwrap();
    agents.set(0, range, rng.random_range(-1.0..4.0)).unwrap();
    agents.set(0, mood, if rng.random() { "calm" } else { "angry" }).unwrap();
    agents.set_dt(0, std::time::Duration::from_micros(rng.random_range(1500..6000))).unwrap();
}

#[test]
fn every_run_that_keeps_the_contracts_is_a_path_of_the_verified_model() {
    let mut ticks = 0;
    for seed in peer::seeds(300) {
        let mut generator = Generator::new(seed, false);
        let files = generator.files(3 + seed as usize % 12);
        let mut model = model(&files);
        let text = format!("seed {seed}\n{}\n{}", files.0, files.1);
        let tree = Tree::from_bytes(&model.bake().unwrap_or_else(|error| panic!("{text}{error}"))).unwrap();
        let mut agents = Agents::new(&tree, 1, seed);
        let mut steps = Vec::new();
        let mut monitor = Monitor::new(&agents, 99);
        let mut leaves = Chance { rng: generator.rng.clone(), happened: Vec::new() };
        for _ in 0..13 {
            let before = agents.snapshot();
            let mut is_kept = false;
            for _ in 0..50 {
                agents.restore(&before).unwrap();
                sense(&mut agents, &mut generator.rng);
                (is_kept, leaves.happened) = (true, Vec::new());
                let _ = agents.tick(0, &mut monitor.watch(&mut leaves, |_| is_kept = false));
                if is_kept {
                    break;
                }
            }
            let leaf = |name: &String| {
                let node = (0..tree.node_count()).find(|&node| tree.node_name(node) == Some(name)).unwrap();
                let said = |verb| format!("{verb}({name}) = {}", leaves.happened.contains(&format!("{verb}({name})")));
                // A precondition can fail a node without calling its leaf.
                let failed =
                    if files.0.contains(&format!("<{name} _failureIf")) { "true".into() } else { said("failed") };
                format!("{failed} & {} & running({name}) = {} & ", said("halted"), agents.is_running(0, node))
            };
            // These leaves write nothing, so some contracts are beyond them.
            if !is_kept {
                break;
            }
            steps.push(format!(
                "{}ammo = {}",
                String::from_iter(generator.leaves.iter().map(leaf)),
                agents.get(0, tree.key("ammo").unwrap())
            ));
        }
        // Only the next tick shows whether the leaves have kept their `ensures`.
        steps.pop();
        ticks += steps.len();
        let run = steps.into_iter().rev().fold("true".to_owned(), |rest, step| format!("EX ({step} & {rest})"));
        let mut specs = vec![model.parse_spec("run", &run).unwrap()];
        specs.extend_from_slice(model.specs());
        // Each counterexample to the rules is also played on the runtime, and any difference is an error.
        let report = check(&model, &specs, &Options::new()).unwrap_or_else(|error| panic!("{text}{error}"));
        assert_eq!(report.outcomes()[0].verdict(), Verdict::True, "{text}{run}");
    }
    assert!(ticks > 3000);
}

#[test]
fn a_snapshot_and_a_reload_of_the_same_tree_change_no_later_tick() {
    for seed in 0..200 {
        let mut generator = Generator::new(seed, false);
        let tree = Tree::from_bytes(&model(&generator.files(25)).bake().unwrap()).unwrap();
        let play = |interfere: &dyn Fn(&mut Agents, &mut Chance)| {
            let mut agents = Agents::new(&tree, 1, seed);
            let mut leaves = Chance { rng: generator.rng.clone(), happened: Vec::new() };
            for _ in 0..30 {
                sense(&mut agents, &mut leaves.rng);
                let status = agents.tick(0, &mut leaves);
                leaves.happened.push(format!("{status:?}"));
                interfere(&mut agents, &mut leaves);
            }
            leaves.happened
        };
        let restore = |agents: &mut Agents, _: &mut Chance| {
            let snapshot = agents.snapshot();
            *agents = Agents::new(&tree, 3, 0);
            agents.restore(&snapshot).unwrap();
        };
        let plain = play(&|_, _| {});
        assert_eq!(play(&restore), plain, "seed {seed}");
        assert_eq!(play(&|agents, leaves| agents.reload(&tree, leaves)), plain, "seed {seed}");
    }
}
