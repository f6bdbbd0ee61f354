//! `convert` keeps a model's meaning, and its users' text.

use serde_json::json;

use crate::{Desk, example};

#[test]
fn verdicts_survive_a_trip_through_the_other_format() {
    let specs =
        ["--spec", "AG EF mode = \"patrol\"", "--spec", "EF (health = 1 & potions = 0)", "--spec", "AX health = 3"];
    let desk = Desk::example("guard.smv");
    assert_eq!(desk.json(&["convert", "guard.smv", "-o", "a.json"]).code, 0);
    assert_eq!(desk.json(&["convert", "a.json", "-o", "b.SMV"]).code, 0);
    let given = desk.json(&[&["check", "a.json", "--count-states"], &specs[..]].concat());
    assert_eq!((given.verdicts(), &given.json["reachable_states"]), (json!([false, true, true]), &json!(21)));
    assert_eq!(desk.json(&["check", "b.SMV"]).verdicts(), desk.json(&["check", "a.json"]).verdicts());
}

#[test]
fn names_stay_text_in_every_format() {
    let desk = Desk::with(
        "m.json",
        example("vault.json").replace("go back", "<b>\\\"esac & -- x").replace("kitchen\"", "next\""),
    );
    for name in ["m.svg", "m.dot", "m.smv"] {
        assert_eq!(desk.json(&["convert", "m.json", "-o", name]).code, 0);
    }
    let read = |name| std::fs::read_to_string(desk.path(name)).unwrap();
    assert!(read("m.svg").contains("&lt;b&gt;") && !read("m.svg").contains("<b>"));
    assert!(read("m.dot").contains("\\\"esac"));
    assert_eq!(desk.json(&["check", "m.smv"]).verdicts(), json!([false, true]));
}

#[test]
fn what_a_format_cannot_hold_is_warned_of() {
    let desk = Desk::with("m.smv", "MODULE main VAR b : boolean; INIT b FAIRNESS b SPEC AG AF b");
    assert_eq!(desk.json(&["convert", "m.smv", "-o", "m.json"]).codes(), json!(["not-converted"]));
}

#[test]
fn a_failed_conversion_leaves_the_old_file() {
    let desk = Desk::with("m.smv", "MODULE main VAR x : 0..999;  TRANS next(x) = x");
    std::fs::write(desk.path("m.svg"), "old").unwrap();
    desk.json(&["convert", "m.smv", "-o", "m.svg"]).assert_refused("500");
    desk.json(&["convert", "m.smv", "-o", "m.png"]).assert_refused(".svg");
    assert_eq!(std::fs::read_to_string(desk.path("m.svg")).unwrap(), "old");
}
