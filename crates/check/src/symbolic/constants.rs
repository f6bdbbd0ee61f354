//! Finds the variables that never leave their first value, as the walls of a puzzle's board do.
//!
//! As in Flanagan and Leino's Houdini, all that start at a constant are supposed to keep it. Those whose assignment then
//! allows anything else are dropped, until what is left is an inductive invariant.

use foreknow_ir::{Expr, ExprId, Exprs, System, VarId};

use super::substitution::Substitution;

/// Each round reads the whole model, so a longer chain of consequences is not followed.
const MOST_ROUNDS: usize = 24;

/// Each such variable, and its value.
pub(super) fn find(system: &System, exprs: &mut Exprs) -> Vec<(VarId, ExprId)> {
    let mut assignments = vec![None; exprs.variables().len()];
    for (&at, assigned) in &system.assigned_next {
        assignments[assigned.target.index()] = Some(system.transitions[at]);
    }
    // Each variable that is supposed to be constant, its value, and the assignment that must keep it so.
    let mut supposed = Vec::new();
    for initial in system.initial.iter().filter(|initial| initial.fault == ExprId::FALSE) {
        let (subject, values) = exprs.as_membership(initial.holds);
        if let (&Expr::Read(slot), Some(value)) = (&exprs[subject], values.single()) {
            let id = slot.variable();
            let value = exprs.constant(value);
            if let Some(holds) = assignments[id.index()].take() {
                supposed.push((id, value, holds));
            }
        }
    }
    for _ in 0..MOST_ROUNDS {
        let before = supposed.len();
        let mut known = Substitution::default();
        for &(id, value, _) in &supposed {
            known.set(exprs, id.now(), value);
        }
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
