//! Bakes an SMV model as the code that lists a state's successors, so that a game searches it as it needs.

use foreknow_ir::{FIRST_SYMBOL, Sort, System, VarId};
use foreknow_model::{Diagnostic, Model, Spec, Structure, Value};
use foreknow_runtime::planning::inner::{
    Definition, Dynamics, GoalDefinition, Input, MOST_ACTIONS, MOST_JUSTICE, Program, Variable,
};
use foreknow_runtime::planning::{Action, Domain, Planner};
use foreknow_runtime::successor_code::Field;
use foreknow_runtime::{Atom, Capacity, Formula};

use super::compiled::Blueprint;
use super::{forces, formula_of};
use crate::compile::{Condition, Machine, Run, Watch};
use crate::meter::Meter;
use crate::smv::{Wanted, hazards};
use crate::warnings;

pub(crate) fn bake_code(model: &Model, goals: &[(&str, &Spec)], meter: &Meter<'_>) -> Result<Domain, Diagnostic> {
    let refuse = |code, message: String| Diagnostic::error(code, message).at(model.place());
    let Structure::System(system) = model.structure() else {
        return Err(refuse("usage", "only an SMV model is baked as code".into()));
    };
    if system.justice.len() > MOST_JUSTICE as usize || !system.compassion.is_empty() {
        return Err(refuse(
            "too-large",
            format!("baked code has at most {MOST_JUSTICE} justice constraints, and no compassion"),
        ));
    }
    let specs = Vec::from_iter(goals.iter().map(|&(_, spec)| spec.clone()));
    let forcing = specs.iter().find(|spec| forces(spec));
    let blueprint = Blueprint::new(system, &Wanted::of(system, &specs, true), forcing, true, meter.options)?;
    let compiled = &blueprint.program;

    let mut definitions: Vec<GoalDefinition> = Vec::new();
    for &(name, spec) in goals {
        if definitions.iter().any(|known| known.name == name) {
            return Err(Diagnostic::error("unbakeable", format!("two goals are named `{name}`")).at(spec.place()));
        }
        definitions.push(GoalDefinition { name: name.to_owned(), when: None, formula: over_labels(spec, &blueprint)? });
    }
    let Some((inputs, actions)) = actions(system, &blueprint.naming) else {
        let error =
            refuse("too-large", format!("the inputs have over {MOST_ACTIONS} values together, and each is an action"));
        return Err(error.with_hint("name the one that the NPC chooses with `--action`".to_owned()));
    };
    let start = first_start(model, system, &blueprint, meter)?;
    let fields = &compiled.layout.fields;
    let program = Program {
        code: compiled.code.clone(),
        slots: fields.iter().map(|(id, _)| id.now().index() as u32).collect(),
        inputs,
        label_count: blueprint.observed.labels.len() as u32,
        justice: system.justice.len() as u32,
        is_total: system.total,
        step: compiled.step,
        labels: compiled.labels,
        hazards: compiled.step_hazards.iter().map(|&(address, _)| address).collect(),
    };
    let variables = fields.iter().map(|(id, field)| variable(system, *id, field, &start)).collect();
    let definition = Definition { variables, actions, goals: definitions, dynamics: Dynamics::Program(program) };
    let domain =
        Domain::new(definition).map_err(|_| refuse("too-large", "the model's code is too large to bake".into()))?;
    Planner::new(&domain, Capacity::states(1)).map_err(|error| refuse("too-large", error.to_string()))?;
    Ok(domain)
}

/// The formula of `goal`, with the number of its label for each atom.
fn over_labels(goal: &Spec, blueprint: &Blueprint<'_>) -> Result<Formula, Diagnostic> {
    // Only the atoms of CTL are sure to have a label.
    formula_of(goal)?;
    let label = |atom: Atom| {
        let (Watch::Label(label) | Watch::Mark(label)) = blueprint.observed.watch(Condition::atom(atom));
        Atom::new(label as u32)
    };
    formula_of(&goal.with_question(goal.question().map_atoms(&label))).cloned()
}

/// An action for each choice of values of the inputs that name one. `None` if there are too many.
fn actions(system: &System, naming: &[VarId]) -> Option<(Vec<Input>, Vec<Action>)> {
    let mut inputs = Vec::new();
    let mut choices: Vec<Vec<(String, String)>> = vec![Vec::new()];
    for &id in naming {
        let input = system.exprs.variable(id);
        let values = Vec::from_iter(input.domain.iter().take(MOST_ACTIONS + 1));
        if choices.len() * values.len() > MOST_ACTIONS {
            return None;
        }
        let named = Vec::from_iter(
            values.iter().map(|&value| (input.name.to_string(), system.value(input.sort, value).to_string())),
        );
        choices = choices
            .iter()
            .flat_map(|before| named.iter().map(|last| [before, std::slice::from_ref(last)].concat()))
            .collect();
        inputs.push(Input { slot: id.now().index() as u32, values });
    }
    let action = |arguments: Vec<(String, String)>| match &arguments[..] {
        // A lone input goes by its value, which is what a game matches on.
        [(_, value)] => Action::new(value.clone(), Vec::new()),
        _ => Action::new("step".into(), arguments),
    };
    Some((inputs, choices.into_iter().map(action).collect()))
}

/// The first initial state, packed.
fn first_start(
    model: &Model,
    system: &System,
    blueprint: &Blueprint<'_>,
    meter: &Meter<'_>,
) -> Result<Vec<u64>, Diagnostic> {
    let stopped = |limit| warnings::limit_error(limit, "before an initial state was found", model, meter.options);
    let program = &blueprint.program;
    let mut machine = Machine::new(program);
    if let Err(halt) = hazards::look_for(system, &program.initial_hazards, true, &mut machine, meter) {
        return Err(stopped(halt.into_limit()?));
    }
    let mut record = Vec::new();
    machine.start(program.initial);
    while machine.run(&mut record, 0) == Run::Paused && record.is_empty() {
        meter.allow(0).map_err(stopped)?;
    }
    if record.is_empty() {
        return Err(Diagnostic::error("no-initial-state", "no state meets the initial conditions").at(model.place()));
    }
    Ok(record)
}

fn variable(system: &System, id: VarId, field: &Field, start: &[u64]) -> Variable {
    let declared = system.exprs.variable(id);
    let ranges = declared.domain.ranges().to_vec();
    let may_be_symbols = ranges.iter().filter(|_| declared.sort == Sort::Scalar);
    let symbols = may_be_symbols.flat_map(|&(least, most)| least.max(FIRST_SYMBOL)..=most);
    let members = symbols.filter_map(|number| match system.value(declared.sort, number) {
        Value::Symbol(name) => Some((name.to_string(), number)),
        _ => None,
    });
    Variable {
        name: declared.name.to_string(),
        field: field.clone(),
        is_bool: declared.sort == Sort::Boolean,
        members: members.collect(),
        ranges,
        initial: field.read(start),
    }
}
