//! A state graph in compressed sparse rows. States are numbered from 0, and each has its edges side by side.

use std::cell::OnceCell;
use std::ops::Range;

use crate::bits::Bits;

#[derive(Debug)]
pub(crate) struct Rows {
    /// Where each state's edges start, and then where the last one's end.
    pub(crate) starts: Vec<u32>,
    pub(crate) targets: Vec<u32>,
}

impl Rows {
    #[inline]
    pub(crate) fn edges(&self, state: u32) -> Range<usize> {
        self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize
    }

    #[inline]
    pub(crate) fn of(&self, state: u32) -> &[u32] {
        &self.targets[self.edges(state)]
    }

    /// Sorts `(row, target)` pairs into rows by counting, and keeps their order within each row.
    pub(crate) fn new(rows: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0_u32; rows + 2];
        // The counts stand two places late, so filling the rows below leaves each start in its place. The pairs are
        // usually a `flat_map`, which is much faster with `for_each` than in a loop.
        pairs.clone().for_each(|(row, _)| starts[row as usize + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut targets = vec![0; starts[rows + 1] as usize];
        pairs.for_each(|(row, target)| {
            let next = &mut starts[row as usize + 1];
            targets[*next as usize] = target;
            *next += 1;
        });
        starts.pop();
        Self { starts, targets }
    }
}

#[derive(Debug)]
pub(crate) struct Graph {
    pub(crate) forward: Rows,
    backward: OnceCell<Rows>,
    /// The number of justice constraints.
    pub(crate) justice: usize,
    /// For each edge, one bit for each justice constraint that some transition along it meets.
    pub(crate) marks: Vec<u8>,
    /// What a fair path must meet beside those.
    pub(crate) compassion: Vec<Compassion>,
}

/// A path that is in `asked` again and again is fair only if it is in `granted` again and again.
#[derive(Debug)]
pub(crate) struct Compassion {
    pub(crate) asked: Bits,
    pub(crate) granted: Bits,
}

impl Graph {
    pub(crate) fn new(forward: Rows, justice: usize) -> Self {
        Self { forward, backward: OnceCell::new(), justice, marks: Vec::new(), compassion: Vec::new() }
    }

    /// The number of states whose edges are known.
    pub(crate) fn len(&self) -> usize {
        self.forward.starts.len() - 1
    }

    pub(crate) fn states(&self) -> Range<u32> {
        0..self.len() as u32
    }

    pub(crate) fn backward(&self) -> &Rows {
        let reversed = |from| self.forward.of(from).iter().map(move |&to| (to, from));
        self.backward.get_or_init(|| Rows::new(self.len(), self.states().flat_map(reversed)))
    }

    #[inline]
    pub(crate) fn marks_of(&self, edge: usize) -> &[u8] {
        let width = self.justice.div_ceil(8);
        &self.marks[edge * width..][..width]
    }

    pub(crate) fn meets(&self, edge: usize, constraint: usize) -> bool {
        self.marks_of(edge)[constraint / 8] >> (constraint % 8) & 1 == 1
    }
}
