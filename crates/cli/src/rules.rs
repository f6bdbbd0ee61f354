//! The verdicts on a machine or a tree, for people: each rule's name, and the run that breaks each broken one.

use std::io;

use foreknow_check::{Assumption, Outcome, Report, assumptions_of};
use foreknow_model::{Model, Severity, Spec};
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

/// Prints each verdict as it comes, and then what they have in common.
pub(crate) struct Printer {
    /// The assumptions that every verdict has, which are printed once.
    shared: Vec<Assumption>,
    last_reason: Option<String>,
    /// How many of the warnings on reading the model are denied.
    denied_on_reading: usize,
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

impl Printer {
    pub(crate) fn new(model: &Model, specs: &[Spec]) -> Self {
        let mut of_each = specs.iter().map(|spec| assumptions_of(model, spec));
        let mut shared = of_each.next().unwrap_or_default();
        for others in of_each {
            shared.retain(|assumption| others.contains(assumption));
        }
        let denied_on_reading = model.warnings().iter().filter(|warning| warning.severity() == Severity::Error).count();
        Self { shared, last_reason: None, denied_on_reading }
    }

    pub(crate) fn print_verdict(&mut self, page: &mut Page<'_>, spec: &Spec, outcome: &Outcome) -> io::Result<()> {
        let status = Status::from(outcome.status());
        let sentence = spec.sentence().unwrap_or(spec.text());
        page.word(word(status), status, WIDTH)?;
        let expectation = if status == Status::Done && !spec.expected() { " (false, as expected)" } else { "" };
        writeln!(page.out, "{}{expectation}", printable(spec.name().unwrap_or(sentence)))?;
        if let Some(reason) = outcome.reason() {
            let is_repeated = self.last_reason.replace(reason.to_owned()).as_deref() == Some(reason);
            page.indented(if is_repeated { "For the same reason as the last unknown rule." } else { reason }, WIDTH)?;
        }
        if status == Status::Done {
            let own = Assumption::summary(outcome.assumptions().iter().filter(|each| !self.shared.contains(each)));
            if !own.is_empty() {
                page.indented(&printable(&format!("if {}", own.join("; "))), WIDTH)?;
            }
        }
        if status != Status::Violated {
            return Ok(());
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
            if spec.expected()
                && let Some(consequence) = spec.consequence()
            {
                page.indented(&printable(consequence), WIDTH)?;
            }
        }
        Ok(())
    }

    pub(crate) fn print_end(&self, page: &mut Page<'_>, report: &Report) -> io::Result<()> {
        if !self.shared.is_empty() {
            writeln!(page.out)?;
            print_assumptions(page, &self.shared)?;
        }
        writeln!(
            page.out,
            "{}{}",
            if report.outcomes().is_empty() { "" } else { "\n" },
            summary(report, self.denied_on_reading)
        )
    }
}

/// Such as `3 ok, 1 broken, 2 warnings`.
fn summary(report: &Report, denied_on_reading: usize) -> String {
    let mut parts = Vec::new();
    for status in [Status::Done, Status::Violated, Status::Unknown] {
        let count = report.outcomes().iter().filter(|outcome| Status::from(outcome.status()) == status).count();
        if count > 0 {
            parts.push(format!("{count} {}", word(status)));
        }
    }
    if report.outcomes().is_empty() {
        parts.push("no rules".to_owned());
    }
    let denied = report.warnings().iter().filter(|warning| warning.severity() == Severity::Error).count();
    for (count, noun) in [(denied + denied_on_reading, "denied warning"), (report.warnings().len() - denied, "warning")]
    {
        parts.extend((count > 0).then(|| counted(count, noun)));
    }
    if let Some(states) = report.reachable_states() {
        parts.push(format!("{} explored", counted(states, "state")));
    }
    parts.join(", ")
}
