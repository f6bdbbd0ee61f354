//! CTL with fairness on sets of states (McMillan), and the paths that show why a claim holds.
//!
//! As in the explicit engine, every set is part of the states that start a fair path.

use foreknow_runtime::{Atom, Window};
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, BddResult};
use super::fixpoints::Fairness;
use super::relation::Relation;
use super::walk::{Route, Walk};
use crate::Verdict;
use crate::ctl::{Claim, Claims, Core};

pub(super) struct Labeller<'a, 'm> {
    pub(super) relation: &'a Relation<'m>,
    pub(super) fairness: &'a Fairness<'a>,
    pub(super) claims: &'a Claims,
    pub(super) atoms: &'a FxHashMap<Atom, Bdd>,
    pub(super) fair: Bdd,
    /// Whether a fair path can stay within `fair` from each of its states.
    pub(super) is_closed: bool,
    pub(super) sets: &'a mut FxHashMap<Claim, Bdd>,
}

impl Labeller<'_, '_> {
    /// The fair states in which `claim` holds.
    pub(super) fn set(&mut self, claim: Claim) -> BddResult {
        if let Some(set) = self.sets.get(&claim) {
            return Ok(set.clone());
        }
        let set = deeper(|| self.label(claim))?;
        self.sets.insert(claim, set.clone());
        Ok(set)
    }

    fn label(&mut self, claim: Claim) -> BddResult {
        let relation = self.relation;
        let bdds = relation.bdds;
        let fair = self.fair.clone();
        match self.claims[claim] {
            _ if claim.is_negated() => bdds.and_not(&fair, &self.set(!claim)?),
            Core::True => Ok(fair),
            Core::Atom(atom) => bdds.and(&fair, &self.atoms[&atom]),
            Core::And(p, q) => match self.set(p)? {
                none if none.is_false() => Ok(none),
                first => bdds.and(&first, &self.set(q)?),
            },
            Core::Next(p) => relation.before(&self.set(p)?, None, &fair),
            Core::Until(None, p, q) => relation.until(&self.set(p)?, &self.set(q)?),
            Core::Release(None, p, q) => {
                let p = self.set(p)?;
                let q = self.set(q)?;
                let released = relation.until(&q, &bdds.and(&p, &q)?)?;
                // A path that stays in `q` for ever, and cannot be released, has no state that can.
                let rest = bdds.and_not(&q, &released)?;
                let unreleased =
                    if self.is_closed && rest == fair { fair } else { relation.fair_states(&rest, self.fairness)? };
                bdds.or(&released, &unreleased)
            }
            Core::Until(Some(window), ..) | Core::Release(Some(window), ..) => {
                let opened = self.within_window(claim, window, &mut drop)?;
                self.before_window(claim, window, opened)
            }
        }
    }

    /// Where a bounded claim holds one step before it does in `later`, while its window is `open` or before.
    fn step_back(&mut self, claim: Claim, later: &Bdd, open: bool) -> BddResult {
        let relation = self.relation;
        let bdds = relation.bdds;
        match self.claims[claim] {
            Core::Until(_, p, q) => {
                let onward = relation.before(later, None, &self.set(p)?)?;
                if open { bdds.or(&onward, &self.set(q)?) } else { Ok(onward) }
            }
            Core::Release(_, p, q) => {
                let onward = bdds.or(&relation.before(later, None, &self.fair)?, &self.set(p)?)?;
                if open { bdds.and(&onward, &self.set(q)?) } else { Ok(onward) }
            }
            _ => self.set(claim),
        }
    }

    /// Where a bounded claim would hold if its window opened now. `layer` is given the sets for 0, 1, 2 ... steps
    /// left, until they stop changing.
    fn within_window(&mut self, claim: Claim, window: Window, layer: &mut dyn FnMut(Bdd)) -> BddResult {
        let (Core::Until(_, _, q) | Core::Release(_, _, q)) = self.claims[claim] else { return self.set(claim) };
        let mut set = self.set(q)?;
        layer(set.clone());
        for _ in window.first()..window.last() {
            let earlier = self.step_back(claim, &set, true)?;
            if earlier == set {
                break;
            }
            layer(earlier.clone());
            set = earlier;
        }
        Ok(set)
    }

    /// Steps back to the present. The sets come to repeat, and Brent's method skips the repeats.
    fn before_window(&mut self, claim: Claim, window: Window, set: Bdd) -> BddResult {
        crate::ctl::iterate(set, window.first(), |later| self.step_back(claim, later, false))
    }

    /// The fewest steps, or the `most`, from `from` to `to`. The fair states must all be reachable.
    pub(super) fn delay(&mut self, from: Claim, to: Claim, most: bool) -> BddResult<Verdict> {
        let relation = self.relation;
        let bdds = relation.bdds;
        let from = self.set(from)?;
        let to = self.set(to)?;
        if most && (from.is_false() || to.is_false()) {
            return Ok(Verdict::Undefined);
        }
        // The states that can get there within `steps`, or that can keep away for that many.
        let mut set = if most { bdds.and_not(&self.fair, &to)? } else { to };
        let mut steps = 0;
        while bdds.intersects(&set, &from)? == most {
            let before = relation.before(&set, None, if most { &set } else { &self.fair })?;
            let next = if most { before } else { bdds.or(&set, &before)? };
            if next == set {
                return Ok(Verdict::Infinite);
            }
            set = next;
            steps += 1;
        }
        Ok(Verdict::Steps(steps))
    }

    /// The states in which `claim` holds with no step to show.
    fn at_rest(&mut self, claim: Claim, known: &mut FxHashMap<Claim, Bdd>) -> BddResult {
        if !self.claims.is_existential(claim) {
            return self.set(claim);
        } else if let Some(set) = known.get(&claim) {
            return Ok(set.clone());
        }
        let bdds = self.relation.bdds;
        let now = |window: Option<Window>| window.is_none_or(|it| it.first() == 0);
        let set = deeper(|| match self.claims[claim] {
            Core::And(p, q) if claim.is_negated() => bdds.or(&self.at_rest(!p, known)?, &self.at_rest(!q, known)?),
            Core::And(p, q) => bdds.and(&self.at_rest(p, known)?, &self.at_rest(q, known)?),
            Core::Until(window, _, q) if now(window) => self.at_rest(q, known),
            Core::Release(window, p, q) if now(window) => bdds.and(&self.at_rest(p, known)?, &self.at_rest(q, known)?),
            _ => Ok(bdds.constant(false)),
        })?;
        known.insert(claim, set.clone());
        Ok(set)
    }

    /// Goes on from the end of `walk`, where `claim` must hold, along a path that shows why.
    pub(super) fn witness(&mut self, mut walk: Walk<'_, '_>, claim: Claim) -> BddResult<Route> {
        let bdds = self.relation.bdds;
        let mut resting = FxHashMap::default();
        // All of these hold at the end of the walk. One path can show only one of them.
        let mut claims = vec![claim];
        while let Some(claim) = claims.pop() {
            let at_rest = bdds.and(&walk.end, &self.at_rest(claim, &mut resting)?)?;
            if !at_rest.is_false() {
                walk.end = at_rest;
                continue;
            }
            claims = match self.claims[claim] {
                Core::And(p, q) if claim.is_negated() => {
                    let first = bdds.and(&walk.end, &self.set(!p)?)?;
                    if first.is_false() {
                        vec![!q]
                    } else {
                        walk.end = first;
                        vec![!p]
                    }
                }
                Core::And(p, q) => vec![q, p],
                Core::Next(p) => {
                    walk.step(&self.set(p)?, None)?;
                    vec![p]
                }
                Core::Until(None, p, q) => {
                    walk.reach(&self.set(p)?, &self.set(q)?)?;
                    vec![q]
                }
                Core::Release(None, p, q) => {
                    let within = self.set(claim)?;
                    let released = bdds.and(&self.set(p)?, &self.set(q)?)?;
                    if released.is_false() || !walk.reach(&within, &released)? {
                        self.close(&mut walk, &within)?;
                        break;
                    }
                    vec![q, p]
                }
                Core::Until(Some(window), p, q) | Core::Release(Some(window), p, q) => {
                    self.through_window(&mut walk, claim, window, p, q)?
                }
                Core::True | Core::Atom(_) => break,
            };
        }
        walk.finish()
    }

    /// Ends `walk` with a fair loop `within` a set, from each state of which there is one.
    fn close(&self, walk: &mut Walk<'_, '_>, within: &Bdd) -> BddResult<bool> {
        if self.fairness.compassion.is_empty() {
            return walk.close(within, self.fairness, true);
        }
        let hull = self.relation.hull(within, self.fairness, within)?;
        walk.reach(within, &hull)?;
        walk.close(&hull, self.fairness, true)
    }

    /// Walks through a bounded operator. Returns the claims left to show where it ends.
    fn through_window(
        &mut self,
        walk: &mut Walk<'_, '_>,
        claim: Claim,
        window: Window,
        p: Claim,
        q: Claim,
    ) -> BddResult<Vec<Claim>> {
        let bdds = self.relation.bdds;
        let until = matches!(self.claims[claim], Core::Until(..));
        // Where the claim holds, by the steps that are left: of the open window, and `ahead` of its opening.
        let mut inside = Vec::new();
        let mut ahead = vec![self.within_window(claim, window, &mut |set| inside.push(set))?];
        walk.allow(window.first() as usize)?;
        for _ in 0..window.first() {
            ahead.push(self.step_back(claim, &ahead[ahead.len() - 1], false)?);
        }
        ahead.pop();
        let first = self.set(p)?;
        let second = self.set(q)?;
        walk.pick_end()?;
        for step in 0..window.last() {
            match (until, step >= window.first()) {
                (true, true) => return walk.reach(&first, &second).map(|_| vec![q]),
                (false, open) if bdds.intersects(&walk.end, &first)? => {
                    return Ok(if open { vec![q, p] } else { vec![p] });
                }
                _ => {}
            }
            let left = ((window.last() - step - 1) as usize).min(inside.len() - 1);
            walk.step(&ahead.pop().unwrap_or_else(|| inside[left].clone()), None)?;
        }
        Ok(vec![q])
    }
}
