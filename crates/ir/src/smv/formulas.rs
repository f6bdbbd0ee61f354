//! CTL and LTL formulas in SMV's syntax. It cannot share a temporal operand, so a text can double at every level.

use foreknow_runtime::{Atom, Formula, Node, NodeId, Quantifier, Window};

use crate::{Ltl, LtlId, LtlNode};

/// The most bytes in the texts of all the parts of a formula together.
const MOST_BYTES: usize = 1 << 24;

/// `None` if it is too long, or forces.
pub(super) fn ctl(formula: &Formula, atom: &dyn Fn(Atom) -> String) -> Option<String> {
    let letter = |paths| match paths {
        Quantifier::Exists => Some('E'),
        Quantifier::All => Some('A'),
        _ => None,
    };
    let span = |window: Window| format!("{}..{}", window.first(), window.last());
    let mut texts: Vec<String> = Vec::new();
    let mut room = MOST_BYTES;
    for &node in formula.nodes() {
        let of = |operand: NodeId| &texts[operand.index()];
        let text = match node {
            Node::Constant(value) => constant(value),
            Node::Atom(id) => atom(id),
            Node::Not(p) => format!("!{}", of(p)),
            Node::And(p, q) => format!("({} & {})", of(p), of(q)),
            Node::Or(p, q) => format!("({} | {})", of(p), of(q)),
            Node::Implies(p, q) => format!("({} -> {})", of(p), of(q)),
            Node::Iff(p, q) => format!("({} <-> {})", of(p), of(q)),
            Node::Next(paths, p) => format!("({}X {})", letter(paths)?, of(p)),
            Node::Eventually(paths, Some(window), p) => format!("({}BF {} {})", letter(paths)?, span(window), of(p)),
            Node::Always(paths, Some(window), p) => format!("({}BG {} {})", letter(paths)?, span(window), of(p)),
            Node::Until(paths, Some(window), p, q) => {
                format!("{} [{} BU {} {}]", letter(paths)?, of(p), span(window), of(q))
            }
            Node::Eventually(paths, None, p) => format!("({}F {})", letter(paths)?, of(p)),
            Node::Always(paths, None, p) => format!("({}G {})", letter(paths)?, of(p)),
            Node::Until(paths, None, p, q) => format!("{} [{} U {}]", letter(paths)?, of(p), of(q)),
            _ => return None,
        };
        room = room.checked_sub(text.len())?;
        texts.push(text);
    }
    texts.pop()
}

/// `None` if it is too long.
pub(super) fn ltl(formula: &Ltl, atom: &dyn Fn(Atom) -> String) -> Option<String> {
    let mut texts = vec![String::new(); formula.node_count()];
    let mut room = MOST_BYTES;
    for id in formula.parts(formula.root) {
        let between = |p: LtlId, mark, q: LtlId| format!("({} {mark} {})", texts[p.index()], texts[q.index()]);
        let before = |mark, p: LtlId| format!("({mark} {})", texts[p.index()]);
        let text = match formula[id] {
            LtlNode::Constant(value) => constant(value),
            LtlNode::Atom(name, true) => atom(name),
            LtlNode::Atom(name, false) => format!("!{}", atom(name)),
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
    Some(texts.swap_remove(formula.root.index()))
}

fn constant(value: bool) -> String {
    if value { "TRUE" } else { "FALSE" }.to_owned()
}
