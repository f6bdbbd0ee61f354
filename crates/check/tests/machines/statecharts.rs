//! What each part of a statechart means, by example.

use std::time::Duration;

use foreknow_check::Engine;
use foreknow_model::Model;
use foreknow_model::machine::MachineFile;
use foreknow_model::tree::Scenario;
use foreknow_runtime::machine::Machine;
use foreknow_source::FileSystem;

use crate::verdicts;

fn model(text: &str) -> Model {
    Model::parse("m.toml", format!("format = 1\n{text}")).unwrap_or_else(|error| panic!("{error}"))
}

/// The states after each tick, with its commands.
fn play(text: &str, script: &str) -> Vec<String> {
    let model = model(text);
    let scenario = Scenario::read(&FileSystem::in_memory().with_text("s.json", script), "s.json".as_ref()).unwrap();
    let steps = MachineFile::of(&model).unwrap().play(&scenario, false).unwrap().steps;
    steps[1..].iter().map(|step| [&step.states[..], &step.commands].concat().join(" ")).collect()
}

#[test]
fn regions_fire_together_and_are_left_from_the_last() {
    let text = "events = ['go', 'stop']
        [states.On]
        parallel = true
        exit = 'x_on'
        transitions = { on = 'stop', to = 'Off' }
        states.L.states = { L1.transitions = { on = 'go', to = 'L2' }, L2.exit = 'x_l2' }
        states.R.states = { R1.transitions = { when = 'L2', to = 'R2' }, R2.exit = 'x_r2' }
        [states.Off]";
    // A guard sees the states as the tick began, so `R1` follows a tick later.
    let ticks = play(text, r#"{"ticks": 3, "events": ["go", null, "stop"]}"#);
    assert_eq!(ticks, ["L2 R1", "L2 R2", "Off x_r2 x_l2 x_on"]);
}

#[test]
fn shallow_history_goes_back_one_level_and_deep_history_all() {
    let text = "events = ['next', 'away', 'back']
        [states.Work]
        history = 'HOW'
        transitions = { on = 'away', to = 'Pause' }
        states.A.transitions = { on = 'next', to = 'B2' }
        states.B.states = { B1 = {}, B2 = {} }
        [states.Pause]
        transitions = { on = 'back', to = 'Work' }";
    for (how, last) in [("shallow", "B1"), ("deep", "B2")] {
        assert_eq!(
            play(&text.replace("HOW", how), r#"{"ticks": 3, "events": ["next", "away", "back"]}"#),
            ["B2", "Pause", last]
        );
    }
}

#[test]
fn a_delay_counts_from_the_first_event_and_is_used_up() {
    let text = "events = ['ring']\nstates.A.transitions = { on = 'ring', delay = 2, do = 'open' }";
    let ticks = play(text, r#"{"ticks": 6, "events": ["ring", "ring", null, null, null, null]}"#);
    assert_eq!(ticks, ["A", "A", "A open", "A", "A", "A"]);
}

#[test]
fn of_events_that_exclude_each_other_the_first_counts() {
    let text = "events = ['hit', 'miss']\nexclusive = true
        states.A.transitions = [{ on = 'miss', do = 'laugh' }, { on = 'hit', do = 'cry' }]";
    assert_eq!(play(text, r#"{"ticks": 2, "events": [["miss", "hit"], "miss"]}"#), ["A cry", "A laugh"]);
}

#[test]
fn the_highest_score_wins_unless_hysteresis_keeps_the_active_state() {
    let text = "facts.x = { type = 'float', min = 0, max = 1 }\nhysteresis = 0.2
        transitions = [{ to = 'Low', score = 0.5 }, { to = 'High', score = 'x' }]\nstates = { Low = {}, High = {} }";
    let ticks = play(text, r#"{"ticks": 5, "facts": {"x": [0.6, 0.75, 0.35, 0.25, 0.6]}}"#);
    assert_eq!(ticks, ["Low", "High", "High", "Low", "Low"]);
}

#[test]
fn time_does_not_drift_and_a_deviation_is_even() {
    let machine = |timer: &str| {
        let text = format!("dt = {{ min = '1ms', max = '50ms' }}\nstates.A.transitions = {{ {timer}, do = 'ring' }}");
        Machine::from_bytes(&model(&text).bake().unwrap()).unwrap()
    };
    let ticks_to_ring = |machine: &Machine, seed: u64, dt: Duration| {
        let mut agent = machine.agent(&[], seed);
        let mut rings = |_: &usize| {
            agent.set_dt(dt);
            agent.fire(|_| {}).is_some()
        };
        (1..).find(&mut rings).unwrap()
    };
    assert_eq!(ticks_to_ring(&machine("after = '60s'"), 0, Duration::from_secs_f64(1.0 / 60.0)), 3600);
    let deviating = machine("after = '5ms', deviation = '2ms'");
    let mut counts = [0; 8];
    for seed in 0..5000 {
        counts[ticks_to_ring(&deviating, seed, Duration::from_millis(1))] += 1;
    }
    assert!(counts[..3] == [0; 3] && counts[3..].iter().all(|count| (880..1120).contains(count)), "{counts:?}");
}

#[test]
fn a_time_limit_allows_for_the_tick_that_passes_it() {
    // The wait ends in the first tick that reaches 20 ms. That is at 20 ms at the soonest, and 19 + 7 at the latest.
    for (rule, holds) in [
        ("then = 'C'\nwithin = '26ms'", true),
        ("then = 'C'\nwithin = '25ms'", false),
        ("never = 'C'\nwithin = '19ms'", true),
        ("never = 'C'\nwithin = '20ms'", false),
        ("possible = 'C'\nwithin = '20ms'", true),
        ("possible = 'C'\nwithin = '19ms'", false),
    ] {
        let model = model(&format!(
            "dt = {{ min = '3ms', max = '7ms' }}\nevents = ['go']
            states = {{ A.transitions = {{ on = 'go', to = 'B' }}, B.transitions = {{ after = '20ms', to = 'C' }}, C.final = true }}
            [[rule]]\nwhenever = 'entered(B)'\n{rule}"
        ));
        for engine in [Engine::Explicit, Engine::Symbolic] {
            assert_eq!(verdicts(&model, engine)[0] == foreknow_check::Verdict::True, holds, "{rule}");
        }
    }
}

#[test]
fn what_could_have_no_meaning_is_refused() {
    for (text, code) in [
        ("states.A.transitions = { after = '1s', to = 'A' }", "wrong-value"),
        ("states.A.transitions = { delay = 1, to = 'A' }", "wrong-value"),
        ("states.A.transitions = { after = 2, deviation = 3, to = 'A' }", "wrong-value"),
        ("states.A.transitions = { score = 1, weight = 1, to = 'A' }", "wrong-value"),
        ("states.A.transitions = { result = 'success', to = 'A' }", "missing-key"),
        ("states.A.history = true", "wrong-value"),
        ("states.A.hysteresis = 1", "wrong-value"),
        ("events = ['a']\nexclusive = ['a', 'b']\nstates.A = {}", "undeclared-name"),
        ("facts.x = 'float'\nstates.A.transitions = { score = 'x', to = 'A' }", "bad-score"),
        ("parallel = true\nstates.A.transitions = { to = 'B' }\nstates.B = {}", "crosses-regions"),
    ] {
        let error = Model::parse("m.toml", format!("format = 1\n{text}")).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), code, "{text}: {error}");
    }
}
