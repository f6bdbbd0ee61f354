//! A lower bound on the cost to a target: the LM-cut heuristic of Helmert and Domshlak.
//!
//! Each round finds a set of operators of which every relaxed plan has one, counts the cheapest, and takes that much off
//! them all. The set is every operator that enters the goal zone, as in the quick cutting of Lauer and Fickert.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::definition::Definition;
use super::relaxation::{Relaxation, Source};

/// The estimate of a target that no relaxed plan reaches, and so no plan.
pub(super) const OUT_OF_REACH: u32 = u32::MAX;

/// So many visits to an operator or a proposition take about as long as a transition does.
const VISITS_PER_UNIT: usize = 4;

#[derive(Clone, Copy)]
struct OperatorState {
    /// What the landmarks so far have left of its cost.
    cost: u32,
    /// How many of its preconditions are not reached.
    unreached: u32,
    /// Its dearest precondition, and the h-max value of that.
    supporter: u32,
    support: u32,
    is_in_cut: bool,
}

/// The working memory of an estimate.
pub(super) struct LandmarkCut {
    /// The h-max value of each proposition.
    values: Vec<u32>,
    is_in_zone: Vec<bool>,
    operators: Vec<OperatorState>,
    /// A value in the high half, and a proposition in the low.
    queue: BinaryHeap<Reverse<u64>>,
    zone: Vec<u32>,
    cut: Vec<u32>,
    visits: usize,
}

impl LandmarkCut {
    /// One that needs no more memory for any of these.
    pub(super) fn new<'a>(relaxations: impl Iterator<Item = &'a Relaxation>) -> Self {
        let mut propositions = 0;
        let mut operators = 0;
        let mut links = 0;
        for relaxation in relaxations {
            propositions = relaxation.propositions.len().max(propositions);
            operators = relaxation.operators.len().max(operators);
            // An operator offers its effects at most once for each precondition that gets cheaper, and once for a cut.
            let offers = relaxation.operators.iter().map(|operator| (operator.needs.len() + 1) * operator.adds.len());
            links = offers.sum::<usize>().max(links);
        }
        Self {
            values: Vec::with_capacity(propositions),
            is_in_zone: alloc::vec![false; propositions],
            operators: Vec::with_capacity(operators),
            queue: BinaryHeap::with_capacity(propositions + links),
            zone: Vec::with_capacity(propositions),
            cut: Vec::with_capacity(operators),
            visits: 0,
        }
    }

    /// The work since this was last asked, in a budget's units.
    pub(super) fn take_work(&mut self) -> u32 {
        u32::try_from(core::mem::take(&mut self.visits) / VISITS_PER_UNIT).unwrap_or(u32::MAX)
    }

    pub(super) fn estimate(
        &mut self,
        relaxation: &Relaxation,
        definition: &Definition,
        state: &[u64],
        target: u32,
    ) -> u32 {
        self.explore(relaxation, definition, state);
        if !self.is_reached(target) {
            return OUT_OF_REACH;
        }
        let mut total = 0_u32;
        while self.values[target as usize] > 0 {
            self.find_cut(relaxation, target);
            // Only where sums of costs have saturated can the cut be empty. The bound so far still stands then.
            let Some(least) = self.cut.iter().map(|&operator| self.operators[operator as usize].cost).min() else {
                break;
            };
            total = total.saturating_add(least);
            for place in 0..self.cut.len() {
                let operator = self.cut[place] as usize;
                self.operators[operator].cost -= least;
                self.operators[operator].is_in_cut = false;
                self.offer_effects(relaxation, operator);
            }
            self.propagate_savings(relaxation);
        }
        total.min(OUT_OF_REACH - 1)
    }

    /// Whether the last exploration reached a proposition.
    pub(super) fn is_reached(&self, proposition: u32) -> bool {
        self.values[proposition as usize] != OUT_OF_REACH
    }

    /// Works out h-max from `state`, by Dijkstra's algorithm.
    pub(super) fn explore(&mut self, relaxation: &Relaxation, definition: &Definition, state: &[u64]) {
        let variables = &definition.variables[..];
        self.operators.clear();
        self.operators.extend(relaxation.operators.iter().map(|operator| {
            let cost = match (operator.source, definition.rules()) {
                (Source::Action(action), Some(rules)) if operator.has_steady_cost => {
                    rules.actions[action as usize].cost_in(variables, state)
                }
                _ => operator.least_cost,
            };
            OperatorState { cost, unreached: operator.needs.len() as u32, supporter: 0, support: 0, is_in_cut: false }
        }));
        self.values.clear();
        // Those that hold are the first to be settled, so they need no queue.
        self.zone.clear();
        for (number, proposition) in (0..).zip(&relaxation.propositions) {
            let holds = proposition.condition.as_ref().is_some_and(|condition| condition.holds(variables, state));
            self.values.push(if holds { 0 } else { OUT_OF_REACH });
            if holds {
                self.zone.push(number);
            }
        }
        self.visits += self.values.len() + self.operators.len();
        while let Some(proposition) = self.zone.pop().or_else(|| self.next_settled()) {
            let needed_by = &relaxation.propositions[proposition as usize].needed_by;
            self.visits += needed_by.len();
            for &operator in needed_by {
                let known = &mut self.operators[operator as usize];
                known.unreached -= 1;
                if known.unreached == 0 {
                    known.supporter = proposition;
                    known.support = self.values[proposition as usize];
                    self.offer_effects(relaxation, operator as usize);
                }
            }
        }
    }

    /// The cheapest proposition in the queue. An entry that a cheaper one has replaced is passed over.
    fn next_settled(&mut self) -> Option<u32> {
        loop {
            let Reverse(entry) = self.queue.pop()?;
            self.visits += 2;
            if self.values[entry as u32 as usize] == (entry >> 32) as u32 {
                return Some(entry as u32);
            }
        }
    }

    #[inline]
    fn offer_effects(&mut self, relaxation: &Relaxation, operator: usize) {
        let OperatorState { cost, support, .. } = self.operators[operator];
        let value = support.saturating_add(cost).min(OUT_OF_REACH - 1);
        for &added in &relaxation.operators[operator].adds {
            if value < self.values[added as usize] {
                self.values[added as usize] = value;
                self.queue.push(Reverse(u64::from(value) << 32 | u64::from(added)));
            }
        }
    }

    /// The goal zone is what leads to the target at no cost, along supporters. The cut is what enters it.
    fn find_cut(&mut self, relaxation: &Relaxation, target: u32) {
        self.cut.clear();
        self.zone.push(target);
        self.is_in_zone[target as usize] = true;
        let mut next = 0;
        while let Some(&proposition) = self.zone.get(next) {
            next += 1;
            let added_by = &relaxation.propositions[proposition as usize].added_by;
            self.visits += added_by.len();
            for &operator in added_by {
                let known = &mut self.operators[operator as usize];
                if known.unreached > 0 || known.is_in_cut {
                    continue;
                }
                if known.cost > 0 {
                    known.is_in_cut = true;
                    self.cut.push(operator);
                } else if !core::mem::replace(&mut self.is_in_zone[known.supporter as usize], true) {
                    self.zone.push(known.supporter);
                }
            }
        }
        // One whose supporter has turned out to be in the zone does not enter it.
        self.cut.retain(|&operator| {
            let known = &mut self.operators[operator as usize];
            known.is_in_cut = !self.is_in_zone[known.supporter as usize];
            known.is_in_cut
        });
        for proposition in self.zone.drain(..) {
            self.is_in_zone[proposition as usize] = false;
        }
    }

    /// Brings h-max up to date after some operators have become cheaper.
    fn propagate_savings(&mut self, relaxation: &Relaxation) {
        while let Some(proposition) = self.next_settled() {
            let needed_by = &relaxation.propositions[proposition as usize].needed_by;
            self.visits += needed_by.len();
            for &operator in needed_by {
                let known = &mut self.operators[operator as usize];
                if known.unreached > 0 || known.supporter != proposition {
                    continue;
                }
                let needs = &relaxation.operators[operator as usize].needs;
                self.visits += needs.len();
                let before = known.support;
                known.support = self.values[proposition as usize];
                for &needed in needs {
                    if self.values[needed as usize] > known.support {
                        known.supporter = needed;
                        known.support = self.values[needed as usize];
                    }
                }
                if known.support < before {
                    self.offer_effects(relaxation, operator as usize);
                }
            }
        }
    }
}
