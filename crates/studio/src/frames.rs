//! One tick, as the time slider shows it. Counterexamples, steps by hand and recordings all come to this.

use std::collections::{BTreeMap, HashMap};

use foreknow_model::machine::MachineFile;
use foreknow_model::tree::{Part, Played, TreeFile, visits};
use foreknow_runtime::machine::chart::ROOT;
use foreknow_runtime::tree::inner::Event;
use foreknow_runtime::tree::{Fault, Status, Tree};
use foreknow_source::Place;
use serde::Serialize;

use crate::view::ANY_STATE;

#[derive(Default, Serialize)]
pub(crate) struct Frame {
    pub(crate) title: String,
    /// The facts and variables.
    pub(crate) values: Vec<(String, String)>,
    /// What became of each node, by its key.
    pub(crate) marks: BTreeMap<String, &'static str>,
    /// The keys of the ends of the arrow that was taken.
    pub(crate) edge: Option<[String; 2]>,
    /// What happened, each with its depth in the tree.
    pub(crate) lines: Vec<(usize, String)>,
    /// What was interrupted, and what brought that about.
    pub(crate) interruption: Option<String>,
}

pub(crate) fn title(tick: usize) -> String {
    if tick == 0 { "Start".into() } else { format!("Tick {tick}") }
}

/// A value as a designer would write it.
pub(crate) fn written(value: &foreknow_model::Value) -> String {
    if let foreknow_model::Value::Bool(truth) = value { truth.to_string() } else { value.to_string() }
}

impl Frame {
    /// Marks a machine's innermost states and those that they are in, and the transition that led there.
    pub(crate) fn place_in(&mut self, machine_file: &MachineFile, leaves: &[String], fired: Option<usize>) {
        let chart = machine_file.chart();
        let key = |state: usize| if state == ROOT { ANY_STATE.into() } else { chart.states[state].name.clone() };
        for leaf in leaves.iter().filter_map(|leaf| chart.states.iter().position(|state| state.name == *leaf)) {
            for state in chart.lineage(leaf).filter(|&state| state != ROOT) {
                self.marks.insert(key(state), if chart.states[state].initial.is_none() { "active" } else { "within" });
            }
        }
        self.edge = fired
            .map(|fired| &chart.transitions[fired])
            .map(|each| [each.source, each.target.unwrap_or(each.source)].map(key));
    }
}

/// The leaf of each of a machine's regions, from the values of a frame.
pub(crate) fn leaves_among(machine_file: &MachineFile, values: &[(String, String)]) -> Vec<String> {
    let is_region = |name: &str| {
        machine_file.program.regions.iter().any(|region| machine_file.chart().slots[region.slot].name == name)
    };
    values.iter().filter(|(name, _)| is_region(name)).map(|(_, leaf)| leaf.clone()).collect()
}

/// Describes the ticks of one agent of a tree, in order.
pub(crate) struct TickDescriber<'a> {
    tree: &'a Tree,
    /// The row of each node.
    rows: Vec<Option<usize>>,
    /// What each node last returned.
    results: Vec<Option<Status>>,
}

impl<'a> TickDescriber<'a> {
    /// For a picture of the compiled tree itself.
    pub(crate) fn new(tree: &'a Tree) -> Self {
        Self { tree, rows: (0..tree.node_count()).map(Some).collect(), results: vec![None; tree.node_count()] }
    }

    /// For a picture of a machine, which shows no node of its trees.
    pub(crate) fn of_machine(tree: &'a Tree) -> Self {
        Self { rows: Vec::new(), ..Self::new(tree) }
    }

    /// For a picture of the file, in which every use of a subtree shares its rows.
    pub(crate) fn of_file(file: &'a TreeFile) -> Option<Self> {
        let compiled = file.compiled().ok()?;
        let places = file.row_places().into_iter().enumerate();
        let rows: HashMap<_, _> = places.map(|(row, place)| ((place.file(), place.position()), row)).collect();
        // A framework's helper has the place of the node that it is for, and must not speak for that. Nor must an
        // action for its `PursueGoal`.
        let row = |(node, place): (usize, &Place)| {
            rows.get(&(place.file(), place.position()))
                .filter(|_| !compiled.is_helper(node) && !compiled.is_planned(node))
                .copied()
        };
        let rows = compiled.places.iter().enumerate().map(row).collect();
        Some(Self { rows, ..Self::new(&compiled.tree) })
    }

    pub(crate) fn describe(&mut self, events: &[(usize, Result<Event, Fault>)], frame: &mut Frame) {
        let program = self.tree.program();
        let mut halted = Vec::new();
        let mut news = Vec::new();
        let plan = &program.plan.nodes;
        let mut causes = Vec::new();
        for &(node, event) in events {
            let name = &plan[node].name;
            let mark = match event {
                Ok(Event::Returned(status)) => {
                    let before = self.results[node].replace(status);
                    let verb = Played::verb(Some(status));
                    if let Some((Part::Transition, ends)) = Part::of(name) {
                        causes.push((true, format!("the machine goes {ends}")));
                    } else if let Some((Part::Abort, decorator)) = Part::of(name) {
                        causes.push((true, format!("{decorator} aborts")));
                    } else if plan[node].children == 0 && before != Some(status) && Part::of(name).is_none() {
                        // A node that has changed its answer says more than one that is merely reached.
                        news.push((before.is_some() && status != Status::Running, format!("{name} now {verb}")));
                    }
                    ["success", "failure", "running", "skipped"][status as usize]
                }
                Ok(Event::Halted) => {
                    if plan[node].children == 0 && Part::of(name).is_none() {
                        halted.push(&**name);
                    }
                    causes.append(&mut news);
                    "halted"
                }
                Ok(Event::Noted(remark)) => {
                    causes.push((true, format!("{name}: {}", remark.describe())));
                    continue;
                }
                Ok(Event::Blocked(hook)) => {
                    news.push((true, format!("{name} is stopped by its {}", hook.attribute())));
                    continue;
                }
                Ok(_) => continue,
                Err(_) => "failure",
            };
            frame.marks.extend(self.rows.get(node).copied().flatten().map(|row| (row.to_string(), mark)));
        }
        let has_reason = causes.iter().any(|&(is_reason, _)| is_reason);
        let causes =
            Vec::from_iter(causes.into_iter().filter(|&(is_reason, _)| is_reason == has_reason).map(|(_, text)| text));
        frame.interruption = (!halted.is_empty()).then(|| match &causes[..] {
            [] => format!("{} is interrupted.", halted.join(", ")),
            _ => format!("{} is interrupted, as {}.", halted.join(", "), causes.join(", and ")),
        });
        frame.lines = visits(self.tree, events).iter().map(|visit| visit.describe(self.tree)).collect();
    }
}
