//! What the random trees do not reach: loops that the library would never leave, timers, and the library's bugs.

use serde_json::{Value as Json, json};

use crate::recorded::told;

const TICK_ONCE: &str = "tick_mode = 'tickOnce'";

/// The ticks of the tree `body`, as a fixture spells them. `others` are more trees.
fn ticks(version: u8, body: &str, others: &str, rules: &str, script: Json) -> Vec<String> {
    let xml = format!(
        "<root BTCPP_format='{version}' main_tree_to_execute='Main'><BehaviorTree ID='Main'>{body}</BehaviorTree>{others}</root>"
    );
    crate::play(&xml, rules, &script, |compiled, ticks| told(compiled, ticks, 4)).unwrap()
}

fn leaves(ticks: usize, leaves: Json) -> Json {
    json!({ "ticks": ticks, "leaves": leaves })
}

#[test]
fn each_version_and_each_tick_mode_has_its_own_repeat() {
    let repeat = |version, rules| {
        ticks(version, "<Repeat num_cycles='3'><A/></Repeat>", "", rules, leaves(3, json!({ "A": "S" })))
    };
    assert_eq!(repeat(4, ""), ["RU A", "RU A", "SU A"]);
    assert_eq!(repeat(4, TICK_ONCE), ["SU A A A"; 3]);
    assert_eq!(repeat(3, ""), ["SU A A A"; 3]);
}

#[test]
fn a_loop_that_would_never_return_is_a_fault_after_a_thousand_rounds() {
    // The limit on passes leaves room for each node that yields to do so once.
    for (version, rules, rounds) in [(3, "", 1000), (4, TICK_ONCE, 1001)] {
        let endless = "<Repeat num_cycles='-1'><A/></Repeat>";
        let played = ticks(version, endless, "", rules, leaves(1, json!({ "A": "S" })));
        assert!(played[0].starts_with("fault A"), "{played:?}");
        assert_eq!(played[0].matches('A').count(), rounds);
    }
}

#[test]
fn a_count_that_the_tree_spells_out_is_not_cut_short() {
    for (version, rules) in [(3, ""), (4, TICK_ONCE)] {
        let body =
            "<Sequence><Script code='n := 0'/><Repeat num_cycles='5000'><Script code='n += 1'/></Repeat></Sequence>";
        assert_eq!(ticks(version, body, "", rules, json!({ "ticks": 1 })), ["SU n=5000"]);
    }
}

#[test]
fn a_count_that_the_game_raises_past_all_that_the_tree_gives_is_reached() {
    let body =
        "<Sequence><SetBlackboard output_key='n' value='2'/><B/><Repeat num_cycles='{n}'><A/></Repeat></Sequence>";
    let script = json!({ "ticks": 2, "leaves": { "A": "S", "B": "RS" }, "facts": { "n": [null, "5"] } });
    for (version, rules) in [(3, ""), (4, TICK_ONCE)] {
        assert_eq!(ticks(version, body, "", rules, script.clone()), ["RU B n=2", "SU B A A A A A n=5"]);
    }
}

#[test]
fn endless_loops_within_each_other_end_too() {
    let mut body = "<AlwaysSuccess/>".to_owned();
    for _ in 0..40 {
        body = format!("<Repeat num_cycles='-1'><ForceSuccess>{body}</ForceSuccess></Repeat>");
    }
    assert_eq!(ticks(3, &body, "", "", json!({ "ticks": 1 })), ["fault"]);
}

#[test]
fn a_timer_counts_ticks_and_not_the_passes_of_tick_once() {
    let body = "<Parallel><Repeat num_cycles='3'><A/></Repeat><Sequence><Wait ticks='2'/><B/></Sequence></Parallel>";
    assert_eq!(ticks(4, body, "", TICK_ONCE, leaves(3, json!({ "A": "S", "B": "S" }))), ["RU A A A", "RU", "SU B"]);
}

#[test]
fn of_two_trees_with_one_id_version_3_takes_the_first_and_version_4_the_last() {
    let twins = "<BehaviorTree ID='T'><A/></BehaviorTree><BehaviorTree ID='T'><B/></BehaviorTree>";
    assert_eq!(ticks(3, "<SubTree ID='T'/>", twins, "", leaves(1, json!({ "A": "S" }))), ["SU A"]);
    assert_eq!(ticks(4, "<SubTree ID='T'/>", twins, "", leaves(1, json!({ "B": "S" }))), ["SU B"]);
}

#[test]
fn a_leaf_of_unknown_ports_may_write_a_number_over_one_that_was_only_spelt() {
    let body = "<Sequence><SetBlackboard output_key='n' value='0'/><Count total='{n}'/></Sequence>";
    let script = json!({ "ticks": 2, "leaves": { "Count": "S" }, "writes": { "Count": [{ "n": 1 }, { "n": 2 }] } });
    assert_eq!(ticks(3, body, "", "", script), ["SU Count n=1", "SU Count n=2"]);
}

#[test]
fn a_chain_of_comparisons_reads_nothing_after_the_first_that_fails() {
    let body = "<Inverter><ScriptCondition code='3 &lt;= 2 &lt;= absent != 2'/></Inverter>";
    assert_eq!(ticks(4, body, "", "", json!({ "ticks": 1 })), ["SU"]);
}

#[test]
fn the_games_bool_and_a_scripts_truth_are_spelt_differently() {
    let body = r#"<Script code="s := seen .. ' ' .. true"/>"#;
    let script = json!({ "ticks": 1, "facts": { "seen": true } });
    assert_eq!(ticks(4, body, "", "[facts]\nseen = 'bool'", script), ["SU s='1 1.000000' seen=1"]);
}

#[test]
fn set_blackboard_keeps_a_text_that_the_library_loses() {
    let body = r#"<Sequence><Script code="s := 'a'"/><SetBlackboard output_key="s" value="b"/></Sequence>"#;
    assert_eq!(ticks(4, body, "", "", json!({ "ticks": 1 })), ["SU s='b'"]);
}

#[test]
fn a_repeat_whose_count_is_lowered_halts_its_child() {
    let script = json!({ "ticks": 2, "leaves": { "A": "R" }, "facts": { "n": [2, 0] } });
    for version in [3, 4] {
        assert_eq!(
            ticks(version, "<Repeat num_cycles='{n}'><A/></Repeat>", "", "", script.clone()),
            ["RU A n=2", "SU !A n=0"]
        );
    }
}

#[test]
fn a_write_after_a_removal_is_an_update() {
    let body = "<Sequence><Script code='n := 1'/><WasEntryUpdated entry='n'/><UnsetBlackboard key='n'/></Sequence>";
    assert_eq!(ticks(4, body, "", "", json!({ "ticks": 2 })), ["SU", "SU"]);
}

#[test]
fn a_literal_after_autoremap_stays_in_its_subtree() {
    let body = "<Sequence><SetBlackboard output_key='s' value='outer'/><SubTreePlus ID='T' __autoremap='true' s='inner'/></Sequence>";
    let subtree = "<BehaviorTree ID='T'><AlwaysSuccess/></BehaviorTree>";
    assert_eq!(ticks(3, body, subtree, "", json!({ "ticks": 1 })), ["SU T/s='inner' s='outer'"]);
}

#[test]
fn the_last_model_that_declares_a_subtrees_port_gives_its_default() {
    let others = "<BehaviorTree ID='T'><Script code='@sum := a + b; @same := c'/></BehaviorTree>
        <TreeNodesModel><SubTree ID='T'><input_port name='a' default='1'/><input_port name='b' default='2'/></SubTree>
        </TreeNodesModel>
        <TreeNodesModel><SubTree ID='T'>
            <inout_port name='c' default='7'/><input_port name='c' default='8'/><input_port name='b' default='20'/>
        </SubTree></TreeNodesModel>";
    let played = ticks(4, "<SubTree ID='T'/>", others, "", json!({ "ticks": 1 }));
    assert!(played[0].contains("sum=21") && played[0].contains("same=7"), "{played:?}");
}

#[test]
fn a_case_names_an_enum_only_in_version_4() {
    let body = |case: &str| format!("<Switch2 variable='{{mode}}' case_1='{case}' case_2='x'><A/><B/><C/></Switch2>");
    let branch = |version, case, mode: Json| {
        let script = json!({ "ticks": 1, "leaves": { "A": "S", "C": "S" }, "blackboard": { "mode": mode } });
        ticks(version, &body(case), "", "constants.HUNT = 1", script)[0].split(' ').nth(1).unwrap().to_owned()
    };
    assert_eq!([branch(4, "HUNT", json!("HUNT")), branch(4, "HUNT", json!("1"))], ["A", "A"]);
    assert_eq!([branch(3, "HUNT", json!("HUNT")), branch(3, "HUNT", json!("1"))], ["A", "C"]);
    assert_eq!(branch(3, "{HUNT}", json!("1")), "A");
}
