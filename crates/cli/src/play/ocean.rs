//! `foreknow play ocean`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use foreknow_games::ocean::{Census, Ocean, OceanError};
use foreknow_games::samples;
use foreknow_model::{Diagnostic, LoadOptions, Model};
use foreknow_runtime::machine::Machine;
use foreknow_source::printable;

use crate::console::{Console, Failure, Status};
use crate::output::save_result;

#[derive(Args)]
pub(super) struct Arguments {
    /// The seed of the first ocean; each later one has the next
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,

    /// How many oceans to play and add up
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    matches: u64,

    /// How many fish to start with
    #[arg(long, value_name = "N", default_value_t = 120)]
    fish: usize,

    /// How long to play, in the game's time
    #[arg(long, value_name = "N", default_value_t = 60)]
    seconds: u32,

    /// Drive the fish with this machine; `foreknow new ocean` writes the usual one
    #[arg(long, value_name = "FILE")]
    machine: Option<PathBuf>,

    /// Stock the ocean with copies of the fish in this TOML or CSV file
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// Write the first ocean as a page to watch in a browser
    #[arg(long, value_name = "OUT.html")]
    replay: Option<PathBuf>,
}

/// A figure of a census: its key, and what it is called for people.
type Figure = (&'static str, &'static str, fn(&Census) -> u64);

const FIGURES: [Figure; 8] = [
    ("flights", "fled", |census| census.flights),
    ("hidings", "hid", |census| census.hidings),
    ("colour_changes", "changed colour", |census| census.colour_changes),
    ("courtships", "courted", |census| census.courtships),
    ("births", "were born", |census| census.births),
    ("growths", "grew", |census| census.growths),
    ("deaths", "died of old age", |census| census.deaths),
    ("alive", "are alive", |census| census.alive),
];

pub(super) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let Arguments { seed, matches, fish, seconds, .. } = *arguments;
    let model = match &arguments.machine {
        Some(path) => Model::read_with(path, &arguments.roster.iter().fold(LoadOptions::new(), LoadOptions::roster))?,
        None => samples::ocean(arguments.roster.as_deref())?,
    };
    console.warn(model.warnings());
    let unfit = |reason: String| Diagnostic::error("usage", reason).at(model.place());
    let machine = Machine::from_bytes(&model.bake()?).map_err(|_| unfit("this is not a machine".into()))?;
    let ocean = Ocean::new(&machine).map_err(|error| unfit(error.to_string()))?.fish(fish).seconds(seconds);
    let refused = |error: OceanError| Diagnostic::error("usage", error.to_string());
    let (mut totals, mut depths) = ([0; FIGURES.len()], BTreeMap::new());
    for number in 0..matches {
        let census = ocean.clone().seed(seed.wrapping_add(number)).play().map_err(refused)?;
        totals.iter_mut().zip(FIGURES).for_each(|(total, figure)| *total += figure.2(&census));
        for (species, (low, high)) in census.depths {
            let seen: &mut (u8, u8) = depths.entry(species).or_insert((low, high));
            *seen = (seen.0.min(low), seen.1.max(high));
        }
    }
    if let Some(path) = &arguments.replay {
        save_result(path, ocean.seed(seed).replay().map_err(refused)?.as_bytes())?;
    }

    let replay = arguments.replay.as_ref().map(|path| path.to_string_lossy());
    let mut data = serde_json::json!({
        "game": "ocean", "seed": seed, "matches": matches, "fish": fish, "seconds": seconds, "depths": depths, "replay": replay,
    });
    FIGURES.iter().zip(totals).for_each(|(figure, total)| data[figure.0] = total.into());
    console.result(data, |page| {
        let played = if matches == 1 { format!("seed {seed}") } else { format!("{matches} times from seed {seed}") };
        writeln!(page.out, "{fish} fish for {seconds} s, {played}")?;
        FIGURES.iter().zip(totals).try_for_each(|(figure, total)| writeln!(page.out, "{total:>8} {}", figure.1))?;
        let ranges = depths.iter().map(|(species, (low, high))| format!("{species} D{low}~D{high}"));
        writeln!(page.out, "seen at: {}", printable(&Vec::from_iter(ranges).join(", ")))?;
        replay.iter().try_for_each(|path| writeln!(page.out, "wrote {}", printable(path)))
    });
    Ok(Status::Done)
}
