//! Writes a model in another format. Every format but SMV lists states, so an SMV model is explored first.

use std::collections::BTreeSet;
use std::sync::Arc;

use foreknow_ir::{ExprId, FIRST_SYMBOL};
use foreknow_model::behaviour::Listing;
use foreknow_model::findme::{Kripke, Property, Transition};
use foreknow_model::tree::{Compiled, TreeFile};
use foreknow_model::{Diagnostic, Error, Model, Spec, Structure, Value};
use foreknow_runtime::Atom;
use rustc_hash::FxHashMap;

use crate::compile::{Machine, Run};
use crate::explicit::{Exploration, TransitionSystem, explore};
use crate::meter::Meter;
use crate::smv::{SmvSystem, Wanted};
use crate::{Limit, Options, warnings};

/// The text that is made of a listing takes about this many bytes for each value and each transition.
const TEXT_BYTES: usize = 200;

/// The reachable part of an SMV model, as FindMe would have it.
pub(crate) struct Unfolded {
    pub(crate) kripke: Kripke,
    /// The initial states are the first this many.
    initial: usize,
    /// The boolean property that each atom of the model's CTL specs has become.
    pub(crate) atom_names: FxHashMap<Atom, Arc<str>>,
    /// What FindMe's format cannot hold, and which changes the formulas that hold in a state.
    pub(crate) changes_of_meaning: Vec<Diagnostic>,
}

fn not_converted(model: &Model, message: &str) -> Diagnostic {
    Diagnostic::warning("not-converted", message).at(model.place())
}

/// The model as FindMe JSON, with a warning for each thing that the format cannot hold.
pub fn to_json(model: &Model, options: &Options) -> Result<(String, Vec<Diagnostic>), Error> {
    if let Structure::Kripke(_) = model.structure() {
        return Ok((model.text().to_owned(), Vec::new()));
    }
    let Unfolded { kripke, initial, atom_names, changes_of_meaning } = unfold(model, model.specs(), options)?;
    let (text, mut warnings) = kripke.to_json(model.specs(), &|atom| atom_names[&atom].to_string());
    warnings.extend(changes_of_meaning);
    if initial > 1 {
        let message = format!("states 1 to {initial} are initial, but FindMe's format starts from the first");
        warnings.push(not_converted(model, &message));
    }
    Ok((text, warnings))
}

/// A tree and its rules as SMV, with a warning for each rule that SMV cannot hold.
pub fn tree_to_smv(model: &Model, options: &Options) -> Result<(String, Vec<Diagnostic>), Error> {
    crate::tree::to_smv(model, Compiled::for_exact_check(model)?, &Meter::start(options))
}

/// The states and transitions to draw: all of a FindMe model, and the reachable ones of an SMV model.
pub fn listing(model: &Model, options: &Options) -> Result<Listing, Error> {
    if let Structure::Kripke(kripke) = model.structure() {
        let lines = |(row, id): (Vec<(Arc<str>, Value)>, &i64)| {
            let facts = row.into_iter().filter_map(|(name, value)| match value {
                Value::Bool(false) => None,
                Value::Bool(true) => Some(name.to_string()),
                _ => Some(format!("{name} = {value}")),
            });
            [id.to_string()].into_iter().chain(facts).collect()
        };
        let states = kripke.rows().into_iter().zip(&kripke.ids).map(lines);
        let states = states.zip(0..).map(|(lines, state)| (lines, state == kripke.initial)).collect();
        return Ok(Listing { states, transitions: labelled_transitions(kripke) });
    }
    let Unfolded { kripke, initial, .. } = unfold(model, &[], options)?;
    let lines =
        |row: Vec<(Arc<str>, Value)>| row.into_iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let states = kripke.rows().into_iter().enumerate().map(|(state, row)| (lines(row), state < initial)).collect();
    Ok(Listing { states, transitions: labelled_transitions(&kripke) })
}

fn labelled_transitions(kripke: &Kripke) -> Vec<(usize, usize, String)> {
    let labelled = |transition: &Transition| {
        (transition.from as usize, transition.to as usize, kripke.actions[transition.action as usize].join(", "))
    };
    kripke.transitions.iter().map(labelled).collect()
}

/// Lists the reachable states of an SMV model, with a property for each variable and for each atom of `specs`.
pub(crate) fn unfold(model: &Model, specs: &[Spec], options: &Options) -> Result<Unfolded, Diagnostic> {
    let Structure::System(system) = model.structure() else {
        let noun = model.behaviour().map_or("this model", |behaviour| behaviour.noun());
        return Err(
            Diagnostic::error("unsupported", format!("{noun} is run, and has no list of states")).at(model.place())
        );
    };
    let meter = Meter::start(options);
    let stopped = |limit: Limit| warnings::limit_error(limit, "before every state was listed", model, options);
    let mut smv = SmvSystem::new(system, &Wanted::of(system, specs, true).with_every_input());
    let found = explore(&mut smv, &meter)?;
    if let Some(limit) = found.limit {
        return Err(stopped(limit));
    }
    if found.initial == 0 {
        return Err(Diagnostic::error("no-initial-state", "no state meets the initial conditions").at(model.place()));
    }
    let mut kripke = list(&smv, &found, &meter).map_err(stopped)?;

    let mut atom_names = FxHashMap::default();
    for ExprId(id) in smv.observed.labels.iter().filter(|label| label.sense).map(|label| label.expr) {
        let Some(text) = system.atoms.get(&ExprId(id)) else { continue };
        let holds = smv.atom(&found, Atom::new(id));
        let values = found.graph.states().map(|state| (state, Value::Bool(holds.contains(state)))).collect();
        atom_names.insert(Atom::new(id), add_property(&mut kripke, text, values));
    }
    let mut changes_of_meaning = Vec::new();
    if !system.justice.is_empty() {
        changes_of_meaning.push(not_converted(model, "FindMe's format has no fairness, so verdicts may differ"));
    }
    if found.dead_ends().next().is_some() {
        changes_of_meaning
            .push(not_converted(model, "a dead end loops to itself in FindMe's format, so verdicts may differ"));
    }
    Ok(Unfolded { kripke, initial: found.initial, atom_names, changes_of_meaning })
}

/// Returns the name of a property with these values, which is `wanted` unless one with other values has that.
fn add_property(kripke: &mut Kripke, wanted: &str, values: Vec<(u32, Value)>) -> Arc<str> {
    let mut name: Arc<str> = wanted.into();
    while kripke.properties.iter().any(|property| property.name == name && property.values != values) {
        name = format!("{name}'").into();
    }
    if kripke.properties.iter().all(|property| property.name != name) {
        kripke.properties.push(Property { name: name.clone(), values });
    }
    name
}

/// The states of a whole graph, and a transition for each value of the inputs.
fn list(smv: &SmvSystem<'_>, found: &Exploration, meter: &Meter<'_>) -> Result<Kripke, Limit> {
    let program = &*smv.program;
    let mut kripke = Kripke { ids: (1..=found.graph.len() as i64).collect(), ..Kripke::default() };
    let variables = Vec::from_iter(smv.system.exprs.variables().map(|(_, variable)| variable).filter(|it| !it.input));
    kripke.properties = variables.iter().map(|it| Property { name: it.name.clone(), values: Vec::new() }).collect();
    let mut machine = Machine::new(program);
    let mut record = Vec::new();
    let mut actions = FxHashMap::default();
    for from in found.graph.states() {
        let values = smv.state(found.states.state(from)).values.into_iter().map(|(_, value)| value);
        for ((property, variable), value) in kripke.properties.iter_mut().zip(&variables).zip(values) {
            // A property has one kind of value, and none is a word. So those, and the integers of a mixed enumeration,
            // become strings.
            let is_mixed = matches!(value, Value::Int(_)) && variable.domain.bounds().high >= FIRST_SYMBOL;
            let is_text = is_mixed || matches!(value, Value::Word { .. });
            property.values.push((from, if is_text { Value::Symbol(value.to_string().into()) } else { value }));
        }
        let targets = FxHashMap::from_iter(found.graph.forward.of(from).iter().map(|&to| (found.states.state(to), to)));
        let mut seen = BTreeSet::new();
        machine.load(found.states.state(from));
        machine.start(program.step);
        while machine.run(&mut record, 0) == Run::Paused {
            meter.allow((from as usize * kripke.properties.len() + kripke.transitions.len()) * TEXT_BYTES)?;
            if let Some(&to) = record.get(..program.layout.words).and_then(|state| targets.get(state)) {
                let action = *actions.entry(smv.action(machine.slots()).to_string()).or_insert_with_key(|name| {
                    kripke.actions.push(if name.is_empty() { Vec::new() } else { vec![name.as_str().into()] });
                    kripke.actions.len() as u32 - 1
                });
                if seen.insert((to, action)) {
                    kripke.transitions.push(Transition { from, to, action, cost: None });
                }
            }
            record.clear();
        }
    }
    Ok(kripke)
}

/// A first rules file for a tree that has none. Without `declares_entries`, the tree's entries are left as comments.
pub fn draft_rules(model: &Model, declares_entries: bool) -> Result<String, Error> {
    TreeFile::of(model)?;
    Ok(crate::tree::draft::rules_for(Compiled::for_check(model)?, declares_entries))
}
