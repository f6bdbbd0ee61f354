//! A fair transition system over finite variables.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_source::Diagnostic;

use crate::{Evaluator, ExprId, Exprs, Slot, Value, Values, VarId, wrap};

/// The value of symbol number 0. Integers have 32 bits, so none is this large.
pub const FIRST_SYMBOL: i64 = 1 << 40;

/// How a value is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Boolean,
    /// An integer or a symbol.
    Scalar,
    Word {
        signed: bool,
        width: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    pub sort: Sort,
    pub domain: Values,
    /// An input labels a transition and is no part of a state.
    pub input: bool,
}

/// Something that SMV leaves undefined, and where it is written.
#[derive(Clone, Debug)]
pub struct Site {
    pub error: Diagnostic,
    /// The offending value, what to call it, and how to show it.
    pub culprit: Option<(ExprId, &'static str, Sort)>,
}

/// A constraint on initial states.
#[derive(Clone, Copy, Debug)]
pub struct Initial {
    pub holds: ExprId,
    /// The variable, if this is an `init` assignment.
    pub target: Option<VarId>,
    /// A fault that an engine must look for in the initial states. `holds` is true wherever it happens.
    pub fault: ExprId,
}

/// What a constraint gives values to, if it was written as an assignment or as one for each process.
#[derive(Clone, Copy, Debug)]
pub struct Assigned {
    pub target: VarId,
    /// The value, if it is a single one that can have no fault.
    pub value: Option<ExprId>,
}

/// A fair transition system over finite variables. Assignments have become constraints.
#[derive(Debug, Default)]
pub struct System {
    pub exprs: Exprs,
    pub symbols: Vec<Arc<str>>,
    pub initial: Vec<Initial>,
    /// What holds in every state.
    pub invariants: Vec<ExprId>,
    /// What holds of a state, the inputs and the next state.
    pub transitions: Vec<ExprId>,
    /// Whether every state is sure to have a successor, as the model is made of plain assignments.
    pub total: bool,
    /// The assignments among `invariants` and among `transitions`, by index. Short of a hazard, the target of each has
    /// a value that meets it, whatever the values of the other variables.
    pub assigned_always: BTreeMap<usize, Assigned>,
    pub assigned_next: BTreeMap<usize, Assigned>,
    pub justice: Vec<ExprId>,
    pub compassion: Vec<(ExprId, ExprId)>,
    /// Faults that reading the model could neither show nor rule out, which an engine must look for as it goes.
    /// A fault is 0, or one more than the number of the [`Site`] that is to blame.
    pub hazards: Vec<ExprId>,
    pub sites: Vec<Site>,
    /// The text of each atom of a CTL formula.
    pub atoms: BTreeMap<ExprId, String>,
}

impl System {
    pub fn value(&self, sort: Sort, value: i64) -> Value {
        match sort {
            Sort::Boolean => Value::Bool(value != 0),
            Sort::Word { signed, width } => Value::Word { signed, width, bits: wrap(value, width, false) as u64 },
            Sort::Scalar if value >= FIRST_SYMBOL => {
                Value::Symbol(self.symbols[(value - FIRST_SYMBOL) as usize].clone())
            }
            Sort::Scalar => Value::Int(value),
        }
    }

    /// The error for a `fault` that happens under these values. `shown` are the ones worth naming.
    pub fn fault_error(&self, fault: ExprId, values: &[i64], shown: &[Slot]) -> Diagnostic {
        let mut evaluator = Evaluator::new(&self.exprs);
        let site = &self.sites[evaluator.value(fault, values) as usize - 1];
        let mut parts: Vec<String> = Vec::new();
        for &slot in shown.iter().take(12) {
            let variable = self.exprs.variable(slot.variable());
            let value = self.value(variable.sort, values[slot.index()]);
            let name = &variable.name;
            parts.push(if slot.is_next() { format!("next({name}) = {value}") } else { format!("{name} = {value}") });
        }
        let when = (!parts.is_empty()).then(|| format!("when {}", parts.join(", ")));
        let culprit = site
            .culprit
            .map(|(expr, noun, sort)| format!("the {noun} is {}", self.value(sort, evaluator.value(expr, values))));
        match (culprit, when) {
            (Some(culprit), Some(when)) => site.error.clone().with_note(format!("{culprit} {when}")),
            (Some(culprit), None) => site.error.clone().with_note(culprit),
            (None, Some(when)) => site.error.clone().with_note(format!("this happens {when}")),
            (None, None) => site.error.clone(),
        }
    }
}
