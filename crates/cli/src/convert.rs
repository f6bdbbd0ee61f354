//! `foreknow convert`

use std::path::PathBuf;

use clap::Args;
use foreknow_check::conversion::{self, Listing};
use foreknow_draw::Diagram;
use foreknow_model::ir::printable;
use foreknow_model::{Diagnostic, Model};

use crate::console::{Console, Failure, Status};
use crate::file;
use crate::limits::Limits;

#[derive(Args)]
pub(crate) struct Arguments {
    /// An SMV or FindMe JSON model
    file: PathBuf,

    /// The file to write; its extension gives the format: .smv, .json, .dot or .svg
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    limits: Limits,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let output = arguments.output.to_string_lossy();
    let format = arguments.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !matches!(&*format, "smv" | "json" | "dot" | "svg") {
        let error = Diagnostic::error("usage", format!("the name `{output}` does not say which format to write"));
        return Err(error.with_hint("end it in .smv, .json, .dot or .svg".to_owned()).into());
    }
    let model = Model::read(&arguments.file)?;
    console.warn(model.warnings());
    let drawn = || arguments.limits.run(|options| conversion::listing(&model, &options)).map(diagram);
    let (text, warnings) = match &*format {
        "smv" => model.to_smv(),
        "json" => arguments.limits.run(|options| conversion::to_json(&model, &options))?,
        "dot" => (drawn()?.to_dot(), Vec::new()),
        _ => (
            drawn()?.to_svg().map_err(|error| Diagnostic::error("too-large", error.to_string()).at(model.place()))?,
            Vec::new(),
        ),
    };
    console.warn(&warnings);
    file::write(&arguments.output, text.as_bytes())?;
    console.result(serde_json::json!({ "output": output }), |page| writeln!(page.out, "wrote {}", printable(&output)));
    Ok(Status::Done)
}

fn diagram(listing: Listing) -> Diagram {
    let mut diagram = Diagram::new();
    let ids: Vec<_> =
        listing.states.iter().map(|(lines, initial)| diagram.add_state(&lines.join("\n"), *initial)).collect();
    listing.transitions.iter().for_each(|(from, to, label)| diagram.add_transition(ids[*from], ids[*to], label));
    diagram
}
