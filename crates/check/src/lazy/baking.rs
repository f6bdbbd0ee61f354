//! Solves goals in every state, and describes the states and actions in the model's own names.

use std::sync::Arc;

use foreknow_model::{Diagnostic, Model, Spec, Value};
use foreknow_runtime as runtime;
use foreknow_runtime::{BakeError, Baked, Baking, Facts, Formula, Reason};
use rustc_hash::FxHashMap;

use super::World;
use super::room::Room;
use crate::explicit::Halt;
use crate::meter::Meter;
use crate::{Action, Limit, warnings};

/// `world` makes the model afresh, for each size of solver that is tried.
pub(crate) fn bake<W: World>(
    model: &Model,
    goals: &[(&str, &Spec, &Formula)],
    meter: &Meter<'_>,
    world: impl Fn() -> Result<W, Halt>,
) -> Result<Baked, Diagnostic> {
    solve(model, goals, meter, world).or_else(|halt| {
        let warning =
            warnings::of_limit(halt.into_limit()?, "before every state was solved", model.place(), meter.options);
        Err(Diagnostic::error("limit-reached", warning.message()).at(model.place()))
    })
}

fn solve<W: World>(
    model: &Model,
    goals: &[(&str, &Spec, &Formula)],
    meter: &Meter<'_>,
    world: impl Fn() -> Result<W, Halt>,
) -> Result<Baked, Halt> {
    let refuse = |cause: &dyn std::fmt::Display| Diagnostic::error("unbakeable", cause.to_string()).at(model.place());
    let mut room = Room::first();
    let formulas = Vec::from_iter(goals.iter().map(|goal| (goal.1, goal.2)));
    loop {
        let (mut solver, handles) = room.solver(world()?, &formulas)?;
        let named: Vec<_> = goals.iter().map(|goal| goal.0).zip(handles).collect();
        let starts = solver.system().starts().to_vec();
        let baking = solver.bake(&starts, &named);
        let world = solver.system();
        world.trouble().map_or(Ok(()), Err)?;
        match baking {
            Err(BakeError::Unsolved(Reason::Memory)) => room.grow(solver.stored(), meter)?,
            Err(error) => return Err(refuse(&error).into()),
            Ok(baking) => {
                let names = baking.actions().iter().map(|&action| name(&world.action(action))).collect();
                let facts = facts(world, &baking, meter)?.map_err(|error| refuse(&error))?;
                return Ok(baking.finish(names, Some(facts)).map_err(|error| refuse(&error))?);
            }
        }
    }
}

/// A lone input goes by its value, which is what a game matches on.
fn name(action: &Action) -> String {
    match &action.inputs[..] {
        [(_, value)] => value.to_string(),
        [] => action.names.join(", "),
        _ => action.to_string(),
    }
}

/// Each state's values, and a FindMe state's `id` unless a property has that name.
fn facts<W: World>(
    world: &W,
    baking: &Baking<u32, W::Action>,
    meter: &Meter<'_>,
) -> Result<Result<Facts, runtime::FactsError>, Limit> {
    let (mut names, mut columns): (Vec<Arc<str>>, FxHashMap<Arc<str>, usize>) = Default::default();
    // Symbols are kept here, so that each row can borrow its text and be dropped once it is read.
    let mut symbols: rustc_hash::FxHashSet<Arc<str>> = Default::default();
    for (count, &state) in baking.states().iter().enumerate() {
        let state = world.state(state);
        for (name, value) in state.id.map(|id| ("id".into(), Value::Int(id))).into_iter().chain(state.values) {
            columns.entry(name).or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() - 1
            });
            symbols.extend(if let Value::Symbol(text) = value { Some(text) } else { None });
        }
        if count % 4096 == 0 {
            meter.allow(count * names.len() * 8)?;
        }
    }
    let rows = baking.states().iter().map(|&state| {
        let state = world.state(state);
        let mut row = vec![runtime::Value::Absent; names.len()];
        if let Some(id) = state.id.filter(|_| state.value("id").is_none()) {
            row[columns["id"]] = runtime::Value::Int(id);
        }
        for (name, value) in state.values() {
            row[columns[name]] = match *value {
                Value::Bool(value) => runtime::Value::Bool(value),
                Value::Int(value) => runtime::Value::Int(value),
                Value::Real(value) => runtime::Value::Real(value),
                Value::Word { signed, width, bits } => {
                    runtime::Value::Int(foreknow_ir::wrap(bits as i64, width, signed))
                }
                Value::Symbol(ref text) => {
                    symbols.get(text).map_or(runtime::Value::Absent, |text| runtime::Value::Text(text))
                }
                _ => runtime::Value::Absent,
            };
        }
        row
    });
    Ok(Facts::new(&Vec::from_iter(names.iter().map(|name| &**name)), rows))
}
