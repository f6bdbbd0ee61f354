//! Changes JSON by splicing its text. A new entry is laid out as its neighbour is.

use std::collections::BTreeMap;
use std::ops::Range;

use foreknow_model::Diagnostic;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Change, Step, absent};

/// An item of a list, or a member of an object.
struct Entry {
    step: Step,
    /// With its key.
    whole: Range<usize>,
    value: Range<usize>,
}

fn entries(text: &str, within: &Range<usize>) -> Option<Vec<Entry>> {
    let part = &text[within.clone()];
    let mut values = match serde_json::from_str::<Vec<&RawValue>>(part) {
        Ok(items) => Vec::from_iter(items.into_iter().enumerate().map(|(at, value)| (Step::Index(at), value))),
        Err(_) => serde_json::from_str::<BTreeMap<String, &RawValue>>(part)
            .ok()?
            .into_iter()
            .map(|(key, value)| (Step::Key(key), value))
            .collect(),
    };
    values.sort_by_key(|(_, value)| value.get().as_ptr());
    let mut end = within.start + 1;
    let entry = |(step, value): (Step, &RawValue)| {
        let at = value.get().as_ptr().addr() - text.as_ptr().addr();
        let start = text.len() - text[end..].trim_start_matches([',', ' ', '\t', '\n']).len();
        end = at + value.get().len();
        Entry { step, whole: start..end, value: at..end }
    };
    Some(values.into_iter().map(entry).collect())
}

fn object<'a>(members: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    let members = members.map(|(key, value)| format!("{}: {}", Value::from(&**key), written(value)));
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}

fn written(value: &Value) -> String {
    value.as_object().map_or_else(|| value.to_string(), |members| object(members.iter()))
}

fn push(text: &mut String, within: &Range<usize>, entries: &[Entry], new: &str) {
    match entries.last() {
        Some(last) => {
            let before = &text[..last.whole.start];
            let gap = Some(&before[before.trim_end().len()..]).filter(|gap| !gap.is_empty()).unwrap_or(" ").to_owned();
            text.insert_str(last.whole.end, &format!(",{gap}{new}"));
        }
        None => text.insert_str(within.start + 1, new),
    }
}

pub(super) fn apply(mut text: String, change: &Change) -> Result<String, Diagnostic> {
    let (Change::Set(path, _) | Change::Append(path, _) | Change::Swap(path, ..) | Change::Move(path, _)) = change;
    let mut within =
        text.len() - text.trim_start().len()..text.trim_end().len().max(text.len() - text.trim_start().len());
    for (depth, step) in path.iter().enumerate() {
        let all = entries(&text, &within).ok_or_else(absent)?;
        match (all.iter().position(|entry| entry.step == *step), change, step) {
            (Some(at), Change::Set(_, Value::Null), _) if depth + 1 == path.len() => {
                let gone = match (at.checked_sub(1), all.get(at + 1)) {
                    (_, Some(next)) => all[at].whole.start..next.whole.start,
                    (Some(before), _) => all[before].whole.end..all[at].whole.end,
                    _ => within.start + 1..within.end - 1,
                };
                text.replace_range(gone, "");
                return Ok(text);
            }
            (Some(at), ..) => within = all[at].value.clone(),
            (None, Change::Set(_, Value::Null), _) => return Ok(text),
            (None, Change::Set(..) | Change::Append(..), Step::Key(key)) if text[within.clone()].starts_with('{') => {
                let empty = if depth + 1 == path.len() { "[]" } else { "{}" };
                push(&mut text, &within, &all, &format!("{}: {empty}", Value::from(&**key)));
                return apply(text, change);
            }
            _ => return Err(absent()),
        }
    }
    let items = || entries(&text, &within).filter(|_| text[within.clone()].starts_with('[')).ok_or_else(absent);
    match change {
        Change::Set(_, value) => text.replace_range(within, &written(value)),
        Change::Append(_, members) => {
            let items = items()?;
            push(&mut text, &within, &items, &object(members.iter().map(|(key, value)| (key, value))));
        }
        &Change::Swap(_, a, b) => {
            let items = items()?;
            let [first, second] =
                [a.min(b), a.max(b)].map(|at| items.get(at).map(|item| item.value.clone()).ok_or_else(absent));
            let first = first?;
            let second = second?;
            let old = text.clone();
            text.replace_range(second.clone(), &old[first.clone()]);
            text.replace_range(first, &old[second]);
        }
        Change::Move(..) => return Err(absent()),
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_layout_around_a_change_stays() {
        let text = "{\n  \"states\": [\n    {\"id\": 1,  \"z\": {\"é\": 1.50}},\n    {\"id\": 2}\n  ]\n}\n";
        for (change, old, new) in [
            (json!({ "set": [["states", 0, "id"], 7] }), "1, ", "7, "),
            (json!({ "set": [["states", 0, "z", "é"], null] }), "\"é\": 1.50", ""),
            (json!({ "set": [["states", 1], null] }), ",\n    {\"id\": 2}", ""),
            (json!({ "set": [["states", 1, "p", "\""], true] }), "2}", "2, \"p\": {\"\\\"\": true}}"),
            (json!({ "append": [["states"], [["id", 3], ["a", {}]]] }), "2}", "2},\n    {\"id\": 3, \"a\": {}}"),
            (
                json!({ "swap": [["states"], 1, 0] }),
                "{\"id\": 1,  \"z\": {\"é\": 1.50}},\n    {\"id\": 2}",
                "{\"id\": 2},\n    {\"id\": 1,  \"z\": {\"é\": 1.50}}",
            ),
        ] {
            assert_eq!(apply(text.into(), &serde_json::from_value(change).unwrap()).unwrap(), text.replace(old, new));
        }
        assert!(apply(" ".into(), &Change::Append(vec![Step::Index(3)], Vec::new())).is_err());
    }
}
