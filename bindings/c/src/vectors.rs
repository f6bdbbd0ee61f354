//! Entries and ports that hold a `vec3`, without the text that an `fk_value` needs for one.

use foreknow_runtime::tree::Value;

use crate::agents::with_agents;
use crate::handles::fk_handle;
use crate::pointers::{In, Out, Text};
use crate::status::{Outcome, bad_argument, fk_status};

/// A position or a direction.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "plain")]
pub struct fk_vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

fn hand_over(value: &Value<'_>, out: Out<fk_vec3>, is_set: Out<u32>) -> Outcome {
    let floats = match value {
        Value::Unset => None,
        _ if matches!(value.as_str(), Some("" | "none")) => None,
        _ => Some(value.to_vec3().ok_or_else(|| bad_argument(format!("`{value}` is not a vec3")))?),
    };
    is_set.offer(floats.is_some().into());
    let [x, y, z] = floats.unwrap_or_default();
    out.put("value", fk_vec3 { x, y, z })
}

/// Sets a vec3 for `count` agents from `first` on. It stops at the first value that does not fit.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set_vec3(
    agents: fk_handle,
    first: u32,
    key: u32,
    values: In<fk_vec3>,
    count: u32,
) -> fk_status {
    with_agents(agents, |agents| {
        let key = agents.key(key)?;
        if let Some(last) = count.checked_sub(1) {
            agents.agent(first.saturating_add(last))?;
        }
        for (agent, &fk_vec3 { x, y, z }) in (first as usize..).zip(values.slice("values", count as usize)?) {
            if let Err(cause) = agents.inner.try_set(agent, key, [x, y, z]) {
                return Err(bad_argument(format!("for agent {agent}, {cause}")));
            }
        }
        Ok(())
    })
}

/// Reads a vec3. One that has no value comes as zeros, with 0 in `is_set`, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_get_vec3(
    agents: fk_handle,
    agent: u32,
    key: u32,
    value: Out<fk_vec3>,
    is_set: Out<u32>,
) -> fk_status {
    with_agents(agents, |agents| hand_over(&agents.inner.get(agents.agent(agent)?, agents.key(key)?), value, is_set))
}

/// The same for a port of a leaf, which may also spell its value as x;y;z.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_port_vec3(
    agents: fk_handle,
    agent: u32,
    node: u32,
    port: Text,
    value: Out<fk_vec3>,
    is_set: Out<u32>,
) -> fk_status {
    with_agents(agents, |agents| hand_over(&agents.port(agent, node, &port)?, value, is_set))
}
