//! What `info` says of a machine, and its picture.

use foreknow_runtime::machine::Machine;
use foreknow_runtime::machine::chart::ROOT;
use foreknow_source::printable;
use serde_json::json;

use super::MachineFile;
use crate::behaviour::{Behaviour, Listing, Summary};
use crate::tree::Compiled;
use crate::{Diagnostic, Error};

/// The most pairs that `info --relations` lists.
const MOST_PAIRS: usize = 5_000_000;

pub(super) fn summary(file: &MachineFile, with_relations: bool) -> Result<Summary, Error> {
    let chart = file.chart();
    let mut summary = Summary::default();
    let layout = chart.layout;
    summary.add("kind", "machine");
    summary.list("states", chart.states[1..].iter().map(|state| &*state.name));
    summary.add("transitions", chart.transitions.len());
    let names = |slots: std::ops::Range<usize>| chart.slots[slots].iter().map(|slot| &*slot.name);
    if let Some(trees) = &file.trees {
        let tree = &trees.compiled.tree;
        let shown = tree.keys().map(|(_, name)| name).filter(|name| !Compiled::is_hidden(name));
        summary.list("events", names(layout.events()));
        summary.list("blackboard", shown);
        summary.list("leaves", tree.actions().filter(|&action| chart.commands.iter().all(|command| command != action)));
        summary.add("bytes_per_agent", tree.bytes_per_agent());
    } else {
        summary.list("facts", names(layout.facts()));
        summary.list("events", names(layout.events()));
        summary.list("variables", names(layout.variables()));
    }
    summary.list("commands", chart.commands.iter().map(String::as_str));
    summary.list("attributes", file.attributes().iter().map(|attribute| &*attribute.declaration.name));
    summary.list("npcs", chart.npcs.iter().map(|(name, _)| &**name));
    if with_relations && !file.uses_roster {
        let error = Diagnostic::error("usage", "relations are listed for the NPCs of a roster, and none is in use");
        return Err(error.at(file.place()).with_hint("name one with `--roster`".to_owned()).into());
    }
    if with_relations {
        summary.text.clear();
        relations(file, &mut summary)?;
    } else {
        summary.list("relation_names", chart.relations.iter().map(|(name, _)| &**name));
    }
    Ok(summary)
}

/// The relations are those that a game would compute, from the baked file.
fn relations(file: &MachineFile, summary: &mut Summary) -> Result<(), Diagnostic> {
    let refusal = |code, message: String| Diagnostic::error(code, message).at(file.place());
    let machine =
        Machine::from_bytes(&file.chart().to_bytes()).map_err(|error| refusal("internal", error.to_string()))?;
    let mut data = serde_json::Map::new();
    let mut room = MOST_PAIRS;
    for (name, relation) in file.chart().relations.iter().filter_map(|(name, _)| Some((name, machine.relation(name)?)))
    {
        let mut pairs = Vec::new();
        for (own, attributes) in machine.npcs() {
            let related =
                machine.npcs().filter(|&(other, others)| other != own && machine.relates(relation, attributes, others));
            let others = Vec::from_iter(related.map(|(other, _)| other));
            room = (room.checked_sub(others.len()))
                .ok_or_else(|| refusal("too-large", format!("there are over {MOST_PAIRS} pairs to list")))?;
            if !others.is_empty() {
                summary.text += &(printable(&format!("{own} {name} {}", others.join(", "))) + "\n");
            }
            pairs.extend(others.into_iter().map(|other| json!([own, other])));
        }
        if pairs.is_empty() {
            summary.text += &format!("nobody {name} anybody\n");
        }
        data.insert(name.clone(), pairs.into());
    }
    if data.is_empty() {
        summary.text += "the machine declares no relations\n";
    }
    summary.data.insert("relations".into(), data.into());
    Ok(())
}

/// A box for each state. One that holds others has an arrow to the first of them, and each of those says where it is.
pub(super) fn picture(file: &MachineFile) -> Listing {
    let chart = file.chart();
    let mut listing = Listing::default();
    let any = chart.states.len() - 1;
    let node = |state: usize| if state == ROOT { any } else { state - 1 };
    for (number, (state, written)) in chart.states.iter().zip(&file.states).enumerate().skip(1) {
        let inside = (state.parent != ROOT).then(|| format!("inside {}", chart.states[state.parent].name));
        let lines = [state.name.clone()].into_iter().chain(inside).chain(written.lines.iter().cloned());
        let marks = [(state.is_parallel, "parallel"), (written.is_final, "final")];
        let lines =
            lines.chain(marks.into_iter().filter(|&(is_so, _)| is_so).map(|(_, word)| word.to_owned())).collect();
        let root = &chart.states[ROOT];
        listing.states.push((lines, root.initial == Some(number) || root.is_parallel && state.parent == ROOT));
        let entered =
            if state.is_parallel { &file.program.positions[number].children } else { state.initial.as_slice() };
        listing.transitions.extend(entered.iter().map(|&child| (node(number), node(child), "starts in".to_owned())));
    }
    if chart.transitions.iter().any(|transition| transition.source == ROOT) {
        listing.states.push((vec!["any state".into()], false));
    }
    for (transition, written) in chart.transitions.iter().zip(&file.transitions) {
        let label =
            if transition.target.is_some() { written.label.clone() } else { format!("stays:\n{}", written.label) };
        let from = node(transition.source);
        let to = node(transition.target.unwrap_or(transition.source));
        let shares_arrow = listing
            .transitions
            .iter()
            .rev()
            .take_while(|&&(source, _, _)| source == from)
            .any(|&(_, target, _)| target == to);
        listing.transitions.push((from, to, if shares_arrow { format!("or {label}") } else { label }));
    }
    listing
}
