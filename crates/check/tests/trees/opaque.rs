//! Entries of the types `vec3`, `entity` and `text`, and the other things that a rule can speak of.

use foreknow_check::{Engine, Options, Verdict, check};
use foreknow_model::Model;
use foreknow_runtime::tree::{Agents, Call, EntryValue, Fault, Status, Tree, Value};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::generator::model;
use crate::peer;

fn files(nodes: &str, rules: &str) -> (String, String) {
    let models = r#"<Action ID="Find"><output_port name="spot" type="Vec3"/></Action>
        <Action ID="Go"><input_port name="goal" type="Vec3"/></Action>"#;
    let trees = format!(r#"<BehaviorTree ID="M">{nodes}</BehaviorTree><TreeNodesModel>{models}</TreeNodesModel>"#);
    (format!(r#"<root BTCPP_format="4">{trees}</root>"#), format!("format = 1\n{rules}"))
}

fn verdicts(model: &Model, engine: Engine) -> Vec<Verdict> {
    let report = check(model, model.specs(), &Options::new().engine(engine)).unwrap();
    report.outcomes().iter().map(|outcome| outcome.verdict()).collect()
}

fn refusal(nodes: &str, rules: &str) -> String {
    let (xml, rules) = files(nodes, rules);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.xml"), xml).unwrap();
    std::fs::write(folder.path().join("t.rules.toml"), rules).unwrap();
    Model::read(folder.path().join("t.xml")).unwrap().bake().unwrap_err().to_string()
}

/// The same tree with whole numbers from 0 to 5 for entities, where 0 is none, can be checked value by value.
#[test]
fn a_few_values_give_the_verdicts_that_all_would() {
    let leaves = [
        r#"<Script code="a := seen"/>"#,
        r#"<Script code="b := a"/>"#,
        r#"<Script code="a := b; b := seen"/>"#,
        r#"<Script code="a := NONE"/>"#,
        r#"<Script code="b := a == seen ? 1 : seen"/>"#,
        r#"<ScriptCondition code="a == b"/>"#,
        r#"<ScriptCondition code="seen != a &amp;&amp; seen != b"/>"#,
        r#"<ScriptCondition code="seen"/>"#,
        r#"<ScriptCondition code="!a"/>"#,
        r#"<ScriptCondition code="b == 1"/>"#,
        "<Pick/>",
        "<Act/>",
    ];
    let atoms = ["a = b", "a != seen", "b = NONE", "a != b & b != seen & a != seen & a != NONE", "ticked(Goal)"];
    let mut tally = [0, 0];
    for seed in peer::seeds(40) {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let mut branch = |end: &str| {
            let children = String::from_iter((0..rng.random_range(1..4)).map(|_| *leaves.choose(rng).unwrap()));
            format!("<Sequence>{children}{end}</Sequence>")
        };
        let nodes = format!("<Fallback>{}{}{}</Fallback>", branch("<Goal/>"), branch("<Act/>"), branch("<Pick/>"));
        let mut rules = "leaves.Pick = { writes = ['b'], ensures = 'b != seen' }\nrule = [".to_owned();
        for form in ["never", "always_possible", "possible", "eventually"] {
            rules += &format!("{{ {form} = '{} & {}' }},", atoms.choose(rng).unwrap(), atoms.choose(rng).unwrap());
        }
        let with = |declared: &str, none_in_scripts: &str, none_in_rules: &str| {
            let declarations = format!("facts.seen = {declared}\nvariables = {{ a = {declared}, b = {declared} }}");
            let rules = format!("{declarations}\n{}]", rules.replace("NONE", none_in_rules));
            model(&files(&nodes.replace("NONE", none_in_scripts), &rules))
        };
        let expected = verdicts(&with("{ min = 0, max = 5 }", "0", "0"), Engine::Explicit);
        let entities = with("'entity'", "'none'", "none");
        for engine in [Engine::Explicit, Engine::Symbolic] {
            assert_eq!(verdicts(&entities, engine), expected, "seed {seed}\n{nodes}\n{rules}");
        }
        tally[0] += expected.iter().filter(|&&verdict| verdict == Verdict::False).count();
        tally[1] += expected.iter().filter(|&&verdict| verdict == Verdict::True).count();
    }
    assert!(tally[0] > 25 && tally[1] > 25, "{tally:?}");
}

#[test]
fn rules_speak_of_positions_texts_definitions_and_two_floats() {
    let nodes = r#"<ReactiveSequence><ScriptCondition code="seen &amp;&amp; name != 'bob'"/>
        <Script code="goal := seen"/><Go goal="{goal}"/></ReactiveSequence>"#;
    let rules = r#"facts = { seen = "vec3", name = { type = "text", length = 8 } }
        definitions = { goes = "ticked(Go)", is_lost = "goal = none", lost = "goes & is_lost" }
        rule = [
            { never = "lost" },
            { never = "goes & goal != seen" },
            { never = 'goes & name = "bob"' },
            { never = 'goes & name = "al" & goal = "1;2.5;3"' },
            { never = "goal != seen & goal != none & seen != none" },
        ]"#;
    let floats = "facts = { near = 'float', far = 'float' }\nrule = [{ never = 'ticked(Go) & near > far' }]";
    use Verdict::{False, True};
    for engine in [Engine::Explicit, Engine::Symbolic] {
        assert_eq!(verdicts(&model(&files(nodes, rules)), engine), [True, True, True, False, False]);
        assert_eq!(verdicts(&model(&files("<Go/>", floats)), engine), [False]);
    }
}

#[test]
fn a_port_hands_on_a_position_and_the_game_can_unset_one() {
    let nodes = r#"<Sequence><Go goal="{home}"/><Find spot="{spot}"/><Go goal="{spot}"/><UnsetBlackboard key="spot"/></Sequence>"#;
    let rules = "facts = { home = 'vec3', boss = 'entity', name = { type = 'text', length = 8 } }";
    let tree = Tree::from_bytes(&model(&files(nodes, rules)).bake().unwrap()).unwrap();
    let [home, boss, name, spot] = ["home", "boss", "name", "spot"].map(|name| tree.key(name).unwrap());
    let mut agents = Agents::new(&tree, 1, 0);
    assert_eq!([home, boss, name].map(|key| agents.get(0, key)), [Value::Unset; 3]);
    agents.set(0, home, "1.5; 0; -2").unwrap();
    let mut goals = Vec::new();
    let mut leaves = |call: &mut Call<'_>| {
        goals.extend(call.input("goal").to_vec3());
        Status::of(call.id() == "Go" || call.output("spot", [7.0, 8.0, 9.0]).is_ok())
    };
    assert_eq!(agents.tick(0, &mut leaves), Ok(Status::Success));
    assert_eq!((goals, agents.get(0, spot)), (vec![[1.5, 0.0, -2.0], [7.0, 8.0, 9.0]], Value::Unset));

    assert_eq!(agents.set(0, home, [f32::NAN, 0.0, 0.0]), Err(Fault::OutOfRange(home)));
    assert_eq!(agents.set(0, boss, [0.0; 3]), Err(Fault::WrongType(boss)));
    assert_eq!(agents.set(0, name, "nine long"), Err(Fault::OutOfRange(name)));
    for (key, value) in [(boss, Value::Int(i64::MIN + 1)), (name, "8 bytes!".into()), (home, Value::Unset)] {
        agents.set(0, key, value).unwrap();
        assert_eq!(agents.get(0, key), value);
    }
}

#[test]
fn a_key_of_another_tree_is_never_another_entry() {
    let tree = |rules| Tree::from_bytes(&model(&files("<Go/>", rules)).bake().unwrap()).unwrap();
    let old = tree("[facts]\nhungry = 'bool'\nangry = 'bool'");
    let new = tree("[facts]\nhungry = 'bool'\nafraid = 'bool'\nangry = 'bool'");
    let mut agents = Agents::new(&new, 1, 0);
    assert_eq!(agents.set(0, old.key("angry").unwrap(), true), Err(Fault::NotFound));
    assert_eq!(agents.try_get(0, old.key("angry").unwrap()), Err(Fault::NotFound));
    assert_eq!(agents.set(0, old.key("hungry").unwrap(), true), Ok(()));
    let mut blackboard = agents.blackboard(0).unwrap();
    let stale = old.typed_key("hungry").unwrap();
    assert!(blackboard.set(&stale, false).unwrap_err().to_string().contains("another tree's"));
    assert_eq!(blackboard.get(&stale), Err(Fault::NotFound));
    assert_eq!(Vec::from_iter(new.keys().map(|(key, _)| agents.get(0, key))), [true, false, false].map(Value::Bool));
}

#[test]
fn what_cannot_be_done_with_an_opaque_value_is_refused() {
    let declared =
        "variables = { p = 'vec3', e = 'entity', n = 'float', s = 'text', t = { type = 'text', length = 8 } }";
    for (code, words) in [
        ("n := e + 1", "`e` is an entity, which a tree can only copy"),
        ("n := e", "`e` is an entity, which"),
        ("p := e", "`e` is an entity, but `p` is a vec3"),
        ("e := n", "only another or a literal"),
        ("t := 'none'", "write `''` for no value"),
        ("order = e", "changes but never creates"),
        ("p := '1;2'", "`1;2` is not a vec3"),
        ("t := s", "up to 63 bytes, but `t` is a text of up to 8"),
        ("t := 'far too long'", "is not a text of up to 8 bytes"),
        ("n := s > 'a'", "`s` is a text"),
    ] {
        let said = refusal(&format!(r#"<Script code="{code}"/>"#), declared);
        assert!(said.contains(words), "{said}");
    }
    for (rules, words) in [
        ("rule = [{ never = 'e' }]", "as in `e != none`"),
        ("rule = [{ never = 'e = p' }]", "it can be compared with another"),
        ("definitions = { spot = 'true' }", "`spot` is a definition"),
        ("definitions = { a = 'b', b = '!a' }", "defined by way of itself"),
    ] {
        let said = refusal(r#"<Find spot="{spot}"/>"#, &format!("{declared}\n{rules}"));
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_typed_key_stores_what_a_plain_one_does() {
    fn compare<T: EntryValue<'static> + Into<Value<'static>>>(agents: &mut Agents, name: &str, values: &[T]) {
        let typed = agents.tree().typed_key::<T>(name).unwrap();
        for &value in values {
            let mut plain = agents.clone();
            let stored = agents.blackboard(0).unwrap().set(&typed, value);
            assert_eq!(stored.is_ok(), plain.set(0, typed.key(), value).is_ok(), "{name}");
            assert_eq!(stored, plain.try_set(0, typed.key(), value), "{name}");
            assert_eq!(agents.snapshot(), plain.snapshot(), "{name}");
            let clamped = agents.blackboard(0).unwrap().set_clamped(&typed, value);
            assert_eq!(clamped, plain.set_clamped(0, typed.key(), value), "{name}");
            assert_eq!(agents.snapshot(), plain.snapshot(), "{name}");
        }
    }

    let rules = "facts = { a = 'bool', watched = 'bool', n = { min = -5, max = 9 }, x = { min = 0.5, max = 2.0 }, \
        wide = { min = -2000000000, max = 2000000000 }, e = 'entity', p = 'vec3' }";
    let baked = model(&files(r#"<WasEntryUpdated entry="watched"/>"#, rules)).bake().unwrap();
    let agents = &mut Agents::new(&Tree::from_bytes(&baked).unwrap(), 1, 0);
    compare(agents, "a", &[true, false, true]);
    compare(agents, "watched", &[true, false]);
    compare(agents, "n", &[-5, 9, 10, -6, i32::MIN, 0]);
    compare(agents, "wide", &[-2_000_000_000, i32::MAX, 7]);
    compare(agents, "x", &[0.5, 2.0, 2.1, f64::NAN]);
    compare(agents, "e", &[0, i64::MIN]);
    compare(agents, "p", &[[1.0, -0.0, 3.0], [f32::NAN; 3], [f32::INFINITY, f32::NEG_INFINITY, 0.0]]);
    assert!(agents.tree().typed_key::<bool>("n").is_err());
}

#[test]
fn an_unset_or_undeclared_entity_behaves_as_other_entries_do() {
    use Verdict::{False, True};
    let declared = "facts = { seen = 'entity', name = 'text', player = 'text' }\nvariables.target = 'entity'";
    let copies = r#"<SetBlackboard value="{seen}" output_key="target"/>"#;
    let compares = r#"<Sequence><ScriptCondition code="order == seen &amp;&amp; order"/><Go/></Sequence>"#;
    for (nodes, rules, expected) in [
        (copies, "rule = [{ never = 'failed(SetBlackboard)' }]", False),
        (copies, r#"rule = [{ never = 'name = "player" & "player" != name' }]"#, True),
        (compares, "leaves.Absent.on_success = 'order := seen'\nrule = [{ never = 'ticked(Go)' }]", False),
        (compares, "rule = [{ whenever = 'order = none', then = 'ticked(Sequence)', within = 0 }]", True),
    ] {
        let model = model(&files(nodes, &format!("{declared}\n{rules}")));
        for engine in [Engine::Explicit, Engine::Symbolic] {
            assert_eq!(verdicts(&model, engine), [expected], "{rules}");
        }
    }
}

#[test]
fn an_entity_that_was_cleared_stays_so_after_a_load() {
    let files = files(r#"<Script code="target := 'none'"/>"#, "variables.target = { type = 'entity', initial = '7' }");
    let tree = Tree::from_bytes(&model(&files).bake().unwrap()).unwrap();
    let target = tree.key("target").unwrap();
    let mut agents = Agents::new(&tree, 1, 0);
    assert_eq!(agents.get(0, target), Value::Int(7));
    assert_eq!(agents.tick(0, &mut |_: &mut Call<'_>| Status::Failure), Ok(Status::Success));
    assert!(agents.load(&agents.save(), &[]).unwrap().is_whole());
    assert_eq!(agents.get(0, target), Value::Unset);
}
