//! The events that exclude each other.
//!
//! If a game does send two of them together, the one that is listed first counts. So no verdict rests on its promise.

use foreknow_runtime::Operation;
use foreknow_source::did_you_mean;

use crate::Diagnostic;
use crate::rules::{Content, Errors, Item, Kind, Table, Typed};

/// For each event, by its place in `events`, those that come before it in its group.
pub(crate) fn rivals(file: &Table, errors: &mut Errors) -> Vec<Vec<usize>> {
    let events = file.each("events");
    let names = Vec::from_iter(events.iter().map(|event| event.text(&mut Vec::new()).unwrap_or_default()));
    let mut rivals = vec![Vec::new(); events.len()];
    let Some(item) = file.get("exclusive") else { return rivals };
    let is_list = |item: &Item| matches!(item.content, Content::List(_));
    let groups = match &item.content {
        Content::Boolean(false) => Vec::new(),
        Content::Boolean(true) => vec![events],
        Content::List(groups) if groups.iter().all(is_list) => groups.iter().map(Item::list).collect(),
        Content::List(group) => vec![&group[..]],
        _ => item.refuse("true, a list of events, or a list of such lists", errors).unwrap_or_default(),
    };
    let mut is_grouped = vec![false; events.len()];
    for group in groups {
        let mut earlier = Vec::new();
        for member in group {
            let Some(name) = member.text(errors) else { continue };
            let Some(event) = names.iter().position(|&known| known == name) else {
                let error = Diagnostic::error("undeclared-name", format!("`{name}` is not an event"));
                errors.push(error.at(member.place.clone()).with_hint(did_you_mean(name, names.iter().copied())));
                continue;
            };
            if std::mem::replace(&mut is_grouped[event], true) {
                let error = Diagnostic::error("repeated-name", format!("`{name}` is in `exclusive` already"));
                errors.push(error.at(member.place.clone()));
            }
            rivals[event].clone_from(&earlier);
            earlier.push(event);
        }
    }
    rivals
}

/// That an event was sent, and none of its rivals.
pub(crate) fn counts(sent: Typed, rivals: Vec<Typed>) -> Typed {
    if rivals.is_empty() {
        return sent;
    }
    let unsent = rivals.into_iter().map(|rival| Typed::apply(Operation::Not, vec![rival], Kind::Boolean));
    Typed::apply(Operation::And, unsent.chain([sent]).collect(), Kind::Boolean)
}
