//! One run of a tick, in the designer's own names.

use std::sync::Arc;

use foreknow_model::Value;
use foreknow_model::machine::MachineFile;
use foreknow_runtime::machine::chart::{Effect, LEAF};

use super::pairings::Npc;
use super::world::MachineWorld;
use crate::trace::Named;
use crate::trace_text::{TickSummary, assignment};
use crate::{Action, Course, State};

/// An NPC's name, or its attributes if there is no roster.
pub(super) fn npc_name(file: &MachineFile, npc: &Npc) -> String {
    if file.uses_roster {
        return file.chart().npcs[npc.number].0.clone();
    }
    let told = file.attributes().iter().map(|each| assignment(&each.declaration.name, &each.value(&npc.attributes)));
    format!("an NPC with {}", Vec::from_iter(told).join(", "))
}

fn npc_values(file: &MachineFile, who: &str, npc: &Npc) -> Vec<Named> {
    let name = file.uses_roster.then(|| (who.into(), Value::Symbol(npc_name(file, npc).into())));
    let attributes = file.attributes().iter();
    let values =
        attributes.map(|each| (format!("{who}.{}", each.declaration.name).into(), each.value(&npc.attributes)));
    name.into_iter().chain(values).collect()
}

pub(super) fn summary(file: &MachineFile, world: &MachineWorld<'_>) -> TickSummary {
    let (chart, program, layout) = (file.chart(), &file.program, file.chart().layout);
    let named =
        |slot: usize, value| (Arc::<str>::from(&*chart.slots[slot].name), file.domain(slot as u32).value(value));
    let told = |slot: usize| assignment(&chart.slots[slot].name, &named(slot, world.values[slot]).1);
    let leaf = |memory: &[f64]| &chart.states[program.leaves()[memory[LEAF] as usize]].name;
    let (other, mattered) = world.faces();
    let has_npcs = file.uses_roster || layout.attributes > 0;

    let mut senses = Vec::from_iter(mattered.then(|| ("other".into(), format!("facing {}", npc_name(file, other)))));
    let mut inputs = if mattered { npc_values(file, "other", other) } else { Vec::new() };
    let mut values =
        Vec::from_iter([LEAF].into_iter().chain(layout.variables()).map(|slot| named(slot, world.values[slot])));
    for slot in layout.facts().start..layout.events().end {
        let (value, mattered) = world.sense(slot);
        let (name, shown) = named(slot, value);
        match layout.events().contains(&slot) {
            true if value != 0.0 => senses.push(("".into(), format!("on {name}"))),
            false if mattered => senses.push((name.clone(), assignment(&name, &shown))),
            _ => {}
        }
        inputs.extend(mattered.then(|| (name.clone(), shown.clone())));
        values.push((name, shown));
    }
    values.extend([npc_values(file, "self", &world.pairing.own), npc_values(file, "other", other)].concat());

    let moved = world.fired.filter(|&fired| chart.transitions[fired].target.is_some());
    let mut deeds = Vec::from_iter(moved.map(|_| format!("{} -> {}", leaf(&world.guarded), leaf(&world.values))));
    let names = deeds.iter().map(|deed| Arc::from(&**deed)).collect();
    if world.fired.is_some() {
        deeds.extend(layout.variables().filter(|&slot| world.values[slot] != world.guarded[slot]).map(told));
    }
    let effects = world.stages.iter().flat_map(|&stage| program.effects(stage));
    let commands =
        effects.filter_map(
            |effect| if let Effect::Command(command) = *effect { Some(&*chart.commands[command]) } else { None },
        );
    deeds.extend(
        Some(Vec::from_iter(commands).join(", ")).filter(|list| !list.is_empty()).map(|list| format!("does {list}")),
    );

    let who = if has_npcs { format!("{} is ", npc_name(file, &world.pairing.own)) } else { String::new() };
    let scene = [format!("{who}in {}", leaf(&world.values))].into_iter().chain(layout.variables().map(told));
    let scene = Vec::from_iter(scene).join(", ");
    let action = Action { names, inputs, course: Course::Machine(world.fired, deeds.clone()) };
    TickSummary { state: State { id: None, values }, action, position: scene, inputs: senses, effects: deeds }
}
