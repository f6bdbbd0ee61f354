//! The nodes that choose among children. This follows the runtime's `controls.rs`.

use foreknow_ir::{ExprId, Op};
use foreknow_runtime::tree::Status::{self, Failure, Running, Skipped, Success};
use foreknow_runtime::tree::inner::{Expr, Kind, Program, Yields};

use super::memory::Register::{self, Done, Flag, State, Timer};
use super::visit::{Entry, Statuses, ending};
use super::{Lowering, SiteKind};

/// What a guard's `state` says of its last test.
const SHUT: i64 = 0;
const OPEN: i64 = 1;
const JUST_OPENED: i64 = 2;

/// A count of children that a parallel node is given.
struct Threshold {
    count: ExprId,
    /// Whether it was given as a negative number.
    counts_back: ExprId,
    faults: ExprId,
}

/// What `state` holds while `child` is the current one.
fn place(node: usize, child: usize) -> i64 {
    (child - node - 1) as i64
}

impl Lowering<'_> {
    fn is_last_child(&self, node: usize, child: usize) -> bool {
        self.program.nodes[child].end == self.program.nodes[node].end
    }

    fn last_child(&self, node: usize) -> usize {
        self.program.children(node).last().unwrap_or(node + 1)
    }

    /// Clears the children and the current one, where the node does not return "running".
    fn end(&mut self, node: usize, statuses: Statuses) {
        let ended = self.not_running(statuses);
        self.reset_children(node, ended);
        if self.program.nodes[node].kind != Kind::Guard {
            self.put(State(node), ended, 0);
        }
    }

    pub(super) fn reactive(&mut self, node: usize, when: ExprId, onward: Status) -> Statuses {
        let mut statuses = Statuses::NONE;
        let mut active = when;
        let mut all_skipped = when;
        for child in self.program.children(node) {
            let passed_over = self.without(when, active);
            self.halt_if_running(child, passed_over);
            let mut own = self.visit(child, active);
            let skipped = own.take(Skipped);
            self.reset(child, skipped);
            all_skipped = self.and(all_skipped, skipped);
            active = self.or(own.take(onward), skipped);
            self.merge(&mut statuses, own);
        }
        statuses[onward] = self.without(active, all_skipped);
        statuses[Skipped] = all_skipped;
        statuses
    }

    /// A sequence or a fallback that resumes at its running child.
    pub(super) fn in_turn(&mut self, entry: Entry, onward: Status) -> Statuses {
        let Entry { node, when, resumed, .. } = entry;
        let layout = &self.program.nodes[node];
        let yields = layout.kind.traits().yields != Yields::Never;
        let has_memory = matches!(layout.kind, Kind::SequenceWithMemory | Kind::SequenceStar);

        // Where no child has done more than be skipped.
        let mut idle = self.is(when, State(node), 0);
        if layout.flag.exists() {
            let unflagged = self.is(resumed, Flag(node), 0);
            idle = self.or(idle, unflagged);
        }
        let mut statuses = Statuses::NONE;
        let mut going_on = ExprId::FALSE;
        // Each child, and where it is the current one for the next tick.
        let mut kept: Vec<(usize, ExprId)> = Vec::new();
        for child in self.program.children(node) {
            let is_current = self.is(when, State(node), place(node, child));
            let active = self.or(is_current, going_on);
            let was_running = if yields { self.get(Register::Running(child)) } else { ExprId::TRUE };
            let mut own = self.visit(child, active);
            idle = self.without(idle, own[onward]);
            kept.push((child, if has_memory { self.or(own[Running], own[Failure]) } else { own[Running] }));
            if self.is_last_child(node, child) {
                let acted = self.without(own[Skipped], idle);
                self.add(&mut own, onward, acted);
                own[Skipped] = self.and(own[Skipped], idle);
            } else {
                let passed = own.take(onward);
                let yielded = self.without(passed, was_running);
                self.wake_up(yielded);
                self.add(&mut own, Running, yielded);
                kept.push((self.program.nodes[child].end as usize, yielded));
                let at_once = self.and(passed, was_running);
                going_on = self.or(at_once, own.take(Skipped));
            }
            self.merge(&mut statuses, own);
        }

        self.put(State(node), when, 0);
        for &(child, is_kept) in &kept {
            self.put(State(node), is_kept, place(node, child));
        }
        let has_acted = self.without(statuses[Running], idle);
        self.set(Flag(node), when, has_acted);
        // Only a child that was skipped can still be running when its parent ends.
        let ended = self.not_running(statuses);
        for child in self.program.children(node) {
            if self.tree.sizes.skipping.contains(&child) {
                let later = Vec::from_iter(kept.iter().filter(|&&(at, _)| at > child).map(|&(_, is_kept)| is_kept));
                let is_before_place = self.exprs().or(&later);
                let halted = self.without(ended, is_before_place);
                self.halt_if_running(child, halted);
            }
        }
        statuses
    }

    /// Each child of a fallback that can abort the later ones, and its guard.
    fn guards(&self, node: usize) -> Vec<(usize, usize)> {
        let guarded = self.program.children(node).filter_map(|child| Some((child, self.program.guard_of(child)?)));
        guarded.filter(|&(_, guard)| self.program.is_watched(guard)).collect()
    }

    pub(super) fn watchful(&mut self, entry: Entry) -> Statuses {
        let node = entry.node;
        let mut searching = entry.when;
        let mut opened = Vec::new();
        for (child, guard) in self.guards(node) {
            let own_place = self.exprs().constant(place(node, child));
            let current = self.get(State(node));
            let is_higher = self.exprs().less(own_place, current);
            let tested = self.and(searching, is_higher);
            let was_shut = self.is(tested, State(guard), SHUT);
            let open = self.guard_test(guard, tested);
            let opens = self.and(open, was_shut);
            self.put(State(guard), tested, SHUT);
            self.put(State(guard), open, OPEN);
            self.put(State(guard), opens, JUST_OPENED);
            searching = self.without(searching, opens);
            opened.push((child, guard, opens));
        }
        let is_interrupted = self.exprs().or(&Vec::from_iter(opened.iter().map(|&(_, _, opens)| opens)));
        self.reset_children(node, is_interrupted);
        for &(child, _, opens) in &opened {
            self.put(State(node), opens, place(node, child));
        }

        let statuses = self.in_turn(entry, Failure);
        // A hook may have kept the guard from being entered.
        for (_, guard, opens) in opened {
            let unentered = self.is(opens, State(guard), JUST_OPENED);
            self.put(State(guard), unentered, OPEN);
        }
        let ended = self.not_running(statuses);
        self.forget_guards(node, ended);
        statuses
    }

    pub(super) fn forget_guards(&mut self, node: usize, when: ExprId) {
        // The guard under a subtree is watched too, but not by that subtree.
        if self.program.nodes[node].kind != Kind::SubTree {
            for (_, guard) in self.guards(node) {
                self.put(State(guard), when, SHUT);
            }
        }
    }

    fn guard_test(&mut self, guard: usize, when: ExprId) -> ExprId {
        if let Some(&condition) = self.program.plan.nodes[guard].args.get(2) {
            return self.test(guard, when, condition);
        }
        let statuses = self.visit(guard + 1, when);
        self.reset(guard + 1, when);
        statuses[Success]
    }

    pub(super) fn guard(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, resumed, .. } = entry;
        let mut trusted = self.is(when, State(node), JUST_OPENED);
        let aborts_itself = self.program.fixed(node, 0) == Some(1);
        if !aborts_itself {
            trusted = self.or(trusted, resumed);
        }
        let tested = self.without(when, trusted);
        let passed = self.guard_test(node, tested);
        let open = self.or(trusted, passed);
        self.put(State(node), when, SHUT);
        if self.program.is_watched(node) {
            self.put(State(node), open, OPEN);
        }
        let mut statuses = self.visit(self.last_child(node), open);
        let shut = self.without(tested, passed);
        self.add(&mut statuses, Failure, shut);
        self.end(node, statuses);
        statuses
    }

    fn threshold(&mut self, node: usize, when: ExprId, arg: usize) -> Threshold {
        let program = self.program;
        let (table, faults) = self.attempt(node, when, |probe| program.threshold(probe, node, arg));
        Threshold {
            count: self.number(&table, |result| result.map_or(0, |(count, _)| count as i64)),
            counts_back: self.number(&table, |result| result.is_ok_and(|(_, counts_back)| counts_back).into()),
            faults,
        }
    }

    /// The thresholds for successes and for failures, and where both could be read.
    fn thresholds(&mut self, node: usize, when: ExprId) -> (Threshold, Threshold, ExprId) {
        let needed = self.threshold(node, when, 0);
        let when = self.without(when, needed.faults);
        let fatal = self.threshold(node, when, 1);
        let when = self.without(when, fatal.faults);
        (needed, fatal, when)
    }

    /// `count`, and one more where `more` holds.
    fn count_up(&mut self, count: ExprId, more: ExprId) -> ExprId {
        self.exprs().binary(Op::Add, count, more)
    }

    /// How many children have ended with this status in earlier ticks.
    fn tally(&mut self, node: usize, status: Status) -> ExprId {
        let mut count = ExprId::FALSE;
        for child in self.program.children(node) {
            let has_ended_so = self.is(ExprId::TRUE, Done(child), ending(status));
            count = self.count_up(count, has_ended_so);
        }
        count
    }

    /// Where so many have failed that too few can succeed, or just as many as is fatal.
    fn is_lost(&mut self, node: usize, failures: ExprId, needed: &Threshold, fatal: &Threshold) -> ExprId {
        let children = self.program.plan.nodes[node].children;
        let exprs = self.exprs();
        let children = exprs.constant(children.into());
        let spare = exprs.binary(Op::Subtract, children, needed.count);
        let causes = [exprs.less(spare, failures), exprs.equal(failures, fatal.count)];
        exprs.or(&causes)
    }

    /// Where at least `least` of `terms` hold. "Any" and "all" need no sum, which a SAT solver reasons about slowly.
    fn at_least(&mut self, least: ExprId, terms: &[ExprId], sum: ExprId) -> ExprId {
        let exprs = self.exprs();
        match exprs.as_constant(least) {
            Some(1) => exprs.or(terms),
            Some(least) if least == terms.len() as i64 => exprs.and(terms),
            _ => exprs.at_most(least, sum),
        }
    }

    pub(super) fn parallel(&mut self, node: usize, when: ExprId) -> Statuses {
        let (needed, fatal, mut undecided) = self.thresholds(node, when);
        let children = Vec::from_iter(self.program.children(node));
        let mut successes = self.tally(node, Success);
        let mut failures = self.tally(node, Failure);
        let [mut has_succeeded, mut has_failed] = [Success, Failure].map(|status| {
            Vec::from_iter(children.iter().map(|&child| self.is(ExprId::TRUE, Done(child), ending(status))))
        });
        let needs_all = self.exprs().as_constant(needed.count) == Some(children.len() as i64);
        let any_failure_is_fatal = needs_all && self.exprs().bounds(fatal.count).low > 0;
        let mut all_skipped = undecided;
        let mut statuses = Statuses::NONE;
        for (place, &child) in children.iter().enumerate() {
            let active = self.is(undecided, Done(child), 0);
            let own = self.visit(child, active);
            let counted_skip = self.and(own[Skipped], needed.counts_back);
            let counts_as_success = self.or(own[Success], counted_skip);
            successes = self.count_up(successes, counts_as_success);
            failures = self.count_up(failures, own[Failure]);
            has_succeeded[place] = self.or(has_succeeded[place], counts_as_success);
            has_failed[place] = self.or(has_failed[place], own[Failure]);
            all_skipped = self.and(all_skipped, own[Skipped]);

            let is_won = self.at_least(needed.count, &has_succeeded, successes);
            let won = self.and(undecided, is_won);
            undecided = self.without(undecided, is_won);
            let is_lost = if any_failure_is_fatal {
                self.exprs().or(&has_failed)
            } else {
                self.is_lost(node, failures, &needed, &fatal)
            };
            let lost = self.and(undecided, is_lost);
            undecided = self.without(undecided, is_lost);
            self.add(&mut statuses, Success, won);
            self.add(&mut statuses, Failure, lost);
        }
        self.end(node, statuses);
        statuses[Skipped] = self.and(undecided, all_skipped);
        statuses[Running] = self.without(undecided, all_skipped);
        let faults = self.or(needed.faults, fatal.faults);
        self.abort(node, faults, &mut statuses);
        statuses
    }

    pub(super) fn ordered_parallel(&mut self, node: usize, when: ExprId) -> Statuses {
        let (needed, fatal, mut undecided) = self.thresholds(node, when);
        let mut successes = ExprId::FALSE;
        let mut failures = ExprId::FALSE;
        let mut statuses = Statuses::NONE;
        for child in self.program.children(node) {
            let had_succeeded = self.is(undecided, Done(child), ending(Success));
            let had_failed = self.is(undecided, Done(child), ending(Failure));
            let active = self.is(undecided, Done(child), 0);
            let own = self.visit(child, active);
            let succeeded = self.or(had_succeeded, own[Success]);
            let failed = self.or(had_failed, own[Failure]);
            successes = self.count_up(successes, succeeded);
            failures = self.count_up(failures, failed);

            let is_won = self.exprs().equal(successes, needed.count);
            let won = self.and(succeeded, is_won);
            let is_lost = self.is_lost(node, failures, &needed, &fatal);
            let lost = self.and(failed, is_lost);
            let decided = self.or(won, lost);
            undecided = self.without(undecided, decided);
            self.add(&mut statuses, Success, won);
            self.add(&mut statuses, Failure, lost);
        }
        self.end(node, statuses);
        statuses[Running] = undecided;
        let faults = self.or(needed.faults, fatal.faults);
        self.abort(node, faults, &mut statuses);
        statuses
    }

    pub(super) fn parallel_all(&mut self, node: usize, when: ExprId) -> Statuses {
        let fatal = self.threshold(node, when, 0);
        let when = self.without(when, fatal.faults);
        let mut failures = self.tally(node, Failure);
        let mut all_skipped = when;
        let mut any_running = ExprId::FALSE;
        for child in self.program.children(node) {
            let active = self.is(when, Done(child), 0);
            let own = self.visit(child, active);
            failures = self.count_up(failures, own[Failure]);
            all_skipped = self.and(all_skipped, own[Skipped]);
            any_running = self.or(any_running, own[Running]);
        }
        let goes_on = self.or(any_running, all_skipped);
        let ended = self.without(when, goes_on);
        let is_tolerated = self.exprs().less(failures, fatal.count);
        let mut statuses = Statuses::only(Success, self.and(ended, is_tolerated));
        statuses[Failure] = self.without(ended, is_tolerated);
        self.end(node, statuses);
        statuses[Running] = any_running;
        statuses[Skipped] = all_skipped;
        self.abort(node, fatal.faults, &mut statuses);
        statuses
    }

    pub(super) fn if_then_else(&mut self, node: usize, when: ExprId) -> Statuses {
        let branches = Vec::from_iter(self.program.children(node).skip(1));
        let tested = self.is(when, State(node), 0);
        let answer = self.visit(node + 1, tested);
        let mut statuses = Statuses::NONE;
        for (&branch, chosen) in branches.iter().zip([answer[Success], answer[Failure]]) {
            let kept = self.is(when, State(node), place(node, branch));
            self.put(State(node), chosen, place(node, branch));
            let active = self.or(chosen, kept);
            let own = self.visit(branch, active);
            self.merge(&mut statuses, own);
        }
        self.end(node, statuses);
        if branches.len() == 1 {
            self.add(&mut statuses, Failure, answer[Failure]);
        }
        self.after_condition(node, answer, statuses)
    }

    pub(super) fn while_do_else(&mut self, node: usize, when: ExprId) -> Statuses {
        let branches = Vec::from_iter(self.program.children(node).skip(1));
        let answer = self.visit(node + 1, when);
        self.leaves_branch_waiting |= answer[Running] != ExprId::FALSE;
        for (&branch, left) in branches.iter().zip([answer[Failure], answer[Success]]) {
            self.reset(branch, left);
        }
        let mut statuses = Statuses::only(Failure, if branches.len() == 1 { answer[Failure] } else { ExprId::FALSE });
        for (&branch, taken) in branches.iter().zip([answer[Success], answer[Failure]]) {
            let own = self.visit(branch, taken);
            self.merge(&mut statuses, own);
        }
        self.end(node, statuses);
        self.after_condition(node, answer, statuses)
    }

    /// Adds the ticks in which the condition of a branching node gave no answer.
    fn after_condition(&mut self, node: usize, answer: Statuses, mut statuses: Statuses) -> Statuses {
        self.add(&mut statuses, Running, answer[Running]);
        self.note_fault(node, answer[Skipped]);
        self.abort(node, answer[Skipped], &mut statuses);
        statuses
    }

    /// `state` is one more than the running child's place, or 0.
    pub(super) fn switch(&mut self, node: usize, when: ExprId) -> Statuses {
        let program = self.program;
        let table = self.cases(node, when, |probe| program.switch_case(probe, node));
        let mut choices = Vec::new();
        for (position, child) in program.children(node).enumerate() {
            let chosen = self.select(&table, |&case| case == position);
            let was_running = self.is(when, State(node), place(node, child) + 1);
            let left = self.without(was_running, chosen);
            self.reset(child, left);
            choices.push((child, chosen));
        }
        self.put(State(node), when, 0);
        let mut statuses = Statuses::NONE;
        for (child, chosen) in choices {
            let own = self.visit(child, chosen);
            self.put(State(node), own[Running], place(node, child) + 1);
            self.merge(&mut statuses, own);
        }
        let finished = self.finished(statuses);
        self.reset_children(node, finished);
        statuses
    }

    pub(super) fn try_catch(&mut self, node: usize, when: ExprId) -> Statuses {
        let catch = self.last_child(node);
        let current = self.get(State(node));
        let mut statuses = Statuses::NONE;
        let mut going_on = ExprId::FALSE;
        let mut failed = ExprId::FALSE;
        for child in self.program.children(node) {
            if child == catch {
                // All that it tries has passed.
                let has_acted = self.is(going_on, Flag(node), 1);
                statuses[Success] = has_acted;
                statuses[Skipped] = self.without(going_on, has_acted);
                self.reset_children(node, failed);
                going_on = failed;
            }
            let is_current = self.exprs().is(current, place(node, child));
            let is_current = self.and(when, is_current);
            let active = self.or(is_current, going_on);
            self.put(State(node), active, place(node, child));
            let own = self.visit(child, active);
            self.add(&mut statuses, Running, own[Running]);
            if child == catch {
                statuses[Failure] = self.not_running(own);
            } else {
                self.put(Flag(node), own[Success], 1);
                failed = self.or(failed, own[Failure]);
                going_on = self.or(own[Success], own[Skipped]);
            }
        }
        // Where no try can be skipped the flag is always set, but that is not seen from its expression.
        if self.program.children(node).all(|child| !self.tree.sizes.skipping.contains(&child)) {
            let unflagged = statuses.take(Skipped);
            self.add(&mut statuses, Success, unflagged);
        }
        let ended = self.not_running(statuses);
        self.put(Flag(node), ended, 0);
        self.end(node, statuses);
        statuses
    }

    pub(super) fn catch_on_halt(&mut self, node: usize, when: ExprId) {
        let program = self.program;
        let catch = self.last_child(node);
        let is_catching = self.is(when, State(node), place(node, catch));
        let is_trying = self.without(when, is_catching);
        let table = self.cases(node, is_trying, |probe| program.flag_arg(probe, node));
        let catches = self.select(&table, |&flag| flag == Some(true));
        self.reset_children(node, catches);
        self.visit(catch, catches);
    }

    /// `state` is as for a switch. Each try ends the tick or rules out a child, so there are as many as children.
    pub(super) fn random(&mut self, node: usize, when: ExprId) -> Statuses {
        let program = self.program;
        let has_weight = |&weight: &u32| !matches!(program.plan.exprs[weight as usize], Expr::Int(..=0));
        let weighted =
            program.children(node).zip(&program.plan.nodes[node].args).enumerate().take(Program::MOST_RANDOM);
        let children =
            Vec::from_iter(weighted.filter(|(_, (_, weight))| has_weight(weight)).map(|(at, (child, _))| (at, child)));
        let mut statuses = Statuses::NONE;
        let mut looking = self.is(when, State(node), 0);
        let mut resumed =
            Vec::from_iter(children.iter().map(|&(_, child)| self.is(when, State(node), place(node, child) + 1)));
        for _ in 0..children.len() {
            let (picked, exhausted) = self.pick(node, looking, &children);
            self.add(&mut statuses, Failure, exhausted);
            looking = ExprId::FALSE;
            for ((&(_, child), picked), resumed) in children.iter().zip(picked).zip(&mut resumed) {
                let active = self.or(picked, std::mem::replace(resumed, ExprId::FALSE));
                self.put(State(node), active, place(node, child) + 1);
                let mut own = self.visit(child, active);
                let rejected = self.or(own.take(Failure), own.take(Skipped));
                self.reset(child, rejected);
                self.put(Done(child), rejected, ending(Failure));
                looking = self.or(looking, rejected);
                self.merge(&mut statuses, own);
            }
        }
        self.add(&mut statuses, Failure, looking);
        self.end(node, statuses);
        statuses
    }

    /// Picks one of `children` that has not been tried: the one at the position that the input names, or else the first.
    ///
    /// Returns where each is picked, and where none is left.
    fn pick(&mut self, node: usize, when: ExprId, children: &[(usize, usize)]) -> (Vec<ExprId>, ExprId) {
        let mut untried = Vec::from_iter(children.iter().map(|&(_, child)| self.is(when, Done(child), 0)));
        if let Some(weights) = self.system.compiled.degrees.get(&node) {
            for (untried, &(position, _)) in untried.iter_mut().zip(children) {
                *untried = self.is_positive(node, *untried, &weights[position]);
            }
        }
        let is_any_left = self.exprs().or(&untried);
        let answer = self.ask(node, SiteKind::Result, is_any_left, self.program.plan.nodes[node].children as usize);
        let mut picked = Vec::new();
        for (&(position, _), &untried) in children.iter().zip(&untried) {
            let is_named = self.exprs().is(answer, position as i64);
            picked.push(self.and(untried, is_named));
        }
        let is_any_named = self.exprs().or(&picked);
        let mut unpicked = self.without(when, is_any_named);
        for (picked, untried) in picked.iter_mut().zip(untried) {
            let is_first = self.and(unpicked, untried);
            *picked = self.or(*picked, is_first);
            unpicked = self.without(unpicked, untried);
        }
        (picked, self.without(when, is_any_left))
    }

    pub(super) fn service(&mut self, node: usize, when: ExprId) -> Statuses {
        let due = self.is(when, Timer(node), 0);
        let faults = self.start_timer(node, due);
        let when = self.without(when, faults);
        let due = self.without(due, faults);
        let branch = self.last_child(node);
        for child in self.program.children(node).take_while(|&child| child != branch) {
            let goes_on = self.while_running(child, when);
            let active = self.or(due, goes_on);
            self.visit(child, active);
        }
        let mut statuses = self.visit(branch, when);
        let ended = self.not_running(statuses);
        self.put(Timer(node), ended, 0);
        self.end(node, statuses);
        self.abort(node, faults, &mut statuses);
        statuses
    }
}
