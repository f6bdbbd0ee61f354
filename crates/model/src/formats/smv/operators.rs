//! The meaning of an expression, and the typing rules of its operators.

use foreknow_ir::{Bounds, Expr, ExprId, Op, Values, wrap};
use foreknow_source::{Span, deeper};

use super::Smv;
use super::instances::InstanceId;
use super::meaning::{Meaning, Scalar, Shape, Type};
use super::sets::Set;
use crate::Diagnostic;
use crate::syntax::{Form, Operator, Term};

/// Integers have this many bits, and wrap around, as in NuSMV.
pub(super) const INTEGER_BITS: u8 = 32;

impl Smv {
    pub(super) fn meaning(&mut self, term: Term, scope: InstanceId) -> Meaning {
        match self.tree.form(term) {
            // A constant is the commonest term, and needs no more stack.
            Form::Name(name) if self.symbol(name).is_some() => self.name(name, self.tree.span(term), scope),
            form => deeper(|| self.compound(form, term, scope)).unwrap_or(Meaning::BROKEN),
        }
    }

    fn compound(&mut self, form: Form, term: Term, scope: InstanceId) -> Option<Meaning> {
        let span = self.tree.span(term);
        let scalar = match form {
            Form::Broken => return None,
            Form::Name(name) => return Some(self.name(name, span, scope)),
            Form::Quoted(name) => return Some(self.quoted_name(name, span, scope)),
            Form::This => return Some(Meaning::new(Shape::Instance(scope), Type::None)),
            Form::Field(owner, name) => return self.field(owner, name, span, scope),
            Form::Index(array, index) => return self.index(array, index, span, scope),
            Form::Set(list) => return self.union(&self.tree.terms(list), scope),
            Form::Binary(Operator::Union, a, b) => return self.union(&[a, b], scope),
            Form::Array(list) => return self.array_literal(&self.tree.terms(list), scope),
            Form::Case { branches, esac } => {
                return self.case(&self.tree.terms(branches), Span { end: esac, ..span }, scope);
            }
            Form::Choice { guard, then, otherwise } => return self.case(&[guard, then, otherwise], span, scope),
            Form::Next(operand) => return self.next(operand, span, scope),
            Form::Range(low, high) => {
                let Bounds { low, high } = self.range(low, high, scope)?;
                let ty = if Bounds::BOOLEAN.covers(Bounds { low, high }) { Type::Bit } else { Type::Integer };
                return Some(Meaning::new(self.add_set(Set::Constants(Values::range(low, high))), ty));
            }
            Form::Apply(name, _) => {
                let message = format!("there is no function `{}`", self.tree.names.text(name));
                return Some(self.error("undeclared-name", span, message, None));
            }
            Form::Real(_) => {
                return Some(self.error(
                    "type-mismatch",
                    span,
                    "SMV has no fractions".into(),
                    "scale to integers".to_owned(),
                ));
            }
            Form::Ctl(..) | Form::Ltl { .. } => {
                let message = format!("the temporal formula {} cannot stand here", self.quote(term));
                let hint =
                    "it can only be in a spec, under `!`, `&`, `|`, `xor`, `->`, `<->` or another temporal operator";
                return Some(self.error("misplaced-temporal", span, message, hint.to_owned()));
            }
            Form::Integer(value) if i32::try_from(value).is_err() => {
                return Some(self.error("too-large", span, format!("{value} does not fit in a 32-bit integer"), None));
            }
            Form::Integer(value) => Scalar::sure(
                self.system.exprs.constant(value),
                if matches!(value, 0 | 1) { Type::Bit } else { Type::Integer },
            ),
            Form::Boolean(value) => Scalar::sure(if value { ExprId::TRUE } else { ExprId::FALSE }, Type::Boolean),
            Form::Word { signed, width, bits } => {
                Scalar::sure(self.system.exprs.constant(wrap(bits as i64, width, signed)), Type::Word { signed, width })
            }
            Form::Not(operand) => {
                let value = self.scalar(operand, scope)?;
                self.negation(operand, value)?
            }
            Form::Negate(operand) => {
                let value = self.number(operand, scope)?;
                self.arithmetic(Op::Subtract, Scalar::sure(ExprId::FALSE, value.ty), value, span)
            }
            Form::And(list) => self.junction(&self.tree.terms(list), false, scope)?,
            Form::Or(list) => self.junction(&self.tree.terms(list), true, scope)?,
            Form::Bits { word, high, low } => self.bits(word, high, low, scope)?,
            Form::Call(builtin, list) => self.call(builtin, &self.tree.terms(list), span, scope)?,
            Form::Binary(Operator::In, a, b) => self.inclusion(a, b, span, scope)?,
            Form::Binary(operator, a, b) => self.binary(operator, a, b, span, scope)?,
        };
        Some(scalar.into())
    }

    fn next(&mut self, operand: Term, span: Span, scope: InstanceId) -> Option<Meaning> {
        let meaning = self.meaning(operand, scope);
        if let Shape::Instance(_) = meaning.shape {
            return self.mismatch(operand, meaning, "a value");
        }
        let parts = self.parts(meaning.shape);
        self.refuse_step(&parts, span, "`next(..)`", false)?;
        self.mentions_step |= parts.iter().any(|&part| self.system.exprs.reads_state(part));
        Some(self.shifted(meaning))
    }

    /// Reports any `next` in `parts`, and any input unless `inputs` are allowed.
    pub(super) fn refuse_step(&mut self, parts: &[ExprId], span: Span, within: &str, inputs: bool) -> Option<()> {
        let exprs = &self.system.exprs;
        let Some(&part) =
            parts.iter().find(|&&part| if inputs { exprs.reads_next(part) } else { exprs.reads_step(part) })
        else {
            return Some(());
        };
        if exprs.reads_next(part) {
            self.error("misplaced-next", span, format!("`next` cannot be used in {within}"), None);
            return None;
        }
        let input = exprs.support(part).into_iter().map(|slot| slot.variable()).find(|&id| exprs.variable(id).input)?;
        let name = if Some(input) == self.selector { "running" } else { &exprs.variable(input).name };
        let message = format!("the input `{name}` cannot be used in {within}");
        self.error("misplaced-input", span, message, "an input belongs to a step, not to a state".to_owned());
        None
    }

    /// An integer or a word.
    pub(super) fn number(&mut self, term: Term, scope: InstanceId) -> Option<Scalar> {
        let value = self.scalar(term, scope)?;
        self.as_number(term, value)
    }

    fn as_number(&mut self, term: Term, value: Scalar) -> Option<Scalar> {
        match value.ty {
            Type::Bit | Type::Integer => Some(Scalar { ty: Type::Integer, ..value }),
            Type::Word { .. } => Some(value),
            _ => self.not_of_type(term, value.into(), Type::Integer, "an integer or a word"),
        }
    }

    fn negation(&mut self, term: Term, value: Scalar) -> Option<Scalar> {
        if let Type::Word { .. } = value.ty {
            let ones = Scalar::sure(self.system.exprs.constant(-1), value.ty);
            return Some(self.arithmetic(Op::BitXor, value, ones, self.tree.span(term)));
        }
        let value = self.as_boolean(term, value)?;
        Some(Scalar { expr: self.system.exprs.not(value.expr), ..value })
    }

    fn junction(&mut self, terms: &[Term], or: bool, scope: InstanceId) -> Option<Scalar> {
        let operands: Vec<Option<Scalar>> = terms.iter().map(|&term| self.scalar(term, scope)).collect();
        self.join(terms, &operands, or)
    }

    /// `&` or `|` of booleans, or bit by bit of words. An operand that is `None` had an error.
    fn join(&mut self, terms: &[Term], operands: &[Option<Scalar>], or: bool) -> Option<Scalar> {
        if let Some(mut joined @ Scalar { ty: Type::Word { .. }, .. }) = operands[0] {
            for (&term, &operand) in terms.iter().zip(operands).skip(1) {
                self.same_type(term, operand?, joined.ty)?;
                joined =
                    self.arithmetic(if or { Op::BitOr } else { Op::BitAnd }, joined, operand?, self.tree.span(term));
            }
            return Some(joined);
        }
        let checked: Vec<_> = terms.iter().zip(operands).map(|(&term, &value)| self.as_boolean(term, value?)).collect();
        let operands: Vec<Scalar> = checked.into_iter().collect::<Option<_>>()?;
        let parts: Vec<ExprId> = operands.iter().map(|operand| operand.expr).collect();
        let expr = if or { self.system.exprs.or(&parts) } else { self.system.exprs.and(&parts) };
        Some(Scalar { expr, ty: Type::Boolean, fault: self.junction_fault(&operands, or) })
    }

    pub(super) fn same_type(&mut self, term: Term, value: Scalar, ty: Type) -> Option<()> {
        if value.ty == ty { Some(()) } else { self.not_of_type(term, value.into(), ty, &ty.to_string()) }
    }

    /// Checks that values of these two terms can be equal.
    fn comparable(&mut self, (a, a_type): (Term, Type), (b, b_type): (Term, Type), span: Span) -> Option<()> {
        match a_type.join(b_type) {
            // An integer and a symbol can share a set, but can never be equal.
            Some(Type::Mixed) if a_type != Type::Mixed && b_type != Type::Mixed => {}
            Some(joined) => {
                self.note_bits(joined, [(a, a_type), (b, b_type)]);
                return Some(());
            }
            None => {}
        }
        let message = format!("{} is {a_type} and cannot be compared with {}, {b_type}", self.quote(a), self.quote(b));
        self.error("type-mismatch", span, message, None);
        None
    }

    fn inclusion(&mut self, a: Term, b: Term, span: Span, scope: InstanceId) -> Option<Scalar> {
        let part = self.meaning(a, scope);
        let whole = self.meaning(b, scope);
        for (term, side) in [(a, part), (b, whole)] {
            if !matches!(side.shape, Shape::Scalar(_) | Shape::Set(_)) {
                return self.mismatch(term, side, "a value or a set");
            }
        }
        self.comparable((a, part.ty), (b, whole.ty), span)?;
        let expr = self.subset(part.shape, whole.shape);
        Some(Scalar { expr, ty: Type::Boolean, fault: self.first_fault([part.fault, whole.fault]) })
    }

    /// The right side of a comparison. Beside the process selector, a process stands for its own name.
    fn right_side(&mut self, left: Option<Scalar>, term: Term, scope: InstanceId) -> Option<Scalar> {
        let meaning = self.meaning(term, scope);
        if let (Some(left), Some(selector), Shape::Instance(id)) = (left, self.selector, meaning.shape)
            && self.system.exprs[left.expr] == Expr::Read(selector.now())
            && let Some(selected) = self.instances[id.index()].selected
        {
            return Some(Scalar::sure(selected, Type::Symbol));
        }
        self.as_scalar(term, meaning)
    }

    fn binary(&mut self, operator: Operator, left: Term, right: Term, span: Span, scope: InstanceId) -> Option<Scalar> {
        let a = self.scalar(left, scope);
        let b = self.right_side(a, right, scope);
        if operator == Operator::Implies {
            let unmet = a.and_then(|a| self.negation(left, a));
            return self.join(&[left, right], &[unmet, b], true);
        }
        let (a, b) = (a?, b?);
        let (expr, negated) = match operator {
            Operator::Concat => return self.concatenation((left, a), (right, b), span),
            Operator::ShiftLeft | Operator::ShiftRight => return self.shift(operator, (left, a), (right, b)),
            Operator::Iff | Operator::Xor | Operator::Xnor if matches!(a.ty, Type::Word { .. }) => {
                self.same_type(right, b, a.ty)?;
                let differing = self.arithmetic(Op::BitXor, a, b, span);
                return if operator == Operator::Xor { Some(differing) } else { self.negation(left, differing) };
            }
            Operator::Iff | Operator::Xor | Operator::Xnor => {
                let a = self.as_boolean(left, a);
                let b = self.as_boolean(right, b);
                (self.system.exprs.equal(a?.expr, b?.expr), operator == Operator::Xor)
            }
            Operator::Equal | Operator::Unequal => {
                self.comparable((left, a.ty), (right, b.ty), span)?;
                (self.system.exprs.equal(a.expr, b.expr), operator == Operator::Unequal)
            }
            _ => {
                let a = self.as_number(left, a);
                let b = self.as_number(right, b);
                let (a, b) = (a?, b?);
                self.same_type(right, b, a.ty)?;
                match operator {
                    Operator::Less | Operator::AtLeast => (self.less(a, b), operator == Operator::AtLeast),
                    Operator::Greater | Operator::AtMost => (self.less(b, a), operator == Operator::AtMost),
                    Operator::Add => return Some(self.arithmetic(Op::Add, a, b, span)),
                    Operator::Subtract => return Some(self.arithmetic(Op::Subtract, a, b, span)),
                    Operator::Multiply => return Some(self.arithmetic(Op::Multiply, a, b, span)),
                    _ => return Some(self.division(operator == Operator::Mod, a, (right, b), span)),
                }
            }
        };
        let expr = if negated { self.system.exprs.not(expr) } else { expr };
        Some(Scalar { expr, ty: Type::Boolean, fault: self.first_fault([a.fault, b.fault]) })
    }

    pub(super) fn less(&mut self, a: Scalar, b: Scalar) -> ExprId {
        self.system.exprs.binary(if a.ty == Type::FULL_WORD { Op::UnsignedLess } else { Op::Less }, a.expr, b.expr)
    }

    fn division(&mut self, remainder: bool, a: Scalar, (divisor, b): (Term, Scalar), span: Span) -> Scalar {
        let op = match (remainder, a.ty == Type::FULL_WORD) {
            (false, false) => Op::Divide,
            (true, false) => Op::Remainder,
            (false, true) => Op::UnsignedDivide,
            (true, true) => Op::UnsignedRemainder,
        };
        let zero = self.system.exprs.equal(b.expr, ExprId::FALSE);
        let by_zero = self.fault_if(zero, self.tree.span(divisor), None, |smv| {
            Diagnostic::error("division-by-zero", format!("the divisor {} can be 0", smv.quote(divisor)))
        });
        let result = self.arithmetic(op, a, b, span);
        Scalar { fault: self.first_fault([result.fault, by_zero]), ..result }
    }

    /// `a op b`, wrapped to the type of `a`.
    pub(super) fn arithmetic(&mut self, op: Op, a: Scalar, b: Scalar, span: Span) -> Scalar {
        let exact = self.system.exprs.binary(op, a.expr, b.expr);
        let expr = match a.ty {
            Type::Word { signed, width } => self.system.exprs.wrap(exact, width, signed),
            _ => self.as_integer(exact, span),
        };
        Scalar { expr, ty: a.ty, fault: self.first_fault([a.fault, b.fault]) }
    }

    /// `exact` in 32 bits, with a warning if that can change it.
    pub(super) fn as_integer(&mut self, exact: ExprId, span: Span) -> ExprId {
        let wrapped = self.system.exprs.wrap(exact, INTEGER_BITS, true);
        if wrapped != exact {
            let warning =
                Diagnostic::warning("overflow", "this may not fit in a 32-bit integer, and would wrap around");
            self.diagnostics.push(warning.at(self.sources.place(span)));
        }
        wrapped
    }
}
