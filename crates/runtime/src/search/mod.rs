//! One resumable search for each temporal operator, and the stack that nests them.
//!
//! This is local model checking in the manner of Vergauwen and Lewi: a search that needs an operand's value pauses,
//! and the operand is solved on top of it. Operands are smaller than their term, so the stack is never deeper than
//! the formula. Every search spends budget only on steps that it will not have to repeat.

mod force;
mod frontier;
mod lasso;
mod next;
mod reach;
mod safety;
mod sparse_map;

use alloc::vec::Vec;
use core::mem::{Discriminant, discriminant};

use crate::cache::{Cache, Pause, Task, afford};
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
    next: next::Next,
}

#[derive(Default)]
pub(crate) struct Stack {
    frames: Vec<Frame>,
    searches: Vec<(Kind, Search)>,
    /// Which of `searches` each term uses.
    slots: Vec<Option<usize>>,
}

impl Stack {
    /// Allocates all that the terms added since the last call will need.
    pub(crate) fn prepare<S: System>(&mut self, cache: &Cache<S>) -> Result<(), SetupError> {
        let terms = cache.terms.all();
        let capacity = cache.graph.capacity();
        self.frames.try_reserve(terms.len()).map_err(|_| SetupError::OutOfMemory)?;
        let mut slots = Vec::new();
        for term in &terms[self.slots.len()..] {
            let forced = matches!(term.operator, Operator::Until { forced: true, .. });
            let kind = (term.depth, discriminant(&term.operator), forced);
            let mut slot = self.searches.iter().position(|(other, _)| *other == kind);
            if slot.is_none() {
                let search = match term.operator {
                    Operator::Until { .. } if forced => Some(Search::Force(force::Force::new(capacity)?)),
                    Operator::Until { .. } => Some(Search::Reach(reach::Reach::new(capacity.states)?)),
                    Operator::Lasso { .. } => Some(Search::Lasso(lasso::Lasso::new(cache.vertices())?)),
                    Operator::Safety { .. } => Some(Search::Safety(safety::Safety::new(capacity)?)),
                    Operator::True | Operator::Atom(_) | Operator::And(..) | Operator::Next { .. } => None,
                };
                if let Some(search) = search {
                    slot = Some(self.searches.len());
                    self.searches.push((kind, search));
                }
            }
            slots.push(slot);
        }
        self.slots.append(&mut slots);
        Ok(())
    }

    /// The task that the unfinished work is for.
    pub(crate) fn pending(&self) -> Option<Task> {
        self.frames.first().map(|frame| frame.task)
    }

    pub(crate) fn push(&mut self, task: Task) {
        self.frames.push(Frame { task, next: next::Next::default() });
        match self.slots[task.term].map(|slot| &mut self.searches[slot].1) {
            Some(Search::Reach(search)) => search.reset(),
            Some(Search::Force(search)) => search.reset(),
            Some(Search::Lasso(search)) => search.reset(),
            Some(Search::Safety(search)) => search.reset(),
            None => {}
        }
    }

    /// Works until the pending task is solved.
    pub(crate) fn run<S: System>(&mut self, cache: &mut Cache<S>, budget: &mut Budget) -> Result<(), Reason> {
        while !self.frames.is_empty() {
            match self.run_top(cache, budget) {
                Ok(()) => self.frames.truncate(self.frames.len() - 1),
                Err(Pause::Needs(task)) => self.push(task),
                Err(Pause::Limit(reason)) => return Err(reason),
            }
        }
        Ok(())
    }

    fn run_top<S: System>(&mut self, cache: &mut Cache<S>, budget: &mut Budget) -> Result<(), Pause> {
        let Some(Frame { task, next }) = self.frames.last_mut() else { return Ok(()) };
        let task = *task;
        afford(budget)?;
        let search = self.slots[task.term].map(|slot| &mut self.searches[slot].1);
        match (cache.terms.all()[task.term].operator, search) {
            (Operator::Until { hold, target, .. }, Some(Search::Reach(search))) => {
                search.run(frontier::Until { task, hold, target }, cache, budget)
            }
            (Operator::Until { hold, target, .. }, Some(Search::Force(search))) => {
                search.run(frontier::Until { task, hold, target }, cache, budget)
            }
            (Operator::Lasso { hold, .. }, Some(Search::Lasso(search))) => search.run(task, hold, cache, budget),
            (Operator::Safety { hold }, Some(Search::Safety(search))) => search.run(task, hold, cache, budget),
            (Operator::Next { then, forced }, _) => next.run(task, then, forced, cache, budget),
            (Operator::And(left, right), _) => {
                let (first, second) = cache.terms.cheaper_first(left, right);
                let holds = cache.value(first, task.vertex)? && cache.value(second, task.vertex)?;
                cache.settle(task.term, task.vertex, holds);
                budget.spend(1);
                Ok(())
            }
            _ => unreachable!("facts are evaluated inline, and `prepare` gave every search its memory"),
        }
    }

    /// Drops the unfinished work. A plan that is half written to the cache is written out first.
    pub(crate) fn cancel<S: System>(&mut self, cache: &mut Cache<S>) {
        let is_recording = match self.frames.last().and_then(|frame| self.search(frame.task.term)) {
            Some(Search::Force(search)) => search.is_recording(),
            Some(Search::Lasso(search)) => search.is_recording(),
            Some(Search::Safety(search)) => search.is_recording(),
            // A path is written from its end, so any part of it is sound.
            Some(Search::Reach(_)) | None => false,
        };
        if is_recording {
            let finished = self.run_top(cache, &mut Budget::unlimited());
            debug_assert!(finished.is_ok(), "recording needs nothing but budget");
        }
        self.clear();
    }

    pub(crate) fn clear(&mut self) {
        self.frames.clear();
    }

    /// The first edge of the option that an unfinished search for `term` from `vertex` favours.
    pub(crate) fn preferred(&self, term: usize, vertex: u32) -> Option<u32> {
        self.frames.iter().find(|frame| (frame.task.term, frame.task.vertex) == (term, vertex))?;
        match self.search(term)? {
            Search::Reach(search) => search.preferred(),
            Search::Force(search) => search.preferred(),
            Search::Lasso(search) => search.preferred(),
            Search::Safety(search) => search.preferred(),
        }
    }

    fn search(&self, term: usize) -> Option<&Search> {
        self.slots[term].map(|slot| &self.searches[slot].1)
    }
}
