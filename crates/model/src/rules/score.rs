//! Scores: weights of which the highest wins, so that more than their sign matters.
//!
//! A score reads a float only in steps of a hundredth. So it has finitely many values, and the checker's cuts at the edges
//! of those steps lose nothing.

use foreknow_runtime::Operation::{self, *};
use foreknow_source::Place;

use super::{Domain, Errors, Expression, Scope, Typer};
use crate::Diagnostic;

/// Up to this, sums and products are far from overflowing.
const LARGEST: f64 = 1e15;

/// Reads the weight written at `place`.
pub(crate) fn weight(place: &Place, scope: &mut dyn Scope, errors: &mut Errors) -> Option<Expression> {
    let mut typer = Typer::new(scope, errors);
    let term = typer.parse(place)?;
    let typed = typer.value(term)?;
    Some(typer.as_degree(term, typed)?.expression)
}

/// A weight as a score. `name_of` and `domain_of` are asked about its inputs.
pub(crate) fn score(
    weight: &Expression,
    place: &Place,
    name_of: &dyn Fn(u32) -> String,
    domain_of: &dyn Fn(u32) -> Domain,
) -> Result<Expression, Diagnostic> {
    let refuse =
        |message: String, hint: String| Diagnostic::error("bad-score", message).at(place.clone()).with_hint(hint);
    let score = Stepper { domain_of }.in_steps(weight).map_err(|fault| match fault {
        Unsteppable::Unbounded(input) => {
            let name = name_of(input);
            let hint = format!("declare its `max`, or put it on a curve, as in `rising({name}, 0, 10)`");
            refuse(format!("`{name}` is a float with no upper end, so it cannot be a score as it is"), hint)
        }
        Unsteppable::MovingEnds(input) => {
            let message = format!("in a score, a curve of the float `{}` needs fixed numbers", name_of(input));
            refuse(message, "let the game give the ratio as a fact".to_owned())
        }
        Unsteppable::TooLarge => refuse(format!("a curve here reaches beyond {LARGEST:e}"), "scale it down".to_owned()),
    })?;
    let (_, most) = score.narrow_bounds(&|input| domain_of(input).bounds());
    if most > LARGEST {
        return Err(refuse(format!("this score can be over {LARGEST:e}"), "scale it down".to_owned()));
    }
    Ok(score)
}

enum Unsteppable {
    Unbounded(u32),
    MovingEnds(u32),
    TooLarge,
}

struct Stepper<'a> {
    domain_of: &'a dyn Fn(u32) -> Domain,
}

impl Stepper<'_> {
    fn in_steps(&self, degree: &Expression) -> Result<Expression, Unsteppable> {
        let (operation, operands) = match degree {
            Expression::Constant(_) => return Ok(degree.clone()),
            &Expression::Input(input) => return self.input(input),
            Expression::Apply(operation, operands) => (*operation, operands),
        };
        match operation {
            Rising => self.slope(RisingSteps, operands),
            Falling => self.slope(FallingSteps, operands),
            Choose => {
                let operands = vec![operands[0].clone(), self.in_steps(&operands[1])?, self.in_steps(&operands[2])?];
                Ok(Expression::Apply(Choose, operands))
            }
            _ => {
                let operands = operands.iter().map(|operand| self.in_steps(operand));
                Ok(Expression::Apply(operation, operands.collect::<Result<_, _>>()?))
            }
        }
    }

    /// A float goes in steps from its least value, or from 0, to its greatest.
    fn input(&self, input: u32) -> Result<Expression, Unsteppable> {
        let Domain::Float { min, max } = (self.domain_of)(input) else { return Ok(Expression::Input(input)) };
        if max > LARGEST {
            return Err(Unsteppable::Unbounded(input));
        }
        let least = min.max(0.0);
        let [low, high, span] = [least, max.max(least), (max - least).max(0.0)].map(Expression::Constant);
        let steps = Expression::Apply(RisingSteps, vec![Expression::Input(input), low.clone(), high]);
        Ok(Expression::Apply(Add, vec![low, Expression::Apply(Multiply, vec![span, steps])]))
    }

    fn slope(&self, operation: Operation, operands: &[Expression]) -> Result<Expression, Unsteppable> {
        for end in &operands[1..] {
            match (&operands[0], end) {
                (_, Expression::Constant(end)) if end.abs() > LARGEST => return Err(Unsteppable::TooLarge),
                (_, Expression::Constant(_)) => {}
                (&Expression::Input(input), _) if matches!((self.domain_of)(input), Domain::Float { .. }) => {
                    return Err(Unsteppable::MovingEnds(input));
                }
                _ => {}
            }
        }
        Ok(Expression::Apply(operation, operands.to_vec()))
    }
}
