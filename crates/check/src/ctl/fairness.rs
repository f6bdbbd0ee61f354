//! Fair cycles: the strongly connected components whose own edges meet every justice constraint.
//!
//! Components are found by Pearce's version of Tarjan's algorithm, which keeps one number for each state. Compassion is
//! met as Emerson and Lei do: a component that asks and never grants loses the states that ask, and is split again.

use rustc_hash::FxHashSet;

use super::{reaching, staying};
use crate::bits::Bits;
use crate::graph::{Compassion, Graph};

/// The states that start a fair path that stays `within`.
pub(super) fn always(graph: &Graph, within: &Bits) -> Bits {
    if graph.justice == 0 {
        return staying(graph, within);
    }
    let (on_fair_cycle, _) = cycles(graph, within);
    reaching(graph, within, &on_fair_cycle)
}

/// The states on a fair cycle `within` a set, and for each state a number that only its component has.
pub(crate) fn cycles(graph: &Graph, within: &Bits) -> (Bits, Vec<u32>) {
    let (mut fair, mut component) = just_cycles(graph, within);
    loop {
        let mut kept = fair.clone();
        for Compassion { asked, granted } in &graph.compassion {
            let granting = FxHashSet::from_iter(fair.and(granted).iter().map(|state| component[state as usize]));
            for state in fair.and(asked).iter().filter(|&state| !granting.contains(&component[state as usize])) {
                kept.remove(state);
            }
        }
        if kept == fair {
            return (fair, component);
        }
        (fair, component) = just_cycles(graph, &kept);
    }
}

/// One call of the depth-first search, which has a stack of its own.
struct Call {
    state: u32,
    next_edge: u32,
    /// The state's place in the order of visits.
    order: u32,
}

/// The same as [`cycles`], for the justice constraints alone.
fn just_cycles(graph: &Graph, within: &Bits) -> (Bits, Vec<u32>) {
    let forward = &graph.forward;
    // 0 until visited; then the least order of visit that it can reach; then its component, counting down from the top.
    // A finished state so has a greater number than any open one, and taking the least ignores it.
    let mut number = vec![0_u32; graph.len()];
    let mut visits = 0_u32;
    let mut component = u32::MAX;
    let mut fair = Bits::empty(graph.len());
    let mut met = vec![0_u8; graph.justice.div_ceil(8)];
    let mut calls: Vec<Call> = Vec::new();
    // States whose call has ended, and whose component has not.
    let mut open: Vec<u32> = Vec::new();
    for root in within.iter() {
        let mut entering = (number[root as usize] == 0).then_some(root);
        loop {
            if let Some(state) = entering.take() {
                visits += 1;
                number[state as usize] = visits;
                calls.push(Call { state, next_edge: forward.starts[state as usize], order: visits });
            }
            let Some(&mut Call { state, ref mut next_edge, order }) = calls.last_mut() else { break };
            while *next_edge < forward.starts[state as usize + 1] {
                let next = forward.targets[*next_edge as usize];
                if within.contains(next) {
                    if number[next as usize] == 0 {
                        // The edge is looked at again when that call returns.
                        entering = Some(next);
                        break;
                    }
                    number[state as usize] = number[state as usize].min(number[next as usize]);
                }
                *next_edge += 1;
            }
            if entering.is_some() {
                continue;
            }
            calls.pop();
            open.push(state);
            if number[state as usize] == order {
                // It reaches nothing that was visited before it, so it is the root of a component.
                let start = open.iter().rposition(|&other| number[other as usize] < order).map_or(0, |at| at + 1);
                let members = &open[start..];
                for &member in members {
                    number[member as usize] = component;
                }
                if has_just_cycle(graph, members, |state| number[state as usize] == component, &mut met) {
                    for &member in members {
                        fair.insert(member);
                    }
                }
                open.truncate(start);
                component -= 1;
            }
        }
    }
    (fair, number)
}

/// Whether a component has an edge of its own, and its edges together meet all justice. `met` is scratch space.
#[inline]
fn has_just_cycle(graph: &Graph, members: &[u32], is_member: impl Fn(u32) -> bool, met: &mut [u8]) -> bool {
    met.fill(0);
    for edge in members.iter().flat_map(|&member| graph.forward.edges(member)) {
        if is_member(graph.forward.targets[edge]) {
            for (all, marks) in met.iter_mut().zip(graph.marks_of(edge)) {
                *all |= marks;
            }
            if meets_all(met, graph.justice) {
                return true;
            }
        }
    }
    false
}

/// Whether the first `count` bits are all set.
fn meets_all(met: &[u8], count: usize) -> bool {
    met.iter().enumerate().all(|(at, byte)| byte.trailing_ones() as usize >= (count - at * 8).min(8))
}
