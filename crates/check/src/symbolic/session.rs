//! One cone of influence as diagrams, and what is known of its reachable states.
//!
//! Keeping to the reachable states often makes a fixpoint cheap, and finding them can cost far more than the answer.
//! So three ways take turns, each with an allowance that doubles: the search for those states, the fixpoints on the
//! states found so far, which can show a counterexample, and the fixpoints on all states.

use std::rc::Rc;

use foreknow_ir::{ExprId, VarId};
use foreknow_model::Diagnostic;
use foreknow_runtime::{Atom, Formula};
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, BddResult, Manager};
use super::circuit::Circuit;
use super::cone::Cone;
use super::ctl::Labeller;
use super::fixpoints::Fairness;
use super::reach::Reach;
use super::relation::{Relation, Test};
use super::task::Atoms;
use super::{Context, events};
use crate::Limit;
use crate::ctl::{Claim, Claims};

/// The least steps of the first turn of the search.
const FIRST_ALLOWANCE: u64 = 20_000;

/// The states that the fixpoints keep to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scope {
    /// All the reachable ones, and no other.
    Reachable,
    /// Some of the reachable ones.
    Found,
    /// All that meet the invariants.
    Valid,
}

/// What is known within one scope.
#[derive(Default)]
struct Labels {
    fair: Option<Bdd>,
    sets: FxHashMap<Claim, Bdd>,
}

pub(super) struct Session<'s, 'm> {
    pub(super) context: Context<'s>,
    pub(super) circuit: &'s mut Circuit<'m>,
    pub(super) bdds: &'m Manager<'m>,
    pub(super) cone: &'s Cone,
    pub(super) warnings: &'s mut Vec<Diagnostic>,
    pub(super) relation: Rc<Relation<'m>>,
    pub(super) initial: Bdd,
    pub(super) reach: Reach,
    pub(super) claims: Claims,
    valid: Option<Bdd>,
    pub(super) justice: Rc<[Test]>,
    /// That of the waivers. Unlike the model's own, it binds CTL too.
    pub(super) compassion: Vec<(Bdd, Bdd)>,
    pub(super) atoms: FxHashMap<Atom, Bdd>,
    labels: [Labels; 3],
    /// The steps of the next turn of the search.
    allowance: u64,
}

/// A verdict, and the scope in which it was reached.
type Settled<T> = BddResult<(T, Scope)>;

impl<'s, 'm> Session<'s, 'm> {
    pub(super) fn new(
        context: Context<'s>,
        circuit: &'s mut Circuit<'m>,
        cone: &'s Cone,
        warnings: &'s mut Vec<Diagnostic>,
    ) -> BddResult<Self> {
        let flat = context.flat;
        let bdds = circuit.bdds;
        let variables = Vec::from_iter(cone.variables());
        let invariants = cone.select(&flat.invariants);
        let initial = Self::states_that_meet(circuit, cone, &[&cone.select(&flat.initial)[..], &invariants].concat())?;
        let events = events::split(&mut circuit.exprs, &variables, &cone.select(&flat.transitions), &invariants);
        let relation = Rc::new(Relation::new(circuit, &variables, events)?);
        let justice = flat.justice.iter().map(|&holds| relation.test(circuit, holds, false));
        let mut justice = justice.collect::<BddResult<Vec<Test>>>()?;
        let mut compassion = Vec::new();
        for waiver in context.request.waivers {
            let Test::State(just) = &mut justice[waiver.justice] else { continue };
            let waits = circuit.truth(flat.kept_value(waiver.waits).unwrap_or(ExprId::FALSE))?;
            let mut granted = bdds.and_not(just, &waits)?;
            if let Some(could_finish) = flat.kept_value(waiver.could_finish) {
                // These are the sets of `explicit::fairness`: where the leaf is never able to finish, and where the
                // facts that it would finish on are ruled out for ever by what another leaf ensures.
                let all = Self::states_that_meet(circuit, cone, &invariants)?;
                let lingering = bdds.and_not(&all, &granted)?;
                let able = relation.until(&lingering, &circuit.truth(could_finish)?)?;
                granted = bdds.or(&granted, &bdds.and_not(&lingering, &able)?)?;
                let never_stops = bdds.and_not(&all, &relation.until(&all, &bdds.and(&all, &granted)?)?)?;
                granted = bdds.or(&granted, &never_stops)?;
            }
            *just = bdds.or(&granted, &waits)?;
            if !waits.is_false() {
                compassion.push((just.not(), granted));
            }
        }
        circuit.forget();
        let reach = Reach::new(&initial);
        let allowance = FIRST_ALLOWANCE.max(bdds.steps() / 4);
        let (claims, valid, atoms, labels) = Default::default();
        Ok(Self {
            context,
            circuit,
            bdds,
            cone,
            warnings,
            relation,
            initial,
            reach,
            claims,
            valid,
            justice: justice.into(),
            compassion,
            atoms,
            labels,
            allowance,
        })
    }

    fn states_that_meet(circuit: &mut Circuit<'_>, cone: &Cone, constraints: &[ExprId]) -> BddResult {
        let state = cone.variables().filter(|&id| !circuit.exprs.variable(id).input);
        let mut parts = circuit.typed(state.map(VarId::now))?;
        parts.extend(circuit.truths(&events::conjuncts(&circuit.exprs, constraints))?);
        circuit.bdds.all(parts)
    }

    pub(super) fn states(&mut self, scope: Scope) -> BddResult {
        if scope != Scope::Valid {
            return Ok(self.reach.found.clone());
        }
        if self.valid.is_none() {
            self.valid = Some(Self::states_that_meet(
                self.circuit,
                self.cone,
                &self.cone.select(&self.context.flat.invariants),
            )?);
        }
        Ok(self.valid.clone().unwrap_or(self.bdds.constant(true)))
    }

    pub(super) fn is_explored(&self) -> bool {
        self.reach.is_complete()
    }

    pub(super) fn explore(&mut self) -> BddResult<()> {
        self.search(None)
    }

    fn search(&mut self, watch: Option<&Test>) -> BddResult<()> {
        if !self.is_explored() {
            self.labels[Scope::Found as usize] = Labels::default();
            self.reach.advance(&self.relation, watch)?;
            if self.is_explored() {
                (self.labels, self.valid) = Default::default();
                self.relation = Rc::new(self.relation.simplified(&self.reach.found)?);
            }
        }
        Ok(())
    }

    /// Repeats `attempt` in each scope that it `may_use` until it has a result, which it must in the reachable states.
    /// The search ends its turn early at a state that passes `watch`.
    pub(super) fn settle<T>(
        &mut self,
        may_use: &[Scope],
        watch: Option<&Test>,
        attempt: impl Fn(&mut Self, Scope) -> BddResult<Option<T>>,
    ) -> Settled<T> {
        let bdds = self.bdds;
        let mut allowance = self.allowance;
        let mut tried_at = None;
        let mut watch = watch;
        while !self.is_explored() {
            let is_seen = watch.map_or(Ok(false), |test| self.relation.passes(&self.reach.found, test))?;
            if is_seen {
                watch = None;
            } else if bdds.within(allowance, || self.search(watch))?.is_some() {
                continue;
            }
            for &scope in may_use {
                if scope == Scope::Found && tried_at == Some(self.reach.growths) {
                    continue;
                }
                let steps = if scope == Scope::Found && is_seen { allowance.saturating_mul(4) } else { allowance / 8 };
                match bdds.within(steps, || attempt(self, scope))? {
                    Some(Some(result)) => return Ok((result, scope)),
                    Some(None) => tried_at = Some(self.reach.growths),
                    None => {}
                }
            }
            allowance = allowance.saturating_mul(2);
        }
        Ok((attempt(self, Scope::Reachable)?.ok_or(Limit::Unsupported)?, Scope::Reachable))
    }

    /// Whether a reachable state passes `test`, or a transition from one.
    pub(super) fn can_pass(&mut self, test: &Test) -> BddResult<bool> {
        let attempt = |session: &mut Self, scope| {
            let states = session.states(scope)?;
            let relation = &session.relation;
            if scope != Scope::Valid {
                return Ok(Some(relation.passes(&states, test)?).filter(|&passes| passes || scope == Scope::Reachable));
            }
            let goal = if let Test::State(holds) = test {
                session.bdds.and(holds, &states)
            } else {
                relation.before(&states, Some(test), &states)
            };
            session.bdds.intersects(&relation.until(&states, &goal?)?, &session.initial).map(Some)
        };
        Ok(self.settle(&[Scope::Found, Scope::Valid], Some(test), attempt)?.0)
    }

    /// Runs `work` with the sets of `scope`.
    pub(super) fn labelled<T>(
        &mut self,
        scope: Scope,
        work: impl FnOnce(&mut Labeller<'_, 'm>, &Bdd) -> BddResult<T>,
    ) -> BddResult<T> {
        let states = self.states(scope)?;
        let fairness = Fairness { justice: self.justice.iter().collect(), compassion: self.compassion.clone() };
        let labels = &mut self.labels[scope as usize];
        let all_fair = self.justice.is_empty() && self.context.flat.is_total();
        let fair = match &labels.fair {
            Some(fair) => fair.clone(),
            None if all_fair => states,
            // Where no step leaves the states, it is far cheaper to ask which have any successor at all.
            None if scope != Scope::Found
                && self.justice.is_empty()
                && self.relation.before(&self.bdds.constant(true), None, &states)? == states =>
            {
                labels.fair.insert(states).clone()
            }
            None => labels.fair.insert(self.relation.fair_states(&states, &fairness)?).clone(),
        };
        let relation = &*self.relation;
        let claims = &self.claims;
        let atoms = &self.atoms;
        let is_closed = !all_fair || scope != Scope::Found;
        work(
            &mut Labeller { relation, fairness: &fairness, claims, atoms, fair, is_closed, sets: &mut labels.sets },
            &self.initial,
        )
    }

    /// Lets go of what was worked out for the last spec.
    pub(super) fn forget(&mut self) {
        self.atoms.clear();
        for labels in self.labels.iter_mut() {
            labels.sets.clear();
        }
    }

    /// The claim of each node of `formula`.
    pub(super) fn claims_of(&mut self, formula: &Formula, atoms: &Atoms) -> BddResult<Vec<Claim>> {
        for atom in foreknow_ir::atoms_in(formula) {
            let truth = self.circuit.truth(atoms[&atom])?;
            if (truth.is_true() || truth.is_false()) && !self.claims.fixed_atoms.contains(&(atom, truth.is_true())) {
                self.claims.fixed_atoms.push((atom, truth.is_true()));
            }
            self.atoms.insert(atom, truth);
        }
        self.circuit.forget();
        Ok(self.claims.add(formula).ok_or(Limit::Unsupported)?)
    }
}
