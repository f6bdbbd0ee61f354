//! An agent that shares nothing does in a scene just what it does alone.

use foreknow_check::{Options, Verdict, check};
use foreknow_model::Model;

use crate::generator::{Generator, model};
use crate::peer;

/// Two of the tree, after another that moves all their numbers. Each has the tree's own rules.
fn scene_of((tree, rules): &(String, String)) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let before = "<root BTCPP_format='4'><BehaviorTree ID='T'><Script code=\"mood := 'glad'\"/></BehaviorTree></root>";
    let pace = rules.lines().find(|line| line.starts_with("dt = ")).unwrap_or_default();
    let own_rules = rules[rules.find("[[rule]]").unwrap()..].replace("[[rule]]", "[[rule]]\neach = 'npc'");
    let agents = "agents.before.file = 'before.xml'\nagents.npc = { file = 't.xml', count = 2 }";
    let scene = format!("format = 1\n{pace}\n{agents}\n{own_rules}");
    for (name, text) in [("t.xml", &**tree), ("t.rules.toml", rules), ("before.xml", before), ("scene.toml", &scene)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Model::read(folder.path().join("scene.toml")).unwrap_or_else(|error| panic!("{tree}\n{rules}\n{error}"))
}

#[test]
fn a_rule_of_each_agent_has_the_verdict_that_it_has_of_the_tree_alone() {
    let mut tally = [0, 0];
    for seed in peer::seeds(120) {
        let files = Generator::new(seed, seed % 2 == 0).files(3 + seed as usize % 8);
        if files.1.contains("tickOnce") {
            continue;
        }
        let [alone, in_scene] = [model(&files), scene_of(&files)].map(|model| {
            let options = Options::new().automatic_warnings(false).budget(150_000);
            Vec::from_iter(check(&model, model.specs(), &options).unwrap().outcomes().iter().map(|it| it.verdict()))
        });
        assert_eq!(in_scene.len(), 2 * alone.len());
        for (position, verdict) in in_scene.into_iter().enumerate() {
            let both = [verdict, alone[position / 2]];
            if both.iter().all(|verdict| !matches!(verdict, Verdict::Unknown(_))) {
                assert_eq!(both[0], both[1], "seed {seed}, rule {}\n{}\n{}", position / 2, files.0, files.1);
                tally[usize::from(verdict == Verdict::True)] += 1;
            }
        }
    }
    assert!(tally[0] > 150 && tally[1] > 150, "{tally:?}");
}
