//! Finds a fair cycle in which the monitor stays in its `EG`, or proves that there is none.
//!
//! This is rlive (Xia, Cimatti, Griggio and Li): a depth-first search in which each step is a question of reachability,
//! from one *round* to the next. In a round every justice constraint is met. Where no round follows, IC3's invariant is a
//! set of states without a fair path, which the search then keeps out of.

use super::aig::Lit;
use super::bmc::{Bmc, Query};
use super::circuit::{Circuit, State, Step};
use super::ic3::Reach;
use super::search;
use crate::Limit;
use crate::meter::Meter;

pub(super) struct Lasso {
    pub(super) stem: Vec<Step>,
    pub(super) cycle: Vec<Step>,
}

/// Adds a latch for each justice constraint, which says that it has been met. Returns the steps that end a round.
fn count_rounds(circuit: &mut Circuit, stays: Lit) -> Lit {
    let mut justice = circuit.justice.clone();
    justice.extend(circuit.progress.iter().map(|&moves| !moves));
    justice.extend(circuit.timers.iter().map(|timer| !timer.goes_on));
    justice.retain(|&constraint| constraint != Lit::TRUE);
    let latches = Vec::from_iter(justice.iter().map(|_| circuit.add_latch()));
    let met = Vec::from_iter(justice.iter().zip(&latches).map(|(&now, &earlier)| circuit.aig.or(now, earlier)));
    let ends_round = circuit.aig.all(met.iter().copied().chain([stays]));
    for (latch, is_met) in latches.into_iter().zip(met) {
        let next = circuit.aig.all([stays, !ends_round, is_met]);
        circuit.assign(latch, next);
    }
    ends_round
}

/// All its steps meet `constraint`, and those of its cycle meet `stays`.
pub(super) fn fair_lasso(
    circuit: &Circuit,
    start: &State,
    constraint: Lit,
    stays: Lit,
    meter: &Meter<'_>,
) -> Result<Option<Lasso>, Limit> {
    let own_latches = circuit.latches.len();
    let circuit = &mut circuit.clone();
    let ends_round = count_rounds(circuit, stays);
    let mut bmc = Bmc::tidy();
    // The states of the search, and the path from each to the next.
    let mut states = vec![start.clone()];
    states[0].resize(circuit.latches.len(), false);
    let mut paths: Vec<Vec<Step>> = Vec::new();
    let mut target = ends_round;
    while let Some(state) = states.last() {
        // A round that comes back is tried first, or the search would wander through all that does not matter.
        let returns = Vec::from_iter(states[1..].iter().map(|earlier| circuit.enters(&circuit.cube_of(earlier))));
        let returns = circuit.aig.any(returns);
        let closes = circuit.aig.and(ends_round, returns);
        let longest = paths.last().map_or(0, |path| path.len() + 2);
        let reach = match bmc.shortest(circuit, Query::new(state, constraint, closes), longest, meter)? {
            Some(path) => Reach::Path(path),
            None => search::reach(circuit, &mut bmc, Query::new(state, constraint, target), meter)?,
        };
        match reach {
            Reach::Path(mut path) => {
                let next = circuit.state_after(&circuit.evaluate(&path[path.len() - 1]));
                for step in &mut path {
                    step.state.truncate(own_latches);
                }
                paths.push(path);
                if let Some(head) = states.iter().position(|earlier| *earlier == next) {
                    return Ok(Some(Lasso { stem: paths[..head].concat(), cycle: paths[head..].concat() }));
                }
                states.push(next);
            }
            Reach::Never(cubes) => {
                let enters = Vec::from_iter(cubes.iter().map(|cube| circuit.enters(cube)));
                let may_go_on = circuit.aig.any(enters);
                target = circuit.aig.and(target, may_go_on);
                states.pop();
                paths.pop();
            }
        }
    }
    Ok(None)
}
