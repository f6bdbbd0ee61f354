//! What SMV means. `semantics.json` holds NuSMV 2.7.0's answers, but for the two files that only Foreknow accepts.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::{Desk, smv};

#[test]
fn each_pinned_behaviour_gets_nusmvs_answer() {
    let expected: Map<String, Value> = serde_json::from_str(include_str!("fixtures/semantics.json")).unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/fixtures/semantics");
    assert_eq!(expected.len(), folder.read_dir().unwrap().count());
    for (name, expected) in expected {
        let answer =
            Desk::with(&name, std::fs::read(folder.join(&name)).unwrap()).json(&["check", &name, "--count-states"]);
        let Some(verdicts) = expected["verdicts"].as_array() else {
            assert_eq!(answer.code, 2, "{name}");
            let line = answer.json["diagnostics"][0]["line"].as_i64().unwrap();
            assert!(line.abs_diff(expected["error_line"].as_i64().unwrap()) <= 3, "{name}: {}", answer.json);
            continue;
        };
        assert_eq!(answer.json["reachable_states"], expected["states"], "{name}");
        assert_eq!(answer.verdicts().as_array().unwrap().len(), verdicts.len(), "{name}");
        for (spec, verdict) in answer.json["specs"].as_array().unwrap().iter().zip(verdicts) {
            if spec["kind"] == "ctl" || spec["kind"] == "invar" {
                assert_eq!(spec["verdict"], *verdict, "{name}: {}", spec["formula"]);
            }
        }
    }
}

#[test]
fn built_in_functions_and_words_compute_as_the_manual_says() {
    let truths = [
        "abs(-3) = 3 & max(2, 5) = 5 & min(2, 5) = 2 & count(TRUE, FALSE, TRUE) = 2",
        "toint(TRUE) = 1 & bool(2) & word1(TRUE) = 0ub1_1 & sizeof(0ud7_1) = 7",
        "-7 / 2 = -3 & -7 mod 2 = -1",
        "0ub4_1010 :: 0ub2_11 = 0ub6_101011 & 0ub4_1010[2:1] = 0ub2_01",
        "0ud4_15 + 0ud4_2 = 0ud4_1 & (0ub4_1010 << 1) = 0ub4_0100 & (0sb4_1010 >> 1) = 0sb4_1101",
        "extend(0sb2_10, 2) = 0sb4_1110 & resize(0ub4_1110, 2) = 0ub2_10 & signed(0ub2_11) < 0sd2_0",
        "uwconst(5, 4) = 0uh4_5 & swconst(-1, 3) = 0sb3_111 & (0ub2_10 xnor 0ub2_11) = 0ub2_10",
        "0uh64_ffffffffffffffff > 0ud64_1 & 0uh64_ffffffffffffffff / 0ud64_2 = 0uh64_7fffffffffffffff",
        "2 in {1, 2} union 3..5 & !({1, 6} in 1..5) & (FALSE ? 1 : 2) = 2",
    ];
    let body: String = truths.iter().map(|truth| format!("SPEC {truth}\nSPEC !({truth})\n")).collect();
    assert_eq!(smv(&body, &["check"]).verdicts(), json!([true, false].repeat(truths.len())));
}

#[test]
fn a_frozen_variable_keeps_whichever_value_it_starts_with() {
    let answer = smv(
        "FROZENVAR k : 1..3; VAR x : 0..3; ASSIGN init(x) := 0; next(x) := k;
         SPEC AG (k = 2 -> AG k = 2) SPEC AX x = 2",
        &["check", "--count-states"],
    );
    assert_eq!((answer.verdicts(), &answer.json["reachable_states"]), (json!([true, false]), &json!(6)));
}
