//! `foreknow completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::console::{Console, Failure, Status};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::Arguments::command(), "foreknow", &mut script);
    console.result(json!({ "script": String::from_utf8_lossy(&script) }), |page| page.out.write_all(&script));
    Ok(Status::Done)
}
