//! Action files, and the trees and machines that pursue their goals.

use serde_json::{Value, json};

use crate::{Answer, Desk, example};

const DOOR: &str = r#"format = 1
facts = { has_key = "bool" }
variables = { is_open = "bool", is_out = "bool" }
actions.Find = { when = "!has_key", set = { has_key = true } }
actions.Open = { when = "has_key", set = { is_open = true } }
actions.Leave = { when = "is_open", set = { is_out = true } }
goals.Escape = { possible = "is_out" }
"#;

fn answer(text: &str, arguments: &[&str]) -> Answer {
    Desk::with("a.toml", text).json(&[&[arguments[0], "a.toml"], &arguments[1..]].concat())
}

fn tree(body: &str, actions: &str, rules: &str) -> Desk {
    let desk = Desk::tree(body, &format!("action_file = \"a.toml\"\n{rules}"));
    desk.put("a.toml", actions);
    desk
}

fn verdicts(desk: &Desk, file: &str, specs: &[&str]) -> Value {
    let flags = specs.iter().flat_map(|spec| ["--spec", spec]);
    desk.json(&Vec::from_iter(["check", file].into_iter().chain(flags))).verdicts()
}

#[test]
fn the_soldier_has_its_plan_of_cost_21_and_a_stored_file_opens() {
    for text in [&example("soldier/soldier.toml"), include_str!("fixtures/soldier.v1.toml")] {
        let plan = answer(text, &["plan"]).json;
        assert_eq!((&plan["cost"], &plan["plan"]["actions"][10]), (&json!(21), &json!("shoot")));
    }
    let thief = answer(include_str!("fixtures/thief.v1.toml"), &["check"]);
    assert_eq!((thief.verdicts(), thief.codes()), (json!([true]), json!([])));
}

#[test]
fn a_goal_that_must_be_forced_takes_the_safe_way_and_one_that_is_possible_the_cheap_one() {
    let thief = example("soldier/thief.toml");
    let from = ["--from", "player_at = hall"];
    let safe = answer(&thief, &[&["plan", "--goal", "Steal"], &from[..]].concat()).json;
    assert_eq!(
        safe["plan"]["actions"],
        json!(["FetchRope", "Go(tunnel)", "Go(vault)", "CrackSafe", "Go(tunnel)", "Go(home)"])
    );
    let cheap = answer(&thief, &[&["plan", "--goal", "EF (has_gold & at = home)"], &from[..]].concat()).json;
    assert_eq!(cheap["cost"], 9);
    assert!(cheap["why"].as_str().unwrap().contains("brings about `at = hall | at = tunnel`"), "{cheap}");
}

#[test]
fn a_goal_out_of_reach_names_the_condition_that_nothing_brings_about() {
    let no_key = DOOR.replace("actions.Find", "# ");
    let plan = answer(&no_key, &["plan"]);
    assert_eq!(plan.code, 1);
    assert!(plan.json["why"].as_str().unwrap().contains("Nothing brings about `has_key`."), "{}", plan.json);
    assert_eq!(answer(&no_key, &["check"]).codes(), json!(["no-plan"]));
    let codes = answer(&no_key, &["check", "--from", "!has_key"]).codes();
    assert_eq!(codes, json!(["dead-action", "dead-action", "unreachable-goal", "no-plan"]));
}

#[test]
fn a_goal_that_the_player_can_put_out_of_reach_is_lost_and_has_no_plan() {
    let jammed = DOOR.replace("when = \"has_key\"", "when = \"has_key & !is_jammed\"")
        + "player.Jam = { set = { is_jammed = true } }\n[[rule]]\nalways = \"has_plan\"\n";
    let jammed = jammed.replace("facts = { ", "facts = { is_jammed = { type = \"bool\", initial = false }, ");
    let checked = answer(&jammed, &["check"]);
    assert_eq!((checked.verdicts(), checked.codes()), (json!([false]), json!(["goal-lost", "no-plan"])));
    assert_eq!(checked.json["specs"][0]["trace"]["actions"][0][1], "player: Jam");
}

#[test]
fn a_mistake_in_an_action_file_is_refused_with_its_cause() {
    for (old, new, words) in [
        ("set = { is_out", "set = { is_ou", "did you mean `is_out`?"),
        ("when = \"is_open\"", "wen = \"is_open\"", "did you mean `when`?"),
        ("when = \"is_open\"", "cost = 0", "at least 1"),
        ("when = \"is_open\"", "cost = 1.5", "only whole numbers"),
        ("has_key = \"bool\"", "has_key = \"float\"", "only whole numbers"),
        ("possible = \"is_out\"", "always = \"is_out\", while = \"is_open\"", "does not go with"),
        ("when = \"is_open\"", "parameters = { n = { min = 0, max = 99999 } }", "over 4096 choices"),
        ("when = \"is_open\"", "when = \"has_plan\"", "only a rule"),
        ("possible = \"is_out\"", "ctl = \"AF is_out\"", "gives the NPC nothing to do"),
    ] {
        answer(&DOOR.replace(old, new), &["check"]).assert_refused(words);
    }
}

#[test]
fn a_model_of_2_to_the_60_states_is_baked_as_a_few_kilobytes() {
    let bits = 0..60;
    let variables = String::from_iter(bits.clone().map(|bit| format!("b{bit} : boolean; ")));
    let steps =
        String::from_iter(bits.map(|bit| format!("init(b{bit}) := FALSE; next(b{bit}) := b{bit} xor flip = {bit}; ")));
    let desk = Desk::with("m.smv", format!("MODULE main IVAR flip : 0..59; VAR {variables} ASSIGN {steps}"));
    let baked = desk.json(&["bake", "m.smv", "--code", "--goal", "both: EF (b7 & b41)", "-o", "m.fkb"]);
    assert!(baked.json["bytes"].as_u64().unwrap() < 20_000, "{}", baked.json);
    assert_eq!(desk.json(&["info", "m.fkb"]).json["kind"], "baked-domain");

    use foreknow::runtime::planning::{Domain, Planner};
    use foreknow::runtime::{Budget, Capacity};
    let domain = Domain::from_bytes(&desk.bytes("m.fkb")).unwrap();
    let mut planner = Planner::new(&domain, Capacity::states(10_000)).unwrap();
    let mut agent = domain.agent();
    agent.set(domain.key("b7").unwrap(), true).unwrap();
    let choice = planner.choose(&agent, &mut Budget::new(100_000));
    assert_eq!(domain.actions()[choice.action().unwrap()].name(), "41");
}

#[test]
fn a_tree_starts_each_action_and_plans_again_after_a_failure_or_a_change_of_the_facts() {
    let script = json!({
        "ticks": 6,
        "leaves": { "Find": "R", "Open": "FRS", "Leave": "S" },
        "facts": { "has_key": [false, true, true, true, true, true] },
    });
    let played = tree("<PursueGoal/>", DOOR, "").play(&script);
    assert_eq!(
        played.each("ticks", "ticked"),
        json!([["Find"], ["Find", "Open"], ["Open"], ["Open", "Leave"], [], []])
    );
    assert_eq!(played.json["ticks"][1]["halted"], json!(["Find"]));
    assert_eq!(
        played.each("ticks", "status"),
        json!(["RUNNING", "RUNNING", "RUNNING", "RUNNING", "SUCCESS", "SUCCESS"])
    );

    let script = json!({ "ticks": 3, "leaves": { "Find": "F" } });
    let played = tree("<PursueGoal max_failures=\"2\"/>", DOOR, "").play(&script);
    assert_eq!(played.each("ticks", "status"), json!(["RUNNING", "FAILURE", "RUNNING"]));
}

#[test]
fn a_check_knows_what_the_planner_chooses_and_its_counterexample_runs() {
    let desk = tree("<PursueGoal/>", DOOR, "");
    let specs =
        ["AG (started(Open) -> has_key)", "AG !(is_open & started(Find))", "AG !failed(PursueGoal)", "AG !is_out"];
    assert_eq!(verdicts(&desk, "t.xml", &specs), json!([true, true, true, false]));
    desk.json(&["check", "t.xml", "--spec", "AG !is_out", "--script", "s.json"]);
    let played = desk.json(&["run", "t.xml", "--script", "s.json"]);
    assert_eq!(played.json["ticks"][1]["changed"]["is_out"], true, "{}", played.json);
    assert_eq!(tree("<PursueGoal budget=\"2\"/>", DOOR, "").json(&["check", "t.xml"]).codes()[0], "gave-up");
}

#[test]
fn of_a_planner_with_too_many_choices_only_what_holds_of_any_choice_is_known() {
    let wide = DOOR.replace("facts = { ", "facts = { far = { min = 0, max = 999999 }, ");
    let desk = tree("<PursueGoal/>", &wide.replace("when = \"is_open\"", "when = \"is_open\", cost = \"1 + far\""), "");
    let specs = [
        "AG (started(Open) -> has_key)",
        "AG (succeeded(PursueGoal) -> is_out)",
        "AG !failed(PursueGoal)",
        "EF is_out",
    ];
    assert_eq!(verdicts(&desk, "t.xml", &specs), json!([true, true, "unknown", "unknown"]));
    assert_eq!(desk.json(&["check", "t.xml"]).codes(), json!(["not-audited"]));
    desk.put("u.xml", crate::trees::xml("<PursueGoal budget=\"2\"/>"));
    assert_eq!(desk.json(&["check", "u.xml", "--rules", "t.rules.toml"]).codes(), json!(["gave-up", "not-audited"]));
    desk.json(&["plan", "t.xml", "--goal", "EF is_out"]).assert_refused("cannot be listed");
}

#[test]
fn a_state_pursues_a_goal_alone_and_in_a_scene() {
    let desk = Desk::with("a.toml", DOOR);
    let machine = "format = 1\naction_file = \"a.toml\"\n\
        states.Trapped = { pursue = \"Escape\", transitions = { result = \"success\", to = \"Free\" } }\nstates.Free = {}";
    desk.put("m.toml", machine);
    assert_eq!(verdicts(&desk, "m.toml", &["AG (Free -> is_out)", "EF Free", "AF Free"]), json!([true, true, false]));
    desk.put("s.toml", "format = 1\nvariables.is_open = \"bool\"\nagents.thief = { file = \"m.toml\", count = 2 }");
    let specs = [
        "AG (thief2.Free -> thief2.is_out)",
        "EF (thief1.Free & !thief2.Free)",
        "AG !(started(thief2.Open) & succeeded(thief1.Open))",
    ];
    assert_eq!(verdicts(&desk, "s.toml", &specs), json!([true, true, true]));

    desk.put("m.toml", machine.replace("action_file", "# "));
    desk.json(&["check", "m.toml"]).assert_refused("needs the machine to have an `action_file`");
}

#[test]
fn a_mistake_in_a_node_that_pursues_a_goal_is_refused_with_its_cause() {
    let with_player = format!("{DOOR}player.Shut = {{ set = {{ is_open = false }} }}");
    for (body, actions, rules, words) in [
        ("<PursueGoal goal=\"Escap\"/>", DOOR, "", "did you mean `Escape`?"),
        ("<PursueGoal goals=\"Escape\"/>", DOOR, "", "did you mean `goal`?"),
        ("<PursueGoal budget=\"0\"/>", DOOR, "", "from 1 to"),
        ("<PursueGoal/>", DOOR, "facts.has_key = { min = 0, max = 3 }", "does not have the same type"),
        ("<PursueGoal/>", &with_player, "", "which a tree would not learn of"),
        ("<PursueGoal/>", &with_player, "variables.is_open = \"bool\"", "which a tree would not learn of"),
        (
            "<PursueGoal/>",
            &DOOR.replace("is_open = true", "is_open = \"has_key\", has_key = false"),
            "",
            "which it changes too",
        ),
        (
            "<PursueGoal/>",
            &format!("{DOOR}definitions.done = \"is_out\""),
            "definitions.done = \"is_open\"",
            "means something else",
        ),
    ] {
        tree(body, actions, rules).json(&["check", "t.xml"]).assert_refused(words);
    }
    assert_eq!(Desk::tree("<PursueGoal/>", "").json(&["check", "t.xml"]).codes(), json!(["own-leaf"]));
}

#[test]
fn the_player_goes_on_moving_while_the_npc_has_nothing_to_do() {
    let text = "format = 1\nfacts.fire = { min = 0, max = 2, initial = 0 }\nactions.Douse = { when = \"fire < 2\", set.fire = 0 }\n\
        player.Stoke.set.fire = \"fire + 1\"\ngoals.Calm.possible = \"fire < 2\"\nrule = [{ always = \"has_plan\" }]";
    let checked = answer(text, &["check"]);
    assert_eq!((checked.verdicts(), checked.codes()), (json!([false]), json!(["no-plan"])));
}

#[test]
fn a_goal_that_only_luck_reaches_cannot_be_forced() {
    let text = DOOR
        .replace("set = { is_out = true }", "outcomes = [{}, { set.is_out = true }]")
        .replace("possible", "eventually");
    assert_eq!(answer(&text, &["check"]).codes(), json!(["unreachable-goal", "no-plan"]));
}

#[test]
fn a_plan_with_a_deadline_is_the_cheapest_that_keeps_it() {
    for (steps, cost) in [(1000, json!(21)), (11, json!(21)), (10, json!(31)), (3, Value::Null)] {
        let text = example("soldier/soldier.toml").replace("[goals.Kill]", &format!("[goals.Kill]\nwithin = {steps}"));
        assert_eq!(answer(&text, &["plan"]).json["cost"], cost, "{steps}");
    }
}

#[test]
fn a_nested_goal_keeps_what_it_has_reached_when_the_facts_change_during_an_action() {
    let text = r#"format = 1
        facts.at = ["road", "well", "home"]
        actions.Go = { parameters.to = ["well", "home"], set.at = "to" }
        goals.Fetch.ctl = "EF (at = well & EF at = home)""#;
    let script = json!({ "ticks": 3, "leaves": { "Go(home)": "R" }, "facts": { "at": ["well", "road", "home"] } });
    let played = tree("<PursueGoal/>", text, "").play(&script);
    assert_eq!(played.each("ticks", "ticked"), json!([["Go(home)"], ["Go(home)"], ["Go(home)"]]));
    assert_eq!(played.json["ticks"][2]["status"], "SUCCESS");
}

#[test]
fn a_key_that_the_tree_declares_again_keeps_its_first_value() {
    let desk = tree(
        "<PursueGoal/>",
        &DOOR.replace("is_open = \"bool\"", "is_open = { type = \"bool\", initial = true }"),
        "variables.is_open = \"bool\"",
    );
    assert_eq!(verdicts(&desk, "t.xml", &["AG !started(Open)"]), json!([true]));
}
