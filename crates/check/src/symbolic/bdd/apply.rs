//! The recursive operations (Bryant; complement edges as in Brace, Rudell and Bryant).
//!
//! No cache key starts with `TRUE`, which marks an empty entry.

use super::store::{Edge, FALSE, FIRST_TAG, Halt, Store, TRUE};

const AND: u32 = FIRST_TAG;
const XOR: u32 = FIRST_TAG + 1;
const RESTRICT: u32 = FIRST_TAG + 2;
const MEETS: u32 = FIRST_TAG + 3;
pub(super) const FIRST_FREE_TAG: u32 = FIRST_TAG + 4;

/// A set of levels, and what an operation does to them.
#[derive(Default)]
pub(super) struct Levels {
    pub(super) tag: u32,
    pub(super) members: Vec<u64>,
    /// Nothing at or below this level is quantified or renamed.
    pub(super) end: u32,
    /// 1 if a product moves each next-state level that it keeps to the current-state level above.
    pub(super) lowers: u32,
}

impl Levels {
    #[inline(always)]
    fn has(&self, level: u32) -> bool {
        self.members[level as usize / 64] >> (level % 64) & 1 == 1
    }
}

impl Store<'_> {
    /// The top level of two edges, and the cofactors of each there.
    #[inline(always)]
    fn split_both(&self, a: Edge, b: Edge) -> (u32, (Edge, Edge), (Edge, Edge)) {
        let ((a_level, a0, a1), (b_level, b0, b1)) = (self.open(a), self.open(b));
        let level = a_level.min(b_level);
        (level, if a_level == level { (a0, a1) } else { (a, a) }, if b_level == level { (b0, b1) } else { (b, b) })
    }

    #[inline(always)]
    pub(super) fn and(&mut self, a: Edge, b: Edge) -> Result<Edge, Halt> {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            TRUE => Ok(b),
            FALSE => Ok(FALSE),
            _ if a ^ b <= 1 => Ok(if a == b { a } else { FALSE }),
            _ => self.and_nodes(a, b),
        }
    }

    fn and_nodes(&mut self, a: Edge, b: Edge) -> Result<Edge, Halt> {
        let (level, (a0, a1), (b0, b1)) = self.split_both(a, b);
        if let Some(known) = self.recall(a, b, AND) {
            return Ok(known);
        }
        self.step()?;
        let (low, high) = (self.and(a0, b0)?, self.and(a1, b1)?);
        let result = match (low, high) {
            _ if (low, high) == (a0, a1) => a,
            _ if (low, high) == (b0, b1) => b,
            _ => self.node(level, low, high),
        };
        Ok(self.remember(a, b, AND, result))
    }

    #[inline(always)]
    pub(super) fn or(&mut self, a: Edge, b: Edge) -> Result<Edge, Halt> {
        Ok(self.and(a ^ 1, b ^ 1)? ^ 1)
    }

    pub(super) fn xor(&mut self, a: Edge, b: Edge) -> Result<Edge, Halt> {
        let (flip, a, b) = ((a ^ b) & 1, a.min(b) & !1, a.max(b) & !1);
        if a == b || a == TRUE {
            return Ok(if a == b { FALSE } else { b ^ 1 } ^ flip);
        }
        if let Some(known) = self.recall(a, b, XOR) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let (level, (a0, a1), (b0, b1)) = self.split_both(a, b);
        let (low, high) = (self.xor(a0, b0)?, self.xor(a1, b1)?);
        let result = self.node(level, low, high);
        Ok(self.remember(a, b, XOR, result) ^ flip)
    }

    pub(super) fn choose(&mut self, test: Edge, then: Edge, otherwise: Edge) -> Result<Edge, Halt> {
        let (test, then, otherwise) = if test & 1 == 0 { (test, then, otherwise) } else { (test ^ 1, otherwise, then) };
        if test == TRUE || then == otherwise {
            return Ok(then);
        } else if then == TRUE || then == test {
            return self.or(test, otherwise);
        } else if then == FALSE || then == test ^ 1 {
            return self.and(test ^ 1, otherwise);
        } else if otherwise == FALSE || otherwise == test {
            return self.and(test, then);
        } else if otherwise == TRUE || otherwise == test ^ 1 {
            return self.or(test ^ 1, then);
        }
        let flip = then & 1;
        let (then, otherwise) = (then ^ flip, otherwise ^ flip);
        if let Some(known) = self.recall(test, then, otherwise) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let level = self.level(test).min(self.level(then)).min(self.level(otherwise));
        let [(f0, f1), (g0, g1), (h0, h1)] = [test, then, otherwise].map(|edge| self.split(edge, level));
        let (low, high) = (self.choose(f0, g0, h0)?, self.choose(f1, g1, h1)?);
        let result = self.node(level, low, high);
        Ok(self.remember(test, then, otherwise, result) ^ flip)
    }

    /// Whether the conjunction is other than false. It makes no node.
    pub(super) fn meets(&mut self, a: Edge, b: Edge) -> Result<bool, Halt> {
        let (a, b) = (a.min(b), a.max(b));
        if a <= FALSE || a ^ b <= 1 {
            return Ok(a != FALSE && a != b ^ 1);
        }
        if let Some(known) = self.recall(a, b, MEETS) {
            return Ok(known == TRUE);
        }
        self.step()?;
        let (_, (a0, a1), (b0, b1)) = self.split_both(a, b);
        let meets = self.meets(a0, b0)? || self.meets(a1, b1)?;
        self.remember(a, b, MEETS, Edge::from(!meets));
        Ok(meets)
    }

    /// A function that agrees with `edge` within `care`, and is most often smaller (Coudert and Madre).
    pub(super) fn restrict(&mut self, edge: Edge, care: Edge) -> Result<Edge, Halt> {
        if care <= FALSE || edge <= FALSE {
            return Ok(edge);
        } else if edge ^ care <= 1 {
            return Ok(edge ^ care);
        }
        let (flip, edge) = (edge & 1, edge & !1);
        if let Some(known) = self.recall(edge, care, RESTRICT) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let (level, (low, high), (care0, care1)) = self.split_both(edge, care);
        let result = if low == high {
            let either = self.or(care0, care1)?;
            self.restrict(edge, either)?
        } else if care0 == FALSE {
            self.restrict(high, care1)?
        } else if care1 == FALSE {
            self.restrict(low, care0)?
        } else {
            let (low, high) = (self.restrict(low, care0)?, self.restrict(high, care1)?);
            self.node(level, low, high)
        };
        Ok(self.remember(edge, care, RESTRICT, result) ^ flip)
    }

    /// The conjunction, with `levels` quantified existentially.
    #[inline(always)]
    pub(super) fn product(&mut self, a: Edge, b: Edge, levels: &Levels) -> Result<Edge, Halt> {
        if a == FALSE || b == FALSE || a == b ^ 1 {
            return Ok(FALSE);
        }
        let (a, b) = (a.max(b), if a == b { TRUE } else { a.min(b) });
        if a == TRUE { Ok(TRUE) } else { self.product_of_nodes(a, b, levels) }
    }

    fn product_of_nodes(&mut self, a: Edge, b: Edge, levels: &Levels) -> Result<Edge, Halt> {
        let (level, (a0, a1), (b0, b1)) = self.split_both(a, b);
        if level >= levels.end {
            return self.and(a, b);
        }
        if let Some(known) = self.recall(a, b, levels.tag) {
            return Ok(known);
        }
        self.step()?;
        let low = self.product(a0, b0, levels)?;
        let result = if !levels.has(level) {
            let high = self.product(a1, b1, levels)?;
            self.node(level & !levels.lowers, low, high)
        } else if low == TRUE {
            TRUE
        } else {
            let high = self.product(a1, b1, levels)?;
            self.or(low, high)?
        };
        Ok(self.remember(a, b, levels.tag, result))
    }

    /// Moves `levels` to the next-state level below each, which `edge` must not read.
    pub(super) fn raise(&mut self, edge: Edge, levels: &Levels) -> Result<Edge, Halt> {
        let (flip, edge) = (edge & 1, edge & !1);
        let (level, low, high) = self.open(edge);
        if level >= levels.end {
            return Ok(edge ^ flip);
        }
        // A product never has this key, as it ends at once on `FALSE`.
        if let Some(known) = self.recall(edge, FALSE, levels.tag) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let (low, high) = (self.raise(low, levels)?, self.raise(high, levels)?);
        let result = self.node(level + u32::from(levels.has(level)), low, high);
        Ok(self.remember(edge, FALSE, levels.tag, result) ^ flip)
    }
}
