//! A checked expression over numbered inputs. It is total, and of bounded depth and size.

use foreknow_ir::{Bounds, Op};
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
            _ => {
                for operand in self.operands() {
                    operand.inputs(visit);
                }
            }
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

impl Expression {
    /// It with each input replaced.
    pub(crate) fn substitute(&self, input: &mut impl FnMut(u32) -> Self) -> Self {
        match self {
            Self::Constant(_) => self.clone(),
            Self::Input(number) => input(*number),
            Self::Apply(operation, operands) => {
                Self::apply(*operation, operands.iter().map(|operand| operand.substitute(input)).collect())
            }
        }
    }

    /// As [`bounds`](Self::bounds), but it also follows conditions and curves. Where each input has one value, so has this.
    pub fn narrow_bounds(&self, input: &impl Fn(u32) -> (f64, f64)) -> (f64, f64) {
        use Operation::{And, Choose, Or};
        let Self::Apply(operation, operands) = self else { return self.bounds(input) };
        match operation {
            And | Or => {
                let settling = f64::from(u8::from(*operation == Or));
                let mut is_open = false;
                for operand in operands {
                    let (least, most) = operand.narrow_bounds(input);
                    if least == most && least == settling {
                        return (settling, settling);
                    }
                    is_open |= least != most;
                }
                if is_open { (0.0, 1.0) } else { (1.0 - settling, 1.0 - settling) }
            }
            Choose => match operands[0].narrow_bounds(input) {
                (0.0, 0.0) => operands[2].narrow_bounds(input),
                (1.0, 1.0) => operands[1].narrow_bounds(input),
                test => bounds(Choose, &[test, operands[1].narrow_bounds(input), operands[2].narrow_bounds(input)]),
            },
            _ => {
                let mut parts = [(0.0, 0.0); 3];
                for (part, operand) in parts.iter_mut().zip(operands) {
                    *part = operand.narrow_bounds(input);
                }
                narrow_bounds(*operation, &parts[..operands.len()])
            }
        }
    }
}

fn narrow_bounds(operation: Operation, operands: &[(f64, f64)]) -> (f64, f64) {
    use Operation::*;
    let at = |values: &[f64]| {
        let mut rest = values.iter().copied();
        operation.apply(operands.len(), |_| rest.next().unwrap_or(0.0))
    };
    let is_point = |&(least, most): &(f64, f64)| least == most;
    match (operation, operands) {
        _ if operands.iter().all(is_point) => {
            let value = at(&[0, 1, 2].map(|place| operands.get(place).map_or(0.0, |&(least, _)| least)));
            (value, value)
        }
        (Less | AtMost, &[(a_low, a_high), (b_low, b_high)]) => (at(&[a_high, b_low]), at(&[a_low, b_high])),
        (Equal | Unequal, &[(a_low, a_high), (b_low, b_high)]) if a_high < b_low || b_high < a_low => {
            (at(&[a_low, b_low]), at(&[a_low, b_low]))
        }
        (RisingSteps | FallingSteps, &[(least, most), low, high]) if is_point(&low) && is_point(&high) => {
            let [first, last] = [least, most].map(|x| at(&[x, low.0, high.0]));
            (first.min(last), first.max(last))
        }
        // A product that would be too small for a float is made the least normal one, which is above some others.
        (Multiply, &[(a_low, a_high), (b_low, b_high)]) if a_low >= 0.0 && b_low >= 0.0 => {
            let most = at(&[a_high, b_high]);
            ((a_low * b_low).max(0.0), if most > 0.0 { most.max(f64::MIN_POSITIVE) } else { 0.0 })
        }
        (Subtract, &[(a_low, a_high), (b_low, b_high)]) => (a_low - b_high, a_high - b_low),
        _ => bounds(operation, operands),
    }
}

/// The bounds of a result, from those of the operands. The arithmetic of whole numbers is the IR's.
pub(super) fn bounds(operation: Operation, operands: &[(f64, f64)]) -> (f64, f64) {
    let (op, a, b) = match (operation, operands) {
        (Operation::Choose, &[_, (a_low, a_high), (b_low, b_high)]) => return (a_low.min(b_low), a_high.max(b_high)),
        (Operation::Min, &[(a_low, a_high), (b_low, b_high)]) => return (a_low.min(b_low), a_high.min(b_high)),
        (Operation::Max, &[(a_low, a_high), (b_low, b_high)]) => return (a_low.max(b_low), a_high.max(b_high)),
        (Operation::Add, &[a, b]) => (Op::Add, a, b),
        (Operation::Subtract, &[a, b]) => (Op::Subtract, a, b),
        (Operation::Multiply, &[a, b]) => (Op::Multiply, a, b),
        (Operation::Divide, &[a, b]) => (Op::Divide, a, b),
        (Operation::Mod, &[a, b]) => (Op::Remainder, a, b),
        // A truth, or a fuzzy degree.
        _ => return (0.0, 1.0),
    };
    if let (Some(a), Some(b)) = (whole(a), whole(b)) {
        let Bounds { low, high } = op.bounds(a, b);
        return (low as f64, high as f64);
    }
    // What is left are weights. They are never negative, and are only added and multiplied.
    let (a_low, a_high) = a;
    let (b_low, b_high) = b;
    match op {
        Op::Add => (a_low + b_low, a_high + b_high),
        // `max` turns the NaN of infinity times zero into zero.
        Op::Multiply if a_low >= 0.0 && b_low >= 0.0 => (a_low * b_low, (a_high * b_high).max(0.0)),
        _ => (f64::NEG_INFINITY, f64::INFINITY),
    }
}

/// Bounds whose ends are whole numbers of 32 bits, so that no product of two overflows the IR's 64.
fn whole((low, high): (f64, f64)) -> Option<Bounds> {
    let fits = |end: f64| end.fract() == 0.0 && end.abs() <= -f64::from(i32::MIN);
    (fits(low) && fits(high)).then_some(Bounds { low: low as i64, high: high as i64 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_covers(operation: Operation, a: [f64; 3], b: [f64; 3]) {
        let (low, high) = bounds(operation, &[(a[0], a[2]), (b[0], b[2])]);
        for (x, y) in a.into_iter().flat_map(|x| b.map(|y| (x, y))) {
            let applied = Expression::Apply(operation, vec![Expression::Constant(x), Expression::Constant(y)]);
            assert!((low..=high).contains(&applied.value(&mut |_| 0.0)), "{operation:?} of {x} and {y}");
        }
    }

    #[test]
    fn bounds_cover_what_the_runtime_computes() {
        use Operation::{Add, Divide, Max, Min, Mod, Multiply, Subtract};
        let ranges = [-2e9, -9.0, -3.0, 1.0, 6.0, 2e9].map(|low| [low, low + 1.0, low + 2.0]);
        for (a, b) in ranges.into_iter().flat_map(|a| ranges.map(|b| (a, b))) {
            for operation in [Add, Subtract, Multiply, Divide, Mod, Min, Max] {
                assert_covers(operation, a, b);
            }
        }
        let weights = [[0.0, 0.0, 0.0], [0.0, 0.5, 1.0], [0.25, 3.0, 7.5], [2.0, 1e12, 1e15]];
        for (a, b) in weights.into_iter().flat_map(|a| weights.map(|b| (a, b))) {
            for operation in [Add, Multiply, Min, Max] {
                assert_covers(operation, a, b);
            }
        }
    }
}
