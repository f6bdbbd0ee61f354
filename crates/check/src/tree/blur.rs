//! Keeps the graph finite and small by forgetting how far along a long timer, a long count or a busy entry is.
//!
//! Between ticks a blurred timer or count is 0 or 1, and before a tick a 1 becomes each value that could make a
//! difference. Every run of the game is then still a run of the model.

use foreknow_runtime::tree::inner::{Field, Kind, Program};
use foreknow_runtime::tree::{Key, Value};
use rustc_hash::FxHashSet;

use super::samples::{Source, Usage};
use crate::enumerated::Odometer;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Blurred,
    /// Only what the tree does not spell out is blurred.
    Exact,
}

/// Timers and counts up to this long are never blurred.
const SHORT: i64 = 8;

pub(super) struct Blur {
    pub(super) timers: Vec<Field>,
    /// Each with its limit.
    counts: Vec<(Field, u32)>,
    /// For each entry that scripts write, the values that it has had. Past so many, any new one is unknown.
    entries: Vec<(Key, FxHashSet<Vec<u64>>)>,
    most_values: usize,
    /// Whether an exact look would blur less.
    pub(super) can_sharpen: bool,
}

impl Blur {
    pub(super) fn new(program: &Program, usages: &[Usage], precision: Precision) -> Self {
        let most_values = if precision == Precision::Blurred { 16 } else { 4096 };
        let is_wide = |key: &Key| {
            program.plan.entries[key.index()].domain.count().is_none_or(|count| count as usize > most_values)
        };
        let written = (0..usages.len()).map(Key::new).filter(|key| matches!(usages[key.index()].source, Source::Tree));
        let entries = written.filter(is_wide).map(|key| (key, FxHashSet::default())).collect();
        let mut blur = Self { timers: Vec::new(), counts: Vec::new(), entries, most_values, can_sharpen: false };
        for (number, node) in program.nodes.iter().enumerate() {
            let amount = program.fixed(number, 0);
            let is_long = amount.is_none_or(|amount| amount > SHORT && precision == Precision::Blurred);
            if is_long && node.timer.exists() {
                blur.timers.push(node.timer);
            } else if let (true, Kind::Repeat | Kind::Retry, Some(amount)) = (is_long, node.kind, amount) {
                blur.counts.push((node.state, amount as u32));
            } else {
                continue;
            }
            blur.can_sharpen |= amount.is_some();
        }
        blur
    }

    /// Picks real values for a tick to start from. Calls `lingers` for each timer that is not to run out in it.
    /// Says whether anything had to be picked.
    pub(super) fn sharpen(
        &self,
        words: &mut [u64],
        odometer: &mut Odometer,
        mut lingers: impl FnMut(&mut [u64], usize),
    ) -> bool {
        let mut picked = false;
        for (number, timer) in self.timers.iter().enumerate() {
            picked |= timer.get(words) == 1;
            if timer.get(words) == 1 && odometer.choose(2) == 1 {
                timer.set(words, 2);
                lingers(words, number);
            }
        }
        for &(count, limit) in &self.counts {
            // A tick can end two rounds.
            if count.get(words) == 1 {
                count.set(words, [1, limit - 2, limit - 1][odometer.choose(3)]);
                picked = true;
            }
        }
        picked
    }

    /// Blurs the memory after a tick. Calls `wound` for each timer that was set anew. Says whether an entry was lost.
    pub(super) fn apply(
        &mut self,
        program: &Program,
        words: &mut [u64],
        mut wound: impl FnMut(&mut [u64], usize),
    ) -> bool {
        for (number, timer) in self.timers.iter().enumerate() {
            if timer.get(words) != 1 {
                timer.set(words, timer.get(words).min(1));
                wound(words, number);
            }
        }
        self.counts.iter().for_each(|(count, _)| count.set(words, count.get(words).min(1)));
        let (mut lost, mut value) = (false, Vec::new());
        for (key, seen) in &mut self.entries {
            let cell = &program.cells[key.index()];
            value.clear();
            value.extend(words[cell.data.clone()].iter().copied().chain([cell.code.get(words).into()]));
            if seen.contains(&value) {
                continue;
            } else if seen.len() < self.most_values {
                seen.insert(value.clone());
            } else {
                let flags = Vec::from_iter(cell.watchers.iter().map(|flag| flag.get(words)));
                lost |= program.store(words, *key, &Value::Unknown).is_ok();
                cell.watchers.iter().zip(flags).for_each(|(flag, value)| flag.set(words, value));
            }
        }
        self.can_sharpen |= lost;
        lost
    }
}
