//! `<<npc>> [hold U target]`: A* forwards, with wins and losses propagated backwards.
//!
//! It is the dependency graph of Liu and Smolka with the certain zeros of Dalsgaard and others, so a loss is known
//! without exhausting the system. A state's value is the cost that the NPC can guarantee within the explored graph.
//! Values fall strictly along the chosen options, so a policy cannot circle.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

use super::backward::Backward;
use super::frontier::{Frontier, Route};
use super::until::{Standing, Until};
use crate::budget::{afford, reserved};
use crate::cache::{Bound, Cache, Pause, Task};
use crate::graph::NONE;
use crate::{Budget, Capacity, SetupError, System};

const UNWON: u64 = u64::MAX;

/// Propagation is not put off by this many edges or fewer, so that a small search expands nothing more than it needs.
const PROMPT_PROPAGATION: u64 = 16;

/// What is known of a visit.
struct Valuation {
    value: u64,
    choice: u32,
    /// The first link to an option that has this state as an outcome.
    waiting: u32,
    /// How many of its options are not lost, or `NONE` before it is expanded.
    options: u32,
    /// Whether the waiting options have counted its win.
    announced: bool,
    queued: bool,
    /// Whether the target holds here, with a sequel that going on might beat.
    can_stop: bool,
}

/// One action in one state: an edge of the dependency graph, from that state to all the outcomes.
struct HyperEdge {
    owner: u32,
    outcomes: Range<u32>,
    /// Outcomes not yet won, or `NONE` once one is lost.
    unwon: u32,
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    Backward(Backward),
    Pick,
    /// Evaluating the operands in the successors of `current`, from this edge on.
    Judge {
        edge: u32,
        start: u32,
        end: u32,
    },
    /// Passing on the change to `place`, from this link on.
    Propagate {
        place: u32,
        link: u32,
        is_new_win: bool,
    },
    /// Writing the policy from the root down; `changed` holds the states to go.
    Plan,
    /// Writing verdicts from this place on. If nothing is open, every value is final.
    Sweep {
        place: u32,
        exhausted: bool,
    },
}

pub(super) struct Force {
    frontier: Frontier,
    valuations: Vec<Valuation>,
    hyperedges: Vec<HyperEdge>,
    /// A hyperedge, and the next link of the same list.
    links: Vec<(u32, u32)>,
    changed: VecDeque<u32>,
    /// Links propagated since propagation last finished.
    propagated: u64,
    /// Edges to explore before propagation starts again.
    deferral: u64,
    current: u32,
    stage: Stage,
}

impl Force {
    pub(super) fn new(capacity: Capacity) -> Result<Self, SetupError> {
        Ok(Self {
            frontier: Frontier::new(capacity.states)?,
            valuations: reserved(capacity.states)?,
            hyperedges: reserved(capacity.transitions)?,
            links: reserved(capacity.transitions)?,
            changed: reserved(capacity.states)?.into(),
            propagated: 0,
            deferral: 0,
            current: NONE,
            stage: Stage::Start,
        })
    }

    pub(super) fn reset(&mut self) {
        self.frontier.clear();
        self.valuations.clear();
        self.hyperedges.clear();
        self.links.clear();
        self.changed.clear();
        self.propagated = 0;
        self.deferral = 0;
        self.current = NONE;
        self.stage = Stage::Start;
    }

    pub(super) fn is_recording(&self) -> bool {
        match self.stage {
            Stage::Backward(backward) => backward.is_recording(),
            stage => matches!(stage, Stage::Plan | Stage::Sweep { .. }),
        }
    }

    pub(super) fn is_backward(&self) -> bool {
        matches!(self.stage, Stage::Backward(_))
    }

    pub(super) fn preferred(&self) -> Option<u32> {
        let winning = self.valuations.first().map(|root| root.choice);
        let latest = (self.current != NONE).then(|| self.frontier.route(self.current).opening);
        winning.into_iter().chain(latest).find(|&edge| edge != NONE)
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
                    cache.tables.touch(table, until.task.vertex);
                    if !until.is_open(cache)? {
                        budget.spend(1);
                        return Ok(());
                    }
                    self.stage = Backward::if_worthwhile(until, cache).map_or(Stage::Pick, Stage::Backward);
                    if matches!(self.stage, Stage::Pick) {
                        self.open(until.task.vertex, Route::ROOT, until.least_cost());
                    }
                    continue;
                }
                Stage::Backward(ref mut backward) => {
                    backward.run(until, &mut self.frontier, cache, budget)?;
                    self.stage = Stage::Start;
                }
                Stage::Pick => self.stage = self.pick(until, cache, budget)?,
                Stage::Judge { edge, start, end } if edge == end => {
                    self.add_hyperedges(until, start..end, cache);
                    budget.spend((end - start) as usize);
                    self.stage = Stage::Pick;
                }
                Stage::Judge { edge, start, end } => {
                    let target = cache.graph.edge(edge).target;
                    if self.frontier.find(target).is_none() {
                        cache.tables.touch(table, target);
                        until.judge(cache, target)?;
                    }
                    self.stage = Stage::Judge { edge: edge + 1, start, end };
                }
                Stage::Propagate { link: NONE, .. } => self.stage = Stage::Pick,
                Stage::Propagate { place, link, is_new_win } => {
                    let (hyperedge, link) = self.links[link as usize];
                    self.propagated += 1;
                    self.propagate(until, place, hyperedge as usize, is_new_win, cache, budget);
                    self.stage = Stage::Propagate { place, link, is_new_win };
                }
                Stage::Plan => match self.changed.pop_front() {
                    Some(place) => self.record_choice(until, place, cache, budget),
                    None => self.stage = Stage::Sweep { place: 0, exhausted: false },
                },
                Stage::Sweep { place, .. } if place == self.frontier.len() => return Ok(()),
                Stage::Sweep { place, exhausted } => {
                    let state = self.frontier.state(place);
                    let valuation = &self.valuations[place as usize];
                    if valuation.value != UNWON && exhausted && until.task.cheapest {
                        cache.plan_at_cost(table, state, valuation.choice, valuation.value);
                    } else if valuation.value != UNWON || exhausted {
                        cache.tables.settle(table, state, valuation.value != UNWON);
                    }
                    self.stage = Stage::Sweep { place: place + 1, exhausted };
                }
            }
            budget.spend(1);
        }
    }

    /// Propagation goes first, and the search stops only when it has finished. But one new state can lower the values
    /// of many, again and again, so after much propagation a matching amount of exploring is done without any.
    fn pick<S: System>(&mut self, until: &Until, cache: &mut Cache<S>, budget: &mut Budget) -> Result<Stage, Pause> {
        if let Some((place, _)) = self.frontier.peek().filter(|_| self.deferral > 0) {
            return self.expand(until, place, cache, budget);
        }
        if let Some(place) = self.changed.pop_front() {
            let valuation = &mut self.valuations[place as usize];
            valuation.queued = false;
            let is_new_win = !core::mem::replace(&mut valuation.announced, true);
            return Ok(Stage::Propagate { place, link: valuation.waiting, is_new_win });
        }
        let Some((place, least)) = self.frontier.peek() else { return Ok(Stage::Sweep { place: 0, exhausted: true }) };
        let root = &self.valuations[0];
        if root.options == 0 || (root.value != UNWON && !until.task.cheapest) {
            return Ok(Stage::Sweep { place: 0, exhausted: false });
        }
        if root.value <= least {
            self.enqueue(0);
            return Ok(Stage::Plan);
        }
        self.deferral = (core::mem::take(&mut self.propagated) / 2).saturating_sub(PROMPT_PROPAGATION);
        self.expand(until, place, cache, budget)
    }

    fn expand<S: System>(
        &mut self,
        until: &Until,
        place: u32,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<Stage, Pause> {
        let goes_on = !until.compares_targets() || self.try_stopping(until, place, cache)?;
        let Range { start, end } = if goes_on { self.frontier.expand(place, cache, budget)? } else { 0..0 };
        self.deferral = self.deferral.saturating_sub(u64::from(end - start));
        self.frontier.close(place);
        self.current = place;
        Ok(Stage::Judge { edge: start, start, end })
    }

    /// Offers the sequel to the state at `place`, and returns whether going on could still be better.
    fn try_stopping<S: System>(&mut self, until: &Until, place: u32, cache: &mut Cache<S>) -> Result<bool, Task> {
        let ways = until.ways(cache, self.frontier.state(place))?;
        let valuation = &mut self.valuations[place as usize];
        if let Some(cost) = ways.stop.filter(|_| !valuation.can_stop) {
            valuation.can_stop = true;
            valuation.value = cost.min(UNWON - 1);
            self.enqueue(place);
        }
        Ok(ways.can_go_on)
    }

    fn open(&mut self, state: u32, route: Route, estimate: u32) -> u32 {
        let valuation = Valuation {
            value: UNWON,
            choice: NONE,
            waiting: NONE,
            options: NONE,
            announced: false,
            queued: false,
            can_stop: false,
        };
        self.valuations.push(valuation);
        self.frontier.open(state, route, estimate)
    }

    /// Opens the outcomes of each option of `current` that is not already lost, and makes the option wait for them.
    fn add_hyperedges<S: System>(&mut self, until: &Until, mut edges: Range<u32>, cache: &mut Cache<S>) {
        let owner = self.current;
        let from = self.frontier.route(owner);
        // A state comes here again when a cheaper route to it is found. Its hyperedges still stand then.
        let is_first_time = self.valuations[owner as usize].options == NONE;
        let mut options = u32::from(self.valuations[owner as usize].can_stop);
        while !edges.is_empty() {
            let outcomes = cache.graph.outcomes(edges.start, edges.end, true);
            edges.start = outcomes.end;
            if outcomes.clone().any(|edge| until.known(cache, cache.graph.edge(edge).target) == Standing::Lost) {
                continue;
            }
            let opening = if from.opening == NONE { outcomes.start } else { from.opening };
            let mut unwon = 0;
            for edge in outcomes.clone() {
                let step = cache.graph.edge(edge);
                let route = Route { cost: from.cost + u64::from(step.cost), parent: owner, opening };
                let found = self.frontier.find(step.target);
                if let Some(place) = found {
                    // Another search may have won it by now, while earlier options still wait for it here.
                    self.frontier.relax(place, route);
                }
                if until.known(cache, step.target) != Standing::Open {
                    continue;
                }
                let place = found.unwrap_or_else(|| {
                    let estimate = until.estimate(cache, step.target);
                    cache.tables.learn(until.table, step.target, Bound::new(estimate.into(), false));
                    self.open(step.target, route, estimate)
                });
                if is_first_time {
                    let valuation = &mut self.valuations[place as usize];
                    unwon += u32::from(!valuation.announced);
                    self.links.push((self.hyperedges.len() as u32, valuation.waiting));
                    valuation.waiting = self.links.len() as u32 - 1;
                }
            }
            if is_first_time {
                options += 1;
                self.hyperedges.push(HyperEdge { owner, outcomes, unwon });
                if unwon == 0 {
                    self.offer_to_owner(until, self.hyperedges.len() - 1, cache);
                }
            }
        }
        if is_first_time {
            cache.tables.learn(until.table, self.frontier.state(owner), Bound::new(0, true));
            self.set_options(until, owner, options, cache);
        }
    }

    /// Tells a hyperedge that its outcome at `place` is lost, won or cheaper than it was.
    fn propagate<S: System>(
        &mut self,
        until: &Until,
        place: u32,
        hyperedge: usize,
        is_new_win: bool,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) {
        let HyperEdge { owner, unwon, outcomes } = &mut self.hyperedges[hyperedge];
        if *unwon == NONE {
            return;
        }
        if self.valuations[place as usize].options == 0 {
            *unwon = NONE;
            let owner = *owner;
            return self.set_options(until, owner, self.valuations[owner as usize].options - 1, cache);
        }
        *unwon -= u32::from(is_new_win);
        if *unwon == 0 {
            budget.spend(outcomes.len());
            self.offer_to_owner(until, hyperedge, cache);
        }
    }

    fn set_options<S: System>(&mut self, until: &Until, place: u32, options: u32, cache: &mut Cache<S>) {
        self.valuations[place as usize].options = options;
        if options == 0 {
            cache.tables.settle(until.table, self.frontier.state(place), false);
            self.enqueue(place);
        }
    }

    /// Offers a hyperedge whose outcomes are all won to its owner.
    fn offer_to_owner<S: System>(&mut self, until: &Until, hyperedge: usize, cache: &Cache<S>) {
        let HyperEdge { owner, ref outcomes, .. } = self.hyperedges[hyperedge];
        let values = outcomes.clone().map(|edge| {
            let step = cache.graph.edge(edge);
            let rest = match until.known(cache, step.target) {
                Standing::Won(distance) => distance,
                _ => self.frontier.find(step.target).map_or(UNWON, |place| self.valuations[place as usize].value),
            };
            rest.saturating_add(step.cost.into())
        });
        let value = values.fold(0, u64::max);
        let valuation = &mut self.valuations[owner as usize];
        if value < valuation.value && (until.task.cheapest || valuation.value == UNWON) {
            valuation.value = value;
            valuation.choice = outcomes.start;
            self.enqueue(owner);
        }
    }

    /// Caches the choice at `place`, and queues its outcomes. `queued` stays set, so each is written once.
    fn record_choice<S: System>(&mut self, until: &Until, place: u32, cache: &mut Cache<S>, budget: &mut Budget) {
        let state = self.frontier.state(place);
        let Valuation { choice, value, .. } = self.valuations[place as usize];
        // Another search may have planned it, and then this one need not have found its best choice.
        if matches!(until.known(cache, state), Standing::Won(distance) if distance <= value) {
            return;
        }
        cache.plan_at_cost(until.table, state, choice, value);
        if choice == NONE {
            return;
        }
        for edge in cache.graph.option(state, choice, true) {
            if let Some(place) = self.frontier.find(cache.graph.edge(edge).target) {
                self.enqueue(place);
            }
            budget.spend(1);
        }
    }

    fn enqueue(&mut self, place: u32) {
        if !core::mem::replace(&mut self.valuations[place as usize].queued, true) {
            self.changed.push_back(place);
        }
    }
}
