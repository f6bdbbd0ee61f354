//! Operators on the bits of words, and the built-in functions.

use foreknow_ir::{Bounds, ExprId, Op, Sort, Values};
use foreknow_source::Span;

use super::Smv;
use super::instances::InstanceId;
use super::meaning::{Scalar, Type};
use crate::Diagnostic;
use crate::syntax::{Builtin, Operator, Term, WIDEST_WORD};

impl Type {
    /// The one type whose values are not in the order of their `i64`s.
    pub(super) const FULL_WORD: Self = Self::Word { signed: false, width: 64 };
}

impl Smv {
    pub(super) fn width(&mut self, term: Term, scope: InstanceId) -> Option<u8> {
        let width = self.constant(term, scope)?;
        self.checked_width(width, self.tree.span(term))
    }

    fn checked_width(&mut self, width: i64, span: Span) -> Option<u8> {
        if !(1..=i64::from(WIDEST_WORD)).contains(&width) {
            self.error("word-width", span, format!("a word has 1 to {WIDEST_WORD} bits, not {width}"), None);
            return None;
        }
        Some(width as u8)
    }

    /// Whether the word is signed, and its width.
    fn as_word(&mut self, term: Term, value: Scalar) -> Option<(bool, u8)> {
        match value.ty {
            Type::Word { signed, width } => Some((signed, width)),
            _ => self.mismatch(term, value.into(), "a word"),
        }
    }

    /// The low bits of `expr` as a word.
    fn word(&mut self, expr: ExprId, signed: bool, width: u8, fault: ExprId) -> Scalar {
        Scalar { expr: self.system.exprs.wrap(expr, width, signed), ty: Type::Word { signed, width }, fault }
    }

    fn by_constant(&mut self, op: Op, expr: ExprId, constant: i64) -> ExprId {
        let constant = self.system.exprs.constant(constant);
        self.system.exprs.binary(op, expr, constant)
    }

    pub(super) fn bits(&mut self, word: Term, high: Term, low: Term, scope: InstanceId) -> Option<Scalar> {
        let span = self.tree.span(high).to(self.tree.span(low));
        let value = self.scalar(word, scope);
        let high = self.constant(high, scope);
        let low = self.constant(low, scope);
        let (value, high, low) = (value?, high?, low?);
        let (_, width) = self.as_word(word, value)?;
        if !(0 <= low && low <= high && high < i64::from(width)) {
            let message = format!("{} has bits {}:0, so it has no bits {high}:{low}", self.quote(word), width - 1);
            self.error("index-out-of-bounds", span, message, None);
            return None;
        }
        let shifted = self.by_constant(Op::ShiftRight, value.expr, low);
        Some(self.word(shifted, false, (high - low + 1) as u8, value.fault))
    }

    pub(super) fn concatenation(
        &mut self,
        (high_term, high): (Term, Scalar),
        (low_term, low): (Term, Scalar),
        span: Span,
    ) -> Option<Scalar> {
        let above = self.as_word(high_term, high);
        let below = self.as_word(low_term, low);
        let ((_, above), (_, below)) = (above?, below?);
        let width = self.checked_width(i64::from(above + below), span)?;
        let top = self.by_constant(Op::ShiftLeft, high.expr, i64::from(below));
        let bottom = self.system.exprs.wrap(low.expr, below, false);
        let joined = self.system.exprs.binary(Op::BitOr, top, bottom);
        let fault = self.first_fault([high.fault, low.fault]);
        Some(self.word(joined, false, width, fault))
    }

    pub(super) fn shift(
        &mut self,
        operator: Operator,
        (word_term, word): (Term, Scalar),
        (term, by): (Term, Scalar),
    ) -> Option<Scalar> {
        let (_, width) = self.as_word(word_term, word)?;
        if !by.ty.is_integer() && !matches!(by.ty, Type::Word { signed: false, .. }) {
            return self.not_of_type(term, by.into(), Type::Integer, "an integer or an unsigned word");
        }
        let op = match operator {
            Operator::ShiftLeft => Op::ShiftLeft,
            _ if word.ty == Type::FULL_WORD => Op::UnsignedShiftRight,
            _ => Op::ShiftRight,
        };
        let span = self.tree.span(term);
        let outside = self.system.exprs.among(by.expr, &Values::range(0, i64::from(width)).complement());
        let culprit = by.ty.is_integer().then_some((by.expr, "shift", Sort::Scalar));
        let too_far = self.fault_if(outside, span, culprit, |smv| {
            Diagnostic::error("shift-out-of-range", format!("the shift {} can be outside 0..{width}", smv.quote(term)))
        });
        let result = self.arithmetic(op, word, by, span);
        Some(Scalar { fault: self.first_fault([result.fault, too_far]), ..result })
    }

    pub(super) fn call(&mut self, builtin: Builtin, terms: &[Term], span: Span, scope: InstanceId) -> Option<Scalar> {
        use Builtin::{Count, Extend, Max, Min, Resize, SignedConstant, UnsignedConstant};
        let binary = matches!(builtin, Max | Min | Extend | Resize | UnsignedConstant | SignedConstant);
        match (builtin, terms) {
            (Count, _) => self.count(terms, span, scope),
            (Max | Min, &[a, b]) => self.extreme(builtin == Max, a, b, scope),
            (Extend | Resize, &[word, bits]) => self.resize(builtin == Extend, word, bits, scope),
            (UnsignedConstant | SignedConstant, &[value, width]) => {
                let signed = builtin == SignedConstant;
                let at = self.tree.span(value);
                let value = self.constant(value, scope);
                let width = self.width(width, scope);
                let (value, width) = (value?, width?);
                if !Bounds::of_word(width, signed).covers(Bounds::exactly(value)) || (value < 0 && !signed) {
                    let message = format!("{value} does not fit in {}", Type::Word { signed, width });
                    self.error("out-of-range", at, message, None);
                    return None;
                }
                Some(Scalar::sure(self.system.exprs.constant(value), Type::Word { signed, width }))
            }
            (_, &[operand]) if !binary => self.conversion(builtin, operand, span, scope),
            _ => {
                let wanted = if binary { "two arguments" } else { "one argument" };
                self.error(
                    "arguments",
                    span,
                    format!("this function takes {wanted}, but is given {}", terms.len()),
                    None,
                );
                None
            }
        }
    }

    fn count(&mut self, terms: &[Term], span: Span, scope: InstanceId) -> Option<Scalar> {
        let operands: Vec<_> = terms.iter().map(|&term| self.boolean(term, scope)).collect();
        let mut sum = Scalar::sure(ExprId::FALSE, Type::Integer);
        for operand in operands {
            sum = self.arithmetic(Op::Add, sum, operand?, span);
        }
        Some(sum)
    }

    fn extreme(&mut self, greatest: bool, left: Term, right: Term, scope: InstanceId) -> Option<Scalar> {
        let a = self.number(left, scope);
        let b = self.number(right, scope);
        let (a, b) = (a?, b?);
        self.same_type(right, b, a.ty)?;
        let take_b = if greatest { self.less(a, b) } else { self.less(b, a) };
        let expr = self.system.exprs.case(&[(take_b, b.expr)], a.expr);
        Some(Scalar { expr, ty: a.ty, fault: self.first_fault([a.fault, b.fault]) })
    }

    fn resize(&mut self, relative: bool, word: Term, bits: Term, scope: InstanceId) -> Option<Scalar> {
        let span = self.tree.span(bits);
        let value = self.scalar(word, scope);
        let bits = self.constant(bits, scope)?;
        let value = value?;
        let (signed, old) = self.as_word(word, value)?;
        if relative && bits < 0 {
            self.error("word-width", span, "`extend` cannot take bits away".into(), "use `resize`".to_owned());
            return None;
        }
        let width = self.checked_width(if relative { i64::from(old) + bits } else { bits }, span)?;
        if !signed || width >= old {
            return Some(self.word(value.expr, signed, width, value.fault));
        }
        // A signed word keeps its sign bit, above its lowest bits.
        let sign = -1_i64 << (width - 1);
        let low = self.by_constant(Op::BitAnd, value.expr, !sign);
        let filled = self.by_constant(Op::BitOr, value.expr, sign);
        let negative = self.by_constant(Op::Less, value.expr, 0);
        let expr = self.system.exprs.case(&[(negative, filled)], low);
        Some(self.word(expr, true, width, value.fault))
    }

    fn conversion(&mut self, builtin: Builtin, term: Term, span: Span, scope: InstanceId) -> Option<Scalar> {
        let value = self.scalar(term, scope)?;
        let (expr, ty) = match (builtin, value.ty) {
            (Builtin::Abs, Type::Bit | Type::Integer) => {
                let negative = self.by_constant(Op::Less, value.expr, 0);
                let negated = self.arithmetic(Op::Subtract, Scalar::sure(ExprId::FALSE, Type::Integer), value, span);
                (self.system.exprs.case(&[(negative, negated.expr)], value.expr), Type::Integer)
            }
            (Builtin::Abs, _) => return self.not_of_type(term, value.into(), Type::Integer, "an integer"),
            (Builtin::ToInt, Type::Symbol | Type::Mixed) => {
                return self.mismatch(term, value.into(), "a boolean, an integer or a word");
            }
            (Builtin::ToInt, _) => (self.as_integer(value.expr, span), Type::Integer),
            (Builtin::Bool, Type::Boolean | Type::Bit | Type::Integer | Type::Word { signed: false, width: 1 }) => {
                (self.system.exprs.among(value.expr, &Values::range(0, 0).complement()), Type::Boolean)
            }
            (Builtin::Bool, _) => return self.mismatch(term, value.into(), "an unsigned word[1] or an integer"),
            (Builtin::Word1, _) => (self.as_boolean(term, value)?.expr, Type::Word { signed: false, width: 1 }),
            (Builtin::SizeOf, _) => {
                let (_, width) = self.as_word(term, value)?;
                return Some(Scalar::sure(self.system.exprs.constant(i64::from(width)), Type::Integer));
            }
            _ => {
                let (_, width) = self.as_word(term, value)?;
                return Some(self.word(value.expr, builtin == Builtin::Signed, width, value.fault));
            }
        };
        Some(Scalar { expr, ty, ..value })
    }
}
