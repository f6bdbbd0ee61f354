//! From the rules' expressions to the runtime's terms, which have only whole numbers.

use foreknow_runtime::Operation;
use foreknow_runtime::planning::inner::Term;

use crate::rules::{Expression, Rulebook};

/// `None` if it has a fraction or a curve, or an input that is not one of the first `keys`.
///
/// What parameters have made constant is folded away.
pub(super) fn of(expression: &Expression, keys: usize) -> Option<Term> {
    use Operation::{And, AtMost, Choose, Equal, Falling, FallingSteps, Less, Not, Or, Rising, RisingSteps, Unequal};
    let (operation, operands) = match expression {
        Expression::Constant(value) => return (value.fract() == 0.0).then_some(Term::Constant(*value as i64)),
        Expression::Input(input) => return ((*input as usize) < keys).then_some(Term::Variable(*input)),
        Expression::Apply(Rising | Falling | RisingSteps | FallingSteps, _) => return None,
        Expression::Apply(operation, operands) => (*operation, operands),
    };
    let mut operands = operands.iter().map(|operand| of(operand, keys)).collect::<Option<Vec<_>>>()?;
    if let And | Or = operation {
        let settling = Term::Constant((operation == Or).into());
        if operands.contains(&settling) {
            return Some(settling);
        }
        operands.retain(|operand| !matches!(operand, Term::Constant(_)));
    }
    Some(match (operation, &operands[..]) {
        (And | Or, [_]) => operands.remove(0),
        // A condition that is compared with a truth is that condition, or its negation.
        (
            Equal | Unequal,
            [Term::Apply(Not | And | Or | Equal | Unequal | Less | AtMost, _), Term::Constant(truth @ (0 | 1))],
        ) => {
            let is_negated = (operation == Equal) == (*truth == 0);
            operands.truncate(1);
            if is_negated { Term::Apply(Not, operands) } else { operands.remove(0) }
        }
        (Choose, [Term::Constant(test), ..]) => operands.remove(if *test == 0 { 2 } else { 1 }),
        _ if operands.iter().all(|operand| matches!(operand, Term::Constant(_))) => {
            Term::Constant(Term::Apply(operation, operands).value(&|_| 0))
        }
        _ => Term::Apply(operation, operands),
    })
}

/// An atom that has no term is in no formula, as it has been refused or taken apart. It keeps its number.
pub(super) fn of_atoms(book: &Rulebook, keys: usize) -> Vec<Term> {
    book.atoms.iter().map(|(atom, _)| of(atom, keys).unwrap_or(Term::Constant(0))).collect()
}

/// The number of its operators and operands.
pub(super) fn size(expression: &Expression) -> usize {
    1 + expression.operands().iter().map(size).sum::<usize>()
}
