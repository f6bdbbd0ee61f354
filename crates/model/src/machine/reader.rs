//! Compiles a machine's declarations, relations, roster and rules. Its states are read by [`states`].

use std::path::Path;
use std::sync::Arc;

use foreknow_runtime::machine::chart::{Chart, Clock};
use foreknow_runtime::machine::step::Program;
use foreknow_runtime::time::DT_FACT;
use foreknow_source::{Source, conclude};

use super::controls::Controls;
use super::names::{ATTRIBUTE, EVENT, Meaning, Names, STATE, VARIABLE};
use super::outline::Outline;
use super::roster::{self, Roster};
use super::{Attribute, MachineFile, events, states};
use crate::options::Setting;
use crate::rules::{Content, Domain, Errors, Item, Kind, Pace, Rulebook, Scope, Table, check_name, declarations};
use crate::tree::pursuit::ACTION_FILE;
use crate::tree::statechart;
use crate::{Diagnostic, Error, LoadOptions, Spec};

pub(crate) const KEYS: [&str; 20] = [
    "format",
    "initial",
    "parallel",
    "hysteresis",
    "dt",
    "ticks_per_second",
    "events",
    "exclusive",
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
    "warning",
];
/// What a machine that runs trees may have besides, and what it may not.
const TREE_KEYS: [&str; 4] = [ACTION_FILE, "constants", "leaves", "nodes"];
const NPC_KEYS: [&str; 5] = ["roster", "keeps_other", "attributes", "relations", "npcs"];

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
    if let Some(overlay) = &options.overlay {
        let mut file = overlay.with_pace(file, &mut errors);
        file.items.retain(|item| item.key != "rule");
        return compile_with_trees(&file, &Outline::read(&file, &mut errors), options, errors);
    }
    let outline = Outline::read(file, &mut errors);
    if outline.runs_trees() {
        return compile_with_trees(file, &outline, options, errors);
    }
    file.allow(&KEYS, "a machine", &mut errors);
    let mut names = Names::default();
    let mut chart = Chart::default();
    let controls = declare(file, &outline, &mut names, &mut chart, &mut errors);
    let keeps_other = file.get("keeps_other").and_then(|item| item.boolean(&mut errors)).unwrap_or(false);
    // A name whose declaration has an error would be reported again at each use.
    errors.append(&mut names.errors);
    let mut errors = conclude(errors)?;

    chart.npcs = npcs(file, source, options, &names.attributes, &mut errors);
    let uses_roster = !chart.npcs.is_empty() && !options.all_attributes;
    let mut errors = conclude(errors)?;
    names.npcs = uses_roster.then(|| chart.npcs.iter().map(|(name, _)| Arc::from(&**name)).collect());
    define(file, &mut names, &mut chart, &mut errors);
    let (states, transitions) = states::read(&outline, false, &controls, &mut names, &mut chart, &mut errors);

    let own_rules = own_rules(file, options, &mut errors)?;
    let mut book = Rulebook::default();
    let specs = book.read(own_rules.as_ref().unwrap_or(file), source, &mut names, &mut errors);
    errors.append(&mut names.errors);
    let warnings = conclude(errors)?;
    let program = program(chart, file)?;
    let source = source.clone();
    let machine =
        MachineFile { program, book, states, transitions, keeps_other, uses_roster, trees: None, names, source };
    Ok((machine, specs, warnings))
}

/// The chart of such a machine has only its shape, which [`statechart`] turns into the root of one tree.
fn compile_with_trees(
    file: &Table,
    outline: &Outline<'_>,
    options: &LoadOptions,
    mut errors: Errors,
) -> Result<(MachineFile, Vec<Spec>, Vec<Diagnostic>), Error> {
    let source = file.place.source.clone();
    let noun = if outline.runs_trees() { "a machine that runs trees" } else { "a machine in a scene" };
    options.refuse(&source.name, noun, &[Setting::Roster, Setting::Attributes, Setting::TickMode])?;
    file.allow(&[&KEYS[..], &TREE_KEYS].concat(), "a machine", &mut errors);
    if let Some(item) = NPC_KEYS.iter().find_map(|key| file.get(key)) {
        let error = Diagnostic::error("unsupported", format!("{noun} cannot have `{}`", item.key));
        errors.push(error.at(item.key_place.clone()).with_hint("let the game give what it needs as facts".to_owned()));
    }
    let only_events = file.items.iter().filter(|item| matches!(&*item.key, "events" | "exclusive" | "dt"));
    let only_events = Table { items: only_events.cloned().collect(), place: file.place.clone() };
    let mut names = Names::default();
    let mut chart = Chart::default();
    let controls = declare(&only_events, outline, &mut names, &mut chart, &mut errors);
    errors.append(&mut names.errors);
    let mut errors = conclude(errors)?;
    let (states, transitions) = states::read(outline, true, &controls, &mut names, &mut chart, &mut errors);
    let own_rules = own_rules(file, options, &mut errors)?;
    let errors = conclude(errors)?;
    let program = program(chart, file)?;

    let shape = statechart::Shape { outline, program: &program, rivals: &names.rivals };
    let (trees, specs, warnings) = statechart::compile(&shape, own_rules.as_ref().unwrap_or(file), options, errors)?;
    let machine = MachineFile {
        program,
        book: Rulebook::default(),
        states,
        transitions,
        keeps_other: false,
        uses_roster: false,
        trees: Some(trees),
        names,
        source,
    };
    Ok((machine, specs, warnings))
}

/// The file that `options` takes the rules from, with the machine's own `[[warning]]`s added to it.
fn own_rules(machine: &Table, options: &LoadOptions, errors: &mut Errors) -> Result<Option<Table>, Diagnostic> {
    let Some(path) = &options.rules else { return Ok(None) };
    let mut rules = Table::open(&options.files, path)?;
    rules.allow(&["format", "rule", "warning"], "a machine's rules file", errors);
    if let Some(own) = machine.get("warning") {
        let all = Content::List([own.list(), rules.each("warning")].concat());
        rules.items.retain(|item| item.key != "warning");
        rules.items.push(Item { content: all, ..own.clone() });
    }
    Ok(Some(rules))
}

fn program(chart: Chart, file: &Table) -> Result<Program, Diagnostic> {
    Program::new(chart).ok_or_else(|| {
        Diagnostic::error("too-large", "the machine has too many states and transitions").at(file.place.clone())
    })
}

/// Gives every name its meaning, and lays out the slots.
fn declare(file: &Table, outline: &Outline<'_>, names: &mut Names, chart: &mut Chart, errors: &mut Errors) -> Controls {
    let controls = Controls::add(outline, names, chart);
    for (number, state) in outline.states.iter().enumerate().skip(1) {
        let meaning = Meaning::State { number, slot: controls.regions[state.region], leaves: state.leaves.clone() };
        names.declare(state.name, &state.place, STATE, meaning);
    }
    for variable in declarations(file, "variables", &["initial"], errors) {
        if matches!(variable.domain, Domain::Float { .. }) {
            let error = Diagnostic::error("bad-type", "a variable cannot be a float").at(variable.place.clone());
            errors.push(error.with_hint("count in whole steps, or let the game keep it and make it a fact".to_owned()));
        }
        let initial = variable.details.as_ref().and_then(|details| details.get("initial"));
        let start = initial.and_then(|initial| variable.domain.read(initial, errors));
        let slot = names.add_slot(chart, variable.name.to_string(), &variable.domain, &variable.place, start);
        names.declare(&variable.name, &variable.place, VARIABLE, Meaning::Slot(slot));
        chart.layout.variables += 1;
    }
    if let (Pace::Measured { least, most }, Some(item)) = (outline.pace, file.get("dt")) {
        let domain = Domain::Integer { min: least as i32, max: most as i32 };
        let dt = names.add_slot(chart, DT_FACT.into(), &domain, &item.key_place, None);
        names.declare(DT_FACT, &item.key_place, "the length of the tick", Meaning::Slot(dt));
        chart.clock = controls.carried_time.map(|carried| Clock { dt, carried });
        chart.layout.facts += 1;
    }
    for fact in declarations(file, "facts", &[], errors) {
        let slot = names.add_slot(chart, fact.name.to_string(), &fact.domain, &fact.place, None);
        names.declare(&fact.name, &fact.place, "a fact", Meaning::Slot(slot));
        chart.layout.facts += 1;
    }
    for event in file.each("events") {
        let name = event.text(errors).filter(|name| check_name(name, &event.place, errors));
        let slot = names.add_slot(chart, name.unwrap_or_default().to_owned(), &Domain::Boolean, &event.place, None);
        if let Some(name) = name {
            names.declare(name, &event.place, EVENT, Meaning::Slot(slot));
        }
        chart.layout.events += 1;
    }
    declare_attributes(file, names, chart, errors);
    for (section, noun) in [("definitions", "a definition"), ("relations", "a relation")] {
        for item in file.section(section, errors) {
            check_name(&item.key, &item.key_place, errors);
            let meaning = item.formula(errors).map_or(Meaning::Faulty, Meaning::Unread);
            names.declare(&item.key, &item.key_place, noun, meaning);
        }
    }
    chart.commands = outline.commands().into_iter().map(|(name, _)| name.to_owned()).collect();
    names.commands.clone_from(&chart.commands);
    names.layout = chart.layout;
    names.pace = outline.pace;
    names.rivals = events::rivals(file, errors);
    controls
}

fn declare_attributes(file: &Table, names: &mut Names, chart: &mut Chart, errors: &mut Errors) {
    let mut attributes = Vec::new();
    for declaration in declarations(file, "attributes", &Attribute::KEYS, errors) {
        names.declare(&declaration.name, &declaration.place, ATTRIBUTE, Meaning::Attribute(attributes.len()));
        let attribute = Attribute::new(declaration, chart.layout.attributes, errors);
        chart.layout.attributes += attribute.width();
        attributes.push(attribute);
    }
    for owner in ["", "other."] {
        for attribute @ Attribute { declaration, .. } in &attributes {
            let ends: &[&str] = if attribute.is_range { &[".min", ".max"] } else { &[""] };
            for (at, end) in ends.iter().enumerate() {
                let name = format!("{owner}{}{end}", declaration.name);
                let start = attribute.default.map(|ends| ends[at]);
                let slot = names.add_slot(chart, name, &declaration.domain, &declaration.place, start);
                chart.slots[slot].is_upper_end = at == 1;
            }
        }
    }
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
