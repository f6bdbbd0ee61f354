//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use foreknow_check::Options;
use foreknow_model::{Diagnostic, Error, Model};

use crate::console::Console;
use crate::{bake, check, convert, plan, play};

const EXIT_CODES: &str =
    "Exit codes: 0 all is well; 1 a spec is false, or there is no plan; 2 bad input; 3 unknown, at a limit";

/// Checks game NPC models and plans their moves, by CTL model checking
#[derive(Parser)]
#[command(name = "foreknow", version, after_help = EXIT_CODES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Check a model's specs, and show how each false one fails
    Check(check::Arguments),
    /// Find the actions that meet a goal
    Plan(plan::Arguments),
    /// Solve goals in every state, into a file that a game loads without a parser
    Bake(bake::Arguments),
    /// Write a model as SMV, FindMe JSON, DOT or SVG
    Convert(convert::Arguments),
    /// Play a demo game, and write its replay
    Play(play::Arguments),
}

/// A model, and where to start in it.
#[derive(Args)]
pub(crate) struct Start {
    /// An SMV or FindMe JSON model
    file: PathBuf,

    /// Start here: a FindMe state's id, or a condition such as "hp = 3 & mode = flee"
    #[arg(long, value_name = "STATE", allow_negative_numbers = true)]
    from: Option<String>,
}

impl Start {
    pub(crate) fn model(&self) -> Result<Model, Error> {
        let mut model = Model::read(&self.file)?;
        self.from.iter().try_for_each(|state| model.start_from("--from", state))?;
        Ok(model)
    }
}

/// Which choices are the NPC's.
#[derive(Args)]
pub(crate) struct Npc {
    /// The input of an SMV model that the NPC chooses; in a "<<npc>>" goal the world chooses all else
    #[arg(long, value_name = "IVAR")]
    action: Option<String>,
}

impl Npc {
    pub(crate) fn add_to(&self, options: Options) -> Options {
        self.action.iter().fold(options, Options::action)
    }
}

/// Prints help, or a usage error in the form that was asked for.
pub(crate) fn refuse(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || !std::env::args_os().any(|argument| argument == "--json") {
        error.exit();
    }
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let message = cause.split_whitespace().collect::<Vec<_>>().join(" ");
    Console::new(true).finish(Err(Diagnostic::error("usage", message).into()))
}
