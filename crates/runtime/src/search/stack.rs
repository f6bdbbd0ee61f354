//! The searches that one task needs, nested.
//!
//! This is local model checking in the manner of Vergauwen and Lewi: a search that needs an operand's value pauses,
//! and the operand is solved on top of it. Operands are smaller than their term, so the stack is never deeper than
//! the formula.

use alloc::vec::Vec;
use core::mem::{Discriminant, discriminant};

use super::until::Until;
use super::{force, lasso, next, reach, safety};
use crate::budget::afford;
use crate::cache::{Cache, Pause, TableId, Task};
use crate::goal::Operator;
use crate::{Budget, Reason, SetupError, System};

/// The working memory of a search. Terms of one kind and depth take turns with it.
enum Search {
    Reach(reach::Reach),
    Force(force::Force),
    Lasso(lasso::Lasso),
    Safety(safety::Safety),
}

/// Depth, operator, and whether it is a forced until.
type Kind = (u32, Discriminant<Operator>, bool);

struct Frame {
    task: Task,
    table: TableId,
    next: next::Next,
}

#[derive(Default)]
pub(super) struct Stack {
    frames: Vec<Frame>,
    searches: Vec<(Kind, Search)>,
    /// Which of `searches` each term uses.
    slots: Vec<Option<usize>>,
}

impl Stack {
    /// Allocates all that the terms added since the last call will need, and room for `depth` frames.
    pub(super) fn prepare<S: System>(&mut self, cache: &Cache<S>, depth: usize) -> Result<(), SetupError> {
        let capacity = cache.graph.capacity();
        self.frames.try_reserve(depth).map_err(|_| SetupError::OutOfMemory)?;
        for term in &cache.terms.all()[self.slots.len()..] {
            let forced = matches!(term.operator, Operator::Until { forced: true, .. });
            let kind = (term.depth, discriminant(&term.operator), forced);
            let mut slot = self.searches.iter().position(|(other, _)| *other == kind);
            if slot.is_none() {
                let search = match term.operator {
                    Operator::Until { .. } if forced => Some(Search::Force(force::Force::new(capacity)?)),
                    Operator::Until { .. } => Some(Search::Reach(reach::Reach::new(capacity.states)?)),
                    Operator::Lasso { .. } => Some(Search::Lasso(lasso::Lasso::new(cache.vertices())?)),
                    Operator::Safety { .. } => Some(Search::Safety(safety::Safety::new(capacity)?)),
                    _ => None,
                };
                if let Some(search) = search {
                    slot = Some(self.searches.len());
                    self.searches.push((kind, search));
                }
            }
            self.slots.push(slot);
        }
        Ok(())
    }

    /// Forgets the terms from `count` on, which a failed goal has added.
    pub(super) fn truncate(&mut self, count: usize) {
        self.slots.truncate(count);
    }

    /// The task that the unfinished work is for.
    #[inline]
    pub(super) fn pending(&self) -> Option<Task> {
        self.frames.first().map(|frame| frame.task)
    }

    /// Starts `task`, and keeps its table under `pin`.
    pub(super) fn push<S: System>(&mut self, task: Task, pin: usize, cache: &mut Cache<S>) {
        let table = cache.tables.open(task.term, task.parameter, pin);
        self.frames.push(Frame { task, table, next: next::Next::default() });
        match self.slots[task.term].map(|slot| &mut self.searches[slot].1) {
            Some(Search::Reach(search)) => search.reset(),
            Some(Search::Force(search)) => search.reset(),
            Some(Search::Lasso(search)) => search.reset(),
            Some(Search::Safety(search)) => search.reset(),
            None => {}
        }
    }

    /// Works until the pending task is solved.
    pub(super) fn run<S: System>(
        &mut self,
        pin: usize,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Reason> {
        while !self.frames.is_empty() {
            match self.run_top(cache, budget) {
                Ok(()) => self.frames.truncate(self.frames.len() - 1),
                Err(Pause::Needs(task)) => self.push(task, pin, cache),
                Err(Pause::Limit(reason)) => return Err(reason),
            }
        }
        Ok(())
    }

    fn run_top<S: System>(&mut self, cache: &mut Cache<S>, budget: &mut Budget) -> Result<(), Pause> {
        let Some(&mut Frame { task, table, ref mut next }) = self.frames.last_mut() else { return Ok(()) };
        afford(budget)?;
        cache.parameter = task.parameter;
        let search = self.slots[task.term].map(|slot| &mut self.searches[slot].1);
        match (cache.terms.all()[task.term].operator, search) {
            (Operator::Until { hold, target, forced }, Some(search)) => {
                let until = &Until { task, table, hold, target, forced, has_sequel: cache.counts_plan_for(target) };
                match search {
                    Search::Reach(search) => search.run(until, cache, budget),
                    Search::Force(search) => search.run(until, cache, budget),
                    _ => unreachable!("`prepare` gave every until one of these"),
                }
            }
            (Operator::Lasso { hold, .. }, Some(Search::Lasso(search))) => {
                search.run(table, task.vertex, hold, cache, budget)
            }
            (Operator::Safety { hold }, Some(Search::Safety(search))) => {
                search.run(table, task.vertex, hold, cache, budget)
            }
            (Operator::Next { then, forced }, _) => next.run(next::Step { task, table, then, forced }, cache, budget),
            (Operator::And(left, right), _) => {
                let (first, second) = cache.terms.cheaper_first(left, right);
                let holds = cache.value(first, task.vertex)? && cache.value(second, task.vertex)?;
                cache.tables.settle(table, task.vertex, holds);
                if task.cheapest {
                    cache.record_cost_of_and(table, (left, right), task.vertex, holds)?;
                }
                budget.spend(1);
                Ok(())
            }
            _ => unreachable!("facts are evaluated inline, and `prepare` gave every search its memory"),
        }
    }

    /// Whether results are half written to the cache.
    pub(super) fn is_recording(&self) -> bool {
        match self.frames.last().and_then(|frame| self.search(frame)) {
            Some(Search::Reach(search)) => search.is_recording(),
            Some(Search::Force(search)) => search.is_recording(),
            Some(Search::Lasso(search)) => search.is_recording(),
            Some(Search::Safety(search)) => search.is_recording(),
            None => false,
        }
    }

    /// Whether a backward search is under way for the term and parameter of `task`.
    pub(super) fn searches_backward_for(&self, task: Task) -> bool {
        let is_shared = |frame: &&Frame| frame.task.term == task.term && frame.task.parameter == task.parameter;
        match self.frames.last().filter(is_shared).and_then(|frame| self.search(frame)) {
            Some(Search::Reach(search)) => search.is_backward(),
            Some(Search::Force(search)) => search.is_backward(),
            _ => false,
        }
    }

    /// The tables that the unfinished work will write to.
    pub(super) fn tables(&self) -> impl Iterator<Item = TableId> {
        self.frames.iter().map(|frame| frame.table)
    }

    /// Whether the unfinished work rests on `state` in a way that its tables do not show yet.
    pub(super) fn has_met(&self, state: u32) -> bool {
        self.frames
            .iter()
            .any(|frame| matches!(self.search(frame), Some(Search::Reach(search)) if search.has_met(state)))
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.frames.clear();
    }

    /// The first edge of the option that an unfinished search for `task` favours, whether or not for the cheapest.
    pub(super) fn preferred(&self, task: Task) -> Option<u32> {
        let frame = self.frames.iter().find(|frame| Task { cheapest: task.cheapest, ..frame.task } == task)?;
        match self.search(frame)? {
            Search::Reach(search) => search.preferred(),
            Search::Force(search) => search.preferred(),
            Search::Lasso(search) => search.preferred(),
            Search::Safety(search) => search.preferred(),
        }
    }

    fn search(&self, frame: &Frame) -> Option<&Search> {
        self.slots[frame.task.term].map(|slot| &self.searches[slot].1)
    }
}
