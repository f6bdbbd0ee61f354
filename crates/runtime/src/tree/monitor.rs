//! Tells the game when a leaf breaks the contract that a proof relied on.

use alloc::vec::Vec;
use core::fmt;

use super::leaves::Observation;
use super::{Agents, Call, Key, Leaves, Status};

/// A leaf that did what its contract rules out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breach {
    /// The agent.
    pub agent: usize,
    /// The leaf, by its place among all nodes.
    pub node: usize,
    /// What it did.
    pub kind: BreachKind,
}

/// The part of a contract that was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BreachKind {
    /// It returned this, against its `results` or its conditions.
    Returned(Status),
    /// It wrote this entry, which is not among its `writes`.
    Wrote(Key),
    /// It succeeded in the last tick, and what it `ensures` does not hold.
    Ensures,
    /// It is said to finish, and has run for longer than the monitor's patience.
    Unfinished,
}

impl fmt::Display for BreachKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(status) => write!(f, "returned {}, which its contract rules out", status.name()),
            Self::Wrote(_) => f.write_str("wrote an entry that its contract does not list"),
            Self::Ensures => f.write_str("succeeded in the tick before, but what it ensures does not hold"),
            Self::Unfinished => f.write_str("is said to finish, but is still running"),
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
}

impl Monitor {
    /// A monitor for these agents. A leaf that `finishes` may run for `patience` ticks before it is reported.
    ///
    /// Make a new one after a reload. It allocates in a tick only for an agent that was added since it was made.
    pub fn new(agents: &Agents, patience: u32) -> Self {
        let nodes = agents.tree().program().plan.nodes.iter().enumerate();
        let finishing: Vec<_> = nodes.filter(|(_, node)| node.contract.finishes).map(|(index, _)| index).collect();
        Self { patience, ages: alloc::vec![0; finishing.len() * agents.len()], finishing }
    }

    /// `leaves`, with each breach told to `alarm`. Pass the result to a tick.
    pub fn watch<'a, L: Leaves + ?Sized>(
        &'a mut self,
        leaves: &'a mut L,
        alarm: impl FnMut(Breach) + 'a,
    ) -> impl Leaves + 'a {
        Watched { monitor: self, leaves, alarm }
    }
}

struct Watched<'a, L: ?Sized, A> {
    monitor: &'a mut Monitor,
    leaves: &'a mut L,
    alarm: A,
}

impl<L: Leaves + ?Sized, A: FnMut(Breach)> Watched<'_, L, A> {
    fn call(&mut self, call: &mut Call<'_>, resumed: bool) -> Status {
        let allowed = call.allowed();
        let status = if resumed { self.leaves.tick(call) } else { self.leaves.start(call) };
        let mut overdue = false;
        if let Ok(place) = self.monitor.finishing.binary_search(&call.node) {
            let Monitor { patience, finishing, ages } = &mut *self.monitor;
            ages.resize(ages.len().max((call.agent + 1) * finishing.len()), 0);
            let age = &mut ages[call.agent * finishing.len() + place];
            *age = if resumed { age.saturating_add(1) } else { 0 };
            overdue = status == Status::Running && *age == *patience;
        }
        let returned = (allowed & status.bit() == 0).then_some(BreachKind::Returned(status));
        for kind in [returned, call.stray.map(BreachKind::Wrote), overdue.then_some(BreachKind::Unfinished)] {
            self.report(call, kind);
        }
        status
    }

    fn report(&mut self, call: &Call<'_>, kind: Option<BreachKind>) {
        kind.into_iter().for_each(|kind| (self.alarm)(Breach { agent: call.agent, node: call.node, kind }));
    }
}

impl<L: Leaves + ?Sized, A: FnMut(Breach)> Leaves for Watched<'_, L, A> {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.call(call, false)
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.call(call, true)
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.leaves.halt(call);
        self.report(call, call.stray.map(BreachKind::Wrote));
    }

    fn observe(&mut self, agent: usize, words: &[u64], observation: Observation) {
        if let Observation::BrokenPromise(node) = observation {
            (self.alarm)(Breach { agent, node, kind: BreachKind::Ensures });
        }
        self.leaves.observe(agent, words, observation);
    }

    fn pick(&mut self, node: usize) -> Option<usize> {
        self.leaves.pick(node)
    }
}
