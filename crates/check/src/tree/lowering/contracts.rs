//! Leaves and their contracts. This follows the verifier's `game.rs` and `promises.rs`, and asks the same probe.

use std::collections::BTreeSet;

use foreknow_ir::ExprId;
use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::Status::{self, Failure, Running, Success};
use foreknow_runtime::tree::inner::{self, Program};

use super::cases::Table;
use super::memory::Register::{self, Flag, Settled};
use super::visit::{Entry, Statuses};
use super::{Cutoff, Lowering, Observation, SiteKind};
use crate::tree::contracts::{self, Answer, Probe, Promises, given_status};
use crate::tree::promises::{variables_blamed_on, variables_left_by, variables_of};
use crate::tree::samples::{Source, evaluated, keys_of};

/// Leaves whose promises speak of the same facts, and what those allow of the tick in each case.
pub(super) struct PromiseGroup {
    leaves: Vec<usize>,
    allowed: Table<Promises>,
}

fn promise_of(program: &Program, leaf: usize) -> inner::ExprId {
    program.plan.nodes[leaf].contract.ensures.expect("only a leaf with an `ensures` promises")
}

impl Lowering<'_> {
    /// Asks what some facts would allow, in each case of the other entries among `keys`.
    fn probe<T>(
        &mut self,
        node: usize,
        when: ExprId,
        keys: &[Key],
        ask: impl Fn(&mut Probe<'_>, &[u64]) -> T,
    ) -> Table<T> {
        let program = self.program;
        let usages = self.usages;
        self.cases(node, when, |case| {
            for &key in keys.iter().filter(|key| usages[key.index()].source != Source::Fact) {
                case.load(key);
            }
            let mut probe = Probe::new(program, usages);
            let answer = ask(&mut probe, &case.words);
            case.work += probe.tries;
            answer
        })
    }

    /// Where an answer is yes. Where it cannot be told, the tick is cut off.
    fn where_yes(&mut self, leaf: usize, answers: &Table<Answer>) -> ExprId {
        let is_open = self.select(answers, |&answer| answer == Answer::Maybe);
        self.cut_off(Cutoff::Contract(leaf), is_open);
        self.select(answers, |&answer| answer == Answer::Yes)
    }

    /// Each set of results that a leaf's contract can allow, as bits, and where it does.
    fn allowed(&mut self, leaf: usize, when: ExprId) -> Vec<(u8, ExprId)> {
        let contract = &self.program.plan.nodes[leaf].contract;
        let mut allowed = Vec::new();
        let mut unkeepable = ExprId::FALSE;
        let mut results = contract.results;
        let mut rest = when;
        if let Some(condition) = contract.succeeds_if {
            let must_succeed = self.test(leaf, rest, condition);
            if let Some(condition) = contract.fails_if {
                unkeepable = self.test(leaf, must_succeed, condition);
            }
            allowed.push((Success.bit(), self.without(must_succeed, unkeepable)));
            rest = self.without(rest, must_succeed);
            results &= !Success.bit();
        }
        if let Some(condition) = contract.fails_if {
            let must_fail = self.test(leaf, rest, condition);
            allowed.push((Failure.bit(), must_fail));
            rest = self.without(rest, must_fail);
            results &= !Failure.bit();
        }
        if let Some(condition) = contract.succeeds_only_if {
            let may_succeed = self.test(leaf, rest, condition);
            allowed.push((results, may_succeed));
            rest = self.without(rest, may_succeed);
            results &= !Success.bit();
        }
        allowed.push((results, rest));

        for (_, when) in allowed.extract_if(.., |(results, _)| *results == 0) {
            unkeepable = self.or(unkeepable, when);
        }
        self.mark(self.system.shape.marks.by_node[leaf].unkeepable.as_slice(), unkeepable);
        self.observe(leaf, Observation::Unkeepable, unkeepable);
        allowed.push((contracts::FINISHED, unkeepable));
        allowed.retain(|&(_, when)| when != ExprId::FALSE);
        allowed
    }

    /// Each call has an input of its own, which stands for one of the results that the contract allows.
    pub(super) fn call_leaf(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, resumed, .. } = entry;
        let allowed = self.allowed(node, when);
        self.mark_way_to_finish(node, resumed, &allowed);

        let choices = allowed.iter().filter(|(results, _)| results.count_ones() > 1);
        let count = choices.map(|(results, _)| results.ilog2() as usize + 1).max().unwrap_or(1);
        let answer = self.ask(node, SiteKind::Result, when, count);
        let mut statuses = Statuses::NONE;
        for (results, case) in allowed {
            for status in Status::ALL {
                let inputs = (0..count).filter(|&input| given_status(results, input) == status);
                let inputs =
                    foreknow_ir::Values::from_ranges(inputs.map(|input| (input as i64, input as i64)).collect());
                let is_given = self.exprs().among(answer, &inputs);
                let when = self.and(case, is_given);
                self.add(&mut statuses, status, when);
            }
        }
        self.write_outputs(node, when, statuses[Success]);
        self.judge_writes(node, statuses[Success]);
        statuses
    }

    /// Marks where a leaf that may get stuck is resumed, and these or other facts would let it finish.
    fn mark_way_to_finish(&mut self, leaf: usize, resumed: ExprId, allowed: &[(u8, ExprId)]) {
        // An approximation lets such a leaf run for ever.
        let mark = self.system.shape.marks.by_node[leaf].could_finish.filter(|_| self.approximation().is_none());
        let Some(mark) = mark else { return };
        let must_run = allowed.iter().filter(|&&(results, _)| results == Running.bit()).map(|&(_, when)| when);
        let must_run = self.exprs().or(&Vec::from_iter(must_run));
        let can_finish_now = self.without(resumed, must_run);
        self.mark(&[mark], can_finish_now);

        let keys = contracts::deciding_keys(self.program, &self.program.plan.nodes[leaf].contract);
        let asked = self.and(resumed, must_run);
        let answers = self.probe(leaf, asked, &keys, |probe, memory| probe.can_finish(memory, leaf));
        let could_finish = self.where_yes(leaf, &answers);
        self.mark(&[mark], could_finish);
    }

    /// A leaf may write anything to the entries of its contract, or nothing. An input of 0 is nothing.
    pub(super) fn write_outputs(&mut self, leaf: usize, when: ExprId, succeeds: ExprId) {
        let shape = &self.system.shape;
        let trusted = if shape.trusts_outputs { succeeds } else { ExprId::FALSE };
        for &key in &self.program.plan.nodes[leaf].contract.writes {
            if !shape.usages[key.index()].is_read {
                continue;
            }
            let count = self.setting_count(key);
            let answer = self.ask(leaf, SiteKind::Write(key), when, count + 1);
            self.note_settings(key, answer, 1);
            let table = self.cases(leaf, when, |probe| {
                let must_write = probe.suppose_truth(trusted) && probe.is_unset(key);
                let choice = probe.suppose(answer, 0..=count as i64).max(must_write.into());
                if choice > 0 {
                    probe.store_setting(key, choice as usize - 1);
                }
                must_write
            });
            self.tree.has_trusted_outputs |= table.results().any(|&must_write| must_write);
        }
    }

    /// Marks a leaf that has just succeeded, where it has broken its promise by what it wrote.
    fn judge_writes(&mut self, leaf: usize, when: ExprId) {
        let Some(against) = self.system.shape.marks.by_node[leaf].wrote_against_promise else { return };
        let contract = &self.program.plan.nodes[leaf].contract;
        let scripts = contract.ensures.into_iter().chain(contract.on_success);
        let mut keys = Vec::from_iter(scripts.flat_map(|script| keys_of(self.program, script)));
        // What an entry without a declared range holds decides what else can be written to it.
        keys.extend(
            contract.writes.iter().filter(|key| self.program.plan.entries[key.index()].domain.count().is_none()),
        );
        let answers = self.probe(leaf, when, &keys, |probe, memory| probe.wrote_against_promise(memory, leaf));
        let surely = self.select(&answers, |&answer| answer == Answer::Yes);
        let perhaps = self.select(&answers, |&answer| answer == Answer::Maybe);
        // As in the explicit engine, the warnings are made without these runs.
        if self.system.shape.trusts_outputs && surely != ExprId::FALSE {
            self.tree.has_trusted_outputs = true;
            self.void = self.or(self.void, surely);
        }
        self.mark(&[against.surely], surely);
        self.mark(&[against.perhaps], perhaps);
        self.at_fault = self.or(surely, perhaps);
    }

    /// As a node returns: notes that the variables by which it keeps its promise are as it left them.
    pub(super) fn blame(&mut self, node: usize) {
        let at_fault = std::mem::replace(&mut self.at_fault, ExprId::FALSE);
        if at_fault != ExprId::FALSE {
            for key in variables_blamed_on(self.program, self.usages, node) {
                self.put(Settled(key), at_fault, 1);
            }
        }
    }

    /// Where a node uses a value that a leaf wrote against its promise, so that a fault there is not the tree's.
    pub(super) fn reads_broken_promise(&mut self, node: usize) -> ExprId {
        let program = self.program;
        let usages = self.usages;
        let variables = evaluated(program, node).flat_map(|root| variables_of(program, usages, root));
        let mut causes = Vec::from_iter(variables.map(|key| self.get(Settled(key))));
        causes.push(self.at_fault);
        self.exprs().or(&causes)
    }

    /// At the end of the tick: drops the runs in which a leaf is to blame for a promise that cannot be kept.
    pub(super) fn drop_broken_promises(&mut self) {
        let program = self.program;
        for (leaf, marks) in self.system.shape.marks.by_node.iter().enumerate() {
            let Some(against) = marks.wrote_against_promise else { continue };
            let surely = self.get(Register::Mark(against.surely));
            let perhaps = self.get(Register::Mark(against.perhaps));
            let mut is_blamed = self.or(surely, perhaps);
            for key in variables_left_by(program, self.usages, leaf) {
                is_blamed = self.is(is_blamed, Settled(key), 1);
            }
            let promise = promise_of(program, leaf);
            let answers = self.probe(leaf, is_blamed, &keys_of(program, promise), |probe, memory| {
                probe.can_keep(memory, leaf, promise)
            });
            let can_keep = self.where_yes(leaf, &answers);
            let is_broken = self.without(is_blamed, can_keep);
            let is_doubtful = self.and(is_broken, perhaps);
            self.cut_off(Cutoff::Contract(leaf), is_doubtful);
            let is_unkeepable = self.select(&answers, |&answer| answer == Answer::No);
            let is_void = self.without(is_unkeepable, perhaps);
            self.void = self.or(self.void, is_void);
        }
    }

    /// Before the tick: which of the promises that are due can be kept together.
    ///
    /// Promises that share no fact do not bear on each other, so each group is asked about alone.
    pub(super) fn keepable_promises(&mut self) -> Vec<PromiseGroup> {
        let program = self.program;
        let usages = self.usages;
        let mut groups: Vec<(Vec<usize>, BTreeSet<Key>)> = Vec::new();
        for leaf in program.promisers.iter().map(|&leaf| leaf as usize) {
            let mut leaves = vec![leaf];
            let mut keys = BTreeSet::from_iter(keys_of(program, promise_of(program, leaf)));
            let facts = Vec::from_iter(keys.iter().copied().filter(|key| usages[key.index()].source == Source::Fact));
            for (others, their_keys) in groups.extract_if(.., |(_, keys)| facts.iter().any(|fact| keys.contains(fact)))
            {
                leaves.extend(others);
                keys.extend(their_keys);
            }
            groups.push((leaves, keys));
        }
        let group = |(leaves, keys): (Vec<usize>, BTreeSet<Key>)| {
            let flags = Vec::from_iter(leaves.iter().map(|&leaf| self.get(Flag(leaf))));
            let allowed = self.cases(leaves[0], ExprId::TRUE, |case| {
                let due = leaves.iter().zip(&flags).filter(|&(_, &flag)| case.suppose_truth(flag));
                let due = Vec::from_iter(due.map(|(&leaf, _)| (leaf, promise_of(program, leaf))));
                for &key in keys.iter().filter(|key| !due.is_empty() && usages[key.index()].source != Source::Fact) {
                    case.load(key);
                }
                let mut probe = Probe::new(program, usages);
                let promises = probe.promises(&case.words, &due);
                case.work += probe.tries;
                promises
            });
            PromiseGroup { leaves, allowed }
        };
        groups.into_iter().map(group).collect()
    }

    /// Tests the promises that are due, and drops the runs that break more of them than they must.
    pub(super) fn hold_to_promises(&mut self, groups: &[PromiseGroup]) {
        let mut broken = std::collections::BTreeMap::new();
        for leaf in self.program.promisers.iter().map(|&leaf| leaf as usize) {
            let is_due = self.get(Flag(leaf));
            self.put(Flag(leaf), ExprId::TRUE, 0);
            let is_kept = self.test(leaf, is_due, promise_of(self.program, leaf));
            let is_broken = self.without(is_due, is_kept);
            self.mark(self.system.shape.marks.by_node[leaf].unkeepable.as_slice(), is_broken);
            self.observe(leaf, Observation::Unkeepable, is_broken);
            broken.insert(leaf, is_broken);
        }
        for PromiseGroup { leaves, allowed } in groups {
            for promises in BTreeSet::from_iter(allowed.results()) {
                let mut is_excess = self.select(allowed, |result| result == promises);
                let excused_sets = match promises {
                    Promises::Break(sets) => sets.clone(),
                    Promises::Undecided => vec![Vec::new()],
                };
                for excused in excused_sets {
                    let others = leaves.iter().filter(|leaf| !excused.contains(leaf));
                    let breaks_another = self.exprs().or(&Vec::from_iter(others.map(|leaf| broken[leaf])));
                    is_excess = self.and(is_excess, breaks_another);
                }
                match promises {
                    Promises::Break(_) => self.void = self.or(self.void, is_excess),
                    Promises::Undecided => self.cut_off(Cutoff::Contract(leaves[0]), is_excess),
                }
            }
        }
    }
}
