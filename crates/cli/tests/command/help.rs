//! The help, and what helps a shell or a CI service.

use assert_cmd::Command;

use crate::{Desk, example};

/// The lines under a heading of the help of `command`.
fn section(desk: &Desk, command: &[&str], heading: &str) -> Vec<String> {
    let help = desk.text(&[command, &["--help"]].concat()).1;
    let lines = help.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| line.trim().to_owned()).collect()
}

#[test]
fn every_command_has_examples_and_they_all_run() {
    let desk = Desk::with(
        "my-game.toml",
        "format = 1\nlibrary.tasks = ['Dig']\nfitness.weights.Gold = 1\ngame.command = ['no-such-game']",
    );
    let commands = section(&desk, &[], "Commands:");
    let games = section(&desk, &["play"], "Games:");
    for (name, about) in commands.iter().filter_map(|line| line.split_once("  ")).filter(|each| each.0 != "help") {
        assert!(desk.text(&[name, "--help"]).1.starts_with(about.trim()), "{name}");
    }
    let first = |line: &String| line.split(' ').next().unwrap().to_owned();
    let commands = commands.iter().map(|line| vec![first(line)]).filter(|command| command[0] != "help");
    let commands = Vec::from_iter(commands.chain(games.iter().map(|line| vec!["play".into(), first(line)])));
    assert!(commands.len() >= 18);
    for command in commands {
        let examples = section(&desk, &Vec::from_iter(command.iter().map(String::as_str)), "Examples:");
        assert!(!examples.is_empty(), "{command:?} has no example");
        for line in &examples {
            let (code, said) = desk.briefly(line);
            match &*command[0] {
                "adapter" => assert!(said.contains("no-such-game"), "{line}\n{said}"),
                _ => assert!(code == 0 || code == 1 && command[0] == "check", "{line}\n{said}"),
            }
        }
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let desk = Desk::with("empty", "");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let (code, script, _) = desk.text(&["completions", shell]);
        assert!(code == 0 && ["evolve", "zombies", "junit"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn no_color_wins_over_a_request_for_colour() {
    let desk = Desk::example("guard.smv");
    for (no_color, is_coloured) in [("", true), ("1", false)] {
        for arguments in [&["check", "guard.smv"][..], &["check", "absent.smv"], &["--help"]] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_foreknow"));
            command.current_dir(&desk.0).args(arguments).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
            let output = command.output().unwrap();
            assert_eq!([output.stdout, output.stderr].concat().contains(&0x1b), is_coloured, "{arguments:?}");
        }
    }
}

#[test]
fn a_junit_report_has_a_case_for_each_spec_and_for_each_file_with_an_error() {
    let desk = Desk::example("guard.smv");
    std::fs::write(desk.path("a&b.smv"), "MODULE main\nVAR x : 0..1;\nSPEC y < \u{1}1").unwrap();
    for _ in 0..2 {
        assert_eq!(desk.text(&["check", ".", "--junit", "report.xml"]).0, 2);
    }
    let report = std::fs::read_to_string(desk.path("report.xml")).unwrap();
    for wanted in [
        r#"<testsuites name="foreknow" tests="4" skipped="0" failures="1" errors="1">"#,
        r#"name="can be checked" classname=""#,
        r#"a&amp;b.smv">"#,
        r#"name="can_be_lured" classname="#,
        r#"<failure message="broken: AG EF mode = patrol">"#,
        "mode = flee, health = 1",
    ] {
        assert!(report.contains(wanted), "no {wanted} in {report}");
    }
    assert!(!report.contains('\u{1}'));
}

#[test]
fn a_junit_report_counts_unknown_as_an_error_and_never_goes_stale_or_replaces_a_tree() {
    let desk = Desk::with("m.smv", "MODULE main\nVAR x : 0..1000000000;\nASSIGN init(x) := 0;\nSPEC AG EF x = 0");
    let report = || std::fs::read_to_string(desk.path("report.xml")).unwrap();
    assert_eq!(desk.text(&["check", "m.smv", "--engine", "explicit", "--memory", "1", "--junit", "report.xml"]).0, 3);
    assert!(report().contains(r#"<error message="unknown"#), "{}", report());
    let counting =
        ["check", "m.smv", "--spec", "INVARSPEC x > 0", "--count-states", "--engine", "explicit", "--memory", "1"];
    desk.text(&[&counting[..], &["--junit", "report.xml"]].concat());
    assert!(report().contains(r#"<error message="a limit was reached"#), "{}", report());
    std::fs::create_dir(desk.path("empty")).unwrap();
    assert_eq!(desk.text(&["check", "empty", "--junit", "report.xml"]).0, 2);
    assert!(report().contains("there is no model"));
    std::fs::write(desk.path("guard.xml"), example("guard.xml")).unwrap();
    desk.json(&["check", "guard.xml", "--junit", "guard.xml"]).assert_refused("not a JUnit report");
    assert_eq!(std::fs::read_to_string(desk.path("guard.xml")).unwrap(), example("guard.xml"));
}
