//! A listed model as one variable, with the action as an input. A dead end loops to itself.

use foreknow_ir::{Definition, ExprId, Lowered, Sort, Values, smv};

use super::{Kripke, Property};
use crate::formats::smv::write;
use crate::{Diagnostic, Spec, Value};

struct Lowering {
    lowered: Lowered,
    /// The symbol of each state.
    states: Vec<i64>,
    state: ExprId,
}

fn lost(message: String) -> Diagnostic {
    Diagnostic::warning("not-converted", message)
}

fn set_of(symbols: impl Iterator<Item = i64>) -> Values {
    Values::from_ranges(symbols.map(|symbol| (symbol, symbol)).collect())
}

impl Kripke {
    /// The model and `specs` as SMV, with a warning for each thing that SMV cannot hold.
    pub(crate) fn to_smv(&self, specs: &[Spec]) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
        let mut lowering = Lowering::of(self);
        let mut warnings = Vec::new();
        for property in &self.properties {
            if lowering.define(property).is_none() {
                let name = &property.name;
                warnings.push(lost(format!(
                    "`{name}` is left out, as it is not a 32-bit integer or a string in every state"
                )));
            }
        }
        if self.transitions.iter().any(|transition| transition.cost.is_some()) {
            warnings.push(lost("SMV has no costs, so those of the transitions are left out".into()));
        }
        for atom in specs.iter().flat_map(|spec| spec.question.atoms()) {
            if !lowering.lowered.atoms.contains_key(&atom) {
                let (_, holds) = &self.atoms[atom.index()];
                let holds = lowering.is_among((0..holds.len()).filter(|&state| holds[state]));
                lowering.lowered.atoms.insert(atom, holds);
            }
        }
        let label = |spec: &Spec, question| smv::Spec {
            name: spec.name.as_ref().map(|name| format!("formula_{name}")),
            comment: None,
            question,
        };
        let (text, left_out) = write::labelled(&lowering.lowered, specs, &label)?;
        warnings.extend(left_out);
        Ok((text, warnings))
    }
}

impl Lowering {
    fn of(kripke: &Kripke) -> Self {
        let mut lowered = Lowered::default();
        let states = Vec::from_iter(kripke.ids.iter().map(|id| lowered.fresh_symbol(&format!("s{id}"))));
        let mut actions = Vec::from_iter(kripke.actions.iter().map(|names| lowered.fresh_symbol(&names.join("_"))));
        let mut moves = vec![Vec::new(); states.len()];
        for transition in &kripke.transitions {
            moves[transition.from as usize].push((actions[transition.action as usize], states[transition.to as usize]));
        }
        if moves.iter().any(Vec::is_empty) {
            let stay = lowered.fresh_symbol("stay");
            actions.push(stay);
            for (own, &state) in moves.iter_mut().zip(&states).filter(|(own, _)| own.is_empty()) {
                own.push((stay, state));
            }
        }

        let variable = lowered.add_state("state", Sort::Scalar, set_of(states.iter().copied()));
        let input = lowered.add_input("action", Sort::Scalar, set_of(actions.into_iter()));
        let exprs = &mut lowered.system.exprs;
        let [state, next, action] = [variable.now(), variable.next(), input.now()].map(|slot| exprs.read(slot));
        let mut branches = Vec::new();
        for (&from, moves) in states.iter().zip(moves) {
            let moves = Vec::from_iter(moves.into_iter().map(|(name, to)| {
                let parts = [exprs.is(action, name), exprs.is(next, to)];
                exprs.and(&parts)
            }));
            branches.push((exprs.is(state, from), exprs.or(&moves)));
        }
        let steps = exprs.case(&branches, ExprId::FALSE);
        let initial = exprs.constant(states[kripke.initial as usize]);
        lowered.assign_initial(variable, initial);
        lowered.constrain_steps(steps);
        Self { lowered, states, state }
    }

    fn is_among(&mut self, states: impl Iterator<Item = usize>) -> ExprId {
        let symbols = set_of(states.map(|state| self.states[state]));
        self.lowered.system.exprs.among(self.state, &symbols)
    }

    /// Gives a property a definition of its name, if SMV can hold its values.
    fn define(&mut self, property: &Property) -> Option<()> {
        let name = property.name.to_string();
        if let Some((_, Value::Bool(_))) = property.values.first() {
            let holding = property.values.iter().filter(|(_, value)| *value == Value::Bool(true));
            let value = self.is_among(holding.map(|&(state, _)| state as usize));
            self.lowered.definitions.push(Definition { name, sort: Sort::Boolean, value });
            return Some(());
        }
        if property.values.len() != self.states.len() {
            return None;
        }
        let mut branches = Vec::new();
        for (state, value) in &property.values {
            let number = match value {
                &Value::Int(number) => i32::try_from(number).ok()?.into(),
                Value::Symbol(text) => self.lowered.symbol(text),
                _ => return None,
            };
            let exprs = &mut self.lowered.system.exprs;
            branches.push((exprs.is(self.state, self.states[*state as usize]), exprs.constant(number)));
        }
        let (_, last) = branches.pop()?;
        let value = self.lowered.system.exprs.case(&branches, last);
        self.lowered.definitions.push(Definition { name, sort: Sort::Scalar, value });
        Some(())
    }
}
