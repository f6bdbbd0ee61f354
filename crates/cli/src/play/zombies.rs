//! `foreknow play zombies`

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use foreknow_evolve::{Arena, Trial, rate};
use foreknow_games::samples;
use foreknow_games::zombies::{MOST_HUMANS, MOST_SECONDS, Map, Zombies};
use foreknow_source::{FileSystem, printable};

use crate::console::{Console, Failure, Status, counted};
use crate::experiment::measures_text;
use crate::output::save_result;

#[derive(Args)]
pub(super) struct Arguments {
    /// The seed that the nights' seeds come from
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,

    /// How many nights to play
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    matches: u32,

    /// Drive the zombies with this tree; `foreknow new zombies` writes some [default: its manual-1.xml]
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,

    /// The map
    #[arg(long, default_value = "medium")]
    #[arg(value_parser = PossibleValuesParser::new(Map::ALL.map(Map::name)).try_map(named))]
    map: Map,

    /// How many zombies [default: 20, 50 or 40, by the map]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    zombies: Option<u16>,

    /// How many humans
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..=MOST_HUMANS as i64))]
    humans: u16,

    /// How long a night is, in the game's time
    #[arg(long, value_name = "N", default_value_t = 90, value_parser = clap::value_parser!(u16).range(1..=MOST_SECONDS as i64))]
    seconds: u16,

    /// Write the first night as a page to watch in a browser
    #[arg(long, value_name = "OUT.html")]
    replay: Option<PathBuf>,
}

fn named(name: String) -> Result<Map, &'static str> {
    Map::ALL.into_iter().find(|map| map.name() == name).ok_or("there is no such map")
}

pub(super) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let Arguments { seed, matches, map, humans, seconds, .. } = *arguments;
    let zombies = arguments.zombies.map_or(map.zombies(), usize::from);
    let (experiment, usual) = samples::zombies(&FileSystem::disk(), zombies)?;
    let tree = arguments.tree.as_ref().map_or(Ok(usual), |path| experiment.candidate(path))?;
    let game = Zombies::new().map(map).humans(humans.into()).seconds(seconds.into());
    let score = rate(&experiment, tree.clone(), &game, seed, matches as usize)?;
    if let Some(path) = &arguments.replay {
        save_result(path, game.replay(&Trial::first_scored(seed, tree, zombies)).unwrap_or_default().as_bytes())?;
    }
    let mut data = score.to_json();
    let replay = arguments.replay.as_ref().map(|path| path.to_string_lossy());
    let setting = serde_json::json!({
        "game": "zombies", "seed": seed, "matches": matches, "map": map.name(), "zombies": zombies, "humans": humans,
        "seconds": seconds, "replay": replay,
    });
    for (key, value) in setting.as_object().into_iter().flatten() {
        data[key] = value.clone();
    }
    console.result(data, |page| {
        let zombies = counted(zombies, "zombie");
        let humans = counted(humans, "human");
        let nights = counted(matches, "night");
        writeln!(page.out, "{zombies} and {humans} on the {} map, {nights} of {seconds} s, seed {seed}", map.name())?;
        writeln!(page.out, "fitness {score}, from these means for one zombie:")?;
        page.indented(&measures_text(&score), 2)?;
        if let Some(path) = &replay {
            writeln!(page.out, "wrote {}", printable(path))?;
        }
        Ok(())
    });
    Ok(Status::Done)
}
