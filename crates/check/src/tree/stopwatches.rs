//! The part of a state that the game does not have: the stopwatches of the rules, and then the [`Zone`] of the timers.
//!
//! A stopwatch is exact in a concrete graph. Otherwise it is abstracted as a long timer is, and has a clock in the zone.

use foreknow_model::rules::{Expression, Stopwatch, Watched};
use foreknow_model::tree::{Compiled, Input};

use super::abstraction::Abstracted;
use super::system::holds;
use super::walker::Walker;
use super::zone::Zone;
use crate::choices::ChoiceEnumerator;

pub(super) struct Stopwatches<'a> {
    /// Those that the rules in hand read, each with its number, rising.
    pub(super) all: Vec<(usize, &'a Stopwatch)>,
    pub(super) are_abstracted: bool,
    /// The clock of the first in the zone, if there is one. Those of the tree's timers come before it.
    first_clock: Option<usize>,
    longest_tick: u32,
    /// If the zone is forgotten while no stopwatch runs, the most that each timer can hold.
    pub(super) longest_timers: Option<Vec<u32>>,
}

/// What a case of the abstraction has supposed of the time in one tick.
#[derive(Default)]
pub(super) struct TimeCase {
    pub(super) zone: Option<Zone>,
    before: Vec<u32>,
    /// For each abstracted stopwatch, whether it still has time left.
    goes_on: Vec<bool>,
}

/// The clocks of the tree's timers after a tick.
pub(super) struct Clocks {
    pub(super) zone: Zone,
    pub(super) going_on: Vec<usize>,
    pub(super) started: Vec<usize>,
}

/// What a tick has left in a stopwatch.
#[derive(Clone, Copy)]
pub(super) struct Updated {
    held: u32,
    pub(super) readings: [bool; 3],
    /// Whether it has only gone on, if it is abstracted.
    pub(super) goes_on: bool,
}

/// The conditions are evaluated whether or not they can matter, so that the lowering reads the same entries.
struct Evaluated<'w, 'a, 'b> {
    walker: &'w mut Walker<'a, 'b>,
    place: usize,
    trigger: Option<(&'w Expression, bool)>,
    is_answered: bool,
}

impl Watched for Evaluated<'_, '_, '_> {
    fn holds(&mut self, condition: &Expression) -> bool {
        self.trigger
            .filter(|&(trigger, _)| std::ptr::eq(trigger, condition))
            .map_or(self.is_answered, |(_, holds)| holds)
    }

    fn restarts(&mut self) -> bool {
        match &self.walker.guide {
            Some(guide) => guide.restarts.get(self.place) == Some(&true),
            None => self.walker.choices.choose(2) == 0,
        }
    }
}

/// Whether a running clock goes on in this case.
pub(super) fn pick_outcome(zone: Option<(&mut Zone, usize)>, cases: &mut ChoiceEnumerator) -> bool {
    let Some((zone, clock)) = zone else { return cases.choose(2) == 1 };
    let goes_on = match zone.outcomes(clock) {
        (true, true) => cases.choose(2) == 1,
        (can_go_on, _) => can_go_on,
    };
    zone.suppose(clock, goes_on);
    goes_on
}

impl<'a> Stopwatches<'a> {
    /// `zoned_timers` is the number of the tree's timers that have a clock, if there is to be a zone.
    pub(super) fn new(
        compiled: &'a Compiled,
        conditions: &[&Expression],
        are_abstracted: bool,
        zoned_timers: Option<usize>,
    ) -> Self {
        let mut numbers = std::collections::BTreeSet::new();
        for condition in conditions {
            condition.inputs(&mut |input| {
                if let Input::Stopwatch(number, _) = compiled.inputs()[input as usize] {
                    numbers.insert(number);
                }
            });
        }
        Self {
            all: numbers.into_iter().map(|number| (number, &compiled.rulebook.stopwatches[number])).collect(),
            are_abstracted,
            first_clock: zoned_timers.map(|timers| timers + 1),
            longest_timers: None,
            longest_tick: compiled.pace().varying().map_or(0, |(_, most)| most),
        }
    }

    pub(super) fn abstracted(&self) -> usize {
        if self.are_abstracted { self.all.len() } else { 0 }
    }

    fn clocks(&self) -> Option<usize> {
        self.first_clock.map(|first| first - 1 + self.all.len())
    }

    /// Their length in a state.
    pub(super) fn words(&self) -> usize {
        self.all.len() + self.clocks().map_or(0, Zone::words)
    }

    /// Lets the time of a tick pass, from their `words` in a state.
    pub(super) fn begin_case(&self, words: &[u64]) -> TimeCase {
        let (before, zone) = words.split_at(self.all.len());
        let mut zone = self.clocks().map(|clocks| Zone::unpack(clocks, zone));
        if let Some(zone) = &mut zone {
            zone.pass(self.longest_tick);
        }
        TimeCase {
            zone,
            before: before.iter().map(|&held| held as u32).collect(),
            goes_on: vec![false; self.all.len()],
        }
    }

    /// `picked` is told of each abstracted one that runs.
    pub(super) fn pick_case(
        &self,
        case: &mut TimeCase,
        cases: &mut ChoiceEnumerator,
        mut picked: impl FnMut(Abstracted),
    ) {
        for place in (0..self.abstracted()).filter(|&place| case.before[place] > 0) {
            picked(Abstracted::Stopwatch);
            case.goes_on[place] =
                pick_outcome(case.zone.as_mut().zip(self.first_clock.map(|first| first + place)), cases);
        }
    }

    /// At the end of the run in hand.
    pub(super) fn update(&self, case: &TimeCase, inputs: &[Input], walker: &mut Walker<'_, '_>) -> Vec<Updated> {
        let mut updated = Vec::new();
        for (place, &(_, stopwatch)) in self.all.iter().enumerate() {
            let before = case.before[place];
            let left = match before {
                _ if self.are_abstracted => case.goes_on[place].into(),
                0 => 0,
                _ => before.saturating_sub(walker.program.dt(walker)),
            };
            let is_start = walker.is_start;
            let trigger = stopwatch.trigger.as_ref().filter(|_| !(is_start && stopwatch.awaits_tick));
            let trigger = trigger.map(|trigger| (trigger, holds(trigger, inputs, &[], walker)));
            let is_answered = stopwatch.answer().is_some_and(|answer| holds(answer, inputs, &[], walker));
            let (held, readings) =
                stopwatch.update(before, left, is_start, &mut Evaluated { walker, place, trigger, is_answered });
            let [is_running, _, has_started] = readings;
            updated.push(Updated { held, readings, goes_on: is_running && !has_started });
        }
        updated
    }

    /// Writes their `words` of the next state. `is_idle` says that the tick has left the memory as it was.
    pub(super) fn pack(
        &self,
        case: &TimeCase,
        updated: &[Updated],
        clocks: Option<Clocks>,
        mut is_idle: bool,
        words: &mut [u64],
    ) {
        let (held, zone_words) = words.split_at_mut(self.all.len());
        for (word, updated) in held.iter_mut().zip(updated) {
            *word = if self.are_abstracted { updated.held.min(1) } else { updated.held }.into();
        }
        let Some((Clocks { mut zone, going_on, started }, first)) = clocks.zip(self.first_clock) else { return };
        let mut running = [&going_on[..], &started].concat();
        for (place, updated) in updated.iter().enumerate() {
            is_idle &= updated.goes_on || updated.held == 0 && case.before[place] == 0;
            if !updated.goes_on {
                zone.set(first + place, updated.held, updated.held);
            }
            if updated.held > 0 {
                running.push(first + place);
            }
        }
        // An idle tick can be made again and again, so widening adds nothing then. With no stopwatch running it only
        // forgets how few ticks have passed, which seldom matters and would make the zones many. It does matter
        // for a timer that has just started: one that could run out in every tick would starve what comes after it.
        let is_untimed = updated.iter().all(|updated| updated.held == 0);
        if started.is_empty() && (is_idle || is_untimed) {
            zone.widen(&running);
        }
        if let Some(longest) = self.longest_timers.as_ref().filter(|_| is_untimed) {
            for &clock in &going_on {
                zone.set(clock, 1, longest[clock - 1]);
            }
        }
        for clock in (1..first + updated.len()).filter(|clock| !running.contains(clock)) {
            zone.set(clock, 0, 0);
        }
        zone.pack(zone_words);
    }
}
