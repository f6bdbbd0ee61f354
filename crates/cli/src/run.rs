//! `foreknow run`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use foreknow_check::json::{Json, played, played_machine};
use foreknow_model::Diagnostic;
use foreknow_model::actions::ActionFile;
use foreknow_model::machine::{MachineFile, wording};
use foreknow_model::tree::{Compiled, Played, Scenario};
use foreknow_model::{Model, Value};
use foreknow_source::{FileSystem, printable};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::arguments::LoadFlags;
use crate::console::{Console, Failure, Status};
use crate::output::save_result;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A behaviour tree or a machine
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
    if ActionFile::of(&model).is_some() {
        let error = Diagnostic::error("usage", "an action file is planned in, and not run").at(model.place());
        return Err(error.with_hint("use `foreknow plan`, or run a tree with a `<PursueGoal/>`".to_owned()).into());
    }
    match MachineFile::of(&model).filter(|machine| machine.trees.is_none()) {
        Some(machine) => run_machine(machine, arguments, console),
        None => run_tree(Compiled::of(&model)?, arguments, console),
    }
}

fn bracketed<'a>(changes: impl Iterator<Item = (&'a str, Option<&'a Value>)>) -> String {
    let changes = Vec::from_iter(changes.map(|(name, value)| format!("{name} = {}", json!(value.map(Json)))));
    if changes.is_empty() { String::new() } else { format!("  [{}]", changes.join(", ")) }
}

fn run_machine(machine: &MachineFile, arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let scenario = Scenario::read(&FileSystem::disk(), &arguments.script)?;
    let playback = machine.play(&scenario, arguments.record.is_some())?;
    if let Some(path) = &arguments.record {
        save_result(path, &playback.recording)?;
    }
    console.result(played_machine(&playback), |page| {
        for (number, step) in playback.steps.iter().enumerate() {
            let mut parts = if number == 0 {
                Vec::new()
            } else {
                scenario.events_at(number - 1).iter().map(|event| format!("on {event}")).collect()
            };
            parts.extend(wording::moves(&machine.program, &step.stages));
            parts.push(format!("in {}", step.states.join(" and ")));
            if !step.commands.is_empty() {
                parts.push(format!("does {}", step.commands.join(", ")));
            }
            let label = if number == 0 { "start".into() } else { format!("tick {number}") };
            let changes = bracketed(step.changes.iter().map(|(name, value)| (*name, Some(value))));
            writeln!(page.out, "{}", printable(&format!("{label:6}  {}{changes}", parts.join("; "))))?;
        }
        Ok(())
    });
    Ok(Status::Done)
}

fn run_tree(compiled: &Compiled, arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let scenario = Scenario::read(&FileSystem::disk(), &arguments.script)?;
    let (ticks, recording, diagnostics) = compiled.play(&scenario, arguments.record.is_some())?;
    if let Some(path) = &arguments.record {
        save_result(path, &recording)?;
    }
    console.warn(&diagnostics);
    let status = |tick: &Played| tick.status.map_or("FAULT", |status| status.name());
    console.result(BTreeMap::from([("ticks", Ticks { compiled, ticks: &ticks })]), |page| {
        for (number, tick) in (1..).zip(&ticks) {
            let calls = tick.calls.iter().filter(|&&(node, _)| !compiled.is_helper(node));
            let calls = calls.map(|&(node, status)| compiled.describe_call(node, status));
            let changes = bracketed(tick.changes.iter().map(|(name, value)| (&**name, value.as_ref())));
            let line = format!("tick {number}  {:7}  {}{changes}", status(tick), Vec::from_iter(calls).join(", "));
            writeln!(page.out, "{}", printable(line.trim_end()))?;
        }
        Ok(())
    });
    Ok(if ticks.last().is_some_and(|tick| tick.status.is_none()) { Status::Violated } else { Status::Done })
}
