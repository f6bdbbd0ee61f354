//! Random trees, against the ticks and entries that BehaviorTree.CPP 4.10.0 and 3.8.8 gave for them.
//!
//! A line of a fixture has a seed, the length of its tree's text, and each tick, with tabs between. A tick is its status,
//! the leaves in order with `!` before a halt, and the entries that changed. A line ends before the tick in which the
//! library threw, never returned, or ran into one of the bugs that the manual lists.

use std::collections::BTreeMap;
use std::fmt::Write;

use foreknow_model::Value;
use foreknow_model::tree::{Compiled, Played};
use serde_json::json;

use crate::generator::{Case, ENUMS, Generator};

fn shown(value: &Value) -> String {
    let number = match *value {
        Value::Bool(truth) => f64::from(u8::from(truth)),
        Value::Int(number) => number as f64,
        Value::Real(number) => number,
        _ => return format!("'{value}'"),
    };
    // Adding 0 turns -0 into 0.
    format!("{:.9}", number + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The ticks as a fixture spells them.
pub(crate) fn told(compiled: &Compiled, ticks: &[Played], version: u8) -> Vec<String> {
    // Version 3 does not name its subtrees' blackboards, and the library has no entry for a loop's list.
    let is_compared = |name: &str| !name.ends_with("/queue") && (version == 4 || !name.contains('/'));
    let mut known = BTreeMap::new();
    let tell = |tick: &Played| {
        let mut text = tick.status.map_or("fault", |status| &status.name()[..2]).to_owned();
        for &(node, status) in &tick.calls {
            write!(text, " {}{}", if status.is_some() { "" } else { "!" }, compiled.tree.node_name(node).unwrap())
                .unwrap();
        }
        let changes = tick.changes.iter().filter(|change| is_compared(&change.0));
        for (name, value) in BTreeMap::from_iter(changes.map(|(name, value)| (name, value.as_ref().map(shown)))) {
            if known.insert(name.clone(), value.clone()).flatten() != value {
                write!(text, " {name}={}", value.unwrap_or_default()).unwrap();
            }
        }
        text
    };
    ticks.iter().map(tell).collect()
}

fn rules(case: &Case, version: u8) -> String {
    let mode = if case.tick_once { "tickOnce" } else { "tickExactlyOnce" };
    let enums = ENUMS.iter().filter(|_| version == 4).map(|(name, number)| format!("{name} = {number}\n"));
    format!("tick_mode = '{mode}'\n[constants]\n{}", String::from_iter(enums))
}

/// Returns how many ticks were compared.
fn replay(answers: &str, version: u8) -> usize {
    let mut compared = 0;
    let mut wrong = Vec::new();
    for line in answers.lines() {
        let parts = Vec::from_iter(line.split('\t'));
        let [seed, length, expected @ ..] = &parts[..] else { panic!("{line}") };
        let mut case = Generator::case(seed.parse().unwrap(), version);
        assert_eq!(case.xml.len().to_string(), *length, "the generator no longer makes the tree of seed {seed}");
        case.script["ticks"] = expected.len().into();
        match crate::play(&case.xml, &rules(&case, version), &case.script, |compiled, ticks| {
            told(compiled, ticks, version)
        }) {
            Ok(ticks) if ticks == expected => compared += ticks.len(),
            other => {
                wrong.push(format!("seed {seed}\n{}\n{}\nours {other:?}\ntheirs {expected:?}", case.xml, case.script))
            }
        }
    }
    assert!(wrong.is_empty(), "{} trees differ:\n{}", wrong.len(), wrong.join("\n\n"));
    compared
}

#[test]
fn random_trees_tick_as_in_version_4() {
    assert!(replay(include_str!("fixtures/version4.txt"), 4) > 1500);
}

#[test]
fn random_trees_tick_as_in_version_3() {
    assert!(replay(include_str!("fixtures/version3.txt"), 3) > 1000);
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("set {name}"))
}

#[test]
#[ignore = "writes the trees of the seeds below SEEDS, for VERSION, to the file CASES"]
fn write_cases() {
    let version = setting("VERSION").parse().unwrap();
    let mut lines = String::new();
    for seed in 0..setting("SEEDS").parse().unwrap() {
        let Case { xml, script, tick_once } = Generator::case(seed, version);
        let enums = BTreeMap::from(ENUMS);
        let case = json!({ "seed": seed, "xml": xml, "script": script, "tick_once": tick_once, "enums": enums });
        writeln!(lines, "{case}").unwrap();
    }
    std::fs::write(setting("CASES"), lines).unwrap();
}

#[test]
#[ignore = "replays the file ANSWERS, which is laid out as a fixture for VERSION"]
fn replay_answers() {
    let answers = std::fs::read_to_string(setting("ANSWERS")).unwrap();
    assert!(replay(&answers, setting("VERSION").parse().unwrap()) > 0);
}
