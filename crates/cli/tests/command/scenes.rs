//! Several NPCs in one check.

use serde_json::json;

use crate::{Answer, Desk, example};

fn ambush() -> Desk {
    let desk = Desk::with("empty", "");
    for name in ["ambush.toml", "raider.xml", "raider.rules.toml", "traveller.toml"] {
        desk.put(name, example(&format!("ambush/{name}")));
    }
    desk
}

/// The tree `t.xml` with its rules, and a check of a scene of it.
fn scene(body: &str, rules: &str, scene: &str) -> Answer {
    let desk = Desk::tree(body, rules);
    desk.put("m.toml", "format = 1\nevents = ['go']\nstates.Idle.transitions = [{ to = 'Busy', on = 'go', do = 'shout' }]\nstates.Busy.final = true");
    desk.put("scene.toml", format!("format = 1\n{scene}"));
    desk.json(&["check", "scene.toml"])
}

#[test]
fn a_token_that_is_not_given_back_is_found_and_the_run_plays() {
    let desk = ambush();
    assert_eq!(desk.json(&["check", "ambush.toml"]).verdicts(), json!([true; 6].to_vec()));
    desk.put("raider.xml", example("ambush/raider.xml").replace(r#" _onHalted="tokens += 1""#, ""));
    let (code, out, _) = desk.text(&["check", "ambush.toml", "--script", "run.json"]);
    assert!(
        code == 1 && out.contains("broken   no token is lost") && out.contains("broken   raider2: can always"),
        "{out}"
    );
    assert!(
        out.lines().any(|line| line.trim_start().starts_with("raider") && line.contains("Attack is halted")),
        "{out}"
    );
    let (code, out, _) = desk.text(&["run", "ambush.toml", "--script", "run.json"]);
    assert!(code == 0 && out.contains(".Attack is halted"), "{out}");
}

#[test]
fn a_scene_of_version_1_still_opens() {
    let desk = ambush();
    desk.put("old.toml", include_str!("fixtures/scene.v1.toml"));
    assert_eq!(desk.json(&["check", "old.toml"]).verdicts(), json!([true; 6].to_vec()));
}

#[test]
fn facts_are_each_agents_own_unless_the_scene_has_them() {
    let rule = "rule = [{ possible = 'count(npc, ticked(A)) = 1' }]\nagents.npc = { file = 't.xml', count = 2 }";
    let body = "<Guard if='seen'><A/></Guard>";
    assert_eq!(scene(body, "facts.seen = 'bool'", rule).verdicts(), json!([true]));
    assert_eq!(scene(body, "facts.seen = 'bool'", &format!("facts.seen = 'bool'\n{rule}")).verdicts(), json!([false]));
}

#[test]
fn an_agent_sees_what_those_before_it_did_in_the_tick() {
    let rules = "facts.is_free = 'bool'\nvariables.holds = { type = 'bool', initial = false }";
    let text = "agents.npc = { file = 't.xml', count = 3, bind.is_free = '!any(npc, holds)' }
        rule = [{ always = 'count(npc, holds) <= 1' }, { possible = 'npc1.holds' }, { possible = 'npc2.holds' }]";
    let answer = scene("<Guard if='is_free'><Script code='holds := true'/></Guard>", rules, text);
    assert_eq!(answer.verdicts(), json!([true, true, false]));
}

#[test]
fn an_event_is_received_in_the_next_tick_and_only_then() {
    let text = "events = ['go', 'heard']
        agents.npc = { file = 't.xml', sends.A = 'go' }
        agents.m = { file = 'm.toml', sends.shout = 'heard' }
        rule = [
            { whenever = 'succeeded(npc.A) & m.Idle', next = 'entered(m.Busy)' },
            { allow = 'm.Busy', only_after = 'succeeded(npc.A)' },
            { whenever = 'did(m.shout)', next = 'heard' },
            { whenever = 'heard', next = '!heard' },
            { possible = 'did(m.shout) & heard' },
        ]";
    assert_eq!(scene("<A/>", "", text).verdicts(), json!([true, true, true, true, false]));
}

#[test]
fn rules_compare_the_ports_and_the_entities_of_agents() {
    let text = "facts.player = 'entity'\nagents.npc = { file = 't.xml', count = 2 }
        rule = [
            { never = 'any(npc, started(Shoot, at != player))' },
            { never = 'npc1.target != npc2.target' },
            { never = 'started(npc2.Shoot, at = none)' },
        ]";
    let body = "<ReactiveSequence><Script code='target := player'/><Shoot at='{target}'/></ReactiveSequence>";
    let answer = scene(body, "variables.target = 'entity'\nleaves.Shoot.writes = []", text);
    assert_eq!(answer.verdicts(), json!([true, true, false]));
}

#[test]
fn each_mistake_in_a_scene_is_named() {
    let rules =
        "ticks_per_second = 5\nfacts.seen = 'bool'\nvariables.n = { min = 0, max = 3 }\nleaves.A.ensures = 'seen'";
    for (text, words) in [
        ("agents = {}", "has no agents"),
        ("agents.a.file = 'absent.xml'", "absent.xml"),
        ("agents.a.file = 'scene.toml'", "cannot be an agent"),
        ("agents.a = { file = 't.xml', count = 0 }", "`count` must be"),
        ("agents.a = { file = 't.xml', count = 2 }\nagents.a1.file = 't.xml'", "`a1` is declared twice"),
        ("variables.n = 'bool'\nagents.a.file = 't.xml'", "another type"),
        ("facts.n = { min = 0, max = 3 }\nagents.a.file = 't.xml'", "the agent's own to set"),
        ("agents.a = { file = 't.xml', bind.sen = 'true' }", "did you mean `seen`"),
        ("agents.a = { file = 't.xml', bind.n = '1' }", "only be bound to one of the scene's"),
        ("agents.a = { file = 't.xml', bind.seen = 'n > 1' }", "cannot ensure anything"),
        ("agents.a = { file = 't.xml', leaves.A = {}, bind.seen = 'running(A)' }", "not of nodes"),
        ("agents.a = { file = 't.xml', leaves.A = {}, bind.seen = 'seen & n > 0' }", "bound to itself"),
        ("agents.a.file = 't.xml'\nwarning = { code = 'all', of = 'a.A', deny = true }", "share each warning"),
        ("agents.a = { file = 't.xml', sends.A = 'go' }", "not one of the scene's `events`"),
        ("events = 'go'\nagents.a = { file = 't.xml', sends.B = 'go' }", "no leaf or command `B`"),
        ("agents.a.file = 't.xml'\nrule.never = 'running(A)'", "write `a.A`"),
        ("agents.a.file = 't.xml'\nrule.never = 'any(b, seen)'", "not one of the `[agents]`"),
    ] {
        scene("<A/>", rules, &format!("ticks_per_second = 5\n{text}")).assert_refused(words);
    }
    scene("<A/>", rules, "agents.a.file = 't.xml'").assert_refused("the same `ticks_per_second`");
}

#[test]
fn a_scene_is_drawn_with_each_agents_own_names() {
    let desk = ambush();
    assert_eq!(desk.text(&["convert", "ambush.toml", "-o", "a.txt"]).0, 0);
    let text = String::from_utf8(desk.bytes("a.txt")).unwrap();
    assert!(text.contains("└─ raider3\n") && text.contains("state traveller.Hidden") && !text.contains('#'), "{text}");
}

#[test]
fn the_order_of_bindings_does_not_matter() {
    for bind in ["{ a = '!b', b = '!c' }", "{ b = '!c', a = '!b' }"] {
        let text = format!("agents.npc = {{ file = 't.xml', bind = {bind} }}\nrule = [{{ always = 'npc.a = npc.c' }}]");
        assert_eq!(scene("<A/>", "facts = { a = 'bool', b = 'bool', c = 'bool' }", &text).verdicts(), json!([true]));
    }
}
