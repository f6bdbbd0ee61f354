//! Counts how often each node is ticked, and for how long.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use super::leaves::Observation;
use super::{Call, Event, Leaves, Status, Tree};

/// What one node has cost, over all agents. Times are in the units of the clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeProfile {
    /// How often it was ticked.
    pub calls: u64,
    /// How often it was halted.
    pub halts: u64,
    /// The time from being ticked to returning. That takes in its children, and whatever it halts.
    pub time: u64,
    /// The same without its children's ticks. For a leaf this is the game's own code.
    pub own_time: u64,
}

/// Profiles the ticks that it is passed to. Its `Display` form is a table.
///
/// Such a tick is interpreted and reads the clock twice for each node, so built-in nodes cost more than they otherwise do.
#[derive(Clone, Debug)]
pub struct Profiler {
    tree: Tree,
    nodes: Vec<NodeProfile>,
    /// The nodes that are being ticked, outermost first.
    open: Vec<Visit>,
}

#[derive(Clone, Copy, Debug)]
struct Visit {
    began: u64,
    in_children: u64,
}

impl Profiler {
    /// A profiler with nothing counted. Make a new one after a reload.
    pub fn new(tree: &Tree) -> Self {
        let nodes = vec![NodeProfile::default(); tree.node_count()];
        Self { tree: tree.clone(), nodes, open: Vec::with_capacity(super::DEEPEST) }
    }

    /// `leaves`, profiled. Pass the result to the ticks. `clock` gives the time in any unit, and never goes back.
    pub fn profile<'a, L: Leaves + ?Sized>(
        &'a mut self,
        leaves: &'a mut L,
        clock: impl FnMut() -> u64 + 'a,
    ) -> impl Leaves + 'a {
        Profiled { profiler: self, leaves, clock }
    }

    /// One for each node, in document order.
    pub fn nodes(&self) -> &[NodeProfile] {
        &self.nodes
    }

    fn note(&mut self, node: usize, event: Event, clock: &mut impl FnMut() -> u64) {
        let Some(profile) = self.nodes.get_mut(node) else { return };
        match event {
            // A precondition that answers for a node takes the place of its start.
            Event::Started | Event::Resumed | Event::Blocked(_) => {
                profile.calls += 1;
                self.open.push(Visit { began: clock(), in_children: 0 });
            }
            Event::Returned(_) => {
                let Some(visit) = self.open.pop() else { return };
                let time = clock().saturating_sub(visit.began);
                profile.time = profile.time.saturating_add(time);
                profile.own_time = profile.own_time.saturating_add(time.saturating_sub(visit.in_children));
                if let Some(parent) = self.open.last_mut() {
                    parent.in_children = parent.in_children.saturating_add(time);
                }
            }
            Event::Halted => profile.halts += 1,
            Event::Noted(_) | Event::Scored(_) => {}
        }
    }
}

impl fmt::Display for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.tree.program();
        writeln!(f, "{:>10} {:>8} {:>12} {:>12}  node", "calls", "halts", "time", "own time")?;
        let mut depths = vec![0; self.nodes.len()];
        for (node, NodeProfile { calls, halts, time, own_time }) in self.nodes.iter().enumerate() {
            depths[node] = depths[program.nodes[node].parent as usize] + usize::from(node > 0);
            let name = program.plan.nodes[node].name.escape_debug();
            writeln!(f, "{calls:>10} {halts:>8} {time:>12} {own_time:>12}  {:1$}{name}", "", 2 * depths[node])?;
        }
        Ok(())
    }
}

struct Profiled<'a, L: ?Sized, C> {
    profiler: &'a mut Profiler,
    leaves: &'a mut L,
    clock: C,
}

impl<L: Leaves + ?Sized, C: FnMut() -> u64> Leaves for Profiled<'_, L, C> {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.leaves.start(call)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.leaves.tick(call)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.leaves.halt(call);
    }

    fn observes_nodes(&self) -> bool {
        true
    }

    fn observe(&mut self, agent: usize, words: &[u64], observation: Observation) {
        match observation {
            // A leaf that panicked has left its ancestors open.
            Observation::Begins { .. } => self.profiler.open.clear(),
            Observation::Event(node, event) => self.profiler.note(node, event, &mut self.clock),
            _ => {}
        }
        self.leaves.observe(agent, words, observation);
    }

    fn pick(&mut self, node: usize) -> Option<usize> {
        self.leaves.pick(node)
    }
}
