//! The nodes that tick one child again and again, and the tick that passes through the tree again when it is woken.
//!
//! BehaviorTree.CPP lets some of these go on for ever within one tick. Here each has a share of [`MOST_WORK`], and a
//! [`Fault::Endless`] when that is used up.

use alloc::vec;
use alloc::vec::Vec;

use super::conversion::{real_number, whole_number};
use super::kind::{State, Yields};
use super::tick::is_running;
use super::{Driver, Expr, Fault, Key, Kind, Program, Status, Use, Value};

/// The most rounds in one tick of a loop that has no end in sight.
pub const MOST_ROUNDS: u32 = 1000;
/// The most times that loops within loops may tick one node in one tick.
pub const MOST_WORK: u32 = 1 << 22;

/// What a repeat whose limit is an entry remembers once the verifier has lost count of its rounds.
const UNKNOWN_COUNT: u32 = u32::MAX;

/// A loop within one tick, as a [`Driver`] is asked to run it. With the memory, this decides all that a round can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounds {
    /// The node that loops, or none for the passes through the whole tree.
    pub node: Option<usize>,
    /// The count that the node read when it was ticked, unless that is unknown.
    pub limit: Option<i64>,
    /// The loop is cut short after so many rounds. Without that, it is sure to end by itself.
    pub most: Option<u32>,
}

impl Rounds {
    /// Runs `round` until it gives a status. `None` if the loop is cut short.
    pub fn run<D>(self, driver: &mut D, round: impl Fn(&mut D) -> Option<Status>) -> Option<Status> {
        (0..self.most.unwrap_or(u32::MAX)).find_map(|_| round(driver))
    }
}

/// What the loops at and below a node ask for, along the most demanding paths.
#[derive(Clone, Copy)]
struct Demand {
    /// The product of the counts that the tree spells out.
    literal: u32,
    /// How many of the loops have no such count.
    open: u32,
}

impl Demand {
    /// The rounds that a loop with no literal count gets out of `budget`, if this is asked for below it.
    fn share(self, budget: u32) -> u32 {
        let spare = (budget / self.literal).max(1);
        1 << (spare.ilog2() / (1 + self.open))
    }
}

fn as_count(limit: i64) -> u32 {
    limit.clamp(0, i32::MAX.into()) as u32
}

impl Program {
    fn loops_at_once(&self, node: usize) -> bool {
        let traits = self.nodes[node].kind.traits();
        traits.state == State::Rounds && traits.yields == Yields::Never
    }

    /// A loop's count, if the tree spells it out and it could be gone through in one tick.
    fn literal_count(&self, node: usize) -> Option<u32> {
        let count = self.fixed(node, 0).filter(|&count| count != -1 && count <= MOST_WORK.into())?;
        Some(count.max(1) as u32)
    }

    /// Shares out [`MOST_WORK`], so that the rounds of the loops along any path multiply to no more than that.
    pub(super) fn allot_rounds(&mut self) {
        if !self.plan.tick_once && !(0..self.nodes.len()).any(|node| self.loops_at_once(node)) {
            return;
        }
        let mut below = vec![Demand { literal: 1, open: 0 }; self.nodes.len()];
        let mut whole = below[0];
        for node in (0..self.nodes.len()).rev() {
            let mut demand = below[node];
            if self.loops_at_once(node) {
                match self.literal_count(node) {
                    Some(count) => demand.literal = demand.literal.saturating_mul(count),
                    None => demand.open += 1,
                }
            }
            demand.literal = demand.literal.saturating_mul(self.most_ticks[node]);
            let above = if node == 0 { &mut whole } else { &mut below[self.nodes[node].parent as usize] };
            above.literal = above.literal.max(demand.literal);
            above.open = above.open.max(demand.open);
        }
        if self.plan.tick_once {
            self.most_passes = whole.share(MOST_WORK).min(MOST_ROUNDS.saturating_add(self.literal_yields()));
        }
        // What each node leaves for the loops below it.
        let mut left: Vec<u32> = Vec::with_capacity(self.nodes.len());
        for (node, below) in below.into_iter().enumerate() {
            let budget = left.get(self.nodes[node].parent as usize).copied().unwrap_or(MOST_WORK / self.most_passes);
            let budget = (budget / self.most_ticks[node]).max(1);
            let rounds = match self.literal_count(node) {
                _ if !self.loops_at_once(node) => 1,
                Some(count) => count.min(budget),
                None => below.share(budget),
            };
            self.most_rounds.push(rounds);
            left.push(budget / rounds);
        }
    }

    /// At least as many passes as the tree can ask for in one go, but for loops whose count it does not spell out.
    fn literal_yields(&self) -> u32 {
        let mut yields = vec![0_u32; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            let below = self.children(node).fold(0_u32, |sum, child| sum.saturating_add(yields[child]));
            yields[node] = match self.nodes[node].kind.traits().yields {
                Yields::BetweenRounds => below.saturating_add(1).saturating_mul(self.literal_count(node).unwrap_or(1)),
                Yields::BetweenChildren => below.saturating_add(self.plan.nodes[node].children),
                Yields::Never => below,
            };
        }
        yields[0]
    }

    /// Asks for another pass, if the tree is ticked as by `tickOnce`.
    #[inline]
    pub(super) fn wake_up<D: Driver>(&self, driver: &mut D) {
        self.wake_up.set(driver.words(), 1);
    }

    /// `tickOnce`: passes through the tree for as long as it runs and has been woken up.
    ///
    /// As in the library, a wake-up stays pending if the root ends, and gives a later tick one more pass.
    #[inline(never)]
    pub(super) fn passes<D: Driver>(&self, driver: &mut D) -> Status {
        let rounds = Rounds { node: None, limit: None, most: Some(self.most_passes) };
        let ended = driver.rounds(rounds, |driver| {
            let status = self.child_out_of_line(driver, 0);
            if status != Status::Running || self.wake_up.get(driver.words()) == 0 {
                return Some(status);
            }
            self.wake_up.set(driver.words(), 0);
            None
        });
        ended.unwrap_or_else(|| {
            driver.fault(0, Fault::Endless);
            Status::Running
        })
    }

    /// Repeats a child while it returns `again`. A round that began in this tick is this tick's last.
    ///
    /// This is for a count that keeps still while the node is ticked, and is either always -1 or never.
    pub(super) fn repeat<D: Driver>(&self, driver: &mut D, index: usize, again: Status) -> Result<Status, Fault> {
        let rounds = self.nodes[index].state;
        let child = index + 1;
        let mut count = rounds.get(driver.words());
        let mut yields = false;
        let status = loop {
            let limit = self.limit(driver, index)?;
            let known_count = Some(count).filter(|&count| !D::HAS_UNKNOWNS || count != UNKNOWN_COUNT);
            let next_count = match (known_count, limit) {
                (_, Some(-1)) => count,
                (Some(count), Some(limit)) if i64::from(count) >= limit => break again,
                (Some(count), Some(_)) => count.wrapping_add(1),
                _ if driver.guess() => break again,
                // The limit may be known again later, and must not then be held against too low a count.
                _ => UNKNOWN_COUNT,
            };
            rounds.set(driver.words(), count);
            if yields {
                self.wake_up(driver);
                return Ok(Status::Running);
            }
            yields = !is_running(driver.words(), child);
            match driver.child(self, child) {
                Status::Running => return Ok(Status::Running),
                Status::Skipped => {
                    self.reset(driver, child);
                    return Ok(Status::Skipped);
                }
                status if status == again => count = next_count,
                status => break status,
            }
        };
        Ok(self.end_repeat(driver, index, status))
    }

    /// Passes `status` on. The count is kept while the child runs, and also if it is skipped.
    fn end_repeat<D: Driver>(&self, driver: &mut D, index: usize, status: Status) -> Status {
        if status.is_finished() {
            self.nodes[index].state.set(driver.words(), 0);
        }
        if status != Status::Running {
            self.reset(driver, index + 1);
        }
        status
    }

    /// The count that a loop is given, unless it is unknown.
    fn limit<D: Driver>(&self, driver: &mut D, index: usize) -> Result<Option<i64>, Fault> {
        self.amount(driver, self.plan.nodes[index].args[0], Use::Count)
    }

    /// The rounds that a loop has made. The largest value of `state` says that the verifier has lost count.
    fn count<D: Driver>(&self, driver: &mut D, index: usize) -> Option<u32> {
        let state = self.nodes[index].state;
        Some(state.get(driver.words())).filter(|&count| count < state.most())
    }

    /// The highest count that a limit which the compiler foresaw could tell from a higher one.
    pub fn count_ceiling(&self, index: usize) -> Option<u32> {
        let counts = self.nodes[index].kind.traits().state == State::Rounds;
        let ceiling = self.fixed(index, 1).filter(|_| counts)?;
        Some(as_count(ceiling.max(self.fixed(index, 0).unwrap_or(0))))
    }

    /// The count stops at its ceiling, which keeps an endless loop's states finite, but never short of `limit`.
    fn count_round<D: Driver>(&self, driver: &mut D, index: usize, limit: Option<i64>) {
        let state = self.nodes[index].state;
        let ceiling = self.count_ceiling(index).unwrap_or(0).max(limit.map_or(0, as_count));
        let counted = self.count(driver, index).map(|count| ceiling.min(count + 1));
        let kept = counted.filter(|&count| !driver.loses_count(index, count));
        state.set(driver.words(), kept.unwrap_or(state.most()));
    }

    fn has_rounds_left<D: Driver>(&self, driver: &mut D, index: usize, limit: Option<i64>) -> bool {
        match (self.count(driver, index), limit) {
            (_, Some(-1)) => true,
            (Some(count), Some(limit)) => i64::from(count) < limit,
            _ => driver.guess(),
        }
    }

    /// Whether a loop goes on as it is ticked. A count that the tree spells out cannot have run out between ticks.
    fn goes_on<D: Driver>(&self, driver: &mut D, index: usize, limit: Option<i64>) -> bool {
        self.fixed(index, 0) > Some(0) || self.has_rounds_left(driver, index, limit)
    }

    /// As [`repeat`](Self::repeat), for a count that may change. Every round is counted, even while there is no limit.
    pub(super) fn repeat_counted<D: Driver>(
        &self,
        driver: &mut D,
        index: usize,
        again: Status,
    ) -> Result<Status, Fault> {
        let mut limit = self.limit(driver, index)?;
        let mut goes_on = self.goes_on(driver, index, limit);
        while goes_on {
            let yields = !is_running(driver.words(), index + 1);
            let status = self.child_out_of_line(driver, index + 1);
            if status != again {
                return Ok(self.end_repeat(driver, index, status));
            }
            self.count_round(driver, index, limit);
            // A retry sees at once what its child did to the count, and a repeat only in the next tick.
            if again == Status::Failure {
                limit = self.limit(driver, index).unwrap_or(limit);
            }
            goes_on = self.has_rounds_left(driver, index, limit);
            if goes_on && yields {
                self.wake_up(driver);
                return Ok(Status::Running);
            }
        }
        Ok(self.end_repeat(driver, index, again))
    }

    /// Version 3's loops, which go on within the tick until their child runs.
    pub(super) fn repeat_at_once<D: Driver>(
        &self,
        driver: &mut D,
        index: usize,
        again: Status,
    ) -> Result<Status, Fault> {
        let limit = self.limit(driver, index)?;
        if !self.goes_on(driver, index, limit) {
            return Ok(self.end_repeat(driver, index, again));
        }
        let share = self.most_rounds[index];
        // The end of a round from an earlier tick comes on top. It is the only one, so it does not multiply the work.
        let resumed = u32::from(is_running(driver.words(), index + 1));
        let is_open = limit.is_some_and(|limit| limit == -1 || limit > share.into());
        let rounds = Rounds { node: Some(index), limit, most: is_open.then_some(share.min(MOST_ROUNDS) + resumed) };
        let ended = driver.rounds(rounds, |driver| {
            let status = self.child_out_of_line(driver, index + 1);
            if status != again {
                return Some(status);
            }
            self.count_round(driver, index, limit);
            if !self.has_rounds_left(driver, index, limit) {
                return Some(again);
            }
            // An unknown count may be one that is cut short.
            if limit.is_none() && driver.guess() {
                driver.fault(index, Fault::Endless);
                return Some(Status::Failure);
            }
            None
        });
        Ok(self.end_repeat(driver, index, ended.ok_or(Fault::Endless)?))
    }

    /// The entry in which a loop keeps the list that it began with, if it needs one.
    pub fn list_copy(&self, index: usize) -> Option<Key> {
        self.named(index, 4).filter(|_| self.nodes[index].kind == Kind::Loop)
    }

    /// Empties that entry, so that an idle loop always has the same memory.
    pub fn drop_list_copy<D: Driver>(&self, driver: &mut D, index: usize) {
        if let Some(copy) = self.list_copy(index) {
            let _ = self.write(driver, copy, &Value::Unset);
        }
    }

    /// The list that a loop goes through. An entry without a value is an empty one.
    fn list<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Value<'_>, Fault> {
        let copy = self.list_copy(index);
        // After a reload a loop may be running and have no copy yet.
        if let Some(kept) = copy.filter(|_| resumed).map(|copy| self.read(driver, copy))
            && kept != Value::Unset
        {
            return Ok(kept);
        }
        let list = match self.evaluate(driver, self.plan.nodes[index].args[0]) {
            Err(Fault::Unset(_)) => "".into(),
            list => list?,
        };
        if let Some(copy) = copy {
            self.replace(driver, copy, &list)?;
        }
        Ok(list)
    }

    /// Stores an item, as the type of the loop's sample, in the loop's entry.
    fn store_item<D: Driver>(&self, driver: &mut D, index: usize, item: Value<'_>) -> Result<(), Fault> {
        let args = &self.plan.nodes[index].args;
        let item = match self.literal(args[2]).filter(|_| item != Value::Unknown) {
            Some(Value::Bool(_)) => item.to_bool().map(Value::Bool),
            Some(Value::Int(_)) => whole_number(&item).map(Value::Int),
            Some(Value::Real(_)) => real_number(&item).map(Value::Real),
            _ => Some(item),
        };
        let item = item.ok_or(Fault::BadOperand)?;
        match args.get(3).map(|&target| self.plan.exprs[target as usize]) {
            Some(Expr::Entry(key)) => self.write(driver, key, &item),
            Some(Expr::Overwrite(key, _)) => self.output_remapped(driver, key, &item),
            _ => Ok(()),
        }
    }

    /// One item of a list in each round. `state` counts the items taken, and `flag` says that the child runs.
    pub(super) fn for_each<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        let result = self.next_item(driver, index, resumed);
        // A loop that is skipped at the end of its list stays as it was, running or not.
        let goes_on = result == Ok(Status::Running) || result == Ok(Status::Skipped) && resumed;
        if !goes_on {
            self.drop_list_copy(driver, index);
        }
        result
    }

    /// Hands out the item after the first `taken`, and says how many are taken then. `None` at the end of the list.
    #[inline]
    pub fn take_item<D: Driver>(
        &self,
        driver: &mut D,
        index: usize,
        resumed: bool,
        taken: u32,
    ) -> Result<Option<u32>, Fault> {
        let list = self.list(driver, index, resumed)?;
        let item = match &list {
            // It may be no text, or have an item that is not of the loop's type.
            Value::Unknown if driver.guess() => return Err(Fault::BadOperand),
            Value::Unknown => driver.guess().then_some(Value::Unknown),
            list => {
                let mut items = list.as_str().ok_or(Fault::BadOperand)?.split_terminator(';');
                items.nth(taken as usize).filter(|_| taken < self.nodes[index].state.most()).map(Value::from)
            }
        };
        let Some(item) = item else { return Ok(None) };
        self.store_item(driver, index, item)?;
        Ok(Some(taken + u32::from(item != Value::Unknown)))
    }

    fn next_item<D: Driver>(&self, driver: &mut D, index: usize, resumed: bool) -> Result<Status, Fault> {
        let node = &self.nodes[index];
        if node.flag.get(driver.words()) == 0 {
            let taken = if resumed { node.state.get(driver.words()) } else { 0 };
            let Some(taken) = self.take_item(driver, index, resumed, taken)? else {
                let status = self.status_arg(driver, index)?;
                node.state.set(driver.words(), if status.is_finished() { 0 } else { taken });
                return Ok(status);
            };
            node.state.set(driver.words(), taken);
        }
        let status = self.child_out_of_line(driver, index + 1);
        node.flag.set(driver.words(), u32::from(status == Status::Running));
        if status == Status::Failure {
            node.state.set(driver.words(), 0);
        }
        Ok(if status == Status::Failure { status } else { Status::Running })
    }
}
