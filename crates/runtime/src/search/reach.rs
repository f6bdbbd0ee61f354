//! `E [hold U target]` by A*. Success caches the path; failure caches every state that was met.
//!
//! A search for the cheapest plan also leaves a bound in each state that it met, as Adaptive A* does (Koenig and
//! Likhachev). The bounds guide later searches, and tell what a change to the world affects.

use core::ops::Range;

use super::backward::Backward;
use super::frontier::{Frontier, Route};
use super::until::{Standing, Until};
use crate::budget::afford;
use crate::cache::{Bound, Cache, Pause, Task};
use crate::graph::NONE;
use crate::{Budget, SetupError, System};

#[derive(Clone, Copy)]
enum Stage {
    Start,
    Backward(Backward),
    Explore,
    /// Making the repairs that the result could be overturned by.
    Conclude,
    /// Writing the bounds from this place on.
    Learn(u32, Ending),
    /// Writing the path from its end.
    Record(Ending),
    /// Marking the states from this place on as false.
    Refute(u32),
}

/// The last step of a path through the visits.
#[derive(Clone, Copy)]
struct Ending {
    place: u32,
    /// The edge from there to a won state, or `NONE` if the path stops there for its sequel.
    edge: u32,
    /// The cost of what follows the path.
    rest: u64,
}

pub(super) struct Reach {
    frontier: Frontier,
    stage: Stage,
    /// The visit being expanded, and its edges that are still to be followed.
    current: u32,
    edges: Range<u32>,
    best: Option<Ending>,
    /// The cost of the plan through `best`.
    best_cost: u64,
}

impl Reach {
    pub(super) fn new(states: usize) -> Result<Self, SetupError> {
        let frontier = Frontier::new(states)?;
        Ok(Self { frontier, stage: Stage::Start, current: NONE, edges: 0..0, best: None, best_cost: u64::MAX })
    }

    pub(super) fn reset(&mut self) {
        self.frontier.clear();
        self.stage = Stage::Start;
        self.current = NONE;
        self.edges = 0..0;
        self.best = None;
        self.best_cost = u64::MAX;
    }

    pub(super) fn is_recording(&self) -> bool {
        match self.stage {
            Stage::Backward(backward) => backward.is_recording(),
            Stage::Learn(..) | Stage::Record(_) | Stage::Refute(_) => true,
            Stage::Start | Stage::Explore | Stage::Conclude => false,
        }
    }

    pub(super) fn is_backward(&self) -> bool {
        matches!(self.stage, Stage::Backward(_))
    }

    /// Its visits join the table's footprint only at the end.
    pub(super) fn has_met(&self, state: u32) -> bool {
        self.frontier.find(state).is_some()
    }

    pub(super) fn preferred(&self) -> Option<u32> {
        let opening = match self.best {
            Some(Ending { place: 0, edge, .. }) => edge,
            Some(Ending { place, .. }) => self.frontier.route(place).opening,
            None if self.current != NONE => self.frontier.route(self.current).opening,
            None => NONE,
        };
        (opening != NONE).then_some(opening)
    }

    pub(super) fn run<S: System>(
        &mut self,
        until: &Until,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let table = until.table;
        loop {
            afford(budget)?;
            match self.stage {
                Stage::Start => {
                    if until.task.cheapest {
                        cache.repair_at(table, until.task.vertex, budget)?;
                    } else {
                        cache.repair_up_to(table, u64::MAX, budget)?;
                    }
                    afford(budget)?;
                    if !until.is_open(cache)? {
                        budget.spend(1);
                        return Ok(());
                    }
                    self.stage = Backward::if_worthwhile(until, cache).map_or(Stage::Explore, Stage::Backward);
                    if matches!(self.stage, Stage::Explore) {
                        self.frontier.open(until.task.vertex, Route::ROOT, until.least_cost());
                    }
                }
                Stage::Backward(ref mut backward) => {
                    backward.run(until, &mut self.frontier, cache, budget)?;
                    self.stage = Stage::Start;
                }
                Stage::Explore => {
                    self.explore(until, cache, budget)?;
                    self.stage = Stage::Conclude;
                }
                Stage::Conclude => {
                    cache.repair_up_to(table, self.best_cost, budget)?;
                    match self.best {
                        None => self.stage = Stage::Refute(0),
                        Some(ending) if !ending.stands(until, cache) => self.reset(),
                        Some(ending) if until.task.cheapest => self.stage = Stage::Learn(0, ending),
                        Some(ending) => self.stage = Stage::Record(ending),
                    }
                }
                Stage::Learn(place, ending) if place == self.frontier.len() => self.stage = Stage::Record(ending),
                Stage::Learn(from, ending) => {
                    let places = self.affordable(from, budget);
                    self.stage = Stage::Learn(places.end, ending);
                    let bound = |position| self.bound(from + position as u32, until);
                    cache.tables.learn_all(table, self.frontier.states(places), bound);
                }
                Stage::Record(ending) => {
                    budget.spend(1);
                    let Some(earlier) = self.record(until, ending, cache) else { return Ok(()) };
                    self.stage = Stage::Record(earlier);
                }
                Stage::Refute(place) if place == self.frontier.len() => return Ok(()),
                Stage::Refute(from) => {
                    let places = self.affordable(from, budget);
                    self.stage = Stage::Refute(places.end);
                    cache.tables.refute(table, self.frontier.states(places));
                }
            }
        }
    }

    /// Pays for as many places as it can, from `from` on.
    fn affordable(&self, from: u32, budget: &mut Budget) -> Range<u32> {
        let count = budget.left().min((self.frontier.len() - from).into()) as u32;
        budget.spend(count as usize);
        from..from + count
    }

    /// No plan from an expanded state is cheaper than what the best plan leaves after the way to that state.
    #[inline]
    fn bound(&self, place: u32, until: &Until) -> Bound {
        let estimate = u64::from(self.frontier.estimate(place).max(until.least_cost()));
        match self.frontier.final_cost(place) {
            Some(cost) => Bound::new(self.best_cost.saturating_sub(cost).max(estimate), true),
            None => Bound::new(estimate, false),
        }
    }

    /// Writes one step of the path, and returns the one before it.
    fn record<S: System>(&self, until: &Until, ending: Ending, cache: &mut Cache<S>) -> Option<Ending> {
        let Ending { place, edge, mut rest } = ending;
        let state = self.frontier.state(place);
        if until.task.cheapest {
            let step = if edge == NONE { 0 } else { cache.graph.edge(edge).cost };
            rest = cache.plan_at_cost(until.table, state, edge, rest.saturating_add(step.into()));
        } else {
            cache.prove(until.table, state, edge);
        }
        let parent = self.frontier.route(place).parent;
        if parent == NONE {
            return None;
        }
        Some(Ending { place: parent, edge: cache.graph.cheapest_edge(self.frontier.state(parent), state), rest })
    }

    /// Returns when no open state can lead to anything better than `best`.
    #[inline(never)]
    fn explore<S: System>(&mut self, until: &Until, cache: &mut Cache<S>, budget: &mut Budget) -> Result<(), Pause> {
        loop {
            if !self.edges.is_empty() {
                afford(budget)?;
                self.follow_edges(until, cache, budget)?;
                if !until.task.cheapest && self.best.is_some() {
                    return Ok(());
                }
            }
            afford(budget)?;
            let Some((place, _)) = self.frontier.peek().filter(|&(_, least)| least < self.best_cost) else {
                return Ok(());
            };
            if !until.compares_targets() || self.try_stopping(until, place, cache)? {
                self.edges = self.frontier.expand(place, cache, budget)?;
            }
            self.frontier.close(place);
            self.current = place;
            budget.spend(1);
        }
    }

    /// Tries the sequel from the state at `place`, and returns whether going on could still be better.
    fn try_stopping<S: System>(&mut self, until: &Until, place: u32, cache: &mut Cache<S>) -> Result<bool, Task> {
        let ways = until.ways(cache, self.frontier.state(place))?;
        if let Some(rest) = ways.stop {
            self.consider(Ending { place, edge: NONE, rest }, self.frontier.route(place).cost);
        }
        Ok(ways.can_go_on)
    }

    /// Follows the edges of the current visit. If an operand needs a search, it goes on from that edge afterwards.
    #[inline(always)]
    fn follow_edges<S: System>(
        &mut self,
        until: &Until,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Task> {
        let from = self.frontier.route(self.current);
        let Range { start, end } = self.edges;
        let mut edge = start;
        let mut result = Ok(());
        while edge < end {
            let target = cache.graph.target(edge);
            let route = |cache: &Cache<S>| Route {
                cost: from.cost + u64::from(cache.graph.cost(edge)),
                parent: self.current,
                opening: if from.opening == NONE { edge } else { from.opening },
            };
            match self.frontier.find(target) {
                Some(_) if !self.frontier.can_improve_after(from.cost) => {}
                Some(place) => self.frontier.relax(place, route(cache)),
                None => match until.judge(cache, target) {
                    Ok(Standing::Open) => _ = self.frontier.open(target, route(cache), until.estimate(cache, target)),
                    Ok(Standing::Won(rest)) => {
                        self.consider(Ending { place: self.current, edge, rest }, route(cache).cost);
                        if !until.task.cheapest {
                            edge += 1;
                            break;
                        }
                    }
                    Ok(Standing::Lost) => {}
                    Err(task) => {
                        result = Err(task);
                        break;
                    }
                },
            }
            edge += 1;
        }
        budget.spend((edge - start) as usize);
        self.edges.start = edge;
        result
    }

    /// Keeps `ending` if it is the best so far. `cost` is that of the path itself.
    fn consider(&mut self, ending: Ending, cost: u64) {
        let cost = cost.saturating_add(ending.rest).min(u64::MAX - 1);
        if cost < self.best_cost {
            self.best = Some(ending);
            self.best_cost = cost;
        }
    }
}

impl Ending {
    /// Whether it still leads to a won state. Repairs can withdraw one if estimates are too high, or if they overflow.
    fn stands<S: System>(self, until: &Until, cache: &Cache<S>) -> bool {
        if self.edge == NONE {
            return true;
        }
        let standing = until.known(cache, cache.graph.edge(self.edge).target);
        matches!(standing, Standing::Won(rest) if rest <= self.rest || !until.task.cheapest)
    }
}
