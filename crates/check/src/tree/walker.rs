//! The driver with which the verifier ticks a tree. It lists the distinct ends of each subtree's tick once, for each
//! memory of that subtree, so that a parent branches on those and not on every path below it.
//!
//! That merges runs and loses none. A subtree's tick reads and changes only its footprint, and sets marks. Two runs
//! that leave the same footprint, marks and status cannot be told apart by the rest of the tick or by any rule.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use foreknow_model::tree::Compiled;
use foreknow_runtime::tree::inner::{Driver, Event, Place, Program, Ranking, Rounds, Use, is_running, set_running};
use foreknow_runtime::tree::{Fault, Key, Status, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::abstraction::Abstracted;
use super::audit::Record;
use super::contracts::{Answer, Promises};
use super::footprints::{Footprint, entry_bits, settled_bit};
use super::marks::MarkTable;
use super::ranges::Ranges;
use super::rounds::Search;
use super::samples::{Source, Usage};
use super::scores::Selection;
use super::system::holds;
use crate::Limit;
use crate::choices::ChoiceEnumerator;
use crate::explicit::Fidelity;
use crate::ranking::Ranker;

/// One thing that happened in a run that is being replayed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Note<'a> {
    Event(usize, Event),
    Fault(usize, Fault),
    Fact(Key, Value<'a>),
    /// A call or a halt of a leaf, with its result. What it wrote follows.
    Call(usize, Option<Status>),
    Wrote(Key, Value<'a>),
    Picked(usize, usize),
    /// This leaf had no way to keep its contract.
    Unkeepable(usize, Unkeepable),
    /// The condition of this node, which is being watched, holds at the end of the tick.
    ConditionHolds(usize),
}

/// The part of a contract that cannot be kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unkeepable {
    /// No result is allowed, or two that exclude each other are demanded.
    Results,
    Ensures,
}

/// One end of a subtree's tick.
#[derive(Clone)]
struct Ending {
    status: Status,
    /// Where its footprint's words and its marks are in [`Walker::stored`].
    words: usize,
    /// The choices of one run that ends so.
    choices: Range<usize>,
}

pub(super) struct Walker<'a, 'w> {
    pub(super) compiled: &'a Compiled,
    pub(super) program: &'a Program,
    pub(super) shape: &'w Shape,
    pub(super) memo: &'w mut Memo,
    pub(super) record: &'w mut Record,
    /// Is told of work and of the memory in use, and may end the run.
    pub(super) pace: &'w mut dyn FnMut(u64, usize) -> Result<(), Limit>,
    pub(super) words: Vec<u64>,
    pub(super) choices: ChoiceEnumerator,
    /// Whether the run in hand breaks a contract that could have been kept, and so is none of the model's.
    pub(super) is_void: bool,
    /// Whether there is no tick, and the rules are asked about the start.
    pub(super) is_start: bool,
    pub(super) promises: Promises,
    /// The leaves whose `ensures` the run in hand has broken.
    pub(super) broken: Vec<usize>,
    /// The leaf that is about to return, if it may have broken its `ensures` by what it wrote.
    pub(super) at_fault: Option<usize>,
    pub(super) limit: Option<Limit>,
    pub(super) notes: Option<Vec<Note<'a>>>,
    pub(super) guide: Option<Guide>,
    pub(super) resume_points: ResumePoints,
    /// By node, the latest tick of each utility selector.
    pub(super) selections: FxHashMap<usize, Selection<'a, 'w>>,
}

/// The places that the last run of one node reached. The next run starts from the last that it has in common with that
/// one, so a wide node's children are not all ticked again for each way in which a late one can end.
#[derive(Default)]
pub(super) struct ResumePoints {
    node: Option<usize>,
    /// Each with the number of choices made before it.
    places: Vec<(Place, usize)>,
    /// The memory at each.
    words: Vec<u64>,
}

impl ResumePoints {
    pub(super) fn of(program: &Program, node: usize) -> Self {
        Self { node: (program.plan.nodes[node].children > 2).then_some(node), ..Self::default() }
    }
}

/// The answers for one run, in place of trying them all.
#[derive(Clone)]
pub(super) struct Guide {
    /// By node, the result of each call of a leaf, each pick of a random selector, or each deviation of a timer.
    pub(super) results: Vec<VecDeque<usize>>,
    /// By node, its answer once those are used up. Without any, the run is then void.
    pub(super) defaults: Vec<usize>,
    /// By leaf, what it writes at each chance: 0 for nothing, and else one more than a sample.
    pub(super) writes: Vec<VecDeque<usize>>,
    /// By entry, the sample that the game sets. One past the last says that it sets none.
    pub(super) samples: Vec<usize>,
    /// For each stopwatch, whether it starts anew if it may.
    pub(super) restarts: Vec<bool>,
}

impl Guide {
    pub(super) fn empty(program: &Program) -> Self {
        let none = vec![VecDeque::new(); program.nodes.len()];
        let samples = vec![0; program.cells.len()];
        Self { results: none.clone(), defaults: Vec::new(), writes: none, samples, restarts: Vec::new() }
    }

    pub(super) fn next_result(&mut self, node: usize) -> Option<usize> {
        self.results[node].pop_front().or(self.defaults.get(node).copied())
    }
}

/// What stays the same from tick to tick.
pub(super) struct Shape {
    pub(super) usages: Vec<Usage>,
    pub(super) ranges: Ranges,
    pub(super) footprints: Vec<Footprint>,
    pub(super) marks: MarkTable,
    /// The words that hold marks.
    pub(super) marked: Range<usize>,
    /// Whether a value that cannot be listed is sampled, and not taken as unknown.
    pub(super) is_concrete: bool,
    /// Whether a timer deviates only to its ends.
    pub(super) samples_deviations: bool,
    /// For each node, whether its timer is abstracted.
    pub(super) abstracted_timers: Vec<bool>,
    /// A leaf that could write more values than this to an entry writes an unknown one, unless `is_concrete`.
    pub(super) most_written: usize,
    /// A loop that can lose count does so after this many rounds.
    pub(super) longest_count: u32,
    /// Whether a leaf that succeeds is taken to have set each of its entries that had no value, and to have kept its
    /// `ensures` by what it wrote.
    ///
    /// This drops runs, so no verdict is given with it. It keeps the warnings from saying of every output port that it
    /// might not be written.
    pub(super) trusts_outputs: bool,
    /// The nodes whose conditions are evaluated after each tick that has notes.
    pub(super) watched_conditions: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Memo {
    /// By a node's number and then its footprint's words.
    known: FxHashMap<Box<[u64]>, Range<usize>>,
    endings: Vec<Ending>,
    stored: Vec<u64>,
    choices: Vec<u32>,
    key: Vec<u64>,
    pub(super) bytes: usize,
    /// The latest search of each loop within a tick.
    pub(super) searches: FxHashMap<Option<usize>, (Rounds, Search)>,
    /// Whether some facts would let a leaf finish, by its number and the rest of what it reads.
    pub(super) ways_to_finish: FxHashMap<Vec<u64>, Answer>,
    pub(super) ranker: Ranker,
    /// Of all the runs so far.
    pub(super) fidelity: Fidelity,
    pub(super) has_trusted_outputs: bool,
    pub(super) abstracted: BTreeSet<Abstracted>,
}

impl<'a> Walker<'a, '_> {
    pub(super) fn add_note(&mut self, note: Note<'a>) {
        if let Some(notes) = &mut self.notes {
            notes.push(note);
        }
    }

    pub(super) fn mark(&mut self, bit: usize) {
        set_running(&mut self.words, bit, true);
    }

    pub(super) fn is_marked(&self, bit: usize) -> bool {
        is_running(&self.words, bit)
    }

    /// Notes that the run in hand may not be one of the game's.
    pub(super) fn mark_as_guessed(&mut self) {
        self.memo.fidelity.adds_runs = true;
        self.mark(self.shape.marks.guessed);
    }

    /// Counts one run. Says whether to go on.
    pub(super) fn work(&mut self) -> bool {
        self.spend(1, 0)
    }

    /// Counts work, which holds `bytes` beside the memo. Says whether to go on.
    pub(super) fn spend(&mut self, units: u64, bytes: usize) -> bool {
        self.limit = self.limit.or_else(|| (self.pace)(units, self.memo.bytes + bytes).err());
        self.limit.is_none()
    }

    /// Makes a fact open again.
    pub(super) fn forget(&mut self, key: Key) {
        let cell = &self.program.cells[key.index()];
        for field in cell.watchers.iter().chain([&cell.code]) {
            field.set(&mut self.words, 0);
        }
        self.words[cell.data.clone()].fill(0);
        for bit in entry_bits(self.program, key) {
            set_running(&mut self.words, bit, false);
        }
    }

    fn visit(&mut self, node: usize) -> Status {
        let program = self.program;
        let shape = self.shape;
        // How a leaf ends is said of the values that it was called with, which it or its scripts may then change.
        let endings = shape.marks.by_node[node].calls.iter().filter(|call| call.is_judged_on_entry(program, node));
        let met = Vec::from_iter(endings.filter(|call| holds(&call.condition, self.compiled.inputs(), &[], self)));
        let status = program.visit(self, node);
        for call in met.into_iter().filter(|call| call.event.covers(Event::Returned(status))) {
            self.mark(call.mark);
        }
        for &key in shape.footprints[node].last_reads.iter() {
            self.forget(key);
        }
        status
    }

    /// Lists the endings of `node` from the memory in hand.
    fn list(&mut self, node: usize) -> Range<usize> {
        let footprint = &self.shape.footprints[node].bits;
        let marked = self.shape.marked.clone();
        let before = self.words.clone();
        let outer = std::mem::take(&mut self.choices);
        let resume_points = std::mem::replace(&mut self.resume_points, ResumePoints::of(self.program, node));
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut ending = Vec::new();
        loop {
            self.words.copy_from_slice(&before);
            self.words[marked.clone()].fill(0);
            let status = self.visit(node);
            ending.clear();
            ending.extend(footprint.iter().map(|&(word, bits)| self.words[word] & bits));
            ending.extend(self.words[marked.clone()].iter().copied().chain([status as u64]));
            // A void run broke a contract, so it is no ending.
            if !std::mem::take(&mut self.is_void) && !seen.contains(&ending) {
                let Memo { stored, choices, bytes, .. } = &mut *self.memo;
                let words = stored.len();
                let first = choices.len();
                stored.extend(&ending);
                choices.extend(self.choices.choices());
                *bytes += 80 + 16 * ending.len() + 4 * (choices.len() - first);
                found.push(Ending { status, words, choices: first..choices.len() });
                seen.insert(ending.clone());
            }
            if !self.work() || !self.choices.advance() {
                break;
            }
        }
        self.words = before;
        self.choices = outer;
        self.resume_points = resume_points;
        self.memo.endings.append(&mut found);
        self.memo.endings.len() - seen.len()..self.memo.endings.len()
    }

    fn endings(&mut self, node: usize) -> Range<usize> {
        let Memo { key, known, .. } = &mut *self.memo;
        key.clear();
        key.push(node as u64);
        key.extend(self.shape.footprints[node].bits.iter().map(|&(word, bits)| self.words[word] & bits));
        if let Some(endings) = known.get(&key[..]) {
            return endings.clone();
        }
        let key: Box<[u64]> = key[..].into();
        let endings = foreknow_source::deeper(|| self.list(node));
        self.memo.bytes += 64 + 8 * key.len();
        if self.limit.is_none() {
            self.memo.known.insert(key, endings.clone());
        }
        endings
    }
}

impl Driver for Walker<'_, '_> {
    fn words(&mut self) -> &mut [u64] {
        &mut self.words
    }

    fn leaf(&mut self, node: usize, resumed: bool) -> Status {
        self.call_leaf(node, resumed)
    }

    fn halt_leaf(&mut self, node: usize) {
        self.add_note(Note::Call(node, None));
        self.write_outputs(node, None);
    }

    fn pick(&mut self, node: usize, weights: impl Iterator<Item = u64> + Clone) -> usize {
        let mut places = weights.enumerate().filter(|&(_, weight)| weight > 0).map(|(place, _)| place);
        let place = match self.guide.as_mut().and_then(|guide| guide.next_result(node)) {
            Some(given) if places.clone().any(|place| place == given) => Some(given),
            Some(_) => places.next(),
            None => places.nth(self.choices.choose(places.clone().count())),
        };
        let place = place.unwrap_or(0);
        self.add_note(Note::Picked(node, place));
        place
    }

    fn next_best(&mut self, program: &Program, node: usize, ranking: &mut Ranking) -> Result<Option<usize>, Fault> {
        if self.guide.is_some() {
            program.next_best(self, node, ranking)
        } else {
            Ok(self.next_by_score(node, ranking))
        }
    }

    fn timer_length(&mut self, node: usize, least: u32, most: u32) -> u32 {
        let spread = (most - least) as usize;
        let is_abstracted = self.shape.abstracted_timers[node];
        let offset = match self.guide.as_mut() {
            _ if spread == 0 || is_abstracted => spread,
            Some(guide) => guide.next_result(node).unwrap_or(0).min(spread),
            None if self.shape.samples_deviations => {
                self.memo.fidelity.drops_runs |= spread > 1;
                spread * self.choices.choose(2)
            }
            None => self.choices.choose(spread + 1),
        };
        if spread > 0 {
            self.add_note(Note::Picked(node, offset));
        }
        // A 1 would say that it has only gone on. One that counts ticks is then really about to run out, which is the same.
        let is_real_time = self.program.plan.nodes[node].timing.is_real_time;
        (least + offset as u32).max(if is_abstracted && is_real_time { 2 } else { 1 })
    }

    fn elapsed(&mut self, program: &Program, node: usize) -> u32 {
        if self.shape.abstracted_timers[node] { 1 } else { program.dt(self) }
    }

    fn fault(&mut self, node: usize, fault: Fault) {
        if !self.is_void && !self.reads_broken_promise(node) {
            self.record.faults.entry(node).or_insert(fault);
        }
        self.add_note(Note::Fault(node, fault));
    }

    fn promised(&mut self, node: usize, kept: bool) {
        if !kept {
            self.break_promise(node);
        }
    }

    fn note(&mut self, node: usize, event: Event) {
        let marks = &self.shape.marks.by_node[node];
        let bits: &[usize] = match event {
            Event::Started => &marks.started,
            Event::Resumed => &marks.resumed,
            Event::Returned(Status::Success) => &marks.succeeded,
            Event::Returned(Status::Failure) => &marks.failed,
            Event::Returned(Status::Skipped) => &marks.skipped,
            Event::Halted => &marks.halted,
            _ => &[],
        };
        for &bit in bits.iter() {
            set_running(&mut self.words, bit, true);
        }
        for call in marks.calls.iter().filter(|call| call.event.covers(event)) {
            if !call.is_judged_on_entry(self.program, node) && holds(&call.condition, self.compiled.inputs(), &[], self)
            {
                self.mark(call.mark);
            }
        }
        if let Some(leaf) = self.at_fault.take_if(|_| matches!(event, Event::Returned(_))) {
            self.blame(leaf);
        }
        if !self.is_void {
            self.record.note(node, event);
        }
        self.add_note(Note::Event(node, event));
    }

    fn child(&mut self, _: &Program, node: usize) -> Status {
        if self.is_void || self.limit.is_some() {
            return Status::Failure;
        } else if !self.shape.footprints[node].is_worth_merging || self.guide.is_some() {
            return self.visit(node);
        }
        let notes = self.notes.take();
        let mut endings = self.endings(node);
        self.notes = notes;
        let Some(at) = endings.nth(self.choices.choose(endings.len())) else {
            self.is_void = true;
            return Status::Failure;
        };
        let Ending { status, words, choices } = self.memo.endings[at].clone();
        // The stored ending has no notes, so for a trace the subtree is ticked again with the choices that led to it.
        if self.notes.is_some() {
            let outer = std::mem::replace(&mut self.choices, ChoiceEnumerator::set_to(&self.memo.choices[choices]));
            let status = self.visit(node);
            self.choices = outer;
            return status;
        }
        let footprint = &self.shape.footprints[node].bits;
        let stored = &self.memo.stored[words..];
        for (&(word, bits), new) in footprint.iter().zip(stored) {
            self.words[word] = self.words[word] & !bits | new;
        }
        for (word, new) in self.words[self.shape.marked.clone()].iter_mut().zip(&stored[footprint.len()..]) {
            *word |= new;
        }
        status
    }

    fn reached(&mut self, parent: usize, place: Place) {
        if self.resume_points.node == Some(parent) && !self.is_void {
            let (asked, _) = self.choices.progress();
            self.resume_points.places.push((place, asked));
            self.resume_points.words.extend(&self.words);
        }
    }

    fn begins(&mut self, parent: usize, place: Place) -> Place {
        let ResumePoints { node, places, words } = &mut self.resume_points;
        let width = self.words.len();
        if *node != Some(parent) {
            return place;
        }
        let (asked, common) = self.choices.progress();
        // The runs may have parted before this node's first child.
        let shared = places.partition_point(|&(_, choices_before)| asked <= common && choices_before <= common);
        let last = shared.checked_sub(1).map(|last| {
            let (place, choices_before) = places[last];
            self.words.copy_from_slice(&words[last * width..][..width]);
            self.choices.skip_to(choices_before);
            place
        });
        places.truncate(shared.saturating_sub(1));
        words.truncate(places.len() * width);
        last.unwrap_or(place)
    }

    fn reading(&mut self, key: Key) {
        if self.shape.usages[key.index()].source != Source::Tree && !self.is_marked(settled_bit(self.program, key)) {
            self.set_by_game(key);
        }
    }

    fn written(&mut self, key: Key) {
        match self.shape.usages[key.index()].source {
            // The game sets such an entry before the tick, so it is too late for that once the tree has written it.
            Source::Game => self.mark(settled_bit(self.program, key)),
            Source::Tree => self.clear_blame(key),
            Source::Fact => {}
        }
    }

    fn guess(&mut self) -> bool {
        self.mark_as_guessed();
        self.choices.choose(2) == 0
    }

    fn faults(&mut self, used: Use) -> bool {
        self.shape.ranges.may_fault(self.program, used) && self.guess()
    }

    fn may_hold(&self, key: Key, sample: &Value<'_>) -> bool {
        self.shape.ranges.may_hold(key, sample)
    }

    fn rounds(&mut self, rounds: Rounds, round: impl Fn(&mut Self) -> Option<Status>) -> Option<Status> {
        if self.is_void || self.limit.is_some() {
            Some(Status::Failure)
        } else if self.guide.is_some() {
            rounds.run(self, |walker| if walker.is_void { Some(Status::Failure) } else { round(walker) })
        } else {
            self.pick_end(rounds, &round)
        }
    }

    fn loses_count(&mut self, node: usize, count: u32) -> bool {
        let is_lost = count > self.shape.longest_count;
        if is_lost {
            self.memo.abstracted.insert(Abstracted::Count(node));
        }
        is_lost
    }
}
