//! A run of a machine in the designer's own names, and as a script that the runtime has been seen to play.

use std::sync::Arc;

use foreknow_model::Value;
use foreknow_model::machine::{MachineFile, wording};
use foreknow_model::tree::Scenario;
use foreknow_runtime::machine::step::Stage;

use super::npc::Npc;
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
    let (other, mattered) = world.faces();
    let has_npcs = file.uses_roster || layout.attributes > 0;

    let mut input_texts =
        Vec::from_iter(mattered.then(|| ("other".into(), format!("facing {}", npc_name(file, other)))));
    let mut inputs = if mattered { npc_values(file, "other", other) } else { Vec::new() };
    let regions = program.regions.iter().map(|region| region.slot);
    let mut values = Vec::from_iter(regions.chain(layout.variables()).map(|slot| named(slot, world.values[slot])));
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

    let fired = world.fired().next();
    let mut effects = wording::moves(program, &world.stages);
    let names = effects.iter().map(|effect| Arc::from(&**effect)).collect();
    if fired.is_some() {
        effects.extend(layout.variables().filter(|&slot| world.values[slot] != world.guarded[slot]).map(assigned));
    }
    let commands = wording::commands(program, &world.stages);
    if !commands.is_empty() {
        effects.push(format!("does {}", commands.join(", ")));
    }

    let who = if has_npcs { format!("{} is ", npc_name(file, &world.pairing.own)) } else { String::new() };
    let states = wording::active_states(program, &world.values).join(" and ");
    let position = [format!("{who}in {states}")].into_iter().chain(layout.variables().map(assigned));
    let position = Vec::from_iter(position).join(", ");
    let action = Action { names, inputs, events: TickEvents::Machine(fired, effects.clone()) };
    TickSummary {
        agents: Vec::new(),
        ticks: 1,
        state: State { id: None, values },
        action,
        position,
        inputs: input_texts,
        counters: Vec::new(),
        effects,
    }
}

/// Gathers what the world did in a run, from its start on.
pub(super) struct ScriptWriter<'a> {
    file: &'a MachineFile,
    scenario: Scenario,
    stages: Vec<Vec<Stage>>,
}

impl<'a> ScriptWriter<'a> {
    pub(super) fn new(file: &'a MachineFile) -> Self {
        Self { file, scenario: Scenario::default(), stages: Vec::new() }
    }

    /// What a script sets to make `who` this NPC.
    fn npc(&self, who: &str, npc: &Npc) -> Vec<(String, Value)> {
        let file = self.file;
        if file.uses_roster {
            return vec![(who.to_owned(), Value::Symbol(npc_name(file, npc).into()))];
        }
        let attribute = |(slot, &value): (usize, &f64)| {
            (format!("{who}.{}", file.chart().slots[slot].name), file.domain(slot as u32).value(value))
        };
        file.chart().layout.own().zip(npc.attributes.iter()).map(attribute).collect()
    }

    pub(super) fn add(&mut self, world: &MachineWorld<'_>) {
        let chart = self.file.chart();
        let (other, has_other_mattered) = world.faces();
        let mut values = if has_other_mattered { self.npc("other", other) } else { Vec::new() };
        for slot in chart.layout.facts() {
            if let (value, true) = world.fact_or_event(slot) {
                values.push((chart.slots[slot].name.clone(), self.file.domain(slot as u32).value(value)));
            }
        }
        match self.stages.len().checked_sub(1) {
            None => self.scenario.blackboard.extend(values.into_iter().chain(self.npc("self", &world.pairing.own))),
            Some(tick) => {
                for (name, value) in values {
                    let by_tick = self.scenario.facts.entry(name).or_default();
                    by_tick.resize(tick, None);
                    by_tick.push(Some(value));
                }
                let sent = chart.layout.events().filter(|&slot| world.fact_or_event(slot) == (1.0, true));
                self.scenario.events.push(sent.map(|slot| chart.slots[slot].name.clone()).collect());
            }
        }
        self.scenario.draws.extend(&world.draws);
        self.stages.push(world.stages.clone());
    }

    /// `None` if the runtime does not do the same with it.
    pub(super) fn finish(mut self) -> Option<String> {
        let scenario = &mut self.scenario;
        scenario.ticks = self.stages.len() - 1;
        for by_tick in scenario.facts.values_mut() {
            by_tick.resize(scenario.ticks, None);
        }
        if scenario.events.iter().all(Vec::is_empty) {
            scenario.events.clear();
        }
        let played = self.file.play(scenario, false).ok()?;
        played.steps.iter().map(|step| &step.stages).eq(&self.stages).then(|| format!("{}\n", scenario.to_json()))
    }
}
