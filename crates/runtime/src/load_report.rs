//! What became of the things in a save, when it was loaded into a tree or a machine that may have been edited.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// Says what a load kept, reset and halted. Its `Display` form has a line for each thing that was not kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadReport {
    items: Vec<LoadItem>,
}

/// What happened to one named thing, for some of the agents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadItem {
    /// What sort of thing it is.
    pub subject: LoadSubject,
    /// Its name, after any rename.
    pub name: String,
    /// What happened to it.
    pub outcome: LoadOutcome,
    /// The agents that this happened to, rising. A machine's agent is 0.
    pub agents: Vec<usize>,
}

/// The sort of thing that a [`LoadItem`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadSubject {
    /// An entry of a blackboard, or a machine's variable, fact, event or attribute.
    Value,
    /// A node that was running, or that remembered something, such as a cooldown.
    Node,
    /// A state of a machine.
    State,
}

/// What a load did with one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadOutcome {
    /// It goes on as it was. A timer is cut to its new length.
    Kept,
    /// It is not as it was saved: it is new, its value no longer fits, or a halt has set it.
    Reset,
    /// It was running or active, and no longer is.
    Halted,
    /// The save has this value, and there is no such name now.
    Dropped,
}

impl LoadReport {
    /// Adds an item, unless it is about no agent.
    pub(crate) fn add(&mut self, subject: LoadSubject, name: &str, outcome: LoadOutcome, agents: Vec<usize>) {
        if !agents.is_empty() {
            self.items.push(LoadItem { subject, name: name.into(), outcome, agents });
        }
    }

    /// All that the save held, and all that is new.
    pub fn items(&self) -> &[LoadItem] {
        &self.items
    }

    /// The names of the things that this happened to, for any agent.
    pub fn names(&self, outcome: LoadOutcome) -> impl Iterator<Item = &str> {
        self.items.iter().filter(move |item| item.outcome == outcome).map(|item| item.name.as_str())
    }

    /// Whether everything was kept.
    pub fn is_whole(&self) -> bool {
        self.items.iter().all(|item| item.outcome == LoadOutcome::Kept)
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for LoadItem { subject, name, outcome, agents } in &self.items {
            let verb = match outcome {
                LoadOutcome::Kept => continue,
                LoadOutcome::Reset => "reset",
                LoadOutcome::Halted => "halted",
                LoadOutcome::Dropped => "dropped",
            };
            let noun = ["value", "node", "state"][*subject as usize];
            let plural = if agents.len() == 1 { "" } else { "s" };
            writeln!(f, "{verb} the {noun} `{name}` of {} agent{plural}", agents.len())?;
        }
        Ok(())
    }
}

/// The new name of something in a save, if one of `renames` gives it one that `exists`. Each has the old name first.
pub(crate) fn renamed<'a>(renames: &[(&str, &'a str)], name: &'a str, exists: impl Fn(&str) -> bool) -> &'a str {
    renames.iter().find(|&&(old, new)| old == name && exists(new)).map_or(name, |&(_, new)| new)
}
