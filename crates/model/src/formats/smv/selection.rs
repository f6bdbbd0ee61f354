//! Expressions that pick one of several values: `case`, `?:` and array indexing.

use foreknow_ir::{ExprId, Values};
use foreknow_source::{Span, deeper};

use super::Smv;
use super::instances::InstanceId;
use super::meaning::{Meaning, Scalar, Shape, Type};
use super::sets::Set;
use crate::Diagnostic;
use crate::syntax::Term;

impl Smv {
    /// The type of all of `members`, which must fit together.
    pub(super) fn common_type(&mut self, terms: &[Term], members: &[Meaning]) -> Option<Type> {
        let mut ty = members.iter().find(|member| !member.is_broken())?.ty;
        let mut fits = true;
        for (&term, &member) in terms.iter().zip(members) {
            match ty.join(member.ty) {
                Some(joined) => ty = joined,
                None if member.is_broken() => fits = false,
                None => {
                    let message = format!("{} is {}, but the value before it is {ty}", self.quote(term), member.ty);
                    self.error("type-mismatch", self.tree.span(term), message, None);
                    fits = false;
                }
            }
        }
        self.note_bits(ty, terms.iter().zip(members).map(|(&term, member)| (term, member.ty)));
        fits.then_some(ty)
    }

    /// A `case` of `terms`, which are guards and values in turn, or a `?:` if a last value follows them.
    pub(super) fn case(&mut self, terms: &[Term], span: Span, scope: InstanceId) -> Option<Meaning> {
        let guards: Vec<Option<Scalar>> = terms.chunks_exact(2).map(|pair| self.boolean(pair[0], scope)).collect();
        let value_terms: Vec<Term> = terms.chunks(2).map(|pair| pair[pair.len() - 1]).collect();
        let mut values: Vec<Meaning> = value_terms.iter().map(|&term| self.meaning(term, scope)).collect();
        for (&term, value) in value_terms.iter().zip(&mut values) {
            if let Shape::Instance(_) = value.shape {
                *value = self.mismatch(term, *value, "a value").unwrap_or(Meaning::BROKEN);
            }
        }
        let ty = self.common_type(&value_terms, &values)?;
        let guards: Vec<Scalar> = guards.into_iter().collect::<Option<_>>()?;
        let conditions: Vec<ExprId> = guards.iter().map(|guard| guard.expr).collect();
        let unmatched = if values.len() > guards.len() { ExprId::FALSE } else { self.unmatched(&conditions, span) };
        let Some(selected) = self.select(&conditions, &values, ty) else {
            self.error("type-mismatch", span, "these values are not all arrays of the same bounds".into(), None);
            return None;
        };
        // Guards are read in order, so the fault of one comes before any branch from it on.
        let mut faults = Vec::new();
        if unmatched != ExprId::FALSE || guards.iter().any(|guard| guard.fault != ExprId::FALSE) {
            for guard in &guards {
                faults.extend([(self.is_faulty(guard.fault), guard.fault), (guard.expr, ExprId::FALSE)]);
            }
        }
        let of_guards = self.system.exprs.case(&faults, unmatched);
        Some(Meaning { fault: self.first_fault([of_guards, selected.fault]), ..selected })
    }

    /// The fault of a `case` in which no guard holds.
    fn unmatched(&mut self, guards: &[ExprId], span: Span) -> ExprId {
        if guards.contains(&ExprId::TRUE) || self.cover_one_subject(guards) {
            return ExprId::FALSE;
        }
        let some = self.system.exprs.or(guards);
        let none = self.system.exprs.not(some);
        self.fault_if(none, Span { start: span.end - "esac".len() as u32, end: span.end }, None, |_| {
            Diagnostic::error("case-not-exhaustive", "this `case` can end with no condition true")
                .with_hint("add a last branch, `TRUE : ...;`".to_owned())
        })
    }

    /// Whether the guards that test the first one's subject leave out none of its values.
    fn cover_one_subject(&self, guards: &[ExprId]) -> bool {
        let exprs = &self.system.exprs;
        let (subject, _) = exprs.as_membership(guards[0]);
        let mut ranges = Vec::with_capacity(guards.len());
        for (_, values) in guards.iter().map(|&guard| exprs.as_membership(guard)).filter(|&(other, _)| other == subject)
        {
            ranges.extend(values.ranges());
        }
        Values::from_ranges(ranges).complement().intersection(&exprs.possible(subject)).is_empty()
    }

    /// The first of `values` whose guard holds, or else the last. `None` if their shapes differ.
    fn select(&mut self, guards: &[ExprId], values: &[Meaning], ty: Type) -> Option<Meaning> {
        let (last, earlier) = values.split_last()?;
        let branches = || guards.iter().copied().zip(earlier);
        let scalar = |value: &Meaning| if let Shape::Scalar(expr) = value.shape { Some(expr) } else { None };
        let shape = if let Shape::Array(id) = last.shape {
            let bounds = |id: u32| (self.arrays[id as usize].low, self.arrays[id as usize].elements.len());
            let (low, length) = bounds(id);
            let array = |value: &Meaning| match value.shape {
                Shape::Array(other) if bounds(other) == (low, length) => Some(other as usize),
                _ => None,
            };
            let arrays: Vec<usize> = values.iter().map(array).collect::<Option<_>>()?;
            let element = |at: usize| {
                let column: Vec<Meaning> = arrays.iter().map(|&array| self.arrays[array].elements[at]).collect();
                deeper(|| self.select(guards, &column, ty))
            };
            let elements = (0..length).map(element).collect::<Option<_>>()?;
            self.add_array(low, elements, ty).shape
        } else if values.iter().all(|value| scalar(value).is_some()) {
            let branches: Vec<_> = branches().filter_map(|(guard, value)| Some((guard, scalar(value)?))).collect();
            Shape::Scalar(self.system.exprs.case(&branches, scalar(last)?))
        } else if values.iter().all(|value| matches!(value.shape, Shape::Scalar(_) | Shape::Set(_))) {
            self.add_set(Set::Case(branches().map(|(guard, value)| (guard, value.shape)).collect(), last.shape))
        } else {
            return None;
        };
        let faults: Vec<_> = branches().map(|(guard, value)| (guard, value.fault)).collect();
        Some(Meaning { fault: self.system.exprs.case(&faults, last.fault), ..Meaning::new(shape, ty) })
    }

    pub(super) fn array_literal(&mut self, terms: &[Term], scope: InstanceId) -> Option<Meaning> {
        let elements: Vec<Meaning> = terms.iter().map(|&term| self.meaning(term, scope)).collect();
        if let Some(at) = elements.iter().position(|element| matches!(element.shape, Shape::Instance(_))) {
            return self.mismatch(terms[at], elements[at], "a value");
        }
        let ty = self.common_type(terms, &elements)?;
        Some(self.add_array(0, elements, ty))
    }

    pub(super) fn index(&mut self, owner: Term, term: Term, span: Span, scope: InstanceId) -> Option<Meaning> {
        let array = self.meaning(owner, scope);
        if let Shape::Instance(instance) = array.shape
            && self.instances[instance.index()].implied
        {
            let index = self.constant(term, scope)?;
            let name = self.tree.names.intern(&format!("[{index}]"));
            return Some(self.member(instance, owner, name, span));
        }
        let index = self.scalar(term, scope);
        let Shape::Array(id) = array.shape else { return self.mismatch(owner, array, "an array") };
        let index = index?;
        if !index.ty.is_integer() && !matches!(index.ty, Type::Word { .. }) {
            return self.not_of_type(term, index.into(), Type::Integer, "an integer");
        }
        let low = self.arrays[id as usize].low;
        let high = low + self.arrays[id as usize].elements.len() as i64 - 1;
        let message = |smv: &Self, verb: &str| {
            format!("{} {verb} outside the bounds of {}, which are {low}..{high}", smv.quote(term), smv.quote(owner))
        };
        // Only the elements that the index can reach are chosen among, so a constant one costs nothing.
        let Some(reach) = Values::range(low, high).within(self.system.exprs.bounds(index.expr)) else {
            return Some(self.error("index-out-of-bounds", self.tree.span(term), message(self, "is"), None));
        };
        let elements = &self.arrays[id as usize].elements[(reach.low - low) as usize..=(reach.high - low) as usize];
        let elements = elements.to_vec();
        let exprs = &mut self.system.exprs;
        let fixed = exprs.as_constant(index.expr).is_some();
        let guards: Vec<ExprId> =
            (reach.low..reach.high).map(|at| exprs.among(index.expr, &Values::range(at, at))).collect();
        let outside = exprs.among(index.expr, &Values::range(low, high).complement());
        let out_of_bounds =
            self.fault_if(outside, self.tree.span(term), Some((index.expr, "index", index.ty.sort())), |smv| {
                Diagnostic::error("index-out-of-bounds", message(smv, "can be"))
            });
        let Some(element) = (if fixed { Some(elements[0]) } else { self.select(&guards, &elements, array.ty) }) else {
            let message = format!("the elements of {} are not all arrays of the same bounds", self.quote(owner));
            return Some(self.error("type-mismatch", span, message, None));
        };
        let fault = self.first_fault([array.fault, index.fault, out_of_bounds, element.fault]);
        Some(Meaning { fault, ty: array.ty, assignable: array.assignable && fixed, ..element })
    }
}
