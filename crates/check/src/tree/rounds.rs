//! Loops within one tick: version 3's repeats, and the passes of `tickOnce`.
//!
//! A loop of `n` rounds has exponentially many runs, and an endless one has runs of every length. But a round depends
//! only on the memory that it begins with, so the loop is searched breadth first over those memories, each expanded
//! once. That merges runs and loses none. A loop that is cut short after `n` rounds ends in exactly the memories that
//! `n` rounds lead to, so the search keeps each level, until one comes up again.

use std::ops::Range;

use foreknow_runtime::tree::Status;
use foreknow_runtime::tree::inner::Rounds;
use rustc_hash::{FxHashMap, FxHashSet};

use super::walker::{ResumePoints, Walker};
use crate::choices::ChoiceEnumerator;

/// A memory's place in [`Search::memories`].
type MemoryId = usize;

/// One way in which a round can go.
#[derive(Clone)]
struct Step {
    to: MemoryId,
    /// The loop's status, if it ends here.
    status: Option<Status>,
    /// In [`Search::choices`].
    choices: Range<usize>,
}

/// How a memory was first reached in a level: from which place in the level before, and by which step.
#[derive(Clone, Copy)]
struct Arrival {
    memory: MemoryId,
    from: usize,
    step: usize,
}

/// One distinct end of the loop.
struct End {
    /// The rounds that went on before it, and where they led among those of their level.
    level: usize,
    place: usize,
    /// The round that ends it. Without one, the loop is cut short.
    step: Option<usize>,
}

/// All the ends of one loop from one memory.
#[derive(Default)]
pub(super) struct Search {
    /// Without marks at first, so that the ends come in the same order whatever was marked before the loop.
    memories: Vec<Box<[u64]>>,
    ids: FxHashMap<Box<[u64]>, MemoryId>,
    /// For each memory that has been expanded, its steps.
    expanded: FxHashMap<MemoryId, Range<usize>>,
    steps: Vec<Step>,
    choices: Vec<u32>,
    /// The memories that each number of rounds leads to, sorted.
    levels: Vec<Vec<Arrival>>,
    /// The earlier level that has the same memories as the last, if there is one.
    repeats_from: Option<usize>,
    ends: Vec<End>,
    bytes: usize,
}

impl Search {
    fn id_of(&mut self, memory: &[u64]) -> MemoryId {
        if let Some(&known) = self.ids.get(memory) {
            return known;
        }
        self.bytes += 200 + 16 * memory.len();
        self.ids.insert(memory.into(), self.memories.len());
        self.memories.push(memory.into());
        self.memories.len() - 1
    }

    /// The level that stands for this number of rounds.
    fn level(&self, rounds: usize) -> &[Arrival] {
        let last = self.levels.len() - 1;
        match self.repeats_from {
            // The last level, and not its twin, says how its memories are reached from within the cycle.
            Some(first) if rounds > last => &self.levels[first + 1 + (rounds - first - 1) % (last - first)],
            _ => &self.levels[rounds],
        }
    }

    /// The steps of one run to an end.
    fn path(&self, end: &End) -> Vec<usize> {
        let mut steps = Vec::from_iter(end.step);
        let mut place = end.place;
        for rounds in (1..=end.level).rev() {
            let arrival = self.level(rounds)[place];
            steps.push(arrival.step);
            place = arrival.from;
        }
        steps.reverse();
        steps
    }
}

impl Walker<'_, '_> {
    /// Picks one end of a loop, and puts the memory as it is there.
    pub(super) fn pick_end(&mut self, rounds: Rounds, round: &dyn Fn(&mut Self) -> Option<Status>) -> Option<Status> {
        let marked = self.shape.marked.clone();
        let before = self.words.clone();
        self.words[marked.clone()].fill(0);
        // The runs of a tick that differ only in the end that they pick come one after the other.
        let search = match self.memo.searches.remove(&rounds.node) {
            Some((known, search)) if known == rounds && *search.memories[0] == *self.words => search,
            _ => self.search(rounds, round),
        };
        self.words.copy_from_slice(&before);
        let Some(end) = search.ends.get(self.choices.choose(search.ends.len())).filter(|_| self.limit.is_none()) else {
            self.is_void = true;
            return Some(Status::Failure);
        };
        let last_step = end.step.map(|step| &search.steps[step]);
        if self.notes.is_some() {
            let outer = std::mem::take(&mut self.choices);
            for step in search.path(end) {
                self.choices = ChoiceEnumerator::set_to(&search.choices[search.steps[step].choices.clone()]);
                round(self);
            }
            self.choices = outer;
        } else {
            let memory = last_step.map_or_else(|| search.level(end.level)[end.place].memory, |step| step.to);
            self.words.copy_from_slice(&search.memories[memory]);
            for word in marked {
                self.words[word] |= before[word];
            }
        }
        let status = last_step.and_then(|step| step.status);
        self.memo.searches.insert(rounds.node, (rounds, search));
        status
    }

    fn search(&mut self, rounds: Rounds, round: &dyn Fn(&mut Self) -> Option<Status>) -> Search {
        let outer = std::mem::take(&mut self.choices);
        let resume_points = std::mem::take(&mut self.resume_points);
        let notes = self.notes.take();
        let mut search = Search::default();
        let start = search.id_of(&self.words);
        search.levels.push(vec![Arrival { memory: start, from: 0, step: 0 }]);
        let mut known_ends = FxHashSet::default();
        let mut known_levels = FxHashMap::default();
        let most = rounds.most.map_or(usize::MAX, |most| most as usize);
        while let Some(arrivals) = search.levels.last().filter(|last| !last.is_empty() && self.limit.is_none()) {
            let level = search.levels.len() - 1;
            let memories = Vec::from_iter(arrivals.iter().map(|arrival| arrival.memory));
            search.repeats_from = known_levels.insert(memories.clone(), level);
            if level == most || search.repeats_from.is_some() {
                let cut_short = 0..search.level(most).len();
                search.ends.extend(cut_short.map(|place| End { level: most, place, step: None }));
                break;
            }
            let mut next = Vec::new();
            for (place, memory) in memories.into_iter().enumerate() {
                for step in self.expand(&mut search, memory, rounds, round) {
                    let Step { to, status, .. } = search.steps[step];
                    if status.is_none() {
                        next.push(Arrival { memory: to, from: place, step });
                    } else if known_ends.insert((to, status)) {
                        search.ends.push(End { level, place, step: Some(step) });
                    }
                }
            }
            // A loop that is never cut short gains nothing by coming back to a memory.
            next.retain(|arrival| rounds.most.is_some() || !search.expanded.contains_key(&arrival.memory));
            next.sort_by_key(|arrival| arrival.memory);
            next.dedup_by_key(|arrival| arrival.memory);
            search.bytes += 100 + 40 * next.len();
            self.spend(next.len() as u64, search.bytes);
            search.levels.push(next);
        }
        self.choices = outer;
        self.resume_points = resume_points;
        self.notes = notes;
        search
    }

    /// The distinct ways in which one round can go from a memory.
    fn expand(
        &mut self,
        search: &mut Search,
        memory: MemoryId,
        rounds: Rounds,
        round: &dyn Fn(&mut Self) -> Option<Status>,
    ) -> Range<usize> {
        if let Some(steps) = search.expanded.get(&memory) {
            return steps.clone();
        }
        let first = search.steps.len();
        let mut seen = FxHashSet::default();
        self.resume_points =
            if rounds.node.is_none() { ResumePoints::of(self.program, 0) } else { ResumePoints::default() };
        loop {
            self.words.copy_from_slice(&search.memories[memory]);
            let status = round(self);
            if !std::mem::take(&mut self.is_void) {
                let to = search.id_of(&self.words);
                if seen.insert((to, status)) {
                    let start = search.choices.len();
                    search.choices.extend(self.choices.choices());
                    search.steps.push(Step { to, status, choices: start..search.choices.len() });
                    search.bytes += 80 + 8 * (search.choices.len() - start);
                }
            }
            if !self.spend(1, search.bytes) || !self.choices.advance() {
                break;
            }
        }
        search.expanded.insert(memory, first..search.steps.len());
        first..search.steps.len()
    }
}
