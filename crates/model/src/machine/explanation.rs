//! Answers "why did it do that?" from a machine's recording: each transition that could have fired, and why it did or not.

use std::collections::BTreeSet;

use foreknow_runtime::Operation;
use foreknow_runtime::machine::step::{Choice, Program, Stage};
use foreknow_runtime::machine::{Frame, read_recording};
use foreknow_source::{did_you_mean, printable};
use serde_json::json;

use super::wording;
use crate::Diagnostic;
use crate::behaviour::Summary;
use crate::rules::Expression;
use crate::tree::{RecordingQuery, unreadable_recording};

/// Tells of the ticks that `query` picks, from the bytes of the file `name`.
pub(crate) fn explain(name: &str, bytes: &[u8], query: &RecordingQuery) -> Result<Summary, Diagnostic> {
    let mut agents = BTreeSet::new();
    let listed = read_recording(bytes, &mut |agent| {
        agents.insert(agent);
        false
    });
    let agent = query.agent.or(agents.first().copied());
    let read = listed.and_then(|_| read_recording(bytes, &mut |each| Some(each) == agent));
    let (machine, frames) = read.map_err(|error| unreadable_recording(name, bytes, error))?;
    let program = machine.program();
    let chart = machine.chart();
    let ticks = frames.first().zip(frames.last()).map(|(first, last)| first.tick..=last.tick);
    let (agent, ticks) = query.refuse_missing(name, agent.zip(ticks))?;

    let names = || chart.states[1..].iter().map(|state| &*state.name).chain(machine.commands());
    if let Some(node) = query.node.as_deref().filter(|&node| names().all(|known| known != node)) {
        let error = Diagnostic::error("undeclared-name", format!("the machine has no state or command `{node}`"));
        return Err(error.in_file(name).with_hint(did_you_mean(node, names())));
    }
    let is_wanted = |&at: &usize| {
        let stages = [&frames[at].start[..], &frames[at].stages].concat();
        let is_about = |name: &str| {
            let names_state = |stage: &Stage| matches!(*stage, Stage::Enter(state) | Stage::Exit(state) if chart.states[state].name == name);
            stages.iter().any(names_state) || wording::commands(program, &stages).contains(&name)
        };
        match (query.tick, &query.node) {
            (Some(tick), _) => frames[at].tick == tick,
            (_, Some(name)) => is_about(name),
            _ => !stages.is_empty(),
        }
    };
    let wanted = Vec::from_iter((0..frames.len()).filter(is_wanted));
    let (mut summary, shown) = query.begin(agent, &agents, &ticks, &wanted);
    let ticks = shown
        .iter()
        .map(|&at| tell(program, &frames[at], at.checked_sub(1).map(|before| &frames[before]), &mut summary.text));
    let ticks = Vec::from_iter(ticks);
    summary.data.insert("ticks".into(), ticks.into());
    Ok(summary)
}

/// Adds a tick to `text`, and returns it as JSON.
fn tell(program: &Program, frame: &Frame, previous: Option<&Frame>, text: &mut String) -> serde_json::Value {
    let chart = program.chart();
    let layout = chart.layout;
    let shown = |slots: &[f64], slot: usize| {
        format!("{} = {}", chart.slots[slot].name, wording::value(chart, slot, slots[slot]))
    };
    let values = || (layout.variables().start..layout.facts().end).chain(layout.other());
    let is_new = |&slot: &usize| previous.is_none_or(|previous| previous.after[slot] != frame.guarded[slot]);
    let events =
        Vec::from_iter(layout.events().filter(|&slot| frame.guarded[slot] != 0.0).map(|slot| &*chart.slots[slot].name));
    let inputs = values().filter(is_new).map(|slot| shown(&frame.guarded, slot));
    let inputs = Vec::from_iter(inputs.chain(events.iter().map(|event| format!("on {event}"))));
    let with = if inputs.is_empty() { "" } else { ", with " };

    let mut lines = Vec::new();
    let before = wording::active_states(program, &frame.guarded).join(" and ");
    lines.push(if frame.start.is_empty() { format!("is in {before}") } else { format!("starts in {before}") });
    let first_commands = wording::commands(program, &frame.start);
    if !first_commands.is_empty() {
        lines.push(format!("does {}", first_commands.join(", ")));
    }
    let mut transitions = Vec::new();
    let mut read = |slot: usize| frame.guarded[slot];
    for choice in program.choices().iter().filter(|choice| program.is_active(choice.source, &mut read)) {
        for &transition in &choice.transitions {
            let name = wording::transition_name(chart, transition).replace('`', "");
            let outcome = outcome(program, frame, choice, transition);
            lines.push(format!("  {}: {outcome}", name.trim_start_matches("that ")));
            transitions.push(json!({ "transition": transition, "name": name, "outcome": outcome }));
        }
    }
    lines.extend(wording::moves(program, &frame.stages));
    lines.extend(
        layout
            .variables()
            .filter(|&slot| frame.after[slot] != frame.guarded[slot])
            .map(|slot| shown(&frame.after, slot)),
    );
    let commands = wording::commands(program, &frame.stages);
    if !commands.is_empty() {
        lines.push(format!("does {}", commands.join(", ")));
    }
    *text += &format!("\ntick {}{with}{}\n", frame.tick, printable(&inputs.join(", ")));
    for line in lines {
        *text += &format!("  {}\n", printable(&line));
    }
    let values =
        values().map(|slot| (chart.slots[slot].name.clone(), wording::value(chart, slot, frame.after[slot]).into()));
    json!({
        "tick": frame.tick,
        "states": wording::active_states(program, &frame.after),
        "values": serde_json::Map::from_iter(values),
        "events": events,
        "transitions": transitions,
        "commands": ([first_commands, commands].concat()),
    })
}

/// What became of a transition whose state was active.
fn outcome(program: &Program, frame: &Frame, choice: &Choice, number: usize) -> String {
    let chart = program.chart();
    let transition = &chart.transitions[number];
    let read = &mut |slot: usize| frame.guarded[slot];
    let guard = wording::expression(chart, transition.guard);
    if let Some(unmet) = unmet_part(&guard, &frame.guarded) {
        let is_timer = |slot: u32| (slot as usize) < chart.layout.variables().start;
        return match (unmet, unmet.operands()) {
            (Expression::Apply(Operation::AtMost, _), &[_, Expression::Input(slot)]) if is_timer(slot) => {
                let awaits_event = transition.delay.is_some() && frame.guarded[slot as usize] == 0.0;
                if awaits_event { "its event has not come" } else { "its time has not come" }.into()
            }
            (&Expression::Input(slot), _) if chart.layout.events().contains(&(slot as usize)) => {
                format!("{} was not sent", chart.slots[slot as usize].name)
            }
            _ => format!("{} is false", wording::spelt(chart, unmet)),
        };
    }
    let (measure, is_ready) = match (transition.score, transition.weight) {
        (Some(_), _) => {
            let score = program.score(number, read);
            let hysteresis = chart.states[choice.source].hysteresis;
            let has_bonus = score > 0.0 && hysteresis > 0.0 && program.stays(number, read);
            let bonus = if has_bonus { format!(" and {hysteresis} for hysteresis") } else { String::new() };
            (format!("scores {score:.3}{bonus}, and "), score > 0.0)
        }
        (_, Some(_)) => {
            (format!("weighs {:.3}, and ", program.weight(number, read)), program.weight(number, read) > 0.0)
        }
        _ => (String::new(), true),
    };
    let is_best = choice.is_scored && program.best(choice, read) == Some(number);
    let fate = match frame.stages.contains(&Stage::Take(number)) {
        true => "fires",
        false if !is_ready => "is not ready",
        false if is_best && program.stays(number, read) => "wins, so the machine stays",
        false if is_best => "wins, but another comes first",
        false if measure.is_empty() => "is ready, and another comes first",
        false => "another wins",
    };
    format!("{measure}{fate}")
}

/// The first part of a condition that keeps it from holding.
fn unmet_part<'a>(condition: &'a Expression, slots: &[f64]) -> Option<&'a Expression> {
    match condition {
        Expression::Apply(Operation::And, parts) => parts.iter().find_map(|part| unmet_part(part, slots)),
        _ => (!condition.holds(&mut |slot| slots[slot as usize])).then_some(condition),
    }
}
