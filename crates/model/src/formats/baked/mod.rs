//! Says what a binary file of the runtime's is: a baked model, a snapshot or a recording.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use foreknow_runtime::machine::{Machine, read_recording};
use foreknow_runtime::planning::Domain;
use foreknow_runtime::tree::Tree;
use foreknow_runtime::tree::inner::{self, read_recording_where};
use foreknow_runtime::{Baked, BakedKind, LoadError};
use foreknow_source::FileSystem;

use super::Format;
use crate::Diagnostic;
use crate::behaviour::Summary;
use crate::tree::{baked_rows, outline_text};

pub(super) const NAME: &str = "baked";

/// Whether a file is named and starts as a recording of a tree's agents.
pub fn is_recording(files: &FileSystem, path: &Path) -> bool {
    let mut head = [0; 13];
    Format::of(path).is_some_and(|format| format.name == NAME)
        && files.open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && inner::is_recording(&head)
}

/// What `info` prints of a file of the runtime's. `None` for any other file.
///
/// # Errors
/// If it is such a file, but cannot be loaded.
pub fn baked_summary(files: &FileSystem, path: &Path) -> Result<Option<Summary>, Diagnostic> {
    // A pipe can be read only once, and most likely holds a model's text.
    if !files.is_file(path) {
        return Ok(None);
    }
    let name = path.to_string_lossy();
    match summary(&files.read_bytes(path)?) {
        Ok(summary) => Ok(Some(summary)),
        Err(LoadError::NotBaked) => Ok(None),
        Err(error) => Err(Diagnostic::error("not-text", format!("`{name}` cannot be loaded: {error}")).in_file(&name)),
    }
}

fn summary(bytes: &[u8]) -> Result<Summary, LoadError> {
    let kind = BakedKind::of(bytes)?;
    let mut summary = Summary::default();
    summary.add(
        "kind",
        match kind {
            BakedKind::SolvedModel => "baked-table",
            BakedKind::Machine => "baked-machine",
            BakedKind::Tree => "baked-tree",
            BakedKind::Domain => "baked-domain",
            BakedKind::MachineSnapshot => "machine-snapshot",
            BakedKind::TreeSnapshot | BakedKind::TroupeSnapshot => "tree-snapshot",
            BakedKind::MachineSave => "machine-save",
            BakedKind::TreeSave => "tree-save",
            BakedKind::TreeRecording | BakedKind::TreeEventRecording => "recording",
            BakedKind::MachineRecording => "machine-recording",
        },
    );
    summary.add("bytes", bytes.len());
    match kind {
        BakedKind::SolvedModel => {
            let table = Baked::from_bytes(bytes)?;
            summary.add("states", table.state_count());
            summary.list("goals", table.goals().map(|(name, _)| name));
            summary.list("actions", table.actions().iter().map(String::as_str));
        }
        BakedKind::Domain => crate::actions::describe(&Domain::from_bytes(bytes)?, &mut summary),
        BakedKind::Machine => describe_machine(&Machine::from_bytes(bytes)?, &mut summary),
        BakedKind::MachineRecording => {
            let mut agents = BTreeSet::new();
            let mut ticks = 0_usize;
            let (machine, _) = read_recording(bytes, &mut |agent| {
                agents.insert(agent);
                ticks += 1;
                false
            })?;
            summary.add("agents", agents.len());
            summary.add("ticks", ticks);
            describe_machine(&machine, &mut summary);
        }
        BakedKind::Tree => describe_tree(&Tree::from_bytes(bytes)?, &mut summary),
        BakedKind::TreeRecording | BakedKind::TreeEventRecording => {
            let mut agents = BTreeSet::new();
            let mut ticks = 0_usize;
            let (tree, _) = read_recording_where(bytes, &mut |agent, is_tick| {
                agents.insert(agent);
                ticks += usize::from(is_tick);
                false
            })?;
            summary.add("agents", agents.len());
            summary.add("ticks", ticks);
            describe_tree(&tree, &mut summary);
        }
        // A snapshot has no names, and means something only beside what it was taken of.
        BakedKind::MachineSnapshot | BakedKind::TreeSnapshot | BakedKind::TroupeSnapshot => {}
        BakedKind::MachineSave | BakedKind::TreeSave => {}
    }
    Ok(summary)
}

fn describe_machine(machine: &Machine, summary: &mut Summary) {
    // The first state is the whole machine.
    summary.list("states", machine.chart().states.iter().skip(1).map(|state| state.name.as_str()));
    summary.list("facts", machine.facts());
    summary.list("commands", machine.commands());
    summary.list("npcs", machine.npcs().map(|(name, _)| name));
}

fn describe_tree(tree: &Tree, summary: &mut Summary) {
    summary.add("nodes", tree.node_count());
    summary.list("leaves", tree.actions());
    summary.list("blackboard", tree.keys().map(|(_, name)| name));
    summary.add("bytes_per_agent", tree.bytes_per_agent());
    summary.text.push('\n');
    summary.text += &outline_text(&baked_rows(tree));
}
