//! The names that earlier releases gave to functions. Each is a symbol of its own, so a built game needs no relinking.

use crate::agents::fk_commands;
use crate::handles::fk_handle;
use crate::machines::*;
#[cfg(feature = "tools")]
use crate::pointers::Text;
use crate::pointers::{Buffer, In, Out};
use crate::status::fk_status;

/// Another name for fk_machine_agents_new().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_new(machine: fk_handle, out: Out<fk_handle>) -> fk_status {
    fk_machine_agents_new(machine, out)
}

/// Another name for fk_machine_agents_add().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_add(
    crowd: fk_handle,
    attributes: In<f64>,
    count: usize,
    seed: u64,
    agent: Out<u32>,
) -> fk_status {
    fk_machine_agents_add(crowd, attributes, count, seed, agent)
}

/// Another name for fk_machine_agents_respawn().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_respawn(crowd: fk_handle, agent: u32, attributes: In<f64>, count: usize) -> fk_status {
    fk_machine_agents_respawn(crowd, agent, attributes, count)
}

/// Another name for fk_machine_agents_meet().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_meet(crowd: fk_handle, agent: u32, attributes: In<f64>, count: usize) -> fk_status {
    fk_machine_agents_meet(crowd, agent, attributes, count)
}

/// Another name for fk_machine_agents_relates().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_relates(
    crowd: fk_handle,
    relation: u32,
    agent: u32,
    other: u32,
    holds: Out<u32>,
) -> fk_status {
    fk_machine_agents_relates(crowd, relation, agent, other, holds)
}

/// Another name for fk_machine_agents_set().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_set(crowd: fk_handle, agent: u32, fact: u32, value: f64) -> fk_status {
    fk_machine_agents_set(crowd, agent, fact, value)
}

/// Another name for fk_machine_agents_set_all().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_set_all(crowd: fk_handle, fact: u32, values: In<f64>, count: u32) -> fk_status {
    fk_machine_agents_set_all(crowd, fact, values, count)
}

/// Another name for fk_machine_agents_send().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_send(crowd: fk_handle, agent: u32, event: u32) -> fk_status {
    fk_machine_agents_send(crowd, agent, event)
}

/// Another name for fk_machine_agents_step().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_step(crowd: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    fk_machine_agents_step(crowd, agent, commands)
}

/// Another name for fk_machine_agents_state().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_state(crowd: fk_handle, agent: u32, state: Out<u32>) -> fk_status {
    fk_machine_agents_state(crowd, agent, state)
}

/// Another name for fk_machine_agents_is_in().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_is_in(crowd: fk_handle, agent: u32, state: u32, is_in: Out<u32>) -> fk_status {
    fk_machine_agents_is_in(crowd, agent, state, is_in)
}

/// Another name for fk_machine_agents_get().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_get(crowd: fk_handle, agent: u32, variable: u32, value: Out<i32>) -> fk_status {
    fk_machine_agents_get(crowd, agent, variable, value)
}

/// Another name for fk_machine_agents_snapshot().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_snapshot(
    crowd: fk_handle,
    agent: u32,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    fk_machine_agents_snapshot(crowd, agent, buffer, capacity, length)
}

/// Another name for fk_machine_agents_restore().
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_restore(crowd: fk_handle, agent: u32, bytes: In<u8>, length: usize) -> fk_status {
    fk_machine_agents_restore(crowd, agent, bytes, length)
}

/// Another name for fk_evolution_result().
#[cfg(feature = "tools")]
#[unsafe(no_mangle)]
pub extern "C" fn fk_evolution_harvest(evolution: fk_handle, folder: Text, best: Out<fk_handle>) -> fk_status {
    crate::evolution::fk_evolution_result(evolution, folder, best)
}
