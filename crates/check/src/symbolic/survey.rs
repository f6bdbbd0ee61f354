//! What a session finds out besides verdicts: faults, dead ends, unfair starts, vacuous specs and the count of states.
//!
//! A warning is worth only so much. Unless the states were to be counted, the search for it ends after a share of the
//! work that the verdicts took.

use foreknow_ir::{Evaluator, ExprId};
use foreknow_model::{Diagnostic, Error};

use super::bdd::{Bdd, BddResult};
use super::completion::complete;
use super::relation::Test;
use super::session::{Scope, Session};
use super::task::Task;
use super::walk::Point;
use crate::{Count, State, warnings};

/// The steps that any search for a warning may take.
const LEAST_ALLOWANCE: u64 = 50_000;

impl Session<'_, '_> {
    /// The number of reachable states, if this cone is the whole model and they have all been found.
    pub(super) fn count(&self) -> Option<Count> {
        let is_known = self.is_explored() && *self.cone == self.context.flat.whole();
        is_known.then(|| Count(self.bdds.count(&self.reach.found, &self.relation.state)))
    }

    fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> BddResult<T>) -> BddResult<Option<T>> {
        let bdds = self.bdds;
        bdds.within(
            if self.context.meter.options.count_states {
                u64::MAX
            } else {
                LEAST_ALLOWANCE + bdds.steps() / if self.is_explored() { 1 } else { 4 }
            },
            || work(self),
        )
    }

    /// The error for a fault that can happen. The cone must be the whole model if there may be one.
    pub(super) fn first_fault(&mut self) -> BddResult<Option<Error>> {
        let (bdds, system) = (self.bdds, self.context.system);
        for &(fault, happens, initially) in &self.context.flat.faults {
            let slots = self.circuit.exprs.support(happens);
            let mut parts = self.circuit.typed(slots.iter().copied())?;
            parts.push(self.circuit.truth(happens)?);
            let open = Vec::from_iter(
                slots.into_iter().filter(|slot| slot.is_next() || system.exprs.variable(slot.variable()).input),
            );
            let gone =
                bdds.var_set(open.iter().flat_map(|&slot| self.circuit.encoding.vars(slot)).collect(), Vec::new());
            let happens = bdds.all(parts)?;
            let prone = Test::State(bdds.and_exists(&happens, &bdds.constant(true), &gone)?);
            if happens.is_false()
                || !(if initially { self.relation.passes(&self.initial, &prone) } else { self.can_pass(&prone) })?
            {
                continue;
            }
            let route = self.route_to(&prone)?;
            let path = Vec::from_iter(route.points.iter().map(|point| self.decode(point)));
            let mut slots = complete(system, &path, None, self.context.meter)?.0.pop().unwrap_or_default();
            let mut values = route.points[route.points.len() - 1].values.clone();
            let state = bdds.cube(self.relation.state.iter().map(|&var| (var, values[var as usize])));
            bdds.pick(&bdds.and(&happens, &state)?, &mut values);
            open.iter()
                .for_each(|&slot| slots[slot.index()] = self.circuit.encoding.decode(&system.exprs, slot, &values));
            let mut evaluator = Evaluator::new(&system.exprs);
            let flat = self.context.flat;
            flat.constants.iter().for_each(|&(id, _)| slots[id.next().index()] = slots[id.now().index()]);
            for (target, value) in
                system.assigned_always.values().filter_map(|assigned| Some((assigned.target, assigned.value?)))
            {
                let later = Vec::from_iter((0..slots.len()).map(|slot| slots[slot | 1]));
                slots[target.next().index()] = evaluator.value(value, &later);
            }
            let error = match evaluator.value(fault, &slots) {
                0 => Diagnostic::error("undefined-value", "a reachable state has a value that SMV leaves undefined")
                    .at(self.context.model.place()),
                _ => system.fault_error(fault, &slots, &system.exprs.support(fault)),
            };
            return Ok(Some(error.into()));
        }
        self.circuit.forget();
        Ok(None)
    }

    /// The cone's part of one of `states`, which must not be empty.
    fn example(&self, states: &Bdd) -> State {
        let (system, mut values) = (self.context.system, vec![false; self.bdds.var_count()]);
        self.bdds.pick(states, &mut values);
        let known = system
            .exprs
            .variables()
            .zip(self.decode(&Point { values, by: None }))
            .filter(|((_, variable), _)| !variable.input);
        let named = known
            .filter_map(|((_, variable), value)| Some((variable.name.clone(), system.value(variable.sort, value?))));
        State { id: None, values: named.collect() }
    }

    /// Warns of an empty initial set and of dead ends, and if there is a `temporal` spec, of unfair initial states.
    pub(super) fn survey(&mut self, temporal: bool) -> BddResult<()> {
        let (model, is_total) = (self.context.model, self.context.flat.is_total());
        if self.initial.is_false() {
            self.warnings.push(warnings::of_no_initial_state(model));
            return Ok(());
        }
        if !is_total {
            let unsettled = || {
                let warning = Diagnostic::warning(
                    "dead-ends-unknown",
                    "the specs were settled before it was known whether every reachable state has a successor",
                );
                Some(warning.with_hint("`--count-states` finds out".to_owned()))
            };
            let warning = self.briefly(Self::dead_end)?.unwrap_or_else(unsettled);
            self.warnings.extend(warning.map(|warning| warning.at(model.place())));
        }
        if temporal && !(is_total && self.context.flat.justice.is_empty()) {
            let warning = self.briefly(Self::unfair_start)?.flatten();
            self.warnings.extend(warning);
        }
        Ok(())
    }

    fn dead_end(&mut self) -> BddResult<Option<Diagnostic>> {
        let attempt = |session: &mut Self, scope| {
            let (states, bdds) = (session.states(scope)?, session.bdds);
            let dead = bdds.and_not(&states, &session.relation.before(&bdds.constant(true), None, &states)?)?;
            Ok(match scope {
                Scope::Valid => (!bdds.intersects(&session.relation.until(&states, &dead)?, &session.initial)?)
                    .then(|| bdds.constant(false)),
                _ => (scope == Scope::Reachable || !dead.is_false()).then_some(dead),
            })
        };
        let (dead, _): (Bdd, _) = self.settle(&[Scope::Found, Scope::Valid], None, attempt)?;
        if dead.is_false() {
            return Ok(None);
        }
        let count = self.bdds.count(&dead, &self.relation.state);
        let is_exact = self.count().is_some();
        Ok(Some(warnings::of_smv_dead_ends(count, is_exact, &self.example(&dead))))
    }

    fn unfair_start(&mut self) -> BddResult<Option<Diagnostic>> {
        let attempt = |session: &mut Self, scope| {
            let ignored =
                session.labelled(scope, |labeller, initial| labeller.relation.bdds.and_not(initial, &labeller.fair))?;
            Ok((scope != Scope::Found || ignored.is_false()).then_some(ignored))
        };
        let (ignored, _) = self.settle(&[Scope::Valid, Scope::Found], None, attempt)?;
        let some = match &ignored {
            _ if ignored.is_false() => return Ok(None),
            _ if ignored == self.initial => None,
            _ => Some(("some".to_owned(), self.example(&ignored))),
        };
        Ok(Some(warnings::of_unfair_starts(self.context.model, !self.context.flat.justice.is_empty(), some)))
    }

    /// Warns if a spec that holds does so only because a premise never does.
    pub(super) fn look_for_vacuity(&mut self, task: &Task<'_>) -> BddResult<()> {
        match *task {
            Task::Invariant { on_steps, premise: Some((holds, place, text)), .. } if !self.initial.is_false() => {
                let is_idle = self.briefly(|session| session.is_met(holds, on_steps))? == Some(false);
                self.warnings.extend(is_idle.then(|| warnings::of_premise(place, text, false)));
            }
            Task::Ctl { formula, premises, ref atoms } if !premises.is_empty() => {
                self.briefly(|session| {
                    let claims = session.claims_of(formula, atoms)?;
                    for premise in premises {
                        let claim = claims[premise.node.index()];
                        let attempt = |session: &mut Self, scope| {
                            session.labelled(scope, |labeller, initial| {
                                let (bdds, met) = (labeller.relation.bdds, labeller.set(claim)?);
                                let is_idle =
                                    if premise.initially { !bdds.intersects(&met, initial)? } else { met.is_false() };
                                let is_sure = scope == Scope::Reachable || is_idle == (scope == Scope::Valid);
                                Ok(is_sure
                                    .then_some((is_idle && bdds.intersects(initial, &labeller.fair)?, !met.is_false())))
                            })
                        };
                        let scopes = [Scope::Valid, Scope::Found];
                        let scopes = &scopes[..1 + usize::from(session.claims.is_monotone(claim))];
                        if let ((true, initially), _) = session.settle(scopes, None, attempt)? {
                            session.warnings.push(warnings::of_premise(&premise.place, &premise.text, initially));
                        }
                    }
                    Ok(())
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn is_met(&mut self, holds: ExprId, on_steps: bool) -> BddResult<bool> {
        let test = self.relation.test(self.circuit, holds, on_steps)?;
        self.can_pass(&test)
    }
}
