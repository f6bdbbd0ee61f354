//! The game's side of a tick, as the verifier plays it: every value that it could set, and every answer of a leaf.

use foreknow_runtime::tree::{Key, Status, Value};

use super::abstraction::Abstracted;
use super::conditions::condition_of;
use super::contracts::{self, Answer, Probe};
use super::footprints::settled_bit;
use super::samples::{Source, Usage};
use super::walker::{Note, Unkeepable, Walker};

/// What the game or a leaf does with an entry.
enum Setting<'a> {
    Leaves,
    Stores(Value<'a>),
}

impl<'a> Walker<'a, '_> {
    /// One whole tick.
    pub(super) fn tick(&mut self) {
        let shape = self.shape;
        self.broken.clear();
        // A node can tell whether one of these was set, so it cannot wait to be settled until it is read.
        for (index, usage) in shape.usages.iter().enumerate() {
            if usage.is_watched && usage.source != Source::Tree {
                self.set_by_game(Key::new(index));
            }
        }
        let program = self.program;
        program.step(self);
        for &node in &shape.watched_conditions {
            if condition_of(program, node).is_some_and(|condition| program.truth(self, condition) == Ok(true)) {
                self.add_note(Note::ConditionHolds(node));
            }
        }
    }

    /// Settles what the game did with an entry before this tick.
    ///
    /// That is done when the entry is first read. Until then nothing depends on it, so no run is lost by waiting.
    pub(super) fn set_by_game(&mut self, key: Key) {
        let usage = &self.shape.usages[key.index()];
        self.mark(settled_bit(self.program, key));
        // An event holds for one tick, and there has been none.
        if self.is_start && self.program.plan.events.contains(&key) {
            return;
        }
        // At the start only the rules read it, unless the next tick may find it as it is.
        let is_exact = usage.is_exact || self.is_start && usage.is_exact_for_rules && !usage.is_watched;
        let setting = match self.guide.as_ref().map(|guide| guide.samples[key.index()]) {
            Some(sample) if sample == usage.samples.len() => Setting::Leaves,
            Some(sample) => Setting::Stores(usage.value(self.program, key, sample)),
            None => self.choose_setting(key, is_exact, usage.is_watched),
        };
        if let Setting::Stores(value) = setting
            && self.program.store(&mut self.words, key, &value).is_ok()
        {
            self.add_note(Note::Fact(key, self.example(key, value)));
        }
    }

    fn choose_setting(&mut self, key: Key, is_exact: bool, may_leave: bool) -> Setting<'a> {
        let usage = &self.shape.usages[key.index()];
        let is_listed = is_exact || self.shape.is_concrete;
        if !is_exact {
            self.memo.abstracted.insert(Abstracted::Input(key));
            self.memo.fidelity.drops_runs |= self.shape.is_concrete;
        }
        let classes = &usage.classes;
        if !classes.is_empty() {
            return Setting::Stores(usage.value(self.program, key, classes[self.choices.choose(classes.len())].start));
        }
        let values = if is_listed { usage.samples.len() } else { 1 };
        let choice = self.choices.choose(usize::from(may_leave) + values);
        match choice.checked_sub(may_leave.into()) {
            None => Setting::Leaves,
            Some(sample) if is_listed => Setting::Stores(usage.value(self.program, key, sample)),
            Some(_) => Setting::Stores(Value::Unknown),
        }
    }

    /// A value for a script to store. In a run that guesses nothing, any will do in place of an unknown one.
    fn example(&self, key: Key, value: Value<'a>) -> Value<'a> {
        if self.notes.is_none() || value != Value::Unknown {
            return value;
        }
        let usage: &Usage = &self.shape.usages[key.index()];
        let plainest =
            (0..usage.samples.len()).min_by(|&a, &b| usage.samples[a].abs().total_cmp(&usage.samples[b].abs()));
        usage.value(self.program, key, plainest.unwrap_or(0))
    }

    pub(super) fn call_leaf(&mut self, node: usize, resumed: bool) -> Status {
        let program = self.program;
        let marks = &self.shape.marks.by_node[node];
        let allowed = contracts::allowed(program, self, node);
        if allowed.is_unkeepable {
            self.waive(node, Unkeepable::Results);
        }
        if let Some(mark) = marks.could_finish
            && resumed
            && (allowed.results != Status::Running.bit() || self.could_finish_on_other_facts(node))
        {
            self.mark(mark);
        }
        let status = match &mut self.guide {
            Some(guide) => guide.next_result(node).map(|input| contracts::given_status(allowed.results, input)),
            None => {
                let mut statuses = Status::ALL.into_iter().filter(|status| allowed.results & status.bit() != 0);
                statuses.nth(self.choices.choose(allowed.results.count_ones() as usize))
            }
        };
        // A guide has run out of answers.
        self.is_void |= status.is_none();
        self.add_note(Note::Call(node, status));
        self.write_outputs(node, status);
        if status == Some(Status::Success) {
            self.judge_writes(node);
        }
        status.unwrap_or(Status::Failure)
    }

    /// Asks what some facts would allow of the memory in hand, and counts that as work.
    pub(super) fn probe<T>(&mut self, ask: impl FnOnce(&mut Probe<'_>, &[u64]) -> T) -> T {
        let mut probe = Probe::new(self.program, &self.shape.usages);
        let answer = ask(&mut probe, &self.words);
        self.spend(probe.tries, 0);
        answer
    }

    fn could_finish_on_other_facts(&mut self, node: usize) -> bool {
        let program = self.program;
        let mut question = vec![node as u64];
        for key in contracts::deciding_keys(program, &program.plan.nodes[node].contract) {
            if self.shape.usages[key.index()].source != Source::Fact {
                let cell = &program.cells[key.index()];
                question.push(cell.code.get(&self.words).into());
                question.extend(&self.words[cell.data.clone()]);
            }
        }
        let answer = self.memo.ways_to_finish.get(&question).copied().unwrap_or_else(|| {
            let answer = self.probe(|probe, memory| probe.can_finish(memory, node));
            self.memo.bytes += 64 + 8 * question.len();
            self.memo.ways_to_finish.insert(question, answer);
            answer
        });
        // The graph then cannot tell where the leaf is stuck, so it must not pass for an exact one.
        match answer {
            Answer::Maybe if self.shape.is_concrete => self.memo.fidelity.drops_runs = true,
            Answer::Maybe => self.memo.fidelity.adds_runs = true,
            Answer::Yes | Answer::No => {}
        }
        answer != Answer::No
    }

    /// A leaf may write anything to the entries of its contract, or nothing, when it is called and when it is halted.
    ///
    /// An entry that nothing reads is left out, as its value can make no difference.
    pub(super) fn write_outputs(&mut self, node: usize, status: Option<Status>) {
        let program = self.program;
        let shape = self.shape;
        for &key in &program.plan.nodes[node].contract.writes {
            let usage = &shape.usages[key.index()];
            if !usage.is_read {
                continue;
            }
            let is_opaque = program.plan.entries[key.index()].domain.is_opaque();
            let is_exact =
                usage.is_exact && (shape.is_concrete || is_opaque || usage.samples.len() <= shape.most_written);
            let must_write = shape.trusts_outputs
                && status == Some(Status::Success)
                && program.load(&self.words, key) == Value::Unset;
            self.memo.has_trusted_outputs |= must_write;
            let setting = match self.guide.as_mut().and_then(|guide| guide.writes[node].pop_front()) {
                Some(0) if !must_write => Setting::Leaves,
                Some(given) => Setting::Stores(usage.value(program, key, given.saturating_sub(1))),
                None => self.choose_setting(key, is_exact, !must_write),
            };
            if let Setting::Stores(value) = setting
                && program.store(&mut self.words, key, &value).is_ok()
            {
                self.clear_blame(key);
                self.add_note(Note::Wrote(key, self.example(key, value)));
            }
        }
    }

    pub(super) fn waive(&mut self, node: usize, part: Unkeepable) {
        if let Some(mark) = self.shape.marks.by_node[node].unkeepable {
            self.mark(mark);
        }
        self.add_note(Note::Unkeepable(node, part));
    }
}
