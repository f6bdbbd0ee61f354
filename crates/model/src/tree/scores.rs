//! The ports of the selectors that choose by numbers. Their expressions are in the language of the rules.

use foreknow_runtime::tree::inner::{Expr, ExprId, FULL_WEIGHT};
use foreknow_source::Place;

use super::arguments::Ports;
use super::condition::translate_degree;
use super::names::Input;
use super::syntax::Port;
use crate::Diagnostic;
use crate::rules::{self, Domain, Expression, unescaped};

const LARGEST_FIXED: f64 = 1e9;

impl Ports<'_, '_> {
    /// Where each of the expressions in a port is written. There is one for each child, with `;` between.
    fn parts(&self, port: &Port, noun: &str) -> Result<Vec<Place>, Diagnostic> {
        let whole = unescaped(&port.place, port.text.trim())?;
        let mut start = whole.range.start;
        let mut parts = Vec::new();
        for part in whole.text().split_terminator(';') {
            parts.push(Place::within(&whole.source, start..start + part.len()));
            start += part.len() + 1;
        }
        if parts.len() != self.children || parts.iter().any(|part| part.text().trim().is_empty()) {
            return Err(port.must_be(&format!("{} {noun} with `;` between, one for each child", self.children)));
        }
        Ok(parts)
    }

    /// Reads a weight, in which a subtree's port stands for the entry that it is given.
    fn weight(&mut self, place: &Place) -> Result<Expression, Diagnostic> {
        let compiler = &mut *self.compiler;
        let mut errors = Vec::new();
        compiler.names.enter_subtree(compiler.builder.local_names(self.context.scope));
        let weight = rules::weight(place, compiler.names, &mut errors);
        compiler.names.leave_subtree();
        let hint = "a score or a weight can use what the rules file declares";
        let first = errors.into_iter().next().map(|error| error.with_note(hint));
        weight.ok_or_else(|| first.unwrap_or_else(|| Diagnostic::error("syntax", hint).at(place.clone())))
    }

    fn keep_degrees(&mut self, degrees: Vec<Expression>) -> Vec<ExprId> {
        let compiler = &mut *self.compiler;
        let arguments = degrees.iter().map(|degree| translate_degree(degree, &mut compiler.builder, compiler.names));
        let arguments = arguments.collect();
        compiler.degrees.insert(self.index, degrees);
        arguments
    }

    pub(super) fn weights(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        let mut weights = vec![1.0; self.children];
        if !self.builtin.ports.is_empty() {
            let port = self.present("weights")?;
            let parts = self.parts(port, "numbers from 0 up")?;
            let Some(numbers) = parts.iter().map(|part| part.text().trim().parse().ok()).collect() else {
                let weights = parts.iter().map(|part| self.weight(part)).collect::<Result<_, _>>()?;
                return Ok(self.keep_degrees(weights));
            };
            weights = numbers;
            let are_in_range = weights.iter().all(|weight| (0.0..=LARGEST_FIXED).contains(weight));
            if !are_in_range || weights.iter().all(|&weight| weight == 0.0) {
                let wanted = format!("{} numbers from 0 up with `;` between, one for each child", self.children);
                return Err(port.must_be(&wanted));
            }
        }
        // Rounding up keeps every weight that is above zero so.
        let largest = weights.iter().copied().fold(0.0, f64::max);
        Ok(weights.iter().map(|weight| self.add(Expr::Int((weight / largest * FULL_WEIGHT).ceil() as i64))).collect())
    }

    pub(super) fn scores(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        let mut scores = Vec::new();
        for part in self.parts(self.present("scores")?, "scores")? {
            let weight = self.weight(&part)?;
            let entry = |input: u32| match &self.compiler.names.inputs[input as usize] {
                Input::Entry(key, domain) => {
                    (self.compiler.builder.plan.entries[key.index()].name.clone(), domain.clone())
                }
                _ => (String::new(), Domain::Boolean),
            };
            scores.push(rules::score(&weight, &part, &|input| entry(input).0, &|input| entry(input).1)?);
        }
        let mut hysteresis = 0.0;
        if let Some(port) = self.node.given("hysteresis") {
            let number = self.fixed_number(port).filter(|number| (0.0..=LARGEST_FIXED).contains(number));
            hysteresis = number.ok_or_else(|| port.must_be("a fixed number from 0 up"))?;
        }
        let mut arguments = self.keep_degrees(scores);
        arguments.push(self.add(Expr::Real(hysteresis)));
        Ok(arguments)
    }
}
