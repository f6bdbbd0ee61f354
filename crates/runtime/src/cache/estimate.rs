//! The heuristic of a target, from the system's estimates for its atoms.

use super::Cache;
use crate::goal::{LARGEST_INLINE, Literal, Operator};
use crate::{Guidance, System};

impl<S: System> Cache<S> {
    /// A guess at the cost from `state` to `target`. If plans are the cheapest in all, it covers what follows too.
    #[inline]
    pub(crate) fn estimate(&mut self, target: Literal, state: u32) -> u32 {
        let is_plain = !target.is_negated() && self.guidance != Guidance::UnmetSubformulas;
        match self.terms.operator(target) {
            Operator::Atom(atom) if is_plain => self.system.estimate(&self.graph.states()[state as usize], atom),
            _ => self.estimate_parts(target, state, self.guidance == Guidance::CheapestInAll, &mut { LARGEST_INLINE }),
        }
    }

    /// Looks at no more than `fuel` terms. Those left out count as 0, which keeps a lower bound one.
    /// If `is_planned`, the plan goes on to serve `target`, so it must also reach whatever that is heading for.
    fn estimate_parts(&mut self, target: Literal, state: u32, is_planned: bool, fuel: &mut u32) -> u32 {
        if *fuel == 0 {
            return 0;
        }
        *fuel -= 1;
        let counting = self.guidance == Guidance::UnmetSubformulas;
        match (self.terms.operator(target), target.is_negated()) {
            (Operator::Atom(_) | Operator::AtomWith(_), _) if counting => {
                u32::from(self.value(target, state) == Ok(false))
            }
            (Operator::Atom(atom), false) => self.system.estimate(&self.graph.states()[state as usize], atom),
            (Operator::AtomWith(atom), false) => {
                self.system.estimate_with(&self.graph.states()[state as usize], atom, self.parameter)
            }
            (Operator::And(p, q), false) => {
                let left = self.estimate_parts(p, state, is_planned, fuel);
                // A plan serves only the first part that calls for an action.
                let right = self.estimate_parts(q, state, is_planned && !self.terms.acts(p), fuel);
                if counting { left + right } else { left.max(right) }
            }
            (Operator::And(p, q), true) => {
                let left = self.estimate_parts(!p, state, is_planned, fuel);
                left.min(self.estimate_parts(!q, state, is_planned, fuel))
            }
            (Operator::Until { target, .. }, false) if counting || is_planned => {
                self.estimate_parts(target, state, is_planned, fuel)
            }
            (Operator::Next { then, .. }, false) if is_planned => self.estimate_parts(then, state, is_planned, fuel),
            _ => 0,
        }
    }
}
