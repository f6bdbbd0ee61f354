//! Compiles a constraint into code that reaches its end once for each way of meeting it.

use foreknow_ir::{Bounds, Expr, ExprId, Op, Slot, Values};
use foreknow_runtime::successor_code::{Address, FAIL, Field, Instruction, Register};
use foreknow_source::deeper;

use super::dispatch::{gather, positive};
use super::{Compiler, Fact};

/// How many earlier alternatives each one is tested against, so that it does not find their successors again.
const MOST_EXCLUDED: usize = 8;

/// How many sums around a slot are undone to solve an equation for it.
const MOST_UNDONE: u8 = 4;

/// Where the arms of a choice meet.
pub(super) struct Join {
    end: Address,
    /// How many facts there were before the choice.
    facts: usize,
    /// The slots that every arm so far has bound. `None` until one can be got through.
    common: Option<Vec<Slot>>,
    /// The slots that some arm may have bound.
    touched: Vec<Slot>,
    /// Whether some arm has a choice point.
    chose: bool,
}

impl Compiler<'_> {
    pub(super) fn open_join(&mut self) -> Join {
        Join { end: self.out.label(), facts: self.facts.len(), common: None, touched: Vec::new(), chose: false }
    }

    /// Compiles one arm, and takes back what it has made known. `body` says whether its code can be got through.
    pub(super) fn arm(&mut self, join: &mut Join, body: impl FnOnce(&mut Self) -> bool) {
        let facts = self.facts.len();
        let touches = self.touches.len();
        let after_choice = self.after_choice;
        if body(self) {
            self.out.push(Instruction::Jump(join.end));
            let bound = |fact: &Fact| if let Fact::Bound(slot) = *fact { Some(slot) } else { None };
            let common = join.common.get_or_insert_with(|| self.facts[join.facts..].iter().filter_map(bound).collect());
            common.retain(|slot| self.bound[slot.index()]);
        }
        self.forget(facts);
        for slot in self.touches.drain(touches..) {
            self.touched[slot.index()] = false;
            join.touched.push(slot);
        }
        join.chose |= self.after_choice;
        self.after_choice = after_choice;
    }

    pub(super) fn close_join(&mut self, join: Join) {
        self.out.place(join.end);
        self.forget(join.facts);
        self.after_choice |= join.chose;
        for slot in join.touched {
            self.touch(slot);
        }
        for slot in join.common.unwrap_or_default() {
            self.note_bound(slot);
        }
    }

    fn touch(&mut self, slot: Slot) {
        if !self.touched[slot.index()] {
            self.touched[slot.index()] = true;
            self.touches.push(slot);
        }
    }

    fn note_bound(&mut self, slot: Slot) {
        self.touch(slot);
        if !self.bound[slot.index()] {
            self.bound[slot.index()] = true;
            self.facts.push(Fact::Bound(slot));
        }
    }

    /// Whether the slot may still be without a value at this point.
    pub(super) fn is_free(&self, slot: Slot) -> bool {
        (slot.is_next() || self.exprs.variable(slot.variable()).input)
            && !self.bound[slot.index()]
            && !self.in_subroutine
    }

    /// Whether all that `id` reads has a value at this point.
    pub(super) fn is_settled(&mut self, id: ExprId) -> bool {
        !self.exprs.reads_step(id) || self.support(id).iter().all(|slot| self.bound[slot.index()])
    }

    pub(super) fn free_slot(&self, id: ExprId) -> Option<Slot> {
        match self.exprs[id] {
            Expr::Read(slot) if self.is_free(slot) => Some(slot),
            _ => None,
        }
    }

    /// Binds `slot` to the register that `choose` gives. If it turns out to be bound already, `test` runs instead.
    fn bind(&mut self, slot: Slot, choose: impl FnOnce(&mut Self) -> Register, test: impl FnOnce(&mut Self)) {
        // If only some paths to this point bind it, the code must ask as it runs.
        let bound = self.touched[slot.index()].then(|| self.out.label());
        if let Some(label) = bound {
            self.out.if_bound(slot, label);
        }
        let from = choose(self);
        // An input is no part of a state.
        let unpacked = Field { mask: 0, ..Field::bit(0) };
        self.out.store(slot.0, from, self.layout.field(slot.variable()).unwrap_or(&unpacked));
        if let Some(bound) = bound {
            let end = self.out.label();
            self.out.push(Instruction::Jump(end));
            self.out.place(bound);
            test(self);
            self.out.place(end);
        }
        self.note_bound(slot);
    }

    /// Gives `slot` each value of its domain, unless it has a value.
    pub(super) fn need(&mut self, slot: Slot) {
        if self.is_free(slot) {
            self.after_choice = true;
            self.bind(slot, |compiler| compiler.out.choose(compiler.exprs.domain(slot)), |_| {});
        }
    }

    /// Gives `slot` each of `values`, or tests that it has one of them. Says whether its code can be got through.
    pub(super) fn bind_among(&mut self, slot: Slot, values: &Values) -> bool {
        let values = values.intersection(self.exprs.domain(slot));
        if values.is_empty() {
            self.out.push(Instruction::Fail);
            return false;
        }
        self.after_choice |= values.single().is_none();
        self.bind(
            slot,
            |compiler| compiler.out.choose(&values),
            |compiler| compiler.out.if_among(false, slot.0, &values, FAIL),
        );
        true
    }

    /// Gives `slot` each value from `low` to `high`, which must be in its domain, unless it has a value.
    pub(super) fn bind_between(&mut self, slot: Slot, low: ExprId, high: ExprId) {
        let (low, high) = (self.value(low), self.value(high));
        if self.is_free(slot) {
            self.after_choice = true;
            self.bind(slot, |compiler| compiler.out.count(low, high), |_| {});
        }
    }

    /// Makes `slot` equal to `value`, or tests that it is.
    fn bind_to(&mut self, slot: Slot, value: ExprId) {
        let a = self.value(value);
        let test =
            |compiler: &mut Self| compiler.out.push(Instruction::IfEqual { sense: false, a, b: slot.0, target: FAIL });
        // Working out the value may itself have bound the slot.
        if !self.is_free(slot) {
            return test(self);
        }
        let domain = self.exprs.domain(slot);
        if self.exprs.possible(value).intersection(domain) != *self.exprs.possible(value) {
            self.out.if_among(false, a, domain, FAIL);
        }
        self.bind(slot, |_| a, test);
    }

    /// Compiles one constraint, and says whether its code can be got through.
    pub(super) fn constrain(&mut self, id: ExprId) -> bool {
        self.effort -= 16;
        let id = positive(&mut self.exprs, id);
        let (subject, values) = self.exprs.as_membership(id);
        if let Some(slot) = self.free_slot(subject) {
            return self.bind_among(slot, &values);
        }
        if let Some((slot, value)) = self.as_equation(id) {
            self.bind_to(slot, value);
        } else if self.effort < 0 || self.is_settled(id) {
            self.branch(id, false, FAIL);
        } else {
            deeper(|| self.compound(id));
        }
        id != ExprId::FALSE
    }

    fn compound(&mut self, id: ExprId) {
        match self.exprs[id].clone() {
            Expr::And(operands) => self.conjunction(&operands),
            Expr::Or(operands) => self.disjunction(&operands),
            Expr::Case(parts) => self.case(&parts, &mut Self::constrain),
            _ => match self.as_equivalence(id) {
                Some(parts) => self.case(&parts, &mut Self::constrain),
                None => {
                    self.narrow(id, &[]);
                    self.branch(id, false, FAIL);
                }
            },
        }
    }

    /// The two sides of `a = b` or, between booleans, of `a != b`. The flag says that they must differ.
    pub(super) fn sides(&mut self, id: ExprId) -> Option<(ExprId, ExprId, bool)> {
        match self.exprs[id] {
            Expr::Binary(Op::Equal, [a, b]) => Some((a, b, false)),
            Expr::Not(inner) => match self.exprs[inner] {
                Expr::Binary(Op::Equal, [a, b]) if self.is_boolean(a) && self.is_boolean(b) => Some((a, b, true)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn is_boolean(&self, id: ExprId) -> bool {
        self.exprs.bounds(id) == Bounds::BOOLEAN
    }

    /// If `id` says that a free slot equals something: that slot, and the something.
    fn as_equation(&mut self, id: ExprId) -> Option<(Slot, ExprId)> {
        let (a, b, opposite) = match self.exprs[id] {
            Expr::Among(subject, ref values) => (subject, self.exprs.constant(values.single()?), false),
            _ => self.sides(id)?,
        };
        for (unknown, known) in [(a, b), (b, a)] {
            let known = if opposite { self.exprs.not(known) } else { known };
            if let Some(solution) = self.solve(unknown, known, MOST_UNDONE) {
                return Some(solution);
            }
        }
        None
    }

    /// Solves `unknown = known` for a free slot, undoing up to `depth` sums.
    fn solve(&mut self, unknown: ExprId, known: ExprId, depth: u8) -> Option<(Slot, ExprId)> {
        if let Some(slot) = self.free_slot(unknown) {
            return Some((slot, known));
        }
        let Expr::Binary(op @ (Op::Add | Op::Subtract), [a, b]) = self.exprs[unknown] else { return None };
        let (unknown, known) = match (op, self.is_settled(a), self.is_settled(b)) {
            (_, true, true) | (_, false, false) => return None,
            _ if !self.is_settled(known) => return None,
            (Op::Add, true, _) => (b, self.exprs.binary(Op::Subtract, known, a)),
            (Op::Add, false, _) => (a, self.exprs.binary(Op::Subtract, known, b)),
            (_, true, _) => (b, self.exprs.binary(Op::Subtract, a, known)),
            (_, false, _) => (a, self.exprs.binary(Op::Add, known, b)),
        };
        self.solve(unknown, known, depth.checked_sub(1)?)
    }

    /// `p <-> q` with `p` known, as the parts of `case p : q; TRUE : !q; esac`.
    fn as_equivalence(&mut self, id: ExprId) -> Option<[ExprId; 3]> {
        let (a, b, opposite) = self.sides(id).filter(|&(a, b, _)| self.is_boolean(a) && self.is_boolean(b))?;
        let (known, other) = [(a, b), (b, a)].into_iter().find(|&(known, _)| self.is_settled(known))?;
        let negated = self.exprs.not(other);
        Some(if opposite { [known, negated, other] } else { [known, other, negated] })
    }

    fn disjunction(&mut self, operands: &[ExprId]) {
        let operands = self.gathered(operands, true);
        let (guards, alternatives): (Vec<ExprId>, Vec<ExprId>) = operands.iter().partition(|&&id| self.is_settled(id));
        // What can be tested needs no choice point: if it holds, the other sides do not matter.
        if !guards.is_empty() {
            let parts = [self.exprs.or(&guards), ExprId::TRUE, self.exprs.or(&alternatives)];
            return self.case(&parts, &mut Self::constrain);
        }
        self.after_choice |= alternatives.len() > 1;
        let mut join = self.open_join();
        for (index, &alternative) in alternatives.iter().enumerate() {
            let next = self.out.label();
            if index + 1 < alternatives.len() {
                self.out.push(Instruction::Fork(next));
            }
            self.arm(&mut join, |compiler| {
                let earlier = &alternatives[index.saturating_sub(MOST_EXCLUDED)..index];
                compiler.constrain(alternative) && earlier.iter().all(|&other| compiler.exclude(other))
            });
            self.out.place(next);
        }
        self.close_join(join);
    }

    /// Fails where an earlier alternative has given the same successor, if that is cheap to see.
    fn exclude(&mut self, earlier: ExprId) -> bool {
        let unmet = self.exprs.not(earlier);
        let simple =
            self.free_slot(self.exprs.as_membership(unmet).0).is_some_and(|slot| self.exprs.domain(slot).count() <= 2);
        let cheap = self.is_settled(earlier) && self.support(earlier).len() <= 2;
        if simple || cheap { self.constrain(unmet) } else { true }
    }

    /// The operands, with those keyed on a known value gathered into a `case`.
    pub(super) fn gathered(&mut self, operands: &[ExprId], or: bool) -> Vec<ExprId> {
        let bound = &self.bound;
        let known = |exprs: &foreknow_ir::Exprs, subject: ExprId| {
            !exprs.reads_step(subject) || matches!(exprs[subject], Expr::Read(slot) if bound[slot.index()])
        };
        gather(&mut self.exprs, operands, or, &known).unwrap_or_else(|| operands.to_vec())
    }
}
