//! Runs a machine on the runtime, with a [`Scenario`] in place of a game.

use foreknow_runtime::machine::step::Stage;
use foreknow_runtime::machine::{Agent, Frame, Machine, Recorder, Tracer};
use foreknow_source::{conclude, did_you_mean};

use super::{MachineFile, wording};
use crate::behaviour::Behaviour;
use crate::rules::Domain;
use crate::tree::Scenario;
use crate::{Diagnostic, Error, Value};

const RECORDING_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub struct MachinePlayback<'a> {
    /// The start, and then each tick.
    pub steps: Vec<PlayedStep<'a>>,
    pub recording: Vec<u8>,
}

#[derive(Debug)]
pub struct PlayedStep<'a> {
    pub stages: Vec<Stage>,
    /// The innermost that are active at its end.
    pub states: Vec<&'a str>,
    pub commands: Vec<&'a str>,
    /// The variables and facts whose values are new at its end.
    pub changes: Vec<(&'a str, Value)>,
}

struct Player<'a> {
    file: &'a MachineFile,
    scenario: &'a Scenario,
    machine: Machine,
    agent: Agent,
}

impl Player<'_> {
    /// Sets a fact, `self` or `other` to an NPC of the roster, or an attribute of one of those two.
    fn set(&mut self, name: &str, value: &Value) -> Result<(), Diagnostic> {
        let chart = self.file.chart();
        let layout = chart.layout;
        let (slots, slot_name) = match name.split_once('.').map_or(name, |(owner, _)| owner) {
            "self" => (layout.own(), name.trim_start_matches("self.")),
            "other" => (layout.other(), name),
            _ => (layout.facts(), name),
        };
        let mut values = self.agent.slots()[slots.clone()].to_vec();
        if matches!(name, "self" | "other") {
            let wanted = value.to_string();
            let found = chart.npcs.iter().find(|(known, _)| *known == wanted).ok_or_else(|| {
                let error = Diagnostic::error("undeclared-name", format!("the roster has no NPC `{wanted}`"));
                let hint = did_you_mean(&wanted, chart.npcs.iter().map(|(name, _)| &**name));
                self.scenario.point(error, name).with_hint(hint)
            })?;
            values.clone_from(&found.1);
        } else {
            let slot = slots.clone().find(|&slot| chart.slots[slot].name == slot_name).ok_or_else(|| {
                let error =
                    Diagnostic::error("undeclared-name", format!("the machine has no fact or attribute `{name}`"));
                let hint = did_you_mean(slot_name, chart.slots[slots.clone()].iter().map(|slot| &*slot.name));
                self.scenario.point(error, name).with_hint(hint)
            })?;
            values[slot - slots.start] = self.number(slot, name, value)?;
            if let Some(fact) = self.machine.fact(name) {
                self.agent.set(fact, values[slot - slots.start]);
                return Ok(());
            }
        }
        if !name.starts_with("self") {
            self.agent.meet(&values);
        } else if values != self.agent.attributes() {
            self.agent.respawn(&values);
        }
        Ok(())
    }

    fn number(&self, slot: usize, name: &str, value: &Value) -> Result<f64, Diagnostic> {
        let domain = self.file.domain(slot as u32);
        let number = match (&domain, value) {
            (Domain::Boolean, &Value::Bool(truth)) => Some(truth.into()),
            (Domain::Integer { .. } | Domain::Float { .. }, &Value::Int(number)) => Some(number as f64),
            (Domain::Integer { .. } | Domain::Float { .. }, &Value::Real(number)) => Some(number),
            (Domain::List(members), Value::Symbol(text)) => {
                members.iter().position(|member| member == text).map(|place| place as f64)
            }
            _ => None,
        };
        number.filter(|&number| self.file.chart().slots[slot].fit(number) == number).ok_or_else(|| {
            let message = format!("`{name}` must be {}, not {value}", domain.describe());
            self.scenario.point(Diagnostic::error("wrong-value", message), name)
        })
    }

    /// An NPC is named before its attributes are set, and the lower end of a range before the upper.
    fn set_all<'v>(&mut self, values: impl Iterator<Item = (&'v String, &'v Value)>) -> Result<(), Diagnostic> {
        let mut values = Vec::from_iter(values);
        values.sort_by_key(|(name, _)| (name.contains('.'), name.ends_with(".max")));
        values.into_iter().try_for_each(|(name, value)| self.set(name, value))
    }
}

impl MachineFile {
    /// Plays a machine that runs no trees.
    pub fn play(&self, scenario: &Scenario, records: bool) -> Result<MachinePlayback<'_>, Error> {
        let chart = self.chart();
        let layout = chart.layout;
        let mut errors =
            scenario.unknown_events(&Vec::from_iter(chart.slots[layout.events()].iter().map(|slot| &*slot.name)));
        let of_trees =
            [("leaves", scenario.leaves.len()), ("writes", scenario.writes.len()), ("picks", scenario.picks.len())];
        for (key, _) in of_trees.into_iter().filter(|&(_, count)| count > 0) {
            errors.push(scenario.misplaced(key, "a machine that runs no trees"));
        }
        conclude(errors)?;
        let machine = Machine::from_bytes(&chart.to_bytes())
            .map_err(|error| Diagnostic::error("internal", error.to_string()).at(self.place()))?;
        let first_npc = chart.npcs.first().map_or(&[][..], |(_, attributes)| attributes);
        let agent = machine.agent(first_npc, scenario.seed);
        let mut recorder = Recorder::new(&machine, if records { RECORDING_BYTES } else { 0 });
        let mut player = Player { file: self, scenario, machine, agent };
        let mut known = vec![None; layout.facts().end];
        let mut played = |stages: Vec<Stage>, slots: &[f64]| {
            let mut changes = Vec::new();
            for slot in layout.variables().start..layout.facts().end {
                if known[slot].replace(slots[slot]) != Some(slots[slot]) {
                    changes.push((&*chart.slots[slot].name, self.domain(slot as u32).value(slots[slot])));
                }
            }
            let states = wording::active_states(&self.program, slots);
            PlayedStep { states, commands: wording::commands(&self.program, &stages), changes, stages }
        };

        // The start sees the facts of the first tick, as in a game, unless the script gives it others.
        player.set_all(scenario.facts_at(0))?;
        player.set_all(scenario.blackboard.iter())?;
        let mut tracer = Tracer { frame: Frame::default(), draws: scenario.draws.iter().copied() };
        player.agent.start_observed(&mut tracer);
        let mut steps = vec![played(std::mem::take(&mut tracer.frame).stages, player.agent.slots())];
        for tick in 0..scenario.ticks {
            player.set_all(scenario.facts_at(tick))?;
            for event in scenario.events_at(tick).iter().filter_map(|name| player.machine.event(name)) {
                player.agent.send(event);
            }
            recorder.step_observed(0, &mut player.agent, &mut tracer);
            let Frame { start, stages, .. } = std::mem::take(&mut tracer.frame);
            steps.push(played([start, stages].concat(), player.agent.slots()));
        }
        Ok(MachinePlayback { steps, recording: recorder.to_bytes() })
    }
}
