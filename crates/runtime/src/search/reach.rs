//! `E [hold U target]` by A*. Success caches the path; failure caches every state that was met.

use core::ops::Range;

use super::frontier::{Frontier, Route, Standing, Until};
use crate::cache::{Cache, Pause, Task, afford};
use crate::graph::NONE;
use crate::{Budget, SetupError, System};

#[derive(Clone, Copy)]
enum Stage {
    Start,
    Explore,
    /// Writing the path from its end: `route` leads to a state that is `distance` from the target.
    Record {
        route: Route,
        distance: u64,
    },
    /// Marking the states from this place on as false.
    Refute(u32),
}

pub(super) struct Reach {
    frontier: Frontier,
    stage: Stage,
    /// The visit being expanded, and its edges that are still to be followed.
    current: u32,
    edges: Range<u32>,
    /// The best route to a won state, and that state's distance from the target.
    best: Option<(Route, u64)>,
}

impl Reach {
    pub(super) fn new(states: usize) -> Result<Self, SetupError> {
        Ok(Self { frontier: Frontier::new(states)?, stage: Stage::Start, current: NONE, edges: 0..0, best: None })
    }

    pub(super) fn reset(&mut self) {
        self.frontier.clear();
        self.stage = Stage::Start;
        self.current = NONE;
        self.edges = 0..0;
        self.best = None;
    }

    pub(super) fn preferred(&self) -> Option<u32> {
        let latest = (self.current != NONE).then(|| self.frontier.route(self.current));
        self.best.map(|(route, _)| route).or(latest).map(|route| route.opening).filter(|&edge| edge != NONE)
    }

    pub(super) fn run<S: System>(
        &mut self,
        until: Until,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let term = until.task.term;
        loop {
            afford(budget)?;
            match self.stage {
                Stage::Start => {
                    if until.judge(cache, until.task.vertex)? != Standing::Open {
                        budget.spend(1);
                        return Ok(());
                    }
                    self.frontier.open(until.task.vertex, Route::ROOT, 0);
                    self.stage = Stage::Explore;
                }
                Stage::Explore => {
                    self.explore(until, cache, budget)?;
                    self.stage =
                        self.best.map_or(Stage::Refute(0), |(route, distance)| Stage::Record { route, distance });
                }
                Stage::Record { route, .. } if route.parent == NONE => return Ok(()),
                Stage::Record { route, distance } => {
                    let state = self.frontier.state(route.parent);
                    let distance = distance + u64::from(cache.graph.edge(route.edge).cost);
                    if until.task.cheapest {
                        cache.plan_until(term, state, route.edge, distance);
                    } else {
                        cache.settle(term, state, true);
                    }
                    self.stage = Stage::Record { route: self.frontier.route(route.parent), distance };
                    budget.spend(1);
                }
                Stage::Refute(place) if place == self.frontier.len() => return Ok(()),
                Stage::Refute(place) => {
                    cache.settle(term, self.frontier.state(place), false);
                    self.stage = Stage::Refute(place + 1);
                    budget.spend(1);
                }
            }
        }
    }

    /// Returns when no open state can lead to anything better than `best`.
    #[inline(never)]
    fn explore<S: System>(&mut self, until: Until, cache: &mut Cache<S>, budget: &mut Budget) -> Result<(), Pause> {
        loop {
            if !self.edges.is_empty() {
                let from = self.frontier.route(self.current);
                let Range { start: mut edge, end } = self.edges;
                loop {
                    afford(budget)?;
                    let settled = self.frontier.count_settled(cache.graph.targets(edge..end), from.cost);
                    edge += settled;
                    budget.spend(settled as usize);
                    self.edges.start = edge;
                    if edge == end {
                        break;
                    }
                    afford(budget)?;
                    self.follow(until, from, edge, cache)?;
                    budget.spend(1);
                    edge += 1;
                    self.edges.start = edge;
                    if !until.task.cheapest && self.best.is_some() {
                        return Ok(());
                    }
                }
            }
            afford(budget)?;
            let Some((place, _)) = self.frontier.peek().filter(|&(_, least)| least < self.bound()) else {
                return Ok(());
            };
            self.edges = self.frontier.expand(place, cache, budget)?;
            self.frontier.close(place);
            self.current = place;
            budget.spend(1);
        }
    }

    #[inline(always)]
    fn follow<S: System>(&mut self, until: Until, from: Route, edge: u32, cache: &mut Cache<S>) -> Result<(), Task> {
        let step = cache.graph.edge(edge);
        let opening = if from.opening == NONE { edge } else { from.opening };
        let route = Route { cost: from.cost + u64::from(step.cost), parent: self.current, edge, opening };
        if let Some(place) = self.frontier.find(step.target) {
            self.frontier.relax(place, route);
            return Ok(());
        }
        match until.judge(cache, step.target)? {
            Standing::Open => _ = self.frontier.open(step.target, route, cache.estimate(until.target, step.target)),
            Standing::Won(distance) if route.cost + distance < self.bound() => self.best = Some((route, distance)),
            Standing::Won(_) | Standing::Lost => {}
        }
        Ok(())
    }

    #[inline]
    fn bound(&self) -> u64 {
        self.best.map_or(u64::MAX, |(route, distance)| route.cost + distance)
    }
}
