//! Plans and policies.

use serde_json::json;

use crate::limits::PLAIN;
use crate::{Desk, smv};

#[test]
fn a_near_goal_in_a_trillion_states_costs_a_few_dozen_expansions() {
    // The nested plan is proved to be the cheapest in all, which takes a look at the other ends of its first leg.
    for (goal, steps, most) in
        [("EF (x = 502 & y = 499)", 3, 48), ("EF (x = 502 & EF y = 498)", 4, 72), ("EX x = 499", 1, 48)]
    {
        let answer = smv(PLAIN, &["plan", "--goal", goal]);
        assert_eq!((answer.code, answer.json["plan"]["actions"].as_array().unwrap().len()), (0, steps), "{goal}");
        assert!(answer.json["expanded"].as_u64().unwrap() < most, "{}", answer.json);
    }
}

#[test]
fn a_spent_budget_gives_an_action_marked_as_a_guess() {
    let answer = smv(PLAIN, &["plan", "--goal", "EF x = 5000", "--budget", "100", "--action", "move"]);
    assert_eq!((answer.code, &answer.json["verdict"], &answer.json["limit"]), (3, &json!("unknown"), &json!("budget")));
    assert!(answer.json["best_effort"]["move"].is_string() && answer.json["plan"].is_null());
}

#[test]
fn a_plan_never_leads_into_a_dead_end_or_an_unfair_loop() {
    let walk =
        "VAR n : 0..3; INIT n = 0 TRANS case n = 0 : next(n) in {1, 2}; n = 1 : STUCK; TRUE : next(n) = 3; esac ";
    for body in [walk.replace("STUCK", "FALSE"), walk.replace("STUCK", "next(n) = 1") + "FAIRNESS n = 3"] {
        assert_eq!(
            smv(&body, &["plan", "--goal", "EF n in {1, 3}"]).json["plan"]["states"],
            json!([{"n": 0}, {"n": 2}, {"n": 3}])
        );
        assert_eq!(smv(&body, &["plan", "--goal", "EF n = 1"]).code, 1);
    }
}

#[test]
fn a_cycle_through_a_plain_assignment_is_not_taken_to_go_on_for_ever() {
    let body = "VAR n : 0..1; a : boolean; b : boolean;
        ASSIGN init(n) := 0; next(n) := 1; b := a; next(a) := n = 1 ? !next(b) : a;";
    assert_ne!(smv(body, &["plan", "--goal", "EF n = 1", "--budget", "999"]).code, 0);
}

#[test]
fn luck_finds_the_short_way_and_a_policy_the_sure_one() {
    let desk = Desk::example("vault.json");
    assert_eq!(desk.json(&["plan", "vault.json", "--goal", "EF exit"]).json["plan"]["states"], json!([1, 3, 6]));
    let sure =
        json!({"1": "sneak to the kitchen", "2": "take the stairs", "4": "climb the shaft", "5": "unlock the gate"});
    assert_eq!(desk.json(&["plan", "vault.json", "--goal", "<<npc>> F exit"]).json["policy"], sure);
    let lost = desk.json(&["plan", "vault.json", "--goal", "<<npc>> [noise < 1 U exit]"]);
    assert_eq!((lost.code, &lost.json["policy"]), (1, &json!(null)));
}

#[test]
fn a_nested_policy_remembers_its_stage() {
    let goal = "<<npc>> F (room = \"kitchen\" & <<npc>> F room = \"hall\")";
    let expected = json!([
        {"state": 1, "stage": 0, "action": "sneak to the kitchen", "then": 0},
        {"state": 2, "stage": 0, "action": "go back", "then": 1},
    ]);
    assert_eq!(Desk::example("vault.json").json(&["plan", "vault.json", "--goal", goal]).json["policy"], expected);
}

#[test]
fn the_other_inputs_belong_to_the_world() {
    let forces = |action, goal| smv(PLAIN, &["plan", "--action", action, "--goal", goal]).code == 0;
    assert!(forces("move", "<<npc>> X (x = 501)") && !forces("move", "<<npc>> X (x = 501 & y = 500)"));
    assert!(!forces("wind", "<<npc>> X (x = 501)"));
}

#[test]
fn a_forcing_goal_that_cannot_be_asked_says_why() {
    smv(PLAIN, &["plan", "--goal", "<<npc>> F x = 1"]).assert_refused("needs `--action`");
    smv(PLAIN, &["plan", "--goal", "<<npc>> F x = 1", "--action", "mvoe"]).assert_refused("did you mean `move`?");
    smv(PLAIN, &["plan", "--goal", "<<player>> F x = 1"]).assert_refused("`npc`");
    smv(PLAIN, &["plan", "--goal", "<<npc>> EF x = 1"]).assert_refused("`X`, `F`, `G` or `[p U q]`");
    let fair = format!("{PLAIN}FAIRNESS wind");
    smv(&fair, &["plan", "--goal", "<<npc>> F x = 1", "--action", "move"]).assert_refused("under fairness");
}

#[test]
fn costs_choose_the_plan() {
    for (direct, states) in [("3", json!([1, 2, 3])), ("0.75", json!([1, 3])), ("1.01", json!([1, 2, 3]))] {
        let model = format!(
            r#"{{"states": [{{"id": 1, "properties": {{}}}}, {{"id": 2, "properties": {{}}}}, {{"id": 3, "properties": {{"out": true}}}}],
            "transitions": [{{"from": 1, "to": 3, "action": "swim", "cost": {direct}}},
              {{"from": 1, "to": 2, "action": "walk", "cost": 0}}, {{"from": 2, "to": 3, "action": "walk"}}]}}"#
        );
        assert_eq!(
            Desk::with("m.json", model).json(&["plan", "m.json", "--goal", "EF out"]).json["plan"]["states"],
            states
        );
    }
}

#[test]
fn a_window_too_long_for_the_solver_is_still_planned() {
    let answer = smv(
        "VAR w : unsigned word[40]; INIT w = 0ud40_0 TRANS next(w) = 0ud40_1",
        &["plan", "--goal", "EBF 0..5000 w = 0ud40_1"],
    );
    assert_eq!((answer.code, &answer.json["plan"]["states"][1]["w"]), (0, &json!("0ud40_1")));
}

#[test]
fn a_window_is_limited_wherever_the_solver_must_answer() {
    let counter = "IVAR go : boolean; VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;";
    for flags in [&["plan", "--budget", "100000"][..], &["bake", "-o", "m.fkb"]] {
        assert_eq!(smv(counter, &[flags, &["--goal", "EBF 0..1000 x = 2"]].concat()).code, 0);
        smv(counter, &[flags, &["--goal", "EBF 0..1001 x = 2"]].concat()).assert_refused("at most 1000 steps");
    }
    smv(counter, &["plan", "--action", "go", "--goal", "<<npc>> X EBF 0..1001 x = 2"])
        .assert_refused("at most 1000 steps");
    smv(counter, &["plan", "--goal", "EBF 0..2147483648 x = 2"]).assert_refused("32-bit");
}

#[test]
fn a_plan_too_long_to_list_is_not_called_needless() {
    let desk = Desk::with("m.smv", "MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;");
    let (_, out, _) = desk.text(&["plan", "m.smv", "--memory", "16", "--goal", "EBF 2000000000..2000000003 x = 2"]);
    assert!(out.contains("there is a plan, but a limit was reached"), "{out}");
}

#[test]
fn a_forcing_spec_is_checked_beside_the_others() {
    let specs = ["<<npc>> [noise < 1 U exit]", "EF exit", "<<npc>> X exit"].map(|spec| ["--spec", spec]).concat();
    let answer = Desk::example("vault.json").json(&[&["check", "vault.json", "--satisfying"], &specs[..]].concat());
    assert_eq!((answer.code, answer.verdicts()), (1, json!([false, true, false])));
    assert_eq!(answer.json["specs"][2]["satisfying"], json!([3, 5, 6]));
    assert_eq!(smv(PLAIN, &["check", "--action", "move", "--spec", "<<npc>> X x = 501"]).code, 0);
}
