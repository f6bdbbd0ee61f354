//! The error for a binary file of the runtime's, where text or another such file is needed.

use foreknow_runtime::{BakedKind, LoadError};

use crate::Diagnostic;

fn noun(kind: BakedKind) -> &'static str {
    match kind {
        BakedKind::SolvedModel => "a baked table of decisions",
        BakedKind::Machine => "a baked machine",
        BakedKind::Domain => "a baked domain for a planner",
        BakedKind::Tree => "a baked tree",
        BakedKind::MachineSnapshot => "a snapshot of a machine's agent",
        BakedKind::TreeSnapshot | BakedKind::TroupeSnapshot => "a snapshot of a tree's agents",
        BakedKind::MachineSave => "a save of a machine's agent",
        BakedKind::TreeSave => "a save of a tree's agents",
        BakedKind::TreeRecording | BakedKind::TreeEventRecording => "a recording",
        BakedKind::MachineRecording => "a recording of a machine's agents",
    }
}

fn advice(kind: BakedKind) -> &'static str {
    match kind {
        BakedKind::SolvedModel | BakedKind::Domain | BakedKind::Machine | BakedKind::Tree => {
            "a game loads it, and `foreknow info` describes it; name the file that it was baked from"
        }
        BakedKind::MachineSnapshot | BakedKind::TreeSnapshot | BakedKind::TroupeSnapshot => "a game restores it",
        BakedKind::MachineSave | BakedKind::TreeSave => "a game loads it",
        BakedKind::TreeRecording | BakedKind::TreeEventRecording | BakedKind::MachineRecording => {
            "`foreknow why` explains it"
        }
    }
}

/// Why the file `name` will not do where `wanted` is needed, if it is one of the runtime's.
pub fn refusal(code: &'static str, name: &str, bytes: &[u8], wanted: &str) -> Option<Diagnostic> {
    let error = match BakedKind::of(bytes) {
        Ok(kind) => Diagnostic::error(code, format!("`{name}` is {}, not {wanted}", noun(kind)))
            .with_hint(advice(kind).to_owned()),
        Err(LoadError::NotBaked) => return None,
        Err(error) => Diagnostic::error(code, format!("`{name}` is not {wanted}: {error}")),
    };
    Some(error.in_file(name))
}
