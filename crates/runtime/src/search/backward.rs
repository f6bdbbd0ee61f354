//! One search from the targets back, for all who share an until.
//!
//! It is Dijkstra's algorithm, as Knuth extended it to options with several outcomes, over the states that forward
//! searches have expanded. So it asks nothing of the system. Where those searches stopped it starts from their
//! estimates, as the learning step of LSS-LRTA* does (Koenig and Sun). A state whose best way leads to a target gets
//! its plan, and any other the best bound that can be told.

use core::ops::Range;

use super::frontier::Frontier;
use super::until::Until;
use crate::budget::afford;
use crate::cache::{Bound, Cache, Mark};
use crate::graph::NONE;
use crate::{Budget, Reason, System};

/// Forward searches that have repeated less than this are not worth replacing.
const FEWEST_REPEATS: u32 = 32;

/// Twice a cost, plus 1 if that is only a bound. So of two ways at one cost, the one to a target goes first.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key(u64);

impl Key {
    const UNREACHED: Self = Self(u64::MAX);

    fn new(cost: u64, is_bound: bool) -> Self {
        Self(cost.min(u64::MAX / 2 - 1) * 2 + u64::from(is_bound))
    }

    fn cost(self) -> u64 {
        self.0 / 2
    }

    fn is_bound(self) -> bool {
        self.0 % 2 == 1
    }
}

/// The stages of the search. Its visits are kept in the forward search's frontier.
#[derive(Clone, Copy)]
pub(super) enum Backward {
    /// Listing the expanded states that have no plan, from this state on.
    Collect(u32),
    /// Rating the options that lead out of the listed states, from this place on.
    Seed(u32),
    /// Rating the options that lead to the state which was closed last, from this edge on.
    Spread(u32),
    /// Writing the results from this place on, and counting the states that get only a bound.
    Record { place: u32, unplanned: u32 },
}

impl Backward {
    /// Starts a search if forward searches have by now repeated about as much work as it takes.
    pub(super) fn if_worthwhile<S: System>(until: &Until, cache: &mut Cache<S>) -> Option<Self> {
        let table = &mut cache.tables[until.table];
        if !until.task.cheapest || until.has_sequel || table.repeats < table.unplanned.max(FEWEST_REPEATS) {
            return None;
        }
        table.repeats = 0;
        Some(Self::Collect(0))
    }

    pub(super) fn is_recording(self) -> bool {
        matches!(self, Self::Record { .. })
    }

    /// Leaves `frontier` empty when it is done.
    #[inline(never)]
    pub(super) fn run<S: System>(
        &mut self,
        until: &Until,
        frontier: &mut Frontier,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Reason> {
        if matches!(self, Self::Collect(_)) {
            cache.repair_up_to(until.table, u64::MAX, budget)?;
            cache.graph.index_predecessors(budget)?;
        }
        loop {
            afford(budget)?;
            *self = match *self {
                Self::Collect(from) => match cache.tables.next_in_footprint(until.table, from) {
                    Some(state) => {
                        if lacks_plan(until, state, cache) {
                            frontier.add_unreached(state);
                        }
                        Self::Collect(state + 1)
                    }
                    None => {
                        // Another search may have expanded states in the meantime.
                        cache.graph.index_predecessors(budget)?;
                        Self::Seed(0)
                    }
                },
                Self::Seed(place) if place == frontier.len() => Self::Spread(NONE),
                Self::Seed(place) => {
                    let edges = cache.graph.span(frontier.state(place)).unwrap_or_default();
                    budget.spend(edges.len().saturating_sub(1));
                    for option in cache.graph.options(edges, until.forced) {
                        rate(until, place, option, frontier, cache);
                    }
                    Self::Seed(place + 1)
                }
                Self::Spread(NONE) => match frontier.peek() {
                    Some((place, _)) => {
                        frontier.close(place);
                        Self::Spread(cache.graph.first_arrival(frontier.state(place)))
                    }
                    None => Self::Record { place: 0, unplanned: 0 },
                },
                Self::Spread(edge) => {
                    let arrival = cache.graph.arrival(edge);
                    let waiting = frontier.find(arrival.source).filter(|&place| frontier.final_cost(place).is_none());
                    if let Some(place) = waiting.filter(|_| cache.graph.leaves(edge, arrival.source)) {
                        let option = cache.graph.option_around(arrival.source, edge, until.forced);
                        budget.spend(option.len() - 1);
                        rate(until, place, option, frontier, cache);
                    }
                    Self::Spread(arrival.next)
                }
                Self::Record { place, unplanned } if place == frontier.len() => {
                    cache.tables[until.table].repeats = 0;
                    cache.tables[until.table].unplanned = unplanned;
                    frontier.clear();
                    return Ok(());
                }
                Self::Record { place, unplanned } => {
                    let is_unplanned = record(until, place, frontier, cache);
                    Self::Record { place: place + 1, unplanned: unplanned + u32::from(is_unplanned) }
                }
            };
            budget.spend(1);
        }
    }
}

fn lacks_plan<S: System>(until: &Until, state: u32, cache: &Cache<S>) -> bool {
    cache.tables.bound(until.table, state).is_some_and(|bound| bound.is_expanded)
        && matches!(cache.tables.mark(until.table, state), Mark::Unknown | Mark::True)
}

/// Offers an option to the state at `place`, by its worst outcome, if all its outcomes have their keys.
fn rate<S: System>(until: &Until, place: u32, option: Range<u32>, frontier: &mut Frontier, cache: &Cache<S>) {
    let mut worst = 0;
    let mut is_bound = false;
    for edge in option.clone() {
        let step = cache.graph.edge(edge);
        let key = key(until, step.target, frontier, cache);
        if key == Key::UNREACHED {
            return;
        }
        worst = worst.max(key.cost() + u64::from(step.cost));
        is_bound |= key.is_bound();
    }
    frontier.offer(place, Key::new(worst, is_bound).0, option.start);
}

fn key<S: System>(until: &Until, state: u32, frontier: &Frontier, cache: &Cache<S>) -> Key {
    if let Some(place) = frontier.find(state) {
        return frontier.final_cost(place).map_or(Key::UNREACHED, Key);
    }
    match cache.tables.mark(until.table, state) {
        Mark::False => Key::UNREACHED,
        Mark::Planned => Key::new(cache.tables.distance(until.table, state), false),
        Mark::True | Mark::Unknown => {
            Key::new(cache.tables.bound(until.table, state).map_or(0, |bound| bound.cost).max(1).into(), true)
        }
    }
}

/// Writes what was found for the state at `place`, and returns whether that is only a bound.
fn record<S: System>(until: &Until, place: u32, frontier: &Frontier, cache: &mut Cache<S>) -> bool {
    let state = frontier.state(place);
    let Some(key) = frontier.final_cost(place).map(Key) else {
        cache.tables.refute(until.table, &[state]);
        return false;
    };
    if key.is_bound() {
        cache.tables.learn(until.table, state, Bound::new(key.cost(), true));
    } else {
        cache.plan_at_cost(until.table, state, frontier.route(place).opening, key.cost());
    }
    key.is_bound()
}
