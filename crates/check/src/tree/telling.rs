//! A run of a tree in the designer's own names, and as a script that the runtime has been seen to play.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_model::Value;
use foreknow_model::ir::{Compiled, Played, Scenario};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Event, Kind, is_running};

use super::walker::Note;
use crate::enumerated::{Moment, assignment};
use crate::trace::Named;
use crate::{Action, Course, State};

/// The state that a tick ended in, and what happened in it.
pub(super) type Tick<'a> = (Vec<u64>, Vec<Note<'a>>);

/// The runtime did not do what the verifier said that it would.
pub(super) struct Mismatch;

pub(super) fn moment(compiled: &Compiled, state: &[u64], notes: &[Note<'_>]) -> Moment {
    let program = compiled.tree.program();
    let (nodes, entries) = (&program.plan.nodes, &program.plan.entries);
    let named = |key: Key, value| Some((Arc::<str>::from(&*entries[key.index()].name), Value::of_entry(&value)?));
    let (mut facts, mut deeds, mut names, mut calls) = (Vec::<Named>::new(), Vec::new(), Vec::new(), Vec::new());
    for &note in notes {
        let mut say = |node: usize, what: &str| calls.push(format!("{} {what}", nodes[node].name));
        match note {
            Note::Fact(key, value) => facts.extend(named(key, value)),
            Note::Call(node, status) => say(node, Played::verb(status)),
            Note::Event(node, Event::Returned(status)) if matches!(nodes[node].kind, Kind::Wait | Kind::Test) => {
                say(node, Played::verb(Some(status)))
            }
            Note::Event(node, Event::Halted) if nodes[node].kind == Kind::Wait => say(node, Played::verb(None)),
            Note::Event(node, Event::Noted(remark)) => say(node, &format!("({})", remark.describe())),
            Note::Event(node, Event::Blocked(hook)) => say(node, &format!("(stopped by its {})", hook.attribute())),
            Note::Fault(node, fault) => say(node, &format!("(fault: {})", fault.describe(&compiled.tree))),
            _ => {}
        }
    }
    names.extend(calls.iter().map(|call| Arc::from(&**call)));
    deeds.extend((!calls.is_empty()).then(|| calls.join(", ")));
    let keys = (0..entries.len()).map(Key::new).filter(|key| !entries[key.index()].fact);
    let board = Vec::from_iter(keys.filter_map(|key| named(key, program.load(state, key))));
    let senses = facts.iter().chain(&board).map(|(name, value)| (name.clone(), assignment(name, value))).collect();
    let active = (0..nodes.len())
        .filter(|&node| is_running(state, node) && program.children(node).all(|child| !is_running(state, child)));
    let running = Vec::from_iter(active.map(|node| &*nodes[node].name)).join(", ");
    let scene = if running.is_empty() { "nothing is running".into() } else { format!("running: {running}") };
    let values = [("running".into(), Value::Symbol(running.into()))]
        .into_iter()
        .chain(facts.iter().cloned())
        .chain(board)
        .collect();
    let events = notes.iter().filter_map(|note| match *note {
        Note::Event(node, event) => Some((node, Ok(event))),
        Note::Fault(node, fault) => Some((node, Err(fault))),
        _ => None,
    });
    let action = Action { names, inputs: facts, course: Course::Tree(events.collect()) };
    Moment { state: State { id: None, values }, action, scene, senses, deeds }
}

/// The script that plays `ticks`, of which the first is the start. There is none if anything was guessed on the way.
pub(super) fn script(compiled: &Compiled, ticks: &[Tick<'_>]) -> Result<Option<String>, Mismatch> {
    let (plan, ticks) = (&compiled.tree.program().plan, &ticks[1..]);
    let mut scenario = Scenario::default();
    let (mut calls, mut writer, mut is_guessed) = (Vec::new(), "", false);
    scenario.ticks = ticks.len();
    for (tick, &note) in
        ticks.iter().enumerate().flat_map(|(tick, (_, notes))| notes.iter().map(move |note| (tick, note)))
    {
        match note {
            Note::Guess => is_guessed = true,
            Note::Fact(key, value) => {
                let values = scenario
                    .facts
                    .entry(plan.entries[key.index()].name.clone())
                    .or_insert_with(|| vec![None; ticks.len()]);
                values[tick] = Value::of_entry(&value);
            }
            Note::Call(node, status) => {
                writer = &plan.nodes[node].name;
                scenario.leaves.entry(writer.to_owned()).or_default().extend(status);
                scenario.writes.entry(writer.to_owned()).or_default().push(BTreeMap::new());
                calls.push((node, status));
            }
            Note::Wrote(key, value) => {
                let writes = scenario.writes.get_mut(writer).and_then(|calls| calls.last_mut());
                writes.into_iter().for_each(|writes| {
                    writes.extend(Value::of_entry(&value).map(|value| (plan.entries[key.index()].name.clone(), value)))
                });
            }
            Note::Picked(node, place) => scenario.picks.entry(plan.nodes[node].name.clone()).or_default().push(place),
            Note::Event(..) | Note::Fault(..) => {}
        }
    }
    scenario.writes.retain(|_, calls| calls.iter().any(|writes| !writes.is_empty()));
    let played = compiled.play(&scenario, false).map_or(Vec::new(), |played| played.0);
    let ends_in_fault = played.last().is_some_and(|tick| tick.status.is_none());
    let made = Vec::from_iter(played.into_iter().flat_map(|tick| tick.calls));
    let has_unknowns = || {
        ticks.iter().flat_map(|tick| &tick.1).any(
            |note| matches!(note, Note::Fact(_, value) | Note::Wrote(_, value) if Value::of_entry(value).is_none()),
        )
    };
    match made == calls {
        _ if is_guessed => Ok(None),
        true => Ok(Some(format!("{}\n", scenario.to_json()))),
        // A playback stops at a fault, and lacks the values that the model left open.
        false if ends_in_fault || has_unknowns() => Ok(None),
        false => Err(Mismatch),
    }
}
