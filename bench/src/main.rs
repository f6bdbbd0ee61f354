//! Foreknow's benchmarks: `cargo run --release -p foreknow-bench -- NAME [FOLDER] [--json]`.

mod evolve;
mod figures;
mod frame;
mod ocean;
mod peer;
mod scale;
mod smv;
mod ticks;
mod timing;
mod verify;

use std::process::ExitCode;

use figures::Figures;

/// A benchmark fails if a contender's answer is wrong, since its time would then mean nothing.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Benchmark = fn(&mut Figures) -> Outcome;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("evolve", evolve::run),
    ("frame", frame::run),
    ("smv", smv::run),
    ("ocean", ocean::run),
    ("scale", scale::run),
    ("ticks", ticks::run),
    ("verify", verify::run),
];

/// The word after the benchmark's name.
fn operand() -> Option<String> {
    std::env::args().skip(1).filter(|word| word != "--json").nth(1)
}

fn main() -> ExitCode {
    let (flags, words): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word == "--json");
    let Some((name, run)) =
        BENCHMARKS.iter().find(|(name, _)| words.len() <= 2 && words.first().is_some_and(|word| word == name))
    else {
        let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        eprintln!("usage: foreknow-bench {} [FOLDER] [--json]", names.join("|"));
        return ExitCode::from(2);
    };
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; add --release for figures that mean something");
    }
    let mut figures = Figures::default();
    if let Err(error) = run(&mut figures) {
        eprintln!("error: {name}: {error}");
        return ExitCode::FAILURE;
    }
    println!("{}", if flags.is_empty() { figures.table() } else { figures.json() });
    ExitCode::SUCCESS
}
