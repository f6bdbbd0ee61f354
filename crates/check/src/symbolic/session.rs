//! Answers specs on one cone of influence.
//!
//! Keeping to the reachable states often makes a fixpoint cheap, and finding them can cost far more than the answer.
//! So three ways take turns, each with an allowance that doubles: the search for those states, the fixpoints on the
//! states found so far, which can show a counterexample, and the fixpoints on all states.

use std::rc::Rc;

use foreknow_model::ir::{ExprId, Question, VarId};
use foreknow_model::{Diagnostic, Spec};
use foreknow_runtime::{Atom, Formula};
use rustc_hash::FxHashMap;

use super::bdd::{Bdd, Made, Manager, Stop, tune};
use super::circuit::Circuit;
use super::completion::{Partial, complete};
use super::cone::Cone;
use super::ctl::Labeller;
use super::fixpoints::Fairness;
use super::reach::Reach;
use super::relation::{Relation, Test};
use super::tableau::Tableau;
use super::task::{Atoms, Task};
use super::walk::{Point, Route, Walk};
use super::{Context, events};
use crate::compile::Condition;
use crate::ctl::{Claim, Claims, Core};
use crate::replay::{self, Broken};
use crate::{Action, Limit, Outcome, State, Trace, Verdict, warnings};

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
    justice: Rc<[Test]>,
    atoms: FxHashMap<Atom, Bdd>,
    labels: [Labels; 3],
    /// The steps of the next turn of the search.
    allowance: u64,
}

/// A verdict, and the scope in which it was reached.
type Settled<T> = Made<(T, Scope)>;

impl<'s, 'm> Session<'s, 'm> {
    pub(super) fn new(context: Context<'s>, circuit: &'s mut Circuit<'m>, cone: &'s Cone, warnings: &'s mut Vec<Diagnostic>) -> Made<Self> {
        let (flat, bdds, variables) = (context.flat, circuit.bdds, Vec::from_iter(cone.variables()));
        let invariants = cone.select(&flat.invariants);
        let initial = Self::states_that_meet(circuit, cone, &[&cone.select(&flat.initial)[..], &invariants].concat())?;
        log(bdds, &format!("initial {} vars {} bits {}", bdds.size(&initial), variables.len(), bdds.var_count() / 2));
        let events = events::split(&mut circuit.exprs, &variables, &cone.select(&flat.transitions), &invariants);
        let relation = Rc::new(Relation::new(circuit, &variables, events)?);
        let justice = flat.justice.iter().map(|&holds| relation.test(circuit, holds, false)).collect::<Made<_>>()?;
        circuit.forget();
        log(bdds, &format!("moves {} parts {:?}", relation.moves.len(), relation.moves.iter().flat_map(|m| m.parts().map(|p| bdds.size(p))).take(30).collect::<Vec<_>>()));
        let (reach, allowance) = (Reach::new(&initial), tune("AL", 20_000).max(bdds.steps() / 4));
        let (claims, valid, atoms, labels) = Default::default();
        Ok(Self { context, circuit, bdds, cone, warnings, relation, initial, reach, claims, valid, justice, atoms, labels, allowance })
    }

    fn states_that_meet(circuit: &mut Circuit<'_>, cone: &Cone, constraints: &[ExprId]) -> Made {
        let state = cone.variables().filter(|&id| !circuit.exprs.variable(id).input);
        let mut parts = circuit.typed(state.map(VarId::now))?;
        parts.extend(circuit.truths(&events::conjuncts(&circuit.exprs, constraints))?);
        circuit.bdds.all(parts)
    }

    pub(super) fn states(&mut self, scope: Scope) -> Made {
        if scope != Scope::Valid {
            return Ok(self.reach.found.clone());
        }
        if self.valid.is_none() {
            self.valid = Some(Self::states_that_meet(self.circuit, self.cone, &self.cone.select(&self.context.flat.invariants))?);
        }
        Ok(self.valid.clone().unwrap_or(self.bdds.constant(true)))
    }

    pub(super) fn is_explored(&self) -> bool {
        self.reach.is_complete()
    }

    pub(super) fn explore(&mut self) -> Made<()> {
        self.search(None)
    }

    fn search(&mut self, watch: Option<&Test>) -> Made<()> {
        if !self.is_explored() {
            self.labels[Scope::Found as usize] = Labels::default();
            self.reach.advance(&self.relation, watch)?;
            if self.is_explored() {
                log(self.bdds, &format!("reached {} in {}", self.bdds.size(&self.reach.found), self.reach.growths));
                (self.labels, self.valid) = Default::default();
                if tune("SI", 1) > 0 {
                    self.relation = Rc::new(self.relation.simplified(&self.reach.found)?);
                }
            }
        }
        Ok(())
    }

    /// Repeats `attempt` in each scope that it `may_use` until it has a result, which it must in the reachable states.
    /// The search ends its turn early at a state that passes `watch`.
    pub(super) fn settle<T>(&mut self, may_use: &[Scope], watch: Option<&Test>, attempt: impl Fn(&mut Self, Scope) -> Made<Option<T>>) -> Settled<T> {
        let (bdds, mut allowance, mut tried_at) = (self.bdds, self.allowance, None);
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
                let share = if scope == Scope::Found { if is_seen { 32 } else { tune("AF", 1) } } else { tune("AV", 1) };
                match bdds.within(allowance / 8 * share, || attempt(self, scope))? {
                    Some(Some(result)) => { log(bdds, &format!("settled {scope:?}")); return Ok((result, scope)) },
                    Some(None) => tried_at = Some(self.reach.growths),
                    None => {}
                }
            }
            allowance = allowance.saturating_mul(2);
        }
        Ok((attempt(self, Scope::Reachable)?.ok_or(Limit::Unsupported)?, Scope::Reachable))
    }

    /// Whether a reachable state passes `test`, or a transition from one.
    pub(super) fn can_pass(&mut self, test: &Test) -> Made<bool> {
        let attempt = |session: &mut Self, scope| {
            let (states, relation) = (session.states(scope)?, &session.relation);
            if scope != Scope::Valid {
                return Ok(Some(relation.passes(&states, test)?).filter(|&passes| passes || scope == Scope::Reachable));
            }
            let goal = if let Test::State(holds) = test { session.bdds.and(holds, &states) } else { relation.before(&states, Some(test), &states) };
            session.bdds.meets(&relation.until(&states, &goal?)?, &session.initial).map(Some)
        };
        Ok(self.settle(&[Scope::Found, Scope::Valid], Some(test), attempt)?.0)
    }

    /// Runs `work` with the sets of `scope`.
    pub(super) fn labelled<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Labeller<'_, 'm>, &Bdd) -> Made<T>) -> Made<T> {
        let states = self.states(scope)?;
        let fairness = Fairness { justice: self.justice.iter().collect(), compassion: Vec::new() };
        let (labels, all_fair) = (&mut self.labels[scope as usize], self.justice.is_empty() && self.context.flat.is_total());
        let fair = match &labels.fair {
            Some(fair) => fair.clone(),
            None if all_fair => states,
            // Where no step leaves the states, it is far cheaper to ask which have any successor at all.
            None if scope != Scope::Found && self.justice.is_empty() && self.relation.before(&self.bdds.constant(true), None, &states)? == states => {
                labels.fair.insert(states).clone()
            }
            None => labels.fair.insert(self.relation.hull(&states, &fairness, &states)?).clone(),
        };
        let (relation, claims, atoms, is_closed) = (&*self.relation, &self.claims, &self.atoms, !all_fair || scope != Scope::Found);
        work(&mut Labeller { relation, fairness: &fairness, claims, atoms, fair, is_closed, sets: &mut labels.sets }, &self.initial)
    }

    /// The claim of each node of `formula`.
    pub(super) fn claims_of(&mut self, formula: &Formula, atoms: &Atoms) -> Made<Vec<Claim>> {
        for atom in crate::checker::atoms(formula) {
            let truth = self.circuit.truth(atoms[&atom])?;
            if (truth.is_true() || truth.is_false()) && !self.claims.fixed_atoms.contains(&(atom, truth.is_true())) {
                self.claims.fixed_atoms.push((atom, truth.is_true()));
            }
            self.atoms.insert(atom, truth);
        }
        self.circuit.forget();
        Ok(self.claims.add(formula).ok_or(Limit::Unsupported)?)
    }

    /// `None` if the trace is not one of the model.
    pub(super) fn answer(&mut self, spec: &Spec, task: &Task<'_>) -> Made<Option<Outcome>> {
        self.atoms.clear();
        self.labels.iter_mut().for_each(|labels| labels.sets.clear());
        let (route, broken) = match (task, spec.question()) {
            (Task::Ctl { formula, atoms, .. }, _) => (self.ctl(formula, atoms)?, Broken::Nothing),
            (Task::Ltl { formula, tableau, .. }, _) => (self.ltl(tableau)?, Broken::Ltl(formula)),
            (&Task::Invariant { broken, on_steps, .. }, &Question::Invariant { holds, .. }) => {
                let test = self.relation.test(self.circuit, broken, on_steps)?;
                self.circuit.forget();
                (self.can_pass(&test)?.then(|| self.route_to(&test)), Broken::Invariant(Condition { expr: holds, sense: false, on_steps }))
            }
            (Task::Compute { most, ends, atoms }, _) => {
                let mut claim = |formula: &Formula| Ok::<_, Stop>(self.claims_of(formula, atoms)?[formula.root().index()]);
                let (from, to) = (claim(&ends[0])?, claim(&ends[1])?);
                self.explore()?;
                return Ok(Some(Outcome::bare(self.labelled(Scope::Reachable, |labeller, _| labeller.delay(from, to, *most))?)));
            }
            _ => return Ok(Some(Outcome::bare(Verdict::Unknown(Limit::Unsupported)))),
        };
        log(self.bdds, &format!("answered {}", route.is_none()));
        let Some(route) = route else { return Ok(Some(Outcome::bare(Verdict::True))) };
        let trace = match route.and_then(|route| self.trace(&route, broken)) {
            Ok(None) => return Ok(None),
            Err(Stop::Limit(limit)) => {
                let options = self.context.meter.options;
                self.warnings.push(warnings::of_limit(limit, "while building this formula's trace", spec.place(), options));
                None
            }
            trace => trace?,
        };
        Ok(Some(Outcome { trace, ..Outcome::bare(Verdict::False) }))
    }

    /// A shortest way to pass `test`, which must be possible.
    pub(super) fn route_to(&self, test: &Test) -> Made<Route> {
        let mut walk = Walk::new(&self.relation, self.initial.clone());
        walk.pass(&self.bdds.constant(true), test)?;
        walk.finish()
    }

    /// A counterexample if it is false, or why none could be built.
    fn ctl(&mut self, formula: &Formula, atoms: &Atoms) -> Made<Option<Made<Route>>> {
        let claim = !self.claims_of(formula, atoms)?[formula.root().index()];
        if self.claims.as_constant(claim) == Some(false) {
            return Ok(None);
        }
        let goal = match self.claims[claim] {
            Core::Until(None, p, q) if !claim.is_negated() && !p.is_negated() && self.claims[p] == Core::True => Some(q),
            _ => None,
        };
        let watch = goal.and_then(|goal| match self.claims[goal] {
            Core::Atom(atom) => Some(Test::State(if goal.is_negated() { self.atoms[&atom].not() } else { self.atoms[&atom].clone() })),
            _ => None,
        });
        let is_monotone = [claim, !claim].map(|claim| self.claims.is_monotone(claim));
        let attempt = |session: &mut Self, scope| {
            session.labelled(scope, |labeller, initial| {
                let bdds = labeller.relation.bdds;
                let starts = bdds.and(initial, &labeller.fair)?;
                if scope == Scope::Found && !is_monotone[0] {
                    return Ok(bdds.without(initial, &labeller.set(!claim)?)?.is_false().then(|| bdds.constant(false)));
                }
                // A path from an initial state to a fair one is fair all along, so the way there need not be found.
                let failing = match goal.filter(|_| scope != Scope::Valid) {
                    Some(goal) => if labeller.set(goal)?.is_false() { bdds.constant(false) } else { starts },
                    None => bdds.and(&starts, &labeller.set(claim)?)?,
                };
                Ok((scope != Scope::Found || !failing.is_false()).then_some(failing))
            })
        };
        let scopes: &[Scope] = if is_monotone.contains(&true) { &[Scope::Found, Scope::Valid] } else { &[Scope::Valid] };
        let (failing, scope) = self.settle(scopes, watch.as_ref(), attempt)?;
        let witness = |labeller: &mut Labeller<'_, '_>, _: &Bdd| labeller.witness(Walk::new(labeller.relation, failing.clone()), claim);
        Ok((!failing.is_false()).then(|| self.labelled(scope, witness)))
    }

    fn ltl(&mut self, tableau: &Tableau) -> Made<Option<Made<Route>>> {
        let (bdds, justice) = (self.bdds, self.justice.clone());
        let own = tableau.justice.iter().map(|&holds| self.relation.test(self.circuit, holds, false)).collect::<Made<Vec<_>>>()?;
        let sides = tableau.compassion.iter().map(|pair| Ok((self.circuit.truth(pair.0)?, self.circuit.truth(pair.1)?)));
        let fairness = Fairness { justice: own.iter().chain(&*justice).collect(), compassion: sides.collect::<Made<_>>()? };
        let starts = bdds.and(&self.initial, &bdds.all(self.circuit.truths(&tableau.initial)?)?)?;
        let product = std::cell::RefCell::new(None);
        let attempt = |session: &mut Self, scope| {
            let mut product = product.borrow_mut();
            if product.is_none() || scope == Scope::Reachable {
                *product = Some(session.relation.extended(session.circuit, &tableau.variables, &tableau.transitions)?);
                session.circuit.forget();
            }
            let (mut states, Some(product)) = (session.states(scope)?, &*product) else { return Ok(None) };
            if tune("LF", 0) > 0 && scope == Scope::Reachable {
                let mut reach = Reach::new(&starts);
                reach.advance(product, None)?;
                states = reach.found;
            }
            let core = product.hull(&states, &fairness, if fairness.compassion.is_empty() { &starts } else { &states })?;
            let ways = if fairness.compassion.is_empty() { core.clone() } else { product.until(&states, &core)? };
            Ok((scope != Scope::Found || bdds.meets(&ways, &starts)?).then_some((core, ways)))
        };
        let ((core, ways), _) = self.settle(&[Scope::Found, Scope::Valid], None, attempt)?;
        let failing = bdds.and(&starts, &ways)?;
        Ok(product.into_inner().filter(|_| !failing.is_false()).map(|product| {
            let mut walk = Walk::new(&product, failing);
            walk.reach(&ways, &core)?;
            walk.close(&core, &fairness, true)?;
            walk.finish()
        }))
    }

    /// The values of the cone's variables at a point of a route.
    pub(super) fn decode(&self, point: &Point) -> Partial {
        let (exprs, mut values) = (&self.circuit.exprs, vec![None; self.cone.0.len()]);
        self.cone.variables().for_each(|id| values[id.index()] = Some(self.circuit.encoding.decode(exprs, id.now(), &point.values)));
        self.context.flat.constants.iter().for_each(|&(id, value)| values[id.index()] = exprs.as_constant(value));
        point.by.and_then(|by| self.relation.moves[by].fixed).into_iter().for_each(|(id, value)| values[id.index()] = Some(value));
        values
    }

    /// Extends a route to the whole model, and replays it. `None` if it is not a path.
    pub(super) fn trace(&self, route: &Route, broken: Broken<'_>) -> Made<Option<Trace>> {
        let (system, path) = (self.context.system, Vec::from_iter(route.points.iter().map(|point| self.decode(point))));
        let (steps, loop_from) = complete(system, &path, route.loop_from, self.context.meter)?;
        let named = |slots: &[i64], input: bool| {
            let variables = system.exprs.variables().filter(|(_, variable)| variable.input == input);
            variables.map(|(id, variable)| (variable.name.clone(), system.value(variable.sort, slots[id.now().index()]))).collect()
        };
        let leaving = &steps[..steps.len() - usize::from(loop_from.is_none())];
        Ok(replay::is_path(system, &steps, loop_from, broken).then(|| Trace {
            states: steps.iter().map(|slots| State { id: None, values: named(slots, false) }).collect(),
            actions: leaving.iter().map(|slots| Action { names: Vec::new(), inputs: named(slots, true) }).collect(),
            loop_from,
        }))
    }
}

fn log(bdds: &Manager<'_>, text: &str) {
    if tune("LOG", 0) > 0 { eprintln!("{:>10} {text}", bdds.steps()); }
}
