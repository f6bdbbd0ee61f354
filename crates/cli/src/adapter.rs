//! `foreknow adapter`

use std::path::PathBuf;

use clap::Args;
use foreknow_evolve::Experiment;
use foreknow_evolve::outside::test_adapter;
use foreknow_games::outside_game;
use foreknow_model::Diagnostic;

use crate::console::{Console, Failure, Status, counted};

#[derive(Args)]
pub(crate) struct Arguments {
    /// An experiment whose game is a command
    #[arg(value_name = "EXPERIMENT")]
    file: PathBuf,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let experiment = Experiment::read(&arguments.file)?;
    let built_in =
        || Diagnostic::error("usage", "this experiment's `[game]` has no `command` to test").at(experiment.place());
    let game = outside_game(experiment.game()?)?.ok_or_else(built_in)?;
    let mut passed = Vec::new();
    let faults = match test_adapter(&experiment, &game, &mut |claim| passed.push(claim)) {
        Ok(faults) => faults,
        Err(error) if matches!(error.diagnostics()[0].code(), "game-failed" | "unknown-measure") => {
            error.diagnostics().to_vec()
        }
        Err(error) => return Err(error.into()),
    };
    console.warn(&faults);
    console.result(serde_json::json!({ "passed": passed }), |page| {
        for claim in &passed {
            page.word("ok", Status::Done, 4)?;
            writeln!(page.out, "{claim}")?;
        }
        match faults.len() {
            0 => writeln!(page.out, "\nthe game is ready for `foreknow evolve`"),
            count => writeln!(page.out, "\n{} to fix", counted(count, "thing")),
        }
    });
    Ok(if faults.is_empty() { Status::Done } else { Status::Violated })
}
