//! The formats that people write.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use foreknow_check::{Options, check};
use foreknow_evolve::outside::protocol;
use foreknow_evolve::{ArenaError, Evolution, Experiment, Measures, Study, Trial};
use foreknow_model::ir::{Scenario, TreeFile, decode, fence, with_files};
use foreknow_model::{Companions, Error, Model, Spec, VariableOrder};

const TREE: &str = include_str!("../../examples/guard.xml");
const RULES: &str = include_str!("../../examples/guard.rules.toml");
const SMV: &str = include_str!("../../examples/guard.smv");

/// Runs `work` as if the bytes were the file `name`, beside the guard's files. No real file outside `src` can be read.
fn lend(name: &str, bytes: &[u8], work: impl FnOnce() -> Result<(), Error>) {
    static FENCE: LazyLock<()> = LazyLock::new(|| fence(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap());
    LazyLock::force(&FENCE);
    let Some((text, _)) = decode(bytes.to_vec()) else { return };
    let miner = include_str!("../../crates/evolve/tests/evolution/fixtures/miner.rules.toml");
    let files = [(name, &*text), ("guard.rules.toml", RULES), ("miner.rules.toml", miner)];
    if let Err(error) = with_files(files.map(|(name, text)| (name.into(), text.into())).into(), work) {
        assert!(!error.to_string().is_empty());
    }
}

fn briefly(model: &Model, specs: &[Spec]) -> Result<(), Error> {
    let report = check(model, specs, &Options::new().jobs(1).memory(64).timeout(Duration::from_millis(20)))?;
    assert_eq!(report.outcomes().len(), specs.len());
    model.warnings().iter().chain(report.warnings()).for_each(|warning| assert!(!warning.to_string().is_empty()));
    Ok(())
}

fn guard(rules: &str) -> Result<Model, Error> {
    Model::parse_with("guard.xml", TREE, &Companions::new().rules(rules))
}

/// An SMV model, a FindMe model, a machine or a tree, by the extension of `name`.
pub fn model(name: &str, bytes: &[u8]) {
    lend(name, bytes, || {
        let model = Model::read(name)?;
        let _ = (model.to_smv(), model.behaviour().map(|behaviour| (behaviour.summary(false), behaviour.bake())));
        briefly(&model, model.specs())
    });
}

/// The ocean's roster, as CSV or TOML.
pub fn roster(bytes: &[u8]) {
    let fish = include_str!("../../examples/ocean/fish.toml");
    lend("roster", bytes, || Model::parse_with("fish.toml", fish, &Companions::new().roster("roster")).map(drop));
}

/// The guard's rules.
pub fn rules(bytes: &[u8]) {
    lend("a.toml", bytes, || guard("a.toml").and_then(|model| briefly(&model, model.specs())));
}

/// A formula over each kind of model, and a variable order.
pub fn formula(bytes: &[u8]) {
    let others = [
        ("a.smv", SMV),
        ("a.json", include_str!("../../examples/vault.json")),
        ("a.toml", include_str!("../../examples/sentry.toml")),
    ];
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    lend("a.ord", bytes, || {
        let (kind, text) = (usize::from(kind % 5), String::from_utf8_lossy(bytes));
        if kind == 4 {
            return check(&Model::parse("a.smv", SMV)?, &[], &Options::new().order(VariableOrder::read("a.ord")?))
                .map(drop);
        }
        let mut model =
            others.get(kind).map_or_else(|| guard("guard.rules.toml"), |(name, text)| Model::parse(name, *text))?;
        let spec = model.parse_spec("formula", &text)?;
        let _ = model.start_from("start", &text);
        briefly(&model, &[spec])
    });
}

/// What `foreknow run` plays.
pub fn script(bytes: &[u8]) {
    lend("a.json", bytes, || {
        let mut scenario = Scenario::read(Path::new("a.json"))?;
        scenario.ticks = scenario.ticks.min(50);
        TreeFile::of(&guard("guard.rules.toml")?)?.compiled()?.play(&scenario, false).map(drop)
    });
}

/// An experiment, and a study.
pub fn experiment(bytes: &[u8]) {
    lend("a.toml", bytes, || Study::read(Path::new("a.toml"), &[]).map(drop));
    lend("a.toml", bytes, || Evolution::new(&Experiment::read("a.toml")?).map(drop));
}

/// A checkpoint, which is then played on for a while.
pub fn checkpoint(bytes: &[u8]) {
    let miner = include_str!("../../crates/evolve/tests/evolution/fixtures/miner.v1.toml");
    let mine = |trial: &Trial| -> Result<Vec<Measures>, ArenaError> {
        Ok(trial.agents().iter().map(|&tree| Measures::from_iter([("Gold", tree as f64)])).collect())
    };
    lend("checkpoint.json", bytes, || {
        let mut run = Evolution::resume(&Experiment::parse("miner.toml", miner)?, &String::from_utf8_lossy(bytes))?;
        (0..2).try_for_each(|_| run.step(&mine).map(drop))
    });
}

/// A line from a game, or from a coordinator.
pub fn protocol(bytes: &[u8]) {
    if let Some(message) = protocol::message(&String::from_utf8_lossy(bytes)) {
        let trials = Vec::from_iter(protocol::read_trial(&message));
        let _ = (protocol::read_measures(&message["agents"], 1), protocol::read_results(&message["results"], &trials));
    }
}
