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
        let mut branches = vec![Vec::new(); fired.len()];
        // For each choice so far, that it is made.
        let mut made = Vec::new();
        for (position, choice) in choices.iter().enumerate() {
            let mut is_open = any(exprs, choice, |_, each| ready[each]);
            if fired.len() > 1 {
                let rivals =
                    choices[..position].iter().zip(&made).filter(|(earlier, _)| earlier.regions & choice.regions != 0);
                let is_taken = exprs.or(&Vec::from_iter(rivals.map(|(_, &is_made)| is_made)));
                is_open = exprs.without(is_open, is_taken);
                made.push(is_open);
            }
            let outcome = match choice.transitions[..] {
                [only] => fires[only],
                _ => any(exprs, choice, |exprs, each| exprs.and(&[ready[each], fires[each]])),
            };
            branches[choice.home()].push((is_open, outcome));
        }
        for (branches, otherwise) in branches.iter().zip(none_fires) {
            let holds = self.exprs().case(branches, otherwise);
            self.lowered.constrain_steps(holds);
        }
        Ok(Chosen { fires, ready })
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
