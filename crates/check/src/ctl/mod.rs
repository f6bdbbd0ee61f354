//! CTL with fairness on an explicit graph, by labelling (Clarke, Emerson and Sistla).
//!
//! As in NuSMV, only infinite fair paths count. Every set here is a subset of the states that start one, so
//! negation is complement within those, and the fixpoints need not think of fairness again, except `EG`.

mod claim;
mod delay;
mod example;
mod fairness;
mod fixpoints;
mod three_valued;
mod witness;

use std::rc::Rc;

use foreknow_runtime::{Atom, Window};
use foreknow_source::deeper;

use crate::Limit;
use crate::bits::Bits;
use crate::graph::Graph;
use crate::meter::Meter;
pub(crate) use claim::{Claim, Claims, Core};
pub(crate) use example::{example, part};
pub(crate) use fairness::cycles;
pub(crate) use three_valued::{MustSteps, ThreeValued};
pub(crate) use witness::Path;

pub(crate) struct Labeller<'a> {
    graph: &'a Graph,
    meter: &'a Meter<'a>,
    atoms: &'a dyn Fn(Atom) -> Bits,
    pub(crate) claims: Claims,
    pub(crate) fair: Rc<Bits>,
    /// By claim, where known.
    sets: Vec<Option<Rc<Bits>>>,
    /// The number of sets held, to count against the memory limit.
    held: usize,
}

impl<'a> Labeller<'a> {
    pub(crate) fn new(graph: &'a Graph, atoms: &'a dyn Fn(Atom) -> Bits, meter: &'a Meter<'a>) -> Self {
        let all = Bits::full(graph.len());
        let total = graph.justice == 0 && graph.states().all(|state| !graph.forward.of(state).is_empty());
        let fair = Rc::new(if total { all } else { fairness::always(graph, &all) });
        Self { graph, meter, atoms, claims: Claims::default(), fair, sets: Vec::new(), held: 0 }
    }

    /// One that ignores no state.
    ///
    /// That is right for every claim if a fair path starts in each state. It is right for an existential claim if the
    /// graph is a part of such a graph, as a path that leaves the part still goes on fairly.
    pub(crate) fn on_every_state(graph: &'a Graph, atoms: &'a dyn Fn(Atom) -> Bits, meter: &'a Meter<'a>) -> Self {
        let fair = Rc::new(Bits::full(graph.len()));
        Self { graph, meter, atoms, claims: Claims::default(), fair, sets: Vec::new(), held: 0 }
    }

    /// Counts one sweep of the graph, and checks that there is room for this many more sets.
    fn allow(&self, sets: usize) -> Result<(), Limit> {
        self.meter.spend(self.graph.forward.targets.len() as u64 / 16)?;
        self.meter.allow((self.held + sets) * (self.graph.len() / 8 + 64))
    }

    /// Frees the sets of earlier formulas, if they have grown large.
    pub(crate) fn trim(&mut self) {
        if self.held * self.graph.len() / 8 > 16 << 20 {
            self.sets = Vec::new();
            self.held = 0;
        }
    }

    /// The fair states in which `claim` holds.
    pub(crate) fn set(&mut self, claim: Claim) -> Result<Rc<Bits>, Limit> {
        self.sets.resize(self.claims.len(), None);
        if let Some(set) = &self.sets[claim.index()] {
            return Ok(set.clone());
        }
        self.allow(1)?;
        let set = Rc::new(deeper(|| self.label(claim))?);
        self.held += 1;
        Ok(self.sets[claim.index()].insert(set).clone())
    }

    fn label(&mut self, claim: Claim) -> Result<Bits, Limit> {
        let graph = self.graph;
        Ok(match self.claims[claim] {
            _ if claim.is_negated() => {
                let opposite = self.set(!claim)?;
                self.fair.without(&opposite)
            }
            Core::True => (*self.fair).clone(),
            Core::Atom(atom) => self.fair.and(&(self.atoms)(atom)),
            Core::And(p, q) => self.set(p)?.and(&*self.set(q)?),
            Core::Next(p) => fixpoints::before(graph, &*self.set(p)?),
            Core::Until(None, p, q) => reaching(graph, &*self.set(p)?, &*self.set(q)?),
            Core::Release(None, p, q) => {
                let p = self.set(p)?;
                let q = self.set(q)?;
                let released = p.and(&q);
                if graph.justice == 0 {
                    fixpoints::release(graph, &released, &q, u32::MAX, &mut |_, _| {})
                } else {
                    let (on_fair_cycle, _) = fairness::cycles(graph, &q);
                    reaching(graph, &q, &on_fair_cycle.or(&released))
                }
            }
            Core::Until(Some(window), ..) | Core::Release(Some(window), ..) => {
                let opened = self.within_window(claim, window, &mut |_, _| {})?;
                self.before_window(claim, window, opened)?
            }
        })
    }

    /// Where a bounded claim would hold if its window opened now. `settled` is told each state's rank.
    fn within_window(
        &mut self,
        claim: Claim,
        window: Window,
        settled: &mut dyn FnMut(u32, u32),
    ) -> Result<Bits, Limit> {
        let steps = window.last() - window.first();
        Ok(match self.claims[claim] {
            Core::Until(_, p, q) => fixpoints::until(self.graph, &*self.set(p)?, &*self.set(q)?, steps, settled),
            Core::Release(_, p, q) => {
                let q = self.set(q)?;
                fixpoints::release(self.graph, &self.set(p)?.and(&q), &q, steps, settled)
            }
            _ => (*self.set(claim)?).clone(),
        })
    }

    /// Where a bounded claim holds if its window opens one step later than it does for `later`.
    fn step_back(&mut self, claim: Claim, later: &Bits) -> Result<Bits, Limit> {
        let before = fixpoints::before(self.graph, later);
        Ok(match self.claims[claim] {
            Core::Until(_, p, _) => before.and(&*self.set(p)?),
            Core::Release(_, p, _) => before.or(&*self.set(p)?),
            _ => before,
        })
    }

    /// Steps back to the present.
    fn before_window(&mut self, claim: Claim, window: Window, set: Bits) -> Result<Bits, Limit> {
        iterate(set, window.first(), |later| {
            self.allow(2)?;
            self.step_back(claim, later)
        })
    }
}

/// The states that can reach `goal` through `through`.
pub(crate) fn reaching(graph: &Graph, through: &Bits, goal: &Bits) -> Bits {
    fixpoints::until(graph, through, goal, u32::MAX, &mut |_, _| {})
}

/// The states that can stay `within` for ever, fairly or not.
pub(crate) fn staying(graph: &Graph, within: &Bits) -> Bits {
    fixpoints::release(graph, &Bits::empty(graph.len()), within, u32::MAX, &mut |_, _| {})
}

/// Applies `step` this many `times`. The sets come to repeat, and Brent's method skips the repeats.
pub(crate) fn iterate<Set: Clone + PartialEq, E>(
    mut set: Set,
    times: u32,
    mut step: impl FnMut(&Set) -> Result<Set, E>,
) -> Result<Set, E> {
    let mut left = times;
    let mut saved = set.clone();
    let mut saved_at = times;
    while left > 0 {
        set = step(&set)?;
        left -= 1;
        if set == saved {
            left %= saved_at - left;
        } else if (times - left).is_power_of_two() {
            saved = set.clone();
            saved_at = left;
        }
    }
    Ok(set)
}
