//! Compiles a machine's declarations, relations, roster and rules. Its states are read by [`states`].

use std::path::Path;
use std::sync::Arc;

use foreknow_runtime::machine::chart::{Chart, Layout, Slot};
use foreknow_runtime::machine::step::Program;
use foreknow_source::{Place, Source, conclude};

use super::names::{ATTRIBUTE, EVENT, Meaning, Names, STATE, SlotType, VARIABLE};
use super::roster::{self, Roster};
use super::states::{self, Outline};
use super::{Attribute, MachineFile};
use crate::rules::{Domain, Errors, Kind, Rulebook, Scope, Table, check_name, declarations};
use crate::{Diagnostic, Error, LoadOptions, Spec};

pub(crate) const KEYS: [&str; 14] = [
    "format",
    "initial",
    "events",
    "roster",
    "keeps_other",
    "facts",
    "variables",
    "attributes",
    "definitions",
    "relations",
    "states",
    "transitions",
    "npcs",
    "rule",
];

/// The machine, its rules, and any warnings.
pub(crate) fn compile(file: &Table, options: &LoadOptions) -> Result<(MachineFile, Vec<Spec>, Vec<Diagnostic>), Error> {
    let source = &file.place.source;
    let mut errors = Vec::new();
    if file.get("states").is_none() && file.get("state").is_none() {
        let error =
            Diagnostic::error("missing-key", "this is not a machine, as it has no states").at(file.place.clone());
        return Err(error
            .with_hint("add a table such as `[states.Idle]`; if these are a tree's rules, name the tree".to_owned())
            .into());
    }
    file.allow(&KEYS, "a machine", &mut errors);
    let outline = Outline::read(file, &mut errors);
    let mut names = Names::default();
    let mut chart = Chart::default();
    declare(file, &outline, &mut names, &mut chart, &mut errors);
    let keeps_other = file.get("keeps_other").and_then(|item| item.boolean(&mut errors)).unwrap_or(false);
    // A name whose declaration has an error would be reported again at each use.
    errors.append(&mut names.errors);
    let mut errors = conclude(errors)?;

    chart.npcs = npcs(file, source, options, &names.attributes, &mut errors);
    let uses_roster = !chart.npcs.is_empty() && !options.all_attributes;
    let mut errors = conclude(errors)?;
    names.npcs = uses_roster.then(|| chart.npcs.iter().map(|(name, _)| Arc::from(&**name)).collect());
    names.commands = outline.commands();
    define(file, &mut names, &mut chart, &mut errors);
    let (states, transitions) = states::read(&outline, &mut names, &mut chart, &mut errors);
    chart.commands.clone_from(&names.commands);

    let own_rules = match &options.rules {
        Some(path) => Some(Table::open(&options.files, path)?),
        None => None,
    };
    if let Some(rules) = &own_rules {
        rules.allow(&["format", "rule"], "a machine's rules file", &mut errors);
    }
    let mut book = Rulebook::default();
    let specs = book.read(own_rules.as_ref().unwrap_or(file), source, &mut names, &mut errors);
    errors.append(&mut names.errors);
    let warnings = conclude(errors)?;
    let program = Program::new(chart).ok_or_else(|| {
        Diagnostic::error("too-large", "the machine has too many states and transitions").at(file.place.clone())
    })?;
    let source = source.clone();
    Ok((MachineFile { program, book, states, transitions, keeps_other, uses_roster, names, source }, specs, warnings))
}

/// Gives every name its meaning, and lays out the slots.
fn declare(file: &Table, outline: &Outline<'_>, names: &mut Names, chart: &mut Chart, errors: &mut Errors) {
    let mut add =
        |names: &mut Names, name: String, domain: &Domain, place: &Place, start: Option<f64>, is_upper_end| {
            let (min, max) = domain.bounds();
            let members = if let Domain::List(list) = domain {
                list.iter().map(|name| name.to_string()).collect()
            } else {
                Vec::new()
            };
            let start = start.unwrap_or(0.0_f64.max(min).min(max));
            let is_whole = !matches!(domain, Domain::Float { .. });
            chart.slots.push(Slot { name, min, max, start, is_whole, is_upper_end, members });
            names.slots.push(SlotType { domain: domain.clone(), place: place.clone() });
            Meaning::Slot(names.slots.len() - 1)
        };
    let leaves = outline.states.iter().filter(|state| state.is_leaf()).map(|state| Arc::from(state.name));
    add(names, "state".into(), &Domain::List(leaves.collect()), &file.place, None, false);
    for (number, state) in outline.states.iter().enumerate().skip(1) {
        names.declare(state.name, &state.place, STATE, Meaning::State(number, state.leaves.clone()));
    }
    let longest = outline.longest_by_depth();
    for (depth, &max) in longest.iter().enumerate() {
        add(names, format!("timer {depth}"), &Domain::Integer { min: 0, max }, &file.place, None, false);
    }

    let variables = declarations(file, "variables", &["initial"], errors);
    for variable in &variables {
        if matches!(variable.domain, Domain::Float { .. }) {
            let error = Diagnostic::error("bad-type", "a variable cannot be a float").at(variable.place.clone());
            errors.push(error.with_hint("count in whole steps, or let the game keep it and make it a fact".to_owned()));
        }
        let initial = variable.details.as_ref().and_then(|details| details.get("initial"));
        let start = initial.and_then(|initial| variable.domain.read(initial, errors));
        let meaning = add(names, variable.name.to_string(), &variable.domain, &variable.place, start, false);
        names.declare(&variable.name, &variable.place, VARIABLE, meaning);
    }
    let facts = declarations(file, "facts", &[], errors);
    for fact in &facts {
        let meaning = add(names, fact.name.to_string(), &fact.domain, &fact.place, None, false);
        names.declare(&fact.name, &fact.place, "a fact", meaning);
    }
    for event in file.each("events") {
        let name = event.text(errors).filter(|name| check_name(name, &event.place, errors));
        let meaning = add(names, name.unwrap_or_default().to_owned(), &Domain::Boolean, &event.place, None, false);
        if let Some(name) = name {
            names.declare(name, &event.place, EVENT, meaning.clone());
        }
    }

    let mut attributes = Vec::new();
    let mut width = 0;
    for declaration in declarations(file, "attributes", &Attribute::KEYS, errors) {
        names.declare(&declaration.name, &declaration.place, ATTRIBUTE, Meaning::Attribute(attributes.len()));
        attributes.push(Attribute::new(declaration, width, errors));
        width += attributes[attributes.len() - 1].width();
    }
    for owner in ["", "other."] {
        for attribute @ Attribute { declaration, .. } in &attributes {
            let ends: &[&str] = if attribute.is_range { &[".min", ".max"] } else { &[""] };
            for (at, end) in ends.iter().enumerate() {
                let name = format!("{owner}{}{end}", declaration.name);
                let start = attribute.default.map(|ends| ends[at]);
                add(names, name, &declaration.domain, &declaration.place, start, at == 1);
            }
        }
    }
    for (section, noun) in [("definitions", "a definition"), ("relations", "a relation")] {
        for item in file.section(section, errors) {
            check_name(&item.key, &item.key_place, errors);
            let meaning = item.formula(errors).map_or(Meaning::Faulty, Meaning::Unread);
            names.declare(&item.key, &item.key_place, noun, meaning);
        }
    }
    let timers = longest.len();
    let events = file.each("events").len();
    chart.layout = Layout { timers, variables: variables.len(), facts: facts.len(), events, attributes: width };
    names.layout = chart.layout;
    names.attributes = attributes;
}

/// Reads the definitions, used or not, and compiles the relations.
fn define(file: &Table, names: &mut Names, chart: &mut Chart, errors: &mut Errors) {
    for item in file.section("definitions", errors) {
        let _ = names.name(&item.key);
    }
    for item in file.section("relations", errors) {
        match names.name(&item.key) {
            Some(Ok(typed)) if typed.kind == Kind::Boolean && names.is_of_attributes(&typed.expression) => {
                chart.relations.push((item.key.clone(), states::compile(&typed.expression, &mut chart.code)));
            }
            Some(Ok(_)) => {
                let message = "a relation is a condition on the attributes of `self` and `other`, and on nothing else";
                let hint = "move this to `[definitions]`".to_owned();
                errors.push(Diagnostic::error("bad-relation", message).at(item.place.clone()).with_hint(hint));
            }
            _ => {}
        }
    }
}

fn npcs(file: &Table, source: &Source, options: &LoadOptions, attributes: &[Attribute], errors: &mut Errors) -> Roster {
    let found = match (&options.roster, &options.roster_text, file.get("roster")) {
        (Some(path), Some(text), _) => Source::new(&path.to_string_lossy(), text.clone()),
        (Some(path), None, _) => options.files.read_text(path),
        (None, _, None) => return roster::of_table(file, attributes, errors),
        (None, _, Some(item)) if file.get("npcs").is_some() => {
            Err(Diagnostic::error("two-rosters", "the machine has both `roster` and `[npcs]`")
                .at(item.key_place.clone())
                .with_hint("keep one of them".to_owned()))
        }
        (None, _, Some(item)) => {
            let Some(name) = item.text(errors) else { return Vec::new() };
            let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
            options.files.read_text(&folder.join(name.replace('\\', "/"))).map_err(|error| error.at(item.place.clone()))
        }
    };
    match found {
        Ok(found) => roster::read(&found, attributes, errors),
        Err(error) => {
            errors.push(error);
            Vec::new()
        }
    }
}
