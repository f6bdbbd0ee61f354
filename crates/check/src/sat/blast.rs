//! From expressions of the IR to gates. A number is its bits in two's complement, least significant first, and its last
//! bit stands for all higher ones too.

use std::rc::Rc;

use foreknow_ir::{Bounds, Expr, ExprId, Exprs, Op, Slot, Values};
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

use super::aig::{Aig, Lit};

type Number = Rc<[Lit]>;

/// A variable's bits hold its *code*: how far its value is above the least of its domain, without a sign.
pub(crate) struct Blaster<'a> {
    exprs: &'a Exprs,
    variables: FxHashMap<Slot, Number>,
    /// The slots that stand for expressions.
    definitions: FxHashMap<Slot, ExprId>,
    numbers: Vec<Option<Number>>,
}

fn bit(number: &[Lit], at: usize) -> Lit {
    number[at.min(number.len() - 1)]
}

/// The bits that a number from 0 to `most` needs without a sign.
pub(crate) fn unsigned_width(most: i64) -> usize {
    (i64::BITS - most.leading_zeros()) as usize
}

fn signed_width(Bounds { low, high }: Bounds) -> usize {
    1 + unsigned_width(if low < 0 { !low } else { 0 } | high.max(0))
}

fn constant(value: i64) -> Vec<Lit> {
    (0..signed_width(Bounds::exactly(value))).map(|at| Lit::constant(value >> at & 1 == 1)).collect()
}

fn equal(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Lit {
    let differences = Vec::from_iter((0..a.len().max(b.len())).rev().map(|at| aig.xor(bit(a, at), bit(b, at))));
    !aig.any(differences)
}

fn less(aig: &mut Aig, a: &[Lit], b: &[Lit]) -> Lit {
    let width = a.len().max(b.len());
    let mut is_less = Lit::FALSE;
    // The highest bit that differs decides: for `b` if that has the 1, unless it is the sign.
    for at in 0..width {
        let (low, high) = if at + 1 == width { (bit(b, at), bit(a, at)) } else { (bit(a, at), bit(b, at)) };
        let decides = aig.and(!low, high);
        let allows = aig.or(!low, high);
        let from_below = aig.and(allows, is_less);
        is_less = aig.or(decides, from_below);
    }
    is_less
}

/// A ripple-carry adder. `a - b` is `a + !b + 1`.
fn add(aig: &mut Aig, a: &[Lit], b: &[Lit], subtracts: bool, width: usize) -> Vec<Lit> {
    let mut carry = Lit::constant(subtracts);
    let mut sum = Vec::with_capacity(width);
    for at in 0..width {
        let differ = aig.xor(bit(a, at), bit(b, at).is(!subtracts));
        sum.push(aig.xor(differ, carry));
        carry = aig.ite(differ, carry, bit(a, at));
    }
    sum
}

/// Shift and add.
fn multiply(aig: &mut Aig, a: &[Lit], b: &[Lit], width: usize) -> Vec<Lit> {
    let mut product = vec![Lit::FALSE; width];
    for shift in 0..width {
        let shifted =
            (0..width).map(|at| at.checked_sub(shift).map_or(Lit::FALSE, |from| aig.and(bit(a, from), bit(b, shift))));
        let shifted = Vec::from_iter(shifted);
        product = add(aig, &product, &shifted, false, width);
    }
    product
}

impl<'a> Blaster<'a> {
    /// Whether it has gates for all of them: logic, choices, comparisons, sums and products.
    pub(crate) fn takes(exprs: &Exprs) -> bool {
        (0..exprs.node_count() as u32).all(|id| match exprs[ExprId(id)] {
            Expr::Binary(op, _) => matches!(op, Op::Add | Op::Subtract | Op::Multiply | Op::Equal | Op::Less),
            Expr::Wrap { .. } => false,
            _ => true,
        })
    }

    pub(crate) fn new(exprs: &'a Exprs) -> Self {
        let numbers = vec![None; exprs.node_count()];
        Self { exprs, variables: FxHashMap::default(), definitions: FxHashMap::default(), numbers }
    }

    pub(crate) fn bind(&mut self, aig: &mut Aig, slot: Slot, code: &[Lit]) {
        let least = self.exprs.domain(slot).bounds().low;
        let width = 2 + code.len().max(signed_width(Bounds::exactly(least)));
        let code = [code, &[Lit::FALSE]].concat();
        let value = if least == 0 { code } else { add(aig, &code, &constant(least), false, width) };
        self.variables.insert(slot, value.into());
    }

    /// The same, where the bits may be anything. A code beyond the last stands for that.
    pub(crate) fn bind_clamped(&mut self, aig: &mut Aig, slot: Slot, code: &[Lit]) {
        let bounds = self.exprs.domain(slot).bounds();
        let last = constant(bounds.high - bounds.low);
        let is_beyond = less(aig, &last, &[code, &[Lit::FALSE]].concat());
        let clamped = Vec::from_iter(code.iter().zip(last).map(|(&own, last)| aig.ite(is_beyond, last, own)));
        self.bind(aig, slot, &clamped);
    }

    pub(crate) fn define(&mut self, slot: Slot, value: ExprId) {
        self.definitions.insert(slot, value);
    }

    fn read(&mut self, aig: &mut Aig, slot: Slot) -> Number {
        match self.definitions.get(&slot) {
            Some(&value) => self.number(aig, value),
            None => self.variables[&slot].clone(),
        }
    }

    pub(crate) fn code(&mut self, aig: &mut Aig, slot: Slot) -> Vec<Lit> {
        let bounds = self.exprs.domain(slot).bounds();
        let value = self.read(aig, slot);
        add(aig, &value, &constant(bounds.low), true, unsigned_width(bounds.high - bounds.low))
    }

    /// That a variable's bits hold one of its values.
    pub(crate) fn is_in_domain(&mut self, aig: &mut Aig, slot: Slot) -> Lit {
        let value = self.read(aig, slot);
        among(
            aig,
            &value,
            Bounds { low: self.exprs.domain(slot).bounds().low, high: i64::MAX },
            self.exprs.domain(slot),
        )
    }

    pub(crate) fn truth(&mut self, aig: &mut Aig, id: ExprId) -> Lit {
        self.number(aig, id)[0]
    }

    /// The low `width` bits of an expression.
    pub(crate) fn bits(&mut self, aig: &mut Aig, id: ExprId, width: usize) -> Vec<Lit> {
        let number = self.number(aig, id);
        (0..width).map(|at| bit(&number, at)).collect()
    }

    /// All the bits of an expression that is never negative.
    pub(crate) fn unsigned(&mut self, aig: &mut Aig, id: ExprId) -> Vec<Lit> {
        self.bits(aig, id, unsigned_width(self.exprs.bounds(id).high))
    }

    fn number(&mut self, aig: &mut Aig, id: ExprId) -> Number {
        if let Some(known) = &self.numbers[id.index()] {
            return known.clone();
        }
        let bounds = self.exprs.bounds(id);
        let width = signed_width(bounds);
        let built = deeper(|| self.build(aig, id, width));
        let sign = if bounds.low < 0 { bit(&built, width - 1) } else { Lit::FALSE };
        let number: Number = (0..width - 1).map(|at| bit(&built, at)).chain([sign]).collect();
        self.numbers[id.index()] = Some(number.clone());
        number
    }

    fn build(&mut self, aig: &mut Aig, id: ExprId, width: usize) -> Vec<Lit> {
        let exprs = self.exprs;
        let truth = match &exprs[id] {
            Expr::Constant(value) => return constant(*value),
            Expr::Read(slot) => return self.read(aig, *slot).to_vec(),
            Expr::Not(operand) => !self.truth(aig, *operand),
            Expr::And(operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&operand| self.truth(aig, operand)));
                aig.all(operands)
            }
            Expr::Or(operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&operand| self.truth(aig, operand)));
                aig.any(operands)
            }
            Expr::Among(subject, values) => {
                let number = self.number(aig, *subject);
                among(aig, &number, exprs.bounds(*subject), values)
            }
            Expr::Case(parts) => {
                let mut rest = self.bits(aig, parts[parts.len() - 1], width);
                for branch in parts.chunks_exact(2).rev() {
                    let guard = self.truth(aig, branch[0]);
                    for (rest, value) in rest.iter_mut().zip(self.bits(aig, branch[1], width)) {
                        *rest = aig.ite(guard, value, *rest);
                    }
                }
                return rest;
            }
            Expr::Binary(op, [a, b]) => {
                let a = self.number(aig, *a);
                let b = self.number(aig, *b);
                match op {
                    Op::Add | Op::Subtract => return add(aig, &a, &b, *op == Op::Subtract, width),
                    Op::Equal => equal(aig, &a, &b),
                    Op::Less => less(aig, &a, &b),
                    Op::Multiply => return multiply(aig, &a, &b, width),
                    _ => unreachable!("it takes no other operation"),
                }
            }
            Expr::Wrap { .. } => unreachable!("it takes no words"),
        };
        vec![truth, Lit::FALSE]
    }
}

/// That a number within `bounds` is one of `values`.
fn among(aig: &mut Aig, number: &[Lit], bounds: Bounds, values: &Values) -> Lit {
    let mut is_among = Lit::FALSE;
    for &(low, high) in values.ranges() {
        let is_within = if low == high {
            equal(aig, number, &constant(low))
        } else {
            let is_below = if low > bounds.low { less(aig, number, &constant(low)) } else { Lit::FALSE };
            let is_above = if high < bounds.high { less(aig, &constant(high), number) } else { Lit::FALSE };
            aig.and(!is_below, !is_above)
        };
        is_among = aig.or(is_among, is_within);
    }
    is_among
}
