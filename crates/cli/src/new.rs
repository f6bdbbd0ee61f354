//! `foreknow new`

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use foreknow_model::Diagnostic;
use foreknow_model::ir::{make_folder, printable, save};

use crate::console::{Console, Failure, Status};

/// Files to start from.
struct Template {
    name: &'static str,
    about: &'static str,
    /// Each file's name and text. The first is the one to check.
    files: &'static [(&'static str, &'static str)],
}

pub(crate) const FISH: (&str, &str) = ("fish.toml", include_str!("../../../examples/ocean/fish.toml"));
pub(crate) const STOCK: (&str, &str) = ("stock.csv", include_str!("../../../examples/ocean/stock.csv"));
const SCHEMA: (&str, &str) = ("machine.schema.json", include_str!("../../../examples/machine.schema.json"));

const TEMPLATES: &[Template] = &[
    Template {
        name: "machine",
        about: "A sentry's state machine, with rules",
        files: &[("sentry.toml", include_str!("../../../examples/sentry.toml")), SCHEMA],
    },
    Template {
        name: "guard",
        about: "A guard's behaviour tree, with rules",
        files: &[
            ("guard.xml", include_str!("../../../examples/guard.xml")),
            ("guard.rules.toml", include_str!("../../../examples/guard.rules.toml")),
        ],
    },
    Template {
        name: "ocean",
        about: "The machine that drives the ocean's fish, and two rosters",
        files: &[FISH, ("seven-fish.csv", include_str!("../../../examples/ocean/seven-fish.csv")), STOCK, SCHEMA],
    },
];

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
    let folder = arguments.folder.clone().unwrap_or_default();
    let paths = Vec::from_iter(template.files.iter().map(|(name, _)| folder.join(name)));
    let names = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()));
    // The schema is written beside the files that name it.
    let texts = Vec::from_iter(template.files.iter().map(|file| file.1.replacen("#:schema ../", "#:schema ./", 1)));
    let is_in_the_way = |at: &usize| {
        paths[*at].symlink_metadata().is_ok() && std::fs::read_to_string(&paths[*at]).ok().as_ref() != Some(&texts[*at])
    };
    if let Some(name) = (0..paths.len()).find(is_in_the_way).map(|at| &names[at]) {
        let error = Diagnostic::error("file-exists", format!("`{name}` is there already, so nothing was written"));
        return Err(error.in_file(name).with_hint("name another folder".to_owned()).into());
    }
    make_folder(&folder)?;
    paths.iter().zip(&texts).try_for_each(|(path, text)| save(path, text.as_bytes()))?;
    console.result(serde_json::json!({ "files": names }), |page| {
        names.iter().try_for_each(|name| writeln!(page.out, "wrote {}", printable(name)))?;
        let quote = if names[0].contains(' ') { "\"" } else { "" };
        writeln!(page.out, "next: foreknow check {quote}{}{quote}", printable(&names[0]))
    });
    Ok(Status::Done)
}
