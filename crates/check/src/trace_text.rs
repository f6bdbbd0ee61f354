//! A replayed run, as a trace for programs and as text for people.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use foreknow_model::Value;
use foreknow_source::printable;
use rustc_hash::FxHashMap;

use crate::{Action, State, Trace};

/// A text with more lines than this keeps only its first and its last, where the cause and the bug usually are.
const MOST_LINES: usize = 60;
const FIRST_LINES: usize = 15;
const LAST_LINES: usize = 25;
/// The most lines that are looked for as a pattern that repeats, and the fewest that are worth folding.
const LONGEST_PATTERN: usize = 12;
const FEWEST_FOLDED: usize = 3;
/// The digits after the point to which a counter is rounded, as sums of floats have long tails.
const DECIMALS: i32 = 6;

/// A path that the model itself has followed.
pub(crate) struct Replayed {
    pub(crate) trace: Trace,
    /// For a machine or a tree, a line for each tick.
    pub(crate) text: Option<String>,
    /// For those, the JSON that `foreknow run` plays.
    pub(crate) script: Option<String>,
}

/// One tick of a run, or its start.
pub(crate) struct TickSummary {
    pub(crate) state: State,
    /// How many ticks that are all alike it stands for.
    pub(crate) ticks: usize,
    /// What led here.
    pub(crate) action: Action,
    /// Where the NPC now is, for a text that starts here.
    pub(crate) position: String,
    /// What mattered of the world, each under a name. It is shown if it has changed, or has no name.
    pub(crate) inputs: Vec<(Arc<str>, String)>,
    /// The names among those of the NPC's own numbers. Ticks that differ only in these are folded into one line.
    pub(crate) counters: Vec<Arc<str>>,
    /// What the NPC did.
    pub(crate) effects: Vec<String>,
    /// In a scene, each agent's name and what it did. Those of the inputs that are an agent's go on its line.
    pub(crate) agents: Vec<(Arc<str>, String)>,
}

/// Ticks in a row that read the same.
struct Line {
    first: usize,
    last: usize,
    text: String,
    /// The same without the counters, and those that have changed.
    pattern: String,
    counters: Vec<(Arc<str>, String)>,
}

/// `name = value`, as a designer would write it.
pub(crate) fn assignment(name: &str, value: &Value) -> String {
    match value {
        Value::Bool(value) => format!("{name} = {value}"),
        &Value::Real(number) => {
            let scale = 10_f64.powi(DECIMALS);
            let rounded = (number * scale).round() / scale;
            // Where rounding would move it by more than the error of a sum, the digits may be what matters.
            let is_close = (rounded - number).abs() <= number.abs() * 1e-13 && number.abs() < 1e6;
            let is_exact = rounded == number || !is_close;
            if is_exact { format!("{name} = {value}") } else { format!("{name} ~ {}", Value::Real(rounded)) }
        }
        _ => format!("{name} = {value}"),
    }
}

impl Line {
    /// One that stands for all of `lines`.
    fn of(lines: &[Self], text: String) -> Self {
        Self {
            first: lines[0].first,
            last: lines[lines.len() - 1].last,
            text,
            pattern: String::new(),
            counters: Vec::new(),
        }
    }
}

impl From<Trace> for Replayed {
    fn from(trace: Trace) -> Self {
        Self { trace, text: None, script: None }
    }
}

impl Replayed {
    /// In a lasso, `ticks` ends with the one that closes the loop.
    pub(crate) fn of_ticks(ticks: Vec<TickSummary>, mut loop_from: Option<usize>, script: Option<String>) -> Self {
        let text = text_of(&ticks, loop_from);
        let (mut states, mut actions): (Vec<_>, Vec<_>) =
            ticks.into_iter().map(|tick| (tick.state, tick.action)).unzip();
        // Nothing leads to the start.
        actions.remove(0);
        match &mut loop_from {
            Some(start) if states.last() == states.get(*start) => drop(states.pop()),
            // The loop closed under other facts than it opened with. Its first tick can follow either.
            Some(start) => {
                actions.push(actions[*start].clone());
                *start += 1;
            }
            None => {}
        }
        Self { trace: Trace { states, actions, loop_from }, text: Some(text), script }
    }
}

fn span(first: usize, last: usize) -> String {
    if first == last { format!("tick {first}") } else { format!("ticks {first} to {last}") }
}

fn lines_of(ticks: &[TickSummary], loop_from: Option<usize>) -> Vec<Line> {
    let mut shown = FxHashMap::default();
    let mut lines: Vec<Line> = Vec::new();
    for tick in ticks {
        let number = lines.last().map_or(0, |line| line.last + 1);
        let last = number + tick.ticks - 1;
        // A loop is read by itself, so it states all its inputs.
        let opens_loop = loop_from.is_some_and(|start| number == start + 1);
        if opens_loop {
            shown.clear();
        }
        let changed =
            tick.inputs.iter().filter(|(name, text)| name.is_empty() || shown.insert(name, text) != Some(text));
        let changed = Vec::from_iter(changed.cloned());
        let text = sentence(tick, number, &changed);
        let (counters, others): (Vec<_>, Vec<_>) =
            changed.into_iter().partition(|(name, _)| tick.counters.contains(name));
        match lines.last_mut() {
            Some(line) if line.first > 0 && line.text == text && !opens_loop => line.last = last,
            _ => lines.push(Line { first: number, last, text, pattern: sentence(tick, number, &others), counters }),
        }
    }
    lines
}

/// The inputs that have changed, and what came of them.
fn clause(changed: &[&str], effects: &str) -> String {
    let changed = changed.join(", ");
    printable(&if effects.is_empty() || changed.is_empty() {
        changed + effects
    } else {
        format!("{changed}: {effects}")
    })
}

/// One line, or in a scene one for what is shared and one for each agent.
fn sentence(tick: &TickSummary, number: usize, changed: &[(Arc<str>, String)]) -> String {
    let mut shared = Vec::from_iter(changed.iter().map(|(_, text)| text.as_str()));
    let mut lines = Vec::new();
    for (agent, effects) in &tick.agents {
        let prefix = format!("{agent}.");
        let own = Vec::from_iter(shared.iter().filter_map(|text| text.strip_prefix(&prefix)));
        shared.retain(|text| !text.starts_with(&prefix));
        if !own.is_empty() || !effects.is_empty() {
            lines.push(format!("{}  {}", printable(agent), clause(&own, effects)));
        }
    }
    let first = match clause(&shared, &tick.effects.join("; ")) {
        _ if number == 0 && shared.is_empty() => printable(&tick.position),
        _ if number == 0 => printable(&format!("{}; {}", tick.position, shared.join(", "))),
        nothing if nothing.is_empty() && lines.is_empty() => "nothing changes".into(),
        first => first,
    };
    lines.splice(..0, Some(first).filter(|first| !first.is_empty()));
    lines.join("\n")
}

/// The length of a pattern that `lines` begin with, and how many lines after it repeat it whole.
fn repetition(lines: &[Line]) -> Option<(usize, usize)> {
    (1..=LONGEST_PATTERN.min(lines.len())).find_map(|length| {
        let is_alike = |(a, b): &(&Line, &Line)| a.pattern == b.pattern && a.last - a.first == b.last - b.first;
        let alike = lines.iter().zip(&lines[length..]).take_while(is_alike).count();
        let repeating = alike - alike % length;
        (repeating >= FEWEST_FOLDED).then_some((length, repeating))
    })
}

/// Puts one line in place of those that only repeat the ones before them, but for counters that move on.
fn folded(mut lines: Vec<Line>) -> Vec<Line> {
    let mut at = 0;
    while at < lines.len() {
        let Some((length, repeating)) = repetition(&lines[at..]) else {
            at += 1;
            continue;
        };
        let earlier = span(lines[at].first, lines[at + length - 1].last);
        let repeats = at + length..at + length + repeating;
        let counters =
            BTreeMap::from_iter(lines[repeats.clone()].iter().flat_map(|line| line.counters.iter().cloned()));
        let mut text =
            if length == 1 { "the same".to_owned() } else { format!("{earlier}, {} more times", repeating / length) };
        if !counters.is_empty() {
            let _ = write!(text, ", until {}", printable(&Vec::from_iter(counters.into_values()).join(", ")));
        }
        lines.splice(repeats.clone(), [Line::of(&lines[repeats], text)]);
        at += length + 1;
    }
    lines
}

pub(crate) fn text_of(ticks: &[TickSummary], loop_from: Option<usize>) -> String {
    let mut stem = lines_of(ticks, loop_from);
    let cycle = stem.split_off(stem.partition_point(|line| loop_from.is_none_or(|start| line.first <= start)));
    let mut lines = folded(stem);
    lines.extend(folded(cycle));
    if lines.len() > MOST_LINES {
        let middle = FIRST_LINES..lines.len() - LAST_LINES;
        let left_out = Line::of(&lines[middle.clone()], "(left out; `--json` has every tick)".into());
        lines.splice(middle, [left_out]);
    }
    let label = |line: &Line| if line.first == 0 { "start".into() } else { span(line.first, line.last) };
    let width = lines.iter().map(|line| label(line).len()).max().unwrap_or(0);
    let mut text = String::new();
    for line in &lines {
        let mut label = label(line);
        for part in line.text.split('\n') {
            let _ = writeln!(text, "{:width$}  {part}", std::mem::take(&mut label));
        }
    }
    if let Some(start) = loop_from {
        let _ = writeln!(text, "{:width$}  and {} again, for ever", "", span(start + 1, ticks.len() - 1));
    }
    text
}
