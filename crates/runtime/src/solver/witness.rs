//! Reads the next move out of the cache: a proven one for a goal that holds, or a guess for one still open.

use alloc::vec::Vec;
use core::ops::Range;

use crate::budget::grow_to;
use crate::cache::{Cache, Mark, Task};
use crate::goal::{Literal, Operator};
use crate::graph::NONE;
use crate::search::Turns;
use crate::{Goal, SetupError, System};

/// One step of a witness.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    /// The temporal operator that calls for it.
    pub(crate) part: Goal,
    /// The first edge of the option to take.
    pub(crate) edge: u32,
    /// Whether the world may pick any outcome of the edge's action.
    pub(crate) forced: bool,
    pub(crate) then: Goal,
}

#[derive(Clone, Copy)]
pub(crate) enum Answer {
    Fails,
    /// The goal holds and asks nothing more of the NPC.
    Met,
    Takes(Move),
}

/// Walks the parts of a goal at one state, left to right, each at most once.
#[derive(Default)]
pub(crate) struct Witness {
    parts: Vec<Literal>,
    /// For each literal, the last walk that saw it.
    seen: Vec<u64>,
    walk: u64,
}

impl Witness {
    /// Allocates what a walk through so many terms needs.
    pub(crate) fn prepare(&mut self, terms: usize) -> Result<(), SetupError> {
        self.parts.try_reserve(2 * terms).map_err(|_| SetupError::OutOfMemory)?;
        grow_to(&mut self.seen, 2 * terms, 0)
    }

    fn begin(&mut self, goal: Goal) {
        self.walk += 1;
        self.parts.clear();
        self.parts.push(goal.literal);
    }

    fn next_part<S: System>(&mut self, cache: &Cache<S>) -> Option<Literal> {
        loop {
            let part = self.parts.pop()?;
            if cache.terms.acts(part) && core::mem::replace(&mut self.seen[part.index()], self.walk) != self.walk {
                return Some(part);
            }
        }
    }

    /// The answer if the cache has it, and otherwise the next task on the way to it.
    #[inline]
    pub(crate) fn answer<S: System>(&mut self, cache: &mut Cache<S>, goal: Goal, state: u32) -> Result<Answer, Task> {
        // Most queries are from an NPC on its way to a target, so that takes one look at the cache.
        if let Operator::Until { forced, .. } = cache.terms.operator(goal.literal)
            && !goal.literal.is_negated()
        {
            let entry = cache.entry(goal.literal.term(), state);
            match entry.mark {
                // The search for the cheapest plan gives the verdict too.
                Mark::Unknown | Mark::True => return Err(cache.task(goal.literal.term(), state, true)),
                Mark::False => return Ok(Answer::Fails),
                Mark::Planned if entry.choice == NONE => {}
                Mark::Planned => {
                    let edge = cache.chosen_edge(state, entry.choice);
                    return Ok(Answer::Takes(Move { part: goal, edge, forced, then: goal }));
                }
            }
        }
        self.walk_parts(cache, goal, state)
    }

    fn walk_parts<S: System>(&mut self, cache: &mut Cache<S>, goal: Goal, state: u32) -> Result<Answer, Task> {
        let vertex = cache.vertex(state, goal.lap);
        if !cache.value(goal.literal, vertex)? {
            return Ok(Answer::Fails);
        }
        self.begin(goal);
        while let Some(part) = self.next_part(cache) {
            let operator = cache.terms.operator(part);
            if let Operator::And(left, right) = operator {
                if part.is_negated() {
                    self.parts.push(cache.side_to_serve(part, (left, right), state)?);
                } else {
                    self.parts.extend([right, left]);
                }
                continue;
            }
            let entry = cache.entry(part.term(), vertex);
            if entry.mark != Mark::Planned {
                return Err(cache.task(part.term(), vertex, true));
            }
            let edge = cache.chosen_edge(state, entry.choice);
            let (then, lap, forced) = match operator {
                Operator::Until { target, .. } if edge == NONE => {
                    self.parts.push(target);
                    continue;
                }
                Operator::Until { forced, .. } => (part, 0, forced),
                Operator::Next { then, forced } => (then, 0, forced),
                Operator::Lasso { .. } => {
                    let (next, _) = cache.follow(vertex, edge);
                    (part, cache.split(next).1, false)
                }
                _ => (part, 0, true),
            };
            let part = cache.terms.goal(part, goal.lap).with(goal.parameter);
            let then = cache.terms.goal(then, lap).with(goal.parameter);
            return Ok(Answer::Takes(Move { part, edge, forced, then }));
        }
        Ok(Answer::Met)
    }

    /// The most promising edge out of an expanded state, for a goal that has no answer yet.
    pub(crate) fn guess<S: System>(
        &mut self,
        cache: &mut Cache<S>,
        turns: &Turns,
        goal: Goal,
        state: u32,
    ) -> Option<u32> {
        let mut edges = cache.graph.span(state)?;
        self.begin(goal);
        let (part, aim) = loop {
            let part = self.next_part(cache)?;
            if cache.value(part, state) == Ok(false) {
                continue;
            }
            let aim = |hold, target, forced| Aim { rest: part, hold, target, forced };
            match cache.terms.operator(part) {
                Operator::And(left, right) if part.is_negated() => self.parts.extend([!right, !left]),
                Operator::And(left, right) => self.parts.extend([right, left]),
                Operator::Until { target, .. } if cache.value(target, state) == Ok(true) => self.parts.push(target),
                Operator::Until { hold, target, forced } => break (part, aim(hold, target, forced)),
                Operator::Next { then, forced } => break (part, Aim { rest: then, ..aim(then, then, forced) }),
                Operator::Lasso { hold, .. } => break (part, aim(hold, !Literal::TRUE, false)),
                Operator::Safety { hold } => break (part, aim(hold, !Literal::TRUE, true)),
                Operator::True | Operator::Atom(_) | Operator::AtomWith(_) => {}
            }
        };
        let preferred = turns.preferred(cache.task(part.term(), cache.vertex(state, goal.lap), true));
        let mut best = None;
        while !edges.is_empty() {
            let option = cache.graph.outcomes(edges.start, edges.end, aim.forced);
            edges.start = option.end;
            let (fails, cost) = aim.rate(cache, option.clone());
            let rank = (fails, preferred != Some(option.start), cost, option.start);
            best = Some(best.map_or(rank, |best| rank.min(best)));
        }
        best.map(|(.., edge)| edge)
    }
}

/// What a guess should look for in the next state.
struct Aim {
    rest: Literal,
    hold: Literal,
    target: Literal,
    forced: bool,
}

impl Aim {
    /// Whether the option is known to fail, and its estimated cost, both by its worst outcome.
    fn rate<S: System>(&self, cache: &mut Cache<S>, option: Range<u32>) -> (bool, u64) {
        option.fold((false, 0), |(failed, worst), edge| {
            let edge = cache.graph.edge(edge);
            let mut fails = |literal| cache.value(literal, edge.target) == Ok(false);
            let fails = fails(self.rest) || (fails(self.hold) && fails(self.target));
            let cost = u64::from(edge.cost) + u64::from(cache.estimate(self.target, edge.target));
            (failed || fails, worst.max(cost))
        })
    }
}
