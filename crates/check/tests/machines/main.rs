//! Random machines: the verifier against the running agent, and against the SMV that it writes.

mod generator;
#[path = "../peer/mod.rs"]
mod peer;
mod statecharts;
mod trees;

use foreknow_check::{Engine, Limit, Options, Verdict, check};
use foreknow_model::Model;
use foreknow_runtime::machine::{Agent, Machine};
use foreknow_runtime::{LoadOutcome, LoadSubject};
use generator::Generator;
use rand::Rng;
use rand::seq::IndexedRandom;

fn verdicts(model: &Model, engine: Engine) -> Vec<Verdict> {
    let report = check(model, model.specs(), &Options::new().engine(engine)).unwrap();
    let mut kinds = Vec::from_iter(model.specs().iter().zip(report.outcomes()));
    kinds.sort_by_key(|(spec, _)| spec.kind() as u8);
    kinds.into_iter().map(|(_, outcome)| outcome.verdict()).collect()
}

#[test]
fn the_smv_export_gives_the_same_verdicts() {
    let mut tally = [0, 0];
    let mut settled_by_sat = 0;
    for seed in peer::seeds(40) {
        let text = Generator::new(seed).machine();
        let model = Model::parse("m.toml", &text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        let (smv, warnings) = model.to_smv().unwrap();
        let exported = Model::parse("m.smv", &smv).unwrap_or_else(|error| panic!("{smv}\n{error}"));
        let ours = verdicts(&model, Engine::Explicit);
        assert_eq!(ours, verdicts(&model, Engine::Symbolic), "seed {seed}\n{text}");
        for (by_sat, ours) in verdicts(&model, Engine::Sat).iter().zip(&ours) {
            assert!(by_sat == ours || *by_sat == Verdict::Unknown(Limit::Unsupported), "seed {seed}\n{text}");
            settled_by_sat += usize::from(by_sat == ours);
        }
        assert_eq!((&ours, warnings.len()), (&verdicts(&exported, Engine::Symbolic), 0), "seed {seed}\n{text}\n{smv}");
        peer::compare(&smv, &ours);
        for verdict in ours.iter() {
            tally[usize::from(*verdict == Verdict::True)] += 1;
        }
    }
    assert!(tally[0] > 40 && tally[1] > 40 && settled_by_sat > 60, "{tally:?} {settled_by_sat}");
}

#[test]
fn both_engines_give_the_same_automatic_warnings() {
    let mut codes = std::collections::BTreeSet::new();
    for seed in peer::seeds(80) {
        let text = Generator::new(seed).machine();
        let model = Model::parse("m.toml", &text).unwrap();
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            let report = check(&model, &[], &Options::new().engine(engine)).unwrap();
            Vec::from_iter(
                report
                    .warnings()
                    .iter()
                    .map(|warning| (warning.code().to_owned(), warning.message(), warning.position())),
            )
        });
        assert_eq!(explicit, symbolic, "seed {seed}\n{text}");
        codes.extend(symbolic.into_iter().map(|(code, ..)| code));
    }
    assert_eq!(Vec::from_iter(codes), ["competing-transitions", "dead-transition", "trap-state", "unreachable-state"]);
}

/// Sets every fact at random, and says what they are.
fn sense(machine: &Machine, agent: &mut Agent, rng: &mut impl Rng) -> String {
    let seen = rng.random_bool(0.5);
    let health = rng.random_range(0..=40);
    let level = rng.random_range(-1..=2);
    let range = f64::from(rng.random_range(-8..20)) / 4.0;
    let weather = rng.random_range(0..3_u8);
    for (name, value) in [
        ("seen", seen.into()),
        ("health", health.into()),
        ("level", level.into()),
        ("range", range),
        ("weather", weather.into()),
    ] {
        agent.set(machine.fact(name).unwrap(), value);
    }
    agent.set_dt(std::time::Duration::from_micros(rng.random_range(2500..5500)));
    let weather = machine.members("weather").nth(weather.into()).unwrap();
    format!("seen = {seen} & health = {health} & level = {level} & range = {range:?} & weather = {weather}")
}

#[test]
fn every_simulated_run_is_a_path_of_the_verified_model() {
    for seed in peer::seeds(150) {
        let mut generator = Generator::new(seed);
        let text = generator.machine();
        let mut model = Model::parse("m.toml", &text).unwrap();
        let rng = &mut generator.rng;
        let machine = Machine::from_bytes(&model.bake().unwrap()).unwrap();
        let anyone = |rng: &mut _| [0, 1, 2, 3].map(|_| f64::from(Rng::random_range(rng, 0..4))).to_vec();
        let mut roster = Vec::from_iter(machine.npcs().map(|npc| npc.1.to_vec()));
        if roster.is_empty() {
            roster.extend([0; 4].map(|_| anyone(rng)));
        }
        let own = if roster.len() > 1 { roster.remove(0) } else { roster[0].clone() };
        let mut agent = machine.agent(&own, seed);
        let mut steps = Vec::new();
        for tick in 0..12 {
            let mut facts = sense(&machine, &mut agent, rng);
            let mut waved = false;
            if tick == 0 || !text.contains("keeps_other = true") {
                agent.meet(roster.choose(rng).unwrap());
            }
            for event in ["bang", "call"] {
                let is_sent = tick > 0 && rng.random_bool(0.3);
                is_sent.then(|| agent.send(machine.event(event).unwrap()));
                facts += &format!(" & {event} = {is_sent}");
            }
            if tick == 0 {
                agent.start(|_| waved = true)
            } else {
                agent.step(|_| waved = true)
            }
            let [count, angry, last] =
                ["count", "angry", "last"].map(|name| agent.get(machine.variable(name).unwrap()));
            let state = Vec::from_iter(agent.states().map(|state| machine.state_name(state))).join(" & ");
            let last = machine.members("last").nth(last as usize).unwrap();
            // Naming the facts adds thresholds, so most runs leave them out.
            let facts = if seed % 10 == 0 && tick < 3 { facts } else { "true".into() };
            steps.push(format!(
                "{state} & count = {count} & angry = {} & last = {last} & did(wave) = {waved} & {facts}",
                angry == 1
            ));
        }
        let run = steps.into_iter().rev().reduce(|rest, step| format!("{step} & EX ({rest})")).unwrap();
        let spec = model.parse_spec("run", &format!("!({run})")).unwrap();
        let report = check(&model, &[spec], &Options::new()).unwrap();
        assert_eq!(report.outcomes()[0].verdict(), Verdict::False, "seed {seed}\n{text}\n{run}");
        assert_eq!(report.outcomes()[0].trace().unwrap().states().len(), 12);
    }
}

#[test]
fn a_restored_agent_goes_on_as_the_original_does() {
    for seed in 0..50 {
        let mut generator = Generator::new(seed);
        let machine =
            Machine::from_bytes(&Model::parse("m.toml", generator.machine()).unwrap().bake().unwrap()).unwrap();
        let mut agent = machine.agent(&[], seed);
        let mut copy = machine.agent(&[], seed + 1);
        for tick in 0..40 {
            if tick == 10 {
                copy.restore(&agent.snapshot()).unwrap();
            }
            sense(&machine, &mut copy, &mut generator.rng.clone());
            sense(&machine, &mut agent, &mut generator.rng);
            for agent in [&mut agent, &mut copy] {
                agent.step(|_| {});
            }
        }
        assert_eq!(agent.snapshot(), copy.snapshot(), "seed {seed}");
    }
}

#[test]
fn a_draw_falls_to_each_transition_in_proportion_to_its_weight() {
    let text = "format = 1\nfacts = { x = 'float' }\n[states.A]\ntransitions = [
        { do = 'a', weight = 0.1 }, { do = 'b', weight = 'rising(x, 0, 10)' }, { do = 'c', weight = 0 }, { do = 'd', weight = 0.6 }]";
    let machine = Machine::from_bytes(&Model::parse("m.toml", text).unwrap().bake().unwrap()).unwrap();
    let mut counts = [0_i32; 4];
    for seed in 0..20_000 {
        let mut agent = machine.agent(&[], seed);
        agent.set(machine.fact("x").unwrap(), 3.0);
        agent.step(|command| counts[command.index()] += 1);
    }
    assert!(
        counts[2] == 0 && counts.iter().zip([2000, 6000, 0, 12_000]).all(|(count, share)| (count - share).abs() < 250),
        "{counts:?}"
    );
}

#[test]
fn the_top_of_a_hill_takes_in_its_vertical_edges() {
    for (weight, at, is_positive) in [
        ("trapezoid(health, 0, 0, 20, 40)", 0, true),
        ("trapezoid(health, 0, 10, 20, 20)", 20, true),
        ("trapezoid(health, 0, 10, 20, 20)", 21, false),
        ("trapezoid(health, 0, 10, 20, 20)", 0, false),
        ("triangle(health, 1, 1, 3)", 1, true),
        ("triangle(health, 1, 1, 3)", 0, false),
    ] {
        let text = format!(
            "format = 1
            facts.health = {{ min = 0, max = 100 }}
            states.Fight.transitions = [{{ to = 'Flee', weight = '{weight}' }}]
            states.Flee.final = true
            rule = [{{ possible = 'entered(Flee) & health = {at}' }}]"
        );
        let model = Model::parse("m.toml", &text).unwrap();
        for engine in [Engine::Explicit, Engine::Symbolic] {
            assert_eq!(verdicts(&model, engine)[0] == Verdict::True, is_positive, "{weight} at {at}");
        }
    }
}

#[test]
fn a_save_loads_into_any_other_machine_and_ends_in_a_state_that_it_allows() {
    let baked = |text: &str| Machine::from_bytes(&Model::parse("m.toml", text).unwrap().bake().unwrap()).unwrap();
    let mut outcomes = std::collections::BTreeSet::new();
    for seed in peer::seeds(150) {
        let mut generator = Generator::new(seed);
        let text = generator.machine();
        let old = baked(&text);
        let mut saved = old.agent(&[], seed);
        for _ in 0..20 {
            sense(&old, &mut saved, &mut generator.rng);
            saved.step(|_| {});
        }
        let mut same = old.agent(&[], 0);
        assert!(same.load(&saved.save(), &[], |_| panic!("no state is entered")).unwrap().is_whole(), "{text}");
        assert_eq!(same.snapshot(), saved.snapshot(), "{text}");

        // Random machines share most of their names, and nest their states differently.
        let edited =
            Generator::new(seed + 1000).machine().replace(r#"["sun", "rain", "snow"]"#, r#"["snow", "sun", "rain"]"#);
        let new = baked(&edited);
        let mut loaded = saved.clone();
        let report = loaded.reload(&new, |_| {});
        outcomes.extend(report.items().iter().map(|item| item.outcome as u8));
        // A snapshot is refused unless every slot holds a value that its declaration allows.
        assert_eq!(new.agent(&[], 0).restore(&loaded.snapshot()), Ok(()), "{text}{edited}");
        // The states of several regions may have come to exclude each other.
        let kept = Vec::from_iter(saved.states().filter_map(|state| new.state(old.state_name(state))));
        assert!(saved.states().count() > 1 || kept.iter().all(|&state| loaded.is_in(state)), "{text}{edited}");
        assert_regions_are_consistent(&new, &loaded);
        let last = |machine: &Machine, agent: &Agent| {
            machine.members("last").nth(agent.get(machine.variable("last").unwrap()) as usize).unwrap().to_owned()
        };
        // Entering a state may set it.
        if report.items().iter().all(|item| item.subject != LoadSubject::State || item.outcome != LoadOutcome::Reset) {
            assert_eq!(last(&new, &loaded), last(&old, &saved), "{text}{edited}");
        }
        for _ in 0..10 {
            sense(&new, &mut loaded, &mut generator.rng);
            loaded.step(|_| {});
            assert_regions_are_consistent(&new, &loaded);
        }
    }
    assert_eq!(outcomes.len(), 4);
}

/// A region is active just while its parallel state is.
fn assert_regions_are_consistent(machine: &Machine, agent: &Agent) {
    let is_active = |state: usize| machine.program().is_active(state, &mut |slot| agent.slots()[slot]);
    for region in &machine.program().regions {
        assert_eq!(is_active(region.root), region.root == 0 || is_active(machine.chart().states[region.root].parent));
    }
}

#[test]
fn a_recording_gives_back_the_latest_steps() {
    use foreknow_runtime::machine::{Frame, Recorder, Tracer, read_recording};
    let mut cut_short = 0;
    for seed in peer::seeds(100) {
        let mut generator = Generator::new(seed);
        let machine =
            Machine::from_bytes(&Model::parse("m.toml", generator.machine()).unwrap().bake().unwrap()).unwrap();
        let mut recorder = Recorder::new(&machine, if seed % 4 < 2 { 1 << 20 } else { 1500 });
        let mut agents = [5, 9].map(|number| (number, machine.agent(&[], seed + u64::from(number))));
        let mut made = Vec::new();
        for tick in 1..60 {
            for (number, agent) in &mut agents {
                sense(&machine, agent, &mut generator.rng);
                agent.send(machine.event(["bang", "call"][tick as usize % 2]).unwrap());
                let frame = Frame { agent: *number as usize, tick, ..Frame::default() };
                let mut tracer = Tracer { frame, draws: std::iter::empty() };
                recorder.step_observed(*number, agent, &mut tracer);
                made.push(tracer.frame);
            }
        }
        let (_, frames) = read_recording(&recorder.to_bytes(), &mut |_| true).unwrap();
        assert!(!frames.is_empty() && made.ends_with(&frames), "seed {seed}");
        assert!(seed % 4 >= 2 || frames == made, "seed {seed}");
        cut_short += usize::from(frames.len() < made.len());
    }
    assert!(cut_short > 30, "{cut_short}");
}
