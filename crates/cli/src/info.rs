//! `foreknow info`

use std::path::PathBuf;

use clap::Args;
use foreknow_model::Model;
use foreknow_model::formats::baked::baked_summary;
use foreknow_source::FileSystem;

use crate::arguments::LoadFlags;
use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A model of any kind, a baked file, a snapshot or a recording
    file: PathBuf,

    /// List who does what to whom among the NPCs of a machine's roster
    #[arg(long)]
    relations: bool,

    #[command(flatten)]
    load_flags: LoadFlags,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let load_options = arguments.load_flags.load_options();
    // The flags are about a model's text. With one of them, reading a baked file as text says what it is.
    let is_plain = !arguments.relations && !arguments.load_flags.has_any();
    let baked = if is_plain { baked_summary(&FileSystem::disk(), &arguments.file)? } else { None };
    let summary = match baked {
        Some(summary) => summary,
        None => {
            let model = Model::read_with(&arguments.file, &load_options)?;
            console.warn(model.warnings());
            model.summary(arguments.relations)?
        }
    };
    console.result(&summary.data, |page| page.indented(&summary.text, 0));
    Ok(Status::Done)
}
