//! Everything that has a name has a number. Look it up once, and use the number in each frame.

use std::ffi::c_char;

use foreknow_runtime::machine::Machine;
use foreknow_runtime::planning::{Action, Domain};
use foreknow_runtime::tree::Tree;

use crate::handles::{Object, fk_handle, with};
use crate::pointers::{Buffer, Out, Text};
use crate::status::{Failure, Outcome, bad_argument, fk_status, guarded, numbered};

/// The blackboard entries of a tree or of its agents. Those of agents keep their numbers through a reload. Or the facts
/// and the variables of a domain.
pub const FK_KEYS: i32 = 0;
/// The leaves' IDs of a tree or of its agents, the commands of a machine, or the actions of a domain, a table or a model.
pub const FK_ACTIONS: i32 = 1;
/// A tree's nodes, in document order.
pub const FK_NODES: i32 = 2;
/// A machine's facts.
pub const FK_FACTS: i32 = 3;
/// A machine's events.
pub const FK_EVENTS: i32 = 4;
/// A machine's variables.
pub const FK_VARIABLES: i32 = 5;
/// A machine's states.
pub const FK_STATES: i32 = 6;
/// A machine's attributes.
pub const FK_ATTRIBUTES: i32 = 7;
/// A machine's relations.
pub const FK_RELATIONS: i32 = 8;
/// The NPCs of a machine's roster.
pub const FK_ROSTER: i32 = 9;
/// The goals of a domain or a table, or the formulas that are stored in a model. Each one's number is a goal.
pub const FK_GOALS: i32 = 10;
/// The properties of the states of a table or a model.
pub const FK_PROPERTIES: i32 = 11;

fn of_tree(tree: &Tree, list: i32) -> Option<Vec<&str>> {
    Some(match list {
        FK_KEYS => tree.keys().map(|key| key.1).collect(),
        FK_ACTIONS => tree.actions().collect(),
        FK_NODES => (0..tree.node_count()).filter_map(|node| tree.node_name(node)).collect(),
        _ => return None,
    })
}

pub(crate) fn of_machine(machine: &Machine, list: i32) -> Option<Vec<&str>> {
    let chart = machine.chart();
    let slots = |range: std::ops::Range<usize>| chart.slots[range].iter().map(|slot| &*slot.name).collect();
    Some(match list {
        FK_ACTIONS => machine.commands().collect(),
        FK_FACTS => machine.facts().collect(),
        FK_EVENTS => slots(chart.layout.events()),
        FK_VARIABLES => slots(chart.layout.variables()),
        FK_ATTRIBUTES => {
            slots(chart.layout.own()).into_iter().map(|name: &str| name.trim_start_matches("self.")).collect()
        }
        FK_STATES => chart.states[1..].iter().map(|state| &*state.name).collect(),
        FK_RELATIONS => chart.relations.iter().map(|relation| &*relation.0).collect(),
        FK_ROSTER => machine.npcs().map(|npc| npc.0).collect(),
        _ => return None,
    })
}

fn of_domain(domain: &Domain, list: i32) -> Option<Vec<&str>> {
    Some(match list {
        FK_KEYS => domain.keys().collect(),
        FK_ACTIONS => domain.actions().iter().map(Action::name).collect(),
        FK_GOALS => domain.goals().collect(),
        _ => return None,
    })
}

fn texts(names: &[String]) -> Option<Vec<&str>> {
    Some(names.iter().map(String::as_str).collect())
}

pub(crate) fn names(object: &Object, list: i32) -> Outcome<Vec<&str>> {
    let names = match (object, list) {
        (Object::Tree(tree), _) => of_tree(tree, list),
        (Object::Agents(agents), FK_KEYS) => texts(agents.inner.keys()),
        (Object::Agents(agents), FK_ACTIONS) => texts(agents.inner.actions()),
        (Object::Agents(agents), _) => of_tree(agents.inner.agents().tree(), list),
        (Object::Machine(machine), _) => of_machine(machine, list),
        (Object::MachineAgents(agents), _) => of_machine(&agents.machine, list),
        (Object::Domain(domain), _) => of_domain(domain, list),
        (Object::DomainAgents(agents), _) => of_domain(agents.planner.domain(), list),
        #[cfg(feature = "tools")]
        (Object::Smv(model), FK_KEYS) => model.keys(),
        (Object::Table(table), FK_GOALS) => Some(table.baked.goals().map(|goal| goal.0).collect()),
        (Object::Table(table), FK_ACTIONS) => texts(table.baked.actions()),
        #[cfg(feature = "tools")]
        (Object::Solver(planner), FK_ACTIONS) => planner.model().and_then(|model| texts(model.actions())),
        #[cfg(feature = "tools")]
        (Object::Solver(planner), FK_GOALS) => planner.model().map(|model| crate::solvers::stored(model).collect()),
        (_, FK_PROPERTIES) => Some(crate::states::facts(object)?.0.names().collect()),
        _ => None,
    };
    names.ok_or_else(|| bad_argument(format!("this kind of object has no list {list}")))
}

fn with_names(handle: fk_handle, list: i32, work: impl FnOnce(&[&str]) -> Outcome) -> fk_status {
    guarded(|| {
        with(handle, |object| {
            // Listing an SMV model's states decides what these hold, and in which order.
            let is_of_solver = matches!(list, FK_ACTIONS | FK_GOALS | FK_PROPERTIES);
            let object = if is_of_solver { object.listed()? } else { object };
            work(&names(object, list)?)
        })
    })
}

/// The length of a list such as FK_ACTIONS.
#[unsafe(no_mangle)]
pub extern "C" fn fk_count(handle: fk_handle, list: i32, count: Out<u32>) -> fk_status {
    with_names(handle, list, |names| count.put("count", names.len() as u32))
}

/// The number of a name in a list.
#[unsafe(no_mangle)]
pub extern "C" fn fk_find(handle: fk_handle, list: i32, name: Text, number: Out<u32>) -> fk_status {
    with_names(handle, list, |names| number.put("number", position(names, name.get("name")?)?))
}

pub(crate) fn position(names: &[&str], name: &str) -> Outcome<u32> {
    names.iter().position(|known| *known == name).map(|number| number as u32).ok_or_else(|| {
        let shown = names[..names.len().min(30)].join(", ");
        Failure(fk_status::FK_NOT_FOUND, format!("there is no `{name}` among: {shown}"))
    })
}

/// The name that has a number in a list.
#[unsafe(no_mangle)]
pub extern "C" fn fk_name(
    handle: fk_handle,
    list: i32,
    number: u32,
    buffer: Buffer<c_char>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_names(handle, list, |names| buffer.write(capacity, length, numbered(names, number, "name")?))
}
