//! BehaviorTree.CPP projects: their versions, their several files, and what a conversion warns of.

use std::path::Path;

use serde_json::{Value, json};

use crate::{Answer, Desk};

/// A file with these trees, each an ID and its content.
fn file(format: &str, trees: &[(&str, &str)]) -> String {
    let trees = trees.iter().map(|(id, body)| format!("<BehaviorTree ID='{id}'>{body}</BehaviorTree>"));
    format!("<root {format}>{}</root>", String::from_iter(trees))
}

fn version_3(body: &str) -> String {
    file("BTCPP_format='3'", &[("Main", body)])
}

fn version_4(body: &str) -> String {
    file("BTCPP_format='4'", &[("Main", body)])
}

fn subtree(id: &str, body: &str) -> String {
    file("BTCPP_format='4'", &[(id, body)])
}

/// The leaves that the first tick calls, if each of `A` and `B` succeeds.
fn first_calls(desk: &Desk, arguments: &[&str]) -> Value {
    desk.put("script.json", r#"{ "ticks": 1, "leaves": { "A": "S", "B": "S" } }"#);
    desk.json(&[&["run", "--script", "script.json"], arguments].concat()).each("ticks", "ticked")[0].clone()
}

/// The messages of the diagnostics with this code.
fn said(answer: &Answer, code: &str) -> String {
    let diagnostics = answer.json["diagnostics"].as_array().unwrap().iter();
    diagnostics.filter(|each| each["code"] == code).map(|each| each["message"].as_str().unwrap()).collect()
}

const TWICE: &str = "<Repeat num_cycles='2'><A/></Repeat>";

#[test]
fn a_file_without_a_version_is_warned_of_only_where_that_matters() {
    let unversioned = |body| Desk::with("t.xml", file("", &[("Main", body)]));
    let desk = unversioned(TWICE);
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A", "A"]));
    assert!(said(&desk.json(&["check", "t.xml"]), "assumed-version").contains("version 3, which matters to `Repeat`"));
    assert_eq!(unversioned("<Fallback><A/><B/></Fallback>").json(&["check", "t.xml"]).codes(), json!([]));

    // Version 3 has no scripts, so this one is not in doubt.
    let desk = unversioned("<Sequence><Script code='n := 1'/><Repeat num_cycles='2'><A/></Repeat></Sequence>");
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A"]));
    assert_eq!(desk.json(&["check", "t.xml"]).codes(), json!([]));
}

#[test]
fn a_palette_can_show_that_a_name_of_version_4_is_a_leaf_of_a_version_3_game() {
    let desk =
        Desk::with("t.xml", file("", &[("Main", &format!("<Fallback>{TWICE}<UnsetBlackboard key='x'/></Fallback>"))]));
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A"]));
    desk.put("nodes.xml", "<root><TreeNodesModel><Action ID='UnsetBlackboard'/></TreeNodesModel></root>");
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A", "A"]));
}

#[test]
fn files_of_different_versions_are_warned_of_where_that_matters() {
    let desk = Desk::with("t.xml", version_4("<SubTree ID='Old'/>"));
    desk.put("old.xml", file("BTCPP_format='3'", &[("Old", TWICE)]));
    assert!(said(&desk.json(&["check", "t.xml"]), "mixed-versions").contains("matters to `Repeat`"));
    desk.put("old.xml", file("BTCPP_format='3'", &[("Old", "<A/>")]));
    assert_eq!(desk.json(&["check", "t.xml"]).codes(), json!([]));
}

#[test]
fn a_constant_is_held_to_the_range_of_the_port_that_it_fills() {
    for body in ["<Wait ticks='N'/>", "<Cooldown ticks='{N}'><A/></Cooldown>", "<Timeout ticks='N'><A/></Timeout>"] {
        let desk = Desk::with("t.xml", version_4(body));
        for wrong in ["-1", "2.5", "5000000000", "true"] {
            desk.put("t.rules.toml", format!("format = 1\nconstants.N = {wrong}"));
            desk.json(&["check", "t.xml"]).assert_refused("a whole number from 0");
        }
        desk.put("t.rules.toml", "format = 1\nconstants.N = 2");
        assert_eq!(desk.json(&["check", "t.xml"]).codes(), json!([]));
    }
}

#[test]
fn a_constant_cannot_be_written() {
    let palette = "<TreeNodesModel><Action ID='Look'><output_port name='out'/></Action></TreeNodesModel></root>";
    for body in ["<SetBlackboard output_key='n' value='3'/>", "<UnsetBlackboard key='n'/>", "<Look out='{n}'/>"] {
        let desk = Desk::with("t.xml", version_4(body).replace("</root>", palette));
        desk.put("t.rules.toml", "format = 1\nconstants.n = 1");
        desk.json(&["check", "t.xml"]).assert_refused("`n` is a constant");
    }
}

#[test]
fn a_script_that_skips_a_leaf_against_its_contract_is_warned_of() {
    let desk = Desk::with("t.xml", version_4("<Sequence><A/></Sequence>"));
    desk.put("script.json", r#"{ "ticks": 1, "leaves": { "A": "K" } }"#);
    let run = || desk.json(&["run", "t.xml", "--script", "script.json"]);
    assert_eq!(run().codes(), json!(["undeclared-skip"]));
    desk.put("t.rules.toml", "format = 1\nleaves.A.results = ['success', 'skipped']");
    assert_eq!((run().codes(), run().each("ticks", "status")), (json!([]), json!(["SKIPPED"])));
}

#[test]
fn the_tick_mode_is_the_flags_or_else_the_rules_files() {
    let desk = Desk::with("t.xml", version_4(TWICE));
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A"]));
    assert_eq!(first_calls(&desk, &["t.xml", "--tick-mode", "tickOnce"]), json!(["A", "A"]));
    desk.put("t.rules.toml", "format = 1\ntick_mode = 'tickOnce'");
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A", "A"]));
    assert_eq!(first_calls(&desk, &["t.xml", "--tick-mode", "tickExactlyOnce"]), json!(["A"]));
    desk.put("t.rules.toml", "format = 1\ntick_mode = 'tickTwice'");
    desk.json(&["check", "t.xml"]).assert_refused("tick_mode");
}

#[test]
fn all_the_passes_of_a_tick_see_the_same_facts() {
    let body = "<SequenceWithMemory><ScriptCondition code='seen'/><Fallback><ScriptCondition code='seen'/><A/></Fallback></SequenceWithMemory>";
    let desk = Desk::with("t.xml", version_4(body));
    desk.put("t.rules.toml", "format = 1\n[facts]\nseen = 'bool'\n[[rule]]\nnever = 'ticked(A)'");
    assert_eq!(desk.json(&["check", "t.xml"]).verdicts(), json!([false]));
    assert_eq!(desk.json(&["check", "t.xml", "--tick-mode", "tickOnce"]).verdicts(), json!([true]));
}

#[test]
fn long_and_endless_loops_within_a_tick_are_checked_within_a_small_budget() {
    let rules = "format = 1\ntick_mode = 'tickOnce'\n[[rule]]\nnever = 'halted(A)'\n[[rule]]\nnever = 'succeeded(A) & failed(A)'";
    for count in ["-1", "100", "1000000"] {
        for (tag, port) in [("Repeat", "num_cycles"), ("RetryUntilSuccessful", "num_attempts")] {
            let body = format!("<{tag} {port}='{count}'><A/></{tag}>");
            for tree in [version_3(&body), version_4(&body)] {
                let desk = Desk::with("t.xml", &tree);
                desk.put("t.rules.toml", rules);
                let answer = desk.json(&["check", "t.xml", "--budget", "200000"]);
                assert_eq!(answer.verdicts(), json!([true, false]), "{tree}");
                let is_sure_of_fault = said(&answer, "tick-fault").contains("can go wrong here: a loop keeps going");
                assert_eq!(is_sure_of_fault, count == "-1", "{tree}");
            }
        }
    }
}

#[test]
fn every_command_finds_a_subtree_in_a_file_beside_the_tree() {
    let desk = Desk::with("t.xml", version_4("<SubTree ID='Patrol'/>"));
    desk.json(&["check", "t.xml"]).assert_refused("Patrol");
    desk.put("parts.xml", subtree("Patrol", "<A/>"));
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A"]));
    for command in [&["check", "t.xml"][..], &["info", "t.xml"], &["bake", "t.xml", "-o", "t.fkb"]] {
        assert_eq!(desk.json(command).code, 0, "{command:?}");
    }

    // A copy in another folder includes what it can no longer find beside it.
    desk.put("out/keep", "");
    assert_eq!(desk.json(&["convert", "t.xml", "-o", "out/t.xml"]).code, 0);
    assert_eq!(first_calls(&desk, &["out/t.xml"]), json!(["A"]));
}

#[test]
fn a_conversion_may_replace_a_file_beside_the_tree_unless_the_tree_needs_it() {
    let desk = Desk::with("t.xml", version_4("<SubTree ID='Patrol'/>"));
    desk.put("parts.xml", subtree("Patrol", "<A/>"));
    desk.put("old.xml", subtree("Old", "<B/>"));
    assert_eq!(desk.json(&["convert", "t.xml", "-o", "old.xml"]).code, 0);
    assert_eq!(desk.json(&["convert", "t.xml", "-o", "parts.xml"]).code, 2);
}

#[test]
fn a_subtree_that_two_files_define_differently_is_not_guessed() {
    let desk = Desk::with("t.xml", version_4("<SubTree ID='Patrol'/>"));
    desk.put("a.xml", subtree("Patrol", "<A/>"));
    desk.put("copy.xml", subtree("Patrol", "<A/>"));
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["A"]));
    desk.put("b.xml", subtree("Patrol", "<B/>"));
    desk.json(&["check", "t.xml"]).assert_refused("b.xml");
    assert_eq!(first_calls(&desk, &["t.xml", "--subtrees", "b.xml"]), json!(["B"]));
}

#[test]
fn the_files_of_one_check_lend_each_other_subtrees() {
    let desk = Desk::with("empty", "");
    desk.put("npc/t.xml", version_4("<SubTree ID='Patrol'/>"));
    desk.put("npc/t.rules.toml", "format = 1\n[[rule]]\npossible = 'ticked(A)'");
    desk.put("lib/parts.xml", file("BTCPP_format='4'", &[("Patrol", "<SubTree ID='Walk'/>"), ("Walk", "<A/>")]));
    desk.put("palette.xml", "<root BTCPP_format='4'><TreeNodesModel><Action ID='A'/></TreeNodesModel></root>");
    assert_eq!(desk.json(&["check", "npc/t.xml"]).code, 2);
    assert_eq!(desk.json(&["check", "npc/t.xml", "--subtrees", "lib"]).verdicts(), json!([true]));
    assert_eq!(desk.json(&["check", "npc/t.xml", "lib/parts.xml"]).each("files", "exit"), json!([0, 0]));

    let answer = desk.json(&["check", "."]);
    assert_eq!(answer.each("files", "exit"), json!([0, 0, 0]));
    assert_eq!(answer.each("files", "holds_only")[2], "a node palette");
}

const CALLS_BOTH: &str = "<Sequence><SubTree ID='Patrol'/><SubTree ID='Rest'/></Sequence>";

/// A file that cannot be checked alone, as either tree could be the main one.
fn two_subtrees(patrol: &str) -> String {
    file("BTCPP_format='4'", &[("Patrol", patrol), ("Rest", "<B/>")])
}

fn check_folder(files: &[(&str, &str)]) -> Answer {
    let desk = Desk::with("empty", "");
    for (name, text) in files {
        desk.put(name, text);
    }
    desk.json(&["check", "."])
}

#[test]
fn a_file_of_subtrees_passes_if_a_checked_model_reaches_each() {
    let parts = two_subtrees("<Sequence><SubTree ID='Step'/><SubTree ID='Turn'/></Sequence>");
    let deeper = file("BTCPP_format='4'", &[("Step", "<A/>"), ("Turn", "<B/>")]);
    let answer = check_folder(&[("a.xml", &deeper), ("b.xml", &parts), ("t.xml", &version_4(CALLS_BOTH))]);
    assert_eq!(answer.each("files", "exit"), json!([0, 0, 0]));
    for held in &answer.each("files", "holds_only").as_array().unwrap()[..2] {
        assert!(held.as_str().unwrap().ends_with("t.xml`"), "{held}");
    }
}

#[test]
fn a_file_of_subtrees_fails_if_its_caller_takes_other_trees_of_those_ids() {
    let faulty = subtree("Patrol", "<Inverter/>");
    let caller = version_4("<SubTree ID='Patrol'/>");
    let sound = subtree("Patrol", "<A/>");
    let answer = check_folder(&[("lib/p.xml", &faulty), ("npc/p.xml", &sound), ("npc/t.xml", &caller)]);
    assert_eq!(answer.each("files", "exit"), json!([2, 0, 0]));

    let includer = caller.replace("<BehaviorTree", "<include path='lib/p.xml'/><BehaviorTree");
    let answer = check_folder(&[("lib/p.xml", &sound), ("p.xml", &faulty), ("t.xml", &includer)]);
    assert_eq!(answer.each("files", "exit"), json!([0, 2, 0]));

    let owner = file("BTCPP_format='4'", &[("Main", "<SubTree ID='Patrol'/>"), ("Patrol", "<A/>")]);
    assert_eq!(check_folder(&[("p.xml", &faulty), ("t.xml", &owner)]).each("files", "exit"), json!([2, 0]));
}

#[test]
fn a_file_of_subtrees_fails_if_any_is_not_reached() {
    let parts = two_subtrees("<A/>");
    let answer = check_folder(&[("p.xml", &parts), ("t.xml", &version_4("<SubTree ID='Patrol'/>"))]);
    assert_eq!(answer.each("files", "exit"), json!([2, 0]));
    let message = said(&answer, "uncalled-tree");
    assert!(message.starts_with("this `Rest` is not checked") && !message.contains("Patrol"), "{message}");
    assert_eq!(check_folder(&[("p.xml", &parts)]).code, 2);

    // The call is in a tree that its own file never runs.
    let spare = file("BTCPP_format='4' main_tree_to_execute='Main'", &[("Main", "<A/>"), ("Spare", CALLS_BOTH)]);
    assert_eq!(check_folder(&[("p.xml", &parts), ("t.xml", &spare)]).each("files", "exit"), json!([2, 0]));

    let ping = subtree("Ping", "<SubTree ID='Pong'/>");
    let pong = subtree("Pong", "<SubTree ID='Ping'/>");
    assert_eq!(check_folder(&[("a.xml", &ping), ("b.xml", &pong)]).each("files", "exit"), json!([2, 2]));
}

#[test]
fn a_file_of_subtrees_fails_if_its_caller_is_not_checked() {
    let parts = two_subtrees("<A/>");
    let caller = version_4(CALLS_BOTH);
    let answer = check_folder(&[("p.xml", &parts), ("t.xml", &caller), ("t.rules.toml", "format = 1\n[[rule]")]);
    assert_eq!(answer.each("files", "exit"), json!([2, 2]));

    let desk = Desk::with("t.xml", &caller);
    desk.put("p.xml", &parts);
    desk.put("other.xml", subtree("Other", "<A/>"));
    assert_eq!(desk.json(&["check", "p.xml", "other.xml"]).each("files", "exit"), json!([2, 0]));
    let answer = desk.json(&["check", "p.xml", "t.xml", "--spec", "AG ticked(Absent)"]);
    assert_eq!(answer.each("files", "exit"), json!([2, 2]));
}

#[test]
fn a_file_of_subtrees_fails_for_what_no_caller_reads() {
    let parts = two_subtrees("<A/>");
    let caller = version_4(CALLS_BOTH);
    let rules = "format = 1\n[[rule]]\nnever = 'ticked(A)'";
    let answer = check_folder(&[("p.xml", &parts), ("p.rules.toml", rules), ("t.xml", &caller)]);
    assert_eq!(answer.each("files", "exit"), json!([2, 0]));
    let misnamed = parts.replace("<root", "<root main_tree_to_execute='Patorl'");
    assert_eq!(check_folder(&[("p.xml", &misnamed), ("t.xml", &caller)]).each("files", "exit"), json!([2, 0]));
}

#[test]
fn a_project_file_passes_only_if_what_it_includes_is_checked() {
    let desk = Desk::with("a.xml", subtree("Patrol", "<A/>"));
    desk.put("b.xml", subtree("Rest", "<B/>"));
    desk.put("p.btproj", "<root BTCPP_format='4'><include path='a.xml'/><include path='b.xml'/></root>");
    assert_eq!(desk.json(&["check", "."]).each("files", "exit"), json!([0, 0, 0]));
    desk.json(&["check", "a.xml", "p.btproj"]).assert_refused("this `Rest` is not checked");
}

#[test]
fn a_palette_says_which_leaves_are_conditions() {
    let desk = Desk::with("empty", "");
    let palette = "<root BTCPP_format='4'><TreeNodesModel><Condition ID='A'/></TreeNodesModel></root>";
    desk.put("npc/t.xml", version_4("<A/>"));
    desk.put("nodes.xml", palette);
    let never_runs = |more: &[&str]| desk.json(&[&["check", "npc/t.xml", "--spec", "AG !running(A)"], more].concat());
    assert_eq!(never_runs(&[]).verdicts(), json!([false]));
    assert_eq!(never_runs(&["--palette", "nodes.xml"]).verdicts(), json!([true]));
    never_runs(&["--palette", "absent.xml"]).assert_refused("absent.xml");

    desk.put("npc/nodes.xml", palette);
    assert_eq!(never_runs(&[]).verdicts(), json!([true]));
    desk.put("npc/others.xml", palette.replace("Condition", "Action"));
    let in_doubt = never_runs(&[]);
    assert_eq!(in_doubt.verdicts(), json!([false]));
    assert!(said(&in_doubt, "duplicate-model").contains("others.xml"));
}

fn convert(tree: &str, version: &str) -> Answer {
    Desk::with("t.xml", tree).json(&["convert", "t.xml", "-o", "out.xml", "--xml-version", version])
}

#[test]
fn a_conversion_keeps_the_meaning_or_warns() {
    assert!(said(&convert(&version_3(TWICE), "4"), "changed-meaning").contains("`Repeat`"));
    assert!(said(&convert(&version_4(TWICE), "3"), "changed-meaning").contains("`Repeat`"));
    assert_eq!(convert(&version_3(TWICE), "3").codes(), json!([]));

    let main = "<Sequence><SetBlackboard output_key='x' value='go'/><SubTree ID='T' y='x'/></Sequence>";
    let switch = "<Switch2 variable='${y}' case_1='stay' case_2='go'><A/><B/><A/></Switch2>";
    let desk =
        Desk::with("t.xml", file("main_tree_to_execute='Main' BTCPP_format='3'", &[("Main", main), ("T", switch)]));
    assert_eq!(desk.json(&["convert", "t.xml", "-o", "new.xml", "--xml-version", "4"]).codes(), json!([]));
    assert_eq!(first_calls(&desk, &["t.xml"]), json!(["B"]));
    assert_eq!(first_calls(&desk, &["new.xml"]), json!(["B"]));
}

#[test]
fn a_conversion_warns_of_what_the_library_would_refuse() {
    for (body, cause) in [
        ("<Timeout ticks='2'><A/></Timeout>", "not `ticks`"),
        ("<Repeat num_cycles='+2'><A/></Repeat>", "must be a number"),
        ("<Sequence speed='2'><A/></Sequence>", "no port `speed`"),
        ("<Go.Home/>", "cannot have `.`"),
        ("<ReactiveSequence><Action ID='A'/></ReactiveSequence>", "cannot be spelt"),
        ("<Repeat num_cycles='{n}'><RunOnce then_skip='{n}'><A/></RunOnce></Repeat>", "first used as `int`"),
        (
            "<Precondition if='true' else='{n}'><Repeat num_cycles='{n}'><A/></Repeat></Precondition>",
            "`BT::NodeStatus`",
        ),
    ] {
        let answer = convert(&version_4(body), "4");
        assert!(said(&answer, "library-refuses").contains(cause), "{body}: {}", answer.json);
    }
    assert!(said(&convert(&version_4("<Script code='n := 1'/>"), "3"), "not-converted").contains("has no `Script`"));
}

/// A file whose main tree is `body`, with an empty subtree `T` and these models.
fn with_models(version: &str, body: &str, models: &str) -> String {
    let text = file(&format!("BTCPP_format='{version}' main_tree_to_execute='Main'"), &[("Main", body), ("T", "<B/>")]);
    text.replace("</root>", &format!("<TreeNodesModel>{models}</TreeNodesModel></root>"))
}

#[test]
fn a_conversion_warns_of_nodes_and_models_that_the_library_would_refuse() {
    let status_port = "<Action ID='A'><input_port name='s' type='BT::NodeStatus'/></Action>";
    let deep = |depth: usize| "<Inverter>".repeat(depth) + "<A/>" + &"</Inverter>".repeat(depth);
    for (version, body, models, cause) in [
        ("4", "<A><B/></A>", "<Action ID='A'/>", "must have no children"),
        ("4", "<Sequence><A/><A><B/></A></Sequence>", "", "must have no children"),
        ("4", "<A/>", "<Control ID='A'/>", "at least one child"),
        ("3", "<A><B/><B/></A>", "<Decorator ID='A'/>", "exactly one child"),
        ("3", "<Action ID='Sequence'><B/></Action>", "", "`<Action>` must have no children"),
        ("3", "<Action/>", "", "needs an `ID`"),
        ("4", "<SubTree/>", "", "needs an `ID`"),
        ("3", "<SubTree ID='Absent'/>", "", "no tree `Absent`"),
        ("4", "<SubTree ID='Sequence'/>", "", "cannot be called as a subtree"),
        ("4", "<SubTree ID='a.b'/>", "", "cannot have `.`"),
        ("4", "<Inverter><SubTree ID='Main'/></Inverter>", "", "`Main` calls itself"),
        ("4", "<SubTree ID='T' _autoremap='{x}'/>", "", "true or false"),
        ("3", "<SubTree ID='T' __shared_blackboard='yes'/>", "", "true or false"),
        ("4", "<A/>", "<SubTree/>", "needs an `ID`"),
        ("4", "<A/>", "<SubTree ID='T'><input_port/></SubTree>", "needs a `name`"),
        ("4", "<A/>", "<SubTree ID='T'><input_port name='2nd'/></SubTree>", "cannot be named `2nd`"),
        ("4", "<A/>", "<SubTree ID='T'><input_port name='name'/></SubTree>", "cannot be named `name`"),
        ("4", "<A name='a&#127;'/>", "", "control character"),
        ("4", "<Script code='n := '/>", "", "this script needs"),
        ("4", "<A _skipIf='a and b'/>", "", "this script needs"),
        ("4", "<Sleep msec='-1'/>", "", "fits an `unsigned int`"),
        ("3", "<Repeat num_cycles='3000000000'><A/></Repeat>", "", "fits an `int`"),
        ("4", "<A s='DONE'/>", status_port, "must be a status"),
        ("4", "<Sequence><A/><remap/></Sequence>", "", "not a node"),
        ("4", "<Sequence><?editor folded?><A/></Sequence>", "", "processing instruction"),
        ("3", &deep(97), "", "nested 100 deep"),
    ] {
        let answer = convert(&with_models(version, body, models), version);
        assert!(said(&answer, "library-refuses").contains(cause), "{body} {models}: {}", answer.json);
    }
    let misnamed = with_models("4", "<A/>", "").replace("execute='Main'", "execute='Mian'");
    assert!(said(&convert(&misnamed, "4"), "library-refuses").contains("no tree `Mian`"));
    for (version, body) in [("3", &*deep(96)), ("4", &deep(97)), ("4", "<SubTree ID='T' _autoremap='1'/>")] {
        let text = format!("<?editor zoom?>{}", with_models(version, body, ""));
        assert_eq!(convert(&text, version).codes(), json!([]), "{body}");
    }
}

#[test]
fn a_conversion_warns_of_each_meaning_that_the_other_version_cannot_spell() {
    for (from, body, cause) in [
        ("4", "<SubTree ID='T' p='{@x}'/>", "takes `@`"),
        ("3", "<SubTree ID='T' p='@x'/>", "takes `@`"),
        ("4", "<SetBlackboard output_key='@x' value='go'/>", "takes `@`"),
        ("4", "<A text='${x}'/>", "is the name of an entry there"),
        ("3", "<A text=' {x} '/>", "is the name of an entry there"),
        ("3", "<SubTreePlus ID='T' _p='{x}'/>", "takes an attribute for a port"),
        ("3", "<A goal.x='1'/>", "takes an attribute for a port"),
        ("3", "<Switch2 variable='{x}' case_1='RED' case_2='b'><A/><B/><A/></Switch2>", "name of an enum"),
        ("3", "<Switch2 variable='{x}' case_1='.5' case_2='b'><A/><B/><A/></Switch2>", "also as a number"),
    ] {
        let desk = Desk::with("t.xml", with_models(from, body, ""));
        desk.put("t.rules.toml", "format = 1\n[constants]\nRED = 1");
        let to = if from == "3" { "4" } else { "3" };
        let answer = desk.json(&["convert", "t.xml", "-o", "out.xml", "--xml-version", to]);
        assert!(said(&answer, "changed-meaning").contains(cause), "{body}: {}", answer.json);
    }
    let twice = file("BTCPP_format='3'", &[("Main", "<A/>"), ("Main", "<B/>")]);
    assert!(said(&convert(&twice, "4"), "changed-meaning").contains("two trees with one ID"));
    assert_eq!(said(&convert(&twice, "3"), "changed-meaning"), "");

    let [outer, inner] = ["Outer", "Inner"].map(|id| format!("<SubTree ID='{id}' _autoremap='true'/>"));
    let nested = file("BTCPP_format='4'", &[("Main", &outer), ("Outer", &inner), ("Inner", "<A p='{_own}'/>")]);
    assert!(said(&convert(&nested, "3"), "changed-meaning").contains("`Outer` may not"));
}

#[test]
fn a_tree_that_needs_nothing_new_is_baked_to_the_bytes_of_version_1() {
    // A snapshot holds a hash of these bytes. The checksums are of what the first release wrote.
    for (tree, checksum) in [
        ("bindings/scenario/miner.xml", 0x24fe_bfc8),
        ("crates/cli/tests/command/fixtures/guard.v1.xml", 0x90cc_970f),
        ("examples/mistakes/lost-progress.xml", 0x49b6_ec52),
        ("examples/mistakes/stale-condition.xml", 0x9e59_31f1),
        ("examples/mistakes/stale-cooldown.xml", 0xf972_1a3b),
        ("examples/mistakes/starvation.xml", 0xe424_8ce4),
        ("examples/yard/watchman.xml", 0xad8e_970d),
        ("examples/zombies/manual-1.xml", 0x761f_d20b),
        ("examples/zombies/manual-2.xml", 0xd0ae_f26e),
        ("examples/zombies/manual-3.xml", 0x1094_a037),
        ("examples/zombies/start.xml", 0x520d_c857),
    ] {
        let desk = Desk::with("empty", "");
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(tree);
        assert_eq!(desk.json(&["bake", path.to_str().unwrap(), "-o", "t.fkb"]).code, 0);
        assert!(desk.bytes("t.fkb").ends_with(&u32::to_be_bytes(checksum)), "{tree}");
    }
}

#[test]
fn a_tree_of_version_2_is_baked_as_it_was_and_its_recording_opens() {
    let desk = Desk::with("t.xml", include_str!("fixtures/porter.v2.xml"));
    desk.put("t.rules.toml", include_str!("fixtures/porter.v2.rules.toml"));
    assert_eq!(desk.json(&["bake", "t.xml", "-o", "t.fkb"]).code, 0);
    assert_eq!(desk.bytes("t.fkb"), include_bytes!("../../../runtime/tests/runtime/fixtures/porter.v2.fkb"));
    desk.put("r.fkb", include_bytes!("fixtures/porter-recording.v2.fkb"));
    assert_eq!(desk.json(&["why", "r.fkb", "--node", "Climb"]).each("ticks", "tick"), json!([2, 7]));
}
