//! Agents that run a state machine. Their facts, variables and attributes are all numbers.

use foreknow_runtime::machine::{Agent, Event, Fact, Machine, Relation, StateId, Variable};

use crate::agents::{FK_ANY, FK_DO, MOST_BYTES, fk_command, fk_commands};
use crate::handles::{Object, create, fk_handle, with};
use crate::names::{self, of_machine, position};
use crate::pointers::{Buffer, In, Out, Text};
use crate::status::{Outcome, bad_argument, bad_input, fk_status, guarded, numbered, within};

pub(crate) struct Crowd {
    pub(crate) machine: Machine,
    agents: Vec<Agent>,
    facts: Vec<Fact>,
    events: Vec<Event>,
    variables: Vec<Variable>,
    states: Vec<StateId>,
    relations: Vec<Relation>,
    commands: Vec<fk_command>,
}

fn listed<T>(machine: &Machine, list: i32, find: fn(&Machine, &str) -> Option<T>) -> Vec<T> {
    of_machine(machine, list).into_iter().flatten().filter_map(|name| find(machine, name)).collect()
}

fn machine(handle: fk_handle) -> Outcome<Machine> {
    with(handle, |object| match object {
        Object::Machine(machine) => Ok(machine.clone()),
        Object::Crowd(crowd) => Ok(crowd.machine.clone()),
        _ => Err(object.is_not("a machine")),
    })
}

fn crowd(handle: fk_handle, work: impl FnOnce(&mut Crowd) -> Outcome) -> fk_status {
    guarded(|| {
        with(handle, |object| {
            if let Object::Crowd(crowd) = object { work(crowd) } else { Err(object.is_not("a machine's crowd")) }
        })
    })
}

impl Crowd {
    fn agent(&mut self, agent: u32) -> Outcome<&mut Agent> {
        within(agent, self.agents.len(), "agent").map(|agent| &mut self.agents[agent])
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
    guarded(|| buffer.fill(capacity, length, numbered(&Vec::from_iter(self::machine(machine)?.npcs()), npc, "NPC")?.1))
}

/// The number that stands for one member of a fact, variable or attribute that was declared as a list.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_member(machine: fk_handle, name: Text, member: Text, number: Out<u32>) -> fk_status {
    guarded(|| {
        number.put(
            "number",
            position(&Vec::from_iter(self::machine(machine)?.members(name.get("name")?)), member.get("member")?)?,
        )
    })
}

/// Makes a crowd with no agents yet.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_new(machine: fk_handle, out: Out<fk_handle>) -> fk_status {
    create(out, || {
        let machine = self::machine(machine)?;
        Ok(Object::Crowd(Box::new(Crowd {
            facts: listed(&machine, names::FK_FACTS, Machine::fact),
            events: listed(&machine, names::FK_EVENTS, Machine::event),
            variables: listed(&machine, names::FK_VARIABLES, Machine::variable),
            states: listed(&machine, names::FK_STATES, Machine::state),
            relations: listed(&machine, names::FK_RELATIONS, Machine::relation),
            machine,
            agents: Vec::new(),
            commands: Vec::new(),
        })))
    })
}

/// Adds an agent with these attributes, whose chances all follow from `seed`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_add(
    crowd: fk_handle,
    attributes: In<f64>,
    count: usize,
    seed: u64,
    agent: Out<u32>,
) -> fk_status {
    self::crowd(crowd, |crowd| {
        if crowd.agents.len() * (64 + 8 * crowd.machine.chart().slots.len()) > MOST_BYTES {
            return Err(bad_argument("the crowd would take over 1 GiB"));
        }
        let added = crowd.machine.agent(crowd.attributes(&attributes, count)?, seed);
        agent.put("agent", crowd.agents.len() as u32).map(|()| crowd.agents.push(added))
    })
}

/// Gives an agent other attributes. Its next step starts it afresh, so this is also how one is reused.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_respawn(crowd: fk_handle, agent: u32, attributes: In<f64>, count: usize) -> fk_status {
    self::crowd(crowd, |crowd| {
        let attributes = crowd.attributes(&attributes, count)?;
        crowd.agent(agent).map(|agent| agent.respawn(attributes))
    })
}

/// Makes the NPC with these attributes an agent's `other`.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_meet(crowd: fk_handle, agent: u32, attributes: In<f64>, count: usize) -> fk_status {
    self::crowd(crowd, |crowd| {
        let attributes = crowd.attributes(&attributes, count)?;
        crowd.agent(agent).map(|agent| agent.meet(attributes))
    })
}

/// Whether one agent stands in a relation to another: 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_relates(
    crowd: fk_handle,
    relation: u32,
    agent: u32,
    other: u32,
    holds: Out<u32>,
) -> fk_status {
    self::crowd(crowd, |crowd| {
        let [agent, other] = [agent, other].map(|agent| numbered(&crowd.agents, agent, "agent").map(Agent::attributes));
        holds.put(
            "holds",
            crowd.machine.relates(*numbered(&crowd.relations, relation, "relation")?, agent?, other?).into(),
        )
    })
}

/// Sets a fact of one agent. A number outside its range counts as the nearest end.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_set(crowd: fk_handle, agent: u32, fact: u32, value: f64) -> fk_status {
    self::crowd(crowd, |crowd| {
        let fact = *numbered(&crowd.facts, fact, "fact")?;
        crowd.agent(agent).map(|agent| agent.set(fact, value))
    })
}

/// Sets one fact for agents 0 to `count` - 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_set_all(crowd: fk_handle, fact: u32, values: In<f64>, count: u32) -> fk_status {
    self::crowd(crowd, |crowd| {
        let (fact, _) =
            (*numbered(&crowd.facts, fact, "fact")?, count.checked_sub(1).map(|last| crowd.agent(last)).transpose()?);
        crowd
            .agents
            .iter_mut()
            .zip(values.slice("values", count as usize)?)
            .for_each(|(agent, &value)| agent.set(fact, value));
        Ok(())
    })
}

/// Sends an event, which holds for the agent's next step only.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_send(crowd: fk_handle, agent: u32, event: u32) -> fk_status {
    self::crowd(crowd, |crowd| {
        let event = *numbered(&crowd.events, event, "event")?;
        crowd.agent(agent).map(|agent| agent.send(event))
    })
}

/// Steps one agent, or all of them with FK_ANY.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_step(crowd: fk_handle, agent: u32, commands: Out<fk_commands>) -> fk_status {
    self::crowd(crowd, |Crowd { agents, commands: list, .. }| {
        let store = commands.ready("commands")?;
        let chosen =
            if agent == FK_ANY { 0..agents.len() } else { within(agent, agents.len(), "agent")?..agent as usize + 1 };
        list.clear();
        for agent in chosen {
            agents[agent].step(|command| {
                list.push(fk_command { agent: agent as u32, action: command.index() as u32, node: FK_ANY, kind: FK_DO })
            });
        }
        store(fk_commands::of(list));
        Ok(())
    })
}

/// The innermost state that an agent is in, as a number in FK_STATES.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_state(crowd: fk_handle, agent: u32, state: Out<u32>) -> fk_status {
    self::crowd(crowd, |crowd| {
        let own = crowd.agent(agent)?.state();
        state.put("state", crowd.states.iter().position(|&each| each == own).map_or(FK_ANY, |number| number as u32))
    })
}

/// Whether an agent is in a state, or in one inside it: 0 or 1.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_is_in(crowd: fk_handle, agent: u32, state: u32, is_in: Out<u32>) -> fk_status {
    self::crowd(crowd, |crowd| {
        let state = *numbered(&crowd.states, state, "state")?;
        is_in.put("is_in", crowd.agent(agent)?.is_in(state).into())
    })
}

/// Reads a variable of an agent.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_get(crowd: fk_handle, agent: u32, variable: u32, value: Out<i32>) -> fk_status {
    self::crowd(crowd, |crowd| {
        let variable = *numbered(&crowd.variables, variable, "variable")?;
        value.put("value", crowd.agent(agent)?.get(variable))
    })
}

/// All that one agent remembers, as bytes that are the same on every platform.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_snapshot(
    crowd: fk_handle,
    agent: u32,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    self::crowd(crowd, |crowd| buffer.fill(capacity, length, &crowd.agent(agent)?.snapshot()))
}

/// Takes an agent back to a snapshot of any agent of the same machine. On an error nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn fk_crowd_restore(crowd: fk_handle, agent: u32, bytes: In<u8>, length: usize) -> fk_status {
    self::crowd(crowd, |crowd| crowd.agent(agent)?.restore(bytes.slice("bytes", length)?).map_err(bad_input))
}
