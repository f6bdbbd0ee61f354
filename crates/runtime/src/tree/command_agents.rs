//! Agents that need no callbacks: facts go in, and commands come out.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::time::Duration;

use super::commands::{CommandLeaves, LeafInfo};
use super::{
    Agents, Blackboard, Command, ContractViolation, Fault, Key, Kind, Leaves, Monitor, Profiler, Recorder, Status,
    TickError, Tree, Value,
};
use crate::baked::file::{Kind as Contents, Reader, Writer, require};
use crate::{LoadError, LoadReport, ValueError};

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
    leaves: CommandLeaves,
    /// Every name that any of its trees has had.
    actions: Vec<String>,
    keys: Vec<String>,
    /// What each of those is in the present tree.
    action_nodes: Vec<Vec<usize>>,
    entries: Vec<Option<Key>>,
    /// Each with what it was made from, to make it again after a reload.
    monitor: Option<(Monitor, u32)>,
    recorder: Option<(Recorder, usize)>,
    profiler: Option<(Profiler, Clock)>,
    /// The agents to record, unless that is all.
    recorded_agents: Option<Vec<usize>>,
    alarms: Vec<ContractViolation>,
}

type Clock = fn() -> u64;

/// The place of `name`, which is added if it is new.
fn number(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}

/// What to do to the agents, with any leaves.
#[derive(Clone, Copy)]
enum Request {
    Tick { first: usize, end: usize },
    Halt(usize),
}

impl Request {
    fn on<L: Leaves + ?Sized>(self, agents: &mut Agents, leaves: &mut L) -> Result<(), TickError> {
        match self {
            Self::Tick { first, end } => {
                let mut outcome = Ok(());
                for agent in first..end {
                    // The first fault is kept, and the other agents are still ticked.
                    outcome = outcome.and(agents.tick(agent, leaves).map(drop));
                }
                outcome
            }
            Self::Halt(agent) => agents.halt(agent, leaves),
        }
    }
}

impl CommandAgents {
    /// `count` idle agents. The seed and an agent's number decide its random choices.
    pub fn new(tree: &Tree, count: usize, seed: u64) -> Self {
        let mut new = Self {
            agents: Agents::new(tree, count, seed),
            leaves: CommandLeaves::default(),
            actions: Vec::new(),
            keys: Vec::new(),
            action_nodes: Vec::new(),
            entries: Vec::new(),
            monitor: None,
            recorder: None,
            profiler: None,
            recorded_agents: None,
            alarms: Vec::new(),
        };
        new.index_tree();
        new
    }

    /// Numbers the names that are new in the present tree, and finds what each number is in it.
    fn index_tree(&mut self) {
        let tree = self.agents.tree().clone();
        for name in tree.actions() {
            number(&mut self.actions, name);
        }
        for (_, name) in tree.keys() {
            number(&mut self.keys, name);
        }
        self.entries = self.keys.iter().map(|name| tree.key(name)).collect();
        self.action_nodes = vec![Vec::new(); self.actions.len()];
        self.leaves.leaf_info.clear();
        for (node, plan) in tree.program().plan.nodes.iter().enumerate() {
            let mut action = 0;
            if plan.kind == Kind::Leaf {
                action = number(&mut self.actions, &plan.id);
                self.action_nodes[action].push(node);
            }
            self.leaves.leaf_info.push(LeafInfo::of(&plan.contract, action));
        }
        self.leaves.reports = vec![0; self.agents.len() * tree.node_count()];
        if let Some((monitor, patience)) = &mut self.monitor {
            *monitor = Monitor::new(&self.agents, *patience);
        }
        if let Some((profiler, _)) = &mut self.profiler {
            *profiler = Profiler::new(&tree);
        }
        if let Some((_, bytes)) = self.recorder {
            self.start_recording(bytes);
        }
    }

    fn start_recording(&mut self, bytes: usize) {
        // The old one's space is given back first.
        self.recorder = None;
        let recorder = match &self.recorded_agents {
            _ if bytes == 0 => return,
            Some(chosen) => Recorder::of_agents(&self.agents, chosen.iter().copied(), bytes),
            None => Recorder::new(&self.agents, bytes),
        };
        self.recorder = Some((recorder, bytes));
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
        self.leaves.reports.extend(self.leaves.leaf_info.iter().map(|_| 0));
        self.agents.add()
    }

    /// Makes an agent as new, for reuse, without any command.
    ///
    /// # Errors
    /// If there is no such agent.
    pub fn reset(&mut self, agent: usize) -> Result<(), Fault> {
        let nodes = self.leaves.leaf_info.len();
        self.agents.reset(agent)?;
        self.leaves.reports[agent * nodes..][..nodes].fill(0);
        Ok(())
    }

    /// Writes an entry of an agent's blackboard. One that a reload took away takes any value.
    ///
    /// # Errors
    /// As [`Agents::set`].
    #[inline]
    pub fn set<'v>(&mut self, agent: usize, key: usize, value: impl Into<Value<'v>>) -> Result<(), Fault> {
        self.entries.get(key).ok_or(Fault::NotFound)?.map_or(Ok(()), |key| self.agents.set(agent, key, value))
    }

    /// As [`Agents::try_set`].
    #[inline]
    pub fn try_set<'v>(&mut self, agent: usize, key: usize, value: impl Into<Value<'v>>) -> Result<(), ValueError> {
        self.entry(key)?.map_or(Ok(()), |key| self.agents.try_set(agent, key, value))
    }

    /// As [`Agents::set_clamped`].
    pub fn set_clamped<'v>(&mut self, agent: usize, key: usize, value: impl Into<Value<'v>>) -> Result<(), ValueError> {
        self.entry(key)?.map_or(Ok(()), |key| self.agents.set_clamped(agent, key, value))
    }

    #[inline]
    fn entry(&self, key: usize) -> Result<Option<Key>, ValueError> {
        self.entries.get(key).copied().ok_or_else(|| ValueError::not_found("there is no such entry"))
    }

    /// As [`Agents::blackboard`].
    #[inline]
    pub fn blackboard(&mut self, agent: usize) -> Result<Blackboard<'_>, Fault> {
        self.agents.blackboard(agent)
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
        let mut nodes = self.action_nodes.get(action).into_iter().flatten().copied();
        let leaf = nodes.find(|&leaf| node.is_none_or(|node| node == leaf) && self.agents.is_running(agent, leaf));
        let Some(leaf) = leaf else { return false };
        self.leaves.reports[agent * self.leaves.leaf_info.len() + leaf] = Status::of(succeeded).ending() as u8;
        true
    }

    /// Says what a condition without a contract answers from now on. At first it is false.
    ///
    /// # Errors
    /// If there is no such agent, or no leaf of that ID that never runs.
    pub fn answer(&mut self, agent: usize, action: usize, holds: bool) -> Result<(), Fault> {
        let CommandLeaves { reports, leaf_info, .. } = &mut self.leaves;
        let nodes = self.action_nodes.get(action).filter(|_| agent < self.agents.len()).ok_or(Fault::NotFound)?;
        let mut outcome = Err(Fault::NotFound);
        for &node in nodes.iter().filter(|&&node| !leaf_info[node].can_run) {
            reports[agent * leaf_info.len() + node] = Status::of(holds).ending() as u8;
            outcome = Ok(());
        }
        outcome
    }

    fn perform(&mut self, request: Request) -> Result<(), TickError> {
        let Self { agents, leaves, monitor, recorder, profiler, alarms, .. } = self;
        leaves.clear();
        alarms.clear();
        if monitor.is_none() && recorder.is_none() && profiler.is_none() {
            return request.on(agents, leaves);
        }
        // Only the plain case is compiled for its own leaves, which keeps the library small.
        let mut watched;
        let leaves: &mut dyn Leaves = match monitor {
            Some((monitor, _)) => {
                watched = monitor.watch::<dyn Leaves>(leaves, |violation| alarms.push(violation));
                &mut watched
            }
            None => leaves,
        };
        let mut recorded;
        let leaves: &mut dyn Leaves = match recorder {
            Some((recorder, _)) => {
                recorded = recorder.record(leaves);
                &mut recorded
            }
            None => leaves,
        };
        match profiler {
            Some((profiler, clock)) => request.on::<dyn Leaves>(agents, &mut profiler.profile(leaves, *clock)),
            None => request.on(agents, leaves),
        }
    }

    /// Says how long an agent's next tick is, as [`Agents::set_dt`] does.
    ///
    /// # Errors
    /// If there is no such agent.
    pub fn set_dt(&mut self, agent: usize, dt: Duration) -> Result<(), Fault> {
        self.agents.set_dt(agent, dt)
    }

    /// The same for every agent.
    pub fn set_dt_all(&mut self, dt: Duration) {
        self.agents.set_dt_all(dt);
    }

    /// Ticks every agent in order.
    ///
    /// # Errors
    /// The first fault. All agents were still ticked, and their commands are there.
    pub fn tick_all(&mut self) -> Result<(), TickError> {
        self.perform(Request::Tick { first: 0, end: self.agents.len() })
    }

    /// Ticks one agent.
    ///
    /// # Errors
    /// As [`tick_all`](Self::tick_all).
    pub fn tick(&mut self, agent: usize) -> Result<(), TickError> {
        let agent = agent.min(self.agents.len());
        self.perform(Request::Tick { first: agent, end: agent + 1 })
    }

    /// Halts whatever an agent is doing.
    ///
    /// # Errors
    /// As [`Agents::halt`].
    pub fn halt(&mut self, agent: usize) -> Result<(), TickError> {
        self.perform(Request::Halt(agent))
    }

    /// The commands of the last tick, halt or reload. An agent's halts of older actions come before its starts.
    pub fn commands(&self) -> &[Command] {
        &self.leaves.commands
    }

    /// Moves every agent to an edited tree, as [`Agents::reload`] does. A recording starts afresh.
    pub fn reload(&mut self, tree: &Tree) {
        let counterparts = super::reload::counterparts(self.agents.tree().program(), tree.program());
        self.leaves.clear();
        self.agents.reload(tree, &mut self.leaves);
        let reports = core::mem::take(&mut self.leaves.reports);
        let leaf_info = core::mem::take(&mut self.leaves.leaf_info);
        self.index_tree();
        for (old, new) in
            reports.chunks_exact(counterparts.len()).zip(self.leaves.reports.chunks_exact_mut(tree.node_count()))
        {
            for (node, &counterpart) in counterparts.iter().enumerate() {
                // A report means another thing once a leaf has turned from an action into a condition, or back.
                if let Some(counterpart) = counterpart
                    && leaf_info[node].can_run == self.leaves.leaf_info[counterpart].can_run
                {
                    new[counterpart] = old[node];
                }
            }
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
        self.recorded_agents = None;
        self.start_recording(bytes);
    }

    /// The same for the `chosen` agents alone.
    pub fn record_agents(&mut self, chosen: &[usize], bytes: usize) {
        self.recorded_agents = Some(chosen.into());
        self.start_recording(bytes);
    }

    /// The latest ticks as a file for `foreknow why`, if they are being kept.
    pub fn recording(&self) -> Option<Vec<u8>> {
        self.recorder.as_ref().map(|(recorder, _)| recorder.to_bytes())
    }

    /// Counts each node's calls and time by `clock`, from zero. `None` stops it. A reload or a load starts it afresh.
    pub fn profile(&mut self, clock: Option<fn() -> u64>) {
        self.profiler = clock.map(|clock| (Profiler::new(self.agents.tree()), clock));
    }

    /// What has been counted since [`profile`](Self::profile).
    pub fn profiler(&self) -> Option<&Profiler> {
        self.profiler.as_ref().map(|(profiler, _)| profiler)
    }

    /// The agents and the game's reports as a saved game. See [`Agents::save`].
    pub fn save(&self) -> Vec<u8> {
        let nodes = self.leaves.leaf_info.len();
        let reports = self.leaves.reports.iter().enumerate().filter(|&(_, &report)| report != 0);
        let results = reports.map(|(place, &report)| [(place / nodes) as u32, (place % nodes) as u32, report.into()]);
        self.agents.save_with(&results.collect())
    }

    /// Replaces the agents with those of a save, as [`Agents::load`] does. There are no commands, and a recording starts
    /// afresh.
    ///
    /// # Errors
    /// If the bytes are not a whole save of a tree's agents. Nothing is changed then.
    pub fn load(&mut self, save: &[u8], renames: &[(&str, &str)]) -> Result<LoadReport, LoadError> {
        let (saved, results) = self.agents.read_save(save, renames)?;
        let nodes = saved.tree().node_count();
        let mut loaded = Self::new(saved.tree(), saved.len(), 0);
        loaded.agents = saved.clone();
        for [agent, node, report] in results {
            require((agent as usize) < saved.len() && (node as usize) < nodes && matches!(report, 1 | 2))?;
            loaded.leaves.reports[agent as usize * nodes + node as usize] = report as u8;
        }
        loaded.reload(self.agents.tree());
        self.agents = loaded.agents;
        self.index_tree();
        self.leaves.reports = loaded.leaves.reports;
        self.leaves.clear();
        Ok(self.agents.report_since(&saved))
    }

    /// The agents' memories and the game's reports, as bytes that are the same on every platform.
    pub fn snapshot(&self) -> Vec<u8> {
        let mut writer = Writer::new(Contents::TroupeSnapshot);
        // Few leaves have a report, so only those are written, each with its place.
        let reports = (0_u64..).zip(&self.leaves.reports).filter(|&(_, &report)| report != 0);
        writer.count(reports.clone().count());
        for (place, &report) in reports {
            writer.long(place << 2 | u64::from(report));
        }
        self.agents.write(&mut writer);
        writer.finish()
    }

    /// Goes back to a [`snapshot`](Self::snapshot), without any command.
    ///
    /// # Errors
    /// If the bytes are not a whole snapshot of `CommandAgents` of this very tree. Nothing is changed then.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), LoadError> {
        let mut reader = Reader::open(snapshot, Contents::TroupeSnapshot)?;
        let given = reader.list(Reader::long)?;
        let mut agents = Agents::new(self.agents.tree(), 0, 0);
        agents.read(reader)?;
        let mut reports = vec![0; agents.len() * self.leaves.leaf_info.len()];
        for report in given {
            require(report >> 2 < reports.len() as u64 && matches!(report & 3, 1 | 2))?;
            reports[(report >> 2) as usize] = (report & 3) as u8;
        }
        self.agents = agents;
        self.leaves.reports = reports;
        self.leaves.clear();
        Ok(())
    }
}
