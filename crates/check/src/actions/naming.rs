//! Replays a run of an action file by its plain steps, and gives it the file's own names.

use foreknow_model::Value;
use foreknow_model::actions::{ActionFile, Step};
use rustc_hash::FxHashMap;

use super::search::Path;
use crate::{Action, State, Trace};

/// A lasso in the keys that bear on a goal is followed for at most so many steps, until the others repeat too.
const LONGEST_LASSO: usize = 100_000;

/// The keys that have a value.
pub(super) fn state(file: &ActionFile, values: impl IntoIterator<Item = Option<i64>>) -> State {
    let named =
        file.keys.iter().zip(values).filter_map(|(key, value)| {
            Some((key.declaration.name.clone(), key.declaration.domain.value(value? as f64)))
        });
    State { id: None, values: named.collect() }
}

/// `None` is to wait.
pub(super) fn action(file: &ActionFile, action: Option<usize>) -> Action {
    Action::named(&[action.map_or("(wait)", |action| file.domain.actions()[action].name()).into()])
}

/// The steps from `start`. In a lasso the last of them leads back to the state at `loop_from`.
pub(super) fn trace(file: &ActionFile, start: &[i64], steps: &[Step], loop_from: Option<usize>) -> Trace {
    let named = |values: &[i64]| state(file, values.iter().copied().map(Some));
    let mut trace = Trace { states: vec![named(start)], actions: Vec::new(), loop_from };
    for step in steps {
        let mut taken = action(file, step.action);
        if let Some(number) = step.player_move {
            let (name, _) = &file.rules().player_moves[number];
            taken.names.push(format!("player: {}", name.name()).into());
        }
        trace.actions.push(taken);
        trace.states.push(named(&step.next));
    }
    if loop_from.is_some() {
        trace.states.pop();
    }
    trace
}

/// An engine's trace of the lowered file. `None` if it is no run of the file.
pub(super) fn of_lowered(file: &ActionFile, lowered: &Trace) -> Option<Trace> {
    let number = |(_, value): (&str, &Value)| match *value {
        Value::Bool(truth) => Some(truth.into()),
        Value::Int(number) => Some(number),
        _ => None,
    };
    let states = lowered.states.iter().map(|state| state.values().map(number).collect());
    let states: Vec<Vec<i64>> = states.collect::<Option<_>>()?;
    let mut start = file.start();
    for key in file.open_facts() {
        start[key] = states[0][key];
    }
    let targets = states[1..].iter().chain(lowered.loop_from.map(|step| &states[step]));
    let mut steps = Vec::new();
    for (from, to) in states.iter().zip(targets) {
        let leading_there = file.steps(from).into_iter().filter(|step| step.next == *to);
        steps.push(leading_there.min_by_key(|step| (step.player_move.is_some(), step.cost))?);
    }
    (start == states[0]).then(|| trace(file, &start, &steps, lowered.loop_from))
}

/// A plan from `start`, with the values of the keys that have no bearing on its goal. `None` if it is no run of the file.
pub(super) fn of_path(file: &ActionFile, start: &[i64], path: &Path) -> Option<Trace> {
    let mut steps: Vec<Step> = Vec::new();
    // By each state in which the loop has started, how many steps came before.
    let mut loop_starts = FxHashMap::default();
    let mut place = 0;
    while place < path.actions.len() {
        let from = steps.last().map_or(start, |step| &step.next);
        if path.loop_from == Some(place) {
            if let Some(earlier) = loop_starts.insert(from.to_vec(), steps.len()) {
                return Some(trace(file, start, &steps, Some(earlier)));
            } else if steps.len() > LONGEST_LASSO {
                break;
            }
        }
        let agrees = |step: &Step| {
            step.next
                .iter()
                .zip(&path.values[place])
                .all(|(&own, planned)| planned.is_none_or(|planned| planned == own))
        };
        steps.push(file.steps(from).into_iter().find(|step| step.action == path.actions[place] && agrees(step))?);
        place = path.loop_from.filter(|_| place + 1 == path.actions.len()).unwrap_or(place + 1);
    }
    Some(trace(file, start, &steps, None))
}
