//! Behaviour trees: checking, running and explaining.

use serde_json::{Value, json};

use crate::{Desk, example};

pub(crate) fn xml(body: &str) -> String {
    format!(r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>"#)
}

/// Each tick as its status's first letter, the leaves that were ticked, and those that were halted after a `!`.
fn run(body: &str, script: Value) -> Vec<String> {
    let desk = Desk::tree(body, "");
    let answer = desk.play(&script);
    let names = |list: &Value, mark: &str| {
        String::from_iter(list.as_array().unwrap().iter().map(|name| format!(" {mark}{}", name.as_str().unwrap())))
    };
    let ticks = answer.json["ticks"].as_array().unwrap_or_else(|| panic!("{}", answer.json));
    let told = |tick: &Value| {
        tick["status"].as_str().unwrap()[..1].to_owned() + &names(&tick["ticked"], "") + &names(&tick["halted"], "!")
    };
    ticks.iter().map(told).collect()
}

#[test]
fn the_new_guard_keeps_its_rules_on_both_engines_without_a_warning() {
    let desk = Desk::with("unused", "");
    assert_eq!(desk.text(&["new", "guard", "castle"]).0, 0);
    let answer = desk.json(&["check", "castle/guard.xml"]);
    assert_eq!((answer.code, answer.verdicts(), answer.codes()), (0, json!([true; 5].to_vec()), json!([])));
    assert_eq!(desk.json(&["check", "castle/guard.xml", "--engine", "symbolic"]).verdicts(), answer.verdicts());
    assert_eq!(desk.json(&["convert", "castle/guard.xml", "-o", "guard.smv"]).code, 0);
    assert_eq!(desk.json(&["check", "guard.smv"]).verdicts(), answer.verdicts());
}

#[test]
fn each_classic_mistake_is_caught_and_the_guides_mend_cures_it() {
    for (name, warnings, wrong, right) in [
        ("stale-condition", json!(["stale-condition"]), "Sequence>", "ReactiveSequence>"),
        ("starvation", json!(["restarted-action", "never-finishes"]), "ReactiveSequence>", "Sequence>"),
        (
            "lost-progress",
            json!([]),
            "Sequence>\n        <Pay/>\n        <TakeGoods/>\n      </Sequence",
            "SequenceWithMemory><Pay/><TakeGoods/></SequenceWithMemory",
        ),
        ("stale-cooldown", json!([]), r#"ticks="5""#, r#"ticks="5" after_halt="true""#),
    ] {
        let tree = example(&format!("mistakes/{name}.xml"));
        let desk = Desk::with("t.xml", &tree);
        std::fs::write(desk.path("t.rules.toml"), example(&format!("mistakes/{name}.rules.toml"))).unwrap();
        let answer = desk.json(&["check", "t.xml"]);
        assert_eq!((answer.code, answer.codes()), (1, warnings), "{name}");
        std::fs::write(desk.path("t.xml"), tree.replace(wrong, right)).unwrap();
        let answer = desk.json(&["check", "t.xml"]);
        assert_eq!((answer.code, answer.codes()), (0, json!([])), "{name}");
    }
}

#[test]
fn a_counterexample_replays_and_its_recording_says_why() {
    let desk = Desk::example("guard.xml");
    std::fs::write(desk.path("guard.rules.toml"), example("guard.rules.toml")).unwrap();
    assert_eq!(desk.json(&["check", "guard.xml", "--spec", "AG !halted(Attack)", "--script", "s.json"]).code, 1);
    let played = desk.json(&["run", "guard.xml", "--script", "s.json", "--record", "r.fkb"]);
    assert_eq!(played.each("ticks", "halted"), json!([[], ["Attack"]]));
    let (_, out, _) = desk.text(&["why", "r.fkb", "--tick", "2"]);
    let halts =
        "    fight (ReactiveSequence): is halted\n      engage (WhileDoElse): is halted\n        Attack: is halted";
    assert!(out.contains("LowHealth: succeeds") && out.contains(halts), "{out}");
    desk.json(&["why", "r.fkb", "--node", "Atack"]).assert_refused("no node `Atack`");
    desk.json(&["why", "guard.xml"]).assert_refused("cannot be read as a recording");
}

#[test]
fn a_stored_recording_and_a_stored_script_open() {
    let desk = Desk::with("r.fkb", include_bytes!("fixtures/guard-recording.v1.fkb"));
    assert_eq!(desk.json(&["why", "r.fkb", "--node", "Attack"]).each("ticks", "tick"), json!([1, 2]));
    for (name, text) in [
        ("g.xml", include_str!("fixtures/guard.v1.xml")),
        ("g.rules.toml", include_str!("fixtures/guard.v1.rules.toml")),
        ("s.json", include_str!("fixtures/guard-script.v1.json")),
    ] {
        std::fs::write(desk.path(name), text).unwrap();
    }
    assert_eq!(
        desk.json(&["run", "g.xml", "--script", "s.json"]).each("ticks", "status"),
        json!(["RUNNING", "SUCCESS"])
    );
    assert_eq!(desk.json(&["check", "g.xml"]).code, 0);
}

#[test]
fn timers_count_ticks() {
    let script = |ticks, letters| json!({ "ticks": ticks, "leaves": { "A": letters } });
    assert_eq!(run(r#"<Sequence><Wait ticks="2"/><A/></Sequence>"#, script(3, "S")), ["R", "R", "S A"]);
    assert_eq!(run(r#"<Delay ticks="2"><A/></Delay>"#, script(3, "F")), ["R", "R", "F A"]);
    assert_eq!(run(r#"<Timeout ticks="2"><A/></Timeout>"#, script(3, "R")), ["R A", "R A", "F !A"]);
    assert_eq!(run(r#"<Cooldown ticks="2"><A/></Cooldown>"#, script(4, "S")), ["S A", "F", "F", "S A"]);
}

#[test]
fn a_service_runs_at_intervals_beside_its_branch() {
    let script = json!({ "ticks": 4, "leaves": { "Look": "S", "Walk": "R" } });
    let ticks = run(r#"<Service ticks="2"><Look/><Walk/></Service>"#, script);
    assert_eq!(ticks, ["R Look Walk", "R Walk", "R Look Walk", "R Walk"]);
}

#[test]
fn a_guard_interrupts_lower_branches_and_does_not_restart_its_finished_actions() {
    let body = "<Fallback><Guard><Seen/><Sequence><Draw/><Fight/></Sequence></Guard><Patrol/></Fallback>";
    let script = json!({ "ticks": 4, "leaves": { "Seen": "FSSF", "Draw": "S", "Fight": "R", "Patrol": "R" } });
    let ticks = ["R Seen Patrol", "R Seen Draw Fight !Patrol", "R Seen Fight", "R Seen Patrol !Fight"];
    assert_eq!(run(body, script), ticks);
}

#[test]
fn a_weighted_selector_picks_by_weight_and_the_checker_tries_all_that_have_any() {
    let body = r#"<WeightedSelector weights="3;1;0"><A/><B/><C/></WeightedSelector>"#;
    let ticks = run(body, json!({ "ticks": 2000, "seed": 1, "leaves": { "A": "S", "B": "S", "C": "S" } }));
    let count = |told: &str| ticks.iter().filter(|tick| *tick == told).count();
    assert!((1400..1600).contains(&count("S A")) && count("S A") + count("S B") == 2000);
    let answer = Desk::tree(body, "").json(&["check", "t.xml", "--spec", "EX (ticked(B) & !ticked(A))"]);
    assert_eq!((answer.verdicts(), answer.codes()), (json!([true]), json!(["never-ticked"])));
}

#[test]
fn flaws_are_found_without_rules() {
    for (body, code) in [
        ("<Fallback><AlwaysSuccess/><A/></Fallback>", "never-ticked"),
        (r#"<Timeout ticks="3"><Wait ticks="5"/></Timeout>"#, "never-finishes"),
        ("<ReactiveSequence><A/><B/></ReactiveSequence>", "restarted-action"),
        (r#"<Sequence><Condition ID="C"/><A/></Sequence>"#, "stale-condition"),
        (r#"<Fallback><Sequence><C/><B/></Sequence><A/></Fallback>"#, "stale-priority"),
        (r#"<Precondition if="x"><A/></Precondition>"#, "stale-precondition"),
        ("<ReactiveFallback><A/><B/></ReactiveFallback>", "restarted-action"),
        (
            r#"<ReactiveSequence><Condition ID="D"/><Precondition if="x"><A/></Precondition></ReactiveSequence>"#,
            "open-precondition",
        ),
    ] {
        let rules = "facts.x = 'bool'\nleaves = { A.finishes = true, C.succeeds_if = 'x' }";
        let codes = Desk::tree(body, rules).json(&["check", "t.xml"]).codes();
        assert!(codes.as_array().unwrap().contains(&json!(code)), "{body}: {codes}");
    }
}

#[test]
fn no_warning_guesses_what_a_leaf_is_and_info_says_what_to_declare() {
    let desk = Desk::tree("<ReactiveSequence><A/><Sequence><C/><B/></Sequence></ReactiveSequence>", "");
    assert_eq!(desk.json(&["check", "t.xml"]).codes(), json!([]));
    let (_, out, _) = desk.text(&["info", "t.xml"]);
    assert!(out.contains("A: if one can run") && out.contains("C: if one tests a fact"), "{out}");
}

#[test]
fn floats_are_cut_at_their_thresholds_and_long_timers_stay_sound() {
    let body = r#"<Sequence><ScriptCondition code="d > 1.25 && d < 1.26"/><Wait ticks="1000000"/><A/></Sequence>"#;
    let desk = Desk::tree(body, "[facts]\nd = 'float'");
    let verdict = |spec: &str| desk.json(&["check", "t.xml", "--spec", spec]).verdicts()[0].clone();
    assert_eq!(verdict("EX running(Wait)"), true);
    assert_eq!(verdict("AG (started(Wait) -> d > 1.25)"), true);
    assert_eq!(verdict("AG (running(Wait) -> AF ticked(A))"), true);
    assert_eq!(verdict("AG !ticked(A)"), false);
}

#[test]
fn nothing_finishes_unless_its_contract_says_so() {
    let spec = ["check", "t.xml", "--spec", "AG (running(A) -> AF !running(A))"];
    assert_eq!(Desk::tree("<A/>", "").json(&spec).verdicts(), json!([false]));
    assert_eq!(Desk::tree("<A/>", "[leaves.A]\nfinishes = true").json(&spec).verdicts(), json!([true]));
    Desk::tree("<A/>", "[leaves.A]\nfinishs = true").json(&spec).assert_refused("finishs");
    Desk::tree("<A/>", "").json(&["check", "t.xml", "--spec", "AG !running(B)"]).assert_refused("`B`");
}

#[test]
fn what_an_abstraction_leaves_open_is_unknown_in_text_json_and_junit() {
    let tree = r#"<root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>
        <Script code="s := dt * dt - dt * dt"/><ScriptCondition code="s > 0.001"/><Alarm/>
        </Sequence></BehaviorTree></root>"#;
    let rules = "format = 1\nfacts.dt = { type = 'float', min = 0.004, max = 0.1 }\nvariables.s = 'float'
        rule = [{ name = 'can raise the alarm', possible = 'ticked(Alarm)' }]";
    let desk = Desk::with("t.xml", tree);
    std::fs::write(desk.path("t.rules.toml"), rules).unwrap();
    let (code, out, _) = desk.text(&["check", "t.xml", "--junit", "report.xml"]);
    assert_eq!(code, 3);
    assert!(out.starts_with("unknown  can raise the alarm\n") && out.contains("- `dt` may have any value"), "{out}");
    assert!(out.contains("\nassumed  only the tree writes s\n"), "{out}");
    let junit = std::fs::read_to_string(desk.path("report.xml")).unwrap();
    assert!(junit.contains(r#"failures="0" errors="1""#) && junit.contains("`dt` may have any value"), "{junit}");
    assert!(junit.contains("<system-out>assumes: only the tree writes `s`</system-out>"), "{junit}");

    let answer = desk.json(&["check", "t.xml"]);
    assert_eq!((answer.code, answer.verdicts()), (3, json!(["unknown"])));
    assert_eq!(answer.each("specs", "limit"), json!(["abstraction"]));
    let assumption = json!({
        "kind": "tree-writes", "name": "s", "message": "only the tree writes `s`", "file": "t.rules.toml", "line": 3,
    });
    assert_eq!(answer.each("specs", "assumptions"), json!([[assumption]]));
    assert_eq!(desk.json(&["plan", "t.xml", "--goal", "EF ticked(Alarm)"]).codes(), json!(["abstraction"]));
}
