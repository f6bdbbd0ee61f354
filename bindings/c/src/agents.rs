//! Agents that run a behaviour tree.

use foreknow_runtime::tree::{CommandAgents, CommandKind, Fault, TickError, Tree, Value, ViolationKind};

use crate::handles::{Object, create, fk_handle, with};
use crate::pointers::{Buffer, In, Out, Text};
use crate::status::{Failure, Outcome, bad_argument, bad_input, fk_status, guarded, within};
use crate::values::fk_value;

/// Every agent, any node, or no action.
pub const FK_ANY: u32 = 0xffff_ffff;
/// Begin the action, and report with fk_agents_finish() when it ends.
pub const FK_START: u32 = 0;
/// Stop the action. No report is needed.
pub const FK_HALT: u32 = 1;
/// Do it now. No report is needed. All of a machine's commands are of this kind.
pub const FK_DO: u32 = 2;

/// The leaf returned what its contract rules out.
pub const FK_BAD_RESULT: u32 = 0;
/// What it `ensures` does not hold in the tick after it succeeded.
pub const FK_NOT_ENSURED: u32 = 1;
/// It is said to finish, and has outlasted the patience.
pub const FK_UNFINISHED: u32 = 2;

/// The most bytes that the agents of one handle may take.
pub(crate) const MOST_BYTES: usize = 1 << 30;

/// Something for the game to do.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fk_command {
    /// Who.
    pub agent: u32,
    /// What, as a number in FK_ACTIONS.
    pub action: u32,
    /// The leaf, as a number in FK_NODES. It is FK_ANY for a machine, and for a halt that comes of a reload.
    pub node: u32,
    /// FK_START, FK_HALT or FK_DO.
    pub kind: u32,
}

/// Commands in order. They last until the next tick, step, halt or reload of the same handle, or until it is freed.
#[repr(C)]
pub struct fk_commands {
    /// The first.
    pub items: *const fk_command,
    /// How many there are.
    pub count: usize,
}

/// The game's word that an action has ended.
#[repr(C)]
pub struct fk_report {
    /// Who.
    pub agent: u32,
    /// What.
    pub action: u32,
    /// FK_ANY, unless leaves of one ID run side by side: then the node of its command.
    pub node: u32,
    /// 0 if it failed.
    pub succeeded: u32,
}

/// A leaf that did what its contract rules out, so that a proof about the tree may not hold.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fk_alarm {
    /// Who.
    pub agent: u32,
    /// The leaf, as a number in FK_NODES.
    pub node: u32,
    /// FK_BAD_RESULT, FK_NOT_ENSURED or FK_UNFINISHED.
    pub kind: u32,
}

pub(crate) struct TreeAgents {
    pub(crate) inner: CommandAgents,
    /// Those of the last tick. The host reads them in place.
    commands: Vec<fk_command>,
}

impl fk_commands {
    pub(crate) fn of(commands: &[fk_command]) -> Self {
        Self { items: commands.as_ptr(), count: commands.len() }
    }
}

fn tree(handle: fk_handle) -> Outcome<Tree> {
    with(handle, |object| match object {
        Object::Tree(tree) => Ok(tree.clone()),
        _ => Err(object.is_not("a tree")),
    })
}

pub(crate) fn with_agents(handle: fk_handle, work: impl FnOnce(&mut TreeAgents) -> Outcome) -> fk_status {
    guarded(|| {
        with(handle, |object| match object {
            Object::Agents(agents) => work(agents),
            _ => Err(object.is_not("a tree's agents")),
        })
    })
}

fn check_room(tree: &Tree, count: usize) -> Outcome {
    let fits = count.saturating_mul(tree.bytes_per_agent() + tree.node_count()) <= MOST_BYTES;
    if fits { Ok(()) } else { Err(bad_argument(format!("{count} agents of this tree would take over 1 GiB"))) }
}

impl TreeAgents {
    pub(crate) fn agent(&self, agent: u32) -> Outcome<usize> {
        within(agent, self.inner.agents().len(), "agent")
    }

    pub(crate) fn key(&self, key: u32) -> Outcome<usize> {
        within(key, self.inner.keys().len(), "key")
    }

    pub(crate) fn port(&self, agent: u32, node: u32, port: &Text) -> Outcome<Value<'_>> {
        let agent = self.agent(agent)?;
        let agents = self.inner.agents();
        let node = within(node, agents.tree().node_count(), "node")?;
        Ok(agents.port(agent, node, port.get("port")?))
    }

    fn action(&self, action: u32) -> Outcome<usize> {
        within(action, self.inner.actions().len(), "action")
    }

    fn refusal(&self, fault: Fault) -> Failure {
        bad_argument(fault.describe(self.inner.agents().tree()))
    }

    /// Does `work`, and hands over its commands even if it had a fault.
    fn issue(
        &mut self,
        out: Out<fk_commands>,
        has_nodes: bool,
        work: impl FnOnce(&mut CommandAgents) -> Result<(), TickError>,
    ) -> Outcome {
        let store = out.ready("commands")?;
        let outcome = work(&mut self.inner);
        self.commands.clear();
        self.commands.extend(self.inner.commands().iter().map(|command| fk_command {
            agent: command.agent as u32,
            action: command.action as u32,
            node: if has_nodes { command.node as u32 } else { FK_ANY },
            kind: match command.kind {
                CommandKind::Start => FK_START,
                CommandKind::Halt => FK_HALT,
                CommandKind::Do => FK_DO,
            },
        }));
        store(fk_commands::of(&self.commands));
        let tree = self.inner.agents().tree();
        outcome.map_err(|TickError { node, fault, .. }| {
            Failure(
                fk_status::FK_TICK_FAULT,
                format!("in `{}`, {}", tree.node_name(node).unwrap_or(""), fault.describe(tree)),
            )
        })
    }
}

/// Makes `count` idle agents of a tree, numbered from 0. The seed decides their random choices.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_new(tree: fk_handle, count: u32, seed: u64, out: Out<fk_handle>) -> fk_status {
    create(out, || {
        let tree = self::tree(tree)?;
        check_room(&tree, count as usize)?;
        Ok(Object::Agents(
            TreeAgents { inner: CommandAgents::new(&tree, count as usize, seed), commands: Vec::new() }.into(),
        ))
    })
}

/// How many agents there are.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_count(agents: fk_handle, count: Out<u32>) -> fk_status {
    with_agents(agents, |agents| count.put("count", agents.inner.agents().len() as u32))
}

/// Adds an idle agent.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_add(agents: fk_handle, agent: Out<u32>) -> fk_status {
    with_agents(agents, |agents| {
        check_room(agents.inner.agents().tree(), agents.inner.agents().len() + 1)?;
        let store = agent.ready("agent")?;
        store(agents.inner.add() as u32);
        Ok(())
    })
}

/// Makes an agent as new, for reuse, without any command.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_reset(agents: fk_handle, agent: u32) -> fk_status {
    with_agents(agents, |agents| agents.inner.reset(agents.agent(agent)?).map_err(|fault| agents.refusal(fault)))
}

/// Sets a fact, or any other entry of an agent's blackboard.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set(agents: fk_handle, agent: u32, key: u32, value: In<fk_value>) -> fk_status {
    with_agents(agents, |agents| {
        let value = value.one("value")?.entry()?;
        agents.inner.try_set(agents.agent(agent)?, agents.key(key)?, value).map_err(bad_argument)
    })
}

/// The same, but a number outside the entry's range counts as the nearest end.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set_clamped(agents: fk_handle, agent: u32, key: u32, value: In<fk_value>) -> fk_status {
    with_agents(agents, |agents| {
        let value = value.one("value")?.entry()?;
        agents.inner.set_clamped(agents.agent(agent)?, agents.key(key)?, value).map_err(bad_argument)
    })
}

/// Sets one entry for agents 0 to `count` - 1. A truth is 0 or 1. It stops at the first value that does not fit.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set_all(agents: fk_handle, key: u32, values: In<f64>, count: u32) -> fk_status {
    with_agents(agents, |agents| {
        let key = agents.key(key)?;
        if let Some(last) = count.checked_sub(1) {
            agents.agent(last)?;
        }
        for (agent, &value) in values.slice("values", count as usize)?.iter().enumerate() {
            if let Err(cause) = agents.inner.try_set(agent, key, value) {
                return Err(bad_argument(format!("for agent {agent}, {cause}")));
            }
        }
        Ok(())
    })
}

/// Reads an entry of an agent's blackboard.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_get(agents: fk_handle, agent: u32, key: u32, value: Out<fk_value>) -> fk_status {
    with_agents(agents, |agents| {
        value.put("value", fk_value::of_entry(&agents.inner.get(agents.agent(agent)?, agents.key(key)?)))
    })
}

/// Reads a port of a leaf: its entry's value if it is written {key}, and else its text.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_port(
    agents: fk_handle,
    agent: u32,
    node: u32,
    port: Text,
    value: Out<fk_value>,
) -> fk_status {
    with_agents(agents, |agents| value.put("value", fk_value::of_entry(&agents.port(agent, node, &port)?)))
}

/// Whether a node is running for an agent: 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_is_running(agents: fk_handle, agent: u32, node: u32, is_running: Out<u32>) -> fk_status {
    with_agents(agents, |agents| {
        let node = within(node, agents.inner.agents().tree().node_count(), "node")?;
        is_running.put("is_running", agents.inner.agents().is_running(agents.agent(agent)?, node).into())
    })
}

/// Says what a condition that has no contract answers from now on. At first it is false.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_answer(agents: fk_handle, agent: u32, action: u32, holds: u32) -> fk_status {
    with_agents(agents, |agents| {
        let agent = agents.agent(agent)?;
        let action = agents.action(action)?;
        agents
            .inner
            .answer(agent, action, holds != 0)
            .map_err(|_| bad_argument(format!("`{}` is not a condition", agents.inner.actions()[action])))
    })
}

/// Reports that actions have ended, which their leaves return in the next tick. One that is not running is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_finish(agents: fk_handle, reports: In<fk_report>, count: usize) -> fk_status {
    with_agents(agents, |agents| {
        for report in reports.slice("reports", count)? {
            let agent = agents.agent(report.agent)?;
            let action = agents.action(report.action)?;
            let node = (report.node != FK_ANY).then_some(report.node as usize);
            agents.inner.finish(agent, action, node, report.succeeded != 0);
        }
        Ok(())
    })
}

/// Ticks one agent, or all of them with FK_ANY. An agent's halts of older actions come before its starts.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_tick(agents: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    with_agents(agents, |agents| match agent {
        FK_ANY => agents.issue(commands, true, CommandAgents::tick_all),
        agent => agents.agent(agent).and_then(|agent| agents.issue(commands, true, |inner| inner.tick(agent))),
    })
}

/// Says how many seconds the next tick of one agent is, or of all with FK_ANY. Call it once before each tick. It matters
/// only if the rules file has `dt`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set_dt(agents: fk_handle, agent: u32, seconds: f64) -> fk_status {
    with_agents(agents, |agents| {
        let dt = duration(seconds)?;
        if agent == FK_ANY {
            agents.inner.set_dt_all(dt);
            return Ok(());
        }
        let agent = agents.agent(agent)?;
        agents.inner.set_dt(agent, dt).map_err(|_| bad_argument("there is no such agent"))
    })
}

pub(crate) fn duration(seconds: f64) -> Outcome<std::time::Duration> {
    std::time::Duration::try_from_secs_f64(seconds).map_err(|_| bad_argument("`seconds` must be a number from 0 up"))
}

/// Halts whatever an agent is doing.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_halt(agents: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    with_agents(agents, |agents| {
        agents.agent(agent).and_then(|agent| agents.issue(commands, true, |inner| inner.halt(agent)))
    })
}

/// Moves the agents to an edited tree. What still fits keeps its state, and the rest is halted. The numbers of keys and
/// actions stay good, and those of nodes do not.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_reload(agents: fk_handle, tree: fk_handle, commands: Out<fk_commands>) -> fk_status {
    let is_same_handle = tree == agents;
    with_agents(agents, |agents| {
        // The agents are locked, so their own handle would be called busy.
        if is_same_handle {
            return Err(Failure(fk_status::FK_BAD_HANDLE, "a tree is needed".into()));
        }
        let tree = self::tree(tree)?;
        check_room(&tree, agents.inner.agents().len())?;
        agents.issue(commands, false, |inner| {
            inner.reload(&tree);
            Ok(())
        })
    })
}

/// All that the agents remember, as bytes that are the same on every platform.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_snapshot(
    agents: fk_handle,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| buffer.fill(capacity, length, &agents.inner.snapshot()))
}

/// Goes back to a snapshot of agents of the same tree, without any command. On an error nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_restore(agents: fk_handle, bytes: In<u8>, length: usize) -> fk_status {
    with_agents(agents, |agents| agents.inner.restore(bytes.slice("bytes", length)?).map_err(bad_input))
}

/// Keeps the latest ticks in so many bytes of memory. 0 stops it.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_record(agents: fk_handle, bytes: usize) -> fk_status {
    with_agents(agents, |agents| {
        check_recording_size(bytes)?;
        agents.inner.record(bytes);
        Ok(())
    })
}

/// The same for the `chosen` agents alone.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_record_chosen(agents: fk_handle, chosen: In<u32>, count: usize, bytes: usize) -> fk_status {
    with_agents(agents, |agents| {
        check_recording_size(bytes)?;
        let chosen = chosen.slice("chosen", count)?.iter().map(|&agent| agents.agent(agent));
        let chosen = chosen.collect::<Outcome<Vec<usize>>>()?;
        agents.inner.record_agents(&chosen, bytes);
        Ok(())
    })
}

pub(crate) fn check_recording_size(bytes: usize) -> Outcome {
    if bytes <= MOST_BYTES { Ok(()) } else { Err(bad_argument("a recording can take at most 1 GiB")) }
}

/// The latest ticks, as a file for `foreknow why` and the studio.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_recording(
    agents: fk_handle,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| {
        let recording = agents.inner.recording().ok_or_else(|| bad_argument("nothing is being recorded"))?;
        buffer.fill(capacity, length, &recording)
    })
}

/// Raises alarms from now on when the game breaks a contract. An action that is said to finish may run for `patience` ticks.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_watch(agents: fk_handle, patience: u32) -> fk_status {
    with_agents(agents, |agents| {
        agents.inner.watch(patience);
        Ok(())
    })
}

/// The alarms of the last tick.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_alarms(
    agents: fk_handle,
    buffer: Buffer<fk_alarm>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| {
        let alarms = agents.inner.alarms().iter().map(|violation| {
            let kind = match violation.kind {
                ViolationKind::Ensures => FK_NOT_ENSURED,
                ViolationKind::Unfinished => FK_UNFINISHED,
                _ => FK_BAD_RESULT,
            };
            fk_alarm { agent: violation.agent as u32, node: violation.node as u32, kind }
        });
        buffer.fill(capacity, length, &Vec::from_iter(alarms))
    })
}
