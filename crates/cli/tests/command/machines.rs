//! Machine files: their rules, their automatic checks and their mistakes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{Answer, Desk, example};

fn machine(body: &str, flags: &[&str]) -> Answer {
    Desk::with("m.toml", format!("format = 1\n{body}")).json(&[&["check", "m.toml"], flags].concat())
}

const DOOR: &str = r#"events = ["knock"]
    [facts]
    key = "bool"
    [states.Shut]
    transitions = [{ to = "Opening", on = "knock", when = "key" }]
    [states.Opening]
    enter = "creak"
    transitions = [{ to = "Open", after = 2 }]
    [states.Open]
    transitions = [{ to = "Shut", when = "!key" }]
"#;

#[test]
fn each_form_of_rule_has_its_meaning() {
    for (rule, holds) in [
        ("never = 'did(creak) & !key'", true),
        ("never = 'Opening & !key'", false),
        ("always = 'entered(Opening) -> knock'", true),
        ("possible = 'Open'; within = 3", true),
        ("possible = 'Open'; within = 2", false),
        ("always_possible = 'Shut'", true),
        ("eventually = 'Open'", false),
        ("whenever = 'Opening'; then = 'Open'; within = 2", true),
        ("whenever = 'Opening'; then = 'Open'; within = 1", false),
        ("whenever = 'Open'; then = 'Shut'", false),
        ("whenever = 'entered(Opening)'; next = 'Opening'", true),
        ("whenever = 'Shut'; never = 'Open'; until = 'knock'", true),
        ("allow = 'Open'; only_after = 'knock'; since = 'Opening'", false),
        ("allow = 'Open'; only_after = 'did(creak)'; since = 'exited(Open)'", true),
        ("whenever = 'key & knock'; then = '!Shut'; within = 0", true),
        ("never = 'Open & !key & !entered(Open)'", true),
        ("never = 'Shut & !did(creak) & !exited(Open) & !knock'; within = 0", false),
        ("ctl = 'EG Shut'", true),
        ("ltl = 'G (Open -> O knock)'", true),
        ("ltl = 'G F Shut'", false),
    ] {
        for engine in ["explicit", "symbolic"] {
            let answer = machine(&format!("{DOOR}[[rule]]\n{}", rule.replace("; ", "\n")), &["--engine", engine]);
            assert_eq!((answer.verdicts(), answer.code), (json!([holds]), i32::from(!holds)), "{rule}");
        }
    }
    assert_eq!(machine(&format!("{DOOR}[[rule]]\neventually = 'Open'\nexpect = false"), &[]).code, 0);
}

#[test]
fn a_story_tells_what_mattered_and_where_it_loops() {
    let story = "start   in Shut\ntick 1  key = true, on knock: Shut -> Opening; does creak\ntick 2  nothing changes\n\
        tick 3  Opening -> Open\ntick 4  key = true\n        and tick 4 again, for ever\n";
    assert_eq!(machine(DOOR, &["--spec", "AG (Open -> AF Shut)"]).json["specs"][0]["story"], story);
}

#[test]
fn a_plan_starts_from_any_state_that_can_come_about() {
    let desk = Desk::with("m.toml", format!("format = 1\n{DOOR}"));
    let plan = desk.json(&["plan", "m.toml", "--from", "Open", "--goal", "EF Opening"]).json["plan"]["states"].clone();
    assert_eq!(
        Value::from_iter(plan.as_array().unwrap().iter().map(|state| state["state"].clone())),
        json!(["Open", "Shut", "Opening"])
    );
    desk.json(&["plan", "m.toml", "--from", "Open & Shut", "--goal", "EF Open"]).assert_refused("no reachable state");
}

#[test]
fn flaws_are_told_of_unasked_and_sound_designs_are_left_alone() {
    let facts = "facts = { x = { min = 0, max = 9 } }\nvariables = { lives = { min = 0, max = 2, initial = 2 } }\n";
    let back = "transitions = [{ to = 'A', after = 2 }]";
    for (states, codes) in [
        (
            "[states.A]\ntransitions = [{ to = 'B', when = 'x > 3' }]\n[states.B]\ntransitions = [{ to = 'A', when = 'x < 5' }]".into(),
            json!(["endless-swap"]),
        ),
        (
            "[states.A]\ntransitions = [{ to = 'B', when = 'x > 3' }]\n[states.B]\ntransitions = [{ to = 'A', when = 'x <= 3' }]".into(),
            json!([]),
        ),
        (
            format!("[states.A]\ntransitions = [{{ to = 'B', when = 'x = 0', set = {{ lives = 0 }} }}, {{ to = 'C', when = 'x = 1 & lives > 0' }}]\n[states.B]\n{back}\n[states.C]\nfinal = true"),
            json!(["lost-final-state"]),
        ),
        (format!("[states.A]\ntransitions = [{{ to = 'B' }}]\n[states.B]\n{back}\n[states.C]\n{back}"), json!(["unreachable-state"])),
        ("[states.A]\ntransitions = [{ to = 'B' }]\n[states.B]".into(), json!(["trap-state"])),
        ("[states.A]\ntransitions = [{ to = 'B' }]\n[states.B]\nfinal = true".into(), json!([])),
        (
            "[states.A]\ntransitions = [{ to = 'B' }]\n[states.B]\ntransitions = [{ to = 'A', when = 'lives > 0', set = { lives = 'lives - 1' } }]".into(),
            json!(["trap-state"]),
        ),
        (format!("[states.A]\ntransitions = [{{ to = 'B', when = 'x > 2' }}, {{ do = 'f', when = 'x > 5' }}]\n[states.B]\n{back}"), json!(["dead-transition"])),
        (format!("[states.A]\ntransitions = [{{ to = 'B', when = 'x > 5' }}, {{ do = 'f', when = 'x > 2' }}]\n[states.B]\n{back}"), json!(["competing-transitions"])),
        (format!("[states.A]\ntransitions = [{{ to = 'B', when = 'x > 5', priority = 1 }}, {{ do = 'f', when = 'x > 2' }}]\n[states.B]\n{back}"), json!([])),
        (format!("[states.A]\ntransitions = [{{ to = 'B', when = 'x > 5' }}, {{ do = 'f' }}]\n[states.B]\n{back}"), json!([])),
        (format!("[states.A]\ntransitions = [{{ to = 'B', weight = 1 }}, {{ do = 'f', weight = 'rising(x, 9, 12)' }}]\n[states.B]\n{back}"), json!(["dead-transition"])),
    ] {
        let answer = machine(&format!("{facts}{states}"), &[]);
        assert_eq!((answer.codes(), answer.code), (codes, 0), "{states}");
    }
}

#[test]
fn each_kind_of_mistake_is_named_at_its_line() {
    for (right, wrong, words) in [
        ("to = \"Open\"", "to = \"Opne\"", "did you mean `Open`?"),
        ("after = 2", "afer = 2", "did you mean `after`?"),
        ("after = 2", "after = 0", "from 1"),
        ("when = \"key\"", "when = \"kye\"", "did you mean `key`?"),
        ("when = \"key\"", "when = \"key + 1\"", "is a condition"),
        ("on = \"knock\"", "on = \"key\"", "is not an event"),
        ("\"bool\"", "\"boool\"", "is not a type"),
        ("[states.Open]", "[states.key]", "already the name"),
    ] {
        let answer = machine(&DOOR.replacen(right, wrong, 1), &[]);
        answer.assert_refused(words);
        assert!(answer.json["diagnostics"][0]["line"].as_u64() > Some(1), "{wrong}");
    }
    Desk::with("m.toml", format!("format = 2\n{DOOR}")).json(&["check", "m.toml"]).assert_refused("update Foreknow");
}

#[test]
fn a_machine_with_too_many_states_to_list_is_checked_symbolically() {
    let names = (0..40).map(|n| format!("v{n}"));
    let variables = String::from_iter(names.clone().map(|name| format!("{name} = 'bool'\n")));
    let flips = String::from_iter(names.map(|name| format!("{{ weight = 1, set = {{ {name} = '!{name}' }} }},\n")));
    let body = format!("[variables]\n{variables}[states.A]\ntransitions = [{flips}]");
    let answer = machine(&body, &["--memory", "16", "--spec", "AG EF (v3 & !v39)", "--spec", "AG (v7 -> AX v7)"]);
    assert_eq!((answer.verdicts(), answer.codes()), (json!([true, false]), json!([])));
    assert!(answer.json["specs"][1]["story"].as_str().unwrap().ends_with("tick 2  v7 = false\n"));
}

#[test]
fn one_bad_file_in_a_folder_does_not_stop_the_others() {
    let desk = Desk::with("bad.toml", "format = 1\n[states.A]\nenterr = 'x'");
    assert_eq!(desk.text(&["new", "ocean", "sea life"]).0, 0);
    desk.json(&["new", "machine"]);
    let answer = desk.json(&["check", "."]);
    assert_eq!((answer.code, answer.each("files", "exit")), (2, json!([2, 0, 1, 0])));
    std::fs::write(desk.path("sentry.toml"), "mine").unwrap();
    desk.json(&["new", "machine"]).assert_refused("is there already");
}

#[test]
fn a_watch_checks_again_when_the_file_is_saved() {
    let desk = Desk::example("sentry.toml");
    let mut command = Command::new(env!("CARGO_BIN_EXE_foreknow"));
    let mut child = command
        .current_dir(&desk.0)
        .args(["check", "sentry.toml", "--watch", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut verdict =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["specs"][0]["verdict"].clone();
    let before = verdict();
    std::fs::write(desk.path("new"), example("sentry.toml").replacen(" & health >= 20", "", 1)).unwrap();
    std::fs::rename(desk.path("new"), desk.path("sentry.toml")).unwrap();
    let after = verdict();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((before, after), (json!(true), json!(false)));
}

#[test]
fn a_machine_bakes_to_the_stored_bytes_and_keeps_names_as_text() {
    let desk = Desk::with("m.toml", include_str!("../../../runtime/tests/runtime/fixtures/sentry.v1.toml"));
    desk.json(&["bake", "m.toml", "-o", "m.fkb"]);
    assert_eq!(
        std::fs::read(desk.path("m.fkb")).unwrap(),
        include_bytes!("../../../runtime/tests/runtime/fixtures/sentry.v1.fkb")
    );
    let desk = Desk::with("m.toml", "format = 1\n[states.A]\nenter = '<script>&'");
    desk.json(&["convert", "m.toml", "-o", "m.svg"]);
    assert!(std::fs::read_to_string(desk.path("m.svg")).unwrap().contains("&lt;script&gt;&amp;"));
}

#[test]
fn the_tutorial_goes_as_it_is_written() {
    let blocks = |kind: &str| {
        Vec::from_iter(
            include_str!("../../../../docs/tutorial.md").split("```").filter_map(|block| block.strip_prefix(kind)),
        )
    };
    let edits = blocks("toml\n");
    let outputs = blocks("text\n");
    let flawed = example("sentry.toml") + edits[0];
    let fixed = flawed.replacen("\n[facts]", &format!("{}[facts]", edits[1]), 1);
    for (text, code, output) in [(example("sentry.toml"), 0, outputs[0]), (flawed, 1, outputs[1]), (fixed, 0, "3 ok")] {
        let said = Desk::with("sentry.toml", text).text(&["check", "sentry.toml"]);
        assert!(said.0 == code && said.1.contains(output) && said.2.is_empty(), "{said:?}");
    }
}
