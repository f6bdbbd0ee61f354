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
/// In place of the new edge to a node that is collected. It is the same with the complement bit set.
const DEAD: Edge = u32::MAX;
/// Steps between calls of the watcher.
const STEPS_BETWEEN_POLLS: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct BddNode {
    pub(super) level: u32,
    pub(super) low: Edge,
    pub(super) high: Edge,
    /// The next node in its bucket, or 0.
    pub(super) chain: u32,
}

/// An operation was left unfinished: for the reason in [`Store::stop`], or else because it made too many nodes.
pub(super) struct Interrupted;

/// Is told the steps taken and the bytes in use, and may end the work.
pub(crate) type Watcher<'a> = &'a dyn Fn(u64, usize) -> Result<(), Stop>;

pub(super) struct Store<'a> {
    pub(super) nodes: Vec<BddNode>,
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
    /// An operation is interrupted once there are this many nodes.
    pub(super) node_limit: usize,
    pub(super) stop: Option<Stop>,
    watcher: Watcher<'a>,
}

#[inline(always)]
pub(super) fn hash(a: u32, b: u32, c: u32) -> usize {
    let key = (u64::from(a) << 32 | u64::from(b)) ^ u64::from(c).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ product as u64) as usize
}

/// Where `edge` leads once the nodes have moved. `moved` has the new edge to each old node.
#[inline]
pub(super) fn forward(moved: &[Edge], edge: Edge) -> Edge {
    moved[(edge >> 1) as usize] | (edge & 1)
}

impl<'a> Store<'a> {
    pub(super) fn new(watcher: Watcher<'a>) -> Self {
        Self {
            nodes: vec![BddNode { level: LEAF, low: TRUE, high: TRUE, chain: 0 }],
            buckets: vec![0; FIRST_SLOTS],
            cache: vec![[0; 4]; FIRST_SLOTS],
            steps: 0,
            began_at: 0,
            cache_grew_at: 0,
            next_poll: 0,
            deadline: u64::MAX,
            node_limit: usize::MAX,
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

    /// The one edge for this function, through the unique table.
    #[inline(always)]
    pub(super) fn node(&mut self, level: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let flip = high & 1;
        let (low, high) = (low ^ flip, high ^ flip);
        let bucket = hash(low, high, level) & (self.buckets.len() - 1);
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
        self.nodes.push(BddNode { level, low, high, chain: first });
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
            let bucket = &mut self.buckets[hash(node.low, node.high, node.level) & (slots - 1)];
            node.chain = std::mem::replace(bucket, index as u32);
        }
    }

    #[inline(always)]
    pub(super) fn cached(&self, a: u32, b: u32, c: u32) -> Option<Edge> {
        let entry = &self.cache[hash(a, b, c) & (self.cache.len() - 1)];
        (entry[0] == a && entry[1] == b && entry[2] == c).then_some(entry[3])
    }

    #[inline(always)]
    pub(super) fn cache_result(&mut self, a: u32, b: u32, c: u32, result: Edge) -> Edge {
        let slot = hash(a, b, c) & (self.cache.len() - 1);
        self.cache[slot] = [a, b, c, result];
        result
    }

    /// Counts one step of work, and now and then asks whether to go on.
    #[inline(always)]
    pub(super) fn step(&mut self) -> Result<(), Interrupted> {
        self.steps += 1;
        if self.steps < self.next_poll { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Interrupted> {
        let slots = self.cache.len();
        if self.is_cache_too_small() && slots < MOST_CACHED {
            self.cache_grew_at = self.steps;
            // With one more bit of the hash, an entry is looked for in its old slot or in that slot's copy.
            self.cache.extend_from_within(..);
        }
        self.next_poll = self.deadline.min(self.steps + STEPS_BETWEEN_POLLS.min(slots as u64));
        self.stop = if self.steps >= self.deadline {
            Some(Stop::Budget)
        } else if self.nodes.len() >= FIRST_TAG as usize / 4 {
            Some(Stop::Limit(crate::Limit::Size))
        } else {
            (self.watcher)(self.steps, self.bytes()).err()
        };
        if self.stop.is_some() {
            // The very next step asks again, so that no later operation runs on past a stop.
            self.next_poll = self.steps;
        }
        if self.stop.is_some() || self.nodes.len() > self.node_limit { Err(Interrupted) } else { Ok(()) }
    }

    fn is_cache_too_small(&self) -> bool {
        let slots = self.cache.len();
        let is_busy = self.steps - self.cache_grew_at > 16 * slots as u64 && slots < 2 * self.buckets.len();
        // One operation that outruns the cache may be working out the same results again and again.
        let is_long = self.steps - self.cache_grew_at.max(self.began_at) > 4 * slots as u64
            && slots < 16 * self.buckets.len().max(1 << 16);
        is_busy || is_long || slots < self.buckets.len() / 2
    }

    pub(super) fn deadline(&self) -> u64 {
        self.deadline
    }

    pub(super) fn set_deadline(&mut self, deadline: u64) {
        self.deadline = deadline;
        self.next_poll = self.next_poll.min(deadline);
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.len() * 20 + self.buckets.len() * 4 + self.cache.len() * 16
    }

    /// Drops the nodes that `roots` do not reach, and moves the rest together. The roots are changed to match.
    pub(super) fn collect(&mut self, roots: &mut [Edge]) {
        // Mark. Going down, every parent of a node has been seen before it.
        let mut moved = vec![DEAD; self.nodes.len()];
        for root in roots.iter().chain(&[TRUE]) {
            moved[(root >> 1) as usize] = 0;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if moved[index] != DEAD {
                moved[(node.low >> 1) as usize] = 0;
                moved[(node.high >> 1) as usize] = 0;
            }
        }
        // Compact. Going up, the children of a node have moved before it.
        let mut kept = 0;
        for index in 0..self.nodes.len() {
            if moved[index] != DEAD {
                let node = self.nodes[index];
                self.nodes[kept] = BddNode { low: forward(&moved, node.low), high: forward(&moved, node.high), ..node };
                moved[index] = (kept as u32) << 1;
                kept += 1;
            }
        }
        self.nodes.truncate(kept);
        for root in roots {
            *root = forward(&moved, *root);
        }
        self.forward_cache(&moved);
        self.rehash(self.buckets.len());
    }

    /// Keeps the cached results whose nodes all live on. Their keys change, and so do their slots.
    fn forward_cache(&mut self, moved: &[Edge]) {
        let mut kept = Vec::new();
        for entry in &mut self.cache {
            let [a, b, c, result] = std::mem::take(entry);
            let a = forward(moved, a);
            if a == DEAD || a == TRUE {
                continue;
            }
            let c = if c >= FIRST_TAG { c } else { forward(moved, c) };
            let entry = [a, forward(moved, b), c, forward(moved, result)];
            if !entry.contains(&DEAD) {
                kept.push(entry);
            }
        }
        for [a, b, c, result] in kept {
            self.cache_result(a, b, c, result);
        }
    }

    /// Takes new nodes, in which the levels have another meaning.
    pub(super) fn replace(&mut self, nodes: Vec<BddNode>) {
        self.nodes = nodes;
        self.cache.fill([0; 4]);
        self.rehash(self.buckets.len().max(self.nodes.len().next_power_of_two()));
    }
}
