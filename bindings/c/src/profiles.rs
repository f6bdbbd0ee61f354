//! The calls and the time of each node.

use std::sync::LazyLock;
use std::time::Instant;

use crate::agents::with_agents;
use crate::handles::fk_handle;
use crate::pointers::{Buffer, Out};
use crate::status::{bad_argument, fk_status};

/// What one node has cost, over all agents.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fk_node_profile {
    /// How often it was ticked.
    pub calls: u64,
    /// How often it was halted.
    pub halts: u64,
    /// From being ticked to returning, its children included.
    pub nanoseconds: u64,
    /// The same without its children.
    pub own_nanoseconds: u64,
}

fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// Counts each node's calls and time from zero, or with 0 stops that. It slows the ticks. A reload or a load starts it
/// afresh.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_profile(agents: fk_handle, is_on: u32) -> fk_status {
    with_agents(agents, |agents| {
        agents.inner.profile(if is_on == 0 { None } else { Some(nanoseconds) });
        Ok(())
    })
}

/// What has been counted, for each of FK_NODES.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_node_profiles(
    agents: fk_handle,
    buffer: Buffer<fk_node_profile>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| {
        let profiler = agents.inner.profiler().ok_or_else(|| bad_argument("nothing is being profiled"))?;
        let profiles = profiler.nodes().iter().map(|node| fk_node_profile {
            calls: node.calls,
            halts: node.halts,
            nanoseconds: node.time,
            own_nanoseconds: node.own_time,
        });
        buffer.fill(capacity, length, &Vec::from_iter(profiles))
    })
}
