//! `foreknow convert`

use std::path::PathBuf;

use clap::Args;
use foreknow_check::conversion;
use foreknow_draw::Diagram;
use foreknow_model::ir::{Converted, Listing, printable};
use foreknow_model::{Diagnostic, Model};

use crate::arguments::Others;
use crate::console::{Console, Failure, Status};
use crate::file;
use crate::limits::Limits;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A machine, or an SMV or FindMe JSON model
    file: PathBuf,

    /// The file to write; its extension gives the format: .smv, .json, .dot or .svg
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    #[command(flatten)]
    others: Others,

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
    let model = Model::read_with(&arguments.file, &arguments.others.companions())?;
    console.warn(model.warnings());
    let text = |(text, warnings)| (Converted::Text(text), warnings);
    let (converted, warnings) = match (model.behaviour(), &*format) {
        (Some(behaviour), _) => behaviour.convert(&format, model.specs())?,
        (_, "smv") => model.to_smv().map(text)?,
        (_, "json") => arguments.limits.run(|options| conversion::to_json(&model, &options)).map(text)?,
        _ => (Converted::Graph(arguments.limits.run(|options| conversion::listing(&model, &options))?), Vec::new()),
    };
    let text = match converted {
        Converted::Text(text) => text,
        Converted::Graph(listing) if format == "dot" => diagram(listing).to_dot(),
        Converted::Graph(listing) => diagram(listing)
            .to_svg()
            .map_err(|error| Diagnostic::error("too-large", error.to_string()).at(model.place()))?,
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
