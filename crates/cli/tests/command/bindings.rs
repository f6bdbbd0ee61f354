//! Generated bindings. The Rust is compiled here, and the C++ and the C# by the test scripts of those bindings.

#[path = "generated/scout.rs"]
mod scout;
#[path = "generated/turret.rs"]
mod turret;

use foreknow_runtime::machine::Machine;
use foreknow_runtime::tree::{Agents, Call, CommandAgents, Fault, Status, Tree, Value};
use foreknow_runtime::{LoadOutcome, Named};
use scout::{Leaf, MoodValue, ports};
use serde_json::json;

use crate::Desk;

/// The scout and the turret, with each first text replaced by the second.
fn desk(edits: &[(&str, &str)]) -> Desk {
    let desk = Desk::with("empty", "");
    for name in ["scout.xml", "scout.rules.toml", "turret.toml"] {
        let text = crate::example(&format!("../bindings/scenario/{name}"));
        desk.put(name, edits.iter().fold(text, |text, (old, new)| text.replace(old, new)));
    }
    desk
}

fn baked(file: &str, edits: &[(&str, &str)]) -> Vec<u8> {
    let desk = desk(edits);
    assert_eq!(desk.json(&["bake", file, "-o", "out.fkb"]).code, 0);
    desk.bytes("out.fkb")
}

fn tree(edits: &[(&str, &str)]) -> Tree {
    Tree::from_bytes(&baked("scout.xml", edits)).unwrap()
}

fn machine(edits: &[(&str, &str)]) -> Machine {
    Machine::from_bytes(&baked("turret.toml", edits)).unwrap()
}

#[test]
fn the_rust_that_is_compiled_here_is_what_the_command_writes() {
    let desk = desk(&[]);
    desk.put("scout.rs", include_str!("generated/scout.rs"));
    desk.put("turret.rs", include_str!("generated/turret.rs"));
    assert_eq!(desk.json(&["bindings", "scout.xml", "-o", "scout.rs", "--check"]).code, 0);
    assert_eq!(desk.json(&["bindings", "turret.toml", "-o", "turret.rs", "--check"]).code, 0);
}

#[test]
fn each_type_goes_in_and_comes_out() {
    let tree = tree(&[]);
    let keys = scout::bind(&tree).unwrap().keys;
    let mut agents = CommandAgents::new(&tree, 1, 7);
    let mut blackboard = agents.blackboard(0).unwrap();
    let call_sign = String::from("fox");
    blackboard.set(&keys.static_, true).unwrap();
    blackboard.set(&keys.enemy_pos, [1.0, 2.0, 0.1]).unwrap();
    blackboard.set(&keys.call_sign, call_sign.as_str().into()).unwrap();
    blackboard.set(&keys.note, 5.into()).unwrap();
    assert_eq!(blackboard.get(&keys.static_), Ok(true));
    assert_eq!(blackboard.get(&keys.enemy_pos), Ok([1.0, 2.0, 0.1]));
    assert_eq!(&*blackboard.get(&keys.call_sign).unwrap(), "fox");
    assert_eq!(blackboard.get(&keys.note), Ok(Value::Int(5)));
    for &mood in MoodValue::ALL {
        blackboard.set(&keys.mood, mood).unwrap();
        assert_eq!(blackboard.get(&keys.mood), Ok(mood));
    }
    blackboard.unset(&keys.enemy_pos).unwrap();
    assert_eq!(blackboard.get(&keys.enemy_pos), Err(Fault::Unset(keys.enemy_pos.key())));
    assert_eq!(blackboard.unset(&keys.health).unwrap_err().name(), Some("health"));
}

#[test]
fn a_leaf_is_an_enum_and_its_ports_have_types_also_after_a_reload() {
    let first = tree(&[]);
    let bound = scout::bind(&first).unwrap();
    // The leaves have other numbers in this one.
    let reordered = tree(&[(r#"<Attack target="{target}" mood="{mood}"/>"#, "")]);
    for tree in [&first, &reordered] {
        let mut agents = Agents::new(tree, 1, 7);
        let mut called = Vec::new();
        let mut leaves = |call: &mut Call<'_>| {
            let leaf = bound.leaves.of_call(call).unwrap();
            match leaf {
                Leaf::MoveTo => assert_eq!(ports::move_to::GOAL.input(call), Some([1.0, 2.0, 3.0])),
                Leaf::FindSpot => ports::find_spot::SPOT.output(call, [4.0; 3]).unwrap(),
                Leaf::Do | Leaf::Attack => assert_eq!(call.get_typed(&bound.keys.mood), Ok(MoodValue::Calm)),
            }
            called.push(leaf);
            Status::Success
        };
        agents.tick(0, &mut leaves).unwrap();
        assert_eq!(called, [Leaf::Do, Leaf::MoveTo, Leaf::FindSpot]);
        assert_eq!(agents.get(0, bound.keys.spot.key()), Value::Vec3([4.0; 3]));
    }

    let mut agents = CommandAgents::new(&reordered, 1, 7);
    agents.reload(&first);
    agents.tick_all().unwrap();
    let command = agents.commands()[1];
    assert_eq!(bound.leaves.of_command(&agents, &command), Some(Leaf::MoveTo));
    assert_eq!(ports::move_to::SPEED.of_node(agents.agents(), 0, command.node), Some(1.0));
}

#[test]
fn a_machine_has_typed_facts_events_variables_commands_and_states() {
    let machine = machine(&[]);
    let keys = turret::bind(&machine).unwrap().keys;
    let mut agent = machine.agent(&[], 7);
    agent.set_clamped(&keys.armour, 120).unwrap();
    agent.set_typed(&keys.powered, true).unwrap();
    agent.set_typed(&keys.light, turret::LightValue::Night).unwrap();
    agent.send_typed(&keys.hit).unwrap();
    let mut commands = Vec::new();
    agent.step(|command| commands.extend(turret::CommandId::from_name(machine.command_name(command))));
    assert_eq!(commands, [turret::CommandId::OpenFire]);
    assert_eq!(machine.state_name(agent.state()), turret::StateId::Firing.name());
    assert_eq!((agent.get_typed(&keys.shots), agent.get_typed(&keys.mode)), (Ok(3), Ok(turret::ModeValue::Burst)));

    agent.reload(&self::machine(&[("after = 3", "after = 4")]), drop);
    assert!(agent.set_typed(&keys.powered, true).unwrap_err().to_string().contains("before a reload"));
    assert!(agent.send_typed(&keys.hit).is_err() && agent.get_typed(&keys.shots).is_err());
}

#[test]
fn trees_and_machines_refuse_and_clamp_a_number_alike() {
    for declaration in ["{ min = 3, max = 9 }", "{ min = -9, max = -3 }", "{ min = -0.5, max = 2.5 }", "'float'"] {
        let fact = format!("[facts]\nx = {declaration}");
        let tree = tree(&[("[facts]", &fact)]);
        let machine = machine(&[("[facts]", &fact)]);
        let key = tree.key("x").unwrap();
        let fact = machine.fact("x").unwrap();
        let mut agents = Agents::new(&tree, 1, 0);
        for number in [0.0, 4.0, 4.7, -4.7, 2.5, 1e30, f64::NEG_INFINITY, f64::NAN] {
            let mut clamped = machine.agent(&[], 0);
            assert_eq!(agents.try_set(0, key, number), clamped.try_set(fact, number), "{declaration} {number}");
            clamped.set(fact, number);
            agents.set_clamped(0, key, number).unwrap();
            let mut exact = machine.agent(&[], 0);
            exact.try_set(fact, agents.get(0, key).to_f64().unwrap()).unwrap();
            assert_eq!(exact.snapshot(), clamped.snapshot(), "{declaration} {number}");
        }
    }
}

#[test]
fn a_file_that_the_bindings_do_not_fit_is_refused() {
    for (edit, words) in [
        (("health", "hp"), "there is no entry `health`"),
        (("static = \"bool\"", "static = \"float\""), "`static` holds a number, and the game takes it for a bool"),
        (("\"up\", \"UP\"", "\"UP\", \"up\""), "`mood` holds one of calm, in a rage, Self, UP, up"),
        (("Attack", "Bite"), "the game has no code for the leaf `Bite`"),
    ] {
        let said = scout::bind(&tree(&[edit])).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
    for (edit, words) in [
        (("open_fire", "shoot"), "no code for the command `shoot`"),
        (("hit", "struck"), "there is no event `hit`"),
        (("\"day\", ", "\"day\", \"dusk\", "), "`light` holds one of day, dusk, night"),
    ] {
        let said = turret::bind(&machine(&[edit])).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_check_tells_stale_files_and_no_file_of_the_users_is_lost() {
    let desk = desk(&[]);
    let run = |flags: &[&str]| desk.json(&[&["bindings", "scout.xml", "-o", "s.hpp", "-o", "S.cs"], flags].concat());
    assert_eq!(run(&["--check"]).code, 1);
    assert_eq!(run(&[]).json["stale"], json!(["s.hpp", "S.cs"]));
    let written = String::from_utf8(desk.bytes("S.cs")).unwrap();
    desk.put("S.cs", format!("\u{feff}{}", written.replace('\n', "\r\n")));
    assert_eq!(run(&["--check"]).code, 0);

    desk.put("mine.rs", "fn main() {}");
    run(&["-o", "mine.rs", "--namespace", "Other"]).assert_refused("was not generated");
    assert_eq!((run(&["--check"]).code, desk.bytes("mine.rs")), (0, b"fn main() {}".to_vec()));
    run(&["-o", "s.py"]).assert_refused("which language");
    run(&["--namespace", "a b"]).assert_refused("`--namespace` must be");
    crate::smv("VAR b : boolean;", &["bindings", "-o", "m.rs"]).assert_refused("only a behaviour tree or a machine");
}

#[test]
fn a_new_name_never_takes_over_the_identifier_of_an_old_one() {
    let desk = desk(&[("{note}", "{Health}"), ("<FindSpot ", "<move_to ")]);
    assert_eq!(desk.json(&["bindings", "scout.xml", "-o", "S.cs"]).code, 0);
    let code = String::from_utf8(desk.bytes("S.cs")).unwrap();
    assert!(code.contains("> Health_health;") && !code.contains("> Health;"), "{code}");
    assert!(code.contains(" MoveTo_move_to,") && !code.contains(" MoveTo,"), "{code}");
}

#[test]
fn a_port_that_is_modelled_as_a_float_stays_one() {
    let desk = desk(&[(r#"speed="4.5""#, r#"speed="{health}""#)]);
    assert_eq!(desk.json(&["bindings", "scout.xml", "-o", "s.hpp"]).code, 0);
    assert!(String::from_utf8(desk.bytes("s.hpp")).unwrap().contains("Port<double> speed"));
}

#[test]
fn a_load_halts_a_state_that_is_gone_unless_it_is_told_the_new_name() {
    let mut saved = machine(&[]).agent(&[], 0);
    saved.start(drop);
    let mut agent = machine(&[("Idle", "Rest")]).agent(&[], 0);
    let report = agent.load(&saved.save(), &[], drop).unwrap();
    assert_eq!(Vec::from_iter(report.names(LoadOutcome::Halted)), ["Idle"]);
    assert!(agent.load(&saved.save(), &[("Idle", "Rest")], drop).unwrap().is_whole());
}

#[test]
fn a_rename_in_a_save_leaves_alone_what_only_shares_the_name() {
    let lists = |door: &str| {
        format!(
            "[variables]\ndoor = {{ values = ['shut', '{door}'], initial = '{door}' }}\n\
             chest = {{ values = ['shut', 'open'], initial = 'open' }}\nwindow = ['shut', 'ajar']\n\
             open = {{ min = 0, max = 9, initial = 3 }}"
        )
    };
    let [before, after] = [lists("open"), lists("ajar")];
    let renames = [("open", "ajar")];

    let save = Agents::new(&tree(&[("[variables]", &before)]), 1, 0).save();
    let report = Agents::new(&tree(&[("[variables]", &after)]), 0, 0).load(&save, &renames).unwrap();
    assert!(report.is_whole(), "{report}");
    // With no other list to keep the old name, the text itself is renamed, here to one that the tree has already.
    let alone = |lists: &str| tree(&[("[variables]", &lists.replace("chest", "# chest"))]);
    let save = Agents::new(&alone(&before), 1, 0).save();
    let report = Agents::new(&alone(&after), 0, 0).load(&save, &renames).unwrap();
    assert!(report.is_whole(), "{report}");

    let save = machine(&[("[variables]", &before)]).agent(&[], 0).save();
    let report = machine(&[("[variables]", &after)]).agent(&[], 0).load(&save, &renames, drop).unwrap();
    assert!(report.is_whole(), "{report}");
}
