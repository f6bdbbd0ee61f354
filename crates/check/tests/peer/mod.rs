//! Longer runs of the property tests, and NuSMV as a further oracle.
//!
//! `SEEDS=100..5000` replaces each test's own few seeds. With `NUSMV` set to that program, it checks each model too.

use std::io::Write;
use std::ops::Range;
use std::process::{Command, Stdio};

use foreknow_check::Verdict;

pub(crate) fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..usual };
    let (first, end) = range.split_once("..").expect("SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Panics unless NuSMV, if it is at hand, accepts `smv` and gives these verdicts in this order.
pub(crate) fn compare(smv: &str, verdicts: &[Verdict]) {
    if let Some(theirs) = ask_nusmv(smv, verdicts.len()) {
        assert_eq!(theirs, verdicts, "NuSMV differs on\n{smv}");
    }
}

/// A verdict as NuSMV spells it.
pub(crate) fn parse_verdict(word: &str) -> Option<Verdict> {
    match word {
        "true" => Some(Verdict::True),
        "false" => Some(Verdict::False),
        "infinity" => Some(Verdict::Infinite),
        "undefined" => Some(Verdict::Undefined),
        steps => steps.parse().ok().map(Verdict::Steps),
    }
}

/// NuSMV's verdicts on the `count` specs of `smv`, if it is at hand. Panics if it does not give them all.
pub(crate) fn ask_nusmv(smv: &str, count: usize) -> Option<Vec<Verdict>> {
    let nusmv = std::env::var_os("NUSMV")?;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, smv).unwrap();
    let mut command = Command::new(nusmv);
    command
        .args(["-dcx", "-dynamic", "-int"])
        .arg(file.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // Left to itself, NuSMV checks specs in an order of its own.
    let checks = String::from_iter((0..count).map(|number| format!("check_property -n {number}\n")));
    write!(child.stdin.take().unwrap(), "go\n{checks}quit\n").unwrap();
    let output = child.wait_with_output().unwrap();
    let verdict = |line: &str| {
        let (_, answer) = line.split_once("-- ")?;
        let (_, word) = answer.rsplit_once(" is ")?;
        parse_verdict(word.trim())
    };
    let verdicts = Vec::from_iter(String::from_utf8_lossy(&output.stdout).lines().filter_map(verdict));
    assert_eq!(verdicts.len(), count, "NuSMV failed on\n{smv}\n{}", String::from_utf8_lossy(&output.stderr));
    Some(verdicts)
}
