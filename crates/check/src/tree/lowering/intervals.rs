//! Scripts and conditions on entries of which only the [region](crate::tree::regions) is known, by interval arithmetic.
//!
//! This only adds precision. What it does not take goes to the runtime, to which such an entry has any value. Rounding
//! keeps the order of numbers, so the runtime's own operations on the ends of intervals give the ends of the result.

use foreknow_model::rules::Expression;
use foreknow_model::tree::Input;
use foreknow_runtime::tree::inner::{Binary, Domain, Driver, EPSILON, Expr, ExprId, Unary};
use foreknow_runtime::tree::{Fault, Key, Value};

use super::cases::Probe;
use super::memory::Change;
use crate::tree::regions::Interval;
use crate::tree::samples::{assigned_by, keys_of};

/// What is known of a number. It is never NaN.
#[derive(Clone, Copy)]
struct Number {
    range: Interval,
    is_whole: bool,
    /// How it stands to the present value of an entry.
    relation: Option<(Key, Change)>,
}

/// Why an expression has no [`Number`].
enum NoNumber {
    Fault(Fault),
    LeftToRuntime,
}

impl Number {
    fn exactly(number: f64) -> Self {
        Self { range: Interval::point(number), is_whole: number.fract() == 0.0, relation: None }
    }

    fn truth(holds: bool) -> Self {
        Self::exactly(f64::from(u8::from(holds)))
    }

    fn negated(self) -> Self {
        Self { range: Interval { min: -self.range.max, max: -self.range.min }, relation: None, ..self }
    }

    fn is_finite(self) -> bool {
        self.range.min.is_finite() && self.range.max.is_finite()
    }

    /// How its sum with `step` stands to its entry.
    fn moved_by(self, step: Interval) -> Option<(Key, Change)> {
        let (key, Change::NONE) = self.relation? else { return None };
        // A step of less than the gap between two floats may be rounded away.
        let magnitude = self.range.min.abs().max(self.range.max.abs());
        let gap = magnitude.next_up() - magnitude;
        let change = Change {
            may_rise: step.max > 0.0,
            may_fall: step.min < 0.0,
            rises: step.min >= gap,
            falls: -step.max >= gap,
        };
        Some((key, change))
    }
}

fn arithmetic(operator: Binary, left: Number, right: Number) -> Result<Number, NoNumber> {
    let operation: fn(f64, f64) -> f64 = match operator {
        Binary::Add => |a, b| a + b,
        Binary::Subtract => |a, b| a - b,
        // Infinity times 0 is NaN, and a quotient has a pole, between the ends too.
        Binary::Multiply if left.is_finite() && right.is_finite() => |a, b| a * b,
        Binary::Divide if !right.range.contains(0.0) => |a, b| a / b,
        _ => return Err(NoNumber::LeftToRuntime),
    };
    let mut range = Interval { min: f64::INFINITY, max: f64::NEG_INFINITY };
    for a in [left.range.min, left.range.max] {
        for b in [right.range.min, right.range.max] {
            let corner = operation(a, b);
            if corner.is_nan() {
                return Err(NoNumber::LeftToRuntime);
            }
            range = Interval { min: range.min.min(corner), max: range.max.max(corner) };
        }
    }
    let relation = match operator {
        Binary::Add => left.moved_by(right.range).or(right.moved_by(left.range)),
        Binary::Subtract => left.moved_by(right.negated().range),
        _ => None,
    };
    let is_whole = match range.is_point() {
        true => range.min.fract() == 0.0,
        false => left.is_whole && right.is_whole && operator != Binary::Divide,
    };
    Ok(Number { range, is_whole, relation })
}

/// Whether two expressions are the same arithmetic.
fn is_same(exprs: &[Expr], a: ExprId, b: ExprId) -> bool {
    match (exprs[a as usize], exprs[b as usize]) {
        (Expr::Binary(own, a_left, a_right), Expr::Binary(other, b_left, b_right)) => {
            own == other && is_same(exprs, a_left, b_left) && is_same(exprs, a_right, b_right)
        }
        (Expr::Unary(own, a), Expr::Unary(other, b)) => own == other && is_same(exprs, a, b),
        (own @ (Expr::Entry(_) | Expr::Int(_) | Expr::Real(_)), other) => own == other,
        _ => false,
    }
}

impl Probe<'_, '_> {
    /// Whether the intervals have anything to add to the runtime, and can leave it the whole expression halfway.
    fn wants_intervals(&self, expr: ExprId) -> bool {
        let program = self.program();
        keys_of(program, expr).into_iter().any(|key| self.has_regions(key)) && assigned_by(program, expr).is_empty()
    }

    /// As the runtime's `truth`.
    pub(super) fn truth(&mut self, condition: ExprId) -> Result<bool, Fault> {
        self.narrow_truth(condition)?.map_or_else(|| self.program().truth(self, condition), Ok)
    }

    /// The same, unless that is left to the runtime.
    pub(super) fn narrow_truth(&mut self, condition: ExprId) -> Result<Option<bool>, Fault> {
        if !self.wants_intervals(condition) {
            return Ok(None);
        }
        match self.holds(condition) {
            Ok(holds) => Ok(Some(holds)),
            Err(NoNumber::Fault(fault)) => Err(fault),
            Err(NoNumber::LeftToRuntime) => Ok(None),
        }
    }

    /// Runs a statement, and says whether it has a value.
    pub(super) fn run(&mut self, statement: ExprId) -> Result<bool, Fault> {
        let program = self.program();
        if let Expr::Create(key, value) | Expr::Assign(key, value) = program.plan.exprs[statement as usize]
            && (self.wants_intervals(value) || self.has_regions(key) && assigned_by(program, value).is_empty())
        {
            match self.number(value).and_then(|number| self.assign(key, number)) {
                Ok(()) => return Ok(true),
                Err(NoNumber::Fault(fault)) => return Err(fault),
                Err(NoNumber::LeftToRuntime) => {}
            }
        }
        Ok(program.evaluate(self, statement)? != Value::Unset)
    }

    /// Whether a condition of a rule holds. `happened` gives each input that is no entry.
    pub(super) fn rule_holds(&mut self, condition: &Expression, happened: impl Fn(&mut Self, u32) -> bool) -> bool {
        let inputs = self.inputs();
        let mut ranges = Vec::new();
        let holds = condition.holds(&mut |input| {
            let value = match &inputs[input as usize] {
                of_entries @ (Input::Entry(..) | Input::Same(..)) => self.value_of(of_entries),
                _ => happened(self, input).into(),
            };
            let region = if let Input::Entry(key, _) = inputs[input as usize] { self.region(key) } else { None };
            ranges.push((input, region.unwrap_or(Interval::point(value))));
            value
        });
        if !std::mem::take(&mut self.has_read_unknown) {
            return holds;
        }
        // An input that was not read may matter for other values, and an entry that is not set compares as NaN does.
        let range_of = |input: u32| ranges.iter().find(|&&(read, range)| read == input && !range.min.is_nan());
        let mut is_bounded = true;
        condition.inputs(&mut |input| is_bounded &= range_of(input).is_some());
        let bounds = |input: u32| range_of(input).map_or((0.0, 0.0), |&(_, range)| (range.min, range.max));
        match is_bounded.then(|| condition.narrow_bounds(&bounds)) {
            Some((1.0, 1.0)) => true,
            Some((0.0, 0.0)) => false,
            _ => self.guess(),
        }
    }

    fn either(&mut self, may_hold: bool, may_fail: bool) -> bool {
        if may_hold && may_fail { self.guess() } else { may_hold }
    }

    fn holds(&mut self, condition: ExprId) -> Result<bool, NoNumber> {
        let range = self.number(condition)?.range;
        Ok(self.either(range != Interval::point(0.0), range.contains(0.0)))
    }

    fn number(&mut self, expr: ExprId) -> Result<Number, NoNumber> {
        let program = self.program();
        if !self.wants_intervals(expr) {
            return match program.evaluate(self, expr).map_err(NoNumber::Fault)? {
                Value::Text(_) => Err(NoNumber::LeftToRuntime),
                value => value.to_f64().filter(|x| !x.is_nan()).map(Number::exactly).ok_or(NoNumber::LeftToRuntime),
            };
        }
        match program.plan.exprs[expr as usize] {
            Expr::Entry(key) => {
                self.reading(key);
                let range = self.region(key).ok_or(NoNumber::LeftToRuntime)?;
                let is_whole = matches!(program.plan.entries[key.index()].domain, Domain::Int(..));
                let known = if range.is_point() {
                    Number::exactly(range.min)
                } else {
                    Number { range, is_whole, relation: None }
                };
                Ok(Number { relation: Some((key, Change::NONE)), ..known })
            }
            Expr::Unary(Unary::Negate, operand) => Ok(self.number(operand)?.negated()),
            Expr::Unary(Unary::Not, operand) => Ok(Number::truth(!self.holds(operand)?)),
            Expr::Choice(test, then, otherwise) => {
                if let Some(clamped) = self.clamp(test, then, otherwise)? {
                    return Ok(clamped);
                }
                let taken = if self.holds(test)? { then } else { otherwise };
                self.number(taken)
            }
            Expr::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                let left = self.holds(left)?;
                let right = self.holds(right)?;
                Ok(Number::truth(if operator == Binary::And { left && right } else { left || right }))
            }
            // These do not have the faults of their operands, so not even those are evaluated.
            Expr::Binary(operator, ..) if operator.reads_ports() => Err(NoNumber::LeftToRuntime),
            Expr::Binary(operator, left, right) => {
                let left = self.number(left)?;
                let right = self.number(right)?;
                self.combine(operator, left, right)
            }
            Expr::RightFirst(operator, left, right) if !operator.reads_ports() => {
                let right = self.number(right)?;
                let left = self.number(left)?;
                self.combine(operator, left, right)
            }
            _ => Err(NoNumber::LeftToRuntime),
        }
    }

    /// The value of a choice such as `x + step > 1 ? 1 : x + step`, whose test bounds the branch that is taken.
    fn clamp(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> Result<Option<Number>, NoNumber> {
        let exprs = &self.program().plan.exprs;
        let Expr::Binary(operator @ (Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast), a, b) =
            exprs[test as usize]
        else {
            return Ok(None);
        };
        let left = self.number(a)?;
        let right = self.number(b)?;
        let holds = self.combine(operator, left, right)?.range.min != 0.0;
        let is_left_lower = holds == matches!(operator, Binary::Less | Binary::AtMost);
        let [(lower, low), (upper, high)] =
            if is_left_lower { [(a, left), (b, right)] } else { [(b, right), (a, left)] };
        let taken = if holds { then } else { otherwise };
        Ok(Some(if is_same(exprs, taken, lower) {
            let max = if low.is_whole { high.range.max.floor() } else { high.range.max };
            Number { range: Interval { max: low.range.max.min(max), ..low.range }, ..low }
        } else if is_same(exprs, taken, upper) {
            let min = if high.is_whole { low.range.min.ceil() } else { low.range.min };
            Number { range: Interval { min: high.range.min.max(min), ..high.range }, ..high }
        } else {
            self.number(taken)?
        }))
    }

    fn combine(&mut self, operator: Binary, left: Number, right: Number) -> Result<Number, NoNumber> {
        let (a, b) = (left.range, right.range);
        let holds = match operator {
            Binary::Less => self.either(a.min < b.max, a.max >= b.min),
            Binary::AtMost => self.either(a.min <= b.max, a.max > b.min),
            Binary::Greater => self.either(a.max > b.min, a.min <= b.max),
            Binary::AtLeast => self.either(a.max >= b.min, a.min < b.max),
            Binary::Same => self.either(a.min <= b.max && b.min <= a.max, !(a.is_point() && a == b)),
            Binary::Equal | Binary::Unequal => {
                let Interval { min, max } = arithmetic(Binary::Subtract, left, right)?.range;
                let is_near = self.either(min <= EPSILON && max >= -EPSILON, min < -EPSILON || max > EPSILON);
                is_near == (operator == Binary::Equal)
            }
            _ => return arithmetic(operator, left, right),
        };
        Ok(Number::truth(holds))
    }

    /// Stores a number in a declared entry, with the faults that the runtime has.
    fn assign(&mut self, key: Key, number: Number) -> Result<(), NoNumber> {
        let program = self.program();
        let (min, max, is_whole) = match program.plan.entries[key.index()].domain {
            Domain::Bool => (0.0, 1.0, true),
            Domain::Int(min, max) if number.range.min.abs().max(number.range.max.abs()) < 1e15 => {
                (min as f64, max as f64, true)
            }
            Domain::Real(min, max) => (min, max, false),
            _ => return Err(NoNumber::LeftToRuntime),
        };
        let mut range = number.range;
        if is_whole && !number.is_whole {
            range = Interval { min: range.min.ceil(), max: range.max.floor() };
            if self.either(true, range.min <= range.max) {
                return Err(NoNumber::Fault(Fault::WrongType(key)));
            }
        }
        if self.either(range.min < min || range.max > max, range.min <= max && range.max >= min) {
            return Err(NoNumber::Fault(Fault::OutOfRange(key)));
        }
        range = Interval { min: range.min.max(min), max: range.max.min(max) };
        if self.has_regions(key) {
            let change = number.relation.filter(|&(of, _)| of == key).map_or(Change::ANY, |(_, change)| change);
            self.move_to_region(key, range, change);
            return Ok(());
        }
        if !is_whole || program.plan.entries[key.index()].domain.count().is_none() {
            return Err(NoNumber::LeftToRuntime);
        }
        let value = range.min as i64 + self.guess_among((range.max - range.min) as usize + 1) as i64;
        program.store(&mut self.words, key, &Value::Int(value)).map_err(NoNumber::Fault)?;
        self.written(key);
        Ok(())
    }
}
