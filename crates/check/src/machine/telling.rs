//! One run of a tick, in the designer's own names.

use std::sync::Arc;

use foreknow_model::Value;
use foreknow_model::machine::MachineFile;
use foreknow_runtime::machine::chart::{Effect, LEAF};

use super::meetings::Npc;
use super::world::Trial;
use crate::enumerated::{Moment, assignment};
use crate::trace::Named;
use crate::{Action, Course, State};

/// An NPC's name, or its attributes if there is no roster.
pub(super) fn npc_name(design: &MachineFile, npc: &Npc) -> String {
    if design.uses_roster {
        return design.chart().npcs[npc.number].0.clone();
    }
    let told = design.attributes().iter().map(|each| assignment(&each.declaration.name, &each.value(&npc.attributes)));
    format!("an NPC with {}", Vec::from_iter(told).join(", "))
}

fn npc_values(design: &MachineFile, who: &str, npc: &Npc) -> Vec<Named> {
    let name = design.uses_roster.then(|| (who.into(), Value::Symbol(npc_name(design, npc).into())));
    let attributes = design.attributes().iter();
    let values =
        attributes.map(|each| (format!("{who}.{}", each.declaration.name).into(), each.value(&npc.attributes)));
    name.into_iter().chain(values).collect()
}

pub(super) fn moment(design: &MachineFile, trial: &Trial<'_>) -> Moment {
    let (chart, program, layout) = (design.chart(), &design.program, design.chart().layout);
    let named =
        |slot: usize, value| (Arc::<str>::from(&*chart.slots[slot].name), design.domain(slot as u32).value(value));
    let told = |slot: usize| assignment(&chart.slots[slot].name, &named(slot, trial.values[slot]).1);
    let leaf = |memory: &[f64]| &chart.states[program.leaves()[memory[LEAF] as usize]].name;
    let (other, mattered) = trial.faces();
    let has_npcs = design.uses_roster || layout.attributes > 0;

    let mut senses = Vec::from_iter(mattered.then(|| ("other".into(), format!("facing {}", npc_name(design, other)))));
    let mut inputs = if mattered { npc_values(design, "other", other) } else { Vec::new() };
    let mut values =
        Vec::from_iter([LEAF].into_iter().chain(layout.variables()).map(|slot| named(slot, trial.values[slot])));
    for slot in layout.facts().start..layout.events().end {
        let (value, mattered) = trial.sense(slot);
        let (name, shown) = named(slot, value);
        match layout.events().contains(&slot) {
            true if value != 0.0 => senses.push(("".into(), format!("on {name}"))),
            false if mattered => senses.push((name.clone(), assignment(&name, &shown))),
            _ => {}
        }
        inputs.extend(mattered.then(|| (name.clone(), shown.clone())));
        values.push((name, shown));
    }
    values.extend([npc_values(design, "self", &trial.meeting.own), npc_values(design, "other", other)].concat());

    let moved = trial.fired.filter(|&fired| chart.transitions[fired].target.is_some());
    let mut deeds = Vec::from_iter(moved.map(|_| format!("{} -> {}", leaf(&trial.guarded), leaf(&trial.values))));
    let names = deeds.iter().map(|deed| Arc::from(&**deed)).collect();
    if trial.fired.is_some() {
        deeds.extend(layout.variables().filter(|&slot| trial.values[slot] != trial.guarded[slot]).map(told));
    }
    let effects = trial.stages.iter().flat_map(|&stage| program.effects(stage));
    let commands =
        effects.filter_map(
            |effect| if let Effect::Command(command) = *effect { Some(&*chart.commands[command]) } else { None },
        );
    deeds.extend(
        Some(Vec::from_iter(commands).join(", ")).filter(|list| !list.is_empty()).map(|list| format!("does {list}")),
    );

    let who = if has_npcs { format!("{} is ", npc_name(design, &trial.meeting.own)) } else { String::new() };
    let scene = [format!("{who}in {}", leaf(&trial.values))].into_iter().chain(layout.variables().map(told));
    let scene = Vec::from_iter(scene).join(", ");
    let action = Action { names, inputs, course: Course::Machine(trial.fired, deeds.clone()) };
    Moment { state: State { id: None, values }, action, scene, senses, deeds }
}
