//! Agents that need no callbacks: facts go in, and commands come out.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::relay::{Relay, Role};
use super::{
    Agents, Command, ContractViolation, Fault, Kind, Leaves, Monitor, Recorder, Status, TickError, Tree, Value,
};
use crate::LoadError;
use crate::baked::file::{Kind as Contents, Reader, Writer, require};

/// [`Agents`] for a game that would rather read a list of commands than implement [`Leaves`].
///
/// An action runs from its `Start` command until the game [finishes](Self::finish) it or gets a `Halt`. A condition
/// answers from its contract, or else as the game last [said](Self::answer). The numbers of actions and keys outlast a
/// reload. A tick allocates only if it has more commands or alarms than any before it.
///
/// ```
/// use foreknow_runtime::tree::{CommandKind, Tree, CommandAgents};
///
/// # let bytes = include_bytes!("../../tests/runtime/fixtures/guard.v1.fkb");
/// let mut guards = CommandAgents::new(&Tree::from_bytes(bytes)?, 1, 7);
/// guards.set(0, guards.key("health").unwrap(), 100)?;
/// guards.tick_all()?;
/// let first = guards.commands()[0];
/// assert_eq!((first.kind, &*guards.actions()[first.action]), (CommandKind::Start, "WalkToWaypoint"));
/// assert!(guards.finish(0, first.action, None, true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct CommandAgents {
    agents: Agents,
    relay: Relay,
    /// Every name that any of its trees has had.
    actions: Vec<String>,
    keys: Vec<String>,
    /// What each of those is in the present tree.
    leaves: Vec<Vec<usize>>,
    entries: Vec<Option<super::Key>>,
    monitor: Option<(Monitor, u32)>,
    recorder: Option<(Recorder, usize)>,
    alarms: Vec<ContractViolation>,
}

fn number(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}

/// What to do to the agents, with any leaves.
#[derive(Clone, Copy)]
enum Deed {
    /// From the first agent up to the second.
    Tick(usize, usize),
    Halt(usize),
}

impl Deed {
    fn on<L: Leaves + ?Sized>(self, agents: &mut Agents, leaves: &mut L) -> Result<(), TickError> {
        match self {
            Self::Tick(first, end) => {
                let mut outcome = Ok(());
                (first..end).for_each(|agent| outcome = outcome.and(agents.tick(agent, leaves).map(drop)));
                outcome
            }
            Self::Halt(agent) => agents.halt(agent, leaves),
        }
    }
}

impl CommandAgents {
    /// `count` idle agents. The seed and an agent's number decide its random choices.
    pub fn new(tree: &Tree, count: usize, seed: u64) -> Self {
        let (relay, actions, keys, leaves, entries, alarms) = Default::default();
        let agents = Agents::new(tree, count, seed);
        let mut troupe = Self { agents, relay, actions, keys, leaves, entries, monitor: None, recorder: None, alarms };
        troupe.learn_tree();
        troupe
    }

    fn learn_tree(&mut self) {
        let tree = self.agents.tree().clone();
        tree.actions().for_each(|name| _ = number(&mut self.actions, name));
        tree.keys().for_each(|(_, name)| _ = number(&mut self.keys, name));
        self.entries = self.keys.iter().map(|name| tree.key(name)).collect();
        (self.leaves, self.relay.roles) = (vec![Vec::new(); self.actions.len()], Vec::new());
        for (node, plan) in tree.program().plan.nodes.iter().enumerate() {
            let action = (plan.kind == Kind::Leaf).then(|| number(&mut self.actions, &plan.id));
            action.into_iter().for_each(|action| self.leaves[action].push(node));
            self.relay.roles.push(Role::of(&plan.contract, action.unwrap_or(0)));
        }
        self.relay.reports = vec![0; self.agents.len() * tree.node_count()];
        self.monitor.iter_mut().for_each(|(monitor, patience)| *monitor = Monitor::new(&self.agents, *patience));
        self.recorder.iter_mut().for_each(|(recorder, bytes)| *recorder = Recorder::new(&self.agents, *bytes));
    }

    /// The agents, to ask which nodes run and what their ports hold.
    pub fn agents(&self) -> &Agents {
        &self.agents
    }

    /// The IDs of the leaves. An action's number is its place here.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The number of the action with this ID.
    pub fn action(&self, id: &str) -> Option<usize> {
        self.actions.iter().position(|known| known == id)
    }

    /// The names of the blackboard's entries. A key's number is its place here.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The number of the entry with this name.
    pub fn key(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|known| known == name)
    }

    /// Adds an idle agent, and returns its number.
    pub fn add(&mut self) -> usize {
        self.relay.reports.extend(self.relay.roles.iter().map(|_| 0));
        self.agents.add()
    }

    /// Makes an agent as new, for reuse, without any command.
    ///
    /// # Errors
    /// If there is no such agent.
    pub fn reset(&mut self, agent: usize) -> Result<(), Fault> {
        let nodes = self.relay.roles.len();
        self.agents.reset(agent).map(|()| self.relay.reports[agent * nodes..][..nodes].fill(0))
    }

    /// Writes an entry of an agent's blackboard. One that a reload took away takes any value.
    ///
    /// # Errors
    /// As [`Agents::set`].
    #[inline]
    pub fn set<'v>(&mut self, agent: usize, key: usize, value: impl Into<Value<'v>>) -> Result<(), Fault> {
        self.entries.get(key).ok_or(Fault::NotFound)?.map_or(Ok(()), |key| self.agents.set(agent, key, value))
    }

    /// Reads an entry of an agent's blackboard.
    pub fn get(&self, agent: usize, key: usize) -> Value<'_> {
        self.entries.get(key).copied().flatten().map_or(Value::Unset, |key| self.agents.get(agent, key))
    }

    /// Reports that an action has ended. Its leaf returns that in the next tick. Says whether the action was running.
    ///
    /// `node` tells leaves of one ID apart, which is needed only if they run side by side.
    #[inline]
    pub fn finish(&mut self, agent: usize, action: usize, node: Option<usize>, succeeded: bool) -> bool {
        let mut leaves = self.leaves.get(action).into_iter().flatten().copied();
        let leaf = leaves.find(|&leaf| node.is_none_or(|node| node == leaf) && self.agents.is_running(agent, leaf));
        let report = leaf.and_then(|leaf| self.relay.reports.get_mut(agent * self.relay.roles.len() + leaf));
        report.map(|report| *report = Status::of(succeeded).ending() as u8).is_some()
    }

    /// Says what a condition without a contract answers from now on. At first it is false.
    ///
    /// # Errors
    /// If there is no such agent, or no leaf of that ID that never runs.
    pub fn answer(&mut self, agent: usize, action: usize, holds: bool) -> Result<(), Fault> {
        let Relay { reports, roles, .. } = &mut self.relay;
        let leaves = self.leaves.get(action).filter(|_| agent < self.agents.len()).into_iter().flatten();
        let answered = leaves
            .filter(|&&leaf| !roles[leaf].can_run)
            .map(|leaf| reports[agent * roles.len() + leaf] = Status::of(holds).ending() as u8);
        if answered.count() > 0 { Ok(()) } else { Err(Fault::NotFound) }
    }

    fn perform(&mut self, deed: Deed) -> Result<(), TickError> {
        let Self { agents, relay, monitor, recorder, alarms, .. } = self;
        relay.clear();
        alarms.clear();
        // Only the plain case is compiled for its own leaves, which keeps the library small.
        let mut slowly = |leaves: &mut dyn Leaves, recorder: &mut Option<(Recorder, usize)>| match recorder {
            Some((recorder, _)) => deed.on::<dyn Leaves>(agents, &mut recorder.record(leaves)),
            None => deed.on(agents, leaves),
        };
        match monitor {
            Some((monitor, _)) => slowly(&mut monitor.watch(relay, |breach| alarms.push(breach)), recorder),
            None if recorder.is_some() => slowly(relay, recorder),
            None => deed.on(agents, relay),
        }
    }

    /// Ticks every agent in order.
    ///
    /// # Errors
    /// The first fault. All agents were still ticked, and their commands are there.
    pub fn tick_all(&mut self) -> Result<(), TickError> {
        self.perform(Deed::Tick(0, self.agents.len()))
    }

    /// Ticks one agent.
    ///
    /// # Errors
    /// As [`tick_all`](Self::tick_all).
    pub fn tick(&mut self, agent: usize) -> Result<(), TickError> {
        let agent = agent.min(self.agents.len());
        self.perform(Deed::Tick(agent, agent + 1))
    }

    /// Halts whatever an agent is doing.
    ///
    /// # Errors
    /// As [`Agents::halt`].
    pub fn halt(&mut self, agent: usize) -> Result<(), TickError> {
        self.perform(Deed::Halt(agent))
    }

    /// The commands of the last tick, halt or reload. An agent's halts of older actions come before its starts.
    pub fn commands(&self) -> &[Command] {
        &self.relay.commands
    }

    /// Moves every agent to an edited tree, as [`Agents::reload`] does. A recording starts afresh.
    pub fn reload(&mut self, tree: &Tree) {
        let heirs = super::reload::heirs(self.agents.tree().program(), tree.program());
        self.relay.clear();
        self.agents.reload(tree, &mut self.relay);
        let (reports, roles) = (core::mem::take(&mut self.relay.reports), core::mem::take(&mut self.relay.roles));
        self.learn_tree();
        for (old, new) in reports.chunks_exact(heirs.len()).zip(self.relay.reports.chunks_exact_mut(tree.node_count()))
        {
            let kept = heirs.iter().enumerate().filter_map(|(node, heir)| Some((node, (*heir)?)));
            kept.filter(|&(node, heir)| roles[node].can_run == self.relay.roles[heir].can_run)
                .for_each(|(node, heir)| new[heir] = old[node]);
        }
    }

    /// From now on, raises an alarm when the game breaks a contract. See [`Monitor::new`] for `patience`.
    pub fn watch(&mut self, patience: u32) {
        self.monitor = Some((Monitor::new(&self.agents, patience), patience));
    }

    /// The broken contracts of the last tick.
    pub fn alarms(&self) -> &[ContractViolation] {
        &self.alarms
    }

    /// From now on, keeps the latest ticks in `bytes` of memory. 0 stops it.
    pub fn record(&mut self, bytes: usize) {
        self.recorder = (bytes > 0).then(|| (Recorder::new(&self.agents, bytes), bytes));
    }

    /// The latest ticks as a file for `foreknow why`, if they are being kept.
    pub fn recording(&self) -> Option<Vec<u8>> {
        self.recorder.as_ref().map(|recorder| recorder.0.to_bytes())
    }

    /// The agents' memories and the game's reports, as bytes that are the same on every platform.
    pub fn snapshot(&self) -> Vec<u8> {
        let mut writer = Writer::new(Contents::TroupeSnapshot);
        let reports = || self.relay.reports.iter().zip(0..).filter(|report| *report.0 != 0);
        writer.count(reports().count());
        reports().for_each(|(&report, place): (_, u64)| writer.long(place << 2 | u64::from(report)));
        self.agents.write(&mut writer);
        writer.finish()
    }

    /// Goes back to a [`snapshot`](Self::snapshot), without any command.
    ///
    /// # Errors
    /// If the bytes are not a whole snapshot of a troupe of this very tree. Nothing is changed then.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), LoadError> {
        let mut reader = Reader::open(snapshot, Contents::TroupeSnapshot)?;
        let (given, mut agents) = (reader.list(Reader::long)?, Agents::new(self.agents.tree(), 0, 0));
        agents.read(reader)?;
        let mut reports = vec![0; agents.len() * self.relay.roles.len()];
        for report in given {
            require(report >> 2 < reports.len() as u64 && matches!(report & 3, 1 | 2))?;
            reports[(report >> 2) as usize] = (report & 3) as u8;
        }
        (self.agents, self.relay.reports) = (agents, reports);
        self.relay.clear();
        Ok(())
    }
}
