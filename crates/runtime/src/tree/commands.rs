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

/// The leaves of a [`CommandAgents`](super::CommandAgents).
#[derive(Clone, Debug, Default)]
pub(super) struct CommandLeaves {
    /// For each agent and node: how a running leaf is to end, or what one that never runs is to answer.
    pub(super) reports: Vec<u8>,
    pub(super) leaf_info: Vec<LeafInfo>,
    pub(super) commands: Vec<Command>,
    next_halt: Option<NextHalt>,
}

/// Where in `commands` the next halt goes, if it is for the agent of the last command.
#[derive(Clone, Copy, Debug)]
struct NextHalt {
    agent: usize,
    place: usize,
}

/// What is known ahead of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct LeafInfo {
    pub(super) action: usize,
    pub(super) can_run: bool,
    /// Whether its contract can settle its result.
    may_be_settled: bool,
    /// Whether it only tests, so that the game has nothing to do for it.
    only_tests: bool,
}

impl LeafInfo {
    pub(super) fn of(contract: &Contract, action: usize) -> Self {
        let conditions = [contract.succeeds_if, contract.fails_if, contract.succeeds_only_if];
        let may_be_settled = contract.results.is_power_of_two() || conditions.iter().any(Option::is_some);
        let has_effect = contract.on_success.or(contract.ensures).is_some() || !contract.writes.is_empty();
        let only_tests = contract.results & Status::Failure.bit() != 0 && !has_effect;
        Self { action, can_run: contract.results & Status::Running.bit() != 0, may_be_settled, only_tests }
    }
}

impl CommandLeaves {
    pub(super) fn clear(&mut self) {
        self.commands.clear();
        self.next_halt = None;
    }

    #[inline(always)]
    fn report(&mut self, call: &Call<'_>) -> &mut u8 {
        &mut self.reports[call.agent * self.leaf_info.len() + call.node]
    }

    /// A reactive node starts its new child before it halts the old one, but a game wants the halt first.
    #[inline]
    fn send(&mut self, call: &Call<'_>, kind: CommandKind) {
        let command = Command { agent: call.agent, action: self.leaf_info[call.node].action, node: call.node, kind };
        let place = match self.next_halt {
            Some(next) if next.agent == call.agent => next.place,
            _ => self.commands.len(),
        };
        // A leaf that was started in this very tick must still be halted after its start.
        let goes_first = kind == CommandKind::Halt && self.commands[place..].iter().all(|each| each.node != call.node);
        if goes_first {
            self.commands.insert(place, command)
        } else {
            self.commands.push(command)
        }
        self.next_halt = Some(NextHalt { agent: call.agent, place: place + usize::from(goes_first) });
    }
}

impl Leaves for CommandLeaves {
    #[inline]
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        let info = self.leaf_info[call.node];
        let settled = if info.may_be_settled { call.contract_status() } else { None };
        let status = match settled {
            Some(status) => status,
            None if info.can_run => Status::Running,
            None => Status::of_ending((*self.report(call)).into()).unwrap_or(Status::Failure),
        };
        match status {
            Status::Running => self.send(call, CommandKind::Start),
            Status::Success if !info.can_run && !info.only_tests => self.send(call, CommandKind::Do),
            _ => {}
        }
        status
    }

    #[inline]
    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        let reported = Status::of_ending(core::mem::take(self.report(call)).into());
        if self.leaf_info[call.node].may_be_settled
            && let Some(status) = call.contract_status()
            && status.is_finished()
        {
            // The facts have ended the action before the game did, so the game must stop it.
            if reported.is_none() {
                self.send(call, CommandKind::Halt);
            }
            return status;
        }
        reported.unwrap_or(Status::Running)
    }

    #[inline]
    fn halt(&mut self, call: &mut Call<'_>) {
        if core::mem::take(self.report(call)) == 0 {
            self.send(call, CommandKind::Halt);
        }
    }
}
