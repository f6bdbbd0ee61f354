//! `foreknow run`

use std::path::PathBuf;

use clap::Args;
use foreknow_check::json::{Json, played};
use foreknow_model::Model;
use foreknow_model::ir::{Played, Scenario, TreeFile, printable, save};
use serde_json::{Value, json};

use crate::arguments::Others;
use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A behaviour tree
    file: PathBuf,

    /// What the leaves return and the game sets, such as {"ticks": 3, "leaves": {"Chase": "RRS"}}
    #[arg(long, value_name = "FILE.json")]
    script: PathBuf,

    /// Also write a recording, for `foreknow why`
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,

    #[command(flatten)]
    others: Others,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let model = Model::read_with(&arguments.file, &arguments.others.companions())?;
    console.warn(model.warnings());
    let compiled = TreeFile::of(&model)?.compiled()?;
    let (ticks, recording, diagnostics) =
        compiled.play(&Scenario::read(&arguments.script)?, arguments.record.is_some())?;
    arguments.record.iter().try_for_each(|path| save(path, &recording))?;
    console.warn(&diagnostics);
    let name = |node: usize| compiled.tree.node_name(node).unwrap_or_default();
    let status = |tick: &Played| tick.status.map_or("FAULT", |status| status.name());
    console.result(json!({ "ticks": Value::from_iter(ticks.iter().map(|tick| played(compiled, tick))) }), |page| {
        for (number, tick) in (1..).zip(&ticks) {
            let calls = tick.calls.iter().map(|&(node, status)| format!("{} {}", name(node), Played::verb(status)));
            let shown = |value: &Option<foreknow_model::Value>| json!(value.as_ref().map(Json));
            let changes = Vec::from_iter(tick.changes.iter().map(|(name, value)| format!("{name} = {}", shown(value))));
            let changes = if changes.is_empty() { String::new() } else { format!("  [{}]", changes.join(", ")) };
            let line = format!("tick {number}  {:7}  {}{changes}", status(tick), Vec::from_iter(calls).join(", "));
            writeln!(page.out, "{}", printable(line.trim_end()))?;
        }
        Ok(())
    });
    Ok(if ticks.last().is_some_and(|tick| tick.status.is_none()) { Status::Violated } else { Status::Done })
}
