//! The formats that people write.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use foreknow_check::{Options, check};
use foreknow_evolve::outside::protocol;
use foreknow_evolve::{ArenaError, Evolution, Experiment, Measures, Study, Trial};
use foreknow_model::folder::kind_of_bytes;
use foreknow_model::tree::{Scenario, TreeFile};
use foreknow_model::{Error, LoadOptions, Model, Spec, VariableOrder};
use foreknow_source::{TextFile, fence, with_files};

const TREE: &str = include_str!("../../examples/guard.xml");
const RULES: &str = include_str!("../../examples/guard.rules.toml");
const SMV: &str = include_str!("../../examples/guard.smv");

/// Runs `work` as if the bytes were the file `name`, beside the guard's files. No real file outside `src` can be read.
fn lend(name: &str, bytes: &[u8], work: impl FnOnce() -> Result<(), Error>) {
    static FENCE: LazyLock<()> = LazyLock::new(|| fence(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap());
    LazyLock::force(&FENCE);
    let Some(text) = TextFile::new(bytes.to_vec()).text() else { return };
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
    Model::parse_with("guard.xml", TREE, &LoadOptions::new().rules(rules))
}

/// An SMV model, a FindMe model, a machine or a tree, by the extension of `name`.
pub fn model(name: &str, bytes: &[u8]) {
    lend(name, bytes, || {
        let model = Model::read(name)?;
        let _ = (model.to_smv(), model.behaviour().map(|behaviour| (behaviour.summary(false), behaviour.bake())));
        if let Ok(tree) = TreeFile::of(&model) {
            for version in [3, 4] {
                let (text, _) = tree.to_xml(Some(version), Path::new(name));
                assert!(!text.is_empty());
            }
        }
        briefly(&model, model.specs())
    });
}

/// The ocean's roster, as CSV or TOML.
pub fn roster(bytes: &[u8]) {
    let fish = include_str!("../../examples/ocean/fish.toml");
    lend("roster", bytes, || Model::parse_with("fish.toml", fish, &LoadOptions::new().roster("roster")).map(drop));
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
        let kind = usize::from(kind % 5);
        let text = String::from_utf8_lossy(bytes);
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

/// What a folder check takes the bytes for, under each extension.
pub fn file_kind(bytes: &[u8]) {
    for name in ["a.xml", "a.json", "a.toml", "a.rules.toml"] {
        let kind = kind_of_bytes(Path::new(name), bytes.to_vec());
        // What can be read as a model is never skipped as something else.
        if !kind.is_model() && name != "a.rules.toml" {
            lend(name, bytes, || {
                let model = Model::read(name)?;
                assert!(model.behaviour().is_some_and(|behaviour| behaviour.bake().is_err()), "{name} is {kind:?}");
                Ok(())
            });
        }
    }
}

/// A file in any encoding, of which the first three bytes pick some text to move.
pub fn resave(bytes: &[u8]) {
    let Some((&[start, length, target], bytes)) = bytes.split_first_chunk() else { return };
    let file = TextFile::new(bytes.to_vec());
    let Some(text) = file.text() else { return };
    // A save may be refused, but one that goes through keeps every byte that was not edited.
    if let Ok(unchanged) = file.edited("a", &text) {
        assert_eq!(unchanged.bytes(), bytes);
    }
    let mut characters = Vec::from_iter(text.chars());
    let start = usize::from(start).min(characters.len());
    let end = (start + usize::from(length)).min(characters.len());
    let moved = Vec::from_iter(characters.drain(start..end));
    let target = usize::from(target).min(characters.len());
    characters.splice(target..target, moved);
    let text = String::from_iter(characters);
    if let Ok(edited) = file.edited("a", &text) {
        assert_eq!(edited.text().as_deref(), Some(text.trim_start_matches('\u{feff}')));
    }
    let _ = file.edited_as_utf8("a.csv", &text);
}
