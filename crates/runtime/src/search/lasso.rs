//! `EG hold` under justice: Tarjan's components, stopped at the first fair cycle as by Geldenhuys and Valmari.
//!
//! A vertex is a state and the justice constraint that it is heading for; an edge that meets the last one completes
//! a round. `visits` is Tarjan's stack. Every vertex on it reaches the search path along its lowlink edge, so one
//! fair cycle proves them all.
//!
//! Depth first, a search can run far past a short lasso. So it starts with a few attempts of growing size, by turns
//! as deep as it likes and confined to the vertices nearest the root.

use core::ops::Range;

use super::sparse_map::SparseMap;
use crate::budget::afford;
use crate::cache::{Cache, Mark, Pause, TableId};
use crate::goal::Literal;
use crate::graph::NONE;
use crate::{Budget, SetupError, System};

/// How many vertices the first attempts and the last confined one may take.
const FIRST_QUOTA: u32 = 16;
const LAST_QUOTA: u32 = 4096;

struct Visit {
    parent: u32,
    /// The edges not yet done with. On the search path the first is the one being followed.
    edges: Range<u32>,
    low: u32,
    low_edge: u32,
    /// The last place on the search path that was entered by completing a round. A cycle to before it is fair.
    floor: u32,
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    /// Adding the successors of `nearby[place]` to it, from this edge on, or from the first if `NONE`.
    Gather {
        place: u32,
        edge: u32,
    },
    /// Looking for an edge of `top` that closes a lasso now, from this one on, before going any deeper.
    LookAhead(u32),
    Walk,
    /// Marking the component of `top` as false, or in a confined attempt as tried.
    PopComponent,
    Record,
}

pub(super) struct Lasso {
    visits: SparseMap<Visit>,
    /// The vertices that this attempt is confined to, if any, and whether each is still worth entering.
    nearby: SparseMap<bool>,
    quota: u32,
    entered: u32,
    top: u32,
    stage: Stage,
}

impl Lasso {
    pub(super) fn new(vertices: usize) -> Result<Self, SetupError> {
        let visits = SparseMap::new(vertices)?;
        let nearby = SparseMap::new(vertices)?;
        Ok(Self { visits, nearby, quota: FIRST_QUOTA, entered: 0, top: NONE, stage: Stage::Start })
    }

    pub(super) fn reset(&mut self) {
        self.attempt(FIRST_QUOTA);
    }

    fn attempt(&mut self, quota: u32) {
        self.visits.clear();
        self.nearby.clear();
        self.quota = quota;
        self.entered = 0;
        self.top = NONE;
        self.stage = Stage::Start;
    }

    fn is_confined(&self) -> bool {
        self.nearby.len() > 0
    }

    pub(super) fn is_recording(&self) -> bool {
        matches!(self.stage, Stage::Record)
    }

    pub(super) fn preferred(&self) -> Option<u32> {
        self.visits.first().filter(|_| self.top != 0).and_then(|root| root.edges.clone().next())
    }

    pub(super) fn run<S: System>(
        &mut self,
        table: TableId,
        root: u32,
        hold: Literal,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        // The root is the last vertex to be popped or recorded.
        while cache.tables.mark(table, root) == Mark::Unknown {
            afford(budget)?;
            match self.stage {
                Stage::Start => self.enter(table, hold, root, 0, cache, budget)?,
                Stage::Gather { place, edge } => self.stage = self.gather(table, hold, (place, edge), cache, budget)?,
                Stage::LookAhead(edge) if edge == self.visits[self.top].edges.end => self.stage = Stage::Walk,
                Stage::LookAhead(edge) => {
                    let (target, completes) = cache.follow(self.visits.vertex(self.top), edge);
                    if self.closes(cache.tables.mark(table, target), target, completes) {
                        self.visits[self.top].edges.start = edge;
                        self.stage = Stage::Record;
                    } else {
                        self.stage = Stage::LookAhead(edge + 1);
                    }
                }
                Stage::Walk if self.entered > self.quota && !self.is_confined() => {
                    self.attempt(self.quota);
                    self.stage = Stage::Gather { place: self.nearby.push(root, true), edge: NONE };
                }
                Stage::Walk => self.walk(table, hold, cache, budget)?,
                Stage::PopComponent => self.pop_component(table, cache),
                Stage::Record => {
                    if let Some((vertex, mut visit)) = self.visits.pop() {
                        cache.plan(table, vertex, visit.edges.next().unwrap_or(visit.low_edge));
                    }
                }
            }
            budget.spend(1);
        }
        Ok(())
    }

    /// One step of a breadth-first search for the vertices nearest the root.
    fn gather<S: System>(
        &mut self,
        table: TableId,
        hold: Literal,
        (place, edge): (u32, u32),
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<Stage, Pause> {
        if place == self.nearby.len() || self.nearby.len() == self.quota {
            return Ok(Stage::Start);
        }
        let vertex = self.nearby.vertex(place);
        let edges = cache.expand(cache.split(vertex).0, budget)?;
        let edge = if edge == NONE { edges.start } else { edge };
        if edge == edges.end {
            return Ok(Stage::Gather { place: place + 1, edge: NONE });
        }
        let (target, _) = cache.follow(vertex, edge);
        let is_new = cache.tables.mark(table, target) == Mark::Unknown && self.nearby.find(target).is_none();
        if is_new && cache.operand(table, hold, cache.split(target).0)? {
            self.nearby.push(target, true);
        }
        Ok(Stage::Gather { place, edge: edge + 1 })
    }

    fn pop_component<S: System>(&mut self, table: TableId, cache: &mut Cache<S>) {
        let Some((vertex, visit)) = self.visits.pop() else { return };
        match self.nearby.find(vertex) {
            Some(0) => return self.attempt(if self.quota < LAST_QUOTA { 4 * self.quota } else { u32::MAX }),
            Some(place) => self.nearby[place] = false,
            None => cache.tables.settle(table, vertex, false),
        }
        if self.visits.len() == self.top {
            self.top = visit.parent;
            self.stage = Stage::Walk;
        }
    }

    fn enter<S: System>(
        &mut self,
        table: TableId,
        hold: Literal,
        vertex: u32,
        floor: u32,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (state, _) = cache.split(vertex);
        if cache.operand(table, hold, state)? {
            let edges = cache.expand(state, budget)?;
            self.entered += 1;
            self.stage = Stage::LookAhead(edges.start);
            let visit = Visit { parent: self.top, edges, low: self.visits.len(), low_edge: NONE, floor };
            self.top = self.visits.push(vertex, visit);
        } else {
            cache.tables.settle(table, vertex, false);
        }
        Ok(())
    }

    fn closes(&self, mark: Mark, target: u32, completes: bool) -> bool {
        mark == Mark::Planned
            || self.visits.find(target).is_some_and(|place| completes || place < self.visits[self.top].floor)
    }

    fn walk<S: System>(
        &mut self,
        table: TableId,
        hold: Literal,
        cache: &mut Cache<S>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Visit { parent, ref edges, low, floor, .. } = self.visits[self.top];
        if edges.is_empty() {
            if low == self.top {
                self.stage = Stage::PopComponent;
            } else {
                self.top = parent;
                self.pass(low);
            }
            return Ok(());
        }
        let (target, completes) = cache.follow(self.visits.vertex(self.top), edges.start);
        let mark = cache.tables.mark(table, target);
        if self.closes(mark, target, completes) {
            self.stage = Stage::Record;
        } else if let Some(place) = self.visits.find(target) {
            self.pass(place);
        } else if mark == Mark::False
            || (self.is_confined() && !self.nearby.find(target).is_some_and(|place| self.nearby[place]))
        {
            self.pass(NONE);
        } else {
            self.enter(table, hold, target, if completes { self.visits.len() } else { floor }, cache, budget)?;
        }
        Ok(())
    }

    /// Finishes the current edge of `top`, which leads back as far as `low`.
    fn pass(&mut self, low: u32) {
        let visit = &mut self.visits[self.top];
        if low < visit.low {
            visit.low = low;
            visit.low_edge = visit.edges.start;
        }
        visit.edges.start += 1;
    }
}
