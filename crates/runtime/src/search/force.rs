//! `<<npc>> [hold U target]`: A* forwards, with wins and losses propagated backwards.
//!
//! It is the dependency graph of Liu and Smolka with the certain zeros of Dalsgaard and others, so a loss is known
//! without exhausting the system. A state's value is the cost that the NPC can guarantee within the explored graph.
//! Values fall strictly along the chosen options, so a policy cannot circle.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

use super::frontier::{Frontier, Route, Standing, Until};
use crate::budget::reserved;
use crate::cache::{Cache, Pause, afford};
use crate::graph::NONE;
use crate::{Budget, Capacity, SetupError, System};

const UNWON: u64 = u64::MAX;

/// A lull of up to this many edges is not taken, so that a small search expands nothing more than it needs.
const PROMPT_PROPAGATION: u64 = 16;

/// What is known of a visit.
struct Claim {
    value: u64,
    choice: u32,
    /// The first link to an option that has this state as an outcome.
    waiting: u32,
    /// How many of its options are not lost, or `NONE` before it is expanded.
    options: u32,
    /// Whether the waiting options have counted its win.
    announced: bool,
    queued: bool,
}

/// One action in one state.
struct Bet {
    owner: u32,
    outcomes: Range<u32>,
    /// Outcomes not yet won, or `NONE` once one is lost.
    unwon: u32,
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    Pick,
    /// Evaluating the operands in the successors of `current`, from this edge on.
    Judge {
        edge: u32,
        start: u32,
        end: u32,
    },
    /// Passing on the change to `place`, from this link on.
    Tell {
        place: u32,
        link: u32,
        is_news: bool,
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
    claims: Vec<Claim>,
    bets: Vec<Bet>,
    /// A bet, and the next link of the same list.
    links: Vec<(u32, u32)>,
    changed: VecDeque<u32>,
    /// Links told since propagation last finished.
    told: u64,
    /// Edges to explore before propagation starts again.
    lull: u64,
    current: u32,
    stage: Stage,
}

impl Force {
    pub(super) fn new(capacity: Capacity) -> Result<Self, SetupError> {
        Ok(Self {
            frontier: Frontier::new(capacity.states)?,
            claims: reserved(capacity.states)?,
            bets: reserved(capacity.transitions)?,
            links: reserved(capacity.transitions)?,
            changed: reserved(capacity.states)?.into(),
            told: 0,
            lull: 0,
            current: NONE,
            stage: Stage::Start,
        })
    }

    pub(super) fn reset(&mut self) {
        self.frontier.clear();
        self.claims.clear();
        self.bets.clear();
        self.links.clear();
        self.changed.clear();
        (self.told, self.lull, self.current, self.stage) = (0, 0, NONE, Stage::Start);
    }

    pub(super) fn is_recording(&self) -> bool {
        matches!(self.stage, Stage::Plan | Stage::Sweep { .. })
    }

    pub(super) fn favourite(&self) -> Option<u32> {
        let winning = self.claims.first().map(|root| root.choice);
        let latest = (self.current != NONE).then(|| self.frontier.route(self.current).opening);
        winning.into_iter().chain(latest).find(|&edge| edge != NONE)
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
                    self.open(until.task.vertex, Route::ROOT, 0);
                    self.stage = Stage::Pick;
                    continue;
                }
                Stage::Pick => self.stage = self.pick(until, cache, budget)?,
                Stage::Judge { edge, start, end } if edge == end => {
                    self.place_bets(until, start..end, cache);
                    budget.spend((end - start) as usize);
                    self.stage = Stage::Pick;
                }
                Stage::Judge { edge, start, end } => {
                    let target = cache.graph.edge(edge).target;
                    if self.frontier.find(target).is_none() {
                        until.judge(cache, target)?;
                    }
                    self.stage = Stage::Judge { edge: edge + 1, start, end };
                }
                Stage::Tell { link: NONE, .. } => self.stage = Stage::Pick,
                Stage::Tell { place, link, is_news } => {
                    let (bet, link) = self.links[link as usize];
                    self.told += 1;
                    self.tell(until, place, bet as usize, is_news, cache, budget);
                    self.stage = Stage::Tell { place, link, is_news };
                }
                Stage::Plan => match self.changed.pop_front() {
                    Some(place) => self.record_choice(term, place, cache, budget),
                    None => self.stage = Stage::Sweep { place: 0, exhausted: false },
                },
                Stage::Sweep { place, .. } if place == self.frontier.len() => return Ok(()),
                Stage::Sweep { place, exhausted } => {
                    let (state, claim) = (self.frontier.state(place), &self.claims[place as usize]);
                    if claim.value != UNWON && exhausted && until.task.cheapest {
                        cache.plan_until(term, state, claim.choice, claim.value);
                    } else if claim.value != UNWON || exhausted {
                        cache.settle(term, state, claim.value != UNWON);
                    }
                    self.stage = Stage::Sweep { place: place + 1, exhausted };
                }
            }
            budget.spend(1);
        }
    }

    /// Propagation goes first, and the search stops only when it has finished. But one new state can lower the values
    /// of many, again and again, so after much propagation a matching amount of exploring is done without any.
    fn pick<S: System>(&mut self, until: Until, cache: &mut Cache<S>, budget: &mut Budget) -> Result<Stage, Pause> {
        if let Some((place, _)) = self.frontier.peek().filter(|_| self.lull > 0) {
            return self.expand(place, cache, budget);
        }
        if let Some(place) = self.changed.pop_front() {
            let claim = &mut self.claims[place as usize];
            claim.queued = false;
            let is_news = !core::mem::replace(&mut claim.announced, true);
            return Ok(Stage::Tell { place, link: claim.waiting, is_news });
        }
        let Some((place, least)) = self.frontier.peek() else { return Ok(Stage::Sweep { place: 0, exhausted: true }) };
        let root = &self.claims[0];
        if root.options == 0 || (root.value != UNWON && !until.task.cheapest) {
            return Ok(Stage::Sweep { place: 0, exhausted: false });
        }
        if root.value <= least {
            self.enqueue(0);
            return Ok(Stage::Plan);
        }
        self.lull = (core::mem::take(&mut self.told) / 2).saturating_sub(PROMPT_PROPAGATION);
        self.expand(place, cache, budget)
    }

    fn expand<S: System>(&mut self, place: u32, cache: &mut Cache<S>, budget: &mut Budget) -> Result<Stage, Pause> {
        let Range { start, end } = self.frontier.expand(place, cache, budget)?;
        self.lull = self.lull.saturating_sub(u64::from(end - start));
        self.frontier.close(place);
        self.current = place;
        Ok(Stage::Judge { edge: start, start, end })
    }

    fn open(&mut self, state: u32, route: Route, estimate: u32) -> u32 {
        let claim = Claim { value: UNWON, choice: NONE, waiting: NONE, options: NONE, announced: false, queued: false };
        self.claims.push(claim);
        self.frontier.open(state, route, estimate)
    }

    /// Opens the outcomes of each option of `current` that is not already lost, and makes the option wait for them.
    fn place_bets<S: System>(&mut self, until: Until, mut edges: Range<u32>, cache: &mut Cache<S>) {
        let owner = self.current;
        let from = self.frontier.route(owner);
        // A state comes here again when a cheaper route to it is found. Its bets still stand then.
        let is_first_time = self.claims[owner as usize].options == NONE;
        let mut options = 0;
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
                if until.known(cache, step.target) != Standing::Open {
                    continue;
                }
                let route = Route { cost: from.cost + u64::from(step.cost), parent: owner, edge, opening };
                let place = match self.frontier.find(step.target) {
                    Some(place) => place,
                    None => self.open(step.target, route, cache.estimate(until.target, step.target)),
                };
                self.frontier.relax(place, route);
                if is_first_time {
                    let claim = &mut self.claims[place as usize];
                    unwon += u32::from(!claim.announced);
                    self.links.push((self.bets.len() as u32, claim.waiting));
                    claim.waiting = self.links.len() as u32 - 1;
                }
            }
            if is_first_time {
                options += 1;
                self.bets.push(Bet { owner, outcomes, unwon });
                if unwon == 0 {
                    self.collect(until, self.bets.len() - 1, cache);
                }
            }
        }
        if is_first_time {
            self.set_options(until, owner, options, cache);
        }
    }

    /// Tells a bet that its outcome at `place` is lost, won or cheaper than it was.
    fn tell<S: System>(
        &mut self,
        until: Until,
        place: u32,
        bet: usize,
        is_news: bool,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) {
        let Bet { owner, unwon, outcomes } = &mut self.bets[bet];
        if *unwon == NONE {
            return;
        }
        if self.claims[place as usize].options == 0 {
            *unwon = NONE;
            let owner = *owner;
            return self.set_options(until, owner, self.claims[owner as usize].options - 1, cache);
        }
        *unwon -= u32::from(is_news);
        if *unwon == 0 {
            budget.spend(outcomes.len());
            self.collect(until, bet, cache);
        }
    }

    fn set_options<S: System>(&mut self, until: Until, place: u32, options: u32, cache: &mut Cache<S>) {
        self.claims[place as usize].options = options;
        if options == 0 {
            cache.settle(until.task.term, self.frontier.state(place), false);
            self.enqueue(place);
        }
    }

    /// Offers a bet whose outcomes are all won to its owner.
    fn collect<S: System>(&mut self, until: Until, bet: usize, cache: &Cache<S>) {
        let Bet { owner, ref outcomes, .. } = self.bets[bet];
        let values = outcomes.clone().map(|edge| {
            let step = cache.graph.edge(edge);
            let rest = match until.known(cache, step.target) {
                Standing::Won(distance) => distance,
                _ => self.frontier.find(step.target).map_or(UNWON, |place| self.claims[place as usize].value),
            };
            rest.saturating_add(step.cost.into())
        });
        let value = values.fold(0, u64::max);
        let claim = &mut self.claims[owner as usize];
        if value < claim.value && (until.task.cheapest || claim.value == UNWON) {
            (claim.value, claim.choice) = (value, outcomes.start);
            self.enqueue(owner);
        }
    }

    /// Caches the choice at `place`, and queues its outcomes. `queued` stays set, so each is written once.
    fn record_choice<S: System>(&mut self, term: usize, place: u32, cache: &mut Cache<S>, budget: &mut Budget) {
        let (state, Claim { choice, value, .. }) = (self.frontier.state(place), &self.claims[place as usize]);
        cache.plan_until(term, state, *choice, *value);
        for edge in cache.graph.option(state, *choice, true) {
            if let Some(place) = self.frontier.find(cache.graph.edge(edge).target) {
                self.enqueue(place);
            }
            budget.spend(1);
        }
    }

    fn enqueue(&mut self, place: u32) {
        if !core::mem::replace(&mut self.claims[place as usize].queued, true) {
            self.changed.push_back(place);
        }
    }
}
