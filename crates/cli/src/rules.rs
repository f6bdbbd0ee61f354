//! The verdicts on a machine or a tree, for people: each rule's name, and the story of each that is broken.

use std::io;

use foreknow_check::{Assumption, Report};
use foreknow_model::Spec;
use foreknow_source::printable;

use crate::console::{Page, Status, counted};

const WIDTH: usize = "unknown  ".len();

fn word(status: Status) -> &'static str {
    match status {
        Status::Done => "ok",
        Status::Violated | Status::Refused => "broken",
        Status::Unknown => "unknown",
    }
}

/// The assumptions that every verdict has, which are told once.
fn shared_assumptions(report: &Report) -> Vec<&Assumption> {
    let Some((first, others)) = report.outcomes().split_first() else { return Vec::new() };
    first.assumptions().iter().filter(|each| others.iter().all(|other| other.assumptions().contains(each))).collect()
}

/// A line for each kind.
pub(crate) fn print_assumptions<'a>(
    page: &mut Page<'_>,
    assumptions: impl IntoIterator<Item = &'a Assumption>,
) -> io::Result<()> {
    for (number, clause) in Assumption::summary(assumptions).iter().enumerate() {
        writeln!(page.out, "{:WIDTH$}{}", if number == 0 { "assumed" } else { "" }, printable(clause))?;
    }
    Ok(())
}

pub(crate) fn print(page: &mut Page<'_>, specs: &[Spec], report: &Report) -> io::Result<()> {
    let pairs = || specs.iter().zip(report.outcomes());
    let shared = shared_assumptions(report);
    let mut last_reason = None;
    for (spec, outcome) in pairs() {
        let (status, sentence) = (Status::from(outcome.status()), spec.sentence().unwrap_or(spec.text()));
        page.word(word(status), status, WIDTH)?;
        let expectation = if status == Status::Done && !spec.expected() { " (false, as expected)" } else { "" };
        writeln!(page.out, "{}{expectation}", printable(spec.name().unwrap_or(sentence)))?;
        if let Some(reason) = outcome.reason() {
            let is_repeated = last_reason.replace(reason) == Some(reason);
            page.indented(if is_repeated { "For the same reason as the last unknown rule." } else { reason }, WIDTH)?;
        }
        if status == Status::Done {
            let own = Assumption::summary(outcome.assumptions().iter().filter(|each| !shared.contains(each)));
            if !own.is_empty() {
                page.indented(&printable(&format!("if {}", own.join("; "))), WIDTH)?;
            }
        }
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
            page.indented(&outcome.trace_text().map_or_else(|| trace.to_string(), str::to_owned), WIDTH + 2)?;
            let moral = spec.moral().filter(|_| spec.expected());
            moral.into_iter().try_for_each(|moral| page.indented(&printable(moral), WIDTH))?;
        }
    }
    if !shared.is_empty() {
        writeln!(page.out)?;
        print_assumptions(page, shared)?;
    }
    let tallies = [Status::Done, Status::Violated, Status::Unknown].into_iter().filter_map(|wanted| {
        let count = report.outcomes().iter().filter(|outcome| Status::from(outcome.status()) == wanted).count();
        (count > 0).then(|| format!("{count} {}", word(wanted)))
    });
    let mut summary = Vec::from_iter(tallies.chain(specs.is_empty().then(|| "no rules".to_owned())));
    summary.extend(
        Some(report.warnings().len()).filter(|&count| count > 0).map(|count| counted(count as u128, "warning")),
    );
    summary.extend(report.reachable_states().map(|states| format!("{} explored", counted(states, "state"))));
    writeln!(page.out, "{}{}", if specs.is_empty() { "" } else { "\n" }, summary.join(", "))
}
