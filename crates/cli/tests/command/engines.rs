//! The symbolic engine, and the choice between the two.

use serde_json::json;

use crate::{Desk, smv};

const WIDE: &str = "VAR a : unsigned word[64]; b : unsigned word[64]; c : unsigned word[8];
    ASSIGN next(a) := b; next(b) := a;
    SPEC AG (a = b -> AX a = b) LTLSPEC G (a < b) INVARSPEC a != b + 0ud64_1\n";

#[test]
fn more_states_than_128_bits_can_count_are_counted_exactly() {
    let (code, out, _) =
        Desk::with("m.smv", format!("MODULE main {WIDE}")).text(&["check", "m.smv", "--count-states", "--json"]);
    assert!(code == 1 && out.contains(r#""reachable_states":87112285931760246646623899502532662132736"#), "{out}");
}

#[test]
fn more_dead_ends_than_64_bits_can_count_are_counted_exactly() {
    let answer = smv("VAR a : unsigned word[64]; b : unsigned word[2]; TRANS b = 0ud2_0", &["check", "--count-states"]);
    let messages = answer.each("diagnostics", "message").to_string();
    assert!(messages.contains(&format!("\"{} states have no successor", 3_u128 << 64)), "{messages}");
}

#[test]
fn the_output_is_the_same_on_every_run_and_at_any_number_of_threads() {
    let walk = "VAR x : 0..299; y : 0..299; ASSIGN init(x) := 0; init(y) := 0;
        next(x) := {(x * 7 + y) mod 300, x}; next(y) := {(y + 1) mod 300, y}; SPEC AG AF x = 0\n";
    for body in [WIDE, walk] {
        let first = smv(body, &["check"]).json;
        assert!(["1", "2", "7"].into_iter().all(|jobs| smv(body, &["check", "--jobs", jobs]).json == first));
    }
}

#[test]
fn a_cone_keeps_the_dead_ends_and_the_fairness_of_what_it_leaves_out() {
    for rest in ["TRANS next(n) = n + 1", "ASSIGN next(n) := n; FAIRNESS n = 3"] {
        let body = format!("VAR p : boolean; n : 0..3; ASSIGN init(n) := 0; {rest} SPEC AG p LTLSPEC G p");
        assert_eq!(smv(&body, &["check", "--engine", "symbolic"]).verdicts(), json!([true, true]), "{rest}");
    }
}

#[test]
fn an_order_file_is_read_and_its_unknown_names_are_told_of() {
    let desk = Desk::with("m.smv", format!("MODULE main {WIDE}"));
    let bits = String::from_iter((0..64).map(|bit| format!("a.{bit}\nb.{bit}\n")));
    std::fs::write(desk.path("m.ord"), format!("-- lowest bits first\nc\n{bits}cc\n")).unwrap();
    let answer = desk.json(&["check", "m.smv", "--order", "m.ord"]);
    assert_eq!((answer.verdicts(), answer.each("diagnostics", "line")), (json!([true, false, false]), json!([131])));
}

#[test]
fn a_model_beyond_both_engines_is_unknown() {
    let hard = "VAR a : unsigned word[48]; b : unsigned word[48]; SPEC a * b != 0ud48_140737488355213";
    let answer = smv(hard, &["check", "--memory", "8"]);
    assert_eq!((answer.code, answer.each("specs", "limit")), (3, json!(["memory"])));
}

#[test]
fn a_variable_that_never_changes_still_binds_the_others_at_the_start() {
    let body = "VAR a : boolean; b : boolean; ASSIGN init(b) := !a; next(b) := b; INIT b SPEC !a";
    assert_eq!(smv(body, &["check", "--engine", "symbolic"]).verdicts(), json!([true]));
}

#[test]
fn a_computed_number_is_an_answer_and_not_a_limit() {
    let desk = crate::Desk::with("m.smv", include_str!("fixtures/semantics/compute_min_max.smv"));
    assert_eq!((desk.text(&["check", "m.smv"]).0, desk.json(&["check", "m.smv"]).code), (0, 0));
}
