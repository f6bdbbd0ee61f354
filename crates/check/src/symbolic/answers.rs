//! The verdict on each kind of spec, and its trace in the whole model.

use foreknow_ir::Question;
use foreknow_model::Spec;
use foreknow_runtime::Formula;

use super::bdd::{Bdd, BddResult, Stop};
use super::completion::{Partial, complete};
use super::ctl::Labeller;
use super::fixpoints::Fairness;
use super::relation::Test;
use super::session::{Scope, Session};
use super::tableau::Tableau;
use super::task::{Atoms, Task};
use super::walk::{Point, Route, Walk};
use crate::compile::Condition;
use crate::ctl::Core;
use crate::replay::{self, Broken};
use crate::{Action, Limit, Outcome, State, Trace, Verdict, warnings};

impl Session<'_, '_> {
    /// `None` if the trace is not one of the model.
    pub(super) fn answer(&mut self, spec: &Spec, task: &Task<'_>) -> BddResult<Option<Outcome>> {
        self.forget();
        let traces = self.context.request.traces;
        let (route, broken) = match (task, spec.question()) {
            (Task::Ctl { formula, atoms, .. }, _) => (self.ctl(formula, atoms)?, Broken::Nothing),
            (Task::Ltl { formula, tableau, .. }, _) => (self.ltl(tableau)?, Broken::Ltl(formula)),
            (&Task::Invariant { broken, on_steps, .. }, &Question::Invariant { holds, .. }) => {
                let test = self.relation.test(self.circuit, broken, on_steps)?;
                self.circuit.forget();
                (
                    self.can_pass(&test)?.then(|| if traces { self.route_to(&test) } else { Ok(Route::default()) }),
                    Broken::Invariant(Condition { expr: holds, sense: false, on_steps }),
                )
            }
            (Task::Compute { most, ends, atoms }, _) => {
                let mut claim =
                    |formula: &Formula| Ok::<_, Stop>(self.claims_of(formula, atoms)?[formula.root().index()]);
                let (from, to) = (claim(&ends[0])?, claim(&ends[1])?);
                self.explore()?;
                return Ok(Some(Outcome::bare(
                    self.labelled(Scope::Reachable, |labeller, _| labeller.delay(from, to, *most))?,
                )));
            }
            _ => return Ok(Some(Outcome::bare(Verdict::Unknown(Limit::Unsupported)))),
        };
        let Some(route) = route else { return Ok(Some(Outcome::bare(Verdict::True))) };
        if !traces {
            return Ok(Some(Outcome::bare(Verdict::False)));
        }
        let trace = match route.and_then(|route| self.trace(&route, broken)) {
            Ok(None) => return Ok(None),
            Err(Stop::Limit(limit)) => {
                self.warnings.push(warnings::of_lost_trace(limit, spec, self.context.meter.options));
                None
            }
            trace => trace?,
        };
        Ok(Some(Outcome { trace, ..Outcome::bare(Verdict::False) }))
    }

    /// A shortest way to pass `test`, which must be possible.
    pub(super) fn route_to(&self, test: &Test) -> BddResult<Route> {
        let mut walk = Walk::new(&self.relation, self.initial.clone());
        walk.pass(&self.bdds.constant(true), test)?;
        walk.finish()
    }

    /// A counterexample if it is false, or why none could be built.
    fn ctl(&mut self, formula: &Formula, atoms: &Atoms) -> BddResult<Option<BddResult<Route>>> {
        let claim = !self.claims_of(formula, atoms)?[formula.root().index()];
        if self.claims.as_constant(claim) == Some(false) {
            return Ok(None);
        }
        let goal = match self.claims[claim] {
            Core::Until(None, p, q) if !claim.is_negated() && !p.is_negated() && self.claims[p] == Core::True => {
                Some(q)
            }
            _ => None,
        };
        let watch = goal.and_then(|goal| match self.claims[goal] {
            Core::Atom(atom) => {
                Some(Test::State(if goal.is_negated() { self.atoms[&atom].not() } else { self.atoms[&atom].clone() }))
            }
            _ => None,
        });
        let is_monotone = [claim, !claim].map(|claim| self.claims.is_monotone(claim));
        let attempt = |session: &mut Self, scope| {
            session.labelled(scope, |labeller, initial| {
                let bdds = labeller.relation.bdds;
                let starts = bdds.and(initial, &labeller.fair)?;
                if scope == Scope::Found && !is_monotone[0] {
                    return Ok(bdds.and_not(initial, &labeller.set(!claim)?)?.is_false().then(|| bdds.constant(false)));
                }
                // A path from an initial state to a fair one is fair all along, so the way there need not be found.
                let failing = match goal.filter(|_| scope != Scope::Valid) {
                    Some(goal) => {
                        if labeller.set(goal)?.is_false() {
                            bdds.constant(false)
                        } else {
                            starts
                        }
                    }
                    None => bdds.and(&starts, &labeller.set(claim)?)?,
                };
                Ok((scope != Scope::Found || !failing.is_false()).then_some(failing))
            })
        };
        let scopes: &[Scope] =
            if is_monotone.contains(&true) { &[Scope::Found, Scope::Valid] } else { &[Scope::Valid] };
        let (failing, scope) = self.settle(scopes, watch.as_ref(), attempt)?;
        if !self.context.request.traces {
            return Ok((!failing.is_false()).then(|| Ok(Route::default())));
        }
        let witness = |labeller: &mut Labeller<'_, '_>, _: &Bdd| {
            labeller.witness(Walk::new(labeller.relation, failing.clone()), claim)
        };
        Ok((!failing.is_false()).then(|| self.labelled(scope, witness)))
    }

    fn ltl(&mut self, tableau: &Tableau) -> BddResult<Option<BddResult<Route>>> {
        let bdds = self.bdds;
        let justice = self.justice.clone();
        let own = tableau
            .justice
            .iter()
            .map(|&holds| self.relation.test(self.circuit, holds, false))
            .collect::<BddResult<Vec<_>>>()?;
        let sides =
            tableau.compassion.iter().map(|pair| Ok((self.circuit.truth(pair.0)?, self.circuit.truth(pair.1)?)));
        let mut compassion = sides.collect::<BddResult<Vec<_>>>()?;
        compassion.extend(self.compassion.iter().cloned());
        let fairness = Fairness { justice: own.iter().chain(&*justice).collect(), compassion };
        let starts = bdds.and(&self.initial, &bdds.all(self.circuit.truths(&tableau.initial)?)?)?;
        let product = std::cell::RefCell::new(None);
        let attempt = |session: &mut Self, scope| {
            let mut product = product.borrow_mut();
            if product.is_none() || scope == Scope::Reachable {
                *product =
                    Some(session.relation.extended(session.circuit, &tableau.variables, &tableau.transitions)?);
                session.circuit.forget();
            }
            let (states, Some(product)) = (session.states(scope)?, &*product) else { return Ok(None) };
            let core =
                product.hull(&states, &fairness, if fairness.compassion.is_empty() { &starts } else { &states })?;
            let ways = if fairness.compassion.is_empty() { core.clone() } else { product.until(&states, &core)? };
            Ok((scope != Scope::Found || bdds.intersects(&ways, &starts)?).then_some((core, ways)))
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
        let exprs = &self.circuit.exprs;
        let mut values = vec![None; self.cone.0.len()];
        for id in self.cone.variables() {
            values[id.index()] = Some(self.circuit.encoding.decode(exprs, id.now(), &point.values));
        }
        for &(id, value) in self.context.flat.constants.iter() {
            values[id.index()] = exprs.as_constant(value);
        }
        if let Some((id, value)) = point.by.and_then(|by| self.relation.moves[by].fixed) {
            values[id.index()] = Some(value);
        }
        values
    }

    /// Extends a route to the whole model, and replays it. `None` if it is not a path.
    fn trace(&self, route: &Route, broken: Broken<'_>) -> BddResult<Option<Trace>> {
        let system = self.context.system;
        let path = Vec::from_iter(route.points.iter().map(|point| self.decode(point)));
        let (steps, loop_from) = complete(system, &path, route.loop_from, self.context.meter)?;
        let named = |slots: &[i64], input: bool| {
            let variables = system.exprs.variables().filter(|(_, variable)| variable.input == input);
            variables
                .map(|(id, variable)| (variable.name.clone(), system.value(variable.sort, slots[id.now().index()])))
                .collect()
        };
        let leaving = &steps[..steps.len() - usize::from(loop_from.is_none())];
        // Whether a constraint is waived depends on other paths than this one.
        let mut justice = if self.context.request.is_fair { system.justice.clone() } else { Vec::new() };
        for waiver in self.context.request.waivers.iter().filter(|waiver| waiver.could_finish.is_some()) {
            justice[waiver.justice] = foreknow_ir::ExprId::TRUE;
        }
        Ok(replay::is_path_under(system, &justice, &steps, loop_from, broken).then(|| Trace {
            states: steps.iter().map(|slots| State { id: None, values: named(slots, false) }).collect(),
            actions: leaving.iter().map(|slots| Action::of_inputs(named(slots, true))).collect(),
            loop_from,
        }))
    }
}
