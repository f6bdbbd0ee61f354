//! What measures a rule's `within` when that is in seconds and the ticks differ in length.
//!
//! A stopwatch is a part of the verifier's state, and none of the game's. It holds the milliseconds until more than the
//! limit has passed, or 0 while it does not run. It is brought up to date at the end of each tick.

use foreknow_ir::{ExprId, Exprs, Op};

use super::Expression;

#[derive(Clone, Debug, PartialEq)]
pub struct Stopwatch {
    /// In milliseconds.
    pub limit: u32,
    /// Without one, it is started once, before the first tick.
    pub trigger: Option<Expression>,
    /// Whether the trigger counts only from the first tick on.
    pub awaits_tick: bool,
    pub restart: Restart,
}

/// Which of several triggers it measures from.
#[derive(Clone, Debug, PartialEq)]
pub enum Restart {
    /// The earliest that this condition has not answered. If any waits too long, that one does.
    Earliest(Expression),
    /// The latest. If a tick is soon after any, it is soon after that one.
    Latest,
    /// Any: at each it may start anew or not. A formula then picks out the runs in which it does.
    Any,
}

/// What a formula can ask of a stopwatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// No more than the limit has passed.
    IsRunning,
    /// In this tick, more than the limit came to have passed.
    RanOut,
    Started,
}

/// The tick that a stopwatch looks at.
pub trait Watched {
    fn holds(&mut self, condition: &Expression) -> bool;

    /// Whether a stopwatch that may start anew does.
    fn restarts(&mut self) -> bool;
}

/// The same in the IR.
#[derive(Clone, Copy, Debug)]
pub struct LoweredTick {
    pub dt: ExprId,
    pub triggers: ExprId,
    pub answers: ExprId,
    pub restarts: ExprId,
}

impl Stopwatch {
    /// What it holds as it starts.
    pub fn full(&self) -> u32 {
        self.limit + 1
    }

    pub fn answer(&self) -> Option<&Expression> {
        if let Restart::Earliest(answer) = &self.restart { Some(answer) } else { None }
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Expression> {
        self.trigger.iter().chain(self.answer())
    }

    /// What it holds at the end of a tick or at the start, and each [`Reading`]. It held `before`, and time has left it
    /// with `left`.
    pub fn update(&self, before: u32, left: u32, is_start: bool, tick: &mut impl Watched) -> (u32, [bool; 3]) {
        let triggers = |tick: &mut _| match &self.trigger {
            Some(trigger) => !(is_start && self.awaits_tick) && Watched::holds(tick, trigger),
            None => is_start,
        };
        let mut starts = match self.restart {
            Restart::Earliest(_) => left == 0 && triggers(tick),
            Restart::Latest => triggers(tick),
            Restart::Any => triggers(tick) && tick.restarts(),
        };
        let mut after = if starts { self.full() } else { left };
        if after > 0 && self.answer().is_some_and(|answer| tick.holds(answer)) {
            after = 0;
            starts = false;
        }
        (after, [after > 0, before > 0 && left == 0, starts])
    }

    /// That it is triggered at the start, given that its trigger holds there.
    pub fn first_trigger(&self, holds: ExprId) -> ExprId {
        match self.trigger {
            None => ExprId::TRUE,
            Some(_) if self.awaits_tick => ExprId::FALSE,
            Some(_) => holds,
        }
    }

    /// As [`update`](Self::update). For the start, `before` is 0.
    pub fn lower(&self, exprs: &mut Exprs, before: ExprId, tick: LoweredTick) -> (ExprId, [ExprId; 3]) {
        let [zero, full] = [0, self.full()].map(|number| exprs.constant(number.into()));
        let less = exprs.binary(Op::Subtract, before, tick.dt);
        let left = exprs.max(less, zero);
        let is_over = exprs.is(left, 0);
        let was_running = exprs.less(zero, before);
        let ran_out = exprs.and(&[was_running, is_over]);
        let may_start = match self.restart {
            Restart::Earliest(_) => is_over,
            Restart::Latest => ExprId::TRUE,
            Restart::Any => tick.restarts,
        };
        let starts = exprs.and(&[tick.triggers, may_start]);
        let starts = exprs.without(starts, tick.answers);
        let after = exprs.case(&[(tick.answers, zero), (starts, full)], left);
        (after, [exprs.less(zero, after), ran_out, starts])
    }
}
