//! LTL formulas with past operators, in negation normal form. Each node is stored beside its negation.

use foreknow_runtime::Atom;
use foreknow_source::Place;
use rustc_hash::FxHashMap;

/// A node of an [`Ltl`] formula. Its operands have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LtlId(u32);

impl LtlId {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Not for LtlId {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LtlNode {
    Constant(bool),
    /// That the atom has this value.
    Atom(Atom, bool),
    And(LtlId, LtlId),
    Or(LtlId, LtlId),
    Next(LtlId),
    Until(LtlId, LtlId),
    Release(LtlId, LtlId),
    /// The operand held one step ago. At the first step, the flag is the value.
    Before(LtlId, bool),
    Since(LtlId, LtlId),
    Trigger(LtlId, LtlId),
}

impl LtlNode {
    fn negation(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Atom(atom, sense) => Self::Atom(atom, !sense),
            Self::And(p, q) => Self::Or(!p, !q),
            Self::Or(p, q) => Self::And(!p, !q),
            Self::Next(p) => Self::Next(!p),
            Self::Until(p, q) => Self::Release(!p, !q),
            Self::Release(p, q) => Self::Until(!p, !q),
            Self::Before(p, at_first) => Self::Before(!p, !at_first),
            Self::Since(p, q) => Self::Trigger(!p, !q),
            Self::Trigger(p, q) => Self::Since(!p, !q),
        }
    }

    pub fn operands(self) -> impl Iterator<Item = LtlId> {
        let operands = match self {
            Self::Constant(_) | Self::Atom(..) => [None, None],
            Self::Next(p) | Self::Before(p, _) => [Some(p), None],
            Self::And(p, q)
            | Self::Or(p, q)
            | Self::Until(p, q)
            | Self::Release(p, q)
            | Self::Since(p, q)
            | Self::Trigger(p, q) => [Some(p), Some(q)],
        };
        operands.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Ltl {
    nodes: Vec<LtlNode>,
    known: FxHashMap<LtlNode, LtlId>,
    pub root: LtlId,
    /// In a rule, the left side of each `->` that speaks of one tick, with its place and text.
    pub premises: Vec<(Atom, Place, String)>,
}

impl Default for Ltl {
    fn default() -> Self {
        let mut formula =
            Self { nodes: Vec::new(), known: FxHashMap::default(), root: LtlId::TRUE, premises: Vec::new() };
        formula.add(LtlNode::Constant(true));
        formula
    }
}

impl std::ops::Index<LtlId> for Ltl {
    type Output = LtlNode;

    fn index(&self, id: LtlId) -> &LtlNode {
        &self.nodes[id.index()]
    }
}

impl Ltl {
    pub fn add(&mut self, node: LtlNode) -> LtlId {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let id = LtlId(self.nodes.len() as u32);
        self.nodes.extend([node, node.negation()]);
        self.known.extend([(node, id), (node.negation(), !id)]);
        id
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// `root` and all that is under it, operands first.
    pub fn parts(&self, root: LtlId) -> Vec<LtlId> {
        let mut needed = vec![false; self.nodes.len()];
        needed[root.index()] = true;
        for index in (0..=root.index()).rev() {
            if needed[index] {
                for operand in self.nodes[index].operands() {
                    needed[operand.index()] = true;
                }
            }
        }
        (0..=root.0).map(LtlId).filter(|id| needed[id.index()]).collect()
    }

    /// Each atom once, in order.
    pub fn atoms(&self) -> Vec<Atom> {
        let atom = |node: &LtlNode| if let LtlNode::Atom(atom, true) = *node { Some(atom) } else { None };
        self.nodes.iter().filter_map(atom).collect()
    }

    /// The same formula about other atoms. Two of them may become one, and so the nodes get new ids.
    pub fn map_atoms(&self, map: &dyn Fn(Atom) -> Atom) -> Self {
        let mut mapped = Self::default();
        let mut ids: Vec<LtlId> = Vec::with_capacity(self.nodes.len());
        // The second node of each pair is the negation of the first.
        for &node in self.nodes.iter().step_by(2) {
            let of = |operand: LtlId| ids[operand.index()];
            let id = mapped.add(match node {
                LtlNode::Constant(_) => node,
                LtlNode::Atom(atom, sense) => LtlNode::Atom(map(atom), sense),
                LtlNode::And(p, q) => LtlNode::And(of(p), of(q)),
                LtlNode::Or(p, q) => LtlNode::Or(of(p), of(q)),
                LtlNode::Next(p) => LtlNode::Next(of(p)),
                LtlNode::Until(p, q) => LtlNode::Until(of(p), of(q)),
                LtlNode::Release(p, q) => LtlNode::Release(of(p), of(q)),
                LtlNode::Before(p, at_first) => LtlNode::Before(of(p), at_first),
                LtlNode::Since(p, q) => LtlNode::Since(of(p), of(q)),
                LtlNode::Trigger(p, q) => LtlNode::Trigger(of(p), of(q)),
            });
            ids.extend([id, !id]);
        }
        mapped.root = ids[self.root.index()];
        mapped.premises =
            self.premises.iter().map(|(atom, place, text)| (map(*atom), place.clone(), text.clone())).collect();
        mapped
    }

    /// For a past operator: the node whose last value it needs, and what stands in for that at the first step.
    pub fn memory(&self, id: LtlId) -> Option<(LtlId, bool)> {
        match self[id] {
            LtlNode::Before(p, at_first) => Some((p, at_first)),
            LtlNode::Since(..) => Some((id, false)),
            LtlNode::Trigger(..) => Some((id, true)),
            _ => None,
        }
    }
}
