//! The ocean's machines, rosters and game.

use serde_json::{Value, json};

use crate::{Desk, example};

fn sea() -> Desk {
    let desk = Desk::with("paper.toml", example("ocean/paper-design.toml"));
    desk.json(&["new", "ocean"]);
    desk
}

fn states(trace: &Value, key: &str) -> Value {
    trace["states"].as_array().unwrap().iter().map(|state| state[key].clone()).collect()
}

#[test]
fn the_papers_design_shows_its_flaw_and_its_trap() {
    let answer = sea().json(&["check", "paper.toml"]);
    assert_eq!((answer.code, answer.verdicts()), (1, json!([true, true, true, true])));
    assert_eq!(states(&answer.json["specs"][2]["trace"], "state"), json!(["Stable", "Goodwill", "Hide"]));
    assert_eq!(answer.codes(), json!(["trap-state"]));
    assert!(answer.json["diagnostics"][0]["message"].as_str().unwrap().starts_with("`Stable1` is a trap"));
}

#[test]
fn the_mended_design_passes_for_any_fish() {
    for flags in [&[][..], &["--all-attributes"], &["--roster", "stock.csv"]] {
        let answer = sea().json(&[&["check", "fish.toml"], flags].concat());
        assert_eq!((answer.code, answer.codes()), (0, json!([])), "{flags:?}");
    }
}

#[test]
fn a_counterexample_names_both_fish() {
    let answer = sea().json(&["check", "fish.toml", "--spec", "AG !(entered(Fear) & other.species = Shark)"]);
    let trace = &answer.json["specs"][0]["trace"];
    assert_eq!((&states(trace, "self")[1], &states(trace, "other")[1]), (&json!("object5"), &json!("object3")));
}

#[test]
fn a_roster_reads_the_same_however_a_spreadsheet_saves_it() {
    let relations = json!({
        "flees": [["object2", "object6"], ["object5", "object3"]],
        "may_propagate": [["object1", "object7"], ["object7", "object1"]],
    });
    let desk = sea();
    let plain = example("ocean/seven-fish.csv");
    for text in [
        plain.clone(),
        format!("\u{feff}Table 3: the fish;;\r\n;;\r\n{}", plain.replace(',', ";").replace('\n', "\r\n")),
        plain.to_lowercase().replace(',', "\t").replace('~', " - "),
        plain.replace("A1", "flatfish").replace("D2~D4", "\"D2, D3, D4\"").replace("B3", "3"),
    ] {
        std::fs::write(desk.path("r.csv"), &text).unwrap();
        assert_eq!(
            desk.json(&["info", "fish.toml", "--relations", "--roster", "r.csv"]).json["relations"],
            relations,
            "{text}"
        );
    }
    for (right, wrong, words) in
        [("B9", "B11", "a grade from B1 to B10"), ("D2~D4", "D4~D2", "backwards"), ("object7", "object1", "twice")]
    {
        std::fs::write(desk.path("r.csv"), plain.replace(right, wrong)).unwrap();
        desk.json(&["check", "fish.toml", "--roster", "r.csv"]).assert_refused(words);
    }
}

#[test]
fn every_behaviour_is_seen_and_no_fish_leaves_its_depths() {
    let desk = sea();
    let census = desk.json(&["play", "ocean", "--seconds", "200", "--replay", "o.html"]).json;
    for action in ["flights", "hidings", "colour_changes", "courtships", "births", "growths", "deaths"] {
        assert!(census[action].as_u64() > Some(0), "{action}");
    }
    let depths = json!({"Flatfish": [1, 1], "Gurnard": [1, 2], "Ray": [1, 2], "Shark": [2, 4], "Bream": [2, 4], "Saury": [3, 5]});
    assert_eq!(census["depths"], depths);
    let again =
        ["play", "ocean", "--seconds", "200", "--replay", "o.html", "--machine", "fish.toml", "--roster", "stock.csv"];
    assert_eq!(desk.json(&again).json, census);
}

#[test]
fn the_machine_file_is_what_drives_the_fish() {
    let desk = sea();
    std::fs::write(desk.path("bold.toml"), example("ocean/fish.toml").replace("self.food >= 3", "self.food >= 9"))
        .unwrap();
    assert_eq!(desk.json(&["play", "ocean", "--machine", "bold.toml", "--roster", "stock.csv"]).json["flights"], 0);
    desk.json(&["play", "ocean", "--machine", "paper.toml"]).assert_refused("no attribute `species`");
    desk.json(&["play", "ocean", "--fish", "0"]).assert_refused("from 1 to");
}

#[test]
fn a_roster_of_format_1_opens() {
    let desk = sea();
    std::fs::write(desk.path("pair.toml"), include_str!("fixtures/roster.v1.toml")).unwrap();
    let answer = desk.json(&["info", "fish.toml", "--relations", "--roster", "pair.toml"]);
    assert_eq!(answer.json["relations"]["may_propagate"], json!([["object1", "object2"], ["object2", "object1"]]));
}
