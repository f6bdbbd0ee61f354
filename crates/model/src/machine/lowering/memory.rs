//! What time, the start and the transitions do to a machine's memory, and to what its rules observe.

use foreknow_ir::{ExprId, Op, Sort, Values, VarId};
use foreknow_runtime::machine::chart::{Effect, Wait};
use foreknow_runtime::machine::step::Stage;

use super::terms::{Encoding, Terms};
use super::{Fired, Lowering};
use crate::machine::Observation;
use crate::machine::ways::{Move, Way};
use crate::rules::{Expression, LoweredTick, Restart};

impl<'a> Lowering<'a> {
    /// The inputs once the timers have advanced, which is how the guards see them.
    pub(super) fn pass_time(&mut self, within: &[ExprId]) -> Terms<'a> {
        let chart = self.file.chart();
        let before = self.in_tick();
        // For each slot, what it becomes in each state that uses it.
        let mut branches = vec![Vec::new(); chart.layout.variables().start];
        for (state, &is_active) in chart.states.iter().zip(within) {
            if state.longest > 0 {
                let advanced = self.exprs().plus(before.inputs[state.timer], 1);
                let longest = self.exprs().constant(state.longest.into());
                branches[state.timer].push((is_active, self.exprs().min(advanced, longest)));
            }
            for wait in &state.waits {
                branches[wait.slot].push((is_active, self.advance(wait, &before)));
            }
        }
        let mut terms = before;
        let zero = self.exprs().constant(0);
        for (slot, branches) in branches.iter().enumerate().filter(|(_, branches)| !branches.is_empty()) {
            terms.inputs[slot] = self.exprs().case(branches, zero);
        }
        terms
    }

    /// A condition that is free in each step.
    fn free_choice(&mut self, name: &str) -> VarId {
        self.lowered.add_state(name, Sort::Boolean, Values::range(0, 1))
    }

    fn advance(&mut self, wait: &Wait, terms: &Terms<'_>) -> ExprId {
        let file = self.file;
        let chart = file.chart();
        let may_end = (wait.least < wait.most).then(|| self.free_choice(&format!("ends_{}", wait.name)));
        if let Some(may_end) = may_end {
            self.lowered.assign_initial(may_end, ExprId::FALSE);
        }
        let exprs = self.exprs();
        let held = terms.inputs[wait.slot];
        let step = match chart.clock.filter(|_| wait.is_real_time) {
            Some(clock) => terms.inputs[clock.dt],
            None => exprs.constant(1),
        };
        let due = exprs.constant(wait.due() as i64);
        let advanced = exprs.binary(Op::Add, held, step);
        let mut branches = Vec::new();
        if let Some(event) = wait.event {
            let is_sent = terms.condition(exprs, &file.expression(event));
            let is_idle = exprs.is(held, 0);
            let [zero, one] = [0, 1].map(|number| exprs.constant(number));
            branches.extend([(exprs.and(&[is_idle, is_sent]), one), (is_idle, zero)]);
        }
        if let Some(may_end) = may_end {
            let earliest = exprs.constant(i64::from(wait.least) + i64::from(wait.event.is_some()));
            let parts = [exprs.read(may_end.next()), exprs.at_most(earliest, advanced)];
            branches.push((exprs.and(&parts), due));
        }
        let otherwise = exprs.min(advanced, due);
        exprs.case(&branches, otherwise)
    }

    /// Changes `terms` as `way` does.
    fn follow(&mut self, way: &Way, terms: &mut Terms<'a>) {
        for step in &way.0 {
            match *step {
                Move::Set { slot, value } => terms.inputs[slot] = self.constant(slot, value as f64),
                Move::Pass(stage) => self.pass(stage, terms),
                Move::Branch { slot, ref arms } => {
                    // One of the arms is sure to be taken, so the last needs no test.
                    let Some((last, others)) = arms.split_last() else { continue };
                    let mut ends = Vec::new();
                    for arm in others {
                        let is_taken = self.holds_one_of(terms.inputs[slot], slot, arm.value..arm.value + 1);
                        let mut end = terms.clone();
                        self.follow(&arm.way, &mut end);
                        ends.push((is_taken, end.inputs));
                    }
                    self.follow(&last.way, terms);
                    self.merge(&ends, terms);
                }
            }
        }
    }

    /// Makes `terms` those of the first of `ends` whose condition holds, if any does. They exclude each other.
    fn merge(&mut self, ends: &[(ExprId, Vec<ExprId>)], terms: &mut Terms<'_>) {
        for (input, otherwise) in terms.inputs.iter_mut().enumerate() {
            let branches = ends.iter().map(|(condition, inputs)| (*condition, inputs[input]));
            let branches = Vec::from_iter(branches.filter(|(_, value)| value != otherwise));
            *otherwise = self.exprs().case(&branches, *otherwise);
        }
    }

    fn pass(&mut self, stage: Stage, terms: &mut Terms<'_>) {
        let file = self.file;
        let exprs = self.exprs();
        let effects = file.program.effects(stage);
        for effect in effects {
            let Effect::Set { slot, value } = *effect else { continue };
            let mut value = terms.term(exprs, &file.expression(value), &terms.encodings[slot]);
            if terms.encodings[slot] == Encoding::Integer {
                // The runtime cuts a value to the declared range.
                let declared = &file.chart().slots[slot];
                let most = exprs.constant(declared.max as i64);
                let least = exprs.constant(declared.min as i64);
                value = exprs.min(value, most);
                value = exprs.max(value, least);
            }
            terms.inputs[slot] = value;
        }
        for (input, &observation) in (file.chart().slots.len()..).zip(file.observations()) {
            let is_seen = match observation {
                Observation::Entered(state) => stage == Stage::Enter(state),
                Observation::Exited(state) => stage == Stage::Exit(state),
                Observation::Did(command) => effects.contains(&Effect::Command(command)),
                Observation::Own | Observation::Other | Observation::Stopwatch(..) => false,
            };
            if is_seen {
                terms.inputs[input] = ExprId::TRUE;
            }
        }
    }

    /// `terms` are the inputs as the guards see them.
    pub(super) fn assign_memory(&mut self, mut terms: Terms<'a>, fired: &[Fired], fires: &[ExprId]) {
        let file = self.file;
        let chart = file.chart();
        let mut assigned = Vec::from_iter(chart.layout.memory());
        let mut start = self.now.clone();
        for slot in chart.layout.memory() {
            start.inputs[slot] = self.constant(slot, chart.slots[slot].start);
        }
        for (input, observation) in (chart.slots.len()..).zip(file.observations()) {
            if matches!(observation, Observation::Entered(_) | Observation::Exited(_) | Observation::Did(_)) {
                start.inputs[input] = ExprId::FALSE;
                terms.inputs[input] = ExprId::FALSE;
                assigned.push(input);
            }
        }
        self.follow(&Way::of_start(&file.program), &mut start);
        for region in fired {
            let mut ends = Vec::new();
            for &transition in &region.transitions {
                let mut end = terms.clone();
                self.follow(&Way::of_transition(&file.program, transition), &mut end);
                ends.push((fires[transition], end.inputs));
            }
            self.merge(&ends, &mut terms);
        }
        for input in assigned {
            if let Some(variable) = self.variables[input] {
                self.lowered.assign_initial(variable, start.inputs[input]);
                self.lowered.assign_next(variable, terms.inputs[input]);
            }
        }
    }

    /// Returns the variable of each.
    pub(super) fn add_stopwatches(&mut self) -> Vec<VarId> {
        let file = self.file;
        let Some(clock) = file.chart().clock else { return Vec::new() };
        let mut variables = Vec::new();
        for (number, stopwatch) in file.book.stopwatches.iter().enumerate() {
            let domain = Values::range(0, stopwatch.full().into());
            let variable = self.lowered.add_state(&format!("stopwatch_{number}"), Sort::Scalar, domain);
            let restarts =
                (stopwatch.restart == Restart::Any).then(|| self.free_choice(&format!("stopwatch_{number}_restarts")));
            let exprs = &mut self.lowered.system.exprs;
            let mut holds = |condition: Option<&Expression>| {
                condition.map_or(ExprId::FALSE, |condition| self.now.condition(exprs, condition))
            };
            let triggers = holds(stopwatch.trigger.as_ref());
            let answers = holds(stopwatch.answer());
            let restarts = restarts.map_or(ExprId::TRUE, |restarts| exprs.read(restarts.now()));
            let now = LoweredTick { dt: self.now.inputs[clock.dt], triggers, answers, restarts };
            let zero = exprs.constant(0);
            let first =
                stopwatch.lower(exprs, zero, LoweredTick { triggers: stopwatch.first_trigger(triggers), ..now });
            let [dt, triggers, answers, restarts] = [now.dt, triggers, answers, restarts].map(|part| exprs.shift(part));
            let before = exprs.read(variable.now());
            let next = stopwatch.lower(exprs, before, LoweredTick { dt, triggers, answers, restarts });
            for (target, first, next) in self.targets(number, variable, first, next) {
                self.lowered.assign_initial(target, first);
                self.lowered.assign_next(target, next);
            }
            variables.push(variable);
        }
        variables
    }

    /// Each variable of a stopwatch, with its first and its next value.
    fn targets(
        &self,
        number: usize,
        variable: VarId,
        (first, first_readings): (ExprId, [ExprId; 3]),
        (next, next_readings): (ExprId, [ExprId; 3]),
    ) -> Vec<(VarId, ExprId, ExprId)> {
        let mut targets = vec![(variable, first, next)];
        for (input, &observation) in (self.file.chart().slots.len()..).zip(self.file.observations()) {
            if let (Observation::Stopwatch(own, reading), Some(target)) = (observation, self.variables[input])
                && own == number
            {
                targets.push((target, first_readings[reading as usize], next_readings[reading as usize]));
            }
        }
        targets
    }
}
