//! One small tree for each way in which a verdict has been wrong, with its right answer.

use foreknow_check::{AssumptionKind, Engine, Limit, Options, Report, Verdict, check, plan};
use foreknow_model::Model;

use crate::model;

const UNKNOWN: Verdict = Verdict::Unknown(Limit::Abstraction);

fn tree(nodes: &str, rules: &str) -> Model {
    let xml = format!("<root BTCPP_format='4'><BehaviorTree ID='Main'>{nodes}</BehaviorTree></root>");
    model(&xml, &format!("format = 1\n{rules}"))
}

fn report_with(nodes: &str, rules: &str, options: &Options) -> Report {
    let model = tree(nodes, rules);
    check(&model, model.specs(), options).unwrap()
}

fn report(nodes: &str, rules: &str) -> Report {
    report_with(nodes, rules, &Options::new().budget(100_000))
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.outcomes().iter().map(|outcome| outcome.verdict()).collect()
}

/// The message and the notes of each warning with this code.
fn warnings(report: &Report, code: &str) -> Vec<String> {
    let warnings = report.warnings().iter().filter(|warning| warning.code() == code);
    warnings.map(|warning| format!("{}\n{}", warning.message(), warning.notes().join("\n"))).collect()
}

const COOLDOWNS: &str = "<Cooldown ticks='600'><Grenade/></Cooldown><Cooldown ticks='500'><Taunt/></Cooldown>
    <Cooldown ticks='400'><Melee/></Cooldown>";

#[test]
fn running_out_of_bullets_beside_cooldowns_is_found() {
    let shoots = "<ReactiveSequence><ScriptCondition code='ammo > 0'/><Shoot/></ReactiveSequence>";
    let rules = "variables.ammo = { min = 0, max = 30, initial = 30 }
        leaves.Shoot.on_success = 'ammo -= 1'
        rule = [{ always_possible = 'ticked(Shoot)' }, { always_possible = 'ticked(Melee)' }]";
    let report = report(&format!("<ReactiveFallback>{COOLDOWNS}{shoots}</ReactiveFallback>"), rules);
    assert_eq!(verdicts(&report), [Verdict::False, Verdict::True]);
    assert_eq!(report.outcomes()[0].trace().unwrap().states().len(), 32);
    assert_eq!(warnings(&report, "tick-fault"), [""; 0]);
}

#[test]
fn a_race_of_two_timers_is_unknown_until_some_engine_has_the_budget() {
    let race = "<Timeout ticks='30'><Sequence><Wait ticks='40'/><Boom/></Sequence></Timeout>";
    let nodes = format!("<Parallel success_count='-1'>{}{race}</Parallel>", COOLDOWNS.replace("00'", "0'"));
    let rules = "rule = [{ possible = 'ticked(Boom)' }, { never = 'ticked(Boom)' }]";
    let explicit = report_with(&nodes, rules, &Options::new().engine(Engine::Explicit).budget(100_000));
    assert_eq!(verdicts(&explicit), [UNKNOWN, UNKNOWN]);
    let reason = explicit.outcomes()[0].reason().unwrap();
    assert!(reason.contains("`Timeout` on line 2") && reason.contains("--budget"), "{reason}");
    assert!(explicit.outcomes().iter().all(|outcome| outcome.trace().is_none()));
    // The other engines are asked before giving up, and the automatic warnings are still given.
    let auto = report_with(&nodes, rules, &Options::new().budget(400_000));
    assert_eq!(verdicts(&auto), [Verdict::False, Verdict::True]);
    assert_eq!(
        Vec::from_iter(auto.warnings().iter().map(|warning| warning.code())),
        ["never-finishes", "never-ticked"]
    );
}

#[test]
fn a_computed_float_is_unknown_unless_a_real_run_settles_it() {
    let nodes = "<Sequence><Script code='t += dt'/><ScriptCondition code='t > 3.0'/><Alarm/></Sequence>";
    let rules = "facts.dt = { type = 'float', min = 0.004, max = 0.1 }
        variables.t = { type = 'float', initial = 0.0 }
        rule = [{ possible = 'ticked(Alarm)' }, { never = 'ticked(Alarm)' }, { never = 'ticked(Alarm)', within = 10 }]";
    let report = report(nodes, rules);
    assert_eq!(verdicts(&report), [Verdict::True, Verdict::False, UNKNOWN]);
    assert!(report.outcomes()[2].reason().unwrap().contains("`dt` may have any value"));

    let mut model = tree(nodes, rules);
    let goal = model.parse_spec("goal", "EBF 0..10 ticked(Alarm)").unwrap();
    let plan = plan(&model, &goal, &Options::new().budget(100_000)).unwrap();
    assert_eq!((plan.verdict(), plan.trace().is_none()), (UNKNOWN, true));
}

#[test]
fn a_long_story_is_folded_and_its_trace_keeps_every_tick() {
    let rules = "variables.t = { type = 'float', initial = 0.0 }\nrule = [{ never = 't > 2000' }]";
    let report = report("<Script code='t += 0.5'/>", rules);
    let outcome = &report.outcomes()[0];
    let story = outcome.trace_text().unwrap();
    assert_eq!((story.lines().count(), outcome.trace().unwrap().states().len()), (3, 4002));
    assert!(story.ends_with("ticks 2 to 4001  the same, until t = 2000.5\n"), "{story}");
}

const FIRE: &str = "variables.ammo = { min = 0, max = 1, initial = 1 }
    leaves.Fire = { results = ['success', 'running'], succeeds_only_if = 'ammo > 0', on_success = 'ammo -= 1', finishes = true }
    rule = [{ never = 'running(Fire) & ammo = 0' }, { whenever = 'running(Fire)', then = '!running(Fire)' }]";

#[test]
fn a_leaf_that_has_no_way_to_finish_hides_no_run_from_either_engine() {
    // That the player could interrupt it is no way for it to finish.
    for parent in ["Fallback", "ReactiveFallback"] {
        let nodes = format!("<{parent}><Idle/><Fire/></{parent}>");
        let explicit = report(&nodes, FIRE);
        assert_eq!(verdicts(&explicit), [Verdict::False; 2]);
        let told = warnings(&explicit, "unkeepable-contract");
        assert!(told[0].starts_with("`Fire` is said to finish") && told[0].contains("Fire succeeds\ntick"));
        assert_eq!(verdicts(&report_with(&nodes, FIRE, &Options::new().engine(Engine::Symbolic))), [Verdict::False; 2]);
    }
}

#[test]
fn a_leaf_that_finishes_on_a_fact_is_taken_to() {
    let nodes = "<ReactiveFallback><ScriptCondition code='there'/><Walk/></ReactiveFallback>";
    let rules = "facts.there = 'bool'
        leaves.Walk = { results = ['success', 'running'], succeeds_if = 'there', finishes = true }
        rule = [{ whenever = 'running(Walk)', then = '!running(Walk)' }, { never = 'succeeded(Walk)' }]";
    let report = report(nodes, rules);
    assert_eq!((verdicts(&report), warnings(&report, "unkeepable-contract")), (vec![Verdict::True; 2], Vec::new()));
    let needs_finish = |rule: usize| {
        report.outcomes()[rule].assumptions().iter().any(|assumption| assumption.kind() == AssumptionKind::Finishes)
    };
    assert_eq!([0, 1].map(needs_finish), [true, false]);
}

#[test]
fn a_contract_that_cannot_be_kept_is_reported_and_the_run_goes_on() {
    let contracts = [
        ("leaves.A.ensures = 'ammo > 0'", "`A` can succeed when nothing can make `ensures = 'ammo > 0'` hold"),
        ("leaves = { A.ensures = 'open', B.ensures = '!open' }", "`A` has `ensures = 'open'` and `B` has"),
        ("leaves.A = { results = 'success', succeeds_only_if = 'ammo > 0' }", "`A` can be called when no result"),
        ("leaves.A = { succeeds_if = 'open', fails_if = 'ammo = 0' }", "`A` can be called when no result"),
    ];
    for (contract, message) in contracts {
        let rules = format!(
            "facts.open = 'bool'\nvariables.ammo = {{ min = 0, max = 3, initial = 0 }}\n{contract}
            rule = [{{ never = 'ticked(Boom)' }}]"
        );
        let report = report("<Sequence><A/><B/><Wait ticks='1'/><Boom/></Sequence>", &rules);
        let told = warnings(&report, "unkeepable-contract");
        assert_eq!((verdicts(&report), told.len()), (vec![Verdict::False], 1), "{contract}");
        assert!(told[0].contains(message) && told[0].contains("tick 1"), "{}", told[0]);
    }
}

#[test]
fn a_leaf_keeps_its_promise_by_what_it_writes() {
    let rules = "variables.ammo = { min = 0, max = 3, initial = 0 }
        leaves.Reload = { writes = 'ammo', ensures = 'ammo > 0' }
        rule = [{ never = 'ticked(Fire) & ammo = 0' }]";
    let kept = report("<Sequence><Reload/><Wait ticks='1'/><Fire/></Sequence>", rules);
    assert_eq!((verdicts(&kept), kept.warnings().len()), (vec![Verdict::True], 0));
    let undone = report("<Sequence><Reload/><Script code='ammo = 0'/><Wait ticks='1'/><Fire/></Sequence>", rules);
    assert_eq!((verdicts(&undone), warnings(&undone, "unkeepable-contract").len()), (vec![Verdict::False], 1));
}

#[test]
fn a_leaf_may_leave_its_output_unset() {
    let nodes = "<Sequence><Find out='{cover}'/><Script code='goal := cover'/><Go/></Sequence>";
    let report = report(nodes, "rule = [{ whenever = 'succeeded(Find)', then = 'ticked(Go)', within = 0 }]");
    assert_eq!((verdicts(&report), report.warnings().len()), (vec![Verdict::False], 0));
    assert!(report.outcomes()[0].trace_text().unwrap().contains("`cover` has no value yet"));
}

#[test]
fn a_counterexample_plays_on_past_a_fault() {
    let nodes = "<Fallback><Script code='ammo -= 1'/><Sequence><Wait ticks='1'/><Boom/></Sequence></Fallback>";
    let report = report(nodes, "variables.ammo = { min = 0, max = 1 }\nrule = [{ never = 'ticked(Boom)' }]");
    assert!(report.outcomes()[0].script().unwrap().contains("\"keep_going\":true"));
}

#[test]
fn a_name_adds_to_an_id_in_rules_and_in_contracts() {
    let nodes = "<Sequence><Shoot name='Spray'/><Shoot/></Sequence>";
    let rules = "variables.ammo = { min = 0, max = 3, initial = 3 }
        leaves.Shoot = { succeeds_if = 'ammo > 0', on_success = 'ammo -= 1' }
        leaves.Spray = { succeeds_only_if = 'ammo > 1' }
        rule = [
          { never = 'succeeded(Spray) & ammo = 3' },
          { never = 'ticked(Spray) & !ticked(Shoot)' },
          { possible = 'running(Spray)' },
        ]";
    let model = tree(nodes, rules);
    assert_eq!(verdicts(&check(&model, model.specs(), &Options::new()).unwrap()), [Verdict::True; 3]);
    let clash = &model.warnings()[0];
    assert_eq!(clash.code(), "contract-clash");
    assert_eq!(clash.notes(), ["`succeeds_if = 'ammo > 0'` is not applied to `Spray`"]);
}

#[test]
fn a_rule_may_name_a_built_in_node_that_the_tree_lacks() {
    let report = report("<Walk/>", "rule = [{ never = 'ticked(Wait)' }, { possible = 'ticked(Wait)' }]");
    assert_eq!((verdicts(&report), warnings(&report, "absent-node").len()), (vec![Verdict::True, Verdict::False], 2));
}

#[test]
fn a_rule_that_a_declared_range_decides_is_vacuous() {
    let rules = [
        ("never = 'ticked(A) & hp > 100'", true),
        ("always = 'hp >= 0'", true),
        ("allow = 'hp > 200'\nonly_after = 'ticked(A)'", true),
        ("whenever = 'ticked(A)'\nthen = 'hp + hp <= 200'\nwithin = 3", true),
        ("whenever = 'hp < 0'\nnext = 'ticked(A)'", true),
        ("ctl = 'AG (hp >= 100 -> hp = 100)'", true),
        ("ltl = 'G (ticked(A) -> F hp < 101)'", true),
        ("possible = 'hp = 101'\nexpect = false", true),
        ("never = 'hp > 100 | halted(A)'", false),
        ("possible = 'hp = 100'", false),
    ];
    for (rule, is_vacuous) in rules {
        let tree = report("<A/>", &format!("facts.hp = {{ min = 0, max = 100 }}\n[[rule]]\n{rule}"));
        let rule = rule.replace("ticked(A)", "A").replace("halted(A)", "exited(A)");
        let text =
            format!("format = 1\ninitial = 'A'\nfacts.hp = {{ min = 0, max = 100 }}\n[states.A]\n[[rule]]\n{rule}");
        let model = Model::parse("m.toml", text).unwrap();
        for report in [tree, check(&model, model.specs(), &Options::new()).unwrap()] {
            let told = warnings(&report, "vacuous");
            assert_eq!(told.len(), usize::from(is_vacuous), "{rule}");
            assert!(told.iter().all(|told| told.contains("`hp` is declared as a whole number from 0 to 100")));
        }
    }
}

#[test]
fn a_verdict_lists_what_it_assumes() {
    let nodes = "<Recovery><Condition ID='Awake'/><ScriptCondition code='torch > 2'/><Script code='lit := true'/>
        <ScriptCondition code='lit'/><Shoot/></Recovery>";
    let rules = "nodes.Recovery.like = 'Sequence'
        leaves.Shoot = { results = ['success', 'running'], finishes = true }
        rule = [{ whenever = 'running(Shoot)', then = 'succeeded(Shoot)' }]";
    let report = report(nodes, rules);
    assert_eq!(verdicts(&report), [Verdict::True]);
    assert_eq!(
        Vec::from_iter(report.outcomes()[0].assumptions().iter().map(|each| (each.kind().name(), each.message()))),
        [
            ("stand-in", "`Recovery` behaves like `Sequence`"),
            ("contract", "`Awake` is a condition, and so never runs"),
            ("contract", "`Shoot` keeps its contract: results = ['success', 'running']"),
            ("finishes", "`Shoot` does not run for ever"),
            ("game-sets", "the game sets `torch` before each tick that reads it"),
            ("type", "`torch` is only set to a number"),
            ("tree-writes", "only the tree writes `lit`"),
        ]
    );
}

/// A tick that counts, and then ticks `Boom` if `step` fails.
fn counting(step: &str) -> String {
    format!(
        "<Sequence><RunOnce><Script code='n := 0'/></RunOnce><Script code='n += 1'/>
        <Fallback>{step}<Boom/></Fallback></Sequence>"
    )
}

#[test]
fn a_fault_on_an_abstracted_value_is_not_overlooked() {
    let steps = [
        "<Script code='n = n > 40 ? n / 2 : n'/>",
        "<Script code='m := 0; m = n > 40 ? n / 2 : n'/>",
        "<Script code='(n > 40 ? n / 2 : n) &amp; 1'/>",
        "<Script code='n = n > 40 ? &quot;many&quot; : n'/>",
        "<Script code='n > 40 ? (n = 0.5) : 0'/>",
        "<Script code='n > 40 ? n + &quot;s&quot; : 0'/>",
        "<Sequence><Script code='m := 45 - n'/><Timeout ticks='{m}'><AlwaysSuccess/></Timeout></Sequence>",
        "<Sequence><Script code='m := n > 40 ? n / 2 : n'/><Repeat num_cycles='{m}'><AlwaysSuccess/></Repeat></Sequence>",
        "<Sequence><Script code='m := n - 45'/><Parallel success_count='{m}'><AlwaysSuccess/></Parallel></Sequence>",
    ];
    for step in steps {
        let report = report(&counting(step), "rule = [{ never = 'ticked(Boom)' }]");
        assert_eq!(verdicts(&report), [Verdict::False], "{step}");
    }
}

#[test]
fn a_step_that_cannot_fault_is_proved_not_to_although_its_value_is_abstracted() {
    let steps = [
        "<Script code='n = n > 40 ? n - 3 : n + 2'/>",
        "<Script code='half := n / 2'/>",
        "<Script code='n &amp; 1'/>",
        "<Repeat num_cycles='{n}'><AlwaysSuccess/></Repeat>",
    ];
    for step in steps {
        let report = report(&counting(step), "rule = [{ never = 'ticked(Boom)' }]");
        assert_eq!(verdicts(&report), [Verdict::True], "{step}");
    }
}

#[test]
fn the_middle_of_a_chain_is_compared_on_both_sides() {
    // Once an operand writes, the chain is no longer spelt out as a conjunction.
    for chain in ["10 &lt; hp &lt; 90", "0 &lt; (low := 10) &lt; hp &lt; 90"] {
        let nodes = format!(
            "<Sequence><ScriptCondition code='hp > 10'/>
            <Fallback><ScriptCondition code='{chain}'/><Boom/></Fallback></Sequence>"
        );
        let report = report(&nodes, "facts.hp = { min = 0, max = 100 }\nrule = [{ never = 'ticked(Boom)' }]");
        assert_eq!(verdicts(&report), [Verdict::False], "{chain}");
    }
}

#[test]
fn rounds_are_counted_while_their_limit_is_abstracted() {
    // After 40 rounds the limit falls to 30, which ends the loop at once.
    let nodes = "<Parallel success_count='1'>
        <Repeat num_cycles='{limit}'><Step/></Repeat>
        <KeepRunningUntilFailure><Script code='limit = limit &lt; 140 ? limit + 1 : 30'/></KeepRunningUntilFailure>
        </Parallel>";
    let rules = "variables.limit = { min = 0, max = 200, initial = 100 }
        leaves.Step.results = 'success'
        rule = [{ ctl = 'AG (limit = 30 & ticked(Step) -> AX ticked(Step))' }]";
    let model = tree(nodes, rules);
    // Enough values are kept for 30 to be one of them, and too little budget for a closer look.
    for most_values in [1, 2, 16, 41, 42] {
        let options = Options::new().engine(Engine::Explicit).abstract_beyond(8, most_values, most_values);
        assert_eq!(verdicts(&check(&model, model.specs(), &options).unwrap()), [Verdict::False]);
    }
}

#[test]
fn a_leaf_may_give_an_entry_a_type_that_a_script_cannot_overwrite() {
    let nodes = "<Sequence><Find out='{goal}'/><Fallback><Script code='goal := 0.5'/><Boom/></Fallback></Sequence>";
    assert_ne!(verdicts(&report(nodes, "rule = [{ never = 'ticked(Boom)' }]")), [Verdict::True]);
}

#[test]
fn a_leaf_that_finishes_may_be_skipped_for_ever_while_it_counts_as_running() {
    let rules = "leaves.Work = { results = ['success', 'running', 'skipped'], finishes = true }
        rule = [{ whenever = 'running(Work)', then = 'succeeded(Work)' }]";
    assert_eq!(verdicts(&report("<Work/>", rules)), [Verdict::False]);
}

#[test]
fn a_leaf_that_is_only_called_now_and_then_still_finishes() {
    // The condition runs in every other tick, and then the body is not called.
    let nodes = "<WhileDoElse><Wait ticks='1'/><Work/><AlwaysFailure/></WhileDoElse>";
    let rules = "leaves.Work = { results = ['success', 'running'], finishes = true }
        rule = [
          { whenever = 'running(Work)', then = 'succeeded(Work)' },
          { ltl = 'G (running(Work) -> F succeeded(Work))' },
          { ctl = 'EF EG running(Work)' },
        ]";
    let by_both_engines = |nodes: &str, rules: &str| {
        let model = tree(nodes, rules);
        let by = |engine| verdicts(&check(&model, model.specs(), &Options::new().engine(engine)).unwrap());
        [by(Engine::Explicit), by(Engine::Symbolic)]
    };
    assert_eq!(by_both_engines(nodes, rules), [[Verdict::True, Verdict::True, Verdict::False]; 2]);

    // A condition that may run for ever keeps it waiting for ever.
    let nodes = "<WhileDoElse><Look/><Work/><AlwaysFailure/></WhileDoElse>";
    let rules = format!("leaves.Look.results = ['success', 'running']\n{rules}");
    assert_eq!(by_both_engines(nodes, &rules), [[Verdict::False, Verdict::False, Verdict::True]; 2]);
}

#[test]
fn a_leaf_is_not_to_blame_for_a_promise_that_a_later_script_undoes() {
    let nodes = "<Sequence><Reload/><Fallback><ScriptCondition code='ammo > 0'/><Boom/></Fallback>#</Sequence>";
    let rules = "variables.ammo = { min = 0, max = 3, initial = 0 }
        leaves.Reload = { writes = 'ammo', ensures = 'ammo > 0' }
        leaves.Boom.results = 'success'
        rule = [{ never = 'ticked(Boom)' }]";
    assert_eq!(verdicts(&report(&nodes.replace('#', ""), rules)), [Verdict::True]);
    let undone = report(&nodes.replace('#', "<Script code='ammo = 0'/>"), rules);
    assert_eq!((verdicts(&undone), warnings(&undone, "unkeepable-contract").len()), (vec![Verdict::False], 1));
}

#[test]
fn a_hook_that_undoes_a_promise_hides_no_run() {
    let rules = "variables = { x = { min = 0, max = 1, initial = 0 }, y = { min = 0, max = 1, initial = 1 } }
        leaves.A = { results = 'success', writes = 'x', ensures = 'x = 1' }
        rule = [{ never = 'y = 0' }]";
    for hook in ["_onSuccess", "_post"] {
        let verdicts_with = |script: &str| verdicts(&report(&format!("<A {hook}='{script}'/>"), rules));
        assert_eq!(verdicts_with("y := x"), [Verdict::True]);
        assert_eq!(verdicts_with("y := x; x := 0"), [Verdict::False]);
    }
}

#[test]
fn a_leaf_is_held_to_its_promise_although_an_entry_that_it_cannot_write_is_set() {
    let rules = "variables = { ammo = { min = 0, max = 1, initial = 0 }, need = { min = 0, max = 1, initial = 1 } }
        leaves.Reload = { writes = 'ammo', ensures = 'ammo >= need' }
        rule = [{ never = 'succeeded(Reload) & ammo = 0' }]";
    for (need, verdict) in [(1, Verdict::True), (0, Verdict::False)] {
        let report = report(&format!("<Sequence><Reload/><Script code='need := {need}'/></Sequence>"), rules);
        assert_eq!((verdicts(&report), warnings(&report, "unkeepable-contract")), (vec![verdict], Vec::new()));
    }
}

#[test]
fn a_leaf_that_finishes_only_after_another_binds_that_one_too() {
    let rules = "variables.x = { min = 0, max = 1, initial = 0 }
        leaves.Open = { finishes = true, results = ['success', 'running'], succeeds_only_if = 'x = 1' }
        leaves.Unlock = { results = ['success', 'running'], on_success = 'x = 1' }
        rule = [{ eventually = 'succeeded(Unlock)' }]";
    let report = report("<Parallel><Open/><Unlock/></Parallel>", rules);
    assert_eq!(verdicts(&report), [Verdict::True]);
    assert!(report.outcomes()[0].assumptions().iter().any(|each| each.message() == "`Open` does not run for ever"));
}

/// The verdict on `never y = 1` of a main tree and the subtree `S`, with a leaf `Look` that has a port of each direction.
fn verdict_on_y(version: u8, main: &str, subtree: &str, rules: &str) -> Verdict {
    let xml = format!(
        "<root BTCPP_format='{version}' main_tree_to_execute='Main'>
        <BehaviorTree ID='Main'>{main}</BehaviorTree><BehaviorTree ID='S'>{subtree}</BehaviorTree>
        <TreeNodesModel><Action ID='Look'>
            <input_port name='in'/><output_port name='out'/><inout_port name='both'/>
        </Action></TreeNodesModel></root>"
    );
    let declared = "format = 1\nvariables.y = { min = 0, max = 1, initial = 0 }\nrule = [{ never = 'y = 1' }]";
    let model = model(&xml, &format!("{declared}\n{rules}"));
    verdicts(&check(&model, model.specs(), &Options::new()).unwrap())[0]
}

#[test]
fn a_port_of_a_subtree_comes_before_a_constant_of_its_name() {
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' n='{y}'/>", "<Look out='{n}'/>", "constants.n = 1"), Verdict::False);
    let repeats = |count: &str| format!("<Repeat num_cycles='{count}'><Script code='@y := 1'/></Repeat>");
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' n='3'/>", &repeats("{n}"), "constants.n = 0"), Verdict::False);
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' n='3'/>", &repeats("{@n}"), "constants.n = 0"), Verdict::True);
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' n='{n}'/>", &repeats("{n}"), "constants.n = 0"), Verdict::True);
    let copies = "<Script code='@y := n'/>";
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' n='1'/>", copies, "constants.n = 0.0"), Verdict::False);
    // A whole constant is an enum, which a script takes before any entry.
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' n='1'/>", copies, "constants.n = 0"), Verdict::True);
}

#[test]
fn version_3_writes_the_entry_that_an_output_port_names_without_braces() {
    for (port, in_version_3) in [("out", Verdict::False), ("both", Verdict::False), ("in", Verdict::True)] {
        let look = format!("<Look {port}='y'/>");
        assert_eq!(verdict_on_y(3, &look, "<A/>", ""), in_version_3, "{port}");
        assert_eq!(verdict_on_y(4, &look, "<A/>", ""), Verdict::True, "{port}");
    }
}

#[test]
fn a_leaf_writes_what_its_contract_lists_and_its_output_ports() {
    let listed = "leaves.Look.writes = 'x'";
    assert_eq!(verdict_on_y(4, "<SubTree ID='S' x='{y}'/>", "<Look in='{x}'/>", listed), Verdict::False);
    assert_eq!(verdict_on_y(4, "<Look out='{y}'/>", "<A/>", listed), Verdict::False);
    assert_eq!(verdict_on_y(4, "<Look both='{y}'/>", "<A/>", listed), Verdict::True);
}

#[test]
fn a_value_that_breaks_a_promise_causes_no_warning_of_a_fault() {
    let nodes = "<Sequence><Reload/><Script code='spare = ammo - 1'/></Sequence>";
    let rules = "facts.noise = { min = 0, max = 3 }
        variables = { ammo = { min = 0, max = 3, initial = 0 }, spare = { min = 0, max = 3 }, heard = { min = 0, max = 3 } }
        leaves.Reload = { writes = 'ammo', ensures = 'ammo > 0', on_success = 'heard = noise' }
        rule = [{ never = 'failed(Script)' }]";
    let report = report(nodes, rules);
    assert_eq!((verdicts(&report), warnings(&report, "tick-fault")), (vec![Verdict::True], Vec::new()));
}

#[test]
fn a_node_that_only_an_unset_output_leads_to_is_not_said_to_be_dead() {
    let nodes = "<Sequence><Find out='{cover}'/><Fallback><Script code='goal := cover'/><Boom/></Fallback>
        <Fallback><AlwaysSuccess/><Dead/></Fallback></Sequence>";
    let report = report(nodes, "rule = [{ possible = 'ticked(Boom)' }]");
    assert_eq!(verdicts(&report), [Verdict::True]);
    assert_eq!(
        warnings(&report, "never-ticked"),
        ["`Dead` can never be ticked; no run of its parent gets as far as this\n"]
    );
}

#[test]
fn writes_names_the_entry_that_a_port_in_a_subtree_has() {
    let xml = "<root BTCPP_format='4' main_tree_to_execute='Main'>
        <BehaviorTree ID='Main'><Sequence><SubTree ID='Aim' target='{enemy}'/>
            <Fallback><ScriptCondition code='enemy == 0'/><Boom/></Fallback></Sequence></BehaviorTree>
        <BehaviorTree ID='Aim'><Pick out='{target}'/></BehaviorTree></root>";
    let rules = "format = 1
        variables.enemy = { min = 0, max = 3, initial = 0 }
        leaves.Pick.writes = 'target'
        rule = [{ never = 'ticked(Boom)' }]";
    let model = model(xml, rules);
    assert_eq!(verdicts(&check(&model, model.specs(), &Options::new()).unwrap()), [Verdict::False]);
}

#[test]
fn a_verdict_says_that_a_leaf_is_taken_not_to_write_the_fact_on_its_port() {
    let nodes = "<Sequence><ScriptCondition code='calm'/><Look at='{calm}'/>
        <Fallback><ScriptCondition code='calm'/><Boom/></Fallback></Sequence>";
    let rules = "facts.calm = 'bool'\nleaves.Look.results = 'success'\nrule = [{ never = 'ticked(Boom)' }]";
    let report = report(nodes, rules);
    assert_eq!(verdicts(&report), [Verdict::True]);
    assert!(report.outcomes()[0].assumptions().iter().any(|each| each.message() == "`Look` only reads `calm`"));
}

#[test]
fn a_number_in_an_entry_that_rules_take_as_a_truth_is_true() {
    let nodes = "<Sequence><Script code='alarm := 2 + 3'/><Script code='alarm := false' _skipIf='true'/></Sequence>";
    let rules = "rule = [{ never = 'alarm = true' }, { never = 'alarm' }]";
    assert_eq!(verdicts(&report(nodes, rules)), [Verdict::False; 2]);
}

#[test]
fn a_wide_range_makes_a_rule_vacuous_too() {
    let facts = "facts = { a = { min = 0, max = 1000 }, b = { min = 0, max = 1000 } }";
    for (rule, count) in [("a + b > 2000", 1), ("ticked(A) & a * b > 1000000", 1), ("a + b > 2000 | halted(A)", 0)] {
        let report = report("<A/>", &format!("{facts}\nrule = [{{ never = '{rule}' }}]"));
        assert_eq!(warnings(&report, "vacuous").len(), count, "{rule}");
    }
}

#[test]
fn a_weight_beyond_the_integers_of_smv_is_still_above_zero() {
    let machine = "format = 1
        initial = 'A'
        facts.h = { min = 0, max = 256 }
        states = { A.transitions = [{ to = 'B', weight = 'h * 16777216.0' }], B = {} }
        rule = [{ never = 'entered(B) & h = 200' }, { never = 'entered(B) & h = 0' }]";
    let model = Model::parse("m.toml", machine).unwrap();
    for engine in [Engine::Explicit, Engine::Symbolic] {
        let report = check(&model, model.specs(), &Options::new().engine(engine)).unwrap();
        assert_eq!(verdicts(&report), [Verdict::False, Verdict::True]);
    }
}

#[test]
fn the_symbolic_engine_proves_nothing_from_a_sample_of_the_starts() {
    // Every tick has `ticked(C)`, so only the start reads `x`.
    let nodes = "<ReactiveSequence><Condition ID='C'/><A/></ReactiveSequence>";
    let rules =
        |most| format!("facts.x = {{ min = 0, max = {most} }}\nrule = [{{ ctl = 'AG (ticked(C) | x * 7 != 86415)' }}]");
    let symbolic = Options::new().engine(Engine::Symbolic);
    assert_eq!(verdicts(&report_with(nodes, &rules(20_000), &symbolic)), [Verdict::False]);
    assert_eq!(verdicts(&report_with(nodes, &rules(5_000_000), &symbolic)), [UNKNOWN]);
}

#[test]
fn no_warning_rests_on_a_run_that_breaks_a_contract() {
    let rules = "variables.v = { min = 0, max = 2, initial = 1 }
        variables.w = { min = 0, max = 2, initial = 1 }
        leaves.Reload = { writes = ['v'], ensures = 'v > 0', results = ['success'] }";
    let copies = "<Sequence><Reload/><Script code='w = v'/><Script code='w -= 1'/></Sequence>";
    let branches = "<ReactiveSequence><Reload/><Fallback><ScriptCondition code='v > 0'/><Beg/></Fallback>
        <Shoot/></ReactiveSequence>";
    for (nodes, engine) in
        [copies, branches].into_iter().flat_map(|nodes| [(nodes, Engine::Explicit), (nodes, Engine::Symbolic)])
    {
        let report = report_with(nodes, rules, &Options::new().engine(engine));
        for code in ["tick-fault", "restarted-action", "never-finishes"] {
            assert_eq!(warnings(&report, code), [""; 0], "{nodes}");
        }
    }
}

#[test]
fn a_meter_that_is_clamped_stays_within_its_ends_and_gets_to_them() {
    let nodes = "<Script code='x := seen ? (x + step > 1 ? 1 : x + step) : (0 > x - step ? 0 : x - step)'/>";
    let rules = "facts = { seen = 'bool', step = { type = 'float', min = 0.01, max = 0.05 } }
        variables.x = { type = 'float', initial = 0.0 }
        rule = [{ always = 'x >= 0 & x <= 1' }, { always = 'x < 1' }, { always = 'x <= 0.99' }, { always_possible = 'x = 0' }]";
    assert_eq!(verdicts(&report(nodes, rules)), [Verdict::True, Verdict::False, Verdict::False, Verdict::True]);
}
