//! A baked file, loaded as a game would load it.

use foreknow_runtime::{Baked, Value};

use crate::{Desk, smv};

fn baked(name: &str, flags: &[&str]) -> Baked {
    let desk = Desk::example(name);
    let answer = desk.json(&[&["bake", name, "-o", "out.fkb"], flags].concat());
    assert_eq!(answer.code, 0, "{}", answer.json);
    Baked::from_bytes(&std::fs::read(desk.path("out.fkb")).unwrap()).unwrap()
}

fn action<'a>(baked: &'a Baked, goal: &str, facts: &[(&str, Value)]) -> Option<&'a str> {
    let state = baked.facts().unwrap().find(facts).unwrap();
    baked.decide(baked.goal(goal).unwrap(), state).unwrap().action().map(|action| &*baked.actions()[action])
}

#[test]
fn a_findme_model_is_solved_in_every_state_and_found_by_its_facts_or_id() {
    let baked = baked("vault.json", &["--goal", "sure: <<npc>> F exit", "--goal", "EF exit"]);
    assert_eq!(action(&baked, "sure", &[("room", Value::Text("hall"))]), Some("sneak to the kitchen"));
    assert_eq!(action(&baked, "EF exit", &[("id", Value::Int(1))]), Some("rob the sergeant"));
    assert_eq!(action(&baked, "EF exit", &[("caught", Value::Bool(true))]), None);
}

#[test]
fn an_smv_models_actions_are_the_values_of_its_input() {
    let baked = baked("guard.smv", &["--goal", "fight: EF mode = fight"]);
    let facts = [("mode", Value::Text("chase")), ("health", Value::Int(3)), ("potions", Value::Int(1))];
    assert_eq!((baked.state_count(), action(&baked, "fight", &facts)), (21, Some("caught_up")));
}

#[test]
fn with_no_goal_the_files_specs_are_baked() {
    let baked = baked("guard.smv", &[]);
    assert!(baked.goals().map(|goal| goal.0).eq(["never_fights_wounded", "can_be_lured", "can_always_return"]));
    smv("VAR b : boolean;", &["bake", "-o", "out"]).assert_refused("no goal to bake");
    smv("VAR b : boolean;", &["bake", "-o", "out", "--goal", "g: b", "--goal", "g: !b"]).assert_refused("named `g`");
}
