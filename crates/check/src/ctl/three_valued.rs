//! CTL on an abstraction, with a third answer for what it cannot tell (Bruns and Godefroid; Shoham and Grumberg).
//!
//! An abstract state stands for many real ones. The graph has an edge wherever one of them *may* step, so a claim about
//! all paths that holds in the graph holds in the game. A claim about some path needs steps that every one of them
//! *must* have. Which those are can depend on what the abstraction hides, such as whether a timer runs out now. So the
//! must-steps of a state are split into cases, and reaching a goal is a game: an opponent picks the case, and the
//! player picks one of its steps. The opponent cannot keep one timer from running out for ever.

use std::ops::Range;
use std::rc::Rc;

use foreknow_runtime::{Atom, Window};
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

use super::{Claim, Claims, Core, fairness, fixpoints, iterate, reaching};
use crate::Limit;
use crate::bits::Bits;
use crate::graph::{Graph, Rows};
use crate::meter::Meter;

/// Each real state is in one of the cases of its abstract state, and can take each step of that case.
pub(crate) struct MustSteps {
    /// For each state, its rows of `steps`.
    pub(crate) cases: Vec<Range<u32>>,
    pub(crate) steps: Rows,
    /// For each abstracted timer, the states that are entered by a tick in which it went on and did not run out.
    pub(crate) lingering: Vec<Bits>,
}

/// Which bound of a claim's real states is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bound {
    /// It holds in every real state of these.
    Surely,
    /// It holds in no real state outside these.
    Possibly,
}

pub(crate) struct ThreeValued<'a> {
    graph: &'a Graph,
    must: &'a MustSteps,
    claims: &'a Claims,
    atoms: &'a dyn Fn(Atom) -> Bits,
    meter: &'a Meter<'a>,
    known: FxHashMap<(Claim, Bound), Rc<Bits>>,
}

impl<'a> ThreeValued<'a> {
    pub(crate) fn new(
        graph: &'a Graph,
        must: &'a MustSteps,
        claims: &'a Claims,
        atoms: &'a dyn Fn(Atom) -> Bits,
        meter: &'a Meter<'a>,
    ) -> Self {
        Self { graph, must, claims, atoms, meter, known: FxHashMap::default() }
    }

    /// The abstract states in all of whose real states `claim` is proved.
    pub(crate) fn surely(&mut self, claim: Claim) -> Result<Rc<Bits>, Limit> {
        self.set(claim, Bound::Surely)
    }

    fn set(&mut self, claim: Claim, bound: Bound) -> Result<Rc<Bits>, Limit> {
        if let Some(set) = self.known.get(&(claim, bound)) {
            return Ok(set.clone());
        }
        self.meter.allow((self.known.len() + 4) * (self.graph.len() / 8 + 64))?;
        let set = Rc::new(deeper(|| self.label(claim, bound))?);
        self.known.insert((claim, bound), set.clone());
        Ok(set)
    }

    fn label(&mut self, claim: Claim, bound: Bound) -> Result<Bits, Limit> {
        let all = Bits::full(self.graph.len());
        if claim.is_negated() {
            let opposite = if bound == Bound::Surely { Bound::Possibly } else { Bound::Surely };
            return Ok(all.without(&*self.set(!claim, opposite)?));
        }
        match self.claims[claim] {
            Core::True => Ok(all),
            // Atoms are bits of the state, so they have one value in all its real states.
            Core::Atom(atom) => Ok((self.atoms)(atom)),
            Core::And(p, q) => Ok(self.set(p, bound)?.and(&*self.set(q, bound)?)),
            Core::Next(p) => {
                let next = self.set(p, bound)?;
                self.before(&next, bound)
            }
            Core::Until(window, p, q) => {
                let through = self.set(p, bound)?;
                let goal = self.set(q, bound)?;
                self.until(window, &through, &goal, bound)
            }
            Core::Release(window, p, q) => {
                let releasing = self.set(p, bound)?;
                let within = self.set(q, bound)?;
                self.release(window, &releasing, &within, bound)
            }
        }
    }

    fn until(&self, window: Option<Window>, through: &Bits, goal: &Bits, bound: Bound) -> Result<Bits, Limit> {
        let Some(window) = window else {
            return match bound {
                Bound::Possibly => Ok(reaching(self.graph, through, goal)),
                Bound::Surely => self.force(through, goal),
            };
        };
        let step = |later: &Bits| Ok::<_, Limit>(through.and(&self.before(later, bound)?));
        let opened = iterate(goal.clone(), window.last() - window.first(), |later| Ok(goal.or(&step(later)?)))?;
        iterate(opened, window.first(), step)
    }

    fn release(&self, window: Option<Window>, releasing: &Bits, within: &Bits, bound: Bound) -> Result<Bits, Limit> {
        let released = releasing.and(within);
        let Some(window) = window else {
            return match bound {
                Bound::Possibly => {
                    let (on_fair_cycle, _) = fairness::cycles(self.graph, within);
                    Ok(reaching(self.graph, within, &on_fair_cycle.or(&released)))
                }
                // A run that is never released would have to be shown fair. That is left to the exact engines.
                Bound::Surely => self.force(within, &released),
            };
        };
        let step = |later: &Bits| Ok::<_, Limit>(releasing.or(&self.before(later, bound)?));
        let opened = iterate(within.clone(), window.last() - window.first(), |later| Ok(within.and(&step(later)?)))?;
        iterate(opened, window.first(), step)
    }

    /// The states with a step into `set`.
    fn before(&self, set: &Bits, bound: Bound) -> Result<Bits, Limit> {
        self.charge_a_sweep()?;
        Ok(match bound {
            Bound::Possibly => fixpoints::before(self.graph, set),
            Bound::Surely => self.graph.states().map(|state| self.can_step(state, |next| set.contains(next))).collect(),
        })
    }

    /// Whether each case of `state` has a step that is `wanted`.
    fn can_step(&self, state: u32, wanted: impl Fn(u32) -> bool) -> bool {
        let mut cases = self.must.cases[state as usize].clone();
        cases.all(|case| self.must.steps.of(case).iter().any(|&next| wanted(next)))
    }

    fn charge_a_sweep(&self) -> Result<(), Limit> {
        self.meter.spend(1 + self.must.steps.targets.len() as u64 / 16)
    }

    /// The states from which the player can force a way through `through` to `goal`.
    fn force(&self, through: &Bits, goal: &Bits) -> Result<Bits, Limit> {
        let mut won = goal.clone();
        loop {
            self.attract(through, &mut won)?;
            let before = won.count();
            for lingering in &self.must.lingering {
                won = won.or(&self.outwait(through, &won, lingering)?);
            }
            if won.count() == before {
                return Ok(won);
            }
        }
    }

    /// Adds the states from which the player gets to `won` in a bounded number of steps, whatever the cases.
    fn attract(&self, through: &Bits, won: &mut Bits) -> Result<(), Limit> {
        let mut pending = Vec::from_iter(through.without(won).iter());
        while let Some(state) = pending.pop() {
            self.meter.spend(1)?;
            if !won.contains(state) && self.can_step(state, |next| won.contains(next)) {
                won.insert(state);
                let earlier = self.graph.backward().of(state).iter();
                pending.extend(earlier.filter(|&&earlier| through.contains(earlier) && !won.contains(earlier)));
            }
        }
        Ok(())
    }

    /// The states from which the player can wait for one timer: each step either wins, or lets that timer go on.
    /// A real timer runs out, so such a wait ends in a win.
    fn outwait(&self, through: &Bits, won: &Bits, lingering: &Bits) -> Result<Bits, Limit> {
        let mut waiting = through.without(won);
        let mut pending = Vec::from_iter(waiting.iter());
        while let Some(state) = pending.pop() {
            self.meter.spend(1)?;
            let is_good = |next| won.contains(next) || waiting.contains(next) && lingering.contains(next);
            if waiting.contains(state) && !self.can_step(state, is_good) {
                waiting.remove(state);
                if lingering.contains(state) {
                    pending
                        .extend(self.graph.backward().of(state).iter().filter(|&&earlier| waiting.contains(earlier)));
                }
            }
        }
        Ok(waiting)
    }
}
