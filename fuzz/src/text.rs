//! The formats that people write.

use std::path::Path;
use std::time::Duration;

use foreknow_check::{Options, check};
use foreknow_evolve::outside::protocol;
use foreknow_evolve::{ArenaError, Evolution, Experiment, Measures, Study, Trial};
use foreknow_model::formats::{Output, btcpp, kind_of};
use foreknow_model::machine::MachineFile;
use foreknow_model::tree::{Scenario, TreeFile};
use foreknow_model::{Error, LoadOptions, Model, Spec, VariableOrder};
use foreknow_source::{FileSystem, TextFile};

const TREE: &str = include_str!("../../examples/guard.xml");
const RULES: &str = include_str!("../../examples/guard.rules.toml");
const SMV: &str = include_str!("../../examples/guard.smv");

/// Runs `work` as if the bytes were the file `name`, beside the guard's files. No real file can be read.
fn with_file(name: &str, bytes: &[u8], work: impl FnOnce(&FileSystem) -> Result<(), Error>) {
    let Some(text) = TextFile::new(bytes.to_vec()).text() else { return };
    let miner = include_str!("../../crates/evolve/tests/evolution/fixtures/miner.rules.toml");
    let files = FileSystem::in_memory().with_text("guard.rules.toml", RULES).with_text("miner.rules.toml", miner);
    let files = files.with_text("warden.xml", include_str!("../../examples/warden/warden.xml"));
    let files = files.with_text("raider.xml", include_str!("../../examples/ambush/raider.xml"));
    let files = files.with_text("raider.rules.toml", include_str!("../../examples/ambush/raider.rules.toml"));
    let files = files.with_text("traveller.toml", include_str!("../../examples/ambush/traveller.toml"));
    let files = files.with_text("soldier.toml", include_str!("../../examples/soldier/soldier.toml"));
    if let Err(error) = work(&files.with_text(name, text)) {
        assert!(!error.to_string().is_empty());
    }
}

fn briefly(model: &Model, specs: &[Spec]) -> Result<(), Error> {
    let report = check(model, specs, &Options::new().jobs(1).memory(64).timeout(Duration::from_millis(20)))?;
    assert_eq!(report.outcomes().len(), specs.len());
    for warning in model.warnings().iter().chain(report.warnings()) {
        assert!(!warning.to_string().is_empty());
    }
    Ok(())
}

fn options(files: &FileSystem) -> LoadOptions {
    LoadOptions::new().file_system(files)
}

fn guard(files: &FileSystem, rules: &str) -> Result<Model, Error> {
    Model::parse_with("guard.xml", TREE, &options(files).rules(rules))
}

/// An SMV model, a FindMe model, a machine, an action file, a scene or a tree, by the extension of `name`.
pub fn model(name: &str, bytes: &[u8]) {
    with_file(name, bytes, |files| {
        let model = Model::read_with(name, &options(files))?;
        let _ = (model.to_smv(), model.behaviour().map(|behaviour| (behaviour.summary(false), behaviour.bake())));
        if TreeFile::of(&model).is_ok() {
            for version in [3, 4] {
                let written = btcpp::write(&model, &Output { path: Path::new(name), version: Some(version) })?;
                assert!(!written.text.is_empty());
            }
        }
        briefly(&model, model.specs())
    });
}

/// The ocean's roster, as CSV or TOML.
pub fn roster(bytes: &[u8]) {
    let fish = include_str!("../../examples/ocean/fish.toml");
    with_file("roster", bytes, |files| {
        Model::parse_with("fish.toml", fish, &options(files).roster("roster")).map(drop)
    });
}

/// The guard's rules.
pub fn rules(bytes: &[u8]) {
    with_file("a.toml", bytes, |files| guard(files, "a.toml").and_then(|model| briefly(&model, model.specs())));
}

/// A formula over each kind of model, and a variable order.
pub fn formula(bytes: &[u8]) {
    let others = [
        ("a.smv", SMV),
        ("a.json", include_str!("../../examples/vault.json")),
        ("a.toml", include_str!("../../examples/sentry.toml")),
    ];
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    with_file("a.ord", bytes, |files| {
        let kind = usize::from(kind % 5);
        let text = String::from_utf8_lossy(bytes);
        if kind == 4 {
            return check(
                &Model::parse("a.smv", SMV)?,
                &[],
                &Options::new().order(VariableOrder::read_from(files, Path::new("a.ord"))?),
            )
            .map(drop);
        }
        let mut model = others
            .get(kind)
            .map_or_else(|| guard(files, "guard.rules.toml"), |(name, text)| Model::parse(name, *text))?;
        let spec = model.parse_spec("formula", &text)?;
        let _ = model.start_from("start", &text);
        briefly(&model, &[spec])
    });
}

/// What `foreknow run` plays.
pub fn script(bytes: &[u8]) {
    with_file("a.json", bytes, |files| {
        let mut scenario = Scenario::read(files, Path::new("a.json"))?;
        scenario.ticks = scenario.ticks.min(50);
        let lookout =
            Model::parse("a.toml", include_str!("../../crates/runtime/tests/runtime/fixtures/lookout.v1.toml"))?;
        drop(MachineFile::of(&lookout).map(|machine| machine.play(&scenario, false)));
        TreeFile::of(&guard(files, "guard.rules.toml")?)?.compiled()?.play(&scenario, false).map(drop)
    });
}

/// An experiment, and a study.
pub fn experiment(bytes: &[u8]) {
    with_file("a.toml", bytes, |files| Study::read(files, Path::new("a.toml"), &[]).map(drop));
    with_file("a.toml", bytes, |files| Evolution::new(&Experiment::read_from(files, Path::new("a.toml"))?).map(drop));
}

/// A checkpoint, which is then played on for a while.
pub fn checkpoint(bytes: &[u8]) {
    let miner = include_str!("../../crates/evolve/tests/evolution/fixtures/miner.v1.toml");
    let mine = |trial: &Trial| -> Result<Vec<Measures>, ArenaError> {
        Ok(trial.agents().iter().map(|&tree| Measures::from_iter([("Gold", tree as f64)])).collect())
    };
    with_file("checkpoint.json", bytes, |files| {
        let mut run = Evolution::resume(
            &Experiment::read_from(&files.clone().with_text("miner.toml", miner), Path::new("miner.toml"))?,
            &String::from_utf8_lossy(bytes),
        )?;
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
        let kind = kind_of(&FileSystem::in_memory().with_bytes(name, bytes.to_vec()), Path::new(name)).unwrap();
        // What can be read as a model is never skipped as something else.
        if !kind.is_model() && name != "a.rules.toml" {
            with_file(name, bytes, |files| {
                let model = Model::read_with(name, &options(files))?;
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
