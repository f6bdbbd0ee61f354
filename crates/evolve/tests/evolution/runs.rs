//! Checkpoints, folders, repeats, grids and populations.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use foreknow_evolve::{Run, Stage};

use crate::*;

fn files(folder: &Path) -> [String; 4] {
    ["best.xml", "generations.csv", "report.html", "checkpoint.json"]
        .map(|name| std::fs::read_to_string(folder.join(name)).unwrap())
}

#[test]
fn a_run_that_is_resumed_after_every_round_ends_in_the_same_state() {
    let experiment = miner(&["verify = true", "restart_every = 10"]);
    let mut whole = Evolution::new(&experiment).unwrap();
    let mut broken = Evolution::new(&experiment).unwrap();
    whole.finish(&mine).unwrap();
    while broken.step(&mine).unwrap() {
        broken = Evolution::resume(&experiment, &broken.checkpoint()).unwrap();
    }
    assert_eq!((broken.checkpoint(), broken.progress().stage), (whole.checkpoint(), Stage::Done));
}

#[test]
fn a_restart_breeds_new_trees_from_the_start_and_the_earlier_best_still_race() {
    let (_folder, start) = start("<Duck/>");
    let settings = [&*start, "restart_every = 25", "generations = 26", "final.polish = 0", "final.prune = false"];
    let mut evolution = Evolution::new(&miner(&[&settings[..], &["first_population.rounds = 0"]].concat())).unwrap();
    let trees = |evolution: &mut Evolution, generation: usize| {
        while evolution.progress().generation < generation {
            evolution.step(&mine).unwrap();
        }
        Vec::from_iter(evolution.ask().unwrap()[0].trees().iter().map(|tree| body(tree.xml())))
    };
    assert!(trees(&mut evolution, 24).iter().any(|tree| tree.contains("<Dig/>")));
    assert!(trees(&mut evolution, 25).iter().all(|tree| tree == "<Duck/>"));
    assert!(body(evolution.finish(&mine).unwrap().best().unwrap().xml()).contains("<Dig/>"));

    let mut evolution = Evolution::new(&miner(&settings)).unwrap();
    assert_ne!(trees(&mut evolution, 0), trees(&mut evolution, 25));
}

#[test]
fn a_checkpoint_of_format_1_goes_on() {
    let mut evolution = Evolution::resume(&miner(&[]), include_str!("fixtures/checkpoint.v1.json")).unwrap();
    assert_eq!((evolution.progress().generation, evolution.progress().stage), (25, Stage::Racing));
    assert_eq!(body(evolution.finish(&mine).unwrap().best().unwrap().xml()), "<Dig/>");
}

#[test]
fn stops_failures_more_generations_and_threads_leave_the_same_files() {
    let folder = tempfile::tempdir().unwrap();
    let [straight, bumpy] = ["straight", "bumpy"].map(|name| folder.path().join(name));
    Run::new(&miner(&[]), &straight).jobs(1).play(&mine).unwrap();

    let stop = |progress: &foreknow_evolve::Progress| {
        if progress.generation == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(Run::new(&miner(&["generations = 9"]), &bumpy).on_progress(stop).play(&mine).unwrap().is_none());
    let played = AtomicUsize::new(0);
    let flaky =
        |trial: &Trial| if played.fetch_add(1, Ordering::Relaxed) < 4 { mine(trial) } else { Err("crash".into()) };
    assert!(
        Run::new(&miner(&["generations = 9"]), &bumpy)
            .resume(true)
            .play(&flaky)
            .unwrap_err()
            .to_string()
            .contains("crash")
    );
    assert!(std::fs::read_to_string(bumpy.join("checkpoint.json")).unwrap().contains("\"generation\":7"));
    Run::new(&miner(&["generations = 9"]), &bumpy).resume(true).jobs(2).play(&mine).unwrap();
    Run::new(&miner(&[]), &bumpy).resume(true).jobs(3).play(&mine).unwrap();
    assert_eq!(files(&bumpy), files(&straight));
}

#[test]
fn a_run_never_overwrites_another() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |changes: &[&str], resume| {
        Run::new(&miner(changes), folder.path()).resume(resume).play(&mine).unwrap_err().to_string()
    };
    let meanwhile = |_: &foreknow_evolve::Progress| {
        assert!(refusal(&[], true).contains("still going"));
        ControlFlow::Continue(())
    };
    Run::new(&miner(&[]), folder.path()).on_progress(meanwhile).play(&mine).unwrap();
    let before = files(folder.path());
    assert!(refusal(&[], false).contains("holds a run already"));
    assert!(refusal(&["seed = 1"], true).contains("seed 0"));
    assert!(refusal(&["fitness.weights.Gold = 2"], true).contains("`fitness.weights.Gold`"));
    assert!(refusal(&["generations = 2"], true).contains("25 generations already"));
    assert_eq!(files(folder.path()), before);
    std::fs::write(folder.path().join("checkpoint.json"), &before[3][..100]).unwrap();
    assert!(refusal(&[], true).contains("damaged"));
    std::fs::remove_file(folder.path().join("checkpoint.json")).unwrap();
    assert!(refusal(&[], true).contains("not empty"));
}

#[test]
fn a_grid_with_repeats_delivers_its_best_run() {
    let folder = tempfile::tempdir().unwrap();
    let grid = ["grid.max_nodes = [1, 12]", "grid.library.tasks = ['Nap', 'Dig']", "repeats = 2", "generations = 5"];
    let result = Run::new(&miner(&grid), folder.path()).play(&mine).unwrap().unwrap();
    let table = std::fs::read_to_string(folder.path().join("runs.csv")).unwrap();
    assert!(
        table.starts_with("run,seed,max_nodes,library.tasks,mean,ci95,nodes\nrun-1,0,1,Nap,-4.1,0,1\nrun-2,1,1,Nap,"),
        "{table}"
    );
    assert_eq!((table.lines().count(), &*body(result.best().unwrap().xml())), (9, "<Dig/>"));
    assert!(folder.path().join("run-8/report.html").exists() && folder.path().join("best.xml").exists());
}

#[test]
fn populations_share_worlds_and_each_has_its_own_fitness() {
    let populations = "[populations]\ndiggers.agents = 3\nduckers = { population = 10, fitness.weights.Gold = -1 }";
    for play in ["shared", "teams"] {
        let both = |trial: &Trial| {
            let diggers = trial.agents().iter().filter(|&&tree| trial.trees()[tree].population() == "diggers");
            assert_eq!((diggers.count(), trial.agents().len()), (3, 13));
            mine(trial)
        };
        let experiment = miner(&[populations, "migrate_every = 5", &format!("play = '{play}'")]);
        let result = Evolution::new(&experiment).unwrap().finish(&both).unwrap();
        let folder = tempfile::tempdir().unwrap();
        result.save(folder.path()).unwrap();
        let trees = ["best", "best-diggers", "best-duckers"]
            .map(|name| body(&std::fs::read_to_string(folder.path().join(name).with_extension("xml")).unwrap()));
        assert_eq!(trees, ["<Dig/>", "<Dig/>", "<Duck/>"]);
    }
}

#[test]
fn a_rule_in_the_file_or_in_code_replaces_the_weighted_sum() {
    let written = miner(&["fitness.rule = 'Gold > 0 ? -100 : max(weighted, -50) / 2'"]);
    let coded = miner(&[]).fitness(|agent| -agent.get("Bruises") - agent.get("ChromosomeSize"));
    for (experiment, mean) in [(written, -0.05), (coded, -1.0)] {
        let result = evolve(&experiment);
        assert_eq!(body(result.best().unwrap().xml()), "<Duck/>");
        assert!((result.best().unwrap().score().mean() - mean).abs() < 1e-9);
    }
}

#[test]
fn evolution_plays_even_seeds_and_scores_come_from_odd_ones() {
    let mut evolution = Evolution::new(&miner(&[])).unwrap();
    while let trials @ [_, ..] = &evolution.ask().unwrap().to_vec()[..] {
        assert!(trials.iter().all(|trial| trial.seed() % 2 == u64::from(evolution.progress().stage == Stage::Scoring)));
        assert!(evolution.tell(Vec::new()).is_err() && evolution.result().is_err());
        evolution.tell(trials.iter().map(|trial| mine(trial).unwrap()).collect()).unwrap();
    }
    assert!(evolution.result().unwrap().best().is_some());
}
