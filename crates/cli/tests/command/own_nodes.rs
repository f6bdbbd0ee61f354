//! Selectors that choose by score, control nodes that a table defines, and rules about ports.

use serde_json::json;

use crate::Desk;

const FIGHT: &str = "<UtilitySelector hysteresis='0.2' scores='falling(distance, 0, 10); rising(distance, 0, 10)'>\
                     <Strike/><Approach/></UtilitySelector>";
const FIGHT_RULES: &str = "[facts]\ndistance = { type = 'float', min = 0, max = 30 }\n\
                           [leaves]\nStrike = { results = ['running'] }\nApproach = { results = ['running'] }\n";

fn never(conditions: &[&str]) -> String {
    String::from_iter(conditions.iter().map(|condition| format!("[[rule]]\nnever = '{condition}'\n")))
}

#[test]
fn the_highest_score_runs_and_the_running_child_has_the_hysteresis() {
    let script = json!({ "ticks": 5, "facts": { "distance": [4, 5.5, 7, 4.5, 3] }, "leaves": { "Strike": "R", "Approach": "R" } });
    let ticked = Desk::tree(FIGHT, FIGHT_RULES).play(&script).each("ticks", "ticked");
    assert_eq!(ticked, json!([["Strike"], ["Strike"], ["Approach"], ["Approach"], ["Strike"]]));
}

#[test]
fn a_verdict_on_scores_is_exact_about_the_hysteresis() {
    let rules = never(&[
        "running(Strike) & distance > 6.2",
        "running(Strike) & distance > 5.8",
        "started(Strike) & distance > 5.2",
    ]);
    let desk = Desk::tree(FIGHT, &(FIGHT_RULES.to_owned() + &rules));
    for engine in ["explicit", "symbolic"] {
        assert_eq!(desk.json(&["check", "t.xml", "--engine", engine]).verdicts(), json!([true, false, true]));
    }
}

#[test]
fn the_table_of_the_manual_runs_and_is_checked() {
    let page = include_str!("../../../../docs/custom-nodes.md");
    let table = page.split("```toml").nth(2).unwrap().split("```").next().unwrap();
    let counting = "[variables]\nfalls = { min = 0, max = 9 }\n[leaves.Climb]\non_failure = 'falls += 1'\n";
    let body = "<Sequence><Script code='falls := 0'/><Insist times='4'><Climb/></Insist></Sequence>";
    let desk = Desk::tree(body, &[table, counting, &never(&["falls > 4", "falls > 3"])].concat());
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([true, false]));
    let statuses = desk.play(&json!({ "ticks": 2, "leaves": { "Climb": "FFFSFFFF" } })).each("ticks", "status");
    assert_eq!(statuses, json!(["SUCCESS", "FAILURE"]));
}

#[test]
fn a_table_that_is_wrong_is_refused() {
    let check =
        |rows: &str| Desk::tree("<Own><A/><B/></Own>", &format!("[nodes.Own]\n{rows}")).json(&["check", "t.xml"]);
    check("failure = { tick = 0 }").assert_refused("for ever within one tick");
    check("success = { tick = 'child + 1' }").assert_refused("comes to tick child 2");
    check("success = { when = 'child = 0' }").assert_refused("either `tick` or `return`");
    check("variables = ['tries']\nstart = { set = { treis = 1 }, tick = 0 }").assert_refused("tries");
}

#[test]
fn a_tree_in_the_manner_of_nav2_needs_no_rules_for_its_nodes() {
    let body = "<RecoveryNode number_of_retries='1'>\
                <PipelineSequence><RateController hz='5'><Plan/></RateController><Follow/></PipelineSequence>\
                <RoundRobin wrap_around='true'><Spin/><BackUp/></RoundRobin></RecoveryNode>";
    let rules = "[[rule]]\nallow = 'ticked(Follow)'\nonly_after = 'succeeded(Plan)'\n";
    let desk =
        Desk::tree(body, &format!("ticks_per_second = 10\n{rules}{}", never(&["running(Plan) & running(Follow)"])));
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([true, false]));

    let leaves = json!({ "Plan": "S", "Follow": "RRRFF", "Spin": "S", "BackUp": "S" });
    let played = desk.play(&json!({ "ticks": 4, "leaves": leaves }));
    assert_eq!(played.each("ticks", "status"), json!(["RUNNING", "RUNNING", "RUNNING", "FAILURE"]));
    let ticked = played.each("ticks", "ticked");
    assert_eq!([&ticked[1], &ticked[2]], [&json!(["Follow"]), &json!(["Plan", "Follow"])]);
}

#[test]
fn a_rule_speaks_of_the_ports_of_a_leaf() {
    let body = "<IfThenElse><ScriptCondition code='seen'/><Walk gait='run'/><Walk gait='stroll'/></IfThenElse>";
    let rules = never(&["started(Walk, gait = \"run\") & !seen", "ticked(Walk, gait = \"run\") & !seen"]);
    let desk = Desk::tree(body, &format!("[facts]\nseen = 'bool'\n{rules}"));
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([true, false]));
}

#[test]
fn a_leaf_succeeds_with_the_port_that_it_was_called_with() {
    let declarations = "[facts]\nseen = ['wall', 'player']\n[variables]\nt = { values = ['wall', 'player'], initial = 'player' }\n\
                        [leaves.Shoot]\non_success = \"t := 'wall'\"\n";
    let rules = never(&["succeeded(Shoot, target = player)", "succeeded(Shoot, target = seen) & seen = player"]);
    let desk = Desk::tree("<Shoot target='{t}'/>", &(declarations.to_owned() + &rules));
    for engine in ["explicit", "symbolic"] {
        assert_eq!(desk.json(&["check", "t.xml", "--engine", engine]).verdicts(), json!([false, false]));
    }
}

#[test]
fn a_score_sees_only_what_its_subtree_does() {
    let check = |ports: &str| {
        let selector = "<UtilitySelector scores='fear; 1'><Flee/><Stay/></UtilitySelector>";
        let trees = format!(
            "<root BTCPP_format='4' main_tree_to_execute='A'><BehaviorTree ID='A'><SubTree ID='B' {ports}/></BehaviorTree>\
             <BehaviorTree ID='B'>{selector}</BehaviorTree></root>"
        );
        let variables = "fear = { min = 0, max = 3, initial = 3 }\ncalm = { min = 0, max = 3, initial = 0 }";
        let desk = Desk::tree("", &format!("[variables]\n{variables}\n{}", never(&["ticked(Flee)"])));
        desk.put("t.xml", trees);
        desk.json(&["check", "t.xml"])
    };
    check("").assert_refused("does not see `fear`");
    assert_eq!(check("_autoremap='true'").verdicts(), json!([false]));
    assert_eq!(check("fear='{calm}'").verdicts(), json!([true]));
}

#[test]
fn a_row_sees_the_timer_that_it_has_started() {
    let table =
        "[nodes.Own]\ntimer = { ticks = 3 }\nstart = { start_timer = true, tick = 'timer_runs = true ? 1 : 0' }";
    let played =
        Desk::tree("<Own><A/><B/></Own>", table).play(&json!({ "ticks": 1, "leaves": { "A": "S", "B": "S" } }));
    assert_eq!(played.each("ticks", "ticked"), json!([["B"]]));
}
