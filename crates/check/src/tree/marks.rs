//! What the verifier notes of a tick beside the agent's memory.
//!
//! A *mark* is a bit after that memory, which something in the tick sets and nothing in it reads. So the marks of a
//! subtree's tick can be stored with its ending. After the tick, some marks become *flags*: the bits of the next state
//! that follow its atoms.

use std::ops::Range;

use foreknow_model::rules::Expression;
use foreknow_model::tree::{Compiled, Input, NodeEvent};
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Kind, Program};

use super::contracts::{may_be_unkeepable, may_get_stuck};
use super::samples::Usage;
use crate::explicit::Justice;

/// The marks that a node sets, as bits of the verifier's memory.
#[derive(Clone, Default)]
pub(super) struct Marks {
    pub(super) started: Vec<usize>,
    pub(super) resumed: Vec<usize>,
    pub(super) succeeded: Vec<usize>,
    pub(super) failed: Vec<usize>,
    pub(super) halted: Vec<usize>,
    pub(super) skipped: Vec<usize>,
    pub(super) calls: Vec<CallMark>,
    /// It was resumed, and some facts would have let it finish.
    pub(super) could_finish: Option<usize>,
    /// It had no way to keep its contract.
    pub(super) unkeepable: Option<usize>,
    /// It succeeded, and broke its `ensures` by what it chose to write.
    pub(super) wrote_against_promise: Option<AgainstPromise>,
}

/// A mark that is set if something happens to a node while a condition on its ports holds.
#[derive(Clone)]
pub(super) struct CallMark {
    pub(super) mark: usize,
    pub(super) event: NodeEvent,
    pub(super) condition: Expression,
    /// The entries that this reads.
    pub(super) keys: Vec<Key>,
}

impl CallMark {
    /// Whether it is about how a leaf ends. Its condition is then read before the leaf is called.
    pub(super) fn is_judged_on_entry(&self, program: &Program, node: usize) -> bool {
        matches!(self.event, NodeEvent::Succeeded | NodeEvent::Failed) && program.nodes[node].kind == Kind::Leaf
    }
}

/// The marks of a leaf that has broken its `ensures` by what it wrote. Abstracted values can leave that open.
#[derive(Clone, Copy)]
pub(super) struct AgainstPromise {
    pub(super) surely: usize,
    pub(super) perhaps: usize,
}

/// What is done about a mark after the tick.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// Nothing. Something else may look it up.
    Nothing,
    /// This flag is set.
    Flag(usize),
    /// The run is dropped if this leaf has left its promise broken.
    WroteAgainstPromise { leaf: usize, is_sure: bool },
}

/// A leaf that is said to finish. Its place among those is also the number of its justice constraint.
pub(super) struct Finishing {
    pub(super) node: usize,
    pub(super) resumed: usize,
    /// It was started anew or returned "skipped". Either way it has not only gone on, though it may count as running.
    pub(super) interrupted: usize,
    /// The flag that says that it has only gone on.
    pub(super) only_resumed: usize,
    /// The flag that says that it runs and was not called.
    pub(super) waits: usize,
    /// The flag of [`Marks::could_finish`], if it may get stuck.
    pub(super) could_finish: Option<usize>,
}

#[derive(Default)]
pub(super) struct MarkTable {
    pub(super) by_node: Vec<Marks>,
    /// The first mark. The first few are those of the rules' inputs, in order.
    pub(super) first: usize,
    pub(super) meanings: Vec<Meaning>,
    /// Something was guessed of an unknown value.
    pub(super) guessed: usize,
    /// The mark of the first abstracted timer, which says that it did not run out. Those of the others follow.
    pub(super) first_timer: usize,
    pub(super) finishing: Vec<Finishing>,
    /// The first flags say, for each of these, that the tick did nothing to meet it.
    pub(super) justice: Vec<Justice>,
    /// Each leaf that has a flag for [`Marks::unkeepable`], and that flag.
    pub(super) unkeepable: Vec<(usize, usize)>,
    pub(super) flags: usize,
}

impl MarkTable {
    /// The marks that `conditions` and the contracts need, from the word `first_word` on.
    pub(super) fn new(
        compiled: &Compiled,
        usages: &[Usage],
        conditions: &[&Expression],
        timers: usize,
        first_word: usize,
    ) -> Self {
        let program = compiled.tree.program();
        let mut table = Self {
            by_node: vec![Marks::default(); program.nodes.len()],
            first: 64 * first_word,
            meanings: vec![Meaning::Nothing; compiled.inputs().len()],
            ..Self::default()
        };
        for condition in conditions {
            condition.inputs(&mut |input| table.track(compiled.inputs(), input as usize));
        }
        table.guessed = table.add(Meaning::Nothing);
        table.add_justice(program, usages, timers);
        for (node, plan) in program.plan.nodes.iter().enumerate() {
            if plan.contract.ensures.is_some() && plan.contract.writes.iter().any(|key| usages[key.index()].is_read) {
                let surely = table.add(Meaning::WroteAgainstPromise { leaf: node, is_sure: true });
                let perhaps = table.add(Meaning::WroteAgainstPromise { leaf: node, is_sure: false });
                table.by_node[node].wrote_against_promise = Some(AgainstPromise { surely, perhaps });
            }
        }
        table
    }

    /// Has states say which leaves had no way to keep their contracts in the last tick.
    pub(super) fn flag_unkeepable_contracts(&mut self, program: &Program) {
        for (node, plan) in program.plan.nodes.iter().enumerate() {
            if plan.contract.results != 0 && may_be_unkeepable(&plan.contract) {
                let flag = self.new_flag();
                self.by_node[node].unkeepable = Some(self.add(Meaning::Flag(flag)));
                self.unkeepable.push((node, flag));
            }
        }
    }

    /// The words of the memory that hold marks.
    pub(super) fn words(&self) -> Range<usize> {
        self.first / 64..(self.first + self.meanings.len()).div_ceil(64)
    }

    fn add(&mut self, meaning: Meaning) -> usize {
        self.meanings.push(meaning);
        self.first + self.meanings.len() - 1
    }

    fn new_flag(&mut self) -> usize {
        self.flags += 1;
        self.flags - 1
    }

    fn track(&mut self, inputs: &[Input], number: usize) {
        if let Input::Call(event, node, condition) = &inputs[number] {
            let mut keys = Vec::new();
            condition.inputs(&mut |input| keys.extend(inputs[input as usize].keys()));
            let call = CallMark { mark: self.first + number, event: *event, condition: condition.clone(), keys };
            let calls = &mut self.by_node[*node].calls;
            if calls.iter().all(|known| known.mark != call.mark) {
                calls.push(call);
            }
        }
        let Input::Node(happening, nodes) = &inputs[number] else { return };
        for &node in nodes {
            let Marks { started, resumed, succeeded, failed, halted, .. } = &mut self.by_node[node];
            let lists = match happening {
                NodeEvent::Ticked => vec![started, resumed],
                NodeEvent::Started => vec![started],
                NodeEvent::Succeeded => vec![succeeded],
                NodeEvent::Failed => vec![failed],
                NodeEvent::Halted => vec![halted],
                NodeEvent::Running => Vec::new(),
            };
            for list in lists {
                list.push(self.first + number);
            }
        }
    }

    fn add_justice(&mut self, program: &Program, usages: &[Usage], timers: usize) {
        let leaves =
            Vec::from_iter((0..program.nodes.len()).filter(|&node| program.plan.nodes[node].contract.finishes));
        for &node in &leaves {
            let may_get_stuck = may_get_stuck(program, usages, node);
            self.justice.push(if may_get_stuck { Justice::MayGetStuck } else { Justice::Finishes });
        }
        self.flags = leaves.len();
        self.first_timer = self.first + self.meanings.len();
        for _ in 0..timers {
            let flag = self.new_flag();
            self.add(Meaning::Flag(flag));
            self.justice.push(Justice::RunsOut);
        }
        let mut could_finish = vec![None; leaves.len()];
        for (number, &node) in leaves.iter().enumerate() {
            if self.justice[number] == Justice::MayGetStuck {
                let flag = self.new_flag();
                could_finish[number] = Some(flag);
                self.by_node[node].could_finish = Some(self.add(Meaning::Flag(flag)));
            }
        }
        for (number, &node) in leaves.iter().enumerate() {
            let resumed = self.add(Meaning::Nothing);
            let interrupted = self.add(Meaning::Nothing);
            let marks = &mut self.by_node[node];
            marks.resumed.push(resumed);
            marks.started.push(interrupted);
            marks.skipped.push(interrupted);
            let waits = self.new_flag();
            let could_finish = could_finish[number];
            self.finishing.push(Finishing { node, resumed, interrupted, only_resumed: number, waits, could_finish });
        }
    }
}
