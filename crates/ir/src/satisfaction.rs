//! Can an expression be other than 0? Branch and prune over boxes of values, with interval arithmetic.
//!
//! The search is exact when it ends, and gives up after a fixed amount of work.

use foreknow_source::deeper;

use super::{Bounds, Expr, ExprId, Exprs, Slot};

/// Nodes evaluated for one question, and for all the questions about one model.
const WORK_FOR_ONE: u64 = 1_000_000;
const WORK_FOR_ALL: u64 = 30_000_000;

pub enum Finding {
    Never,
    /// A value for every slot, and the slots whose values matter.
    Example(Vec<i64>, Vec<Slot>),
    Undecided,
}

/// Bounds on a value and, unless they are exact, a slot whose splitting may tighten them.
type Estimate = (Bounds, Slot);

#[derive(Debug, Default)]
pub struct Search {
    narrowed: Vec<Option<Bounds>>,
    known: Vec<(u64, Estimate)>,
    round: u64,
    work: u64,
}

impl Search {
    pub fn find(&mut self, exprs: &Exprs, root: ExprId) -> Finding {
        if root == ExprId::FALSE {
            return Finding::Never;
        }
        self.narrowed.resize(exprs.slot_count(), None);
        self.known.resize(exprs.node_count(), (0, (Bounds::BOOLEAN, Slot(0))));
        let limit = self.work + if self.work < WORK_FOR_ALL { WORK_FOR_ONE } else { WORK_FOR_ONE / 1000 };
        // Each split: the slot, its bounds before, and the half still to try.
        let mut splits: Vec<(Slot, Option<Bounds>, Option<Bounds>)> = Vec::new();
        let finding = 'search: loop {
            self.round += 1;
            let (bounds, slot) = self.estimate(exprs, root);
            if bounds.low > 0 {
                break self.example(exprs);
            } else if self.work > limit {
                break Finding::Undecided;
            } else if bounds.high > 0 {
                let Bounds { low, high } = self.bounds_of(exprs, slot);
                let middle = low.wrapping_add((high.abs_diff(low) / 2) as i64);
                let upper = exprs.domain(slot).within(Bounds { low: middle + 1, high });
                splits.push((slot, self.narrowed[slot.index()], upper));
                self.narrowed[slot.index()] = exprs.domain(slot).within(Bounds { low, high: middle });
                continue;
            }
            while let Some((slot, before, untried)) = splits.pop() {
                self.narrowed[slot.index()] = untried.or(before);
                if untried.is_some() {
                    splits.push((slot, before, None));
                    continue 'search;
                }
            }
            break Finding::Never;
        };
        for (slot, ..) in splits.iter() {
            self.narrowed[slot.index()] = None;
        }
        finding
    }

    fn example(&self, exprs: &Exprs) -> Finding {
        let slots = (0..exprs.slot_count() as u32).map(Slot);
        let values = slots.clone().map(|slot| self.bounds_of(exprs, slot).low).collect();
        Finding::Example(values, slots.filter(|slot| self.narrowed[slot.index()].is_some()).collect())
    }

    fn bounds_of(&self, exprs: &Exprs, slot: Slot) -> Bounds {
        self.narrowed[slot.index()].unwrap_or_else(|| exprs.domain(slot).bounds())
    }

    fn estimate(&mut self, exprs: &Exprs, id: ExprId) -> Estimate {
        self.work += 1;
        if self.known[id.index()].0 != self.round {
            self.known[id.index()] = (self.round, deeper(|| self.estimate_anew(exprs, id)));
        }
        self.known[id.index()].1
    }

    fn estimate_anew(&mut self, exprs: &Exprs, id: ExprId) -> Estimate {
        match &exprs[id] {
            Expr::Constant(value) => (Bounds::exactly(*value), Slot(0)),
            Expr::Read(slot) => (self.bounds_of(exprs, *slot), *slot),
            Expr::Not(operand) => {
                let (Bounds { low, high }, slot) = self.estimate(exprs, *operand);
                (Bounds { low: 1 - high.min(1), high: 1 - low.max(0) }, slot)
            }
            Expr::And(operands) => self.junction(exprs, operands, false),
            Expr::Or(operands) => self.junction(exprs, operands, true),
            Expr::Binary(op, [a, b]) => {
                let a = self.estimate(exprs, *a);
                let b = self.estimate(exprs, *b);
                let width = |bounds: Bounds| bounds.high.abs_diff(bounds.low);
                (op.bounds(a.0, b.0), if width(a.0) >= width(b.0) { a.1 } else { b.1 })
            }
            Expr::Wrap { operand, width, signed } => {
                let (bounds, slot) = self.estimate(exprs, *operand);
                (bounds.wrapped(*width, *signed), slot)
            }
            Expr::Among(subject, values) => {
                let (bounds, slot) = self.estimate(exprs, *subject);
                (values.test(bounds), slot)
            }
            Expr::Case(parts) => self.case(exprs, parts),
        }
    }

    fn junction(&mut self, exprs: &Exprs, operands: &[ExprId], decisive: bool) -> Estimate {
        let mut open = None;
        for &operand in operands {
            let (bounds, slot) = self.estimate(exprs, operand);
            match bounds.single() {
                Some(value) if (value != 0) == decisive => return (bounds, slot),
                Some(_) => {}
                None => open = open.or(Some((Bounds::BOOLEAN, slot))),
            }
        }
        open.unwrap_or((Bounds::exactly(i64::from(!decisive)), Slot(0)))
    }

    /// Splits first where a branch may be other than 0, as the guards of the other branches seldom matter.
    fn case(&mut self, exprs: &Exprs, parts: &[ExprId]) -> Estimate {
        let (branches, otherwise) = Exprs::branches(parts);
        let mut hull = None::<Bounds>;
        let mut promising = None;
        let mut first_open = None;
        for (guard, value) in branches.chain([(ExprId::TRUE, otherwise)]) {
            let (holds, guard_slot) = self.estimate(exprs, guard);
            if holds.high == 0 {
                continue;
            }
            let (bounds, value_slot) = self.estimate(exprs, value);
            hull = Some(hull.map_or(bounds, |hull| hull.hull(bounds)));
            let open = holds.single().is_none().then_some(guard_slot);
            match bounds.single() {
                None => promising = promising.or(Some(value_slot)),
                Some(0) => {}
                Some(_) => promising = promising.or(open),
            }
            first_open = first_open.or(open);
            if open.is_none() {
                break;
            }
        }
        (hull.unwrap_or(Bounds::ANYTHING), promising.or(first_open).unwrap_or(Slot(0)))
    }
}
