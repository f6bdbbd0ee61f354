//! `foreknow why`

use std::path::PathBuf;

use clap::Args;
use foreknow_model::tree::{RecordingQuery, explain};
use foreknow_source::FileSystem;

use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A recording, from the runtime's recorder or from `run --record`
    file: PathBuf,

    /// Whose ticks to explain [default: the lowest that was recorded]
    #[arg(long, value_name = "N")]
    agent: Option<usize>,

    /// Explain this tick, counted from 1
    #[arg(long, value_name = "N", conflicts_with = "node")]
    tick: Option<u32>,

    /// Explain the ticks that started or halted this node or state [default: those that changed what runs]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,

    /// Explain at most this many, from the end
    #[arg(long, value_name = "N", default_value_t = 5)]
    last: usize,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let Arguments { agent, tick, last, .. } = *arguments;
    let summary = explain(
        &FileSystem::disk(),
        &arguments.file,
        &RecordingQuery { agent, tick, node: arguments.node.clone(), last },
    )?;
    console.result(&summary.data, |page| page.indented(&summary.text, 0));
    Ok(Status::Done)
}
