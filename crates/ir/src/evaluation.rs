//! Plain evaluation of expressions. It shares no code with the compiled form, so it can check that form's work.

use foreknow_source::deeper;

use super::{Expr, ExprId, Exprs, wrap};

pub struct Evaluator<'a> {
    exprs: &'a Exprs,
    /// Each node's value, and the round in which it was found.
    known: Vec<(u64, i64)>,
    round: u64,
}

impl<'a> Evaluator<'a> {
    pub fn new(exprs: &'a Exprs) -> Self {
        Self { exprs, known: vec![(0, 0); exprs.node_count()], round: 0 }
    }

    /// The value of `id`, given a value for each slot.
    pub fn value(&mut self, id: ExprId, slots: &[i64]) -> i64 {
        self.round += 1;
        self.visit(id, slots)
    }

    /// The values of several expressions, whose common parts are worked out once.
    pub fn values(&mut self, ids: impl IntoIterator<Item = ExprId>, slots: &[i64]) -> Vec<i64> {
        self.round += 1;
        ids.into_iter().map(|id| self.visit(id, slots)).collect()
    }

    pub fn all_hold(&mut self, ids: impl IntoIterator<Item = ExprId>, slots: &[i64]) -> bool {
        self.round += 1;
        ids.into_iter().all(|id| self.visit(id, slots) != 0)
    }

    fn visit(&mut self, id: ExprId, slots: &[i64]) -> i64 {
        if self.known[id.index()].0 != self.round {
            let exprs = self.exprs;
            let mut of = |operand: ExprId| deeper(|| self.visit(operand, slots));
            let value = match &exprs[id] {
                Expr::Constant(value) => *value,
                Expr::Read(slot) => slots[slot.index()],
                Expr::Not(operand) => i64::from(of(*operand) == 0),
                Expr::And(operands) => i64::from(operands.iter().all(|&operand| of(operand) != 0)),
                Expr::Or(operands) => i64::from(operands.iter().any(|&operand| of(operand) != 0)),
                Expr::Binary(op, [a, b]) => op.apply(of(*a), of(*b)),
                Expr::Wrap { operand, width, signed } => wrap(of(*operand), *width, *signed),
                Expr::Among(subject, values) => i64::from(values.contains(of(*subject))),
                Expr::Case(parts) => {
                    let (mut branches, otherwise) = Exprs::branches(parts);
                    let chosen = branches.find(|&(guard, _)| of(guard) != 0);
                    of(chosen.map_or(otherwise, |(_, value)| value))
                }
            };
            self.known[id.index()] = (self.round, value);
        }
        self.known[id.index()].1
    }
}
