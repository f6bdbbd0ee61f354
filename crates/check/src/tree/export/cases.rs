//! Turns a script or a condition into cases, by having the runtime evaluate it for each value of what it reads.

use foreknow_runtime::tree::inner::{Driver, Event, Program};
use foreknow_runtime::tree::{Fault, Key, Status};

use super::terms::{Term, number, truth};
use super::{Exporter, Made, Unfit, entry_name};
use crate::enumerated::ChoiceEnumerator;
use crate::tree::samples::{Source, Usage};

const MOST_CASES: usize = 20_000;

pub(super) struct Probe<'a> {
    program: &'a Program,
    usages: &'a [Usage],
    pub(super) words: Vec<u64>,
    odometer: ChoiceEnumerator,
    /// Each entry that was read before it was written, with its sample or its code.
    supposed: Vec<(Key, usize)>,
    written: Vec<Key>,
    /// Conditions that the run has supposed, as terms, and whether each holds.
    conditions: Vec<(Term, bool)>,
    is_unfit: bool,
}

impl Probe<'_> {
    /// The truth of a term in this case.
    pub(super) fn suppose(&mut self, term: &Term) -> bool {
        if let Some(known) = self.conditions.iter().find(|known| known.0 == *term) {
            return known.1;
        }
        let holds = self.odometer.choose(2) == 0;
        self.conditions.push((term.clone(), holds));
        holds
    }
}

impl Driver for Probe<'_> {
    fn words(&mut self) -> &mut [u64] {
        &mut self.words
    }

    fn leaf(&mut self, _: usize, _: bool) -> Status {
        Status::Failure
    }

    fn halt_leaf(&mut self, _: usize) {}

    fn pick(&mut self, _: usize, _: impl Iterator<Item = u64> + Clone) -> usize {
        0
    }

    fn fault(&mut self, _: usize, _: Fault) {}

    fn promised(&mut self, _: usize, _: bool) {}

    fn note(&mut self, _: usize, _: Event) {}

    fn reading(&mut self, key: Key) {
        if self.written.contains(&key) || self.supposed.iter().any(|known| known.0 == key) {
            return;
        }
        let usage = &self.usages[key.index()];
        let choice = match (usage.source, self.program.plan.entries[key.index()].domain.count()) {
            (Source::Fact, _) if usage.is_exact => {
                let choice = self.odometer.choose(usage.samples.len());
                let _ = self.program.store(&mut self.words, key, &usage.value(self.program, key, choice));
                choice
            }
            (Source::Tree, Some(count)) => {
                let choice = self.odometer.choose(count as usize);
                self.program.cells[key.index()].code.set(&mut self.words, choice as u32);
                choice
            }
            _ => return self.is_unfit = true,
        };
        self.supposed.push((key, choice));
    }

    fn written(&mut self, key: Key) {
        self.is_unfit |= self.program.plan.entries[key.index()].domain.count().is_none();
        self.written.push(key);
    }

    fn guess(&mut self) -> bool {
        self.is_unfit = true;
        false
    }
}

impl Exporter<'_> {
    /// Runs `work` in every case, and applies what it writes. Returns, for each of its `N` results, where `when` holds
    /// and it gives that one. `node` is to blame if that cannot be done.
    pub(super) fn cases<const N: usize>(
        &mut self,
        node: usize,
        when: &Term,
        work: impl Fn(&mut Probe<'_>) -> usize,
    ) -> Made<[Term; N]> {
        let (program, usages, odometer) = (self.program, self.usages, ChoiceEnumerator::default());
        let (words, supposed, written, conditions) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut probe = Probe { program, usages, words, odometer, supposed, written, conditions, is_unfit: false };
        let (mut results, mut writes) = ([const { Vec::new() }; N], Vec::new());
        for count in 0.. {
            probe.words.clone_from(&program.initial);
            let (result, mut case) = (work(&mut probe), truth(true));
            if probe.is_unfit || count == MOST_CASES {
                return Err(Unfit(node, "reads or writes an entry that is not declared or has too many values"));
            }
            for (key, choice) in probe.supposed.drain(..) {
                case =
                    self.terms.and_is(&case, &self.terms.get(&entry_name(key), &entry_name(key)), "=", choice as u32);
            }
            for (term, holds) in probe.conditions.drain(..) {
                case = if holds { self.terms.and(&case, &term) } else { self.terms.without(&case, &term) };
            }
            writes.extend(
                probe
                    .written
                    .drain(..)
                    .map(|key| (key, case.clone(), program.cells[key.index()].code.get(&probe.words))),
            );
            results[result].push(case);
            if !probe.odometer.advance() {
                break;
            }
        }
        for (key, case, code) in writes {
            let when = self.terms.and(when, &case);
            self.terms.set(&entry_name(key), &entry_name(key), &when, &number(code));
        }
        Ok(results.map(|cases| {
            let any = self.terms.any(&cases);
            self.terms.and(when, &any)
        }))
    }
}
