//! Splits a transition relation into events that each leave most variables alone: one for each process, for each
//! value of a variable that picks the action, or for each side of a disjunction.

use std::collections::BTreeMap;

use foreknow_ir::{Expr, ExprId, Exprs, Op, Values, VarId};
use rustc_hash::FxHashSet;

use super::substitution::Substitution;

/// The most values of a variable that picks the action, and the most kinds of side in a disjunction.
const MOST_EVENTS: u128 = 512;
const MOST_SIDES: usize = 4096;

/// The transitions are those of all the events together.
pub(super) struct Event {
    /// An input that has one value here.
    pub(super) fixed: Option<(VarId, i64)>,
    pub(super) conjuncts: Vec<ExprId>,
    /// Replaces the fixed input, and the next value of each variable that keeps its own.
    pub(super) known: Substitution,
}

/// Adds the conjuncts of `holds`, in order. A conjunction about the present state alone stays whole.
fn push_conjuncts(exprs: &Exprs, holds: ExprId, conjuncts: &mut Vec<ExprId>) {
    let mut pending = vec![holds];
    let mut opened = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if let Expr::And(operands) = &exprs[id]
            && exprs.reads_step(id)
        {
            if opened.insert(id) {
                pending.extend(operands.iter().rev());
            }
        } else if id != ExprId::TRUE {
            conjuncts.push(id);
        }
    }
}

/// The operands of each constraint that is a conjunction, and the other constraints.
pub(super) fn conjuncts(exprs: &Exprs, constraints: &[ExprId]) -> Vec<ExprId> {
    let parts = constraints.iter().flat_map(|holds| {
        if let Expr::And(operands) = &exprs[*holds] { operands } else { std::slice::from_ref(holds) }
    });
    parts.copied().collect()
}

/// The variable, if `holds` says that it keeps its value.
fn kept_by(exprs: &Exprs, holds: ExprId) -> Option<VarId> {
    let Expr::Binary(Op::Equal, [a, b]) = exprs[holds] else { return None };
    let (&Expr::Read(a), &Expr::Read(b)) = (&exprs[a], &exprs[b]) else { return None };
    (a.variable() == b.variable()).then_some(a.variable())
}

impl Event {
    /// The transitions on which a variable has the `given` value, or all of them.
    fn new(exprs: &mut Exprs, transitions: &[ExprId], given: Option<(VarId, i64)>) -> Self {
        let mut known = Substitution::default();
        let mut conjuncts = Vec::new();
        if let Some((id, value)) = given {
            let value = exprs.constant(value);
            known.set(exprs, id.now(), value);
        }
        for &holds in transitions {
            let holds = known.apply(exprs, holds);
            push_conjuncts(exprs, holds, &mut conjuncts);
        }
        for id in conjuncts.iter().filter_map(|&holds| kept_by(exprs, holds)).collect::<Vec<_>>() {
            let now = exprs.read(id.now());
            known.set(exprs, id.next(), now);
        }
        for holds in &mut conjuncts {
            *holds = known.apply(exprs, *holds);
        }
        let fixed = given.filter(|&(id, _)| exprs.variable(id).input);
        // A state variable cannot be chosen, so its value becomes a guard.
        if let Some((id, value)) = given
            && fixed.is_none()
        {
            let now = exprs.read(id.now());
            conjuncts.push(exprs.among(now, &Values::range(value, value)));
        }
        conjuncts.retain(|&holds| holds != ExprId::TRUE);
        Self { fixed, conjuncts, known }
    }

    pub(super) fn keeps(&self, id: VarId) -> bool {
        self.known.replaces(id.next())
    }

    /// Requires `invariant` of the next state, unless the event cannot change its value.
    fn preserve(&mut self, exprs: &mut Exprs, invariant: ExprId) {
        let later = exprs.shift(invariant);
        let later = self.known.apply(exprs, later);
        if later != invariant {
            push_conjuncts(exprs, later, &mut self.conjuncts);
        }
    }
}

/// A disjunction as one side for each set of variables that its sides keep, if some keep any and the sets are few.
fn sides_by_frame(exprs: &mut Exprs, holds: ExprId) -> Option<Vec<ExprId>> {
    if !matches!(exprs[holds], Expr::Or(_)) {
        return None;
    }
    let mut pending = vec![holds];
    let mut seen = FxHashSet::default();
    // The rest of each side, by its frame: the conjuncts that say that a variable keeps its value.
    let mut groups: BTreeMap<Vec<ExprId>, Vec<ExprId>> = BTreeMap::new();
    while let Some(side) = pending.pop() {
        if let Expr::Or(sides) = &exprs[side] {
            pending.extend(sides.iter().rev().filter(|&&side| seen.insert(side)));
            continue;
        }
        let mut parts = Vec::new();
        push_conjuncts(exprs, side, &mut parts);
        let (mut frames, rest): (Vec<ExprId>, Vec<ExprId>) =
            parts.into_iter().partition(|&part| kept_by(exprs, part).is_some());
        frames.sort_unstable();
        groups.entry(frames).or_default().push(exprs.and(&rest));
    }
    if groups.len() > MOST_SIDES || groups.keys().all(Vec::is_empty) {
        return None;
    }
    let side = |(mut frames, rests): (Vec<ExprId>, Vec<ExprId>)| {
        frames.push(exprs.or(&rests));
        exprs.and(&frames)
    };
    Some(groups.into_iter().map(side).collect())
}

/// The variable of few values that the most transition constraints read, among those that none gives a value.
fn chooser(exprs: &Exprs, variables: &[VarId], transitions: &[ExprId]) -> Option<VarId> {
    let mut readers = vec![0; exprs.variables().len()];
    let mut bound = vec![false; exprs.variables().len()];
    for slot in transitions.iter().flat_map(|&holds| exprs.support(holds)) {
        bound[slot.variable().index()] |= slot.is_next();
        readers[slot.variable().index()] += usize::from(!slot.is_next());
    }
    let free = variables.iter().copied().filter(|id| !bound[id.index()] && 2 * readers[id.index()] > transitions.len());
    free.filter(|&id| (2..=MOST_EVENTS).contains(&exprs.variable(id).domain.count()))
        .max_by_key(|id| (readers[id.index()], exprs.variable(*id).domain.count()))
}

/// The events of the system over `variables` that has these constraints.
pub(super) fn split(
    exprs: &mut Exprs,
    variables: &[VarId],
    transitions: &[ExprId],
    invariants: &[ExprId],
) -> Vec<Event> {
    let mut conjuncts = Vec::new();
    for &holds in transitions {
        push_conjuncts(exprs, holds, &mut conjuncts);
    }
    let state: Vec<VarId> = variables.iter().copied().filter(|&id| !exprs.variable(id).input).collect();
    let whole = Event::new(exprs, &conjuncts, None);
    let written = |event: &Event| state.iter().filter(|&&id| !event.keeps(id)).count();
    // A split pays if the events write, on average, at most half of what the whole relation does.
    let is_local =
        |events: &Vec<Event>| 2 * events.iter().map(written).sum::<usize>() <= events.len() * written(&whole);
    let by_value = |exprs: &mut Exprs, id: VarId| -> Vec<Event> {
        let values: Vec<i64> = exprs.variable(id).domain.iter().collect();
        values.into_iter().map(|value| Event::new(exprs, &conjuncts, Some((id, value)))).collect()
    };
    let by_side = |exprs: &mut Exprs| {
        let (at, sides) = (0..conjuncts.len())
            .filter_map(|at| Some((at, sides_by_frame(exprs, conjuncts[at])?)))
            .max_by_key(|(_, sides)| sides.len())?;
        let with = |side| Event::new(exprs, &[&conjuncts[..at], &[side], &conjuncts[at + 1..]].concat(), None);
        Some(sides.into_iter().map(with).collect())
    };
    let selector = variables.iter().find(|&&id| &*exprs.variable(id).name == "_process_selector_");
    let events = match selector {
        Some(&selector) => Some(by_value(exprs, selector)),
        None => by_side(exprs)
            .filter(is_local)
            .or_else(|| chooser(exprs, variables, &conjuncts).map(|id| by_value(exprs, id)).filter(is_local)),
    };
    let mut events = events.unwrap_or_else(|| vec![whole]);
    events.retain(|event| !event.conjuncts.contains(&ExprId::FALSE));
    for event in &mut events {
        for &invariant in invariants {
            event.preserve(exprs, invariant);
        }
    }
    events
}
