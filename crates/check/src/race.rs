//! The automatic choice of engine: the explicit one and the symbolic one take turns until one has every answer.
//!
//! Turns are measured in work and never overlap, so the winner is the same on every run. The explicit engine is
//! charged for the states that it has found and must still expand, and so soon yields to the other where they explode.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::Scope;

use foreknow_model::Error;

use crate::meter::{Meter, Rival};
use crate::symbolic::{Stop, Watcher};
use crate::{Limit, Options, Report, Verdict};

/// The symbolic steps for each unit of explicit work. It gives that engine about two thirds of the time.
const STEPS_A_UNIT: u64 = 4;

type Answer = Result<Report, Error>;

/// The symbolic engine may go on up to this many steps, while the other holds this many bytes.
type Turn = (u64, u64);

enum News {
    /// The turn is over, and it holds this many bytes.
    Paused(u64),
    Finished(Answer),
}

/// The symbolic engine, on a thread that is started at its first turn.
struct Contender<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    run: &'env (dyn Fn(Watcher<'_>) -> Answer + Sync),
    options: &'env Options,
    head_start: u64,
    line: OnceCell<Option<(Sender<Turn>, Receiver<News>)>>,
    granted: Cell<u64>,
    bytes: Cell<u64>,
    answer: RefCell<Option<Answer>>,
}

/// Stops the symbolic engine once it has had as long as the caller's budget would give the explicit one.
pub(crate) fn within_budget(options: &Options, steps: u64) -> Result<(), Stop> {
    let is_over = options.budget.is_some_and(|budget| steps / STEPS_A_UNIT > budget);
    if is_over { Err(Limit::Budget.into()) } else { Ok(()) }
}

fn is_settled(answer: &Answer, options: &Options) -> bool {
    answer.as_ref().map_or(true, |report| {
        let is_cut_short = report.outcomes.is_empty() && report.warnings.iter().any(|it| it.code() == "limit-reached");
        let is_counted = report.reachable_states.is_some() || !(options.count_states || is_cut_short);
        // A tree's rule is left to its abstraction only after the symbolic engine has had its own turn at it.
        let is_open = |verdict| matches!(verdict, Verdict::Unknown(limit) if limit != Limit::Abstraction);
        is_counted && !report.outcomes.iter().any(|outcome| is_open(outcome.verdict))
    })
}

impl Contender<'_, '_> {
    fn start(&self) -> Option<(Sender<Turn>, Receiver<News>)> {
        let ((give, turns), (tell, news), run, room) = (channel::<Turn>(), channel(), self.run, self.options.megabytes);
        let work = move || {
            let Ok(first) = turns.recv() else { return };
            let turn = Cell::new(first);
            let answer = run(&|steps, bytes| {
                while steps >= turn.get().0 || (turn.get().1 > 0 && (turn.get().1 + bytes as u64) >> 20 >= room) {
                    tell.send(News::Paused(bytes as u64)).map_err(|_| Stop::Overtaken)?;
                    turn.set(turns.recv().map_err(|_| Stop::Overtaken)?);
                }
                Ok(())
            });
            let _ = tell.send(News::Finished(answer));
        };
        std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(self.scope, work).ok().map(|_| (give, news))
    }

    fn take_turn(&self, turn: Turn) {
        let Some((give, news)) = self.line.get_or_init(|| self.start()) else { return };
        match give.send(turn).ok().and_then(|()| news.recv().ok()) {
            Some(News::Paused(bytes)) => self.bytes.set(bytes),
            Some(News::Finished(answer)) => *self.answer.borrow_mut() = Some(answer),
            None => {}
        }
    }
}

impl Rival for Contender<'_, '_> {
    fn catch_up(&self, work: u64, bytes: u64) -> Result<(), Limit> {
        let steps = work.saturating_sub(self.head_start) * STEPS_A_UNIT;
        if self.answer.borrow().is_none() && steps > self.granted.get() + self.granted.get() / 8 {
            self.granted.set(steps);
            self.take_turn((steps, bytes));
        }
        match &*self.answer.borrow() {
            Some(answer) if is_settled(answer, self.options) => Err(Limit::Time),
            None if (bytes + self.bytes.get()) >> 20 >= self.options.megabytes => Err(Limit::Memory),
            _ => Ok(()),
        }
    }

    fn has_given_up(&self) -> bool {
        self.answer.borrow().is_some()
    }
}

/// The explicit engine works alone for `head_start`.
pub(crate) fn race(
    meter: &Meter<'_>,
    head_start: u64,
    explicit: impl FnOnce(&Meter<'_>) -> Answer,
    symbolic: impl Fn(Watcher<'_>) -> Answer + Sync,
) -> Answer {
    let options = meter.options;
    std::thread::scope(|scope| {
        let (line, granted, bytes, answer) = Default::default();
        let contender = Contender { scope, run: &symbolic, options, head_start, line, granted, bytes, answer };
        let first = explicit(&Meter::since(options, meter.started, Some(&contender)));
        if !contender.has_given_up() {
            if is_settled(&first, options) {
                return first;
            }
            contender.take_turn((u64::MAX, 0));
        }
        match contender.answer.take() {
            Some(second) if is_settled(&second, options) => second,
            Some(second) if !is_settled(&first, options) => Ok(merge(first?, second?)),
            _ => first,
        }
    })
}

/// Both ended at a limit, and each may have answers that the other lacks.
fn merge(mut first: Report, second: Report) -> Report {
    for (own, other) in first.outcomes.iter_mut().zip(second.outcomes) {
        if matches!(own.verdict, Verdict::Unknown(_)) && !matches!(other.verdict, Verdict::Unknown(_)) {
            *own = other;
        }
    }
    first.add_warnings(second.warnings);
    Report { reachable_states: first.reachable_states.or(second.reachable_states), ..first }
}
