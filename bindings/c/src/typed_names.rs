//! What generated bindings ask: whether a file still has their names, with their types.

use foreknow_runtime::tree::Value;
use foreknow_runtime::{BindError, ValueType};

use crate::agents::with_agents;
use crate::handles::{Object, fk_handle, with};
use crate::names::{FK_FACTS, FK_KEYS, FK_VARIABLES, names, position};
use crate::pointers::{Out, Text};
use crate::status::{Failure, Outcome, bad_argument, fk_status, guarded};
use crate::values::fk_value;

/// Any type, or none.
pub const FK_TYPE_ANY: i32 = 0;
/// True or false.
pub const FK_TYPE_BOOL: i32 = 1;
/// A whole number.
pub const FK_TYPE_INT: i32 = 2;
/// A real number.
pub const FK_TYPE_FLOAT: i32 = 3;
/// Three floats.
pub const FK_TYPE_VEC3: i32 = 4;
/// The game's handle of 64 bits.
pub const FK_TYPE_ENTITY: i32 = 5;
/// A text of a declared length.
pub const FK_TYPE_TEXT: i32 = 6;
/// One of some names.
pub const FK_TYPE_LIST: i32 = 7;

/// What ends each of several names in one text. It is ASCII's unit separator, which nobody types.
const END_OF_NAME: char = '\u{1f}';

fn mismatch(error: BindError) -> Failure {
    Failure(fk_status::FK_NOT_FOUND, error.to_string())
}

fn value_type<'a>(number: i32, members: &'a [&'a str]) -> Outcome<ValueType<'a>> {
    Ok(match number {
        FK_TYPE_ANY => ValueType::Any,
        FK_TYPE_BOOL => ValueType::Bool,
        FK_TYPE_INT => ValueType::Int,
        FK_TYPE_FLOAT => ValueType::Float,
        FK_TYPE_VEC3 => ValueType::Vec3,
        FK_TYPE_ENTITY => ValueType::Entity,
        FK_TYPE_TEXT => ValueType::Text,
        FK_TYPE_LIST => ValueType::List(members),
        _ => return Err(bad_argument(format!("{number} is not a type"))),
    })
}

/// As fk_find() in the FK_KEYS, FK_FACTS or FK_VARIABLES of agents, but the name must be declared with this type.
/// For FK_TYPE_LIST, `members` has the names in their order, each followed by the byte 31. Otherwise it may be null.
#[unsafe(no_mangle)]
pub extern "C" fn fk_find_typed(
    agents: fk_handle,
    list: i32,
    name: Text,
    value_type: i32,
    members: Text,
    number: Out<u32>,
) -> fk_status {
    guarded(|| {
        let name = name.get("name")?;
        let members = Vec::from_iter(members.optional("members")?.unwrap_or_default().split_terminator(END_OF_NAME));
        let wanted = self::value_type(value_type, &members)?;
        with(agents, |object| {
            let found = match (&*object, list) {
                (Object::Agents(agents), FK_KEYS) => agents.inner.agents().tree().key_of_type(name, wanted).map(drop),
                (Object::MachineAgents(agents), FK_FACTS) => agents.machine.fact_of_type(name, wanted).map(drop),
                (Object::MachineAgents(agents), FK_VARIABLES) => {
                    agents.machine.variable_of_type(name, wanted).map(drop)
                }
                _ => return Err(bad_argument(format!("this kind of object has no types in list {list}"))),
            };
            found.map_err(mismatch)?;
            number.put("number", position(&names(object, list)?, name)?)
        })
    })
}

/// Gives FK_NOT_FOUND if these agents can ask for a leaf or a command that is not among the `known`. That has the names
/// that the game has code for, each followed by the byte 31.
#[unsafe(no_mangle)]
pub extern "C" fn fk_require_actions(agents: fk_handle, known: Text) -> fk_status {
    guarded(|| {
        let known = Vec::from_iter(known.get("known")?.split_terminator(END_OF_NAME));
        with(agents, |object| {
            let outcome = match object {
                Object::Agents(agents) => {
                    BindError::unless_known("leaf", agents.inner.agents().tree().actions(), &known)
                }
                Object::MachineAgents(agents) => BindError::unless_known("command", agents.machine.commands(), &known),
                _ => return Err(object.is_not("a set of agents")),
            };
            outcome.map_err(mismatch)
        })
    })
}

/// As fk_agents_port(), but a value that is not of this type is FK_BAD_ARGUMENT. For FK_TYPE_LIST any text will do.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_port_typed(
    agents: fk_handle,
    agent: u32,
    node: u32,
    port: Text,
    value_type: i32,
    value: Out<fk_value>,
) -> fk_status {
    with_agents(agents, |agents| {
        let given = agents.port(agent, node, &port)?;
        let port = port.get("port")?;
        let wanted = self::value_type(if value_type == FK_TYPE_LIST { FK_TYPE_TEXT } else { value_type }, &[])?;
        if !wanted.takes(&given) && given != Value::Unset {
            return Err(bad_argument(format!("the port `{port}` holds `{given}`, and the game takes it for {wanted}")));
        }
        value.put("value", fk_value::of_entry(&given))
    })
}
