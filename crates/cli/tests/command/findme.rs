//! FindMe's JSON models.

use serde_json::json;

use crate::{Desk, example};

#[test]
fn typed_properties_are_compared_and_satisfying_states_listed() {
    let specs = ["--spec", "noise >= 0.5 & !key", "--spec", "EX room = \"gate\"", "--spec", "AG !exit"];
    let answer = Desk::example("vault.json")
        .json(&[&["check", "vault.json", "--satisfying", "--from", "7"], &specs[..]].concat());
    assert_eq!(answer.each("specs", "satisfying"), json!([[2], [3, 5, 6], [7]]));
    assert_eq!(answer.verdicts(), json!([false, false, true]));
}

#[test]
fn ids_may_be_written_with_a_point() {
    let text = example("vault.json").replace("\"id\": 1,", "\"id\": 1.0,").replace("\"to\": 6", "\"to\": 6.00");
    let answer = Desk::with("m.json", text).json(&["check", "m.json"]);
    assert_eq!((answer.verdicts(), answer.each("specs", "name")), (json!([false, true]), json!(["1", "2"])));
}

#[test]
fn a_stored_formula_with_no_property_is_left_out_but_a_given_one_is_an_error() {
    let desk =
        Desk::with("m.json", example("vault.json").replace("\"predicate\": \"exit\"", "\"predicate\": \"exti\""));
    let answer = desk.json(&["check", "m.json"]);
    assert_eq!((answer.verdicts(), &answer.codes()[0]), (json!([]), &json!("formula-left-out")));
    desk.json(&["check", "m.json", "--spec", "EF exti"]).assert_refused("did you mean `exit`?");
}

#[test]
fn each_kind_of_mistake_is_named() {
    for (right, wrong, words) in [
        ("\"to\": 7", "\"to\": 8", "8"),
        ("\"id\": 2, \"prop", "\"id\": 1, \"prop", "two states have the id 1"),
        ("\"id\": 2, \"prop", "\"id\": 2.5, \"prop", "an integer"),
        ("\"noise\": 3", "\"noise\": \"loud\"", "`noise`"),
        ("\"transitions\"", "\"transitons\"", "did you mean `transitions`?"),
        ("\"action\": \"wait\"", "\"action\": \"wait\", \"cost\": -1", "negative"),
        ("\"subformula_id\": 1", "\"subformula_id\": 2", "itself"),
        ("\"EF\"", "\"EFF\"", "`EFF`"),
    ] {
        let answer = Desk::with("m.json", example("vault.json").replacen(right, wrong, 1)).json(&["check", "m.json"]);
        answer.assert_refused(words);
        assert!(answer.json["diagnostics"][0]["line"].is_u64(), "{wrong}");
    }
    Desk::example("vault.json").json(&["check", "vault.json", "--from", "key"]).assert_refused("3 states");
}
