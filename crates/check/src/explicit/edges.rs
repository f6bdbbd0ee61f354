//! Collects each state's edges in turn. Transitions to the same state become one edge, with all their marks,
//! unless they differ in a mark that tells edges apart.

use std::ops::Range;

use super::Format;
use crate::bits::Bits;
use crate::graph::{Graph, Rows};

/// For each mark, the two ends of the first transition that has it.
pub(super) type FirstMarked = Vec<Option<(u32, u32)>>;

pub(super) struct Edges {
    graph: Graph,
    /// The length of a record, and the word at which its marks start.
    stride: usize,
    offset: usize,
    /// The first transition with each mark. Those of justice are not looked for.
    pub(super) first_marked: FirstMarked,
    /// How many edges the open state had when its repeats were last merged.
    merged: usize,
    /// Scratch space for merging.
    sorted: Vec<SortedEdge>,
    spare_marks: Vec<u8>,
    /// Until the graph is finished, each edge has this many more marks after those of justice.
    distinct: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortedEdge {
    target: u32,
    /// Its position before sorting, which is where its marks are.
    position: u32,
}

/// Up to this many edges, looking through them is the quickest way to find a repeat.
const FEW: usize = 16;

impl Edges {
    pub(super) fn new(format: &Format) -> Self {
        Self {
            graph: Graph::new(Rows { starts: vec![0], targets: Vec::new() }, format.justice_marks),
            stride: format.words + format.marks.div_ceil(64),
            offset: format.words,
            first_marked: vec![None; format.marks],
            distinct: format.distinct_marks,
            merged: 0,
            sorted: Vec::new(),
            spare_marks: Vec::new(),
        }
    }

    /// The number of states that have all their edges, which is also the number of the open state.
    #[inline]
    pub(super) fn expanded(&self) -> u32 {
        self.graph.len() as u32
    }

    pub(super) fn count(&self) -> usize {
        self.graph.forward.targets.len()
    }

    pub(super) fn bytes(&self) -> usize {
        (self.graph.len() + self.count()) * 4 + self.graph.marks.len() + self.open().len() * 8
    }

    #[inline]
    fn open(&self) -> Range<usize> {
        self.graph.forward.starts[self.graph.len()] as usize..self.count()
    }

    /// Adds an edge without marks that the open state does not have yet. Such edges keep their order.
    #[inline]
    pub(super) fn add_distinct(&mut self, target: u32) {
        self.graph.forward.targets.push(target);
        self.merged += 1;
    }

    /// Gives the open state the same edges as an earlier one has, which have no marks.
    pub(super) fn repeat(&mut self, edges: Range<usize>) {
        self.merged += edges.len();
        self.graph.forward.targets.extend_from_within(edges);
    }

    /// Adds transitions from the open state: the numbers of their targets, and their records.
    #[inline]
    pub(super) fn add(&mut self, targets: &[u32], records: &[u64]) {
        let start = self.open().start;
        if self.first_marked.is_empty() && self.open().len() + targets.len() <= FEW {
            let known = &mut self.graph.forward.targets;
            for &target in targets {
                if !known[start..].contains(&target) {
                    known.push(target);
                }
            }
            self.merged = known.len() - start;
        } else {
            self.add_many(targets, records);
        }
    }

    fn add_many(&mut self, targets: &[u32], records: &[u64]) {
        let from = self.expanded();
        let justice = self.graph.justice;
        self.graph.forward.targets.extend_from_slice(targets);
        for (&to, record) in
            targets.iter().zip(records.chunks_exact(self.stride)).take_while(|_| self.stride > self.offset)
        {
            let marks = &record[self.offset..];
            let bytes = 0..(justice + self.distinct).div_ceil(8);
            self.graph.marks.extend(bytes.map(|byte| (marks[byte / 8] >> (byte % 8 * 8)) as u8));
            for (index, first) in self.first_marked.iter_mut().enumerate().skip(justice) {
                if first.is_none() && marks[index / 64] >> (index % 64) & 1 == 1 {
                    *first = Some((from, to));
                }
            }
        }
        // A state with very many transitions to a few targets must not hold them all at once.
        if self.open().len() > 2 * self.merged + (1 << 16) {
            self.merge();
        }
    }

    #[inline]
    pub(super) fn close_state(&mut self) {
        if self.open().len() > self.merged {
            self.merge();
        }
        self.merged = 0;
        self.graph.forward.starts.push(self.count() as u32);
    }

    /// Sorts the open state's edges and merges repeats. The result does not depend on when this was last done.
    fn merge(&mut self) {
        let open = self.open();
        let justice = self.graph.justice;
        let width = (justice + self.distinct).div_ceil(8);
        let targets = &mut self.graph.forward.targets;
        let marks = &mut self.graph.marks;
        if !targets[open.clone()].is_sorted_by(|a, b| a < b) {
            self.sorted.clear();
            self.sorted
                .extend(targets.drain(open.clone()).zip(0..).map(|(target, position)| SortedEdge { target, position }));
            self.spare_marks.clear();
            self.spare_marks.extend(marks.drain(open.start * width..));
            let label = |edge: &SortedEdge| {
                let marks = &self.spare_marks[edge.position as usize * width..];
                (justice..justice + self.distinct).map(|mark| marks[mark / 8] >> (mark % 8) & 1)
            };
            match self.distinct {
                0 => self.sorted.sort_unstable(),
                _ => self.sorted.sort_unstable_by(|a, b| a.target.cmp(&b.target).then_with(|| label(a).cmp(label(b)))),
            }
            for same in self.sorted.chunk_by(|a, b| a.target == b.target && label(a).eq(label(b))) {
                targets.push(same[0].target);
                let byte = |at: usize| {
                    same.iter().fold(0, |all, edge| all | self.spare_marks[edge.position as usize * width + at])
                };
                marks.extend((0..width).map(byte));
            }
        }
        self.merged = self.open().len();
    }

    /// The graph. Unless it is `complete`, its last state has only the edges found so far.
    pub(super) fn finish(mut self, complete: bool) -> (Graph, Vec<Bits>, FirstMarked) {
        if !complete {
            self.close_state();
        }
        let justice = self.graph.justice;
        let mut labels = vec![Bits::default(); self.distinct];
        let all = std::mem::take(&mut self.graph.marks);
        for marks in all.chunks_exact((justice + self.distinct).div_ceil(8).max(1)) {
            for (label, mark) in labels.iter_mut().zip(justice..) {
                label.push(marks[mark / 8] >> (mark % 8) & 1 == 1);
            }
            // Only the marks of justice stay in the graph.
            let own = |byte: usize| marks[byte] & u8::MAX >> (byte * 8 + 8).saturating_sub(justice);
            self.graph.marks.extend((0..justice.div_ceil(8)).map(own));
        }
        (self.graph, labels, self.first_marked)
    }
}
