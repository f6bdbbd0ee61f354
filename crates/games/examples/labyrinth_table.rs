//! Prints the table in `docs/labyrinth.md`: every kind of runner against every hunter, on seeds 0 to 999.

use foreknow_games::labyrinth::{Hunter, Labyrinth, PlayError, Runners};

const MATCHES: u64 = 1000;

fn main() -> Result<(), PlayError> {
    println!("| Hunter | Runners | Escaped | 95% interval | Shot | Out of time |");
    println!("| --- | --- | ---: | ---: | ---: | ---: |");
    let percent = |count: u64| 100.0 * count as f64 / (2 * MATCHES) as f64;
    for &hunter in Hunter::ALL {
        for &runners in Runners::ALL {
            let summary = Labyrinth::new().matches(MATCHES).hunter(hunter).runners(runners).play()?;
            let [escaped, shot, late] = [summary.escaped(), summary.shot(), summary.timed_out()].map(percent);
            let (low, high) = summary.ci95();
            let interval = format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high);
            println!("| `{hunter}` | `{runners}` | {escaped:.2}% | {interval} | {shot:.2}% | {late:.2}% |");
        }
    }
    Ok(())
}
