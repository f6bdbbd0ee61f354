//! Looks for a better order by sifting (Rudell). A bit's two levels move together.
//!
//! It works on a copy of the live nodes, with reference counts and a list for each variable. Swapping two levels
//! needs a unique table only for the upper one, so that is made on the spot.

use super::store::{BddNode, Edge, LEAF, forward, hash};

/// A bit moves on in one direction until the diagrams are this many tenths of their best size.
const MOST_GROWTH: usize = 12;

#[derive(Clone, Copy)]
struct CountedNode {
    /// The level that its variable had before sifting.
    variable: u32,
    low: Edge,
    high: Edge,
    references: u32,
}

pub(super) struct Sifter {
    nodes: Vec<CountedNode>,
    free: Vec<u32>,
    /// By variable, its nodes.
    lists: Vec<Vec<u32>>,
    /// The old position of the bit that is now at each position.
    pub(super) order: Vec<u32>,
    /// The unique table of the upper variable of a swap, with linear probing. 0 is an empty slot.
    table: Vec<u32>,
    /// Scratch space for a swap.
    moving: Vec<u32>,
    /// Nodes looked at.
    pub(super) work: u64,
}

impl Sifter {
    /// All `nodes` must be reachable from `roots`.
    pub(super) fn new(nodes: &[BddNode], roots: &[Edge], bits: usize) -> Self {
        let copy = |node: &BddNode| CountedNode { variable: node.level, low: node.low, high: node.high, references: 0 };
        let mut counted: Vec<CountedNode> = nodes.iter().map(copy).collect();
        for edge in nodes.iter().flat_map(|node| [node.low, node.high]).chain(roots.iter().copied()) {
            counted[(edge >> 1) as usize].references += 1;
        }
        let mut lists = vec![Vec::new(); 2 * bits];
        for (node, index) in nodes.iter().zip(0..).skip(1) {
            lists[node.level as usize].push(index);
        }
        let order = (0..bits as u32).collect();
        Self { nodes: counted, free: Vec::new(), lists, order, table: Vec::new(), moving: Vec::new(), work: 0 }
    }

    pub(super) fn size(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    /// The number of nodes of a bit's two variables.
    fn width(&self, bit: u32) -> usize {
        self.lists[2 * bit as usize].len() + self.lists[2 * bit as usize + 1].len()
    }

    /// Sifts the bits with the most nodes first, for as long as `go_on` says.
    pub(super) fn sift(&mut self, go_on: &mut dyn FnMut(&Self) -> bool) {
        let mut bits: Vec<u32> = self.order.iter().copied().filter(|&bit| self.width(bit) > 0).collect();
        bits.sort_by_key(|&bit| std::cmp::Reverse(self.width(bit)));
        for bit in bits {
            if !go_on(self) {
                break;
            }
            self.sift_bit(bit);
        }
    }

    /// Moves `bit` towards each end in turn, the nearer first, and leaves it where the diagrams were smallest.
    fn sift_bit(&mut self, bit: u32) {
        let start = self.order.iter().position(|&other| other == bit).unwrap_or(0);
        let mut at = start;
        let mut best_position = start;
        let mut best_size = self.size();
        let down_first = start >= self.order.len() / 2;
        for down in [down_first, !down_first] {
            self.move_bit(&mut at, start);
            let last = if down { self.order.len() - 1 } else { 0 };
            // The nodes on the side that the bit moves away from cannot get fewer (Drechsler and Günther).
            let behind = if down { &self.order[..at] } else { &self.order[at + 1..] };
            let mut lower_bound: usize = behind.iter().map(|&bit| self.width(bit)).sum();
            while at != last && lower_bound < best_size && self.size() * 10 <= best_size * MOST_GROWTH {
                let from = at;
                self.move_bit(&mut at, if down { from + 1 } else { from - 1 });
                lower_bound += self.width(self.order[from]);
                if self.size() < best_size {
                    best_size = self.size();
                    best_position = at;
                }
            }
        }
        self.move_bit(&mut at, best_position);
    }

    fn move_bit(&mut self, at: &mut usize, to: usize) {
        while *at != to {
            let place = if *at < to { *at } else { *at - 1 };
            let upper = 2 * self.order[place];
            let lower = 2 * self.order[place + 1];
            // Two pairs of levels change places in four swaps.
            for (above, below) in [(upper + 1, lower), (upper, lower), (upper + 1, lower + 1), (upper, lower + 1)] {
                self.swap(above, below);
            }
            self.order.swap(place, place + 1);
            self.work += 4;
            *at = if *at < to { *at + 1 } else { *at - 1 };
        }
    }

    /// Puts the variable `lower` above `upper`, which is just above it. Every node keeps its function.
    fn swap(&mut self, upper: u32, lower: u32) {
        if self.lists[upper as usize].is_empty() || self.lists[lower as usize].is_empty() {
            return;
        }
        // A node of `upper` stays as it is unless a child of it is a node of `lower`.
        let mut staying = std::mem::take(&mut self.lists[upper as usize]);
        let mut moving = std::mem::take(&mut self.moving);
        self.work += staying.len() as u64;
        let nodes = &self.nodes;
        let reads_lower = |edge: Edge| nodes[(edge >> 1) as usize].variable == lower;
        staying.retain(|&index| {
            let moves = reads_lower(nodes[index as usize].low) | reads_lower(nodes[index as usize].high);
            if moves {
                moving.push(index);
            }
            !moves
        });
        if !moving.is_empty() {
            self.work += (staying.len() + 6 * moving.len() + self.lists[lower as usize].len()) as u64;
            self.table.clear();
            self.table.resize((2 * staying.len() + 3 * moving.len()).next_power_of_two(), 0);
            for &index in &staying {
                let slot = self.slot(self.nodes[index as usize].low, self.nodes[index as usize].high);
                self.table[slot] = index;
            }
            // Each moving node is rewritten in place, so that the edges to it stay good.
            for &index in &moving {
                let CountedNode { low, high, .. } = self.nodes[index as usize];
                let [(f00, f01), (f10, f11)] = [low, high].map(|edge| self.release(edge, lower));
                let low = self.node(upper, f00, f10, &mut staying);
                let high = self.node(upper, f01, f11, &mut staying);
                let node = &mut self.nodes[index as usize];
                *node = CountedNode { variable: lower, low, high, ..*node };
            }
            // The children of a node that died here are all used by the new nodes, so nothing else dies.
            self.lists[lower as usize].retain(|&index| {
                let CountedNode { low, high, references, .. } = self.nodes[index as usize];
                if references == 0 {
                    self.nodes[(low >> 1) as usize].references -= 1;
                    self.nodes[(high >> 1) as usize].references -= 1;
                    self.free.push(index);
                }
                references > 0
            });
            self.lists[lower as usize].append(&mut moving);
        }
        self.lists[upper as usize] = staying;
        self.moving = moving;
    }

    /// Gives up a reference to `edge`, and returns its cofactors.
    #[inline(always)]
    fn release(&mut self, edge: Edge, variable: u32) -> (Edge, Edge) {
        let node = &mut self.nodes[(edge >> 1) as usize];
        node.references -= 1;
        if node.variable == variable { (node.low ^ (edge & 1), node.high ^ (edge & 1)) } else { (edge, edge) }
    }

    /// Where the table has the node with these children, or would have it.
    #[inline(always)]
    fn slot(&self, low: Edge, high: Edge) -> usize {
        let mask = self.table.len() - 1;
        let mut slot = hash(low, high, 0) & mask;
        loop {
            let index = self.table[slot] as usize;
            if index == 0 || (self.nodes[index].low == low && self.nodes[index].high == high) {
                return slot;
            }
            slot = (slot + 1) & mask;
        }
    }

    /// A new reference to the node with these children.
    #[inline(always)]
    fn node(&mut self, variable: u32, low: Edge, high: Edge, list: &mut Vec<u32>) -> Edge {
        let mut edge = low;
        if low != high {
            let flip = high & 1;
            let (low, high) = (low ^ flip, high ^ flip);
            let slot = self.slot(low, high);
            if self.table[slot] == 0 {
                let node = CountedNode { variable, low, high, references: 0 };
                let index = self.free.pop().unwrap_or_else(|| {
                    self.nodes.push(node);
                    self.nodes.len() as u32 - 1
                });
                self.nodes[index as usize] = node;
                self.nodes[(low >> 1) as usize].references += 1;
                self.nodes[(high >> 1) as usize].references += 1;
                self.table[slot] = index;
                list.push(index);
            }
            edge = self.table[slot] << 1 | flip;
        }
        self.nodes[(edge >> 1) as usize].references += 1;
        edge
    }

    /// The nodes in the new order, children first. The roots are changed to match.
    pub(super) fn finish(&self, roots: &mut [Edge]) -> Vec<BddNode> {
        let mut moved = vec![0; self.nodes.len()];
        let mut nodes = vec![BddNode { level: LEAF, low: 0, high: 0, chain: 0 }];
        for level in (0..2 * self.order.len() as u32).rev() {
            for &index in &self.lists[(2 * self.order[level as usize / 2] + level % 2) as usize] {
                let CountedNode { low, high, .. } = self.nodes[index as usize];
                moved[index as usize] = (nodes.len() as u32) << 1;
                nodes.push(BddNode { level, low: forward(&moved, low), high: forward(&moved, high), chain: 0 });
            }
        }
        for root in roots {
            *root = forward(&moved, *root);
        }
        nodes
    }
}
