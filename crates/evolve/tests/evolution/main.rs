//! Evolution in a small game whose best tree is known.

mod files;
mod operators;
mod rules;
mod runs;

use std::path::{Path, PathBuf};

use foreknow_evolve::{ArenaError, Evolution, EvolutionResult, Experiment, Measures, Trial};
use foreknow_runtime::tree::{Agents, Call, Status};

/// A miner earns gold by digging, unless a rock is falling, when only ducking saves it a bruise.
fn mine(trial: &Trial) -> Result<Vec<Measures>, ArenaError> {
    let miner = |(number, &tree): (usize, &usize)| {
        let tree = trial.trees()[tree].tree();
        let mut agent = Agents::new(tree, 1, trial.seed());
        let mut measures = Measures::new();
        for tick in 0..20 {
            let rock = (trial.seed() / 2 + number as u64 + tick) % 5 < 2;
            tree.key("rock").into_iter().try_for_each(|key| agent.set(0, key, rock))?;
            let mut action = "";
            agent.tick(0, &mut |call: &mut Call<'_>| {
                action = ["Dig", "Duck"].into_iter().find(|&id| id == call.id()).unwrap_or("");
                call.contract_status().unwrap_or(Status::Running)
            })?;
            measures.add("Gold", f64::from(action == "Dig"));
            measures.add("Bruises", f64::from(rock && action != "Duck"));
        }
        Ok(measures)
    };
    trial.agents().iter().enumerate().map(miner).collect()
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/evolution/fixtures").join(name)
}

fn miner(changes: &[&str]) -> Experiment {
    Experiment::read(fixture("miner.v1.toml")).unwrap().set_all(changes).unwrap()
}

fn evolve(experiment: &Experiment) -> EvolutionResult {
    Evolution::new(experiment).unwrap().finish(&mine).unwrap()
}

/// The main tree of a file, on one line.
fn body(xml: &str) -> String {
    let lines = xml.lines().map(str::trim).skip_while(|line| !line.starts_with("<BehaviorTree")).skip(1);
    lines.take_while(|line| *line != "</BehaviorTree>").collect()
}

/// A folder with a file `start.xml` whose main tree is `body`, and the setting that starts from it.
fn start(body: &str) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("start.xml");
    std::fs::write(&path, format!("<root BTCPP_format=\"4\"><BehaviorTree ID=\"Miner\">{body}</BehaviorTree></root>"))
        .unwrap();
    (folder, format!("start = '{}'", path.display()))
}
