//! `evolve`, `score`, `study` and `play zombies`.

use std::time::Duration;

use crate::*;

const SHORT: [&str; 6] = [
    "--set",
    "game = { seconds = 20, map = 'small' }",
    "--set",
    "agents = 10",
    "--set",
    "final = { finalists = 4, polish = 1, score_trials = 3 }",
];

fn desk() -> Desk {
    let desk = Desk(tempfile::tempdir().unwrap());
    assert!(desk.text(&["new", "zombies"]).1.contains("next: foreknow evolve verified.toml --out run"));
    desk
}

fn evolve<'a>(out: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [&["evolve", "verified.toml", "--out", out], &SHORT[..], flags].concat()
}

#[test]
fn verified_evolution_delivers_a_tree_that_check_passes_and_kills_and_threads_change_no_byte() {
    let desk = desk();
    let length = ["--seed", "3", "--generations", "20"];
    let answer = desk.json(&evolve("one", &[&length[..], &["--jobs", "1"]].concat()));
    assert_eq!(answer.code, 0);
    assert!(answer.json["best"]["mean"].as_f64() > answer.json["start"]["mean"].as_f64());
    let checked = desk.json(&["check", "one/best.xml"]);
    assert_eq!(checked.verdicts(), serde_json::json!([true, true, true, true]));
    assert!(!checked.codes().to_string().contains("vacuous"));

    for delay in [0, 30, 200, 500] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_foreknow"));
        command.current_dir(&desk.0).args(evolve("two", &length)).arg("--resume").stdout(std::process::Stdio::null());
        let mut child = command.spawn().unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(desk.json(&evolve("two", &[&length[..], &["--resume", "--jobs", "2"]].concat())).code, 0);
    assert_eq!(desk.json(&evolve("two", &["--resume"])).code, 0);
    for name in ["best.xml", "top/2.xml", "generations.csv", "report.html"] {
        let [one, two] = ["one", "two"].map(|run| std::fs::read(desk.path(run).join(name)).unwrap());
        assert!(one == two, "{name} differs");
    }
    desk.json(&evolve("two", &[])).assert_refused("holds a run already");
}

#[test]
fn with_no_tree_that_keeps_the_rules_it_says_so_and_exits_1() {
    let desk = desk();
    let (code, out, _) = desk.text(&evolve("run", &["--generations", "2", "--set", "library.tasks = ['MakeNoise']"]));
    assert!(code == 1 && out.contains("No tree was proved to keep every rule"));
    assert!(!desk.path("run/best.xml").exists() && desk.path("run/closest.xml").exists());
}

#[test]
fn the_motionless_starting_tree_scores_near_minus_2400_and_a_manual_one_far_more() {
    let desk = desk();
    let [start, manual] =
        ["start.xml", "manual-3.xml"].map(|tree| desk.json(&["score", "medium-6.toml", tree, "--trials", "4"]).json);
    assert!((-2430.0..-2380.0).contains(&start["mean"].as_f64().unwrap()));
    assert!(manual["mean"].as_f64() > Some(1000.0) && manual["ci95"].as_f64() > Some(0.0));
    let played = desk.json(&["play", "zombies", "--tree", "manual-3.xml", "--matches", "4", "--replay", "night.html"]);
    assert_eq!(played.json["mean"], manual["mean"]);
    assert!(std::fs::read_to_string(desk.path("night.html")).unwrap().contains("MoveToEnemy"));
}

#[test]
fn a_starting_tree_of_version_3_is_scored_as_it_is_and_evolved_with_a_warning() {
    let desk = desk();
    let start = String::from_utf8(desk.bytes("start.xml")).unwrap();
    let (before, tree) = start.split_once("<BehaviorTree").unwrap();
    let (id, tree) = tree.split_once('>').unwrap();
    let tree = tree.replacen("</BehaviorTree>", "</Repeat></BehaviorTree>", 1);
    let before = before.replace("BTCPP_format=\"4\"", "BTCPP_format=\"3\"");
    desk.put("start.xml", format!("{before}<BehaviorTree{id}><Repeat num_cycles=\"2\">{tree}"));
    let scored = desk.json(&["score", "verified.toml", "start.xml", "--trials", "1", "--set", "agents = 2"]);
    assert_eq!((scored.code, scored.codes()), (0, serde_json::json!([])));
    let evolved = desk.json(&evolve("run", &["--generations", "1"]));
    assert!(evolved.codes().to_string().contains("changed-meaning"), "{}", evolved.json);
}

#[test]
fn a_slip_in_a_measure_a_leaf_or_the_game_is_named() {
    let desk = desk();
    for (change, cause) in [
        ("fitness.weights.DamageDon=1", "did you mean `DamageDone`?"),
        ("library.tasks=MoveToEnemi", "did you mean `MoveToEnemy`?"),
        ("game.map=huge", "small, medium, large"),
    ] {
        desk.json(&["evolve", "medium-6.toml", "--out", change, "--set", change]).assert_refused(cause);
    }
}

#[test]
fn a_study_scores_every_arm_and_draws_it() {
    let desk = desk();
    std::fs::write(desk.path("short.toml"), include_str!("fixtures/study.v1.toml")).unwrap();
    let answer = desk.json(&[
        "study",
        "short.toml",
        "--out",
        "study",
        "--set",
        "generations=3",
        "--set",
        "final.score_trials=1",
    ]);
    assert_eq!(answer.each("results", "arm"), serde_json::json!(["random", "random", "paper", "paper", "third"]));
    assert_eq!(
        answer.json["results"][4]["mean"],
        desk.json(&["score", "small-3.toml", "manual-3.xml", "--trials", "2"]).json["mean"]
    );
    assert_eq!(std::fs::read_to_string(desk.path("study/study.html")).unwrap().matches("<svg").count(), 2);
}
