//! The nodes, their unique table and the cache of results.
//!
//! A node's children come before it, so collecting garbage is one pass down the array and one pass up. An edge is a
//! node's index and a complement bit, and the edge for "true" out of a node is never complemented.

use super::Stop;

pub(super) type Edge = u32;

pub(super) const TRUE: Edge = 0;
pub(super) const FALSE: Edge = 1;
/// The level of the one leaf.
pub(super) const LEAF: u32 = u32::MAX;
/// Every edge is below this, so the third word of a cache key can be either an edge or an operation.
pub(super) const FIRST_TAG: u32 = 1 << 31;

const FIRST_SLOTS: usize = 1 << 9;
const MOST_CACHED: usize = 1 << 23;
/// Steps between calls of the watcher.
const STRIDE: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) level: u32,
    pub(super) low: Edge,
    pub(super) high: Edge,
    /// The next node in its bucket, or 0.
    pub(super) chain: u32,
}

/// Why an operation was left unfinished is in [`Store::stop`], or else it has made too many nodes.
pub(super) struct Halt;

/// Is told the steps taken and the bytes in use, and may end the work.
pub(crate) type Watcher<'a> = &'a dyn Fn(u64, usize) -> Result<(), Stop>;

pub(super) struct Store<'a> {
    pub(super) nodes: Vec<Node>,
    buckets: Vec<u32>,
    /// Three words of key and a result.
    cache: Vec<[u32; 4]>,
    /// Results that were not in the cache: the measure of work, which is the same on every machine.
    pub(super) steps: u64,
    /// The step at which the operation in hand began.
    pub(super) began_at: u64,
    cache_grew_at: u64,
    next_poll: u64,
    deadline: u64,
    /// An operation is halted once there are this many nodes.
    pub(super) ceiling: usize,
    pub(super) stop: Option<Stop>,
    watcher: Watcher<'a>,
}

#[inline(always)]
pub(super) fn mix(a: u32, b: u32, c: u32) -> usize {
    let key = (u64::from(a) << 32 | u64::from(b)) ^ u64::from(c).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ product as u64) as usize
}

impl<'a> Store<'a> {
    pub(super) fn new(watcher: Watcher<'a>) -> Self {
        Self {
            nodes: vec![Node { level: LEAF, low: TRUE, high: TRUE, chain: 0 }],
            buckets: vec![0; FIRST_SLOTS],
            cache: vec![[0; 4]; FIRST_SLOTS],
            steps: 0,
            began_at: 0,
            cache_grew_at: 0,
            next_poll: 0,
            deadline: u64::MAX,
            ceiling: usize::MAX,
            stop: None,
            watcher,
        }
    }

    #[inline(always)]
    pub(super) fn level(&self, edge: Edge) -> u32 {
        self.nodes[(edge >> 1) as usize].level
    }

    /// The level of `edge`, and its two cofactors there.
    #[inline(always)]
    pub(super) fn open(&self, edge: Edge) -> (u32, Edge, Edge) {
        let node = &self.nodes[(edge >> 1) as usize];
        (node.level, node.low ^ (edge & 1), node.high ^ (edge & 1))
    }

    /// The cofactors of `edge` at a level that is not below its own.
    #[inline(always)]
    pub(super) fn split(&self, edge: Edge, level: u32) -> (Edge, Edge) {
        let (own, low, high) = self.open(edge);
        if own == level { (low, high) } else { (edge, edge) }
    }

    #[inline(always)]
    pub(super) fn node(&mut self, level: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let flip = high & 1;
        let (low, high) = (low ^ flip, high ^ flip);
        let bucket = mix(low, high, level) & (self.buckets.len() - 1);
        let first = self.buckets[bucket];
        let mut index = first;
        // A chain runs from newer nodes to older ones, and a node is newer than its children.
        while index > low.max(high) >> 1 {
            let node = &self.nodes[index as usize];
            if node.low == low && node.high == high && node.level == level {
                return index << 1 | flip;
            }
            index = node.chain;
        }
        let index = self.nodes.len() as u32;
        self.nodes.push(Node { level, low, high, chain: first });
        self.buckets[bucket] = index;
        if self.nodes.len() > self.buckets.len() {
            self.rehash(self.buckets.len() * 2);
        }
        index << 1 | flip
    }

    #[cold]
    fn rehash(&mut self, slots: usize) {
        self.buckets.clear();
        self.buckets.resize(slots, 0);
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1) {
            let bucket = &mut self.buckets[mix(node.low, node.high, node.level) & (slots - 1)];
            node.chain = std::mem::replace(bucket, index as u32);
        }
    }

    #[inline(always)]
    pub(super) fn recall(&self, a: u32, b: u32, c: u32) -> Option<Edge> {
        let entry = &self.cache[mix(a, b, c) & (self.cache.len() - 1)];
        (entry[0] == a && entry[1] == b && entry[2] == c).then_some(entry[3])
    }

    #[inline(always)]
    pub(super) fn remember(&mut self, a: u32, b: u32, c: u32, result: Edge) -> Edge {
        let slot = mix(a, b, c) & (self.cache.len() - 1);
        self.cache[slot] = [a, b, c, result];
        result
    }

    #[inline(always)]
    pub(super) fn step(&mut self) -> Result<(), Halt> {
        self.steps += 1;
        if self.steps < self.next_poll { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Halt> {
        let slots = self.cache.len();
        let busy = self.steps - self.cache_grew_at > 16 * slots as u64 && slots < 2 * self.buckets.len();
        // One operation that outruns the cache may be working out the same results again and again.
        let is_long = self.steps - self.cache_grew_at.max(self.began_at) > 4 * slots as u64
            && slots < 16 * self.buckets.len().max(1 << 16);
        if (busy || is_long || slots < self.buckets.len() / 2) && slots < MOST_CACHED {
            self.cache_grew_at = self.steps;
            self.cache.extend_from_within(..);
        }
        self.next_poll = self.deadline.min(self.steps + STRIDE.min(slots as u64));
        self.stop = match self.nodes.len() {
            _ if self.steps >= self.deadline => Some(Stop::Allowance),
            count if count >= FIRST_TAG as usize / 4 => Some(Stop::Limit(crate::Limit::Size)),
            _ => (self.watcher)(self.steps, self.bytes()).err(),
        };
        if self.stop.is_some() {
            self.next_poll = self.steps;
        }
        if self.stop.is_some() || self.nodes.len() > self.ceiling { Err(Halt) } else { Ok(()) }
    }

    pub(super) fn deadline(&self) -> u64 {
        self.deadline
    }

    pub(super) fn set_deadline(&mut self, deadline: u64) {
        (self.deadline, self.next_poll) = (deadline, self.next_poll.min(deadline));
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.len() * 20 + self.buckets.len() * 4 + self.cache.len() * 16
    }

    /// Drops the nodes that `roots` do not reach, and moves the rest together. The roots are changed to match.
    pub(super) fn collect(&mut self, roots: &mut [Edge]) {
        const DEAD: u32 = u32::MAX;
        let mut moved = vec![DEAD; self.nodes.len()];
        roots.iter().chain(&[TRUE]).for_each(|root| moved[(root >> 1) as usize] = 0);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if moved[index] != DEAD {
                moved[(node.low >> 1) as usize] = 0;
                moved[(node.high >> 1) as usize] = 0;
            }
        }
        let follow = |moved: &[u32], edge: Edge| moved[(edge >> 1) as usize] | (edge & 1);
        let mut kept = 0;
        for index in 0..self.nodes.len() {
            if moved[index] != DEAD {
                let node = self.nodes[index];
                self.nodes[kept] = Node { low: follow(&moved, node.low), high: follow(&moved, node.high), ..node };
                moved[index] = (kept as u32) << 1;
                kept += 1;
            }
        }
        self.nodes.truncate(kept);
        roots.iter_mut().for_each(|root| *root = follow(&moved, *root));
        let mut results = Vec::new();
        for entry in &mut self.cache {
            let [a, b, c, result] = std::mem::take(entry);
            let a = follow(&moved, a);
            if a != DEAD && a != TRUE {
                let c = if c >= FIRST_TAG { c } else { follow(&moved, c) };
                let entry = [a, follow(&moved, b), c, follow(&moved, result)];
                results.extend((!entry.contains(&DEAD)).then_some(entry));
            }
        }
        for [a, b, c, result] in results {
            self.remember(a, b, c, result);
        }
        self.rehash(self.buckets.len());
    }

    /// Takes new nodes, in which the levels have another meaning.
    pub(super) fn replace(&mut self, nodes: Vec<Node>) {
        self.nodes = nodes;
        self.cache.fill([0; 4]);
        self.rehash(self.buckets.len().max(self.nodes.len().next_power_of_two()));
    }
}
