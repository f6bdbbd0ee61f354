//! Which unfinished search a query's budget goes to.
//!
//! There are two lanes, each with the memory for a whole search, so that short searches pass a long one. A query works
//! on its own search if that has a lane or can get one. Otherwise it works on both lanes by turns until one is free.
//! If both searches are long, the younger is dropped and waits for the older. That one is never dropped for another,
//! so each search ends, even if no one asks for it again.

use super::stack::Stack;
use crate::cache::{Cache, Task};
use crate::{Budget, Goal, Reason, SetupError, System};

pub(crate) const LANES: usize = 2;

/// How much work a query does on another's search before it looks again.
const TURN: u64 = 512;

/// A search that has taken so much work is a long one.
const LONG: u64 = 16_384;

/// How many of the searches that were dropped for being long are remembered.
const REMEMBERED: usize = 8;

/// Why a query works on a lane.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Owner,
    /// It wants the lane, or what the search there will find.
    Helper,
    /// Its own search is long too, and comes after this one.
    Successor,
}

#[derive(Default)]
struct Lane {
    stack: Stack,
    /// The goal of the query that started the last search. The tables of its searches are pinned.
    goal: Option<Goal>,
    /// The work that was done on this search: in all, and by other queries since either lane started a search.
    work: u64,
    help: u64,
    /// Whether another query has gone without budget since this search last ran.
    keeps_others_waiting: bool,
}

#[derive(Default)]
pub(crate) struct Turns {
    lanes: [Lane; LANES],
    /// The lane whose search started last.
    younger: usize,
    /// The tasks that were dropped for being long, the latest first.
    dropped: [Option<Task>; REMEMBERED],
}

impl Turns {
    /// Allocates all that the terms added since the last call will need, for a goal that nests `depth` tables.
    pub(crate) fn prepare<S: System>(&mut self, cache: &Cache<S>, depth: usize) -> Result<(), SetupError> {
        self.lanes.iter_mut().try_for_each(|lane| lane.stack.prepare(cache, depth))
    }

    /// Forgets the terms from `count` on, which a failed goal has added.
    pub(crate) fn truncate(&mut self, count: usize) {
        for lane in &mut self.lanes {
            lane.stack.truncate(count);
        }
    }

    /// Does some work towards `task`, which `goal` needs. If it returns `Ok`, the cache is worth reading again.
    pub(crate) fn work<S: System>(
        &mut self,
        task: Task,
        goal: Goal,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Reason> {
        if budget.is_spent() {
            for lane in &mut self.lanes {
                lane.keeps_others_waiting |= lane.stack.pending() != Some(task);
            }
            return Err(Reason::Budget);
        }
        let (index, role) = self.pick(task, goal, cache);
        let lane = &mut self.lanes[index];
        // The budget is probably passed from one NPC to the next, so a long search leaves some for those.
        let units = match role {
            Role::Owner if core::mem::take(&mut lane.keeps_others_waiting) => budget.left().div_ceil(2),
            Role::Owner => budget.left(),
            Role::Helper => TURN,
            Role::Successor => budget.left().div_ceil(REMEMBERED as u64),
        };
        let before = budget.spent();
        let result = budget.lend(units, |budget| lane.stack.run(index, cache, budget));
        cache.parameter = goal.parameter;
        lane.work += budget.spent() - before;
        if role != Role::Owner {
            lane.help += budget.spent() - before;
        }
        match result {
            Err(Reason::Memory) if cache.compact() => {
                self.clear();
                Ok(())
            }
            Err(Reason::Unloaded) => {
                lane.stack.clear();
                if role == Role::Owner { result } else { Ok(()) }
            }
            Err(Reason::Budget) if role == Role::Helper => Ok(()),
            _ => result,
        }
    }

    /// The lane to work on. If `task` can have one of its own, it is started there.
    fn pick<S: System>(&mut self, task: Task, goal: Goal, cache: &mut Cache<S>) -> (usize, Role) {
        let find = |is_wanted: &dyn Fn(&Lane) -> bool| self.lanes.iter().position(is_wanted);
        let own = find(&|lane| lane.stack.pending() == Some(task));
        let serving = || own.or_else(|| find(&|lane| lane.stack.searches_backward_for(task)));
        if let Some(index) = find(&|lane| lane.stack.is_recording()).or_else(serving) {
            return (index, if own == Some(index) { Role::Owner } else { Role::Helper });
        }
        if let Some(index) = find(&|lane| lane.stack.pending().is_some() && lane.work >= LONG)
            && self.dropped.contains(&Some(task))
        {
            return (index, Role::Successor);
        }
        let younger = self.younger;
        let older = 1 - younger;
        let index = match find(&|lane| lane.stack.pending().is_none()) {
            Some(free) => free,
            // The older search gets as much help as the younger, so it ends however often that one is replaced.
            None if self.lanes[older].help < self.lanes[younger].help => return (older, Role::Helper),
            None if self.lanes[younger].help < LONG => return (younger, Role::Helper),
            None => {
                self.dropped.copy_within(..REMEMBERED - 1, 1);
                self.dropped[0] = self.lanes[younger].stack.pending();
                younger
            }
        };
        self.start(index, task, goal, cache);
        (index, Role::Owner)
    }

    fn start<S: System>(&mut self, index: usize, task: Task, goal: Goal, cache: &mut Cache<S>) {
        self.younger = index;
        for lane in &mut self.lanes {
            lane.help = 0;
        }
        let lane = &mut self.lanes[index];
        // A goal can take several tasks, and must not lose the results of the first to make room for the next.
        if lane.goal.replace(goal) != Some(goal) {
            cache.tables.release_pin(index);
        }
        lane.work = 0;
        lane.keeps_others_waiting = false;
        lane.stack.clear();
        lane.stack.push(task, index, cache);
    }

    /// Writes out the results that a search has begun to write.
    pub(crate) fn finish_recording<S: System>(&mut self, cache: &mut Cache<S>) {
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            while lane.stack.is_recording() {
                // Recording needs nothing but budget. Whatever stops the step after it will show again.
                lane.stack.run(index, cache, &mut Budget::new(1)).ok();
            }
        }
    }

    /// Drops the searches that rest on a changed state, or on a table that the change affects.
    pub(crate) fn drop_affected<S: System>(&mut self, cache: &Cache<S>, states: &[S::State]) {
        for Lane { stack, .. } in &mut self.lanes {
            let mut changed = states.iter().filter_map(|state| cache.graph.find(state));
            if stack.tables().any(|table| cache.tables.is_affected(table)) || changed.any(|state| stack.has_met(state))
            {
                stack.clear();
            }
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        for lane in &mut self.lanes {
            lane.stack.clear();
        }
        if self.dropped[0].is_some() {
            self.dropped = [None; REMEMBERED];
        }
    }

    /// The first edge of the option that an unfinished search for `task` favours.
    pub(crate) fn preferred(&self, task: Task) -> Option<u32> {
        self.lanes.iter().find_map(|lane| lane.stack.preferred(task))
    }
}
