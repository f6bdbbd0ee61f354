//! Builds the [`Step`]s of a table or a machine from their ends backwards, so that each knows where it goes on.

use foreknow_runtime::tree::inner::{Action, ExprId, Step};
use rustc_hash::FxHashMap;

/// A step that has been added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StepId(u32);

/// Steps that do the same and go on alike are one step.
#[derive(Default)]
pub(super) struct StepGraph {
    /// Each after those that it goes on with. A child is named by its place among the children.
    steps: Vec<Step>,
    ids: FxHashMap<Step, StepId>,
    /// The conditions and the scripts. They follow the timer's length among the node's arguments.
    pub(super) exprs: Vec<ExprId>,
    arguments: FxHashMap<ExprId, u32>,
}

/// Where a tick starts.
pub(super) struct Beginning {
    pub(super) idle: StepId,
    pub(super) active: StepId,
    /// The place of another one.
    pub(super) after_halt: usize,
}

impl StepGraph {
    pub(super) fn add(&mut self, action: Action, operand: usize, ways: &[StepId]) -> StepId {
        let mut step = Step { action, operand: operand as u32, next: [0; 4] };
        for (next, way) in step.next.iter_mut().zip(ways) {
            *next = way.0;
        }
        *self.ids.entry(step).or_insert_with(|| {
            self.steps.push(step);
            StepId(self.steps.len() as u32 - 1)
        })
    }

    fn argument(&mut self, expr: ExprId) -> usize {
        *self.arguments.entry(expr).or_insert_with(|| {
            self.exprs.push(expr);
            self.exprs.len() as u32
        }) as usize
    }

    pub(super) fn test(&mut self, condition: ExprId, yes: StepId, no: StepId) -> StepId {
        let argument = self.argument(condition);
        self.add(Action::Test, argument, &[yes, no])
    }

    pub(super) fn run(&mut self, script: ExprId, next: StepId) -> StepId {
        let argument = self.argument(script);
        self.add(Action::Run, argument, &[next])
    }

    /// The steps in the runtime's order, which starts with the `beginnings`. `distances` has that of each child.
    pub(super) fn finish(&self, beginnings: &[Beginning], distances: &[u32]) -> Vec<Step> {
        let last = (beginnings.len() + self.steps.len()) as u32 - 1;
        let begin = |beginning: &Beginning| {
            let next = [last - beginning.idle.0, last - beginning.active.0, 0, 0];
            Step { action: Action::Begin, operand: beginning.after_halt as u32, next }
        };
        let placed = |mut step: Step| {
            for next in &mut step.next[..step.action.ways()] {
                *next = last - *next;
            }
            if step.action.names_child() {
                step.operand = distances[step.operand as usize];
            }
            step
        };
        beginnings.iter().map(begin).chain(self.steps.iter().rev().copied().map(placed)).collect()
    }
}
