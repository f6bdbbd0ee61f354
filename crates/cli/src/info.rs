//! `foreknow info`

use std::path::PathBuf;

use clap::Args;
use foreknow_model::Model;

use crate::arguments::Others;
use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A model of any kind
    file: PathBuf,

    /// List who does what to whom among the NPCs of a machine's roster
    #[arg(long)]
    relations: bool,

    #[command(flatten)]
    others: Others,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let model = Model::read_with(&arguments.file, &arguments.others.companions())?;
    console.warn(model.warnings());
    let summary = model.summary(arguments.relations)?;
    console.result(&summary.data, |page| page.indented(&summary.text, 0));
    Ok(Status::Done)
}
