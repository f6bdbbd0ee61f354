//! What a session finds out besides verdicts: faults, dead ends, unfair starts, vacuous specs and the count of states.
//!
//! A warning is worth only so much. Unless the states were to be counted, the search for it ends after a share of the
//! work that the verdicts took.

use foreknow_ir::{Evaluator, ExprId, Slot};
use foreknow_model::{Diagnostic, Error};

use super::bdd::{Bdd, BddResult};
use super::completion::complete;
use super::cone::Hazard;
use super::relation::Test;
use super::session::{Scope, Session};
use super::task::Task;
use super::walk::Point;
use crate::ctl::Claim;
use crate::{Count, State, warnings};

/// The steps that any search for a warning may take.
const LEAST_ALLOWANCE: u64 = 50_000;

impl Session<'_, '_> {
    /// The number of reachable states, if this cone is the whole model and they have all been found.
    pub(super) fn count(&self) -> Option<Count> {
        let is_known = self.is_explored() && *self.cone == self.context.flat.whole();
        is_known.then(|| Count(self.bdds.count(&self.reach.found, &self.relation.state)))
    }

    /// The result of `work`, unless it takes more steps than a warning is worth.
    fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> BddResult<T>) -> BddResult<Option<T>> {
        let bdds = self.bdds;
        let budget = if self.context.meter.options.count_states {
            u64::MAX
        } else if self.is_explored() {
            LEAST_ALLOWANCE + bdds.steps()
        } else {
            LEAST_ALLOWANCE + bdds.steps() / 4
        };
        bdds.within(budget, || work(self))
    }

    /// The error for a fault that can happen. The cone must be the whole model if there may be one.
    pub(super) fn first_fault(&mut self) -> BddResult<Option<Error>> {
        let bdds = self.bdds;
        let system = self.context.system;
        for &Hazard { fault, happens, initially } in &self.context.flat.faults {
            let slots = self.circuit.exprs.support(happens);
            let mut parts = self.circuit.typed(slots.iter().copied())?;
            parts.push(self.circuit.truth(happens)?);
            // A state is prone to the fault if any inputs and next values bring it about, with or without a transition.
            let open = Vec::from_iter(
                slots.into_iter().filter(|slot| slot.is_next() || system.exprs.variable(slot.variable()).input),
            );
            let open_vars =
                bdds.var_set(open.iter().flat_map(|&slot| self.circuit.encoding.vars(slot)).collect(), Vec::new());
            let happens = bdds.all(parts)?;
            let prone = Test::State(bdds.and_exists(&happens, &bdds.constant(true), &open_vars)?);
            if happens.is_false() {
                continue;
            }
            let is_reached =
                if initially { self.relation.passes(&self.initial, &prone)? } else { self.can_pass(&prone)? };
            if !is_reached {
                continue;
            }
            let slots = self.values_at_fault(&prone, &happens, &open)?;
            let error = if Evaluator::new(&system.exprs).value(fault, &slots) == 0 {
                Diagnostic::error("undefined-value", "a reachable state has a value that SMV leaves undefined")
                    .at(self.context.model.place())
            } else {
                system.fault_error(fault, &slots, &system.exprs.support(fault))
            };
            return Ok(Some(error.into()));
        }
        self.circuit.forget();
        Ok(None)
    }

    /// A value for every slot of the model: a reachable state that is `prone` to a fault, and values of the `open`
    /// slots with which it `happens`.
    fn values_at_fault(&self, prone: &Test, happens: &Bdd, open: &[Slot]) -> BddResult<Vec<i64>> {
        let bdds = self.bdds;
        let system = self.context.system;
        let route = self.route_to(prone)?;
        let path = Vec::from_iter(route.points.iter().map(|point| self.decode(point)));
        let (mut steps, _) = complete(system, &path, None, self.context.meter)?;
        let mut slots = steps.pop().unwrap_or_default();

        let mut values = route.points[route.points.len() - 1].values.clone();
        let state = bdds.cube(self.relation.state.iter().map(|&var| (var, values[var as usize])));
        bdds.pick(&bdds.and(happens, &state)?, &mut values);
        for &slot in open {
            slots[slot.index()] = self.circuit.encoding.decode(&system.exprs, slot, &values);
        }

        // The variables that were inlined have no bits, so their next values are worked out.
        for &(id, _) in &self.context.flat.constants {
            slots[id.next().index()] = slots[id.now().index()];
        }
        let mut evaluator = Evaluator::new(&system.exprs);
        for assigned in system.assigned_always.values() {
            if let Some(value) = assigned.value {
                let later = Vec::from_iter((0..slots.len()).map(|slot| slots[slot | 1]));
                slots[assigned.target.next().index()] = evaluator.value(value, &later);
            }
        }
        Ok(slots)
    }

    /// The cone's part of one of `states`, which must not be empty.
    fn example(&self, states: &Bdd) -> State {
        let system = self.context.system;
        let mut values = vec![false; self.bdds.var_count()];
        self.bdds.pick(states, &mut values);
        let known = self.decode(&Point { values, by: None });
        let mut named = Vec::new();
        for (id, variable) in system.exprs.variables().filter(|(_, variable)| !variable.input) {
            if let Some(value) = known[id.index()] {
                named.push((variable.name.clone(), system.value(variable.sort, value)));
            }
        }
        State { id: None, values: named }
    }

    /// Warns of an empty initial set and of dead ends, and if there is a `temporal` spec, of unfair initial states.
    pub(super) fn survey(&mut self, temporal: bool) -> BddResult<()> {
        let model = self.context.model;
        let is_total = self.context.flat.is_total();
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
            let bdds = session.bdds;
            let states = session.states(scope)?;
            let dead = bdds.and_not(&states, &session.relation.before(&bdds.constant(true), None, &states)?)?;
            Ok(match scope {
                // A valid dead end may be out of reach, so all states can only show that there is none.
                Scope::Valid => {
                    let is_reached = bdds.intersects(&session.relation.until(&states, &dead)?, &session.initial)?;
                    (!is_reached).then(|| bdds.constant(false))
                }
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
        if ignored.is_false() {
            return Ok(None);
        }
        let some = (ignored != self.initial).then(|| ("some".to_owned(), self.example(&ignored)));
        Ok(Some(warnings::of_unfair_starts(self.context.model, !self.context.flat.justice.is_empty(), some)))
    }

    /// Warns if a spec that holds does so only because a premise never does.
    pub(super) fn look_for_vacuity(&mut self, task: &Task<'_>) -> BddResult<()> {
        match *task {
            Task::Invariant { on_steps, premise: Some((holds, place, text)), .. } if !self.initial.is_false() => {
                let is_met = self.briefly(|session| session.is_met(holds, on_steps))?;
                if is_met == Some(false) {
                    self.warnings.push(warnings::of_premise(place, text, false));
                }
            }
            Task::Ltl { formula, ref atoms, .. } => {
                for (premise, place, text) in &formula.premises {
                    if self.briefly(|session| session.is_met(atoms[premise], false))? == Some(false) {
                        self.warnings.push(warnings::of_premise(place, text, false));
                    }
                }
            }
            Task::Ctl { formula, premises, ref atoms } if !premises.is_empty() => {
                self.briefly(|session| {
                    let claims = session.claims_of(formula, atoms)?;
                    for premise in premises {
                        if let Some(initially) = session.vacuity(claims[premise.node.index()], premise.initially)? {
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

    /// If a premise never holds where it is asked: whether it does hold in some later state.
    fn vacuity(&mut self, premise: Claim, initially: bool) -> BddResult<Option<bool>> {
        let attempt = |session: &mut Self, scope| {
            session.labelled(scope, |labeller, initial| {
                let bdds = labeller.relation.bdds;
                let met = labeller.set(premise)?;
                let is_idle = if initially { !bdds.intersects(&met, initial)? } else { met.is_false() };
                // All states can show only that it never holds, and those found so far only that it does.
                let is_sure = scope == Scope::Reachable || is_idle == (scope == Scope::Valid);
                // With no fair start every spec holds, and there is another warning for that.
                let is_vacuous = is_idle && bdds.intersects(initial, &labeller.fair)?;
                Ok(is_sure.then_some(is_vacuous.then_some(!met.is_false())))
            })
        };
        let scopes: &[Scope] =
            if self.claims.is_monotone(premise) { &[Scope::Valid, Scope::Found] } else { &[Scope::Valid] };
        let (vacuity, _) = self.settle(scopes, None, attempt)?;
        Ok(vacuity)
    }

    fn is_met(&mut self, holds: ExprId, on_steps: bool) -> BddResult<bool> {
        let test = self.relation.test(self.circuit, holds, on_steps)?;
        self.can_pass(&test)
    }
}
