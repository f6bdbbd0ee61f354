//! Reports each contract that cannot be kept, with a run of the game that gets there.

use std::collections::BTreeSet;

use foreknow_model::Diagnostic;
use foreknow_model::tree::{Clause, Compiled};

use super::contracts::{Answer, Probe};
use super::system::TreeSystem;
use super::walker::{Note, Unkeepable};
use crate::assumption::listed;
use crate::explicit::{ExplicitChecker, Justice, TransitionSystem};

/// The reports so far, from one look at the tree or from several.
#[derive(Default)]
pub(super) struct Reports {
    pub(super) warnings: Vec<Diagnostic>,
    /// The leaves that have been reported for a call or an `ensures`, and those reported for not finishing.
    broken: BTreeSet<usize>,
    stuck: BTreeSet<usize>,
}

impl Reports {
    /// Takes in what a look shows by a real run. Says whether a closer look might show more.
    pub(super) fn gather(&mut self, checker: &mut ExplicitChecker<'_, TreeSystem<'_>>) -> bool {
        let mut has_doubts = false;
        for (leaf, flag) in checker.system.shape.marks.unkeepable.clone() {
            let states = &checker.found.states;
            let first = checker.found.graph.states().find(|&state| checker.system.has_flag(states.state(state), flag));
            let Some(state) = first.filter(|_| !self.broken.contains(&leaf)) else { continue };
            match checker.text_of_run_to(state) {
                Some(run_text) => {
                    let way = checker.found.path_to(state);
                    let before = checker.found.states.state(way[way.len() - 2]);
                    self.add_broken(&checker.system, leaf, before, &run_text);
                }
                None => has_doubts = true,
            }
        }
        for (constraint, state) in checker.found.stuck.clone() {
            let leaf = checker.system.shape.marks.finishing[constraint].node;
            if !self.stuck.contains(&leaf)
                && let Some(run_text) = checker.text_of_run_to(state)
            {
                self.add_stuck(checker.system.compiled, leaf, &run_text);
            }
        }
        // An abstraction can show a way to finish where the game has none.
        let system = &checker.system;
        let mut finishing = system.shape.marks.finishing.iter().zip(system.justice());
        let may_hide_one = checker.found.fidelity.adds_runs
            && finishing.any(|(leaf, &justice)| justice == Justice::MayGetStuck && !self.stuck.contains(&leaf.node));
        has_doubts || may_hide_one || checker.found.fidelity.drops_runs
    }

    pub(super) fn has_broken(&self, leaf: usize) -> bool {
        self.broken.contains(&leaf)
    }

    /// The contract was broken in the last tick of the run that `system` has just replayed, from the state `before`.
    pub(super) fn add_broken(&mut self, system: &TreeSystem<'_>, leaf: usize, before: &[u64], run_text: &str) {
        let compiled = system.compiled;
        let program = compiled.tree.program();
        let name = |node: usize| &program.plan.nodes[node].name;
        self.broken.insert(leaf);
        let is_call = |note: &Note<'_>| matches!(*note, Note::Unkeepable(node, Unkeepable::Results) if node == leaf);
        if system.last_notes.iter().any(is_call) {
            let clauses = clauses(compiled, leaf, &["results", "succeeds_if", "succeeds_only_if", "fails_if"]);
            let message =
                format!("`{}` can be called when no result keeps its contract: {}", name(leaf), quoted(&clauses));
            let hint = "the rules are checked as if it may then succeed or fail";
            return self.add(message, hint, &clauses, run_text);
        }
        let own = clauses(compiled, leaf, &["ensures"]);
        let can_hold_alone = program.plan.nodes[leaf].contract.ensures.is_some_and(|promise| {
            Probe::new(program, &system.shape.usages).can_keep(before, leaf, promise) == Answer::Yes
        });
        let message = if can_hold_alone {
            let due = program.promisers.iter().map(|&node| node as usize);
            let due = Vec::from_iter(due.filter(|&node| program.nodes[node].flag.get(before) == 1));
            let promises = due
                .iter()
                .map(|&node| format!("`{}` has {}", name(node), quoted(&clauses(compiled, node, &["ensures"]))));
            let message = format!(
                "contracts clash in the tick after their leaves succeed: {}",
                listed(&Vec::from_iter(promises))
            );
            self.broken.extend(due);
            message
        } else {
            format!("`{}` can succeed when nothing can make {} hold in the next tick", name(leaf), quoted(&own))
        };
        let hint = if can_hold_alone {
            "the rules are checked as if any one of them may give way"
        } else {
            "if the leaf sets a variable, list that under `writes` or set it in `on_success`"
        };
        self.add(message, hint, &own, run_text);
    }

    pub(super) fn add_stuck(&mut self, compiled: &Compiled, leaf: usize, run_text: &str) {
        self.stuck.insert(leaf);
        let name = &compiled.tree.program().plan.nodes[leaf].name;
        let causes = quoted(&clauses(compiled, leaf, &["results", "succeeds_if", "succeeds_only_if", "fails_if"]));
        let message = format!("`{name}` is said to finish, but can be left with no way to by {causes}");
        let hint = "the rules are checked as if it may then run for ever";
        self.add(message, hint, &clauses(compiled, leaf, &["finishes"]), run_text);
    }

    fn add(&mut self, message: String, hint: &str, clauses: &[&Clause], run_text: &str) {
        let mut warning = Diagnostic::warning("unkeepable-contract", message).with_hint(hint.to_owned());
        if let Some(first) = clauses.first() {
            warning = warning.at(first.place.clone());
        }
        // Leaves of one name have one contract, which is told of once.
        if self.warnings.iter().all(|known| known.message() != warning.message()) {
            self.warnings.push(run_text.lines().fold(warning, Diagnostic::with_note));
        }
    }
}

fn clauses<'a>(compiled: &'a Compiled, leaf: usize, keys: &[&str]) -> Vec<&'a Clause> {
    compiled.clauses[leaf].iter().filter(|clause| keys.contains(&&*clause.key)).collect()
}

fn quoted(clauses: &[&Clause]) -> String {
    listed(&Vec::from_iter(clauses.iter().map(|clause| format!("`{}`", clause.text()))))
}
