//! Warnings that are allowed or denied, control nodes that nothing defines, and a first rules file.

use serde_json::json;

use crate::{Desk, example, trees};

const TWO_DEAD_LEAVES: &str = "<Fallback><AlwaysSuccess/><A/><B/></Fallback>";

#[test]
fn a_warning_is_allowed_by_its_name_and_the_others_stand() {
    let check = |policy: &str| Desk::tree(TWO_DEAD_LEAVES, policy).json(&["check", "t.xml"]);
    assert_eq!(check("").codes(), json!(["never-ticked", "never-ticked"]));
    let answer = check("warning = [{ code = 'never-ticked', of = 'A', allow = 'it is for later' }]");
    assert_eq!((answer.codes(), answer.code), (json!(["never-ticked"]), 0));
    assert!(answer.each("diagnostics", "message")[0].as_str().unwrap().starts_with("`B`"));
    assert_eq!(check("warning = [{ code = 'never-ticked', allow = 'later' }, { code = 'all', deny = true }]").code, 0);
    assert_eq!(
        check("warning = [{ code = 'never-ticked', allow = 'x' }, { code = 'tick-fault', allow = 'x' }]").codes(),
        json!(["unused-allow"])
    );

    check("warning = [{ code = 'never-tikced', deny = true }]").assert_refused("did you mean `never-ticked`");
    check("warning = [{ code = 'never-ticked', allow = true }]").assert_refused("the reason");
    check("warning = [{ code = 'never-ticked' }]").assert_refused("either");
    check("warning = [{ code = 'limit-reached', allow = 'x' }]").assert_refused("can be allowed or denied");
}

#[test]
fn a_denied_warning_fails_the_check_whether_it_comes_of_reading_or_of_checking() {
    let desk = Desk::tree(TWO_DEAD_LEAVES, "warning = [{ code = 'never-ticked', of = 'B', deny = true }]");
    let answer = desk.json(&["check", "t.xml", "--junit", "report.xml"]);
    assert_eq!((answer.each("diagnostics", "severity"), answer.code), (json!(["warning", "error"]), 1));
    assert!(String::from_utf8(desk.bytes("report.xml")).unwrap().contains(r#"failures="1""#));

    let desk = Desk::tree("<A/>", "leaves.B.finishes = true\nwarning = [{ code = 'all', deny = true }]");
    let (code, out, _) = desk.text(&["check", "t.xml"]);
    assert_eq!((code, &*out), (1, "no rules, 1 denied warning\n"));
    let slip = Desk::tree("<Attack/>", "warning = [{ code = 'never-ticked', of = 'Atack', deny = true }]");
    assert_eq!(slip.json(&["check", "t.xml"]).codes(), json!(["near-name"]));
    let trap = "format = 1\nwarning = [{ code = 'trap-state', deny = true }]\nstates.A.transitions = [{ to = 'B' }]\nstates.B = {}";
    let desk = Desk::with("m.toml", trap);
    desk.put("r.toml", "format = 1");
    assert_eq!(
        [&["check", "m.toml"][..], &["check", "m.toml", "--rules", "r.toml"]].map(|words| desk.json(words).code),
        [1, 1]
    );
}

#[test]
fn an_unknown_control_may_do_anything_in_a_check_and_cannot_be_run() {
    let body = "<ReactiveSequence><ScriptCondition code='awake'/><Juggle><A/><B/><Sequence><C/><D/></Sequence></Juggle></ReactiveSequence>";
    let rules = "facts.awake = 'bool'\nrule = [
        { never = 'ticked(A) & !awake' },
        { allow = 'ticked(D)', only_after = 'succeeded(C)' },
        { allow = 'ticked(B)', only_after = 'ticked(A)' },
        { never = 'running(A) & running(B) & running(D)' },
        { never = 'succeeded(A) & failed(A)' },
        { never = 'halted(A) & running(Juggle)' },
        { never = 'succeeded(Juggle) & !ticked(A) & !ticked(B) & !ticked(C) & !ticked(D)' },
    ]";
    let desk = Desk::tree(body, rules);
    let answer = desk.json(&["check", "t.xml"]);
    assert_eq!(answer.verdicts(), json!([true, true, false, false, false, false, false]));
    assert_eq!(answer.codes(), json!(["unknown-node"]));
    assert!(answer.each("specs", "assumptions")[0].to_string().contains("`Juggle` behaves in any way"));
    assert!(!desk.text(&["check", "t.xml"]).1.contains('#'));
    desk.json(&["bake", "t.xml", "-o", "t.fkb"]).assert_refused("[nodes.Juggle]");
    desk.play(&json!({ "ticks": 1 })).assert_refused("[nodes.Juggle]");
}

#[test]
fn init_drafts_rules_that_check_and_never_overwrites_any() {
    let desk = Desk::example("guard.xml");
    assert_eq!(desk.json(&["init", "guard.xml"]).json["files"], json!(["guard.rules.toml"]));
    let draft = String::from_utf8(desk.bytes("guard.rules.toml")).unwrap();
    assert!(draft.contains("SeeEnemy = { succeeds_if = \"see_enemy\" }"), "{draft}");
    assert_eq!(desk.json(&["check", "guard.xml"]).verdicts(), json!([true; 7].to_vec()));
    desk.json(&["init", "guard.xml"]).assert_refused("there already");

    let body = "<Sequence><Script code='anger += rate'/><Juggle><Action ID='odd \"name\"'/><next/><Action ID='ns::Hit'/></Juggle></Sequence>";
    desk.put("t.xml", trees::xml(body));
    assert_eq!(desk.json(&["init", "t.xml"]).code, 0);
    let draft = String::from_utf8(desk.bytes("t.rules.toml")).unwrap();
    for line in ["\nrate = \"float\"", "\nanger = { type = \"float\", initial = 0.0 }", "# [nodes.Juggle]"] {
        assert!(draft.contains(line), "{draft}");
    }
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([true, true]));
    desk.put("m.toml", example("sentry.toml"));
    desk.json(&["init", "m.toml"]).assert_refused("for a behaviour tree");
}

#[test]
fn an_unknown_control_may_halt_one_child_and_then_tick_another() {
    let control = "<Juggle><A _onHalted='h := true'/><Guard if='h'><B/></Guard></Juggle>";
    let body = format!("<ReactiveSequence><Script code='h := false'/>{control}</ReactiveSequence>");
    let desk = Desk::tree(&body, "variables.h = 'bool'\nrule = [{ never = 'started(B) & !ticked(A)' }]");
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([false]));
}
