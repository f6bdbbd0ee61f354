//! A generalised Büchi automaton for a formula, built as far as a model's letters call for it.
//!
//! It is the tableau of Gerth, Peled, Vardi and Wolper with acceptance on transitions. A letter gives the value of
//! every atom, so most of a formula is settled before any branch is tried.

use std::rc::Rc;

use foreknow_ir::{Ltl, LtlId, LtlNode};
use foreknow_runtime::Atom;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Limit;
use crate::meter::Meter;

/// Looking for moves that others make needless is quadratic, so it is done among at most this many.
const MOST_COMPARED: usize = 256;

/// A node of the automaton. Both lists are sorted.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct BuchiState {
    /// What must hold from here.
    owed: Vec<LtlId>,
    /// The past operators that can rely on what they remember having held.
    held: Vec<LtlId>,
}

pub(super) struct Move {
    pub(super) to: u32,
    /// The eventualities that this move puts off, by number.
    pub(super) postponed: Vec<usize>,
}

/// A move in the making.
#[derive(Clone, Default)]
struct Branch {
    todo: Vec<LtlId>,
    done: FxHashSet<LtlId>,
    /// Past operators whose memory depends on the future, and has still to be guessed.
    unguessed: Vec<(LtlId, LtlId)>,
    next: BuchiState,
    postponed: Vec<usize>,
}

/// A finished [`Branch`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    next: BuchiState,
    postponed: Vec<usize>,
}

impl Candidate {
    /// Whether it makes `other` needless: it owes no more, remembers no less, and puts off no more.
    fn subsumes(&self, other: &Self) -> bool {
        self != other
            && is_subset(&self.next.owed, &other.next.owed)
            && is_subset(&other.next.held, &self.next.held)
            && is_subset(&self.postponed, &other.postponed)
    }
}

pub(super) struct Automaton<'a> {
    formula: &'a Ltl,
    parts: Vec<LtlId>,
    /// The `U` operators. A run is accepted unless it puts one off for ever.
    pub(super) eventualities: Vec<LtlId>,
    /// The first is where runs start.
    nodes: Vec<Rc<BuchiState>>,
    numbers: FxHashMap<Rc<BuchiState>, u32>,
    pub(super) bytes: usize,
}

impl<'a> Automaton<'a> {
    pub(super) fn new(formula: &'a Ltl, root: LtlId) -> Self {
        let parts = formula.parts(root);
        let eventualities = parts.iter().copied().filter(|&id| matches!(formula[id], LtlNode::Until(..))).collect();
        let held =
            parts.iter().copied().filter(|&id| formula.memory(id).is_some_and(|(_, at_first)| at_first)).collect();
        let mut automaton =
            Self { formula, parts, eventualities, nodes: Vec::new(), numbers: FxHashMap::default(), bytes: 0 };
        automaton.number(BuchiState { owed: vec![root], held });
        automaton
    }

    fn number(&mut self, node: BuchiState) -> u32 {
        *self.numbers.entry(Rc::new(node)).or_insert_with_key(|node| {
            self.bytes += 128 + 4 * (node.owed.len() + node.held.len());
            self.nodes.push(node.clone());
            self.nodes.len() as u32 - 1
        })
    }

    /// The value of each part where the letter and the past settle it, in Kleene's three-valued logic.
    fn settle(&self, node: &BuchiState, letter: &dyn Fn(Atom) -> bool) -> Vec<Option<bool>> {
        let not = |value: Option<bool>| value.map(|value| !value);
        let and = |p: Option<bool>, q: Option<bool>| {
            if p == Some(false) || q == Some(false) { Some(false) } else { p.and(q) }
        };
        let or = |p, q| not(and(not(p), not(q)));
        let mut values = vec![None; self.formula.node_count()];
        for &id in &self.parts {
            let of = |operand: LtlId| values[operand.index()];
            let held = || Some(node.held.binary_search(&id).is_ok());
            values[id.index()] = match self.formula[id] {
                LtlNode::Constant(value) => Some(value),
                LtlNode::Atom(atom, sense) => Some(letter(atom) == sense),
                LtlNode::And(p, q) => and(of(p), of(q)),
                LtlNode::Or(p, q) => or(of(p), of(q)),
                LtlNode::Next(_) => None,
                LtlNode::Until(p, q) => or(of(q), and(of(p), None)),
                LtlNode::Release(p, q) => and(of(q), or(of(p), None)),
                LtlNode::Before(..) => held(),
                LtlNode::Since(p, q) => or(of(q), and(of(p), held())),
                LtlNode::Trigger(p, q) => and(of(q), or(of(p), held())),
            };
        }
        values
    }

    /// The moves from node `from` on a letter.
    pub(super) fn moves(
        &mut self,
        from: u32,
        letter: &dyn Fn(Atom) -> bool,
        meter: &Meter<'_>,
    ) -> Result<Vec<Move>, Limit> {
        let node = self.nodes[from as usize].clone();
        let values = self.settle(&node, letter);
        let mut first = Branch { todo: node.owed.clone(), ..Branch::default() };
        for (id, (kept, _)) in self.parts.iter().filter_map(|&id| Some((id, self.formula.memory(id)?))) {
            match values[kept.index()] {
                Some(true) => first.next.held.push(id),
                Some(false) => {}
                None => first.unguessed.push((id, kept)),
            }
        }
        let mut branches = vec![first];
        let mut found = Vec::new();
        while let Some(mut branch) = branches.pop() {
            meter.spend(4 + self.parts.len() as u64 / 4)?;
            meter.allow_memory(self.bytes + found.len() * (96 + 4 * self.parts.len()))?;
            if self.finish(&mut branch, &node, &values, &mut branches) {
                let Branch { mut next, mut postponed, .. } = branch;
                next.owed.sort_unstable();
                next.owed.dedup();
                next.held.sort_unstable();
                postponed.sort_unstable();
                found.push(Candidate { next, postponed });
            }
        }
        found.sort_unstable();
        found.dedup();
        let needed = |one: &&Candidate| found.len() > MOST_COMPARED || !found.iter().any(|other| other.subsumes(one));
        let moves = found.iter().filter(needed).cloned();
        Ok(moves.map(|Candidate { next, postponed }| Move { to: self.number(next), postponed }).collect())
    }

    /// Takes the first way at each choice, and leaves the second in `others`. Says whether all could be met.
    fn finish(
        &self,
        branch: &mut Branch,
        node: &BuchiState,
        values: &[Option<bool>],
        others: &mut Vec<Branch>,
    ) -> bool {
        loop {
            let Some(id) = branch.todo.pop() else {
                let Some((id, kept)) = branch.unguessed.pop() else { return true };
                // One branch remembers nothing. The other remembers that `kept` held, and must then make it so.
                others.push(branch.clone());
                branch.next.held.push(id);
                branch.todo.push(kept);
                continue;
            };
            match values[id.index()] {
                Some(false) => return false,
                None if branch.done.insert(id) => {}
                _ => continue,
            }
            let mut or_else = |branch: &Branch, other: LtlId| {
                if values[other.index()] != Some(false) {
                    others.push(Branch { todo: [&branch.todo[..], &[other]].concat(), ..branch.clone() });
                }
            };
            let held = node.held.binary_search(&id).is_ok();
            match self.formula[id] {
                LtlNode::And(p, q) => branch.todo.extend([p, q]),
                LtlNode::Next(p) => branch.next.owed.push(p),
                LtlNode::Since(_, q) if !held => branch.todo.push(q),
                LtlNode::Or(p, q) | LtlNode::Since(p, q) => {
                    or_else(branch, q);
                    branch.todo.push(p);
                }
                LtlNode::Trigger(p, q) => {
                    branch.todo.push(q);
                    if !held {
                        branch.todo.push(p);
                    }
                }
                LtlNode::Until(p, q) => {
                    or_else(branch, q);
                    branch.todo.push(p);
                    branch.next.owed.push(id);
                    branch.postponed.extend(self.eventualities.binary_search(&id));
                }
                LtlNode::Release(p, q) => {
                    branch.todo.push(q);
                    if values[p.index()] != Some(true) {
                        or_else(branch, p);
                        branch.next.owed.push(id);
                    }
                }
                LtlNode::Constant(_) | LtlNode::Atom(..) | LtlNode::Before(..) => {}
            }
        }
    }
}

fn is_subset<T: Ord>(part: &[T], whole: &[T]) -> bool {
    part.iter().all(|member| whole.binary_search(member).is_ok())
}
