//! `foreknow studio`

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use foreknow_studio::Studio;

use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The folder to work in; nothing outside it is read or written
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// Listen on this port of 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Only print the address, and start no browser
    #[arg(long)]
    no_open: bool,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let studio = Studio::bind(&arguments.folder, arguments.port.unwrap_or(0))?;
    let address = studio.address();
    console.result(serde_json::json!({ "address": address }), |page| {
        writeln!(
            page.out,
            "{address}\nThe studio is at that address until you press Ctrl-C. Edits are saved as you make them."
        )
    });
    if !arguments.no_open && console.is_for_people() && std::io::stdout().is_terminal() {
        // Where there is no browser, the address is enough.
        let _ = open::that_detached(&address);
    }
    studio.serve()?;
    Ok(Status::Done)
}
