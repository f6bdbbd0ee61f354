//! Which transitions fire in a step.

use foreknow_ir::{ExprId, Exprs};
use foreknow_runtime::machine::step::Choice;

use super::terms::Terms;
use super::{Fired, Lowering};
use crate::Diagnostic;
use crate::rules::{Expression, ValueTable};

/// Conditions on a step, one for each transition.
pub(super) struct Chosen {
    pub(super) fires: Vec<ExprId>,
    /// It could fire if no other came first.
    pub(super) ready: Vec<ExprId>,
}

impl Lowering<'_> {
    /// `terms` are the inputs as the guards see them.
    pub(super) fn choose_transitions(
        &mut self,
        terms: &Terms<'_>,
        fired: &[Fired],
        within: &[ExprId],
    ) -> Result<Chosen, Diagnostic> {
        let file = self.file;
        let choices = file.program.choices();
        let exprs = &mut self.lowered.system.exprs;
        let mut ready = Vec::new();
        for transition in &file.chart().transitions {
            let mut conditions =
                vec![within[transition.source], terms.condition(exprs, &file.expression(transition.guard))];
            if let Some(weight) = transition.weight {
                conditions.push(terms.is_positive(exprs, &file.expression(weight)));
            }
            ready.push(exprs.and(&conditions));
        }
        for choice in choices.iter().filter(|choice| choice.is_scored) {
            self.keep_best(terms, choice, within, &mut ready)?;
        }

        let exprs = &mut self.lowered.system.exprs;
        let mut fires = vec![ExprId::FALSE; ready.len()];
        let mut none_fires = Vec::new();
        for Fired { choice, transitions } in fired {
            let next = exprs.read(choice.variable.next());
            for (&transition, &symbol) in transitions.iter().zip(&choice.symbols) {
                fires[transition] = exprs.is(next, symbol);
            }
            none_fires.push(exprs.is(next, choice.symbols[transitions.len()]));
        }
        if let [nothing] = none_fires[..] {
            let mut branches = Vec::new();
            for choice in choices {
                let outcome = match choice.transitions[..] {
                    [only] => fires[only],
                    _ => any(exprs, choice, |exprs, each| exprs.and(&[ready[each], fires[each]])),
                };
                branches.push((any(exprs, choice, |_, each| ready[each]), outcome));
            }
            let holds = exprs.case(&branches, nothing);
            self.lowered.constrain_steps(holds);
        } else {
            self.choose_in_regions(&ready, &fires);
        }
        Ok(Chosen { fires, ready })
    }

    /// Each choice falls to one of its ready transitions. That fires, unless an earlier one has taken one of its regions.
    fn choose_in_regions(&mut self, ready: &[ExprId], fires: &[ExprId]) {
        let program = &self.file.program;
        let mut earlier = Vec::new();
        for choice in program.choices() {
            let exprs = self.exprs();
            let mut constraints = Vec::new();
            let mut outcomes = Vec::new();
            for (place, &each) in choice.transitions.iter().enumerate() {
                let rivals = earlier.iter().filter(|&&rival| program.conflict(rival, each));
                let is_taken = exprs.or(&Vec::from_iter(rivals.map(|&rival| fires[rival])));
                let is_free = exprs.without(ready[each], is_taken);
                constraints.push(exprs.implies(fires[each], is_free));
                // Those of one home are values of one variable, and so exclude each other already.
                for &other in
                    choice.transitions[..place].iter().filter(|&&other| program.home(other) != program.home(each))
                {
                    let both = exprs.and(&[fires[each], fires[other]]);
                    constraints.push(exprs.not(both));
                }
                outcomes.extend([fires[each], exprs.and(&[ready[each], is_taken])]);
            }
            let is_open = any(exprs, choice, |_, each| ready[each]);
            let has_outcome = exprs.or(&outcomes);
            constraints.push(exprs.implies(is_open, has_outcome));
            let holds = exprs.and(&constraints);
            self.lowered.constrain_steps(holds);
            earlier.extend(&choice.transitions);
        }
    }

    /// Leaves a transition with a score ready only where it is the best, and leads elsewhere.
    fn keep_best(
        &mut self,
        terms: &Terms<'_>,
        choice: &Choice,
        within: &[ExprId],
        ready: &mut [ExprId],
    ) -> Result<(), Diagnostic> {
        let file = self.file;
        let chart = file.chart();
        let exprs = self.exprs();
        let bounds = |part: &Expression| part.bounds(&|input| file.domain(input).bounds());
        let stays =
            |transition: usize| chart.transitions[transition].target.map_or(ExprId::FALSE, |target| within[target]);
        let nothing = ValueTable::new(exprs, Vec::new());
        let mut scores = Vec::new();
        for &transition in &choice.transitions {
            let score =
                chart.transitions[transition].score.map_or(Expression::Constant(0.0), |score| file.expression(score));
            let values = terms.values(exprs, &score, &bounds).ok_or_else(|| {
                Diagnostic::error("too-large", "a score has too many values to list")
                    .at(file.transitions[transition].place.clone())
            })?;
            let values = values.with_hysteresis(exprs, stays(transition), chart.states[choice.source].hysteresis);
            scores.push(ValueTable::choose(exprs, ready[transition], &values, &nothing));
        }
        let ranks = ValueTable::ranks(exprs, &scores);
        for (place, &transition) in choice.transitions.iter().enumerate() {
            let beats = Vec::from_iter((0..ranks.len()).map(|other| ValueTable::beats(exprs, &ranks, place, other)));
            let is_best = exprs.and(&beats);
            ready[transition] = exprs.without(is_best, stays(transition));
        }
        Ok(())
    }
}

fn any(exprs: &mut Exprs, choice: &Choice, mut holds: impl FnMut(&mut Exprs, usize) -> ExprId) -> ExprId {
    let each = Vec::from_iter(choice.transitions.iter().map(|&transition| holds(exprs, transition)));
    exprs.or(&each)
}
