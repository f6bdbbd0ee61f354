//! `foreknow play`, run as a user would.

use assert_cmd::Command;
use serde_json::Value;

fn play(arguments: &[&str]) -> (i32, Value) {
    let output = Command::new(env!("CARGO_BIN_EXE_foreknow")).arg("play").args(arguments).arg("--json").output();
    let output = output.unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn the_escape_rate_is_escaped_runners_over_all_runners() {
    let (code, report) = play(&["labyrinth", "--matches", "20", "--runners", "shortest-path", "--hunter", "chaser"]);
    let number = |key: &str| report[key].as_f64().unwrap();
    assert_eq!((code, number("escaped") + number("shot") + number("timed_out")), (0, 40.0));
    assert_eq!(number("escape_rate"), number("escaped") / 40.0);
    assert!(number("shot") > 0.0 && report["ci95"][0].as_f64().unwrap() < number("escape_rate"));
}

#[test]
fn a_replay_is_of_the_given_seed_and_the_default_players() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.html");
    assert_eq!(play(&["labyrinth", "--seed", "42", "--replay", path.to_str().unwrap()]).0, 0);
    assert!(std::fs::read_to_string(path).unwrap().contains("seed 42: foreknow runners against the warden"));
}

#[test]
fn bad_arguments_are_explained() {
    let folder = tempfile::tempdir().unwrap();
    let nowhere = folder.path().join("missing").join("match.html");
    for (arguments, expected) in [
        (&[][..], "labyrinth"),
        (&["chess"], "chess"),
        (&["labyrinth", "--matches", "0"], "choose from 1 to 100000"),
        (&["labyrinth", "--seed", "-1"], "--seed"),
        (&["labyrinth", "--hunter", "wolf"], "warden, stalker, chaser"),
        (&["labyrinth", "--replay", nowhere.to_str().unwrap()], "its folder does not exist"),
    ] {
        let (code, report) = play(arguments);
        let message = report["diagnostics"][0]["message"].as_str().unwrap();
        assert!(code == 2 && message.contains(expected), "{arguments:?}: {code}, {message}");
    }
}
