//! Starting the timers, and letting time pass for them and for the stopwatches. This follows the runtime's `timers.rs`.

use foreknow_ir::{ExprId, Op, Sort, Values};
use foreknow_model::rules::{Expression, LoweredTick, Restart};
use foreknow_runtime::tree::Fault;
use foreknow_runtime::tree::inner::{Driver, Use};

use super::approximation::JUST_STARTED;
use super::memory::Register::{Flag, Stopwatch, Timer};
use super::{Lowering, SiteKind};

impl Lowering<'_> {
    /// The length of this tick, in milliseconds.
    fn dt(&mut self) -> ExprId {
        let program = self.program;
        let table = self.cases(0, ExprId::TRUE, |probe| program.dt(probe));
        self.number(&table, |&milliseconds| milliseconds.into())
    }

    /// What comes before the root: time passes.
    pub(super) fn count_down_timers(&mut self) {
        let program = self.program;
        let counts_time =
            self.approximation().is_none() && program.plan.nodes.iter().any(|node| node.timing.is_real_time);
        let dt = if counts_time { self.dt() } else { ExprId::FALSE };
        for (node, layout) in program.nodes.iter().enumerate().filter(|(_, layout)| layout.timer.exists()) {
            let timing = program.plan.nodes[node].timing;
            // An abstracted timer holds 1, of which a tick takes all or nothing.
            let elapsed = match (self.has_long_timer(node), timing.is_real_time) {
                (true, _) => self.add_abstract_timer(Timer(node), timing.is_real_time),
                (false, true) => dt,
                (false, false) => ExprId::TRUE,
            };
            let before = self.get(Timer(node));
            let is_zero = self.is(ExprId::TRUE, Timer(node), 0);
            let is_counting = self.without(ExprId::TRUE, is_zero);
            if program.plan.tick_once && layout.kind.wakes_up() {
                let is_last = self.exprs().at_most(before, elapsed);
                let runs_out = self.and(is_counting, is_last);
                self.wake_up(runs_out);
            }
            let left = if elapsed != ExprId::TRUE {
                let lower = self.exprs().binary(Op::Subtract, before, elapsed);
                self.exprs().max(lower, ExprId::FALSE)
            } else {
                self.exprs().plus(before, -1)
            };
            self.set(Timer(node), is_counting, left);
        }
        for node in (0..program.nodes.len()).filter(|&node| program.plan.nodes[node].timing.branch.is_some()) {
            let has_been_left = self.is(ExprId::TRUE, Flag(node), 0);
            self.put(Timer(node), has_been_left, 0);
            self.put(Flag(node), ExprId::TRUE, 0);
        }
    }

    /// Sets a node's timer to its first argument. Returns where that is a fault.
    pub(super) fn start_timer(&mut self, node: usize, when: ExprId) -> ExprId {
        let program = self.program;
        let plan = &program.plan.nodes[node];
        let (table, faults) = self.attempt(node, when, |probe| {
            let Some(length) = program.amount(probe, plan.args[0], Use::Ticks)? else {
                return Ok(if probe.guess() { (1, u32::MAX) } else { (0, 0) });
            };
            Ok(program.timer_range(node, u32::try_from(length).map_err(|_| Fault::BadOperand)?))
        });
        let ranges = || table.results().flatten();
        if self.has_long_timer(node) {
            for &(least, most) in ranges().filter(|&&(_, most)| most > 0) {
                self.allow_lengths(Timer(node), least, most);
            }
            let length =
                self.number(&table, |range| if range.is_ok_and(|(_, most)| most > 0) { JUST_STARTED } else { 0 });
            let started = self.without(when, faults);
            self.set(Timer(node), started, length);
            return faults;
        }
        self.widen(Timer(node), ranges().map(|&(_, most)| most).max().unwrap_or(0).into());
        let mut length = self.number(&table, |range| range.map_or(0, |(least, _)| least.into()));
        if let Some(widest @ 1..) = ranges().map(|&(least, most)| most - least).max() {
            let deviates = self.select(&table, |range| range.is_ok_and(|(least, most)| least < most));
            let offset = self.ask(node, SiteKind::Result, deviates, widest as usize + 1);
            let most = self.number(&table, |range| range.map_or(0, |(_, most)| most.into()));
            let deviated = self.exprs().binary(Op::Add, length, offset);
            length = self.exprs().min(deviated, most);
        }
        let started = self.without(when, faults);
        self.set(Timer(node), started, length);
        faults
    }

    /// At the end of the tick.
    pub(super) fn update_stopwatches(&mut self) {
        for (place, &(number, stopwatch)) in self.system.stopwatches.all.iter().enumerate() {
            let is_abstracted = self.approximation().is_some();
            let dt = if is_abstracted { self.add_abstract_timer(Stopwatch(place), true) } else { self.dt() };
            let mut holds = |condition: Option<&Expression>| {
                condition.map_or(ExprId::FALSE, |condition| self.holds(condition, ExprId::TRUE))
            };
            let triggers = holds(stopwatch.trigger.as_ref());
            let answers = holds(stopwatch.answer());
            let mut restarts = ExprId::TRUE;
            if stopwatch.restart == Restart::Any {
                let input = self.tree.lowered.add_input(
                    &format!("stopwatch{place}_restarts"),
                    Sort::Boolean,
                    Values::range(0, 1),
                );
                restarts = self.exprs().read(input.now());
            }
            self.tree.restarts.push(restarts);
            let before = self.get(Stopwatch(place));
            let (mut after, readings) =
                stopwatch.lower(self.exprs(), before, LoweredTick { dt, triggers, answers, restarts });
            if is_abstracted {
                self.allow_lengths(Stopwatch(place), stopwatch.full(), stopwatch.full());
                let [is_running, _, starts] = readings;
                let just_started = self.exprs().constant(JUST_STARTED);
                after = self.exprs().case(&[(starts, just_started)], is_running);
            }
            self.set(Stopwatch(place), ExprId::TRUE, after);
            self.readings.insert(number, readings);
        }
    }
}
