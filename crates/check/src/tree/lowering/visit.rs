//! Entering a node, its hooks, and halting. This follows the runtime's `tick.rs`.

use std::ops::{Index, IndexMut};

use foreknow_ir::ExprId;
use foreknow_runtime::tree::Status::{self, Failure, Running, Skipped, Success};
use foreknow_runtime::tree::inner::{AfterSkip, Event, Hook, Kind, OnHalt};

use super::memory::Register;
use super::{Lowering, Observation};

/// Where a node returns each status. They exclude each other, and together they are where it is ticked.
#[derive(Clone, Copy)]
pub(super) struct Statuses([ExprId; 4]);

impl Statuses {
    pub(super) const NONE: Self = Self([ExprId::FALSE; 4]);

    pub(super) fn only(status: Status, when: ExprId) -> Self {
        let mut statuses = Self::NONE;
        statuses[status] = when;
        statuses
    }

    /// Takes out where it is `status`.
    pub(super) fn take(&mut self, status: Status) -> ExprId {
        std::mem::replace(&mut self[status], ExprId::FALSE)
    }
}

impl Index<Status> for Statuses {
    type Output = ExprId;

    fn index(&self, status: Status) -> &ExprId {
        &self.0[status as usize]
    }
}

impl IndexMut<Status> for Statuses {
    fn index_mut(&mut self, status: Status) -> &mut ExprId {
        &mut self.0[status as usize]
    }
}

/// Where a node is entered.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) node: usize,
    pub(super) when: ExprId,
    /// The two parts of `when`: where it was running, and where it was not.
    pub(super) resumed: ExprId,
    pub(super) started: ExprId,
}

/// What a `done` field holds after this status.
pub(super) fn ending(status: Status) -> i64 {
    if status.is_finished() { status as i64 + 1 } else { 0 }
}

impl Lowering<'_> {
    pub(super) fn add(&mut self, statuses: &mut Statuses, status: Status, when: ExprId) {
        statuses[status] = self.or(statuses[status], when);
    }

    pub(super) fn merge(&mut self, statuses: &mut Statuses, more: Statuses) {
        for status in Status::ALL {
            self.add(statuses, status, more[status]);
        }
    }

    pub(super) fn finished(&mut self, statuses: Statuses) -> ExprId {
        self.or(statuses[Success], statuses[Failure])
    }

    pub(super) fn not_running(&mut self, statuses: Statuses) -> ExprId {
        self.exprs().or(&[statuses[Success], statuses[Failure], statuses[Skipped]])
    }

    /// Sets the marks of the rules that ask about a node's ports, where this happens to it.
    fn mark_calls(&mut self, node: usize, event: Event, when: ExprId) {
        for call in self.system.shape.marks.by_node[node].calls.iter().filter(|call| call.event.covers(event)) {
            if !call.is_judged_on_entry(self.program, node) {
                let holds = self.holds(&call.condition, when);
                self.mark(&[call.mark], holds);
            }
        }
    }

    /// Ticks one node.
    pub(super) fn visit(&mut self, node: usize, when: ExprId) -> Statuses {
        if when == ExprId::FALSE || !self.goes_on(node, 1) {
            return Statuses::NONE;
        }
        let plan = &self.program.plan.nodes[node];
        let marks = &self.system.shape.marks.by_node[node];
        self.observe(node, Observation::Visited, when);

        let program = self.program;
        let endings = marks.calls.iter().filter(|call| call.is_judged_on_entry(program, node));
        let met = Vec::from_iter(endings.map(|call| (call, self.holds(&call.condition, when))));

        let was_running = self.get(Register::Running(node));
        let (entered, blocked) = self.preconditions(node, when, was_running);
        let resumed = self.and(entered, was_running);
        let started = self.without(entered, was_running);
        self.mark(&marks.resumed, resumed);
        self.mark(&marks.started, started);
        self.mark_calls(node, Event::Resumed, resumed);
        self.mark_calls(node, Event::Started, started);
        for cooldown in self.program.cooldowns_of(node) {
            self.put(Register::Flag(cooldown), entered, 1);
        }
        self.observe(node, Observation::Resumed, resumed);
        self.observe(node, Observation::Started, started);

        let entry = Entry { node, when: entered, resumed, started };
        let mut statuses = foreknow_source::deeper(|| self.act(entry));
        self.set(Register::Running(node), entered, statuses[Running]);
        if plan.kind == Kind::Leaf {
            self.put(Register::Flag(node), statuses[Success], 1);
            self.perform(node, statuses[Success], plan.contract.on_success);
        }
        self.perform(node, statuses[Failure], plan.contract.on_failure);
        self.after_skip(node, statuses[Skipped], was_running);

        self.merge(&mut statuses, blocked);
        let finished = self.finished(statuses);
        self.perform(node, statuses[Success], plan.hooks[Hook::OnSuccess as usize]);
        self.perform(node, statuses[Failure], plan.hooks[Hook::OnFailure as usize]);
        self.perform(node, finished, plan.hooks[Hook::Post as usize]);
        for status in [Success, Failure, Running] {
            self.put(Register::Done(node), statuses[status], ending(status));
        }

        self.mark(&marks.succeeded, statuses[Success]);
        self.mark(&marks.failed, statuses[Failure]);
        self.mark(&marks.skipped, statuses[Skipped]);
        for status in [Success, Failure] {
            self.mark_calls(node, Event::Returned(status), statuses[status]);
            for &(call, is_met) in met.iter().filter(|(call, _)| call.event.covers(Event::Returned(status))) {
                let holds = self.and(is_met, statuses[status]);
                self.mark(&[call.mark], holds);
            }
        }
        self.blame(node);
        self.observe(node, Observation::Ran, statuses[Running]);
        self.observe(node, Observation::Succeeded, statuses[Success]);
        self.observe(node, Observation::Failed, statuses[Failure]);
        if statuses[Skipped] != ExprId::FALSE {
            self.tree.sizes.has_grown |= self.tree.sizes.skipping.insert(node);
        }
        statuses
    }

    /// Returns where the node is entered, and what its preconditions answer for it elsewhere.
    fn preconditions(&mut self, node: usize, when: ExprId, was_running: ExprId) -> (ExprId, Statuses) {
        let hooks = &self.program.plan.nodes[node].hooks;
        let mut entered = when;
        let mut blocked = Statuses::NONE;
        for (hook, answer) in Hook::ALL.into_iter().zip([Failure, Success, Skipped, Skipped]) {
            let Some(condition) = hooks[hook as usize] else { continue };
            let stopped = self.without(entered, was_running);
            let idle = self.is(stopped, Register::Done(node), 0);
            let blocks = if hook == Hook::While {
                let resumed = self.and(entered, was_running);
                let asked = self.or(idle, resumed);
                let holds = self.test(node, asked, condition);
                let blocks = self.without(asked, holds);
                let halted = self.and(blocks, was_running);
                self.halt(node, halted);
                blocks
            } else {
                self.test(node, idle, condition)
            };
            self.add(&mut blocked, answer, blocks);
            entered = self.without(entered, blocks);
        }
        (entered, blocked)
    }

    /// Every kind is listed, so a new one does not compile until it is lowered.
    fn act(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, .. } = entry;
        if when == ExprId::FALSE {
            return Statuses::NONE;
        }
        match self.program.nodes[node].kind {
            Kind::Leaf => self.call_leaf(entry),
            Kind::Sequence | Kind::AsyncSequence | Kind::SequenceWithMemory | Kind::SequenceStar => {
                self.in_turn(entry, Success)
            }
            Kind::Fallback | Kind::AsyncFallback => self.watchful(entry),
            Kind::ReactiveSequence => self.reactive(node, when, Success),
            Kind::ReactiveFallback => self.reactive(node, when, Failure),
            Kind::Parallel => self.parallel(node, when),
            Kind::OrderedParallel => self.ordered_parallel(node, when),
            Kind::ParallelAll => self.parallel_all(node, when),
            Kind::IfThenElse => self.if_then_else(node, when),
            Kind::WhileDoElse => self.while_do_else(node, when),
            Kind::TryCatch => self.try_catch(node, when),
            Kind::Switch => self.switch(node, when),
            Kind::Random => self.random(node, when),
            Kind::Utility => self.utility(node, when),
            Kind::Table => self.table(entry),
            Kind::Service => self.service(node, when),
            Kind::Guard => self.guard(entry),
            Kind::SubTree => self.visit(node + 1, when),
            Kind::Inverter => self.map_statuses(node, when, [Failure, Success, Running, Skipped]),
            Kind::ForceSuccess => self.map_statuses(node, when, [Success, Success, Running, Skipped]),
            Kind::ForceFailure => self.map_statuses(node, when, [Failure, Failure, Running, Skipped]),
            Kind::KeepRunningUntilFailure => self.map_statuses(node, when, [Running, Failure, Running, Running]),
            Kind::Repeat => self.repeat(node, when, Success),
            Kind::Retry => self.repeat(node, when, Failure),
            Kind::RepeatAtOnce => self.repeat_at_once(node, when, Success),
            Kind::RetryAtOnce => self.repeat_at_once(node, when, Failure),
            Kind::RunOnce => self.run_once(node, when),
            Kind::Precondition | Kind::Check => self.precondition(entry),
            Kind::Loop => self.for_each(entry),
            Kind::Updated => self.updated(node, when),
            Kind::Timeout => self.timeout(entry),
            Kind::Delay | Kind::Wait => self.delay(entry),
            Kind::Cooldown => self.cooldown(node, when),
            Kind::Script | Kind::Test => self.script(node, when),
        }
    }

    /// A node with a fault of its own is halted, and fails.
    pub(super) fn abort(&mut self, node: usize, when: ExprId, statuses: &mut Statuses) {
        self.reset_children(node, when);
        self.clear_fields(node, when);
        self.add(statuses, Failure, when);
    }

    fn clear_fields(&mut self, node: usize, when: ExprId) {
        for register in [Register::State(node), Register::Flag(node), Register::Timer(node)] {
            self.put(register, when, 0);
        }
    }

    fn after_skip(&mut self, node: usize, when: ExprId, was_running: ExprId) {
        let marked = match self.program.nodes[node].kind.traits().after_skip {
            AfterSkip::Running => when,
            AfterSkip::AsBefore => ExprId::FALSE,
            AfterSkip::RunningUntilDone => self.is(when, Register::State(node), 0),
            AfterSkip::AsFlagged => {
                let marked = self.is(when, Register::Flag(node), 1);
                self.put(Register::Flag(node), when, 0);
                self.put(Register::Running(node), marked, 1);
                return self.put(Register::Done(node), when, 0);
            }
            AfterSkip::Idle => return,
        };
        let is_running = self.or(marked, was_running);
        self.set(Register::Running(node), when, is_running);
        self.put(Register::Done(node), marked, 0);
    }

    /// Makes a node idle.
    pub(super) fn reset(&mut self, node: usize, when: ExprId) {
        self.halt_if_running(node, when);
        self.put(Register::Done(node), when, 0);
    }

    pub(super) fn reset_children(&mut self, node: usize, when: ExprId) {
        for child in self.program.children(node) {
            self.reset(child, when);
        }
    }

    pub(super) fn halt_if_running(&mut self, node: usize, when: ExprId) {
        let halted = self.while_running(node, when);
        self.halt(node, halted);
    }

    /// Halts a node that is running.
    fn halt(&mut self, node: usize, when: ExprId) {
        if when == ExprId::FALSE || !self.goes_on(node, 1) {
            return;
        }
        let plan = &self.program.plan.nodes[node];
        if plan.kind == Kind::Leaf {
            self.write_outputs(node, when, ExprId::FALSE);
        } else {
            foreknow_source::deeper(|| self.halt_built_in(node, when));
        }
        self.put(Register::Running(node), when, 0);
        self.mark(&self.system.shape.marks.by_node[node].halted, when);
        self.mark_calls(node, Event::Halted, when);
        self.observe(node, Observation::Halted, when);
        self.perform(node, when, plan.hooks[Hook::OnHalted as usize]);
    }

    fn halt_built_in(&mut self, node: usize, when: ExprId) {
        let kind = self.program.nodes[node].kind;
        if kind == Kind::TryCatch {
            self.catch_on_halt(node, when);
        }
        self.reset_children(node, when);
        self.drop_list_copy(node, when);
        if kind == Kind::Cooldown && self.program.fixed(node, 2) == Some(1) {
            self.start_timer(node, when);
        }
        match kind.traits().on_halt {
            OnHalt::ClearsAll => self.clear_fields(node, when),
            OnHalt::ClearsFlag => self.put(Register::Flag(node), when, 0),
            OnHalt::ClearsState => self.put(Register::State(node), when, 0),
            OnHalt::ClearsNothing => {}
            OnHalt::FollowsTable => self.halt_table(node, when),
        }
        self.forget_guards(node, when);
    }
}
