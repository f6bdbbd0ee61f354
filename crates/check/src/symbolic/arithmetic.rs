//! Circuits for whole numbers, with a diagram for each bit.

use super::bdd::{Bdd, BddResult, Manager};

/// A number in two's complement, least significant bit first. Its last bit stands for all higher ones too.
pub(super) type Number = Vec<Bdd>;

pub(super) fn bit(number: &[Bdd], at: usize) -> &Bdd {
    &number[at.min(number.len() - 1)]
}

pub(super) fn resized(number: &[Bdd], width: usize) -> Number {
    (0..width).map(|at| bit(number, at).clone()).collect()
}

fn sign(number: &[Bdd]) -> &Bdd {
    &number[number.len() - 1]
}

impl Manager<'_> {
    pub(super) fn number(&self, value: i64, width: usize) -> Number {
        (0..width).map(|at| self.constant(value >> at.min(63) & 1 == 1)).collect()
    }

    /// The low `width` bits, read as a number without a sign.
    pub(super) fn unsigned(&self, number: &[Bdd], width: usize) -> Number {
        let mut bits = resized(number, if sign(number).is_false() { width.min(number.len() - 1) } else { width });
        bits.push(self.constant(false));
        bits
    }

    pub(super) fn select(&self, test: &Bdd, then: &[Bdd], otherwise: &[Bdd], width: usize) -> BddResult<Number> {
        (0..width).map(|at| self.ite(test, bit(then, at), bit(otherwise, at))).collect()
    }

    /// `a + b`, or `a - b` where `minus` holds, by a ripple-carry adder: `a - b` is `a + !b + 1`.
    pub(super) fn add(&self, a: &[Bdd], b: &[Bdd], minus: &Bdd, width: usize) -> BddResult<Number> {
        let mut sum = Vec::with_capacity(width);
        let mut carry = minus.clone();
        for at in 0..width {
            let differ = self.xor(bit(a, at), &self.xor(bit(b, at), minus)?)?;
            sum.push(self.xor(&differ, &carry)?);
            if at + 1 < width {
                carry = self.ite(&differ, &carry, bit(a, at))?;
            }
        }
        Ok(sum)
    }

    /// Shift and add.
    pub(super) fn multiply(&self, a: &[Bdd], b: &[Bdd], width: usize) -> BddResult<Number> {
        let mut product = self.number(0, width);
        for (at, factor) in b.iter().enumerate().take(width).filter(|(_, factor)| !factor.is_false()) {
            // The sign bit has a negative weight.
            let sum = self.add(&product[at..], a, &self.constant(at + 1 == b.len()), width - at)?;
            let upper = self.select(factor, &sum, &product[at..], width - at)?;
            product.splice(at.., upper);
        }
        Ok(product)
    }

    pub(super) fn equal(&self, a: &[Bdd], b: &[Bdd]) -> BddResult {
        let mut same = self.constant(true);
        for at in 0..a.len().max(b.len()) {
            same = self.and_not(&same, &self.xor(bit(a, at), bit(b, at))?)?;
        }
        Ok(same)
    }

    pub(super) fn less(&self, a: &[Bdd], b: &[Bdd]) -> BddResult {
        let width = a.len().max(b.len());
        let mut less = self.constant(false);
        // The highest bit that differs decides: for `b` if that has the 1, unless it is the sign.
        for at in 0..width {
            let differ = self.xor(bit(a, at), bit(b, at))?;
            let deciding = if at + 1 == width { bit(a, at) } else { bit(b, at) };
            less = self.ite(&differ, deciding, &less)?;
        }
        Ok(less)
    }

    /// The quotient, rounded towards zero, or else the remainder. Both are 0 where `b` is.
    pub(super) fn divide(&self, a: &[Bdd], b: &[Bdd], remainder: bool, width: usize) -> BddResult<Number> {
        let zero = self.number(0, 1);
        let magnitude = |number: &[Bdd]| self.add(&zero, number, sign(number), number.len() + 1);
        // Restoring division of the magnitudes, a bit of the quotient at a time.
        let dividend = magnitude(a)?;
        let divisor = magnitude(b)?;
        let mut quotient = self.number(0, dividend.len());
        let mut rest = self.number(0, divisor.len());
        for at in (0..a.len()).rev() {
            rest.insert(0, dividend[at].clone());
            let reduced = self.add(&rest, &divisor, &self.constant(true), rest.len())?;
            quotient[at] = sign(&reduced).not();
            rest = self.select(&quotient[at], &reduced, &rest, divisor.len() - 1)?;
            rest.push(self.constant(false));
        }
        let (size, negative) =
            if remainder { (rest, sign(a).clone()) } else { (quotient, self.xor(sign(a), sign(b))?) };
        self.select(&self.equal(b, &zero)?, &zero, &self.add(&zero, &size, &negative, width)?, width)
    }

    /// `a` shifted by `amount`, by a barrel shifter. A negative amount is one of 64.
    pub(super) fn shift(&self, a: &[Bdd], amount: &[Bdd], left: bool, width: usize) -> BddResult<Number> {
        let mut number = resized(a, if left { width } else { a.len() });
        let zero = self.constant(false);
        // Any bit from the seventh up, the sign among them, shifts everything out.
        let mut far = zero.clone();
        for at in 6..amount.len().max(7) {
            far = self.or(&far, bit(amount, at))?;
        }
        for (power, test) in (0..6).map(|power| bit(amount, power)).chain([&far]).enumerate() {
            let distance = 1 << power;
            let source = |at: usize| {
                if left {
                    at.checked_sub(distance).map_or(&zero, |from| &number[from])
                } else {
                    bit(&number, at + distance)
                }
            };
            let moved: Number = (0..number.len()).map(|at| source(at).clone()).collect();
            number = self.select(test, &moved, &number, number.len())?;
        }
        Ok(resized(&number, width))
    }
}
