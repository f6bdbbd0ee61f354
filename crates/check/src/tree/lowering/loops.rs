//! The nodes that tick one child again and again, and the passes of `tickOnce`. This follows the runtime's `loops.rs`.

use foreknow_ir::{ExprId, Op};
use foreknow_runtime::tree::Fault;
use foreknow_runtime::tree::Status::{self, Failure, Running, Skipped};
use foreknow_runtime::tree::inner::{MOST_ROUNDS, Use};

use super::memory::Register::{self, Flag, State, WakeUp};
use super::scripts::Amount;
use super::visit::{Entry, Statuses};
use super::{Cutoff, Lowering};

/// A loop within a tick whose count is at most this is always written out whole.
const MOST_UNROLLED: i64 = 16;

/// What a loop over a list finds when it looks for its next item.
#[derive(Clone, Copy, PartialEq)]
enum NextItem {
    /// It has handed one out, and so has taken this many.
    Taken(u32),
    /// The list has ended after this many, and the loop returns this.
    End(u32, Status),
}

/// Any other limit does what the nearest of these does, as no count goes beyond them.
fn as_limit(limit: i64) -> Result<i64, Fault> {
    Ok(limit.clamp(-2, u32::MAX.into()))
}

impl Lowering<'_> {
    /// Asks for another pass, if the tree is ticked as by `tickOnce`.
    pub(super) fn wake_up(&mut self, when: ExprId) {
        if self.program.plan.tick_once && when != ExprId::FALSE {
            self.widen(WakeUp, 1);
            self.put(WakeUp, when, 1);
        }
    }

    /// Passes through the tree for as long as it runs and has been woken up.
    pub(super) fn passes(&mut self) {
        let mut active = ExprId::TRUE;
        let passes = self.program.most_passes.min(self.depth.rounds + 1);
        for _ in 0..passes {
            let statuses = self.visit(0, active);
            active = self.is(statuses[Running], WakeUp, 1);
            self.put(WakeUp, active, 0);
        }
        if passes == self.program.most_passes {
            self.note_fault(0, active);
        } else {
            self.cut_off(Cutoff::Round(0), active);
        }
    }

    /// Passes the statuses on. The count is kept while the child runs, and also if it is skipped.
    fn end_repeat(&mut self, node: usize, mut statuses: Statuses, faults: ExprId) -> Statuses {
        let finished = self.finished(statuses);
        self.put(State(node), finished, 0);
        let ended = self.not_running(statuses);
        self.reset(node + 1, ended);
        self.abort(node, faults, &mut statuses);
        statuses
    }

    /// `when`, and that a loop with this count has a round left.
    fn has_rounds_left(&mut self, when: ExprId, count: ExprId, limit: ExprId) -> ExprId {
        let exprs = self.exprs();
        let reasons = [exprs.is(limit, -1), exprs.less(count, limit)];
        let has_rounds = exprs.or(&reasons);
        self.and(when, has_rounds)
    }

    /// Version 4's loops. A round that began in this tick is its last, so the child is ticked at most twice.
    pub(super) fn repeat(&mut self, node: usize, when: ExprId, again: Status) -> Statuses {
        if self.program.plan.nodes[node].args.len() > 1 {
            return self.repeat_counted(node, when, again);
        }
        let mut statuses = Statuses::NONE;
        let mut faults = ExprId::FALSE;
        let mut count = self.get(State(node));
        let mut active = when;
        let mut yields = ExprId::FALSE;
        for round in 0..3 {
            let limit = self.amount(node, active, as_limit);
            self.widen(State(node), limit.most - 1);
            faults = self.or(faults, limit.faults);
            active = self.without(active, limit.faults);
            let goes_on = self.has_rounds_left(active, count, limit.value);
            let is_over = self.without(active, goes_on);
            self.add(&mut statuses, again, is_over);
            self.set(State(node), goes_on, count);

            let yielded = self.and(goes_on, yields);
            self.wake_up(yielded);
            self.add(&mut statuses, Running, yielded);
            let ticked = self.without(goes_on, yields);
            // Only the first round can have begun in an earlier tick.
            let was_running = if round == 0 { self.get(Register::Running(node + 1)) } else { ExprId::FALSE };
            yields = self.without(ExprId::TRUE, was_running);
            let mut own = self.visit(node + 1, ticked);
            active = own.take(again);
            self.merge(&mut statuses, own);

            let exprs = self.exprs();
            let is_endless = exprs.is(limit.value, -1);
            let higher = exprs.plus(count, 1);
            count = exprs.case(&[(is_endless, count)], higher);
        }
        self.end_repeat(node, statuses, faults)
    }

    /// Reads the limit of a loop that counts every round. Returns it, and where the loop has a round to make.
    fn begin_rounds(&mut self, node: usize, when: ExprId) -> (Amount, ExprId) {
        let limit = self.amount(node, when, as_limit);
        let when = self.without(when, limit.faults);
        // A count that the tree spells out cannot have run out between ticks.
        if self.program.fixed(node, 0) > Some(0) {
            return (limit, when);
        }
        let count = self.get(State(node));
        (limit, self.has_rounds_left(when, count, limit.value))
    }

    /// The count stops at its ceiling, but never short of the limit.
    fn count_round(&mut self, node: usize, when: ExprId, limit: Amount) {
        let foreseen = i64::from(self.program.count_ceiling(node).unwrap_or(0));
        let highest = i64::from(i32::MAX);
        self.widen(State(node), foreseen.max(limit.most.min(highest)));
        let count = self.get(State(node));
        let exprs = self.exprs();
        let [foreseen, highest] = [foreseen, highest].map(|number| exprs.constant(number));
        let limit = exprs.min(limit.value, highest);
        let ceiling = exprs.max(foreseen, limit);
        let higher = exprs.plus(count, 1);
        let counted = exprs.min(higher, ceiling);
        self.set(State(node), when, counted);
    }

    /// As [`Self::repeat`], for a count that may change.
    fn repeat_counted(&mut self, node: usize, when: ExprId, again: Status) -> Statuses {
        let (mut limit, mut active) = self.begin_rounds(node, when);
        let faults = limit.faults;
        let has_begun = self.or(active, faults);
        let mut statuses = Statuses::only(again, self.without(when, has_begun));
        for round in 0..2 {
            let was_running = if round == 0 { self.get(Register::Running(node + 1)) } else { ExprId::FALSE };
            let mut own = self.visit(node + 1, active);
            let counted = own.take(again);
            self.count_round(node, counted, limit);
            // A retry sees at once what its child did to the count, and a repeat only in the next tick.
            if again == Failure {
                limit = self.limit_again(node, counted, limit);
            }
            let count = self.get(State(node));
            let goes_on = self.has_rounds_left(counted, count, limit.value);
            own[again] = self.without(counted, goes_on);
            let yielded = self.without(goes_on, was_running);
            self.wake_up(yielded);
            self.add(&mut own, Running, yielded);
            self.merge(&mut statuses, own);
            active = self.and(goes_on, was_running);
        }
        self.end_repeat(node, statuses, faults)
    }

    /// The limit as it is now, or the `earlier` one where it can no longer be read.
    fn limit_again(&mut self, node: usize, when: ExprId, earlier: Amount) -> Amount {
        let program = self.program;
        let table = self.cases(node, when, |probe| {
            let amount = program.amount(probe, program.plan.nodes[node].args[0], Use::Count).ok()?;
            probe.has_read_unknown |= amount.is_none();
            as_limit(amount?).ok()
        });
        let is_unread = self.number(&table, |limit| limit.is_none().into());
        let now = self.number(&table, |limit| limit.unwrap_or_default());
        let most = table.results().flatten().copied().fold(earlier.most, i64::max);
        Amount { value: self.exprs().case(&[(is_unread, earlier.value)], now), most, faults: ExprId::FALSE }
    }

    /// Version 3's loops, which go on within the tick until their child runs.
    pub(super) fn repeat_at_once(&mut self, node: usize, when: ExprId, again: Status) -> Statuses {
        let (limit, mut active) = self.begin_rounds(node, when);
        let mut faults = limit.faults;
        let has_begun = self.or(active, faults);
        let mut statuses = Statuses::only(again, self.without(when, has_begun));

        // The runtime cuts short a loop that may need more than its share of the rounds. One that goes on from an
        // earlier tick gets one more.
        let share = self.program.most_rounds[node];
        let was_running = self.get(Register::Running(node + 1));
        let exprs = self.exprs();
        let is_endless = exprs.is(limit.value, -1);
        let [share_rounds, least_rounds] = [share, share.min(MOST_ROUNDS)].map(|rounds| exprs.constant(rounds.into()));
        let is_long = exprs.less(share_rounds, limit.value);
        let is_open = exprs.or(&[is_endless, is_long]);
        let most_rounds = exprs.binary(Op::Add, was_running, least_rounds);

        let unrolled = match is_endless {
            ExprId::FALSE if limit.most <= MOST_UNROLLED => limit.most,
            _ => self.depth.rounds.into(),
        };
        for round in 1..=unrolled {
            let mut own = self.visit(node + 1, active);
            let counted = own.take(again);
            self.count_round(node, counted, limit);
            let count = self.get(State(node));
            active = self.has_rounds_left(counted, count, limit.value);
            own[again] = self.without(counted, active);
            self.merge(&mut statuses, own);

            let is_last = self.exprs().is(most_rounds, round);
            let is_cut_short = self.exprs().and(&[active, is_open, is_last]);
            self.note_fault(node, is_cut_short);
            faults = self.or(faults, is_cut_short);
            active = self.without(active, is_cut_short);
        }
        if is_endless != ExprId::FALSE || unrolled < limit.most {
            self.cut_off(Cutoff::Round(node), active);
        }
        self.end_repeat(node, statuses, faults)
    }

    pub(super) fn drop_list_copy(&mut self, node: usize, when: ExprId) {
        let program = self.program;
        if program.list_copy(node).is_some() {
            self.cases(node, when, |probe| program.drop_list_copy(probe, node));
        }
    }

    /// One item of a list in each round. `state` counts the items taken, and `flag` says that the child runs.
    pub(super) fn for_each(&mut self, entry: Entry) -> Statuses {
        let Entry { node, when, .. } = entry;
        let program = self.program;
        let was_running = self.get(Register::Running(node));
        let count = self.get(State(node));
        let most_taken = self.exprs().bounds(count).high;
        let fetches = self.is(when, Flag(node), 0);
        let (table, faults) = self.attempt(node, fetches, |probe| {
            // The copy is replaced without being read, and keeps its type.
            if let Some(copy) = program.list_copy(node) {
                probe.load(copy);
            }
            let resumed = probe.suppose_truth(was_running);
            let taken = if resumed { probe.suppose(count, 0..=most_taken) as u32 } else { 0 };
            match program.take_item(probe, node, resumed, taken)? {
                Some(taken) => Ok(NextItem::Taken(taken)),
                None => Ok(NextItem::End(taken, program.status_arg(probe, node)?)),
            }
        });
        let taken = |result: &Result<NextItem, Fault>| match *result {
            Ok(NextItem::Taken(taken)) => i64::from(taken),
            Ok(NextItem::End(taken, status)) if !status.is_finished() => taken.into(),
            Ok(NextItem::End(..)) | Err(_) => 0,
        };
        // Doubling finds the length of a long list in a few passes.
        let most = table.results().map(taken).fold(0, i64::max);
        if most > self.most(State(node)) {
            self.widen(State(node), 2 * most - 1);
        }
        let taken = self.number(&table, taken);
        self.set(State(node), fetches, taken);

        let mut statuses = Statuses::NONE;
        for status in Status::ALL {
            statuses[status] =
                self.select(&table, |result| matches!(*result, Ok(NextItem::End(_, end)) if end == status));
        }
        let has_no_item = self.select(&table, |result| !matches!(result, Ok(NextItem::Taken(_))));
        let entered = self.without(when, has_no_item);
        let own = self.visit(node + 1, entered);
        self.set(Flag(node), entered, own[Running]);
        self.put(State(node), own[Failure], 0);
        self.add(&mut statuses, Failure, own[Failure]);
        let goes_on = self.without(entered, own[Failure]);
        self.add(&mut statuses, Running, goes_on);

        // A loop that is skipped at the end of its list stays as it was, running or not.
        let stays = self.and(statuses[Skipped], was_running);
        let keeps_copy = self.or(statuses[Running], stays);
        let drops_copy = self.without(when, keeps_copy);
        self.drop_list_copy(node, drops_copy);
        self.abort(node, faults, &mut statuses);
        statuses
    }
}
