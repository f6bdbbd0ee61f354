//! Finds a path that shows why a claim holds. A counterexample is a witness of the negation.
//!
//! The search is breadth first over pairs of a state and the part of the claim still to show, so a nested claim
//! such as `EF (key & EF exit)` gets the path that is shortest in all. A finite path is preferred to a lasso.

use std::rc::Rc;

use foreknow_runtime::Window;
use foreknow_source::deeper;
use rustc_hash::FxHashMap;

use super::{Claim, Core, Labeller, fairness};
use crate::Limit;
use crate::bits::Bits;
use crate::graph::{Compassion, Graph};

/// The memory that one step of a trace is taken to need once it is written out.
const STEP_BYTES: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Path {
    pub(crate) states: Vec<u32>,
    pub(crate) loop_from: Option<usize>,
    /// The edge of each step, if it matters which of those between two states is taken.
    pub(crate) edges: Vec<u32>,
    /// Steps that must be made by a transition that meets a justice constraint, and that constraint.
    pub(crate) duties: Vec<(usize, usize)>,
    /// Whether the claim also needs paths that branch off this one.
    pub(crate) partial: bool,
}

impl Path {
    /// The two ends of each step, with the one that closes a loop.
    pub(crate) fn moves(&self) -> impl Iterator<Item = (u32, u32)> {
        let targets = self.states.iter().skip(1).chain(self.loop_from.map(|start| &self.states[start]));
        self.states.iter().copied().zip(targets.copied())
    }
}

/// A state, a temporal claim that holds in it, and the pair one step before.
#[derive(Clone, Copy)]
struct Pair {
    state: u32,
    claim: Claim,
    parent: u32,
    partial: bool,
}

const NO_PARENT: u32 = u32::MAX;

/// The pairs in the order found, which is the queue.
#[derive(Default)]
struct Frontier {
    pairs: Vec<Pair>,
    seen: FxHashMap<Claim, Bits>,
}

/// The states on a fair cycle, and for each state the number of its component.
struct FairCycles {
    states: Bits,
    component: Vec<u32>,
}

struct Search<'a, 'b> {
    labeller: &'b mut Labeller<'a>,
    /// For each claim, the states in which it holds with no step to show.
    at_rest: FxHashMap<Claim, Rc<Bits>>,
    /// For each `Release`, the cycles on which it can stay unreleased.
    cycles: FxHashMap<Claim, FairCycles>,
    path: Path,
}

impl Labeller<'_> {
    /// A path from one of `starts`, in each of which `claim` must hold.
    pub(crate) fn witness(&mut self, starts: &Bits, mut claim: Claim) -> Result<Path, Limit> {
        let mut search = Search {
            labeller: self,
            at_rest: FxHashMap::default(),
            cycles: FxHashMap::default(),
            path: Path::default(),
        };
        let mut starts: Vec<u32> = starts.iter().collect();
        while let Some(rest) = search.stretch(&starts, claim)? {
            // The next stretch begins with the state that this one ended in.
            starts = search.path.states.pop().into_iter().collect();
            claim = rest;
        }
        search.labeller.meter.allow(search.path.states.len() * STEP_BYTES)?;
        Ok(search.path)
    }
}

impl Search<'_, '_> {
    fn holds(&mut self, state: u32, claim: Claim) -> Result<bool, Limit> {
        Ok(self.labeller.set(claim)?.contains(state))
    }

    fn at_rest(&mut self, claim: Claim) -> Result<Rc<Bits>, Limit> {
        if !self.labeller.claims.is_existential(claim) {
            return self.labeller.set(claim);
        }
        if let Some(set) = self.at_rest.get(&claim) {
            return Ok(set.clone());
        }
        let now = |window: Option<Window>| window.is_none_or(|window| window.first() == 0);
        let set = deeper(|| {
            Ok(match self.labeller.claims[claim] {
                Core::And(p, q) if claim.is_negated() => self.at_rest(!p)?.or(&*self.at_rest(!q)?),
                Core::And(p, q) => self.at_rest(p)?.and(&*self.at_rest(q)?),
                Core::Until(window, _, q) if now(window) => (*self.at_rest(q)?).clone(),
                Core::Release(window, p, q) if now(window) => self.at_rest(p)?.and(&*self.at_rest(q)?),
                _ => Bits::empty(self.labeller.graph.len()),
            })
        })?;
        self.labeller.allow(2 * self.at_rest.len())?;
        Ok(self.at_rest.entry(claim).or_insert(Rc::new(set)).clone())
    }

    /// Queues what `pair` asks for, without taking a step. Returns a pair at which the search can end.
    fn enter(&mut self, pair: Pair, frontier: &mut Frontier) -> Result<Option<Pair>, Limit> {
        let Pair { state, claim, .. } = pair;
        let len = self.labeller.graph.len();
        if !frontier.seen.entry(claim).or_insert_with(|| Bits::empty(len)).insert(state) || !self.holds(state, claim)? {
            return Ok(None);
        }
        if self.at_rest(claim)?.contains(state) {
            return Ok(Some(pair));
        }
        let (first, second) = match self.labeller.claims[claim] {
            Core::And(p, q) if claim.is_negated() => (!p, Some(!q)),
            Core::And(p, q) => {
                // One path can show only one side, so a side that needs no step is left out.
                let p_rests = self.at_rest(p)?.contains(state);
                let q_rests = self.at_rest(q)?.contains(state);
                let partial = pair.partial || (!p_rests && !q_rests);
                let pair = Pair { claim: if p_rests { q } else { p }, partial, ..pair };
                return deeper(|| self.enter(pair, frontier));
            }
            Core::Until(Some(_), ..) | Core::Release(Some(_), ..) => return Ok(Some(pair)),
            core => {
                frontier.pairs.push(pair);
                match core {
                    Core::Until(_, _, q) => (q, None),
                    Core::Release(_, p, q) => (self.labeller.claims.intern(Core::And(p, q)), None),
                    _ => return Ok(None),
                }
            }
        };
        for claim in std::iter::once(first).chain(second) {
            if let Some(end) = deeper(|| self.enter(Pair { claim, ..pair }, frontier))? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    /// Extends the path as far as one search goes. After a bounded operator, returns the claim left to show.
    fn stretch(&mut self, starts: &[u32], claim: Claim) -> Result<Option<Claim>, Limit> {
        let graph = self.labeller.graph;
        let mut frontier = Frontier::default();
        let mut end = None;
        for &state in starts {
            if end.is_none() {
                end = self.enter(Pair { state, claim, parent: NO_PARENT, partial: false }, &mut frontier)?;
            }
        }
        let mut next = 0;
        // The first pair on a fair cycle, in case no finite path is found.
        let mut lasso = None;
        while end.is_none() && next < frontier.pairs.len() {
            if next % 4096 == 0 {
                self.labeller.meter.allow(frontier.pairs.len() * size_of::<Pair>())?;
            }
            let pair = frontier.pairs[next];
            // What must hold after a step, and what must hold here for a step to be taken.
            let (onward, on_the_way) = match self.labeller.claims[pair.claim] {
                Core::Next(p) => (p, None),
                Core::Until(_, p, _) => (pair.claim, Some(p)),
                Core::Release(_, p, q) => {
                    if lasso.is_none() && self.cycles(pair.claim, q)?.states.contains(pair.state) {
                        lasso = Some(pair);
                        // With nothing to release it, the path through here can only be a lasso.
                        if self.labeller.set(p)?.is_empty() && self.is_alone(&frontier, next) {
                            break;
                        }
                    }
                    (pair.claim, Some(q))
                }
                _ => (pair.claim, None),
            };
            if on_the_way.map_or(Ok(true), |claim| self.holds(pair.state, claim))? {
                let branches = match on_the_way {
                    Some(claim) => !self.at_rest(claim)?.contains(pair.state),
                    None => false,
                };
                let target = self.labeller.set(onward)?;
                for &state in graph.forward.of(pair.state).iter().filter(|&&state| target.contains(state)) {
                    if end.is_none() {
                        let step =
                            Pair { state, claim: onward, parent: next as u32, partial: pair.partial || branches };
                        end = self.enter(step, &mut frontier)?;
                    }
                }
            }
            next += 1;
        }
        let Some(last) = end.or(lasso) else { return Ok(None) };
        let start = self.path.states.len();
        let chain = std::iter::successors(Some(last), |pair| frontier.pairs.get(pair.parent as usize).copied());
        self.path.states.extend(chain.map(|pair| pair.state));
        self.path.states[start..].reverse();
        self.path.partial |= last.partial;
        drop(frontier);
        if end.is_none() {
            self.close_loop(last)?;
            return Ok(None);
        }
        if self.at_rest(last.claim)?.contains(last.state) {
            return Ok(None);
        }
        match self.labeller.claims[last.claim] {
            Core::Until(Some(window), p, q) | Core::Release(Some(window), p, q) => self.walk(last, window, p, q),
            _ => Ok(None),
        }
    }

    /// Whether every pair still queued has the claim of the one at `next`.
    fn is_alone(&self, frontier: &Frontier, next: usize) -> bool {
        frontier.pairs[next..].iter().all(|pair| pair.claim == frontier.pairs[next].claim)
    }

    fn cycles(&mut self, claim: Claim, within: Claim) -> Result<&FairCycles, Limit> {
        let graph = self.labeller.graph;
        let within = self.labeller.set(within)?;
        Ok(self.cycles.entry(claim).or_insert_with(|| {
            let (states, component) = fairness::cycles(graph, &within);
            FairCycles { states, component }
        }))
    }

    /// Goes round `start`'s component, in a way that meets each fairness constraint, and back.
    fn close_loop(&mut self, start: Pair) -> Result<(), Limit> {
        let graph = self.labeller.graph;
        let component = &self.cycles[&start.claim].component;
        let inside = |state: u32| component[state as usize] == component[start.state as usize];
        let path = &mut self.path;
        let loop_from = path.states.len() - 1;
        let mut parents = vec![NO_PARENT; graph.len()];
        for duty in 0..graph.justice {
            self.labeller.meter.allow(0)?;
            // A step already taken serves, if it is not needed for another constraint.
            let free = |&step: &usize| {
                let mut edges = graph.forward.edges(path.states[step]);
                path.duties.iter().all(|&(taken, _)| taken != step)
                    && edges.any(|edge| graph.forward.targets[edge] == path.states[step + 1] && graph.meets(edge, duty))
            };
            let served = (loop_from..path.states.len() - 1).find(free);
            if served.is_none() {
                extend_to_edge(&mut path.states, graph, &mut parents, &inside, &|edge| graph.meets(edge, duty));
            }
            path.duties.push((served.unwrap_or(path.states.len() - 2), duty));
        }
        // A fair component that grants nothing asks for nothing, and there the path stays as it is.
        for Compassion { granted, .. } in &graph.compassion {
            if !path.states[loop_from..].iter().any(|&state| granted.contains(state)) {
                let grants = |edge: usize| granted.contains(graph.forward.targets[edge]);
                extend_to_edge(&mut path.states, graph, &mut parents, &inside, &grants);
            }
        }
        if path.states.len() == loop_from + 1 || path.states.last() != Some(&start.state) {
            let returns = |edge: usize| graph.forward.targets[edge] == start.state;
            extend_to_edge(&mut path.states, graph, &mut parents, &inside, &returns);
        }
        path.states.pop();
        path.loop_from = Some(loop_from);
        Ok(())
    }

    /// Walks through a bounded operator from the end of the path. Returns the claim left to show there.
    fn walk(&mut self, start: Pair, window: Window, p: Claim, q: Claim) -> Result<Option<Claim>, Limit> {
        let graph = self.labeller.graph;
        let claim = start.claim;
        let until = matches!(self.labeller.claims[claim], Core::Until(..));
        // For `Until`, each state's distance to the goal. For `Release`, how long it can stay, or the most if for ever.
        let mut ranks = vec![u32::MAX; graph.len()];
        // The states from which the claim can be met with each number of steps to go before the window opens.
        let mut layers =
            vec![self.labeller.within_window(claim, window, &mut |state, rank| ranks[state as usize] = rank)?];
        self.labeller.meter.allow(window.first() as usize * (STEP_BYTES + graph.len() / 8))?;
        for _ in 0..window.first() {
            self.labeller.meter.allow(0)?;
            layers.push(self.labeller.step_back(claim, &layers[layers.len() - 1])?);
        }
        layers.pop();
        let first = self.labeller.set(p)?;
        let second = self.labeller.set(q)?;
        let mut state = start.state;
        for step in 0..=window.last() {
            let open = step >= window.first();
            match (until, open) {
                (true, true) if second.contains(state) => return Ok(Some(q)),
                (false, false) if first.contains(state) => return Ok(Some(p)),
                (false, true) if first.contains(state) => {
                    return Ok(Some(self.labeller.claims.intern(Core::And(p, q))));
                }
                (false, true) if step == window.last() => return Ok(Some(q)),
                (false, false) => {}
                _ => self.path.partial |= !self.at_rest(if until { p } else { q })?.contains(state),
            }
            let layer = layers.pop();
            let onward = |&next: &u32| match &layer {
                Some(layer) => layer.contains(next),
                None if until => ranks[next as usize] < ranks[state as usize],
                None => second.contains(next) && ranks[next as usize] >= window.last() - step - 1,
            };
            let Some(next) = graph.forward.of(state).iter().copied().find(onward) else { break };
            state = next;
            self.path.states.push(state);
            self.labeller.meter.allow(self.path.states.len() * STEP_BYTES)?;
        }
        Ok(None)
    }
}

/// Extends `states` by a shortest way that stays `inside` and ends with a `wanted` edge, if there is one.
///
/// `parents` is room for the search. It is all [`NO_PARENT`], before and after.
fn extend_to_edge(
    states: &mut Vec<u32>,
    graph: &Graph,
    parents: &mut [u32],
    inside: &dyn Fn(u32) -> bool,
    wanted: &dyn Fn(usize) -> bool,
) {
    let from = states[states.len() - 1];
    let mut queue = vec![from];
    let mut next = 0;
    parents[from as usize] = from;
    'search: while let Some(&state) = queue.get(next) {
        next += 1;
        for edge in graph.forward.edges(state).filter(|&edge| inside(graph.forward.targets[edge])) {
            let to = graph.forward.targets[edge];
            if wanted(edge) {
                let known = states.len();
                let way_back = std::iter::successors(Some(state), |&at| Some(parents[at as usize]));
                states.push(to);
                states.extend(way_back.take_while(|&at| at != from));
                states[known..].reverse();
                break 'search;
            }
            if parents[to as usize] == NO_PARENT {
                parents[to as usize] = state;
                queue.push(to);
            }
        }
    }
    for state in queue {
        parents[state as usize] = NO_PARENT;
    }
}
