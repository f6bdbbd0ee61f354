//! Each operator alone, as the first generation shows it.

use std::collections::BTreeSet;

use crate::*;

const TREE: &str = r#"<Fallback><Timeout ticks="50"><Dig/></Timeout><Service ticks="50"><Blink/><Sequence><Nap/><Wait ticks="50"/></Sequence></Service></Fallback>"#;
const LIBRARY: &str = r#"[library]
    tasks = "Duck"
    decorators = "Inverter"
    services = '<Service ticks="1"><Nap/></Service>'
    composites = "ReactiveSequence"
    keys = { ore = "place", door = "place", boss = "person" }
    template = [
        { task = "Wait", ticks = { min = 1, max = 1000 } },
        { decorator = "Timeout", ticks = { min = 1, max = 1000 } },
        { service = '<Service ticks=""><Blink/></Service>', ticks = { min = 1, max = 1000 } },
    ]"#;

/// The distinct trees that one round of these changes makes of `tree`.
fn offspring(tree: &str, changes: &[&str]) -> BTreeSet<String> {
    let (_folder, start) = start(tree);
    let calm = ["mutation = { others = 0, always = false }", "crossover = { nodes = 0, depths = 0 }"];
    let setting = [&start, LIBRARY, "population = 400", "first_population.rounds = 1", "max_nodes = 50"];
    let mut evolution = Evolution::new(&miner(&[&setting[..], &calm, changes].concat())).unwrap();
    evolution.ask().unwrap()[0].trees().iter().map(|tree| body(tree.xml())).collect()
}

#[test]
fn each_mutator_makes_the_change_that_its_name_says() {
    let cases = [
        ("add_task.fixed", "<Fallback>", "<Fallback><Duck/>"),
        ("remove_task", r#"<Timeout ticks="50"><Dig/></Timeout>"#, ""),
        ("replace_task.fixed", "<Dig/>", "<Duck/>"),
        ("add_decorator.fixed", "<Dig/>", "<Inverter><Dig/></Inverter>"),
        ("remove_decorator", r#"<Timeout ticks="50"><Dig/></Timeout>"#, "<Dig/>"),
        ("replace_decorator.fixed", r#"<Timeout ticks="50"><Dig/></Timeout>"#, "<Inverter><Dig/></Inverter>"),
        ("add_service.fixed", "<Dig/>", r#"<Service ticks="1"><Nap/><Dig/></Service>"#),
        ("remove_service", r#"<Service ticks="50"><Blink/>|</Service>"#, ""),
        ("replace_service.fixed", r#"ticks="50"><Blink/>"#, r#"ticks="1"><Nap/>"#),
        ("add_composite", "<Dig/>", "<ReactiveSequence><Dig/></ReactiveSequence>"),
        ("replace_composite", "Fallback", "ReactiveSequence"),
        ("remove_branch", r#"<Timeout ticks="50"><Dig/></Timeout>"#, ""),
        ("move_branch", r#"<Nap/><Wait ticks="50"/>"#, r#"<Wait ticks="50"/><Nap/>"#),
    ];
    for (mutator, old, new) in cases {
        let expected = old.split('|').fold(TREE.to_owned(), |tree, old| tree.replace(old, new));
        assert!(offspring(TREE, &[&format!("mutation.{mutator} = 1")]).contains(&expected), "{mutator}");
    }
    let nested = "<Fallback><Dig/><Fallback><Nap/><Duck/></Fallback></Fallback>";
    assert!(offspring(nested, &["mutation.remove_composite = 1"]).contains("<Fallback><Dig/><Nap/><Duck/></Fallback>"));
    assert!(offspring(TREE, &["mutation.add_branch.fixed = 1"]).iter().any(|tree| tree.contains("<Inverter><Duck/>")));
    assert_eq!(offspring(TREE, &[]), BTreeSet::from([TREE.to_owned()]));
}

#[test]
fn a_mutator_draws_only_from_its_source() {
    let ducks = |source| offspring("<Dig/>", &[&format!("mutation.replace_task.{source} = 1")]);
    assert_eq!(ducks("fixed").len(), 1);
    assert!(ducks("template").iter().all(|tree| tree.starts_with("<Wait")));
    assert!(ducks("either").contains("<Duck/>") && ducks("either").len() > 50);
}

#[test]
fn a_number_moves_by_a_tenth_of_its_range_or_of_its_value() {
    for (role, before) in
        [("task", "<Wait ticks=\""), ("decorator", "<Timeout ticks=\""), ("service", "<Service ticks=\"")]
    {
        let greatest = |step_of| {
            let trees = offspring(TREE, &[&format!("mutation = {{ perturb_{role} = 1, step_of = '{step_of}' }}")]);
            let ticks = trees
                .iter()
                .map(|tree| tree.split_once(before).unwrap().1.split('"').next().unwrap().parse::<u32>().unwrap());
            ticks.inspect(|ticks| assert!(*ticks >= 1)).max().unwrap()
        };
        assert!((60..75).contains(&greatest("value")) && (250..500).contains(&greatest("range")), "{role}");
    }
}

#[test]
fn properties_of_every_kind_stay_within_their_bounds() {
    let template = r#"library.template = { task = "Go", n = { min = -1, max = 1 }, x = { min = 0.5, max = 0.6 }, fast = "bool", to = { key = "place" }, gait = ["a", "b"] }"#;
    let trees = offspring("<Dig/>", &[template, "mutation = { replace_task.template = 1, perturb_task = 1 }"]);
    let values = |port: &str| -> BTreeSet<_> {
        trees.iter().map(|tree| tree.split_once(&format!(" {port}=\"")).unwrap().1.split('"').next().unwrap()).collect()
    };
    let listed = ["n", "fast", "to", "gait"].map(|port| Vec::from_iter(values(port)).join(" "));
    assert_eq!(listed, ["-1 0 1", "false true", "{door} {ore}", "a b"]);
    assert!(values("x").len() > 50 && values("x").iter().all(|x| (0.5..=0.6).contains(&x.parse().unwrap())));
}

#[test]
fn crossover_of_either_kind_moves_subtrees() {
    for kind in ["nodes", "depths"] {
        let trees = offspring("<Sequence><Dig/><Nap/></Sequence>", &[&format!("crossover.{kind} = 1")]);
        assert!(
            trees.contains("<Sequence><Dig/><Sequence><Dig/><Nap/></Sequence></Sequence>") && trees.contains("<Nap/>")
        );
    }
}

#[test]
fn a_locked_subtree_is_in_every_tree_once_and_unchanged() {
    let locked = r#"<Sequence name="mine"><Nap/><Wait ticks="50"/></Sequence>"#;
    let storm = ["locked = 'mine'", "mutation.others = 0.4", "crossover.nodes = 0.5", "first_population.rounds = 8"];
    let trees = offspring(&format!("<Fallback><Dig/><Inverter>{locked}</Inverter></Fallback>"), &storm);
    assert!(trees.len() > 300 && trees.iter().all(|tree| tree.matches("name=").count() == 1 && tree.contains(locked)));
}

#[test]
fn empty_and_partial_trees_grow() {
    let grown = |tree| offspring(tree, &["mutation.add_task.fixed = 1"]);
    assert!(grown("").contains("<ReactiveSequence><Duck/></ReactiveSequence>"));
    assert!(
        grown("<Fallback><Sequence/><Dig/></Fallback>")
            .contains("<Fallback><Sequence><Duck/></Sequence><Dig/></Fallback>")
    );
}
