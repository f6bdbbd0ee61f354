//! A system that is built from a machine, a tree or a FindMe model, with what people need to read it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreknow_runtime::Atom;
use rustc_hash::FxHashMap;

use crate::{Assigned, ExprId, FIRST_SYMBOL, Initial, Question, Sort, System, Value, Values, VarId, Variable};

/// An expression that has a name in the model.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub sort: Sort,
    pub value: ExprId,
}

/// Names may be any text. The [printer](crate::smv) makes them valid and distinct.
#[derive(Debug, Default)]
pub struct Lowered {
    pub system: System,
    /// What each atom of the model's specs has become.
    pub atoms: BTreeMap<Atom, ExprId>,
    /// What a state and a step stand for.
    pub comment: String,
    /// What a variable stands for, where its name does not say.
    pub notes: BTreeMap<VarId, String>,
    pub definitions: Vec<Definition>,
    symbols: FxHashMap<Arc<str>, i64>,
}

impl Lowered {
    pub fn add_state(&mut self, name: &str, sort: Sort, domain: Values) -> VarId {
        self.system.exprs.add_variable(Variable { name: name.into(), sort, domain, input: false })
    }

    pub fn add_input(&mut self, name: &str, sort: Sort, domain: Values) -> VarId {
        self.system.exprs.add_variable(Variable { name: name.into(), sort, domain, input: true })
    }

    /// The value of the symbol with this name.
    pub fn symbol(&mut self, name: &str) -> i64 {
        if let Some(&value) = self.symbols.get(name) {
            return value;
        }
        let value = FIRST_SYMBOL + self.system.symbols.len() as i64;
        let name: Arc<str> = name.into();
        self.system.symbols.push(name.clone());
        self.symbols.insert(name, value);
        value
    }

    /// A symbol that differs from all so far, and is named like `name`.
    pub fn fresh_symbol(&mut self, name: &str) -> i64 {
        if !self.symbols.contains_key(name) {
            return self.symbol(name);
        }
        self.fresh_symbol(&format!("{name}_{}", self.system.symbols.len()))
    }

    /// The inverse of [`System::value`]. `None` for a value that no variable here can have.
    pub fn number(&self, value: &Value) -> Option<i64> {
        match value {
            &Value::Bool(truth) => Some(truth.into()),
            &Value::Int(number) => Some(number),
            Value::Symbol(name) => self.symbols.get(name).copied(),
            Value::Real(_) | Value::Word { .. } => None,
        }
    }

    /// `value` must be in the variable's domain whatever the other variables are.
    pub fn assign_initial(&mut self, target: VarId, value: ExprId) {
        let read = self.system.exprs.read(target.now());
        let holds = self.system.exprs.equal(read, value);
        if holds != ExprId::TRUE {
            self.system.initial.push(Initial { holds, target: Some(target), fault: ExprId::FALSE });
        }
    }

    /// `value` must be in the variable's domain whatever the other variables are, in unreachable states too.
    pub fn assign_next(&mut self, target: VarId, value: ExprId) {
        let read = self.system.exprs.read(target.next());
        let holds = self.system.exprs.equal(read, value);
        if holds != ExprId::TRUE {
            self.system.assigned_next.insert(self.system.transitions.len(), Assigned { target, value: Some(value) });
            self.system.transitions.push(holds);
        }
    }

    /// Keeps a variable at its first value.
    pub fn freeze(&mut self, target: VarId) {
        let value = self.system.exprs.read(target.now());
        self.assign_next(target, value);
    }

    pub fn constrain_initial(&mut self, holds: ExprId) {
        if holds != ExprId::TRUE {
            self.system.initial.push(Initial { holds, target: None, fault: ExprId::FALSE });
        }
    }

    pub fn constrain_steps(&mut self, holds: ExprId) {
        if holds != ExprId::TRUE {
            self.system.transitions.push(holds);
        }
    }

    /// A question about the model as one about the system. Each of its atoms must have been lowered.
    pub fn question(&self, question: &Question) -> Question {
        question.map_atoms(&|atom| Atom::new(self.atoms[&atom].0))
    }
}
