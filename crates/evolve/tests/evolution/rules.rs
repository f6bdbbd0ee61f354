//! Verified evolution, and pruning.

use crate::*;

const VERIFY: &str = "verify = true";

fn rules(text: &str) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let own = std::fs::read_to_string(fixture("miner.rules.toml")).unwrap();
    let path = folder.path().join("more.toml");
    std::fs::write(&path, format!("{own}\n[[rule]]\n{text}")).unwrap();
    (folder, format!("rules = '{}'", path.display()))
}

#[test]
fn unconstrained_it_digs_through_the_rocks_and_under_rules_it_ducks() {
    for seed in 0..5 {
        let [free, bound] =
            ["verify = false", VERIFY].map(|verify| evolve(&miner(&[verify, &format!("seed = {seed}")])));
        let free = free.best().unwrap();
        let bound = bound.best().unwrap();
        assert_eq!((&*body(free.xml()), free.rule_results()[0].verdict()), ("<Dig/>", "broken"));
        assert!(bound.rule_results().iter().all(|rule_result| rule_result.is_kept()));
        assert!(
            (bound.score().mean() - 11.6).abs() < 0.11 && (free.score().mean() - 15.9).abs() < 1e-9,
            "{}",
            bound.xml()
        );
    }
}

#[test]
fn once_every_tree_keeps_the_rules_none_that_breaks_one_is_played() {
    let (_folder, start) = start(r#"<Fallback><Guard if="rock"><Duck/></Guard><Dig/></Fallback>"#);
    let watched = |trial: &Trial| {
        let results = mine(trial)?;
        assert!(results.iter().all(|agent| agent.get("Bruises") == 0.0));
        Ok(results)
    };
    let mut evolution = Evolution::new(&miner(&[VERIFY, &start])).unwrap();
    evolution.finish(&watched).unwrap();
    assert!(evolution.tally().refuted > 50);
}

#[test]
fn a_rule_that_cannot_be_kept_is_unknown_or_has_no_premise_leaves_no_winner() {
    let cases = [
        ("always = 'ticked(Nap) & ticked(Dig)'", "seed = 0", "broken"),
        ("whenever = 'ticked(Blink)'\nthen = 'ticked(Dig)'", "seed = 0", "vacuous"),
        ("ltl = 'G (ticked(Blink) -> F ticked(Dig))'", "seed = 0", "vacuous"),
        ("never = 'ticked(Blink)'", "verify_budget = 1", "kept"),
    ];
    for (rule, setting, verdict) in cases {
        let (_folder, rules) = rules(rule);
        let result = evolve(&miner(&[VERIFY, &rules, setting]));
        assert!(result.best().is_none(), "{rule}");
        assert_eq!(result.closest().next().unwrap().rule_results()[2].verdict(), verdict);
    }
}

#[test]
fn a_rule_that_needs_exact_timers_is_still_kept() {
    let (_folder, rules) = rules("whenever = 'started(Wait)'\nthen = 'ticked(Dig) | rock'\nwithin = 12");
    for (ticks, is_kept) in [(12, true), (13, false)] {
        let tree = format!(
            r#"<Fallback><Guard if="rock"><Duck/></Guard><Sequence><Wait ticks="{ticks}"/><Dig/></Sequence></Fallback>"#
        );
        let (_folder, start) = start(&tree);
        let still =
            ["mutation.others = 0", "crossover = { nodes = 0, depths = 0 }", "generations = 1", "final.polish = 0"];
        assert_eq!(evolve(&miner(&[&[VERIFY, &rules, &start], &still[..]].concat())).best().is_some(), is_kept);
    }
}

#[test]
fn pruning_takes_out_only_what_does_nothing() {
    let cases = [
        ("<Sequence><Dig/><Nap/></Sequence>", "<Dig/>"),
        (
            r#"<Fallback><Guard if="rock"><Guard if="rock"><Duck/></Guard></Guard><Guard if="!rock"><Dig/></Guard></Fallback>"#,
            r#"<Fallback><Guard if="rock"><Duck/></Guard><Dig/></Fallback>"#,
        ),
        (
            r#"<Sequence><ForceSuccess><Condition ID="Shelter"/></ForceSuccess><ForceSuccess><Blink/></ForceSuccess><Dig/></Sequence>"#,
            "<Sequence><Blink/><Dig/></Sequence>",
        ),
        (
            r#"<Sequence><Wait ticks="90000"/><Dig/><Nap/></Sequence>"#,
            r#"<Sequence><Wait ticks="90000"/><Dig/></Sequence>"#,
        ),
        (r#"<Timeout ticks="300"><Dig/></Timeout>"#, r#"<Timeout ticks="300"><Dig/></Timeout>"#),
        (r#"<Guard if="undeclared"><Dig/></Guard>"#, r#"<Guard if="undeclared"><Dig/></Guard>"#),
    ];
    for (tree, pruned) in cases {
        let (_folder, start) = start(tree);
        let still = [&start, "first_population.rounds = 0", "generations = 1", "final.pick = 'paper'"];
        let idle = |trial: &Trial| Ok(vec![Measures::new(); trial.agents().len()]);
        assert_eq!(body(Evolution::new(&miner(&still)).unwrap().finish(&idle).unwrap().best().unwrap().xml()), pruned);
    }
}

#[test]
fn a_rule_that_only_an_abstraction_meets_is_not_kept() {
    // `Blink` comes after 20 ticks, and its branch is cut off after 10.
    let race = r#"<Timeout ticks="10"><Sequence><Wait ticks="20"/><Blink/></Sequence></Timeout>"#;
    let (_start_folder, start) =
        start(&format!(r#"<Fallback name="all"><Guard if="rock"><Duck/></Guard>{race}<Dig/></Fallback>"#));
    let (_folder, rules) = rules("possible = 'ticked(Blink)'");
    let settings = [VERIFY, &rules, &start, "locked = ['all']", "generations = 1", "first_population.rounds = 0"];
    let mut evolution = Evolution::new(&miner(&settings)).unwrap();
    let result = evolution.finish(&mine).unwrap();
    assert_eq!((evolution.progress().rules_kept, result.best().is_none()), (2, true));
    assert_eq!(result.closest().next().unwrap().rule_results()[2].verdict(), "broken");
}

#[test]
fn a_checkpoint_that_counts_an_unproved_rule_as_kept_delivers_no_such_tree() {
    let (_folder, rules) = rules("possible = 'ticked(Blink)'");
    let experiment = miner(&[VERIFY, &rules, "generations = 3"]);
    let mut evolution = Evolution::new(&experiment).unwrap();
    evolution.finish(&mine).unwrap();
    let mut checkpoint: serde_json::Value = serde_json::from_str(&evolution.checkpoint()).unwrap();
    checkpoint["lineages"][0]["members"][0]["kept"] = 3.into();
    checkpoint["finals"]["contests"][0]["podium"] = [checkpoint["lineages"][0]["members"][0]["tree"].clone()].into();
    let mut resumed = Evolution::resume(&experiment, &checkpoint.to_string()).unwrap();
    assert!(resumed.finish(&mine).unwrap().best().is_none());
}

#[test]
fn a_rule_may_name_any_node_that_a_tree_could_have() {
    let (_start_folder, start) = start(r#"<Fallback><Guard if="rock"><Duck/></Guard><Nap name="Lunch"/></Fallback>"#);
    let (folder, rules) = rules("never = 'ticked(Whistle) | ticked(Lunch) | ticked(Wait)'");
    let result = evolve(&miner(&[VERIFY, &rules, &start, "library.tasks = ['Dig', 'Duck', 'Whistle']"]));
    let best = result.best().unwrap();
    assert!(best.rule_results().iter().all(|rule_result| rule_result.is_kept()) && !body(best.xml()).contains("Lunch"));
    // What is delivered can be checked on its own.
    result.save(folder.path()).unwrap();
    let model = foreknow_model::Model::read(folder.path().join("best.xml")).unwrap();
    let report = foreknow_check::check(&model, model.specs(), &foreknow_check::Options::new()).unwrap();
    assert_eq!(report.outcomes()[2].verdict(), foreknow_check::Verdict::True);
}
