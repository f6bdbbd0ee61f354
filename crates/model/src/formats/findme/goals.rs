//! Goals over a FindMe model. An atom is worked out for every state at once.
//!
//! A boolean that a state lacks is false there. So is a comparison with any other value that it lacks, and
//! `a != b` always means `!(a = b)`.

use std::cmp::Ordering;
use std::sync::Arc;

use foreknow_runtime::Atom;
use foreknow_source::{Source, Sources, conclude, deeper, did_you_mean};

use super::{Kind, Kripke, compare, real};
use crate::formula::{self, Vocabulary};
use crate::syntax::{Builtin, Form, Operator, Section, Term, Tree, parse_formula};
use crate::{Diagnostic, Error, Spec, SpecKind, Value, ltl};

struct Column {
    kind: Kind,
    values: Vec<Option<Value>>,
}

impl FromIterator<bool> for Column {
    fn from_iter<I: IntoIterator<Item = bool>>(holds: I) -> Self {
        Self { kind: Kind::Boolean, values: holds.into_iter().map(|holds| Some(Value::Bool(holds))).collect() }
    }
}

struct Goal<'a> {
    kripke: &'a mut Kripke,
    tree: Tree,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

impl Kripke {
    pub(crate) fn parse_spec(&mut self, text: Arc<Source>, model: Arc<Source>) -> Result<Spec, Error> {
        let (mut goal, kind, term) = Goal::parse(self, text)?;
        let question = if kind == SpecKind::Ltl { ltl::read(&mut goal, term) } else { formula::ctl(&mut goal, term) };
        conclude(goal.diagnostics)?;
        let span = goal.tree.span(term);
        let text = goal.sources.text(span).to_owned();
        let place = goal.sources.place(span);
        Ok(Spec { kind, name: None, text, place, question, model, wording: None })
    }

    /// Starts from the state with this id, or from the only one that meets this condition.
    pub(crate) fn start_from(&mut self, text: Arc<Source>) -> Result<(), Error> {
        let (mut goal, _, term) = Goal::parse(self, text)?;
        let id = if let Form::Integer(id) = goal.tree.form(term) { Some(id) } else { None };
        let meets = match id {
            Some(id) => Some(goal.kripke.ids.iter().map(|&other| other == id).collect()),
            None => goal.booleans(term),
        };
        let mut found = meets.iter().flatten().enumerate().filter(|(_, meets)| **meets).map(|(state, _)| state);
        let problem = match (found.next(), found.next()) {
            _ if meets.is_none() => None,
            (Some(state), None) => {
                goal.kripke.initial = state as u32;
                None
            }
            (Some(a), Some(b)) => {
                Some(format!("states {} and {} both meet this", goal.kripke.ids[a], goal.kripke.ids[b]))
            }
            (None, _) => Some(id.map_or("no state meets this".into(), |id| format!("no state has the id {id}"))),
        };
        problem.and_then(|message| goal.error::<()>("unknown-state", term, message, None));
        conclude(goal.diagnostics).map(drop)
    }

    fn strings(&self) -> impl Iterator<Item = &str> {
        let values = self.properties.iter().flat_map(|property| &property.values);
        values.filter_map(|(_, value)| if let Value::Symbol(text) = value { Some(&**text) } else { None })
    }
}

impl Vocabulary for Goal<'_> {
    fn syntax(&self) -> (&Tree, &Sources) {
        (&self.tree, &self.sources)
    }

    fn atom(&mut self, term: Term, _checked: bool) -> Option<Atom> {
        let holds = self.booleans(term)?;
        self.kripke.atoms.push((self.text(term).to_owned(), holds));
        Some(Atom::new(self.kripke.atoms.len() as u32 - 1))
    }

    fn step_count(&mut self, term: Term) -> Option<i64> {
        match self.tree.form(term) {
            Form::Integer(steps) => Some(steps),
            _ => self.error("not-constant", term, "a number of steps is needed here".into(), None),
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

impl<'a> Goal<'a> {
    fn parse(kripke: &'a mut Kripke, text: Arc<Source>) -> Result<(Self, SpecKind, Term), Error> {
        let mut tree = Tree::default();
        let mut sources = Sources::default();
        let base = sources.add(text.clone())?;
        let (section, term) =
            parse_formula(&text.text, base, &sources, &mut tree, &|name| kripke.property(name).is_some())?;
        if section == Some(Section::InvarSpec) {
            let error = Diagnostic::error("unsupported", "a FindMe model takes CTL and LTL formulas alone");
            return Err(error
                .at(sources.place(tree.span(term)))
                .with_hint("an invariant `p` is `AG p`".to_owned())
                .into());
        }
        let kind = if section == Some(Section::LtlSpec) { SpecKind::Ltl } else { SpecKind::Ctl };
        Ok((Self { kripke, tree, sources, diagnostics: Vec::new() }, kind, term))
    }

    fn text(&self, term: Term) -> &str {
        self.sources.text(self.tree.span(term))
    }

    fn error<T>(&mut self, code: &'static str, term: Term, message: String, hint: Option<String>) -> Option<T> {
        self.report(Diagnostic::error(code, message).at(self.sources.place(self.tree.span(term))).with_hint(hint));
        None
    }

    fn of_kind(&mut self, term: Term, kind: Kind) -> Option<Vec<Option<Value>>> {
        let column = deeper(|| self.column(term, kind == Kind::Text))?;
        if column.kind != kind {
            let message =
                format!("`{}` is {}, but {} is needed here", self.text(term), column.kind.noun(), kind.noun());
            return self.error("type-mismatch", term, message, None);
        }
        Some(column.values)
    }

    fn booleans(&mut self, term: Term) -> Option<Vec<bool>> {
        Some(self.of_kind(term, Kind::Boolean)?.into_iter().map(|value| value == Some(Value::Bool(true))).collect())
    }

    fn everywhere(&self, value: Value) -> Column {
        Column { kind: Kind::of(&value), values: vec![Some(value); self.kripke.ids.len()] }
    }

    /// `textual` says that a string is expected, so that any quoted text is one.
    fn column(&mut self, term: Term, textual: bool) -> Option<Column> {
        match self.tree.form(term) {
            Form::Boolean(value) => Some(self.everywhere(Value::Bool(value))),
            Form::Integer(value) => Some(self.everywhere(Value::Int(value))),
            Form::Real(value) => Some(self.everywhere(Value::Real(value))),
            Form::Quoted(name) if textual => {
                Some(self.everywhere(Value::Symbol(self.tree.names.text(name).trim_matches('"').into())))
            }
            Form::Name(name) | Form::Quoted(name) => self.name(term, &self.tree.names.text(name).replace('"', "")),
            // The properties of a model that came from SMV have names such as `a.b[0]`.
            Form::Field(..) | Form::Index(..) => self.name(term, &self.text(term).replace(['(', ')', ' '], "")),
            Form::Not(p) => Some(self.booleans(p)?.into_iter().map(|holds| !holds).collect()),
            form @ (Form::And(list) | Form::Or(list)) => {
                let operands: Vec<_> = self.tree.terms(list).into_iter().map(|term| self.booleans(term)).collect();
                let operands = operands.into_iter().collect::<Option<Vec<_>>>()?;
                let or = matches!(form, Form::Or(_));
                Some(
                    (0..operands[0].len()).map(|state| operands.iter().any(|holds| holds[state] == or) == or).collect(),
                )
            }
            Form::Negate(a) => self.arithmetic(term, a, a, |a, _| a.checked_neg(), |a, _| -a),
            Form::Call(builtin, list) => match (builtin, self.tree.list(list)) {
                (Builtin::Abs, &[a]) => self.arithmetic(term, a, a, |a, _| a.checked_abs(), |a, _| a.abs()),
                (Builtin::Max, &[a, b]) => self.arithmetic(term, a, b, |a, b| Some(a.max(b)), f64::max),
                (Builtin::Min, &[a, b]) => self.arithmetic(term, a, b, |a, b| Some(a.min(b)), f64::min),
                _ => self.unsupported(term),
            },
            Form::Binary(operator, a, b) => self.binary(term, operator, a, b),
            _ => self.unsupported(term),
        }
    }

    fn unsupported(&mut self, term: Term) -> Option<Column> {
        let hint = "an atom may use properties, numbers, strings, arithmetic, comparisons and `in`".into();
        self.error(
            "unsupported",
            term,
            format!("`{}` has no meaning here in a FindMe model", self.text(term)),
            Some(hint),
        )
    }

    fn name(&mut self, term: Term, name: &str) -> Option<Column> {
        if let Some(property) = self.kripke.property(name) {
            let kind = Kind::of(&property.values.first()?.1);
            let values = self.kripke.column(property);
            return Some(match kind {
                Kind::Boolean => values.into_iter().map(|value| value == Some(Value::Bool(true))).collect(),
                _ => Column { kind, values },
            });
        }
        if self.kripke.strings().any(|text| text == name) {
            return Some(self.everywhere(Value::Symbol(name.into())));
        }
        let hint = self.kripke.near_property(name).or_else(|| did_you_mean(name, self.kripke.strings()));
        self.error("undeclared-name", term, format!("no state has a property `{name}`"), hint)
    }

    fn binary(&mut self, term: Term, operator: Operator, a: Term, b: Term) -> Option<Column> {
        let wanted: fn(Ordering) -> bool = match operator {
            Operator::Add => return self.arithmetic(term, a, b, i64::checked_add, |a, b| a + b),
            Operator::Subtract => return self.arithmetic(term, a, b, i64::checked_sub, |a, b| a - b),
            Operator::Multiply => return self.arithmetic(term, a, b, i64::checked_mul, |a, b| a * b),
            Operator::Divide => return self.arithmetic(term, a, b, i64::checked_div, |a, b| a / b),
            Operator::Mod => return self.arithmetic(term, a, b, i64::checked_rem, |a, b| a % b),
            Operator::Implies | Operator::Iff | Operator::Xor | Operator::Xnor => {
                let a = self.booleans(a);
                let b = self.booleans(b);
                let holds = |(a, b): (bool, bool)| match operator {
                    Operator::Implies => !a || b,
                    _ => (a == b) != (operator == Operator::Xor),
                };
                return Some(a?.into_iter().zip(b?).map(holds).collect());
            }
            Operator::Equal | Operator::Unequal | Operator::In => {
                let subject = deeper(|| self.column(a, false))?;
                let found = self.member(&subject, b, operator == Operator::In)?;
                return Some(found.into_iter().map(|found| found != (operator == Operator::Unequal)).collect());
            }
            Operator::Less => Ordering::is_lt,
            Operator::AtMost => Ordering::is_le,
            Operator::Greater => Ordering::is_gt,
            Operator::AtLeast => Ordering::is_ge,
            _ => return self.unsupported(term),
        };
        let a = self.of_kind(a, Kind::Number);
        let b = self.of_kind(b, Kind::Number);
        Some(ordered(&a?, &b?, wanted).into_iter().collect())
    }

    /// Whether `subject` equals `term`, or is in it if it is a set and `sets` are allowed.
    fn member(&mut self, subject: &Column, term: Term, sets: bool) -> Option<Vec<bool>> {
        let parts = match self.tree.form(term) {
            Form::Set(list) if sets => self.tree.terms(list),
            Form::Binary(Operator::Union, a, b) if sets => vec![a, b],
            Form::Range(low, high) if sets && subject.kind == Kind::Number => {
                let low = self.of_kind(low, Kind::Number)?;
                let high = self.of_kind(high, Kind::Number)?;
                let above = ordered(&subject.values, &low, Ordering::is_ge);
                return Some(
                    ordered(&subject.values, &high, Ordering::is_le)
                        .into_iter()
                        .zip(above)
                        .map(|(a, b)| a && b)
                        .collect(),
                );
            }
            _ => return Some(ordered(&subject.values, &self.of_kind(term, subject.kind)?, Ordering::is_eq)),
        };
        parts.into_iter().try_fold(vec![false; subject.values.len()], |found, part| {
            Some(deeper(|| self.member(subject, part, true))?.into_iter().zip(found).map(|(a, b)| a || b).collect())
        })
    }

    /// Integers stay integers, as in SMV; with a fraction on either side the result has one.
    fn arithmetic(
        &mut self,
        term: Term,
        a: Term,
        b: Term,
        whole: fn(i64, i64) -> Option<i64>,
        fractional: fn(f64, f64) -> f64,
    ) -> Option<Column> {
        let left = self.of_kind(a, Kind::Number);
        let right = if a == b { left.clone() } else { self.of_kind(b, Kind::Number) };
        let left = left?;
        let right = right?;
        let integers = left.iter().chain(&right).flatten().all(|value| matches!(value, Value::Int(_)));
        let mut values = Vec::with_capacity(left.len());
        for (state, (a, b)) in left.iter().zip(&right).enumerate() {
            let result = match a.as_ref().zip(b.as_ref()) {
                None => None,
                Some((&Value::Int(a), &Value::Int(b))) if integers => Some(whole(a, b).map(Value::Int)),
                Some((a, b)) => Some(Some(fractional(real(a)?, real(b)?)).filter(|x| x.is_finite()).map(Value::Real)),
            };
            if result == Some(None) {
                let message = format!("this divides by zero or overflows in state {}", self.kripke.ids[state]);
                return self.error("division-by-zero", term, message, None);
            }
            values.push(result.flatten());
        }
        Some(Column { kind: Kind::Number, values })
    }
}

fn ordered(a: &[Option<Value>], b: &[Option<Value>], wanted: fn(Ordering) -> bool) -> Vec<bool> {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.as_ref().zip(b.as_ref()).and_then(|(a, b)| compare(a, b)).is_some_and(wanted))
        .collect()
}
