//! One run of a tick, in the designer's own names.

use std::sync::Arc;

use foreknow_model::Value;
use foreknow_model::machine::MachineFile;
use foreknow_runtime::machine::chart::{Effect, LEAF};

use super::pairings::Npc;
use super::world::MachineWorld;
use crate::trace::Named;
use crate::trace_text::{TickSummary, assignment};
use crate::{Action, State, TickEvents};

/// An NPC's name, or its attributes if there is no roster.
pub(super) fn npc_name(file: &MachineFile, npc: &Npc) -> String {
    if file.uses_roster {
        return file.chart().npcs[npc.number].0.clone();
    }
    let assigned =
        file.attributes().iter().map(|each| assignment(&each.declaration.name, &each.value(&npc.attributes)));
    format!("an NPC with {}", Vec::from_iter(assigned).join(", "))
}

fn npc_values(file: &MachineFile, who: &str, npc: &Npc) -> Vec<Named> {
    let name = file.uses_roster.then(|| (who.into(), Value::Symbol(npc_name(file, npc).into())));
    let attributes = file.attributes().iter();
    let values =
        attributes.map(|each| (format!("{who}.{}", each.declaration.name).into(), each.value(&npc.attributes)));
    name.into_iter().chain(values).collect()
}

pub(super) fn summary(file: &MachineFile, world: &MachineWorld<'_>) -> TickSummary {
    let chart = file.chart();
    let program = &file.program;
    let layout = file.chart().layout;
    let named =
        |slot: usize, value| (Arc::<str>::from(&*chart.slots[slot].name), file.domain(slot as u32).value(value));
    let assigned = |slot: usize| assignment(&chart.slots[slot].name, &named(slot, world.values[slot]).1);
    let leaf = |memory: &[f64]| &chart.states[program.leaves()[memory[LEAF] as usize]].name;
    let (other, mattered) = world.faces();
    let has_npcs = file.uses_roster || layout.attributes > 0;

    let mut input_texts =
        Vec::from_iter(mattered.then(|| ("other".into(), format!("facing {}", npc_name(file, other)))));
    let mut inputs = if mattered { npc_values(file, "other", other) } else { Vec::new() };
    let mut values =
        Vec::from_iter([LEAF].into_iter().chain(layout.variables()).map(|slot| named(slot, world.values[slot])));
    for slot in layout.facts().start..layout.events().end {
        let (value, mattered) = world.fact_or_event(slot);
        let (name, shown) = named(slot, value);
        match layout.events().contains(&slot) {
            true if value != 0.0 => input_texts.push(("".into(), format!("on {name}"))),
            false if mattered => input_texts.push((name.clone(), assignment(&name, &shown))),
            _ => {}
        }
        if mattered {
            inputs.push((name.clone(), shown.clone()));
        }
        values.push((name, shown));
    }
    values.extend([npc_values(file, "self", &world.pairing.own), npc_values(file, "other", other)].concat());

    let moved = world.fired.filter(|&fired| chart.transitions[fired].target.is_some());
    let mut effects = Vec::from_iter(moved.map(|_| format!("{} -> {}", leaf(&world.guarded), leaf(&world.values))));
    let names = effects.iter().map(|effect| Arc::from(&**effect)).collect();
    if world.fired.is_some() {
        effects.extend(layout.variables().filter(|&slot| world.values[slot] != world.guarded[slot]).map(assigned));
    }
    let mut commands = Vec::new();
    for effect in world.stages.iter().flat_map(|&stage| program.effects(stage)) {
        if let Effect::Command(command) = *effect {
            commands.push(&*chart.commands[command]);
        }
    }
    if !commands.is_empty() {
        effects.push(format!("does {}", commands.join(", ")));
    }

    let who = if has_npcs { format!("{} is ", npc_name(file, &world.pairing.own)) } else { String::new() };
    let position = [format!("{who}in {}", leaf(&world.values))].into_iter().chain(layout.variables().map(assigned));
    let position = Vec::from_iter(position).join(", ");
    let action = Action { names, inputs, events: TickEvents::Machine(world.fired, effects.clone()) };
    TickSummary { state: State { id: None, values }, action, position, inputs: input_texts, effects }
}
