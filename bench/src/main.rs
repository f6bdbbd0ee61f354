//! Foreknow's benchmarks: `cargo run --release -p foreknow-bench -- NAME [FOLDER] [--json] [--brief]`.

mod evolve;
mod figures;
mod frame;
mod growth;
mod npcs;
mod ocean;
mod peer;
mod scale;
mod smv;
mod ticks;
mod timing;
mod verdicts;

use std::process::ExitCode;

use figures::Figures;

/// A benchmark fails if a contender's answer is wrong, since its time would then mean nothing.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Benchmark = fn(&mut Figures) -> Outcome;

const FLAGS: [&str; 2] = ["--json", "--brief"];
const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("evolve", evolve::run),
    ("frame", frame::run),
    ("growth", growth::run),
    ("smv", smv::run),
    ("npcs", npcs::run),
    ("ocean", ocean::run),
    ("scale", scale::run),
    ("ticks", ticks::run),
];

/// The word after the benchmark's name.
fn operand() -> Option<String> {
    std::env::args().skip(1).filter(|word| !FLAGS.contains(&&**word)).nth(1)
}

fn has_flag(flag: &str) -> bool {
    std::env::args().any(|word| word == flag)
}

/// `full`, unless `--brief` asks only whether the benchmark works.
fn or_briefly<T>(full: T, brief: T) -> T {
    if has_flag("--brief") { brief } else { full }
}

fn main() -> ExitCode {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !FLAGS.contains(&&**word)));
    let Some((name, run)) =
        BENCHMARKS.iter().find(|(name, _)| words.len() <= 2 && words.first().is_some_and(|word| word == name))
    else {
        let names: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
        eprintln!("usage: foreknow-bench {} [FOLDER] [--json] [--brief]", names.join("|"));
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
    println!("{}", if has_flag("--json") { figures.json() } else { figures.table() });
    ExitCode::SUCCESS
}
