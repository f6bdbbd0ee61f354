//! `foreknow run`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use foreknow_check::json::{Json, played};
use foreknow_model::Model;
use foreknow_model::tree::{Compiled, Played, Scenario, TreeFile};
use foreknow_source::{FileSystem, printable};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::arguments::LoadFlags;
use crate::console::{Console, Failure, Status};
use crate::output::save_result;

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
    load_flags: LoadFlags,
}

/// As JSON, made one at a time, since there may be a million.
struct Ticks<'a> {
    compiled: &'a Compiled,
    ticks: &'a [Played],
}

impl Serialize for Ticks<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ticks.iter().map(|tick| played(self.compiled, tick)))
    }
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let model = Model::read_with(&arguments.file, &arguments.load_flags.load_options())?;
    console.warn(model.warnings());
    let compiled = TreeFile::of(&model)?.compiled()?;
    let scenario = Scenario::read(&FileSystem::disk(), &arguments.script)?;
    let (ticks, recording, diagnostics) = compiled.play(&scenario, arguments.record.is_some())?;
    if let Some(path) = &arguments.record {
        save_result(path, &recording)?;
    }
    console.warn(&diagnostics);
    let name = |node: usize| compiled.tree.node_name(node).unwrap_or_default();
    let status = |tick: &Played| tick.status.map_or("FAULT", |status| status.name());
    console.result(BTreeMap::from([("ticks", Ticks { compiled, ticks: &ticks })]), |page| {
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
