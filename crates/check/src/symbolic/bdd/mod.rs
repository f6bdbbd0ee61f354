//! Reduced ordered binary decision diagrams (Bryant) over pairs of variables: each bit of a model in the present state
//! and, primed, in the next.
//!
//! Every operation counts its steps and can be stopped at any one, and nothing here depends on a clock or a thread.
//! So a race between engines or methods has the same winner on every machine.

mod apply;
mod queries;
mod saturation;
mod sifting;
mod store;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::Limit;
use apply::{FIRST_FREE_TAG, Levels};
use saturation::{Event, Saturation};
use sifting::Sifter;
use store::Watcher;
use store::{Edge, FALSE, Interrupted, Store, TRUE};

/// Garbage is first collected at this many nodes.
const FIRST_COLLECTION: usize = 1 << 15;
/// Fewer nodes than this are not worth sifting, and nor is less work.
const LEAST_SIFTED: usize = 2000;
const STEPS_BETWEEN_SIFTINGS: u64 = 250_000;
/// Looking at this many nodes while sifting counts as one step.
const SIFTED_NODES_A_STEP: u64 = 8;
/// The stack that the recursive operations need for each level.
const STACK_BYTES_A_LEVEL: usize = 512;

/// Why work ended without a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Limit(Limit),
    /// The steps given by [`Manager::within`] are used up.
    Budget,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(crate) type BddResult<T = Bdd> = Result<T, Stop>;

/// Twice the number of a bit, plus one for its value in the next state.
pub(crate) type Var = u32;

/// A boolean function. It keeps its nodes alive, and follows them when they move.
#[derive(Clone)]
pub(crate) struct Bdd {
    /// Shared with the manager, which rewrites it after a collection or a sifting.
    root: Rc<Cell<Edge>>,
    negated: bool,
}

impl Bdd {
    fn edge(&self) -> Edge {
        self.root.get() ^ Edge::from(self.negated)
    }

    pub(crate) fn is_true(&self) -> bool {
        self.edge() == TRUE
    }

    pub(crate) fn is_false(&self) -> bool {
        self.edge() == FALSE
    }

    pub(crate) fn not(&self) -> Self {
        Self { root: self.root.clone(), negated: !self.negated }
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Self) -> bool {
        self.edge() == other.edge()
    }
}

/// Variables to quantify or to rename.
pub(crate) struct VarSet {
    vars: Vec<Var>,
    /// Tells the results for this set apart from others in the cache.
    tag: u32,
    /// The next-state variables that [`Manager::and_exists`] renames to the present.
    unprimed: Vec<Var>,
    levels: RefCell<CachedLevels>,
}

/// The levels of a [`VarSet`], which are good until the next reordering.
#[derive(Default)]
struct CachedLevels {
    reorderings: u32,
    levels: Rc<Levels>,
}

/// One step of a set through a relation that is a conjunction.
pub(crate) struct Image {
    /// The variables of the set that are first renamed to the next state.
    pub(crate) primed: Option<VarSet>,
    pub(crate) stages: Vec<Stage>,
    /// The state variables that it reads or writes.
    pub(crate) touched: Vec<Var>,
}

/// One part of a relation, and what is quantified once it is conjoined.
pub(crate) struct Stage {
    pub(crate) part: Bdd,
    pub(crate) quantified: VarSet,
}

struct ManagerState<'a> {
    store: Store<'a>,
    /// The edge of every [`Bdd`]. One that only this list still holds is garbage.
    roots: Vec<Rc<Cell<Edge>>>,
    prune_roots_at: usize,
    collect_at: usize,
    /// The position of each bit, and the bit at each position.
    positions: Vec<u32>,
    bits: Vec<u32>,
    /// Starts at 1, so that a new [`VarSet`], which has 0, works out its levels.
    reorderings: u32,
    /// The step count after the last sifting.
    sifted_at: u64,
    /// Multiplies the work that must be done before the next sifting. It grows when sifting does not pay.
    sift_backoff: u64,
    next_tag: u32,
    /// For walks: the walk in which each node was last seen.
    seen: Vec<u32>,
    walks: u32,
}

/// Owns the nodes of all diagrams that are combined with each other.
pub(crate) struct Manager<'a> {
    state: RefCell<ManagerState<'a>>,
    truth: Bdd,
    watcher: Watcher<'a>,
    stack_bytes: usize,
}

/// The inverse of an order.
fn positions_of(bits: &[u32]) -> Vec<u32> {
    let mut positions = vec![0; bits.len()];
    for (&bit, position) in bits.iter().zip(0..) {
        positions[bit as usize] = position;
    }
    positions
}

impl ManagerState<'_> {
    fn level(&self, var: Var) -> u32 {
        2 * self.positions[var as usize / 2] + var % 2
    }

    fn var(&self, level: u32) -> Var {
        2 * self.bits[level as usize / 2] + level % 2
    }

    fn levels(&self, set: &VarSet) -> Rc<Levels> {
        let mut cached = set.levels.borrow_mut();
        if cached.reorderings != self.reorderings {
            let end = set.vars.iter().chain(&set.unprimed).map(|&var| self.level(var) + 1).max().unwrap_or(0);
            let mut members = vec![0; (end as usize).div_ceil(64)];
            for &var in &set.vars {
                let level = self.level(var);
                members[level as usize / 64] |= 1 << (level % 64);
            }
            let unprimes = u32::from(!set.unprimed.is_empty());
            cached.levels = Rc::new(Levels { tag: set.tag, members, end, unprimes });
            cached.reorderings = self.reorderings;
        }
        cached.levels.clone()
    }

    /// The images in terms of the present order, topmost first.
    fn events_of(&self, images: &[&Image]) -> Vec<Event> {
        let mut events = Vec::with_capacity(images.len());
        for image in images {
            events.push(Event {
                top: image.touched.iter().map(|&var| self.level(var & !1)).min().unwrap_or(0),
                primed: image.primed.as_ref().map(|vars| self.levels(vars)),
                stages: image.stages.iter().map(|stage| (stage.part.edge(), self.levels(&stage.quantified))).collect(),
            });
        }
        events.sort_by_key(|event| event.top);
        events
    }

    fn prune_roots(&mut self) {
        self.roots.retain(|root| Rc::strong_count(root) > 1);
        self.prune_roots_at = 2 * self.roots.len() + 64;
    }

    /// Collects garbage, and sifts if enough work has been done since the last sifting to pay for another.
    fn collect_and_sift(&mut self, watcher: Watcher<'_>) {
        self.collect_garbage();
        // Sifting works on a copy of the nodes, so the memory for that is asked for first.
        if self.is_sifting_due() && watcher(self.store.steps, 3 * self.store.bytes()).is_ok() {
            self.sift(watcher);
        }
        // A long run can afford more garbage, which keeps more results in the cache.
        let room = (self.store.steps as usize / 16).clamp(FIRST_COLLECTION, 1 << 18);
        self.collect_at = 2 * self.store.nodes.len() + room;
    }

    fn root_edges(&self) -> Vec<Edge> {
        self.roots.iter().map(|root| root.get()).collect()
    }

    fn move_roots(&self, edges: &[Edge]) {
        for (root, &edge) in self.roots.iter().zip(edges) {
            root.set(edge);
        }
    }

    fn collect_garbage(&mut self) {
        self.prune_roots();
        let mut edges = self.root_edges();
        self.store.collect(&mut edges);
        self.move_roots(&edges);
    }

    fn is_sifting_due(&self) -> bool {
        let live = self.store.nodes.len();
        let steps = self.store.steps - self.sifted_at;
        let cost = live as u64 * self.bits.len().min(64) as u64 * self.sift_backoff;
        live > LEAST_SIFTED && steps > STEPS_BETWEEN_SIFTINGS && 2 * steps > cost
    }

    /// Reorders the bits, with work in proportion to the steps since the last time. There must be no garbage.
    fn sift(&mut self, watcher: Watcher<'_>) {
        let live = self.store.nodes.len();
        let steps = self.store.steps;
        let bytes = self.store.bytes();
        let budget = (steps - self.sifted_at) * SIFTED_NODES_A_STEP;
        let mut edges = self.root_edges();
        let mut sifter = Sifter::new(&self.store.nodes, &edges, self.bits.len());
        sifter.sift(&mut |sifter| {
            // What has paid so far may go on for longer.
            let gain = (live * live / (sifter.size() * sifter.size())).clamp(1, 16) as u64;
            sifter.work < budget * gain && watcher(steps + sifter.work / SIFTED_NODES_A_STEP, bytes).is_ok()
        });
        self.store.steps += sifter.work / SIFTED_NODES_A_STEP;
        self.sifted_at = self.store.steps;
        let has_paid = sifter.size() * 10 < live * 7;
        self.sift_backoff = if has_paid { 1 } else { self.sift_backoff * 4 };

        self.store.replace(sifter.finish(&mut edges));
        self.move_roots(&edges);
        self.bits = sifter.order.iter().map(|&old| self.bits[old as usize]).collect();
        self.positions = positions_of(&self.bits);
        self.reorderings += 1;
    }
}

impl<'a> Manager<'a> {
    /// `bits` lists the numbers below its length, from the top of the diagrams down.
    pub(crate) fn new(bits: Vec<u32>, watcher: Watcher<'a>) -> Self {
        let positions = positions_of(&bits);
        let stack_bytes = 2 * bits.len() * STACK_BYTES_A_LEVEL;
        let state = ManagerState {
            store: Store::new(watcher),
            roots: Vec::new(),
            prune_roots_at: 64,
            collect_at: FIRST_COLLECTION,
            positions,
            bits,
            reorderings: 1,
            sifted_at: 0,
            sift_backoff: 1,
            next_tag: FIRST_FREE_TAG,
            seen: Vec::new(),
            walks: 0,
        };
        let truth = Bdd { root: Rc::new(Cell::new(TRUE)), negated: false };
        Self { state: RefCell::new(state), truth, watcher, stack_bytes }
    }

    /// Runs `work` with stack enough that no operation in it has to ask for more.
    pub(crate) fn with_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        self.recursing(4, work)
    }

    /// Runs `work` with `times` the stack that the deepest operation needs.
    fn recursing<T>(&self, times: usize, work: impl FnOnce() -> T) -> T {
        // Asking how much stack is left costs more than a small model does.
        if self.stack_bytes < 64 << 10 {
            return work();
        }
        stacker::maybe_grow(times * self.stack_bytes, 2 * times * self.stack_bytes, work)
    }

    /// Protects `edge` from the collector for as long as the result lives.
    fn root(&self, state: &mut ManagerState<'_>, edge: Edge) -> Bdd {
        if edge <= FALSE {
            return self.constant(edge == TRUE);
        }
        if state.roots.len() >= state.prune_roots_at {
            state.prune_roots();
        }
        let root = Rc::new(Cell::new(edge));
        state.roots.push(root.clone());
        Bdd { root, negated: false }
    }

    /// Runs an operation. Garbage cannot be collected inside one, as its recursion holds bare edges. So one that makes
    /// very many nodes is interrupted, and begun again after a collection with four times the room.
    fn run<T>(&self, mut operation: impl FnMut(&mut ManagerState<'a>) -> Result<T, Interrupted>) -> BddResult<T> {
        let state = &mut *self.state.borrow_mut();
        let mut room = 0;
        loop {
            if state.store.nodes.len() >= state.collect_at {
                state.collect_and_sift(self.watcher);
            }
            room = (4 * room).max(4 * state.collect_at);
            state.store.node_limit = room;
            state.store.steps += 1;
            state.store.began_at = state.store.steps;
            let result = self.recursing(1, || {
                state.store.step()?;
                operation(state)
            });
            if let Ok(result) = result {
                return Ok(result);
            }
            if let Some(stop) = state.store.stop.take() {
                return Err(stop);
            }
        }
    }

    fn make(&self, operation: impl FnMut(&mut ManagerState<'a>) -> Result<Edge, Interrupted>) -> BddResult {
        let edge = self.run(operation)?;
        Ok(self.root(&mut self.state.borrow_mut(), edge))
    }

    /// The number of variables, which is twice that of the bits.
    pub(crate) fn var_count(&self) -> usize {
        2 * self.state.borrow().bits.len()
    }

    /// The steps taken so far.
    pub(crate) fn steps(&self) -> u64 {
        self.state.borrow().store.steps
    }

    /// The result of `work`, unless it takes more than this many steps.
    pub(crate) fn within<T>(&self, steps: u64, work: impl FnOnce() -> BddResult<T>) -> BddResult<Option<T>> {
        let outer = self.state.borrow().store.deadline();
        let own = self.steps().saturating_add(steps);
        self.state.borrow_mut().store.set_deadline(own.min(outer));
        let result = work();
        self.state.borrow_mut().store.set_deadline(outer);
        match result {
            // If the outer budget ends first, the stop is for whoever set that one.
            Err(Stop::Budget) if own < outer => Ok(None),
            result => result.map(Some),
        }
    }

    /// Where a variable stands in the order at present. The top is 0.
    pub(crate) fn level(&self, var: Var) -> u32 {
        self.state.borrow().level(var)
    }

    pub(crate) fn constant(&self, value: bool) -> Bdd {
        Bdd { root: self.truth.root.clone(), negated: !value }
    }

    /// The conjunction of these variables, each with its value.
    pub(crate) fn cube(&self, literals: impl IntoIterator<Item = (Var, bool)>) -> Bdd {
        let state = &mut *self.state.borrow_mut();
        let mut levels: Vec<_> = literals.into_iter().map(|(var, value)| (state.level(var), value)).collect();
        levels.sort_unstable();
        let mut edge = TRUE;
        for (level, value) in levels.into_iter().rev() {
            edge = if value { state.store.node(level, FALSE, edge) } else { state.store.node(level, edge, FALSE) };
        }
        self.root(state, edge)
    }

    pub(crate) fn and(&self, a: &Bdd, b: &Bdd) -> BddResult {
        if a.is_true() || b.is_false() {
            Ok(b.clone())
        } else if b.is_true() || a.is_false() {
            Ok(a.clone())
        } else {
            self.make(|state| state.store.and(a.edge(), b.edge()))
        }
    }

    pub(crate) fn or(&self, a: &Bdd, b: &Bdd) -> BddResult {
        Ok(self.and(&a.not(), &b.not())?.not())
    }

    pub(crate) fn and_not(&self, a: &Bdd, b: &Bdd) -> BddResult {
        self.and(a, &b.not())
    }

    pub(crate) fn xor(&self, a: &Bdd, b: &Bdd) -> BddResult {
        match (a.edge(), b.edge()) {
            (TRUE | FALSE, _) => Ok(if a.is_true() { b.not() } else { b.clone() }),
            (_, TRUE | FALSE) => self.xor(b, a),
            _ => self.make(|state| state.store.xor(a.edge(), b.edge())),
        }
    }

    /// If-then-else.
    pub(crate) fn ite(&self, test: &Bdd, then: &Bdd, otherwise: &Bdd) -> BddResult {
        if test.is_true() || then == otherwise {
            Ok(then.clone())
        } else if test.is_false() {
            Ok(otherwise.clone())
        } else {
            self.make(|state| state.store.ite(test.edge(), then.edge(), otherwise.edge()))
        }
    }

    /// Whether both can hold at once.
    pub(crate) fn intersects(&self, a: &Bdd, b: &Bdd) -> BddResult<bool> {
        self.run(|state| state.store.intersects(a.edge(), b.edge()))
    }

    /// A function that agrees with `function` within `care`, and is no larger.
    pub(crate) fn simplify(&self, function: &Bdd, care: &Bdd) -> BddResult {
        let simpler = self.make(|state| state.store.restrict(function.edge(), care.edge()))?;
        Ok(if self.size(&simpler) < self.size(function) { simpler } else { function.clone() })
    }

    /// [`Self::and_exists`] over this set quantifies `vars`, and renames the next-state variables in `unprimed` to the
    /// present. If there are such, it must leave no other next-state variable, and none of their present-state twins.
    pub(crate) fn var_set(&self, vars: Vec<Var>, unprimed: Vec<Var>) -> VarSet {
        let state = &mut *self.state.borrow_mut();
        state.next_tag += 1;
        VarSet { vars, tag: state.next_tag, unprimed, levels: RefCell::default() }
    }

    /// The relational product: the conjunction of `a` and `b`, with `vars` quantified existentially.
    pub(crate) fn and_exists(&self, a: &Bdd, b: &Bdd, vars: &VarSet) -> BddResult {
        self.make(|state| {
            let levels = state.levels(vars);
            state.store.and_exists(a.edge(), b.edge(), &levels)
        })
    }

    /// Steps `set` through `image`, by those transitions on which `condition` holds.
    pub(crate) fn image(&self, set: &Bdd, image: &Image, condition: &Bdd) -> BddResult {
        let mut result = set.clone();
        if let Some(vars) = &image.primed {
            result = self.make(|state| {
                let levels = state.levels(vars);
                state.store.prime(set.edge(), &levels)
            })?;
        }
        result = self.and(&result, condition)?;
        for stage in &image.stages {
            result = self.and_exists(&result, &stage.part, &stage.quantified)?;
        }
        Ok(result)
    }

    /// Steps `set` through any one of `images`.
    pub(crate) fn image_of_any(&self, set: &Bdd, images: &[&Image]) -> BddResult {
        self.make(|state| {
            let events = state.events_of(images);
            Saturation::one_step(&mut state.store, &events, set.edge())
        })
    }

    /// Adds to `set` all that `images` lead to without leaving `within`. If it is stopped, `set` keeps what was found.
    pub(crate) fn saturate(&self, set: &mut Bdd, within: &Bdd, images: &[&Image]) -> BddResult<()> {
        self.run(|state| {
            let events = state.events_of(images);
            let closure = Saturation::run(&mut state.store, &events, set.edge(), within.edge());
            *set = self.root(state, closure.found);
            if closure.is_complete { Ok(()) } else { Err(Interrupted) }
        })
    }
}
