//! What NuSMV 2.7.0 answered on the generator's models.
//!
//! A line of the fixture has a seed, a hash of its model, and the verdict on each spec in order. After a change to the
//! generator, `NUSMV=path/to/NuSMV cargo test -p foreknow-check --test engines -- --ignored` records them again.

use std::fmt::Write;

use foreknow_check::Verdict;

use crate::generator::Generator;
use crate::peer;

/// The seeds below this one are recorded.
pub(crate) const SEEDS: u64 = 600;

/// FNV-1a, which is the same in every version of Rust.
fn hash(text: &str) -> String {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

/// NuSMV's verdicts on `text`, which is the model of `seed`, if that is recorded.
pub(crate) fn verdicts(seed: u64, text: &str) -> Option<Vec<Verdict>> {
    if seed >= SEEDS {
        return None;
    }
    let line = include_str!("fixtures/nusmv-2.7.0.txt").lines().nth(seed as usize).expect("each seed has a line");
    let words = line.strip_prefix(&format!("{seed} {} ", hash(text)));
    let words =
        words.unwrap_or_else(|| panic!("the generator no longer makes the model that was recorded for seed {seed}"));
    Some(words.split(' ').map(|word| peer::parse_verdict(word).unwrap()).collect())
}

#[test]
#[ignore = "writes the fixture, from the program in NUSMV"]
fn record_the_answers_of_nusmv() {
    let mut lines = String::new();
    for seed in 0..SEEDS {
        let (text, specs) = Generator::text(seed);
        write!(lines, "{seed} {}", hash(&text)).unwrap();
        for verdict in peer::ask_nusmv(&text, specs).expect("set NUSMV") {
            match verdict {
                Verdict::Steps(steps) => write!(lines, " {steps}").unwrap(),
                Verdict::Infinite => lines += " infinity",
                _ => lines += &format!(" {verdict:?}").to_lowercase(),
            }
        }
        lines.push('\n');
    }
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/fixtures/nusmv-2.7.0.txt");
    std::fs::write(fixture, lines).unwrap();
}
