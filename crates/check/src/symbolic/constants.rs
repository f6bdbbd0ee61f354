//! Finds the variables that never leave their first value, as the walls of a puzzle's board do.
//!
//! All that start at a constant are supposed to keep it. Those whose assignment then allows anything else are dropped,
//! until what is left is an inductive invariant.

use foreknow_ir::{Expr, ExprId, Exprs, System, VarId};

use super::substitution::Substitution;

/// Each round reads the whole model, so a longer chain of consequences is not followed.
const MOST_ROUNDS: usize = 24;

/// Each such variable, and its value.
pub(super) fn find(system: &System, exprs: &mut Exprs) -> Vec<(VarId, ExprId)> {
    let mut assignments = vec![None; exprs.variables().len()];
    system
        .assigned_next
        .iter()
        .for_each(|(&at, assigned)| assignments[assigned.target.index()] = Some(system.transitions[at]));
    let mut supposed = Vec::new();
    for initial in system.initial.iter().filter(|initial| initial.fault == ExprId::FALSE) {
        let (subject, values) = exprs.as_membership(initial.holds);
        if let (&Expr::Read(slot), Some(value)) = (&exprs[subject], values.single()) {
            let (id, value) = (slot.variable(), exprs.constant(value));
            supposed.extend(assignments[id.index()].take().map(|holds| (id, value, holds)));
        }
    }
    for _ in 0..MOST_ROUNDS {
        let (mut known, before) = (Substitution::default(), supposed.len());
        supposed.iter().for_each(|&(id, value, _)| known.set(exprs, id.now(), value));
        supposed.retain(|&(id, value, holds)| {
            let next = exprs.read(id.next());
            known.apply(exprs, holds) == exprs.equal(next, value)
        });
        if supposed.len() == before {
            return supposed.into_iter().map(|(id, value, _)| (id, value)).collect();
        }
    }
    Vec::new()
}
