//! A tree file means what it means to BehaviorTree.CPP, version by version.

mod generator;
mod nodes;
mod recorded;

use std::path::Path;

use foreknow_model::tree::{Compiled, Played, Scenario, TreeFile};
use foreknow_model::{LoadOptions, Model};
use foreknow_source::FileSystem;

fn model(xml: &str, rules: &str) -> Model {
    let files = FileSystem::in_memory().with_text("rules.toml", format!("format = 1\n{rules}"));
    Model::parse_with("tree.xml", xml, &LoadOptions::new().file_system(&files).rules("rules.toml")).unwrap()
}

/// What `tell` makes of a run, or the first error that keeps it from starting.
fn play<T>(
    xml: &str,
    rules: &str,
    script: &serde_json::Value,
    tell: impl FnOnce(&Compiled, &[Played]) -> T,
) -> Result<T, String> {
    let model = model(xml, rules);
    let compiled = TreeFile::of(&model).unwrap().compiled().map_err(|error| error.to_string())?;
    let files = FileSystem::in_memory().with_text("script.json", script.to_string());
    let scenario = Scenario::read(&files, Path::new("script.json")).unwrap();
    let (ticks, ..) = compiled.play(&scenario, false).map_err(|error| error.to_string())?;
    Ok(tell(compiled, &ticks))
}
