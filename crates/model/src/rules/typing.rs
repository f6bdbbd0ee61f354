//! From the syntax of a condition to an [`Expression`]. A [`Scope`] says what the names mean.
//!
//! What could fail while a game runs is refused here: a divisor that may be 0, and a whole number that may pass 32
//! bits. So is any use of a float that [`Thresholds`](super::Thresholds) could not cut exactly, unless the
//! scope allows it.

use std::ops::Range;
use std::sync::Arc;

use foreknow_runtime::Operation;
use foreknow_source::{Place, Sources, deeper, did_you_mean};

use super::expression::bounds;
use super::thresholds::MOST_CUTS;
use super::{Domain, Errors, Expression, Pace, Reading};
use crate::Diagnostic;
use crate::syntax::{Form, Operator, Section, Term, Tree, parse_formula};

const DEEPEST: u32 = 100;
pub(super) const LARGEST: u32 = 20_000;

/// Why a name cannot be used, and a hint.
type Refusal = (String, Option<String>);

/// What the names and calls of a file mean.
pub(crate) trait Scope {
    /// Whether `word` is a name or a part of one, so that it is not taken for a reserved word.
    fn declares(&self, word: &str) -> bool;

    /// What a name such as `health` or `self.depth.min` stands for. An error is its message.
    fn name(&mut self, name: &str) -> Option<Result<Typed, String>>;

    /// What a call of one name, such as `running(Attack)`, stands for. `None` if there is no such function. An error
    /// is a message and a hint about the argument.
    fn call(&mut self, function: &str, argument: &str) -> Option<Result<Typed, Refusal>>;

    /// The nodes that a call such as `ticked(Shoot, target = player)` speaks of, one at a time. `None` if there is no such
    /// function.
    fn sites(&mut self, _function: &str, _node: &str) -> Option<Result<Vec<usize>, Refusal>> {
        None
    }

    /// Lets names mean the ports of `site`, which is one of `sites`.
    fn enter_site(&mut self, _site: usize, _sites: &[usize]) {}

    /// Ends that. Returns what the call stands for there, or nothing if the site lacks a port that was named. `condition`
    /// is `None` if it has an error.
    fn leave_site(
        &mut self,
        _function: &str,
        _site: usize,
        _condition: Option<Typed>,
    ) -> Option<Result<Typed, String>> {
        None
    }

    /// The agents of a scene that `any`, `all` or `count` speaks of under this name. `None` if there is no scene.
    fn agents(&self, _group: &str) -> Option<Result<Range<usize>, Refusal>> {
        None
    }

    /// Lets names mean what they do for one of those.
    fn enter_agent(&mut self, _agent: usize) {}

    fn leave_agent(&mut self) {}

    /// How long the ticks are.
    fn pace(&self) -> Pace {
        Pace::Unknown
    }

    /// The input for a reading of the stopwatch with this number. It is asked for only if the pace varies.
    fn stopwatch(&mut self, _number: usize, _: Reading) -> Typed {
        Typed::constant(0.0, Kind::Boolean)
    }

    /// What `name = other` stands for, if `name` is of a type that has nothing but equality. An error is its message.
    fn equality(&mut self, _name: &str, _other: Option<Word<'_>>) -> Option<Result<Typed, String>> {
        None
    }

    /// Whether a float may be compared with anything. The verifier must then be able to abstract it.
    fn compares_floats(&self) -> bool {
        false
    }

    /// Whether the world sets this input anew for each tick.
    fn is_fact(&self, input: u32) -> bool;

    /// The names and functions to offer for a misspelt one.
    fn candidates(&self) -> Vec<String>;
}

/// A name, or a text in quotes.
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    pub(crate) is_quoted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Boolean,
    Integer,
    /// A float input, or a fixed number with a fraction.
    Float,
    /// A weight or a fuzzy degree, which is never negative.
    Degree,
    List(Arc<[Arc<str>]>),
}

/// An expression and what is known of its value.
#[derive(Clone, Debug)]
pub(crate) struct Typed {
    pub(crate) expression: Expression,
    pub(crate) kind: Kind,
    pub(crate) bounds: (f64, f64),
    /// The letters of its grades: `B` if it may be compared with `B3`.
    pub(crate) prefix: Option<Arc<str>>,
    depth: u32,
    size: u32,
}

impl Kind {
    pub(crate) fn of(domain: &Domain) -> Self {
        match domain {
            Domain::Boolean => Self::Boolean,
            Domain::Integer { .. } => Self::Integer,
            Domain::Float { .. } => Self::Float,
            Domain::List(names) => Self::List(names.clone()),
        }
    }

    fn noun(&self) -> String {
        match self {
            Self::Boolean => "a condition".into(),
            Self::Integer => "a whole number".into(),
            Self::Float => "a float".into(),
            Self::Degree => "a fuzzy degree".into(),
            Self::List(names) if names.len() > 6 => format!("one of {}, ...", names[..6].join(", ")),
            Self::List(names) => format!("one of {}", names.join(", ")),
        }
    }
}

impl Typed {
    pub(crate) fn input(number: u32, domain: &Domain) -> Self {
        Self { expression: Expression::Input(number), bounds: domain.bounds(), ..Self::constant(0.0, Kind::of(domain)) }
    }

    pub(crate) fn constant(value: f64, kind: Kind) -> Self {
        Self { expression: Expression::Constant(value), kind, bounds: (value, value), prefix: None, depth: 1, size: 1 }
    }

    pub(crate) fn apply(operation: Operation, operands: Vec<Self>, kind: Kind) -> Self {
        let depth = operands.iter().map(|operand| operand.depth).max().unwrap_or(0) + 1;
        let size = operands.iter().fold(1_u32, |size, operand| size.saturating_add(operand.size));
        let bounds = bounds(operation, &operands.iter().map(|operand| operand.bounds).collect::<Vec<_>>());
        match Expression::apply(operation, operands.into_iter().map(|operand| operand.expression).collect()) {
            Expression::Constant(value) => Self::constant(value, kind),
            expression => Self { expression, kind, bounds, prefix: None, depth, size },
        }
    }

    /// A fixed member of one list, such as an action's parameter, as the member of that name in another.
    fn into_member_of(self, kind: &Kind) -> Self {
        let (Expression::Constant(place), Kind::List(own), Kind::List(other)) = (&self.expression, &self.kind, kind)
        else {
            return self;
        };
        let found = other.iter().position(|member| *member == own[*place as usize]);
        found.map_or(self, |place| Self::constant(place as f64, kind.clone()))
    }

    pub(super) fn size(&self) -> u32 {
        self.size
    }

    pub(super) fn is_free_float(&self) -> bool {
        self.kind == Kind::Float && !matches!(self.expression, Expression::Constant(_))
    }
}

/// Reads the condition written at `place`.
pub(crate) fn condition(place: &Place, scope: &mut dyn Scope, errors: &mut Errors) -> Option<Expression> {
    let mut typer = Typer::new(scope, errors);
    let term = typer.parse(place)?;
    Some(typer.of_kind(term, &Kind::Boolean)?.expression)
}

/// Reads expressions. Each method that returns `None` has reported why.
pub(crate) struct Typer<'a> {
    pub(crate) tree: Tree,
    pub(super) sources: Sources,
    pub(super) scope: &'a mut dyn Scope,
    pub(super) errors: &'a mut Errors,
    /// The terms that were not written but added, and what each stands for.
    pub(super) added: Vec<(Term, Typed)>,
}

impl<'a> Typer<'a> {
    pub(crate) fn new(scope: &'a mut dyn Scope, errors: &'a mut Errors) -> Self {
        Self { tree: Tree::default(), sources: Sources::default(), scope, errors, added: Vec::new() }
    }

    pub(crate) fn parse(&mut self, place: &Place) -> Option<Term> {
        match self.parse_led(place)? {
            (None, term) => Some(term),
            (_, term) => self.error("syntax", term, "the word before this has no meaning here".into(), None),
        }
    }

    /// Also returns the word, such as `LTLSPEC`, that leads it.
    pub(super) fn parse_led(&mut self, place: &Place) -> Option<(Option<Section>, Term)> {
        let base = self.sources.add(place.source.clone()).map_err(|error| self.errors.push(error)).ok()?;
        let declared = |word: &str| self.scope.declares(word);
        parse_formula(place.text(), base + place.range.start as u32, &self.sources, &mut self.tree, &declared)
            .map_err(|error| self.errors.extend_from_slice(error.diagnostics()))
            .ok()
    }

    pub(crate) fn text(&self, term: Term) -> &str {
        self.sources.text(self.tree.span(term))
    }

    pub(crate) fn place(&self, term: Term) -> Place {
        self.sources.place(self.tree.span(term))
    }

    pub(crate) fn error<T>(
        &mut self,
        code: &'static str,
        at: Term,
        message: String,
        hint: Option<String>,
    ) -> Option<T> {
        let error = Diagnostic::error(code, message).at(self.place(at)).with_hint(hint);
        self.errors.push(error);
        None
    }

    pub(super) fn mismatch<T>(&mut self, term: Term, found: &Kind, wanted: &str) -> Option<T> {
        let hint = match found {
            Kind::Float => Some("a float can be compared with a number, or be used in a weight"),
            Kind::Degree => Some("a degree can be used only in a weight, under `+`, `*`, `min` and `max`"),
            _ => None,
        };
        let message = format!("`{}` is {}, but {wanted} is needed here", self.text(term), found.noun());
        self.error("type-mismatch", term, message, hint.map(str::to_owned))
    }

    pub(crate) fn of_kind(&mut self, term: Term, kind: &Kind) -> Option<Typed> {
        let typed = self.beside(term, &Typed::constant(0.0, kind.clone()))?;
        if typed.kind == *kind { Some(typed) } else { self.mismatch(term, &typed.kind, &kind.noun()) }
    }

    /// A whole number, a float or a degree.
    pub(crate) fn any_number(&mut self, term: Term) -> Option<Typed> {
        let typed = self.value(term)?;
        match typed.kind {
            Kind::Integer | Kind::Float | Kind::Degree => Some(typed),
            _ => self.mismatch(term, &typed.kind, "a number"),
        }
    }

    /// The name that `term` spells, with its dots.
    pub(crate) fn path(&self, mut term: Term) -> Option<String> {
        let mut parts = Vec::new();
        loop {
            match self.tree.form(term) {
                Form::Field(owner, name) => {
                    parts.push(self.tree.names.text(name).trim_matches('"'));
                    term = owner;
                }
                Form::Name(name) | Form::Quoted(name) => {
                    break parts.push(self.tree.names.text(name).trim_matches('"'));
                }
                Form::This => break parts.push("self"),
                _ => return None,
            }
        }
        parts.reverse();
        Some(parts.join("."))
    }

    /// The value that `term` spells in the type of `other`: a member of its list, or one of its grades.
    fn literal(&self, term: Term, other: &Typed) -> Option<Typed> {
        let name = self.path(term)?;
        let grade = || name.strip_prefix(&**other.prefix.as_ref()?)?.parse::<u32>().ok().map(f64::from);
        let value = match &other.kind {
            Kind::List(names) => (names.iter().position(|member| **member == name).map(|at| at as f64))
                .or_else(|| grade().map(|grade| grade - 1.0).filter(|at| (0.0..names.len() as f64).contains(at))),
            _ => grade().filter(|grade| (other.bounds.0..=other.bounds.1).contains(grade)),
        };
        Some(Typed::constant(value?, other.kind.clone()))
    }

    /// Reads `term` where a value like `other` is expected.
    pub(super) fn beside(&mut self, term: Term, other: &Typed) -> Option<Typed> {
        let known = self.path(term).map(|name| self.scope.name(&name));
        match (self.literal(term, other), known, &other.kind) {
            (Some(_), Some(Some(Ok(named))), _) if named.kind == other.kind => {
                let message = format!("`{}` is both a name and one of the values here", self.text(term));
                self.error("ambiguous-name", term, message, Some("rename one of them".into()))
            }
            (Some(literal), ..) => Some(literal),
            (None, Some(None), Kind::List(names)) => {
                let name = self.path(term)?;
                let hint = did_you_mean(&name, names.iter().map(|name| &**name)).or_else(|| self.suggest(&name));
                self.error("undeclared-name", term, format!("`{name}` is not {}", other.kind.noun()), hint)
            }
            (None, None, Kind::List(_)) => match self.tree.form(term) {
                Form::Choice { guard, then, otherwise } => {
                    let guard = self.of_kind(guard, &Kind::Boolean);
                    let (a, b) = deeper(|| (self.of_kind(then, &other.kind), self.of_kind(otherwise, &other.kind)));
                    self.finish(term, Typed::apply(Operation::Choose, vec![guard?, a?, b?], other.kind.clone()))
                }
                _ => self.value(term),
            },
            _ => self.value(term).map(|typed| typed.into_member_of(&other.kind)),
        }
    }

    pub(super) fn suggest(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.scope.candidates().iter().map(String::as_str))
    }

    pub(crate) fn value(&mut self, term: Term) -> Option<Typed> {
        let typed = deeper(|| self.form(term))?;
        self.finish(term, typed)
    }

    fn finish(&mut self, term: Term, typed: Typed) -> Option<Typed> {
        let widest = typed.bounds.0.abs().max(typed.bounds.1.abs());
        if typed.depth > DEEPEST || typed.size > LARGEST {
            let message = format!("this is over {DEEPEST} operators deep or {LARGEST} long, with its names spelt out");
            self.error("too-large", term, message, None)
        } else if typed.kind == Kind::Integer && widest > i32::MAX.into() {
            self.error("too-large", term, format!("this can be as large as {widest}, which needs over 32 bits"), None)
        } else {
            Some(typed)
        }
    }

    fn form(&mut self, term: Term) -> Option<Typed> {
        if let Some((_, typed)) = self.added.iter().find(|(added, _)| *added == term) {
            return Some(typed.clone());
        }
        if let Some(name) = self.path(term) {
            return match self.scope.name(&name) {
                Some(Ok(typed)) => Some(typed),
                Some(Err(message)) => self.error("misplaced-name", term, message, None),
                None => self.error("undeclared-name", term, format!("`{name}` is not declared"), self.suggest(&name)),
            };
        }
        match self.tree.form(term) {
            Form::Boolean(value) => Some(Typed::constant(value.into(), Kind::Boolean)),
            Form::Integer(value) => Some(Typed::constant(value as f64, Kind::Integer)),
            Form::Real(value) if value.is_finite() => Some(Typed::constant(value, Kind::Float)),
            Form::Not(p) => self.logic(Operation::Not, &[p]),
            Form::And(list) => self.logic(Operation::And, &self.tree.terms(list)),
            Form::Or(list) => self.logic(Operation::Or, &self.tree.terms(list)),
            Form::Negate(a) => match self.tree.form(a) {
                Form::Real(value) if value.is_finite() => Some(Typed::constant(-value, Kind::Float)),
                _ => Some(negated(self.of_kind(a, &Kind::Integer)?)),
            },
            Form::Binary(operator, a, b) => self.binary(term, operator, a, b),
            Form::Choice { guard, then, otherwise } => {
                let guard = self.of_kind(guard, &Kind::Boolean);
                let (a, b) = self.pair(then, otherwise)?;
                let (a, b) = if a.kind == b.kind && a.kind != Kind::Float {
                    (a, b)
                } else {
                    (self.as_degree(then, a)?, self.as_degree(otherwise, b)?)
                };
                let kind = a.kind.clone();
                Some(Typed::apply(Operation::Choose, vec![guard?, a, b], kind))
            }
            Form::Call(builtin, list) => self.builtin(term, builtin, &self.tree.terms(list)),
            Form::Apply(name, list) => {
                let function = self.tree.names.text(name).to_owned();
                self.call(term, &function, &self.tree.terms(list))
            }
            Form::Ctl(..) | Form::Ltl { .. } => {
                let message = format!("`{}` speaks of other ticks, which only a rule can", self.text(term));
                self.error("misplaced-temporal", term, message, None)
            }
            _ => self.unsupported(term),
        }
    }

    pub(super) fn unsupported(&mut self, term: Term) -> Option<Typed> {
        self.error("unsupported", term, format!("`{}` has no meaning in a condition", self.text(term)), None)
    }

    fn logic(&mut self, operation: Operation, terms: &[Term]) -> Option<Typed> {
        let operands: Vec<_> = terms.iter().map(|&term| self.of_kind(term, &Kind::Boolean)).collect();
        Some(Typed::apply(operation, operands.into_iter().collect::<Option<_>>()?, Kind::Boolean))
    }

    /// Reads two operands, of which either may be a bare member of the other's list.
    fn pair(&mut self, a: Term, b: Term) -> Option<(Typed, Typed)> {
        let mut unknown = |term| self.path(term).is_some_and(|name| self.scope.name(&name).is_none());
        if unknown(a) && !unknown(b) {
            let second = self.value(b)?;
            return Some((self.beside(a, &second)?, second));
        }
        let first = self.value(a)?;
        let second = self.beside(b, &first)?;
        Some((first.into_member_of(&second.kind), second))
    }

    fn binary(&mut self, term: Term, operator: Operator, a: Term, b: Term) -> Option<Typed> {
        let (operation, swapped) = match operator {
            Operator::Implies => {
                let p = self.logic(Operation::Not, &[a]);
                let q = self.of_kind(b, &Kind::Boolean);
                return Some(Typed::apply(Operation::Or, vec![p?, q?], Kind::Boolean));
            }
            Operator::Iff | Operator::Xnor => return self.logic(Operation::Equal, &[a, b]),
            Operator::Xor => return self.logic(Operation::Unequal, &[a, b]),
            Operator::In => return self.member(a, b),
            Operator::Add => return self.arithmetic(Operation::Add, a, b),
            Operator::Subtract => return self.arithmetic(Operation::Subtract, a, b),
            Operator::Multiply => return self.arithmetic(Operation::Multiply, a, b),
            Operator::Divide => return self.arithmetic(Operation::Divide, a, b),
            Operator::Mod => return self.arithmetic(Operation::Mod, a, b),
            Operator::Equal => (Operation::Equal, false),
            Operator::Unequal => (Operation::Unequal, false),
            Operator::Less => (Operation::Less, false),
            Operator::AtMost => (Operation::AtMost, false),
            Operator::Greater => (Operation::Less, true),
            Operator::AtLeast => (Operation::AtMost, true),
            _ => return self.unsupported(term),
        };
        if matches!(operation, Operation::Equal | Operation::Unequal)
            && let Some(equal) = self.opaque_equality(a, b).or_else(|| self.opaque_equality(b, a))
        {
            return match equal {
                Ok(equal) if operation == Operation::Equal => Some(equal),
                Ok(equal) => Some(Typed::apply(Operation::Not, vec![equal], Kind::Boolean)),
                Err(message) => self.error("type-mismatch", term, message, None),
            };
        }
        let (left, right) = self.pair(a, b)?;
        if swapped {
            self.compare(operation, (b, right), (a, left))
        } else {
            self.compare(operation, (a, left), (b, right))
        }
    }

    fn opaque_equality(&mut self, subject: Term, other: Term) -> Option<Result<Typed, String>> {
        // Quotes make a literal, unless they are needed for the name of a subtree's entry.
        let name = self
            .path(subject)
            .filter(|name| name.contains('/') || !matches!(self.tree.form(subject), Form::Quoted(_)))?;
        let text = self.path(other);
        let is_quoted = matches!(self.tree.form(other), Form::Quoted(_));
        self.scope.equality(&name, text.as_deref().map(|text| Word { text, is_quoted }))
    }

    pub(super) fn compare(&mut self, operation: Operation, a: (Term, Typed), b: (Term, Typed)) -> Option<Typed> {
        let ordered = matches!(operation, Operation::Less | Operation::AtMost);
        match (&a.1.kind, &b.1.kind) {
            (Kind::Integer | Kind::Float, Kind::Integer | Kind::Float) if self.scope.compares_floats() => {}
            (Kind::Integer | Kind::Float, Kind::Integer | Kind::Float) => {
                self.can_cut(&a.1, &b)?;
                self.can_cut(&b.1, &a)?;
            }
            (Kind::Degree, _) => return self.mismatch(a.0, &a.1.kind, "something to compare"),
            (Kind::Boolean | Kind::List(_), _) if ordered => return self.mismatch(a.0, &a.1.kind, "a number"),
            (left, right) if left != right => return self.mismatch(b.0, right, &left.noun()),
            _ => {}
        }
        Some(Typed::apply(operation, vec![a.1, b.1], Kind::Boolean))
    }

    /// Refuses to compare a float with what has too many values to cut it at.
    pub(super) fn can_cut(&mut self, subject: &Typed, (term, other): &(Term, Typed)) -> Option<()> {
        if subject.is_free_float() && (other.is_free_float() || other.bounds.1 - other.bounds.0 > MOST_CUTS) {
            let message = format!("a float cannot be compared with `{}`, which has too many values", self.text(*term));
            let hint = "let the game compare them, and give the answer as a bool fact".to_owned();
            return self.error("float-comparison", *term, message, Some(hint));
        }
        Some(())
    }

    pub(super) fn arithmetic(&mut self, operation: Operation, a: Term, b: Term) -> Option<Typed> {
        let left = self.value(a);
        let right = self.value(b);
        let left = left?;
        let right = right?;
        let whole = left.kind == Kind::Integer && right.kind == Kind::Integer;
        if !whole && !matches!(operation, Operation::Subtract | Operation::Divide | Operation::Mod) {
            let operands = vec![self.as_degree(a, left)?, self.as_degree(b, right)?];
            return Some(Typed::apply(operation, operands, Kind::Degree));
        }
        if let Some((term, typed)) = [(a, &left), (b, &right)].into_iter().find(|(_, side)| side.kind != Kind::Integer)
        {
            return self.mismatch(term, &typed.kind, "a whole number");
        }
        if matches!(operation, Operation::Divide | Operation::Mod) && (right.bounds.0..=right.bounds.1).contains(&0.0) {
            let hint = format!("write `max(1, {})`", self.text(b));
            return self.error("division-by-zero", b, "this divisor can be 0".into(), Some(hint));
        }
        Some(Typed::apply(operation, vec![left, right], Kind::Integer))
    }

    /// A number as a weight. One below zero counts as zero, unless it is fixed, which must be a mistake.
    pub(crate) fn as_degree(&mut self, term: Term, typed: Typed) -> Option<Typed> {
        match typed.kind {
            Kind::Degree => Some(typed),
            Kind::Integer | Kind::Float if typed.bounds.1 < 0.0 => {
                self.error("type-mismatch", term, "a weight or a degree cannot be below 0".into(), None)
            }
            Kind::Integer | Kind::Float if typed.bounds.0 >= 0.0 => Some(Typed { kind: Kind::Degree, ..typed }),
            Kind::Integer | Kind::Float => {
                Some(Typed::apply(Operation::Max, vec![typed, Typed::constant(0.0, Kind::Integer)], Kind::Degree))
            }
            _ => self.mismatch(term, &typed.kind, "a number"),
        }
    }
}

pub(super) fn negated(value: Typed) -> Typed {
    Typed::apply(Operation::Subtract, vec![Typed::constant(0.0, Kind::Integer), value], Kind::Integer)
}

/// The sum of one or more whole numbers. It is shallow however many there are.
pub(crate) fn sum(mut terms: Vec<Typed>) -> Typed {
    while terms.len() > 1 {
        let add = |pair: &[Typed]| match pair {
            [only] => only.clone(),
            _ => Typed::apply(Operation::Add, pair.to_vec(), Kind::Integer),
        };
        terms = terms.chunks(2).map(add).collect();
    }
    terms.remove(0)
}
