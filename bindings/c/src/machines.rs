//! Agents that run a state machine. Their facts, variables and attributes are all numbers.

use foreknow_runtime::machine::{Agent, Command, Event, Fact, Machine, Recorder, Relation, StateId, Variable};

use crate::agents::{FK_ANY, FK_DO, MOST_BYTES, check_recording_size, duration, fk_command, fk_commands};
use crate::handles::{Object, create, fk_handle, with};
use crate::names::{self, of_machine, position};
use crate::pointers::{Buffer, In, Out, Text};
use crate::status::{Outcome, bad_argument, bad_input, fk_status, guarded, numbered, within};

pub(crate) struct MachineAgents {
    pub(crate) machine: Machine,
    all: Vec<Agent>,
    facts: Vec<Fact>,
    events: Vec<Event>,
    variables: Vec<Variable>,
    states: Vec<StateId>,
    relations: Vec<Relation>,
    pub(crate) commands: Vec<fk_command>,
    recording: Option<Recording>,
}

struct Recording {
    recorder: Recorder,
    /// Sorted. `None` stands for all the agents.
    chosen: Option<Vec<u32>>,
}

fn listed<T>(machine: &Machine, list: i32, find: fn(&Machine, &str) -> Option<T>) -> Vec<T> {
    of_machine(machine, list).into_iter().flatten().filter_map(|name| find(machine, name)).collect()
}

fn machine(handle: fk_handle) -> Outcome<Machine> {
    with(handle, |object| match object {
        Object::Machine(machine) => Ok(machine.clone()),
        Object::MachineAgents(agents) => Ok(agents.machine.clone()),
        _ => Err(object.is_not("a machine")),
    })
}

pub(crate) fn with_agents(handle: fk_handle, work: impl FnOnce(&mut MachineAgents) -> Outcome) -> fk_status {
    guarded(|| {
        with(handle, |object| match object {
            Object::MachineAgents(agents) => work(agents),
            _ => Err(object.is_not("a machine's agents")),
        })
    })
}

impl MachineAgents {
    pub(crate) fn agent(&mut self, agent: u32) -> Outcome<&mut Agent> {
        within(agent, self.all.len(), "agent").map(|agent| &mut self.all[agent])
    }

    /// One agent, or all with FK_ANY.
    fn chosen(&self, agent: u32) -> Outcome<std::ops::Range<usize>> {
        Ok(if agent == FK_ANY {
            0..self.all.len()
        } else {
            within(agent, self.all.len(), "agent")?..agent as usize + 1
        })
    }

    fn number_of(&self, state: StateId) -> u32 {
        self.states.iter().position(|&each| each == state).map_or(FK_ANY, |number| number as u32)
    }

    fn record(&mut self, chosen: Option<Vec<u32>>, bytes: usize) -> Outcome {
        check_recording_size(bytes)?;
        self.recording = (bytes > 0).then(|| Recording { recorder: Recorder::new(&self.machine, bytes), chosen });
        Ok(())
    }

    fn attributes<'a>(&self, values: &'a In<f64>, count: usize) -> Outcome<&'a [f64]> {
        match self.machine.chart().layout.attributes {
            wanted if wanted == count => values.slice("attributes", count),
            wanted => Err(bad_argument(format!("the machine has {wanted} attributes, and not {count}"))),
        }
    }
}

/// The attributes of an NPC of FK_ROSTER, in the order of FK_ATTRIBUTES.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_npc(
    machine: fk_handle,
    npc: u32,
    buffer: Buffer<f64>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    guarded(|| {
        let machine = self::machine(machine)?;
        let roster = Vec::from_iter(machine.npcs());
        let (_, attributes) = numbered(&roster, npc, "NPC")?;
        buffer.fill(capacity, length, attributes)
    })
}

/// The number that stands for one member of a fact, variable or attribute that was declared as a list.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_member(machine: fk_handle, name: Text, member: Text, number: Out<u32>) -> fk_status {
    guarded(|| {
        let machine = self::machine(machine)?;
        let members = Vec::from_iter(machine.members(name.get("name")?));
        number.put("number", position(&members, member.get("member")?)?)
    })
}

/// Makes an empty set of agents of a machine.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_new(machine: fk_handle, out: Out<fk_handle>) -> fk_status {
    create(out, || {
        let machine = self::machine(machine)?;
        Ok(Object::MachineAgents(Box::new(MachineAgents {
            facts: listed(&machine, names::FK_FACTS, Machine::fact),
            events: listed(&machine, names::FK_EVENTS, Machine::event),
            variables: listed(&machine, names::FK_VARIABLES, Machine::variable),
            states: listed(&machine, names::FK_STATES, Machine::state),
            relations: listed(&machine, names::FK_RELATIONS, Machine::relation),
            machine,
            all: Vec::new(),
            commands: Vec::new(),
            recording: None,
        })))
    })
}

/// Adds an agent with these attributes, whose random choices all follow from `seed`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_add(
    agents: fk_handle,
    attributes: In<f64>,
    count: usize,
    seed: u64,
    agent: Out<u32>,
) -> fk_status {
    with_agents(agents, |agents| {
        if agents.all.len() * (64 + 8 * agents.machine.chart().slots.len()) > MOST_BYTES {
            return Err(bad_argument("the agents would take over 1 GiB"));
        }
        let added = agents.machine.agent(agents.attributes(&attributes, count)?, seed);
        agent.put("agent", agents.all.len() as u32)?;
        agents.all.push(added);
        Ok(())
    })
}

/// Gives an agent other attributes. Its next step starts it afresh, so this is also how one is reused.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_respawn(
    agents: fk_handle,
    agent: u32,
    attributes: In<f64>,
    count: usize,
) -> fk_status {
    with_agents(agents, |agents| {
        let attributes = agents.attributes(&attributes, count)?;
        agents.agent(agent).map(|agent| agent.respawn(attributes))
    })
}

/// Makes the NPC with these attributes an agent's `other`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_meet(
    agents: fk_handle,
    agent: u32,
    attributes: In<f64>,
    count: usize,
) -> fk_status {
    with_agents(agents, |agents| {
        let attributes = agents.attributes(&attributes, count)?;
        agents.agent(agent).map(|agent| agent.meet(attributes))
    })
}

/// Whether one agent stands in a relation to another: 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_relates(
    agents: fk_handle,
    relation: u32,
    agent: u32,
    other: u32,
    holds: Out<u32>,
) -> fk_status {
    with_agents(agents, |agents| {
        let relation = *numbered(&agents.relations, relation, "relation")?;
        let own = numbered(&agents.all, agent, "agent")?.attributes();
        let other = numbered(&agents.all, other, "agent")?.attributes();
        holds.put("holds", agents.machine.relates(relation, own, other).into())
    })
}

/// Sets a fact of one agent. A number outside its range counts as the nearest end.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_set(agents: fk_handle, agent: u32, fact: u32, value: f64) -> fk_status {
    with_agents(agents, |agents| {
        let fact = *numbered(&agents.facts, fact, "fact")?;
        agents.agent(agent).map(|agent| agent.set(fact, value))
    })
}

/// The same, but it refuses a number that the fact cannot hold, as a tree's agents do.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_try_set(agents: fk_handle, agent: u32, fact: u32, value: f64) -> fk_status {
    with_agents(agents, |agents| {
        let fact = *numbered(&agents.facts, fact, "fact")?;
        agents.agent(agent)?.try_set(fact, value).map_err(bad_argument)
    })
}

/// Sets one fact for agents 0 to `count` - 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_set_all(agents: fk_handle, fact: u32, values: In<f64>, count: u32) -> fk_status {
    with_agents(agents, |agents| {
        let fact = *numbered(&agents.facts, fact, "fact")?;
        if let Some(last) = count.checked_sub(1) {
            agents.agent(last)?;
        }
        for (agent, &value) in agents.all.iter_mut().zip(values.slice("values", count as usize)?) {
            agent.set(fact, value);
        }
        Ok(())
    })
}

/// Sends an event, which holds for the agent's next step only.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_send(agents: fk_handle, agent: u32, event: u32) -> fk_status {
    with_agents(agents, |agents| {
        let event = *numbered(&agents.events, event, "event")?;
        agents.agent(agent).map(|agent| agent.send(event))
    })
}

/// Says how many seconds the next step of one agent is, or of all with FK_ANY. Call it once before each step. It matters
/// only if the machine has `dt`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_set_dt(agents: fk_handle, agent: u32, seconds: f64) -> fk_status {
    with_agents(agents, |agents| {
        let dt = duration(seconds)?;
        for agent in agents.chosen(agent)? {
            agents.all[agent].set_dt(dt);
        }
        Ok(())
    })
}

/// Steps one agent, or all of them with FK_ANY.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_step(agents: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    with_agents(agents, |agents| {
        let store = commands.ready("commands")?;
        let chosen = agents.chosen(agent)?;
        let MachineAgents { all, commands: list, recording, .. } = agents;
        list.clear();
        for (number, agent) in (chosen.start as u32..).zip(&mut all[chosen]) {
            let act = |command: Command| {
                list.push(fk_command { agent: number, action: command.index() as u32, node: FK_ANY, kind: FK_DO })
            };
            match recording {
                Some(Recording { recorder, chosen })
                    if chosen.as_ref().is_none_or(|chosen| chosen.binary_search(&number).is_ok()) =>
                {
                    recorder.step(number, agent, act);
                }
                _ => agent.step(act),
            }
        }
        store(fk_commands::of(list));
        Ok(())
    })
}

/// Keeps the latest steps in so many bytes of memory. 0 stops it.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_record(agents: fk_handle, bytes: usize) -> fk_status {
    with_agents(agents, |agents| agents.record(None, bytes))
}

/// The same for the `chosen` agents alone.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_record_chosen(
    agents: fk_handle,
    chosen: In<u32>,
    count: usize,
    bytes: usize,
) -> fk_status {
    with_agents(agents, |agents| {
        let mut chosen = chosen.slice("chosen", count)?.to_vec();
        chosen.sort_unstable();
        if let Some(&last) = chosen.last() {
            agents.agent(last)?;
        }
        agents.record(Some(chosen), bytes)
    })
}

/// The latest steps, as a file for `foreknow why`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_recording(
    agents: fk_handle,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| {
        let recording = agents.recording.as_ref().ok_or_else(|| bad_argument("nothing is being recorded"))?;
        buffer.fill(capacity, length, &recording.recorder.to_bytes())
    })
}

/// The innermost state that an agent is in, as a number in FK_STATES. With parallel regions, it is that of the first.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_state(agents: fk_handle, agent: u32, state: Out<u32>) -> fk_status {
    with_agents(agents, |agents| {
        let own = agents.agent(agent)?.state();
        state.put("state", agents.number_of(own))
    })
}

/// The innermost state of each region that is active.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_states(
    agents: fk_handle,
    agent: u32,
    buffer: Buffer<u32>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| {
        let states = numbered(&agents.all, agent, "agent")?.states().map(|state| agents.number_of(state));
        buffer.fill(capacity, length, &Vec::from_iter(states))
    })
}

/// Whether an agent is in a state, or in one inside it: 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_is_in(agents: fk_handle, agent: u32, state: u32, is_in: Out<u32>) -> fk_status {
    with_agents(agents, |agents| {
        let state = *numbered(&agents.states, state, "state")?;
        is_in.put("is_in", agents.agent(agent)?.is_in(state).into())
    })
}

/// Reads a variable of an agent.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_get(agents: fk_handle, agent: u32, variable: u32, value: Out<i32>) -> fk_status {
    with_agents(agents, |agents| {
        let variable = *numbered(&agents.variables, variable, "variable")?;
        value.put("value", agents.agent(agent)?.get(variable))
    })
}

/// All that one agent remembers, as bytes that are the same on every platform.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_snapshot(
    agents: fk_handle,
    agent: u32,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    with_agents(agents, |agents| buffer.fill(capacity, length, &agents.agent(agent)?.snapshot()))
}

/// Takes an agent back to a snapshot of any agent of the same machine. On an error nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_restore(agents: fk_handle, agent: u32, bytes: In<u8>, length: usize) -> fk_status {
    with_agents(agents, |agents| agents.agent(agent)?.restore(bytes.slice("bytes", length)?).map_err(bad_input))
}
