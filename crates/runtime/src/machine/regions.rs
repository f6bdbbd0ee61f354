//! Which states are active, and the way from one set of them to the next (after Harel's statecharts).
//!
//! The root is a *region*, and so is each child of a parallel state. A region has one active *leaf* at a time: a state
//! with no children, or a parallel one. Its slot holds that leaf's position, or one past the last while it is not active.
//!
//! The way is told to a [`Router`]. A game's takes it, and the verifier's and the compiler's write down every branch.
#![allow(missing_docs, reason = "hidden, and for the compiler and the verifier only")]

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::chart::{Chart, History, LEAF, MOST_REGIONS, ROOT, State};
use super::step::Program;

/// One part of the way from a state to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Exit(usize),
    Take(usize),
    Enter(usize),
}

pub trait Router {
    /// Calls `then` with what a slot holds, if that is one of `values`.
    fn branch(&mut self, slot: usize, values: Range<usize>, then: impl FnMut(&mut Self, usize));

    fn set(&mut self, slot: usize, value: usize);

    fn pass(&mut self, stage: Stage);
}

#[derive(Debug)]
pub struct Region {
    pub root: usize,
    pub slot: usize,
    /// Rising.
    pub leaves: Vec<usize>,
    /// A bit for it, and for each region inside it.
    nested: u64,
}

/// Where a state stands in its chart.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub region: usize,
    /// The positions of the leaves of that region that it is or holds.
    pub leaves: Range<usize>,
    pub children: Vec<usize>,
    pub depth: usize,
}

/// The regions, each after the one that it is in, and the position of each state. `None` if the slots do not fit them.
pub(super) fn survey(chart: &Chart) -> Option<(Vec<Region>, Vec<Position>)> {
    let mut regions = vec![Region { root: ROOT, slot: LEAF, leaves: Vec::new(), nested: 1 }];
    let mut positions = vec![Position::default(); chart.states.len()];
    for (number, state) in chart.states.iter().enumerate() {
        if number != ROOT {
            positions[state.parent].children.push(number);
            positions[number].depth = positions[state.parent].depth + 1;
            positions[number].region = positions[state.parent].region;
        }
        if let Some(slot) = state.region {
            if regions.len() == MOST_REGIONS {
                return None;
            }
            positions[number].region = regions.len();
            regions.push(Region { root: number, slot, leaves: Vec::new(), nested: 0 });
            for outer in chart.lineage(number) {
                regions[positions[outer].region].nested |= 1 << positions[number].region;
            }
        }
        if state.initial.is_none() || state.is_parallel {
            let region = positions[number].region;
            let leaf = regions[region].leaves.len();
            regions[region].leaves.push(number);
            for outer in chart.lineage(number) {
                let Position { region: own, leaves, .. } = &mut positions[outer];
                if *own == region {
                    *leaves = if leaves.start == leaves.end { leaf } else { leaves.start }..leaf + 1;
                }
            }
        }
    }
    let fits = |region: &Region| {
        let slot = &chart.slots[region.slot];
        slot.min == 0.0 && slot.max == (region.leaves.len() - usize::from(region.root == ROOT)) as f64
    };
    let has_room = |(state, position): (&State, &Position)| {
        let history = state.last_child.map(|slot| &chart.slots[slot]);
        history.is_none_or(|slot| slot.min == 0.0 && slot.max + 1.0 >= position.children.len() as f64)
    };
    (regions.iter().all(fits) && chart.states.iter().zip(&positions).all(has_room)).then_some((regions, positions))
}

impl Program {
    /// The slot that says whether a state is active, and the values for which it is.
    pub fn activity(&self, state: usize) -> (usize, Range<usize>) {
        let position = &self.positions[state];
        (self.regions[position.region].slot, position.leaves.clone())
    }

    #[inline]
    pub fn is_active(&self, state: usize, read: &mut impl FnMut(usize) -> f64) -> bool {
        let (slot, leaves) = self.activity(state);
        leaves.contains(&(read(slot) as usize))
    }

    /// The active states that have no states inside them, in the order of their regions.
    pub fn innermost(&self, memory: &[f64]) -> impl Iterator<Item = usize> {
        let leaves = self.regions.iter().filter_map(|region| region.leaves.get(memory[region.slot] as usize));
        leaves.copied().filter(|&leaf| !self.chart().states[leaf].is_parallel)
    }

    /// The state that a transition to `target` neither leaves nor enters, and the one in that which it does enter.
    fn turning_point(&self, source: usize, target: usize) -> (usize, usize) {
        let chart = self.chart();
        let holds_target = |&state: &usize| chart.is_within(chart.states[target].parent, state);
        let kept = chart.lineage(source).find(holds_target).unwrap_or(ROOT);
        let entered = self.child_toward(kept, target);
        // A parallel state's own transition into one of its regions leaves that region active, as it does the others.
        if chart.states[kept].is_parallel && entered != target {
            (entered, self.child_toward(entered, target))
        } else {
            (kept, entered)
        }
    }

    fn child_toward(&self, state: usize, target: usize) -> usize {
        let chart = self.chart();
        chart.lineage(target).find(|&inner| chart.states[inner].parent == state).unwrap_or(target)
    }

    /// A bit for each region that a transition acts in. Two that share one cannot fire in the same tick.
    pub(super) fn regions_of(&self, transition: usize) -> u64 {
        let transition = &self.chart().transitions[transition];
        let Some(target) = transition.target else { return 1 << self.positions[transition.source].region };
        let (_, entered) = self.turning_point(transition.source, target);
        self.regions[self.positions[entered].region].nested
    }

    /// The way of a transition: the exits, the transition itself, and the entries.
    pub fn route(&self, number: usize, router: &mut impl Router) {
        let chart = self.chart();
        let transition = &chart.transitions[number];
        let ends = transition.target.map(|target| (target, self.turning_point(transition.source, target)));
        if let Some((_, (kept, entered))) = ends {
            let region = self.positions[entered].region;
            // The source is active, which tells the router where not to look.
            let known = chart.lineage(transition.source).find(|&state| self.positions[state].region == region);
            self.leave(known.unwrap_or(self.regions[region].root), kept, router);
        }
        router.pass(Stage::Take(number));
        if let Some(slot) = transition.delay {
            router.set(slot, 0);
        }
        if let Some((target, (_, entered))) = ends {
            self.enter(entered, target, false, router);
        }
    }

    /// The way into the initial states.
    pub fn route_in(&self, router: &mut impl Router) {
        self.enter_inside(ROOT, ROOT, false, router);
    }

    /// Leaves the active leaf, which is `known` or is inside that, and the states around it up to `kept`.
    fn leave<R: Router>(&self, known: usize, kept: usize, router: &mut R) {
        let chart = self.chart();
        let region = &self.regions[self.positions[known].region];
        router.branch(region.slot, self.positions[known].leaves.clone(), |router, position| {
            let leaf = region.leaves[position];
            for &inner in self.positions[leaf].children.iter().rev() {
                self.leave(inner, leaf, router);
                let inner = &self.regions[self.positions[inner].region];
                router.set(inner.slot, inner.leaves.len());
            }
            for number in chart.lineage(leaf).take_while(|&state| state != kept) {
                router.pass(Stage::Exit(number));
                let state = &chart.states[number];
                router.set(state.timer, 0);
                for wait in &state.waits {
                    router.set(wait.slot, 0);
                }
            }
        });
    }

    /// Enters `state` and the states inside it. `is_deep` says that a deep history above it is being followed.
    pub fn enter<R: Router>(&self, state: usize, target: usize, is_deep: bool, router: &mut R) {
        let parent = self.chart().states[state].parent;
        router.pass(Stage::Enter(state));
        if let Some(slot) = self.chart().states[parent].last_child {
            router.set(slot, self.positions[parent].children.partition_point(|&child| child < state));
        }
        self.enter_inside(state, target, is_deep, router);
    }

    fn enter_inside<R: Router>(&self, number: usize, target: usize, is_deep: bool, router: &mut R) {
        let chart = self.chart();
        let state = &chart.states[number];
        let Position { children, leaves, region, .. } = &self.positions[number];
        let holds_target = target != number && chart.is_within(target, number);
        let is_deep = is_deep || state.history == History::Deep && !holds_target;
        let remembered = state.last_child.filter(|_| is_deep || state.history != History::None);
        match (state.initial.filter(|_| !state.is_parallel), remembered) {
            (None, _) => {
                for &region in children {
                    self.enter(region, target, is_deep, router);
                }
                router.set(self.regions[*region].slot, leaves.start);
            }
            _ if holds_target => self.enter(self.child_toward(number, target), target, false, router),
            (_, Some(slot)) => router.branch(slot, 0..children.len(), |router, place| {
                self.enter(children[place], target, is_deep, router);
            }),
            (Some(initial), None) => self.enter(initial, target, is_deep, router),
        }
    }
}

/// Follows a way in a memory, and runs no effect.
pub struct Silently<'a>(pub &'a mut [f64]);

impl Router for Silently<'_> {
    fn branch(&mut self, slot: usize, values: Range<usize>, mut then: impl FnMut(&mut Self, usize)) {
        let value = self.0[slot] as usize;
        if values.contains(&value) {
            then(self, value);
        }
    }

    fn set(&mut self, slot: usize, value: usize) {
        self.0[slot] = value as f64;
    }

    fn pass(&mut self, _: Stage) {}
}
