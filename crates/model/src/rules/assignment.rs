//! The values in a `set`.

use foreknow_runtime::Operation;

use super::{Domain, Errors, Expression, Item, Kind, Scope, Typer};
use crate::Diagnostic;

/// Reads the expression that `item` gives a name of this type.
pub(crate) fn assigned_value(
    item: &Item,
    domain: &Domain,
    scope: &mut dyn Scope,
    errors: &mut Errors,
) -> Option<Expression> {
    let place = item.formula(errors)?;
    let mut typer = Typer::new(scope, errors);
    let term = typer.parse(&place)?;
    let typed = match domain {
        Domain::Float { .. } => typer.any_number(term)?,
        _ => typer.of_kind(term, &Kind::of(domain))?,
    };
    let (min, max) = domain.bounds();
    let mut value = typed.expression;
    if matches!(value, Expression::Constant(value) if !(min..=max).contains(&value)) {
        let message = format!("`{}` must be {}, not {}", item.key, domain.describe(), item.place.text());
        errors.push(Diagnostic::error("wrong-value", message).at(item.place.clone()));
        return None;
    }
    // As in any machine, a number out of range becomes the nearest end.
    for (operation, end, may_pass) in
        [(Operation::Min, max, typed.bounds.1 > max), (Operation::Max, min, typed.bounds.0 < min)]
    {
        if may_pass {
            value = Expression::apply(operation, vec![value, Expression::Constant(end)]);
        }
    }
    Some(value)
}
