//! `foreknow score`

use std::path::PathBuf;

use clap::Args;
use foreknow_evolve::{on_threads, score};

use crate::console::{Console, Failure, Status, counted};
use crate::experiment::{Layers, measures_text};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    layers: Layers,

    /// The tree that every agent runs
    tree: PathBuf,

    /// The seed that the worlds' seeds come from
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,

    /// How many worlds to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    trials: u32,
}

pub(crate) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let Arguments { layers, tree, seed, trials } = arguments;
    let experiment = layers.experiment()?;
    let score = on_threads(layers.changes.jobs(), || {
        score(&experiment, tree, &*layers.arena(&experiment)?, *seed, *trials as usize)
    })?;
    console.result(score.to_json(), |page| {
        writeln!(page.out, "{score} over {}\n", counted(trials, "world"))?;
        page.indented(&measures_text(&score), 2)
    });
    Ok(Status::Done)
}
