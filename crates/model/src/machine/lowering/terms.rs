//! A machine's expressions in the IR, which has no floats and no weights.
//!
//! A float is one of a few known numbers, each under a condition, so a comparison is made for each of them. Of a
//! weight only its sign matters.

use foreknow_ir::{ExprId, Exprs, Op};
use foreknow_runtime::Operation::{self, *};

use crate::rules::{Expression, ValueTable};

/// How the IR holds the values of an input.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Encoding {
    Boolean,
    Integer,
    /// The symbol of each member.
    List(Vec<i64>),
    Float(Vec<FloatSample>),
}

/// A number that a float can be, and the symbol that stands for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FloatSample {
    pub(super) number: f64,
    pub(super) symbol: i64,
}

/// The value of each input at some point of a tick.
#[derive(Clone)]
pub(super) struct Terms<'a> {
    pub(super) inputs: Vec<ExprId>,
    pub(super) encodings: &'a [Encoding],
    /// Whether an expression can be below zero.
    pub(super) may_be_negative: &'a dyn Fn(&Expression) -> bool,
}

#[derive(Clone, Copy)]
enum Number {
    Known(f64),
    Whole(ExprId),
}

impl Encoding {
    pub(super) fn encode(&self, value: f64) -> i64 {
        match self {
            Self::Boolean => i64::from(value != 0.0),
            Self::Integer => value as i64,
            Self::List(symbols) => symbols[value as usize],
            Self::Float(samples) => samples.iter().find(|sample| sample.number == value).unwrap_or(&samples[0]).symbol,
        }
    }

    pub(super) fn decode(&self, code: i64) -> Option<f64> {
        match self {
            Self::Boolean | Self::Integer => Some(code as f64),
            Self::List(symbols) => symbols.iter().position(|&symbol| symbol == code).map(|position| position as f64),
            Self::Float(samples) => samples.iter().find(|sample| sample.symbol == code).map(|sample| sample.number),
        }
    }
}

/// `operation` must be a comparison.
fn compare(exprs: &mut Exprs, operation: Operation, a: ExprId, b: ExprId) -> ExprId {
    match operation {
        Less => exprs.less(a, b),
        AtMost => exprs.at_most(a, b),
        Equal => exprs.equal(a, b),
        _ => {
            let are_equal = exprs.equal(a, b);
            exprs.not(are_equal)
        }
    }
}

/// Compares two numbers. A known one is rounded in the direction that keeps the answer.
fn compare_numbers(exprs: &mut Exprs, operation: Operation, a: Number, b: Number) -> ExprId {
    let known = |a: f64, b: f64| {
        let holds = Expression::apply(operation, vec![Expression::Constant(a), Expression::Constant(b)]);
        if holds.holds(&mut |_| 0.0) { ExprId::TRUE } else { ExprId::FALSE }
    };
    // Every whole number compares with such a value as 0 does.
    let is_beyond =
        |value: f64| value.abs() > i32::MAX.into() || (matches!(operation, Equal | Unequal) && value.fract() != 0.0);
    let mut rounded = |value: f64, is_left: bool| {
        exprs.constant(if is_left == (operation == Less) { value.floor() } else { value.ceil() } as i64)
    };
    let (a, b) = match (a, b) {
        (Number::Known(a), Number::Known(b)) => return known(a, b),
        (Number::Known(a), _) if is_beyond(a) => return known(a, 0.0),
        (_, Number::Known(b)) if is_beyond(b) => return known(0.0, b),
        (Number::Known(a), Number::Whole(b)) => (rounded(a, true), b),
        (Number::Whole(a), Number::Known(b)) => (a, rounded(b, false)),
        (Number::Whole(a), Number::Whole(b)) => (a, b),
    };
    compare(exprs, operation, a, b)
}

impl Terms<'_> {
    /// `None` for constants, and choices among them, which take the encoding of what they meet.
    fn encoding(&self, expression: &Expression) -> Option<&Encoding> {
        match expression {
            Expression::Constant(_) => None,
            Expression::Input(input) => Some(&self.encodings[*input as usize]),
            Expression::Apply(Choose, operands) => self.encoding(&operands[1]).or_else(|| self.encoding(&operands[2])),
            Expression::Apply(Not | And | Or | Equal | Unequal | Less | AtMost, _) => Some(&Encoding::Boolean),
            Expression::Apply(..) => Some(&Encoding::Integer),
        }
    }

    pub(super) fn condition(&self, exprs: &mut Exprs, expression: &Expression) -> ExprId {
        self.term(exprs, expression, &Encoding::Boolean)
    }

    pub(super) fn term(&self, exprs: &mut Exprs, expression: &Expression, encoding: &Encoding) -> ExprId {
        let (operation, operands) = match expression {
            Expression::Constant(value) => return exprs.constant(encoding.encode(*value)),
            Expression::Input(input) => return self.inputs[*input as usize],
            Expression::Apply(operation, operands) => (*operation, operands),
        };
        let all = |exprs: &mut Exprs, operands: &[Expression]| {
            Vec::from_iter(operands.iter().map(|operand| self.term(exprs, operand, encoding)))
        };
        let apply = |exprs: &mut Exprs, build: &dyn Fn(&mut Exprs, &[ExprId]) -> ExprId| {
            let operands = all(exprs, operands);
            build(exprs, &operands)
        };
        let binary = |exprs: &mut Exprs, op| apply(exprs, &|exprs, of| exprs.binary(op, of[0], of[1]));
        match operation {
            Not => apply(exprs, &|exprs, of| exprs.not(of[0])),
            And => apply(exprs, &Exprs::and),
            Or => apply(exprs, &Exprs::or),
            Equal | Unequal | Less | AtMost => self.comparison(exprs, operation, &operands[0], &operands[1]),
            Add => binary(exprs, Op::Add),
            Subtract => binary(exprs, Op::Subtract),
            Multiply => binary(exprs, Op::Multiply),
            Divide => binary(exprs, Op::Divide),
            Mod => binary(exprs, Op::Remainder),
            Min => apply(exprs, &|exprs, of| exprs.min(of[0], of[1])),
            Max => apply(exprs, &|exprs, of| exprs.max(of[0], of[1])),
            Choose => {
                let test = self.condition(exprs, &operands[0]);
                let values = all(exprs, &operands[1..]);
                exprs.case(&[(test, values[0])], values[1])
            }
            // The types let a degree stand only in a weight, where its sign is all that matters.
            Rising | Falling | RisingSteps | FallingSteps => self.is_positive(exprs, expression),
        }
    }

    fn comparison(&self, exprs: &mut Exprs, operation: Operation, a: &Expression, b: &Expression) -> ExprId {
        if let Some(encoding @ (Encoding::Boolean | Encoding::List(_))) = self.encoding(a).or_else(|| self.encoding(b))
        {
            let a = self.term(exprs, a, encoding);
            let b = self.term(exprs, b, encoding);
            return compare(exprs, operation, a, b);
        }
        let lefts = self.numbers(exprs, a);
        let rights = self.numbers(exprs, b);
        let mut ways = Vec::new();
        for &(is_left, left) in &lefts {
            for &(is_right, right) in &rights {
                let holds = compare_numbers(exprs, operation, left, right);
                ways.push(exprs.and(&[is_left, is_right, holds]));
            }
        }
        exprs.or(&ways)
    }

    /// What a number can be, each under its condition.
    fn numbers(&self, exprs: &mut Exprs, expression: &Expression) -> Vec<(ExprId, Number)> {
        match (expression, self.encoding(expression)) {
            (Expression::Constant(value), _) => vec![(ExprId::TRUE, Number::Known(*value))],
            (Expression::Input(input), Some(Encoding::Float(samples))) => {
                let value = self.inputs[*input as usize];
                samples.iter().map(|sample| (exprs.is(value, sample.symbol), Number::Known(sample.number))).collect()
            }
            _ => vec![(ExprId::TRUE, Number::Whole(self.term(exprs, expression, &Encoding::Integer)))],
        }
    }

    /// Each value that a score can have, under its condition. `None` if they are too many.
    pub(super) fn values(
        &self,
        exprs: &mut Exprs,
        score: &Expression,
        bounds: &dyn Fn(&Expression) -> (f64, f64),
    ) -> Option<ValueTable> {
        let is_whole = |part: &Expression| matches!(part, Expression::Apply(Subtract | Divide | Mod, _));
        match score {
            Expression::Apply(Choose, operands) => {
                let test = self.condition(exprs, &operands[0]);
                let then = self.values(exprs, &operands[1], bounds)?;
                let otherwise = self.values(exprs, &operands[2], bounds)?;
                Some(ValueTable::choose(exprs, test, &then, &otherwise))
            }
            Expression::Apply(operation, operands) if !is_whole(score) => {
                let operands = operands.iter().map(|operand| self.values(exprs, operand, bounds));
                let operands = operands.collect::<Option<Vec<_>>>()?;
                ValueTable::apply(exprs, *operation, &operands)
            }
            _ => {
                let mut rows = Vec::new();
                for (when, number) in self.numbers(exprs, score) {
                    match number {
                        Number::Known(value) => rows.push((value, when)),
                        Number::Whole(term) => rows.extend(ValueTable::rows_of_whole(exprs, term, bounds(score))?),
                    }
                }
                Some(ValueTable::new(exprs, rows))
            }
        }
    }

    /// The condition under which a weight is above zero.
    pub(super) fn is_positive(&self, exprs: &mut Exprs, weight: &Expression) -> ExprId {
        match weight {
            Expression::Apply(Rising | RisingSteps, operands) => {
                self.comparison(exprs, Less, &operands[1], &operands[0])
            }
            Expression::Apply(Falling | FallingSteps, operands) => {
                self.comparison(exprs, Less, &operands[0], &operands[2])
            }
            Expression::Apply(Choose, operands) => {
                let test = self.condition(exprs, &operands[0]);
                let then = self.is_positive(exprs, &operands[1]);
                let otherwise = self.is_positive(exprs, &operands[2]);
                exprs.case(&[(test, then)], otherwise)
            }
            // The sign follows from those of the parts, unless one can be below zero. Only a whole number can, and
            // that fits in the IR, which a product of degrees need not.
            Expression::Apply(operation @ (Max | Min | Add | Multiply), parts)
                if matches!(operation, Max | Min) || !parts.iter().any(self.may_be_negative) =>
            {
                let signs = Vec::from_iter(parts.iter().map(|part| self.is_positive(exprs, part)));
                if matches!(operation, Max | Add) { exprs.or(&signs) } else { exprs.and(&signs) }
            }
            _ => self.comparison(exprs, Less, &Expression::Constant(0.0), weight),
        }
    }
}
