//! The bits that ticking a node can read or change, and the node beyond which each fact is not read again in a tick.
//!
//! The verifier's memory is an agent's, then three bits for each entry, and then marks that are only ever set. The first
//! bit says that a fact has been settled in this tick, and for a variable [`promises`](super::promises) uses it. The
//! others are for [`scores`](super::scores).

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Hook, Program, Yields, set_running};

use super::marks::MarkTable;
use super::samples::{Source, Usage, evaluated, walk};

pub(super) struct Footprint {
    /// Words of the memory, and the bits of each.
    pub(super) bits: Vec<(usize, u64)>,
    /// The facts that can be forgotten once it returns.
    pub(super) last_reads: Vec<Key>,
    /// Whether its runs can differ in more than their result. The root's are merged as states.
    pub(super) is_worth_merging: bool,
}

/// Sets the bits that hold an entry, and its own after the agent's memory.
pub(super) fn cover(program: &Program, key: Key, words: &mut [u64]) {
    let cell = &program.cells[key.index()];
    for field in cell.watchers.iter().chain([&cell.code]) {
        field.set(words, u32::MAX);
    }
    words[cell.data.clone()].fill(u64::MAX);
    for bit in entry_bits(program, key) {
        set_running(words, bit, true);
    }
}

/// The words before the marks.
pub(super) fn width(program: &Program) -> usize {
    program.initial.len() + (3 * program.cells.len()).div_ceil(64)
}

pub(super) fn entry_bits(program: &Program, key: Key) -> std::ops::RangeInclusive<usize> {
    settled_bit(program, key)..=shared_bit(program, key)
}

pub(super) fn settled_bit(program: &Program, key: Key) -> usize {
    64 * program.initial.len() + 3 * key.index()
}

pub(super) fn ranked_bit(program: &Program, key: Key) -> usize {
    settled_bit(program, key) + 1
}

pub(super) fn shared_bit(program: &Program, key: Key) -> usize {
    settled_bit(program, key) + 2
}

/// One for each node. `kept` are the facts that are read outside the nodes.
pub(super) fn of(program: &Program, usages: &[Usage], kept: &[Key], marks: &MarkTable) -> Vec<Footprint> {
    let width = width(program);
    let nodes = &program.nodes;
    let parent = |node: usize| program.nodes[node].parent as usize;
    // For each node, the nearest at or above it that nothing can tick twice in one tick.
    let repeats = |node: usize| {
        nodes[node].kind.traits().repeats || program.children(node).any(|child| program.guard_of(child).is_some())
    };
    let repeats = Vec::from_iter((0..nodes.len()).map(repeats));
    let mut single = vec![0; nodes.len()];
    for node in 1..nodes.len() {
        let above = parent(node);
        let is_single = single[above] == above && !repeats[above] && program.most_ticks[node] == 1;
        single[node] = if is_single { node } else { single[above] };
    }
    // A halt can come from anywhere, at any time.
    let mut runs_on_halt = vec![false; nodes.len()];
    // For each entry, the lowest node that is ticked at most once in a tick and has all its readers below it.
    let mut scopes = vec![None; usages.len()];
    let mut footprints = Vec::new();
    for (node, plan) in program.plan.nodes.iter().enumerate() {
        let traits = plan.kind.traits();
        runs_on_halt[node] = traits.ticks_on_halt || runs_on_halt[parent(node)];
        let is_late = runs_on_halt[node]
            || traits.reads_on_halt
            || plan.hooks[Hook::OnHalted as usize].is_some()
            || plan.contract.ensures.is_some();
        let mut keys = plan.contract.writes.clone();
        keys.extend(marks.by_node[node].calls.iter().flat_map(|call| &call.keys));
        for root in evaluated(program, node) {
            walk(program, root, &mut |expr| keys.extend(expr.key()));
        }
        for key in &keys {
            let mut scope = if is_late { 0 } else { single[node] };
            while scopes[key.index()].is_some_and(|earlier| earlier < scope) {
                scope = single[parent(scope)];
            }
            scopes[key.index()] = Some(scope);
        }
        let mut mask = vec![0; width];
        set_running(&mut mask, node, true);
        for field in [nodes[node].state, nodes[node].flag, nodes[node].timer, nodes[node].done].iter() {
            field.set(&mut mask, u32::MAX);
        }
        for &key in &keys {
            cover(program, key, &mut mask);
            // A state keeps the type even of an entry that the game sets anew, so `cover` leaves that out.
            program.cells[key.index()].entry_type.set(&mut mask, u32::MAX);
        }
        if traits.yields != Yields::Never {
            program.wake_up.set(&mut mask, 1);
        }
        let bits = mask.into_iter().enumerate().filter(|&(_, bits)| bits != 0).collect();
        footprints.push(Footprint {
            bits,
            last_reads: Vec::new(),
            is_worth_merging: node > 0 && (plan.children > 0 || !keys.is_empty()),
        });
    }
    for node in (1..nodes.len()).rev() {
        let own = footprints[node].bits.clone();
        let above = &mut footprints[parent(node)].bits;
        for (word, bits) in own {
            match above.binary_search_by_key(&word, |&(word, _)| word) {
                Ok(at) => above[at].1 |= bits,
                Err(at) => above.insert(at, (word, bits)),
            }
        }
    }
    // All the passes of one tick see the same facts, so none is forgotten in any.
    if program.plan.tick_once {
        return footprints;
    }
    for (key, scope) in (0..).map(Key::new).zip(scopes) {
        if let (Some(scope), Source::Fact, false) = (scope, &usages[key.index()].source, kept.contains(&key)) {
            footprints[scope].last_reads.push(key);
        }
    }
    footprints
}
