//! Hands batches to worker threads and takes them back in the order in which they were handed out.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::batch::Batch;
use crate::compile::{Machine, Program};

#[derive(Default)]
struct Queues {
    /// Batches that no one has begun, each with its serial number.
    waiting: VecDeque<(usize, Batch)>,
    done: Vec<(usize, Batch)>,
    closed: bool,
}

#[derive(Default)]
pub(super) struct Workers {
    queues: Mutex<Queues>,
    work: Condvar,
    results: Condvar,
}

/// Stops the workers when dropped, so that no thread waits for one that has stopped.
pub(super) struct Closer<'a>(pub(super) &'a Workers);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.work.notify_all();
        self.0.results.notify_all();
    }
}

impl Workers {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn submit(&self, serial: usize, batch: Batch) {
        self.lock().waiting.push_back((serial, batch));
        self.work.notify_one();
    }

    /// A worker's loop.
    pub(super) fn serve(&self, program: &Program) {
        let _closer = Closer(self);
        let mut machine = Machine::new(program);
        let mut queues = self.lock();
        while !queues.closed {
            queues = match queues.waiting.pop_front() {
                Some(job) => self.finish(queues, job, program, &mut machine),
                None => self.work.wait(queues).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    /// The batch with this serial number, expanded. While it waits, the caller works on the others.
    pub(super) fn collect(&self, serial: usize, program: &Program, machine: &mut Machine<'_>) -> Batch {
        let mut queues = self.lock();
        loop {
            if let Some(at) = queues.done.iter().position(|done| done.0 == serial) {
                return queues.done.swap_remove(at).1;
            }
            assert!(!queues.closed, "a worker thread stopped");
            queues = match queues.waiting.pop_front() {
                Some(job) => self.finish(queues, job, program, machine),
                None => self.results.wait(queues).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    fn finish(
        &self,
        queues: MutexGuard<'_, Queues>,
        mut job: (usize, Batch),
        program: &Program,
        machine: &mut Machine<'_>,
    ) -> MutexGuard<'_, Queues> {
        drop(queues);
        job.1.expand(program, machine);
        let mut queues = self.lock();
        queues.done.push(job);
        self.results.notify_one();
        queues
    }
}
