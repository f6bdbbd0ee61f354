//! Binary decision diagrams over pairs of variables: each bit of a model, now and in the next state.
//!
//! Every operation counts its steps and can be stopped at any one, and nothing here depends on a clock or a thread.
//! So a race between engines or methods has the same winner on every machine.

mod apply;
mod reading;
mod saturation;
mod sifting;
mod store;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::Limit;
use apply::{FIRST_FREE_TAG, Levels};
use saturation::{Firing, Saturation};
use sifting::Sifter;
pub(crate) use store::Watcher;
use store::{Edge, FALSE, Halt, Store, TRUE};

/// Garbage is first collected at this many nodes.
const FIRST_COLLECTION: usize = 1 << 15;
/// Fewer nodes than this are not worth sifting, and nor is less work.
const LEAST_SIFTED: usize = 2000;
const STEPS_BETWEEN_SIFTINGS: u64 = 250_000;
/// The stack that the recursive operations need for each level.
const STACK_BYTES_A_LEVEL: usize = 512;

/// Why work ended without a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Limit(Limit),
    /// The steps given by [`Manager::within`] are used up.
    Allowance,
    /// Another engine has the answers.
    Overtaken,
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub(crate) type Made<T = Bdd> = Result<T, Stop>;

/// Twice the number of a bit, plus one for its value in the next state.
pub(crate) type Var = u32;

/// A boolean function. It keeps its nodes alive, and follows them when they move.
#[derive(Clone)]
pub(crate) struct Bdd {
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
    tag: u32,
    lowered: Vec<Var>,
    /// Their levels, and the number of reorderings when those were worked out.
    levels: RefCell<(u32, Rc<Levels>)>,
}

/// One step of a set through a relation that is a conjunction.
pub(crate) struct Image {
    /// The variables of the set that are first renamed to the next state.
    pub(crate) raised: Option<VarSet>,
    /// Each part of the relation, and what is quantified once it is conjoined.
    pub(crate) stages: Vec<(Bdd, VarSet)>,
    /// The state variables that it reads or writes.
    pub(crate) touched: Vec<Var>,
}

struct Core<'a> {
    store: Store<'a>,
    roots: Vec<Rc<Cell<Edge>>>,
    prune_roots_at: usize,
    collect_at: usize,
    /// The position of each bit, and the bit at each position.
    positions: Vec<u32>,
    bits: Vec<u32>,
    reorderings: u32,
    /// The live nodes and the step count after the last sifting, and what the next one has to be earned by.
    sifted: (usize, u64),
    patience: u64,
    next_tag: u32,
    /// For walks: the walk in which each node was last seen.
    seen: Vec<u32>,
    walks: u32,
}

pub(crate) struct Manager<'a> {
    core: RefCell<Core<'a>>,
    truth: Bdd,
    watcher: Watcher<'a>,
    stack_bytes: usize,
}

impl Core<'_> {
    fn level(&self, var: Var) -> u32 {
        2 * self.positions[var as usize / 2] + var % 2
    }

    fn var(&self, level: u32) -> Var {
        2 * self.bits[level as usize / 2] + level % 2
    }

    fn levels(&self, set: &VarSet) -> Rc<Levels> {
        let mut known = set.levels.borrow_mut();
        if known.0 != self.reorderings {
            let end = set.vars.iter().chain(&set.lowered).map(|&var| self.level(var) + 1).max().unwrap_or(0);
            let mut members = vec![0; (end as usize).div_ceil(64)];
            set.vars.iter().map(|&var| self.level(var)).for_each(|at| members[at as usize / 64] |= 1 << (at % 64));
            let lowers = u32::from(!set.lowered.is_empty());
            *known = (self.reorderings, Rc::new(Levels { tag: set.tag, members, end, lowers }));
        }
        known.1.clone()
    }

    fn firings(&self, images: &[&Image]) -> Vec<Firing> {
        let firing = |image: &&Image| Firing {
            top: image.touched.iter().map(|&var| self.level(var & !1)).min().unwrap_or(0),
            raised: image.raised.as_ref().map(|vars| self.levels(vars)),
            stages: image.stages.iter().map(|(part, vars)| (part.edge(), self.levels(vars))).collect(),
        };
        let mut events: Vec<Firing> = images.iter().map(firing).collect();
        events.sort_by_key(|event| event.top);
        events
    }

    fn prune_roots(&mut self) {
        self.roots.retain(|root| Rc::strong_count(root) > 1);
        self.prune_roots_at = 2 * self.roots.len() + 64;
    }

    /// Collects garbage, and sifts if the work since the last time has earned it.
    fn tidy(&mut self, watcher: Watcher<'_>) {
        self.prune_roots();
        let mut edges: Vec<Edge> = self.roots.iter().map(|root| root.get()).collect();
        self.store.collect(&mut edges);
        let (live, earned) = (self.store.nodes.len(), self.store.steps - self.sifted.1);
        let cost = live as u64 * self.bits.len().min(64) as u64 * self.patience;
        let is_due = live > LEAST_SIFTED && earned > STEPS_BETWEEN_SIFTINGS && 2 * earned > cost;
        if is_due && watcher(self.store.steps, 3 * self.store.bytes()).is_ok() {
            let mut sifter = Sifter::new(&self.store.nodes, &edges, self.bits.len());
            let (steps, bytes) = (self.store.steps, self.store.bytes());
            sifter.sift(&mut |sifter| {
                // What has paid so far may go on for longer.
                let gain = (live * live / (sifter.size() * sifter.size())).min(16) as u64;
                sifter.work < earned * 8 * gain.max(1) && watcher(steps + sifter.work / 8, bytes).is_ok()
            });
            self.store.steps += sifter.work / 8;
            self.patience = if sifter.size() * 10 < live * 7 { 1 } else { self.patience * 4 };
            self.store.replace(sifter.finish(&mut edges));
            self.bits = sifter.order.iter().map(|&old| self.bits[old as usize]).collect();
            self.bits.iter().zip(0..).for_each(|(&bit, position)| self.positions[bit as usize] = position);
            self.reorderings += 1;
            self.sifted = (self.store.nodes.len(), self.store.steps);
        }
        self.roots.iter().zip(edges).for_each(|(root, edge)| root.set(edge));
        // A long run can afford more garbage, which keeps more results in the cache.
        let room = (self.store.steps as usize / 16).clamp(FIRST_COLLECTION, 1 << 18);
        self.collect_at = 2 * self.store.nodes.len() + room;
    }
}

impl<'a> Manager<'a> {
    /// `bits` lists the numbers below its length, from the top of the diagrams down.
    pub(crate) fn new(bits: Vec<u32>, watcher: Watcher<'a>) -> Self {
        let mut positions = vec![0; bits.len()];
        bits.iter().zip(0..).for_each(|(&bit, position)| positions[bit as usize] = position);
        let stack_bytes = 2 * bits.len() * STACK_BYTES_A_LEVEL;
        let core = Core {
            store: Store::new(watcher),
            roots: Vec::new(),
            prune_roots_at: 64,
            collect_at: FIRST_COLLECTION,
            positions,
            bits,
            reorderings: 1,
            sifted: (0, 0),
            patience: 1,
            next_tag: FIRST_FREE_TAG,
            seen: Vec::new(),
            walks: 0,
        };
        let truth = Bdd { root: Rc::new(Cell::new(TRUE)), negated: false };
        Self { core: RefCell::new(core), truth, watcher, stack_bytes }
    }

    /// Runs `work` with stack enough that no operation in it has to ask for more.
    pub(crate) fn with_room<T>(&self, work: impl FnOnce() -> T) -> T {
        self.recursing(4, work)
    }

    fn recursing<T>(&self, times: usize, work: impl FnOnce() -> T) -> T {
        // Asking how much stack is left costs more than a small model does.
        match self.stack_bytes {
            bytes if bytes < 64 << 10 => work(),
            bytes => stacker::maybe_grow(times * bytes, 2 * times * bytes, work),
        }
    }

    fn hold(&self, core: &mut Core<'_>, edge: Edge) -> Bdd {
        if edge <= FALSE {
            return self.constant(edge == TRUE);
        }
        if core.roots.len() >= core.prune_roots_at {
            core.prune_roots();
        }
        let root = Rc::new(Cell::new(edge));
        core.roots.push(root.clone());
        Bdd { root, negated: false }
    }

    /// Runs an operation. One that makes very many nodes is begun again after tidying, with more room.
    fn run<T>(&self, mut operation: impl FnMut(&mut Core<'a>) -> Result<T, Halt>) -> Made<T> {
        let (core, mut room) = (&mut *self.core.borrow_mut(), 0);
        loop {
            if core.store.nodes.len() >= core.collect_at {
                core.tidy(self.watcher);
            }
            room = (4 * room).max(4 * core.collect_at);
            core.store.ceiling = room;
            core.store.steps += 1;
            core.store.began_at = core.store.steps;
            match self.recursing(1, || core.store.step().and_then(|()| operation(core))) {
                Ok(result) => return Ok(result),
                Err(Halt) => core.store.stop.take().map_or(Ok(()), Err)?,
            }
        }
    }

    fn make(&self, operation: impl FnMut(&mut Core<'a>) -> Result<Edge, Halt>) -> Made {
        let edge = self.run(operation)?;
        Ok(self.hold(&mut self.core.borrow_mut(), edge))
    }

    /// The number of variables, which is twice that of the bits.
    pub(crate) fn var_count(&self) -> usize {
        2 * self.core.borrow().bits.len()
    }

    /// The steps taken so far.
    pub(crate) fn steps(&self) -> u64 {
        self.core.borrow().store.steps
    }

    /// The result of `work`, unless it takes more than this many steps.
    pub(crate) fn within<T>(&self, steps: u64, work: impl FnOnce() -> Made<T>) -> Made<Option<T>> {
        let (outer, own) = (self.core.borrow().store.deadline(), self.steps().saturating_add(steps));
        self.core.borrow_mut().store.set_deadline(own.min(outer));
        let result = work();
        self.core.borrow_mut().store.set_deadline(outer);
        match result {
            Err(Stop::Allowance) if own < outer => Ok(None),
            result => result.map(Some),
        }
    }

    /// Where a variable stands in the order at present. The top is 0.
    pub(crate) fn level(&self, var: Var) -> u32 {
        self.core.borrow().level(var)
    }

    pub(crate) fn constant(&self, value: bool) -> Bdd {
        Bdd { root: self.truth.root.clone(), negated: !value }
    }

    /// The conjunction of these variables, each with its value.
    pub(crate) fn cube(&self, literals: impl IntoIterator<Item = (Var, bool)>) -> Bdd {
        let core = &mut *self.core.borrow_mut();
        let mut levels: Vec<_> = literals.into_iter().map(|(var, value)| (core.level(var), value)).collect();
        levels.sort_unstable();
        let edge = levels.into_iter().rev().fold(TRUE, |rest, (level, value)| match value {
            true => core.store.node(level, FALSE, rest),
            false => core.store.node(level, rest, FALSE),
        });
        self.hold(core, edge)
    }

    pub(crate) fn and(&self, a: &Bdd, b: &Bdd) -> Made {
        if a.is_true() || b.is_false() {
            Ok(b.clone())
        } else if b.is_true() || a.is_false() {
            Ok(a.clone())
        } else {
            self.make(|core| core.store.and(a.edge(), b.edge()))
        }
    }

    pub(crate) fn or(&self, a: &Bdd, b: &Bdd) -> Made {
        Ok(self.and(&a.not(), &b.not())?.not())
    }

    pub(crate) fn without(&self, a: &Bdd, b: &Bdd) -> Made {
        self.and(a, &b.not())
    }

    pub(crate) fn xor(&self, a: &Bdd, b: &Bdd) -> Made {
        match (a.edge(), b.edge()) {
            (TRUE | FALSE, _) => Ok(if a.is_true() { b.not() } else { b.clone() }),
            (_, TRUE | FALSE) => self.xor(b, a),
            _ => self.make(|core| core.store.xor(a.edge(), b.edge())),
        }
    }

    pub(crate) fn choose(&self, test: &Bdd, then: &Bdd, otherwise: &Bdd) -> Made {
        if test.is_true() || then == otherwise {
            Ok(then.clone())
        } else if test.is_false() {
            Ok(otherwise.clone())
        } else {
            self.make(|core| core.store.choose(test.edge(), then.edge(), otherwise.edge()))
        }
    }

    /// Whether both can hold at once.
    pub(crate) fn meets(&self, a: &Bdd, b: &Bdd) -> Made<bool> {
        self.run(|core| core.store.meets(a.edge(), b.edge()))
    }

    /// A function that agrees with `function` within `care`, and is no larger.
    pub(crate) fn simplify(&self, function: &Bdd, care: &Bdd) -> Made {
        let simpler = self.make(|core| core.store.restrict(function.edge(), care.edge()))?;
        Ok(if self.size(&simpler) < self.size(function) { simpler } else { function.clone() })
    }

    /// A product over this set quantifies `vars`, and renames the next-state variables in `lowered` to the present.
    /// If there are such, it must leave no other next-state variable, and none of their present-state twins.
    pub(crate) fn var_set(&self, vars: Vec<Var>, lowered: Vec<Var>) -> VarSet {
        let core = &mut *self.core.borrow_mut();
        core.next_tag += 1;
        VarSet { vars, tag: core.next_tag, lowered, levels: RefCell::default() }
    }

    /// The conjunction of `a` and `b`, with `vars` quantified existentially.
    pub(crate) fn product(&self, a: &Bdd, b: &Bdd, vars: &VarSet) -> Made {
        self.make(|core| {
            let levels = core.levels(vars);
            core.store.product(a.edge(), b.edge(), &levels)
        })
    }

    /// Steps `set` through `image`, by those transitions on which `condition` holds.
    pub(crate) fn image(&self, set: &Bdd, image: &Image, condition: &Bdd) -> Made {
        let raise = |vars| {
            self.make(|core| {
                let levels = core.levels(vars);
                core.store.raise(set.edge(), &levels)
            })
        };
        let start = self.and(&image.raised.as_ref().map_or_else(|| Ok(set.clone()), raise)?, condition)?;
        image.stages.iter().try_fold(start, |set, (part, vars)| self.product(&set, part, vars))
    }

    /// Steps `set` through any one of `images`.
    pub(crate) fn image_of_any(&self, set: &Bdd, images: &[&Image]) -> Made {
        self.make(|core| {
            let events = core.firings(images);
            Saturation::one_step(&mut core.store, &events, set.edge())
        })
    }

    /// Adds to `set` all that `images` lead to without leaving `within`. If it is stopped, `set` keeps what was found.
    pub(crate) fn saturate(&self, set: &mut Bdd, within: &Bdd, images: &[&Image]) -> Made<()> {
        self.run(|core| {
            let events = core.firings(images);
            let result = Saturation::run(&mut core.store, &events, set.edge(), within.edge());
            *set = self.hold(core, result.unwrap_or_else(|part| part));
            result.map(drop).map_err(|_| Halt)
        })
    }
}
