//! The runner's way to its target as a [`System`]. The hunter is in it only as costs, and as first steps that
//! have been found unsafe.

use foreknow_runtime::{Atom, Successors, System};

use crate::labyrinth::threat::Threat;
use crate::world::{Distances, Grid, Tile};

pub(super) const UNSAFE: Atom = Atom::new(0);
pub(super) const ARRIVED: Atom = Atom::new(1);

/// The cost of standing still. If it were cheap, a runner would wait for ever for a barred way to clear.
const WAITING: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum RouteState {
    Start(Tile),
    FirstStep(Tile),
    Later(Tile),
    Arrived,
}

pub(super) struct Route {
    pub(super) map: Grid,
    /// Each with the cost of ending there.
    pub(super) targets: Vec<(Tile, u16)>,
    /// The cost of arriving if there were no hunter.
    pub(super) at_least: Distances,
    pub(super) threat: Option<Threat>,
    pub(super) unsafe_steps: Vec<Tile>,
}

impl Route {
    /// A tile costs more the sooner the hunter can have it under fire.
    fn cost(&self, tile: Tile) -> u32 {
        1 + 3 * u32::from(self.threat.as_ref().map_or(0, |threat| 4_u16.saturating_sub(threat.fire[tile])))
    }
}

impl System for Route {
    type State = RouteState;
    /// The runner's next tile, or none to end the route.
    type Action = Option<Tile>;

    fn successors(&mut self, state: &RouteState, out: &mut Successors<'_, RouteState, Option<Tile>>) {
        match *state {
            RouteState::Start(tile) => {
                for next in self.map.moves(tile) {
                    let waiting = if next == tile { WAITING } else { 0 };
                    out.add_with_cost(Some(next), RouteState::FirstStep(next), self.cost(next) + waiting);
                }
            }
            RouteState::FirstStep(tile) | RouteState::Later(tile) => {
                for next in self.map.neighbours(tile) {
                    out.add_with_cost(Some(next), RouteState::Later(next), self.cost(next));
                }
                if let Some(&(_, cost)) = self.targets.iter().find(|&&(target, _)| target == tile) {
                    out.add_with_cost(None, RouteState::Arrived, 1 + u32::from(cost));
                }
            }
            RouteState::Arrived => {}
        }
    }

    fn holds(&mut self, state: &RouteState, atom: Atom) -> bool {
        match state {
            RouteState::FirstStep(tile) => atom == UNSAFE && self.unsafe_steps.contains(tile),
            RouteState::Arrived => atom == ARRIVED,
            RouteState::Start(_) | RouteState::Later(_) => false,
        }
    }

    fn estimate(&mut self, state: &RouteState, atom: Atom) -> u32 {
        match *state {
            RouteState::Start(tile) | RouteState::FirstStep(tile) | RouteState::Later(tile) if atom == ARRIVED => {
                1 + u32::from(self.at_least.at(tile))
            }
            _ => 0,
        }
    }
}
