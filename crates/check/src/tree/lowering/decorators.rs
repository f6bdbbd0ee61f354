//! The nodes with one child, and the built-in leaves. This follows the runtime's `decorators.rs`.

use foreknow_ir::ExprId;
use foreknow_runtime::tree::Status::{self, Failure, Running, Skipped, Success};
use foreknow_runtime::tree::inner::Kind;

use super::memory::Register::{Flag, State, Timer};
use super::visit::{Entry, Statuses, ending};
use super::{Lowering, Observation};

impl Lowering<'_> {
    /// Ticks the child, and gives for each of its statuses the one at that position of `becomes`.
    pub(super) fn map_statuses(&mut self, node: usize, when: ExprId, becomes: [Status; 4]) -> Statuses {
        let own = self.visit(node + 1, when);
        let mut statuses = Statuses::NONE;
        for (status, mapped) in Status::ALL.into_iter().zip(becomes) {
            self.add(&mut statuses, mapped, own[status]);
        }
        statuses
    }

    /// The child's statuses, or success for a node that has no child.
    fn child_or_success(&mut self, node: usize, when: ExprId) -> Statuses {
        match self.program.children(node).next() {
            Some(child) => self.visit(child, when),
            None => Statuses::only(Success, when),
        }
    }

    /// Returns the status that is a node's second argument.
    pub(super) fn give_status_arg(&mut self, node: usize, when: ExprId, statuses: &mut Statuses) {
        let program = self.program;
        let (table, faults) = self.attempt(node, when, |probe| match program.status_arg(probe, node) {
            // A version 3 check passes over a status that it cannot read.
            Err(_) if program.nodes[node].kind == Kind::Check => Ok(Failure),
            status => status,
        });
        for status in Status::ALL {
            let when = self.select(&table, |result| *result == Ok(status));
            self.add(statuses, status, when);
        }
        self.abort(node, faults, statuses);
    }

    pub(super) fn run_once(&mut self, node: usize, when: ExprId) -> Statuses {
        let program = self.program;
        let is_first = self.is(when, State(node), 0);
        let has_ended = self.without(when, is_first);
        let table = self.cases(node, has_ended, |probe| program.flag_arg(probe, node).unwrap_or(true));
        let repeats = self.select(&table, |&skips| !skips);
        let mut statuses = Statuses::only(Skipped, self.select(&table, |&skips| skips));
        statuses[Success] = self.is(repeats, State(node), ending(Success));
        statuses[Failure] = self.without(repeats, statuses[Success]);

        let own = self.visit(node + 1, is_first);
        for status in [Success, Failure] {
            self.put(State(node), own[status], ending(status));
        }
        self.merge(&mut statuses, own);
        statuses
    }

    pub(super) fn precondition(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, started, .. } = entry;
        let open = self.is(when, Flag(node), 1);
        let reopened = self.and(open, started);
        self.observe(node, Observation::Reopened, reopened);
        let tested = self.without(when, open);
        let truth = self.truth(node, tested, self.program.plan.nodes[node].args[0]);
        let is_decided = self.or(truth.holds, truth.faults);
        let shut = self.without(tested, is_decided);

        let mut statuses = Statuses::NONE;
        self.abort(node, truth.faults, &mut statuses);
        self.reset(node + 1, shut);
        self.give_status_arg(node, shut, &mut statuses);
        let entered = self.or(open, truth.holds);
        let own = self.visit(node + 1, entered);
        let stays_open = self.or(own[Running], own[Skipped]);
        self.set(Flag(node), entered, stays_open);
        self.merge(&mut statuses, own);
        statuses
    }

    /// `flag` is set by each write to the entry, and `state` says that the child runs.
    pub(super) fn updated(&mut self, node: usize, when: ExprId) -> Statuses {
        let looks = self.is(when, State(node), 0);
        let is_stale = self.is(looks, Flag(node), 0);
        self.put(Flag(node), looks, 0);
        let mut statuses = Statuses::NONE;
        self.give_status_arg(node, is_stale, &mut statuses);
        let entered = self.without(when, is_stale);
        let own = self.child_or_success(node, entered);
        self.set(State(node), entered, own[Running]);
        self.merge(&mut statuses, own);
        statuses
    }

    /// `flag` says that there is a limit: one of 0 is none.
    pub(super) fn timeout(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, started, .. } = entry;
        let faults = self.start_timer(node, started);
        let when = self.without(when, faults);
        let is_up = self.is(ExprId::TRUE, Timer(node), 0);
        let is_limited = self.without(ExprId::TRUE, is_up);
        self.set(Flag(node), started, is_limited);

        let is_due = self.and(when, is_up);
        let is_due = self.is(is_due, Flag(node), 1);
        let expired = self.while_running(node + 1, is_due);
        self.reset(node + 1, expired);
        let entered = self.without(when, expired);
        let mut statuses = self.visit(node + 1, entered);
        self.add(&mut statuses, Failure, expired);
        let finished = self.finished(statuses);
        self.put(Flag(node), finished, 0);
        self.put(Timer(node), finished, 0);
        self.abort(node, faults, &mut statuses);
        statuses
    }

    /// A `Delay`, or a `Wait`, which is one without a child.
    pub(super) fn delay(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, started, .. } = entry;
        let faults = self.start_timer(node, started);
        let when = self.without(when, faults);
        let is_up = self.is(when, Timer(node), 0);
        let mut statuses = self.child_or_success(node, is_up);
        let waits = self.without(when, is_up);
        self.add(&mut statuses, Running, waits);
        self.abort(node, faults, &mut statuses);
        statuses
    }

    pub(super) fn cooldown(&mut self, node: usize, when: ExprId) -> Statuses {
        let is_ready = self.is(when, Timer(node), 0);
        let mut statuses = self.visit(node + 1, is_ready);
        let cools_after_failure = self.program.fixed(node, 1) == Some(1);
        let cools = if cools_after_failure { self.finished(statuses) } else { statuses[Success] };
        let faults = self.start_timer(node, cools);
        statuses[Success] = self.without(statuses[Success], faults);
        self.abort(node, faults, &mut statuses);
        self.reset(node + 1, statuses[Skipped]);
        let is_cooling = self.without(when, is_ready);
        self.add(&mut statuses, Failure, is_cooling);
        statuses
    }

    /// A `Script` or a `ScriptCondition`. Neither has a field or a child, so a fault only makes it fail.
    pub(super) fn script(&mut self, node: usize, when: ExprId) -> Statuses {
        let plan = &self.program.plan.nodes[node];
        let truth = match plan.kind {
            Kind::Script => self.run_script(node, when, plan.args[0]),
            _ => self.truth(node, when, plan.args[0]),
        };
        let mut statuses = Statuses::only(Success, truth.holds);
        statuses[Failure] = self.without(when, truth.holds);
        statuses
    }
}
