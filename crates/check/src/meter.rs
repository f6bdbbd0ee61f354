//! Keeps a run within its time and memory, and reports its progress.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::{Limit, Options, Progress};

/// The work of an engine, in units of about one transition.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub(crate) done: u64,
    /// With the work that is known to lie ahead, so that an engine soon yields where its states explode.
    pub(crate) projected: u64,
}

/// The other engines, which work while this one waits.
pub(crate) trait OtherEngines {
    /// Lets them catch up with `work`, beside the `bytes` that this engine holds. An error ends this engine's run.
    fn catch_up(&self, work: Work, bytes: u64) -> Result<(), Limit>;
    fn has_given_up(&self) -> bool;
}

/// The most by which the states that wait are taken to multiply the work so far.
const MOST_PROJECTION: u64 = 16;

pub(crate) struct Meter<'a> {
    pub(crate) options: &'a Options,
    pub(crate) started: Instant,
    next_report: Cell<Duration>,
    progress: Cell<Progress>,
    work: Cell<u64>,
    most_work: Cell<u64>,
    others: Option<&'a dyn OtherEngines>,
    /// States found, and those of them that are expanded.
    frontier: Cell<(usize, usize)>,
}

impl<'a> Meter<'a> {
    pub(crate) fn start(options: &'a Options) -> Self {
        Self::since(options, Instant::now(), None)
    }

    /// A meter for one engine of a run that has `started`.
    pub(crate) fn since(options: &'a Options, started: Instant, others: Option<&'a dyn OtherEngines>) -> Self {
        Self {
            options,
            started,
            others,
            frontier: Cell::new((1, 1)),
            next_report: Cell::new(Duration::from_millis(500)),
            progress: Cell::default(),
            work: Cell::new(0),
            most_work: Cell::new(u64::MAX),
        }
    }

    /// Runs `work` with at most so many units, which count here too. `None` if those are not enough.
    pub(crate) fn within<T>(
        &self,
        units: u64,
        work: impl FnOnce(&Meter<'_>) -> Result<T, Limit>,
    ) -> Result<Option<T>, Limit> {
        let own = Meter::since(self.options, self.started, None);
        own.limit_work(Some(units.min(self.most_work.get().saturating_sub(self.work.get()))));
        let result = work(&own);
        self.spend_now(own.work_done())?;
        match result {
            Err(Limit::Budget) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Records the size of the graph. `bytes` covers it and the fixed cost of checking it.
    pub(crate) fn record(&self, progress: Progress) -> Result<(), Limit> {
        self.progress.set(progress);
        self.allow(0)
    }

    pub(crate) fn finish_exploring(&self) {
        self.look_ahead(1, 1);
        self.progress.set(Progress { exploring: false, ..self.progress.get() });
    }

    /// Counts work, in units of about one transition, and now and then looks at the clock.
    #[inline]
    pub(crate) fn spend(&self, units: u64) -> Result<(), Limit> {
        let before = self.work.replace(self.work.get() + units);
        if before >> 12 == self.work.get() >> 12 { Ok(()) } else { self.pause() }
    }

    /// Counts work, and looks at the limits at once.
    pub(crate) fn spend_now(&self, units: u64) -> Result<(), Limit> {
        self.work.set(self.work.get() + units);
        self.pause()
    }

    fn pause(&self) -> Result<(), Limit> {
        self.allow(0)?;
        let done = self.work.get();
        if done > self.most_work.get() {
            return Err(Limit::Budget);
        }
        let Some(others) = self.others else { return Ok(()) };
        let (found, expanded) = self.frontier.get();
        let projected = u128::from(done) * found.max(1) as u128 / expanded.max(1) as u128;
        let projected = projected.min((MOST_PROJECTION * done).into()) as u64;
        others.catch_up(Work { done, projected }, self.progress.get().bytes)
    }

    pub(crate) fn work_done(&self) -> u64 {
        self.work.get()
    }

    /// Ends the run once its work in all has passed `most`. A lower limit from before stays.
    pub(crate) fn limit_work(&self, most: Option<u64>) {
        self.most_work.set(self.most_work.get().min(most.unwrap_or(u64::MAX)));
    }

    /// Notes how much of a search is known to lie ahead.
    pub(crate) fn look_ahead(&self, found: usize, expanded: usize) {
        self.frontier.set((found, expanded));
    }

    /// Whether the work must be counted exactly, and so on one thread.
    pub(crate) fn is_racing(&self) -> bool {
        self.others.is_some_and(|others| !others.has_given_up())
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
        if self.options.stop.as_ref().is_some_and(|flag| flag.load(std::sync::atomic::Ordering::Relaxed)) {
            return Err(Limit::Time);
        }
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
