//! Lowers anything that the runtime does with the blackboard, by having it do that for each value of what it reads.
//!
//! So there is no second meaning of a script to get wrong. The cost is the product of the values that one operation
//! reads, and [`scripts`](super::scripts) keeps that small by splitting statements and conditions first.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foreknow_ir::{ExprId, Exprs, Sort, Values};
use foreknow_model::tree::Input;
use foreknow_runtime::tree::inner::{Domain, Driver, Event, Program, Use};
use foreknow_runtime::tree::{Fault, Key, Status, Value};

use super::approximation::Setting;
use super::memory::{Change, Register};
use super::{Cutoff, Lowering, Unlowered};
use crate::choices::ChoiceEnumerator;
use crate::tree::opaque;
use crate::tree::regions::Interval;
use crate::tree::samples::Source;
use crate::tree::system::number_of;

const MOST_CASES: usize = 200_000;

/// The result of an operation in each case.
pub(super) struct Table<T> {
    /// Where the operation is done at all.
    when: ExprId,
    /// In the order of a depth-first search, so those that suppose the same first values are side by side.
    cases: Vec<Case>,
    results: Vec<T>,
}

struct Case {
    /// Its position among the cases.
    number: usize,
    supposed: Vec<Supposition>,
    writes: BTreeMap<Register, i64>,
    /// The entries that got a value which their registers cannot hold.
    overflows: Vec<Key>,
}

#[derive(Clone, Copy)]
struct Supposition {
    subject: ExprId,
    value: i64,
}

/// The driver with which the runtime does an operation in one case. It fills in an entry when that is first read.
pub(super) struct Probe<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    choices: &'l mut ChoiceEnumerator,
    /// How many values each entry had before the operation. The choices of its cases must not change on the way.
    counts: &'l [i64],
    pub(super) words: Vec<u64>,
    supposed: Vec<Supposition>,
    /// The entries that `words` holds, each with the value of its register, unless it was written first or has none.
    loaded: BTreeMap<Key, Option<i64>>,
    written: Vec<Key>,
    /// The undeclared entries that the game is known to have set, or to be too late for.
    settled: Vec<Key>,
    /// The entries that have regions, each with what is known of its value.
    ranges: BTreeMap<Key, Interval>,
    /// The marks of the writes to those.
    moves: Vec<Register>,
    /// The inputs that the cases of this operation guess with, and how many of them this case has used.
    guesses: &'l mut Vec<ExprId>,
    guesses_made: usize,
    /// Whether a rule or a score has read a value that is not known. An operation that allows for that clears it.
    pub(super) has_read_unknown: bool,
    /// Work beyond the case itself.
    pub(super) work: u64,
}

impl<T> Table<T> {
    pub(super) fn results(&self) -> impl Iterator<Item = &T> {
        self.results.iter()
    }
}

impl<'a> Probe<'_, 'a> {
    pub(super) fn program(&self) -> &'a Program {
        self.lowering.program
    }

    pub(super) fn inputs(&self) -> &'a [Input] {
        self.lowering.system.compiled.inputs()
    }

    pub(super) fn has_regions(&self, key: Key) -> bool {
        !self.lowering.tree.sizes.regions(key).is_empty()
    }

    /// What is known of an entry that has regions, once it has been read.
    pub(super) fn region(&self, key: Key) -> Option<Interval> {
        self.ranges.get(&key).copied()
    }

    /// A number below `count` that the abstraction picks.
    pub(super) fn guess_among(&mut self, count: usize) -> usize {
        let mut left = 0..count;
        while left.len() > 1 {
            let middle = left.start + left.len() / 2;
            left = if self.guess() { middle..left.end } else { left.start..middle };
        }
        left.start
    }

    /// To the runtime the entry then has any value, unless the range has only one.
    fn store_range(&mut self, key: Key, range: Interval) {
        let program = self.lowering.program;
        let value = match program.plan.entries[key.index()].domain {
            // -0 is among the values of the region of 0, and a quotient or a text can tell it apart.
            Domain::Real(..) if range.is_point() && range.min != 0.0 => Value::Real(range.min),
            Domain::Int(..) if range.is_point() => Value::Int(range.min as i64),
            _ => Value::Unknown,
        };
        program.store(&mut self.words, key, &value).expect("a region is within the declared range");
        self.ranges.insert(key, range);
    }

    /// Writes some value of `range` to a variable that has regions.
    pub(super) fn move_to_region(&mut self, key: Key, range: Interval, change: Change) {
        let regions = self.lowering.tree.sizes.regions(key);
        let first = regions.partition_point(|region| region.max < range.min);
        let count = regions.partition_point(|region| region.min <= range.max) - first;
        let chosen = first + self.guess_among(count);
        self.store_range(key, self.lowering.tree.sizes.regions(key)[chosen]);
        self.moves.extend(change.marks(key));
        self.loaded.entry(key).or_insert(None);
        self.written.push(key);
    }

    /// The value of `subject` in this case. Wherever it matters, that is within `range`.
    pub(super) fn suppose(&mut self, subject: ExprId, range: RangeInclusive<i64>) -> i64 {
        if let Some(known) = self.supposed.iter().find(|known| known.subject == subject) {
            return known.value;
        }
        let bounds = self.lowering.exprs().bounds(subject);
        let low = bounds.low.clamp(*range.start(), *range.end());
        let high = bounds.high.clamp(low, *range.end());
        let value = low + self.choices.choose((high - low + 1) as usize) as i64;
        if low < high {
            self.supposed.push(Supposition { subject, value });
        }
        value
    }

    pub(super) fn suppose_truth(&mut self, condition: ExprId) -> bool {
        self.suppose(condition, 0..=1) == 1
    }

    /// Fills in an entry as the memory has it, whatever the game has yet to do with it.
    pub(super) fn load(&mut self, key: Key) {
        let usage = &self.lowering.usages[key.index()];
        if self.loaded.contains_key(&key) || (usage.source == Source::Fact && !usage.is_stored()) {
            return;
        }
        let program = self.lowering.program;
        let register = self.lowering.get(Register::Entry(key));
        let value = self.suppose(register, 0..=self.counts[key.index()] - 1);
        match self.lowering.tree.sizes.regions(key).get(value as usize) {
            Some(&region) => self.store_range(key, region),
            None => self.lowering.tree.sizes.store(program, Register::Entry(key), value, &mut self.words),
        }
        self.loaded.insert(key, Some(value));
    }

    /// Stores one of an entry's settings, as the game or a leaf would.
    pub(super) fn store_setting(&mut self, key: Key, number: usize) {
        let program = self.lowering.program;
        let usage = &self.lowering.usages[key.index()];
        let setting = match self.lowering.approximation() {
            Some(approximation) => approximation.settings[key.index()][number],
            None => {
                if !usage.is_exact {
                    self.lowering.tree.sampled.get_or_insert(key);
                }
                Setting::Sample(number)
            }
        };
        let value = match setting {
            Setting::Sample(sample) if self.has_regions(key) => {
                return self.set_range(key, Interval::point(usage.samples[sample]));
            }
            Setting::Within(range) => return self.set_range(key, range),
            Setting::Sample(sample) => usage.value(program, key, sample),
            Setting::AnyValue => Value::Unknown,
        };
        // Without a declared range, what is stored depends on what is there.
        if program.plan.entries[key.index()].domain.count().is_none() {
            self.load(key);
        }
        if program.store(&mut self.words, key, &value).is_ok() {
            self.written(key);
        }
    }

    fn set_range(&mut self, key: Key, range: Interval) {
        match self.lowering.usages[key.index()].source {
            Source::Fact => self.store_range(key, range),
            _ => self.move_to_region(key, range, Change::ANY),
        }
    }

    /// What the game does with an entry before the tick. If a node can tell, it may also leave the entry alone.
    pub(super) fn set_by_game(&mut self, key: Key) {
        let count = self.lowering.setting_count(key);
        let last = (count + usize::from(self.lowering.usages[key.index()].is_watched) - 1) as i64;
        let input = self.lowering.setting(key, last);
        let number = self.suppose(input, 0..=last) as usize;
        if number < count {
            self.store_setting(key, number);
        }
    }

    /// What a rule reads of the entries.
    pub(super) fn value_of(&mut self, input: &Input) -> f64 {
        let program = self.lowering.program;
        for key in input.keys() {
            self.reading(key);
        }
        match input {
            Input::Entry(key, domain) => match (self.region(*key), program.load(&self.words, *key)) {
                (Some(range), _) if range.is_point() => range.min,
                (_, value) => {
                    self.has_read_unknown |= value == Value::Unknown;
                    if value == Value::Unknown { f64::NAN } else { number_of(&value, domain) }
                }
            },
            Input::Same(key, operand) => opaque::is_same(program, &self.words, *key, operand).into(),
            Input::Node(..) | Input::Absent(_) | Input::Call(..) | Input::Stopwatch(..) => 0.0,
        }
    }

    pub(super) fn is_unset(&mut self, key: Key) -> bool {
        let program = self.lowering.program;
        if program.plan.entries[key.index()].domain.count().is_some() {
            return false;
        }
        self.load(key);
        program.load(&self.words, key) == Value::Unset
    }

    /// Reads what the case has done to the memory.
    fn into_case(self, number: usize) -> Case {
        let Self { lowering, words, supposed, loaded, written, settled, ranges, moves, .. } = self;
        let program = lowering.program;
        let mut writes = BTreeMap::new();
        for register in settled.into_iter().map(Register::Settled).chain(moves) {
            writes.insert(register, 1);
        }
        let mut overflows = Vec::new();
        for (key, before) in loaded {
            let usage = &lowering.usages[key.index()];
            // No register holds such a fact: each operation fills it in from its input.
            if usage.source == Source::Fact && !usage.is_stored() {
                continue;
            }
            let sizes = &mut lowering.tree.sizes;
            let after = match ranges.get(&key) {
                Some(range) => sizes.regions(key).iter().position(|region| region == range).map(|region| region as i64),
                None => sizes.number_of(program, key, &words),
            };
            match after {
                Some(after) if Some(after) != before => _ = writes.insert(Register::Entry(key), after),
                Some(_) => {}
                None => overflows.push(key),
            }
        }
        for key in written {
            for watcher in &program.cells[key.index()].watchers {
                let node = program.nodes.iter().position(|node| node.flag == *watcher);
                writes.extend(node.map(|node| (Register::Flag(node), watcher.get(&words).into())));
            }
            // A variable is no longer as a leaf left it.
            if lowering.usages[key.index()].source == Source::Tree {
                writes.insert(Register::Settled(key), 0);
            }
        }
        Case { number, supposed, writes, overflows }
    }
}

impl Driver for Probe<'_, '_> {
    fn words(&mut self) -> &mut [u64] {
        &mut self.words
    }

    fn leaf(&mut self, _: usize, _: bool) -> Status {
        unreachable!("a probe evaluates expressions, and ticks no node")
    }

    fn halt_leaf(&mut self, _: usize) {}

    fn pick(&mut self, _: usize, _: impl Iterator<Item = u64> + Clone) -> usize {
        unreachable!("a probe evaluates expressions, and ticks no node")
    }

    fn fault(&mut self, _: usize, _: Fault) {}

    fn promised(&mut self, _: usize, _: bool) {}

    fn note(&mut self, _: usize, _: Event) {}

    fn reading(&mut self, key: Key) {
        let usage = &self.lowering.usages[key.index()];
        self.load(key);
        if usage.is_stored() {
            return;
        }
        if usage.source == Source::Fact {
            if !self.loaded.contains_key(&key) {
                self.set_by_game(key);
                self.loaded.insert(key, None);
            }
        } else if !self.settled.contains(&key) {
            let is_settled = self.lowering.get(Register::Settled(key));
            if !self.suppose_truth(is_settled) {
                self.set_by_game(key);
            }
            self.settled.push(key);
        }
    }

    fn guess(&mut self) -> bool {
        if self.guesses_made == self.guesses.len() {
            self.guesses.push(self.lowering.guess(1));
        }
        self.guesses_made += 1;
        self.suppose_truth(self.guesses[self.guesses_made - 1])
    }

    fn faults(&mut self, used: Use) -> bool {
        self.lowering.system.shape.ranges.may_fault(self.lowering.program, used) && self.guess()
    }

    fn may_hold(&self, key: Key, sample: &Value<'_>) -> bool {
        self.lowering.system.shape.ranges.may_hold(key, sample)
    }

    fn written(&mut self, key: Key) {
        let program = self.lowering.program;
        let value = program.load(&self.words, key);
        if self.has_regions(key) {
            let anything = Interval { min: f64::NEG_INFINITY, max: f64::INFINITY };
            return self.move_to_region(key, value.to_f64().map_or(anything, Interval::point), Change::ANY);
        }
        // A register that lists an entry's declared values has none for "any value".
        let is_held = self.lowering.usages[key.index()].is_stored() && value == Value::Unknown;
        if let Some(count) = program.plan.entries[key.index()].domain.count().filter(|_| is_held) {
            let code = self.guess_among(count as usize);
            program.cells[key.index()].code.set(&mut self.words, code as u32);
        }
        self.loaded.entry(key).or_insert(None);
        self.written.push(key);
        // The game sets such an entry before the tick, so it is too late for that once the tree has written it.
        if self.lowering.usages[key.index()].source == Source::Game {
            self.settled.push(key);
        }
    }
}

impl<'a> Lowering<'a> {
    /// How many things the game or a leaf can give an entry.
    pub(super) fn setting_count(&self, key: Key) -> usize {
        match self.approximation() {
            Some(approximation) => approximation.settings[key.index()].len(),
            None => self.usages[key.index()].samples.len(),
        }
    }

    /// The input that says which setting of an entry the game sets in this tick, from 0 to `last`.
    fn setting(&mut self, key: Key, last: i64) -> ExprId {
        if last == 0 {
            return ExprId::FALSE;
        }
        if let Some(setting) = self.tree.settings[key.index()] {
            return setting;
        }
        let name = format!("fact{}_{}", key.index(), self.program.plan.entries[key.index()].name);
        let input = self.tree.lowered.add_input(&name, Sort::Scalar, Values::range(0, last));
        let setting = self.exprs().read(input.now());
        self.tree.settings[key.index()] = Some(setting);
        self.note_settings(key, setting, 0);
        setting
    }

    /// Does `operation` in every case, and makes its writes under `when`. `node` is to blame if there are too many.
    pub(super) fn cases<T>(
        &mut self,
        node: usize,
        when: ExprId,
        operation: impl Fn(&mut Probe<'_, 'a>) -> T,
    ) -> Table<T> {
        let mut results = Vec::new();
        let cases = self.each_case(node, when, &mut |probe| results.push(operation(probe)));
        results.truncate(cases.len());
        Table { when, cases, results }
    }

    /// Returns no case if the lowering has failed.
    fn each_case(&mut self, node: usize, when: ExprId, operation: &mut dyn FnMut(&mut Probe<'_, 'a>)) -> Vec<Case> {
        let mut cases = Vec::new();
        let mut choices = ChoiceEnumerator::default();
        if when == ExprId::FALSE {
            return cases;
        }
        let counts =
            Vec::from_iter((0..self.usages.len()).map(|index| self.tree.sizes.count(self.program, Key::new(index))));
        let mut guesses = Vec::new();
        loop {
            let mut probe = Probe {
                words: self.program.initial.clone(),
                lowering: self,
                choices: &mut choices,
                counts: &counts,
                supposed: Vec::new(),
                loaded: BTreeMap::new(),
                written: Vec::new(),
                settled: Vec::new(),
                ranges: BTreeMap::new(),
                moves: Vec::new(),
                guesses: &mut guesses,
                guesses_made: 0,
                has_read_unknown: false,
                work: 0,
            };
            operation(&mut probe);
            let work = 4 + probe.work;
            let has_read_unknown = probe.has_read_unknown;
            cases.push(probe.into_case(cases.len()));
            if has_read_unknown {
                self.failure = Some(Unlowered::TooLarge(node, "counts with an entry that has too many values"));
            }
            if cases.len() > MOST_CASES {
                self.failure = Some(Unlowered::TooLarge(node, "computes with too many values at once"));
            }
            if !self.goes_on(node, work) {
                return Vec::new();
            }
            if !choices.advance() {
                break;
            }
        }
        self.make_writes(when, &cases);
        cases
    }

    fn make_writes(&mut self, when: ExprId, cases: &[Case]) {
        let mut registers = Vec::from_iter(cases.iter().flat_map(|case| case.writes.keys().copied()));
        registers.sort_unstable();
        registers.dedup();
        for register in registers {
            let old = self.get(register);
            let new = decide(self.exprs(), cases, 0, &|exprs, case| {
                case.writes.get(&register).map_or(old, |&value| exprs.constant(value))
            });
            self.set(register, when, new);
        }
        let mut overflowing = Vec::from_iter(cases.iter().flat_map(|case| case.overflows.iter().copied()));
        overflowing.sort_unstable();
        overflowing.dedup();
        for key in overflowing {
            let overflows =
                decide(self.exprs(), cases, 0, &|exprs, case| exprs.constant(case.overflows.contains(&key).into()));
            let when = self.and(when, overflows);
            self.cut_off(Cutoff::Value(key), when);
        }
    }

    /// Where the operation is done, and its result passes `test`.
    pub(super) fn select<T>(&mut self, table: &Table<T>, test: impl Fn(&T) -> bool) -> ExprId {
        let passes = self.number(table, |result| test(result).into());
        self.and(table.when, passes)
    }

    /// A number that follows from the result. It means nothing where the operation is not done.
    pub(super) fn number<T>(&mut self, table: &Table<T>, number: impl Fn(&T) -> i64) -> ExprId {
        decide(self.exprs(), &table.cases, 0, &|exprs, case| exprs.constant(number(&table.results[case.number])))
    }
}

/// A decision tree over what `cases` suppose after their first `depth` suppositions, which they share.
fn decide(exprs: &mut Exprs, cases: &[Case], depth: usize, leaf: &dyn Fn(&mut Exprs, &Case) -> ExprId) -> ExprId {
    let Some(first) = cases.first() else { return ExprId::FALSE };
    // The runtime is deterministic, so cases that agree so far all ask about the same subject next, or about none.
    let Some(&Supposition { subject, .. }) = first.supposed.get(depth) else { return leaf(exprs, first) };
    let mut outcomes = Vec::new();
    for same in cases.chunk_by(|a, b| a.supposed[depth].value == b.supposed[depth].value) {
        outcomes.push((same[0].supposed[depth].value, decide(exprs, same, depth + 1, leaf)));
    }
    let mut groups = grouped(outcomes.iter().copied());
    // A table such as that of `ammo -= 1` is far shorter as a sum.
    if groups.len() > 3
        && outcomes.iter().all(|&(_, outcome)| outcome == subject || exprs.as_constant(outcome).is_some())
    {
        let offset = |&(value, outcome): &(i64, ExprId)| exprs.as_constant(outcome).map_or(0, |number| number - value);
        let offsets = grouped(outcomes.iter().map(|outcome @ &(value, _)| (value, offset(outcome))));
        if offsets.len() < groups.len() / 2 {
            groups = offsets.into_iter().map(|(offset, values)| (exprs.plus(subject, offset), values)).collect();
        }
    }
    let (otherwise, _) = groups.pop().unwrap_or((ExprId::FALSE, Vec::new()));
    let mut branches = Vec::new();
    for (outcome, values) in groups {
        let values = Values::from_ranges(values.into_iter().map(|value| (value, value)).collect());
        branches.push((exprs.among(subject, &values), outcome));
    }
    exprs.case(&branches, otherwise)
}

/// Each outcome with the values that lead to it. The commonest comes last.
fn grouped<O: Ord>(outcomes: impl Iterator<Item = (i64, O)>) -> Vec<(O, Vec<i64>)> {
    let mut groups: BTreeMap<O, Vec<i64>> = BTreeMap::new();
    for (value, outcome) in outcomes {
        groups.entry(outcome).or_default().push(value);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, values)| values.len());
    groups
}
