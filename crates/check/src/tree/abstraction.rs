//! Keeps a tree's graph finite and small, by forgetting how far along a long timer, a long count or a busy entry is.
//!
//! No run of the game is lost. Each real memory has one abstract memory, and for each real tick there is a case, picked
//! by [`Abstraction::pick_case`], in which the abstract tick can do the same and end in the abstraction of its end:
//!
//! - A long timer is 0 or 1 between ticks. A tick only asks whether a timer is 0 once it has counted down, so a real
//!   timer at 1 is matched by 1, and any later one by 2.
//! - A long count is 0 or 1. A tick only asks whether the count has reached its limit, and ends at most two rounds. So
//!   the last two counts are matched by themselves, and each earlier one by 1.
//! - A loop that can end many rounds in one tick, or whose limit is an entry, instead loses count after a few rounds.
//!   From then on the runtime asks the verifier after each round whether it was the last.
//! - An entry keeps the first values that it is seen with. Any other becomes [`Value::Unknown`], on which the runtime
//!   asks the verifier for the outcome of each test, for the type that the entry keeps, and for whether each use of it
//!   that [could be a fault](super::ranges) is one.

use foreknow_runtime::tree::inner::{Field, Program, Yields};
use foreknow_runtime::tree::{Key, Value};
use rustc_hash::FxHashSet;

use super::samples::{Source, Usage};
use crate::choices::ChoiceEnumerator;
use crate::options::Thresholds;

/// How closely a graph follows the game.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Precision {
    /// Long timers and counts, and entries with many values, are abstracted.
    Coarse,
    /// Long timers and counts are, and only those entries that have too many values to list.
    Medium,
    /// Only what cannot be listed is: those entries, and timers whose length is an entry.
    Fine,
    /// Nothing is. Where the game can give more values than can be listed, only some are tried.
    Concrete,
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
}

pub(super) struct Timer {
    node: usize,
    field: Field,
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
    counts: Vec<Count>,
    /// After how many rounds a loop loses count, if any loop can get so far.
    pub(super) longest_count: Option<u32>,
    entries: Vec<WideEntry>,
    most_values: usize,
}

impl Abstraction {
    pub(super) fn new(program: &Program, usages: &[Usage], precision: Precision, thresholds: Thresholds) -> Self {
        let (longest_exact, most_values) = match precision {
            Precision::Coarse => (thresholds.ticks.into(), thresholds.values),
            Precision::Medium => (thresholds.ticks.into(), thresholds.samples),
            Precision::Fine => (i64::MAX, thresholds.samples),
            Precision::Concrete => return Self::default(),
        };
        let mut abstraction = Self { most_values, ..Self::default() };
        for (index, (entry, usage)) in program.plan.entries.iter().zip(usages).enumerate() {
            let is_wide = entry.domain.count().is_none_or(|count| count as usize > most_values);
            // An opaque entry only ever holds the few values that are tried.
            if is_wide && usage.source == Source::Tree && !entry.domain.is_opaque() {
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
            if amount.is_some_and(|amount| amount <= longest_exact) {
                continue;
            }
            if node.timer.exists() {
                abstraction.timers.push(Timer { node: index, field: node.timer });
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
        cases: &mut ChoiceEnumerator,
        mut goes_on: impl FnMut(&mut [u64], usize),
        mut picked: impl FnMut(Abstracted),
    ) {
        for (number, timer) in self.timers.iter().enumerate() {
            if timer.field.get(words) == 1 {
                picked(Abstracted::Timer(timer.node));
                if cases.choose(2) == 1 {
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
