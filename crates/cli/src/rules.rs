//! The verdicts on a machine or a tree, for people: each rule's name, and the story of each that is broken.

use std::io;

use foreknow_check::{Outcome, Report};
use foreknow_model::Spec;
use foreknow_model::ir::printable;

use crate::console::{Page, Status, counted};

const WIDTH: usize = "unknown  ".len();

/// Whether a spec came out as its author expects.
pub(crate) fn status(spec: &Spec, outcome: &Outcome) -> Status {
    outcome
        .is_as_expected(spec)
        .map_or(Status::Unknown, |is_kept| if is_kept { Status::Done } else { Status::Violated })
}

/// What follows a rule's name if its verdict rests on an abstraction.
pub(crate) fn scope(is_model_only: bool) -> &'static str {
    if is_model_only { " (in the model only)" } else { "" }
}

fn word(status: Status) -> &'static str {
    match status {
        Status::Done => "ok",
        Status::Violated | Status::Refused => "broken",
        Status::Unknown => "unknown",
    }
}

pub(crate) fn print(page: &mut Page<'_>, specs: &[Spec], report: &Report) -> io::Result<()> {
    let pairs = || specs.iter().zip(report.outcomes());
    for (spec, outcome) in pairs() {
        let (status, sentence) = (status(spec, outcome), spec.sentence().unwrap_or(spec.text()));
        page.word(word(status), status, WIDTH)?;
        let expectation = if status == Status::Done && !spec.expected() { " (false, as expected)" } else { "" };
        let scope = scope(outcome.is_model_only());
        writeln!(page.out, "{}{expectation}{scope}", printable(spec.name().unwrap_or(sentence)))?;
        if status != Status::Violated {
            continue;
        }
        if spec.name().is_some() {
            page.indented(&printable(&format!("The rule: {sentence}")), WIDTH)?;
        }
        if !spec.expected() {
            let example = if outcome.trace().is_some() { ", as in this run:" } else { "." };
            page.indented(&format!("It is expected to be false, but it holds{example}"), WIDTH)?;
        }
        if let Some(trace) = outcome.trace() {
            page.indented(&outcome.story().map_or_else(|| trace.to_string(), str::to_owned), WIDTH + 2)?;
            let moral = spec.moral().filter(|_| spec.expected());
            moral.into_iter().try_for_each(|moral| page.indented(&printable(moral), WIDTH))?;
        }
    }
    let tallies = [Status::Done, Status::Violated, Status::Unknown].into_iter().filter_map(|wanted| {
        let count = pairs().filter(|(spec, outcome)| status(spec, outcome) == wanted).count();
        (count > 0).then(|| format!("{count} {}", word(wanted)))
    });
    let mut summary = Vec::from_iter(tallies.chain(specs.is_empty().then(|| "no rules".to_owned())));
    summary.extend(
        Some(report.warnings().len()).filter(|&count| count > 0).map(|count| counted(count as u128, "warning")),
    );
    summary.extend(report.reachable_states().map(|states| format!("{} explored", counted(states, "situation"))));
    writeln!(page.out, "{}{}", if specs.is_empty() { "" } else { "\n" }, summary.join(", "))
}
