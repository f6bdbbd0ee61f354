//! Rewrites formulas into the few operators that the solver searches for.
//!
//! Universal operators become their existential duals, and bounded ones are unrolled.

use alloc::vec::Vec;

use super::{Literal, Operator, Terms};
use crate::{Atom, Formula, Node, Paths, Quantifier, SetupError, Window};

const LONGEST_WINDOW: u32 = 1000;

impl Terms {
    /// The atoms in `with_parameter` take the goal's parameter.
    pub(crate) fn lower(&mut self, formula: &Formula, with_parameter: &[Atom]) -> Result<Literal, SetupError> {
        let mut done: Vec<Literal> = Vec::with_capacity(formula.nodes().len());
        for &node in formula.nodes() {
            self.admit(node)?;
            let of = |id: crate::NodeId| done[id.index()];
            let literal = match node {
                Node::Constant(true) => Literal::TRUE,
                Node::Constant(false) => !Literal::TRUE,
                Node::Atom(atom) if with_parameter.contains(&atom) => self.add(Operator::AtomWith(atom)),
                Node::Atom(atom) => self.add(Operator::Atom(atom)),
                Node::Not(p) => !of(p),
                Node::And(p, q) => self.and(of(p), of(q)),
                Node::Or(p, q) => self.or(of(p), of(q)),
                Node::Implies(p, q) => self.or(!of(p), of(q)),
                Node::Iff(p, q) => {
                    let both = self.and(of(p), of(q));
                    let neither = self.and(!of(p), !of(q));
                    self.or(both, neither)
                }
                Node::Next(paths, p) => self.next(paths, of(p)),
                Node::Eventually(paths, None, p) => self.until(paths, Literal::TRUE, of(p)),
                Node::Eventually(paths, Some(window), p) => self.until_within(paths, window, Literal::TRUE, of(p)),
                Node::Always(paths, None, p) => self.always(paths, of(p)),
                Node::Always(paths, Some(window), p) => self.always_within(paths, window, of(p)),
                Node::Until(paths, None, p, q) => self.until(paths, of(p), of(q)),
                Node::Until(paths, Some(window), p, q) => self.until_within(paths, window, of(p), of(q)),
            };
            done.push(literal);
        }
        Ok(done[formula.root().index()])
    }

    fn admit(&self, node: Node) -> Result<(), SetupError> {
        let (paths, window) = match node {
            Node::Next(paths, _) => (paths, None),
            Node::Eventually(paths, window, _) | Node::Always(paths, window, _) | Node::Until(paths, window, ..) => {
                (paths, window)
            }
            _ => return Ok(()),
        };
        if paths == Quantifier::Force && matches!(self.paths, Paths::Infinite { justice: 1.. }) {
            Err(SetupError::ForcingUnderFairness)
        } else if window.is_some_and(|window| window.last() > LONGEST_WINDOW) {
            Err(SetupError::WindowTooLong)
        } else {
            Ok(())
        }
    }

    fn and(&mut self, left: Literal, right: Literal) -> Literal {
        if left == Literal::TRUE || right == !Literal::TRUE {
            right
        } else if right == Literal::TRUE || left == !Literal::TRUE {
            left
        } else {
            self.add(Operator::And(left, right))
        }
    }

    fn or(&mut self, left: Literal, right: Literal) -> Literal {
        !self.and(!left, !right)
    }

    /// `p`, in a state from which a path that counts goes on.
    fn viable(&mut self, p: Literal) -> Literal {
        match self.paths {
            Paths::Looping => p,
            Paths::Infinite { .. } => {
                let goes_on = self.add(Operator::Lasso { hold: Literal::TRUE, silent: true });
                self.and(p, goes_on)
            }
        }
    }

    fn next(&mut self, paths: Quantifier, p: Literal) -> Literal {
        match paths {
            Quantifier::Exists => {
                let then = self.viable(p);
                self.add(Operator::Next { then, forced: false })
            }
            Quantifier::All => !self.next(Quantifier::Exists, !p),
            Quantifier::Force => self.add(Operator::Next { then: p, forced: true }),
        }
    }

    fn always(&mut self, paths: Quantifier, hold: Literal) -> Literal {
        match paths {
            Quantifier::Exists => self.add(Operator::Lasso { hold, silent: false }),
            Quantifier::All => !self.until(Quantifier::Exists, Literal::TRUE, !hold),
            Quantifier::Force => self.add(Operator::Safety { hold }),
        }
    }

    fn until(&mut self, paths: Quantifier, hold: Literal, target: Literal) -> Literal {
        match paths {
            Quantifier::Exists => {
                let target = self.viable(target);
                self.add(Operator::Until { hold, target, forced: false })
            }
            Quantifier::All if hold == Literal::TRUE => !self.always(Quantifier::Exists, !target),
            Quantifier::All => {
                let neither = self.and(!hold, !target);
                let breaks = self.until(Quantifier::Exists, !target, neither);
                let stalls = self.always(Quantifier::Exists, !target);
                self.and(!breaks, !stalls)
            }
            Quantifier::Force => self.add(Operator::Until { hold, target, forced: true }),
        }
    }

    /// A conjunction acts for its first part. As in an unbounded operator, that must be the path, not what holds on it.
    fn hold_and_go_on(&mut self, hold: Literal, next: Literal) -> Literal {
        if self.acts(hold) { self.and(next, hold) } else { self.and(hold, next) }
    }

    fn until_within(&mut self, paths: Quantifier, window: Window, hold: Literal, target: Literal) -> Literal {
        (0..window.last()).rev().fold(target, |rest, step| {
            let next = self.next(paths, rest);
            let later = self.hold_and_go_on(hold, next);
            if step >= window.first() { self.or(target, later) } else { later }
        })
    }

    fn always_within(&mut self, paths: Quantifier, window: Window, hold: Literal) -> Literal {
        (0..window.last()).rev().fold(hold, |rest, step| {
            let next = self.next(paths, rest);
            if step >= window.first() { self.hold_and_go_on(hold, next) } else { next }
        })
    }
}
