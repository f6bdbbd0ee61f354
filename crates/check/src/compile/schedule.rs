//! Orders the conjuncts of a constraint. Any order is correct; a good one tries few values that fail later.
//!
//! Tests run as soon as they can, then what has one outcome, then the narrowest choice. A conjunct waits
//! while another can still bind a slot that it would have to try at every value.

use std::rc::Rc;

use foreknow_ir::{Expr, ExprId, Exprs, Op, Slot, Values};
use foreknow_source::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiler;
use super::dispatch::positive;

/// An estimate of what a constraint binds, read from its shape.
#[derive(Default)]
pub(super) struct Profile {
    /// Sorted. The slots that it binds on some path, and on every path.
    may: Vec<Slot>,
    must: Vec<Slot>,
    /// The most outcomes that it has.
    width: f64,
}

struct Pending {
    id: ExprId,
    support: Rc<[Slot]>,
    profile: Rc<Profile>,
}

/// How many pending conjuncts read a slot, may bind it and must bind it.
#[derive(Clone, Copy, Default)]
struct Demand {
    readers: i32,
    may: i32,
    must: i32,
}

impl Pending {
    /// Adds this conjunct to the demands, or with a `change` of -1 takes it out.
    fn count(&self, demands: &mut FxHashMap<Slot, Demand>, change: i32) {
        for &slot in self.support.iter() {
            demands.entry(slot).or_default().readers += change;
        }
        for &slot in &self.profile.may {
            demands.entry(slot).or_default().may += change;
        }
        for &slot in &self.profile.must {
            demands.entry(slot).or_default().must += change;
        }
    }
}

/// The penalty for a conjunct that should wait. It runs all the same if every conjunct should.
const WAITING: f64 = 1e30;

impl Compiler<'_> {
    pub(super) fn conjunction(&mut self, operands: &[ExprId]) {
        let flat = self.flatten(operands);
        let mut pending: Vec<Pending> = (self.gathered(&flat, false).into_iter())
            .map(|id| Pending { id, support: self.support(id), profile: self.profile(id) })
            .collect();
        let mut demands = FxHashMap::default();
        for conjunct in &pending {
            conjunct.count(&mut demands, 1);
        }
        while !pending.is_empty() {
            let before = pending.len();
            for only_tests in [true, false] {
                pending.retain(|conjunct| {
                    self.effort -= 1 + conjunct.support.len() as i64;
                    let settled = conjunct.support.iter().all(|&slot| !self.is_free(slot));
                    let due = settled || self.effort < 0 || (!only_tests && self.cost(conjunct, &demands) <= 1.0);
                    if due {
                        conjunct.count(&mut demands, -1);
                        self.constrain(conjunct.id);
                    }
                    !due
                });
            }
            if pending.len() < before {
                continue;
            }
            // Nothing was free of cost, so the cheapest choice is made.
            let costs = pending.iter().map(|conjunct| self.cost(conjunct, &demands)).enumerate();
            if let Some((at, _)) = costs.min_by(|(_, a), (_, b)| a.total_cmp(b)) {
                let conjunct = pending.remove(at);
                conjunct.count(&mut demands, -1);
                self.narrow(conjunct.id, &pending.iter().map(|other| other.id).collect::<Vec<_>>());
                self.constrain(conjunct.id);
            }
        }
    }

    /// The distinct conjuncts of `operands`, in order. A conjunction about the present state alone stays whole, as a test.
    fn flatten(&mut self, operands: &[ExprId]) -> Vec<ExprId> {
        let mut flat = Vec::new();
        let mut seen = FxHashSet::default();
        let mut waiting: Vec<ExprId> = operands.iter().rev().copied().collect();
        while let Some(id) = waiting.pop() {
            let id = positive(&mut self.exprs, id);
            match &self.exprs[id] {
                _ if !seen.insert(id) => {}
                Expr::And(inner) if self.exprs.reads_step(id) => waiting.extend(inner.iter().rev()),
                _ => flat.push(id),
            }
        }
        flat
    }

    /// About how many times running this conjunct now would multiply the work after it.
    fn cost(&self, conjunct: &Pending, demands: &FxHashMap<Slot, Demand>) -> f64 {
        let Profile { may, must, width } = &*conjunct.profile;
        let mut cost = if may.iter().any(|&slot| self.is_free(slot)) { width.min(WAITING) } else { 1.0 };
        let mut waits = false;
        for slot in conjunct.support.iter().filter(|&&slot| self.is_free(slot)) {
            let demand = demands[slot];
            if may.binary_search(slot).is_ok() {
                waits |= demand.must > 0 && must.binary_search(slot).is_err();
            } else {
                waits |= demand.may > 0;
                // Trying a slot's values serves every conjunct that reads it.
                let values = self.exprs.domain(*slot).count() as f64;
                cost *= 1.0 + (values - 1.0) / f64::from(demand.readers * demand.readers.min(8));
            }
        }
        if waits { cost * WAITING } else { cost }
    }

    fn profile(&mut self, id: ExprId) -> Rc<Profile> {
        // All that binds nothing shares the profile of `TRUE`.
        let key = if self.exprs.reads_step(id) && self.effort > 0 { id } else { ExprId::TRUE };
        if let Some(profile) = self.profiles.get(&key) {
            return profile.clone();
        }
        let profile = Rc::new(deeper(|| self.new_profile(key)));
        self.effort -= 1 + profile.may.len() as i64;
        self.profiles.insert(key, profile.clone());
        profile
    }

    /// The input or next value that `id` is, or that it adds something known to.
    fn step_slot(&self, id: ExprId) -> Option<Slot> {
        match self.exprs[id] {
            Expr::Read(slot) if self.exprs.reads_step(id) => Some(slot),
            Expr::Binary(Op::Add | Op::Subtract, [a, b]) => match (&self.exprs[a], &self.exprs[b]) {
                (Expr::Read(slot), _) if self.exprs.reads_step(a) && !self.exprs.reads_step(b) => Some(*slot),
                (_, Expr::Read(slot)) if self.exprs.reads_step(b) && !self.exprs.reads_step(a) => Some(*slot),
                _ => None,
            },
            _ => None,
        }
    }

    fn new_profile(&mut self, id: ExprId) -> Profile {
        let id = positive(&mut self.exprs, id);
        let binding =
            |slot, width, sure| Profile { may: vec![slot], must: if sure { vec![slot] } else { Vec::new() }, width };
        let (subject, values) = self.exprs.as_membership(id);
        if let Some(slot) = self.step_slot(subject)
            && (values.single().is_some() || self.exprs[subject].operands().is_empty())
        {
            let width = values.intersection(&self.exprs.possible(subject)).count();
            // One that rules out few values, as `x != 3` does, should not keep others from binding the slot first.
            let is_narrow = width <= 8 || width * 2 <= self.exprs.domain(slot).count();
            return binding(slot, width as f64, is_narrow);
        }
        if let Some(slot) = self.sides(id).and_then(|(a, b, _)| self.step_slot(a).or(self.step_slot(b))) {
            return binding(slot, 1.0, true);
        }
        let expr = self.exprs[id].clone();
        let parts: Vec<ExprId> = match &expr {
            Expr::And(operands) | Expr::Or(operands) => operands.to_vec(),
            Expr::Case(parts) => {
                let (branches, otherwise) = Exprs::branches(parts);
                branches.map(|(_, value)| value).chain([otherwise]).filter(|&value| value != ExprId::FALSE).collect()
            }
            _ => Vec::new(),
        };
        let parts: Vec<Rc<Profile>> = parts.into_iter().map(|part| self.profile(part)).collect();
        let union = |slots: fn(&Profile) -> &[Slot]| {
            let mut all: Vec<Slot> = parts.iter().flat_map(|part| slots(part)).copied().collect();
            all.sort_unstable();
            all.dedup();
            all
        };
        let may = union(|part| &part.may);
        let mut must = union(|part| &part.must);
        if !matches!(expr, Expr::And(_)) {
            must.retain(|slot| parts.iter().all(|part| part.must.binary_search(slot).is_ok()));
        }
        let widths = parts.iter().filter(|part| !part.may.is_empty()).map(|part| part.width);
        let width = match expr {
            Expr::And(_) => widths.product(),
            Expr::Or(_) => widths.sum(),
            _ => widths.fold(1.0, f64::max),
        };
        Profile { may, must, width: width.clamp(1.0, WAITING) }
    }

    /// If `id` only restricts one free slot, binds that slot within the restrictions that `id` and `others` all set.
    /// They must still be tested.
    pub(super) fn narrow(&mut self, id: ExprId, others: &[ExprId]) {
        let Some((slot, _)) = self.restriction(id) else { return };
        let mut values = self.exprs.domain(slot).clone();
        let mut restrictions = Vec::new();
        for &other in others.iter().chain([&id]) {
            match self.restriction(other) {
                Some((same, Restriction::Among(allowed))) if same == slot => values = values.intersection(&allowed),
                Some((same, restriction)) if same == slot => restrictions.push(restriction),
                _ => {}
            }
        }
        if restrictions.is_empty() || values.count() <= 8 {
            self.bind_among(slot, &values);
            return;
        }
        let exprs = &mut self.exprs;
        let mut low = exprs.constant(values.bounds().low);
        let mut high = exprs.constant(values.bounds().high);
        for restriction in restrictions {
            let (beyond, bound, end) = match restriction {
                Restriction::AtLeast(bound) => (exprs.binary(Op::Less, low, bound), bound, &mut low),
                Restriction::AtMost(bound) => (exprs.binary(Op::Less, bound, high), bound, &mut high),
                Restriction::Among(_) => continue,
            };
            *end = exprs.case(&[(beyond, bound)], *end);
        }
        self.bind_between(slot, low, high);
    }

    /// The free slot that `id` restricts by something known, and how.
    fn restriction(&mut self, id: ExprId) -> Option<(Slot, Restriction)> {
        self.effort -= 4;
        let (subject, values) = self.exprs.as_membership(id);
        if let Some(slot) = self.free_slot(subject) {
            return Some((slot, Restriction::Among(values)));
        }
        let Expr::Binary(Op::Less, [a, b]) = self.exprs[subject] else { return None };
        let less = values.single()? == 1;
        // A strict bound is used as if it were not, since the test follows anyway.
        let (slot, bound, above) = match (self.free_slot(a), self.free_slot(b)) {
            (Some(slot), None) => (slot, b, !less),
            (None, Some(slot)) => (slot, a, less),
            _ => return None,
        };
        let gapless = self.exprs.domain(slot).ranges().len() == 1;
        if !gapless || !self.is_settled(bound) {
            return None;
        }
        Some((slot, if above { Restriction::AtLeast(bound) } else { Restriction::AtMost(bound) }))
    }
}

enum Restriction {
    Among(Values),
    AtLeast(ExprId),
    AtMost(ExprId),
}
