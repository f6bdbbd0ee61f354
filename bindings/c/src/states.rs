//! The states of a table or a model, which are numbered from 0: finding one, and listing them.

use foreknow_runtime::{Budget, Facts, Value, Verdict};

use crate::handles::{Object, fk_handle, with_listed};
use crate::pointers::{Buffer, In, Out, Text};
use crate::status::{Failure, Outcome, bad_argument, fk_status, guarded, within};
use crate::values::fk_value;
use crate::worlds::fk_transition;

/// One thing that is true of a state.
#[repr(C)]
pub struct fk_property {
    /// One of FK_PROPERTIES.
    pub name: Text,
    /// Its value.
    pub value: fk_value,
}

/// The properties of the states, and how many states there are.
pub(crate) fn facts(object: &Object) -> Outcome<(&Facts, usize)> {
    let facts = match object {
        Object::Table(table) => table.baked.facts().map(|facts| (facts, table.baked.state_count())),
        #[cfg(feature = "tools")]
        Object::Solver(planner) => planner.model().map(|model| (model.facts(), model.state_count())),
        _ => None,
    };
    facts.ok_or_else(|| object.is_not("a model, or a table with properties,"))
}

/// How many states there are.
#[unsafe(no_mangle)]
pub extern "C" fn fk_state_count(handle: fk_handle, count: Out<u64>) -> fk_status {
    guarded(|| with_listed(handle, |object| count.put("count", facts(object)?.1 as u64)))
}

/// The one state that has all these values. This is how a game maps its world to the model.
#[unsafe(no_mangle)]
pub extern "C" fn fk_state_find(
    handle: fk_handle,
    properties: In<fk_property>,
    count: usize,
    state: Out<u64>,
) -> fk_status {
    guarded(|| {
        let given = properties
            .slice("properties", count)?
            .iter()
            .map(|each| Ok((each.name.get("name")?, each.value.property()?)));
        let given = given.collect::<Outcome<Vec<_>>>()?;
        let found = with_listed(handle, |object| {
            facts(object)?.0.find(&given).map_err(|error| Failure(fk_status::FK_NOT_FOUND, error.to_string()))
        })?;
        state.put("state", found as u64)
    })
}

/// One property of a state. A FindMe state's own id is the property "id".
#[unsafe(no_mangle)]
pub extern "C" fn fk_state_get(handle: fk_handle, state: u64, name: Text, value: Out<fk_value>) -> fk_status {
    guarded(|| {
        with_listed(handle, |object| {
            let (facts, count) = facts(object)?;
            let name = name.get("name")?;
            crate::names::position(&Vec::from_iter(facts.names()), name)?;
            let found = facts.of(within(state, count, "state")?).find(|each| each.0 == name);
            value.put("value", fk_value::of_property(found.map_or(Value::Absent, |each| each.1)))
        })
    })
}

/// Every state in which a goal holds.
#[unsafe(no_mangle)]
pub extern "C" fn fk_states_satisfying(
    handle: fk_handle,
    goal: u32,
    buffer: Buffer<u64>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    let holds = |object: &mut Object, state: u64| match object {
        Object::Table(table) => {
            Ok(table.baked.decide(table.goals.get(goal)?, state as usize).is_some_and(|found| found.holds()))
        }
        Object::Solver(planner) => {
            match planner.solver.check(planner.goals.get(goal)?, &state, &mut Budget::unlimited()) {
                Verdict::Unknown(reason) => Err(bad_argument(reason)),
                verdict => Ok(verdict == Verdict::True),
            }
        }
        _ => Ok(false),
    };
    let all = |object: &mut Object| {
        let (_, count) = facts(object)?;
        let mut states = Vec::new();
        for state in 0..count as u64 {
            if holds(object, state)? {
                states.push(state);
            }
        }
        Ok(states)
    };
    guarded(|| buffer.fill(capacity, length, &with_listed(handle, all)?))
}

#[cfg(feature = "tools")]
fn in_model<T>(
    handle: fk_handle,
    state: u64,
    work: impl FnOnce(&foreknow_check::ExplicitSystem, usize) -> T,
) -> Outcome<T> {
    with_listed(handle, |object| {
        let model = if let Object::Solver(planner) = &*object { planner.model() } else { None };
        let model = model.ok_or_else(|| object.is_not("a model"))?;
        Ok(work(model, within(state, model.state_count(), "state")?))
    })
}

/// The transitions out of a state of a model. It needs the full library.
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "tools"), allow(unused_variables))]
pub extern "C" fn fk_state_successors(
    model: fk_handle,
    state: u64,
    buffer: Buffer<fk_transition>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    #[cfg(not(feature = "tools"))]
    return guarded(|| Err(crate::status::unsupported("read models")));
    #[cfg(feature = "tools")]
    guarded(|| {
        let step = |&(action, next, cost): &(usize, usize, u32)| fk_transition {
            next: next as u64,
            action: action as u32,
            cost,
        };
        buffer.fill(
            capacity,
            length,
            &in_model(model, state, |model, state| Vec::from_iter(model.transitions(state).iter().map(step)))?,
        )
    })
}

/// The states that can be reached from a state of a model, itself first and then the nearest. It needs the full library.
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "tools"), allow(unused_variables))]
pub extern "C" fn fk_states_reachable(
    model: fk_handle,
    state: u64,
    buffer: Buffer<u64>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    #[cfg(not(feature = "tools"))]
    return guarded(|| Err(crate::status::unsupported("read models")));
    #[cfg(feature = "tools")]
    guarded(|| {
        let found = in_model(model, state, foreknow_check::ExplicitSystem::reachable)?;
        buffer.fill(capacity, length, &Vec::from_iter(found.into_iter().map(|state| state as u64)))
    })
}
