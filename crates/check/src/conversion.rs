//! Writes a model in another format. Every format but SMV lists states, so an SMV model is explored first.

use std::collections::BTreeSet;
use std::sync::Arc;

use foreknow_ir::{ExprId, FIRST_SYMBOL};
use foreknow_model::behaviour::Listing;
use foreknow_model::findme::{Kripke, Property, Transition};
use foreknow_model::tree::TreeFile;
use foreknow_model::{Diagnostic, Error, Model, Value};
use foreknow_runtime::Atom;
use rustc_hash::FxHashMap;

use crate::compile::{Machine, Run};
use crate::meter::Meter;
use crate::space::{Explored, Space, Wanted};
use crate::{Limit, Options, checker, warnings};

/// A model as FindMe JSON.
pub(crate) struct FindMeJson {
    pub(crate) text: String,
    /// One for each thing that the format cannot hold.
    pub(crate) warnings: Vec<Diagnostic>,
    /// Those of the warnings that change which formulas hold in a state.
    pub(crate) changes_of_meaning: Vec<Diagnostic>,
}

/// The model as FindMe JSON, with a warning for each thing that the format cannot hold.
pub fn to_json(model: &Model, options: &Options) -> Result<(String, Vec<Diagnostic>), Error> {
    let json = to_findme(model, options)?;
    Ok((json.text, json.warnings))
}

pub(crate) fn to_findme(model: &Model, options: &Options) -> Result<FindMeJson, Error> {
    let meter = Meter::start(options);
    let wanted = Wanted { every_input: true, ..checker::wanted(model, model.specs(), true)? };
    let space = Space::new(model.structure(), &wanted, &meter)?;
    let Space::Explored(explored) = &space else {
        return Ok(FindMeJson { text: model.text().to_owned(), warnings: Vec::new(), changes_of_meaning: Vec::new() });
    };
    let mut kripke = unfold(model, &space, explored, &meter)?;
    // Each atom becomes a boolean property, named by its text.
    let mut names: FxHashMap<ExprId, Arc<str>> = FxHashMap::default();
    for id in explored.observed.labels.iter().filter(|label| label.sense).map(|label| label.expr) {
        let Some(text) = explored.system.atoms.get(&id) else { continue };
        let values = Vec::from_iter((0..).zip(bools(&space, id)));
        let mut name: Arc<str> = text.as_str().into();
        while kripke.properties.iter().any(|property| property.name == name && property.values != values) {
            name = format!("{name}'").into();
        }
        if kripke.properties.iter().all(|property| property.name != name) {
            kripke.properties.push(Property { name: name.clone(), values });
        }
        names.insert(id, name);
    }
    let (text, mut warnings) = kripke.to_json(model.specs(), &|atom| names[&ExprId(atom.index() as u32)].to_string());
    let warning = |message: &str| Diagnostic::warning("not-converted", message).at(model.place());
    let mut changes_of_meaning = Vec::new();
    if !explored.system.justice.is_empty() {
        changes_of_meaning.push(warning("FindMe's format has no fairness, so verdicts may differ"));
    }
    if space.dead_ends().next().is_some() {
        changes_of_meaning.push(warning("a dead end loops to itself in FindMe's format, so verdicts may differ"));
    }
    warnings.extend_from_slice(&changes_of_meaning);
    let initial = explored.found.initial;
    if initial > 1 {
        warnings
            .push(warning(&format!("states 1 to {initial} are initial, but FindMe's format starts from the first")));
    }
    Ok(FindMeJson { text, warnings, changes_of_meaning })
}

/// A tree and its rules as SMV.
pub fn tree_to_smv(model: &Model, tree: &TreeFile, options: &Options) -> Result<String, Error> {
    Ok(crate::tree::to_smv(tree.compiled()?, model.specs(), &Meter::start(options))?)
}

fn bools(space: &Space<'_>, atom: ExprId) -> impl Iterator<Item = Value> {
    let set = space.atom(Atom::new(atom.0));
    space.graph().states().map(move |state| Value::Bool(set.contains(state)))
}

/// The states and transitions to draw: all of a FindMe model, and the reachable ones of an SMV model.
pub fn listing(model: &Model, options: &Options) -> Result<Listing, Error> {
    let meter = Meter::start(options);
    let space = Space::new(model.structure(), &Wanted { every_input: true, ..Wanted::default() }, &meter)?;
    let unfolded;
    let (kripke, findme) = match &space {
        Space::Explored(explored) => {
            unfolded = unfold(model, &space, explored, &meter)?;
            (&unfolded, false)
        }
        Space::Listed(listed) => (listed.kripke, true),
    };
    let initial = space.initial();
    let states = kripke.rows().into_iter().zip(&kripke.ids).zip(0..).map(|((row, id), state)| {
        let facts = row.into_iter().filter_map(|(name, value)| match value {
            Value::Bool(false) if findme => None,
            Value::Bool(true) if findme => Some(name.to_string()),
            _ => Some(format!("{name} = {value}")),
        });
        (findme.then(|| id.to_string()).into_iter().chain(facts).collect(), initial.contains(state))
    });
    let labelled = |transition: &Transition| {
        (transition.from as usize, transition.to as usize, kripke.actions[transition.action as usize].join(", "))
    };
    Ok(Listing { states: states.collect(), transitions: kripke.transitions.iter().map(labelled).collect() })
}

/// Lists the reachable states, and a transition for each value of the inputs.
fn unfold(model: &Model, space: &Space<'_>, explored: &Explored<'_>, meter: &Meter<'_>) -> Result<Kripke, Diagnostic> {
    let stopped = |limit: Limit| {
        let warning = warnings::of_limit(limit, "before every state was listed", model.place(), meter.options);
        Diagnostic::error("limit-reached", warning.message()).at(model.place())
    };
    let (graph, program) = (space.graph(), &explored.program);
    space.limit().map_or(Ok(()), Err).map_err(stopped)?;
    if graph.len() == 0 {
        return Err(Diagnostic::error("no-initial-state", "no state meets the initial conditions").at(model.place()));
    }
    // A property has one kind of value, so the integers of a mixed enumeration become strings.
    let variables = explored.system.exprs.variables().filter(|(_, variable)| !variable.input);
    let symbolic: Vec<bool> = variables.map(|(_, variable)| variable.domain.bounds().high >= FIRST_SYMBOL).collect();
    let mut kripke = Kripke { ids: (1..=graph.len() as i64).collect(), ..Kripke::default() };
    let (mut machine, mut record, mut actions) = (Machine::new(program), Vec::new(), FxHashMap::default());
    for from in graph.states() {
        // The text that is made of a listing takes several times its own size.
        let bytes = |kripke: &Kripke| (from as usize * kripke.properties.len() + kripke.transitions.len()) * 200;
        for (index, (name, value)) in space.state(from).values.into_iter().enumerate() {
            kripke.properties.extend((from == 0).then(|| Property { name, values: Vec::new() }));
            let mixed = matches!(value, Value::Int(_)) && symbolic[index];
            kripke.properties[index]
                .values
                .push((from, if mixed { Value::Symbol(value.to_string().into()) } else { value }));
        }
        let targets: FxHashMap<&[u64], u32> =
            graph.forward.of(from).iter().map(|&to| (explored.found.states.state(to), to)).collect();
        let mut seen = BTreeSet::new();
        machine.load(explored.found.states.state(from));
        machine.start(program.step);
        while machine.run(&mut record, 0) == Run::Paused {
            meter.allow(bytes(&kripke)).map_err(stopped)?;
            if let Some(&to) = record.get(..program.layout.words).and_then(|state| targets.get(state)) {
                let name = explored.action(machine.slots()).to_string();
                let action = *actions.entry(name).or_insert_with_key(|name| {
                    kripke.actions.push(Some(name.as_str().into()).filter(|_| !name.is_empty()).into_iter().collect());
                    kripke.actions.len() as u32 - 1
                });
                kripke.transitions.extend(seen.insert((to, action)).then_some(Transition {
                    from,
                    to,
                    action,
                    cost: None,
                }));
            }
            record.clear();
        }
    }
    Ok(kripke)
}
