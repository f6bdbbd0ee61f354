//! `<<npc>> G hold`, by the local algorithm of Liu and Smolka.
//!
//! Each state chooses one action and is assumed safe until an outcome of it is lost; then it chooses another.
//! Losses are certain at once. When nothing is left to look at, the standing choices are a policy.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

use super::sparse_map::SparseMap;
use crate::budget::{afford, reserved};
use crate::cache::{Cache, Mark, Pause, TableId};
use crate::goal::Literal;
use crate::graph::NONE;
use crate::{Budget, Capacity, SetupError, System};

struct Visit {
    /// The first edge of its choice, or `NONE` while it waits in `undecided` or is lost.
    choice: u32,
    /// The first link to a choice that has this state as an outcome.
    waiting: u32,
}

/// An action is chosen at most once, so there are no more links than transitions.
#[derive(Clone, Copy)]
struct Link {
    owner: u32,
    choice: u32,
    next: u32,
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    Pick,
    /// Evaluating `hold` in the successors of `place`, from this edge on.
    Judge {
        place: u32,
        edge: u32,
        start: u32,
        end: u32,
    },
    /// Passing on a loss, from this link on.
    Propagate(u32),
    Record,
}

pub(super) struct Safety {
    visits: SparseMap<Visit>,
    links: Vec<Link>,
    undecided: VecDeque<u32>,
    stage: Stage,
}

impl Safety {
    pub(super) fn new(capacity: Capacity) -> Result<Self, SetupError> {
        Ok(Self {
            visits: SparseMap::new(capacity.states)?,
            links: reserved(capacity.transitions)?,
            undecided: reserved(capacity.states)?.into(),
            stage: Stage::Start,
        })
    }

    pub(super) fn reset(&mut self) {
        self.visits.clear();
        self.links.clear();
        self.undecided.clear();
        self.stage = Stage::Start;
    }

    pub(super) fn is_recording(&self) -> bool {
        matches!(self.stage, Stage::Record)
    }

    pub(super) fn preferred(&self) -> Option<u32> {
        self.visits.first().map(|root| root.choice).filter(|&edge| edge != NONE)
    }

    pub(super) fn run<S: System>(
        &mut self,
        table: TableId,
        root: u32,
        hold: Literal,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        while cache.tables.mark(table, root) == Mark::Unknown {
            afford(budget)?;
            match self.stage {
                Stage::Start => {
                    if cache.operand(table, hold, root)? {
                        self.open(root);
                    } else {
                        cache.tables.settle(table, root, false);
                    }
                    self.stage = Stage::Pick;
                }
                Stage::Pick => match self.undecided.front() {
                    Some(&place) => {
                        let Range { start, end } = cache.expand(self.visits.vertex(place), budget)?;
                        self.undecided.pop_front();
                        self.stage = Stage::Judge { place, edge: start, start, end };
                    }
                    None => self.stage = Stage::Record,
                },
                Stage::Judge { place, edge, start, end } if edge == end => {
                    self.stage = self.choose(table, place, start..end, cache);
                    budget.spend((end - start) as usize);
                }
                Stage::Judge { place, edge, start, end } => {
                    let target = cache.graph.edge(edge).target;
                    if cache.tables.mark(table, target) == Mark::Unknown && !cache.operand(table, hold, target)? {
                        cache.tables.settle(table, target, false);
                    }
                    self.stage = Stage::Judge { place, edge: edge + 1, start, end };
                }
                Stage::Propagate(NONE) => self.stage = Stage::Pick,
                Stage::Propagate(link) => {
                    let Link { owner, choice, next } = self.links[link as usize];
                    if self.visits[owner].choice == choice {
                        self.visits[owner].choice = NONE;
                        self.undecided.push_front(owner);
                    }
                    self.stage = Stage::Propagate(next);
                }
                // The root is the last to be popped, which ends the loop.
                Stage::Record => {
                    if let Some((state, visit)) = self.visits.pop().filter(|(_, visit)| visit.choice != NONE) {
                        cache.plan(table, state, visit.choice);
                    }
                }
            }
            budget.spend(1);
        }
        Ok(())
    }

    fn open(&mut self, state: u32) -> u32 {
        let place = self.visits.push(state, Visit { choice: NONE, waiting: NONE });
        self.undecided.push_back(place);
        place
    }

    /// Chooses the action that opens the fewest new states, which closes the policy soonest.
    fn choose<S: System>(&mut self, table: TableId, owner: u32, edges: Range<u32>, cache: &mut Cache<S>) -> Stage {
        let targets = |option: &Range<u32>| option.clone().map(|edge| cache.graph.edge(edge).target);
        let is_new =
            |&state: &u32| cache.tables.mark(table, state) == Mark::Unknown && self.visits.find(state).is_none();
        let options = cache.graph.options(edges, true);
        let alive =
            options.filter(|option| targets(option).all(|state| cache.tables.mark(table, state) != Mark::False));
        let Some(option) = alive.min_by_key(|option| targets(option).filter(is_new).count()) else {
            cache.tables.settle(table, self.visits.vertex(owner), false);
            return Stage::Propagate(self.visits[owner].waiting);
        };
        self.visits[owner].choice = option.start;
        for state in targets(&option).filter(|&state| cache.tables.mark(table, state) == Mark::Unknown) {
            let place = self.visits.find(state).unwrap_or_else(|| self.open(state));
            let next = core::mem::replace(&mut self.visits[place].waiting, self.links.len() as u32);
            self.links.push(Link { owner, choice: option.start, next });
        }
        Stage::Pick
    }
}
