//! Tells the game when it breaks an assumption that a proof relied on, such as a leaf's contract.

use alloc::vec::Vec;
use core::fmt;

use super::leaves::Observation;
use super::{Agents, Call, Domain, Expr, Fault, Key, Leaves, Program, Status, Tree};

/// Something that a proof took to be ruled out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContractViolation {
    /// The agent.
    pub agent: usize,
    /// The node, by its place among all nodes. It is the root for what happened between ticks.
    pub node: usize,
    /// What it did.
    pub kind: ViolationKind,
}

/// The assumption that was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViolationKind {
    /// It returned this, against its `results` or its conditions.
    Returned(Status),
    /// It wrote this entry, which is not among its `writes`.
    Wrote(Key),
    /// It succeeded in the last tick, and what it `ensures` does not hold.
    Ensures,
    /// It is said to finish, and has run for longer than the monitor's patience.
    Unfinished,
    /// Since the agent's last tick the game has changed this entry, which is not a fact and which the tree writes.
    SetByGame(Key),
    /// The node had this fault, as it may if the game has left an entry unset or given it another type.
    Faulted(Fault),
}

impl fmt::Display for ViolationKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(status) => write!(f, "returned {}, which its contract rules out", status.name()),
            Self::Wrote(_) => f.write_str("wrote an entry that its contract does not list"),
            Self::Ensures => f.write_str("succeeded in the tick before, but what it ensures does not hold"),
            Self::Unfinished => f.write_str("is said to finish, but is still running"),
            Self::SetByGame(_) => f.write_str("found that the game had changed an entry that is not a fact"),
            Self::Faulted(_) => f.write_str("had a fault"),
        }
    }
}

/// Checks leaves against their contracts as the game runs.
#[derive(Clone, Debug)]
pub struct Monitor {
    patience: u32,
    /// The nodes that are said to finish.
    finishing: Vec<usize>,
    /// For each agent and each of those, the ticks that it has run.
    ages: Vec<u32>,
    entries: Option<WatchedEntries>,
}

/// The entries that only the tree and its leaves are to write.
#[derive(Clone, Debug)]
struct WatchedEntries {
    tree: Tree,
    keys: Vec<Key>,
    /// The memory of each agent after its last tick.
    memories: Vec<u64>,
}

impl WatchedEntries {
    fn new(agents: &Agents) -> Self {
        let tree = agents.tree().clone();
        let keys = tree_entries(tree.program());
        let memories = (0..agents.len()).filter_map(|agent| agents.memory(agent)).flatten().copied().collect();
        Self { tree, keys, memories }
    }

    /// Where an agent's memory is kept. One that has not been seen yet is taken to be new.
    fn place_of(&mut self, agent: usize) -> core::ops::Range<usize> {
        let initial = &self.tree.program().initial;
        let end = (agent + 1) * initial.len();
        while self.memories.len() < end {
            self.memories.extend(initial);
        }
        end - initial.len()..end
    }

    fn keep(&mut self, agent: usize, words: &[u64]) {
        let place = self.place_of(agent);
        // The sizes differ after a reload, until the game makes a new monitor.
        if place.len() == words.len() {
            self.memories[place].copy_from_slice(words);
        }
    }

    fn changed<'a>(&'a mut self, agent: usize, words: &'a [u64]) -> impl Iterator<Item = Key> + 'a {
        let place = self.place_of(agent);
        let before = &self.memories[place];
        let cells = &self.tree.program().cells;
        self.keys.iter().copied().filter(move |key| {
            let cell = &cells[key.index()];
            before.len() == words.len()
                && (cell.code.get(before) != cell.code.get(words)
                    || before[cell.data.clone()] != words[cell.data.clone()])
        })
    }
}

/// The declared variables, and the undeclared entries that the tree or a leaf gives their first value.
fn tree_entries(program: &Program) -> Vec<Key> {
    let plan = &program.plan;
    let mut is_own =
        Vec::from_iter(plan.entries.iter().map(|entry| entry.domain != Domain::Any || entry.initial.is_some()));
    for expr in &plan.exprs {
        if let Expr::Create(key, _) | Expr::Put(key, _) | Expr::Overwrite(key, _) = expr {
            is_own[key.index()] = true;
        }
    }
    for (index, node) in plan.nodes.iter().enumerate() {
        let items = program.named(index, 3).filter(|_| node.kind.traits().stores_items);
        for key in node.contract.writes.iter().chain(&items) {
            is_own[key.index()] = true;
        }
    }
    (0..is_own.len()).filter(|&index| is_own[index] && !plan.entries[index].fact).map(Key::new).collect()
}

impl Monitor {
    /// A monitor for these agents. A leaf that `finishes` may run for `patience` ticks before it is reported.
    ///
    /// Make a new one after a reload. It allocates in a tick only for an agent that was added since it was made.
    pub fn new(agents: &Agents, patience: u32) -> Self {
        let nodes = agents.tree().program().plan.nodes.iter().enumerate();
        let finishing: Vec<_> = nodes.filter(|(_, node)| node.contract.finishes).map(|(index, _)| index).collect();
        Self { patience, ages: alloc::vec![0; finishing.len() * agents.len()], finishing, entries: None }
    }

    /// From now on also reports [`ViolationKind::SetByGame`] and [`ViolationKind::Faulted`].
    ///
    /// It keeps a copy of each agent's memory. Call it again after the game resets or restores agents, as that changes
    /// their entries too.
    pub fn watch_entries(&mut self, agents: &Agents) {
        self.entries = Some(WatchedEntries::new(agents));
    }

    /// `leaves`, with each violation passed to `alarm`. Pass the result to a tick.
    pub fn watch<'a, L: Leaves + ?Sized>(
        &'a mut self,
        leaves: &'a mut L,
        alarm: impl FnMut(ContractViolation) + 'a,
    ) -> impl Leaves + 'a {
        Watched { monitor: self, leaves, alarm }
    }
}

struct Watched<'a, L: ?Sized, A> {
    monitor: &'a mut Monitor,
    leaves: &'a mut L,
    alarm: A,
}

impl<L: Leaves + ?Sized, A: FnMut(ContractViolation)> Watched<'_, L, A> {
    fn call(&mut self, call: &mut Call<'_>, resumed: bool) -> Status {
        let allowed = call.allowed();
        let status = if resumed { self.leaves.tick(call) } else { self.leaves.start(call) };
        let mut overdue = false;
        if let Ok(place) = self.monitor.finishing.binary_search(&call.node) {
            let Monitor { patience, finishing, ages, .. } = &mut *self.monitor;
            ages.resize(ages.len().max((call.agent + 1) * finishing.len()), 0);
            let age = &mut ages[call.agent * finishing.len() + place];
            *age = if resumed { age.saturating_add(1) } else { 0 };
            overdue = status == Status::Running && *age == *patience;
        }
        if allowed & status.bit() == 0 {
            self.report(call, ViolationKind::Returned(status));
        }
        self.report_stray_write(call);
        if overdue {
            self.report(call, ViolationKind::Unfinished);
        }
        status
    }

    fn report(&mut self, call: &Call<'_>, kind: ViolationKind) {
        (self.alarm)(ContractViolation { agent: call.agent, node: call.node, kind });
    }

    fn report_stray_write(&mut self, call: &Call<'_>) {
        if let Some(key) = call.stray {
            self.report(call, ViolationKind::Wrote(key));
        }
    }
}

impl<L: Leaves + ?Sized, A: FnMut(ContractViolation)> Leaves for Watched<'_, L, A> {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.call(call, false)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.call(call, true)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.leaves.halt(call);
        self.report_stray_write(call);
    }

    fn observes_nodes(&self) -> bool {
        self.leaves.observes_nodes()
    }

    fn observe(&mut self, agent: usize, words: &[u64], observation: Observation) {
        let mut report = |node, kind| (self.alarm)(ContractViolation { agent, node, kind });
        match (observation, &mut self.monitor.entries) {
            (Observation::BrokenPromise(node), _) => report(node, ViolationKind::Ensures),
            (Observation::Fault(node, fault), Some(_)) => report(node, ViolationKind::Faulted(fault)),
            (Observation::Begins { .. } | Observation::Reloads, Some(entries)) => {
                for key in entries.changed(agent, words) {
                    report(0, ViolationKind::SetByGame(key));
                }
            }
            (Observation::Ends, Some(entries)) => entries.keep(agent, words),
            _ => {}
        }
        self.leaves.observe(agent, words, observation);
    }

    fn pick(&mut self, node: usize) -> Option<usize> {
        self.leaves.pick(node)
    }
}
