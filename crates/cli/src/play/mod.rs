//! `foreknow play`

mod labyrinth;
mod ocean;
mod zombies;

use clap::{Args, Subcommand};

use crate::console::{Console, Failure, Status};
use crate::examples;

#[derive(Args)]
#[command(subcommand_value_name = "GAME", subcommand_help_heading = "Games", disable_help_subcommand = true)]
#[command(arg_required_else_help = false)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    game: Game,
}

#[derive(Subcommand)]
enum Game {
    /// Two runners look for an open gate, and a hunter with a gun looks for them
    #[command(after_help = examples::LABYRINTH)]
    Labyrinth(labyrinth::Arguments),
    /// Fish flee, hide, court and grow as one state machine tells them
    #[command(after_help = examples::OCEAN)]
    Ocean(ocean::Arguments),
    /// Zombies that run a behaviour tree hunt humans that run away
    #[command(after_help = examples::ZOMBIES)]
    Zombies(zombies::Arguments),
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    match &arguments.game {
        Game::Labyrinth(arguments) => labyrinth::run(arguments, console),
        Game::Ocean(arguments) => ocean::run(arguments, console),
        Game::Zombies(arguments) => zombies::run(arguments, console),
    }
}
