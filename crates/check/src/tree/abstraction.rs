//! Keeps a tree's graph finite and small, by forgetting how far along a long timer, a long count or a busy entry is.
//!
//! No run of the game is lost. Each real memory has one abstract memory, and for each real tick there is a case, picked
//! by [`Abstraction::pick_case`], in which the abstract tick can do the same and end in the abstraction of its end:
//!
//! - A long timer is 0 or 1 between ticks. A tick only asks whether a timer is 0 once it has counted down, so a real
//!   timer at 1 is matched by 1, and any later one by 2.
//! - Where the ticks differ in length, every timer of real time is long. A [`Zone`] may then rule out some of the cases.
//! - A long count is 0 or 1. A tick only asks whether the count has reached its limit, and ends at most two rounds. So
//!   the last two counts are matched by themselves, and each earlier one by 1.
//! - A loop that can end many rounds in one tick, or whose limit is an entry, instead loses count after a few rounds.
//!   From then on the runtime asks the verifier after each round whether it was the last.
//! - An entry keeps the first values that it is seen with. Any other becomes [`Value::Unknown`], on which the runtime
//!   asks the verifier for the outcome of each test, for the type that the entry keeps, and for whether each use of it
//!   that [could be a fault](super::ranges) is one.

use foreknow_model::rules::Pace;
use foreknow_model::tree::Compiled;
use foreknow_runtime::tree::inner::{Field, Program, Yields};
use foreknow_runtime::tree::{Key, Value};
use rustc_hash::FxHashSet;

use super::samples::{Source, Usage};
use super::stopwatches::{Clocks, pick_outcome};
use super::zone::{KnownZones, Zone};
use crate::choices::ChoiceEnumerator;
use crate::options::Thresholds;

/// How closely a graph follows the game.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Precision {
    /// Long timers and counts, and entries with many values, are abstracted.
    Coarse,
    /// The same, with a zone for the timers of real time while a rule's stopwatch runs, and else for their first tick.
    TimedZones,
    /// The same, with a zone at all times. Each closer abstraction has one too.
    Zones,
    /// Long timers and counts are, and only those entries that have too many values to list.
    Medium,
    /// Only what cannot be listed is: those entries, timers whose length is an entry, and ticks of varying length.
    Fine,
    /// As `Concrete`, but each tick is as long as it can be, and a timer deviates only to its ends.
    LongTicks,
    /// The same, with the shortest tick too.
    ExtremeTicks,
    /// Nothing is abstracted. Where the game can give more values than can be listed, only some are tried.
    Concrete,
    /// The same, and a fact that a score reads is tried at every sample, so that any number of selectors can share it.
    EachSample,
}

impl Precision {
    /// Whether all its runs are the game's.
    pub(super) fn is_concrete(self) -> bool {
        self >= Self::LongTicks
    }
}

/// Something that a graph does not follow exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Abstracted {
    /// A value that the game or a leaf sets, which has too many values to try.
    Input(Key),
    /// An entry that the tree gives too many values.
    Entry(Key),
    /// The timer of this node.
    Timer(usize),
    /// The count of this node's rounds.
    Count(usize),
    /// The time of a rule's `within`.
    Stopwatch,
    /// The scores of this selector, which reads a fact that another has read in the same tick.
    Scores(usize),
}

pub(super) struct Timer {
    pub(super) node: usize,
    field: Field,
    /// Its number in the zone.
    clock: Option<usize>,
}

struct Count {
    node: usize,
    field: Field,
    limit: u32,
}

struct WideEntry {
    key: Key,
    /// The values that are told apart, as the bits that hold them.
    kept: FxHashSet<Vec<u64>>,
}

#[derive(Default)]
pub(super) struct Abstraction {
    pub(super) timers: Vec<Timer>,
    /// How many of them have a clock, if there is a zone.
    pub(super) clocks: Option<usize>,
    /// If a zone gives way to one that includes it.
    pub(super) known_zones: Option<KnownZones>,
    counts: Vec<Count>,
    /// After how many rounds a loop loses count, if any loop can get so far.
    pub(super) longest_count: Option<u32>,
    entries: Vec<WideEntry>,
    most_values: usize,
}

impl Abstraction {
    pub(super) fn new(compiled: &Compiled, usages: &[Usage], precision: Precision, thresholds: Thresholds) -> Self {
        let program = compiled.tree.program();
        let (longest_exact, most_values) = match precision {
            Precision::Coarse | Precision::TimedZones | Precision::Zones => {
                (thresholds.ticks.into(), thresholds.values)
            }
            Precision::Medium => (thresholds.ticks.into(), thresholds.samples),
            Precision::Fine => (i64::MAX, thresholds.samples),
            Precision::LongTicks | Precision::ExtremeTicks | Precision::Concrete | Precision::EachSample => {
                return Self::default();
            }
        };
        let ticks_vary = compiled.pace().varying().is_some();
        let clocks = (ticks_vary && precision != Precision::Coarse).then_some(0);
        let known_zones = (clocks.is_some() && precision <= Precision::Zones).then(KnownZones::default);
        let mut abstraction = Self { most_values, clocks, known_zones, ..Self::default() };
        for (index, (entry, usage)) in program.plan.entries.iter().zip(usages).enumerate() {
            let is_wide = entry.domain.count().is_none_or(|count| count as usize > most_values);
            // An opaque entry only ever holds the few values that are tried.
            let is_listed = entry.domain.is_opaque() || compiled.control_entries.contains(&Key::new(index));
            if is_wide && usage.source == Source::Tree && !is_listed {
                abstraction.entries.push(WideEntry { key: Key::new(index), kept: FxHashSet::default() });
            }
        }
        for (index, node) in program.nodes.iter().enumerate() {
            if let Some(ceiling) = program.count_ceiling(index) {
                if i64::from(ceiling) > longest_exact {
                    abstraction.longest_count = Some(longest_exact as u32);
                }
                continue;
            }
            let amount = program.fixed(index, 0);
            let timing = program.plan.nodes[index].timing;
            let ticks = match (amount.map(|amount| amount + i64::from(timing.deviation)), compiled.pace()) {
                _ if timing.is_real_time && ticks_vary => None,
                (Some(milliseconds), Pace::Measured { least, .. }) if timing.is_real_time => {
                    Some(milliseconds / i64::from(least))
                }
                (ticks, _) => ticks,
            };
            if ticks.is_some_and(|ticks| ticks <= longest_exact) {
                continue;
            }
            if node.timer.exists() {
                let clock = abstraction.clocks.filter(|_| timing.is_real_time).map(|clocks| clocks + 1);
                abstraction.clocks = clock.or(abstraction.clocks);
                abstraction.timers.push(Timer { node: index, field: node.timer, clock });
            } else if let (Yields::BetweenRounds, Some(limit)) = (node.kind.traits().yields, amount)
                // With several passes in a tick, a count can rise by more than the two rounds that the cases allow for.
                && !program.plan.tick_once
            {
                abstraction.counts.push(Count { node: index, field: node.state, limit: limit as u32 });
            }
        }
        abstraction
    }

    pub(super) fn is_empty(&self) -> bool {
        self.timers.is_empty() && self.counts.is_empty() && self.longest_count.is_none() && self.entries.is_empty()
    }

    /// Gives each timer and count that is under way a real value for a tick to start from.
    ///
    /// `goes_on` is told of each timer, by its place in `timers`, that is not to run out in this tick. `picked` is told
    /// of each choice.
    pub(super) fn pick_case(
        &self,
        words: &mut [u64],
        mut zone: Option<&mut Zone>,
        cases: &mut ChoiceEnumerator,
        mut goes_on: impl FnMut(&mut [u64], usize),
        mut picked: impl FnMut(Abstracted),
    ) {
        for (number, timer) in self.timers.iter().enumerate() {
            if timer.field.get(words) == 1 {
                picked(Abstracted::Timer(timer.node));
                if pick_outcome(zone.as_deref_mut().zip(timer.clock), cases) {
                    timer.field.set(words, 2);
                    goes_on(words, number);
                }
            }
        }
        for &Count { node, field, limit } in &self.counts {
            if field.get(words) == 1 {
                picked(Abstracted::Count(node));
                field.set(words, [1, limit - 2, limit - 1][cases.choose(3)]);
            }
        }
    }

    /// Gives the timers that a tick has started their lengths in `zone`.
    pub(super) fn start_clocks(&self, program: &Program, words: &[u64], mut zone: Zone) -> Clocks {
        let mut going_on = Vec::new();
        let mut started = Vec::new();
        for timer in &self.timers {
            let Some(clock) = timer.clock else { continue };
            let deviation = program.plan.nodes[timer.node].timing.deviation;
            // The verifier starts an abstracted timer at the most that it can be, and at 2 for a length of 1.
            let (least, most) = match timer.field.get(words) {
                0 => continue,
                1 => {
                    going_on.push(clock);
                    continue;
                }
                2 => (1, 2),
                Program::UNKNOWN_TICKS.. => (1, u32::MAX),
                most => (most.saturating_sub(deviation).saturating_sub(deviation).max(1), most),
            };
            zone.set(clock, least, most);
            started.push(clock);
        }
        Clocks { zone, going_on, started }
    }

    /// For each clock from the first, the most that its timer can hold.
    pub(super) fn longest(&self, program: &Program) -> Vec<u32> {
        let clocked = self.timers.iter().filter(|timer| timer.clock.is_some());
        clocked.map(|timer| program.longest_timer(timer.node)).collect()
    }

    /// Abstracts the memory after a tick.
    ///
    /// `restarted` is told of each timer that is not simply going on. `lost` is told of each entry that becomes unknown.
    pub(super) fn apply(
        &mut self,
        program: &Program,
        words: &mut [u64],
        mut restarted: impl FnMut(usize),
        mut lost: impl FnMut(Abstracted),
    ) {
        for (number, timer) in self.timers.iter().enumerate() {
            let left = timer.field.get(words);
            // One that is set anew to 1 is taken to go on. It really runs out in the next tick, so no run is lost.
            if left != 1 {
                timer.field.set(words, left.min(1));
                restarted(number);
            }
        }
        for count in &self.counts {
            count.field.set(words, count.field.get(words).min(1));
        }
        let mut bits = Vec::new();
        for WideEntry { key, kept } in &mut self.entries {
            // "Any value" does not take in "no value".
            if matches!(program.load(words, *key), Value::Unset | Value::Unknown) {
                continue;
            }
            let cell = &program.cells[key.index()];
            bits.clear();
            bits.extend(&words[cell.data.clone()]);
            bits.push(cell.code.get(words).into());
            if kept.contains(&bits) {
                continue;
            }
            if kept.len() < self.most_values {
                kept.insert(bits.clone());
                continue;
            }
            // This is no write of the tree's, so the nodes that wait for one must not see it.
            let flags = Vec::from_iter(cell.watchers.iter().map(|flag| flag.get(words)));
            program.store(words, *key, &Value::Unknown).expect("any entry can be unknown");
            for (flag, value) in cell.watchers.iter().zip(flags) {
                flag.set(words, value);
            }
            lost(Abstracted::Entry(*key));
        }
    }
}
