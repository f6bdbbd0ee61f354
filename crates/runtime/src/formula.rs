//! CTL formulas (Clarke and Emerson) as flat lists of nodes.
//!
//! Operands come before the nodes that use them and the root comes last, so one forward pass
//! visits a formula bottom-up, however deep it is.

use alloc::vec;
use alloc::vec::Vec;

/// A fact that is true or false in each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(u32);

impl Atom {
    /// The atom with this number.
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// The atom's number.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The place of a node in its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// The node's position in [`Formula::nodes`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which paths a temporal operator speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quantifier {
    /// `E`: some path.
    Exists,
    /// `A`: every path.
    All,
    /// `<<npc>>`: every path, once the NPC has chosen its actions well. The world picks each action's outcome.
    Force,
}

/// The steps at which a bounded operator looks, both ends included. Step 0 is the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    first: u32,
    last: u32,
}

impl Window {
    /// Steps `first` to `last`, or `None` if `first` is the later one.
    pub const fn new(first: u32, last: u32) -> Option<Self> {
        if first <= last { Some(Self { first, last }) } else { None }
    }

    /// The earliest step.
    pub const fn first(self) -> u32 {
        self.first
    }

    /// The latest step.
    pub const fn last(self) -> u32 {
        self.last
    }
}

/// One operator of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Node {
    /// `TRUE` or `FALSE`.
    Constant(bool),
    /// A fact about the state.
    Atom(Atom),
    /// `!p`
    Not(NodeId),
    /// `p & q`
    And(NodeId, NodeId),
    /// `p | q`
    Or(NodeId, NodeId),
    /// `p -> q`
    Implies(NodeId, NodeId),
    /// `p <-> q`
    Iff(NodeId, NodeId),
    /// `EX p`, `AX p`
    Next(Quantifier, NodeId),
    /// `EF p`, `AF p`; with a window, `EBF` and `ABF`.
    Eventually(Quantifier, Option<Window>, NodeId),
    /// `EG p`, `AG p`; with a window, `EBG` and `ABG`.
    Always(Quantifier, Option<Window>, NodeId),
    /// `E [p U q]`, `A [p U q]`. With a window, `q` comes within it and `p` holds from step 0 until then.
    Until(Quantifier, Option<Window>, NodeId, NodeId),
}

impl Node {
    /// The nodes that this one applies to, left to right.
    pub fn operands(self) -> impl Iterator<Item = NodeId> {
        let mut found = [None; 2];
        let mut count = 0;
        self.map_operands(|id| {
            found[count] = Some(id);
            count += 1;
            id
        });
        found.into_iter().flatten()
    }

    #[doc(hidden)]
    pub fn map_operands(self, mut map: impl FnMut(NodeId) -> NodeId) -> Self {
        match self {
            Self::Constant(_) | Self::Atom(_) => self,
            Self::Not(p) => Self::Not(map(p)),
            Self::And(p, q) => Self::And(map(p), map(q)),
            Self::Or(p, q) => Self::Or(map(p), map(q)),
            Self::Implies(p, q) => Self::Implies(map(p), map(q)),
            Self::Iff(p, q) => Self::Iff(map(p), map(q)),
            Self::Next(paths, p) => Self::Next(paths, map(p)),
            Self::Eventually(paths, window, p) => Self::Eventually(paths, window, map(p)),
            Self::Always(paths, window, p) => Self::Always(paths, window, map(p)),
            Self::Until(paths, window, p, q) => Self::Until(paths, window, map(p), map(q)),
        }
    }
}

/// A CTL formula. Build one with the methods below and `!`, or node by node with [`FormulaBuilder`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    nodes: Vec<Node>,
}

impl Formula {
    /// `TRUE` or `FALSE`.
    pub fn constant(value: bool) -> Self {
        Self { nodes: vec![Node::Constant(value)] }
    }

    /// The formula that holds where `atom` does.
    pub fn atom(atom: Atom) -> Self {
        Self { nodes: vec![Node::Atom(atom)] }
    }

    /// `self & other`
    pub fn and(self, other: Self) -> Self {
        self.join(other, Node::And)
    }

    /// `self | other`
    pub fn or(self, other: Self) -> Self {
        self.join(other, Node::Or)
    }

    /// `self -> other`
    pub fn implies(self, other: Self) -> Self {
        self.join(other, Node::Implies)
    }

    /// `EX self`: it can hold after one step.
    pub fn ex(self) -> Self {
        self.wrap(|p| Node::Next(Quantifier::Exists, p))
    }

    /// `AX self`: it must hold after one step.
    pub fn ax(self) -> Self {
        self.wrap(|p| Node::Next(Quantifier::All, p))
    }

    /// `EF self`: it can come to hold.
    pub fn ef(self) -> Self {
        self.wrap(|p| Node::Eventually(Quantifier::Exists, None, p))
    }

    /// `AF self`: it must come to hold.
    pub fn af(self) -> Self {
        self.wrap(|p| Node::Eventually(Quantifier::All, None, p))
    }

    /// `EG self`: it can hold for ever.
    pub fn eg(self) -> Self {
        self.wrap(|p| Node::Always(Quantifier::Exists, None, p))
    }

    /// `AG self`: it must hold for ever.
    pub fn ag(self) -> Self {
        self.wrap(|p| Node::Always(Quantifier::All, None, p))
    }

    /// `E [self U goal]`: `goal` can be reached with `self` holding on the way.
    pub fn eu(self, goal: Self) -> Self {
        self.join(goal, |p, q| Node::Until(Quantifier::Exists, None, p, q))
    }

    /// `A [self U goal]`: `goal` must be reached, with `self` holding on the way.
    pub fn au(self, goal: Self) -> Self {
        self.join(goal, |p, q| Node::Until(Quantifier::All, None, p, q))
    }

    /// `<<npc>> X self`: some action makes it hold, whatever the outcome.
    pub fn force_next(self) -> Self {
        self.wrap(|p| Node::Next(Quantifier::Force, p))
    }

    /// `<<npc>> F self`: the NPC can make it come to hold, whatever the world does.
    pub fn force_eventually(self) -> Self {
        self.wrap(|p| Node::Eventually(Quantifier::Force, None, p))
    }

    /// `<<npc>> G self`: the NPC can keep it so for ever, whatever the world does.
    pub fn force_always(self) -> Self {
        self.wrap(|p| Node::Always(Quantifier::Force, None, p))
    }

    /// `<<npc>> [self U goal]`: the NPC can force `goal`, with `self` holding on the way.
    pub fn force_until(self, goal: Self) -> Self {
        self.join(goal, |p, q| Node::Until(Quantifier::Force, None, p, q))
    }

    /// Every node, operands first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The outermost operator, which is the last node.
    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    fn wrap(mut self, node: impl FnOnce(NodeId) -> Node) -> Self {
        self.nodes.push(node(self.root()));
        self
    }

    fn join(mut self, other: Self, node: impl FnOnce(NodeId, NodeId) -> Node) -> Self {
        let left = self.root();
        let offset = left.0 + 1;
        self.nodes.extend(other.nodes.iter().map(|node| node.map_operands(|id| NodeId(id.0 + offset))));
        self.wrap(|right| node(left, right))
    }
}

impl core::ops::Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        self.wrap(Node::Not)
    }
}

/// Builds formulas node by node. Nodes may be shared, within a formula and between formulas.
#[derive(Clone, Debug, Default)]
pub struct FormulaBuilder {
    nodes: Vec<Node>,
}

impl FormulaBuilder {
    /// A builder with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node.
    ///
    /// # Panics
    /// If an operand is not yet in this builder.
    pub fn add(&mut self, node: Node) -> NodeId {
        assert!(node.operands().all(|id| id.index() < self.nodes.len()), "an operand is from another builder");
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// The formula whose outermost operator is `root`. It holds only the nodes that `root` uses, renumbered.
    ///
    /// # Panics
    /// If `root` is not in this builder.
    pub fn formula(&self, root: NodeId) -> Formula {
        // Operands come before their nodes, so taking the last node first brings all mentions of one together.
        let mut used = Vec::new();
        let mut pending = alloc::collections::BinaryHeap::new();
        pending.push(root);
        while let Some(id) = pending.pop() {
            if used.last() != Some(&id) {
                used.push(id);
                for operand in self.nodes[id.index()].operands() {
                    pending.push(operand);
                }
            }
        }
        used.reverse();
        let renumber = |id: NodeId| NodeId(used.partition_point(|&earlier| earlier < id) as u32);
        Formula { nodes: used.iter().map(|id| self.nodes[id.index()].map_operands(renumber)).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_builder_keeps_only_the_nodes_under_the_root() {
        let mut builder = FormulaBuilder::new();
        builder.add(Node::Constant(true));
        let p = builder.add(Node::Atom(Atom::new(0)));
        builder.add(Node::Not(p));
        let q = builder.add(Node::Atom(Atom::new(1)));
        let later = builder.add(Node::Eventually(Quantifier::Exists, None, q));
        let root = builder.add(Node::And(p, later));
        assert_eq!(builder.formula(root), Formula::atom(Atom::new(0)).and(Formula::atom(Atom::new(1)).ef()));
    }

    #[test]
    fn a_window_cannot_run_backwards() {
        assert_eq!(Window::new(3, 2), None);
        assert_eq!(Window::new(2, 2).map(Window::last), Some(2));
    }
}
