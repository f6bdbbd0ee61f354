//! A model's verdicts, each with the frames of its counterexample.

use foreknow_check::json::Json;
use foreknow_check::{Assumption, Course, Options, Outcome, RuleStatus, Trace, check};
use foreknow_model::tree::TreeFile;
use foreknow_model::{Model, Spec, SpecKind};
use serde_json::{Value, json};

use crate::api::{Reply, told};
use crate::files::{Name, tidy};
use crate::frames::{Frame, Narrator, title, written};
use crate::view::design_of;

/// Of a longer run, only the end is shown.
const MOST_FRAMES: usize = 2000;

/// With a `formula`, that alone is checked.
pub(crate) fn of(name: &Name, formula: Option<&str>, options: &Options) -> Reply {
    let mut model = Model::read(name.path())?;
    let asked = formula.map(|formula| model.parse_spec("the question", formula)).transpose()?;
    let specs = asked.as_ref().map_or(model.specs(), std::slice::from_ref);
    let report = check(&model, specs, options)?;
    let verdicts = specs.iter().zip(report.outcomes()).map(|(spec, outcome)| verdict(&model, spec, outcome));
    let states = report.reachable_states().map(|count| count.to_string());
    let assumes = Assumption::summary(report.outcomes().iter().flat_map(Outcome::assumptions));
    Ok(json!({
        "verdicts": Value::from_iter(verdicts),
        "assumes": assumes,
        "warnings": told(report.warnings()),
        "states": states,
    }))
}

fn verdict(model: &Model, spec: &Spec, outcome: &Outcome) -> Value {
    let status = match outcome.status() {
        RuleStatus::Passed => "ok",
        RuleStatus::Failed => "broken",
        RuleStatus::Unknown => "unknown",
    };
    let (frames, place) = (outcome.trace().map(|trace| frames(model, trace)), spec.place());
    let skipped = frames.as_ref().map_or(0, |frames| frames.len().saturating_sub(MOST_FRAMES));
    json!({
        "status": status,
        "name": spec.name(),
        "sentence": spec.sentence().unwrap_or(spec.text()),
        "figure": (spec.kind() == SpecKind::Compute).then_some(Json(outcome.verdict())),
        "expected": spec.expected(),
        "reason": outcome.reason(),
        "moral": spec.moral().filter(|_| spec.expected()),
        "file": tidy(place.file()),
        "line": place.position().0,
        "frames": frames.as_ref().map(|frames| &frames[skipped..]),
        "loopsTo": outcome.trace().and_then(Trace::loop_from).map(|start| title(start + 1)),
    })
}

/// In a lasso, the last frame is the step that closes the loop.
fn frames(model: &Model, trace: &Trace) -> Vec<Frame> {
    let mut narrator = TreeFile::of(model).ok().and_then(Narrator::of_file);
    let (states, mut before) =
        (trace.states().iter().chain(trace.loop_from().map(|start| &trace.states()[start])), None);
    let frame = |(tick, state): (usize, &foreknow_check::State)| {
        let is_own = |name: &str| narrator.is_none() || name != "running";
        let values =
            state.values().filter(|each| is_own(each.0)).map(|(name, value)| (name.to_owned(), written(value)));
        let mut frame = Frame { title: title(tick), values: values.collect(), ..Frame::default() };
        let action = tick.checked_sub(1).and_then(|before| trace.actions().get(before));
        match (action.map_or(&Course::Untold, |action| action.course()), &mut narrator, design_of(model)) {
            (Course::Tree(events), Some(narrator), _) => narrator.tell(events, &mut frame),
            (_, Some(_), _) => {}
            (course, _, Some(design)) => {
                let (fired, deeds) =
                    if let Course::Machine(fired, deeds) = course { (*fired, &deeds[..]) } else { (None, &[][..]) };
                frame.place_in(design, &state.value("state").map(written).unwrap_or_default(), fired);
                frame.lines = deeds.iter().map(|deed| (0, deed.clone())).collect();
                let events = &design.chart().slots[design.chart().layout.events()];
                frame.values.retain(|(name, value)| value != "false" || events.iter().all(|event| event.name != *name));
            }
            _ => {
                let values =
                    || Vec::from_iter(state.values().map(|(name, value)| format!("{name} = {value}"))).join(", ");
                let key = state.id().map_or_else(values, |id| id.to_string());
                frame.edge = before.replace(key.clone()).map(|before| [before, key.clone()]);
                frame.marks.insert(key, "active");
                frame.lines.extend(action.map(|action| (0, action.to_string())).filter(|line| !line.1.is_empty()));
            }
        }
        frame
    };
    states.enumerate().map(frame).collect()
}
