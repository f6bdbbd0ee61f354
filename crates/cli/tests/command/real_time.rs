//! Timers and rules in seconds, and machines that are statecharts.

use serde_json::{Value, json};

use crate::{Desk, example};

const LOOKOUT: &str = include_str!("../../../runtime/tests/runtime/fixtures/lookout.v1.toml");
const DT: &str = "dt = { min = '10ms', max = '100ms' }\n";

#[test]
fn a_timer_counts_the_milliseconds_that_the_game_gives() {
    let desk = Desk::tree("<Sequence><Wait seconds='0.25'/><Ring/></Sequence>", DT);
    let script = json!({ "ticks": 5, "facts": { "dt_msec": [100, 100, 100, 49, 10] }, "leaves": { "Ring": "S" } });
    let statuses = desk.play(&script).each("ticks", "status");
    assert_eq!(statuses, json!(["RUNNING", "RUNNING", "RUNNING", "RUNNING", "SUCCESS"]));
}

#[test]
fn a_rule_in_seconds_allows_for_the_deviation_and_the_longest_tick() {
    // The wait is from 1,500 to 2,500 ms, and the tick that ends it can come up to 99 ms later.
    let rule = |key: &str, time: &str| {
        format!("[[rule]]\nwhenever = 'started(Wait)'\n{key} = 'succeeded(Wait)'\nwithin = '{time}'\n")
    };
    let rules = [rule("then", "2599ms"), rule("then", "2.4s"), rule("never", "1499ms"), rule("never", "1.6s")];
    let desk = Desk::tree(
        "<Sequence><Wait seconds='2' deviation='0.5'/><Ring/></Sequence>",
        &(DT.to_owned() + &rules.concat()),
    );
    // The wait that has just ended is not the one that starts in the next tick.
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([true, false, true, false]));
}

#[test]
fn a_cooldown_can_end_when_its_branch_is_left() {
    let shots = |port: &str| {
        let body = format!(
            "<ReactiveSequence><ScriptCondition code='seen'/><Cooldown seconds='9' {port}><Shoot/></Cooldown></ReactiveSequence>"
        );
        let desk = Desk::tree(&body, &format!("{DT}[facts]\nseen = 'bool'"));
        let script = json!({ "ticks": 4, "facts": { "seen": [true, true, false, true] }, "leaves": { "Shoot": "S" } });
        desk.play(&script).each("ticks", "status")
    };
    assert_eq!(shots(""), json!(["SUCCESS", "FAILURE", "FAILURE", "FAILURE"]));
    assert_eq!(shots("reset_on_leave='true'"), json!(["SUCCESS", "FAILURE", "FAILURE", "SUCCESS"]));
}

#[test]
fn a_time_that_cannot_be_meant_is_refused() {
    let check = |body: &str, rules: &str| Desk::tree(body, rules).json(&["check", "t.xml"]);
    check("<Wait seconds='1' deviation='2'/>", DT).assert_refused("from 0 to 1");
    check("<Wait seconds='1' ticks='2'/>", DT).assert_refused("has both");
    check("<Ring/>", "dt = { min = '9ms', max = '2ms' }").assert_refused("`min` is above `max`");
    check("<Ring/>", "[[rule]]\npossible = 'ticked(Ring)'\nwithin = '2s'").assert_refused("how long a tick is");
}

#[test]
fn a_statechart_is_played_recorded_and_explained() {
    let desk = Desk::with("lookout.toml", LOOKOUT);
    let events = json!([[], [], ["alarm", "all_clear"], [], [], [], ["all_clear"]]);
    desk.put(
        "run.json",
        json!({ "ticks": 7, "facts": { "dt_msec": 100, "fatigue": 0.9 }, "events": events }).to_string(),
    );
    let played = desk.json(&["run", "lookout.toml", "--script", "run.json", "--record", "run.fkb"]);
    let [left, right] = ["Left", "Right"].map(|eyes| json!([eyes, "Sitting"]));
    // The eyes have a history, and the legs have none.
    assert_eq!(
        played.each("ticks", "states"),
        json!([left, left, right, right, right, ["Alert"], ["Right", "Standing"]])
    );

    let explained = desk.json(&["why", "run.fkb", "--node", "Alert"]);
    assert_eq!(explained.each("ticks", "tick"), json!([6, 7]));
    assert_eq!(explained.each("ticks", "commands"), json!([["ring"], []]));
    assert_eq!(desk.json(&["info", "run.fkb"]).json["kind"], "machine-recording");
}

#[test]
fn the_counterexample_of_a_machine_is_a_script_that_ends_in_the_same_state() {
    let desk = Desk::with("lookout.toml", LOOKOUT);
    let checked = desk.json(&["check", "lookout.toml", "--spec", "AG !Alert", "--script", "run.json"]);
    assert_eq!(checked.code, 1);
    let states = desk.json(&["run", "lookout.toml", "--script", "run.json"]).each("ticks", "states");
    assert_eq!(states.as_array().unwrap().last(), Some(&json!(["Alert"])));
}

#[test]
fn the_warden_keeps_its_rules_and_breaks_one_that_is_too_tight() {
    let desk = Desk::with("warden.xml", example("warden/warden.xml"));
    let machine = example("warden/warden.toml");
    desk.put("warden.toml", &machine);
    let checked = desk.json(&["check", "warden.toml"]);
    assert_eq!((checked.code, checked.codes()), (0, json!([])));

    desk.put("warden.toml", machine.replace("\"4.3s\"", "\"3.9s\""));
    assert_eq!(desk.json(&["check", "warden.toml"]).verdicts()[1], false);
}

/// The verdicts of both engines on a machine, which are the same if its state `Work` runs a tree.
#[track_caller]
fn with_and_without_a_tree(machine: &str, rules: &[&str]) -> Value {
    let rules = String::from_iter(rules.iter().map(|rule| format!("[[rule]]\n{rule}\n")));
    let desk = Desk::tree("<Toil/>", "");
    desk.put("plain.toml", format!("format = 1\n{machine}\n{rules}"));
    desk.put("trees.toml", format!("format = 1\n{}\n{rules}", machine.replace("Work]", "Work]\ntree = 't.xml'")));
    let verdicts = |file: &str, engine: &str| desk.json(&["check", file, "--engine", engine]).verdicts();
    let plain = verdicts("plain.toml", "explicit");
    for (file, engine) in [("plain.toml", "symbolic"), ("trees.toml", "explicit"), ("trees.toml", "symbolic")] {
        assert_eq!(verdicts(file, engine), plain, "{file} {engine}");
    }
    plain
}

#[test]
fn the_winner_of_a_choice_takes_only_the_regions_that_it_acts_in() {
    for key in ["score", "weight"] {
        let machine = format!(
            "facts = {{ dead = 'bool', walks = 'bool' }}
            [states.Work]
            parallel = true
            [states.Work.states.Legs]
            transitions = {{ when = 'walks', do = 'stride', priority = 1 }}
            [states.Work.states.Mind.states.Idle]
            transitions = [{{ to = 'Eat', {key} = 1 }}, {{ to = 'Gone', {key} = 2, when = 'dead' }}]
            [states.Work.states.Mind.states.Eat]
            [states.Gone]"
        );
        let rules = [
            "never = 'entered(Eat) & did(stride)'",
            "never = 'entered(Gone) & did(stride)'",
            "never = 'entered(Gone) & entered(Eat)'",
            "whenever = 'Idle'\nnext = '!Idle | dead'",
            "possible = 'Gone'",
        ];
        assert_eq!(with_and_without_a_tree(&machine, &rules), json!([false, true, true, true, true]));
    }
}

#[test]
fn a_rule_sees_the_start_of_a_machine_that_runs_trees() {
    let machine = "events = ['hit']
        variables = { x = { min = 0, max = 2 } }
        [states.Boot]
        set = { x = 1 }
        transitions = { to = 'Work', set = { x = 2 } }
        [states.Work]";
    let rules = ["never = 'Boot'", "always = 'Work'", "never = 'x = 1'", "never = 'x = 0'", "ctl = '!hit'"];
    assert_eq!(with_and_without_a_tree(machine, &rules), json!([false, false, false, true, true]));
}

#[test]
fn every_form_of_rule_sees_what_the_initial_states_do() {
    let machine = "variables = { x = { min = 0, max = 3 }, y = { min = 0, max = 3 }, visits = { min = 0, max = 3 } }
        [states.Boot]
        enter = 'greet'
        set = { x = 2, y = 'x + 1', visits = 'visits + 1' }
        transitions = { to = 'Work', set = { x = 1 } }
        [states.Work]";
    let rules = [
        "possible = 'y = 0'",
        "never = 'x = 2'",
        "given = 'entered(Boot)'\nnever = 'Boot'",
        "allow = 'did(greet)'\nonly_after = 'Work'",
        "always = 'y = 3'\nwithin = 3",
        "possible = 'entered(Boot)'\nwithin = 0",
        "never = 'visits != 1'",
    ];
    assert_eq!(with_and_without_a_tree(machine, &rules), json!([false, false, false, false, true, true, true]));
}
