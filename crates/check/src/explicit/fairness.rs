//! Marks the edges that meet each justice constraint, so that a fair path starts in every state.
//!
//! A checker that looks only at fair paths would not see a state from which there is none, and so a contract that says
//! "it finishes" could hide a finite run. Here a constraint is waived wherever it can no longer be met. That makes the
//! constraints machine closed (Abadi and Lamport): they rule out endless runs, and no finite one.
//!
//! An action that its parent leaves running without calling it has no chance to finish. Where that happens, its
//! constraint is one of compassion: if it is called again and again, it finishes.

use super::{Justice, StateTable, TransitionSystem};
use crate::bits::Bits;
use crate::ctl::{reaching, staying};
use crate::graph::{Compassion, Graph};

/// The first `expanded` states have all their edges.
///
/// Returns each constraint whose action can run for ever with no way to finish, and the first state where it does.
pub(super) fn mark_edges(
    system: &impl TransitionSystem,
    states: &StateTable,
    graph: &mut Graph,
    expanded: usize,
) -> Vec<(usize, u32)> {
    let fidelity = system.fidelity();
    let width = graph.justice.div_ceil(8);
    let mut marks = vec![0_u8; graph.len() * width];
    let mut stuck_at = Vec::new();
    for (constraint, &justice) in system.justice().iter().enumerate() {
        let mut just: Bits = graph.states().map(|state| system.is_just(states.state(state), constraint)).collect();
        let waiting: Bits = graph.states().map(|state| system.is_waiting(states.state(state), constraint)).collect();
        // Where runs are missing, so may be the one in which the action finishes. Nothing is waived then, which only
        // leaves fewer runs, and such a graph is asked only whether some run exists.
        if justice == Justice::MayGetStuck && !fidelity.drops_runs {
            let could_finish = graph.states().map(|state| system.could_finish(states.state(state), constraint));
            let stuck = stuck_states(graph, &just, &could_finish.collect(), expanded);
            if let Some(first) = staying(graph, &stuck).without(&waiting).iter().next() {
                stuck_at.push((constraint, first));
            }
            // An abstraction may show a way to finish that the game lacks. Without the constraint it loses no run.
            just = if fidelity.adds_runs { Bits::full(graph.len()) } else { just.or(&stuck) };
        }
        let not_asked = just.or(&waiting);
        for state in not_asked.iter() {
            marks[state as usize * width + constraint / 8] |= 1 << (constraint % 8);
        }
        if not_asked != just {
            graph.compassion.push(Compassion { asked: Bits::full(graph.len()).without(&not_asked), granted: just });
        }
    }
    if width > 0 {
        let marks_of = |&state: &u32| &marks[state as usize * width..][..width];
        graph.marks = graph.forward.targets.iter().flat_map(marks_of).copied().collect();
    }
    stuck_at
}

/// The states in which an action goes on running, and it is not up to the game to let it finish.
fn stuck_states(graph: &Graph, just: &Bits, could_finish: &Bits, expanded: usize) -> Bits {
    let all = Bits::full(graph.len());
    let lingering = all.without(just);
    // Anything might follow these.
    let frontier: Bits = graph.states().map(|state| state as usize >= expanded).collect();
    // A halt is not the action's doing, so it does not count as a way to finish.
    let never_able = lingering.without(&reaching(graph, &lingering, &could_finish.or(&frontier)));
    // The facts that it would finish on may be ruled out for ever by what another leaf ensures.
    let never_stops = all.without(&reaching(graph, &all, &just.or(&never_able).or(&frontier)));
    never_able.or(&never_stops)
}
