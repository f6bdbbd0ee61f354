//! `foreknow init`

use std::path::PathBuf;

use clap::Args;
use foreknow_check::conversion::draft_rules;
use foreknow_model::{Diagnostic, Model};
use foreknow_source::{FileSystem, printable};

use crate::arguments::LoadFlags;
use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A behaviour tree that has no rules file yet
    #[arg(value_name = "TREE")]
    file: PathBuf,

    #[command(flatten)]
    load_flags: LoadFlags,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let disk = FileSystem::disk();
    let path = arguments.file.with_extension("rules.toml");
    let name = path.to_string_lossy();
    if disk.exists(&path) {
        let error = Diagnostic::error("file-exists", format!("`{name}` is there already, so nothing was written"));
        return Err(error.in_file(&name).into());
    }
    let options = arguments.load_flags.load_options();
    let model = Model::read_with(&arguments.file, &options)?;
    let loads = |draft: &str| {
        let options = options.clone().file_system(&FileSystem::disk().with_text(&path, draft));
        Model::read_with(&arguments.file, &options).and_then(|model| draft_rules(&model, false)).is_ok()
    };
    // A type that the tree suggests for an entry can be at odds with one of its ports.
    let mut draft = draft_rules(&model, true)?;
    if !loads(&draft) {
        draft = draft_rules(&model, false)?;
    }
    disk.save(&path, draft.as_bytes())?;
    console.result(serde_json::json!({ "files": [name] }), |page| {
        writeln!(page.out, "wrote {}\nnext: fill in its comments, and check the tree", printable(&name))
    });
    Ok(Status::Done)
}
