//! Ticks that really ran: those that a person sets up by hand, and those of a recording.
//!
//! A run by hand is played from its start at each call, on the runtime that a game ships. So it follows each edit.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foreknow_model::machine::{MachineFile, wording};
use foreknow_model::rules::Domain;
use foreknow_model::tree::{Compiled, TreeFile, baked_rows, recording_of};
use foreknow_runtime::machine::{Machine, Tracer};
use foreknow_runtime::tree::{self, Agents, Call, Recorder, Status, Tree, inner};
use foreknow_source::FileSystem;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, usage_error};
use crate::files::{Name, bytes_of, load};
use crate::frames::{Frame, TickDescriber, leaves_among, title, written};
use crate::picture;

/// The most ticks in a run by hand, and in one page of a recording.
const MOST_TICKS: usize = 1000;
const LARGEST_RECORDING: u64 = 256 << 20;

#[derive(Deserialize)]
pub(crate) struct Request {
    path: Name,
    ticks: Vec<Tick>,
    seed: u64,
    npc: Option<String>,
}

/// Names that the model lacks are passed over, as an edit may have removed them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tick {
    facts: BTreeMap<String, Value>,
    leaves: BTreeMap<String, String>,
    events: Vec<String>,
    other: Option<String>,
}

impl Request {
    pub(crate) fn answer(&self, disk: &FileSystem) -> Reply {
        if self.ticks.len() > MOST_TICKS {
            return Err(usage_error(format!("a run by hand has at most {MOST_TICKS} ticks")).into());
        }
        let model = load(disk, &self.path)?;
        match MachineFile::of(&model) {
            Some(machine_file @ MachineFile { trees: Some(trees), .. }) => {
                let tree = &trees.compiled.tree;
                let mut frames = self.tree(tree, Some(TickDescriber::of_machine(tree)))?;
                for frame in &mut frames {
                    frame.place_in(machine_file, &leaves_among(machine_file, &frame.values), None);
                }
                Ok(json!(frames))
            }
            Some(machine_file) => self.machine(
                machine_file,
                &Machine::from_bytes(&model.bake()?).map_err(|error| usage_error(error.to_string()))?,
            ),
            None => {
                let file = TreeFile::of(&model)?;
                Ok(json!(self.tree(&file.compiled()?.tree, TickDescriber::of_file(file))?))
            }
        }
    }

    fn tree(
        &self,
        tree: &Tree,
        mut describer: Option<TickDescriber<'_>>,
    ) -> Result<Vec<Frame>, foreknow_model::Diagnostic> {
        let mut agents = Agents::new(tree, 1, self.seed);
        let mut recorder = Recorder::new(&agents, 64 << 20);
        for tick in &self.ticks {
            for (key, value) in tick.facts.iter().filter_map(|(name, value)| Some((tree.key(name)?, value))) {
                let number = value.as_i64().map(tree::Value::from).or(value.as_f64().map(Into::into));
                let value = number.or(value.as_bool().map(Into::into)).or(value.as_str().map(Into::into));
                value
                    .map_or(Ok(()), |value| agents.set(0, key, value))
                    .map_err(|fault| usage_error(fault.describe(tree).to_string()))?;
            }
            for event in tick.events.iter().filter_map(|name| tree.key(name)) {
                let _ = agents.set(0, event, true);
            }
            let mut leaves = |call: &mut Call<'_>| {
                let allowed = call.allowed();
                let is_chosen = |status: &Status| {
                    tick.leaves.get(call.name()).is_some_and(|word| word.eq_ignore_ascii_case(status.name()))
                };
                let mut statuses = [Status::Running, Status::Success, Status::Failure, Status::Skipped]
                    .into_iter()
                    .filter(|status| allowed & status.bit() != 0);
                statuses.clone().find(is_chosen).or(statuses.next()).unwrap_or(Status::Failure)
            };
            // A fault is among the tick's events.
            let _ = agents.tick(0, &mut recorder.record(&mut leaves));
        }
        let ticks = recording_of("", &recorder.to_bytes(), None)?.frames;
        let start = Frame { title: title(0), ..Frame::default() };
        let frames = ticks.iter().filter_map(|tick| Some(recorded(tree, tick, describer.as_mut()?)));
        Ok([start].into_iter().chain(frames).collect())
    }

    fn machine(&self, machine_file: &MachineFile, machine: &Machine) -> Reply {
        let chart = machine_file.chart();
        let idle = Tick::default();
        let npc = |name: &Option<String>| {
            machine.npcs().find(|&(own, _)| Some(own) == name.as_deref()).map(|(_, attributes)| attributes)
        };
        let own = npc(&self.npc).or(machine.npcs().next().map(|(_, attributes)| attributes)).unwrap_or_default();
        let mut agent = machine.agent(own, self.seed);
        let mut frames = Vec::new();
        for (number, tick) in [&idle].into_iter().chain(&self.ticks).enumerate() {
            let mut frame = Frame { title: title(number), ..Frame::default() };
            for slot in chart.layout.facts() {
                let name = &chart.slots[slot].name;
                let domain = machine_file.domain(slot as u32);
                let value = tick.facts.get(name).and_then(|value| match (&domain, value.as_str()) {
                    (Domain::List(names), Some(word)) => {
                        names.iter().position(|name| **name == *word).map(|at| at as f64)
                    }
                    _ => value.as_f64().or(value.as_bool().map(f64::from)),
                });
                let value = chart.slots[slot].fit(value.unwrap_or(chart.slots[slot].start));
                if let Some(fact) = machine.fact(name) {
                    agent.set(fact, value);
                }
                frame.values.push((name.clone(), written(&domain.value(value))));
            }
            for (event, name) in tick.events.iter().filter_map(|name| Some((machine.event(name)?, name))) {
                agent.send(event);
                frame.lines.push((0, format!("on {name}")));
            }
            if let Some(other) = npc(&tick.other) {
                agent.meet(other);
            }
            let mut tracer = Tracer { frame: Default::default(), draws: std::iter::empty() };
            let fired = if number == 0 {
                agent.start_observed(&mut tracer);
                None
            } else {
                agent.step_observed(&mut tracer)
            };
            let program = machine.program();
            let after = Vec::from_iter(wording::active_states(program, agent.slots()).into_iter().map(str::to_owned));
            frame.place_in(machine_file, &after, fired);
            frame.lines.extend(wording::moves(program, &tracer.frame.stages).into_iter().map(|line| (0, line)));
            let commands = wording::commands(program, &tracer.frame.stages);
            if !commands.is_empty() {
                frame.lines.push((0, format!("does {}", commands.join(", "))));
            }
            let variables = chart.layout.variables().filter_map(|slot| {
                let name = &chart.slots[slot].name;
                Some((
                    name.clone(),
                    written(&machine_file.domain(slot as u32).value(agent.get(machine.variable(name)?).into())),
                ))
            });
            frame.values.splice(..0, [("state".into(), after.join(" and "))].into_iter().chain(variables));
            frames.push(frame);
        }
        Ok(json!(frames))
    }
}

fn recorded(tree: &Tree, tick: &inner::Frame, describer: &mut TickDescriber<'_>) -> Frame {
    let shown = tree.keys().filter(|(_, name)| !Compiled::is_hidden(name));
    let values = shown.map(|(key, name)| (name.to_owned(), tree.program().load(&tick.memory, key).to_string()));
    let title =
        if tick.is_tick { title(tick.tick as usize) } else { format!("Halted from outside, after tick {}", tick.tick) };
    let mut frame = Frame { title, values: values.collect(), ..Frame::default() };
    describer.describe(&tick.events, &mut frame);
    frame
}

/// One page of one agent's ticks, from a file in the folder or from `bytes` that the user picked.
#[derive(Deserialize)]
pub(crate) struct Recording {
    path: Name,
    bytes: Option<String>,
    agent: Option<usize>,
    /// By default the last.
    page: Option<usize>,
    folded: Vec<String>,
}

impl Recording {
    pub(crate) fn answer(&self, disk: &FileSystem) -> Reply {
        let bytes = match &self.bytes {
            Some(bytes) => BASE64_STANDARD.decode(bytes).ok(),
            None => bytes_of(disk, &self.path, LARGEST_RECORDING)?,
        };
        let bytes = bytes.ok_or_else(|| usage_error("there is no such recording"))?;
        let foreknow_model::tree::Recording { tree, agents, agent, frames: ticks } =
            recording_of(self.path.text(), &bytes, self.agent)?;
        let pages = Vec::from_iter(ticks.rchunks(MOST_TICKS).rev());
        let page = self.page.unwrap_or(usize::MAX).min(pages.len().saturating_sub(1));
        let mut describer = TickDescriber::new(&tree);
        // What is news in a page's first tick depends on the ticks before it.
        for tick in pages[..page].iter().copied().flatten() {
            describer.describe(&tick.events, &mut Frame::default());
        }
        let frames = Vec::from_iter(
            pages.get(page).copied().into_iter().flatten().map(|tick| recorded(&tree, tick, &mut describer)),
        );
        let pages = Value::from_iter(
            pages.iter().map(|page| format!("ticks {} to {}", page[0].tick, page[page.len() - 1].tick)),
        );
        let picture = picture::of_tree(&baked_rows(&tree), &self.folded, &[]);
        Ok(
            json!({ "picture": picture, "agents": agents, "agent": agent, "pages": pages, "page": page, "frames": frames }),
        )
    }
}
