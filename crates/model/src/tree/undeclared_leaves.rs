//! The leaves on which a check has nothing to say until they have a contract, as no warning guesses what a leaf is.

use std::collections::BTreeSet;

use foreknow_runtime::tree::inner::Kind;

use super::Compiled;
use crate::behaviour::Summary;

impl Compiled {
    /// Says once which declaration would let a check look for a mistake that the tree's shape leaves room for.
    pub(super) fn describe_undeclared_leaves(&self, summary: &mut Summary) {
        let program = self.tree.program();
        let mut may_restart = BTreeSet::new();
        let mut may_go_stale = BTreeSet::new();
        for (node, plan) in program.plan.nodes.iter().enumerate().skip(1) {
            let parent = &program.nodes[program.nodes[node].parent as usize];
            let is_last = program.nodes[node].end == parent.end;
            if plan.kind != Kind::Leaf || !self.clauses[node].is_empty() || is_last {
                continue;
            }
            let is_first = program.nodes[node].parent as usize + 1 == node;
            match parent.kind {
                Kind::ReactiveSequence | Kind::ReactiveFallback if !self.conditions[node] => {
                    may_restart.insert(&*plan.id);
                }
                kind if kind.traits().is_sequence && (is_first || self.conditions[node]) => {
                    may_go_stale.insert(&*plan.id);
                }
                _ => {}
            }
        }
        let advice = [
            ("needs_results", may_restart, "if one can run, give it `results`, and `check` looks for restarts"),
            (
                "needs_condition",
                may_go_stale,
                "if one tests a fact, give it `succeeds_if`, and `check` looks for stale tests",
            ),
        ];
        for (key, leaves, advice) in advice.into_iter().filter(|(_, leaves, _)| !leaves.is_empty()) {
            let leaves = Vec::from_iter(leaves);
            summary.line("no_contract", &format!("{}: {advice}", leaves.join(", ")));
            summary.data.insert(key.into(), leaves.into());
        }
    }
}
