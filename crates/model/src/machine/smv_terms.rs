//! A machine's expressions in SMV, which has no floats and no weights.
//!
//! A float is one of a few known numbers, each under a condition, so a comparison is written for each of them. Of a
//! weight only its sign matters.

use foreknow_runtime::Operation::{self, *};

use crate::rules::Expression;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sort {
    Boolean,
    Integer,
    /// The SMV names of a list's members.
    List(Vec<String>),
    /// Each number that a float can be, and the value of the SMV variable that stands for it.
    Float(Vec<(f64, String)>),
}

/// What each input is called, and what it holds.
#[derive(Clone)]
pub(super) struct Terms<'a> {
    pub(super) names: Vec<String>,
    pub(super) sorts: &'a [Sort],
    /// The least and the greatest value of each.
    pub(super) bounds: &'a [(f64, f64)],
}

#[derive(Clone)]
enum Number {
    Known(f64),
    Whole(String),
}

/// `parts` joined by `&` or `|`, without those that change nothing.
pub(super) fn joined(operation: Operation, parts: impl IntoIterator<Item = String>) -> String {
    let (mark, neutral, decisive) = if operation == And { (" & ", "TRUE", "FALSE") } else { (" | ", "FALSE", "TRUE") };
    let mut parts = Vec::from_iter(parts.into_iter().filter(|part| part != neutral));
    match parts.len() {
        _ if parts.iter().any(|part| part == decisive) => decisive.into(),
        0 => neutral.into(),
        1 => parts.remove(0),
        _ => format!("({})", parts.join(mark)),
    }
}

pub(super) fn constant(value: f64, sort: &Sort) -> String {
    match sort {
        Sort::Boolean => if value == 0.0 { "FALSE" } else { "TRUE" }.into(),
        Sort::List(names) => names[value as usize].clone(),
        Sort::Float(samples) => {
            samples.iter().find(|sample| sample.0 == value).map(|sample| sample.1.clone()).unwrap_or_default()
        }
        Sort::Integer => (value as i64).to_string(),
    }
}

fn sign(operation: Operation) -> &'static str {
    match operation {
        Equal => "=",
        Unequal => "!=",
        Less => "<",
        AtMost => "<=",
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide => "/",
        _ => "mod",
    }
}

/// Compares two numbers. A known one is rounded in the direction that keeps the answer.
fn compared(operation: Operation, a: Number, b: Number) -> String {
    let known = |a: f64, b: f64| {
        let holds = Expression::apply(operation, vec![Expression::Constant(a), Expression::Constant(b)]);
        constant(holds.value(&mut |_| 0.0), &Sort::Boolean)
    };
    let is_beyond =
        |value: f64| value.abs() > i32::MAX.into() || (matches!(operation, Equal | Unequal) && value.fract() != 0.0);
    let rounded =
        |value: f64, is_left: bool| if is_left == (operation == Less) { value.floor() } else { value.ceil() } as i64;
    match (a, b) {
        (Number::Known(a), Number::Known(b)) => known(a, b),
        (Number::Known(a), _) if is_beyond(a) => known(a, 0.0),
        (_, Number::Known(b)) if is_beyond(b) => known(0.0, b),
        (Number::Known(a), Number::Whole(b)) => format!("({} {} {b})", rounded(a, true), sign(operation)),
        (Number::Whole(a), Number::Known(b)) => format!("({a} {} {})", sign(operation), rounded(b, false)),
        (Number::Whole(a), Number::Whole(b)) => format!("({a} {} {b})", sign(operation)),
    }
}

impl Terms<'_> {
    /// `None` for constants, and choices among them, which take the sort of what they meet.
    fn sort(&self, expression: &Expression) -> Option<&Sort> {
        match expression {
            Expression::Constant(_) => None,
            Expression::Input(input) => Some(&self.sorts[*input as usize]),
            Expression::Apply(Choose, operands) => self.sort(&operands[1]).or_else(|| self.sort(&operands[2])),
            Expression::Apply(Not | And | Or | Equal | Unequal | Less | AtMost, _) => Some(&Sort::Boolean),
            Expression::Apply(..) => Some(&Sort::Integer),
        }
    }

    pub(super) fn condition(&self, expression: &Expression) -> String {
        self.term(expression, &Sort::Boolean)
    }

    pub(super) fn term(&self, expression: &Expression, sort: &Sort) -> String {
        let (operation, operands) = match expression {
            Expression::Constant(value) if *value < 0.0 => return format!("({})", constant(*value, sort)),
            Expression::Constant(value) => return constant(*value, sort),
            Expression::Input(input) => return self.names[*input as usize].clone(),
            Expression::Apply(operation, operands) => (*operation, operands),
        };
        let of = |at: usize| self.term(&operands[at], sort);
        match operation {
            Not => format!("(!{})", of(0)),
            And | Or => joined(operation, (0..operands.len()).map(of)),
            Choose => format!("({} ? {} : {})", self.condition(&operands[0]), of(1), of(2)),
            Equal | Unequal | Less | AtMost => self.comparison(operation, &operands[0], &operands[1]),
            Min => format!("min({}, {})", of(0), of(1)),
            Max => format!("max({}, {})", of(0), of(1)),
            _ => format!("({} {} {})", of(0), sign(operation), of(1)),
        }
    }

    fn comparison(&self, operation: Operation, a: &Expression, b: &Expression) -> String {
        if let Some(sort @ (Sort::Boolean | Sort::List(_))) = self.sort(a).or_else(|| self.sort(b)) {
            return format!("({} {} {})", self.term(a, sort), sign(operation), self.term(b, sort));
        }
        let (lefts, rights) = (self.numbers(a), self.numbers(b));
        let pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)));
        joined(
            Or,
            pairs.map(|(a, b)| joined(And, [a.0.clone(), b.0.clone(), compared(operation, a.1.clone(), b.1.clone())])),
        )
    }

    /// What a number can be, each under its condition.
    fn numbers(&self, expression: &Expression) -> Vec<(String, Number)> {
        match (expression, self.sort(expression)) {
            (Expression::Constant(value), _) => vec![("TRUE".into(), Number::Known(*value))],
            (Expression::Input(input), Some(Sort::Float(samples))) => {
                let name = &self.names[*input as usize];
                samples.iter().map(|(value, word)| (format!("({name} = {word})"), Number::Known(*value))).collect()
            }
            _ => vec![("TRUE".into(), Number::Whole(self.term(expression, &Sort::Integer)))],
        }
    }

    /// The condition under which a weight is above zero.
    pub(super) fn positive(&self, weight: &Expression) -> String {
        // The sign follows from those of the parts, unless one can be below zero. Only a whole number can, and that fits
        // in SMV's integers, which a product of degrees need not.
        let is_never_negative = |part: &Expression| part.bounds(&|input| self.bounds[input as usize]).0 >= 0.0;
        match weight {
            Expression::Apply(Rising, operands) => self.comparison(Less, &operands[1], &operands[0]),
            Expression::Apply(Falling, operands) => self.comparison(Less, &operands[0], &operands[2]),
            Expression::Apply(Choose, operands) => {
                format!(
                    "({} ? {} : {})",
                    self.condition(&operands[0]),
                    self.positive(&operands[1]),
                    self.positive(&operands[2])
                )
            }
            Expression::Apply(operation @ (Max | Min | Add | Multiply), parts)
                if matches!(operation, Max | Min) || parts.iter().all(is_never_negative) =>
            {
                joined(
                    if matches!(operation, Max | Add) { Or } else { And },
                    parts.iter().map(|part| self.positive(part)),
                )
            }
            _ => self.comparison(Less, &Expression::Constant(0.0), weight),
        }
    }
}
