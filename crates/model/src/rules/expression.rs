//! A checked expression over numbered inputs. It is total, and of bounded depth and size.

use foreknow_runtime::Operation;

/// Values are as [`Operation`] describes them.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum Expression {
    Constant(f64),
    /// What a name or a call stands for. Its reader numbers them.
    Input(u32),
    Apply(Operation, Vec<Expression>),
}

impl Expression {
    /// An operation, worked out at once if its operands are constants.
    pub(crate) fn apply(operation: Operation, operands: Vec<Self>) -> Self {
        let constant = operands.iter().all(|operand| matches!(operand, Self::Constant(_)));
        let applied = Self::Apply(operation, operands);
        if constant { Self::Constant(applied.value(&mut |_| 0.0)) } else { applied }
    }

    /// Its value. Inputs that cannot matter are not asked for.
    pub fn value(&self, input: &mut impl FnMut(u32) -> f64) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Input(number) => input(*number),
            Self::Apply(operation, operands) => {
                let mut rest = operands.iter();
                operation.apply(operands.len(), |wanted| match rest.next() {
                    Some(operand) if wanted => operand.value(input),
                    _ => 0.0,
                })
            }
        }
    }

    /// Whether a condition holds.
    pub fn holds(&self, input: &mut impl FnMut(u32) -> f64) -> bool {
        self.value(input) != 0.0
    }

    /// Its operands, if it has any.
    pub fn operands(&self) -> &[Self] {
        if let Self::Apply(_, operands) = self { operands } else { &[] }
    }

    /// Calls `visit` for each use of an input.
    pub fn inputs(&self, visit: &mut impl FnMut(u32)) {
        match self {
            Self::Input(number) => visit(*number),
            _ => self.operands().iter().for_each(|operand| operand.inputs(visit)),
        }
    }

    /// A least and a greatest value, between which it always lies.
    pub fn bounds(&self, input: &impl Fn(u32) -> (f64, f64)) -> (f64, f64) {
        match self {
            Self::Constant(value) => (*value, *value),
            Self::Input(number) => input(*number),
            Self::Apply(operation, operands) => {
                bounds(*operation, &operands.iter().map(|operand| operand.bounds(input)).collect::<Vec<_>>())
            }
        }
    }
}

/// The bounds of a result, from those of the operands. A divisor's must not take in 0.
pub(super) fn bounds(operation: Operation, operands: &[(f64, f64)]) -> (f64, f64) {
    use Operation::{Add, Choose, Divide, Max, Min, Mod, Multiply, Subtract};
    match (operation, operands) {
        (Choose, &[_, a, b]) => (a.0.min(b.0), a.1.max(b.1)),
        (Mod, &[a, b]) => {
            let most = b.0.abs().max(b.1.abs()) - 1.0;
            (a.0.min(0.0).max(-most), a.1.max(0.0).min(most))
        }
        (Add | Subtract | Multiply | Divide | Min | Max, &[a, b]) => {
            let corners = [[a.0, b.0], [a.0, b.1], [a.1, b.0], [a.1, b.1]].map(|corner| {
                let mut ends = corner.into_iter();
                operation.apply(2, |_| ends.next().unwrap_or(0.0))
            });
            (corners.into_iter().fold(f64::INFINITY, f64::min), corners.into_iter().fold(f64::NEG_INFINITY, f64::max))
        }
        _ => (0.0, 1.0),
    }
}
