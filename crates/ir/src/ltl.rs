//! LTL formulas with past operators, in negation normal form. Each node is stored beside its negation.

use foreknow_runtime::Atom;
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
    pub premises: Vec<(Atom, super::Place, String)>,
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
                self.nodes[index].operands().for_each(|operand| needed[operand.index()] = true);
            }
        }
        (0..=root.0).map(LtlId).filter(|id| needed[id.index()]).collect()
    }

    /// Each atom once, in order.
    pub fn atoms(&self) -> Vec<Atom> {
        let atom = |node: &LtlNode| if let LtlNode::Atom(atom, true) = *node { Some(atom) } else { None };
        self.nodes.iter().filter_map(atom).collect()
    }

    /// It in SMV's syntax, unless that is too long.
    pub fn to_smv(&self, atom: &dyn Fn(Atom) -> String) -> Option<String> {
        let (mut texts, mut room) = (vec![String::new(); self.nodes.len()], 1_usize << 24);
        for id in self.parts(self.root) {
            let between = |p: LtlId, mark, q: LtlId| format!("({} {mark} {})", texts[p.index()], texts[q.index()]);
            let before = |mark, p: LtlId| format!("({mark} {})", texts[p.index()]);
            let text = match self[id] {
                LtlNode::Constant(value) => if value { "TRUE" } else { "FALSE" }.into(),
                LtlNode::Atom(name, sense) => format!("{}({})", if sense { "" } else { "!" }, atom(name)),
                LtlNode::And(p, q) => between(p, '&', q),
                LtlNode::Or(p, q) => between(p, '|', q),
                LtlNode::Next(p) => before('X', p),
                LtlNode::Until(LtlId::TRUE, p) => before('F', p),
                LtlNode::Release(LtlId::FALSE, p) => before('G', p),
                LtlNode::Until(p, q) => between(p, 'U', q),
                LtlNode::Release(p, q) => between(p, 'V', q),
                LtlNode::Before(p, at_first) => before(if at_first { 'Z' } else { 'Y' }, p),
                LtlNode::Since(p, q) => between(p, 'S', q),
                LtlNode::Trigger(p, q) => between(p, 'T', q),
            };
            room = room.checked_sub(text.len())?;
            texts[id.index()] = text;
        }
        Some(texts.swap_remove(self.root.index()))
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
