//! LTL on an explicit graph: a search for a fair cycle in its product with an automaton for the formula's negation
//! (Vardi and Wolper).

mod automaton;
mod lasso;
mod word;

use std::collections::hash_map::Entry;
use std::rc::Rc;

use foreknow_ir::Ltl;
use foreknow_runtime::Atom;
use rustc_hash::FxHashMap;

use crate::Limit;
use crate::bits::Bits;
use crate::ctl::Path;
use crate::graph::{Graph, Rows};
use crate::meter::Meter;
use automaton::{Automaton, Move};
pub(crate) use word::holds_on_lasso;

/// Where a condition holds.
pub(crate) enum Holds {
    InStates(Bits),
    OnEdges(Bits),
}

impl Holds {
    fn at(&self, state: u32, edge: u32) -> bool {
        match self {
            Self::InStates(states) => states.contains(state),
            Self::OnEdges(edges) => edges.contains(edge),
        }
    }
}

/// The fair paths of a graph: they meet its justice constraints, and these.
pub(crate) struct Runs<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) initial: &'a Bits,
    /// If the first of a pair holds infinitely often, so must the second.
    pub(crate) compassion: &'a [(Holds, Holds)],
}

/// Pairs of a state and a node of the automaton, numbered breadth first.
struct Product {
    /// Its justice constraints are the model's, and then the automaton's eventualities.
    graph: Graph,
    /// The model's state in each pair, and the model's edge along each edge.
    states: Vec<u32>,
    edges: Vec<u32>,
    /// The number of initial pairs, which come first.
    initial: usize,
}

/// Numbers the items `0..count`, so that two have one number if they are in the same sets. With no sets it is empty.
fn classes<'a>(count: usize, sets: impl Iterator<Item = &'a Bits>) -> Vec<u32> {
    let mut numbers = Vec::new();
    for set in sets {
        numbers.resize(count, 0);
        // Each set splits every class in two.
        let class_count = numbers.iter().max().map_or(0, |&most| most as usize + 1);
        let mut renamed = vec![u32::MAX; 2 * class_count];
        let mut used = 0;
        for (item, number) in numbers.iter_mut().enumerate() {
            let name = &mut renamed[*number as usize * 2 + usize::from(set.contains(item as u32))];
            if *name == u32::MAX {
                *name = used;
                used += 1;
            }
            *number = *name;
        }
    }
    numbers
}

impl Runs<'_> {
    /// A fair lasso on which `formula` is false, if there is one.
    pub(crate) fn counterexample(
        &self,
        formula: &Ltl,
        atoms: &dyn Fn(Atom) -> Holds,
        meter: &Meter<'_>,
    ) -> Result<Option<Path>, Limit> {
        let atoms: FxHashMap<Atom, Holds> = formula.atoms().into_iter().map(|atom| (atom, atoms(atom))).collect();
        lasso::find(self, &self.product(formula, &atoms, meter)?, meter)
    }

    fn product(&self, formula: &Ltl, atoms: &FxHashMap<Atom, Holds>, meter: &Meter<'_>) -> Result<Product, Limit> {
        let model = self.graph;
        let mut automaton = Automaton::new(formula, !formula.root);
        let in_states =
            atoms.values().filter_map(|holds| if let Holds::InStates(set) = holds { Some(set) } else { None });
        let on_edges =
            atoms.values().filter_map(|holds| if let Holds::OnEdges(set) = holds { Some(set) } else { None });
        // States and edges of one class spell the same letter, so the automaton's moves on it are worked out once.
        let state_classes = classes(model.len(), in_states);
        let edge_classes = classes(model.forward.targets.len(), on_edges);
        let class = |classes: &[u32], item: usize| classes.get(item).copied().unwrap_or(0);

        let justice = model.justice + automaton.eventualities.len();
        let mut graph = Graph::new(Rows { starts: vec![0], targets: Vec::new() }, justice);
        // An edge has the mark of each eventuality that it does not put off.
        let mut accepting = vec![0_u8; justice.div_ceil(8)];
        for mark in model.justice..justice {
            accepting[mark / 8] |= 1 << (mark % 8);
        }
        let mut pairs: Vec<(u32, u32)> = self.initial.iter().map(|state| (state, 0)).collect();
        let mut numbers: FxHashMap<(u32, u32), u32> = pairs.iter().copied().zip(0..).collect();
        let mut known: FxHashMap<[u32; 3], Rc<[Move]>> = FxHashMap::default();
        let initial = pairs.len();
        let mut edges = Vec::new();
        while let Some(&(state, node)) = pairs.get(graph.len()) {
            let mut moves: Rc<[Move]> = Rc::default();
            for edge in model.forward.edges(state) {
                if !edge_classes.is_empty() || edge == model.forward.edges(state).start {
                    let key = [node, class(&state_classes, state as usize), class(&edge_classes, edge)];
                    let letter = |atom| atoms[&atom].at(state, edge as u32);
                    moves = match known.entry(key) {
                        Entry::Occupied(known) => known.get().clone(),
                        Entry::Vacant(new) => new.insert(automaton.moves(node, &letter, meter)?.into()).clone(),
                    };
                }
                for step in moves.iter() {
                    let pair = (model.forward.targets[edge], step.to);
                    graph.forward.targets.push(*numbers.entry(pair).or_insert_with(|| {
                        pairs.push(pair);
                        pairs.len() as u32 - 1
                    }));
                    edges.push(edge as u32);
                    let start = graph.marks.len();
                    graph.marks.extend(&accepting);
                    let marks = &mut graph.marks[start..];
                    for (all, own) in marks.iter_mut().zip(model.marks_of(edge)) {
                        *all |= own;
                    }
                    for eventuality in &step.postponed {
                        let mark = model.justice + eventuality;
                        marks[mark / 8] &= !(1 << (mark % 8));
                    }
                }
            }
            if edges.len() >= 1 << 31 {
                return Err(Limit::Size);
            }
            meter.spend(2 + edges.len() as u64 - u64::from(graph.forward.starts[graph.len()]))?;
            graph.forward.starts.push(edges.len() as u32);
            let copies = if self.compassion.is_empty() { 1 } else { 3 };
            let bytes = pairs.len() * 56 + copies * (edges.len() * 8 + graph.marks.len()) + known.len() * 96;
            meter.allow_memory(bytes + automaton.bytes)?;
        }
        Ok(Product { graph, states: pairs.into_iter().map(|(state, _)| state).collect(), edges, initial })
    }
}
