//! Goals as lists of operators, so that the runtime-only library needs no parser.

use foreknow_runtime::{Atom, Formula, FormulaBuilder, Node, NodeId, Quantifier, Window};

use crate::status::{Outcome, bad_argument};

/// Pushes the atom whose number is `first`.
pub const FK_ATOM: u32 = 0;
/// Pushes true.
pub const FK_TRUE: u32 = 1;
/// !p
pub const FK_NOT: u32 = 2;
/// p & q
pub const FK_AND: u32 = 3;
/// p | q
pub const FK_OR: u32 = 4;
/// p -> q
pub const FK_IMPLIES: u32 = 5;
/// In the next step. Add FK_SOME, FK_ALL or FK_FORCE, as to the next three.
pub const FK_NEXT: u32 = 6;
/// At some step.
pub const FK_EVENTUALLY: u32 = 7;
/// At every step.
pub const FK_ALWAYS: u32 = 8;
/// p until q.
pub const FK_UNTIL: u32 = 9;
/// On some path.
pub const FK_SOME: u32 = 16;
/// On all paths.
pub const FK_ALL: u32 = 32;
/// On all paths, if the NPC chooses well.
pub const FK_FORCE: u32 = 64;
/// Add this to look only at the steps from `first` to `last`.
pub const FK_BOUNDED: u32 = 128;

/// One operator of a goal, which is written in postfix. `EF 3` is {FK_ATOM, 3}, {FK_SOME + FK_EVENTUALLY}.
#[repr(C)]
pub struct fk_term {
    /// Which.
    pub op: u32,
    /// An atom's number, or the first step.
    pub first: u32,
    /// The last step.
    pub last: u32,
}

fn node(&fk_term { op, first, last }: &fk_term, stack: &mut Vec<NodeId>) -> Option<Node> {
    // The low four bits are the operator, and the others its quantifier and its bound.
    let paths = match op & !FK_BOUNDED & !15 {
        FK_SOME => Some(Quantifier::Exists),
        FK_ALL => Some(Quantifier::All),
        FK_FORCE => Some(Quantifier::Force),
        _ => None,
    };
    let window = if op & FK_BOUNDED == 0 { None } else { Some(Window::new(first, last)?) };
    let mut two = || stack.pop().and_then(|q| Some((stack.pop()?, q)));
    Some(match (op, op & 15) {
        (FK_ATOM, _) => Node::Atom(Atom::new(first)),
        (FK_TRUE, _) => Node::Constant(true),
        (FK_AND, _) => two().map(|(p, q)| Node::And(p, q))?,
        (FK_OR, _) => two().map(|(p, q)| Node::Or(p, q))?,
        (FK_IMPLIES, _) => two().map(|(p, q)| Node::Implies(p, q))?,
        (_, FK_UNTIL) => two().and_then(|(p, q)| Some(Node::Until(paths?, window, p, q)))?,
        (FK_NOT, _) => Node::Not(stack.pop()?),
        (_, FK_NEXT) if window.is_none() => Node::Next(paths?, stack.pop()?),
        (_, FK_EVENTUALLY) => Node::Eventually(paths?, window, stack.pop()?),
        (_, FK_ALWAYS) => Node::Always(paths?, window, stack.pop()?),
        _ => return None,
    })
}

pub(crate) fn read(terms: &[fk_term]) -> Outcome<Formula> {
    let mut builder = FormulaBuilder::new();
    let mut stack = Vec::new();
    for (place, term) in terms.iter().enumerate() {
        let node = node(term, &mut stack)
            .ok_or_else(|| bad_argument(format!("term {place} is not an operator, or lacks an operand")))?;
        stack.push(builder.add(node));
    }
    match stack[..] {
        [root] => Ok(builder.formula(root)),
        _ => Err(bad_argument(format!("the terms make {} formulas, and not one", stack.len()))),
    }
}
