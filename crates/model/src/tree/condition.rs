//! Translates a contract's condition, a score or a weight from the rules' syntax to the expressions that the runtime evaluates.

use std::sync::Arc;

use foreknow_runtime::Operation;
use foreknow_runtime::tree::inner::{Binary, Expr, ExprId, Unary};
use foreknow_runtime::tree::{Key, Value};

use super::builder::Builder;
use super::names::{Input, Names, Operand};
use crate::rules::{Domain, Expression};

pub(super) type Members<'a> = Option<&'a [Arc<str>]>;

/// The list that an expression's values are members of. A rule holds a member as its place, and the runtime as text.
fn members<'a>(expression: &Expression, names: &'a Names) -> Members<'a> {
    match expression {
        &Expression::Input(input) => match &names.inputs[input as usize] {
            Input::Entry(_, Domain::List(members)) => Some(members),
            _ => None,
        },
        Expression::Apply(Operation::Choose, operands) => operands[1..].iter().find_map(|each| members(each, names)),
        _ => None,
    }
}

/// A contract's condition, as the runtime evaluates it.
pub(super) fn translate(expression: &Expression, list: Members<'_>, builder: &mut Builder, names: &Names) -> ExprId {
    let (operation, operands) = match expression {
        &Expression::Constant(value) => match list {
            Some(members) => return builder.text(&members[value as usize]),
            None => return builder.add(Expr::Real(value)),
        },
        &Expression::Input(input) => match names.inputs[input as usize] {
            Input::Entry(key, _) => return builder.add(Expr::Entry(key)),
            Input::Same(key, ref operand) => {
                let entry = builder.add(Expr::Entry(key));
                let other = match *operand {
                    Operand::Entry(other) => builder.add(Expr::Entry(other)),
                    Operand::Literal(Value::Unset) => builder.add(Expr::Bool(false)),
                    Operand::Literal(Value::Int(handle)) => builder.add(Expr::Int(handle)),
                    Operand::Literal(literal) => builder.text(&literal.to_string()),
                };
                return builder.add(Expr::Binary(Binary::Identical, entry, other));
            }
            Input::Node(..) | Input::Absent(_) | Input::Call(..) | Input::Stopwatch(..) => {
                unreachable!("no node is known yet when contracts are read")
            }
        },
        Expression::Apply(operation, operands) => (*operation, operands),
    };
    let list = match operation {
        Operation::Equal | Operation::Unequal => operands.iter().find_map(|operand| members(operand, names)),
        Operation::Choose => list,
        _ => None,
    };
    let operand = |(place, operand)| {
        translate(operand, list.filter(|_| operation != Operation::Choose || place > 0), builder, names)
    };
    let operands = Vec::from_iter(operands.iter().enumerate().map(operand));
    let mut binary = |operator| {
        operands[1..].iter().fold(operands[0], |left, &right| builder.add(Expr::Binary(operator, left, right)))
    };
    let expr = match operation {
        Operation::Not => Expr::Unary(Unary::Not, operands[0]),
        Operation::Unequal => Expr::Unary(Unary::Not, binary(Binary::Same)),
        Operation::Choose => Expr::Choice(operands[0], operands[1], operands[2]),
        Operation::Min => Expr::Choice(binary(Binary::Less), operands[0], operands[1]),
        Operation::Max => Expr::Choice(binary(Binary::Less), operands[1], operands[0]),
        // With `||` a condition would read facts that cannot matter, and the verifier would try all their values.
        Operation::And | Operation::Or => {
            if operands.is_empty() {
                return builder.add(Expr::Bool(operation == Operation::And));
            }
            let settled = builder.add(Expr::Bool(operation == Operation::Or));
            return lazily(&operands, operation == Operation::Or, settled, builder);
        }
        Operation::Equal => return binary(Binary::Same),
        Operation::Less => return binary(Binary::Less),
        Operation::AtMost => return binary(Binary::AtMost),
        Operation::Add => return binary(Binary::Add),
        Operation::Subtract => return binary(Binary::Subtract),
        Operation::Multiply => return binary(Binary::Multiply),
        Operation::Divide => return binary(Binary::Quotient),
        Operation::Mod => return binary(Binary::Remainder),
        Operation::Rising | Operation::Falling | Operation::RisingSteps | Operation::FallingSteps => {
            Expr::Apply(operation, [operands[0], operands[1], operands[2]])
        }
    };
    builder.add(expr)
}

/// A score or a weight, as the runtime evaluates it. Its arithmetic is that of the rules, to the last bit.
pub(super) fn translate_degree(degree: &Expression, builder: &mut Builder, names: &Names) -> ExprId {
    let Expression::Apply(operation, operands) = degree else { return translate(degree, None, builder, names) };
    let expr = if *operation == Operation::Choose {
        let test = translate(&operands[0], None, builder, names);
        let [then, otherwise] = [1, 2].map(|place| translate_degree(&operands[place], builder, names));
        Expr::Choice(test, then, otherwise)
    } else {
        let parts = Vec::from_iter(operands.iter().map(|operand| translate_degree(operand, builder, names)));
        Expr::Apply(*operation, [parts[0], parts[1], parts[parts.len() - 1]])
    };
    builder.add(expr)
}

/// Whether any or all of some conditions hold. Those after one that has `settled` it are not evaluated.
pub(super) fn lazily(operands: &[ExprId], is_or: bool, settled: ExprId, builder: &mut Builder) -> ExprId {
    if let [only] = *operands {
        return only;
    }
    let (first, rest) = operands.split_at(operands.len() / 2);
    let first = lazily(first, is_or, settled, builder);
    let rest = lazily(rest, is_or, settled, builder);
    builder.add(if is_or { Expr::Choice(first, settled, rest) } else { Expr::Choice(first, rest, settled) })
}

/// The script that stores such a value.
pub(super) fn assignment(
    key: Key,
    value: &Expression,
    domain: &Domain,
    builder: &mut Builder,
    names: &Names,
) -> ExprId {
    let members = if let Domain::List(members) = domain { Some(&members[..]) } else { None };
    let translated = translate(value, members, builder, names);
    builder.add(Expr::Assign(key, translated))
}
