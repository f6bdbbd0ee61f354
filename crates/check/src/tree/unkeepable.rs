//! Reports each contract that cannot be kept, with a run of the game that gets there.

use std::collections::BTreeSet;

use foreknow_model::Diagnostic;
use foreknow_model::tree::{Clause, Compiled};

use super::contracts::{Answer, Probe};
use super::subject::Subject;
use super::walker::{Note, Unkeepable};
use crate::assumption::listed;
use crate::enumerated::{Enumerable, ExplicitChecker, Justice};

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
    pub(super) fn gather(&mut self, inquiry: &mut ExplicitChecker<'_, Subject<'_>>) -> bool {
        let mut has_doubts = false;
        for (leaf, flag) in inquiry.subject.shape.marks.unkeepable.clone() {
            let states = &inquiry.found.states;
            let first = inquiry.found.graph.states().find(|&state| inquiry.subject.has_flag(states.state(state), flag));
            let Some(state) = first.filter(|_| !self.broken.contains(&leaf)) else { continue };
            match inquiry.story_of_way_to(state) {
                Some(story) => self.add_broken(inquiry, leaf, state, &story),
                None => has_doubts = true,
            }
        }
        for (constraint, state) in inquiry.found.stuck.clone() {
            let leaf = inquiry.subject.shape.marks.finishing[constraint].node;
            if !self.stuck.contains(&leaf)
                && let Some(story) = inquiry.story_of_way_to(state)
            {
                self.add_stuck(inquiry.subject.compiled, leaf, &story);
            }
        }
        // An abstraction can show a way to finish where the game has none.
        let subject = &inquiry.subject;
        let mut finishing = subject.shape.marks.finishing.iter().zip(subject.justice());
        let may_hide_one = inquiry.found.fidelity.adds_runs
            && finishing.any(|(leaf, &justice)| justice == Justice::MayGetStuck && !self.stuck.contains(&leaf.node));
        has_doubts || may_hide_one || inquiry.found.fidelity.drops_runs
    }

    /// `state` ends the run that was just replayed.
    fn add_broken(&mut self, inquiry: &ExplicitChecker<'_, Subject<'_>>, leaf: usize, state: u32, story: &str) {
        let subject = &inquiry.subject;
        let compiled = subject.compiled;
        let program = compiled.tree.program();
        let name = |node: usize| &program.plan.nodes[node].name;
        self.broken.insert(leaf);
        let is_call = |note: &Note<'_>| matches!(*note, Note::Unkeepable(node, Unkeepable::Results) if node == leaf);
        if subject.last_notes.iter().any(is_call) {
            let clauses = clauses(compiled, leaf, &["results", "succeeds_if", "succeeds_only_if", "fails_if"]);
            let message =
                format!("`{}` can be called when no result keeps its contract: {}", name(leaf), quoted(&clauses));
            let hint = "the rules are checked as if it may then succeed or fail";
            return self.add(message, hint, &clauses, story);
        }
        let own = clauses(compiled, leaf, &["ensures"]);
        let way = inquiry.found.path_to(state);
        let before = inquiry.found.states.state(way[way.len() - 2]);
        let can_hold_alone = program.plan.nodes[leaf].contract.ensures.is_some_and(|promise| {
            Probe::new(program, &subject.shape.usages).can_keep(before, leaf, promise) == Answer::Yes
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
        let hint = match can_hold_alone {
            true => "the rules are checked as if any one of them may give way",
            false => "if the leaf sets a variable, list that under `writes` or set it in `on_success`",
        };
        self.add(message, hint, &own, story);
    }

    fn add_stuck(&mut self, compiled: &Compiled, leaf: usize, story: &str) {
        self.stuck.insert(leaf);
        let name = &compiled.tree.program().plan.nodes[leaf].name;
        let causes = quoted(&clauses(compiled, leaf, &["results", "succeeds_if", "succeeds_only_if", "fails_if"]));
        let message = format!("`{name}` is said to finish, but can be left with no way to by {causes}");
        let hint = "the rules are checked as if it may then run for ever";
        self.add(message, hint, &clauses(compiled, leaf, &["finishes"]), story);
    }

    fn add(&mut self, message: String, hint: &str, clauses: &[&Clause], story: &str) {
        let mut warning = Diagnostic::warning("unkeepable-contract", message).with_hint(hint.to_owned());
        if let Some(first) = clauses.first() {
            warning = warning.at(first.place.clone());
        }
        // Leaves of one name have one contract, which is told of once.
        if self.warnings.iter().all(|known| known.message() != warning.message()) {
            self.warnings.push(story.lines().fold(warning, Diagnostic::with_note));
        }
    }
}

fn clauses<'a>(compiled: &'a Compiled, leaf: usize, keys: &[&str]) -> Vec<&'a Clause> {
    compiled.clauses[leaf].iter().filter(|clause| keys.contains(&&*clause.key)).collect()
}

fn quoted(clauses: &[&Clause]) -> String {
    listed(&Vec::from_iter(clauses.iter().map(|clause| format!("`{}`", clause.text()))))
}
