//! A replayed run, as a trace for programs and as a story for people.

use std::fmt::Write;
use std::sync::Arc;

use foreknow_model::Value;
use foreknow_source::printable;
use rustc_hash::FxHashMap;

use crate::{Action, State, Trace};

/// One tick of a run, or its start.
pub(crate) struct Moment {
    pub(crate) state: State,
    /// What led here.
    pub(crate) action: Action,
    /// Where the NPC now is, for a story that starts here.
    pub(crate) scene: String,
    /// What mattered of the world, each under a name. It is told if it is news, or has no name.
    pub(crate) senses: Vec<(Arc<str>, String)>,
    pub(crate) deeds: Vec<String>,
}

/// `name = value`, as a designer would write it.
pub(crate) fn assignment(name: &str, value: &Value) -> String {
    match value {
        Value::Bool(value) => format!("{name} = {value}"),
        _ => format!("{name} = {value}"),
    }
}

/// A story with more lines than this keeps only its first and its last, where the cause and the bug usually are.
const MOST_LINES: usize = 60;
const FIRST_LINES: usize = 15;
const LAST_LINES: usize = 25;

fn ticks(first: usize, last: usize) -> String {
    if first == last { format!("tick {first}") } else { format!("ticks {first} to {last}") }
}

/// In a lasso, `moments` ends with the one that closes the loop.
pub(crate) fn tell(mut moments: Vec<Moment>, mut loop_from: Option<usize>) -> (Trace, String) {
    let story = story(&moments, loop_from);
    let mut actions = Vec::from_iter(moments[1..].iter_mut().map(|moment| std::mem::take(&mut moment.action)));
    let mut states = Vec::from_iter(moments.into_iter().map(|moment| moment.state));
    match &mut loop_from {
        Some(start) if states.last() == states.get(*start) => drop(states.pop()),
        // The loop closed under other facts than it opened with. Its first tick can follow either.
        Some(start) => {
            actions.push(actions[*start].clone());
            *start += 1;
        }
        None => {}
    }
    (Trace { states, actions, loop_from }, story)
}

fn story(moments: &[Moment], loop_from: Option<usize>) -> String {
    let (mut known, mut lines) = (FxHashMap::default(), Vec::<(usize, usize, String)>::new());
    for (tick, moment) in moments.iter().enumerate() {
        let opens_loop = loop_from.is_some_and(|start| tick == start + 1);
        if opens_loop {
            known.clear();
        }
        let news =
            moment.senses.iter().filter(|(name, text)| name.is_empty() || known.insert(name, text) != Some(text));
        let news = Vec::from_iter(news.map(|sense| sense.1.as_str())).join(", ");
        let text = match moment.deeds.join("; ") {
            _ if tick == 0 && news.is_empty() => moment.scene.clone(),
            _ if tick == 0 => format!("{}; {news}", moment.scene),
            deeds if deeds.is_empty() && news.is_empty() => "nothing changes".into(),
            deeds if deeds.is_empty() || news.is_empty() => news + &deeds,
            deeds => format!("{news}: {deeds}"),
        };
        match lines.last_mut() {
            Some(line) if line.0 > 0 && line.2 == text && !opens_loop => line.1 = tick,
            _ => lines.push((tick, tick, text)),
        }
    }
    if lines.len() > MOST_LINES {
        let middle = FIRST_LINES..lines.len() - LAST_LINES;
        let left_out = (lines[middle.start].0, lines[middle.end - 1].1, "(left out; `--json` has every tick)".into());
        lines.splice(middle, [left_out]);
    }
    let label = |line: &(usize, usize, String)| if line.0 == 0 { "start".into() } else { ticks(line.0, line.1) };
    let (width, mut story) = (lines.iter().map(|line| label(line).len()).max().unwrap_or(0), String::new());
    lines.iter().for_each(|line| _ = writeln!(story, "{:width$}  {}", label(line), printable(&line.2)));
    if let Some(start) = loop_from {
        let _ = writeln!(story, "{:width$}  and {} again, for ever", "", ticks(start + 1, moments.len() - 1));
    }
    story
}
