//! Saved games, which load into an edited tree or machine.

use std::cell::RefCell;
use std::ffi::CString;

use foreknow_runtime::{LoadOutcome, LoadReport, LoadSubject};

use crate::agents::{self, FK_ANY, FK_DO, fk_command, fk_commands};
use crate::handles::fk_handle;
use crate::machines;
use crate::pointers::{Buffer, In, Out, Text};
use crate::status::{Outcome, bad_input, c_text, fk_status};

/// An entry of a blackboard, or a machine's variable, fact, event or attribute.
pub const FK_LOAD_VALUE: u32 = 0;
/// A node that was running, or that remembered something.
pub const FK_LOAD_NODE: u32 = 1;
/// A state of a machine.
pub const FK_LOAD_STATE: u32 = 2;

/// It goes on as it was.
pub const FK_LOAD_KEPT: u32 = 0;
/// It is new, its value no longer fits, or a halt has set it.
pub const FK_LOAD_RESET: u32 = 1;
/// It was running or active, and no longer is.
pub const FK_LOAD_HALTED: u32 = 2;
/// The save has this value, and there is no such name now.
pub const FK_LOAD_DROPPED: u32 = 3;

/// An entry, a node, a state or a member of a list that has another name than when it was saved.
#[repr(C)]
pub struct fk_rename {
    /// In the save.
    pub old_name: Text,
    /// Now.
    pub new_name: Text,
}

/// What a load did with one named thing, for some of the agents.
#[repr(C)]
pub struct fk_load_item {
    /// After any rename.
    pub name: Text,
    /// FK_LOAD_VALUE, FK_LOAD_NODE or FK_LOAD_STATE.
    pub subject: u32,
    /// FK_LOAD_KEPT, FK_LOAD_RESET, FK_LOAD_HALTED or FK_LOAD_DROPPED.
    pub outcome: u32,
    /// Those that this happened to, rising.
    pub agents: *const u32,
    /// How many they are.
    pub agent_count: usize,
}

/// All that a save held, and all that is new. What it points to lasts until this thread's next load.
#[repr(C)]
pub struct fk_load_report {
    /// The first.
    pub items: *const fk_load_item,
    /// How many there are.
    pub count: usize,
    /// A line for each that was not kept, for a log.
    pub text: Text,
}

/// What an `fk_load_report` points to. The heap blocks stay in place when this moves.
#[derive(Default)]
struct ReportStorage {
    items: Vec<fk_load_item>,
    names: Vec<CString>,
    agents: Vec<Vec<u32>>,
    text: CString,
}

thread_local! {
    static LAST_REPORT: RefCell<ReportStorage> = RefCell::default();
}

/// The agents are numbered from `first_agent`.
fn hand_over(report: &LoadReport, first_agent: u32) -> fk_load_report {
    LAST_REPORT.with_borrow_mut(|stored| {
        *stored = ReportStorage { text: c_text(&report.to_string()), ..ReportStorage::default() };
        for item in report.items() {
            stored.names.push(c_text(&item.name));
            stored.agents.push(item.agents.iter().map(|&agent| first_agent + agent as u32).collect());
        }
        for ((item, name), agents) in report.items().iter().zip(&stored.names).zip(&stored.agents) {
            stored.items.push(fk_load_item {
                name: Text(name.as_ptr()),
                subject: match item.subject {
                    LoadSubject::Node => FK_LOAD_NODE,
                    LoadSubject::State => FK_LOAD_STATE,
                    _ => FK_LOAD_VALUE,
                },
                outcome: match item.outcome {
                    LoadOutcome::Kept => FK_LOAD_KEPT,
                    LoadOutcome::Halted => FK_LOAD_HALTED,
                    LoadOutcome::Dropped => FK_LOAD_DROPPED,
                    _ => FK_LOAD_RESET,
                },
                agents: agents.as_ptr(),
                agent_count: agents.len(),
            });
        }
        fk_load_report { items: stored.items.as_ptr(), count: stored.items.len(), text: Text(stored.text.as_ptr()) }
    })
}

fn pairs(renames: &In<fk_rename>, count: usize) -> Outcome<Vec<(&str, &str)>> {
    let renames = renames.slice("renames", count)?.iter();
    renames.map(|rename| Ok((rename.old_name.get("old_name")?, rename.new_name.get("new_name")?))).collect()
}

/// The agents as a saved game. Unlike a snapshot, it loads after the tree has been edited.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_save(
    agents: fk_handle,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    agents::with_agents(agents, |agents| buffer.fill(capacity, length, &agents.inner.save()))
}

/// Replaces the agents with those of a save, without any command. `report` may be null. On an error nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn fk_agents_load(
    agents: fk_handle,
    bytes: In<u8>,
    length: usize,
    renames: In<fk_rename>,
    rename_count: usize,
    report: Out<fk_load_report>,
) -> fk_status {
    agents::with_agents(agents, |agents| {
        let loaded = agents.inner.load(bytes.slice("bytes", length)?, &pairs(&renames, rename_count)?);
        report.offer(hand_over(&loaded.map_err(bad_input)?, 0));
        Ok(())
    })
}

/// One agent as a saved game. Unlike a snapshot, it loads after the machine has been edited.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_save(
    agents: fk_handle,
    agent: u32,
    buffer: Buffer<u8>,
    capacity: usize,
    length: Out<usize>,
) -> fk_status {
    machines::with_agents(agents, |agents| buffer.fill(capacity, length, &agents.agent(agent)?.save()))
}

/// Makes an agent that of a save. `commands` gets those of the states that this newly enters, as from a step. `report` may
/// be null. On an error nothing changes.
#[unsafe(no_mangle)]
pub extern "C" fn fk_machine_agents_load(
    agents: fk_handle,
    agent: u32,
    bytes: In<u8>,
    length: usize,
    renames: In<fk_rename>,
    rename_count: usize,
    commands: Out<fk_commands>,
    report: Out<fk_load_report>,
) -> fk_status {
    machines::with_agents(agents, |agents| {
        let store_commands = commands.ready("commands")?;
        let save = bytes.slice("bytes", length)?;
        let mut given = Vec::new();
        let loaded = agents.agent(agent)?.load(save, &pairs(&renames, rename_count)?, |command| {
            given.push(fk_command { agent, action: command.index() as u32, node: FK_ANY, kind: FK_DO });
        });
        report.offer(hand_over(&loaded.map_err(bad_input)?, agent));
        agents.commands = given;
        store_commands(fk_commands::of(&agents.commands));
        Ok(())
    })
}
