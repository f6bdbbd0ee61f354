//! A formula over named real numbers, such as a fitness rule. It has the syntax of a condition, but is never verified,
//! so it may compute freely. True is 1 and false is 0.

use foreknow_source::Sources;

use super::{Errors, Item};
use crate::Diagnostic;
use crate::syntax::{Builtin, Form, Operator, Term, Tree, parse_formula};

const DEEPEST: usize = 200;

#[derive(Clone, Debug)]
pub struct Arithmetic {
    /// Each name that it reads, and where it first does.
    pub names: Vec<(String, foreknow_source::Place)>,
    root: Part,
}

#[derive(Clone, Debug)]
enum Part {
    Number(f64),
    Name(usize),
    /// The first value, with each of the others folded into it.
    Fold(fn(f64, f64) -> f64, Vec<Part>),
    Map(fn(f64) -> f64, Box<Part>),
    Choice(Box<[Part; 3]>),
}

struct ArithmeticReader {
    tree: Tree,
    sources: Sources,
    names: Vec<(String, foreknow_source::Place)>,
}

impl Arithmetic {
    pub fn read(item: &Item, errors: &mut Errors) -> Option<Self> {
        let place = item.formula(errors)?;
        let mut reader = ArithmeticReader { tree: Tree::default(), sources: Sources::default(), names: Vec::new() };
        let start = reader.sources.add(place.source.clone()).ok()? + place.range.start as u32;
        let parsed = parse_formula(place.text(), start, &reader.sources, &mut reader.tree, &|_| false);
        let (_, term) = parsed.map_err(|error| errors.extend_from_slice(error.diagnostics())).ok()?;
        let root = reader.part(term, 0).map_err(|error| errors.push(error)).ok()?;
        Some(Self { names: reader.names, root })
    }

    pub fn value(&self, name: &dyn Fn(&str) -> f64) -> f64 {
        self.of(&self.root, name)
    }

    fn of(&self, part: &Part, name: &dyn Fn(&str) -> f64) -> f64 {
        match part {
            Part::Number(number) => *number,
            Part::Name(number) => name(&self.names[*number].0),
            Part::Fold(join, parts) => parts.iter().map(|part| self.of(part, name)).reduce(join).unwrap_or(0.0),
            Part::Map(map, part) => map(self.of(part, name)),
            Part::Choice(parts) => self.of(&parts[if self.of(&parts[0], name) == 0.0 { 2 } else { 1 }], name),
        }
    }
}

fn binary(operator: Operator) -> Option<fn(f64, f64) -> f64> {
    Some(match operator {
        Operator::Add => |a, b| a + b,
        Operator::Subtract => |a, b| a - b,
        Operator::Multiply => |a, b| a * b,
        Operator::Divide => |a, b| a / b,
        Operator::Equal => |a, b| (a == b).into(),
        Operator::Unequal => |a, b| (a != b).into(),
        Operator::Less => |a, b| (a < b).into(),
        Operator::AtMost => |a, b| (a <= b).into(),
        Operator::Greater => |a, b| (a > b).into(),
        Operator::AtLeast => |a, b| (a >= b).into(),
        _ => return None,
    })
}

impl ArithmeticReader {
    fn part(&mut self, term: Term, depth: usize) -> Result<Part, Diagnostic> {
        let place = self.sources.place(self.tree.span(term));
        if depth > DEEPEST {
            return Err(Diagnostic::error("too-large", format!("this is over {DEEPEST} operators deep")).at(place));
        }
        let refusal = || {
            let hint = "use numbers, measures, `+ - * /`, comparisons, `& | !`, `c ? a : b`, `min`, `max` and `abs`";
            let error = Diagnostic::error("unsupported", format!("`{}` has no meaning here", place.text()));
            error.at(place.clone()).with_hint(hint.to_owned())
        };
        let (join, terms): (fn(f64, f64) -> f64, _) = match self.tree.form(term) {
            Form::Boolean(truth) => return Ok(Part::Number(truth.into())),
            Form::Integer(number) => return Ok(Part::Number(number as f64)),
            Form::Real(number) => return Ok(Part::Number(number)),
            Form::Name(name) | Form::Quoted(name) => {
                let name = self.tree.names.text(name).trim_matches('"');
                let known = self.names.iter().position(|(known, _)| *known == name);
                if known.is_none() {
                    self.names.push((name.to_owned(), place));
                }
                return Ok(Part::Name(known.unwrap_or(self.names.len() - 1)));
            }
            Form::Negate(a) => return Ok(Part::Map(|a| -a, self.part(a, depth + 1)?.into())),
            Form::Not(a) => return Ok(Part::Map(|a| (a == 0.0).into(), self.part(a, depth + 1)?.into())),
            Form::Choice { guard, then, otherwise } => {
                let [guard, then, otherwise] = [guard, then, otherwise].map(|term| self.part(term, depth + 1));
                return Ok(Part::Choice([guard?, then?, otherwise?].into()));
            }
            Form::And(list) => (|a, b| (a != 0.0 && b != 0.0).into(), self.tree.terms(list)),
            Form::Or(list) => (|a, b| (a != 0.0 || b != 0.0).into(), self.tree.terms(list)),
            Form::Binary(operator, a, b) => (binary(operator).ok_or_else(refusal)?, vec![a, b]),
            Form::Call(Builtin::Min, list) => (f64::min, self.tree.terms(list)),
            Form::Call(Builtin::Max, list) => (f64::max, self.tree.terms(list)),
            Form::Call(Builtin::Abs, list) => match self.tree.terms(list)[..] {
                [a] => return Ok(Part::Map(f64::abs, self.part(a, depth + 1)?.into())),
                _ => return Err(refusal()),
            },
            _ => return Err(refusal()),
        };
        Ok(Part::Fold(join, terms.into_iter().map(|term| self.part(term, depth + 1)).collect::<Result<_, _>>()?))
    }
}
