//! Fair cycles: the strongly connected components whose own edges meet every justice constraint.
//!
//! Components are found by Pearce's version of Tarjan's algorithm, which keeps one number for each state. Compassion is
//! met as Emerson and Lei do: a component that asks and never grants loses the states that ask, and is split again.

use rustc_hash::FxHashSet;

use super::fixpoints;
use crate::bits::Bits;
use crate::graph::{Compassion, Graph};

/// The states that start a fair path that stays `within`.
pub(super) fn always(graph: &Graph, within: &Bits) -> Bits {
    match graph.justice {
        0 => fixpoints::release(graph, &Bits::empty(graph.len()), within, u32::MAX, &mut |_, _| {}),
        _ => fixpoints::until(graph, within, &cycles(graph, within).0, u32::MAX, &mut |_, _| {}),
    }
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

/// The same for the justice constraints alone.
fn just_cycles(graph: &Graph, within: &Bits) -> (Bits, Vec<u32>) {
    let forward = &graph.forward;
    // 0 until visited; then the least order of visit that it can reach; then its component, counting down from the top.
    let mut number = vec![0_u32; graph.len()];
    let (mut visits, mut component) = (0_u32, u32::MAX);
    let mut fair = Bits::empty(graph.len());
    let mut met = vec![0_u8; graph.justice.div_ceil(8)];
    // Each call: a state, its next edge, and its order of visit.
    let (mut calls, mut open): (Vec<(u32, u32, u32)>, Vec<u32>) = (Vec::new(), Vec::new());
    for root in within.iter() {
        let mut entering = Some(root).filter(|&root| number[root as usize] == 0);
        loop {
            if let Some(state) = entering.take() {
                visits += 1;
                number[state as usize] = visits;
                calls.push((state, forward.starts[state as usize], visits));
            }
            let Some(&mut (state, ref mut edge, order)) = calls.last_mut() else { break };
            while *edge < forward.starts[state as usize + 1] {
                let next = forward.targets[*edge as usize];
                if within.contains(next) {
                    if number[next as usize] == 0 {
                        entering = Some(next);
                        break;
                    }
                    number[state as usize] = number[state as usize].min(number[next as usize]);
                }
                *edge += 1;
            }
            if entering.is_some() {
                continue;
            }
            calls.pop();
            open.push(state);
            if number[state as usize] == order {
                let start = open.iter().rposition(|&other| number[other as usize] < order).map_or(0, |at| at + 1);
                open[start..].iter().for_each(|&member| number[member as usize] = component);
                met.fill(0);
                let mut cyclic = false;
                for edge in open[start..].iter().flat_map(|&member| forward.edges(member)) {
                    if number[forward.targets[edge] as usize] == component {
                        cyclic = true;
                        met.iter_mut().zip(graph.marks_of(edge)).for_each(|(all, marks)| *all |= marks);
                        if meets_all(&met, graph.justice) {
                            break;
                        }
                    }
                }
                if cyclic && meets_all(&met, graph.justice) {
                    for &member in &open[start..] {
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

/// Whether the first `count` bits are all set.
fn meets_all(met: &[u8], count: usize) -> bool {
    met.iter().enumerate().all(|(at, byte)| byte.trailing_ones() as usize >= (count - at * 8).min(8))
}
