//! `scale`: time and memory of the explicit engine at a million states and at ten million, with four moves from each.

use crate::figures::Figures;
use crate::timing::quantile;
use crate::{Outcome, peer};

const ROUNDS: usize = 5;

/// A walk on a torus. Successors are numbered near each other, as in most game models.
fn grid(states: u64) -> (String, u64) {
    let side = (states as f64).sqrt().round() as u64;
    let last = side - 1;
    let text = format!(
        "MODULE main
        VAR x : 0..{last}; y : 0..{last};
        IVAR move : {{east, west, north, south}};
        ASSIGN
          init(x) := 0; init(y) := 0;
          next(x) := case move = east : (x + 1) mod {side}; move = west : (x + {last}) mod {side}; TRUE : x; esac;
          next(y) := case move = north : (y + 1) mod {side}; move = south : (y + {last}) mod {side}; TRUE : y; esac;
        DEFINE home := x = 0 & y = 0; danger := (x + y) mod 7 = 3;"
    );
    (text, side * side)
}

/// Successors are spread over the whole space, so nearly every step misses the cache.
fn scattered(states: u64) -> (String, u64) {
    let text = format!(
        "MODULE main
        VAR x : 0..{};
        ASSIGN
          init(x) := 0;
          next(x) := {{(x + 1) mod {states}, (x * 7 + 2) mod {states}, (x * 31 + 5) mod {states}, (x * 101 + 3) mod {states}}};
        DEFINE home := x = 0; danger := x mod 7 = 3;",
        states - 1
    );
    (text, states)
}

/// One spec for each kind of fixpoint. The last is false, so a lasso is built.
const SPECS: &str = "\nSPEC AG EF home\nSPEC EG !danger\nSPEC AG (danger -> EX !danger)\nSPEC AG AF home\n";

pub(crate) fn run(figures: &mut Figures) -> Outcome {
    let command = peer::foreknow()?;
    let folder = tempfile::tempdir()?;
    let million = crate::or_briefly(1_000_000, 1000);
    for (name, model) in [("grid", grid as fn(u64) -> (String, u64)), ("scattered", scattered)] {
        let sizes = [("1m", model(million)), ("10m", model(10 * million))];
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for ((size, (text, states)), runs) in sizes.iter().zip(&mut runs) {
                let path = folder.path().join("model.smv");
                std::fs::write(&path, [text, SPECS].concat())?;
                let run = peer::run(&command, &["check", "--engine", "explicit", "--count-states"], &path)?;
                if !run.output.contains(&format!("1 false, {states} reachable states")) {
                    return Err(
                        format!("{name}_{size} ended in: {}", run.output.lines().last().unwrap_or("nothing")).into()
                    );
                }
                runs.push(run);
            }
        }
        let median = |size: usize, figure: fn(&peer::Run) -> f64| {
            quantile(&runs[size].iter().map(figure).collect::<Vec<_>>(), 0.5)
        };
        for (index, (size, (_, states))) in sizes.iter().enumerate() {
            figures.add(format!("{name}_{size}_wall_s"), median(index, |run| run.wall_seconds));
            figures.add(format!("{name}_{size}_cpu_s"), median(index, |run| run.cpu_seconds));
            figures.add(format!("{name}_{size}_peak_mb"), median(index, |run| run.peak_megabytes));
            figures.add(
                format!("{name}_{size}_states_per_s"),
                (*states as f64 / median(index, |run| run.wall_seconds)).round(),
            );
        }
        figures
            .add(format!("{name}_wall_growth"), median(1, |run| run.wall_seconds) / median(0, |run| run.wall_seconds));
        figures.add(format!("{name}_cpu_growth"), median(1, |run| run.cpu_seconds) / median(0, |run| run.cpu_seconds));
    }
    Ok(())
}
