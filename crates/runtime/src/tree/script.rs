//! Expressions: BehaviorTree.CPP's scripting language, and the conditions of contracts.
//!
//! As there, arithmetic is on doubles, equality allows for a float's epsilon, and `&&` evaluates both sides.

use core::fmt;

use super::conversion::{ports_match, real_number};
use super::opaque::are_identical;
use super::plan::numbered;
use super::tick::faults;
use super::{Driver, EntryType, Fault, Key, Program, Text, Use, Value};
use crate::Operation;

/// How far apart two numbers may be and still be equal in a script.
pub const EPSILON: f64 = f32::EPSILON as f64;

pub type ExprId = u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expr {
    Bool(bool),
    Int(i64),
    Real(f64),
    Text(u32),
    Entry(Key),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    Choice(ExprId, ExprId, ExprId),
    /// `:=`
    Create(Key, ExprId),
    /// `=`
    Assign(Key, ExprId),
    Unset(Key),
    /// Version 4's `SetBlackboard`, from an entry or a literal. It gives no value if that entry has none.
    Put(Key, ExprId),
    /// Version 3's `SetBlackboard`.
    Overwrite(Key, ExprId),
    /// Goes on from a comparison or a chain: if that holds, its last operand is compared with one more.
    Chain(Binary, ExprId, ExprId),
    /// As `Binary`, with the right operand evaluated first.
    RightFirst(Binary, ExprId, ExprId),
    /// The fault of an entry that holds none of the names or scripts that were compiled for it.
    Unforeseen(Key),
    /// Whether an opaque entry has a value.
    IsSet(Key),
    /// A part of a score or a weight, on numbers. An operation of two operands has the second twice.
    Apply(Operation, [ExprId; 3]),
}

numbered! {
    Unary {
        Negate,
        Not,
        Complement,
    }
}

numbered! {
    Binary {
        Then,
        Add,
        Subtract,
        Multiply,
        Divide,
        Join,
        BitAnd,
        BitOr,
        BitXor,
        And,
        Or,
        Equal,
        Unequal,
        Less,
        AtMost,
        Greater,
        AtLeast,
        /// Equality with no epsilon.
        Same,
        /// Whole division, toward zero.
        Quotient,
        Remainder,
        /// Division, rounded up: milliseconds to ticks.
        Covering,
        /// The test of a case of version 4's `Switch`.
        SameCase,
        /// The test of a case of version 3's `Switch`, and of `BlackboardCheckString`.
        SameText,
        SameInt,
        SameReal,
        SameBool,
        /// Equality of two opaque values.
        Identical,
        NotIdentical,
    }
}

impl Binary {
    pub fn compares(self) -> bool {
        (Self::Equal as u8..=Self::Same as u8).contains(&(self as u8))
    }

    /// Whether it compares two ports, so that an operand without a value makes it false and is no fault.
    pub fn reads_ports(self) -> bool {
        (Self::SameCase as u8..=Self::SameBool as u8).contains(&(self as u8))
    }
}

impl Expr {
    pub fn operands(self) -> impl Iterator<Item = ExprId> {
        let operands = match self {
            Self::Unary(_, a) | Self::Create(_, a) | Self::Assign(_, a) => [Some(a), None, None],
            Self::Put(_, a) | Self::Overwrite(_, a) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Chain(_, a, b) | Self::RightFirst(_, a, b) => [Some(a), Some(b), None],
            Self::Choice(a, b, c) => [Some(a), Some(b), Some(c)],
            Self::Apply(operation, [a, b, c]) => [Some(a), Some(b), operation.takes(3).then_some(c)],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }

    pub fn key(self) -> Option<Key> {
        match self {
            Self::Entry(key) | Self::Unset(key) | Self::Unforeseen(key) | Self::IsSet(key) => Some(key),
            _ => self.assignment().map(|(key, _)| key),
        }
    }

    /// The entry that it stores a value in, and that value.
    pub fn assignment(self) -> Option<(Key, ExprId)> {
        match self {
            Self::Create(key, value) | Self::Assign(key, value) => Some((key, value)),
            Self::Put(key, value) | Self::Overwrite(key, value) => Some((key, value)),
            _ => None,
        }
    }
}

impl Program {
    pub fn literal(&self, expr: ExprId) -> Option<Value<'_>> {
        Some(match self.plan.exprs[expr as usize] {
            Expr::Bool(truth) => Value::Bool(truth),
            Expr::Int(number) => Value::Int(number),
            Expr::Real(number) => Value::Real(number),
            Expr::Text(text) => self.plan.texts[text as usize].as_str().into(),
            _ => return None,
        })
    }

    /// The operator of a binary expression or a chain, and the two values that it is applied to.
    pub fn application(&self, expr: ExprId) -> Option<(Binary, ExprId, ExprId)> {
        match self.plan.exprs[expr as usize] {
            Expr::Binary(operator, left, right) | Expr::RightFirst(operator, left, right) => {
                Some((operator, left, right))
            }
            Expr::Chain(operator, earlier, right) => match self.plan.exprs[earlier as usize] {
                Expr::Binary(_, _, middle) | Expr::Chain(_, _, middle) => Some((operator, middle, right)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn evaluate<D: Driver>(&self, driver: &mut D, expr: ExprId) -> Result<Value<'_>, Fault> {
        Ok(match self.plan.exprs[expr as usize] {
            Expr::Bool(truth) => Value::Bool(truth),
            Expr::Int(number) => Value::Int(number),
            Expr::Real(number) => Value::Real(number),
            Expr::Text(text) => self.plan.texts[text as usize].as_str().into(),
            Expr::Entry(key) => match self.read(driver, key) {
                Value::Unset => self.unset_in_script(key)?,
                value => value,
            },
            Expr::IsSet(key) => Value::Bool(self.read(driver, key) != Value::Unset),
            Expr::Unary(operator, operand) => match (operator, self.evaluate(driver, operand)?) {
                (_, value) if faults(driver, &value, Use::Operand(expr)) => return Err(Fault::BadOperand),
                (Unary::Not, Value::Unknown) => Value::Bool(driver.guess()),
                (_, Value::Unknown) => Value::Unknown,
                (Unary::Negate, value) => Value::Real(-number(&value)?),
                (Unary::Not, value) => Value::Bool(number(&value)? == 0.0),
                (Unary::Complement, value) => Value::Real(!(number(&value)? as i64) as f64),
            },
            Expr::Binary(operator, left, right) if operator.reads_ports() => {
                Value::Bool(self.compare_ports(driver, operator, left, right))
            }
            Expr::Binary(operator, left, right) => {
                let left = self.evaluate(driver, left)?;
                let right = self.evaluate(driver, right)?;
                self.combine_inline(driver, expr, operator, &left, &right)?
            }
            Expr::Choice(test, then, otherwise) => {
                let taken = if self.truth(driver, test)? { then } else { otherwise };
                self.evaluate(driver, taken)?
            }
            Expr::Assign(key, _) if !self.exists(driver, key) => return Err(Fault::Unset(key)),
            Expr::Create(key, value) | Expr::Assign(key, value) => {
                let value = self.evaluate(driver, value)?;
                if self.is_typed(key) {
                    self.assign_typed(driver, key, &value)?;
                } else {
                    self.write(driver, key, &value)?;
                }
                match self.load(driver.words(), key) {
                    Value::Unset => self.unset_in_script(key).unwrap_or(Value::Unset),
                    stored => stored,
                }
            }
            Expr::Unset(key) => {
                self.write(driver, key, &Value::Unset)?;
                Value::Bool(true)
            }
            rare @ (Expr::Put(..) | Expr::Overwrite(..) | Expr::Chain(..) | Expr::RightFirst(..)) => {
                self.evaluate_rare(driver, expr, rare)?
            }
            Expr::Unforeseen(key) => return Err(Fault::Unforeseen(key)),
            applied @ Expr::Apply(operation, _) => self.apply(driver, operation, applied)?,
        })
    }

    #[inline(never)]
    fn apply<D: Driver>(&self, driver: &mut D, operation: Operation, expr: Expr) -> Result<Value<'_>, Fault> {
        let mut numbers = [0.0; 3];
        let mut is_unknown = false;
        for (operand, held) in expr.operands().zip(&mut numbers) {
            match self.evaluate(driver, operand)? {
                Value::Unknown => is_unknown = true,
                value => *held = number(&value)?,
            }
        }
        let mut rest = numbers.into_iter();
        let result = operation.apply(expr.operands().count(), |_| rest.next().unwrap_or(0.0));
        Ok(if is_unknown { Value::Unknown } else { Value::Real(result) })
    }

    /// Kept apart, so that the common expressions need less stack.
    #[inline(never)]
    fn evaluate_rare<D: Driver>(&self, driver: &mut D, id: ExprId, expr: Expr) -> Result<Value<'_>, Fault> {
        match expr {
            Expr::Put(key, source) => Ok(if self.put(driver, key, source)? { true.into() } else { Value::Unset }),
            Expr::Overwrite(key, source) => self.overwrite(driver, key, source).map(|()| true.into()),
            Expr::RightFirst(operator, left, right) => {
                let right = self.evaluate(driver, right)?;
                let left = self.evaluate(driver, left)?;
                self.combine(driver, id, operator, &left, &right)
            }
            _ => Ok(self.chain(driver, id)?.is_some().into()),
        }
    }

    /// The last operand of a comparison or a chain, if it holds. Each operand is evaluated at most once.
    fn chain<D: Driver>(&self, driver: &mut D, expr: ExprId) -> Result<Option<Value<'_>>, Fault> {
        let (operator, left, right) = match self.plan.exprs[expr as usize] {
            Expr::Chain(operator, earlier, right) => (operator, self.chain(driver, earlier)?, right),
            Expr::Binary(operator, left, right) => (operator, Some(self.evaluate(driver, left)?), right),
            _ => return Err(Fault::BadOperand),
        };
        let Some(left) = left else { return Ok(None) };
        let right = self.evaluate(driver, right)?;
        let holds = self.combine(driver, expr, operator, &left, &right)? == Value::Bool(true);
        Ok(holds.then_some(right))
    }

    #[inline(never)]
    fn compare_ports<D: Driver>(&self, driver: &mut D, operator: Binary, left: ExprId, right: ExprId) -> bool {
        match (self.evaluate(driver, left), self.evaluate(driver, right)) {
            (Ok(Value::Unknown), Ok(_)) | (Ok(_), Ok(Value::Unknown)) => driver.guess(),
            (Ok(left), Ok(right)) => ports_match(operator, &left, &right, &|name| self.enum_number(name)),
            _ => false,
        }
    }

    /// Whether `=` finds an entry, with or without a value.
    fn exists<D: Driver>(&self, driver: &mut D, key: Key) -> bool {
        let has_value = !matches!(self.read(driver, key), Value::Unset);
        if self.is_typed(key) {
            self.entry_type(driver, key) != EntryType::Missing
        } else {
            has_value || self.cells[key.index()].is_port || self.cells[key.index()].is_opaque
        }
    }

    #[inline]
    pub fn truth<D: Driver>(&self, driver: &mut D, expr: ExprId) -> Result<bool, Fault> {
        // Most conditions are one boolean entry, or its negation.
        let (plain, wanted) = match self.plan.exprs[expr as usize] {
            Expr::Unary(Unary::Not, operand) => (operand, 0),
            _ => (expr, 1),
        };
        if let Expr::Entry(key) = self.plan.exprs[plain as usize]
            && matches!(self.plan.entries[key.index()].domain, super::Domain::Bool)
        {
            driver.reading(key);
            if let code @ (0 | 1) = self.cells[key.index()].code.get(driver.words()) {
                return Ok(code == wanted);
            }
        }
        driver.quick_truth(self, expr).map_or_else(|| self.any_truth(driver, expr), Ok)
    }

    #[inline(never)]
    fn any_truth<D: Driver>(&self, driver: &mut D, expr: ExprId) -> Result<bool, Fault> {
        match self.evaluate(driver, expr)? {
            Value::Bool(truth) => Ok(truth),
            Value::Unknown if driver.faults(Use::Condition(expr)) => Err(Fault::BadOperand),
            Value::Unknown => Ok(driver.guess()),
            value => real_number(&value).map(|number| number != 0.0).ok_or(Fault::BadOperand),
        }
    }

    /// Whether a condition of `node` holds. One with a fault does not.
    pub fn test<D: Driver>(&self, driver: &mut D, node: usize, expr: ExprId) -> bool {
        self.truth(driver, expr).unwrap_or_else(|fault| {
            driver.fault(node, fault);
            false
        })
    }

    /// Runs a script of `node`, and says whether it ran to its end.
    pub(super) fn perform<D: Driver>(&self, driver: &mut D, node: usize, expr: Option<ExprId>) -> bool {
        let Some(expr) = expr else { return true };
        if let Some(has_ended) = driver.quick_script(self, node, expr) {
            return has_ended;
        }
        self.evaluate(driver, expr).map_err(|fault| driver.fault(node, fault)).is_ok()
    }
}

/// A number that is not spelt as a text.
#[inline(always)]
fn number(value: &Value<'_>) -> Result<f64, Fault> {
    match value {
        Value::Text(_) => Err(Fault::BadOperand),
        _ => value.to_f64().ok_or(Fault::BadOperand),
    }
}

fn whole(value: &Value<'_>) -> Result<i64, Fault> {
    value.to_i64().filter(|_| !matches!(value, Value::Text(_))).ok_or(Fault::BadOperand)
}

impl Program {
    /// For the rare expressions, so that they share one copy.
    #[inline(never)]
    fn combine<'a, D: Driver>(
        &self,
        driver: &mut D,
        expr: ExprId,
        operator: Binary,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Result<Value<'a>, Fault> {
        self.combine_inline(driver, expr, operator, left, right)
    }

    #[inline(always)]
    fn combine_inline<'a, D: Driver>(
        &self,
        driver: &mut D,
        expr: ExprId,
        operator: Binary,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Result<Value<'a>, Fault> {
        let unknown = D::HAS_UNKNOWNS && (matches!(left, Value::Unknown) || matches!(right, Value::Unknown));
        Ok(match operator {
            Binary::Then => *right,
            Binary::Identical => Value::Bool(are_identical(left, right)),
            Binary::NotIdentical => Value::Bool(!are_identical(left, right)),
            _ if unknown && driver.faults(Use::Operand(expr)) => return Err(Fault::BadOperand),
            Binary::And | Binary::Or => {
                let settling = operator == Binary::Or;
                let settles = |side: &Value<'_>| match side {
                    Value::Unknown => Ok(false),
                    side => number(side).map(|number| (number != 0.0) == settling),
                };
                let settled = settles(left)? | settles(right)?;
                Value::Bool(if !settled && unknown { driver.guess() } else { settled == settling })
            }
            _ if unknown && operator.compares() => Value::Bool(driver.guess()),
            _ if unknown => Value::Unknown,
            Binary::Equal
            | Binary::Unequal
            | Binary::Less
            | Binary::AtMost
            | Binary::Greater
            | Binary::AtLeast
            | Binary::Same => Value::Bool(self.compare(operator, left, right)?),
            Binary::Add if left.as_str().is_some() && right.as_str().is_some() => join(left, right)?,
            Binary::Join if left.as_str().is_some() || right.as_str().is_some() => join(left, right)?,
            Binary::Join => return Err(Fault::BadOperand),
            Binary::Add => Value::Real(number(left)? + number(right)?),
            Binary::Subtract => Value::Real(number(left)? - number(right)?),
            Binary::Multiply => Value::Real(number(left)? * number(right)?),
            Binary::Divide => Value::Real(number(left)? / number(right)?),
            Binary::BitAnd => Value::Real((whole(left)? & whole(right)?) as f64),
            Binary::BitOr => Value::Real((whole(left)? | whole(right)?) as f64),
            Binary::BitXor => Value::Real((whole(left)? ^ whole(right)?) as f64),
            Binary::Quotient => Value::Int(whole(left)?.checked_div(whole(right)?).ok_or(Fault::BadOperand)?),
            Binary::Remainder => Value::Int(whole(left)?.checked_rem(whole(right)?).ok_or(Fault::BadOperand)?),
            Binary::Covering => Value::Int(covering(real_number(left).ok_or(Fault::BadOperand)?, number(right)?)),
            // These never get here from a compiled script.
            Binary::SameCase | Binary::SameText | Binary::SameInt | Binary::SameReal | Binary::SameBool => {
                return Err(Fault::BadOperand);
            }
        })
    }

    fn compare(&self, operator: Binary, left: &Value<'_>, right: &Value<'_>) -> Result<bool, Fault> {
        let (less, greater, same, near) = match (left, right) {
            (Value::Text(left), Value::Text(right)) => {
                (**left < **right, **left > **right, left == right, left == right)
            }
            _ => {
                let (left, right) = self.script_number(left).zip(self.script_number(right)).ok_or(Fault::BadOperand)?;
                (left < right, left > right, left == right, (left - right).abs() <= EPSILON)
            }
        };
        Ok(match operator {
            Binary::Equal => near,
            Binary::Unequal => !near,
            Binary::Less => !greater && !same,
            Binary::AtMost => !greater,
            Binary::Greater => !less && !same,
            Binary::AtLeast => !less,
            _ => same,
        })
    }
}

/// How many ticks of length `tick` it takes for `time` to pass. A rounding error does not add one.
pub fn covering(time: f64, tick: f64) -> i64 {
    let ticks = time / tick;
    (ticks as i64).saturating_add(i64::from(ticks - ticks as i64 as f64 > 1e-9))
}

fn join<'a>(left: &Value<'_>, right: &Value<'_>) -> Result<Value<'a>, Fault> {
    /// A number as C++ spells it.
    struct Spelt<'v, 'a>(&'v Value<'a>);
    impl fmt::Display for Spelt<'_, '_> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            match self.0 {
                Value::Bool(_) | Value::Real(_) => write!(f, "{:.6}", self.0.to_f64().unwrap_or_default()),
                other => other.fmt(f),
            }
        }
    }
    let bytes = Text::joined(format_args!("{}{}", Spelt(left), Spelt(right))).ok_or(Fault::NoRoom)?;
    Ok(Value::Text(Text::short(bytes)))
}
