//! Leaves that call no code. They pass commands out to the game, and take its reports in.

use alloc::vec::Vec;

use super::{Call, Contract, Leaves, Status};

/// Something that a [`CommandAgents`](super::CommandAgents) tells the game to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// Who.
    pub agent: usize,
    /// What, as [`CommandAgents::action`](super::CommandAgents::action) numbers it.
    pub action: usize,
    /// The leaf's place among all nodes. After a reload, that of a halt is a place in the old tree.
    pub node: usize,
    /// Whether to begin or to end.
    pub kind: CommandKind,
}

/// What a [`Command`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    /// Begin the action, and report with [`CommandAgents::finish`](super::CommandAgents::finish) when it ends.
    Start,
    /// Stop the action. No report is needed.
    Halt,
    /// Do the action now. Its contract says that it succeeds at once, so no report is needed.
    Do,
}

/// All that the relay keeps of a troupe.
#[derive(Clone, Debug, Default)]
pub(super) struct Relay {
    /// For each agent and node: how a running leaf is to end, or what one that never runs is to answer.
    pub(super) reports: Vec<u8>,
    pub(super) roles: Vec<Role>,
    pub(super) commands: Vec<Command>,
    /// The agent of the last command, and the place for its next halt.
    turn: Option<(usize, usize)>,
}

/// What is known ahead of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    pub(super) action: usize,
    pub(super) can_run: bool,
    /// Whether its contract can settle its result.
    is_bound: bool,
    /// Whether it only tests, so that the game has nothing to do for it.
    is_silent: bool,
}

impl Role {
    pub(super) fn of(contract: &Contract, action: usize) -> Self {
        let conditions = [contract.succeeds_if, contract.fails_if, contract.succeeds_only_if];
        let is_bound = contract.results.is_power_of_two() || conditions.iter().any(Option::is_some);
        let has_effect = contract.on_success.or(contract.ensures).is_some() || !contract.writes.is_empty();
        let is_silent = contract.results & Status::Failure.bit() != 0 && !has_effect;
        Self { action, can_run: contract.results & Status::Running.bit() != 0, is_bound, is_silent }
    }
}

impl Relay {
    pub(super) fn clear(&mut self) {
        self.commands.clear();
        self.turn = None;
    }

    #[inline(always)]
    fn report(&mut self, call: &Call<'_>) -> &mut u8 {
        &mut self.reports[call.agent * self.roles.len() + call.node]
    }

    /// A reactive node starts its new child before it halts the old one, but a game wants the halt first.
    #[inline]
    fn send(&mut self, call: &Call<'_>, kind: CommandKind) {
        let command = Command { agent: call.agent, action: self.roles[call.node].action, node: call.node, kind };
        let place = self.turn.filter(|turn| turn.0 == call.agent).map_or(self.commands.len(), |turn| turn.1);
        let goes_first = kind == CommandKind::Halt && self.commands[place..].iter().all(|each| each.node != call.node);
        if goes_first {
            self.commands.insert(place, command)
        } else {
            self.commands.push(command)
        }
        self.turn = Some((call.agent, place + usize::from(goes_first)));
    }
}

impl Leaves for Relay {
    #[inline]
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        let role = self.roles[call.node];
        let status = role.is_bound.then(|| call.contract_status()).flatten().unwrap_or_else(|| match role.can_run {
            true => Status::Running,
            false => Status::of_ending((*self.report(call)).into()).unwrap_or(Status::Failure),
        });
        match status {
            Status::Running => self.send(call, CommandKind::Start),
            Status::Success if !role.can_run && !role.is_silent => self.send(call, CommandKind::Do),
            _ => {}
        }
        status
    }

    #[inline]
    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        let reported = Status::of_ending(core::mem::take(self.report(call)).into());
        let dictated = self.roles[call.node]
            .is_bound
            .then(|| call.contract_status())
            .flatten()
            .filter(|status| status.is_finished());
        if dictated.is_some() && reported.is_none() {
            self.send(call, CommandKind::Halt);
        }
        dictated.or(reported).unwrap_or(Status::Running)
    }

    #[inline]
    fn halt(&mut self, call: &mut Call<'_>) {
        if core::mem::take(self.report(call)) == 0 {
            self.send(call, CommandKind::Halt);
        }
    }
}
