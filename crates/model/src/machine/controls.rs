//! The slots in which a machine keeps where it is and how long it has waited.
//!
//! States of one region and depth are never active together, so they share their timers.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_runtime::machine::chart::{Chart, LEAF};
use foreknow_runtime::time::{FIRST_CARRIED, MOST_CARRIED};

use super::names::Names;
use super::outline::{Outline, OutlinedState};
use crate::rules::{Domain, Pace};

/// What the slot of a region holds while that is not active.
const INACTIVE: &str = "(none)";

#[derive(Default)]
pub(super) struct Controls {
    /// By region, the slot of its active leaf.
    pub(super) regions: Vec<usize>,
    pub(super) states: Vec<StateSlots>,
    pub(super) carried_time: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct StateSlots {
    pub(super) timer: usize,
    pub(super) last_child: Option<usize>,
    /// One for each transition that has a timer of its own.
    pub(super) waits: Vec<usize>,
}

struct SlotMaker<'a> {
    outline: &'a Outline<'a>,
    names: &'a mut Names,
    chart: &'a mut Chart,
}

impl SlotMaker<'_> {
    fn add(&mut self, name: String, domain: &Domain, start: u32) -> usize {
        self.names.add_slot(self.chart, name, domain, &self.outline.states[0].table.place, Some(start.into()))
    }

    fn add_count(&mut self, name: String, most: u32, start: u32) -> usize {
        self.add(name, &Domain::Integer { min: 0, max: most as i32 }, start)
    }

    fn add_region(&mut self, number: usize) -> usize {
        let states = &self.outline.states;
        let region = &self.outline.regions[number];
        // Only a machine that is parallel as a whole has a leaf with no name.
        let name =
            |&leaf: &usize| Arc::from(Some(states[leaf].name).filter(|name| !name.is_empty()).unwrap_or("(all)"));
        let leaves = region.leaves.iter().map(name);
        if number == 0 {
            return self.add("state".into(), &Domain::List(leaves.collect()), 0);
        }
        let members = Domain::List(leaves.chain([INACTIVE.into()]).collect());
        self.add(format!("{}.state", states[region.root].name), &members, region.leaves.len() as u32)
    }

    fn shared_name(&self, noun: &str, region: usize, depth: usize) -> String {
        match region {
            0 => format!("{noun} {depth}"),
            _ => format!("{noun} {depth} of {}", self.outline.states[self.outline.regions[region].root].name),
        }
    }
}

/// The most that the slot of each of a state's waits holds.
fn wait_lengths(state: &OutlinedState<'_>) -> impl Iterator<Item = u32> {
    let timers = state.transitions.iter().filter_map(|transition| transition.timer);
    timers.filter(|timer| !timer.is_plain()).map(|timer| timer.length + timer.deviation + u32::from(timer.is_delay))
}

impl Controls {
    /// Adds the slots that come before the variables.
    pub(super) fn add(outline: &Outline<'_>, names: &mut Names, chart: &mut Chart) -> Self {
        let mut maker = SlotMaker { outline, names, chart };
        let mut controls = Self { regions: vec![maker.add_region(0)], ..Self::default() };
        let mut longest_timers = BTreeMap::new();
        let mut longest_waits = BTreeMap::new();
        for state in &outline.states {
            let longest = longest_timers.entry((state.region, state.depth)).or_insert(0);
            *longest = state.longest().max(*longest);
            for (place, length) in wait_lengths(state).enumerate() {
                let longest = longest_waits.entry((state.region, state.depth, place)).or_insert(0);
                *longest = length.max(*longest);
            }
        }

        let mut timers = BTreeMap::new();
        for ((region, depth), longest) in longest_timers {
            timers.insert((region, depth), maker.add_count(maker.shared_name("timer", region, depth), longest, 0));
        }
        controls.regions.extend((1..outline.regions.len()).map(|region| maker.add_region(region)));
        let mut waits = BTreeMap::new();
        for ((region, depth, place), longest) in longest_waits {
            let name = maker.shared_name(&format!("wait {place} at"), region, depth);
            waits.insert((region, depth, place), maker.add_count(name, longest, 0));
        }
        for (number, state) in outline.states.iter().enumerate() {
            let last_child = outline.is_remembered(number).then(|| {
                let initial = state.table.get("initial").and_then(|initial| initial.text(&mut Vec::new()));
                let first = state.children.iter().position(|&child| Some(outline.states[child].name) == initial);
                let most = state.children.len() as u32 - 1;
                maker.add_count(format!("history of {}", state.name), most, first.unwrap_or(0) as u32)
            });
            let waits =
                (0..wait_lengths(state).count()).map(|place| waits[&(state.region, state.depth, place)]).collect();
            controls.states.push(StateSlots { timer: timers[&(state.region, state.depth)], last_child, waits });
        }
        if matches!(outline.pace, Pace::Measured { .. }) {
            controls.carried_time = Some(maker.add_count("carried time".into(), MOST_CARRIED, FIRST_CARRIED));
        }
        chart.layout.timers = timers.len();
        chart.layout.controls = chart.slots.len() - (LEAF + 1) - timers.len();
        controls
    }
}
