//! The binary formats. Each input is given a true length and checksum, so that the fuzzer gets past the envelope.

use std::time::Duration;

use foreknow_runtime::machine::{self, Machine};
use foreknow_runtime::planning::{Domain, Planner};
use foreknow_runtime::tree::inner::read_recording;
use foreknow_runtime::tree::{Agents, Call, CommandAgents, Status, Tree};
use foreknow_runtime::{Baked, Budget, Capacity};

const TREE: &[u8] = include_bytes!("../../crates/runtime/tests/runtime/fixtures/guard.v1.fkb");
const MACHINE: &[u8] = include_bytes!("../../crates/runtime/tests/runtime/fixtures/sentry.v1.fkb");
const TIMED_TREE: &[u8] = include_bytes!("../../crates/runtime/tests/runtime/fixtures/warden.v4.fkb");
const STATECHART: &[u8] = include_bytes!("../../crates/runtime/tests/runtime/fixtures/lookout.v2.fkb");

const DT: Duration = Duration::from_millis(90);
const RENAMES: &[(&str, &str)] = &[("health", "potions"), ("Chase", "Flee")];

fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    // The header has 24 bytes, of which the last 8 are the length of the body. The checksum has 4.
    let Some(length) = bytes.len().checked_sub(28) else { return file };
    file[16..24].copy_from_slice(&(length as u64).to_le_bytes());
    file.truncate(24 + length);
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

fn exercise(mut agents: Agents) {
    let mut calls = 0;
    for _ in 0..8 {
        let mut leaves = |call: &mut Call<'_>| {
            calls += 1;
            call.contract_status().unwrap_or(Status::ALL[calls % 3])
        };
        agents.set_dt_all(DT);
        agents.tick_all(&mut leaves, |_, _| {});
        for (key, _) in agents.tree().keys() {
            drop(agents.get(0, key).to_string());
        }
    }
}

/// A table of decisions.
pub fn table(bytes: &[u8]) {
    let Ok(table) = Baked::from_bytes(&sealed(bytes)) else { return };
    for (_, goal) in table.goals() {
        for decision in (0..table.state_count().min(64)).filter_map(|state| table.decide(goal, state)) {
            assert!(decision.action().is_none_or(|action| action < table.actions().len()));
        }
    }
    assert!(Baked::from_bytes(&table.to_bytes()).is_ok());
}

/// An action file, or an SMV model as code.
pub fn domain(bytes: &[u8]) {
    let Ok(domain) = Domain::from_bytes(&sealed(bytes)) else { return };
    let Ok(mut planner) = Planner::new(&domain, Capacity::states(256)) else { return };
    let mut agent = domain.agent();
    for _ in 0..4 {
        let choice = planner.choose(&agent, &mut Budget::new(2000));
        assert!(choice.action().is_none_or(|action| action < domain.actions().len()));
        agent.finish(&choice);
    }
    drop(planner.explain(&agent, &mut Budget::new(2000)));
    assert!(Domain::from_bytes(&domain.to_bytes()).is_ok());
}

/// A machine.
pub fn machine(bytes: &[u8]) {
    let Ok(machine) = Machine::from_bytes(&sealed(bytes)) else { return };
    let mut agent = machine.agent(machine.npcs().next().map_or(&[], |npc| npc.1), 1);
    for tick in 0..8 {
        for fact in machine.facts().filter_map(|name| machine.fact(name)) {
            agent.set(fact, tick % 3);
        }
        agent.step_dt(DT, |command| _ = machine.command_name(command));
        machine.state_name(agent.state());
    }
    assert_eq!(agent.restore(&agent.snapshot()), Ok(()));
}

/// A tree.
pub fn tree(bytes: &[u8]) {
    if let Ok(tree) = Tree::from_bytes(&sealed(bytes)) {
        exercise(Agents::new(&tree, 1, 1));
    }
}

/// A recording of a machine or of a tree.
pub fn recording(bytes: &[u8]) {
    if let Ok((machine, frames)) = machine::read_recording(&sealed(bytes), &mut |_| true) {
        assert!(frames.iter().all(|frame| frame.after.len() == machine.chart().slots.len()));
    }
    let Ok((tree, frames)) = read_recording(&sealed(bytes)) else { return };
    for frame in frames {
        for (key, _) in tree.keys() {
            drop(tree.program().load(&frame.memory, key).to_string());
        }
        for fault in frame.events.iter().filter_map(|event| event.1.err()) {
            drop(fault.describe(&tree).to_string());
        }
    }
}

/// A snapshot or a save of a machine's agent, or of either kind of a tree's agents.
pub fn snapshot(bytes: &[u8]) {
    for (tree, machine) in [(TREE, MACHINE), (TIMED_TREE, STATECHART)] {
        restore(&sealed(bytes), &Tree::from_bytes(tree).unwrap(), &Machine::from_bytes(machine).unwrap());
    }
}

fn restore(bytes: &[u8], tree: &Tree, machine: &Machine) {
    let mut agents = Agents::new(tree, 1, 1);
    let mut command_agents = CommandAgents::new(tree, 1, 1);
    let mut agent = machine.agent(&[], 1);
    if agents.restore(bytes).is_ok() || agents.load(bytes, RENAMES).is_ok() {
        exercise(agents);
    }
    if command_agents.restore(bytes).is_ok() || command_agents.load(bytes, RENAMES).is_ok() {
        for _ in 0..4 {
            _ = command_agents.tick_all();
        }
    }
    if agent.restore(bytes).is_ok() || agent.load(bytes, RENAMES, |_| {}).is_ok() {
        for _ in 0..4 {
            agent.step(|command| _ = machine.command_name(command));
        }
        machine.state_name(agent.state());
    }
}
