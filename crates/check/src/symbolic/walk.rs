//! Builds one path through sets of states: breadth first to a goal and back along the rings, and round a fair loop
//! (Clarke, Grumberg, McMillan and Zhao).

use std::cell::RefCell;

use super::bdd::{Bdd, BddResult, Stop};
use super::fixpoints::Fairness;
use super::relation::{Relation, Test};
use crate::Limit;

/// The most variables, over all its steps, that a path may give values to.
const MOST_VALUES: usize = 1 << 28;

/// A state and, unless it ends a finite path, the transition that leaves it.
#[derive(Clone)]
pub(super) struct Point {
    /// By variable of the diagrams.
    pub(super) values: Vec<bool>,
    /// The index of its move.
    pub(super) by: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Route {
    pub(super) points: Vec<Point>,
    pub(super) loop_from: Option<usize>,
}

pub(super) struct Walk<'r, 'm> {
    relation: &'r Relation<'m>,
    route: Route,
    /// The last state. Until one is picked, all that it could be.
    pub(super) end: Bdd,
}

/// The rings of a search: each state of one has a predecessor in the ring before.
type Rings = Vec<Bdd>;

impl<'r, 'm> Walk<'r, 'm> {
    /// `starts` must not be empty.
    pub(super) fn new(relation: &'r Relation<'m>, starts: Bdd) -> Self {
        Self { relation, route: Route::default(), end: starts }
    }

    pub(super) fn finish(mut self) -> BddResult<Route> {
        if self.route.points.is_empty() {
            self.pick_end()?;
        }
        Ok(self.route)
    }

    /// Settles on one state of those that the end could be.
    pub(super) fn pick_end(&mut self) -> BddResult<()> {
        self.follow(&[], &self.end.clone(), None)
    }

    /// Checks that the path may grow by this many steps.
    pub(super) fn allow(&self, steps: usize) -> BddResult<()> {
        let values = (self.route.points.len() + steps) * (self.relation.bdds.var_count() + 256);
        if values > MOST_VALUES { Err(Stop::Limit(Limit::Size)) } else { Ok(()) }
    }

    fn state(&self, point: &Point) -> Bdd {
        self.relation.bdds.cube(self.relation.state.iter().map(|&var| (var, point.values[var as usize])))
    }

    /// A state of `ring` and its transition to `next`, which must have one that passes `test`.
    fn predecessor(&self, ring: &Bdd, next: &Point, test: Option<&Test>) -> BddResult<Option<Point>> {
        let relation = self.relation;
        let bdds = relation.bdds;
        let mut values = next.values.clone();
        for &var in &relation.state {
            values[var as usize + 1] = values[var as usize];
        }
        for (at, step) in relation.moves.iter().enumerate() {
            // A variable that the move writes is fixed in the next state, and any other in the present one.
            let mut written = step.written.iter().copied().peekable();
            let target = relation.state.iter().map(|&var| var + u32::from(written.next_if_eq(&var).is_some()));
            let mut possible = bdds.cube(target.map(|var| (var, values[var as usize])));
            let condition = test.map(|test| match test {
                Test::State(holds) => holds,
                Test::Step(conditions) => &conditions[at],
            });
            for part in condition.into_iter().chain([ring]).chain(step.parts()) {
                possible = bdds.and(&possible, part)?;
            }
            if !possible.is_false() {
                bdds.pick(&possible, &mut values);
                return Ok(Some(Point { values, by: Some(at) }));
            }
        }
        Ok(None)
    }

    /// Goes through `rings`, of which the first is within the end, to a state of `last`. The last step passes `test`.
    pub(super) fn follow(&mut self, rings: &[Bdd], last: &Bdd, mut test: Option<&Test>) -> BddResult<()> {
        let bdds = self.relation.bdds;
        self.allow(rings.len())?;
        // Starting from the last point's values, a trace changes no more than it must.
        let mut values = self.route.points.pop().map_or_else(|| vec![false; bdds.var_count()], |point| point.values);
        bdds.pick(last, &mut values);
        let mut points = vec![Point { values, by: None }];
        self.end = self.state(&points[0]);
        for ring in rings.iter().rev() {
            // With no predecessor the path is cut short, and replaying it will report the bug.
            let Some(point) = self.predecessor(ring, &points[points.len() - 1], test.take())? else { break };
            points.push(point);
        }
        self.route.points.extend(points.into_iter().rev());
        Ok(())
    }

    /// Takes one step into `target` by a transition that passes `test`. Says whether there is one.
    pub(super) fn step(&mut self, target: &Bdd, test: Option<&Test>) -> BddResult<bool> {
        let next = self.relation.bdds.and(&self.relation.after(&self.end, test)?, target)?;
        if !next.is_false() {
            let start = [self.end.clone()];
            self.follow(&start, &next, test)?;
        }
        Ok(!next.is_false())
    }

    /// Searches from `from` through `through`, until `found` gives something of a ring or there are `most` rings.
    fn search(
        &self,
        from: Bdd,
        through: &Bdd,
        most: usize,
        found: &dyn Fn(&Bdd) -> BddResult,
    ) -> BddResult<(Rings, Option<Bdd>)> {
        let bdds = self.relation.bdds;
        let mut rings = Rings::new();
        let mut seen = from.clone();
        let mut ring = from;
        loop {
            let hit = found(&ring)?;
            let open = bdds.and(&ring, through)?;
            if !hit.is_false() || open.is_false() || rings.len() == most {
                return Ok((rings, (!hit.is_false()).then_some(hit)));
            }
            ring = bdds.and_not(&self.relation.after(&open, None)?, &seen)?;
            seen = bdds.or(&seen, &ring)?;
            rings.push(open);
        }
    }

    /// Takes the fewest steps through `through` to `goal`. Says whether there is a way.
    pub(super) fn reach(&mut self, through: &Bdd, goal: &Bdd) -> BddResult<bool> {
        let bdds = self.relation.bdds;
        let (rings, hit) = self.search(self.end.clone(), through, usize::MAX, &|ring| bdds.and(ring, goal))?;
        let Some(hit) = hit else { return Ok(false) };
        self.follow(&rings, &hit, None)?;
        Ok(true)
    }

    /// Takes the fewest steps `within` to a state that passes `test`, or across a transition that does.
    pub(super) fn pass(&mut self, within: &Bdd, test: &Test) -> BddResult<bool> {
        let relation = self.relation;
        let bdds = relation.bdds;
        if let Test::State(holds) = test {
            return self.reach(within, &bdds.and(holds, within)?);
        }
        // The hit is one step beyond the last ring, which the search does not keep.
        let last_ring = RefCell::new(self.end.clone());
        let across = |ring: &Bdd| {
            last_ring.replace(bdds.and(ring, within)?);
            bdds.and(&relation.after(&bdds.and(ring, within)?, Some(test))?, within)
        };
        let (mut rings, hit) = self.search(self.end.clone(), within, usize::MAX, &across)?;
        let Some(hit) = hit else { return Ok(false) };
        rings.push(last_ring.into_inner());
        self.follow(&rings, &hit, Some(test))?;
        Ok(true)
    }

    fn has_passed(&self, start: usize, test: &Test) -> bool {
        self.route.points[start..].iter().any(|point| match test {
            Test::State(holds) => self.relation.bdds.holds(holds, &point.values),
            Test::Step(conditions) => {
                point.by.is_some_and(|by| self.relation.bdds.holds(&conditions[by], &point.values))
            }
        })
    }

    /// Ends the path with a fair loop `within` a set, and says whether it found one. It always does if that is a
    /// hull. Otherwise there must be no compassion, and it looks only near at first, as looking far may not end.
    pub(super) fn close(&mut self, within: &Bdd, fairness: &Fairness<'_>, is_hull: bool) -> BddResult<bool> {
        let bdds = self.relation.bdds;
        self.pick_end()?;
        let granted: Vec<Test> = fairness.compassion.iter().map(|(_, granted)| Test::State(granted.clone())).collect();
        let mut stride = 1_usize;
        loop {
            // Try for a loop from here: meet each constraint, and come home.
            let start = self.route.points.len() - 1;
            let home = self.end.clone();
            for (at, test) in fairness.justice.iter().copied().chain(&granted).enumerate() {
                if !self.has_passed(start, test) && !self.pass(within, test)? && at < fairness.justice.len() {
                    return Ok(false);
                }
            }
            let moved = self.route.points.len() > start + 1;
            if !(moved && self.end == home) {
                let next = self.relation.after(&self.end, None)?;
                let most = if is_hull { usize::MAX } else { 2 * stride };
                let (mut rings, hit) = self.search(next, within, most, &|ring| bdds.and(ring, &home))?;
                rings.insert(0, self.end.clone());
                if hit.is_none() {
                    // Further on is a part of the graph that cannot come back here, and the last such part has a loop.
                    let steps = (stride - usize::from(moved)).min(rings.len() - 1);
                    if rings.len() == 1 {
                        return Ok(false);
                    }
                    self.follow(&rings[..steps], &rings[steps], None)?;
                    stride = stride.saturating_mul(2).min(1 << 30);
                    continue;
                }
                self.follow(&rings, &home, None)?;
            }
            self.route.points.pop();
            self.route.loop_from = Some(start);
            return Ok(true);
        }
    }
}
