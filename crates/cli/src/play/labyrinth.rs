//! `foreknow play labyrinth`

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use foreknow_games::labyrinth::{Hunter, Labyrinth, PlayError, Runners};
use foreknow_model::Diagnostic;
use foreknow_source::printable;

use crate::console::{Console, Failure, Status};
use crate::output::save_result;

#[derive(Args)]
pub(super) struct Arguments {
    /// The seed of the first match; each later match has the next
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,

    /// How many matches to play, on all cores
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    matches: u64,

    /// How the runners decide
    #[arg(long, value_name = "KIND", default_value_t, value_parser = one_of(Runners::ALL, Runners::name))]
    runners: Runners,

    /// How the hunter decides
    #[arg(long, value_name = "KIND", default_value_t, value_parser = one_of(Hunter::ALL, Hunter::name))]
    hunter: Hunter,

    /// Write the first match as a page to watch in a browser
    #[arg(long, value_name = "OUT.html")]
    replay: Option<PathBuf>,
}

/// Parses one of `kinds` by its name, and lists the names in the help.
fn one_of<Kind>(kinds: &[Kind], name: fn(Kind) -> &'static str) -> impl TypedValueParser<Value = Kind>
where
    Kind: Copy + FromStr<Err = PlayError> + Send + Sync + 'static,
{
    PossibleValuesParser::new(kinds.iter().copied().map(name)).try_map(|name| name.parse())
}

pub(super) fn run(arguments: &Arguments, console: &mut Console) -> Result<Status, Failure> {
    let Arguments { seed, matches, runners, hunter, ref replay } = *arguments;
    let series = Labyrinth::new().seed(seed).matches(matches).runners(runners).hunter(hunter);
    let refused = |error: PlayError| Diagnostic::error("usage", error.to_string());
    let summary = series.play().map_err(refused)?;
    if let Some(path) = replay {
        save_result(path, series.replay().map_err(refused)?.as_bytes())?;
    }

    let replay = replay.as_ref().map(|path| path.to_string_lossy());
    let (low, high) = summary.ci95();
    let data = serde_json::json!({
        "game": "labyrinth",
        "seed": seed,
        "matches": matches,
        "runners": runners.name(),
        "hunter": hunter.name(),
        "escaped": summary.escaped(),
        "shot": summary.shot(),
        "timed_out": summary.timed_out(),
        "ticks": summary.ticks(),
        "escape_rate": summary.escape_rate(),
        "ci95": [low, high],
        "replay": replay,
    });
    console.result(data, |page| {
        let played = if matches == 1 { format!("seed {seed}") } else { format!("{matches} matches from seed {seed}") };
        writeln!(page.out, "{runners} runners against the {hunter}, {played}")?;
        writeln!(
            page.out,
            "{} escaped, {} shot, {} out of time",
            summary.escaped(),
            summary.shot(),
            summary.timed_out()
        )?;
        if matches > 1 {
            let [rate, low, high] = [summary.escape_rate(), low, high].map(|share| 100.0 * share);
            writeln!(page.out, "escape rate {rate:.1}% (95% interval {low:.1} to {high:.1})")?;
        }
        if let Some(path) = &replay {
            writeln!(page.out, "wrote {}", printable(path))?;
        }
        Ok(())
    });
    Ok(Status::Done)
}
