//! `COMPUTE`: the fewest and the most steps from one set of fair states to another (Campos and others).

use super::{Labeller, fixpoints};
use crate::Verdict;
use crate::bits::Bits;

impl Labeller<'_> {
    pub(crate) fn fewest_steps(&self, from: &Bits, to: &Bits) -> Verdict {
        let mut fewest = None;
        fixpoints::until(self.graph, &self.fair, to, u32::MAX, &mut |state, steps| {
            // States are reached in the order of their distance.
            if fewest.is_none() && from.contains(state) {
                fewest = Some(steps);
            }
        });
        fewest.map_or(Verdict::Infinite, |steps| Verdict::Steps(steps.into()))
    }

    /// As in NuSMV, a cycle that avoids `to` makes it infinite even if the cycle is unfair.
    pub(crate) fn most_steps(&self, from: &Bits, to: &Bits) -> Verdict {
        if from.is_empty() || to.is_empty() {
            return Verdict::Undefined;
        }
        let never = Bits::empty(self.graph.len());
        // States are dropped in the order of how long they can stay, so the last one has the most.
        let mut most = 0;
        let endless = fixpoints::release(self.graph, &never, &self.fair.without(to), u32::MAX, &mut |state, stay| {
            if from.contains(state) {
                most = u64::from(stay) + 1;
            }
        });
        if endless.and(from).is_empty() { Verdict::Steps(most) } else { Verdict::Infinite }
    }
}
