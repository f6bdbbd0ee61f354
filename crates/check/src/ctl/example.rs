//! Turns a formula that holds into one whose witness shows it at work.
//!
//! `AG (p -> EF q)` has no witness of its own. `EF (p & EF q)` has: a run that meets the premise and goes on to `q`.

use foreknow_runtime::Quantifier::{All, Exists};
use foreknow_runtime::{Formula, FormulaBuilder, Node, NodeId};

/// The subformula at `node`.
pub(crate) fn part(formula: &Formula, node: NodeId) -> Formula {
    let mut builder = FormulaBuilder::new();
    for &node in formula.nodes() {
        builder.add(node);
    }
    builder.formula(node)
}

pub(crate) fn example(formula: &Formula) -> Formula {
    let mut builder = FormulaBuilder::new();
    // The nodes keep their ids, as they are the first in the builder.
    let own: Vec<NodeId> = formula.nodes().iter().map(|&node| builder.add(node)).collect();
    let mut examples: Vec<NodeId> = Vec::new();
    for (&node, own) in formula.nodes().iter().zip(own) {
        let of = |operand: NodeId| examples[operand.index()];
        let example = match node {
            Node::Implies(p, q) => Some(Node::And(p, of(q))),
            Node::And(p, q) => Some(Node::And(of(p), of(q))),
            Node::Or(p, q) => Some(Node::Or(of(p), of(q))),
            Node::Next(_, p) => Some(Node::Next(Exists, of(p))),
            Node::Eventually(_, window, p) | Node::Always(All, window, p) => {
                Some(Node::Eventually(Exists, window, of(p)))
            }
            Node::Until(_, window, p, q) => Some(Node::Until(Exists, window, p, of(q))),
            _ => None,
        };
        examples.push(example.map_or(own, |node| builder.add(node)));
    }
    builder.formula(examples[formula.root().index()])
}
