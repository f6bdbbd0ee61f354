//! `foreknow new`

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use foreknow_games::samples::TEMPLATES;
use foreknow_source::{FileSystem, printable};

use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// What to start from
    #[arg(default_value = TEMPLATES[0].name)]
    #[arg(value_parser = PossibleValuesParser::new(TEMPLATES.iter().map(|each| PossibleValue::new(each.name).help(each.about))))]
    template: String,

    /// The folder to write in; it is made if need be [default: this one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let template = TEMPLATES.iter().find(|template| template.name == arguments.template).unwrap_or(&TEMPLATES[0]);
    let paths = template.write(&FileSystem::disk(), &arguments.folder.clone().unwrap_or_default())?;
    let names = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()));
    let [command, rest] = template.next;
    console.result(serde_json::json!({ "files": names }), |page| {
        names.iter().try_for_each(|name| writeln!(page.out, "wrote {}", printable(name)))?;
        let quote = if names[0].contains(' ') { "\"" } else { "" };
        writeln!(page.out, "next: foreknow {command} {quote}{}{quote}{rest}", printable(&names[0]))
    });
    Ok(Status::Done)
}
