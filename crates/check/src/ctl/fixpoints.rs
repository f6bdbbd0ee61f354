//! The fixpoints of CTL. Each looks at every edge at most once or twice.

use crate::bits::Bits;
use crate::graph::Graph;

/// The states with a successor in `set`.
pub(super) fn before(graph: &Graph, set: &Bits) -> Bits {
    graph.states().map(|state| graph.forward.of(state).iter().any(|&next| set.contains(next))).collect()
}

/// The states that can reach `goal` through `through` in at most `steps`. `reached` is told each one's distance.
pub(super) fn until(graph: &Graph, through: &Bits, goal: &Bits, steps: u32, reached: &mut dyn FnMut(u32, u32)) -> Bits {
    // The states that could still be reached, and how many they are.
    let mut open = through.without(goal);
    let mut left = open.count();
    let mut frontier: Vec<u32> = goal.iter().collect();
    let mut next = Vec::new();
    let mut distance = 0;
    loop {
        for &state in &frontier {
            reached(state, distance);
        }
        if frontier.is_empty() || distance == steps || left == 0 {
            return goal.or(&through.without(&open));
        }
        // The edges are turned round only when they are first needed, which is often never.
        let backward = graph.backward();
        for &earlier in frontier.iter().flat_map(|&state| backward.of(state)) {
            if open.contains(earlier) {
                open.remove(earlier);
                next.push(earlier);
            }
        }
        left -= next.len();
        frontier.clear();
        std::mem::swap(&mut frontier, &mut next);
        distance += 1;
    }
}

/// The states that can stay `within` for `steps` steps, or until they are `released`. `dropped` is told of
/// each other state of `within`, and the most steps that it can stay.
pub(super) fn release(
    graph: &Graph,
    released: &Bits,
    within: &Bits,
    steps: u32,
    dropped: &mut dyn FnMut(u32, u32),
) -> Bits {
    let mut staying = within.clone();
    let bound = within.without(released);
    // Each bound state waits on one successor, and looks further along its edges only when that one is dropped.
    let mut waits_on = vec![0_u32; graph.len()];
    let mut frontier = Vec::new();
    let mut next = Vec::new();
    for state in bound.iter() {
        match graph.forward.of(state).iter().position(|&later| within.contains(later)) {
            Some(at) => waits_on[state as usize] = at as u32,
            None => frontier.push(state),
        }
    }
    // Those that are to be dropped in the next round. They still count as staying in this one.
    let mut doomed = Bits::empty(graph.len());
    for stay in 0..steps {
        if frontier.is_empty() {
            break;
        }
        for &state in &frontier {
            staying.remove(state);
            dropped(state, stay);
        }
        let backward = graph.backward();
        for &earlier in frontier.iter().flat_map(|&state| backward.of(state)) {
            if bound.contains(earlier) && staying.contains(earlier) && !doomed.contains(earlier) {
                let rest = &graph.forward.of(earlier)[waits_on[earlier as usize] as usize..];
                match rest.iter().position(|&later| staying.contains(later)) {
                    Some(skipped) => waits_on[earlier as usize] += skipped as u32,
                    None => {
                        doomed.insert(earlier);
                        next.push(earlier);
                    }
                }
            }
        }
        frontier.clear();
        std::mem::swap(&mut frontier, &mut next);
    }
    staying
}
