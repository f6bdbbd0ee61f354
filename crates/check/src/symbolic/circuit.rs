//! From expressions to diagrams.
//!
//! A diagram is right wherever each variable's bits hold a value of its type, and means nothing elsewhere.

use std::rc::Rc;

use foreknow_ir::{Bounds, Expr, ExprId, Exprs, Op, Slot, Values};
use foreknow_source::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{Number, bit, resized};
use super::bdd::{Bdd, BddResult, Manager, Var};
use super::encoding::{Encoding, coded_ranges};

/// Choosing the order of a conjunction is quadratic, so it is done for at most this many operands.
const MOST_ORDERED: usize = 2000;

pub(super) struct Circuit<'m> {
    pub(super) bdds: &'m Manager<'m>,
    pub(super) exprs: Exprs,
    pub(super) encoding: &'m Encoding,
    truths: FxHashMap<ExprId, Bdd>,
    numbers: FxHashMap<ExprId, Rc<[Bdd]>>,
}

/// The bits that two's complement needs for every value within `bounds`.
fn width_of(Bounds { low, high }: Bounds) -> usize {
    // `x ^ (x >> 63)` turns the leading ones of a negative number into zeros.
    65 - (low ^ (low >> 63) | high ^ (high >> 63)).leading_zeros() as usize
}

impl Manager<'_> {
    /// The conjunction of many functions, in an order that keeps the partial results small.
    pub(super) fn all(&self, mut parts: Vec<Bdd>) -> BddResult {
        parts.retain(|part| !part.is_true());
        parts.sort_by_cached_key(|part| std::cmp::Reverse(self.top(part)));
        // From the bottom up, each part mostly adds nodes above those that are there.
        let mut result = self.constant(true);
        let mut joined = 0;
        let mut upwards = || {
            for part in &parts {
                result = self.and(&result, part)?;
                joined += 1;
            }
            Ok(())
        };
        if parts.len() <= 3 || parts.len() > MOST_ORDERED {
            upwards()?;
        } else if self.within(10_000 + 200 * parts.len() as u64, upwards)?.is_none() && joined < parts.len() {
            return self.all_by_support(parts);
        }
        Ok(result)
    }

    /// Takes next the part that brings in the fewest new variables, as a constraint solver would.
    fn all_by_support(&self, parts: Vec<Bdd>) -> BddResult {
        let mut parts: Vec<(Vec<Var>, Bdd)> = parts.into_iter().map(|part| (self.support(&part), part)).collect();
        let mut result = self.constant(true);
        let mut known = FxHashSet::default();
        while !parts.is_empty() && !result.is_false() {
            // Among equals, one that shares a variable with the result goes first.
            let rank = |&at: &usize| {
                let (support, _) = &parts[at];
                let new = support.iter().filter(|var| !known.contains(*var)).count();
                (new, new == support.len())
            };
            let (support, part) = parts.remove((0..parts.len()).min_by_key(rank).unwrap_or(0));
            known.extend(support);
            result = self.and(&result, &part)?;
        }
        Ok(result)
    }
}

impl<'m> Circuit<'m> {
    pub(super) fn new(bdds: &'m Manager<'m>, exprs: Exprs, encoding: &'m Encoding) -> Self {
        Self { bdds, exprs, encoding, truths: FxHashMap::default(), numbers: FxHashMap::default() }
    }

    /// Lets go of the diagrams of subexpressions, which would only slow sifting down.
    pub(super) fn forget(&mut self) {
        self.truths.clear();
        self.numbers.clear();
    }

    /// The bits of `slot`, as a number.
    fn code(&self, slot: Slot) -> Number {
        let bits = self.encoding.vars(slot).map(|var| self.bdds.cube([(var, true)]));
        bits.chain([self.bdds.constant(false)]).collect()
    }

    /// That the code of `slot` is from `first` to `last`.
    fn code_within(&self, slot: Slot, first: u64, last: u64) -> BddResult {
        let bdds = self.bdds;
        let has = |code: u64, at: u32| code >> at & 1 == 1;
        let vars = self.encoding.vars(slot).zip(0..);
        if first == last {
            return Ok(bdds.cube(vars.map(|(var, at)| (var, has(first, at)))));
        }
        // That the bits so far are at least those of `first`, and at most those of `last`.
        let mut above = bdds.constant(true);
        let mut below = bdds.constant(true);
        for (var, at) in vars {
            let set = bdds.cube([(var, true)]);
            above = if has(first, at) { bdds.and(&set, &above)? } else { bdds.or(&set, &above)? };
            below = if has(last, at) { bdds.or(&set.not(), &below)? } else { bdds.and_not(&below, &set)? };
        }
        bdds.and(&above, &below)
    }

    /// That the bits of each of `slots` hold a value of its type.
    pub(super) fn typed(&self, slots: impl IntoIterator<Item = Slot>) -> BddResult<Vec<Bdd>> {
        let counts = slots.into_iter().map(|slot| (slot, self.exprs.domain(slot).count()));
        let sparse = counts.filter(|(_, count)| !count.is_power_of_two());
        sparse.map(|(slot, count)| self.code_within(slot, 0, count as u64 - 1)).collect()
    }

    pub(super) fn truths(&mut self, ids: &[ExprId]) -> BddResult<Vec<Bdd>> {
        ids.iter().map(|&id| self.truth(id)).collect()
    }

    /// Where a boolean expression holds.
    pub(super) fn truth(&mut self, id: ExprId) -> BddResult {
        if let Some(known) = self.truths.get(&id) {
            return Ok(known.clone());
        }
        let truth = deeper(|| self.build_truth(id))?;
        self.truths.insert(id, truth.clone());
        Ok(truth)
    }

    fn build_truth(&mut self, id: ExprId) -> BddResult {
        let bdds = self.bdds;
        match self.exprs[id].clone() {
            Expr::Constant(value) => Ok(bdds.constant(value != 0)),
            Expr::Not(operand) => Ok(self.truth(operand)?.not()),
            Expr::And(operands) => bdds.all(self.truths(&operands)?),
            Expr::Or(operands) => Ok(bdds.all(self.truths(&operands)?.iter().map(Bdd::not).collect())?.not()),
            Expr::Among(subject, values) => self.among(subject, &values),
            Expr::Case(parts) => self.cases(&parts, Self::truth),
            Expr::Binary(Op::Equal, [a, b]) => match (&self.exprs[a], self.exprs[b].clone()) {
                // One pass through the branches of an assignment, and not one for each bit.
                (Expr::Read(slot), Expr::Case(parts)) if slot.is_next() && !self.numbers.contains_key(&b) => {
                    let is_assigned = |circuit: &mut Self, value| {
                        let same = circuit.exprs.equal(a, value);
                        circuit.truth(same)
                    };
                    self.cases(&parts, is_assigned)
                }
                _ => bdds.equal(&self.number(a, 64)?, &self.number(b, 64)?),
            },
            Expr::Binary(Op::Less, [a, b]) => bdds.less(&self.number(a, 64)?, &self.number(b, 64)?),
            Expr::Binary(Op::UnsignedLess, [a, b]) => bdds.less(&self.unsigned(a)?, &self.unsigned(b)?),
            Expr::Read(_) | Expr::Binary(..) | Expr::Wrap { .. } => Ok(self.build_number(id, 1)?.swap_remove(0)),
        }
    }

    /// A `case` as nested if-then-elses, from the last branch up. `truth` says where a branch's value holds.
    fn cases(&mut self, parts: &[ExprId], truth: impl Fn(&mut Self, ExprId) -> BddResult) -> BddResult {
        let mut rest = truth(self, parts[parts.len() - 1])?;
        for branch in parts.chunks_exact(2).rev() {
            let guard = self.truth(branch[0])?;
            let value = truth(self, branch[1])?;
            rest = self.bdds.ite(&guard, &value, &rest)?;
        }
        Ok(rest)
    }

    fn among(&mut self, subject: ExprId, values: &Values) -> BddResult {
        let bdds = self.bdds;
        // For each range, that the subject is outside it.
        let mut outside = Vec::new();
        if let Expr::Read(slot) = self.exprs[subject] {
            // A variable is tested on its code, with no arithmetic.
            for range in coded_ranges(self.exprs.domain(slot)) {
                for &(low, high) in values.intersection(&Values::range(range.low, range.high)).ranges() {
                    outside.push(self.code_within(slot, range.code_of(low), range.code_of(high))?.not());
                }
            }
        } else {
            let number = self.number(subject, 64)?;
            let bounds = self.exprs.bounds(subject);
            for &(low, high) in values.ranges() {
                let [first, last] = [low, high].map(|end| bdds.number(end, number.len()));
                outside.push(match (low > bounds.low, high < bounds.high) {
                    _ if low == high => bdds.equal(&number, &first)?.not(),
                    (true, true) => bdds.or(&bdds.less(&number, &first)?, &bdds.less(&last, &number)?)?,
                    (true, false) => bdds.less(&number, &first)?,
                    (false, _) => bdds.less(&last, &number)?,
                });
            }
        }
        Ok(bdds.all(outside)?.not())
    }

    fn unsigned(&mut self, id: ExprId) -> BddResult<Number> {
        Ok(self.bdds.unsigned(&self.number(id, 64)?, 64))
    }

    /// The value of `id`. Only its low `wanted` bits are sure to be right, as the high bits of a product cost the most.
    fn number(&mut self, id: ExprId, wanted: usize) -> BddResult<Rc<[Bdd]>> {
        let bounds = self.exprs.bounds(id);
        let width = width_of(bounds).min(wanted);
        if let Some(known) = self.numbers.get(&id).filter(|known| known.len() >= width) {
            return Ok(known.clone());
        }
        // The sign of a value that is never negative need not be worked out.
        let signless = bounds.low >= 0 && width == width_of(bounds);
        let mut number = match self.exprs[id] {
            Expr::Constant(value) => return Ok(self.bdds.number(value, width).into()),
            _ if bounds == Bounds::BOOLEAN => vec![self.truth(id)?],
            _ => deeper(|| self.build_number(id, (width - usize::from(signless)).max(1)))?,
        };
        if signless {
            number.push(self.bdds.constant(false));
        }
        let number: Rc<[Bdd]> = number.into();
        self.numbers.insert(id, number.clone());
        Ok(number)
    }

    /// Exactly the low `width` bits.
    fn build_number(&mut self, id: ExprId, width: usize) -> BddResult<Number> {
        let bdds = self.bdds;
        match self.exprs[id].clone() {
            Expr::Read(slot) => {
                // Within each range of the domain, the value is the code plus a constant.
                let code = self.code(slot);
                let mut number = Vec::new();
                for range in coded_ranges(self.exprs.domain(slot)) {
                    let offset = bdds.number(range.low.wrapping_sub_unsigned(range.first_code), width);
                    let value = bdds.add(&code, &offset, &bdds.constant(false), width)?;
                    number = if range.first_code == 0 {
                        value
                    } else {
                        let is_within = self.code_within(slot, range.first_code, range.code_of(range.high))?;
                        bdds.select(&is_within, &value, &number, width)?
                    };
                }
                Ok(number)
            }
            Expr::Wrap { operand, width: kept, signed } => {
                let kept = usize::from(kept).min(width);
                let mut number = resized(&self.number(operand, kept)?, kept);
                if !signed {
                    number.push(bdds.constant(false));
                }
                Ok(resized(&number, width))
            }
            Expr::Case(parts) => {
                let mut rest = resized(&self.number(parts[parts.len() - 1], width)?, width);
                for branch in parts.chunks_exact(2).rev() {
                    rest = bdds.select(&self.truth(branch[0])?, &self.number(branch[1], width)?, &rest, width)?;
                }
                Ok(rest)
            }
            Expr::Binary(op, [a, b]) => self.binary(id, op, a, b, width),
            Expr::Constant(value) => Ok(bdds.number(value, width)),
            // A substitution can loosen the bounds of a condition, though it is still 0 or 1.
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Among(..) => {
                Ok(resized(&[self.truth(id)?, bdds.constant(false)], width))
            }
        }
    }

    fn binary(&mut self, id: ExprId, op: Op, a: ExprId, b: ExprId, width: usize) -> BddResult<Number> {
        let bdds = self.bdds;
        let bitwise = |a: Rc<[Bdd]>, b: Rc<[Bdd]>| {
            let join = match op {
                Op::BitAnd => Manager::and,
                Op::BitOr => Manager::or,
                _ => Manager::xor,
            };
            (0..width).map(|at| join(bdds, bit(&a, at), bit(&b, at))).collect()
        };
        // The low bits of a sum or a product depend only on the low bits of its operands. A quotient needs them all.
        match op {
            Op::Add | Op::Subtract => {
                bdds.add(&self.number(a, width)?, &self.number(b, width)?, &bdds.constant(op == Op::Subtract), width)
            }
            Op::Multiply => bdds.multiply(&self.number(a, width)?, &self.number(b, width)?, width),
            Op::Divide | Op::Remainder => {
                bdds.divide(&self.number(a, 64)?, &self.number(b, 64)?, op == Op::Remainder, width)
            }
            Op::UnsignedDivide | Op::UnsignedRemainder => {
                bdds.divide(&self.unsigned(a)?, &self.unsigned(b)?, op == Op::UnsignedRemainder, width)
            }
            Op::BitAnd | Op::BitOr | Op::BitXor => bitwise(self.number(a, width)?, self.number(b, width)?),
            Op::ShiftLeft => bdds.shift(&self.number(a, width)?, &self.number(b, 64)?, true, width),
            Op::ShiftRight => bdds.shift(&self.number(a, 64)?, &self.number(b, 64)?, false, width),
            Op::UnsignedShiftRight => bdds.shift(&self.unsigned(a)?, &self.number(b, 64)?, false, width),
            Op::Equal | Op::Less | Op::UnsignedLess => Ok(resized(&[self.truth(id)?, bdds.constant(false)], width)),
        }
    }
}
