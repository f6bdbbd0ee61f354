//! Agents that run a behaviour tree.

use foreknow_runtime::tree::{BreachKind, CommandKind, Fault, TickError, Tree, Troupe};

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

pub(crate) struct Cast {
    pub(crate) troupe: Troupe,
    commands: Vec<fk_command>,
}

impl fk_commands {
    pub(crate) fn of(commands: &[fk_command]) -> Self {
        Self { items: commands.as_ptr(), count: commands.len() }
    }
}

fn tree(handle: fk_handle) -> Outcome<Tree> {
    with(handle, |object| if let Object::Tree(tree) = object { Ok(tree.clone()) } else { Err(object.is_not("a tree")) })
}

fn cast(handle: fk_handle, work: impl FnOnce(&mut Cast) -> Outcome) -> fk_status {
    guarded(|| {
        with(
            handle,
            |object| if let Object::Agents(cast) = object { work(cast) } else { Err(object.is_not("a tree's agents")) },
        )
    })
}

fn check_room(tree: &Tree, count: usize) -> Outcome {
    let fits = count.saturating_mul(tree.bytes_per_agent() + tree.node_count()) <= MOST_BYTES;
    if fits { Ok(()) } else { Err(bad_argument(format!("{count} agents of this tree would take over 1 GiB"))) }
}

impl Cast {
    fn agent(&self, agent: u32) -> Outcome<usize> {
        within(agent, self.troupe.agents().len(), "agent")
    }

    fn key(&self, key: u32) -> Outcome<usize> {
        within(key, self.troupe.keys().len(), "key")
    }

    fn action(&self, action: u32) -> Outcome<usize> {
        within(action, self.troupe.actions().len(), "action")
    }

    fn refusal(&self, fault: Fault) -> Failure {
        bad_argument(fault.describe(self.troupe.agents().tree()))
    }

    /// Does `work`, and hands over its commands even if it had a fault.
    fn issue(
        &mut self,
        out: Out<fk_commands>,
        has_nodes: bool,
        work: impl FnOnce(&mut Troupe) -> Result<(), TickError>,
    ) -> Outcome {
        let (store, outcome) = (out.ready("commands")?, work(&mut self.troupe));
        self.commands.clear();
        self.commands.extend(self.troupe.commands().iter().map(|command| fk_command {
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
        let tree = self.troupe.agents().tree();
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
        Ok(Object::Agents(Cast { troupe: Troupe::new(&tree, count as usize, seed), commands: Vec::new() }.into()))
    })
}

/// How many agents there are.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_count(agents: fk_handle, count: Out<u32>) -> fk_status {
    cast(agents, |cast| count.put("count", cast.troupe.agents().len() as u32))
}

/// Adds an idle agent.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_add(agents: fk_handle, agent: Out<u32>) -> fk_status {
    cast(agents, |cast| {
        check_room(cast.troupe.agents().tree(), cast.troupe.agents().len() + 1)?;
        agent.ready("agent").map(|store| store(cast.troupe.add() as u32))
    })
}

/// Makes an agent as new, for reuse, without any command.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_reset(agents: fk_handle, agent: u32) -> fk_status {
    cast(agents, |cast| cast.troupe.reset(cast.agent(agent)?).map_err(|fault| cast.refusal(fault)))
}

/// Sets a fact, or any other entry of an agent's blackboard.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set(agents: fk_handle, agent: u32, key: u32, value: In<fk_value>) -> fk_status {
    cast(agents, |cast| {
        cast.troupe
            .set(cast.agent(agent)?, cast.key(key)?, value.one("value")?.entry()?)
            .map_err(|fault| cast.refusal(fault))
    })
}

/// Sets one entry for agents 0 to `count` - 1. A truth is 0 or 1. It stops at the first value that does not fit.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_set_all(agents: fk_handle, key: u32, values: In<f64>, count: u32) -> fk_status {
    cast(agents, |cast| {
        let (key, _) = (cast.key(key)?, count.checked_sub(1).map(|last| cast.agent(last)).transpose()?);
        let mut values = values.slice("values", count as usize)?.iter().enumerate();
        let set =
            values.try_for_each(|(agent, &value)| cast.troupe.set(agent, key, value).map_err(|fault| (agent, fault)));
        set.map_err(|(agent, fault)| bad_argument(format!("for agent {agent}, {}", cast.refusal(fault).1)))
    })
}

/// Reads an entry of an agent's blackboard.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_get(agents: fk_handle, agent: u32, key: u32, value: Out<fk_value>) -> fk_status {
    cast(agents, |cast| value.put("value", fk_value::of_entry(&cast.troupe.get(cast.agent(agent)?, cast.key(key)?))))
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
    cast(agents, |cast| {
        let (agents, agent) = (cast.troupe.agents(), cast.agent(agent)?);
        let node = within(node, agents.tree().node_count(), "node")?;
        value.put("value", fk_value::of_entry(&agents.port(agent, node, port.get("port")?)))
    })
}

/// Whether a node is running for an agent: 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_is_running(agents: fk_handle, agent: u32, node: u32, is_running: Out<u32>) -> fk_status {
    cast(agents, |cast| {
        let node = within(node, cast.troupe.agents().tree().node_count(), "node")?;
        is_running.put("is_running", cast.troupe.agents().is_running(cast.agent(agent)?, node).into())
    })
}

/// Says what a condition that has no contract answers from now on. At first it is false.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_answer(agents: fk_handle, agent: u32, action: u32, holds: u32) -> fk_status {
    cast(agents, |cast| {
        let (agent, action) = (cast.agent(agent)?, cast.action(action)?);
        cast.troupe
            .answer(agent, action, holds != 0)
            .map_err(|_| bad_argument(format!("`{}` is not a condition", cast.troupe.actions()[action])))
    })
}

/// Reports that actions have ended, which their leaves return in the next tick. One that is not running is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_finish(agents: fk_handle, reports: In<fk_report>, count: usize) -> fk_status {
    cast(agents, |cast| {
        reports.slice("reports", count)?.iter().try_for_each(|&fk_report { agent, action, node, succeeded }| {
            cast.troupe.finish(
                cast.agent(agent)?,
                cast.action(action)?,
                (node != FK_ANY).then_some(node as usize),
                succeeded != 0,
            );
            Ok(())
        })
    })
}

/// Ticks one agent, or all of them with FK_ANY. An agent's halts of older actions come before its starts.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_tick(agents: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    cast(agents, |cast| match agent {
        FK_ANY => cast.issue(commands, true, Troupe::tick_all),
        agent => cast.agent(agent).and_then(|agent| cast.issue(commands, true, |troupe| troupe.tick(agent))),
    })
}

/// Halts whatever an agent is doing.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_halt(agents: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    cast(agents, |cast| cast.agent(agent).and_then(|agent| cast.issue(commands, true, |troupe| troupe.halt(agent))))
}

/// Moves the agents to an edited tree. What still fits keeps its state, and the rest is halted. The numbers of keys and
/// actions stay good, and those of nodes do not.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_reload(agents: fk_handle, tree: fk_handle, commands: Out<fk_commands>) -> fk_status {
    cast(agents, |cast| {
        // The agents are locked, so their own handle would be called busy.
        let tree = if tree == agents {
            Err(Failure(fk_status::FK_BAD_HANDLE, "a tree is needed".into()))
        } else {
            self::tree(tree)
        }?;
        check_room(&tree, cast.troupe.agents().len())?;
        cast.issue(commands, false, |troupe| {
            troupe.reload(&tree);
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
    cast(agents, |cast| buffer.fill(capacity, length, &cast.troupe.snapshot()))
}

/// Goes back to a snapshot of agents of the same tree, without any command. On an error nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_restore(agents: fk_handle, bytes: In<u8>, length: usize) -> fk_status {
    cast(agents, |cast| cast.troupe.restore(bytes.slice("bytes", length)?).map_err(bad_input))
}

/// Keeps the latest ticks in so many bytes of memory. 0 stops it.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_record(agents: fk_handle, bytes: usize) -> fk_status {
    cast(agents, |cast| {
        (bytes <= MOST_BYTES)
            .then(|| cast.troupe.record(bytes))
            .ok_or_else(|| bad_argument("a recording can take at most 1 GiB"))
    })
}

/// The latest ticks, as a file for `foreknow why` and the studio.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_recording(
    agents: fk_handle,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    cast(agents, |cast| {
        buffer.fill(
            capacity,
            length,
            &cast.troupe.recording().ok_or_else(|| bad_argument("nothing is being recorded"))?,
        )
    })
}

/// Raises alarms from now on when the game breaks a contract. An action that is said to finish may run for `patience` ticks.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_watch(agents: fk_handle, patience: u32) -> fk_status {
    cast(agents, |cast| {
        cast.troupe.watch(patience);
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
    cast(agents, |cast| {
        let alarms = cast.troupe.alarms().iter().map(|breach| {
            let kind = match breach.kind {
                BreachKind::Ensures => FK_NOT_ENSURED,
                BreachKind::Unfinished => FK_UNFINISHED,
                _ => FK_BAD_RESULT,
            };
            fk_alarm { agent: breach.agent as u32, node: breach.node as u32, kind }
        });
        buffer.fill(capacity, length, &Vec::from_iter(alarms))
    })
}
