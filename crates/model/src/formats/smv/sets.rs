//! Sets of values. They exist only while a model is read: each use becomes a boolean expression.

use foreknow_ir::{Expr, ExprId, Exprs, Op, Values};
use foreknow_source::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Smv;
use super::instances::InstanceId;
use super::meaning::{Meaning, Shape, Type};
use crate::syntax::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SetId(u32);

/// The shapes within are scalars or sets.
#[derive(Clone, Debug)]
pub(super) enum Set {
    Constants(Values),
    Union(Vec<Shape>),
    Case(Vec<(ExprId, Shape)>, Shape),
}

/// How a walk over a set treats its leaves.
#[derive(Clone, Copy)]
enum Leaf<'a> {
    One(ExprId),
    Many(&'a Values),
}

impl Smv {
    pub(super) fn add_set(&mut self, set: Set) -> Shape {
        self.sets.push(set);
        Shape::Set(SetId(self.sets.len() as u32 - 1))
    }

    /// `{a, b}` or `a union b`.
    pub(super) fn union(&mut self, terms: &[Term], scope: InstanceId) -> Option<Meaning> {
        let members: Vec<Meaning> = terms.iter().map(|&term| self.meaning(term, scope)).collect();
        // The constants become one set of ranges.
        let mut ranges = Vec::with_capacity(terms.len());
        let mut others = Vec::new();
        for (&term, &member) in terms.iter().zip(&members) {
            match member.shape {
                _ if matches!(member.ty, Type::Word { .. }) => {
                    return self.mismatch(term, member, "a boolean, an integer or a symbol");
                }
                Shape::Scalar(expr) => match self.system.exprs.as_constant(expr) {
                    Some(value) => ranges.push((value, value)),
                    None => others.push(member.shape),
                },
                Shape::Set(id) => match &self.sets[id.0 as usize] {
                    Set::Constants(values) if values.ranges().len() <= 64 => ranges.extend(values.ranges()),
                    _ => others.push(member.shape),
                },
                _ => return self.mismatch(term, member, "a value or a set"),
            }
        }
        let ty = self.common_type(terms, &members)?;
        if !ranges.is_empty() {
            others.push(self.add_set(Set::Constants(Values::from_ranges(ranges))));
        }
        let shape = if let [only @ Shape::Set(_)] = others[..] { only } else { self.add_set(Set::Union(others)) };
        let fault = self.first_fault(members.iter().map(|member| member.fault));
        Some(Meaning { fault, ..Meaning::new(shape, ty) })
    }

    /// Folds a set into an expression: `leaf` for its members, `join` for a union, and a `case` for a `case`.
    fn fold(
        &mut self,
        shape: Shape,
        leaf: &mut dyn FnMut(&mut Self, Leaf<'_>) -> ExprId,
        join: &dyn Fn(&mut Exprs, &[ExprId]) -> ExprId,
        done: &mut FxHashMap<SetId, ExprId>,
    ) -> ExprId {
        let id = match shape {
            Shape::Set(id) => id,
            Shape::Scalar(expr) => return leaf(self, Leaf::One(expr)),
            _ => return ExprId::FALSE,
        };
        if let Some(&folded) = done.get(&id) {
            return folded;
        }
        let folded = deeper(|| match self.sets[id.0 as usize].clone() {
            Set::Constants(values) => leaf(self, Leaf::Many(&values)),
            Set::Union(parts) => {
                let parts: Vec<_> = parts.into_iter().map(|part| self.fold(part, leaf, join, done)).collect();
                join(&mut self.system.exprs, &parts)
            }
            Set::Case(branches, otherwise) => {
                let branches: Vec<_> =
                    branches.into_iter().map(|(guard, part)| (guard, self.fold(part, leaf, join, done))).collect();
                let otherwise = self.fold(otherwise, leaf, join, done);
                self.system.exprs.case(&branches, otherwise)
            }
        });
        if !matches!(self.sets[id.0 as usize], Set::Constants(_)) {
            done.insert(id, folded);
        }
        folded
    }

    /// Whether `subject` is in `set`. A scalar is the set of itself.
    pub(super) fn membership(&mut self, subject: ExprId, set: Shape) -> ExprId {
        let mut leaf = |smv: &mut Self, leaf: Leaf<'_>| match leaf {
            Leaf::One(member) => smv.system.exprs.equal(subject, member),
            Leaf::Many(values) => smv.system.exprs.among(subject, values),
        };
        self.fold(set, &mut leaf, &Exprs::or, &mut FxHashMap::default())
    }

    pub(super) fn subset(&mut self, part: Shape, whole: Shape) -> ExprId {
        let mut leaf = |smv: &mut Self, leaf: Leaf<'_>| match leaf {
            Leaf::One(member) => smv.membership(member, whole),
            Leaf::Many(values) => smv.covers(whole, values),
        };
        self.fold(part, &mut leaf, &Exprs::and, &mut FxHashMap::default())
    }

    /// Whether all of `values` are in `set`. If one is missing, then the least such is the start of a range of
    /// `values` or follows a member of `set`, so only those need testing.
    fn covers(&mut self, set: Shape, values: &Values) -> ExprId {
        let mut candidates: Vec<ExprId> =
            values.ranges().iter().map(|&(low, _)| self.system.exprs.constant(low)).collect();
        let mut leaf = |smv: &mut Self, leaf: Leaf<'_>| {
            let exprs = &mut smv.system.exprs;
            match leaf {
                Leaf::One(member) => candidates.push(exprs.binary(Op::Add, member, ExprId::TRUE)),
                Leaf::Many(members) => {
                    candidates.extend(members.ranges().iter().map(|&(_, high)| exprs.constant(high + 1)))
                }
            }
            ExprId::FALSE
        };
        self.fold(set, &mut leaf, &Exprs::or, &mut FxHashMap::default());
        for candidate in &mut candidates {
            let wanted = self.system.exprs.among(*candidate, values);
            let present = self.membership(*candidate, set);
            *candidate = self.system.exprs.implies(wanted, present);
        }
        self.system.exprs.and(&candidates)
    }

    /// Whether `set` has a member outside `domain`.
    pub(super) fn has_member_outside(&mut self, set: Shape, domain: &Values) -> ExprId {
        let outside = domain.complement();
        let mut done = FxHashMap::default();
        let mut leaf = |smv: &mut Self, leaf: Leaf<'_>| match leaf {
            Leaf::One(member) => among_by_branch(&mut smv.system.exprs, member, &outside, &mut done),
            Leaf::Many(values) if values.intersection(&outside).is_empty() => ExprId::FALSE,
            Leaf::Many(_) => ExprId::TRUE,
        };
        self.fold(set, &mut leaf, &Exprs::or, &mut FxHashMap::default())
    }

    /// A member of `set` that is outside `domain`, wherever there is one.
    pub(super) fn member_outside(&mut self, set: Shape, domain: &Values) -> ExprId {
        let outside = domain.complement();
        let mut leaf = |smv: &mut Self, leaf: Leaf<'_>| match leaf {
            Leaf::One(member) => member,
            Leaf::Many(values) => {
                let member = values.intersection(&outside).iter().next().unwrap_or(values.bounds().low);
                smv.system.exprs.constant(member)
            }
        };
        let join = |exprs: &mut Exprs, members: &[ExprId]| {
            let branches: Vec<_> = members.iter().map(|&member| (exprs.among(member, &outside), member)).collect();
            exprs.case(&branches, members[0])
        };
        self.fold(set, &mut leaf, &join, &mut FxHashMap::default())
    }

    /// The guards and members of a set that are not constant.
    pub(super) fn parts(&self, shape: Shape) -> Vec<ExprId> {
        let mut pending = vec![shape];
        let mut seen = FxHashSet::default();
        let mut parts = Vec::new();
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::Scalar(expr) => parts.push(expr),
                Shape::Set(id) => match &self.sets[id.0 as usize] {
                    Set::Union(members) if seen.insert(id) => pending.extend(members),
                    Set::Case(branches, otherwise) if seen.insert(id) => {
                        parts.extend(branches.iter().map(|&(guard, _)| guard));
                        pending.extend(branches.iter().map(|&(_, value)| value).chain([*otherwise]));
                    }
                    _ => {}
                },
                Shape::Array(id) => {
                    pending.extend(self.arrays[id as usize].elements.iter().map(|element| element.shape))
                }
                Shape::Broken | Shape::Instance(_) => {}
            }
        }
        parts
    }

    /// The same meaning, read in the next state.
    pub(super) fn shifted(&mut self, meaning: Meaning) -> Meaning {
        let shape = self.shifted_shape(meaning.shape, &mut FxHashMap::default());
        Meaning { fault: self.system.exprs.shift(meaning.fault), ..Meaning::new(shape, meaning.ty) }
    }

    fn shifted_shape(&mut self, shape: Shape, done: &mut FxHashMap<SetId, Shape>) -> Shape {
        deeper(|| match shape {
            Shape::Scalar(expr) => Shape::Scalar(self.system.exprs.shift(expr)),
            Shape::Array(id) => {
                let low = self.arrays[id as usize].low;
                let mut elements = self.arrays[id as usize].elements.clone();
                for element in &mut elements {
                    *element = self.shifted(*element);
                }
                self.add_array(low, elements, Type::None).shape
            }
            Shape::Set(id) if done.contains_key(&id) => done[&id],
            Shape::Set(id) => {
                let set = match self.sets[id.0 as usize].clone() {
                    Set::Constants(_) => return shape,
                    Set::Union(parts) => {
                        Set::Union(parts.into_iter().map(|part| self.shifted_shape(part, done)).collect())
                    }
                    Set::Case(mut branches, otherwise) => {
                        for (guard, part) in &mut branches {
                            *guard = self.system.exprs.shift(*guard);
                            *part = self.shifted_shape(*part, done);
                        }
                        Set::Case(branches, self.shifted_shape(otherwise, done))
                    }
                };
                let shifted = self.add_set(set);
                done.insert(id, shifted);
                shifted
            }
            Shape::Broken | Shape::Instance(_) => shape,
        })
    }
}

/// `subject in values`, asked of each branch of a `case` by itself, so that constant branches fold away.
fn among_by_branch(
    exprs: &mut Exprs,
    subject: ExprId,
    values: &Values,
    done: &mut FxHashMap<ExprId, ExprId>,
) -> ExprId {
    if values.test(exprs.bounds(subject)).high == 0 {
        return ExprId::FALSE;
    }
    let Expr::Case(parts) = exprs[subject].clone() else { return exprs.among(subject, values) };
    if let Some(&test) = done.get(&subject) {
        return test;
    }
    let (branches, otherwise) = Exprs::branches(&parts);
    let mut test = |value| deeper(|| among_by_branch(exprs, value, values, done));
    let branches: Vec<_> = branches.map(|(guard, value)| (guard, test(value))).collect();
    let otherwise = test(otherwise);
    let test = exprs.case(&branches, otherwise);
    done.insert(subject, test);
    test
}
