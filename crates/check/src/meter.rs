//! Keeps a run within its time and memory, and reports its progress.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::{Limit, Options, Progress};

pub(crate) struct Meter<'a> {
    pub(crate) options: &'a Options,
    started: Instant,
    next_report: Cell<Duration>,
    progress: Cell<Progress>,
    work: Cell<u64>,
}

impl<'a> Meter<'a> {
    pub(crate) fn start(options: &'a Options) -> Self {
        Self {
            options,
            started: Instant::now(),
            next_report: Cell::new(Duration::from_millis(500)),
            progress: Cell::default(),
            work: Cell::new(0),
        }
    }

    /// Records the size of the graph. `bytes` covers it and the fixed cost of checking it.
    pub(crate) fn record(&self, progress: Progress) -> Result<(), Limit> {
        self.progress.set(progress);
        self.allow(0)
    }

    pub(crate) fn finish_exploring(&self) {
        self.progress.set(Progress { exploring: false, ..self.progress.get() });
    }

    /// Counts work, in units of about one transition, and now and then looks at the clock.
    #[inline]
    pub(crate) fn spend(&self, units: u64) -> Result<(), Limit> {
        let before = self.work.replace(self.work.get() + units);
        if before >> 12 == self.work.get() >> 12 { Ok(()) } else { self.allow(0) }
    }

    /// Checks that there is room for `extra` bytes beside the graph.
    pub(crate) fn allow_memory(&self, extra: usize) -> Result<(), Limit> {
        if (self.progress.get().bytes + extra as u64) >> 20 >= self.options.megabytes {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }

    /// Checks that there is time left, and room for `extra` bytes.
    pub(crate) fn allow(&self, extra: usize) -> Result<(), Limit> {
        self.allow_memory(extra)?;
        if self.options.timeout.is_none() && self.options.progress.is_none() {
            return Ok(());
        }
        let elapsed = self.started.elapsed();
        if let Some(report) = self.options.progress.as_ref().filter(|_| elapsed >= self.next_report.get()) {
            self.next_report.set(elapsed + Duration::from_millis(200));
            report(self.progress.get());
        }
        if self.options.timeout.is_some_and(|timeout| elapsed > timeout) { Err(Limit::Time) } else { Ok(()) }
    }
}
