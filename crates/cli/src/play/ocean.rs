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

/// One count of a census.
struct Figure {
    /// Its key in JSON.
    key: &'static str,
    /// What follows it in the text.
    words: &'static str,
    read: fn(&Census) -> u64,
}

const FIGURES: [Figure; 8] = [
    Figure { key: "flights", words: "fled", read: |census| census.flights },
    Figure { key: "hidings", words: "hid", read: |census| census.hidings },
    Figure { key: "colour_changes", words: "changed colour", read: |census| census.colour_changes },
    Figure { key: "courtships", words: "courted", read: |census| census.courtships },
    Figure { key: "births", words: "were born", read: |census| census.births },
    Figure { key: "growths", words: "grew", read: |census| census.growths },
    Figure { key: "deaths", words: "died of old age", read: |census| census.deaths },
    Figure { key: "alive", words: "are alive", read: |census| census.alive },
];

pub(super) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let Arguments { seed, matches, fish, seconds, .. } = *arguments;
    let model = match &arguments.machine {
        Some(path) => match &arguments.roster {
            Some(roster) => Model::read_with(path, &LoadOptions::new().roster(roster))?,
            None => Model::read(path)?,
        },
        None => samples::ocean(arguments.roster.as_deref())?,
    };
    console.warn(model.warnings());
    let unfit = |reason: String| Diagnostic::error("usage", reason).at(model.place());
    let machine = Machine::from_bytes(&model.bake()?).map_err(|_| unfit("this is not a machine".into()))?;
    let ocean = Ocean::new(&machine).map_err(|error| unfit(error.to_string()))?.fish(fish).seconds(seconds);
    let refused = |error: OceanError| Diagnostic::error("usage", error.to_string());
    let mut totals = [0; FIGURES.len()];
    let mut depths = BTreeMap::new();
    for number in 0..matches {
        let census = ocean.clone().seed(seed.wrapping_add(number)).play().map_err(refused)?;
        for (total, figure) in totals.iter_mut().zip(FIGURES) {
            *total += (figure.read)(&census);
        }
        for (species, (low, high)) in census.depths {
            let (lowest, highest) = depths.entry(species).or_insert((low, high));
            *lowest = low.min(*lowest);
            *highest = high.max(*highest);
        }
    }
    if let Some(path) = &arguments.replay {
        save_result(path, ocean.seed(seed).replay().map_err(refused)?.as_bytes())?;
    }

    let replay = arguments.replay.as_ref().map(|path| path.to_string_lossy());
    let mut data = serde_json::json!({
        "game": "ocean", "seed": seed, "matches": matches, "fish": fish, "seconds": seconds, "depths": depths, "replay": replay,
    });
    for (figure, total) in FIGURES.iter().zip(totals) {
        data[figure.key] = total.into();
    }
    console.result(data, |page| {
        let played = if matches == 1 { format!("seed {seed}") } else { format!("{matches} times from seed {seed}") };
        writeln!(page.out, "{fish} fish for {seconds} s, {played}")?;
        for (figure, total) in FIGURES.iter().zip(totals) {
            writeln!(page.out, "{total:>8} {}", figure.words)?;
        }
        let ranges = depths.iter().map(|(species, (low, high))| format!("{species} D{low}~D{high}"));
        writeln!(page.out, "seen at: {}", printable(&Vec::from_iter(ranges).join(", ")))?;
        if let Some(path) = &replay {
            writeln!(page.out, "wrote {}", printable(path))?;
        }
        Ok(())
    });
    Ok(Status::Done)
}
