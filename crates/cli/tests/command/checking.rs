//! Verdicts, traces and warnings.

use serde_json::json;

use crate::{Desk, example, smv};

const COUNTER: &str = "VAR n : 0..3; ASSIGN init(n) := 0; next(n) := case n < 3 : {n, n + 1}; TRUE : 3; esac;\n";

#[test]
fn the_readme_shows_what_the_guard_example_prints() {
    let (code, out, errors) = Desk::example("guard.smv").text(&["check", "guard.smv"]);
    assert_eq!((code, &*errors), (1, ""));
    assert!(
        out.contains("false  can_always_return") && out.contains("11  [event = hit]  mode = flee, health = 1"),
        "{out}"
    );
}

#[test]
fn a_safety_trace_is_the_shortest_and_a_liveness_trace_loops() {
    let answer =
        smv(&format!("{COUNTER}SPEC AG n < 2 SPEC AG (n = 1 -> AF n = 3) INVARSPEC NAME low := n < 1"), &["check"]);
    let expected = json!([
        {"states": [{"n": 0}, {"n": 1}, {"n": 2}], "actions": [null, null], "loop_from": null},
        {"states": [{"n": 0}, {"n": 1}], "actions": [null, null], "loop_from": 1},
        {"states": [{"n": 0}, {"n": 1}], "actions": [null], "loop_from": null},
    ]);
    assert_eq!((answer.code, answer.each("specs", "trace")), (1, expected));
    assert_eq!(answer.each("specs", "name"), json!([null, null, "low"]));
}

#[test]
fn given_specs_replace_the_files_and_may_be_written_as_in_code() {
    let body = format!("{COUNTER}SPEC FALSE");
    let answer = smv(
        &body,
        &["check", "--spec", "AG (n==3 && true->AX n-1==2)", "--spec", "not EF (n > 3 or False) ∧ ¬(n = 1)"],
    );
    assert_eq!((answer.code, answer.verdicts()), (0, json!([true, true])));
    assert_eq!(smv(&body, &["check", "--spec", "AG n > 1", "--from", "n = 2"]).verdicts(), json!([true]));
}

#[test]
fn a_verdict_that_holds_for_a_doubtful_reason_comes_with_a_warning() {
    for (body, codes) in [
        ("VAR n : 0..2; INIT n = 0 TRANS n = 0 & next(n) < 2 SPEC AG n = 0", json!(["dead-end"])),
        ("VAR b : boolean; INIT b & !b SPEC FALSE", json!(["no-initial-state"])),
        ("VAR b : boolean; INVAR b FAIRNESS !b SPEC FALSE", json!(["no-fair-path"])),
        ("FROZENVAR b : boolean; FAIRNESS b SPEC b", json!(["unfair-initial-state"])),
        ("VAR n : 0..2; INVAR n < 2 SPEC AG (n = 2 -> AX FALSE)", json!(["vacuous"])),
        ("VAR n : 0..2; INIT n = 0 SPEC n = 2 -> AX FALSE", json!(["vacuous"])),
        ("VAR n : 0..2; INVAR n < 2 INVARSPEC n = 2 -> n = 0", json!(["vacuous"])),
        ("VAR b : boolean; ASSIGN init(b) := 1; SPEC b", json!(["old-dialect"])),
        ("VAR b : boolean;", json!(["no-specs"])),
        ("VAR n : 0..2; SPEC AG (n = 2 -> EX n = 0)", json!([])),
    ] {
        let answer = smv(body, &["check"]);
        assert_eq!((answer.code, answer.codes()), (0, codes), "{body}");
    }
}

#[test]
fn a_model_is_read_however_it_was_saved() {
    let text = example("guard.smv");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for (name, bytes) in [
        ("my guard.txt", text.replace('\n', "\r\n").into_bytes()),
        ("GUARD.SMV", [b"-- caf\xe9\n", text.as_bytes()].concat()),
        ("guard", utf16(u16::to_le_bytes)),
        ("guard.smv", utf16(u16::to_be_bytes)),
    ] {
        assert_eq!(Desk::with(name, bytes).json(&["check", name]).verdicts(), json!([true, true, false]), "{name}");
    }
}

#[test]
fn the_output_is_the_same_at_any_number_of_threads() {
    let body = "IVAR i : 0..3; VAR x : 0..299; y : 0..299; INIT x = 0 & y = 0
        ASSIGN next(x) := (x * 7 + i) mod 300; next(y) := (y + x * x + i * i) mod 300;
        SPEC AG !(x = 299 & y = 1) SPEC AG AF x = 0";
    let [one, four] =
        ["1", "4"].map(|jobs| smv(body, &["check", "--engine", "explicit", "--count-states", "--jobs", jobs]).json);
    assert!(one["reachable_states"].as_u64().unwrap() > 40_000);
    assert_eq!(one, four);
}
