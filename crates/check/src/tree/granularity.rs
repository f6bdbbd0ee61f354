//! How closely the SAT engine follows a tree's numbers, and how it learns that from runs that the game cannot make.

use std::collections::BTreeSet;

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Domain, Entry};

use super::circuit::TreeRuntime;
use super::lowering::{Approximation, Depth, Register};
use super::regions::{Refinements, regions};
use super::samples::{Source, Usage};
use super::system::TreeSystem;
use crate::meter::Meter;
use crate::sat::Doubt;

const FIRST_DEPTH: Depth = Depth { ticks: 3, rounds: 2 };
const LAST_DEPTH: Depth = Depth { ticks: 48, rounds: 16 };
/// The most new cuts of one number in one refinement.
const MOST_NEW_CUTS: usize = 96;

pub(super) struct Granularity {
    pub(super) depth: Depth,
    refinements: Refinements,
    keeps_counts: bool,
}

impl Default for Granularity {
    fn default() -> Self {
        Self { depth: FIRST_DEPTH, refinements: Refinements::default(), keeps_counts: false }
    }
}

impl Granularity {
    /// Writes the loops within a tick out further, unless that is far enough. Says whether it has.
    pub(super) fn deepen_loops(&mut self) -> bool {
        let can_deepen = self.depth.rounds < LAST_DEPTH.rounds;
        if can_deepen {
            self.depth.rounds *= 2;
        }
        can_deepen
    }

    pub(super) fn approximation(&self, system: &TreeSystem<'_>, meter: &Meter<'_>) -> Approximation {
        let compiled = system.compiled;
        let thresholds = meter.options.thresholds;
        let conditions = system.atoms.iter().map(|atom| &compiled.rulebook.atoms[atom.index()].0);
        let conditions = compiled.with_inner_conditions(conditions.collect());
        let usages = &system.shape.usages;
        let regions = regions(compiled, usages, &conditions, thresholds, &self.refinements);
        Approximation::new(compiled.tree.program(), usages, regions, thresholds.ticks, self.keeps_counts)
    }

    /// Follows more closely the numbers that the runtime has not agreed on, or else all. Says whether there were any.
    pub(super) fn refine(&mut self, runtime: &TreeRuntime<'_>, doubt: &Doubt, most_values: usize) -> bool {
        let program = runtime.system.compiled.tree.program();
        let usages = &runtime.system.shape.usages;
        let doubted = doubt.latches.iter().filter_map(|&latch| runtime.register_of(latch));
        let doubted =
            BTreeSet::from_iter(doubted.filter_map(|it| if let Register::Entry(key) = it { Some(key) } else { None }));
        let mut is_finer = false;
        for keys in [doubted, (0..usages.len()).map(Key::new).collect()] {
            for key in keys {
                let usage = &usages[key.index()];
                let domain = &program.plan.entries[key.index()].domain;
                if !runtime.has_regions(key) {
                    continue;
                }
                if domain.count().is_some_and(|count| count as usize <= most_values) {
                    is_finer |= self.refinements.exact.insert(key);
                } else if usage.source == Source::Tree {
                    let seen = doubt.memories.iter().filter_map(|memory| program.load(memory, key).to_f64());
                    is_finer |= self.add_cuts(key, seen);
                }
            }
            if is_finer {
                return true;
            }
        }
        let is_undeclared = |(entry, usage): (&Entry, &Usage)| {
            entry.domain == Domain::Any && usage.source == Source::Tree && usage.is_computed
        };
        if self.depth.ticks < LAST_DEPTH.ticks && program.plan.entries.iter().zip(usages).any(is_undeclared) {
            self.depth.ticks *= 4;
            return true;
        }
        runtime.has_long_count() && !std::mem::replace(&mut self.keeps_counts, true)
    }

    /// Cuts a number at the values that a real run has given it. Says whether any was new.
    fn add_cuts(&mut self, key: Key, seen: impl Iterator<Item = f64>) -> bool {
        let cuts = self.refinements.cuts.entry(key).or_default();
        let count = cuts.len();
        for value in seen {
            if !cuts.contains(&value) && cuts.len() < count + MOST_NEW_CUTS {
                cuts.push(value);
            }
        }
        cuts.len() > count
    }
}
