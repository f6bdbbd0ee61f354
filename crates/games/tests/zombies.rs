//! The fast paths of verified evolution beside their plain twins, on random zombie trees.

use std::path::Path;

use foreknow_check::{Options, RuleFilter, Verdict, check};
use foreknow_evolve::{Arena, Evolution, Experiment, Measures, Trial};
use foreknow_games::zombies::{Map, Zombies};
use foreknow_model::{LoadOptions, Model};

fn example(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/zombies").join(name).to_str().unwrap().to_owned()
}

/// Near kin of the hand-written trees, so that some keep the rules and some just fail to.
fn random_trees(count: usize) -> (Experiment, Vec<String>) {
    let starts = format!("start = {:?}", ["manual-1.xml", "manual-2.xml", "manual-3.xml"].map(example));
    let changes =
        [&starts, &format!("population = {count}"), "agents = 1000", "first_population.rounds = 1", "worlds = 1"];
    let experiment = Experiment::read(example("zombies.toml")).unwrap().set_all(&changes).unwrap();
    let mut evolution = Evolution::new(&experiment).unwrap();
    (experiment, evolution.ask().unwrap()[0].trees().iter().map(|tree| tree.xml().to_owned()).collect())
}

#[test]
fn the_sieve_agrees_with_check_whatever_counterexamples_it_knows() {
    let filter = RuleFilter::new(300_000);
    let rules = LoadOptions::new().rules(example("zombie.rules.toml"));
    let mut lawful = 0;
    for xml in random_trees(150).1 {
        let model = Model::parse_with("tree.xml", &*xml, &rules).unwrap();
        let is_kept = |spec| {
            let report = check(&model, std::slice::from_ref(spec), &Options::new()).unwrap();
            report.outcomes()[0].verdict() == Verdict::True
                && report.warnings().iter().all(|each| each.code() != "vacuous")
        };
        let kept = Vec::from_iter(model.specs().iter().map(is_kept));
        let count = kept.iter().filter(|&&kept| kept).count();
        lawful += usize::from(count == 4);
        assert_eq!(filter.kept(&model, count).as_ref(), Some(&kept), "{xml}");
        assert!(filter.kept(&model, 4).is_none_or(|again| again == kept), "{xml}");
    }
    assert!((20..130).contains(&lawful) && filter.tally().refuted > 20, "{lawful} {:?}", filter.tally());
}

#[test]
fn a_pruned_tree_plays_the_very_same_night() {
    let (experiment, trees) = random_trees(80);
    let folder = tempfile::tempdir().unwrap();
    let mut removed = 0;
    let [whole, pruned] = ["whole.xml", "pruned.xml"].map(|name| folder.path().join(name));
    for xml in trees {
        std::fs::write(&whole, &xml).unwrap();
        let still =
            ["first_population.rounds = 0", "population = 1", "agents = 1", "generations = 1", "final.pick = 'paper'"];
        let alone = experiment.set_all(&[&still[..], &[&format!("start = {whole:?}")]].concat()).unwrap();
        let result = Evolution::new(&alone).unwrap().finish(&|_: &Trial| Ok(vec![Measures::new()])).unwrap();
        std::fs::write(&pruned, result.best().unwrap().xml()).unwrap();
        removed += result.start().nodes() - result.best().unwrap().nodes();
        let game = Zombies::new().map(Map::Small).seconds(30);
        let night = |path| game.play(&Trial::of_one(1, experiment.candidate(path).unwrap(), 10)).unwrap();
        assert_eq!(night(&whole), night(&pruned), "{xml}");
    }
    assert!(removed > 100, "{removed}");
}
