//! An NPC as a machine's expressions see it.

use std::rc::Rc;

use foreknow_model::machine::{MachineFile, Observation};

#[derive(Clone, Debug, Default)]
pub(super) struct Npc {
    /// Its position in the roster, if that is in use.
    pub(super) number: usize,
    pub(super) attributes: Rc<[f64]>,
}

/// Whom an input that reads an NPC speaks of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Own,
    Other,
}

impl Side {
    pub(super) fn of(file: &MachineFile, input: u32) -> Self {
        let chart = file.chart();
        let is_own = match (input as usize).checked_sub(chart.slots.len()) {
            Some(at) => file.observations()[at] == Observation::Own,
            None => chart.layout.own().contains(&(input as usize)),
        };
        if is_own { Self::Own } else { Self::Other }
    }
}

/// The value of an input that reads an NPC, when `own` faces `other`.
pub(super) fn read_of(file: &MachineFile, own: &Npc, other: &Npc, input: u32) -> f64 {
    let chart = file.chart();
    let npc = if Side::of(file, input) == Side::Own { own } else { other };
    if input as usize >= chart.slots.len() {
        return npc.number as f64;
    }
    npc.attributes[(input as usize - chart.layout.own().start) % npc.attributes.len()]
}
