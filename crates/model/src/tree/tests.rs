//! A tree of a format that is not XML, built straight from the syntax tree.

use foreknow_runtime::tree::{Agents, Call as LeafCall, Status};
use foreknow_source::{FileSystem, Place, Source};

use super::syntax::{Blackboard, Call, Definition, Document, Mapping, Node, NodeType, Port, Sharing};
use super::{TreeFile, outline_text};
use crate::{LoadOptions, Model};

const TEXT: &str =
    "guard\n  ReactiveFallback\n    Guard sees_enemy\n      fight enemy\n    Patrol\nfight\n  Attack victim\n";
const RULES: &str = r#"
    format = 1
    facts = { sees_enemy = "bool", enemy = ["orc", "elf"] }
    rule = [{ never = "running(Attack) & running(Patrol)" }]
"#;

/// The trees that [`TEXT`] describes. The guard calls the tree `callee`.
fn load(callee: &str) -> Model {
    let source = Source::new("guard.outline", TEXT.into()).unwrap();
    let at = |word: &str| {
        let start = TEXT.find(word).unwrap();
        Place::within(&source, start..start + word.len())
    };
    let builtin =
        |id: &str, ports, children| Node { ports, children, ..Node::new(id, NodeType::builtin(id).unwrap(), at(id)) };
    let leaf = |id: &str, ports| Node { ports, ..Node::new(id, NodeType::Leaf, at(id)) };

    let mappings = vec![Mapping { port: Port::of_entry("victim", "enemy", at("fight enemy")), constant: None }];
    let call = Call { place: at("fight"), blackboard: Ok(Blackboard::Own { sharing: Sharing::Nothing, mappings }) };
    let fight = Node::new(callee, NodeType::Subtree(Box::new(call)), at("fight"));
    let guard = builtin("Guard", vec![Port::literal("if", "sees_enemy", at("sees_enemy"))], vec![fight]);
    let root = builtin("ReactiveFallback", Vec::new(), vec![guard, leaf("Patrol", Vec::new())]);
    let attack = leaf("Attack", vec![Port::of_entry("target", "victim", at("victim"))]);
    let trees = vec![Definition::new("guard", root, at("guard")), Definition::new("fight", attack, at("fight\n"))];

    let files = FileSystem::in_memory().with_text("guard.rules.toml", RULES);
    Model::from_tree(Document::new(trees, at("guard")), &LoadOptions::new().file_system(&files)).unwrap()
}

#[test]
fn a_tree_without_xml_takes_the_rules_beside_it_and_is_ticked_and_drawn() {
    let model = load("fight");
    assert_eq!(model.specs().len(), 1);
    let file = TreeFile::of(&model).unwrap();
    let tree = &file.compiled().unwrap().tree;
    let mut agents = Agents::new(tree, 1, 0);
    agents.set(0, tree.key("enemy").unwrap(), "elf").unwrap();
    let mut calls = Vec::new();
    for sees_enemy in [false, true] {
        agents.set(0, tree.key("sees_enemy").unwrap(), sees_enemy).unwrap();
        let mut leaves = |call: &mut LeafCall<'_>| {
            calls.push((call.id().to_owned(), call.input("target").as_str().map(str::to_owned)));
            Status::Running
        };
        assert_eq!(agents.tick(0, &mut leaves), Ok(Status::Running));
    }
    assert_eq!(calls, [("Patrol".into(), None), ("Attack".into(), Some("elf".into()))]);
    let outline = "guard\n└─ ReactiveFallback\n   ├─ Guard\n   │  └─ SubTree fight\n   └─ Patrol\n\nfight\n└─ Attack\n";
    assert_eq!(outline_text(&file.rows()), outline);
}

#[test]
fn an_error_in_such_a_tree_points_into_its_own_file() {
    let error = load("flee").bake().unwrap_err();
    let first = &error.diagnostics()[0];
    assert_eq!((first.code(), first.file(), first.position()), ("missing-tree", Some("guard.outline"), Some((4, 7))));
}
