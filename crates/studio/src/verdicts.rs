//! A model's verdicts, each with the frames of its counterexample.

use foreknow_check::json::Json;
use foreknow_check::{Assumption, Options, Outcome, RuleStatus, TickEvents, Trace, check};
use foreknow_model::machine::MachineFile;
use foreknow_model::tree::TreeFile;
use foreknow_model::{Model, Spec, SpecKind};
use foreknow_source::FileSystem;
use serde_json::{Value, json};

use crate::api::{Reply, diagnostics_json};
use crate::files::{Name, load, page_path};
use crate::frames::{Frame, TickDescriber, leaves_among, title, written};

/// Of a longer run, only the end is shown.
const MOST_FRAMES: usize = 2000;

/// With a `formula`, that alone is checked.
pub(crate) fn of(disk: &FileSystem, name: &Name, formula: Option<&str>, options: &Options) -> Reply {
    let mut model = load(disk, name)?;
    let asked = formula.map(|formula| model.parse_spec("the question", formula)).transpose()?;
    let specs = asked.as_ref().map_or(model.specs(), std::slice::from_ref);
    let report = check(&model, specs, options)?;
    let verdicts = specs.iter().zip(report.outcomes()).map(|(spec, outcome)| verdict(&model, spec, outcome));
    let states = report.reachable_states().map(|count| count.to_string());
    let assumes = Assumption::summary(report.outcomes().iter().flat_map(Outcome::assumptions));
    Ok(json!({
        "verdicts": Value::from_iter(verdicts),
        "assumes": assumes,
        "warnings": diagnostics_json(report.warnings()),
        "states": states,
    }))
}

fn verdict(model: &Model, spec: &Spec, outcome: &Outcome) -> Value {
    let status = match outcome.status() {
        RuleStatus::Passed => "ok",
        RuleStatus::Failed => "broken",
        RuleStatus::Unknown => "unknown",
    };
    let frames = outcome.trace().map(|trace| frames(model, trace));
    let place = spec.place();
    let skipped = frames.as_ref().map_or(0, |frames| frames.len().saturating_sub(MOST_FRAMES));
    json!({
        "status": status,
        "name": spec.name(),
        "sentence": spec.sentence().unwrap_or(spec.text()),
        "figure": (spec.kind() == SpecKind::Compute).then_some(Json(outcome.verdict())),
        "expected": spec.expected(),
        "reason": outcome.reason(),
        "consequence": spec.consequence().filter(|_| spec.expected()),
        "file": page_path(place.file()),
        "line": place.position().0,
        "frames": frames.as_ref().map(|frames| &frames[skipped..]),
        "loopsTo": outcome.trace().and_then(Trace::loop_from).map(|start| title(start + 1)),
    })
}

/// In a lasso, the last frame is the step that closes the loop.
fn frames(model: &Model, trace: &Trace) -> Vec<Frame> {
    let trees = MachineFile::of(model).and_then(|machine| machine.trees.as_ref());
    let of_file = || TreeFile::of(model).ok().and_then(TickDescriber::of_file);
    let mut describer = trees.map(|trees| TickDescriber::of_machine(&trees.compiled.tree)).or_else(of_file);
    let states = trace.states().iter().chain(trace.loop_from().map(|start| &trace.states()[start]));
    let mut before = None;
    let frame = |(tick, state): (usize, &foreknow_check::State)| {
        let is_own = |name: &str| describer.is_none() || name != "running";
        let values =
            state.values().filter(|(name, _)| is_own(name)).map(|(name, value)| (name.to_owned(), written(value)));
        let mut frame = Frame { title: title(tick), values: values.collect(), ..Frame::default() };
        let action = tick.checked_sub(1).and_then(|before| trace.actions().get(before));
        match (action.map_or(&TickEvents::None, |action| action.events()), &mut describer, MachineFile::of(model)) {
            (TickEvents::Tree(events), Some(describer), machine_file) => {
                describer.describe(events, &mut frame);
                if let Some(machine_file) = machine_file {
                    frame.place_in(machine_file, &leaves_among(machine_file, &frame.values), None);
                }
            }
            (_, Some(_), _) => {}
            (events, _, Some(machine_file)) => {
                let (fired, effects) = if let TickEvents::Machine(fired, effects) = events {
                    (*fired, &effects[..])
                } else {
                    (None, &[][..])
                };
                frame.place_in(machine_file, &leaves_among(machine_file, &frame.values), fired);
                frame.lines = effects.iter().map(|effect| (0, effect.clone())).collect();
                let events = &machine_file.chart().slots[machine_file.chart().layout.events()];
                frame.values.retain(|(name, value)| value != "false" || events.iter().all(|event| event.name != *name));
            }
            _ => {
                let values =
                    || Vec::from_iter(state.values().map(|(name, value)| format!("{name} = {value}"))).join(", ");
                let key = state.id().map_or_else(values, |id| id.to_string());
                frame.edge = before.replace(key.clone()).map(|before| [before, key.clone()]);
                frame.marks.insert(key, "active");
                frame.lines.extend(action.map(|action| (0, action.to_string())).filter(|(_, text)| !text.is_empty()));
            }
        }
        frame
    };
    states.enumerate().map(frame).collect()
}
