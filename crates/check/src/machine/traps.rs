//! Finds the states of a machine that some run can never leave again.

use std::collections::BTreeMap;

use foreknow_model::Diagnostic;
use foreknow_model::machine::MachineFile;
use foreknow_runtime::machine::regions::Region;

use super::MachineSystem;
use super::npc::Npc;
use super::trace_text::npc_name;
use crate::bits::Bits;
use crate::ctl::reaching;
use crate::explicit::Exploration;
use crate::trace_text::assignment;

/// The most states that a warning lists on the way to a trap, and how many of those are from its start.
const LONGEST_WAY: usize = 12;
const FIRST_OF_WAY: usize = 4;

pub(super) struct Trap {
    pub(super) state: usize,
    /// Whether some other run does leave it.
    pub(super) can_leave: bool,
    /// The leaf of its region at each tick of a run that is caught.
    pub(super) way: Vec<usize>,
    /// Whose run that is, and the memory that it ends with.
    pub(super) npc: Npc,
    pub(super) memory: Vec<f64>,
}

/// Each innermost trap in one region of a machine that was explored whole. A *node* is a state of the graph, and `leaves`
/// has the region's leaf in each. `visits` has, for each state of the chart, how many nodes are in it.
pub(super) fn find(
    system: &MachineSystem<'_>,
    found: &Exploration,
    region: &Region,
    leaves: &[Option<usize>],
    visits: &[usize],
) -> Vec<Trap> {
    let file = system.file;
    let chart = file.chart();
    let graph = &found.graph;
    let all = Bits::full(graph.len());
    let depth = |state: usize| chart.lineage(state).count() - 1;
    let pairing = |node: u32| system.pairing_of(found.states.state(node));
    // For each state, the first node that is caught in it.
    let mut caught = BTreeMap::new();
    let mut can_leave = vec![false; chart.states.len()];
    // The nodes that can still end in a trap further in, and are told of there.
    let mut explained = Bits::empty(graph.len());
    // The root of a region is left only with its parallel state. So it also stands for the region's not being active.
    let deepest = region.leaves.iter().map(|&leaf| depth(leaf)).max().unwrap_or(0);
    for level in (depth(region.root) + 1..=deepest).rev() {
        let ancestor =
            |state: usize| chart.lineage(state).nth(depth(state).saturating_sub(level)).unwrap_or(region.root);
        let holders = Vec::from_iter((0..chart.states.len()).map(ancestor));
        let holder = |node: u32| leaves[node as usize].map_or(region.root, |leaf| holders[leaf]);
        let is_leaving = |node: u32| graph.forward.of(node).iter().any(|&to| holder(to) != holder(node));
        let free = reaching(graph, &all, &graph.states().map(is_leaving).collect());

        let mut leaves_first_state = vec![false; system.pairings.len()];
        for node in free.iter() {
            can_leave[holder(node)] = true;
            leaves_first_state[pairing(node)] |= (node as usize) < found.initial;
        }
        for node in all.without(&free).without(&explained).iter().filter(|&node| depth(holder(node)) == level) {
            let state = holder(node);
            // That some NPCs never have cause to leave their first state is a matter of the roster.
            let is_at_home = visits[state] == graph.len() || (can_leave[state] && !leaves_first_state[pairing(node)]);
            if !is_at_home && !file.states[state].is_final {
                caught.entry(state).or_insert(node);
            }
            explained.insert(node);
        }
        explained = reaching(graph, &all, &explained);
    }
    if let Some(first_leaf) = leaves[0].filter(|&leaf| region.leaves.len() > 1 && visits[leaf] == graph.len())
        && !file.states[first_leaf].is_final
    {
        caught.insert(first_leaf, 0);
    }
    let trap = |(state, node): (usize, u32)| Trap {
        state,
        can_leave: can_leave[state],
        way: found.path_to(node).into_iter().filter_map(|node| leaves[node as usize]).collect(),
        npc: system.pairings[pairing(node)].own.clone(),
        memory: chart.layout.memory().map(|slot| MachineSystem::field(found.states.state(node), slot).into()).collect(),
    };
    caught.into_iter().map(trap).collect()
}

impl Trap {
    pub(super) fn warning(&self, file: &MachineFile, has_several_npcs: bool) -> Diagnostic {
        let chart = file.chart();
        let verb = if self.can_leave { "can be" } else { "is" };
        let message = format!("`{}` {verb} a trap: nothing leads out of it", chart.states[self.state].name);
        let mut warning = Diagnostic::warning("trap-state", message).at(file.states[self.state].place.clone());

        let mut case = Vec::new();
        if has_several_npcs {
            case.push(npc_name(file, &self.npc));
        }
        for slot in chart.layout.variables() {
            case.push(assignment(&chart.slots[slot].name, &file.domain(slot as u32).value(self.memory[slot])));
        }
        if self.can_leave && !case.is_empty() {
            warning = warning.with_note(format!("that is so for {}", case.join(", ")));
        }

        let mut way = Vec::from_iter(self.way.iter().map(|&leaf| &*chart.states[leaf].name));
        way.dedup();
        if way.len() > LONGEST_WAY {
            way.splice(FIRST_OF_WAY..way.len() - (LONGEST_WAY - FIRST_OF_WAY - 1), ["..."]);
        }
        let hint = "add a transition out of it, or mark it `final = true`".to_owned();
        warning.with_note(format!("it is reached by {}", way.join(", "))).with_hint(hint)
    }
}
