//! The fixpoints that CTL and LTL come down to. Fair cycles are found as Emerson and Lei do, with compassion as
//! Kesten, Pnueli and Raviv add it.

use super::bdd::{Bdd, BddResult};
use super::relation::{Relation, Test};

/// What a fair path does again and again.
#[derive(Default)]
pub(super) struct Fairness<'a> {
    pub(super) justice: Vec<&'a Test>,
    /// If it meets the first set of a pair infinitely often, so it does the second.
    pub(super) compassion: Vec<(Bdd, Bdd)>,
}

impl Relation<'_> {
    /// The states that can reach `goal` through `through`.
    pub(super) fn until(&self, through: &Bdd, goal: &Bdd) -> BddResult {
        let bdds = self.bdds;
        let mut reached = goal.clone();
        let within = bdds.or(through, goal)?;
        if self.is_asynchronous() {
            bdds.saturate(&mut reached, &within, &self.moves.iter().map(|step| &step.backward).collect::<Vec<_>>())?;
            return Ok(reached);
        }
        let mut frontier = goal.clone();
        while !frontier.is_false() && reached != within {
            frontier = bdds.and_not(&self.before(&frontier, None, through)?, &reached)?;
            reached = bdds.or(&reached, &frontier)?;
        }
        Ok(reached)
    }

    /// The states that can stay `within` for ever, with no thought of fairness.
    fn endless(&self, mut within: Bdd) -> BddResult {
        loop {
            let staying = self.before(&within, None, &within)?;
            if staying == within {
                return Ok(within);
            }
            within = staying;
        }
    }

    /// The states that start a fair path that stays `within`.
    pub(super) fn fair_states(&self, within: &Bdd, fairness: &Fairness<'_>) -> BddResult {
        let hull = self.hull(within, fairness, within)?;
        if fairness.compassion.is_empty() { Ok(hull) } else { self.until(within, &hull) }
    }

    /// A part of `within` that holds all its fair cycles, and in which every state starts a fair path. Without
    /// compassion it is all the states that do. It is given as empty as soon as it is seen to miss `starts`.
    pub(super) fn hull(&self, within: &Bdd, fairness: &Fairness<'_>, starts: &Bdd) -> BddResult {
        let bdds = self.bdds;
        let Fairness { justice, compassion } = fairness;
        let mut hull = within.clone();
        // The dead ends and then each constraint take turns to remove states, until a whole round removes none.
        let turns = 1 + justice.len() + compassion.len();
        let mut unchanged = 0;
        for turn in (0..turns).cycle() {
            if !bdds.intersects(&hull, starts)? {
                return Ok(bdds.constant(false));
            } else if unchanged == turns {
                break;
            }
            let smaller = if turn == 0 {
                self.endless(hull.clone())?
            } else if let Some(&test) = justice.get(turn - 1) {
                let goal = match test {
                    Test::State(holds) => bdds.and(&hull, holds)?,
                    Test::Step(_) => self.before(&hull, Some(test), &hull)?,
                };
                self.until(&hull, &goal)?
            } else {
                let (asked, granted) = &compassion[turn - 1 - justice.len()];
                bdds.or(&bdds.and_not(&hull, asked)?, &self.until(&hull, &bdds.and(&hull, granted)?)?)?
            };
            // A turn leaves nothing for itself to take, unless its test is of steps or it is of compassion.
            let settled = turn == 0 || matches!(justice.get(turn - 1), Some(Test::State(_)));
            unchanged = if smaller == hull { unchanged + 1 } else { usize::from(settled) };
            hull = smaller;
        }
        Ok(hull)
    }
}
