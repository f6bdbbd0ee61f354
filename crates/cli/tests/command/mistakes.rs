//! Bad input: each error has its place and its cause.

use serde_json::json;

use crate::{Desk, smv};

#[test]
fn every_mistake_of_a_file_is_reported_in_one_run() {
    let body = "VAR mode : {patrol, Stable1};\nVAR hp : 0..3\nASSIGN init(mode) := stable1;\n next(mode) := TRUE;\nSPEC AG mod = patrol\nSPEC EF mode = patrl";
    let answer = smv(body, &["check"]);
    assert_eq!(answer.each("diagnostics", "line"), json!([3, 4, 5, 6, 7]), "{}", answer.json);
    answer.assert_refused("did you mean `Stable1`?");
    answer.assert_refused("did you mean `patrol`?");
}

#[test]
fn an_error_shows_its_source_line() {
    let desk = Desk::with("fish.smv", "MODULE main\nVAR state : {Stable1};\nINIT state = stable1\n");
    let (code, out, errors) = desk.text(&["check", "fish.smv"]);
    assert_eq!((code, &*out), (2, ""));
    assert!(errors.contains("fish.smv:3:14") && errors.contains("3 | INIT state = stable1"), "{errors}");
}

#[test]
fn each_kind_of_mistake_is_named() {
    for (body, code, words) in [
        ("VAR x : 0..3; x : boolean;", "declared-twice", "`x`"),
        ("VAR x : 3..0;", "empty-range", "3"),
        ("VAR g : gaurd; MODULE guard", "undeclared-module", "did you mean `guard`?"),
        ("VAR g : m; MODULE m VAR again : m;", "recursive-module", "`m`"),
        ("VAR g : m(1, 2); MODULE m(a)", "arguments", "`m`"),
        ("VAR x : 0..3; ASSIGN next(x) := x + 1;", "out-of-range", "the value is 4 when x = 3"),
        ("VAR x : 0..3; ASSIGN next(x) := 3 / x;", "division-by-zero", "x = 0"),
        ("VAR x : 0..3; ASSIGN next(x) := case x < 3 : 0; esac;", "case-not-exhaustive", "x = 3"),
        ("VAR a : array 0..1 of boolean; i : 0..2; SPEC a[i]", "index-out-of-bounds", "i = 2"),
        ("VAR x : boolean; ASSIGN next(x) := x; next(x) := !x;", "bad-assignment", "assigned twice"),
        ("IVAR i : boolean; ASSIGN next(i) := TRUE;", "bad-assignment", "input"),
        ("DEFINE a := b; b := a;", "circular", "itself"),
        ("IVAR i : boolean; SPEC AG i", "misplaced-input", "`i`"),
        ("VAR x : boolean; INIT next(x)", "misplaced-next", "INIT"),
        ("VAR x : boolean; SPEC G x", "misplaced-temporal", "LTL"),
        ("VAR x : boolean; LTLSPEC AG x", "misplaced-temporal", "CTL"),
        ("VAR x : boolean; LTLSPEC G y", "undeclared-name", "`y`"),
        ("VAR x : 0..3; COMPUTE MIN [x, x = 1]", "type-mismatch", "boolean"),
        ("VAR w : unsigned word[4]; SPEC w = 0ud5_1", "type-mismatch", "word"),
        ("VAR w : unsigned word[65];", "word-width", "64"),
        ("VAR x : boolean; SPEC x && x", "syntax", "write `&`"),
        ("VAR a : array 1..2000000000 of boolean;", "too-large", "more than 1000000 variables"),
    ] {
        let answer = smv(body, &["check"]);
        assert_eq!((answer.codes(), &answer.json["diagnostics"][0]["line"]), (json!([code]), &json!(2)), "{body}");
        answer.assert_refused(words);
    }
}

#[test]
fn a_file_that_is_no_model_is_refused() {
    Desk::with("m.smv", "").json(&["check", "m.smv"]).assert_refused("MODULE main");
    Desk::with("m.smv", [0x7f, 0x45, 0, 0, 1]).json(&["check", "m.smv"]).assert_refused("not a text file");
    Desk::with("m.smv", "").json(&["check", "other.smv"]).assert_refused("cannot read `other.smv`");
    smv("", &["check", "--timeout", "soon"]).assert_refused("a number of seconds");
}

#[test]
fn a_model_cut_short_anywhere_gets_an_answer_or_an_error() {
    let text = crate::example("guard.smv");
    for end in (0..text.len()).step_by(23) {
        let answer = Desk::with("m.smv", &text[..end]).json(&["check", "m.smv"]);
        assert_eq!(answer.code == 2, answer.json["specs"].is_null(), "cut at {end}");
    }
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let depth = 20_000;
    let defines: String = (1..depth).map(|n| format!("d{n} := !d{};\n", n - 1)).collect();
    let body = format!(
        "VAR b : boolean; INIT b TRANS next(b) = !b DEFINE d0 := b;\n{defines} SPEC d{} SPEC {}b{} SPEC {}b",
        depth - 2,
        "(".repeat(depth),
        ")".repeat(depth),
        "AX ".repeat(depth + 1),
    );
    assert_eq!(smv(&body, &["check"]).verdicts(), json!([true, true, false]));
}

#[test]
fn an_entry_that_is_nearly_a_declared_one_is_reported() {
    let tree = r#"<Sequence><Go to="{targt}" by="{Speed}"/><Go to="{goal2}" by="{flank}"/></Sequence>"#;
    let desk = crate::Desk::with("t.xml", crate::trees::xml(tree));
    desk.put("t.rules.toml", "format = 1\nvariables = { target = 'entity', goal1 = 'vec3' }\nconstants.SPEED = 3");
    let answer = desk.json(&["bake", "t.xml", "-o", "t.fkb"]);
    assert_eq!(answer.codes(), serde_json::json!(["near-name", "near-name"]));
    let said = answer.each("diagnostics", "message").to_string();
    assert!(said.contains("did you mean `target`?") && said.contains("did you mean `SPEED`?"), "{said}");

    desk.put("t.xml", crate::trees::xml(r#"<Sequence><Script code="speed := SPEED"/><Go by="{SPED}"/></Sequence>"#));
    desk.put("t.rules.toml", "format = 1\nconstants.SPEED = 3");
    assert_eq!(desk.json(&["bake", "t.xml", "-o", "t.fkb"]).codes(), serde_json::json!(["near-name"]));
}
