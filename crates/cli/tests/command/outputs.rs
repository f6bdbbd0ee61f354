//! What the command writes holds users' text as text, replaces none of their files, and is known when it is given back.

use serde_json::json;

use crate::{Desk, example};

fn has_control_character(text: &str) -> bool {
    text.contains(|character: char| character.is_control() && character != '\n')
}

#[test]
fn no_control_character_reaches_a_picture_or_a_report() {
    let desk = Desk::with(
        "t.xml",
        "<root BTCPP_format=\"4\"><BehaviorTree ID=\"M&#27;\"><A name=\"a&#27;[2J&#155;\" port=\"&#7;\"/></BehaviorTree></root>",
    );
    desk.put("t.rules.toml", "format = 1\n[[rule]]\nname = \"r\\u001b\"\nnever = 'ticked(A)'");
    desk.put("m.toml", "format = 1\n[states.A]\nenter = \"a\\u001b\"");
    desk.put("m.json", r#"{"states": [{"id": 1, "properties": {"p\u001b": "\u009b"}}], "transitions": [{"from": 1, "to": 1, "action": "\u001b"}]}"#);
    for model in ["t.xml", "m.toml", "m.json"] {
        for command in ["convert -o out.svg", "convert -o out.dot", "convert -o out.smv", "check --junit out.xml"] {
            let words = Vec::from_iter(command.split(' '));
            let (code, out, errors) = desk.text(&[&words[..], &[model]].concat());
            let written = String::from_utf8(desk.bytes(words[2])).unwrap();
            assert!(code < 2, "{model} {command}: {errors}");
            assert!(!has_control_character(&format!("{out}{errors}{written}")), "{model} {command}: {out}{written}");
        }
    }
}

#[test]
fn no_control_character_reaches_the_files_of_a_study() {
    let desk = Desk::with("empty", "");
    desk.text(&["new", "zombies"]);
    desk.put("start.xml", example("zombies/start.xml").replace("\"Zombie\"", "\"Zom&#27;bie\""));
    let rules = example("zombies/zombie.rules.toml").replacen("name = \"", "name = \"\\u001b", 1);
    desk.put("zombie.rules.toml", rules);
    let arms = "settings.\"s\\u001b\" = []\ntrees.\"t\\u001b[2J\\u009b\" = 'manual-3.xml'";
    desk.put("s.toml", format!("format = 1\nexperiments = 'small-3.toml'\nrepeats = 1\ntrials = 2\n{arms}"));
    let mut words = vec!["study", "s.toml", "--out", "out"];
    for change in
        ["game.seconds=1", "agents=2", "population=2", "generations=1", "final.pick=paper", "final.score_trials=1"]
    {
        words.extend(["--set", change]);
    }
    let (code, out, errors) = desk.text(&words);
    assert!(code == 0 && !has_control_character(&out), "{out}{errors}");
    let run = "out/runs/1-small-3-1-s_";
    for (name, shown) in [
        ("out/study.csv", "t\\u{1b}[2J"),
        ("out/study.html", "t␛[2J"),
        (&format!("{run}/report.html"), "␛"),
        (&format!("{run}/generations.csv"), "main"),
    ] {
        let text = String::from_utf8(desk.bytes(name)).unwrap();
        assert!(text.contains(shown) && !has_control_character(&text), "{name}");
    }
}

#[test]
fn an_output_never_replaces_a_model_or_its_rules() {
    let desk = Desk::example("guard.xml");
    for name in ["guard.rules.toml", "vault.json"] {
        desk.put(name, example(name));
    }
    desk.put("script.json", r#"{"ticks": 0}"#);
    desk.put("main.xml", r#"<root BTCPP_format="4"><include path="guard.xml"/></root>"#);
    for command in [
        "bake guard.xml -o guard.xml",
        "bake vault.json --goal exit -o vault.json",
        "run guard.xml --script script.json --record guard.rules.toml",
        "play labyrinth --replay guard.xml",
        "convert main.xml -o guard.xml",
    ] {
        let words = Vec::from_iter(command.split(' '));
        let output = words[words.len() - 1];
        desk.json(&words).assert_refused("would be lost");
        assert_eq!(desk.bytes(output), example(output).as_bytes());
    }
    for _ in 0..2 {
        assert_eq!(desk.json(&["bake", "guard.xml", "-o", "baked.smv"]).code, 0);
    }
}

#[test]
fn each_of_the_runtimes_files_is_described_by_info_and_named_by_other_commands() {
    let fixture = |path: &str| std::fs::read(format!("{}/../{path}.v1.fkb", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for (path, kind, noun) in [
        ("runtime/tests/runtime/fixtures/guard", "baked-tree", "a baked tree"),
        ("runtime/tests/runtime/fixtures/sentry", "baked-machine", "a baked machine"),
        ("runtime/tests/runtime/fixtures/key-and-exit", "baked-table", "a baked table"),
        ("runtime/tests/runtime/fixtures/guard-snapshot", "tree-snapshot", "a snapshot"),
        ("runtime/tests/runtime/fixtures/guard-troupe", "tree-snapshot", "a snapshot"),
        ("runtime/tests/runtime/fixtures/sentry-snapshot", "machine-snapshot", "a snapshot"),
        ("cli/tests/command/fixtures/guard-recording", "recording", "a recording"),
    ] {
        let bytes = fixture(path);
        let desk = Desk::with("f", &bytes);
        desk.put("guard.xml", example("guard.xml"));
        let answer = desk.json(&["info", "f"]);
        assert_eq!((&answer.json["kind"], &answer.json["bytes"]), (&json!(kind), &json!(bytes.len())));
        let commands = [
            "check f",
            "plan f --goal x",
            "bake f -o out",
            "convert f -o out.svg",
            "run guard.xml --script f",
            "evolve f -o out",
            "why f",
        ];
        for command in commands.into_iter().filter(|&command| (command, kind) != ("why f", "recording")) {
            desk.json(&Vec::from_iter(command.split(' '))).assert_refused(&format!("`f` is {noun}"));
        }
        desk.put("f", &bytes[..bytes.len() - 1]);
        for command in ["info", "check"] {
            desk.json(&[command, "f"]).assert_refused("cut short");
        }
    }
}

#[test]
fn info_lists_the_same_names_for_a_model_and_for_its_baked_file() {
    for (name, keys) in
        [("guard.xml", ["leaves", "blackboard", "bytes_per_agent"]), ("sentry.toml", ["states", "facts", "commands"])]
    {
        let desk = Desk::example(name);
        desk.json(&["bake", name, "-o", "baked"]);
        let [source, baked] = [name, "baked"].map(|file| desk.json(&["info", file]).json);
        for key in keys {
            assert!(!baked[key].is_null() && baked[key] == source[key], "{key}: {baked} {source}");
        }
    }
}
