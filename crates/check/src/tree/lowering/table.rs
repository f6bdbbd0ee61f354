//! The nodes that a table defines, and a machine that runs trees. This follows the runtime's `table.rs`.
//!
//! Steps only go forwards, so each is lowered once, under the condition that any way to it was taken.

use foreknow_ir::ExprId;
use foreknow_runtime::tree::Status;
use foreknow_runtime::tree::inner::Action;

use super::Lowering;
use super::memory::Register::{Done, Flag, State, Timer};
use super::visit::{Entry, Statuses};

impl Lowering<'_> {
    /// The steps that a tick can start at, each with where it does.
    fn beginnings(&mut self, node: usize, when: ExprId) -> Vec<(usize, ExprId)> {
        let steps = self.program.plan.nodes[node].steps.iter().enumerate();
        let begins = steps.filter(|(_, step)| step.action == Action::Begin).map(|(place, _)| place);
        let mut rest = when;
        let mut found = Vec::new();
        for place in begins.skip(1) {
            let is_here = self.is(when, State(node), place as i64);
            rest = self.without(rest, is_here);
            found.push((place, is_here));
        }
        found.push((0, rest));
        found
    }

    pub(super) fn table(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, started, .. } = entry;
        let plan = &self.program.plan.nodes[node];
        self.leaves_branch_waiting |= !self.program.is_machine_root(node);
        let is_idle = self.is(started, Done(node), 0);
        let mut ways_to: Vec<Vec<ExprId>> = vec![Vec::new(); plan.steps.len()];
        for (place, is_here) in self.beginnings(node, when) {
            ways_to[place].push(is_here);
        }
        let mut statuses = Statuses::NONE;
        for (place, step) in plan.steps.iter().enumerate() {
            let here = self.exprs().or(&ways_to[place]);
            if here == ExprId::FALSE || !self.goes_on(node, 1) {
                continue;
            }
            let operand = step.operand as usize;
            let mut faults = ExprId::FALSE;
            // Where each way on is taken. The last is where none of the others is.
            let ways = match step.action {
                Action::Begin => vec![self.and(here, is_idle)],
                Action::Test => {
                    let truth = self.truth(node, here, plan.args[operand]);
                    faults = truth.faults;
                    vec![truth.holds]
                }
                Action::TestTimer => {
                    let is_over = self.is(here, Timer(node), 0);
                    vec![self.without(here, is_over)]
                }
                Action::TestEnding => {
                    vec![self.is(here, Done(node + operand), 0), self.is(here, Done(node + operand), 1)]
                }
                Action::Tick => {
                    let own = self.visit(node + operand, here);
                    for (&next, status) in step.next.iter().zip(Status::ALL) {
                        ways_to[next as usize].push(own[status]);
                    }
                    continue;
                }
                Action::Run | Action::StartTimer | Action::StopTimer | Action::Reset => {
                    match step.action {
                        Action::Run => self.perform(node, here, Some(plan.args[operand])),
                        Action::StartTimer => faults = self.start_timer(node, here),
                        Action::StopTimer => self.put(Timer(node), here, 0),
                        _ => self.reset(node + operand, here),
                    }
                    Vec::new()
                }
                Action::Plan => unreachable!("a check is given a tree with tests in place of its planners"),
                Action::Succeed | Action::Fail | Action::KeepRunning | Action::Skip | Action::SkipAsRunning => {
                    self.widen(State(node), step.operand.into());
                    self.put(State(node), here, step.operand.into());
                    self.put(Flag(node), here, (step.action == Action::SkipAsRunning).into());
                    self.add(&mut statuses, step.action.status().unwrap_or(Status::Failure), here);
                    continue;
                }
            };
            self.abort(node, faults, &mut statuses);
            let mut rest = self.without(here, faults);
            for (&next, &way) in step.successors().iter().zip(&ways) {
                ways_to[next as usize].push(way);
                rest = self.without(rest, way);
            }
            ways_to[step.next[ways.len()] as usize].push(rest);
        }
        statuses
    }

    pub(super) fn halt_table(&mut self, node: usize, when: ExprId) {
        for (place, is_here) in self.beginnings(node, when) {
            let after_halt = self.program.plan.nodes[node].steps[place].operand.into();
            self.widen(State(node), after_halt);
            self.put(State(node), is_here, after_halt);
        }
        self.put(Flag(node), when, 0);
        self.put(Timer(node), when, 0);
    }
}
