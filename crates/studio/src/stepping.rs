//! Ticks that really ran: those that a person sets up by hand, and those of a recording.
//!
//! A run by hand is played from its start at each call, on the runtime that a game ships. So it follows each edit.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foreknow_model::Model;
use foreknow_model::machine::MachineFile;
use foreknow_model::rules::Domain;
use foreknow_model::tree::{TreeFile, baked_rows, recording_of};
use foreknow_runtime::machine::Machine;
use foreknow_runtime::tree::{self, Agents, Call, Recorder, Status, Tree, inner};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, refusal};
use crate::files::{Name, bytes_of};
use crate::frames::{Frame, Narrator, title, written};
use crate::picture;
use crate::view::design_of;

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
    pub(crate) fn answer(&self) -> Reply {
        if self.ticks.len() > MOST_TICKS {
            return Err(refusal(format!("a run by hand has at most {MOST_TICKS} ticks")).into());
        }
        let model = Model::read(self.path.path())?;
        match design_of(&model) {
            Some(design) => {
                self.machine(design, &Machine::from_bytes(&model.bake()?).map_err(|error| refusal(error.to_string()))?)
            }
            None => self.tree(TreeFile::of(&model)?),
        }
    }

    fn tree(&self, file: &TreeFile) -> Reply {
        let tree = &file.compiled()?.tree;
        let (mut agents, mut narrator) = (Agents::new(tree, 1, self.seed), Narrator::of_file(file));
        let mut recorder = Recorder::new(&agents, 64 << 20);
        for tick in &self.ticks {
            for (key, value) in tick.facts.iter().filter_map(|(name, value)| Some((tree.key(name)?, value))) {
                let number = value.as_i64().map(tree::Value::from).or(value.as_f64().map(Into::into));
                let value = number.or(value.as_bool().map(Into::into)).or(value.as_str().map(Into::into));
                value
                    .map_or(Ok(()), |value| agents.set(0, key, value))
                    .map_err(|fault| refusal(fault.describe(tree).to_string()))?;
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
        let (ticks, start) = (recording_of("", &recorder.to_bytes())?.1, Frame { title: title(0), ..Frame::default() });
        let frames = ticks.iter().filter_map(|tick| Some(recorded(tree, tick, narrator.as_mut()?)));
        Ok(json!(Vec::from_iter([start].into_iter().chain(frames))))
    }

    fn machine(&self, design: &MachineFile, machine: &Machine) -> Reply {
        let (chart, idle) = (design.chart(), Tick::default());
        let npc = |name: &Option<String>| machine.npcs().find(|npc| Some(npc.0) == name.as_deref()).map(|npc| npc.1);
        let own = npc(&self.npc).or(machine.npcs().next().map(|npc| npc.1)).unwrap_or_default();
        let (mut agent, mut frames) = (machine.agent(own, self.seed), Vec::new());
        for (number, tick) in [&idle].into_iter().chain(&self.ticks).enumerate() {
            let mut frame = Frame { title: title(number), ..Frame::default() };
            for slot in chart.layout.facts() {
                let (name, domain) = (&chart.slots[slot].name, design.domain(slot as u32));
                let value = tick.facts.get(name).and_then(|value| match (&domain, value.as_str()) {
                    (Domain::List(names), Some(word)) => {
                        names.iter().position(|name| **name == *word).map(|at| at as f64)
                    }
                    _ => value.as_f64().or(value.as_bool().map(f64::from)),
                });
                let value = chart.slots[slot].fit(value.unwrap_or(chart.slots[slot].start));
                machine.fact(name).into_iter().for_each(|fact| agent.set(fact, value));
                frame.values.push((name.clone(), written(&domain.value(value))));
            }
            for (event, name) in tick.events.iter().filter_map(|name| Some((machine.event(name)?, name))) {
                agent.send(event);
                frame.lines.push((0, format!("on {name}")));
            }
            npc(&tick.other).into_iter().for_each(|other| agent.meet(other));
            let (before, mut commands) = (machine.state_name(agent.state()), Vec::new());
            let act = |command| commands.push(machine.command_name(command));
            let fired = if number == 0 { (agent.start(act), None).1 } else { agent.fire(act) };
            let after = machine.state_name(agent.state());
            frame.place_in(design, after, fired);
            frame.lines.extend(
                fired
                    .filter(|&fired| chart.transitions[fired].target.is_some())
                    .map(|_| (0, format!("{before} -> {after}"))),
            );
            frame.lines.extend((!commands.is_empty()).then(|| (0, format!("does {}", commands.join(", ")))));
            let variables = chart.layout.variables().filter_map(|slot| {
                let name = &chart.slots[slot].name;
                Some((
                    name.clone(),
                    written(&design.domain(slot as u32).value(agent.get(machine.variable(name)?).into())),
                ))
            });
            frame.values.splice(..0, [("state".into(), after.into())].into_iter().chain(variables));
            frames.push(frame);
        }
        Ok(json!(frames))
    }
}

fn recorded(tree: &Tree, tick: &inner::Frame, narrator: &mut Narrator<'_>) -> Frame {
    let values = tree.keys().map(|(key, name)| (name.to_owned(), tree.program().load(&tick.memory, key).to_string()));
    let title =
        if tick.is_tick { title(tick.tick as usize) } else { format!("Halted from outside, after tick {}", tick.tick) };
    let mut frame = Frame { title, values: values.collect(), ..Frame::default() };
    narrator.tell(&tick.events, &mut frame);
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
    pub(crate) fn answer(&self) -> Reply {
        let bytes = match &self.bytes {
            Some(bytes) => BASE64_STANDARD.decode(bytes).ok(),
            None => bytes_of(&self.path, LARGEST_RECORDING)?,
        };
        let (tree, mut ticks) =
            recording_of(self.path.text(), &bytes.ok_or_else(|| refusal("there is no such recording"))?)?;
        let agents = BTreeSet::from_iter(ticks.iter().map(|tick| tick.agent));
        let agent = self.agent.filter(|agent| agents.contains(agent)).or(agents.first().copied());
        ticks.retain(|tick| Some(tick.agent) == agent);
        let pages = Vec::from_iter(ticks.rchunks(MOST_TICKS).rev());
        let page = self.page.unwrap_or(usize::MAX).min(pages.len().saturating_sub(1));
        let mut narrator = Narrator::new(&tree);
        // What is news in a page's first tick depends on the ticks before it.
        pages[..page].iter().copied().flatten().for_each(|tick| narrator.tell(&tick.events, &mut Frame::default()));
        let frames = Vec::from_iter(
            pages.get(page).copied().into_iter().flatten().map(|tick| recorded(&tree, tick, &mut narrator)),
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
