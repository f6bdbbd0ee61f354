//! The recursive operations (Bryant; complement edges as in Brace, Rudell and Bryant).
//!
//! No cache key starts with `TRUE`, which marks an empty entry.

use super::store::{Edge, FALSE, FIRST_TAG, Interrupted, Store, TRUE};

const AND: u32 = FIRST_TAG;
const XOR: u32 = FIRST_TAG + 1;
const RESTRICT: u32 = FIRST_TAG + 2;
const INTERSECTS: u32 = FIRST_TAG + 3;
pub(super) const FIRST_FREE_TAG: u32 = FIRST_TAG + 4;

/// A set of levels, and what an operation does to them.
#[derive(Default)]
pub(super) struct Levels {
    pub(super) tag: u32,
    pub(super) members: Vec<u64>,
    /// Nothing at or below this level is quantified or renamed.
    pub(super) end: u32,
    /// 1 if `and_exists` moves each next-state level that it keeps to the current-state level above.
    pub(super) unprimes: u32,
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
        let (a_level, a0, a1) = self.open(a);
        let (b_level, b0, b1) = self.open(b);
        let level = a_level.min(b_level);
        let a_cofactors = if a_level == level { (a0, a1) } else { (a, a) };
        let b_cofactors = if b_level == level { (b0, b1) } else { (b, b) };
        (level, a_cofactors, b_cofactors)
    }

    #[inline(always)]
    pub(super) fn and(&mut self, a: Edge, b: Edge) -> Result<Edge, Interrupted> {
        // Sorting puts a constant first, and gives both orders one cache key.
        let (a, b) = (a.min(b), a.max(b));
        match a {
            TRUE => Ok(b),
            FALSE => Ok(FALSE),
            // The same node, with the same sign or the opposite one.
            _ if a ^ b <= 1 => Ok(if a == b { a } else { FALSE }),
            _ => self.and_nodes(a, b),
        }
    }

    fn and_nodes(&mut self, a: Edge, b: Edge) -> Result<Edge, Interrupted> {
        let (level, (a0, a1), (b0, b1)) = self.split_both(a, b);
        if let Some(known) = self.cached(a, b, AND) {
            return Ok(known);
        }
        self.step()?;
        let low = self.and(a0, b0)?;
        let high = self.and(a1, b1)?;
        // Often the result is one of the operands, which saves a look into the unique table.
        let result = if (low, high) == (a0, a1) {
            a
        } else if (low, high) == (b0, b1) {
            b
        } else {
            self.node(level, low, high)
        };
        Ok(self.cache_result(a, b, AND, result))
    }

    #[inline(always)]
    pub(super) fn or(&mut self, a: Edge, b: Edge) -> Result<Edge, Interrupted> {
        Ok(self.and(a ^ 1, b ^ 1)? ^ 1)
    }

    pub(super) fn xor(&mut self, a: Edge, b: Edge) -> Result<Edge, Interrupted> {
        // Negating an operand negates the result, so the signs are taken out and all four cases share a cache entry.
        let flip = (a ^ b) & 1;
        let (a, b) = (a.min(b) & !1, a.max(b) & !1);
        if a == b {
            return Ok(FALSE ^ flip);
        } else if a == TRUE {
            return Ok(b ^ 1 ^ flip);
        }
        if let Some(known) = self.cached(a, b, XOR) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let (level, (a0, a1), (b0, b1)) = self.split_both(a, b);
        let low = self.xor(a0, b0)?;
        let high = self.xor(a1, b1)?;
        let result = self.node(level, low, high);
        Ok(self.cache_result(a, b, XOR, result) ^ flip)
    }

    /// If-then-else, on standard triples: neither `test` nor `then` is complemented in a cache key.
    pub(super) fn ite(&mut self, test: Edge, then: Edge, otherwise: Edge) -> Result<Edge, Interrupted> {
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
        let then = then ^ flip;
        let otherwise = otherwise ^ flip;
        if let Some(known) = self.cached(test, then, otherwise) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let level = self.level(test).min(self.level(then)).min(self.level(otherwise));
        let [(f0, f1), (g0, g1), (h0, h1)] = [test, then, otherwise].map(|edge| self.split(edge, level));
        let low = self.ite(f0, g0, h0)?;
        let high = self.ite(f1, g1, h1)?;
        let result = self.node(level, low, high);
        Ok(self.cache_result(test, then, otherwise, result) ^ flip)
    }

    /// Whether the conjunction is other than false. It makes no node.
    pub(super) fn intersects(&mut self, a: Edge, b: Edge) -> Result<bool, Interrupted> {
        let (a, b) = (a.min(b), a.max(b));
        if a <= FALSE || a ^ b <= 1 {
            return Ok(a != FALSE && a != b ^ 1);
        }
        if let Some(known) = self.cached(a, b, INTERSECTS) {
            return Ok(known == TRUE);
        }
        self.step()?;
        let (_, (a0, a1), (b0, b1)) = self.split_both(a, b);
        let intersects = self.intersects(a0, b0)? || self.intersects(a1, b1)?;
        self.cache_result(a, b, INTERSECTS, if intersects { TRUE } else { FALSE });
        Ok(intersects)
    }

    /// A function that agrees with `edge` within `care`, and is most often smaller (Coudert and Madre).
    pub(super) fn restrict(&mut self, edge: Edge, care: Edge) -> Result<Edge, Interrupted> {
        if care <= FALSE || edge <= FALSE {
            return Ok(edge);
        } else if edge ^ care <= 1 {
            // `TRUE` if the two are equal, and `FALSE` if they are opposite.
            return Ok(edge ^ care);
        }
        let flip = edge & 1;
        let edge = edge & !1;
        if let Some(known) = self.cached(edge, care, RESTRICT) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let (level, (low, high), (care0, care1)) = self.split_both(edge, care);
        let result = if low == high {
            // The function does not read the top variable of `care`, and must not come to.
            let either = self.or(care0, care1)?;
            self.restrict(edge, either)?
        } else if care0 == FALSE {
            self.restrict(high, care1)?
        } else if care1 == FALSE {
            self.restrict(low, care0)?
        } else {
            let low = self.restrict(low, care0)?;
            let high = self.restrict(high, care1)?;
            self.node(level, low, high)
        };
        Ok(self.cache_result(edge, care, RESTRICT, result) ^ flip)
    }

    /// The conjunction, with `levels` quantified existentially.
    #[inline(always)]
    pub(super) fn and_exists(&mut self, a: Edge, b: Edge, levels: &Levels) -> Result<Edge, Interrupted> {
        if a == FALSE || b == FALSE || a == b ^ 1 {
            return Ok(FALSE);
        }
        // The greater edge goes first, as the other may be `TRUE`.
        let (a, b) = (a.max(b), if a == b { TRUE } else { a.min(b) });
        if a == TRUE { Ok(TRUE) } else { self.and_exists_nodes(a, b, levels) }
    }

    fn and_exists_nodes(&mut self, a: Edge, b: Edge, levels: &Levels) -> Result<Edge, Interrupted> {
        let (level, (a0, a1), (b0, b1)) = self.split_both(a, b);
        if level >= levels.end {
            return self.and(a, b);
        }
        if let Some(known) = self.cached(a, b, levels.tag) {
            return Ok(known);
        }
        self.step()?;
        let low = self.and_exists(a0, b0, levels)?;
        let result = if !levels.has(level) {
            let high = self.and_exists(a1, b1, levels)?;
            // A next-state level is odd, and its twin is just above it, so renaming keeps the order.
            self.node(level & !levels.unprimes, low, high)
        } else if low == TRUE {
            TRUE
        } else {
            let high = self.and_exists(a1, b1, levels)?;
            self.or(low, high)?
        };
        Ok(self.cache_result(a, b, levels.tag, result))
    }

    /// Moves `levels` to the next-state level below each, which `edge` must not read.
    pub(super) fn prime(&mut self, edge: Edge, levels: &Levels) -> Result<Edge, Interrupted> {
        let flip = edge & 1;
        let edge = edge & !1;
        let (level, low, high) = self.open(edge);
        if level >= levels.end {
            return Ok(edge ^ flip);
        }
        // `and_exists` never has this key, as it ends at once on `FALSE`.
        if let Some(known) = self.cached(edge, FALSE, levels.tag) {
            return Ok(known ^ flip);
        }
        self.step()?;
        let low = self.prime(low, levels)?;
        let high = self.prime(high, levels)?;
        let result = self.node(level + u32::from(levels.has(level)), low, high);
        Ok(self.cache_result(edge, FALSE, levels.tag, result) ^ flip)
    }
}
