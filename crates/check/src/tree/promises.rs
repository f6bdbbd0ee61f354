//! How the verifier holds leaves to their `ensures`.
//!
//! The game keeps a promise by the facts that it sets before the next tick, and a leaf by the values that it writes. A
//! leaf is to blame if it leaves values with which its promise cannot hold, when others would have done, and nothing
//! sets those entries again in that tick. Only then is the run dropped.
//!
//! A variable's settled bit has no other use, so it says that the variable is still as such a leaf left it. That bit is
//! in the footprint of each node that can write the variable.

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{ExprId, Hook, Program, set_running};

use super::contracts::{Answer, Promises, is_subset};
use super::footprints::settled_bit;
use super::samples::{Source, Usage, assigned_by, evaluated, keys_of};
use super::walker::{Unkeepable, Walker};

impl Walker<'_, '_> {
    /// Works out what the promises that are due in the memory in hand allow of the next tick.
    pub(super) fn settle_promises(&mut self) {
        let program = self.program;
        let promisers = program.promisers.iter().map(|&node| node as usize);
        let due = promisers.filter(|&node| program.nodes[node].flag.get(&self.words) == 1);
        let due = Vec::from_iter(due.filter_map(|node| Some((node, program.plan.nodes[node].contract.ensures?))));
        if !due.is_empty() {
            self.promises = self.probe(|probe, memory| probe.promises(memory, &due));
        }
    }

    /// The `ensures` of a leaf that succeeded in the last tick does not hold in the run in hand.
    pub(super) fn break_promise(&mut self, node: usize) {
        self.broken.push(node);
        match &self.promises {
            Promises::Break(sets) => self.is_void |= !sets.iter().any(|set| is_subset(&self.broken, set)),
            // The game may have no way to keep it, and then this run would be one of the game's.
            Promises::Undecided if !self.shape.is_concrete => self.mark_as_guessed(),
            Promises::Undecided => {
                self.memo.fidelity.drops_runs = true;
                self.is_void = true;
            }
        }
        self.waive(node, Unkeepable::Ensures);
    }

    /// Marks a leaf that has just succeeded, if it has broken its promise by what it wrote.
    pub(super) fn judge_writes(&mut self, leaf: usize) {
        let Some(against) = self.shape.marks.by_node[leaf].wrote_against_promise else { return };
        match self.probe(|probe, memory| probe.wrote_against_promise(memory, leaf)) {
            // Whether the run is dropped is known only as the tick ends, and by then the warnings would have noted it.
            Answer::Yes if self.shape.trusts_outputs => {
                self.memo.has_trusted_outputs = true;
                self.is_void = true;
                return;
            }
            Answer::Yes => self.mark(against.surely),
            Answer::Maybe => self.mark(against.perhaps),
            Answer::No => return,
        }
        // Its `on_success` has yet to run, and is part of what it leaves.
        self.at_fault = Some(leaf);
    }

    /// Notes that the variables by which a leaf keeps its promise are as it left them.
    pub(super) fn blame(&mut self, leaf: usize) {
        for key in variables_blamed_on(self.program, &self.shape.usages, leaf) {
            self.mark(settled_bit(self.program, key));
        }
    }

    /// Notes that an entry has been written.
    pub(super) fn clear_blame(&mut self, key: Key) {
        if self.shape.usages[key.index()].source == Source::Tree {
            set_running(&mut self.words, settled_bit(self.program, key), false);
        }
    }

    /// At the end of a tick in which a leaf was marked: whether it is to blame for a promise that cannot be kept.
    pub(super) fn has_left_promise_broken(&mut self, leaf: usize) -> Answer {
        let Some(promise) = self.program.plan.nodes[leaf].contract.ensures else { return Answer::No };
        if !variables_left_by(self.program, &self.shape.usages, leaf).into_iter().all(|key| self.is_blamed(key)) {
            return Answer::No;
        }
        match self.probe(|probe, memory| probe.can_keep(memory, leaf, promise)) {
            Answer::Yes => Answer::No,
            Answer::No => Answer::Yes,
            Answer::Maybe => Answer::Maybe,
        }
    }

    /// Whether a node uses a value that a leaf wrote against its promise, so that a fault here is not the tree's.
    pub(super) fn reads_broken_promise(&self, node: usize) -> bool {
        let mut variables =
            evaluated(self.program, node).flat_map(|root| variables_of(self.program, &self.shape.usages, root));
        !self.program.promisers.is_empty() && (self.at_fault.is_some() || variables.any(|key| self.is_blamed(key)))
    }

    fn is_blamed(&self, variable: Key) -> bool {
        self.is_marked(settled_bit(self.program, variable))
    }
}

/// The variables of a leaf's promise that it sets, by its writes or its `on_success`.
pub(super) fn variables_left_by(program: &Program, usages: &[Usage], leaf: usize) -> Vec<Key> {
    let contract = &program.plan.nodes[leaf].contract;
    let by_script = contract.on_success.map_or(Vec::new(), |script| assigned_by(program, script));
    let mut variables = contract.ensures.map_or(Vec::new(), |promise| variables_of(program, usages, promise));
    variables.retain(|key| contract.writes.contains(key) || by_script.contains(key));
    variables
}

/// Those of them that are still as the leaf left them when it returns.
pub(super) fn variables_blamed_on(program: &Program, usages: &[Usage], leaf: usize) -> Vec<Key> {
    // Its hooks have run by then, and what they set is the tree's doing.
    let hooks = [Hook::OnSuccess, Hook::Post].map(|hook| program.plan.nodes[leaf].hooks[hook as usize]);
    let set_again = Vec::from_iter(hooks.into_iter().flatten().flat_map(|hook| assigned_by(program, hook)));
    let mut variables = variables_left_by(program, usages, leaf);
    variables.retain(|key| !set_again.contains(key));
    variables
}

pub(super) fn variables_of(program: &Program, usages: &[Usage], root: ExprId) -> Vec<Key> {
    let mut keys = keys_of(program, root);
    keys.retain(|key| usages[key.index()].source == Source::Tree);
    keys
}
